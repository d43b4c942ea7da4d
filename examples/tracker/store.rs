//! The tracker's data layer.

use std::time::{Duration, SystemTime};

use dynojson::Dyno;
use dynojson::expr::{Keyed, Update};
use dynojson::sdk::{Cursor, Result, Table, Transaction};

use crate::model::*;

const INVITATION_LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// The body of a PATCH request. `None` leaves a field as it is.
#[derive(Default)]
pub struct IssuePatch {
    pub title: Option<String>,
    pub state: Option<State>,
    pub assignee: Option<Option<String>>,
}

/// The data of one tenant.
pub struct Store {
    table: Table,
    tenant: String,
}

impl Store {
    pub async fn create_tenant(table: &Table, tenant: Tenant) -> Result<Store> {
        table.put(&tenant).if_absent().await?;
        Ok(Store { table: table.clone(), tenant: tenant.id })
    }

    /// Fails with `Error::Condition` if any user of any tenant has `email`.
    pub async fn create_user(&self, id: &str, email: &str) -> Result<()> {
        let user = User { tenant: self.tenant.clone(), id: id.into(), email: email.into() };
        let claim = EmailClaim { email: email.into(), tenant: self.tenant.clone(), user: id.into() };
        Transaction::new(self.table.client())
            .and(self.table.put(&user).if_absent())
            .and(self.table.put(&claim).if_absent())
            .and(self.table.delete(&Invitation::key(&self.tenant, email)?))
            .await
    }

    pub async fn invite_user(&self, email: &str, now: SystemTime) -> Result<()> {
        let expires_at = now + INVITATION_LIFETIME;
        self.table.put(&Invitation { tenant: self.tenant.clone(), email: email.into(), expires_at }).await
    }

    /// DynamoDB deletes an expired item up to a few days late, so the query filters too.
    pub async fn list_invitations(&self, now: SystemTime) -> Result<Vec<Invitation>> {
        let is_valid = Invitation::fields().expires_at().gt(now);
        self.table.query(Invitation::partition(&self.tenant)).filter(is_valid).await
    }

    pub async fn create_project(&self, id: &str) -> Result<()> {
        let project = Project { tenant: self.tenant.clone(), id: id.into(), last_issue_number: 0 };
        self.table.put(&project).if_absent().await
    }

    pub async fn create_issue(
        &self,
        project: &str,
        title: &str,
        priority: u8,
        due: SystemTime,
    ) -> Result<Issue> {
        let increment = Project::fields().last_issue_number().add(1);
        let project =
            self.table.update(&Project::key(&self.tenant, project)?, increment).return_new().await?;
        let issue = Issue {
            tenant: project.tenant,
            project: project.id,
            number: project.last_issue_number,
            title: title.into(),
            description: String::new(),
            state: State::Open,
            assignee: None,
            priority,
            due,
            version: 1,
        };
        self.table.put(&issue).if_absent().await?;
        Ok(issue)
    }

    /// Applies `patch` without reading the issue, if it still has `version`, as for an `If-Match` header.
    pub async fn patch_issue(
        &self,
        project: &str,
        number: u32,
        version: u64,
        patch: IssuePatch,
    ) -> Result<Issue> {
        let fields = Issue::fields();
        let update = (fields.title().set_if_some(patch.title))
            .and(fields.state().set_if_some(patch.state))
            .and(fields.assignee().set_if_some(patch.assignee));
        let key = Issue::key(&self.tenant, project, number)?;
        self.table.update(&key, update).if_version(version).return_new().await
    }

    /// Writes only what `edit` changes in `issue`, unless the stored issue has another version.
    pub async fn edit_issue(&self, issue: &Issue, edit: impl FnOnce(&mut Issue)) -> Result<Issue> {
        let mut edited = issue.clone();
        edit(&mut edited);
        self.table.update(&issue.to_key()?, Update::from_diff(issue, &edited)).return_new().await
    }

    /// Closes `issue` and adds a comment, atomically.
    pub async fn close_issue(&self, issue: &mut Issue, resolution: &str, comment: &Comment) -> Result<()> {
        issue.state = State::Closed { resolution: resolution.into() };
        Transaction::new(self.table.client())
            .and(self.table.save(issue))
            .and(self.table.put(comment).if_absent())
            .await
    }

    pub async fn add_comment(&self, comment: &Comment) -> Result<()> {
        let issue = Issue::key(&self.tenant, &comment.project, comment.issue)?;
        Transaction::new(self.table.client())
            .and(self.table.check(&issue, Issue::fields().state().is_open()))
            .and(self.table.put(comment).if_absent())
            .await
    }

    /// Returns a page of the open issues of `assignee` by priority and due date, and the next page's cursor.
    pub async fn list_inbox(
        &self,
        assignee: &str,
        page_size: usize,
        cursor: Option<&str>,
    ) -> Result<(Vec<IssueSummary>, Option<String>)> {
        let cursor = cursor.map(str::parse::<Cursor>).transpose()?;
        let query =
            self.table.query(Issue::inbox(&self.tenant, assignee)).filter(Issue::fields().state().is_open());
        let page = query.read_as().after(cursor).up_to(page_size).await?;
        Ok((page.items, page.cursor.map(|cursor| cursor.to_string())))
    }

    pub async fn list_overdue_issues(
        &self,
        assignee: &str,
        priority: u8,
        now: SystemTime,
    ) -> Result<Vec<Issue>> {
        self.table
            .query(Issue::inbox(&self.tenant, assignee).with_prefix(priority).lt(now))
            .fetch_items()
            .await
    }

    pub async fn list_recent_comments(&self, author: &str, count: usize) -> Result<Vec<Comment>> {
        let query = self.table.query(Comment::by_author(&self.tenant, author)).descending();
        Ok(query.fetch_items().up_to(count).await?.items)
    }

    pub async fn count_open_issues(&self, project: &str) -> Result<usize> {
        let issues = self.table.query(Issue::partition(&self.tenant, project));
        issues.filter(Issue::fields().state().is_open()).count().await
    }

    /// Deletes the project with its issues and comments, and returns their number.
    ///
    /// The project is deleted last, so the call can be repeated after a failure.
    pub async fn delete_project(&self, project: &str) -> Result<usize> {
        let comments =
            self.table.query(Comment::partition(&self.tenant, project)).consistent().keys().await?;
        let issues = self.table.query(Issue::partition(&self.tenant, project)).consistent().keys().await?;
        self.table.batch().delete_all(&comments).delete_all(&issues).await?;
        self.table.delete(&Project::key(&self.tenant, project)?).await?;
        Ok(comments.len() + issues.len())
    }
}

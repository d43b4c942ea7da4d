//! A multi-tenant issue tracker on one table. `model` declares the entities, and `store` is the data layer.
//!
//! `cargo run -p dynojson-examples --features aws --bin tracker [ENDPOINT]`

#[path = "../aws/mod.rs"]
mod aws;
mod model;
mod store;

use std::time::{Duration, SystemTime};

use dynojson::expr::Refusal;
use dynojson::sdk::{Error, Table};

use crate::aws::ExampleResult;
use crate::model::{Comment, Issue, Tenant, create_schema};
use crate::store::{IssuePatch, Store};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

async fn manage_users(acme: &Store, globex: &Store, now: SystemTime) -> ExampleResult {
    acme.create_user("ada", "ada@example.com").await?;
    match globex.create_user("impostor", "ADA@example.com").await {
        Err(Error::Condition(_)) => println!("the email address is in use"),
        result => result?,
    }
    acme.invite_user("bob@example.com", now - 8 * DAY).await?;
    acme.invite_user("eve@example.com", now).await?;
    for invitation in acme.list_invitations(now).await? {
        println!("{} is invited", invitation.email);
    }
    Ok(())
}

/// Creates an issue for each priority and due date, and assigns it to Ada.
async fn create_issues(store: &Store, now: SystemTime) -> ExampleResult<Vec<Issue>> {
    store.create_project("web").await?;
    let mut issues = Vec::new();
    for (title, priority, due) in [
        ("Typo", 3, now + DAY),
        ("Slow search", 1, now + DAY),
        ("Login fails", 1, now - DAY),
        ("Dark mode", 2, now),
    ] {
        let issue = store.create_issue("web", title, priority, due).await?;
        let patch = IssuePatch { assignee: Some(Some("ada".into())), ..IssuePatch::default() };
        issues.push(store.patch_issue("web", issue.number, issue.version, patch).await?);
    }
    Ok(issues)
}

async fn change_issues(store: &Store, issues: &mut [Issue], now: SystemTime) -> ExampleResult {
    let typo = store.edit_issue(&issues[0], |issue| issue.priority = 0).await?;
    println!("{:?} has priority {} at version {}", typo.title, typo.priority, typo.version);
    match store.edit_issue(&issues[0], |issue| issue.title = "Spelling".into()).await {
        Err(error) if error.refusal() == Some(&Refusal::VersionConflict) => {
            println!("a stale edit is rejected")
        }
        result => drop(result?),
    }

    let create_comment = |issue: &Issue, created_at, text: &str| Comment {
        tenant: issue.tenant.clone(),
        project: issue.project.clone(),
        issue: issue.number,
        author: "ada".into(),
        created_at,
        text: text.into(),
    };
    store.add_comment(&create_comment(&issues[2], now - DAY, "I can reproduce it")).await?;
    let comment = create_comment(&issues[3], now, "Released");
    store.close_issue(&mut issues[3], "done", &comment).await?;
    println!("{:?} is closed at version {}", issues[3].title, issues[3].version);
    Ok(())
}

async fn print_inbox(acme: &Store, globex: &Store) -> ExampleResult {
    let mut cursor = None;
    loop {
        let (summaries, next_cursor) = acme.list_inbox("ada", 2, cursor.as_deref()).await?;
        let lines = summaries
            .iter()
            .map(|issue| format!("P{} {}-{} {}", issue.priority, issue.project, issue.number, issue.title));
        println!("inbox page: {}", lines.collect::<Vec<_>>().join(", "));
        if next_cursor.is_none() {
            break;
        }
        cursor = next_cursor;
    }
    match globex.list_inbox("ada", 2, cursor.as_deref()).await {
        Err(Error::CursorMismatch) => println!("another tenant's cursor is rejected"),
        result => drop(result?),
    }
    Ok(())
}

async fn run_example(table: Table) -> ExampleResult {
    // A service makes this check when it starts.
    let table = create_schema().verify_table(table.client(), table.name()).await?;
    let now = SystemTime::now();
    let acme = Store::create_tenant(&table, Tenant { id: "acme".into(), name: "Acme".into() }).await?;
    let globex = Store::create_tenant(&table, Tenant { id: "globex".into(), name: "Globex".into() }).await?;
    manage_users(&acme, &globex, now).await?;

    let mut issues = create_issues(&acme, now).await?;
    create_issues(&globex, now).await?;
    change_issues(&acme, &mut issues, now).await?;
    print_inbox(&acme, &globex).await?;
    for issue in acme.list_overdue_issues("ada", 1, now).await? {
        println!("{:?} is overdue", issue.title);
    }
    for comment in acme.list_recent_comments("ada", 10).await? {
        println!("comment on issue {}: {}", comment.issue, comment.text);
    }

    println!("Acme has {} open issues", acme.count_open_issues("web").await?);
    println!("deleted the project and {} items", acme.delete_project("web").await?);
    println!(
        "Acme has {} open issues, and Globex has {}",
        acme.count_open_issues("web").await?,
        globex.count_open_issues("web").await?
    );
    Ok(())
}

#[tokio::main]
async fn main() -> ExampleResult {
    aws::with_table(create_schema(), "dynojson-example-tracker", run_example).await
}

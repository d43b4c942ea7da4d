//! The tracker's entities. Their attributes are the only description of the table.

use std::time::SystemTime;

use dynojson::{Dyno, TableSchema};

pub fn create_schema() -> TableSchema {
    TableSchema::new()
        .entity::<Tenant>()
        .entity::<User>()
        .entity::<EmailClaim>()
        .entity::<Invitation>()
        .entity::<Project>()
        .entity::<Issue>()
        .entity::<Comment>()
}

#[derive(Dyno, Debug)]
#[dyno(tag(type = "tenant"), partition_key(pk = "TENANT#{id}"), sort_key(sk = "TENANT"))]
pub struct Tenant {
    pub id: String,
    pub name: String,
}

#[derive(Dyno, Debug)]
#[dyno(tag(type = "user"), partition_key(pk = "TENANT#{tenant}"), sort_key(sk = "USER#{id}"))]
pub struct User {
    pub tenant: String,
    pub id: String,
    pub email: String,
}

/// Reserves an email address for one user. Its key ignores letter case.
#[derive(Dyno, Debug)]
#[dyno(tag(type = "email"), partition_key(pk = "email#{email}", case = "lower"), sort_key(sk = "EMAIL"))]
pub struct EmailClaim {
    pub email: String,
    pub tenant: String,
    pub user: String,
}

#[derive(Dyno, Debug)]
#[dyno(tag(type = "invitation"), partition_key(pk = "TENANT#{tenant}"), sort_key(sk = "INVITATION#{email}"))]
pub struct Invitation {
    pub tenant: String,
    pub email: String,
    #[dyno(ttl)]
    pub expires_at: SystemTime,
}

#[derive(Dyno, Debug)]
#[dyno(tag(type = "project"), partition_key(pk = "TENANT#{tenant}"), sort_key(sk = "PROJECT#{id}"))]
pub struct Project {
    pub tenant: String,
    pub id: String,
    pub last_issue_number: u32,
}

#[derive(Dyno, Clone, Debug)]
#[dyno(shorten, tag(type = "issue"))]
#[dyno(partition_key(pk = "PROJECT#{tenant}#{project}"), sort_key(sk = "ISSUE#{number:06}"))]
#[dyno(index(
    inbox,
    partition_key(tenant, assignee),
    sort_key(priority, due),
    projection(project, number, title, state)
))]
pub struct Issue {
    pub tenant: String,
    pub project: String,
    pub number: u32,
    pub title: String,
    pub description: String,
    pub state: State,
    /// An unassigned issue is in no inbox.
    pub assignee: Option<String>,
    pub priority: u8,
    #[dyno(timestamp)]
    pub due: SystemTime,
    #[dyno(version)]
    pub version: u64,
}

#[derive(Dyno, Clone, Debug, PartialEq)]
pub enum State {
    Open,
    Closed { resolution: String },
}

/// The fields of an issue that the index `inbox` stores.
#[derive(Dyno, Debug)]
#[dyno(view_of = Issue)]
pub struct IssueSummary {
    pub project: String,
    pub number: u32,
    pub title: String,
    pub priority: u8,
}

#[derive(Dyno, Debug)]
#[dyno(tag(type = "comment"))]
#[dyno(
    partition_key(pk = "PROJECT#{tenant}#{project}"),
    sort_key(sk = "COMMENT#{issue:06}#{created_at}#{author}")
)]
#[dyno(index(by_author, partition_key(tenant, author), sort_key(created_at), projection(keys_only)))]
pub struct Comment {
    pub tenant: String,
    pub project: String,
    pub issue: u32,
    pub author: String,
    #[dyno(timestamp)]
    pub created_at: SystemTime,
    pub text: String,
}

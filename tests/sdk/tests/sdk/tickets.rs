//! An entity that has a version and each kind of index, and another entity that shares those indexes.

use aws_sdk_dynamodb::Client;
use dynojson::sdk::Table;
use dynojson::{Dyno, TableSchema};
use dynojson_sdk_tests::Emulator;

#[derive(Dyno, Clone, Debug, PartialEq)]
#[dyno(shorten, tag(type = "ticket"), partition_key(pk = "TEAM#{team}"), sort_key(sk = "TICKET#{id:03}"))]
#[dyno(index(inbox, partition_key(team, assignee), sort_key(priority, label, id), projection(title, state)))]
#[dyno(index(
    by_assignee,
    partition_key("assignee"),
    sort_key(rank = "{priority:03}#{label}"),
    projection(keys_only)
))]
pub struct Ticket {
    pub team: String,
    pub id: u16,
    pub assignee: Option<String>,
    pub priority: u8,
    pub label: String,
    pub title: String,
    pub state: State,
    pub points: u8,
    #[serde(default)]
    pub outcome: Outcome,
    #[dyno(version)]
    pub version: u8,
}

#[derive(Dyno, Clone, Debug, PartialEq)]
pub enum State {
    Open,
    #[dyno(rename = "B")]
    Blocked(u16),
    Closed {
        reason: String,
    },
}

#[derive(Dyno, Clone, Debug, Default, PartialEq)]
#[serde(tag = "kind")]
pub enum Outcome {
    #[default]
    Pending,
    #[dyno(rename = "F")]
    Fixed { commit: String },
}

#[derive(Dyno, Debug, PartialEq)]
#[dyno(view_of = Ticket)]
pub struct Summary {
    pub id: u16,
    pub title: String,
}

/// It has the key attributes of both indexes of `Ticket`.
#[derive(Dyno, Clone, Debug, PartialEq)]
#[dyno(tag(type = "reminder"), partition_key(pk = "TEAM#{team}"), sort_key(sk = "REMINDER#{id:03}"))]
pub struct Reminder {
    pub team: String,
    pub id: u16,
    pub assignee: String,
    pub priority: u8,
    pub label: String,
    pub rank: String,
}

pub fn create_ticket(id: u16) -> Ticket {
    Ticket {
        team: "web".into(),
        id,
        assignee: Some("ada".into()),
        priority: 1,
        label: "bug".into(),
        title: format!("Ticket {id}"),
        state: State::Open,
        points: 0,
        outcome: Outcome::Pending,
        version: 1,
    }
}

pub fn create_reminder(id: u16) -> Reminder {
    Reminder {
        team: "web".into(),
        id,
        assignee: "ada".into(),
        priority: 1,
        label: "bug".into(),
        rank: "001#bug".into(),
    }
}

pub fn create_schema() -> TableSchema {
    TableSchema::new().entity::<Ticket>().entity::<Reminder>()
}

pub fn open_ticket_table(client: &Client) -> Table {
    create_schema().open_table(client, "tickets").unwrap()
}

/// Creates the table on `emulator`, and stores `tickets` and three reminders in it.
pub async fn create_ticket_table(emulator: &Emulator, tickets: &[Ticket]) -> Table {
    let table = create_schema().create_table(&emulator.client, "tickets").await.unwrap();
    table.batch().ignore_version().put_all(tickets).put_all((0..3).map(create_reminder)).await.unwrap();
    table
}

//! Reads of indexes that do not store every attribute, and cursors from other queries.
//!
//! The emulator does not reject an attribute outside an index's projection, so those tests inspect the request.

use std::collections::BTreeSet;

use dynojson::expr::{Expressions, Keyed, Projection};
use dynojson::sdk::{Cursor, Error, Result};
use dynojson::{Dyno, Item};
use dynojson_sdk_tests::{Emulator, MockResponse, MockServer};
use serde_json::{Value, json};

use crate::tickets::*;

async fn start_empty_server() -> MockServer {
    MockServer::start(|_, _| MockResponse::Ok(json!({ "Items": [], "Count": 0 }))).await
}

fn list_names(request: &Value) -> BTreeSet<&str> {
    request["ExpressionAttributeNames"].as_object().unwrap().values().filter_map(Value::as_str).collect()
}

#[track_caller]
fn assert_invalid<T: std::fmt::Debug>(result: Result<T>, expected: &str) {
    assert!(
        matches!(&result, Err(Error::Invalid(error)) if error.to_string().contains(expected)),
        "{result:?}"
    );
}

#[tokio::test]
async fn requests_name_only_projected_attributes() {
    let server = start_empty_server().await;
    let (table, fields) = (open_ticket_table(&server.client), Ticket::fields());
    let query_inbox = || {
        table
            .query(Ticket::inbox("web", "ada"))
            .filter(!fields.title().eq("x").or(fields.state().is_blocked()))
    };
    query_inbox().project(Projection::of::<Summary>()).read_as::<Summary>().await.unwrap();
    query_inbox().count().await.unwrap();
    query_inbox().keys().await.unwrap();
    query_inbox().filter(fields.points().gt(1)).fetch_items().await.unwrap();
    let (title, state) = (dynojson::shorten("title"), dynojson::shorten("state"));
    // `B` and `Blocked` are names inside `state`.
    let stored = BTreeSet::from([
        "pk", "sk", "team", "assignee", "priority", "label", "id", "type", &title, &state, "B", "Blocked",
    ]);
    let requests = server.requests();
    assert!(list_names(&requests[0]).contains(&*title));
    for request in &requests {
        assert!(list_names(request).is_subset(&stored), "{request}");
    }

    let query_keys = || table.query(Ticket::by_assignee("ada"));
    query_keys().keys().await.unwrap();
    query_keys().count().await.unwrap();
    query_keys().filter(fields.title().eq("x")).fetch_items().await.unwrap();
    for request in &server.requests()[requests.len()..] {
        assert_eq!(list_names(request), BTreeSet::from(["pk", "sk", "assignee", "rank"]), "{request}");
    }
}

#[tokio::test]
async fn reading_what_an_index_does_not_store_fails_before_the_request() {
    let server = start_empty_server().await;
    let (table, fields) = (open_ticket_table(&server.client), Ticket::fields());
    let query_inbox = || table.query(Ticket::inbox("web", "ada"));
    assert_invalid(query_inbox().await, "`fetch_items()`");
    assert_invalid(query_inbox().filter(fields.points().gt(1)).read_as::<Summary>().await, "does not store");
    assert_invalid(query_inbox().project(fields.points()).read_as::<Item>().await, "does not store");
    assert_invalid(query_inbox().filter(fields.points().gt(1)).count().await, "does not store");
    assert_invalid(query_inbox().filter(fields.label().eq("x")).keys().await, "cannot test its keys");
    assert_invalid(query_inbox().consistent().keys().await, "no strongly consistent reads");
    assert_invalid(table.query(Ticket::by_assignee("ada")).read_as::<Summary>().await, "does not store");
    assert_invalid(table.query(Reminder::partition("web")).read_as::<Summary>().await, "another entity");
    assert!(server.requests().is_empty());
}

#[test]
fn multi_attribute_key_conditions_have_one_range() {
    let render = |builder: dynojson::expr::ExpressionsBuilder| {
        builder.build().map(|expressions| expressions.key_condition.unwrap())
    };
    let inbox = || Ticket::inbox("web", "ada");
    let prefix = "#dj0 = :dj0 AND #dj1 = :dj1 AND #dj2 = :dj2";
    assert_eq!(render(Expressions::builder().key_condition(inbox().eq(1))).unwrap(), prefix);
    let range = inbox().with_prefix(1).lt("m");
    assert_eq!(
        render(Expressions::builder().key_condition(range)).unwrap(),
        format!("{prefix} AND #dj3 < :dj3")
    );
    let error = render(Expressions::builder().key_condition(inbox().lt((1, "m")))).unwrap_err();
    assert!(error.to_string().contains("`with_prefix`"), "{error}");
}

#[tokio::test]
async fn fetch_items_skips_items_that_changed_after_they_were_indexed() {
    let tickets: Vec<_> = (0..4).map(create_ticket).collect();
    let to_json =
        |ticket: &Ticket| serde_json::from_str::<Value>(&dynojson::to_string(ticket).unwrap()).unwrap();
    let indexed: Vec<_> = tickets.iter().map(to_json).collect();
    // The table has deleted ticket 1 and reassigned ticket 2, and returns its items in another order.
    let stored =
        [to_json(&tickets[3]), to_json(&Ticket { assignee: None, ..create_ticket(2) }), to_json(&tickets[0])];
    let server = MockServer::start(move |request_index, _| {
        MockResponse::Ok(if request_index == 0 {
            json!({ "Items": indexed })
        } else {
            json!({ "Responses": { "tickets": stored } })
        })
    })
    .await;
    let query = open_ticket_table(&server.client).query(Ticket::by_assignee("ada"));
    assert_eq!(query.consistent().fetch_items().await.unwrap(), [create_ticket(0), create_ticket(3)]);
    let requests = server.requests();
    assert_eq!(requests[0].get("ConsistentRead"), None);
    assert_eq!(requests[1]["RequestItems"]["tickets"]["ConsistentRead"], true);
}

#[tokio::test]
async fn a_cursor_from_another_query_is_a_typed_error() {
    let table =
        create_ticket_table(&Emulator::start().await, &Vec::from_iter((0..5).map(create_ticket))).await;
    let page = table.query(Ticket::partition("web")).up_to(2).await.unwrap();
    let cursor: Cursor = page.cursor.unwrap().to_string().parse().unwrap();
    let get_cursor = || cursor.clone();
    let results = [
        table.query(Ticket::partition("mobile")).after(get_cursor()).count().await,
        table.query(Ticket::partition("web").gt(3)).after(get_cursor()).count().await,
        table.query(Ticket::partition("web")).after(get_cursor()).descending().count().await,
        table.query(Reminder::partition("web")).after(get_cursor()).count().await,
        table.query(Ticket::inbox("web", "ada")).after(get_cursor()).fetch_items().count().await,
        table.scan::<Ticket>().after(get_cursor()).await.map(|tickets| tickets.len()),
    ];
    for result in results {
        assert!(matches!(result, Err(Error::CursorMismatch)), "{result:?}");
    }
    let keys = table.query(Ticket::partition("web")).after(cursor).keys().await.unwrap();
    assert_eq!(keys, Vec::from_iter((2..5).map(|id| create_ticket(id).to_key().unwrap())));
}

#[test]
fn the_builder_names_only_projected_attributes() {
    let build =
        |filter| Expressions::builder().key_condition(Ticket::inbox("web", "ada")).filter(filter).build();
    let names = build(Ticket::fields().title().eq("x")).unwrap().names;
    assert_eq!(Vec::from_iter(names.into_values()), ["team", "assignee", &dynojson::shorten("title")]);
    assert!(build(Ticket::fields().points().eq(1)).unwrap_err().to_string().contains("does not store"));
}

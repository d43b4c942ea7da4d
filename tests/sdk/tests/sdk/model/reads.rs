//! Counts, keys, streams, parallel scans, index ranges and concurrent batches agree with Rust on the values.

use std::collections::BTreeMap;

use dynojson::expr::{Condition, Keyed};
use dynojson::sdk::{ItemStream, Query};
use dynojson::{Dyno, Item, to_item};
use dynojson_sdk_tests::Emulator;
use fastrand::Rng;

use super::conditions::generate_predicate;
use super::entities::{Account, pick};
use super::{create_mixed_table, get_case_count};
use crate::tickets::*;

/// Tests the priority, the label and the id of a ticket.
type SortKeyPredicate<'a> = &'a dyn Fn((u8, &str, u16)) -> bool;

const LABELS: [&str; 4] = ["a", "a b", "ab", "b"];

async fn collect_stream<T>(mut stream: ItemStream<T>) -> Vec<T> {
    let mut items = Vec::new();
    while let Some(item) = stream.try_next().await.unwrap() {
        items.push(item);
    }
    items
}

#[tokio::test]
async fn bulk_reads_match_the_rust_predicate() {
    let (table, accounts) = create_mixed_table().await;
    for seed in 0..get_case_count() / 10 {
        let predicate = generate_predicate(&mut Rng::with_seed(seed), 2);
        let context = format!("seed {seed}: {}", predicate.description);
        let query = table.query(Account::partition()).filter(predicate.condition.clone());
        // `filters_match_the_rust_predicate` limits how many predicates are rejected.
        if query.clone().await.is_err() {
            continue;
        }
        let expected: Vec<_> =
            accounts.iter().filter(|account| (predicate.evaluate)(account)).cloned().collect();
        let expected_keys: Vec<_> = expected.iter().map(|account| account.to_key().unwrap()).collect();
        assert_eq!(query.clone().count().await.expect(&context), expected.len(), "{context}");
        assert_eq!(query.clone().keys().await.expect(&context), expected_keys, "{context}");
        assert_eq!(query.clone().fetch_items().await.expect(&context), expected, "{context}");
        assert_eq!(
            collect_stream(query.with(|query| query.limit(15)).into_stream()).await,
            expected,
            "{context}"
        );

        let scan = table.scan().filter(predicate.condition).parallel(3);
        assert_eq!(scan.clone().count().await.expect(&context), expected.len(), "{context}");
        for mut matches in [scan.clone().await.expect(&context), collect_stream(scan.into_stream()).await] {
            matches.sort_by_key(|account| format!("{}#{:03}", account.city, account.id));
            assert_eq!(matches, expected, "{context}");
        }
    }
}

pub fn generate_ticket(rng: &mut Rng, id: u16) -> Ticket {
    Ticket {
        assignee: pick(rng, &[Some("ada"), Some("ada"), Some("ada"), Some("bob"), None]).map(String::from),
        priority: pick(rng, &[1, 2, 10]),
        label: pick(rng, &LABELS).into(),
        state: pick(rng, &[State::Open, State::Blocked(1), State::Closed { reason: "done".into() }]),
        points: rng.u8(..4),
        outcome: pick(rng, &[Outcome::Pending, Outcome::Fixed { commit: "c0".into() }]),
        ..create_ticket(id)
    }
}

/// Reads every page of `query`, through the text of its cursors.
async fn collect_pages(query: Query<Ticket>, page_size: usize) -> Vec<Ticket> {
    let mut page = query.clone().up_to(page_size).await.unwrap();
    let mut tickets = std::mem::take(&mut page.items);
    while let Some(cursor) = page.cursor {
        assert_eq!(tickets.len() % page_size, 0);
        page = query
            .clone()
            .after(cursor.to_string().parse::<dynojson::sdk::Cursor>().unwrap())
            .up_to(page_size)
            .await
            .unwrap();
        tickets.append(&mut page.items);
    }
    tickets
}

#[tokio::test]
async fn multi_attribute_ranges_match_the_rust_comparison() {
    let mut rng = Rng::with_seed(1);
    let mut tickets: Vec<_> = (0..40).map(|id| generate_ticket(&mut rng, id)).collect();
    let table = create_ticket_table(&Emulator::start().await, &tickets).await;
    tickets.retain(|ticket| ticket.assignee.as_deref() == Some("ada"));
    tickets.sort_by_key(|ticket| (ticket.priority, ticket.label.clone(), ticket.id));
    for seed in 0..get_case_count() / 3 {
        let mut rng = Rng::with_seed(seed);
        let mut bounds =
            [(); 2].map(|()| (pick(&mut rng, &[1, 2, 10]), pick(&mut rng, &LABELS), rng.u16(..40)));
        bounds.sort();
        let [low @ (priority, label, id), high] = bounds;
        let (all, operator) = (Ticket::inbox("web", "ada"), rng.u8(..12));
        let (query, is_match): (_, SortKeyPredicate<'_>) = match operator {
            0 => (table.query(all), &|_| true),
            1 => (table.query(all.eq(priority)), &|key| key.0 == priority),
            2 => (table.query(all.gt(priority)), &|key| key.0 > priority),
            3 => (table.query(all.eq((priority, label))), &|key| (key.0, key.1) == (priority, label)),
            4 => (table.query(all.begins_with((priority, label))), &|key| {
                key.0 == priority && key.1.starts_with(label)
            }),
            5 => (table.query(all.lt((high.0, high.1))), &|key| (key.0, key.1) < (high.0, high.1)),
            6 => (table.query(all.ge(low)), &|key| key >= low),
            7 => (table.query(all.between(low, high)), &|key| low <= key && key <= high),
            8 => (table.query(all.between(priority, high)), &|key| priority <= key.0 && key <= high),
            9 => {
                (table.query(all.with_prefix(priority).gt(label)), &|key| key.0 == priority && key.1 > label)
            }
            10 => (table.query(all.with_prefix(priority).le((label, id))), &|key| {
                key.0 == priority && key <= low
            }),
            _ => (table.query(all.with_prefix(priority).with_prefix(label).lt(id)), &|key| {
                (key.0, key.1) == (priority, label) && key.2 < id
            }),
        };
        let context = format!("seed {seed}: {operator} of {bounds:?}");
        let mut expected = tickets.clone();
        expected.retain(|ticket| is_match((ticket.priority, &ticket.label, ticket.id)));
        let summaries = expected.iter().map(|ticket| Summary { id: ticket.id, title: ticket.title.clone() });
        assert_eq!(
            query.clone().read_as::<Summary>().await.expect(&context),
            Vec::from_iter(summaries),
            "{context}"
        );
        assert_eq!(query.clone().count().await.expect(&context), expected.len(), "{context}");

        expected.retain(|ticket| ticket.points > 0);
        expected.reverse();
        let query = query.filter(Ticket::fields().points().gt(0)).descending().fetch_items();
        assert_eq!(collect_pages(query, rng.usize(3..9)).await, expected, "{context}");
    }

    // The reminders are in this index too, and it does not store their tag.
    let mut keys = table.query(Ticket::by_assignee("ada").with_prefix(1).ge("a b")).keys().await.unwrap();
    tickets.retain(|ticket| ticket.priority == 1 && ticket.label.as_str() >= "a b");
    tickets.sort_by_key(|ticket| ticket.id);
    keys.sort_by_key(|key| Ticket::parse_key(key.attributes()).unwrap());
    assert_eq!(keys, Vec::from_iter(tickets.iter().map(|ticket| ticket.to_key().unwrap())));
}

#[tokio::test]
async fn variant_conditions_match_the_rust_pattern() {
    let mut rng = Rng::with_seed(2);
    let tickets: Vec<_> = (0..30).map(|id| generate_ticket(&mut rng, id)).collect();
    let table = create_ticket_table(&Emulator::start().await, &tickets).await;
    // Every other ticket has its enums in a legacy representation, or omits the default one.
    for ticket in tickets.iter().step_by(2) {
        let mut item = to_item(ticket).unwrap();
        if let State::Blocked(blocker) = ticket.state {
            item.remove(&dynojson::shorten("state"));
            item.insert("state", Item::from([("Blocked", blocker)]));
        }
        item.remove(&dynojson::shorten("outcome"));
        if let Outcome::Fixed { commit } = &ticket.outcome {
            item.insert("outcome", Item::from([("kind", "Fixed"), ("commit", commit)]));
        }
        table.put(&item).await.unwrap();
    }
    let fields = Ticket::fields();
    type Case = (Condition<Ticket>, fn(&Ticket) -> bool);
    let cases: [Case; 5] = [
        (fields.state().is_open(), |ticket| matches!(ticket.state, State::Open)),
        (fields.state().is_blocked(), |ticket| matches!(ticket.state, State::Blocked(_))),
        (fields.state().is_closed(), |ticket| matches!(ticket.state, State::Closed { .. })),
        (fields.outcome().is_pending(), |ticket| matches!(ticket.outcome, Outcome::Pending)),
        (fields.outcome().is_fixed(), |ticket| matches!(ticket.outcome, Outcome::Fixed { .. })),
    ];
    for (condition, is_match) in cases {
        let (matching, others): (Vec<_>, Vec<_>) = tickets.iter().cloned().partition(is_match);
        assert!(!matching.is_empty() && !others.is_empty());
        assert_eq!(table.query(Ticket::partition("web")).filter(condition.clone()).await.unwrap(), matching);
        assert_eq!(table.query(Ticket::partition("web")).filter(!condition).await.unwrap(), others);
    }
}

#[tokio::test]
async fn concurrent_batches_match_a_map() {
    let table = create_ticket_table(&Emulator::start().await, &[]).await;
    let mut model = BTreeMap::new();
    for seed in 0..get_case_count() / 100 {
        let mut rng = Rng::with_seed(seed);
        let mut batch = table.batch().ignore_version().concurrency(rng.usize(2..20));
        for _ in 0..400 {
            let id = rng.u16(..300);
            let ticket = generate_ticket(&mut rng, id);
            batch = if rng.u8(..4) == 0 {
                model.remove(&id);
                batch.delete(&ticket.to_key().unwrap())
            } else {
                model.insert(id, ticket.clone());
                batch.put(&ticket)
            };
        }
        batch.await.unwrap();
        let mut ids: Vec<_> = (0..300).collect();
        rng.shuffle(&mut ids);
        let keys: Vec<_> = ids.iter().chain(&ids[..9]).map(|id| Ticket::key("web", id).unwrap()).collect();
        let expected: Vec<_> = ids.iter().filter_map(|id| model.get(id).cloned()).collect();
        assert_eq!(table.get_many(&keys).await.unwrap(), expected, "seed {seed}");
    }
}

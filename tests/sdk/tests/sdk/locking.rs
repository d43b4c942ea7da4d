//! Optimistic locking, and updates from the difference of two values.

use dynojson::expr::{Key, Keyed, Refusal, Update};
use dynojson::sdk::{Error, Result, Table, Transaction};
use dynojson::{Dyno, Item, TableSchema};
use dynojson_sdk_tests::Emulator;

use crate::tickets::*;

async fn create_table() -> Table {
    create_ticket_table(&Emulator::start().await, &[create_ticket(1), create_ticket(2)]).await
}

async fn get_ticket(table: &Table, id: u16) -> Ticket {
    table.get(&Ticket::key("web", id).unwrap()).await.unwrap().unwrap()
}

#[track_caller]
fn assert_refused(result: Result<()>, expected: Refusal) {
    assert_eq!(result.unwrap_err().refusal(), Some(&expected));
}

#[tokio::test]
async fn save_requires_the_item_and_its_version() {
    let table = create_table().await;
    let (mut first, mut second) = (Ticket { points: 1, ..create_ticket(1) }, create_ticket(1));
    table.save(&mut first).await.unwrap();
    assert_refused(table.save(&mut second).await, Refusal::VersionConflict);
    assert_eq!((first.version, second.version), (2, 1));
    assert_refused(
        table.save(&mut first).condition(Ticket::fields().points().eq(9)).await,
        Refusal::Condition,
    );
    assert_eq!(get_ticket(&table, 1).await, first);
    assert_refused(table.save(&mut create_ticket(3)).await, Refusal::NotFound);
}

#[tokio::test]
async fn a_transaction_increments_versions_only_if_it_succeeds() {
    let table = create_table().await;
    let mut tickets = [create_ticket(1), Ticket { version: 7, ..create_ticket(2) }];
    for expected_versions in [[1, 7], [2, 2]] {
        let mut transaction = Transaction::new(table.client());
        for ticket in &mut tickets {
            transaction = transaction.and(table.save(ticket));
        }
        if let Err(error) = transaction.await {
            assert!(
                matches!(error, Error::Condition(failed) if failed.position == Some(1) && failed.refusal == Refusal::VersionConflict)
            );
        }
        assert_eq!([tickets[0].version, tickets[1].version], expected_versions);
        assert_eq!(get_ticket(&table, 1).await, tickets[0]);
        tickets[1].version = 1;
    }
}

#[tokio::test]
async fn a_put_must_create_the_item_or_ignore_its_version() {
    #[derive(Dyno)]
    #[serde(tag = "type", rename_all = "lowercase")]
    enum Any {
        Ticket(Ticket),
        Reminder(Reminder),
    }
    let (table, ticket) = (create_table().await, create_ticket(3));
    for result in [
        table.put(&ticket).await,
        table.put(&Box::new(ticket.clone())).if_present().await,
        table.put(&Any::Ticket(ticket.clone())).await,
        table.batch().put(&create_reminder(9)).put(&ticket).await,
        Transaction::new(table.client()).and(table.put(&ticket)).await,
    ] {
        assert!(
            matches!(&result, Err(Error::Invalid(error)) if error.to_string().contains("ignore_version")),
            "{result:?}"
        );
    }
    table.put(&Any::Reminder(create_reminder(9))).if_absent().await.unwrap();
    table.put(&Any::Reminder(create_reminder(9))).await.unwrap();
    table.put(&ticket).if_absent().await.unwrap();
    table.put(&Ticket { version: 9, ..ticket }).ignore_version().await.unwrap();
    assert_eq!(get_ticket(&table, 3).await.version, 9);
}

#[tokio::test]
async fn every_update_increments_the_version_within_its_type() {
    let (table, fields) = (create_table().await, Ticket::fields());
    let key = Ticket::key("web", 1).unwrap();
    table.update(&key, fields.points().add(1)).await.unwrap();
    table.update(&Key::new(key.attributes()).unwrap(), fields.title().set("x")).exactly_once().await.unwrap();
    assert_refused(table.update(&key, fields.points().set(5)).if_version(2).await, Refusal::VersionConflict);
    assert_refused(table.delete(&key).if_version(2).await, Refusal::VersionConflict);
    assert!(matches!(table.update(&key, fields.version().set(9)).await, Err(Error::Invalid(_))));
    assert_eq!(
        get_ticket(&table, 1).await,
        Ticket { points: 1, title: "x".into(), version: 3, ..create_ticket(1) }
    );

    let mut last = Ticket { version: u8::MAX, ..create_ticket(1) };
    table.put(&last).ignore_version().await.unwrap();
    assert_refused(
        table.update(&key, fields.points().set(1)).await,
        Refusal::OutOfBounds(fields.version().path()),
    );
    assert!(matches!(table.update(&key, Update::from_diff(&last, &last)).await, Err(Error::Invalid(_))));
    assert!(matches!(table.save(&mut last).await, Err(Error::Invalid(_))));
    table.delete(&key).if_version(u8::MAX).await.unwrap();
}

#[derive(Dyno, Clone, Debug, PartialEq)]
#[dyno(index(by_place, partition_key(place = "{country}#{city}")))]
struct Profile {
    #[dyno(partition_key)]
    id: u8,
    country: String,
    city: String,
    contact: Contact,
}

#[derive(Dyno, Clone, Debug, PartialEq)]
struct Contact {
    email: String,
    phone: Option<String>,
}

#[derive(Dyno, Debug)]
struct VersionedProfile {
    #[dyno(partition_key)]
    id: u8,
    #[serde(default)]
    #[dyno(version)]
    version: u32,
}

async fn create_profile_table() -> (Table, Profile) {
    let schema = TableSchema::new().entity::<Profile>();
    let table = schema.create_table(&Emulator::start().await.client, "profiles").await.unwrap();
    let contact = Contact { email: "a@example.com".into(), phone: Some("1".into()) };
    let profile = Profile { id: 1, country: "DE".into(), city: "Bonn".into(), contact };
    table.put(&profile).await.unwrap();
    (table, profile)
}

#[tokio::test]
async fn a_version_can_be_added_to_stored_items() {
    let (table, _) = create_profile_table().await;
    let mut profile = table.get(&VersionedProfile::key(1).unwrap()).await.unwrap().unwrap();
    table.save(&mut profile).await.unwrap();
    assert_eq!(profile.version, 1);
    assert_refused(table.save(&mut VersionedProfile { id: 1, version: 0 }).await, Refusal::VersionConflict);
    assert_refused(table.save(&mut VersionedProfile { id: 2, version: 0 }).await, Refusal::NotFound);
}

#[tokio::test]
async fn a_diff_keeps_other_attributes_and_tests_the_index_parts_that_it_reuses() {
    let (table, old) = create_profile_table().await;
    let key = old.to_key().unwrap();
    let mut stored = dynojson::to_item(&old).unwrap();
    stored.insert("added_later", 1);
    stored.insert("contact", Item::from([("email", "b@example.com"), ("phone", "1"), ("fax", "2")]));
    table.put(&stored).await.unwrap();

    let mut new = Profile { city: "Kiel".into(), ..old.clone() };
    new.contact.phone = None;
    table.update(&key, Update::from_diff(&old, &new)).await.unwrap();
    stored.extend([("city", "Kiel"), ("place", "DE#Kiel")]);
    stored.insert("contact", Item::from([("email", "b@example.com"), ("fax", "2")]));
    assert_eq!(table.get(&key).read_as::<Item>().await.unwrap(), Some(stored));

    let stale = Update::from_diff(&old, &Profile { country: "AT".into(), ..old.clone() });
    assert_refused(table.update(&key, stale).await, Refusal::Condition);
    let moved = Update::from_diff(&old, &Profile { id: 2, ..old.clone() });
    assert!(matches!(table.update(&key, moved).await, Err(Error::Invalid(_))));
}

#[tokio::test]
async fn a_flattened_version_is_protected_and_incremented() {
    #[derive(Dyno)]
    struct Annotated {
        #[serde(flatten)]
        profile: VersionedProfile,
        note: String,
    }
    let (table, _) = create_profile_table().await;
    let annotated = Annotated { profile: VersionedProfile { id: 2, version: 4 }, note: String::new() };
    assert!(matches!(table.put(&annotated).await, Err(Error::Invalid(_))));
    table.put(&annotated).if_absent().await.unwrap();
    let update = table.update(&table.key_of(&annotated).unwrap(), Annotated::fields().note().set("x"));
    assert_eq!(update.return_new().await.unwrap().profile.version, 5);
}

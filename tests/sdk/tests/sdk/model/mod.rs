//! A seeded model test: filters, ranges and updates on the emulator agree with Rust on the value.

mod conditions;
mod entities;
mod locking;
mod reads;
mod updates;

use std::collections::BTreeMap;

use dynojson::expr::{Key, Keyed, Refusal};
use dynojson::sdk::{Error, Table};
use dynojson::{Item, Tag, Value, from_item, to_item};
use dynojson_sdk_tests::{Emulator, TableSpec};
use fastrand::Rng;

use conditions::generate_predicate;
use entities::{Account, generate_account, generate_city, generate_legacy_item, generate_other_entity};
use updates::generate_mutation;

/// Tests the city and the id of an account.
type KeyPredicate<'a> = &'a dyn Fn(&String, &u16) -> bool;

/// Returns the number of cases, which `MODEL_CASES` overrides for a longer run.
fn get_case_count() -> u64 {
    std::env::var("MODEL_CASES").map_or(300, |count| count.parse().unwrap())
}

/// Counts the valid operations on current-form items that were rejected.
#[derive(Default)]
struct Acceptance {
    attempt_count: usize,
    rejection_counts: BTreeMap<String, usize>,
}

impl Acceptance {
    fn record(&mut self, rejection: Option<String>) {
        self.attempt_count += 1;
        if let Some(message) = rejection {
            *self.rejection_counts.entry(message).or_default() += 1;
        }
    }

    fn assert_at_least_95_percent(&self) {
        let rejection_count: usize = self.rejection_counts.values().sum();
        println!("rejected {rejection_count} of {}: {:#?}", self.attempt_count, self.rejection_counts);
        assert!(self.attempt_count > 0 && rejection_count * 20 <= self.attempt_count);
    }
}

async fn create_table() -> Table {
    let Emulator { client, .. } = Emulator::start().await;
    let indexes = &[("gsi1", &[("email", Tag::S), ("rank", Tag::S)][..])];
    let spec = TableSpec { name: "accounts", keys: &[("pk", Tag::S), ("sk", Tag::S)], indexes };
    spec.request(&client).send().await.unwrap();
    Table::with_sort_key(&client, "accounts", "pk", "sk")
}

/// Returns a table of current items, legacy items and other entities, and its accounts in key order.
async fn create_mixed_table() -> (Table, Vec<Account>) {
    let (table, mut rng) = (create_table().await, Rng::with_seed(1));
    let mut accounts: Vec<_> = (0..40).map(|id| generate_account(&mut rng, id)).collect();
    let mut items: Vec<_> = (40..50).map(|id| generate_other_entity(&mut rng, id)).collect();
    for account in &accounts {
        items.push(if rng.bool() {
            to_item(account).unwrap()
        } else {
            generate_legacy_item(&mut rng, account)
        });
    }
    table.batch().put_all(&items).await.unwrap();
    accounts.sort_by_key(|account| format!("{}#{:03}", account.city, account.id));
    (table, accounts)
}

fn list_ids<'a>(accounts: impl IntoIterator<Item = &'a Account>) -> Vec<u16> {
    accounts.into_iter().map(|account| account.id).collect()
}

/// Returns the message of a rejection, and panics if `error` is any other failure.
fn describe_rejection(error: Error, context: &str) -> String {
    match error {
        Error::Invalid(error) => error.to_string(),
        Error::Condition(failed) if failed.refusal != Refusal::Condition => failed.refusal.to_string(),
        other => panic!("{other}\n{context}"),
    }
}

#[tokio::test]
async fn filters_match_the_rust_predicate() {
    let (table, accounts) = create_mixed_table().await;
    assert_eq!(table.query(Account::partition()).await.unwrap(), accounts);
    let mut acceptance = Acceptance::default();
    for seed in 0..get_case_count() {
        let predicate = generate_predicate(&mut Rng::with_seed(seed), 2);
        let context = format!("seed {seed}: {}", predicate.description);
        let outcome = table.query(Account::partition()).filter(predicate.condition).await;
        if let Ok(matches) = &outcome {
            let expected = accounts.iter().filter(|account| (predicate.evaluate)(account));
            assert_eq!(list_ids(matches), list_ids(expected), "{context}");
        }
        acceptance.record(outcome.err().map(|error| describe_rejection(error, &context)));
    }
    acceptance.assert_at_least_95_percent();
}

#[tokio::test]
async fn key_ranges_match_the_rust_comparison() {
    let (table, accounts) = create_mixed_table().await;
    for seed in 0..get_case_count() / 2 {
        let mut rng = Rng::with_seed(seed);
        let mut bounds = [(); 2].map(|()| (generate_city(&mut rng), rng.u16(..50)));
        bounds.sort();
        let [(low, low_id), (high, high_id)] = &bounds;
        let (all, operator) = (Account::partition(), rng.u8(..12));
        let (range, is_match): (_, KeyPredicate<'_>) = match operator {
            0 => (all.eq(low), &|city, _| city == low),
            1 => (all.lt(high), &|city, _| city < high),
            2 => (all.le(low), &|city, _| city <= low),
            3 => (all.gt(low), &|city, _| city > low),
            4 => (all.ge(high), &|city, _| city >= high),
            5 => (all.between(low, high), &|city, _| low <= city && city <= high),
            6 => (all.begins_with(low), &|city, _| city.starts_with(low)),
            7 => (all.lt((high, high_id)), &|city, id| (city, id) < (high, high_id)),
            8 => (all.le((low, low_id)), &|city, id| (city, id) <= (low, low_id)),
            9 => (all.gt((low, low_id)), &|city, id| (city, id) > (low, low_id)),
            10 => (all.ge((high, high_id)), &|city, id| (city, id) >= (high, high_id)),
            _ => (all.between((low, low_id), (high, high_id)), &|city, id| {
                ((low, low_id)..=(high, high_id)).contains(&(city, id))
            }),
        };
        let expected = accounts.iter().filter(|account| is_match(&account.city, &account.id));
        let matches = table.query(range).await.unwrap();
        assert_eq!(list_ids(&matches), list_ids(expected), "seed {seed}: {operator} of {bounds:?}");
    }
}

async fn get_item(table: &Table, key: &Key<Account>) -> Item {
    table.get(&Key::new(key.attributes()).unwrap()).await.unwrap().unwrap()
}

#[tokio::test]
async fn conditional_updates_match_the_rust_mutation() {
    let (table, mut acceptance) = (create_table().await, Acceptance::default());
    for seed in 0..get_case_count() * 2 {
        let mut rng = Rng::with_seed(seed);
        let (old, is_legacy) = (generate_account(&mut rng, 0), rng.bool());
        let mut item = if is_legacy { generate_legacy_item(&mut rng, &old) } else { to_item(&old).unwrap() };
        let (key, mutation) = (old.to_key().unwrap(), generate_mutation(&mut rng));
        let predicate = rng.bool().then(|| generate_predicate(&mut rng, 1));
        let description = predicate.as_ref().map(|predicate| &predicate.description);
        let context = format!("seed {seed}: {}\nif {description:?}\non {item:?}", mutation.description);
        let send_update = || {
            let update = table.update(&key, mutation.update.clone());
            predicate.iter().fold(update, |update, predicate| update.condition(predicate.condition.clone()))
        };

        table.put(&item).await.unwrap();
        let mut outcome = send_update().await;
        if let Err(Some(Refusal::NeedsMigrating(_))) = outcome.as_ref().map_err(Error::refusal) {
            assert!(is_legacy, "{context}");
            assert_eq!(get_item(&table, &key).await, item, "{context}");
            table.backfill::<Account>(&item).await.unwrap();
            item = get_item(&table, &key).await;
            assert_eq!(from_item::<Account>(&item).unwrap(), old, "{context}");
            outcome = send_update().await;
        }

        let is_true = predicate.as_ref().is_none_or(|predicate| (predicate.evaluate)(&old));
        let mut expected = old.clone();
        let is_valid = (mutation.apply)(&old, &mut expected).is_some() && is_true;
        let stored = get_item(&table, &key).await;
        let rejection = match outcome {
            Ok(()) => {
                assert!(is_valid, "an invalid update succeeded; {context}");
                assert_eq!(from_item::<Account>(&stored).expect(&context), expected, "{context}");
                let rewritten = to_item(&expected).unwrap();
                for index_key in ["email", "rank"] {
                    assert_eq!(stored.get(index_key), rewritten.get(index_key), "{context}");
                }
                None
            }
            Err(error) => {
                assert_eq!(stored, item, "{context}");
                // A backfill keeps a stored default inside `h`, which a comparison of all of `h` cannot ignore.
                if let Some(Refusal::NeedsMigrating(path)) = error.refusal() {
                    assert!(path.to_string() == "h" && context.contains("h in ["), "{error}; {context}");
                }
                if !is_true && error.refusal() == Some(&Refusal::Condition) {
                    continue;
                }
                Some(describe_rejection(error, &context))
            }
        };
        if is_valid && !is_legacy {
            acceptance.record(rejection);
        }
    }
    acceptance.assert_at_least_95_percent();
}

#[tokio::test]
async fn updates_leave_other_entities_unchanged() {
    let table = create_table().await;
    for seed in 0..get_case_count() / 10 {
        let mut rng = Rng::with_seed(seed);
        let account = generate_account(&mut rng, 0);
        let (key, mut item) = (account.to_key().unwrap(), to_item(&account).unwrap());
        item.insert("type", "team");
        table.put(&item).await.unwrap();
        let error = table.update(&key, generate_mutation(&mut rng).update).await.unwrap_err();
        assert_eq!(error.refusal(), Some(&Refusal::OtherEntity), "seed {seed}: {error}");
        assert_eq!(get_item(&table, &key).await, item);
    }
}

#[tokio::test]
async fn a_backfill_stores_the_current_form_of_the_same_value() {
    let (table, accounts) = create_mixed_table().await;
    let mut other_entities = table.scan::<Item>().await.unwrap();
    for item in &other_entities {
        table.backfill::<Account>(item).await.unwrap();
    }
    for account in &accounts {
        let stored = get_item(&table, &account.to_key().unwrap()).await;
        assert_eq!(&from_item::<Account>(&stored).unwrap(), account);
        other_entities.retain(|item| item["sk"] != stored["sk"]);
        // A backfill keeps a default that `skip_serializing_if` omits, and `h` can contain one.
        for (name, current) in to_item(account).unwrap().iter().filter(|(name, _)| *name != "h") {
            let may_be_absent = ["type", "note", "deadline"].contains(&name.as_str());
            // The bytes of a frame depend on the order in which the table returns the entries of a map.
            let is_current = |value: &Value| {
                if name == "former_homes" { value.tag() == current.tag() } else { value == current }
            };
            assert!(stored.get(name).map_or(may_be_absent, is_current), "{name} in {stored:?}");
        }
    }
    let items = table.scan::<Item>().await.unwrap();
    assert_eq!(other_entities.iter().filter(|item| items.contains(item)).count(), 10);
}

//! `from_diff`, `save` and `if_version` agree with Rust on the values.

use dynojson::expr::{Keyed, Refusal, Update};
use dynojson::{Dyno, from_item, to_item};
use dynojson_sdk_tests::Emulator;
use fastrand::Rng;

use super::entities::{Account, generate_account, generate_legacy_item};
use super::reads::generate_ticket;
use super::{create_table, get_case_count, get_item};
use crate::tickets::{Ticket, create_ticket, create_ticket_table};

#[tokio::test]
async fn a_diff_stores_the_new_value() {
    let table = create_table().await;
    for seed in 0..get_case_count() / 2 {
        let mut rng = Rng::with_seed(seed);
        let (old, is_legacy) = (generate_account(&mut rng, 0), rng.bool());
        let new = Account { city: old.city.clone(), ..generate_account(&mut rng, 0) };
        let mut item = if is_legacy { generate_legacy_item(&mut rng, &old) } else { to_item(&old).unwrap() };
        item.insert("unknown", 1);
        let (key, context) = (old.to_key().unwrap(), format!("seed {seed}: {new:?}\non {item:?}"));
        table.put(&item).await.unwrap();
        if let Err(error) = table.update(&key, Update::from_diff(&old, &new)).await {
            assert!(
                is_legacy && matches!(error.refusal(), Some(Refusal::NeedsMigrating(_))),
                "{error}; {context}"
            );
            table.backfill::<Account>(&item).await.unwrap();
            table.update(&key, Update::from_diff(&old, &new)).await.expect(&context);
        }
        let (stored, rewritten) = (get_item(&table, &key).await, to_item(&new).unwrap());
        assert_eq!(from_item::<Account>(&stored).expect(&context), new, "{context}");
        assert_eq!(stored["unknown"], 1.into());
        for index_key in ["email", "rank"] {
            assert_eq!(stored.get(index_key), rewritten.get(index_key), "{context}");
        }
    }
}

#[tokio::test]
async fn a_write_succeeds_exactly_if_its_version_is_current() {
    let mut model = create_ticket(0);
    let table = create_ticket_table(&Emulator::start().await, std::slice::from_ref(&model)).await;
    let key = model.to_key().unwrap();
    let mut copies = [model.clone(), model.clone()];
    let mut rng = Rng::with_seed(1);
    // The version is a `u8`.
    for step in 0..200 {
        let copy = &mut copies[rng.usize(..2)];
        let mut new = Ticket { version: copy.version, ..generate_ticket(&mut rng, 0) };
        let mut expected = Ticket { version: copy.version + 1, ..new.clone() };
        let result = match rng.u8(..4) {
            0 => table.save(&mut new).await,
            1 => table.save(&mut new).exactly_once().await,
            2 => table.update(&key, Update::from_diff(copy, &new)).await,
            _ => {
                let points = rng.bool().then_some(new.points);
                expected = Ticket {
                    points: points.unwrap_or(copy.points),
                    version: expected.version,
                    ..copy.clone()
                };
                table
                    .update(&key, Ticket::fields().points().set_if_some(points))
                    .if_version(copy.version)
                    .await
            }
        };
        if copy.version == model.version {
            result.unwrap();
            model = expected;
        } else {
            assert_eq!(result.unwrap_err().refusal(), Some(&Refusal::VersionConflict), "step {step}");
        }
        assert_eq!(table.get(&key).read_as().await.unwrap(), Some(to_item(&model).unwrap()), "step {step}");
        *copy = model.clone();
    }
}

//! Renames a counter and a nested map while the table receives concurrent writes.

use std::collections::BTreeMap;

use dynojson::expr::{Backfill, Key, Refusal, Update};
use dynojson::sdk::{Error, Table};
use dynojson::{Dyno, Item, Value};
use serde::de::DeserializeOwned;
use tokio::task::JoinSet;

use crate::fixtures::{create_order, create_shop_table, create_stock};

/// Defines a module for one release of a service, with the given attributes on the renamed fields.
macro_rules! define_release {
    ($release:ident, views: [$($views:meta)?], stats: [$($stats:meta)?], likes: [$($likes:meta)?], motto: [$($motto:meta)?]) => {
        mod $release {
            use super::*;

            #[derive(Dyno, Debug, PartialEq)]
            #[dyno(partition_key(pk = "PAGE#{id}"), sort_key(sk = "PAGE"))]
            pub struct Page {
                pub id: u8,
                $(#[$views])?
                pub views: u64,
                $(#[$stats])?
                pub stats: Stats,
                $(#[$motto])?
                pub motto: Option<String>,
            }

            #[derive(Dyno, Debug, PartialEq)]
            pub struct Stats {
                $(#[$likes])?
                pub likes: u64,
                pub by_country: BTreeMap<String, u64>,
            }

            pub async fn record_visit(table: &Table, id: u8) {
                let fields = Page::fields();
                let visit = fields.views().add(1).and(fields.stats().likes().add(2)).and(fields.stats().by_country().entry("DE").add(3));
                update_with_backfill(table, &Page::key(id).unwrap(), visit).await;
            }

            /// Returns the counters and the motto of each page, ordered by `id`.
            pub async fn read_counters(table: &Table) -> Vec<([u64; 3], Option<String>)> {
                let mut pages = table.scan::<Page>().await.unwrap();
                pages.sort_by_key(|page| page.id);
                pages.into_iter().map(|page| ([page.views, page.stats.likes, page.stats.by_country["DE"]], page.motto)).collect()
            }
        }
    };
}

define_release!(original, views: [], stats: [], likes: [], motto: []);
define_release!(reader_first, views: [dyno(alias = "v")], stats: [dyno(alias = "s")], likes: [dyno(alias = "l")], motto: [dyno(alias = "m")]);
define_release!(renamed, views: [dyno(rename = "v")], stats: [dyno(rename = "s")], likes: [dyno(rename = "l")], motto: [dyno(rename = "m")]);

/// Applies `update` by the documented procedure: on `Refusal::NeedsMigrating`, backfills the item and retries.
async fn update_with_backfill<T: Dyno + DeserializeOwned + 'static>(
    table: &Table,
    key: &Key<T>,
    update: Update<T>,
) {
    loop {
        match table.update(key, update.clone()).await {
            Err(Error::Condition(failed)) if matches!(failed.refusal, Refusal::NeedsMigrating(_)) => {
                table.backfill::<T>(&failed.stored.unwrap()).await.unwrap();
            }
            other => return other.unwrap(),
        }
    }
}

/// Backfills every item and returns the number of migrated items.
async fn backfill_table<T: Dyno>(table: &Table) -> usize {
    let mut migrated_count = 0;
    for item in table.scan::<Item>().await.unwrap() {
        migrated_count += usize::from(table.backfill::<T>(&item).await.unwrap());
    }
    migrated_count
}

const PAGE_COUNT: u8 = 4;

async fn create_table_with_pages() -> Table {
    let table = create_shop_table().await;
    let page = |id| {
        let stats = original::Stats { likes: 0, by_country: [("DE".into(), 0)].into() };
        original::Page { id, views: 0, stats, motto: Some("old".into()) }
    };
    table.batch().put_all((0..PAGE_COUNT).map(page)).await.unwrap();
    table
}

fn join_sorted_names(item: &Item) -> String {
    let mut names: Vec<_> = item.keys().map(String::as_str).collect();
    names.sort();
    names.join(" ")
}

async fn assert_attribute_names(table: &Table, top_level_names: &str, map_name: &str, nested_names: &str) {
    for item in table.scan::<Item>().await.unwrap() {
        assert_eq!(
            (join_sorted_names(&item), join_sorted_names(item[map_name].as_map().unwrap())),
            (top_level_names.into(), nested_names.into())
        );
    }
}

#[tokio::test]
async fn concurrent_releases_lose_no_write_during_backfill_and_rollback() {
    const VISITS_PER_WRITER: u64 = 3;
    let table = create_table_with_pages().await;
    let expected_counters = |visits: u64| vec![([visits, 2 * visits, 3 * visits], None); PAGE_COUNT.into()];
    // Spawns one task per page, which records `VISITS_PER_WRITER` visits.
    macro_rules! spawn_writers {
        ($tasks:ident, $release:ident) => {
            for (id, table) in (0..PAGE_COUNT).map(|id| (id, table.clone())) {
                $tasks.spawn(async move {
                    for _ in 0..VISITS_PER_WRITER {
                        $release::record_visit(&table, id).await;
                    }
                });
            }
        };
    }

    // The first two releases write the same attribute names.
    let mut tasks = JoinSet::new();
    spawn_writers!(tasks, original);
    spawn_writers!(tasks, reader_first);
    tasks.join_all().await;

    // Each release overwrites or removes a value that the other has stored under another name.
    for id in 0..PAGE_COUNT {
        let new_key = renamed::Page::key(id).unwrap();
        let old_key = reader_first::Page::key(id).unwrap();
        let new_motto = renamed::Page::fields().motto();
        let old_motto = reader_first::Page::fields().motto();
        update_with_backfill(&table, &new_key, new_motto.set("new")).await;
        assert_eq!(table.get(&old_key).await.unwrap().unwrap().motto.as_deref(), Some("new"));
        update_with_backfill(&table, &old_key, old_motto.set("newer")).await;
        assert_eq!(table.get(&new_key).await.unwrap().unwrap().motto.as_deref(), Some("newer"));
        update_with_backfill(&table, &new_key, new_motto.remove()).await;
    }

    let mut tasks = JoinSet::new();
    spawn_writers!(tasks, reader_first);
    spawn_writers!(tasks, renamed);
    tasks.join_all().await;
    assert_eq!(reader_first::read_counters(&table).await, expected_counters(4 * VISITS_PER_WRITER));
    assert_eq!(renamed::read_counters(&table).await, expected_counters(4 * VISITS_PER_WRITER));

    // The older release finishes writing. The backfill then runs concurrently with the newer release.
    let mut tasks = JoinSet::new();
    spawn_writers!(tasks, reader_first);
    tasks.join_all().await;
    let mut tasks = JoinSet::new();
    spawn_writers!(tasks, renamed);
    backfill_table::<renamed::Page>(&table).await;
    tasks.join_all().await;
    assert_eq!(backfill_table::<renamed::Page>(&table).await, 0);
    assert_attribute_names(&table, "id pk s sk v", "s", "by_country l").await;
    assert_eq!(renamed::read_counters(&table).await, expected_counters(6 * VISITS_PER_WRITER));

    // Rollback: the reader-first release is redeployed, and its backfill restores the original names.
    assert_eq!(reader_first::read_counters(&table).await, expected_counters(6 * VISITS_PER_WRITER));
    let mut tasks = JoinSet::new();
    spawn_writers!(tasks, reader_first);
    backfill_table::<reader_first::Page>(&table).await;
    tasks.join_all().await;
    assert_attribute_names(&table, "id pk sk stats views", "stats", "by_country likes").await;
    assert_eq!(original::read_counters(&table).await, expected_counters(7 * VISITS_PER_WRITER));
}

#[tokio::test]
async fn update_of_value_stored_under_alias_requires_migration() {
    let table = create_table_with_pages().await;
    let fields = renamed::Page::fields();
    let key = renamed::Page::key(0).unwrap();
    for (update, alias) in [
        (fields.views().add(1), "views"),
        (fields.views().set(fields.views().plus(1)), "views"),
        (fields.motto().set_if_not_exists("new"), "motto"),
        (fields.stats().likes().set(1), "stats"),
    ] {
        let error = table.update(&key, update).await.unwrap_err().to_string();
        assert!(
            error.contains(&format!("this item needs migrating, because {alias} has a legacy name or form;")),
            "{error}"
        );
    }
}

#[tokio::test]
async fn backfill_from_stale_item_preserves_later_writes() {
    let table = create_table_with_pages().await;
    let key = original::Page::key(0).unwrap();
    let stale_item = table.get(&key).read_as::<Item>().await.unwrap().unwrap();
    original::record_visit(&table, 0).await;
    table.update(&key, original::Page::fields().motto().remove()).await.unwrap();
    assert!(table.backfill::<renamed::Page>(&stale_item).await.unwrap());
    assert_eq!(renamed::read_counters(&table).await[0], ([1, 2, 3], None));

    table.delete(&key).await.unwrap();
    assert!(!table.backfill::<renamed::Page>(&stale_item).await.unwrap());
    assert_eq!(table.get(&key).await.unwrap(), None);
}

#[tokio::test]
async fn filters_and_backfill_prefer_stored_name_over_alias() {
    let table = create_table_with_pages().await;
    let mut item_with_both_names =
        table.get(&original::Page::key(0).unwrap()).read_as::<Item>().await.unwrap().unwrap();
    item_with_both_names.extend([("v", Value::from(9)), ("unknown", "kept".into())]);
    table.put(&item_with_both_names).await.unwrap();
    renamed::record_visit(&table, 1).await;

    let fields = renamed::Page::fields();
    for (filter, expected) in [
        (fields.views().eq(0), &[2, 3][..]),
        (fields.views().eq(9), &[0]),
        (fields.views().ne(0), &[0, 1]),
        (fields.stats().likes().lt(3), &[0, 1, 2, 3]),
    ] {
        let mut ids: Vec<_> = table.scan().filter(filter).await.unwrap().iter().map(|page| page.id).collect();
        ids.sort();
        assert_eq!(ids, expected);
    }

    table.backfill::<renamed::Page>(&item_with_both_names).await.unwrap();
    let migrated = table.get(&renamed::Page::key(0).unwrap()).read_as::<Item>().await.unwrap().unwrap();
    assert_eq!(
        (join_sorted_names(&migrated).as_str(), &migrated["v"]),
        ("id m pk s sk unknown v", &9.into())
    );
}

#[test]
fn backfill_skips_other_entities() {
    for mut item in [
        dynojson::to_item(&create_stock("tea", 1)).unwrap(),
        dynojson::to_item(&create_order(2026, "a")).unwrap(),
    ] {
        item.insert("views", 1);
        assert!(Backfill::of::<renamed::Page>(&item).is_none());
    }
}

#[tokio::test]
async fn backfill_migrates_wide_item_in_multiple_updates() {
    macro_rules! define_wide_struct {
        ($($field:ident $alias:literal)*) => {
            #[derive(Dyno, Default)]
            #[dyno(partition_key(pk = "WIDE"), sort_key(sk = "WIDE"))]
            struct Wide { $(#[dyno(alias = $alias)] $field: u8),* }
        };
    }
    define_wide_struct! {
        aa "AA" ab "AB" ac "AC" ad "AD" ae "AE" af "AF" ag "AG" ah "AH" ai "AI" aj "AJ"
        ba "BA" bb "BB" bc "BC" bd "BD" be "BE" bf "BF" bg "BG" bh "BH" bi "BI" bj "BJ"
        ca "CA" cb "CB" cc "CC" cd "CD" ce "CE" cf "CF" cg "CG" ch "CH" ci "CI" cj "CJ"
        da "DA" db "DB" dc "DC" dd "DD" de "DE" df "DF" dg "DG" dh "DH" di "DI" dj "DJ"
        ea "EA" eb "EB" ec "EC" ed "ED" ee "EE" ef "EF" eg "EG" eh "EH" ei "EI" ej "EJ"
        fa "FA" fb "FB" fc "FC" fd "FD" fe "FE" ff "FF" fg "FG" fh "FH" fi "FI" fj "FJ"
        ga "GA" gb "GB" gc "GC" gd "GD" ge "GE" gf "GF" gg "GG" gh "GH" gi "GI" gj "GJ"
        ha "HA" hb "HB" hc "HC" hd "HD" he "HE" hf "HF" hg "HG" hh "HH" hi "HI" hj "HJ"
    }

    let table = create_shop_table().await;
    let migrated = dynojson::to_item(&Wide::default()).unwrap();
    let rename_to_alias = |(name, value): (&String, &Value)| {
        (if name.ends_with('k') { name.clone() } else { name.to_uppercase() }, value.clone())
    };
    let stored: Item = migrated.iter().map(rename_to_alias).collect();
    table.put(&stored).await.unwrap();
    table.backfill::<Wide>(&stored).await.unwrap();
    assert_eq!(table.scan::<Item>().await.unwrap(), [migrated]);
}

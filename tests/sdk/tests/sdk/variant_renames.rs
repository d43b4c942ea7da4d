//! A renamed enum variant as a map key and as a set member, in items that still contain its alias.

use std::collections::{BTreeMap, BTreeSet};

use dynojson::expr::{Key, Refusal};
use dynojson::sdk::Table;
use dynojson::{Dyno, Item, Value};

use crate::fixtures::create_shop_table;

#[derive(Dyno, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Low,
    #[dyno(rename = "H")]
    High,
}

#[derive(Dyno, Debug, PartialEq)]
struct Peak(Level);

#[derive(Dyno, Debug, PartialEq)]
#[dyno(partition_key(pk = "ALARM"), sort_key(sk = "ALARM"))]
struct Alarm {
    counts: BTreeMap<Level, u32>,
    #[dyno(set)]
    muted: BTreeSet<Level>,
    peak: Peak,
}

async fn create_table_with_legacy_item() -> (Table, Key<Alarm>, Item) {
    let table = create_shop_table().await;
    let key = Alarm::key().unwrap();
    let mut item = key.attributes().clone();
    item.insert("counts", Item::from([("High", 41)]));
    item.insert("muted", Value::Ss(vec!["High".into()]));
    item.insert("peak", "High");
    table.put(&item).await.unwrap();
    (table, key, item)
}

#[tokio::test]
async fn conditions_and_removals_match_variant_alias() {
    let (table, key, _) = create_table_with_legacy_item().await;
    let fields = Alarm::fields();
    let matches_variant = fields.counts().entry(Level::High).eq(41).and(fields.muted().contains(Level::High));
    let remove_variant = fields.counts().remove_entry(Level::High).and(fields.muted().delete([Level::High]));
    let update = table
        .update(&key, remove_variant)
        .condition(matches_variant.and(fields.peak().eq(Peak(Level::High))));
    let cleared = update.return_new().await.unwrap();
    assert_eq!((cleared.counts, cleared.muted), ([].into(), [].into()));
}

#[tokio::test]
async fn increment_and_insert_require_backfill_of_variant_alias() {
    let (table, key, item) = create_table_with_legacy_item().await;
    let fields = Alarm::fields();
    let updates =
        [fields.counts().entry(Level::High).add(1), fields.muted().insert([Level::High, Level::Low])];
    for update in updates.clone() {
        assert!(matches!(
            table.update(&key, update).await.unwrap_err().refusal(),
            Some(Refusal::NeedsMigrating(_))
        ));
    }
    assert!(table.backfill::<Alarm>(&item).await.unwrap());
    let alarm = table.update(&key, updates.into_iter().collect()).return_new().await.unwrap();
    assert_eq!((alarm.counts, alarm.muted), ([(Level::High, 42)].into(), [Level::Low, Level::High].into()));
}

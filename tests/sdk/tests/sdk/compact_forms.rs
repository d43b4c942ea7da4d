//! Two releases on one table, of which the second writes `key_only`, `compress`, `skip_default` and
//! `epoch_millis`, and the write units that the emulator reports.

use std::time::{Duration, SystemTime};

use aws_sdk_dynamodb::types::{ConsumedCapacity, ReturnConsumedCapacity};
use dynojson::expr::{Key, Keyed, Projection};
use dynojson::sdk::{self, Error, Table};
use dynojson::{Dyno, Item, TableSchema, to_item};
use dynojson_sdk_tests::Emulator;

macro_rules! define_release {
    ($name:ident, [$($key:tt)*], [$($body:tt)*], [$($votes:tt)*], [$($time:tt)*]) => {
        #[derive(Dyno, Clone, Debug, PartialEq)]
        #[dyno(partition_key(pk = "FORUM#{forum}"), sort_key(sk = "POST#{id:04}"))]
        #[dyno(index(by_author, partition_key(author), sort_key(rank = "{id:04}"), projection(body)))]
        struct $name {
            #[dyno($($key)*)]
            forum: String,
            #[dyno($($key)*)]
            id: u16,
            author: String,
            #[dyno($($body)*)]
            body: String,
            #[dyno($($votes)*)]
            votes: u32,
            #[dyno($($time)*)]
            time: SystemTime,
        }

        impl $name {
            fn create(id: u16) -> $name {
                $name {
                    forum: "tea".into(),
                    id,
                    author: "ada".into(),
                    body: "Steep it for three minutes. ".repeat(id.into()),
                    votes: u32::from(id % 2),
                    time: create_time(id),
                }
            }
        }
    };
}

define_release!(
    First,
    [accept(key_only)],
    [accept(compress)],
    [accept(skip_default)],
    [timestamp, accept(epoch_millis)]
);
define_release!(Second, [key_only], [compress], [skip_default], [epoch_millis, accept(timestamp)]);

#[derive(Dyno, Debug, PartialEq)]
#[dyno(view_of = Second)]
struct Summary {
    id: u16,
    body: String,
}

fn create_time(id: u16) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_millis(1_700_000_000_000 + u64::from(id))
}

/// Returns a table in which the first release wrote the posts 0 to 3, and the second 4 to 7.
async fn create_table() -> Table {
    let Emulator { client, .. } = Emulator::start().await;
    let table = TableSchema::new().entity::<First>().create_table(&client, "posts").await.unwrap();
    for id in 0..4 {
        table.put(&First::create(id)).await.unwrap();
        table.put(&Second::create(id + 4)).await.unwrap();
    }
    table
}

async fn backfill_table<T: Dyno>(table: &Table) -> Vec<Item> {
    for item in table.scan::<Item>().await.unwrap() {
        table.backfill::<T>(&item).await.unwrap();
    }
    table.scan::<Item>().await.unwrap()
}

#[tokio::test]
async fn each_release_reads_filters_and_updates_the_items_of_both() {
    macro_rules! check_release {
        ($release:ident) => {
            let (table, fields) = (create_table().await, $release::fields());
            let query = || table.query($release::partition("tea"));
            let mut expected: Vec<_> = (0..8).map($release::create).collect();
            assert_eq!(query().await.unwrap(), expected);
            let filter = fields.votes().eq(0).and(fields.time().ge(create_time(2)));
            assert_eq!(query().filter(filter).await.unwrap(), [2, 4, 6].map($release::create));

            for post in &mut expected {
                post.body = "Pour it. ".repeat(usize::from(post.id) * 10);
                post.votes += 1;
                let update = fields.body().set(&post.body).and(fields.votes().add(1));
                table.update(&post.to_key().unwrap(), update).await.unwrap();
            }
            assert_eq!(query().await.unwrap(), expected);
        };
    }

    check_release!(First);
    check_release!(Second);
}

#[tokio::test]
async fn a_backfill_adopts_the_forms_and_rolls_them_back() {
    let table = create_table().await;
    let adopted = backfill_table::<Second>(&table).await;
    assert_eq!(adopted, Vec::from_iter((0..8).map(|id| to_item(&Second::create(id)).unwrap())));
    let mut names = Vec::from_iter(adopted[6].keys());
    names.sort();
    assert_eq!(names, ["author", "body", "pk", "rank", "sk", "time"]);

    let restored = backfill_table::<First>(&table).await;
    assert_eq!(restored, Vec::from_iter((0..8).map(|id| to_item(&First::create(id)).unwrap())));
    assert_eq!((&restored[6]["id"], &restored[6]["votes"]), (&6.into(), &0.into()));
}

#[tokio::test]
async fn a_backfill_that_adds_a_default_does_not_recreate_a_deleted_item() {
    let table = create_table().await;
    let mut item = to_item(&First::create(100)).unwrap();
    item.remove("votes");
    assert!(!table.backfill::<First>(&item).await.unwrap());
    assert_eq!(table.scan::<Item>().await.unwrap().len(), 8);
}

#[tokio::test]
async fn an_upsert_stores_the_same_item_as_a_put() {
    let (table, post, fields) = (create_table().await, Second::create(20), Second::fields());
    let update =
        fields.author().set("ada").and(fields.body().set(&post.body)).and(fields.time().set(post.time));
    let key = post.to_key().unwrap();
    table.update(&key, update.upsert()).await.unwrap();
    let stored: Option<Item> = table.get(&Key::new(key.attributes()).unwrap()).await.unwrap();
    assert_eq!(stored, Some(to_item(&post).unwrap()));
}

#[tokio::test]
async fn views_read_key_only_and_compressed_fields() {
    #[derive(serde::Deserialize, Debug)]
    struct Plain {
        #[serde(rename = "id")]
        _id: Option<u16>,
    }

    let table = create_table().await;
    let expected: Vec<_> = (0..8).map(|id| Summary { id, body: Second::create(id).body }).collect();
    let query = || table.query(Second::partition("tea"));
    assert_eq!(query().read_as::<Summary>().await.unwrap(), expected);
    let projection = Projection::from(Second::fields().body());
    assert_eq!(query().project(projection).read_as::<Summary>().await.unwrap(), expected);
    assert_eq!(table.query(Second::by_author("ada")).read_as::<Summary>().await.unwrap(), expected);
    assert!(matches!(query().read_as::<Plain>().await, Err(Error::Invalid(_))));
}

#[derive(Dyno, Clone)]
#[dyno(index(everything, partition_key(owner)), index(titles, partition_key(state), projection(title)))]
#[dyno(index(by_size, sort_key(size), projection(keys_only)))]
struct Document {
    #[dyno(partition_key)]
    directory: String,
    #[dyno(sort_key)]
    id: u32,
    owner: Option<String>,
    state: u8,
    size: u8,
    title: String,
    text: String,
}

fn generate_document(rng: &mut fastrand::Rng) -> Document {
    Document {
        directory: "f".into(),
        id: 1,
        owner: rng.bool().then(|| "ada".into()),
        state: rng.u8(..2),
        size: rng.u8(..2),
        title: "t".repeat([0, 1500][rng.usize(..2)]),
        text: "x".repeat([0, 990, 3000][rng.usize(..3)]),
    }
}

#[tokio::test]
async fn write_units_equal_the_consumed_capacity() {
    let Emulator { client, .. } = Emulator::start().await;
    let schema = TableSchema::new().entity::<Document>();
    schema.create_table(&client, "documents").await.unwrap();
    let (mut rng, mut old) = (fastrand::Rng::with_seed(1), None);
    for step in 0..150 {
        let document = generate_document(&mut rng);
        let key = sdk::to_item(document.to_key().unwrap().attributes()).unwrap();
        let new = (rng.u8(..5) > 0).then_some(document);
        let detail = ReturnConsumedCapacity::Indexes;
        let consumed: Option<ConsumedCapacity> = match &new {
            Some(new) => {
                let put =
                    client.put_item().table_name("documents").set_item(Some(sdk::to_item(new).unwrap()));
                put.return_consumed_capacity(detail).send().await.unwrap().consumed_capacity
            }
            None => {
                let delete = client.delete_item().table_name("documents").set_key(Some(key));
                delete.return_consumed_capacity(detail).send().await.unwrap().consumed_capacity
            }
        };
        let consumed = consumed.unwrap();
        let units = schema.compute_write_units(old.as_ref(), new.as_ref()).unwrap();
        assert_eq!(consumed.capacity_units, Some(units.total() as f64), "step {step}");
        assert_eq!(consumed.table.unwrap().capacity_units, Some(units.table as f64), "step {step}");
        let indexes = [consumed.global_secondary_indexes, consumed.local_secondary_indexes];
        for name in ["everything", "titles", "by_size"] {
            let reported = indexes.iter().flatten().find_map(|indexes| indexes.get(name)?.capacity_units);
            assert_eq!(reported.unwrap_or(0.0), units.indexes[name] as f64, "step {step}: {name}");
        }
        old = new;
    }

    let first = generate_document(&mut rng);
    let error =
        schema.compute_write_units(Some(&first), Some(&Document { id: 2, ..first.clone() })).unwrap_err();
    assert_eq!(error.path().to_string(), "id");
}

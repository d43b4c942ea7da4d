//! `TableSchema`: the input of `CreateTable`, and the entities that cannot share a table.

use std::time::SystemTime;

use dynojson::{Dyno, TableSchema};
use serde_json::json;

/// Defines a struct with the given `#[dyno]` arguments and fields.
macro_rules! define_entity {
    ($name:ident($($arguments:tt)*) { $($fields:tt)* }) => {
        #[derive(Dyno)]
        #[dyno($($arguments)*)]
        struct $name { $($fields)* }
    };
}

define_entity!(Issue(
    shorten,
    tag(type = "issue"),
    partition_key(pk = "P#{project}"),
    sort_key(sk = "ISSUE#{number:04}"),
    index(inbox, partition_key(tenant, assignee), sort_key(priority, due), projection(title, priority)),
    index(by_shard, partition_key(shard = compute_shard(number)), projection(keys_only)),
    index(by_digest, sort_key(digest))
) {
    project: String,
    number: u16,
    tenant: String,
    assignee: Option<u64>,
    priority: u8,
    #[dyno(timestamp)]
    due: SystemTime,
    #[dyno(binary)]
    digest: Vec<u8>,
    #[dyno(rename = "t")]
    title: String,
    #[dyno(ttl)]
    expires: Option<SystemTime>,
});

fn compute_shard(number: &u16) -> u16 {
    number % 4
}

#[track_caller]
fn assert_rejected(schema: TableSchema, expected: &str) {
    let message = schema.validate().unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
    assert!(serde_json::to_value(&schema).is_err());
}

fn create_pair<A: Dyno, B: Dyno>() -> TableSchema {
    TableSchema::new().entity::<A>().entity::<B>()
}

#[test]
fn schema_serializes_as_create_table_input() {
    let define = |name: &str, tag: &str| json!({ "AttributeName": name, "AttributeType": tag });
    let hash = |name: &str| json!({ "AttributeName": name, "KeyType": "HASH" });
    let range = |name: &str| json!({ "AttributeName": name, "KeyType": "RANGE" });
    let expected = json!({
        "TableName": "app",
        "BillingMode": "PAY_PER_REQUEST",
        "AttributeDefinitions": [
            define("assignee", "N"), define("digest", "B"), define("due", "S"), define("pk", "S"),
            define("priority", "N"), define("shard", "N"), define("sk", "S"), define("tenant", "S"),
        ],
        "KeySchema": [hash("pk"), range("sk")],
        "GlobalSecondaryIndexes": [
            { "IndexName": "by_shard", "KeySchema": [hash("shard")], "Projection": { "ProjectionType": "KEYS_ONLY" } },
            {
                "IndexName": "inbox",
                "KeySchema": [hash("tenant"), hash("assignee"), range("priority"), range("due")],
                "Projection": { "ProjectionType": "INCLUDE", "NonKeyAttributes": ["t", "type"] },
            },
        ],
        "LocalSecondaryIndexes": [
            { "IndexName": "by_digest", "KeySchema": [hash("pk"), range("digest")], "Projection": { "ProjectionType": "ALL" } },
        ],
    });
    let schema = create_pair::<Issue, Issue>().with_name("app");
    assert_eq!(serde_json::to_value(&schema).unwrap(), expected);
    assert_eq!(schema.get_ttl_attribute().unwrap().as_deref(), Some("expires"));
}

#[test]
fn an_enum_adds_each_variant_once() {
    define_entity!(Note(tag(type = "note"), partition_key(pk = "P#{id}"), sort_key(sk = "NOTE")) { id: u8 });
    #[derive(Dyno)]
    #[serde(tag = "type", rename_all = "lowercase")]
    enum Any {
        Issue(Issue),
        Note(Note),
    }
    let expected = serde_json::to_value(create_pair::<Issue, Note>()).unwrap();
    assert_eq!(serde_json::to_value(create_pair::<Any, Note>()).unwrap(), expected);
}

#[test]
fn entities_must_agree_on_key_names_and_types() {
    define_entity!(OtherName(partition_key(id), sort_key(sk = "X")) { id: String });
    define_entity!(NoSortKey(partition_key(pk = "X#{id}")) { id: String });
    define_entity!(NumericKey(partition_key(pk), sort_key(sk = "X")) { pk: u32 });
    define_entity!(TextPriority(partition_key(pk = "X"), sort_key(sk = "X")) { priority: String });
    define_entity!(OtherIndex(partition_key(pk = "X"), sort_key(sk = "X"), index(inbox, partition_key(tenant))) { tenant: String });
    define_entity!(NoKey(tag(type = "x")) { id: String });
    define_entity!(View(view_of = Issue) { title: String });
    define_entity!(ShortIndexName(partition_key(id), index(ix, partition_key(name))) { id: u8, name: String });

    assert_rejected(create_pair::<Issue, OtherName>(), r#"`OtherName` has the partition key ["id"]"#);
    assert_rejected(create_pair::<Issue, NoSortKey>(), "no sort key");
    assert_rejected(create_pair::<Issue, NumericKey>(), r#""pk" as S, but `NumericKey` stores it as N"#);
    assert_rejected(
        create_pair::<Issue, TextPriority>(),
        r#""priority" as N, but `TextPriority` stores it as S"#,
    );
    assert_rejected(create_pair::<Issue, OtherIndex>(), r#"declares the index "inbox""#);
    assert_rejected(create_pair::<Issue, NoKey>(), "`NoKey` has no primary key");
    assert_rejected(create_pair::<Issue, View>(), "`View` is a view");
    assert_rejected(TableSchema::new().entity::<ShortIndexName>(), "3 to 255");
    assert_rejected(TableSchema::new(), "no entity");
}

#[test]
fn primary_keys_must_not_collide() {
    define_entity!(ByName(partition_key(pk = "U#{name}")) { name: String });
    define_entity!(ByNumber(partition_key(pk = "U#{id}")) { id: u32 });
    define_entity!(Constant(partition_key(pk = "U#ALL")) { id: u32 });
    define_entity!(Nested(partition_key(pk = "U#{name}#L#{id}")) { name: String, id: u32 });
    define_entity!(Unseparated(partition_key(pk = "U{name}")) { name: String });
    define_entity!(Plain(partition_key(pk)) { pk: String });
    define_entity!(Narrow(partition_key(pk = "U#{id:02}")) { id: u32 });
    define_entity!(Wide(partition_key(pk = "U#{id:03}")) { id: u32 });

    for schema in [
        create_pair::<ByName, ByNumber>(),
        create_pair::<ByName, Constant>(),
        create_pair::<ByNumber, Wide>(),
        create_pair::<Nested, Unseparated>(),
        create_pair::<Plain, Nested>(),
    ] {
        assert_rejected(schema, "can have the same primary key");
    }
    for schema in
        [create_pair::<ByNumber, Constant>(), create_pair::<ByName, Nested>(), create_pair::<Narrow, Wide>()]
    {
        schema.validate().unwrap();
    }
}

#[test]
fn a_keys_only_index_must_distinguish_its_entities() {
    fn compute_key(id: &u8) -> String {
        format!("K{id}")
    }
    define_entity!(User(tag(type = "user"), partition_key(pk = "U#{id}"), index(by_name, partition_key(name), projection(keys_only))) { id: u8, name: String });
    define_entity!(Team(tag(type = "team"), partition_key(pk = "T#{id}")) { id: u8, name: String });
    define_entity!(Robot(tag(type = "robot"), partition_key(pk = compute_key(id))) { id: u8, name: String });
    define_entity!(Nameless(tag(type = "nameless"), partition_key(pk = compute_key(id))) { id: u8 });

    create_pair::<User, Team>().validate().unwrap();
    create_pair::<User, Nameless>().validate().unwrap();
    assert_rejected(create_pair::<User, Robot>(), "cannot distinguish `User` and `Robot`");
}

#[test]
fn ttl_attribute_must_be_unambiguous() {
    define_entity!(Session(partition_key(pk = "S"), sort_key(sk = "S")) { #[dyno(ttl)] started: u64 });
    define_entity!(Coupon(partition_key(pk = "C"), sort_key(sk = "C")) { expires: u32 });

    assert_rejected(create_pair::<Issue, Session>(), "select one with `with_ttl`");
    let selected = create_pair::<Issue, Session>().with_ttl(Issue::fields().expires());
    assert_eq!(selected.get_ttl_attribute().unwrap().as_deref(), Some("expires"));
    assert_eq!(create_pair::<Issue, Session>().without_ttl().get_ttl_attribute().unwrap(), None);
    assert_rejected(create_pair::<Issue, Coupon>(), "DynamoDB could delete its items");
}

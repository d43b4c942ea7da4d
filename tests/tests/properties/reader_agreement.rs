//! Types that combine the derive's features, and the check that every reader treats a text alike.
//!
//! The fuzz target `readers` includes this file.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt::Debug;
use std::net::Ipv4Addr;
use std::time::SystemTime;

use dynojson::{Dyno, Item};
use serde::de::DeserializeOwned;

#[derive(Dyno, Clone, Debug, Default, PartialEq)]
#[dyno(tag(type = "order", alias = "Order"), partition_key(pk = "O#{id}"))]
pub struct Order {
    id: u32,
    #[dyno(rename = "n", alias = "title")]
    name: String,
    note: Option<String>,
    #[serde(default = "get_default_limit")]
    limit: Option<i8>,
    #[serde(default)]
    price: f64,
    #[serde(default)]
    paid: bool,
    #[serde(default)]
    lines: Vec<Line>,
    #[dyno(set)]
    tags: BTreeSet<String>,
    #[dyno(set)]
    codes: Option<HashSet<u16>>,
    #[dyno(set)]
    ratios: Vec<f32>,
    #[serde(default)]
    counts: HashMap<String, Vec<u8>>,
    #[serde(default)]
    labels: BTreeMap<String, Option<Label>>,
    #[dyno(timestamp)]
    created: Option<SystemTime>,
    #[dyno(ttl)]
    expires: Option<SystemTime>,
    #[dyno(binary)]
    digest: Option<Vec<u8>>,
    #[dyno(epoch_millis)]
    seen: Option<SystemTime>,
    #[dyno(skip_default = 3)]
    retries: u8,
    #[dyno(compress)]
    teas: Option<Vec<String>>,
    host: Option<Ipv4Addr>,
    placed: Option<jiff::Timestamp>,
    #[serde(default)]
    scans: Vec<chrono::DateTime<chrono::Utc>>,
    customer: Option<uuid::Uuid>,
    #[serde(default)]
    history: Vec<Status>,
    status: Option<Status>,
    #[serde(default)]
    sizes: Vec<Size>,
    event: Option<Box<Entity>>,
    extra: Option<Item>,
    #[serde(skip)]
    cache: String,
}

fn get_default_limit() -> Option<i8> {
    Some(5)
}

#[derive(Dyno, Clone, Debug, Default, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Line {
    sku: String,
    quantity: u64,
    child: Option<Box<Line>>,
    #[serde(skip_deserializing)]
    total: u8,
}

#[derive(Dyno, Clone, Debug, PartialEq)]
struct Label(Option<String>);

#[derive(Dyno, Clone, Debug, PartialEq)]
enum Status {
    Open,
    #[dyno(rename = "C")]
    Closed,
    #[dyno(alias = "Paused")]
    Held(u8),
    Split {
        lines: Vec<Line>,
        balance: Option<i64>,
        next: Option<Box<Status>>,
    },
    Edited {
        name: String,
        #[serde(flatten)]
        audit: Audit,
    },
    Moved(u8, u8),
}

#[derive(Dyno, Clone, Debug, PartialEq)]
enum Size {
    X,
    #[dyno(rename = "XL", alias = "XXL")]
    ExtraLarge,
    #[serde(skip_deserializing)]
    #[expect(dead_code, reason = "the readers must reject its name")]
    Custom,
}

#[derive(Dyno, Clone, Debug, Default, PartialEq)]
#[serde(tag = "type", rename_all = "lowercase")]
#[expect(clippy::large_enum_variant, reason = "the readers must also handle a struct that is not boxed")]
pub enum Entity {
    Order(Order),
    Refund {
        id: u32,
        lines: Vec<Line>,
    },
    Profile(Profile),
    #[dyno(partition_key(pk = "S#{shop}#{line:03}"))]
    Sale {
        #[dyno(key_only)]
        shop: String,
        #[dyno(key_only)]
        line: u8,
    },
    Counts(BTreeMap<String, u8>),
    #[default]
    Deleted,
}

#[derive(Dyno, Clone, Debug, Default, PartialEq)]
pub struct Profile {
    name: String,
    #[serde(flatten)]
    audit: Audit,
    #[serde(flatten)]
    keys: Box<Keys>,
}

#[derive(Dyno, Clone, Debug, Default, PartialEq)]
struct Audit {
    #[dyno(rename = "by")]
    editor: Option<String>,
    #[dyno(set)]
    tags: Vec<String>,
}

#[derive(Dyno, Clone, Debug, Default, PartialEq)]
struct Keys {
    id: u32,
}

/// Valid items. Mutations of them reach every path of the readers.
pub const ITEMS: [&str; 11] = [
    r#"{"type":{"S":"order"},"pk":{"S":"O#1"},"id":{"N":"1"},"n":{"S":"tea"},"note":{"S":"a note that is longer than one block of text"},"limit":{"NULL":true},"price":{"N":"-19.99"},"paid":{"BOOL":true},"lines":{"L":[{"M":{"sku":{"S":"a"},"quantity":{"N":"2"},"total":{"N":"9"}}},{"M":{"child":{"M":{"sku":{"S":"é\n"}}}}},{"M":{}}]},"tags":{"SS":["b","a"]},"status":{"S":"C"}}"#,
    r#"{"id":{"N":"4294967295"},"title":{"S":""},"type":{"S":"Order"},"codes":{"NS":["1","2"]},"ratios":{"NS":["0.5","1e3"]},"counts":{"M":{"a":{"L":[{"N":"1"}]},"b":{"B":"AQI="}}},"labels":{"M":{"x":{"S":"y"},"z":{"NULL":true}}},"unknown":{"L":[{"M":{"a":{"N":"1"}}}]},"status":{"M":{"Held":{"N":"3"}}}}"#,
    r#"{"name":{"S":"a"},"id":{"N":"2"},"created":{"S":"2023-11-14T22:13:20.500000000Z"},"expires":{"N":"1700000000"},"digest":{"B":"AQ=="},"host":{"S":"10.0.0.1"},"extra":{"M":{"a":{"N":"1.0000000000000000001"}}},"event":{"M":{"id":{"N":"3"},"lines":{"L":[]},"type":{"S":"refund"}}},"tags":{"L":[{"S":"a"},{"S":"b"},{"S":"c"},{"S":"d"},{"S":"e"},{"S":"f"},{"S":"g"},{"S":"h"},{"S":"i"}]},"type":{"S":"order"}}"#,
    r#"{"lines":{"L":[{"M":{"sku":{"S":"b"}}}]},"type":{"S":"refund"},"id":{"N":"7"},"name":{"S":"unknown here"}}"#,
    r#"{"by":{"S":"ada"},"name":{"S":"a"},"tags":{"SS":["x"]},"id":{"N":"8"}}"#,
    r#"{"type":{"S":"profile"},"name":{"S":"a"},"id":{"N":"8"}}"#,
    r#"{"a":{"N":"1"},"type":{"S":"counts"},"b":{"N":"2"}}"#,
    r#"{"id":{"N":"3"},"n":{"S":"a"},"seen":{"N":"1700000000123"},"retries":{"N":"0"},"sizes":{"L":[{"S":"XL"},{"S":"X"},{"S":"XXL"},{"M":{"X":{"NULL":true}}}]},"teas":{"B":"XSpNGAEAAABKKLUv/SCXDQEA0HsiTCI6W3siUyI6ImdyZWVuIHRlYSJ9LF19AQDoSucY"}}"#,
    r#"{"pk":{"S":"S#tea#007"},"type":{"S":"sale"}}"#,
    r#"{"id":{"N":"4"},"n":{"S":"a"},"history":{"L":[{"S":"Open"},{"M":{"Paused":{"N":"1"}}},{"M":{"Split":{"M":{"lines":{"L":[]},"balance":{"N":"-123456789012345678"},"next":{"M":{"Open":{"NULL":true}}}}}}},{"M":{"Edited":{"M":{"by":{"S":"ada"},"name":{"S":"b"}}}}},{"M":{"Moved":{"L":[{"N":"1"},{"N":"2"}]}}}]}}"#,
    r#"{"id": {"N": "5"}, "n": {"S": "a \" b"}, "paid": {"BOOL": false }, "limit": {"N": "-128"}, "placed": {"S": "2024-02-29T23:59:59.12Z"}, "scans": {"L": [{"S": "1969-12-31T00:00:00Z"}, {"S": "2016-12-31T23:59:60.5Z"}, {"S": "2024-01-01T01:00:00+01:00"}]}, "customer": {"S": "67e55044-10b1-426f-9247-bb680e5fe0c8"}}"#,
];

/// The values that the reusing reader overwrites.
#[derive(Default)]
pub struct Targets {
    order: Order,
    entity: Entity,
    profile: Profile,
    item: Item,
}

impl Targets {
    /// Panics unless all readers agree on `text`. Returns the number of derived types that it is valid for.
    pub fn assert_readers_agree(&mut self, text: &str) -> usize {
        self.order.cache.push('x');
        assert_readers_agree(text, &mut self.item);
        [
            assert_readers_agree(text, &mut self.order),
            assert_readers_agree(text, &mut self.entity),
            assert_readers_agree(text, &mut self.profile),
        ]
        .into_iter()
        .filter(|&is_valid| is_valid)
        .count()
    }
}

fn assert_readers_agree<T: DeserializeOwned + Clone + Debug + PartialEq>(text: &str, target: &mut T) -> bool {
    // The public `Deserializer` never uses the direct reader.
    let mut deserializer = dynojson::Deserializer::from_str(text);
    let general = T::deserialize(&mut deserializer).and_then(|value| deserializer.end().map(|()| value));
    let describe = |error: dynojson::Error| (error.kind(), error.to_string());
    let expected = general.map_err(describe);

    assert_eq!(dynojson::from_str::<T>(text).map_err(describe), expected, "{text}");
    let reused = dynojson::from_str_into(text, target).map(|()| target.clone());
    assert_eq!(reused.map_err(describe), expected, "{text}");
    expected.is_ok()
}

//! The entities of the model test, and generators of their values and legacy representations.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime};

use dynojson::{Dyno, Item, Value, to_item, to_value};
use fastrand::Rng;
use rust_decimal::Decimal;

/// Combines every encoding with defaults, adapters, legacy names and omission rules.
#[derive(Dyno, Clone, Debug, PartialEq)]
#[dyno(tag(type = "account", alias = "Account"))]
#[dyno(partition_key(pk = "TENANT"), sort_key(sk = "A#{city}#{id:03}"))]
#[dyno(index(by_email, name = "gsi1", partition_key(email), sort_key(rank = "{priority:03}#{id:03}")))]
pub struct Account {
    #[dyno(accept(key_only))]
    pub city: String,
    #[dyno(key_only)]
    pub id: u16,
    pub priority: u8,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub email: String,
    #[dyno(rename = "c")]
    pub count: u32,
    #[serde(default, skip_serializing_if = "is_zero")]
    #[dyno(rename = "v")]
    pub version: u32,
    #[serde(default = "get_default_retries", skip_serializing_if = "is_default_retries")]
    pub retries: u32,
    #[dyno(number)]
    pub quota: u32,
    #[dyno(rename = "l", alias = "lvl")]
    pub level: Option<i16>,
    #[serde(default = "get_default_limit")]
    pub limit: Option<i16>,
    #[serde(with = "sentinel")]
    pub deadline: Option<i16>,
    #[dyno(number, scale = 2, rename = "p")]
    pub price: Decimal,
    #[serde(default, skip_serializing_if = "Decimal::is_zero")]
    #[dyno(number, scale = 2)]
    pub fee: Decimal,
    pub ratio: f64,
    #[serde(alias = "title")]
    pub name: String,
    #[dyno(null)]
    pub note: Option<String>,
    #[dyno(timestamp)]
    pub created: SystemTime,
    #[dyno(ttl)]
    pub expires: Option<SystemTime>,
    #[dyno(accept(timestamp))]
    pub visited: Option<SystemTime>,
    #[dyno(binary)]
    pub digest: Vec<u8>,
    #[dyno(set, rename = "t", max_items = 4)]
    pub tags: BTreeSet<String>,
    #[serde(default = "get_default_codes")]
    #[dyno(set)]
    pub codes: BTreeSet<u16>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scores: Vec<u16>,
    pub labels: BTreeMap<String, u32>,
    pub status: Status,
    #[dyno(skip_default = 3, rename = "w")]
    pub weight: u32,
    #[dyno(accept(skip_default))]
    pub credit: u32,
    #[dyno(epoch_millis, accept(timestamp))]
    pub seen: Option<SystemTime>,
    #[dyno(compress, rename = "b")]
    pub biography: Option<String>,
    #[dyno(compress)]
    pub former_homes: Vec<Home>,
    #[dyno(rename = "h")]
    pub home: Option<Home>,
    #[serde(flatten)]
    pub audit: Option<Audit>,
}

#[derive(Dyno, Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Open,
    #[dyno(rename = "C")]
    Closed,
}

#[derive(Dyno, Clone, Debug, PartialEq)]
pub struct Home {
    #[dyno(rename = "s")]
    pub street: String,
    #[serde(default = "get_default_retries", skip_serializing_if = "is_default_retries")]
    pub rooms: u32,
}

#[derive(Dyno, Clone, Debug, PartialEq)]
pub struct Audit {
    pub editor: String,
    #[dyno(rename = "r")]
    pub revision: u32,
}

fn is_zero(value: &u32) -> bool {
    *value == 0
}

fn get_default_retries() -> u32 {
    3
}

fn is_default_retries(value: &u32) -> bool {
    *value == get_default_retries()
}

fn get_default_limit() -> Option<i16> {
    Some(5)
}

fn get_default_codes() -> BTreeSet<u16> {
    BTreeSet::from([1])
}

/// Stores `None` as a number that no `i16` equals.
mod sentinel {
    use serde::{Deserialize, Deserializer, Serializer};

    const NONE: i32 = -99_999;

    pub fn serialize<S: Serializer>(value: &Option<i16>, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_i32(value.map_or(NONE, i32::from))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<i16>, D::Error> {
        i32::deserialize(deserializer).map(|stored| stored.try_into().ok())
    }
}

pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

pub fn generate_option<T>(rng: &mut Rng, generate: fn(&mut Rng) -> T) -> Option<T> {
    (rng.u8(..3) > 0).then(|| generate(rng))
}

/// A space and `!` sort before the key's separator, `#`, and `$` sorts right after it.
pub fn generate_city(rng: &mut Rng) -> String {
    pick(rng, &["Sa", "San", "San Diego", "San!", "San$", "Santa", "Oslo", "Zürich"]).into()
}

pub fn generate_text(rng: &mut Rng) -> String {
    pick(rng, &["", "a", "ab", "b", "B", "é"]).into()
}

pub fn generate_word(rng: &mut Rng) -> String {
    pick(rng, &["a", "b", "c.d"]).into()
}

pub fn generate_count(rng: &mut Rng) -> u32 {
    pick(rng, &[0, 0, 1, 3, 3, 9, 100, u32::MAX - 1])
}

pub fn generate_level(rng: &mut Rng) -> i16 {
    pick(rng, &[i16::MIN, -10, -1, 0, 5, 5, 20, i16::MAX])
}

pub fn generate_price(rng: &mut Rng) -> Decimal {
    pick(rng, &["0", "0", "9", "-0.01", "19.90", "19.9", "100", "2000.5"]).parse().unwrap()
}

/// Sums of these values are exact in both binary and decimal.
pub fn generate_ratio(rng: &mut Rng) -> f64 {
    pick(rng, &[-1.5, 0.0, 0.25, 2.0, 1e6])
}

pub fn generate_instant(rng: &mut Rng) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(pick(rng, &[9, 1_000, 2_000_000_000, 4_000_000_000]))
}

pub fn generate_millisecond_instant(rng: &mut Rng) -> SystemTime {
    generate_instant(rng) + Duration::from_millis(pick(rng, &[0, 1, 999]))
}

/// Only the long text is stored compressed.
pub fn generate_biography(rng: &mut Rng) -> String {
    "She keeps bees. ".repeat(pick(rng, &[0, 1, 20]))
}

pub fn generate_bytes(rng: &mut Rng) -> Vec<u8> {
    pick(rng, &[&[][..], &[0], &[1, 2], &[200], &[255, 0]]).to_vec()
}

pub fn generate_score(rng: &mut Rng) -> u16 {
    rng.u16(1..4)
}

pub fn generate_status(rng: &mut Rng) -> Status {
    pick(rng, &[Status::Open, Status::Closed])
}

pub fn generate_collection<T, C: FromIterator<T>>(rng: &mut Rng, generate: fn(&mut Rng) -> T) -> C {
    (0..rng.u8(..4)).map(|_| generate(rng)).collect()
}

pub fn generate_home(rng: &mut Rng) -> Home {
    Home { street: generate_text(rng), rooms: generate_count(rng) }
}

pub fn generate_audit(rng: &mut Rng) -> Audit {
    Audit { editor: generate_text(rng), revision: generate_count(rng) }
}

pub fn generate_account(rng: &mut Rng, id: u16) -> Account {
    Account {
        city: generate_city(rng),
        id,
        priority: rng.u8(..),
        email: generate_text(rng),
        count: generate_count(rng),
        version: generate_count(rng),
        retries: generate_count(rng),
        quota: generate_count(rng),
        level: generate_option(rng, generate_level),
        limit: generate_option(rng, generate_level),
        deadline: generate_option(rng, generate_level),
        price: generate_price(rng),
        fee: generate_price(rng),
        ratio: generate_ratio(rng),
        name: generate_text(rng),
        note: generate_option(rng, generate_text),
        created: generate_instant(rng),
        expires: generate_option(rng, generate_instant),
        visited: generate_option(rng, generate_instant),
        digest: generate_bytes(rng),
        tags: generate_collection(rng, generate_word),
        codes: generate_collection(rng, generate_score),
        scores: generate_collection(rng, generate_score),
        labels: generate_collection(rng, |rng| (generate_word(rng), generate_count(rng))),
        status: generate_status(rng),
        weight: generate_count(rng),
        credit: generate_count(rng),
        seen: generate_option(rng, generate_millisecond_instant),
        biography: generate_option(rng, generate_biography),
        former_homes: vec![generate_home(rng); pick(rng, &[0, 1, 30])],
        home: generate_option(rng, generate_home),
        audit: generate_option(rng, generate_audit),
    }
}

/// Returns the item of `account` with a random subset of its fields as other releases stored them.
pub fn generate_legacy_item(rng: &mut Rng, account: &Account) -> Item {
    #[derive(Dyno)]
    struct Timestamp(#[dyno(timestamp)] Option<SystemTime>);

    let home = account.home.as_ref().map(|home| {
        Value::M(Item::from([("street", Value::from(home.street.as_str())), ("rooms", home.rooms.into())]))
    });
    let mut legacy = vec![
        ("type", "type", to_value("Account")),
        ("c", "count", to_value(&account.count)),
        ("v", "version", to_value(&account.version)),
        ("retries", "retries", to_value(&account.retries)),
        ("quota", "quota", to_value(&account.quota.to_string())),
        ("l", pick(rng, &["level", "lvl"]), to_value(&account.level)),
        ("p", pick(rng, &["p", "price"]), to_value(&account.price.to_string())),
        ("fee", "fee", to_value(&account.fee.to_string())),
        ("name", "title", to_value(&account.name)),
        ("created", "created", to_value(&account.created)),
        ("expires", "expires", to_value(&account.expires)),
        ("visited", "visited", to_value(&Timestamp(account.visited))),
        ("digest", "digest", to_value(&account.digest)),
        ("t", pick(rng, &["t", "tags"]), to_value(&account.tags)),
        ("codes", "codes", to_value(&account.codes)),
        ("scores", "scores", to_value(&account.scores)),
        ("status", "status", to_value(&format!("{:?}", account.status))),
        ("id", "id", to_value(&account.id)),
        ("w", pick(rng, &["w", "weight"]), to_value(&account.weight)),
        ("seen", "seen", to_value(&Timestamp(account.seen))),
        ("b", pick(rng, &["b", "biography"]), to_value(&account.biography)),
        ("former_homes", "former_homes", to_value(&account.former_homes)),
        ("h", pick(rng, &["h", "home"]), Ok(home.unwrap_or(Value::Null))),
    ];
    legacy.extend(account.audit.as_ref().map(|audit| ("r", "revision", to_value(&audit.revision))));

    let mut item = to_item(account).unwrap();
    for (stored_name, legacy_name, value) in legacy {
        if rng.bool() {
            item.remove(stored_name);
            item.insert(legacy_name, value.unwrap());
        }
    }
    for omitted in ["type", "note", "deadline", "city", "credit"] {
        let is_omissible = match omitted {
            "credit" => account.credit == 0,
            "note" => account.note.is_none(),
            "deadline" => account.deadline.is_none(),
            _ => true,
        };
        if is_omissible && rng.u8(..4) == 0 {
            item.remove(omitted);
        }
    }
    item
}

/// Returns an item of another entity, which has every attribute of an `Account` and a key in its range.
pub fn generate_other_entity(rng: &mut Rng, id: u16) -> Item {
    let account = generate_account(rng, id);
    let mut item = to_item(&account).unwrap();
    if rng.bool() {
        item.insert("type", "team");
    } else {
        item.remove("type");
        item.insert("sk", format!("A#{}#{id:03}#NOTE#1", account.city));
    }
    item
}

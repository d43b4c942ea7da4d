//! Every value that can be written satisfies `SIZE.min <= item_size <= SIZE.max`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::net::IpAddr;
use std::time::{Duration, SystemTime};

use dynojson::{Dyno, Item, Number};
use proptest::collection::{btree_map, btree_set, vec};
use proptest::option;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use rust_decimal::Decimal;
use serde::Serialize;
use serde::de::DeserializeOwned;
use uuid::Uuid;

/// Asserts that each of `values` is either rejected, or is within `T::SIZE` and round-trips.
///
/// Some generated values exceed their `max_len` or `max_items` intentionally.
fn assert_size_bounds_hold<T: Dyno + Serialize + DeserializeOwned + PartialEq + Debug>(
    values: impl Strategy<Value = T>,
) {
    let written_count = std::cell::Cell::new(0);
    let result = TestRunner::new(dynojson_tests::create_seeded_config(300)).run(&values, |value| {
        if let Ok(size) = dynojson::item_size(&value) {
            written_count.set(written_count.get() + 1);
            prop_assert!(
                T::SIZE.min <= size && T::SIZE.max.is_none_or(|max| size <= max),
                "{size} {:?}",
                T::SIZE
            );
            prop_assert_eq!(crate::read_item::<T>(&dynojson::to_string(&value).unwrap()), value);
        }
        Ok(())
    });
    result.unwrap();
    assert!(written_count.get() >= 30, "only {} values could be written", written_count.get());
}

/// Asserts that the sizes of `smallest` and `largest` equal `T::SIZE.min` and `T::SIZE.max`.
#[track_caller]
fn assert_size_bounds_are_exact<T: Dyno + Serialize>(smallest: T, largest: T) {
    let size = |value| dynojson::item_size(&value).unwrap();
    assert_eq!((T::SIZE.min, T::SIZE.max), (size(smallest), Some(size(largest))));
}

/// Declares a test for a single-field struct from the field type, a strategy and, optionally, the values
/// whose sizes equal the bounds.
macro_rules! declare_field_size_tests {
    ($($name:ident: $(#[$attribute:meta])* $type:ty, $values:expr $(, $smallest:expr => $largest:expr)?;)*) => {$(
        #[test]
        fn $name() {
            #[derive(Dyno, Debug, PartialEq)]
            struct TestItem {
                $(#[$attribute])*
                value: $type,
            }

            assert_size_bounds_hold($values.prop_map(|value| TestItem { value }));
            $(assert_size_bounds_are_exact(TestItem { value: $smallest }, TestItem { value: $largest });)?
        }
    )*};
}

fn generate_strings() -> impl Strategy<Value = String> {
    "[aé\"]{0,3}"
}

fn create_string(len: usize) -> String {
    "x".repeat(len)
}

fn generate_decimals() -> impl Strategy<Value = Decimal> {
    (any::<[u32; 3]>(), any::<bool>(), 0_u32..=28)
        .prop_map(|([a, b, c], negative, scale)| Decimal::from_parts(a, b, c, negative, scale))
}

fn generate_timestamps() -> impl Strategy<Value = jiff::Timestamp> {
    (jiff::Timestamp::MIN.as_nanosecond()..=jiff::Timestamp::MAX.as_nanosecond())
        .prop_map(|nanos| jiff::Timestamp::from_nanosecond(nanos).unwrap())
}

fn generate_chrono_timestamps() -> impl Strategy<Value = chrono::DateTime<chrono::Utc>> {
    (-8_000_000_000_000_i64..8_000_000_000_000, 0_u32..1_000_000_000)
        .prop_map(|(seconds, nanos)| chrono::DateTime::from_timestamp(seconds, nanos).unwrap())
}

fn create_timestamp(second: i64) -> jiff::Timestamp {
    jiff::Timestamp::from_second(second).unwrap()
}

// Each test is named after the field type whose size bounds it checks.
declare_field_size_tests! {
    unsigned: (u8, u16, u32, u64, u128), any::<(u8, u16, u32, u64, u64)>().prop_map(|(a, b, c, d, e)| (a, b, c, d, u128::from(e) << 60)),
        (0, 0, 0, 0, 0) => (u8::MAX, u16::MAX, u32::MAX, u64::MAX, u128::MAX - 5);
    signed: (i8, i16, i32, i64, i128), any::<(i8, i16, i32, i64, i128)>(),
        (0, 0, 0, 0, 0) => (i8::MIN, i16::MIN, i32::MIN, i64::MIN, i128::MIN + 8);
    floats: (f32, f64), (any::<f32>(), -1e30..1e30), (0.0, 0.0) => (-1.000_000_1, -1.000_000_000_000_000_2);
    number: Number, any::<i64>().prop_map(Number::from), 0.into() => format!("-1.{}", "1".repeat(37)).parse().unwrap();
    bool_char_and_unit: (bool, char, ()), any::<(bool, char, ())>(), (true, 'a', ()) => (true, '😀', ());
    string: #[dyno(max_len = 4)] String, generate_strings(), create_string(0) => create_string(4);
    option: #[dyno(max_len = 4)] Option<String>, option::of(generate_strings()), None => Some(create_string(4));
    null_option: #[dyno(null)] Option<u32>, any::<Option<u32>>(), None => Some(u32::MAX);
    array: [Option<i8>; 3], any::<[Option<i8>; 3]>(), [None; 3] => [Some(i8::MIN); 3];
    lists: #[dyno(max_len = 4, max_items = 2)] Vec<Vec<String>>, vec(vec(generate_strings(), 0..3), 0..4), vec![] => vec![vec![create_string(4); 2]; 2];
    map: #[dyno(max_len = 3, max_items = 2)] BTreeMap<String, u8>, btree_map(generate_strings(), any::<u8>(), 0..3),
        [].into() => [("abc".into(), 255), ("abd".into(), 255)].into();
    integer_keys: #[dyno(max_items = 2)] BTreeMap<i8, bool>, btree_map(any::<i8>(), any::<bool>(), 0..4), [].into() => [(-128, true), (-127, true)].into();
    binary: #[dyno(binary, max_len = 3)] Vec<u8>, vec(any::<u8>(), 0..5), vec![] => vec![0; 3];
    fixed_binaries: #[dyno(binary)] [Option<[u8; 4]>; 2], any::<[Option<[u8; 4]>; 2]>(), [None; 2] => [Some([0; 4]); 2];
    string_set: #[dyno(set, max_len = 4, max_items = 2)] BTreeSet<String>, btree_set(generate_strings(), 0..4);
    byte_set: #[dyno(set, max_len = 2, max_items = 2)] BTreeSet<Vec<u8>>, btree_set(vec(any::<u8>(), 0..4), 0..3);
    null_set: #[dyno(set, null, max_items = 2)] BTreeSet<i16>, btree_set(any::<i16>(), 0..4);
    skipped: #[serde(default, skip_serializing_if = "Vec::is_empty")] #[dyno(max_items = 2)] Vec<u8>, vec(any::<u8>(), 0..4);
    uuid_text: Uuid, any::<u128>().prop_map(Uuid::from_u128), Uuid::nil() => Uuid::max();
    uuid_bytes: #[dyno(binary)] Uuid, any::<u128>().prop_map(Uuid::from_u128), Uuid::nil() => Uuid::max();
    decimal_text: Decimal, generate_decimals(), Decimal::ZERO => Decimal::new(-1, 28);
    decimal_number: #[dyno(number)] Decimal, generate_decimals(), Decimal::ZERO => Decimal::MIN;
    duration: Duration, any::<Duration>(), Duration::ZERO => Duration::MAX;
    ip_address: IpAddr, any::<IpAddr>(), "::".parse().unwrap() => IpAddr::from([0xFFFF_u16; 8]);
    jiff_text: jiff::Timestamp, generate_timestamps(), create_timestamp(0) => jiff::Timestamp::MIN + jiff::SignedDuration::from_nanos(1);
    chrono_text: chrono::DateTime<chrono::Utc>, generate_chrono_timestamps(), chrono::DateTime::UNIX_EPOCH => chrono::DateTime::<chrono::Utc>::MAX_UTC;
    time_list: time::OffsetDateTime, generate_timestamps().prop_map(|timestamp| time::OffsetDateTime::from_unix_timestamp_nanos(timestamp.as_nanosecond()).unwrap());
    timestamp: #[dyno(timestamp)] SystemTime, generate_chrono_timestamps().prop_map(|timestamp| SystemTime::UNIX_EPOCH + Duration::new(timestamp.timestamp().unsigned_abs() / 30, timestamp.timestamp_subsec_nanos())), SystemTime::UNIX_EPOCH => SystemTime::UNIX_EPOCH;
    ttl: #[dyno(ttl)] jiff::Timestamp, generate_timestamps().prop_map(|timestamp| create_timestamp(timestamp.as_second())), create_timestamp(0) => create_timestamp(-62_167_219_199);
    nested: Point, generate_points(), SMALLEST_POINT => LARGEST_POINT;
    unit_enum_keys: #[dyno(max_items = 1)] BTreeMap<Suit, Suit>, btree_map(generate_suits(), generate_suits(), 0..3), [].into() => [(Suit::Diamonds, Suit::Diamonds)].into();
    generic: Wrapper<[Wrapper<u8>; 1]>, any::<u8>().prop_map(|n| Wrapper { inner: [Wrapper { inner: n }] }),
        Wrapper { inner: [Wrapper { inner: 0 }] } => Wrapper { inner: [Wrapper { inner: 255 }] };
    flattened: #[serde(flatten)] Point, generate_points(), SMALLEST_POINT => LARGEST_POINT;
    flattened_option: #[serde(flatten)] Option<Point>, option::of(generate_points()), None => Some(LARGEST_POINT);
    flattened_map: #[serde(flatten)] #[dyno(max_len = 2, max_items = 1)] BTreeMap<String, bool>, btree_map(generate_strings(), any::<bool>(), 0..2),
        [].into() => [(create_string(2), true)].into();
    flattened_unit_enum: #[serde(flatten)] Suit, generate_suits(), Suit::Clubs => Suit::Diamonds;
}

#[derive(Dyno, Clone, Debug, PartialEq)]
#[dyno(shorten)]
struct Point {
    horizontal: i16,
    vertical: Option<u8>,
    #[serde(skip)]
    cached: (),
}

const SMALLEST_POINT: Point = Point { horizontal: 0, vertical: None, cached: () };
const LARGEST_POINT: Point = Point { horizontal: i16::MIN, vertical: Some(255), cached: () };

fn generate_points() -> impl Strategy<Value = Point> {
    any::<(i16, Option<u8>)>().prop_map(|(horizontal, vertical)| Point { horizontal, vertical, cached: () })
}

#[derive(Dyno, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Suit {
    #[dyno(rename = "c")]
    Clubs,
    Diamonds,
}

fn generate_suits() -> impl Strategy<Value = Suit> {
    prop_oneof![Just(Suit::Clubs), Just(Suit::Diamonds)]
}

#[derive(Dyno, Debug, PartialEq)]
struct Wrapper<T> {
    inner: T,
}

macro_rules! declare_enum_size_tests {
    ($($name:ident [$($tagging:tt)*] $smallest:expr;)*) => {$(
        #[test]
        fn $name() {
            #[derive(Dyno, Clone, Debug, PartialEq)]
            #[serde($($tagging)*)]
            enum Kind {
                Unit,
                LongestOfThemAll(Point),
                Named { flag: bool },
            }

            let generate_kinds = || prop_oneof![Just(Kind::Unit), generate_points().prop_map(Kind::LongestOfThemAll), any::<bool>().prop_map(|flag| Kind::Named { flag })];
            assert_size_bounds_hold(generate_kinds());
            assert_size_bounds_hold(generate_kinds().prop_map(|inner| Wrapper { inner }));
            assert_size_bounds_are_exact($smallest, Kind::LongestOfThemAll(LARGEST_POINT));
            assert_size_bounds_are_exact(Wrapper { inner: Kind::Unit }, Wrapper { inner: Kind::LongestOfThemAll(LARGEST_POINT) });
        }
    )*};
}

declare_enum_size_tests! {
    externally_tagged_enum_has_exact_bounds [rename_all = "kebab-case"] Kind::Named { flag: true };
    internally_tagged_enum_has_exact_bounds [tag = "type"] Kind::Unit;
    adjacently_tagged_enum_has_exact_bounds [tag = "t", content = "content"] Kind::Unit;
    untagged_enum_has_exact_bounds [untagged] Kind::Named { flag: true };
}

#[test]
fn conversion_to_tagged_struct_has_exact_bounds() {
    #[derive(Dyno, Clone)]
    #[serde(tag = "type")]
    struct Tagged {
        n: u8,
    }

    #[derive(Dyno, Clone)]
    #[serde(into = "Tagged")]
    struct Converted(Vec<u8>);

    impl From<Converted> for Tagged {
        fn from(list: Converted) -> Tagged {
            Tagged { n: list.0.len() as u8 }
        }
    }

    assert_size_bounds_are_exact(Converted(vec![]), Converted(vec![0; 255]));
}

#[derive(Dyno, Clone, Debug, PartialEq)]
struct Directory {
    #[dyno(rename = "n", max_len = 4)]
    name: String,
    left: Option<Box<Directory>>,
    #[dyno(max_items = 2)]
    entries: Vec<Entry>,
}

#[derive(Dyno, Clone, Debug, PartialEq)]
enum Entry {
    File(u8),
    Folder(Directory),
}

#[test]
fn recursive_types_have_minimum_and_no_maximum() {
    let leaf = generate_strings().prop_map(|name| Directory { name, left: None, entries: vec![] });
    assert_size_bounds_hold(leaf.prop_recursive(3, 8, 2, |inner| {
        let entry = prop_oneof![any::<u8>().prop_map(Entry::File), inner.clone().prop_map(Entry::Folder)];
        (option::of(inner), vec(entry, 0..3)).prop_map(|(left, entries)| Directory {
            name: create_string(1),
            left: left.map(Box::new),
            entries,
        })
    }));
    let empty = Directory { name: create_string(0), left: None, entries: vec![] };
    assert_eq!((Directory::SIZE.min, Directory::SIZE.max), (dynojson::item_size(&empty).unwrap(), None));
    assert_eq!((Entry::SIZE.min, Entry::SIZE.max), ("File".len() + 1, None));
    assert_eq!((Directory::SIZE.names, Directory::SIZE.saved), ("nameleftentries".len(), 3));
    assert_eq!(Wrapper::<Directory>::SIZE.names, "inner".len() + Directory::SIZE.names);
}

#[test]
fn foreign_types_are_supported_and_have_no_maximum() {
    #[derive(Dyno)]
    struct Mixed {
        id: u8,
        json: Option<serde_json::Value>,
        #[dyno(rest)]
        rest: Item,
    }

    assert_eq!((Mixed::SIZE.min, Mixed::SIZE.max), (2 + 1, None));
}

#[test]
fn name_size_counts_one_element_per_collection() {
    #[derive(Dyno)]
    struct Route {
        #[dyno(rename = "p")]
        points: Vec<Point>,
        by_name: BTreeMap<String, Option<Point>>,
    }

    const NAMES: usize = Route::SIZE.names;
    assert_eq!(NAMES, "points".len() + "by_name".len() + 2 * "horizontalvertical".len());
    assert_eq!(Route::SIZE.saved, 5 + 2 * (6 + 4));
}

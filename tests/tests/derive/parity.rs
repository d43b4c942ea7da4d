//! Parity between `Dyno` and serde's derives, tested by declaring each type once with each.
//!
//! Both declarations must behave identically with serde_json, read the same values from DynamoDB JSON,
//! and store the same attributes apart from `NULL`.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::marker::PhantomData;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Declares a test that compares both derives on `values`. Each of `texts` must produce the same value
/// or error with both.
macro_rules! declare_parity_test {
    ($name:ident { $($item:item)* } $(with { $($support:item)* })? values $values:expr $(, texts $texts:expr)?) => {
        #[test]
        fn $name() {
            let texts: &[&str] = &[];
            $(let texts: &[&str] = &[texts, &$texts].concat();)?
            let dyno_results = {
                $(#[derive(dynojson::Dyno, Clone, Debug, PartialEq)] $item)*
                $($($support)*)?
                let values = $values;
                values.iter().for_each(assert_within_size_bounds);
                collect_results(&values, texts)
            };
            let serde_results = {
                $(#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)] $item)*
                $($($support)*)?
                collect_results(&$values, texts)
            };
            assert_eq!(dyno_results.json, serde_results.json);
            assert_eq!(dyno_results.read_from_json, serde_results.read_from_json);
            assert_eq!(dyno_results.read_from_stored, serde_results.read_from_stored);
            assert_eq!(dyno_results.stored_without_nulls, serde_results.stored_without_nulls);
        }
    };
}

/// The results of serializing and deserializing with one derive.
struct DeriveResults {
    json: Vec<Result<String, String>>,
    read_from_json: Vec<Result<String, String>>,
    read_from_stored: Vec<Option<String>>,
    stored_without_nulls: Vec<Option<String>>,
}

fn collect_results<T: Serialize + DeserializeOwned + Debug>(values: &[T], texts: &[&str]) -> DeriveResults {
    let format_debug = |value: T| format!("{value:?}");
    let json: Vec<_> =
        values.iter().map(|value| serde_json::to_string(value).map_err(|e| e.to_string())).collect();
    let all_texts = || json.iter().flatten().map(String::as_str).chain(texts.iter().copied());
    let stored: Vec<_> = values.iter().map(|value| dynojson::to_value(value).ok()).collect();
    assert!(stored.iter().any(Option::is_some));
    let parsed_values = all_texts().map(|text| dynojson::Value::from_plain_json(text).ok());
    let read_stored = |value: Option<dynojson::Value>| {
        let text = dynojson::to_string(&BTreeMap::from([("v", value.as_ref()?)])).unwrap();
        let from_text =
            dynojson::from_str::<BTreeMap<String, T>>(&text).ok().and_then(|map| map.into_values().next());
        let from_value = dynojson::from_value::<T>(value?).ok().map(format_debug);
        assert_eq!(from_text.map(format_debug), from_value);
        from_value
    };
    DeriveResults {
        read_from_json: all_texts()
            .map(|text| serde_json::from_str(text).map(format_debug).map_err(|e| e.to_string()))
            .collect(),
        read_from_stored: stored.iter().cloned().chain(parsed_values).map(read_stored).collect(),
        stored_without_nulls: stored
            .into_iter()
            .map(|value| Some(remove_nulls(value?).to_plain_json()))
            .collect(),
        json,
    }
}

fn remove_nulls(value: dynojson::Value) -> dynojson::Value {
    use dynojson::Value::{L, M, Null};
    match value {
        M(map) => M(map
            .into_iter()
            .filter(|(_, value)| *value != Null)
            .map(|(name, value)| (name, remove_nulls(value)))
            .collect()),
        L(list) => L(list.into_iter().map(remove_nulls).collect()),
        other => other,
    }
}

fn assert_within_size_bounds<T: dynojson::Dyno + Serialize>(value: &T) {
    if let Ok(size) = dynojson::item_size(value) {
        assert!(T::SIZE.min <= size && T::SIZE.max.is_none_or(|max| size <= max), "{size} {:?}", T::SIZE);
    }
}

fn get_default_number() -> u8 {
    7
}

mod doubled {
    use super::*;

    pub fn serialize<S: Serializer>(value: &u8, serializer: S) -> Result<S::Ok, S::Error> {
        (value * 2).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u8, D::Error> {
        u8::deserialize(deserializer).map(|value| value / 2)
    }
}

declare_parity_test!(name_attributes_match_serde {
    #[serde(rename = "Other", rename_all = "kebab-case", deny_unknown_fields, expecting = "a thing")]
    struct Thing { first_name: String, #[serde(rename = "n", alias = "count")] number: u8, r#type: Option<bool> }
} values [Thing { first_name: "a".into(), number: 1, r#type: None }, Thing { first_name: "".into(), number: 0, r#type: Some(true) }],
texts [r#"{"first-name":"a","count":2}"#, r#"{"first-name":"a","n":2,"x":1}"#, r#"{"n":2}"#, "1"]);

declare_parity_test!(field_attributes_match_serde {
    struct Thing {
        #[serde(default)] a: Vec<u8>,
        #[serde(default = "get_default_number")] b: u8,
        #[serde(skip)] c: u8,
        #[serde(skip_serializing, default)] d: u8,
        #[serde(skip_deserializing, default = "get_default_number")] e: u8,
        #[serde(skip_serializing_if = "Self::is_zero", default)] f: u8,
        #[serde(with = "doubled")] g: u8,
        #[serde(serialize_with = "doubled::serialize")] h: u8,
        #[serde(deserialize_with = "doubled::deserialize")] i: u8,
        #[serde(default = "get_default_option")] j: Option<u8>,
    }
} with {
    impl Thing { fn is_zero(value: &u8) -> bool { *value == 0 } }
    fn get_default_option() -> Option<u8> { Some(1) }
} values [0, 4].map(|n| Thing { a: vec![n], b: n, c: n, d: n, e: n, f: n, g: n, h: n, i: n, j: None }),
texts [r#"{"g":2,"h":2,"i":2}"#, r#"{"g":2,"h":2,"i":2,"c":1,"d":2,"e":3}"#, r#"{"h":2,"i":2}"#]);

declare_parity_test!(container_defaults_match_serde {
    #[serde(default)] struct Derived { a: u8, b: Option<u8>, #[serde(skip)] c: u8, inner: Pair }
    #[serde(default)] struct Pair(u8, u8);
} with {
    impl Default for Derived { fn default() -> Self { Derived { a: 1, b: Some(2), c: 3, inner: Pair::default() } } }
    impl Default for Pair { fn default() -> Self { Pair(4, 5) } }
} values [Derived { a: 0, b: None, c: 0, inner: Pair(0, 0) }], texts ["{}", r#"{"inner":[9]}"#, r#"{"inner":[1,2,3]}"#]);

declare_parity_test!(struct_styles_match_serde {
    struct All { unit: Unit, newtype: Newtype, tuple: Tuple, clear: Clear, empty: Empty, tagged: Tagged }
    struct Unit;
    struct Newtype(Option<u8>);
    struct Tuple(u8, #[serde(skip)] u8, String);
    #[serde(transparent)] struct Clear { inner: u8, #[serde(skip)] other: u8 }
    struct Empty {}
    #[serde(tag = "kind", rename = "tagged")] struct Tagged { a: u8 }
} values [All { unit: Unit, newtype: Newtype(None), tuple: Tuple(1, 2, "c".into()), clear: Clear { inner: 1, other: 2 }, empty: Empty {}, tagged: Tagged { a: 1 } }]);

declare_parity_test!(conversions_match_serde {
    struct Both { from: Celsius, tried: Even }
    #[serde(from = "Raw", into = "Raw")] struct Celsius { degrees: u8 }
    #[serde(try_from = "u8")] struct Even(u8);
    struct Raw { raw: u8, note: Option<String> }
} with {
    impl From<Raw> for Celsius { fn from(raw: Raw) -> Self { Celsius { degrees: raw.raw } } }
    impl From<Celsius> for Raw { fn from(value: Celsius) -> Self { Raw { raw: value.degrees, note: None } } }
    impl TryFrom<u8> for Even {
        type Error = &'static str;
        fn try_from(n: u8) -> Result<Self, Self::Error> { if n.is_multiple_of(2) { Ok(Even(n)) } else { Err("odd") } }
    }
} values [2, 3].map(|n| Both { from: Celsius { degrees: n }, tried: Even(n) }));

macro_rules! declare_enum_parity_tests {
    ($($name:ident [$($tagging:tt)*] $texts:expr;)*) => {$(
        declare_parity_test!($name {
            #[serde(rename_all = "snake_case", rename_all_fields = "UPPERCASE", $($tagging)*)]
            enum Shape {
                #[serde(alias = "nothing")] UnitLike,
                #[serde(rename_all = "PascalCase")] Flat { own_name: u8, #[serde(flatten)] inner: Inner },
                Wraps(Inner),
                #[serde(rename = "rec")] Record { width: u8, note: Option<String> },
                Map(BTreeMap<String, bool>),
                #[serde(skip)] Hidden,
                #[serde(skip_deserializing)] Outgoing { late: u8 },
            }
            struct Inner { depth: u8, extra: Option<u8> }
        } values [
            Shape::UnitLike,
            Shape::Wraps(Inner { depth: 1, extra: None }),
            Shape::Record { width: 2, note: None },
            Shape::Record { width: 2, note: Some("n".into()) },
            Shape::Flat { own_name: 3, inner: Inner { depth: 1, extra: Some(2) } },
            Shape::Map([("k".into(), true)].into()),
            Shape::Hidden,
            Shape::Outgoing { late: 1 },
        ], texts $texts);
    )*};
}

declare_enum_parity_tests! {
    externally_tagged_enum_matches_serde [] [r#""nothing""#, r#"{"unit_like":null}"#, r#""wraps""#, r#"{"rec":{}}"#, r#""what""#, "{}"];
    internally_tagged_enum_matches_serde [tag = "t"] [r#"{"WIDTH":1,"t":"rec"}"#, r#"{"t":"nothing","x":1}"#, r#"{"t":"what"}"#, "{}", "1"];
    adjacently_tagged_enum_matches_serde [tag = "t", content = "c"] [r#"{"c":{"WIDTH":1},"x":1,"t":"rec"}"#, r#"{"t":"wraps"}"#, r#"{"t":"nothing","c":null}"#];
    adjacently_tagged_deny_unknown_fields_matches_serde [tag = "t", content = "c", deny_unknown_fields] [r#"{"t":"nothing","x":1}"#, r#"{"t":"rec","c":{"WIDTH":1,"x":1}}"#];
    internally_tagged_deny_unknown_fields_matches_serde [tag = "t", deny_unknown_fields] [r#"{"t":"rec","WIDTH":1,"x":1}"#, r#"{"WIDTH":1,"t":"rec"}"#];
    untagged_enum_matches_serde [untagged] ["null", "1", "{}"];
}

declare_parity_test!(variant_attributes_match_serde {
    #[serde(tag = "t", content = "c")]
    enum Event {
        Pair(u8, Option<u8>),
        Maybe(Option<u8>),
        Skipped(#[serde(skip)] u8),
        #[serde(with = "doubled")] Doubled(u8),
        #[serde(serialize_with = "serialize_digits", deserialize_with = "deserialize_digits")] Joined { a: u8, b: u8 },
        #[serde(other)] Other,
    }
} with {
    fn serialize_digits<S: Serializer>(a: &u8, b: &u8, serializer: S) -> Result<S::Ok, S::Error> { (a * 10 + b).serialize(serializer) }
    fn deserialize_digits<'de, D: Deserializer<'de>>(deserializer: D) -> Result<(u8, u8), D::Error> { u8::deserialize(deserializer).map(|n| (n / 10, n % 10)) }
} values [Event::Pair(1, None), Event::Maybe(None), Event::Doubled(4), Event::Joined { a: 1, b: 2 }, Event::Other],
texts [r#"{"t":"New"}"#, r#"{"t":"Maybe"}"#, r#"{"t":"Pair","c":[1]}"#]);

declare_parity_test!(partially_untagged_enum_matches_serde {
    enum Level { Low, Custom { value: u8 }, #[serde(untagged)] Named(String), #[serde(untagged)] Range(u8, u8) }
} values [Level::Low, Level::Custom { value: 1 }, Level::Named("x".into()), Level::Range(1, 2)], texts ["true"]);

declare_parity_test!(flattened_fields_match_serde {
    struct Outer {
        id: u8,
        #[serde(flatten)] first: Part,
        #[serde(flatten)] maybe: Option<Other>,
        #[serde(flatten)] choice: Choice,
        #[serde(flatten)] unit: (),
        #[serde(flatten)] others: BTreeMap<String, u8>,
    }
    struct Part { a: u8, b: Option<u8> }
    struct Other { c: u8 }
    enum Choice { Unit, One(u8), Two(u8, u8), Named { n: u8 } }
} values [Choice::Unit, Choice::One(1), Choice::Two(1, 2), Choice::Named { n: 3 }].map(|choice| Outer {
    id: 1,
    first: Part { a: 2, b: None },
    maybe: (choice == Choice::Unit).then_some(Other { c: 3 }),
    choice,
    unit: (),
    others: [("z".into(), 9)].into(),
}), texts [r#"{"id":1,"a":1}"#, r#"{"id":1,"One":1}"#]);

declare_parity_test!(nested_tags_match_serde {
    struct Row { id: u8, #[serde(flatten)] kind: Kind }
    #[serde(tag = "kind")] enum Kind { Animal(Animal), Nothing(Void) }
    #[serde(tag = "species", deny_unknown_fields)] enum Species { Cat { lives: u8 } }
    #[serde(tag = "species")] enum Animal { Cat { lives: u8 }, Nested { inner: Species } }
    struct Void;
} values [Kind::Animal(Animal::Cat { lives: 9 }), Kind::Animal(Animal::Nested { inner: Species::Cat { lives: 1 } }), Kind::Nothing(Void)]
    .map(|kind| Row { id: 1, kind }),
texts [r#"{"lives":1,"species":"Cat","id":1,"kind":"Animal"}"#]);

trait Family {
    type Member;
}

#[derive(Clone, Debug, PartialEq)]
struct Opaque;

impl Family for Opaque {
    type Member = u8;
}

declare_parity_test!(generic_types_match_serde {
    struct Page<T, F: Family<Member = u8>, P, const N: usize, D = u8> where T: Ord {
        items: BTreeSet<T>,
        member: F::Member,
        marker: PhantomData<P>,
        #[serde(default)] fallback: D,
        either: Either<T, D>,
        bounded: Bounded<T>,
    }
    #[serde(tag = "side")] enum Either<L, R> { Left { value: L }, Right { value: Option<R> } }
    #[serde(bound(serialize = "T: Serialize", deserialize = "T: Deserialize<'de>"))] struct Bounded<T> { inner: Vec<T> }
} values [Page::<u8, Opaque, Opaque, 3> {
    items: [1].into(), member: 2, marker: PhantomData, fallback: 3, either: Either::Right { value: None }, bounded: Bounded { inner: vec![1] },
}]);

declare_parity_test!(recursive_types_match_serde {
    struct Tree { name: Cow<'static, str>, children: Vec<Self>, link: Option<Box<Link>> }
    enum Link { To(Tree), End }
} values [Tree { name: "a".into(), children: vec![], link: Some(Box::new(Link::To(Tree { name: "b".into(), children: vec![], link: Some(Box::new(Link::End)) }))) }]);

#[test]
fn dyno_attributes_do_not_affect_other_formats() {
    #[derive(dynojson::Dyno, Debug, PartialEq)]
    #[dyno(shorten)]
    #[serde(rename_all = "camelCase")]
    struct AllAttributes {
        #[dyno(rename = "t", alias = "tg", set, max_items = 1)]
        all_tags: Vec<u8>,
        #[dyno(binary)]
        raw_bytes: Vec<u8>,
        #[dyno(with = "doubled")]
        doubled: u8,
        no_note: Option<u8>,
        #[dyno(rest)]
        rest: dynojson::Item,
    }

    let value = AllAttributes {
        all_tags: vec![1, 1],
        raw_bytes: vec![2],
        doubled: 3,
        no_note: None,
        rest: [("a", 4)].into(),
    };
    let json = r#"{"allTags":[1,1],"rawBytes":[2],"doubled":3,"noNote":null,"rest":{"a":4}}"#;
    assert_eq!(serde_json::to_string(&value).unwrap(), json);
    assert_eq!(serde_json::from_str::<AllAttributes>(json).unwrap(), value);
    assert!(serde_json::from_str::<AllAttributes>(&json.replace("allTags", "t")).is_err());
}

#[test]
fn fields_borrow_in_flattened_structs_and_tagged_enums() {
    #[derive(dynojson::Dyno, Debug, PartialEq)]
    #[serde(tag = "t")]
    enum View<'a> {
        Person {
            #[dyno(rename = "n", max_len = 9)]
            name: &'a str,
            #[serde(flatten, borrow)]
            more: More<'a>,
        },
    }

    #[derive(dynojson::Dyno, Debug, PartialEq)]
    struct More<'a> {
        city: &'a str,
        #[serde(borrow)]
        note: Cow<'a, str>,
        #[serde(borrow)]
        bytes: Cow<'a, [u8]>,
    }

    let text = r#"{"t":{"S":"Person"},"n":{"S":"Ann"},"city":{"S":"Oslo"},"note":{"S":"x"},"bytes":{"L":[{"N":"1"}]}}"#;
    let view: View<'_> = dynojson::from_str(text).unwrap();
    assert!(matches!(
        view,
        View::Person { name: "Ann", more: More { city: "Oslo", note: Cow::Borrowed("x"), .. } }
    ));
    assert_eq!(dynojson::to_string(&view).unwrap(), text);
}

#[test]
fn container_default_accepts_function_path() {
    #[derive(dynojson::Dyno, Debug, PartialEq)]
    #[serde(default = "Self::create_default")]
    struct Settings {
        retries: Option<u8>,
    }

    impl Settings {
        fn create_default() -> Self {
            Settings { retries: Some(3) }
        }
    }

    assert_eq!(serde_json::from_str::<Settings>("{}").unwrap(), Settings::create_default());
    assert_eq!(crate::read_item::<Settings>("{}"), Settings::create_default());
    crate::assert_stored_as(Settings { retries: None }, r#"{"retries":{"NULL":true}}"#);
}

#[test]
fn read_only_and_write_only_derive_one_trait() {
    #[derive(dynojson::Dyno)]
    #[dyno(write_only)]
    struct Outgoing<'a> {
        #[dyno(set, rename = "n")]
        numbers: &'a [u32],
        #[dyno(binary)]
        bytes: &'a [u8],
    }

    #[derive(dynojson::Dyno)]
    #[dyno(read_only)]
    struct Incoming {
        #[dyno(rename = "n")]
        numbers: Vec<DeserializeOnly>,
    }

    #[derive(Deserialize)]
    struct DeserializeOnly(u32);

    let text = dynojson::to_string(&Outgoing { numbers: &[5], bytes: b"a" }).unwrap();
    assert_eq!(text, r#"{"n":{"NS":["5"]},"bytes":{"B":"YQ=="}}"#);
    assert_eq!(dynojson::from_str::<Incoming>(&text).unwrap().numbers[0].0, 5);
}

#[test]
fn packed_struct_and_field_identifier_are_supported() {
    #[derive(dynojson::Dyno, Clone, Copy, Debug, PartialEq)]
    #[repr(C, packed)]
    struct Packed {
        a: u8,
        b: u64,
    }

    #[derive(dynojson::Dyno, Debug, PartialEq, Eq, PartialOrd, Ord)]
    #[serde(field_identifier, rename_all = "lowercase")]
    enum Name {
        A,
        Other(String),
    }

    let text = r#"{"a":{"N":"1"},"b":{"N":"2"}}"#;
    crate::assert_stored_as(Packed { a: 1, b: 2 }, text);
    assert_eq!(
        crate::read_item::<BTreeMap<Name, u8>>(text),
        [(Name::A, 1), (Name::Other("b".into()), 2)].into()
    );
}

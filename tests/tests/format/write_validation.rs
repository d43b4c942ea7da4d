//! Every write entry point rejects what DynamoDB would reject, and reports the attribute path.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use dynojson::ErrorKind::{Duplicate, Io, Name, Number, Set as InvalidSet, TooDeep, TooLarge, Type};
use dynojson::{Item, Step, Value};
use serde::Serialize;
use serde_bytes::ByteBuf;

use crate::support::{
    MapEntries, Set, assert_error, assert_write_rejected, create_item, parse_number, read_item, write_item,
};

#[test]
fn top_level_must_be_struct_or_map() {
    #[derive(Serialize)]
    enum Unit {
        Variant,
    }

    let error = assert_write_rejected(&[1], Type, "");
    assert_eq!(error.to_string(), "expected a struct or map as the item, found a sequence");
    assert_write_rejected(&Unit::Variant, Type, "");
    assert_write_rejected(&None::<Item>, Type, "");
    assert_write_rejected(&serde_json::json!(1.5), Type, "");
    for value in [1.into(), "s".into(), true.into(), Value::Null, Value::B(vec![]), Value::Ns(vec![1.into()])]
    {
        assert_write_rejected(&value, Type, "");
    }
    assert_eq!(write_item(&Some(Box::new(create_item(1)))), r#"{"v":{"N":"1"}}"#);
}

#[test]
fn item_size_limit_is_409_600_bytes_for_every_type() {
    // Each value is paired with its billed size in bytes.
    let last_values = [
        (Value::from("é"), 2),
        (Value::N(parse_number("-1.5")), 4),
        (Value::B(vec![0; 3]), 3),
        (Value::Bool(true), 1),
        (Value::Null, 1),
        (Value::L(vec![]), 3),
        (Value::M(Item::new()), 3),
        (Value::Ss(vec!["ab".into()]), 2),
        (Value::Ns(vec![15.into()]), 2),
        (Value::Bs(vec![vec![1]]), 1),
    ];
    for (value, byte_count) in last_values {
        let create_sized_item =
            |size: usize| Item::from([("a", "x".repeat(size - 2 - byte_count).into()), ("z", value.clone())]);
        assert_eq!(dynojson::item_size(&create_sized_item(409_600)).unwrap(), 409_600);
        assert_eq!(dynojson::to_item(&create_sized_item(409_600)).unwrap(), create_sized_item(409_600));
        assert!(dynojson::to_string(&create_sized_item(409_600)).is_ok());

        let is_set = matches!(value, Value::Ss(_) | Value::Ns(_) | Value::Bs(_));
        let error =
            assert_write_rejected(&create_sized_item(409_601), TooLarge, if is_set { "z[0]" } else { "z" });
        assert!(error.message().starts_with("item size reaches 409601 bytes at this attribute"), "{error}");
        assert_eq!(dynojson::item_size(&create_sized_item(409_601)).unwrap(), 409_601);
    }
}

#[test]
fn escapes_and_base64_do_not_count_towards_size() {
    assert_eq!(dynojson::to_string(&create_item("\0".repeat(409_599))).unwrap().len(), 409_599 * 6 + 14);
    assert_eq!(
        dynojson::to_string(&create_item(ByteBuf::from(vec![0; 409_599]))).unwrap().len(),
        546_132 + 14
    );
}

#[test]
fn nesting_limit_is_31_levels() {
    let wrap_in_list = |value| Value::L(vec![value]);
    let wrap_in_map = |value| Value::M(Item::from([("m", value)]));
    for (wrap, step) in [(wrap_in_list as fn(Value) -> Value, "[0]"), (wrap_in_map, ".m")] {
        let create_nested_item =
            |depth| create_item((0..depth).fold(Value::Ss(vec!["leaf".into()]), |inner, _| wrap(inner)));
        assert_eq!(
            read_item::<crate::support::TestItem<Value>>(&write_item(&create_nested_item(31))),
            create_nested_item(31)
        );
        assert_write_rejected(&create_nested_item(32), TooDeep, &format!("v{}", step.repeat(31)));
        assert_error(
            dynojson::to_value(&create_nested_item(32).v),
            TooDeep,
            step.repeat(31).trim_start_matches('.'),
        );
    }
}

#[test]
fn variant_with_content_adds_nesting_level() {
    #[derive(Serialize)]
    enum Chain {
        End,
        Link { next: Box<Chain> },
    }

    let create_chain =
        |link_count| (0..link_count).fold(Chain::End, |next, _| Chain::Link { next: Box::new(next) });
    assert_eq!(write_item(&create_chain(16)).matches(r#"{"M":"#).count(), 31);
    assert_write_rejected(
        &create_item(create_chain(16)),
        TooDeep,
        &format!("v{}.Link", ".Link.next".repeat(15)),
    );
}

#[test]
fn numbers_must_be_finite_in_range_and_at_most_38_digits() {
    for float in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e126, -1e126, 9.9e-131, f64::MIN_POSITIVE] {
        assert_write_rejected(&create_item([1.0, float]), Number, "v[1]");
        assert_write_rejected(&create_item(Set([1.0, float])), Number, "v[1]");
    }
    let error = assert_write_rejected(&create_item(f32::NAN), Number, "v");
    assert_eq!(
        error.to_string(),
        "v: DynamoDB cannot store the non-finite number NaN; use `Option` or a string"
    );
    assert!(
        assert_write_rejected(&create_item(u128::MAX), Number, "v")
            .message()
            .contains("38 significant digits")
    );
    assert_write_rejected(&create_item(i128::MIN), Number, "v");
    assert_eq!(write_item(&create_item(1e-130)), format!(r#"{{"v":{{"N":"0.{}1"}}}}"#, "0".repeat(129)));
    assert_eq!(write_item(&create_item(9.9e125)), format!(r#"{{"v":{{"N":"99{}"}}}}"#, "0".repeat(124)));
}

#[test]
fn write_rejects_empty_set() {
    for set in [Value::Ss(vec![]), Value::Ns(vec![]), Value::Bs(vec![])] {
        assert!(
            assert_write_rejected(&create_item([set]), InvalidSet, "v[0]")
                .message()
                .contains("does not allow an empty set")
        );
    }
}

#[test]
fn set_members_must_be_strings_numbers_or_binaries_of_one_type() {
    let error =
        assert_write_rejected(&create_item(Set(vec![Value::from("a"), 1.into()])), InvalidSet, "v[1]");
    assert_eq!(error.message(), "expected S in this SS, found N");
    for member in [Value::Bool(true), Value::Null, Value::M(Item::new())] {
        assert_write_rejected(&create_item(Set(vec![member])), InvalidSet, "v[0]");
    }
    assert_write_rejected(&create_item(Set(vec![vec![300_u16]])), InvalidSet, "v[0]");
}

#[test]
fn write_rejects_duplicate_set_members() {
    assert_write_rejected(
        &create_item(Value::Ss(vec!["a\n".into(), "b".into(), "a\n".into()])),
        InvalidSet,
        "v[2]",
    );
    assert_write_rejected(&create_item(Value::Ss(vec![String::new(); 2])), InvalidSet, "v[1]");
    assert_write_rejected(
        &create_item(Value::Ns(vec![parse_number("1.0"), parse_number("10e-1")])),
        InvalidSet,
        "v[1]",
    );
    assert_write_rejected(&create_item(Set([0.0, -0.0])), InvalidSet, "v[1]");
    assert_write_rejected(&create_item(Value::Bs(vec![vec![1], vec![1]])), InvalidSet, "v[1]");

    let mut members: Vec<u32> = (0..20_000).collect();
    assert_eq!(write_item(&create_item(Set(members.clone()))).matches(',').count(), 19_999);
    members.push(7);
    assert_write_rejected(&create_item(Set(members)), InvalidSet, "v[20000]");
}

#[test]
fn name_length_must_be_1_to_65_535_bytes() {
    #[derive(Serialize)]
    struct Unnamed {
        #[serde(rename = "")]
        field: u8,
    }

    assert_write_rejected(&Unnamed { field: 1 }, Name, r#"[""]"#);
    assert_write_rejected(&create_item([BTreeMap::from([("", 1)])]), Name, r#"v[0][""]"#);

    let create_item_with_name_length = |byte_count| BTreeMap::from([("n".repeat(byte_count), true)]);
    assert_eq!(dynojson::item_size(&create_item_with_name_length(65_535)).unwrap(), 65_536);
    let error = assert_write_rejected(
        &create_item_with_name_length(65_536),
        Name,
        &format!(r#"["{}"…]"#, "n".repeat(48)),
    );
    assert_eq!(error.path().steps(), [Step::Name("n".repeat(65_536))]);
}

#[test]
fn map_key_must_serialize_as_string() {
    assert_write_rejected(&create_item(MapEntries(vec![([1], 1)])), Name, "v");
    assert_write_rejected(&create_item(MapEntries(vec![(create_item(1), 1)])), Name, "v");
    assert_write_rejected(&create_item(MapEntries(vec![(None::<u8>, 1)])), Name, "v");
    assert_write_rejected(&create_item(MapEntries(vec![(ByteBuf::from([1]), 1)])), Name, "v");
    assert_write_rejected(&create_item(MapEntries(vec![(f64::NAN, 1)])), Number, "v");
}

#[test]
fn write_rejects_duplicate_names_at_every_depth() {
    #[derive(Serialize)]
    struct DuplicateNames {
        a: u8,
        #[serde(rename = "a")]
        b: u8,
    }
    #[derive(Serialize)]
    struct Flattened {
        v: u8,
        #[serde(flatten)]
        others: Item,
    }
    #[derive(Serialize)]
    #[serde(tag = "v")]
    enum Tagged {
        Clash(crate::support::TestItem<u8>),
    }

    assert_write_rejected(&DuplicateNames { a: 1, b: 2 }, Duplicate, "a");
    assert_write_rejected(&create_item([DuplicateNames { a: 1, b: 2 }]), Duplicate, "v[0].a");
    assert_write_rejected(&Flattened { v: 1, others: Item::from([("v", 2)]) }, Duplicate, "v");
    assert_write_rejected(&Tagged::Clash(create_item(1)), Duplicate, "v");
    assert_write_rejected(&create_item(MapEntries(vec![("\"", 1), ("\"", 2)])), Duplicate, r#"v["\""]"#);
    assert_write_rejected(&MapEntries((0..5000).chain([42]).map(|key| (key, ())).collect()), Duplicate, "42");
    assert_eq!(write_item(&create_item(create_item(1))), r#"{"v":{"M":{"v":{"N":"1"}}}}"#);
}

#[test]
fn error_path_includes_every_container() {
    #[derive(Serialize)]
    enum Shape {
        Newtype(f32),
        Tuple(u8, f32),
        Struct { price: f32 },
    }

    assert_write_rejected(
        &create_item([Shape::Newtype(0.0), Shape::Newtype(f32::NAN)]),
        Number,
        "v[1].Newtype",
    );
    assert_write_rejected(&create_item(Shape::Tuple(0, f32::NAN)), Number, "v.Tuple[1]");
    assert_write_rejected(
        &create_item(MapEntries(vec![("a.b", Shape::Struct { price: f32::NAN })])),
        Number,
        r#"v["a.b"].Struct.price"#,
    );
    assert_write_rejected(&MapEntries(vec![("\u{1B}[2J", f32::NAN)]), Number, r#"["\u{1b}[2J"]"#);
}

#[test]
fn buffer_and_serializer_are_usable_after_error() {
    let fails_late = create_item(("x".repeat(10_000), f64::NAN));
    let mut buffer = Vec::new();
    dynojson::append(&mut buffer, &create_item(1)).unwrap();
    assert_error(dynojson::append(&mut buffer, &fails_late), Number, "v[1]");
    let mut serializer = dynojson::Serializer::new(&mut buffer);
    assert_error(fails_late.serialize(&mut serializer), Number, "v[1]");
    create_item(2).serialize(&mut serializer).unwrap();
    create_item(3).serialize(&mut serializer).unwrap();
    assert_eq!(buffer, br#"{"v":{"N":"1"}}{"v":{"N":"2"}}{"v":{"N":"3"}}"#);
}

#[test]
fn append_succeeds_at_every_buffer_capacity() {
    let item = create_item(("a\"b", 12, "\u{1}".repeat(20), ByteBuf::from([1]), "seventeen letters"));
    let expected = dynojson::to_vec(&item).unwrap();
    for capacity in 0..=expected.len() + 16 {
        let mut buffer = Vec::with_capacity(capacity);
        dynojson::append(&mut buffer, &item).unwrap();
        assert_eq!(buffer, expected, "{capacity}");
    }
}

#[test]
fn writer_error_is_exposed_as_source() {
    let error = assert_error(dynojson::to_writer(&mut [0_u8; 4][..], &create_item(1)), Io, "");
    let source = std::error::Error::source(&error).unwrap().downcast_ref::<io::Error>().unwrap();
    assert_eq!(source.kind(), io::ErrorKind::WriteZero);
}

#[test]
fn error_is_pointer_sized_and_send() {
    assert_eq!(size_of::<dynojson::Result<()>>(), size_of::<usize>());
    let result = std::thread::spawn(|| dynojson::to_string(&create_item(f32::NAN))).join().unwrap();
    assert_eq!(assert_error(result, Number, "v").line(), None);
}

#[test]
fn keys_and_members_that_are_distinct_only_in_rust_are_rejected() {
    #[derive(serde::Serialize, PartialEq, Eq, PartialOrd, Ord)]
    #[serde(transparent)]
    struct Label {
        text: String,
        #[serde(skip)]
        revision: u8,
    }

    #[derive(serde::Serialize)]
    struct Labels {
        #[serde(with = "dynojson::set")]
        labels: BTreeSet<Label>,
    }

    let create_labels = || [1, 2].map(|revision| Label { text: "new".into(), revision });
    let map = BTreeMap::from(create_labels().map(|label| (label, true)));
    assert_eq!(dynojson::to_string(&map).unwrap_err().kind(), Duplicate);
    let set = Labels { labels: create_labels().into() };
    assert_eq!(dynojson::to_string(&set).unwrap_err().kind(), InvalidSet);
}

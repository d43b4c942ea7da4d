//! The accessors and conversions of `Value` and `Item`.

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use dynojson::{ErrorKind, Item, Tag, Value};

/// Item lengths on both sides of the threshold at which names are hashed.
const ITEM_LENGTHS: [usize; 2] = [6, 40];

fn parse_value(plain_json: &str) -> Value {
    Value::from_plain_json(plain_json).unwrap()
}

fn create_numbered_item(len: usize) -> Item {
    (0..len).map(|index| (format!("a{index}"), index)).collect()
}

fn create_value_of_each_type() -> [Value; 10] {
    [
        Value::S("a".into()),
        Value::N(1.into()),
        Value::B(vec![1]),
        Value::Bool(true),
        Value::Null,
        Value::M(Item::new()),
        Value::L(Vec::new()),
        Value::Ss(vec!["a".into()]),
        Value::Ns(vec![1.into()]),
        Value::Bs(vec![vec![1]]),
    ]
}

#[test]
fn type_tests_and_accessors_match_only_their_type() {
    for mut value in create_value_of_each_type() {
        let tag = value.tag();
        let results = [
            (Tag::S, vec![value.is_string(), value.as_str().is_some(), value.as_string_mut().is_some()]),
            (Tag::N, vec![value.is_number(), value.as_number().is_some(), value.as_i64().is_some()]),
            (Tag::B, vec![value.is_bytes(), value.as_bytes().is_some(), value.as_bytes_mut().is_some()]),
            (Tag::Bool, vec![value.is_bool(), value.as_bool().is_some()]),
            (Tag::Null, vec![value.is_null()]),
            (Tag::M, vec![value.is_map(), value.as_map().is_some(), value.as_map_mut().is_some()]),
            (Tag::L, vec![value.is_list(), value.as_list().is_some(), value.as_list_mut().is_some()]),
            (Tag::Ss, vec![value.as_string_set().is_some(), value.as_string_set_mut().is_some()]),
            (Tag::Ns, vec![value.as_number_set().is_some(), value.as_number_set_mut().is_some()]),
            (Tag::Bs, vec![value.as_binary_set().is_some(), value.as_binary_set_mut().is_some()]),
        ];
        for (accessor_tag, matches) in results {
            assert_eq!(
                matches,
                vec![accessor_tag == tag; matches.len()],
                "{accessor_tag} accessors on {tag}"
            );
        }
        assert_eq!(value.is_set(), matches!(tag, Tag::Ss | Tag::Ns | Tag::Bs), "{tag}");
    }
}

#[test]
fn numeric_accessors_never_round() {
    let convert = |text| {
        let value = parse_value(text);
        (value.as_i64(), value.as_u64(), value.as_f64())
    };

    assert_eq!(convert("-1"), (Some(-1), None, Some(-1.0)));
    assert_eq!(convert("0.1"), (None, None, Some(0.1)));
    assert_eq!(convert("18446744073709551615"), (None, Some(u64::MAX), None));
    assert_eq!(convert("0.12345678901234567890123"), (None, None, None));
}

#[test]
fn get_distinguishes_absent_from_null() {
    let value = parse_value(r#"{"list":[1,null],"0":true}"#);

    assert_eq!(value["list"].get(1), Some(&Value::Null));
    assert_eq!(value["list"].get(2), None);
    assert_eq!(value["list"].get("0"), None);
    assert_eq!(value.get(String::from("0")), Some(&Value::Bool(true)));
    assert_eq!(value.get(0), None);
    assert_eq!(Value::Ss(vec!["a".into()]).get(0), None);
}

#[test]
fn nested_values_are_mutable() {
    let mut item = Item::from([("map", parse_value(r#"{"list":[1,2,3]}"#))]);
    item["map"]["list"][0] = "a".into();
    *item["map"].pointer_mut("/list/1").unwrap() = true.into();
    let removed = item["map"]["list"].get_mut(2).unwrap().take();

    assert_eq!(removed, 3.into());
    assert_eq!(item.to_plain_json(), r#"{"map":{"list":["a",true,null]}}"#);
}

#[test]
#[should_panic(expected = r#"index "b" is absent from a value of type M"#)]
fn indexing_panics_on_absent_attribute() {
    let _ = &parse_value(r#"{"a":1}"#)["b"];
}

#[test]
fn pointer_matches_serde_json() {
    let text = r#"{"list":[1,{"a":2}],"":3,"a/b":4,"m~n":5,"~1":6,"01":7}"#;
    let json: serde_json::Value = serde_json::from_str(text).unwrap();
    let mut value = parse_value(text);
    let valid = ["", "/", "/list/0", "/list/1/a", "/a~1b", "/m~0n", "/~01", "/01"];
    let invalid = ["list", "/list/2", "/list/01", "/list/+1", "/list/-", "/list/", "/list/0/a", "/b"];

    for pointer in valid.into_iter().chain(invalid) {
        let expected = json.pointer(pointer).map(|json| parse_value(&json.to_string()));
        assert_eq!(expected.is_some(), valid.contains(&pointer), "{pointer}");
        assert_eq!(value.pointer(pointer).cloned(), expected, "{pointer}");
        assert_eq!(value.pointer_mut(pointer).cloned(), expected, "{pointer}");
    }
}

#[test]
fn conversions_create_expected_types() {
    assert_eq!(Value::from(()), Value::Null);
    assert_eq!(Value::from(Cow::Borrowed("a")), Value::S("a".into()));
    assert_eq!(Value::from([Some(1), None]), parse_value("[1,null]"));
    assert_eq!(Value::from(["a", "b"]), parse_value(r#"["a","b"]"#));
    assert_eq!(Value::from([1_u8]), dynojson::to_value(&[1_u8][..]).unwrap());
    assert_eq!(Value::from_iter(1..=2), parse_value("[1,2]"));
    assert_eq!(Value::from_iter([("a", 1)]), parse_value(r#"{"a":1}"#));
}

#[test]
fn try_from_rejects_unstorable_numbers() {
    assert_eq!(Value::try_from(0.1).unwrap(), parse_value("0.1"));
    assert_eq!(Value::try_from(f64::NAN).unwrap_err().kind(), ErrorKind::Number);
    assert_eq!(Value::try_from(u128::MAX).unwrap_err().kind(), ErrorKind::Number);
}

/// A second `PartialEq` implementation or a generic `From<Vec<T>>` would stop this from compiling.
#[test]
fn into_infers_value_in_comparisons_and_lists() {
    let mut item = Item::from([("sk", "x")]);
    item.insert("empty", vec![]);
    item.insert("mixed", vec![1.into(), "a".into()]);

    assert_eq!(item["sk"], "x".into());
    assert_eq!(item["mixed"][0], 1.into());
}

#[test]
fn entry_inserts_only_absent_attribute() {
    for len in ITEM_LENGTHS {
        let mut item = create_numbered_item(len);

        assert_eq!(item.entry("a1").key(), "a1");
        assert_eq!(*item.entry("a1").or_insert_with(|| -> Value { unreachable!() }), 1.into());
        assert_eq!(*item.entry("a2").and_modify(|value| *value = true.into()).or_insert(0), true.into());
        assert_eq!(*item.entry("new").and_modify(|_| unreachable!()).or_insert("a"), "a".into());
        assert_eq!(item.iter().nth(len), item.get_key_value("new"));
        assert_eq!(item.len(), len + 1);
    }
}

#[test]
fn retain_preserves_order_and_lookup() {
    for len in ITEM_LENGTHS {
        let mut item = create_numbered_item(len);
        item.retain(|_, value| value.as_u64().unwrap() % 2 == 1);

        for index in 0..len {
            let expected = (index % 2 == 1).then(|| Value::from(index));
            assert_eq!(item.get(&format!("a{index}")), expected.as_ref());
        }
        assert!(item.into_values().eq((1..len).step_by(2).map(Value::from)));
    }
}

#[test]
fn panic_in_retain_removes_nothing() {
    for len in ITEM_LENGTHS {
        let mut item = create_numbered_item(len);
        let result = catch_unwind(AssertUnwindSafe(|| {
            item.retain(|name, _| if name == "a3" { panic!("injected panic") } else { false });
        }));

        assert!(result.is_err());
        assert_eq!(create_numbered_item(len), item);
    }
}

#[test]
fn remove_entry_and_clear_update_lookup() {
    for len in ITEM_LENGTHS {
        let mut item = create_numbered_item(len);

        assert_eq!(item.remove_entry("a1"), Some(("a1".into(), 1.into())));
        assert_eq!(item.remove_entry("a1"), None);
        assert_eq!(item["a2"], 2.into());

        item.clear();
        assert_eq!(item.insert("a2", 0), None);
        assert_eq!(item, Item::from([("a2", 0)]));
    }
}

#[test]
fn append_moves_and_overwrites_attributes() {
    let mut item = Item::from([("a", 1), ("b", 2)]);
    let mut other = Item::from([("c", 3), ("a", 4)]);
    item.append(&mut other);

    assert_eq!(item.to_plain_json(), r#"{"a":4,"b":2,"c":3}"#);
    assert!(other.is_empty());
}

#[test]
fn values_mut_visits_every_value() {
    let mut item = create_numbered_item(2);
    for value in item.values_mut() {
        *value = Value::Null;
    }

    assert_eq!(item.to_plain_json(), r#"{"a0":null,"a1":null}"#);
}

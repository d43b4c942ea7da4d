//! `Item` and `Value`, as DynamoDB JSON and as plain data.

use dynojson::ErrorKind::{Duplicate, Name, Number, Syntax, Type};
use dynojson::{Item, Tag, Value};
use serde_json::{Value as Json, json};

use crate::support::{
    TestItem, assert_error, assert_value_rejected, create_item, has_arbitrary_precision, parse_number,
};

const LONG_NUMBER: &str = "-1234567890123456789.0123456789012345678";

#[test]
fn item_preserves_order_and_equality_ignores_it() {
    let mut item = Item::from([("c", 1), ("a", 2), ("b", 3)]);
    assert_eq!(item.insert("a", 4), Some(2.into()));
    assert_eq!(item.remove("c"), Some(1.into()));
    item.extend([("c", 5)]);
    *item.get_mut("b").unwrap() = 6.into();
    assert_eq!(item.keys().collect::<Vec<_>>(), ["a", "b", "c"]);
    assert_eq!(item, Item::from([("c", 5), ("b", 6), ("a", 4)]));
    assert_eq!((item.len(), item.get("d"), item.contains_key("a")), (3, None, true));
}

#[test]
fn set_equality_ignores_order_and_excludes_lists() {
    let create_set = |members: &[u8]| Value::Ns(members.iter().map(|&member| member.into()).collect());
    assert_eq!(create_set(&[1, 2]), create_set(&[2, 1]));
    assert_ne!(create_set(&[1, 1, 2]), create_set(&[1, 2, 2]));
    assert_ne!(create_set(&[1]), Value::L(vec![1.into()]));
    assert_ne!(Value::L(vec![1.into(), 2.into()]), Value::L(vec![2.into(), 1.into()]));
}

#[test]
fn accessors_return_none_for_other_types() {
    assert_eq!((Value::from("1").as_str(), Value::from("1").as_number()), (Some("1"), None));
    assert_eq!((Value::from(1).as_str(), Value::from(1).as_number()), (None, Some(parse_number("1"))));
    assert_eq!(Value::Ss(vec![]).as_list(), None);
    assert_eq!(Tag::ALL.map(Tag::as_str), ["S", "N", "B", "BOOL", "NULL", "M", "L", "SS", "NS", "BS"]);
    assert_value_rejected::<Item>(r#"{"L":[]}"#, Type, "v");
    assert_value_rejected::<dynojson::Number>(r#"{"S":"1"}"#, Type, "v");
}

#[test]
fn to_value_and_from_value_convert_single_values() {
    let value = dynojson::to_value(&("a", [1.5])).unwrap();
    assert_eq!(value, Value::L(vec!["a".into(), Value::L(vec![parse_number("1.5").into()])]));
    assert_eq!(dynojson::from_value::<(&str, [f32; 1])>(&value).unwrap(), ("a", [1.5]));
    assert_error(dynojson::from_value::<(String, [u8; 1])>(value), Number, "[1][0]");
    assert_error(dynojson::to_value(&[f32::NAN]), Number, "[0]");
}

#[test]
fn plain_json_preserves_digits_and_order() {
    let plain =
        format!(r#"{{"z":{LONG_NUMBER},"a":[null,true,"\n",{{"m":[]}}],"big":100000000000000000001}}"#);
    let item = Item::from_plain_json(&plain).unwrap();
    assert_eq!(item["z"], Value::N(parse_number(LONG_NUMBER)));
    assert_eq!(item.to_plain_json(), plain);
    assert_eq!(serde_json::from_str::<Item>(&plain).unwrap(), item);
    assert_eq!(serde_json::from_reader::<_, Item>(plain.as_bytes()).unwrap(), item);
    assert_eq!(
        serde_json::from_str::<TestItem<Value>>(&format!(r#"{{"v":{LONG_NUMBER}}}"#)).unwrap().v,
        item["z"]
    );
    assert_eq!(Value::from_plain_json("\u{FEFF} 1E2\r\n").unwrap(), 100.into());
}

#[test]
fn plain_json_writes_sets_as_arrays_and_binary_as_base64() {
    let item =
        Item::from([("s", Value::Ns(vec![parse_number("0.5")])), ("b", Value::Bs(vec![b"hi".to_vec()]))]);
    assert_eq!(item.to_plain_json(), r#"{"s":[0.5],"b":["aGk="]}"#);
    assert_eq!(Json::try_from(item).unwrap(), json!({"s": [0.5], "b": ["aGk="]}));
}

#[test]
fn invalid_plain_json_is_rejected_with_path() {
    for invalid in ["01", "1.", "+1", ".5", "-", "1.e1", "nul", "True", "'a'", "NaN"] {
        assert_error(Item::from_plain_json(&format!(r#"{{"v":[{invalid}]}}"#)), Syntax, "v[0]");
    }
    assert_error(Item::from_plain_json(r#"{"v":1e126}"#), Number, "v");
    assert_error(Item::from_plain_json(r#"{"v":{"a":1,"a":2}}"#), Duplicate, "v.a");
    assert_error(Item::from_plain_json("[]"), Type, "");
    assert_error(Item::from_plain_json("{} 1"), Syntax, "");
}

#[test]
fn serde_json_value_conversion_is_exact_or_fails() {
    let expected = Item::from([("a", Value::L(vec![u64::MAX.into(), parse_number("0.1").into()]))]);
    let json = json!({"a": [u64::MAX, 0.1]});
    assert_eq!(Item::try_from(json.clone()).unwrap(), expected);
    assert_eq!(serde_json::from_value::<Item>(json).unwrap(), expected);
    assert_error(Item::try_from(json!({"a": {"": 1}})), Name, r#"a[""]"#);

    let long_number_result = Json::try_from(Value::N(parse_number(LONG_NUMBER)));
    if has_arbitrary_precision() {
        assert_eq!(
            Value::try_from(long_number_result.unwrap()).unwrap(),
            Value::N(parse_number(LONG_NUMBER))
        );
    } else {
        assert_error(long_number_result, Number, "");
    }
}

#[test]
fn other_formats_receive_plain_data_or_fail() {
    let item =
        Item::from([("n", Value::N(parse_number("-0.25"))), ("b", Value::B(vec![1])), ("z", Value::Null)]);
    let mut cbor = Vec::new();
    ciborium::into_writer(&item, &mut cbor).unwrap();
    assert_eq!(ciborium::from_reader::<Item, _>(&cbor[..]).unwrap(), item);

    assert_eq!(toml::from_str::<Item>("v = [1]").unwrap(), Item::from([("v", vec![Value::from(1)])]));
    let error = toml::to_string(&create_item(parse_number(LONG_NUMBER))).unwrap_err();
    assert!(error.to_string().contains("would round"), "{error}");
}

//! Interoperability with crates that wrap a serializer or a deserializer.

use dynojson::{ErrorKind, Item, Value, Wire};
use serde::Deserialize;

use crate::support::{TestItem, assert_error, create_item, parse_number};

const ALL_TYPES_ITEM: &str = r#"{"s":{"S":"a"},"n":{"N":"-0.5"},"b":{"B":"aGk="},"t":{"BOOL":true},"z":{"NULL":true},"m":{"M":{"l":{"L":[{"S":"a"}]}}},"ss":{"SS":["a"]},"ns":{"NS":["1","2.5"]},"bs":{"BS":["aGk="]}}"#;
const LONG_NUMBER_ITEM: &str = r#"{"v":{"N":"1.2345678901234567890123456789012345678"}}"#;

fn read_erased<T: for<'de> Deserialize<'de>>(text: &str) -> Result<T, erased_serde::Error> {
    let mut deserializer = dynojson::Deserializer::from_str(text);
    erased_serde::deserialize(&mut <dyn erased_serde::Deserializer>::erase(&mut deserializer))
}

#[test]
fn path_to_error_preserves_every_type() {
    for text in [ALL_TYPES_ITEM, LONG_NUMBER_ITEM] {
        let item: Item =
            serde_path_to_error::deserialize(&mut dynojson::Deserializer::from_str(text)).unwrap();
        let mut buffer = Vec::new();
        serde_path_to_error::serialize(&item, &mut dynojson::Serializer::new(&mut buffer)).unwrap();
        assert_eq!(buffer, text.as_bytes());
    }
}

#[test]
fn path_to_error_reports_same_path() {
    let mut deserializer = dynojson::Deserializer::from_str(r#"{"v":{"L":[{"N":"1"},{"S":"2"}]}}"#);
    let error = serde_path_to_error::deserialize::<_, TestItem<Vec<u8>>>(&mut deserializer).unwrap_err();
    assert_eq!(error.path().to_string(), "v[1]");
    assert_eq!(assert_error(Err::<(), _>(error.into_inner()), ErrorKind::Type, "v[1]").column(), Some(22));
}

#[test]
fn wire_supports_adapters_around_serde_json() {
    let item: Wire<Item> =
        serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(ALL_TYPES_ITEM)).unwrap();
    assert_eq!(serde_json::to_string(&item as &dyn erased_serde::Serialize).unwrap(), ALL_TYPES_ITEM);
    let mut json = serde_json::Deserializer::from_str(ALL_TYPES_ITEM);
    let erased = erased_serde::deserialize(&mut <dyn erased_serde::Deserializer>::erase(&mut json));
    assert_eq!(erased.ok(), Some(item));
}

#[test]
fn erased_serde_preserves_every_type() {
    let item: Item = read_erased(ALL_TYPES_ITEM).unwrap();
    assert_eq!(dynojson::to_string(&item as &dyn erased_serde::Serialize).unwrap(), ALL_TYPES_ITEM);
}

#[test]
fn erased_serde_does_not_round_numbers() {
    let item: Item = read_erased(LONG_NUMBER_ITEM).unwrap();
    assert_eq!(item["v"], Value::N(parse_number("1.2345678901234567890123456789012345678")));
    let error = dynojson::to_string(&item as &dyn erased_serde::Serialize).unwrap_err();
    assert!(error.to_string().contains("would round"), "{error}");
}

#[test]
fn erased_serde_preserves_validation() {
    let error = dynojson::to_string(&create_item([f32::NAN]) as &dyn erased_serde::Serialize).unwrap_err();
    assert!(error.to_string().contains("v[0]: DynamoDB cannot store the non-finite number NaN"), "{error}");
    let error = read_erased::<Item>(r#"{"v":{"N":"1"},"v":{"N":"2"}}"#).unwrap_err();
    assert!(error.to_string().contains("duplicate attribute name"), "{error}");
}

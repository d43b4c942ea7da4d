//! DynamoDB's recorded behaviour, from `../shared/vectors`.

use dynojson::{ErrorKind, Item, Number};
use dynojson_tests::load_test_vectors;
use serde_json::Value as Json;

fn parse_item(json: &Json) -> Item {
    dynojson::from_str(&json.to_string()).unwrap()
}

/// Sorts the members of every set, because DynamoDB does not preserve their order.
fn sort_sets(mut json: Json) -> Json {
    match &mut json {
        Json::Array(list) => list.iter_mut().for_each(|element| *element = sort_sets(element.take())),
        Json::Object(map) => {
            for (name, value) in map {
                match value {
                    Json::Array(set) if ["SS", "NS", "BS"].contains(&name.as_str()) => {
                        set.sort_by_key(Json::to_string)
                    }
                    _ => *value = sort_sets(value.take()),
                }
            }
        }
        _ => {}
    }
    json
}

#[test]
fn accepted_items_are_written_as_dynamodb_stores_them() {
    for case in load_test_vectors("items-accepted") {
        let name = &case["name"];
        let item: Item = dynojson::from_str(case["json"].as_str().unwrap())
            .unwrap_or_else(|error| panic!("{name}: {error}"));
        let written = serde_json::from_str(&dynojson::to_string(&item).unwrap()).unwrap();
        assert_eq!(sort_sets(written), sort_sets(case["stored"].clone()), "{name}");
    }
}

#[test]
fn rejected_items_fail_to_parse_or_to_serialize() {
    for case in load_test_vectors("items-refused") {
        let name = &case["name"];
        // A read accepts the tags that EMR writes. The tests of `dynojson check` cover this case.
        if name == "lower-case tag, as in an EMR file" {
            continue;
        }
        if let Ok(item) = dynojson::from_str::<Item>(case["json"].as_str().unwrap()) {
            assert!(dynojson::to_string(&item).is_err(), "{name}");
            assert!(dynojson::to_item(&item).is_err(), "{name}");
            assert!(dynojson::item_size(&item).is_err(), "{name}");
        }
    }
}

#[test]
fn item_sizes_match_dynamodb() {
    for case in load_test_vectors("item-sizes") {
        assert_eq!(
            dynojson::item_size(&parse_item(&case["item"])).unwrap(),
            case["bytes"],
            "{}",
            case["name"]
        );
    }
}

#[test]
fn stream_record_sizes_match_dynamodb() {
    for case in load_test_vectors("stream-sizes") {
        let record = &case["record"];
        let parts = ["Keys", "NewImage", "OldImage"].into_iter().filter_map(|part| record.get(part));
        let size: usize = parts.map(|part| dynojson::item_size(&parse_item(part)).unwrap()).sum();
        assert_eq!(size, record["SizeBytes"], "{record}");
    }
}

#[test]
fn number_parsing_and_normalization_match_dynamodb() {
    for case in load_test_vectors("number-forms") {
        let input = case["input"].as_str().unwrap();
        match (input.parse::<Number>(), case["refused"].as_str()) {
            (Ok(number), None) => assert_eq!(number.to_string(), case["normal"], "{input}"),
            (Err(error), Some(cause)) => {
                let expected_fragment = match cause {
                    "syntax" => "not a decimal",
                    "precision" => "significant digits",
                    _ => cause,
                };
                assert_eq!(error.kind(), ErrorKind::Number);
                assert!(error.message().contains(expected_fragment), "{input}: {error}");
            }
            (result, cause) => panic!("{input}: {result:?}, but DynamoDB's rejection cause is {cause:?}"),
        }
    }
}

#[test]
fn number_sizes_match_dynamodb() {
    for case in load_test_vectors("number-sizes") {
        let number: Number = case["number"].as_str().unwrap().parse().unwrap();
        assert_eq!(number.size(), case["bytes"], "{number}");
        assert_eq!(dynojson::item_size(&Item::from([("n", number)])).unwrap() - 1, case["bytes"], "{number}");
    }
}

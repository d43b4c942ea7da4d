//! Differential tests against the emulator: round trips of generated items, and validation limits.

use aws_sdk_dynamodb::error::ProvideErrorMetadata;
use aws_sdk_dynamodb::primitives::Blob;
use aws_sdk_dynamodb::types::AttributeValue;
use dynojson::sdk::{self, Attributes};
use dynojson::{Dyno, Item, Number, Value};
use proptest::collection::{btree_map, btree_set, vec};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::fixtures::create_shop_table;

fn arbitrary_string(min_length: usize) -> impl Strategy<Value = String> {
    vec(any::<char>(), min_length..8).prop_map(String::from_iter)
}

fn arbitrary_value() -> impl Strategy<Value = Value> {
    let max_mantissa = 10_i128.pow(38) - 1;
    let number = move || {
        (-max_mantissa..=max_mantissa, 0..38_u32, -130..=88).prop_map(
            |(mantissa, dropped_digits, exponent)| {
                format!("{}e{exponent}", mantissa / 10_i128.pow(dropped_digits)).parse::<Number>().unwrap()
            },
        )
    };
    let bytes = || vec(any::<u8>(), 0..8);
    let leaf = prop_oneof![
        arbitrary_string(0).prop_map(Value::S),
        number().prop_map(Value::N),
        bytes().prop_map(Value::B),
        any::<bool>().prop_map(Value::Bool),
        Just(Value::Null),
        btree_set(arbitrary_string(0), 1..4).prop_map(|set| Value::Ss(Vec::from_iter(set))),
        btree_set(number(), 1..4).prop_map(|set| Value::Ns(Vec::from_iter(set))),
        btree_set(bytes(), 1..4).prop_map(|set| Value::Bs(Vec::from_iter(set))),
    ];
    leaf.prop_recursive(4, 24, 4, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::L),
            btree_map(arbitrary_string(1), inner, 0..4).prop_map(|map| Value::M(Item::from_iter(map))),
        ]
    })
}

#[tokio::test]
async fn generated_items_round_trip_through_emulator() {
    let table = create_shop_table().await;
    let mut runner = TestRunner::deterministic();
    let attributes = btree_map(arbitrary_string(1), arbitrary_value(), 0..6);
    let generate_item = |index| {
        let mut item = Item::from_iter(attributes.new_tree(&mut runner).unwrap().current());
        item.extend([("pk", "all".to_owned()), ("sk", format!("{index:03}"))]);
        item
    };
    let items: Vec<_> = (0..300).map(generate_item).collect();

    let (written_by_table, written_by_sdk) = items.split_at(250);
    table.batch().put_all(written_by_table).await.unwrap();
    for item in sdk::to_items(written_by_sdk).unwrap() {
        table.client().put_item().table_name("shop").set_item(Some(item)).send().await.unwrap();
    }
    assert_eq!(table.scan::<Item>().await.unwrap(), items);
    let sdk_output = table.client().scan().table_name("shop").send().await.unwrap();
    assert_eq!(sdk::from_items::<Item>(sdk_output.items()).unwrap(), items);
}

#[tokio::test]
async fn validation_limits_match_emulator() {
    #[derive(Dyno)]
    struct Row {
        #[dyno(partition_key)]
        pk: String,
        #[dyno(sort_key)]
        sk: String,
        #[dyno(index(gsi1, partition_key))]
        gsi1pk: Option<String>,
        #[dyno(rest)]
        rest: Item,
    }

    let create_string = |len| AttributeValue::S("x".repeat(len));
    let number = |text: &str| AttributeValue::N(text.into());
    let create_nested_list =
        |depth| (0..depth).fold(AttributeValue::Bool(true), |inner, _| AttributeValue::L(vec![inner]));
    let create_number_set =
        |texts: &[&str]| AttributeValue::Ns(texts.iter().map(|&text| text.into()).collect());
    let create_binary_set =
        |bytes: &[u8]| AttributeValue::Bs(bytes.iter().map(|&byte| Blob::new([byte])).collect());
    let create_map = |name: &str| AttributeValue::M([(name.to_owned(), AttributeValue::Null(true))].into());
    // Each case is an attribute name, a valid value at a limit, and an invalid value just beyond it.
    let boundaries = [
        ("v", create_string(409_593), create_string(409_594)),
        ("v", create_nested_list(31), create_nested_list(32)),
        ("v", number(&"9".repeat(38)), number(&"9".repeat(39))),
        ("v", number("9e125"), number("1e126")),
        ("v", number("1e-130"), number("9e-131")),
        ("v", number("0"), number("NaN")),
        ("v", AttributeValue::Ss(vec![String::new()]), AttributeValue::Ss(vec![])),
        ("v", create_number_set(&["1", "10"]), create_number_set(&["1", "1.0"])),
        ("v", create_binary_set(&[1, 2]), create_binary_set(&[1, 1])),
        ("v", AttributeValue::Null(true), AttributeValue::Null(false)),
        ("v", create_map(" "), create_map("")),
        ("pk", create_string(1), create_string(0)),
        ("pk", create_string(2048), create_string(2049)),
        ("sk", create_string(1024), create_string(1025)),
        ("gsi1pk", create_string(1), create_string(0)),
    ];

    let table = create_shop_table().await;
    for (index, (name, accepted, rejected)) in boundaries.into_iter().enumerate() {
        for (value, is_valid) in [(accepted, true), (rejected, false)] {
            let item: Attributes = [("pk", create_string(1)), ("sk", create_string(1)), (name, value)]
                .map(|(name, value)| (name.to_owned(), value))
                .into();
            let dynojson_result = sdk::from_item::<Row>(&item).and_then(|row| dynojson::to_string(&row));
            let emulator_result =
                table.client().put_item().table_name("shop").set_item(Some(item)).send().await;
            let error_code = emulator_result.as_ref().err().and_then(|error| error.code());
            assert_eq!(
                (dynojson_result.is_ok(), error_code),
                (is_valid, (!is_valid).then_some("ValidationException")),
                "boundary {index}"
            );
        }
    }
}

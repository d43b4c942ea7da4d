//! Tests of `infer`. Its expected outputs for the fixtures are also compiled, as modules.

#[rustfmt::skip]
#[allow(missing_docs)]
#[path = "fixtures/awkward.rs"]
mod awkward;

#[rustfmt::skip]
#[allow(missing_docs)]
#[path = "fixtures/entities_by_key.rs"]
mod entities_by_key;

#[rustfmt::skip]
#[allow(missing_docs)]
#[path = "fixtures/entities_by_tag.rs"]
mod entities_by_tag;

use dynojson::Item;

use crate::run_with_stdin;

const ITEMS: &str = include_str!("fixtures/awkward.json");

#[test]
fn inferred_types_compile_and_round_trip_the_items() {
    assert_eq!(run_with_stdin("infer", ITEMS).expect_success(), include_str!("fixtures/awkward.rs"));
    for line in ITEMS.lines() {
        let record: awkward::Record = dynojson::from_str(line).unwrap();
        assert_eq!(dynojson::to_item(&record).unwrap(), dynojson::from_str::<Item>(line).unwrap());
    }
}

#[test]
fn map_with_dynamic_keys_is_inferred_as_btree_map() {
    let input: String = (0..200).map(|n| format!("{{\"stock\":{{\"sku{n}\":{n}}}}}\n")).collect();
    let code = run_with_stdin("infer --plain --name shelf", input).expect_success();
    assert!(code.ends_with("pub struct Shelf {\n    pub stock: BTreeMap<String, i64>,\n}\n"), "{code}");
}

#[test]
fn infer_rejects_empty_input() {
    run_with_stdin("infer", "[]").assert_error("no items");
}

const ENTITIES: &str = include_str!("fixtures/entities.json");

/// Asserts that `T` reads each line of `ENTITIES` as the right variant, and writes it back unchanged.
fn assert_entities_round_trip<T: serde::Serialize + serde::de::DeserializeOwned + std::fmt::Debug>() {
    for (line, variant) in ENTITIES.lines().zip(["Order", "Order", "User", "User", "Team"]) {
        let entity: T = dynojson::from_str(line).unwrap();
        assert!(format!("{entity:?}").starts_with(variant), "{entity:?}");
        assert_eq!(dynojson::to_item(&entity).unwrap(), dynojson::from_str::<Item>(line).unwrap());
    }
}

#[test]
fn by_tag_attribute_generates_tagged_enum() {
    assert_eq!(
        run_with_stdin("infer --by type", ENTITIES).expect_success(),
        include_str!("fixtures/entities_by_tag.rs")
    );
    assert_entities_round_trip::<entities_by_tag::Record>();
}

#[test]
fn by_key_attribute_generates_enum_that_checks_the_prefix() {
    assert_eq!(
        run_with_stdin("infer --by pk", ENTITIES).expect_success(),
        include_str!("fixtures/entities_by_key.rs")
    );
    assert_entities_round_trip::<entities_by_key::Record>();
}

#[test]
fn by_rejects_missing_or_numeric_attribute() {
    run_with_stdin("infer --by kind", ENTITIES).assert_error("1:1: kind: the attribute of `--by` is missing");
    run_with_stdin("infer --by total", ENTITIES).assert_error("1:1: total: expected S, found N");
}

//! `DryRun`, which reports how stored items would change in a round trip through a type.

use std::collections::BTreeSet;

use dynojson::envelope::{DryRun, Finding};
use dynojson::{Dyno, Item, Value};

use super::*;

#[derive(Dyno)]
struct Shelf {
    #[dyno(rename = "n", max_len = 4)]
    name: String,
    #[dyno(set)]
    tags: BTreeSet<String>,
    weight: Option<f64>,
    stock: Option<Vec<Stock>>,
}

fn parse_item(text: &str) -> Item {
    dynojson::from_str(text).unwrap()
}

#[test]
fn check_reports_exactly_the_differences() {
    let cases: [(_, &[_]); 6] = [
        (r#"{"tags":{"SS":["b","a"]},"n":{"S":"top"},"weight":{"N":"1.50"}}"#, &[]),
        (r#"{"name":{"S":"top"}}"#, &["name: S is dropped", "n: S is added"]),
        (
            r#"{"n":{"S":"top"},"tags":{"L":[{"S":"a"}]},"weight":{"NULL":true}}"#,
            &["tags: L becomes SS", "weight: NULL is dropped"],
        ),
        (r#"{"n":{"S":"top"},"weight":{"N":"0.12345678901234567890123"}}"#, &["weight: N changes its value"]),
        (
            r#"{"n":{"S":"top"},"stock":{"L":[{"M":{"id":{"S":"a"},"left":{"N":"1"},"bin":{"N":"2"}}}]}}"#,
            &["stock[0].bin: N is dropped"],
        ),
        (r#"{"n":{"N":"1"}}"#, &["n: cannot be read: expected S, found N"]),
    ];
    for (stored, expected) in cases {
        let mut dry_run = DryRun::<Shelf>::new();
        assert_eq!(
            dry_run.check(&parse_item(stored)).iter().map(Finding::to_string).collect::<Vec<_>>(),
            expected
        );
        assert_eq!(dry_run.is_clean(), expected.is_empty());
    }
    let findings = DryRun::<Shelf>::new().check(&Item::from([("n", "bottom")]));
    assert!(matches!(&findings[..], [Finding::Unwritable(error)] if error.path().to_string() == "n"));
}

#[test]
fn summary_aggregates_list_elements() {
    let element = Value::M(Item::from([("id", Value::from("a")), ("left", 1.into()), ("bin", 2.into())]));
    let mut dry_run = DryRun::<Shelf>::new();
    dry_run.check(&Item::from([("n", "top")]));
    dry_run.check(&Item::from([("n", Value::from("top")), ("stock", vec![element; 3].into())]));
    assert_eq!(
        dry_run.to_string(),
        "1 of 2 items round-trip unchanged\n        3  stock[*].bin: N is dropped"
    );
}

#[test]
fn summary_length_is_limited() {
    let mut dry_run = DryRun::<Shelf>::new();
    for index in 0..1500 {
        assert_eq!(dry_run.check(&Item::from([("n", "top"), (&format!("a{index}"), "")])).len(), 1);
    }
    assert_eq!(dry_run.to_string().lines().skip(1001).collect::<Vec<_>>(), ["      500  other findings"]);
}

//! Applies the advice that `size` prints to a derived struct, and compares the prediction with `item_size`.

use dynojson::Dyno;

use crate::run_with_stdin;
use crate::tickets::generate_tickets;

/// The dictionary is the output of the printed `train-dictionary` command for `generate_tickets(1, 1000)`.
#[derive(Dyno)]
#[dyno(partition_key(pk = "TENANT#{tenant}"))]
#[dyno(sort_key(sk = "TICKET#{ticket_number:06}"))]
pub struct Ticket {
    #[dyno(binary, rename = "as2s")]
    assignee: uuid::Uuid,
    #[dyno(rename = "cr6a")]
    closed_reason: Option<String>,
    #[dyno(epoch_millis, rename = "ca5i")]
    created_at: jiff::Timestamp,
    #[dyno(compress(dictionaries("fixtures/details.dict")), rename = "de5g")]
    details: Details,
    #[dyno(skip_default, rename = "ie4p")]
    is_escalated: bool,
    #[dyno(key_only)]
    tenant: String,
    #[dyno(key_only)]
    ticket_number: u32,
}

#[derive(Dyno)]
struct Details {
    browser: String,
    referrer: Option<String>,
    retries: u8,
    summary: String,
}

/// Reads the plain JSON `lines` as they are stored before the migration, and returns their new total size.
fn compute_migrated_size(lines: &str) -> f64 {
    let compute_size = |line: &str| {
        let ticket: Ticket = dynojson::from_item(dynojson::Item::from_plain_json(line).unwrap()).unwrap();
        dynojson::item_size(&ticket).unwrap() as f64
    };
    lines.lines().map(compute_size).sum()
}

#[test]
fn ticket_has_exactly_the_printed_attributes() {
    let source = include_str!("derived_advice.rs").replace("fixtures/", "");
    let declaration =
        &source[source.find("#[derive(Dyno)]").unwrap()..source.find("struct Details").unwrap()];
    let text = run_with_stdin("size --plain", generate_tickets(1, 1000)).expect_success();
    let printed_lines: Vec<_> = text.lines().filter(|line| line.starts_with("#[dyno(")).collect();
    for line in &printed_lines {
        let (attribute, comment) = line.split_once(" // ").unwrap();
        let expected = match comment.split(',').next().unwrap() {
            "on the type" => format!("\n{attribute}\n"),
            field_name => format!("    {attribute}\n    {field_name}: "),
        };
        assert!(declaration.contains(&expected), "{line}");
    }
    assert_eq!(printed_lines.len(), declaration.matches("#[dyno(").count(), "{text}");
}

#[test]
fn prediction_is_within_two_percent_of_item_size() {
    let tickets = generate_tickets(1, 1000);
    let report = run_with_stdin("size --plain --json", &tickets).expect_json();
    let advice = &report["advice"];
    let predicted_average = advice["average_item_after"]["bytes"].as_f64().unwrap();
    for (description, predicted, actual) in [
        ("the input", advice["predicted_input_bytes"].as_f64().unwrap(), compute_migrated_size(&tickets)),
        ("other items", predicted_average * 1000.0, compute_migrated_size(&generate_tickets(2, 1000))),
    ] {
        println!(
            "{description}: predicted {predicted:.0} bytes, actual {actual}, before {}",
            report["bytes"]
        );
        assert!((predicted / actual - 1.0).abs() < 0.02, "{description}: {predicted} against {actual}");
    }
}

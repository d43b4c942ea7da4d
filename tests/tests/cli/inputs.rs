//! Runs every command on the files in `envelope/inputs`, which the library's tests read too.

use serde_json::json;

use crate::{CommandOutput, TestDirectory, run_with_stdin};

const INPUTS_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/envelope/inputs");
const ALL_COMMANDS: [&str; 6] = ["decode", "convert", "size", "check", "infer", "encode"];

fn run_on_file(arguments: &str, name: &str) -> CommandOutput {
    let directory = TestDirectory::new();
    let output = directory.build_command(arguments).arg(format!("{INPUTS_DIRECTORY}/{name}")).output();
    CommandOutput::from(output.unwrap())
}

/// Asserts that the commands that read DynamoDB JSON find exactly the item `stored` in the file `name`.
#[track_caller]
fn assert_single_item(name: &str, stored: &str) {
    assert_eq!(run_on_file("convert", name).expect_success().trim_end(), stored, "{name}");
    assert_eq!(run_on_file("size --json", name).expect_json()["items"], 1, "{name}");
    assert!(run_on_file("infer", name).expect_success().contains("pub id: String"), "{name}");
}

#[test]
fn wrapped_change_record_is_one_insert() {
    for name in [
        "kinesis-get-records.json",
        "pipes-kinesis-batch.json",
        "firehose-transform-event.json",
        "sqs-body.json",
        "python-str-time.json",
    ] {
        let change = run_on_file("decode", name).expect_json();
        assert_eq!((&change["eventName"], &change["NewImage"]), (&json!("INSERT"), &json!({"id": "a"})));
        assert_single_item(name, r#"{"id":{"S":"a"}}"#);
        run_on_file("check --partition-key id", name).expect_success();
        run_on_file("encode", name).assert_error("this is DynamoDB JSON");
    }
    assert_eq!(
        run_on_file("decode", "python-str-time.json").expect_json()["timeMicros"],
        1_700_000_000_000_000_u64
    );
}

#[test]
fn records_are_read_from_sns_and_eventbridge_messages() {
    let record = json!({"eventName": "REMOVE", "dynamodb": {"Keys": {"id": {"N": "1"}}}});
    let event = json!({"version": "0", "detail-type": "change", "detail": record});
    let notification = json!({"Type": "Notification", "Message": event.to_string()});
    for (input, record_count) in [
        (event.clone(), 1),
        (notification.clone(), 1),
        (json!({"Records": [{"EventSource": "aws:sns", "Sns": notification}]}), 1),
        (json!({"Messages": [{"MessageId": "m", "Body": notification.to_string()}]}), 1),
        (json!([{"messageId": "m", "body": json!({"Records": [record, record]}).to_string()}]), 2),
    ] {
        let expected = "{\"eventName\":\"REMOVE\",\"Keys\":{\"id\":1}}\n".repeat(record_count);
        assert_eq!(run_with_stdin("decode", input.to_string()).expect_success(), expected, "{input}");
    }
}

#[test]
fn tags_of_other_services_are_read_but_reported_by_check() {
    for (name, plain, stored, location) in [
        (
            "step-functions-bool.json",
            json!({"id": "a", "on": true}),
            r#"{"id":{"S":"a"},"on":{"BOOL":true}}"#,
            "1:43: on",
        ),
        (
            "emr-lower-case-tags.json",
            json!({"id": "a", "n": 1, "t": ["x"], "z": null, "f": true}),
            r#"{"id":{"S":"a"},"n":{"N":"1"},"t":{"SS":["x"]},"z":{"NULL":true},"f":{"BOOL":true}}"#,
            "1:8: id",
        ),
    ] {
        assert_eq!(run_on_file("decode", name).expect_json(), plain);
        assert_single_item(name, stored);
        let output = run_on_file("check", name);
        output.assert_error("1 of 1 item rejected");
        assert!(output.stdout.contains(&format!("{location}: DynamoDB requires the type tag")), "{output:?}");
    }
}

#[test]
fn response_model_and_dump_contain_one_item() {
    for name in [
        "workbench-extra-member.json",
        "search-vectors-response.json",
        "dynamodump",
        "batch-get-unprocessed.json",
    ] {
        let output = run_on_file("decode", name);
        assert_eq!(output.stderr.contains("partial"), name == "batch-get-unprocessed.json", "{output:?}");
        assert_eq!(output.expect_json(), json!({"id": "a"}));
        assert_single_item(name, r#"{"id":{"S":"a"}}"#);
        run_on_file("check", name).expect_success();
        run_on_file("encode", name).assert_error("this is DynamoDB JSON");
    }
}

#[test]
fn every_command_reports_invalid_value_or_unsupported_format() {
    for (name, expected_fragments) in [
        ("unquoted-number.json", [":1:26: n: ", "a number in quotes"]),
        ("console.csv", ["CSV", "aws dynamodb scan"]),
        ("export.ion", ["Amazon Ion", "DYNAMODB_JSON"]),
        ("cloudtrail.json", ["CloudTrail", "DynamoDB Streams"]),
    ] {
        for command in ALL_COMMANDS {
            let output = run_on_file(command, name);
            let printed = output.stdout + &output.stderr;
            assert_eq!(output.exit_code, 1, "{command} {name}");
            assert!(
                expected_fragments.iter().all(|fragment| printed.contains(fragment)),
                "{command}: {printed}"
            );
        }
    }
}

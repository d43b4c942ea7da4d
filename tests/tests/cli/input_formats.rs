//! Tests of input format detection across envelopes, whitespace, encodings and compression.

use crate::{TestDirectory, compress_gzip, encode_utf16, run_with_stdin};

const ITEM_A: &str = r#"{"id":{"S":"é"}}"#;
const ITEM_B: &str = r#"{"id":{"N":"2"}}"#;
const DECODED: &str = "{\"id\":\"é\"}\n{\"id\":2}\n";

fn fill_template(template: &str) -> String {
    template.replace("<A>", ITEM_A).replace("<B>", ITEM_B)
}

#[test]
fn decode_extracts_items_from_every_envelope() {
    for template in [
        "<A>\n<B>",
        "<A><B>\n",
        "[<A>,<B>]",
        "{\"Item\":<A>}\n{\"Item\":<B>}\n",
        "{\"Item\":<A>,\"ConsumedCapacity\":{\"CapacityUnits\":1}}\n{\"Attributes\":<B>}\n",
        r#"{"Count":2,"Items":[<A>,<B>],"LastEvaluatedKey":<B>,"ConsumedCapacity":null,"NextToken":"x"}"#,
        r#"{"Items":[<A>],"FromTheFuture":1} {"Items":[],"Count":0} {"Items":[<B>]}"#,
        r#"{"Responses":{"one":[<A>],"Item":[<B>]},"UnprocessedKeys":{"one":{"Keys":[<B>]}}}"#,
        r#"{"Responses":[{"Item":<A>},{},{"Item":<B>}]}"#,
        r#"{"none":[],"one":[{"DeleteRequest":{"Key":<B>}},{"PutRequest":{"Item":<A>}}],"two":[{"PutRequest":{"Item":<B>}}]}"#,
        r#"{"RequestItems":{"Items":[{"PutRequest":{"Item":<A>}},{"PutRequest":{"Item":<B>}}]}}"#,
        r#"[{"Put":{"TableName":"t","Item":<A>}},{"Update":{"Key":<A>}},{"Put":{"Item":<B>}}]"#,
        r#"[{"M":<A>},{"M":<B>}]"#,
        r#"{"SearchResults":[{"Score":0.5,"Item":<A>},{"Item":<B>}]}"#,
        r#"{"New":1,"Responses":{"none":[],"one":[<A>]}} {"Items":[<B>],"stats":{"n":1},"Messages":[{"a":1}]}"#,
        r#"{"New":1,"RequestItems":{"t":[{"PutRequest":{"Item":<A>}}]}} {"Items":[],"Count":0,"New":1} <B>"#,
        r#"{"Table":{"TableName":"t"}} <A> <B>"#,
        r#"{"ModelName":"m","DataModel":[{"TableData":[<A>],"TableFacets":[{"TableData":[<B>]},{}]}]}"#,
    ] {
        let compact = fill_template(template);
        let with_whitespace = compact.replace(',', " ,\n\n\t").replace(':', " : ").replace('{', "\n{\n");
        for input in [
            compact.clone().into(),
            format!("\u{FEFF}{with_whitespace}").into(),
            encode_utf16(&with_whitespace),
            encode_utf16(&with_whitespace)[2..].to_vec(),
            compact.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            compress_gzip(&compact),
        ] {
            assert_eq!(run_with_stdin("decode", input).expect_success(), DECODED, "{template}");
        }
    }
}

#[test]
fn attribute_names_may_equal_envelope_members_and_type_tags() {
    for (stored, plain) in [
        (r#"{"Item":{"S":"a"}}"#, r#"{"Item":"a"}"#),
        (r#"{"Item":{"M":{"S":{"S":"a"}}}}"#, r#"{"Item":{"S":"a"}}"#),
        (r#"{"Item":{"M":{}}}"#, r#"{"Item":{}}"#),
        (r#"{"Item":{"N":null,"S":"a"}}"#, r#"{"Item":"a"}"#),
        (r#"{"Items":{"L":[]},"Count":{"N":"0"}}"#, r#"{"Items":[],"Count":0}"#),
        (r#"{"Records":{"L":[{"M":{"N":{"N":"1"}}}]}}"#, r#"{"Records":[{"N":1}]}"#),
        (
            r#"{"Keys":{"M":{}},"NewImage":{"M":{}},"dynamodb":{"M":{}}}"#,
            r#"{"Keys":{},"NewImage":{},"dynamodb":{}}"#,
        ),
        (r#"{"S":{"S":"a"}}"#, r#"{"S":"a"}"#),
        (r#"{"M":{"S":"a"}}"#, r#"{"M":"a"}"#),
        (r#"{"M":{"M":{}}}"#, r#"{"M":{}}"#),
        (r#"{"M":{"M":{"M":{"M":{}}}}}"#, r#"{"M":{"M":{}}}"#),
    ] {
        let input = format!("{stored}\n{{\"Item\":{stored}}}\n[{stored}]");
        assert_eq!(
            run_with_stdin("decode", input).expect_success(),
            format!("{plain}\n").repeat(3),
            "{stored}"
        );
    }
    for (plain, stored) in [
        (r#"{"Items":[{}],"id":1}"#, r#"{"Items":{"L":[{"M":{}}]},"id":{"N":"1"}}"#),
        (r#"{"ScannedCount":1}"#, r#"{"ScannedCount":{"N":"1"}}"#),
        (r#"{"Item":"a","Count":1}"#, r#"{"Item":{"S":"a"},"Count":{"N":"1"}}"#),
        (
            r#"{"size":{"S":"a"},"id":1,"b":2}"#,
            r#"{"size":{"M":{"S":{"S":"a"}}},"id":{"N":"1"},"b":{"N":"2"}}"#,
        ),
        (r#"{"size":{"s":"small"}}"#, r#"{"size":{"M":{"s":{"S":"small"}}}}"#),
        (r#"{"size":{"S":1,"M":2}}"#, r#"{"size":{"M":{"S":{"N":"1"},"M":{"N":"2"}}}}"#),
        (r#"{"M":{"a":1}}"#, r#"{"M":{"M":{"a":{"N":"1"}}}}"#),
        (r#"{"records":[{}]}"#, r#"{"records":{"L":[{"M":{}}]}}"#),
        (r#"{"data":"e30=","body":"{}"}"#, r#"{"data":{"S":"e30="},"body":{"S":"{}"}}"#),
    ] {
        assert_eq!(
            run_with_stdin("encode", format!("{plain}\n[{plain}]")).expect_success(),
            format!("{stored}\n").repeat(2)
        );
    }
}

#[test]
fn ambiguous_input_error_suggests_top_option() {
    let input = "{\"Item\":{\"a\":1}}\n";
    run_with_stdin("encode", input).assert_error("`--top envelope`");
    run_with_stdin("encode", r#"{"Item":{"a":1},"TableName":"t"}"#).assert_error("`--top item`");
    assert_eq!(
        run_with_stdin("encode --top item", input).expect_success(),
        "{\"Item\":{\"M\":{\"a\":{\"N\":\"1\"}}}}\n"
    );
    assert_eq!(run_with_stdin("encode --top envelope", input).expect_success(), "{\"a\":{\"N\":\"1\"}}\n");
    assert_eq!(
        run_with_stdin("encode", r#"{"Items":[{"a":1}],"ScannedCount":1}"#).expect_success(),
        "{\"a\":{\"N\":\"1\"}}\n"
    );
}

#[test]
fn wrong_json_format_error_suggests_correct_command() {
    run_with_stdin("decode", r#"{"id":1}"#).assert_error("use `encode`");
    run_with_stdin("size", r#"[{"id":"a"}]"#).assert_error("`--plain`");
    for template in ["<A>\n", "{\"Item\":<A>}\n", r#"{"Items":[<A>]}"#] {
        run_with_stdin("encode", fill_template(template)).assert_error("use `decode`");
    }
    assert_eq!(
        run_with_stdin("encode --top item", ITEM_B).expect_success(),
        "{\"id\":{\"M\":{\"N\":{\"S\":\"2\"}}}}\n"
    );
}

#[test]
fn encode_never_wraps_dynamodb_json_and_no_hint_suggests_it() {
    for template in [
        r#"{"id":{"S":"a"},"n":5}"#,
        r#"{"n":5,"id":{"S":"a"}}"#,
        r#"{"n":{"N":5}}"#,
        r#"{"id":{"S":"a"},"on":{"Bool":true},"x":{}}"#,
        r#"{"status":200,"rows":[<A>,<B>]}"#,
        r#"{"id":"1","result":{"row":<A>}}"#,
    ] {
        for input in [fill_template(template) + "\n", format!("[{}]", fill_template(template))] {
            for arguments in ["encode", "decode", "size --plain", "convert"] {
                let output = run_with_stdin(arguments, &input);
                output.assert_error("<stdin>:1:");
                let has_wrong_hint = output.stderr.contains("`encode`") || output.stderr.contains("--top");
                assert!(!has_wrong_hint && output.stdout.is_empty(), "{arguments}: {input}: {output:?}");
            }
        }
    }
}

#[test]
fn no_hint_turns_a_dump_into_one_item() {
    for template in
        [r#"{"Items":[<A>]}"#, r#"{"Items":[{"id":1}]}"#, r#"{"Items":[{"id":1}],"ScannedCount":1,"x":1}"#]
    {
        let output = run_with_stdin("encode", fill_template(template));
        assert!(output.exit_code == 1 && !output.stderr.contains("--top item"), "{output:?}");
    }
    let page = r#"{"Items":[{"id":2}],"Count":1}"#;
    assert_eq!(run_with_stdin("encode", page).expect_success(), format!("{ITEM_B}\n"));
}

#[test]
fn decode_preserves_event_name_keys_and_images_of_changes() {
    let record = fill_template(
        r#"{"eventName":"MODIFY","dynamodb":{"Keys":<B>,"NewImage":<A>,"OldImage":<B>,"SequenceNumber":"7"}}"#,
    );
    let decoded = r#"{"eventName":"MODIFY","SequenceNumber":"7","Keys":{"id":2},"OldImage":{"id":2},"NewImage":{"id":"é"}}"#;
    let input = format!("{{\"Records\":[{record}]}}\n[{record}]\n{record}{record}");
    assert_eq!(run_with_stdin("decode", &input).expect_success(), format!("{decoded}\n").repeat(4));
    assert_eq!(run_with_stdin("size --json", &input).expect_json()["bytes"], 4 * 4);

    let deletion =
        fill_template(r#"{"Metadata":{"WriteTimestampMicros":{"N":"1700000000000001"}},"Keys":<B>}"#);
    let decoded = "{\"eventName\":\"REMOVE\",\"timeMicros\":1700000000000001,\"Keys\":{\"id\":2}}\n";
    assert_eq!(run_with_stdin("decode", &deletion).expect_success(), decoded);
    TestDirectory::with_files(&[("map", b"{}")])
        .run_with_stdin("rename --key-map map", deletion)
        .assert_error("expected an item, found a change record");
}

#[test]
fn export_directory_is_validated_against_its_manifest() {
    let data = compress_gzip(&fill_template("{\"Item\":<A>}\n{\"Item\":<B>}\n"));
    let decode_export = |count: u32, data: &[u8]| {
        let manifest = format!(r#"{{"itemCount":{count},"dataFileS3Key":"x/data/a.json.gz"}}"#);
        TestDirectory::with_files(&[
            ("x/manifest-files.json", manifest.as_bytes()),
            ("x/data/a.json.gz", data),
        ])
        .run_command("decode x")
    };
    assert_eq!(decode_export(2, &data).expect_success(), DECODED);
    decode_export(3, &data).assert_error("the manifest lists 3 items");
    decode_export(2, &data[..data.len() - 4]).assert_error("truncated");
    decode_export(0, &[]).assert_error("truncated");
}

/// The input is several megabytes, so that items cross buffer boundaries and batches finish out of order.
#[test]
fn large_input_preserves_order_and_line_numbers() {
    const ITEM_COUNT: usize = 12_000;
    let build_padding =
        |n: usize| format!(r#"\"}}]{}\\"#, "x".repeat(if n == 7 { 300_000 } else { n % 400 }));
    let items: Vec<_> = (0..ITEM_COUNT)
        .map(|n| format!(r#"{{"n":{{"N":"{n}"}},"p":{{"S":"{}"}}}}"#, build_padding(n)))
        .collect();
    let plain: String =
        (0..ITEM_COUNT).map(|n| format!("{{\"n\":{n},\"p\":\"{}\"}}\n", build_padding(n))).collect();
    let last_number = format!(r#""N":"{}""#, ITEM_COUNT - 1);
    for (input, last_line) in [
        (items.join("\n"), ITEM_COUNT),
        (items.concat(), 1),
        (format!("{{\"Items\":[\n{}\n],\"Count\":{ITEM_COUNT}}}", items.join(",\n")), ITEM_COUNT + 1),
    ] {
        for threads in [1, 5] {
            assert!(run_with_stdin(&format!("decode --threads {threads}"), &input).expect_success() == plain);
        }
        run_with_stdin("decode", input.replace(&last_number, r#""N":"x""#))
            .assert_error(&format!("<stdin>:{last_line}:"));
    }
    let page = format!("{{\"Items\":[{}]", plain.trim_end().replace('\n', ","));
    assert!(run_with_stdin("encode", format!("{page}}}")).expect_success() == items.join("\n") + "\n");
    run_with_stdin("encode", format!("{page},\"id\":1}}")).assert_error("--top envelope");
}

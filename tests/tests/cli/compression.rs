//! Tests of `train-dictionary`, and of `decode` and `size` on compressed attributes.

use dynojson::{Dyno, Item, Value};
use serde_json::json;

use crate::tickets::generate_tickets;
use crate::{TestDirectory, run_with_stdin};

const DICTIONARY: &[u8] = include_bytes!("fixtures/details.dict");

#[derive(Dyno, Default)]
struct Page {
    id: u32,
    #[dyno(compress)]
    text: String,
    #[dyno(binary, compress)]
    bytes: Vec<u8>,
    #[dyno(compress)]
    notes: Vec<Note>,
}

#[derive(Dyno)]
struct Note {
    #[dyno(compress(dictionaries("fixtures/details.dict")))]
    body: String,
}

/// The id is the second field of the header, as RFC 8878 specifies.
fn read_dictionary_id(file: &[u8]) -> u32 {
    u32::from_le_bytes(file[4..8].try_into().unwrap())
}

fn format_line(item: &impl serde::Serialize) -> String {
    dynojson::to_string(item).unwrap() + "\n"
}

fn create_text_page(id: u32, len: usize) -> Page {
    Page { id, text: "a".repeat(len), ..Page::default() }
}

fn create_nested_page() -> Page {
    Page { notes: (0..20).map(|_| Note { body: "b".repeat(200) }).collect(), ..Page::default() }
}

#[test]
fn decode_expands_compressed_attributes() {
    let marker = vec![0x5D, 0x2A, 0x4D, 0x18, 1, 0, 0, 0, b'S'];
    let line = format_line(&Page { text: "é\n".repeat(100), bytes: marker, ..create_nested_page() });
    assert!(line.len() < 400);
    let notes = vec![json!({"body": "b".repeat(200)}); 20];
    let expected = json!({"id": 0, "text": "é\n".repeat(100), "bytes": "XSpNGAEAAABT", "notes": notes});
    let directory = TestDirectory::with_files(&[("d", DICTIONARY), ("map", br#"{"lines":"notes"}"#)]);
    let run_decode = |options: &str, input: &str| {
        directory.run_with_stdin(&format!("decode --dictionary d{options}"), input)
    };
    for input in [line.clone(), format!(r#"{{"Items":[{line}]}}"#), line.replace("XSp", r"\u0058Sp")] {
        assert_eq!(run_decode("", &input).expect_json(), expected);
    }
    let record =
        format!(r#"{{"eventName":"INSERT","dynamodb":{{"Keys":{{"id":{{"N":"0"}}}},"NewImage":{line}}}}}"#);
    assert_eq!(run_decode("", &record).expect_json()["NewImage"], expected);
    assert_eq!(run_decode(" --key-map map", &line).expect_json()["lines"], expected["notes"]);

    let kept = run_with_stdin("decode --keep-compressed", &line).expect_json();
    assert!(kept["notes"].as_str().unwrap().starts_with("XSpNGAEA"));
    run_with_stdin("decode", &line).assert_error(&format!(
        "<stdin>:1:1: notes[0].body: the compressed value needs the dictionary with id {}",
        read_dictionary_id(DICTIONARY)
    ));
}

#[test]
fn decode_keeps_the_order_of_items_that_expand_beyond_the_buffer() {
    let lengths = [1, 1_500_000, 1_500_000, 2, 1_500_000, 100];
    let input: String = (0..).zip(lengths).map(|(id, len)| format_line(&create_text_page(id, len))).collect();
    let output = run_with_stdin("decode", input).expect_success();
    let read_length = |line: &str| line.parse::<serde_json::Value>().unwrap()["text"].as_str().unwrap().len();
    assert_eq!(Vec::from_iter(output.lines().map(read_length)), lengths);
}

#[test]
fn decode_rejects_invalid_frames_and_dictionaries() {
    let Value::B(frame) = dynojson::to_item(&create_text_page(0, 4_000_000)).unwrap()["text"].clone() else {
        panic!("the text is not compressed");
    };
    let truncated = Item::from([("a", Value::B(frame[..frame.len() - 1].to_vec()))]);
    run_with_stdin("decode", format_line(&truncated)).assert_error("a: invalid compressed value");
    let oversized = Item::from([("a", Value::L(vec![Value::B(frame); 100]))]);
    run_with_stdin("decode", format_line(&oversized))
        .assert_error("a[8]: the compressed values of one item are limited");

    for contents in [&b""[..], b"{}", &DICTIONARY[..20]] {
        let directory = TestDirectory::with_files(&[("d", contents)]);
        directory.run_command("decode --dictionary d").assert_error("dictionary d: ");
    }
}

#[test]
fn size_counts_items_by_dictionary_id() {
    let note = format_line(&Note { body: "b".repeat(200) });
    let pages = [create_text_page(0, 1), create_text_page(0, 200), create_nested_page()];
    let input = note.repeat(3) + &String::from_iter(pages.iter().map(format_line));
    let report = run_with_stdin("size --json", &input).expect_json();
    let id = read_dictionary_id(DICTIONARY);
    assert_eq!(
        report["compressed"],
        json!([{"dictionary_id": null, "items": 2}, {"dictionary_id": id, "items": 4}])
    );
    assert!(run_with_stdin("size", &input).expect_success().contains(&format!("dictionary {id}")));

    #[derive(Dyno)]
    struct Archive {
        #[dyno(compress(dictionaries("fixtures/details.dict")))]
        pages: Vec<Page>,
    }
    let archive = format_line(&Archive { pages: (0..20).map(|id| create_text_page(id, 200)).collect() });
    let directory = TestDirectory::with_files(&[("d", DICTIONARY), ("in", archive.as_bytes())]);
    assert_eq!(directory.run_command("size --json in").expect_json()["unsearched_items"], 1);
    let report = directory.run_command("size --json --dictionary d in").expect_json();
    assert_eq!(
        (&report["unsearched_items"], &report["compressed"][0]["dictionary_id"]),
        (&json!(0), &json!(null))
    );
}

#[test]
fn train_dictionary_writes_a_new_zstd_dictionary() {
    let directory = TestDirectory::with_files(&[("in", generate_tickets(1, 200).as_bytes())]);
    let run_train = |options: &str| directory.run_command(&format!("train-dictionary --plain in {options}"));
    let output = run_train("--attribute details.summary --max-bytes 2000 -o a.dict");
    let file = std::fs::read(directory.resolve_path("a.dict")).unwrap();
    assert!(file.len() <= 2000 && file.starts_with(&[0x37, 0xA4, 0x30, 0xEC]));
    assert!(output.stderr.contains(&format!("id {}", read_dictionary_id(&file))), "{}", output.stderr);
    assert!(output.stderr.contains("contains fragments of the items"));
    directory.run_command("decode --dictionary a.dict").expect_success();

    run_train("--attribute details -o a.dict").assert_error("a.dict exists");
    run_train("--attribute details -o b.dict.gz").assert_error("cannot be compressed");
    run_train("--attribute detail -o b.dict").assert_error("no selected item has a value at detail");
    run_train("--attribute details --by sk --entity USER -o b.dict").assert_error("no selected item");
    directory
        .run_with_stdin("train-dictionary --plain --attribute details -o b.dict", generate_tickets(1, 5))
        .assert_error("training needs at least 20 values");
    assert_eq!(run_train("--attribute details").exit_code, 2);
    assert!(!directory.resolve_path("b.dict").exists());
}

#[test]
fn train_dictionary_expands_values_that_are_already_compressed() {
    let tickets = generate_tickets(1, 200);
    let input: String = tickets.lines().map(|line| format_line(&Note { body: line.to_owned() })).collect();
    let directory = TestDirectory::with_files(&[("in", input.as_bytes()), ("old", DICTIONARY)]);
    directory.run_command("train-dictionary in --attribute body -o new").assert_error("`--dictionary`");
    directory.run_command("train-dictionary in --attribute body -o new --dictionary old").expect_success();
    let file = std::fs::read(directory.resolve_path("new")).unwrap();
    assert!(String::from_utf8_lossy(&file).contains("is_escalated"));
}

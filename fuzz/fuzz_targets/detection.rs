//! Checks that the command line finds exactly the items in its input, and reports all invalid JSON.

#![no_main]

use dynojson::Item;
use dynojson::cli::fuzzing::{Flags, collect_items, convert_items};
use dynojson::envelope::{Event, Page};
use serde::de::IgnoredAny;

/// Each template, in which `@` is the placeholder for an item, and the number of items expected from it.
const ENVELOPES: [(&str, usize); 10] = [
    ("@", 1),
    ("@\n@\r\n", 2),
    ("[@,\n@]", 2),
    ("{\"Item\":@}\n{\"Item\":@}\n", 2),
    (r#"{"Count":1,"Items":[@],"LastEvaluatedKey":@}"#, 1),
    (r#"{"Item":[{"PutRequest":{"Item":@}},{"DeleteRequest":{"Key":@}}]}"#, 1),
    (r#"[{"M":@},{"M":@}]"#, 2),
    (r#"{"SearchResults":[{"Item":@,"Score":1}]}"#, 1),
    (r#"{"detail":{"eventName":"INSERT","dynamodb":{"Keys":{"id":{"N":"1"}},"NewImage":@}}}"#, 1),
    (r#"{"Records":[{"eventName":"INSERT","dynamodb":{"Keys":@,"NewImage":@}}]}"#, 1),
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text =
        str::from_utf8(bytes).ok().filter(|text| !text.starts_with('\u{FEFF}') && !text.contains('\0'));
    for plain in [false, true] {
        let items = collect_items(bytes, Flags { plain, keep_going: false });
        assert_eq!(collect_items(bytes, Flags { plain, keep_going: true }), items);
        let flags = Flags { plain, keep_going: true };
        assert_eq!(convert_items(bytes, flags, true), convert_items(bytes, flags, false));
        if let (Some(text), Some(_)) = (text, items) {
            let mut documents = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
            assert!(documents.all(|document| document.is_ok()));
        }
    }

    let _ = Event::<Item>::from_slice(bytes);
    let _ = Page::<Item>::from_slice(bytes);

    let Some(text) = text else { return };
    let Ok(item) = dynojson::from_str::<Item>(text).and_then(|item| dynojson::to_item(&item)) else { return };
    // `{"M":{}}` is not evidence of an envelope.
    for (template, item_count) in ENVELOPES {
        if item.is_empty() && template.contains(r#"{"M":"#) {
            continue;
        }
        let input = template.replace('@', text);
        let items = collect_items(input.as_bytes(), Flags { plain: false, keep_going: false });
        assert_eq!(items, Some(vec![item.clone(); item_count]), "{input}");
    }
});

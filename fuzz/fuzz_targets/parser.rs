//! Checks that dynojson and the reference parser return the same item, or both reject the input.

#![no_main]

use dynojson::Item;
use dynojson::convert::Text;
use dynojson_fuzz::{oracle, reference};
use serde::de::IgnoredAny;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let from_bytes = dynojson::from_slice::<Item>(bytes);
    if let Err(error) = &from_bytes {
        assert!(error.line().is_some() && !error.to_string().contains(char::is_control), "{error:?}");
    }
    // The methods that append have a direct conversion, and the others do not.
    let mut decoded = Vec::new();
    let decoded = Text::dynamodb(bytes).append_plain(&mut decoded).map(|()| decoded);
    assert_eq!(decoded.ok(), Text::dynamodb(bytes).to_plain().map(String::into_bytes).ok());
    let mut encoded = Vec::new();
    let encoded = Text::plain(bytes).append_dynamodb(&mut encoded).map(|()| encoded);
    assert_eq!(encoded.ok(), dynojson::to_vec(&Text::plain(bytes)).ok());

    let Ok(input) = str::from_utf8(bytes) else { return };
    let text = input.strip_prefix('\u{FEFF}').unwrap_or(input);

    let item = dynojson::from_str::<Item>(input).ok();
    assert_eq!(item.as_ref().map(oracle::encode_item), reference::parse_item(text));
    if !bytes.contains(&0) {
        assert_eq!(from_bytes.ok(), item);
    }

    // UTF-16 input is transcoded and not borrowed, so it bypasses the fast paths.
    let utf16: Vec<u8> =
        "\u{FEFF}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    assert_eq!(dynojson::from_slice::<Item>(&utf16).ok(), item);

    // Skipping checks neither base64 nor duplicates. It is stricter than serde_json, and less strict
    // than reading an `Item`.
    match dynojson::from_str::<IgnoredAny>(input) {
        Ok(_) => assert!(serde_json::from_str::<IgnoredAny>(text).is_ok()),
        Err(error) => assert!(item.is_none(), "{error}"),
    }

    let plain = Item::from_plain_json(input).ok();
    assert_eq!(plain.as_ref().map(oracle::encode_item), reference::parse_plain_item(text));
});

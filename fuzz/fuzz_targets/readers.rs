//! Checks that the direct reader, the reusing reader and the general deserializer agree on any text.

#![no_main]

#[path = "../../tests/tests/properties/reader_agreement.rs"]
mod reader_agreement;

use reader_agreement::{ITEMS, Targets};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut targets = Targets::default();
    // A first read gives the reusing reader fields and elements that must not remain.
    targets.assert_readers_agree(ITEMS[text.len() % ITEMS.len()]);
    targets.assert_readers_agree(text);
});

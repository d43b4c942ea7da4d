//! Properties of untyped items: only valid items are written, they round-trip, and no data is lost.

use dynojson::{ErrorKind, Item};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde::de::IgnoredAny;
use serde_json::Value as Json;

use crate::random_formatter::generate_formatters;
use crate::{create_seeded_config, oracle, strategies};

proptest! {
    #![proptest_config(create_seeded_config(300))]

    #[test]
    fn write_acceptance_and_size_match_oracle(item in strategies::generate_possibly_invalid_items()) {
        let expected = oracle::encode_item(&item);
        let size = oracle::compute_item_size(&expected);
        let text = dynojson::to_string(&item).ok();
        prop_assert_eq!(text.map(|text| serde_json::from_str::<Json>(&text).unwrap()), size.map(|_| expected));
        prop_assert_eq!(dynojson::item_size(&item).ok(), size);
        prop_assert_eq!(dynojson::to_item(&item).ok(), size.map(|_| item));
    }

    #[test]
    fn output_matches_serde_json_byte_for_byte(item in strategies::generate_valid_items()) {
        let compact = dynojson::to_string(&item).unwrap();
        let pretty = dynojson::to_string_pretty(&item).unwrap();
        let mut reprinted = Vec::new();
        let mut source = serde_json::Deserializer::from_str(&pretty);
        serde_transcode::transcode(&mut source, &mut serde_json::Serializer::new(&mut reprinted)).unwrap();
        prop_assert_eq!(compact.as_bytes(), reprinted);
        prop_assert_eq!(pretty, serde_json::to_string_pretty(&dynojson::Wire(&item)).unwrap());
    }

    #[test]
    fn item_round_trips_in_any_representation(item in strategies::generate_valid_items(), formatter in generate_formatters()) {
        for text in [dynojson::to_string(&item).unwrap(), formatter.format_json(&oracle::encode_item(&item))] {
            prop_assert_eq!(&dynojson::from_str::<Item>(&text).unwrap(), &item);
            prop_assert!(dynojson::from_str::<IgnoredAny>(&text).is_ok());
        }
        prop_assert_eq!(&dynojson::from_item::<Item>(&item).unwrap(), &item);
        prop_assert_eq!(dynojson::from_item::<Item>(item.clone()).unwrap(), item);
    }

    #[test]
    fn plain_json_round_trip_preserves_digits(item in strategies::generate_valid_items()) {
        let plain = item.to_plain_json();
        prop_assert!(serde_json::from_str::<IgnoredAny>(&plain).is_ok());
        prop_assert_eq!(Item::from_plain_json(&plain).unwrap().to_plain_json(), plain);
    }

    #[test]
    fn read_rejects_duplicate_attribute(item in strategies::generate_valid_items(), name_index: Index, formatter in generate_formatters()) {
        prop_assume!(!item.is_empty());
        let name = name_index.get(&item.keys().collect::<Vec<_>>()).as_str();
        let duplicate_name = formatter.format_json(&name.into());
        let text = format!(r#"{{{duplicate_name}:{{"NULL":true}},{}"#, &dynojson::to_string(&item).unwrap()[1..]);
        prop_assert_eq!(dynojson::from_str::<Item>(&text).unwrap_err().kind(), ErrorKind::Duplicate);
    }

    /// UTF-16 input cannot be borrowed, so it is read by the general parser without the fast paths.
    #[test]
    fn fast_paths_match_general_parser_on_mutated_text(
        item in strategies::generate_valid_items(),
        edits in proptest::collection::vec((any::<Index>(), 0..2_usize, select(vec!["", "\"", ",", ":", "}", "]", "{", "\\", " ", "-", "0", ".", "e", "N"])), 8),
    ) {
        for (edit_index, removed_count, inserted) in edits {
            let mut characters: Vec<char> = dynojson::to_string(&item).unwrap().chars().collect();
            let offset = edit_index.index(characters.len());
            characters.splice(offset..offset + removed_count, inserted.chars());
            let text = String::from_iter(characters);
            let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();

            let fast_path_result = dynojson::from_str::<Item>(&text).map_err(|error| error.to_string());
            prop_assert!(fast_path_result.is_err() || serde_json::from_str::<Json>(&text).is_ok(), "{}", text);
            prop_assert_eq!(fast_path_result, dynojson::from_slice::<Item>(&utf16).map_err(|error| error.to_string()));
        }
    }
}

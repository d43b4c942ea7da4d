//! The direct reader, the reusing reader and the general deserializer agree on every value and error.

use dynojson::{Item, Value};
use dynojson_tests::create_seeded_config;
use fastrand::Rng;
use proptest::prelude::*;

use crate::reader_agreement::{ITEMS, Targets};

fn parse_item(rng: &mut Rng) -> Item {
    dynojson::from_str(ITEMS[rng.usize(..ITEMS.len())]).unwrap()
}

/// Shuffles the attributes of `item`, and sometimes drops one or replaces it with one from another item.
fn mutate_item(item: Item, rng: &mut Rng) -> Item {
    let mut attributes = Vec::new();
    for (name, value) in item {
        match rng.u8(..40) {
            0 => {}
            1 => attributes.push((name, Value::Null)),
            2 => {
                let others = Vec::from_iter(parse_item(rng));
                attributes.extend(rng.choice(others));
            }
            _ => attributes.push((name, mutate_value(value, rng))),
        }
    }
    rng.shuffle(&mut attributes);
    attributes.into_iter().collect()
}

fn mutate_value(value: Value, rng: &mut Rng) -> Value {
    match value {
        Value::M(map) => Value::M(mutate_item(map, rng)),
        Value::L(list) => {
            let len = rng.usize(..=2 * list.len());
            Value::L(list.into_iter().cycle().take(len).map(|element| mutate_value(element, rng)).collect())
        }
        Value::S(text) if rng.u8(..20) == 0 => Value::S(text.repeat(rng.usize(..40))),
        other => other,
    }
}

/// Inserts, removes or duplicates a piece of `text`.
fn mutate_text(text: &mut String, rng: &mut Rng) {
    const INSERTIONS: [&str; 12] =
        [" ", ",", "\"", "}", "]", "-", "0", "e1", ".5", "\\u0069", r#""N":null,"#, r#""id":{"N":"1"},"#];

    let start = text.floor_char_boundary(rng.usize(..=text.len()));
    match rng.u8(..4) {
        0 => text.replace_range(start..text.ceil_char_boundary(start + rng.usize(1..4)), ""),
        1 => {
            let attribute = text[start..].split("},\"").nth(1).map(|attribute| format!("\"{attribute}}},"));
            text.insert_str(text.ceil_char_boundary(1), &attribute.unwrap_or_default());
        }
        _ => text.insert_str(start, INSERTIONS[rng.usize(..INSERTIONS.len())]),
    }
}

#[test]
fn seed_items_are_valid() {
    let mut targets = Targets::default();
    for text in ITEMS {
        assert!(targets.assert_readers_agree(text) > 0, "{text}");
    }
}

#[test]
fn readers_agree_at_the_depth_limit() {
    let mut targets = Targets::default();
    let valid_depth_count = (25..40)
        .filter(|&depth| {
            let child =
                r#"{"M":{"child":"#.repeat(depth) + r#"{"M":{"sku":{"S":"a"}}}"# + &"}}".repeat(depth);
            let text = format!(r#"{{"id":{{"N":"1"}},"n":{{"S":"a"}},"lines":{{"L":[{child}]}}}}"#);
            targets.assert_readers_agree(&text) > 0
        })
        .count();
    // The list and the innermost map take 2 of the 31 levels.
    assert_eq!(valid_depth_count, (25..=29).count());
}

#[test]
fn readers_agree_on_whitespace_at_every_offset() {
    let mut targets = Targets::default();
    for text in [ITEMS[0], ITEMS[9], ITEMS[10]] {
        for (offset, _) in text.char_indices().skip(1) {
            targets.assert_readers_agree(&format!("{{\r\n{} {}", &text[1..offset], &text[offset..]));
        }
    }
}

#[test]
fn readers_agree_on_nested_variants_at_the_depth_limit() {
    let mut targets = Targets::default();
    let valid_depth_count = (10..20)
        .filter(|&depth| {
            let prefix = r#"{"M":{"Split":{"M":{"lines":{"L":[]},"next":"#.repeat(depth);
            let status = prefix + r#"{"M":{"Held":{"N":"1"}}}"# + &"}}}}".repeat(depth);
            targets
                .assert_readers_agree(&format!(r#"{{"id":{{"N":"1"}},"n":{{"S":"a"}},"status":{status}}}"#))
                > 0
        })
        .count();
    // Each `Split` takes 2 of the 31 levels, and `Held` takes 1.
    assert_eq!(valid_depth_count, (10..=15).count());
}

#[test]
fn type_with_a_bound_on_the_input_lifetime_reads_whitespace() {
    #[derive(dynojson::Dyno)]
    struct Inner {
        name: &'static str,
    }

    #[derive(dynojson::Dyno)]
    #[serde(bound(deserialize = "'de: 'static"))]
    struct Outer {
        inner: Inner,
    }

    let outer: Outer = dynojson::from_str(r#"{"inner": {"M": {"name": {"S": "a"}}}}"#).unwrap();
    assert_eq!(outer.inner.name, "a");
}

#[test]
fn list_of_large_elements_is_read() {
    #[derive(dynojson::Dyno)]
    struct Block {
        id: u8,
        #[serde(skip)]
        cache: [[u64; 32]; 4],
    }

    #[derive(dynojson::Dyno)]
    struct File {
        blocks: Vec<Block>,
    }

    let text = r#"{"blocks":{"L":[{"M":{"id":{"N":"1"}}},{"M":{"id":{"N":"2"}}}]}}"#;
    let blocks = dynojson::from_str::<File>(text).unwrap().blocks;
    assert_eq!(Vec::from_iter(blocks.iter().map(|block| (block.id, block.cache[3][31]))), [(1, 0), (2, 0)]);
}

#[test]
fn page_continues_after_an_item_with_whitespace() {
    #[derive(dynojson::Dyno, Debug, PartialEq)]
    struct Owned {
        name: String,
    }

    #[derive(dynojson::Dyno, Debug, PartialEq)]
    struct Borrowed<'a> {
        name: &'a str,
    }

    let text =
        r#"{"Items": [{"name": {"S": "a }"} } , {"name":{"S":"b"}},{ "name": {"S": "c"}}], "Count": 3}"#;
    let page: dynojson::envelope::Page<Owned> = text.parse().unwrap();
    assert_eq!(page.items, ["a }", "b", "c"].map(|name| Owned { name: name.into() }));
    assert_eq!(dynojson::from_str(r#"{"name": {"S": "a"}}"#).ok(), Some(Borrowed { name: "a" }));
}

proptest! {
    #![proptest_config(create_seeded_config(300))]

    #[test]
    fn readers_agree_on_mutated_items(seed: u64) {
        let mut rng = Rng::with_seed(seed);
        let mut targets = Targets::default();
        for _ in 0..20 {
            let item = mutate_item(parse_item(&mut rng), &mut rng);
            let format = if rng.u8(..4) == 0 { dynojson::to_string_pretty } else { dynojson::to_string };
            let mut text = format(&item).unwrap();
            if rng.bool() {
                mutate_text(&mut text, &mut rng);
            }
            targets.assert_readers_agree(&text);
        }
    }
}

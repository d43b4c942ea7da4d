//! Proptest strategies for strings, numbers and items.

use dynojson::{Item, Number, Value};
use proptest::collection::{btree_map, btree_set, vec};
use proptest::prelude::*;
use proptest::sample::select;

/// Generates strings shorter and longer than the 16-byte scan block, with special characters at any index.
pub fn generate_strings() -> BoxedStrategy<String> {
    let special_character =
        select(vec!['"', '\\', '\n', '\0', '\u{1F}', ' ', '!', '#', ',', '}', '\u{7F}', 'é', '日', '🦀']);
    let character =
        prop_oneof![16 => proptest::char::range('a', 'z'), 2 => special_character, 1 => any::<char>()];
    prop_oneof![vec(character.clone(), 0..6), vec(character, 0..50)].prop_map(String::from_iter).boxed()
}

pub fn generate_names() -> impl Strategy<Value = String> {
    generate_strings().prop_map(|text| if text.is_empty() { "v".to_owned() } else { text })
}

fn generate_digits(max_length: usize) -> impl Strategy<Value = String> {
    vec(select(b"0000123456789".to_vec()), 0..=max_length)
        .prop_map(|digits| String::from_utf8(digits).unwrap())
}

/// Generates decimal text in any representation, including values that exceed DynamoDB's limits.
pub fn generate_decimal_text() -> impl Strategy<Value = String> {
    let generate_digit_run = || {
        prop_oneof![
            3 => generate_digits(4),
            2 => generate_digits(10),
            2 => generate_digits(24),
            1 => generate_digits(42),
        ]
    };
    let fraction_part =
        prop_oneof![Just(String::new()), generate_digit_run().prop_map(|fraction| format!(".{fraction}"))];
    let exponent = prop_oneof![
        4 => Just(String::new()),
        1 => (-9..9).prop_map(|power| format!("e{power}")),
        1 => (-150..150).prop_map(|power| format!("E{power:+}")),
    ];
    (select(vec!["", "", "-", "+"]), generate_digit_run(), fraction_part, exponent).prop_map(
        |(sign, integer_part, fraction_part, exponent)| {
            let integer_part =
                if integer_part.is_empty() && fraction_part.len() < 2 { "7" } else { &integer_part };
            format!("{sign}{integer_part}{fraction_part}{exponent}")
        },
    )
}

pub fn generate_numbers() -> BoxedStrategy<Number> {
    generate_decimal_text().prop_map(|text| text.parse().unwrap_or_default()).boxed()
}

pub fn generate_bytes() -> impl Strategy<Value = Vec<u8>> {
    prop_oneof![vec(any::<u8>(), 0..5), vec(any::<u8>(), 0..100)]
}

fn generate_scalars() -> impl Strategy<Value = Value> {
    prop_oneof![
        3 => generate_strings().prop_map(Value::S),
        3 => generate_numbers().prop_map(Value::N),
        1 => generate_bytes().prop_map(Value::B),
        1 => any::<bool>().prop_map(Value::Bool),
        1 => Just(Value::Null),
    ]
}

fn generate_items_from(
    leaf: impl Strategy<Value = Value> + 'static,
    name: BoxedStrategy<String>,
) -> impl Strategy<Value = Item> {
    let inner_name = name.clone();
    let value = leaf.prop_recursive(4, 12, 3, move |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::L),
            btree_map(inner_name.clone(), inner, 0..4).prop_map(|map| Value::M(map.into_iter().collect())),
        ]
    });
    vec((name, value), 0..5).prop_map(Item::from_iter)
}

/// Generates items that DynamoDB accepts.
pub fn generate_valid_items() -> impl Strategy<Value = Item> {
    let leaf = prop_oneof![
        9 => generate_scalars(),
        1 => btree_set(generate_strings(), 1..16).prop_map(|set| Value::Ss(set.into_iter().collect())),
        1 => btree_set(generate_numbers(), 1..16).prop_map(|set| Value::Ns(set.into_iter().collect())),
        1 => btree_set(generate_bytes(), 1..4).prop_map(|set| Value::Bs(set.into_iter().collect())),
    ];
    generate_items_from(leaf, generate_names().boxed())
}

/// Generates items of which about half have an empty name, an empty set or a duplicate set member.
pub fn generate_possibly_invalid_items() -> impl Strategy<Value = Item> {
    let leaf = prop_oneof![
        9 => generate_scalars(),
        1 => vec(generate_strings(), 0..20).prop_map(Value::Ss),
        1 => vec(generate_numbers(), 0..20).prop_map(Value::Ns),
        1 => vec(generate_bytes(), 0..6).prop_map(Value::Bs),
    ];
    generate_items_from(leaf, generate_strings())
}

//! Tests of `dynojson::convert`, against literal JSON and against conversion through `Item`.

use dynojson::convert::{Pattern, Rules, Text};
use dynojson::{AttributeSize, ErrorKind, Item, SizeVisitor, Step, Value};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const STORED: &str = concat!(
    r#"{"s":{"S":"a\"é"},"n":{"N":"-0.12345678901234567890123456789012345678"},"b":{"B":"AAE="},"#,
    r#""t":{"BOOL":true},"z":{"NULL":true},"m":{"M":{"S":{"L":[{"N":"1"},{"M":{}},{"L":[]}]}}},"#,
    r#""ss":{"SS":["x"]},"ns":{"NS":["1.5","2"]},"bs":{"BS":["/w=="]}}"#
);
const PLAIN: &str = concat!(
    r#"{"s":"a\"é","n":-0.12345678901234567890123456789012345678,"b":"AAE=","t":true,"z":null,"#,
    r#""m":{"S":[1,{},[]]},"ss":["x"],"ns":[1.5,2],"bs":["/w=="]}"#
);

fn parse_pattern(text: &str) -> Pattern {
    text.parse().unwrap()
}

fn build_type_rules(set_paths: &[&str], binary_paths: &[&str]) -> Rules {
    let mut rules = Rules::new();
    for path in set_paths {
        rules.set(&parse_pattern(path));
    }
    for path in binary_paths {
        rules.binary(&parse_pattern(path));
    }
    rules
}

fn build_rename_rules(pairs: &[(&str, &str)]) -> Rules {
    let mut rules = Rules::new();
    for (path, new_name) in pairs {
        rules.rename(&parse_pattern(path), new_name).unwrap();
    }
    rules
}

#[test]
fn all_ten_types_round_trip() {
    assert_eq!(Text::dynamodb(STORED).to_plain().unwrap(), PLAIN);
    assert_eq!(dynojson::to_string(&Text::dynamodb(STORED)).unwrap(), STORED);
    assert_eq!(serde_json::to_string(&Text::dynamodb(STORED)).unwrap(), PLAIN);
    let rules = build_type_rules(&["ss", "ns", "bs"], &["b", "bs"]);
    assert_eq!(dynojson::to_string(&Text::plain(PLAIN).with(&rules)).unwrap(), STORED);
}

#[test]
fn numbers_are_normalized() {
    let stored = dynojson::to_string(&Text::plain(r#"{"a":1.50,"b":1e3,"c":-0}"#)).unwrap();
    assert_eq!(stored, r#"{"a":{"N":"1.5"},"b":{"N":"1000"},"c":{"N":"0"}}"#);
    let plain = Text::dynamodb(r#"{"a":{"N":"+.50"},"b":{"NS":["007"]}}"#).to_plain().unwrap();
    assert_eq!(plain, r#"{"a":0.5,"b":[7]}"#);
}

#[test]
fn errors_have_path_and_column_and_leave_buffer_unchanged() {
    let rules = build_type_rules(&["set"], &["bin"]);
    for (plain, kind, path, column) in [
        (r#"{"a":[1,01]}"#, ErrorKind::Syntax, "a[1]", 9),
        (r#"{"a":{"b":1e999}}"#, ErrorKind::Number, "a.b", 11),
        (r#"{"a":{"b":1,"b":2}}"#, ErrorKind::Duplicate, "a.b", 6),
        (r#"{"a":1} x"#, ErrorKind::Syntax, "", 9),
        (r#"[1]"#, ErrorKind::Type, "", 1),
        (r#"{"set":[]}"#, ErrorKind::Set, "set", 8),
        (r#"{"set":[1,1.0]}"#, ErrorKind::Set, "set[1]", 8),
        (r#"{"set":[1,"a"]}"#, ErrorKind::Set, "set[1]", 11),
        (r#"{"set":[[]]}"#, ErrorKind::Set, "set[0]", 9),
        (r#"{"set":"a"}"#, ErrorKind::Type, "set", 8),
        (r#"{"bin":"a b"}"#, ErrorKind::Syntax, "bin", 8),
        (r#"{"bin":1}"#, ErrorKind::Type, "bin", 8),
    ] {
        let mut buffer = b"kept".to_vec();
        let error = dynojson::append(&mut buffer, &Text::plain(plain).with(&rules)).unwrap_err();
        assert_eq!(
            (error.kind(), &*error.path().to_string(), error.column()),
            (kind, path, Some(column)),
            "{plain}"
        );
        assert_eq!(buffer, b"kept");
    }
    for stored in [r#"{"a":{"N":"x"}}"#, r#"{"a":{"S":""},"a":{"S":""}}"#, r#"{"a":{"S":""}}}"#] {
        let mut buffer = b"kept".to_vec();
        let error = Text::dynamodb(stored).append_plain(&mut buffer).unwrap_err();
        assert_eq!(
            (error.kind(), &*buffer),
            (dynojson::from_str::<Item>(stored).unwrap_err().kind(), &b"kept"[..])
        );
    }
}

#[test]
fn to_plain_accepts_empty_sets_and_duplicate_members() {
    let stored = Text::dynamodb(r#"{"a":{"SS":[]},"b":{"NS":["1","1"]}}"#);
    assert_eq!(stored.to_plain().unwrap(), r#"{"a":[],"b":[1,1]}"#);
    assert_eq!(dynojson::item_size(&stored).unwrap_err().kind(), ErrorKind::Set);
}

#[test]
fn every_conversion_enforces_depth_limit() {
    let build_nested_item =
        |depth| format!(r#"{{"a":{}{{"SS":["x"]}}{}}}"#, r#"{"L":["#.repeat(depth), "]}".repeat(depth));
    for (depth, is_accepted) in [(31, true), (32, false), (100_000, false)] {
        let stored = build_nested_item(depth);
        assert_eq!(Text::dynamodb(&stored).to_plain().is_ok(), is_accepted);
        assert_eq!(dynojson::to_string(&Text::dynamodb(&stored)).is_ok(), is_accepted);
        assert_eq!(serde_json::to_string(&Text::dynamodb(&stored)).is_ok(), is_accepted);
    }
}

#[test]
fn renames_apply_inside_lists_and_wildcards_and_are_reversible() {
    let long = r#"{"lines":[{"price":1}],"stock":{"x":{"count":2}},"a.b":3,"price":4}"#;
    let short = r#"{"l":[{"p":1}],"stock":{"x":{"c":2}},"d":3,"price":4}"#;
    let pairs =
        [("lines", "l"), ("lines[].price", "p"), ("stock.*.count", "c"), (r#"["a.b"]"#, "d"), ("typo", "t")];
    let rules = build_rename_rules(&pairs);
    assert_eq!(Text::plain(long).with(&rules).to_plain().unwrap(), short);
    assert_eq!(Text::plain(short).with(&rules.reversed().unwrap()).to_plain().unwrap(), long);
    assert_eq!(rules.unmatched(), [parse_pattern("typo")]);
}

#[test]
fn rename_rejects_overwriting_existing_attribute() {
    let rules = build_rename_rules(&[("m.long", "l")]);
    let conflicting_item = Text::plain(r#"{"m":{"long":1,"l":2}}"#).with(&rules);
    let expected = r#"m.l: this attribute exists, so renaming "long" would overwrite it at line 1 column 6"#;
    assert_eq!(conflicting_item.to_plain().unwrap_err().to_string(), expected);
    assert_eq!(dynojson::to_string(&conflicting_item).unwrap_err().to_string(), expected);

    let swap = build_rename_rules(&[("a", "b"), ("b", "a")]);
    assert_eq!(Text::plain(r#"{"a":1,"b":2}"#).with(&swap).to_plain().unwrap(), r#"{"b":1,"a":2}"#);
    assert!(build_rename_rules(&[("a", "x"), ("b", "x")]).reversed().is_err());
}

#[test]
fn bracket_pattern_converts_list_elements_to_sets() {
    let rules = build_type_rules(&["rows[]"], &[]);
    let stored = dynojson::to_string(&Text::plain(r#"{"rows":[[1],null]}"#).with(&rules)).unwrap();
    assert_eq!(stored, r#"{"rows":{"L":[{"NS":["1"]},{"NULL":true}]}}"#);
}

#[test]
fn pattern_display_round_trips_and_invalid_patterns_are_rejected() {
    for text in ["a", "a b.c", "a.*.b[]", r#"["a.b"]["*"]["\n"].c"#] {
        assert_eq!(parse_pattern(text).to_string(), text);
    }
    for text in ["", "a..b", "a.", ".a", "[]", "a[0]", r#"a["b""#, r#"[""]"#, "a[]b"] {
        assert!(text.parse::<Pattern>().is_err(), "{text}");
    }
}

fn arbitrary_item() -> impl Strategy<Value = Item> {
    let number = || "-?[0-9]{1,19}(\\.[0-9]{1,19})?".prop_map(|text| text.parse().unwrap());
    let leaf = prop_oneof![
        ".{0,20}".prop_map(Value::S),
        number().prop_map(Value::N),
        any::<Vec<u8>>().prop_map(Value::B),
        any::<bool>().prop_map(Value::Bool),
        Just(Value::Null),
        prop::collection::btree_set(".{0,3}", 1..4).prop_map(|set| Value::Ss(set.into_iter().collect())),
        prop::collection::btree_set(number(), 1..4).prop_map(|set| Value::Ns(set.into_iter().collect())),
    ];
    let map = |value: BoxedStrategy<Value>| {
        prop::collection::vec((".{1,6}", value), 0..5).prop_map(Item::from_iter)
    };
    map(leaf
        .prop_recursive(3, 24, 4, move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Value::L),
                map(inner).prop_map(Value::M)
            ]
        })
        .boxed())
}

/// Records the value size of each attribute, in post-order.
#[derive(Default)]
struct ValueSizeRecorder {
    value_sizes: Vec<usize>,
}

impl SizeVisitor for ValueSizeRecorder {
    fn enter(&mut self, _name: &str) {}

    fn leave(&mut self, value_bytes: usize) {
        self.value_sizes.push(value_bytes);
    }
}

/// Returns the value size of each named attribute in `sizes`, in post-order.
fn list_value_sizes(sizes: &[AttributeSize]) -> Vec<usize> {
    let mut value_sizes = Vec::new();
    for size in sizes {
        value_sizes.extend(list_value_sizes(size.contents()));
        if matches!(size.step(), Step::Name(_)) {
            value_sizes.push(size.value_bytes());
        }
    }
    value_sizes
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn text_conversion_matches_conversion_through_item(item in arbitrary_item()) {
        let stored = dynojson::to_string(&item)?;
        let plain = item.to_plain_json();
        for text in [&stored, &dynojson::to_string_pretty(&item)?] {
            prop_assert_eq!(&Text::dynamodb(text).to_plain()?, &plain);
            prop_assert_eq!(&dynojson::to_string(&Text::dynamodb(text))?, &stored);
        }
        prop_assert_eq!(dynojson::to_item(&Text::plain(&plain))?, Item::from_plain_json(&plain)?);

        let mut recorder = ValueSizeRecorder::default();
        let measured = dynojson::measure(&item)?;
        prop_assert_eq!(dynojson::visit_sizes(&Text::dynamodb(&stored), &mut recorder)?, measured.bytes());
        prop_assert_eq!(recorder.value_sizes, list_value_sizes(measured.attributes()));
    }
}

#[test]
fn to_plain_matches_from_str_at_depth_limit_and_requires_object() {
    let nest_in_lists =
        |inner: &str| format!(r#"{{"v":{}{inner}{}}}"#, r#"{"L":["#.repeat(31), "]}".repeat(31));
    for (inner, is_accepted) in
        [(r#"{"L":[]}"#, true), (r#"{"SS":["a"]}"#, true), (r#"{"L":[{"S":"a"}]}"#, false)]
    {
        assert_eq!(dynojson::from_str::<dynojson::Item>(&nest_in_lists(inner)).is_ok(), is_accepted);
        assert_eq!(Text::dynamodb(&nest_in_lists(inner)).to_plain().is_ok(), is_accepted);
    }
    assert_eq!(Text::plain("[1]").to_plain().unwrap_err().kind(), dynojson::ErrorKind::Type);
}

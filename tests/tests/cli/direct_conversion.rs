//! Compares the fast paths that `decode` and `encode` use with the general conversion.

use dynojson::convert::Text;
use fastrand::Rng;

const NUMBERS: &str = "0 -0 0.0 -0.00 7 -7 10 100.00 1.50 0.001 -0.010 01 1. .5 - 1e3 1E-2 +1 1.2.3 1/2 1- --1 -.5 -01 0.50 123456789012345 1234567890123456 \
    1234567890123456789012345678901 12345678901234567890123456789012 0.000000000000000000000000000010";
const STRING_PARTS: [&str; 16] = [
    "a",
    "b",
    "é",
    "0123456789abcdef",
    r"\n",
    r#"\""#,
    r"\\",
    r"\/",
    r"\u00e9",
    r"\u000a",
    r"\u0022",
    r"\ud83e\udd80",
    r"\ud83e",
    r"\x",
    "\t",
    "\u{7f}",
];

fn generate_string(rng: &mut Rng) -> String {
    // Most strings use only the first parts, so that names collide and most items are valid.
    let part_count = if rng.u8(..4) == 0 { STRING_PARTS.len() } else { 4 };
    let len = rng.usize(..30).div_ceil(8);
    format!("\"{}\"", (0..len).map(|_| STRING_PARTS[rng.usize(..part_count)]).collect::<String>())
}

fn generate_map(rng: &mut Rng, is_typed: bool, depth: usize) -> String {
    let members: Vec<_> = (0..rng.usize(..4))
        .map(|_| format!("{}:{}", generate_string(rng), generate_value(rng, is_typed, depth)))
        .collect();
    format!("{{{}}}", members.join(","))
}

fn generate_value(rng: &mut Rng, is_typed: bool, depth: usize) -> String {
    let number = rng.choice(Vec::from_iter(NUMBERS.split(' '))).unwrap();
    let (tag, payload) = match rng.u8(..if depth < 3 { 9 } else { 7 }) {
        0 | 1 => ("S", generate_string(rng)),
        2 => ("N", if is_typed { format!("\"{number}\"") } else { number.to_owned() }),
        3 => ("BOOL", rng.bool().to_string()),
        4 => ("NULL", if is_typed { rng.bool().to_string() } else { "null".to_owned() }),
        5 => {
            ("B", format!("{:?}", rng.choice(["", "AAE=", "AAE", "AAF=", "AA==", "AA=", r"\/w=="]).unwrap()))
        }
        6 => (rng.choice(["SS", "NS", "BS"]).unwrap(), format!(r#"["{number}","1000"]"#)),
        7 => ("M", generate_map(rng, is_typed, depth + 1)),
        _ => (
            "L",
            format!(
                "[{}]",
                Vec::from_iter((0..rng.u8(..3)).map(|_| generate_value(rng, is_typed, depth + 1))).join(",")
            ),
        ),
    };
    if is_typed { format!("{{\"{tag}\":{payload}}}") } else { payload }
}

/// Asserts that both paths have the same result in each direction. Returns whether either accepts `text`.
fn assert_paths_agree(text: &str) -> bool {
    let mut plain = Vec::new();
    let decoded = Text::dynamodb(text).append_plain(&mut plain).map(|()| plain).ok();
    assert_eq!(decoded, Text::dynamodb(text).to_plain().map(String::into_bytes).ok(), "{text}");
    let mut stored = Vec::new();
    let encoded = Text::plain(text).append_dynamodb(&mut stored).map(|()| stored).ok();
    assert_eq!(encoded, dynojson::to_vec(&Text::plain(text)).ok(), "{text}");
    decoded.is_some() || encoded.is_some()
}

#[test]
fn direct_conversion_matches_general_conversion() {
    let mut rng = Rng::with_seed(1);
    let mut accepted_count = 0;
    for index in 0..4000 {
        let text = generate_map(&mut rng, index % 2 == 0, 0);
        accepted_count += usize::from(assert_paths_agree(&text));
        assert_paths_agree(
            &text.replace(':', " : ").replace(',', "\r\n, ").replace('{', "{ ").replace(']', " ]"),
        );
        let mut damaged = text.clone();
        damaged.remove(text.floor_char_boundary(rng.usize(..text.len())));
        assert_paths_agree(&damaged);
    }
    assert!(accepted_count > 2000);
}

#[test]
fn direct_conversion_matches_at_limits() {
    for depth in 28..36 {
        assert_paths_agree(&format!(r#"{{"a":{}1{}}}"#, "[".repeat(depth), "]".repeat(depth)));
        assert_paths_agree(&format!(
            r#"{{"a":{}{{"N":"1"}}{}}}"#,
            r#"{"L":["#.repeat(depth),
            "]}".repeat(depth)
        ));
    }
    for len in 32_760..32_766 {
        assert!(assert_paths_agree(&format!(r#"{{"a":[{}1]}}"#, "1,".repeat(len))));
    }
    for name_count in [2, 100, 511, 512, 513] {
        let members: String = (0..name_count).map(|index| format!(r#""n{index}":1,"#)).collect();
        assert!(assert_paths_agree(&format!(r#"{{{members}"last":1}}"#)));
        assert!(!assert_paths_agree(&format!(r#"{{{members}"n1":1}}"#)));
    }
}

//! The public API of `Number`.

use std::collections::HashSet;

use dynojson::{ErrorKind, Number};

use crate::support::parse_number;

#[test]
fn display_uses_normal_form() {
    let cases = [
        ("+01.50", "1.5"),
        ("-0.0", "0"),
        (".5", "0.5"),
        ("5.", "5"),
        ("-12E-4", "-0.0012"),
        ("1.2e+3", "1200"),
    ];
    for (input, expected) in cases {
        assert_eq!(parse_number(input).to_string(), expected);
    }
    assert_eq!(Number::default().to_string(), "0");
    assert_eq!(
        format!(
            "{:>6}|{:<4}|{:06}|{:+}",
            parse_number("-1.5"),
            parse_number("2"),
            parse_number("-1.5"),
            parse_number("1")
        ),
        "  -1.5|2   |-001.5|+1"
    );
    assert_eq!(format!("{:.1}", parse_number("123.456")), "123.456");
}

#[test]
fn parse_rejects_malformed_and_out_of_range_numbers() {
    let malformed = ["", " 1", "1 ", "-", ".", "e1", "1e", "1e1.0", "--1", "1.2.3", "0x1", "1_0", "inf", "١"];
    let out_of_range =
        ["1e126", "-1e126", "1e-131", "0e126", "1e9223372036854775807", ".1e-9223372036854775808"];
    for (texts, expected_fragment) in [(&malformed[..], "not a decimal"), (&out_of_range, "range")] {
        for text in texts {
            let error = text.parse::<Number>().unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Number);
            assert!(error.message().contains(expected_fragment), "{error}");
        }
    }
}

#[test]
fn leading_and_trailing_zeros_are_not_significant() {
    let digits = "9".repeat(38);
    let zeros = "0".repeat(100_000);
    assert_eq!(parse_number(&format!("{zeros}{digits}.{zeros}")).to_string(), digits);
    assert_eq!(parse_number(&format!("1{zeros}e-100000")), Number::from(1));
    assert!(format!("1.{zeros}1").parse::<Number>().unwrap_err().message().contains("significant digits"));
}

#[test]
fn ordering_and_hash_use_numeric_value() {
    let ascending = ["-9e125", "-10", "-9.9", "-1e-130", "0", "1e-130", "0.19", "0.2", "2", "10", "9e125"]
        .map(parse_number);
    assert!(ascending.is_sorted_by(|a, b| a < b));
    assert_eq!(
        HashSet::from([
            parse_number("100"),
            parse_number("1e2"),
            parse_number("100.0"),
            Number::from(100_u8)
        ])
        .len(),
        1
    );
}

#[test]
fn conversions_are_exact_or_fail() {
    assert_eq!(Number::from(i64::MIN).to_string(), "-9223372036854775808");
    assert_eq!(i8::try_from(parse_number("-128")).unwrap(), -128);
    assert_eq!(u128::try_from(parse_number("3e38")).unwrap(), 3 * 10_u128.pow(38));
    assert_eq!(
        i8::try_from(parse_number("128")).unwrap_err().to_string(),
        r#"the number "128" does not fit i8"#
    );
    assert!(u8::try_from(parse_number("-1")).is_err() && u8::try_from(parse_number("0.5")).is_err());
    assert_eq!(Number::try_from(0.1_f32).unwrap(), parse_number("0.1"));
    assert!(Number::try_from(f64::NAN).is_err() && Number::try_from(u128::MAX).is_err());
    assert_eq!(parse_number("0.1").to_f64(), 0.1);
    assert!(parse_number("1e3").is_integer() && !parse_number("1e-3").is_integer());
}

#[test]
fn size_counts_digit_pairs() {
    for (text, expected_size) in [("0", 1), ("15", 2), ("1.5", 3), ("260", 3), ("-15", 3), ("1e125", 2)] {
        assert_eq!(parse_number(text).size(), expected_size, "{text}");
    }
    assert_eq!(parse_number(&format!("-{}.9", "9".repeat(37))).size(), 21);
}

//! `TypeClass` depends on `type_name`, which any release of the compiler or of a dependency can change.
//!
//! The module is private and has no imports, so it is compiled here, where the real types are available.

#[path = "../../dynojson/src/interop/type_class.rs"]
mod type_class;

use std::any::type_name;
use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use chrono::{DateTime, FixedOffset, NaiveDate, Utc};
use type_class::TypeClass;

macro_rules! assert_classes {
    ($($class:ident: $($type:ty),*;)*) => {$($(
        assert_eq!(TypeClass::of(type_name::<$type>()), TypeClass::$class, "{}", type_name::<$type>());
    )*)*};
}

#[test]
fn classifies_standard_types() {
    assert_classes! {
        Integer: u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize;
        F32: f32;
        F64: f64;
        Text: String, str, char;
        UnorderedCollection: HashSet<String>;
        Reversed: Reverse<u8>;
        Other: bool, (), (u8, u8), [u8; 2], Vec<String>, BTreeSet<u8>, std::time::SystemTime, std::net::IpAddr;
    }
}

#[test]
fn classifies_types_of_other_crates() {
    assert_classes! {
        Number: dynojson::Number;
        FixedWidthText: uuid::Uuid, NaiveDate, jiff::civil::Date;
        Decimal: rust_decimal::Decimal, bigdecimal::BigDecimal;
        ZonedTime: DateTime<FixedOffset>, time::OffsetDateTime, jiff::ZonedDateTime;
        Other: DateTime<Utc>, jiff::Timestamp, time::Date, serde_json::Number;
    }
}

#[test]
fn ignores_options_and_pointers() {
    assert_classes! {
        Text: &str, &&str, &mut String, Box<str>, Rc<str>, Arc<str>, Cow<'_, str>, Option<&str>;
        Decimal: Option<Box<rust_decimal::Decimal>>, Cow<'_, bigdecimal::BigDecimal>;
        ZonedTime: Option<DateTime<FixedOffset>>;
        Other: Option<Vec<u8>>, Box<[u8]>, Option<DateTime<Utc>>;
    }
}

#[test]
fn ignores_user_types_with_the_same_name() {
    struct Decimal;
    struct Uuid;

    assert_classes! {
        Other: Decimal, Uuid;
    }
}

//! Stores a decimal type, one with `Display` and `FromStr`, as an exact `N`.
//!
//! It also reads `S`. A stored number that the type would round is an error, and so is
//! writing a `String` that is not a normalized number.
//!
//! ```
//! #[derive(serde::Serialize, serde::Deserialize)]
//! struct Account {
//!     #[serde(with = "dynojson::number")]
//!     balance: String,
//! }
//!
//! let text = dynojson::to_string(&Account { balance: "0.1000000000000000000001".into() })?;
//! assert_eq!(text, r#"{"balance":{"N":"0.1000000000000000000001"}}"#);
//! # Ok::<(), dynojson::Error>(())
//! ```

use std::any::type_name;
use std::fmt::Display;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serializer};

use super::nested::{Decode, Encode, Leaf, LeafResult, decode_leaf};
use crate::de::content::Content;
use crate::error::{Error, ErrorKind, Excerpt};
use crate::interop::{is_same_type, marker};
use crate::ser::restricted::with_display;

#[doc(hidden)]
#[derive(Debug)]
pub struct Number;

super::define_with_functions!(Number, "dynojson::number");

impl<T: Display + FromStr> Encode<Number, Leaf> for T {
    fn encode<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // A decimal type compares by value, but the string "1.50" would read back as "1.5".
        if is_same_type::<T, String>() {
            with_display(self, check_normalized).map_err(Error::into_ser::<S::Error>)?;
        }
        serializer.serialize_newtype_struct(marker::NUMBER, &format_args!("{self}"))
    }
}

/// The encoding `number` with at most `SCALE` decimal places.
#[doc(hidden)]
#[derive(Debug)]
pub struct Scaled<const SCALE: usize>;

impl<T: Display + FromStr, const SCALE: usize> Encode<Scaled<SCALE>, Leaf> for T {
    fn encode<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        with_display(self, |text| check_scale(text, SCALE)).map_err(Error::into_ser::<S::Error>)?;
        Encode::<Number, Leaf>::encode(self, serializer)
    }
}

fn check_scale(text: &str, scale: usize) -> Result<(), Error> {
    if text.parse::<crate::Number>()?.count_decimal_places() <= scale {
        return Ok(());
    }
    let message = format_args!("{} has more decimal places than `scale = {scale}`; round it", Excerpt(text));
    Err(Error::new(ErrorKind::Bound, message))
}

impl<'de, T: Display + FromStr + Deserialize<'de>> Decode<'de, Number, Leaf> for T {
    fn decode<D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
        decode_leaf(deserializer, |content| match content {
            // A float may round, so its own `Deserialize` reads the number.
            Content::N(_) if is_float::<T>() => LeafResult::Unrecognized(content),
            Content::N(number) => LeafResult::Decoded(parse_exactly(&number.to_normalized_text())),
            Content::S(text) => LeafResult::Decoded(parse_exactly(&text)),
            other => LeafResult::Unrecognized(other),
        })
    }
}

fn check_normalized(text: &str) -> Result<(), Error> {
    let normalized = text.parse::<crate::Number>()?.to_normalized_text();
    if *normalized == *text {
        return Ok(());
    }
    let message = format_args!(
        "the string {} would read back as {normalized}; write that, or use a decimal type",
        Excerpt(text)
    );
    Err(Error::new(ErrorKind::Number, message))
}

fn is_float<T>() -> bool {
    is_same_type::<T, f32>() || is_same_type::<T, f64>()
}

/// Parses `text` as `T`, and fails if that rounds it. Decimal types round silently in `FromStr`, so the
/// result is formatted and compared with `text`.
fn parse_exactly<T: Display + FromStr>(text: &str) -> Result<T, Error> {
    if let Ok(value) = text.parse::<T>()
        && (is_float::<T>() || with_display(&value, |formatted| Ok(is_same_number(formatted, text)))?)
    {
        return Ok(value);
    }
    let message = format_args!("the number {} does not fit {}", Excerpt(text), type_name::<T>());
    Err(Error::new(ErrorKind::Number, message))
}

/// Whether two texts are identical, or are valid numbers with the same value.
fn is_same_number(left: &str, right: &str) -> bool {
    let parse_number = |text: &str| text.parse::<crate::Number>().ok();
    left == right || parse_number(left).is_some_and(|number| Some(number) == parse_number(right))
}

//! Components of wire structs: hand-written types that mirror DynamoDB JSON for a JSON library.
//!
//! This is the best case for that approach. The data is already stored in these types, so nothing
//! is converted, and numbers are formatted and parsed without allocating a `String`.

#![allow(non_snake_case)]

use std::fmt::{self, Display};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

macro_rules! define_tag_structs {
    ($($name:ident$(<$generic:ident $(: $bound:ident)?>)? { $tag:ident: $content:ty })*) => {$(
        #[derive(Serialize, Deserialize)]
        pub struct $name$(<$generic $(: $bound)?>)? {
            $tag: $content,
        }
    )*};
}

define_tag_structs! {
    S<T> { S: T }
    N<T: WireNumber> { N: Quoted<T> }
    B { B: Base64 }
    Bool { BOOL: bool }
    M<T> { M: T }
    L<T> { L: Vec<T> }
    Ss { SS: Vec<String> }
    Ns { NS: Vec<Quoted<u64>> }
    Bs { BS: Vec<Base64> }
}

pub type Text = S<String>;

/// A number that is serialized as a JSON string.
pub trait WireNumber: std::str::FromStr<Err: Display> + Copy {
    fn serialize_as_string<W: Serializer>(self, serializer: W) -> Result<W::Ok, W::Error>;
}

macro_rules! impl_wire_number {
    ($($type:ty: $buffer:ty),*) => {$(
        impl WireNumber for $type {
            fn serialize_as_string<W: Serializer>(self, serializer: W) -> Result<W::Ok, W::Error> {
                serializer.serialize_str(<$buffer>::new().format(self))
            }
        }
    )*};
}

impl_wire_number!(u32: itoa::Buffer, u64: itoa::Buffer, i64: itoa::Buffer, f64: zmij::Buffer);

struct Quoted<T>(T);

impl<T: WireNumber> Serialize for Quoted<T> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        self.0.serialize_as_string(serializer)
    }
}

impl<'de, T: WireNumber> Deserialize<'de> for Quoted<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(StrVisitor(|text: &str| text.parse().map(Quoted)))
    }
}

struct Base64(Vec<u8>);

impl Serialize for Base64 {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Base64 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(StrVisitor(|text: &str| BASE64_STANDARD.decode(text).map(Base64)))
    }
}

/// Passes the visited `&str` to a parse function without copying it.
struct StrVisitor<F>(F);

impl<T, Cause: Display, F: FnOnce(&str) -> Result<T, Cause>> Visitor<'_> for StrVisitor<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<T, E> {
        (self.0)(text).map_err(E::custom)
    }
}

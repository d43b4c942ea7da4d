//! Adapters for the fastest API of each library: writing to a reused buffer and reading from a `&str`.

use std::cell::RefCell;
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Column names for serde_dynamo with serde_json and with sonic-rs.
pub const SERDE_DYNAMO_COLUMNS: [&str; 2] = ["serde_dynamo, serde_json", "serde_dynamo, sonic-rs"];
/// Column names for wire structs.
pub const WIRE_COLUMNS: [&str; 2] = ["wire, serde_json", "wire, sonic-rs"];
/// Column names for plain JSON, which has no type tags.
pub const PLAIN_COLUMNS: [&str; 2] = ["plain, serde_json", "plain, sonic-rs"];

pub trait Codec {
    fn write<T: Serialize>(buffer: &mut Vec<u8>, value: &T);
    fn read<T: DeserializeOwned>(text: &str) -> T;
}

macro_rules! define_codecs {
    ($($name:ident: $write:path, $read:path;)*) => {$(
        pub struct $name;

        impl Codec for $name {
            fn write<T: Serialize>(buffer: &mut Vec<u8>, value: &T) {
                $write(buffer, value).unwrap();
            }

            fn read<T: DeserializeOwned>(text: &str) -> T {
                $read(text).unwrap()
            }
        }
    )*};
}

define_codecs! {
    Dynojson: dynojson::append, dynojson::from_str;
    SerdeJson: serde_json::to_writer, serde_json::from_str;
    Sonic: sonic_rs::to_writer, sonic_rs::from_str;
}

/// serde_dynamo combined with the JSON library `J`.
pub struct SerdeDynamo<J>(PhantomData<J>);

impl<J: Codec> Codec for SerdeDynamo<J> {
    fn write<T: Serialize>(buffer: &mut Vec<u8>, value: &T) {
        J::write(buffer, &to_tree(value));
    }

    fn read<T: DeserializeOwned>(text: &str) -> T {
        from_tree(J::read(text))
    }
}

pub fn to_tree<T: Serialize>(value: &T) -> serde_dynamo::Item {
    serde_dynamo::to_item(value).unwrap()
}

pub fn from_tree<T: DeserializeOwned>(tree: serde_dynamo::Item) -> T {
    serde_dynamo::from_item(tree).unwrap()
}

/// dynojson's `to_vec` and `from_slice`, which allocate the output and validate the input as UTF-8.
pub struct DynojsonBytes;

impl Codec for DynojsonBytes {
    fn write<T: Serialize>(buffer: &mut Vec<u8>, value: &T) {
        *buffer = dynojson::to_vec(value).unwrap();
    }

    fn read<T: DeserializeOwned>(text: &str) -> T {
        dynojson::from_slice(text.as_bytes()).unwrap()
    }
}

/// The same work for the codec `C`. It writes to a reused buffer and copies that once, which is faster
/// than the library's own `to_vec`.
pub struct Bytes<C>(PhantomData<C>);

impl<C: Codec> Codec for Bytes<C> {
    fn write<T: Serialize>(buffer: &mut Vec<u8>, value: &T) {
        thread_local!(static SCRATCH: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });
        SCRATCH.with_borrow_mut(|scratch| {
            scratch.clear();
            C::write(scratch, value);
            *buffer = scratch.clone();
        });
    }

    fn read<T: DeserializeOwned>(text: &str) -> T {
        C::read(simdutf8::basic::from_utf8(text.as_bytes()).unwrap())
    }
}

//! The public deserializer.

use std::fmt;

use serde::de::{self, Visitor};

use super::value_deserializer::DeserializerState;
use crate::error::{Error, Result};
use crate::interop::format_detection::FormatHandle;
use crate::json::input;
use crate::json::reader::Reader;

/// Reads one item of DynamoDB JSON, for seeds and for tools that drive a deserializer themselves.
///
/// ```
/// use serde::Deserialize;
///
/// let mut deserializer = dynojson::Deserializer::from_str(r#"{"on":{"BOOL":true}}"#);
/// let item = dynojson::Item::deserialize(&mut deserializer)?;
/// deserializer.end()?;
/// assert_eq!(item["on"].as_bool(), Some(true));
/// # Ok::<(), dynojson::Error>(())
/// ```
pub struct Deserializer<'de> {
    /// `Err` if the input was rejected on construction. Each call then returns that error.
    state: Result<DeserializerState<Reader<'de>>>,
    _handle: FormatHandle,
}

impl<'de> Deserializer<'de> {
    /// Creates a deserializer that reads `text`.
    #[expect(clippy::should_implement_trait, reason = "it borrows, and is named as in serde_json")]
    pub fn from_str(text: &'de str) -> Self {
        let state =
            input::prepare_str(text).map(|text| DeserializerState::new(Reader::for_item(text.into())));
        Deserializer { state, _handle: FormatHandle::acquire() }
    }

    /// Creates a deserializer that reads UTF-8 or UTF-16. If `bytes` is neither, deserialization fails.
    pub fn from_slice(bytes: &'de [u8]) -> Self {
        let state = input::decode_bytes(bytes).map(|text| DeserializerState::new(Reader::for_item(text)));
        Deserializer { state, _handle: FormatHandle::acquire() }
    }

    /// Fails if anything other than whitespace follows the item.
    pub fn end(&mut self) -> Result<()> {
        self.state_mut()?.source.expect_end()
    }

    fn state_mut(&mut self) -> Result<&mut DeserializerState<Reader<'de>>> {
        self.state.as_mut().map_err(|error| error.clone())
    }
}

impl fmt::Debug for Deserializer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Deserializer").finish_non_exhaustive()
    }
}

macro_rules! forward_to_value_deserializer {
    ($($method:ident($($argument:ident: $type:ty),*))*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $($argument: $type,)* visitor: V) -> Result<V::Value> {
            self.state_mut()?.read_with(0, |deserializer| deserializer.$method($($argument,)* visitor))
        }
    )*};
}

type Name = &'static str;

impl<'de> de::Deserializer<'de> for &mut Deserializer<'de> {
    type Error = Error;

    #[inline]
    fn is_human_readable(&self) -> bool {
        crate::interop::format_detection::record_human_readable_query()
    }

    forward_to_value_deserializer! {
        deserialize_any() deserialize_bool() deserialize_f32() deserialize_f64()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_char() deserialize_str() deserialize_string() deserialize_bytes() deserialize_byte_buf()
        deserialize_option() deserialize_unit() deserialize_seq() deserialize_map()
        deserialize_identifier() deserialize_ignored_any()
        deserialize_unit_struct(name: Name)
        deserialize_newtype_struct(name: Name)
        deserialize_tuple(len: usize)
        deserialize_tuple_struct(name: Name, len: usize)
        deserialize_struct(name: Name, fields: &'static [Name])
        deserialize_enum(name: Name, variants: &'static [Name])
    }
}

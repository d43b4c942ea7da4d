//! `Serialize` for the untyped values.

use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::error::{Error, ErrorKind, Result, is_dynojson_error};
use crate::interop::format_detection::{
    has_arbitrary_precision, is_serde_json, is_serde_json_text, reject_serde_dynamo_serializer,
};
use crate::interop::marker;
use crate::json::base64;
use crate::numeric::number::Number;
use crate::value::Value;
use crate::value::item::Item;

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        reject_serde_dynamo_serializer::<S::Error>("dynojson::Value")?;
        match self {
            Value::S(text) => serializer.serialize_str(text),
            Value::N(number) => number.serialize(serializer),
            Value::B(bytes) => Binary(bytes).serialize(serializer),
            Value::Bool(flag) => serializer.serialize_bool(*flag),
            Value::Null => serializer.serialize_unit(),
            Value::M(map) => map.serialize(serializer),
            Value::L(list) => list.serialize(serializer),
            Value::Ss(set) => serializer.serialize_newtype_struct(marker::SET, set),
            Value::Ns(set) => serializer.serialize_newtype_struct(marker::SET, set),
            Value::Bs(set) => serializer.serialize_newtype_struct(marker::SET, &BinarySet(set)),
        }
    }
}

impl Serialize for Item {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self)
    }
}

/// Fails if the format cannot represent every digit of the number.
impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let Some(integer) = self.to_integer() {
            return serializer.serialize_u64(integer);
        }
        if let Some(integer) = self.to_integer() {
            return serializer.serialize_i64(integer);
        }
        if is_dynojson_error::<S::Error>() {
            return match self.to_short_float() {
                Some(float) => serializer.serialize_f64(float),
                None => {
                    serializer.serialize_newtype_struct(marker::NUMBER, self.to_normalized_text().as_str())
                }
            };
        }
        if is_serde_json_text::<S>() {
            return serialize_serde_json_token(
                serializer,
                marker::SERDE_JSON_RAW,
                &self.to_normalized_text(),
            );
        }
        if is_serde_json::<S::Error>() && has_arbitrary_precision() {
            return serialize_serde_json_token(
                serializer,
                marker::SERDE_JSON_NUMBER,
                &self.to_normalized_text(),
            );
        }
        let float = self.to_exact_f64().ok_or_else(|| {
            let message = format_args!(
                "this format would round {self}; write it as text, or with `serde_json::to_string`"
            );
            Error::new(ErrorKind::Number, message).into_ser::<S::Error>()
        })?;
        serializer.serialize_f64(float)
    }
}

/// Passes `text` to serde_json in the marker struct `token`, so that it is written verbatim.
pub fn serialize_serde_json_token<S: Serializer>(
    serializer: S,
    token: &'static str,
    text: &str,
) -> Result<S::Ok, S::Error> {
    let mut wrapper = serializer.serialize_struct(token, 1)?;
    wrapper.serialize_field(token, text)?;
    wrapper.end()
}

struct Binary<'a>(&'a [u8]);

impl Serialize for Binary<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if is_dynojson_error::<S::Error>() || !serializer.is_human_readable() {
            serializer.serialize_bytes(self.0)
        } else {
            // The marker preserves the type `B` when an adapter hides this format's error type.
            serializer.serialize_newtype_struct(marker::BASE64, &base64::encode(self.0))
        }
    }
}

struct BinarySet<'a>(&'a [Vec<u8>]);

impl Serialize for BinarySet<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|bytes| Binary(bytes)))
    }
}

//! Embeds an item, as DynamoDB JSON, in another serde format.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Deref, DerefMut};

use serde::de::{self, Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde::ser::{Serialize, Serializer};

use crate::de::from_text;
use crate::de::lossless::CowStr;
use crate::error::{Error, Result, is_dynojson_error};
use crate::interop::format_detection::{is_compact_serde_json_text, is_serde_json};
use crate::interop::marker;
use crate::json::input;
use crate::ser::{to_item, with_text};
use crate::untyped::tagged::Tagged;
use crate::untyped::write::serialize_serde_json_token;

/// `T` as DynamoDB JSON inside another serde format, such as a request body in serde_json.
///
/// With serde_json, the item's text is written and read directly, and `T` may borrow. A format that
/// is not human-readable stores that text as a string.
///
/// ```
/// use dynojson::Wire;
/// # use std::collections::BTreeMap;
///
/// #[derive(serde::Serialize, serde::Deserialize)]
/// #[serde(rename_all = "PascalCase")]
/// struct PutItem<T> {
///     table_name: String,
///     item: Wire<T>,
/// }
///
/// let request = PutItem { table_name: "stock".into(), item: Wire(BTreeMap::from([("count", 3)])) };
/// let body = serde_json::to_string(&request)?;
/// assert_eq!(body, r#"{"TableName":"stock","Item":{"count":{"N":"3"}}}"#);
///
/// let decoded: PutItem<BTreeMap<&str, u8>> = serde_json::from_str(&body)?;
/// assert_eq!(decoded.item["count"], 3);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Wire<T>(pub T);

impl<T> Wire<T> {
    /// Returns the wrapped item.
    pub fn into_inner(self) -> T {
        self.0
    }
}

impl<T> From<T> for Wire<T> {
    fn from(item: T) -> Self {
        Wire(item)
    }
}

impl<T> Deref for Wire<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Wire<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T: Serialize> Serialize for Wire<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // The outer error is this crate's, and the inner one is the serializer's.
        let result = if is_dynojson_error::<S::Error>() {
            Ok(self.0.serialize(serializer))
        } else if is_compact_serde_json_text::<S>() {
            with_text(&self.0, |text| {
                Ok(serialize_serde_json_token(serializer, marker::SERDE_JSON_RAW, text))
            })
        } else if serializer.is_human_readable() {
            to_item(&self.0).map(|item| Tagged(&item).serialize(serializer))
        } else {
            with_text(&self.0, |text| Ok(serializer.serialize_str(text)))
        };
        result.map_err(Error::into_ser::<S::Error>)?
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Wire<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if is_dynojson_error::<D::Error>() {
            return T::deserialize(deserializer).map(Wire);
        }
        let text = deserialize_json_text(deserializer)?;
        input::prepare_str(&text).map_err(Error::into_de::<D::Error>)?;
        from_text(text).map(Wire).map_err(Error::into_de)
    }
}

/// Returns the next value of any format as JSON text. From serde_json, this is the unparsed input.
pub(crate) fn deserialize_json_text<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Cow<'de, str>, D::Error> {
    if is_serde_json::<D::Error>() {
        deserializer.deserialize_newtype_struct(marker::SERDE_JSON_RAW, JsonTextVisitor)
    } else if deserializer.is_human_readable() {
        JsonTextVisitor.visit_newtype_struct(deserializer)
    } else {
        // In `deserialize_str`, ciborium rejects text longer than its scratch buffer.
        deserializer.deserialize_string(JsonTextVisitor)
    }
}

/// Accepts JSON text as a string or as serde_json's raw value, and transcodes a newtype's content to JSON.
struct JsonTextVisitor;

impl<'de> Visitor<'de> for JsonTextVisitor {
    type Value = Cow<'de, str>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an item in DynamoDB JSON")
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(text.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(text.to_owned().into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut raw_value: A) -> Result<Self::Value, A::Error> {
        match raw_value.next_entry::<IgnoredAny, CowStr>()? {
            Some((_, text)) => Ok(text.0),
            None => Err(de::Error::invalid_length(0, &self)),
        }
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        serde_json::to_string(&serde_transcode::Transcoder::new(deserializer))
            .map(Cow::Owned)
            .map_err(de::Error::custom)
    }
}

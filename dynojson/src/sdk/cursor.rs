//! The pagination cursor of a query or scan.

use std::fmt;
use std::str::FromStr;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Error, ErrorKind, Item, Tag};

/// Exceeds the encoded length of the largest valid key, with every byte escaped.
const MAX_TEXT_LENGTH: usize = 256 << 10;

/// The position from which a query or scan resumes. `Display` and `FromStr` use URL-safe text.
///
/// The text is the item's keys and the name of the index in base64, neither encrypted nor signed. Anyone who
/// has it can read those, and can modify it to start the same query at another position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cursor {
    pub(super) key: Item,
    /// The operation, index, direction and segment that returned it. It is empty in a cursor of release 0.1.0.
    pub(super) scope: String,
}

impl Cursor {
    /// Returns the key attributes of the last item read: the table's, and the index's if an index was read.
    pub fn key(&self) -> &Item {
        &self.key
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let json = crate::to_string(&self.key).map_err(|_| fmt::Error)?;
        f.write_str(&URL_SAFE_NO_PAD.encode(json + &self.scope))
    }
}

impl FromStr for Cursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Cursor, Error> {
        decode_cursor(text).ok_or_else(|| Error::new(ErrorKind::Syntax, "the cursor is invalid or truncated"))
    }
}

/// Returns the cursor that `text` encodes, or `None` if it does not contain a valid key.
fn decode_cursor(text: &str) -> Option<Cursor> {
    if text.len() > MAX_TEXT_LENGTH {
        return None;
    }
    let decoded = String::from_utf8(URL_SAFE_NO_PAD.decode(text.trim()).ok()?).ok()?;
    let (json, scope) = decoded.split_at(decoded.rfind('}')? + 1);
    let key: Item = crate::from_str(json).ok()?;
    let has_only_key_types = key.values().all(|value| matches!(value.tag(), Tag::S | Tag::N | Tag::B));
    let is_valid = !key.is_empty() && has_only_key_types && crate::item_size(&key).is_ok();
    is_valid.then(|| Cursor { key, scope: scope.to_owned() })
}

impl Serialize for Cursor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Cursor {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

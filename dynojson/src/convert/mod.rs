//! Converts an item between DynamoDB JSON and plain JSON, without a Rust type or an intermediate tree.
//!
//! ```
//! use dynojson::convert::{Rules, Text};
//!
//! let stored = r#"{"id":{"N":"12345678901234567890123"},"tg":{"SS":["new"]}}"#;
//! let mut rules = Rules::new();
//! rules.rename(&"tags".parse()?, "tg")?;
//! rules.set(&"tags".parse()?);
//!
//! let plain = Text::dynamodb(stored).with(&rules.reversed()?).to_plain()?;
//! assert_eq!(plain, r#"{"id":12345678901234567890123,"tags":["new"]}"#);
//! assert_eq!(dynojson::to_string(&Text::plain(&plain).with(&rules))?, stored);
//! # Ok::<(), dynojson::Error>(())
//! ```

pub(crate) mod direct;
mod pattern;
mod plain;
mod rules;
#[cfg(feature = "cli")]
mod select;
mod transcode;

use serde::{Serialize, Serializer};

pub use self::pattern::Pattern;
pub use self::rules::Rules;
#[cfg(feature = "cli")]
pub(crate) use self::select::collect_maps;
use crate::error::{Error, Result};
use crate::json::input;
use crate::json::reader::Reader;
use crate::json::scratch::with_scratch;
use crate::json::writer::Writer;
use crate::value::source::Source;

/// The JSON text of one item, which is parsed as it is serialized.
///
/// It implements [`Serialize`], so [`to_string`](crate::to_string), [`append`](crate::append),
/// [`item_size`](crate::item_size) and similar functions accept it and validate it like any other item.
/// An error contains the line and column in the input, and a path that uses the output names.
#[derive(Clone, Copy, Debug)]
pub struct Text<'a> {
    bytes: &'a [u8],
    is_plain: bool,
    /// Whether serialization rejects the type tags that DynamoDB rejects but a read accepts.
    requires_exact_tags: bool,
    rules: Option<&'a Rules>,
}

impl<'a> Text<'a> {
    /// Wraps `text`, which is an item in DynamoDB JSON.
    pub fn dynamodb(text: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Text { bytes: text.as_ref(), is_plain: false, requires_exact_tags: false, rules: None }
    }

    /// Wraps `text`, which is a plain JSON object. Numbers keep every digit, and arrays become lists.
    pub fn plain(text: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Text { is_plain: true, ..Text::dynamodb(text) }
    }

    /// Applies `rules` during the conversion.
    #[must_use]
    pub fn with(self, rules: &'a Rules) -> Self {
        Text { rules: Some(rules), ..self }
    }

    /// Makes serialization reject type tags such as `Bool` and `s`, as DynamoDB does.
    #[cfg(feature = "cli")]
    pub(crate) fn with_exact_tags(self) -> Self {
        Text { requires_exact_tags: true, ..self }
    }

    /// Converts the item to plain JSON. Numbers keep every digit, sets become arrays, and binary values
    /// become base64 strings.
    ///
    /// # Errors
    ///
    /// Returns the same errors as [`from_str`](crate::from_str), and an error if a rename would
    /// overwrite an existing attribute.
    pub fn to_plain(&self) -> Result<String> {
        with_scratch(|writer| self.write_plain(writer), |text| Ok(text.to_owned()))
    }

    /// Appends the item to `buffer` as plain JSON.
    ///
    /// # Errors
    ///
    /// Returns the same errors as [`to_plain`](Self::to_plain), and leaves `buffer` unchanged.
    pub fn append_plain(&self, buffer: &mut Vec<u8>) -> Result<()> {
        if !self.is_plain && !self.has_rules() && direct::try_decode(self.bytes, buffer).is_some() {
            return Ok(());
        }
        self.write_plain(Writer::new(buffer))
    }

    /// Appends the item to `buffer` as DynamoDB JSON. The result equals that of [`append`](crate::append),
    /// but plain JSON is converted faster.
    ///
    /// # Errors
    ///
    /// Returns the same errors as [`append`](crate::append), and leaves `buffer` unchanged.
    pub fn append_dynamodb(&self, buffer: &mut Vec<u8>) -> Result<()> {
        if self.is_plain && !self.has_rules() && direct::try_encode(self.bytes, buffer).is_some() {
            return Ok(());
        }
        crate::append(buffer, self)
    }

    fn has_rules(&self) -> bool {
        self.rules.is_some_and(|rules| !rules.is_empty())
    }

    fn write_plain(&self, mut writer: Writer<'_>) -> Result<()> {
        let text = input::decode_bytes(self.bytes)?;
        let mut reader = self.create_reader(&text);
        plain::write_item(&mut reader, &mut writer, self.rules)
            .map_err(|error| reader.attach_line_and_column(error))?;
        reader.expect_end()?;
        writer.commit();
        Ok(())
    }

    fn create_reader<'t>(&self, text: &'t str) -> Reader<'t> {
        if self.is_plain { Reader::for_plain_json(text) } else { Reader::for_item(text.into()) }
    }
}

impl Serialize for Text<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let text = input::decode_bytes(self.bytes).map_err(Error::into_ser::<S::Error>)?;
        transcode::serialize_item(self.create_reader(&text), self, serializer)
    }
}

//! The rendered expressions of one request, and their conversion to members of its JSON body.

use core::fmt::NumBuffer;
use std::ops::Range;

use arrayvec::ArrayString;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::render::{NAME_PREFIX, Renderer, VALUE_PREFIX};
use crate::error::{Error, ErrorKind, Result};
use crate::value::Value;

/// DynamoDB's limit on the placeholder names and values of one request.
const MAX_SUBSTITUTION_BYTES: usize = 2 << 20;

/// The expressions of one request, which borrow their names and values.
pub struct RenderedExpressions<'a> {
    pub renderer: Renderer<'a>,
    /// The ranges in the renderer's text of the key condition, filter, projection, update and condition.
    pub ranges: [Range<usize>; 5],
}

/// Large enough for a prefix and any `usize`.
type Placeholder = ArrayString<24>;

#[inline(never)]
fn format_placeholder(prefix: &str, number: usize) -> Placeholder {
    let mut placeholder = Placeholder::new();
    placeholder.push_str(prefix);
    placeholder.push_str(number.format_into(&mut NumBuffer::new()));
    placeholder
}

impl RenderedExpressions<'_> {
    /// Returns each expression in the order of `ranges`, or `None` if the request does not have it.
    pub fn iter_texts(&self) -> impl Iterator<Item = Option<&str>> {
        self.ranges.iter().map(|range| self.renderer.text.get(range.clone()).filter(|text| !text.is_empty()))
    }

    pub fn iter_names(&self) -> impl Iterator<Item = (Placeholder, &str)> {
        let names = self.renderer.names.iter().enumerate();
        names.map(|(number, name)| (format_placeholder(NAME_PREFIX, number), *name))
    }

    pub fn iter_values(&self) -> impl Iterator<Item = (Placeholder, &Value)> {
        let values = self.renderer.values.iter().enumerate();
        values.map(|(number, value)| (format_placeholder(VALUE_PREFIX, number), &**value))
    }

    /// Appends the members of a request body to `json`, each followed by a comma.
    #[cfg(feature = "aws-sdk")]
    pub fn write_members(&self, json: &mut Vec<u8>) -> Result<()> {
        use crate::json::writer::Writer;
        use crate::ser::encoder::Encoder;
        use crate::value::limits::NO_LIMIT;

        const MEMBER_OPENINGS: [&str; 5] = [
            r#""KeyConditionExpression":""#,
            r#""FilterExpression":""#,
            r#""ProjectionExpression":""#,
            r#""UpdateExpression":""#,
            r#""ConditionExpression":""#,
        ];

        let mut writer = Writer::new(json);
        for (opening, text) in MEMBER_OPENINGS.iter().zip(self.iter_texts()) {
            if let Some(text) = text {
                writer.write_delimited(opening, text, "\",");
            }
        }
        let mut byte_count = 0;
        if !self.renderer.names.is_empty() {
            writer.write_literal(r#""ExpressionAttributeNames":{"#);
            for (placeholder, name) in self.iter_names() {
                byte_count += placeholder.len() + name.len();
                writer.write_delimited("\"", &placeholder, "\":");
                writer.write_escaped("\"", name, "\",");
            }
            writer.write_closing_delimiter("},");
        }
        writer.commit();
        if !self.renderer.values.is_empty() {
            json.extend_from_slice(br#""ExpressionAttributeValues":"#);
            // Together the values may exceed the size limit of one item.
            let mut encoder = Encoder::new(Writer::new(json), NO_LIMIT);
            encoder.encode_item(&PlaceholderValues(self))?;
            byte_count += encoder.size();
            json.push(b',');
        }
        check_substitution_size(byte_count)
    }

    /// Fails if a value is invalid, or if the names and values exceed DynamoDB's limit.
    pub fn check_substitutions(&self) -> Result<()> {
        let name_bytes: usize =
            self.iter_names().map(|(placeholder, name)| placeholder.len() + name.len()).sum();
        check_substitution_size(name_bytes + crate::item_size(&PlaceholderValues(self))?)
    }
}

/// Serializes as a map from each value's placeholder to the value.
struct PlaceholderValues<'a>(&'a RenderedExpressions<'a>);

impl Serialize for PlaceholderValues<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(self.0.renderer.values.len()))?;
        for (placeholder, value) in self.0.iter_values() {
            map.serialize_entry(placeholder.as_str(), value)?;
        }
        map.end()
    }
}

fn check_substitution_size(byte_count: usize) -> Result<()> {
    if byte_count <= MAX_SUBSTITUTION_BYTES {
        return Ok(());
    }
    let message = format_args!(
        "the names and values of the expressions have {byte_count} bytes, and DynamoDB's limit is {MAX_SUBSTITUTION_BYTES}; split the request"
    );
    Err(Error::new(ErrorKind::TooLarge, message))
}

//! Writes and reads the JSON that surrounds the items of a request or response.

use crate::expr::ExpressionsBuilder;
use crate::json::writer::Writer;
use crate::{Document, Result};

/// The capacity that a request reserves for its expressions and options.
const TYPICAL_MEMBER_BYTES: usize = 512;

/// Builds a JSON object from member values that are already serialized.
#[derive(Clone, Debug)]
pub struct JsonObjectBuilder {
    /// The opening brace, and each member followed by a comma.
    buffer: Vec<u8>,
}

impl Default for JsonObjectBuilder {
    fn default() -> Self {
        JsonObjectBuilder::with_capacity(64)
    }
}

impl JsonObjectBuilder {
    fn with_capacity(capacity: usize) -> Self {
        let mut buffer = Vec::with_capacity(capacity);
        buffer.push(b'{');
        JsonObjectBuilder { buffer }
    }

    /// Starts a request with its largest member, and reserves capacity for typical other members.
    pub fn from_member(name: &str, value: &[u8]) -> Self {
        JsonObjectBuilder::from_writer(name, value.len(), |json| json.extend_from_slice(value))
    }

    /// Like `from_member`, but `write_value` appends the value, which has about `value_len` bytes.
    pub fn from_writer(name: &str, value_len: usize, write_value: impl FnOnce(&mut Vec<u8>)) -> Self {
        let mut builder = JsonObjectBuilder::with_capacity(value_len + TYPICAL_MEMBER_BYTES);
        write_json_string(&mut builder.buffer, name);
        builder.buffer.push(b':');
        write_value(&mut builder.buffer);
        builder.buffer.push(b',');
        builder
    }

    /// Returns the JSON up to the value of one more member, `name`. The caller closes the object.
    pub fn into_opening(mut self, name: &str) -> Vec<u8> {
        write_json_string(&mut self.buffer, name);
        self.buffer.push(b':');
        self.buffer
    }

    /// Adds a member, as `push` does, and returns the builder.
    pub fn with_member(mut self, name: &str, value: impl AsRef<[u8]>) -> Self {
        self.push(name, value);
        self
    }

    /// Adds a member. `value` must be valid JSON.
    pub fn push(&mut self, name: &str, value: impl AsRef<[u8]>) {
        write_json_string(&mut self.buffer, name);
        self.buffer.push(b':');
        self.buffer.extend_from_slice(value.as_ref());
        self.buffer.push(b',');
    }

    /// Starts a request that consists of `expressions`, and reserves capacity for typical other members.
    pub fn from_expressions(expressions: &ExpressionsBuilder) -> Result<Self> {
        JsonObjectBuilder::with_capacity(TYPICAL_MEMBER_BYTES).with_expressions(expressions)
    }

    /// Adds the members that contain `expressions` and their placeholders.
    pub fn with_expressions(mut self, expressions: &ExpressionsBuilder) -> Result<Self> {
        expressions.write_members(&mut self.buffer)?;
        Ok(self)
    }

    /// Returns the JSON of the object, after adding the members of `object`, which is a compact JSON object that
    /// has at least one.
    pub fn build_with_members_of(mut self, object: &[u8]) -> Vec<u8> {
        self.buffer.extend_from_slice(object.get(1..).unwrap_or_default());
        self.buffer
    }

    /// Returns the JSON of the object.
    pub fn build(mut self) -> Vec<u8> {
        self.buffer.pop_if(|last| *last == b',');
        self.buffer.push(b'}');
        self.buffer
    }
}

/// Calls `visit` with the value and the name of each member of the object in `json`.
pub fn for_each_member(
    json: &[u8],
    mut visit: impl FnMut(&mut Document<'_>, &str) -> Result<()>,
) -> Result<()> {
    Document::read(&Document::text(json)?, |body| body.members(&mut visit))
}

#[inline(never)]
pub fn write_json_string(output: &mut Vec<u8>, text: &str) {
    let mut writer = Writer::new(output);
    writer.write_escaped("\"", text, "\"");
    writer.commit();
}

/// Returns `text` as a JSON string literal.
pub fn to_json_string(text: &str) -> Vec<u8> {
    let mut json = Vec::new();
    write_json_string(&mut json, text);
    json
}

/// Returns the JSON array of `elements`, each of which must be valid JSON.
pub fn to_json_array(elements: &[impl std::borrow::Borrow<[u8]>]) -> Vec<u8> {
    [b"[", &elements.join(&b',')[..], b"]"].concat()
}

/// Calls `read` on the member `member_name` of the next object, and skips the other members.
///
/// `read` is not called if the object or the member is `null`.
pub fn read_member(
    json: &mut Document<'_>,
    member_name: &str,
    mut read: impl FnMut(&mut Document<'_>) -> Result<()>,
) -> Result<()> {
    if json.null() {
        return Ok(());
    }
    json.members(|value, name| {
        if value.null() {
            Ok(())
        } else if name == member_name {
            read(value)
        } else {
            value.skip().map(drop)
        }
    })
}

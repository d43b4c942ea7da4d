//! Checks that the text of a stored item is the entity that it was read as.
//!
//! The derive checks a stored tag during the read. Table calls, streams and exports also use the
//! primary key, which identifies the items that have no tag.

use std::borrow::Cow;
use std::cell::OnceCell;

use serde::de::DeserializeOwned;
use smallvec::SmallVec;

use crate::de::DeserializerState;
use crate::error::{Error, ErrorKind, Result};
use crate::json::framing::find_top_level_value;
use crate::json::reader::Reader;
use crate::schema::entity::{Attributes, Entity, Schema, into_text};
use crate::schema::keys::describe_key;
use crate::schema::probe::ReadTarget;
use crate::{Document, Item, Value};

/// The top-level attributes of an item's text, each parsed on demand.
pub struct TextAttributes<'a> {
    text: &'a str,
    /// The offset of each attribute's value.
    offsets: OnceCell<SmallVec<usize, 32>>,
    /// The whole item, for text with whitespace or escapes around a name.
    parsed: OnceCell<Item>,
}

impl<'a> TextAttributes<'a> {
    pub fn new(text: &'a str) -> Self {
        TextAttributes { text, offsets: OnceCell::new(), parsed: OnceCell::new() }
    }

    pub fn get_item(&self) -> &Item {
        self.parsed.get_or_init(|| crate::from_str(self.text).unwrap_or_default())
    }

    fn get_offsets(&self) -> &[usize] {
        self.offsets.get_or_init(|| {
            let mut offsets = SmallVec::new();
            find_top_level_value(self.text.as_bytes(), |offset| {
                offsets.push(offset);
                false
            });
            offsets
        })
    }

    /// Returns the text that starts at the value of `name`, if the name is written without escapes or whitespace.
    fn find_compact_value(&self, name: &str) -> Option<&'a str> {
        let bytes = self.text.as_bytes();
        let offset = self.get_offsets().iter().find(|&&offset| {
            // The name is preceded by one byte and a quote, and followed by a quote and a colon.
            let Some(start) = offset.checked_sub(name.len() + 4) else { return false };
            let [preceding_byte, b'"', member_name @ .., b'"', b':'] = &bytes[start..offset] else {
                return false;
            };
            *preceding_byte != b'\\' && member_name == name.as_bytes()
        })?;
        self.text.get(*offset..)
    }

    /// Whether a name that `find_compact_value` does not find is absent.
    fn is_compact(&self) -> bool {
        let bytes = self.text.as_bytes();
        memchr::memchr(b'\\', bytes).is_none()
            && self.get_offsets().iter().all(|&offset| bytes[..offset].ends_with(b"\":"))
    }
}

impl Attributes for TextAttributes<'_> {
    fn get_value(&self, name: &str) -> Option<Cow<'_, Value>> {
        match self.find_compact_value(name) {
            Some(text) => DeserializerState::new(Reader::for_value(text)).read(1).ok().map(Cow::Owned),
            None if self.is_compact() => None,
            None => self.get_item().get_value(name),
        }
    }

    fn get_text(&self, name: &str) -> Option<Cow<'_, str>> {
        if let Some(value) = self.find_compact_value(name)
            && let Some(content) = value.strip_prefix(r#"{"S":""#).or_else(|| value.strip_prefix(r#"{"N":""#))
            && let Some(end) = memchr::memchr2(b'"', b'\\', content.as_bytes())
            && content.as_bytes()[end] == b'"'
        {
            return Some(content[..end].into());
        }
        into_text(self.get_value(name)?)
    }
}

/// The checks on items that are read as one type.
#[derive(Clone, Copy)]
pub struct EntityCheck {
    schema: Schema,
    /// Whether an item whose fields produce a different primary key is an error.
    rejects_stale_key: bool,
}

impl EntityCheck {
    /// Returns the checks for a table call, or `None` if the read itself performs all of them.
    #[cfg(feature = "aws-sdk")]
    pub fn for_table(schema: Schema) -> Option<EntityCheck> {
        let has_computed_key = schema.list_entities(&Item::new()).any(|entity| entity.has_computed_key());
        has_computed_key.then_some(EntityCheck { schema, rejects_stale_key: !schema.keys.is_view })
    }

    /// Returns the `result` of reading `item` as `T`, corrected for the item's primary key.
    pub fn verify<T: DeserializeOwned>(&self, item: &TextAttributes<'_>, result: Result<T>) -> Result<T> {
        let result = match (result, self.schema.get_enum_tag()) {
            (Err(error), _) if matches!(error.kind(), ErrorKind::Syntax | ErrorKind::UnknownEntity) => {
                return Err(error);
            }
            (Err(error), Some(tag)) if item.get_value(tag).is_none() => {
                self.check_any_variant(item)?;
                self.read_by_key(item).unwrap_or(Err(error))
            }
            (result, _) => result,
        };
        let mut stale_key_error = None;
        for entity in self.schema.list_entities(item) {
            match entity.check_item(item) {
                // An enum reports its own unknown or missing tag.
                Err(_) if !self.schema.get_variants().is_empty() => {}
                Err(error) => return Err(error),
                Ok(()) if result.is_err() || !self.rejects_stale_key => return result,
                Ok(()) => match entity.find_stale_key(item) {
                    None => return result,
                    Some((name, computed)) => {
                        stale_key_error = Some(create_stale_key_error(item, name, &computed))
                    }
                },
            }
        }
        match stale_key_error {
            Some(error) => Err(error),
            None => result,
        }
    }

    /// Fails if the key of an item that has no tag matches the templates of no variant.
    fn check_any_variant(&self, item: &TextAttributes<'_>) -> Result<()> {
        self.schema
            .list_entities(item)
            .map(|entity| entity.check_item(item))
            .reduce(Result::or)
            .unwrap_or(Ok(()))
    }

    /// Reads an item that has no tag as the one variant whose key templates it matches.
    fn read_by_key<T: DeserializeOwned>(&self, item: &TextAttributes<'_>) -> Option<Result<T>> {
        let has_key = |entity: &Entity| {
            entity.keys.iter_primary_attributes().all(|key| item.get_value(key.name).is_some())
        };
        let mut entities = self
            .schema
            .list_entities(item)
            .filter(|entity| entity.has_computed_key() && has_key(entity) && entity.check_item(item).is_ok());
        let tag = entities.next()?.tag?;
        let is_ambiguous = entities.next().is_some();
        if is_ambiguous {
            return None;
        }
        let mut tagged = item.get_item().clone();
        tagged.insert(tag.name, tag.values[0]);
        Some(crate::from_item(tagged))
    }
}

#[cold]
fn create_stale_key_error(item: &TextAttributes<'_>, name: &str, computed: &Value) -> Error {
    let stored = item.get_value(name).map(|stored| describe_key(&stored)).unwrap_or_default();
    let message = format_args!(
        "the item is stored under the key {stored}, but its fields produce the key {}, so writing it back would \
         create a duplicate; move it with `Table::backfill`",
        describe_key(computed)
    );
    Error::new(ErrorKind::Key, message).within(name)
}

/// Returns the `result` of reading an item of a stream or an export as `T`, corrected for the
/// item's primary key. `get_text` is called only if `T` has a key template.
#[inline]
pub fn verify_image<'a, T: DeserializeOwned>(
    get_text: impl FnOnce() -> &'a str,
    result: Result<T>,
) -> Result<T> {
    let schema = ReadTarget::of::<T>().get_schema();
    if !needs_key_check(schema, result.is_ok()) {
        return result;
    }
    EntityCheck { schema, rejects_stale_key: false }.verify(&TextAttributes::new(get_text()), result)
}

/// Whether [`verify_image`] certainly accepts an item that has been read as a `T`.
#[cfg(feature = "files")]
#[inline]
pub fn is_accepted_image<'a, T: DeserializeOwned>(get_text: impl FnOnce() -> &'a str) -> bool {
    let schema = ReadTarget::of::<T>().get_schema();
    !needs_key_check(schema, true)
        || Entity::from_record(schema).check_item(&TextAttributes::new(get_text())).is_ok()
}

/// Whether the primary key of an image can change the result of reading it as `schema`.
#[inline]
fn needs_key_check(schema: Schema, is_read_successful: bool) -> bool {
    match schema.get_enum_tag() {
        Some(_) => !is_read_successful,
        None => Entity::from_record(schema).has_computed_key(),
    }
}

/// Reads the next value of `document` as an item of a stream or an export.
#[inline]
pub fn read_image<T: DeserializeOwned>(document: &mut Document<'_>) -> Result<T> {
    let (result, text) = document.attempt(Document::item)?;
    verify_image(|| text, result)
}

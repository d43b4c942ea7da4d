//! Describes how each key attribute is computed from a type's fields. The derive generates the descriptions.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::Field;
use super::entity::Attributes;
use super::index::Index;
use super::key_only::decode_text;
use super::representation::TypePosition;
use crate::error::{Error, ErrorKind, Excerpt, Result};
use crate::numeric::number::Number;
use crate::value::Value;
use crate::value::key::{check_key_length, check_key_value};
use crate::value::tag::Tag;

/// The keys of a struct or variant.
#[derive(Debug)]
pub struct Keys {
    /// The partition key, then the sort key, then the keys of indexes.
    pub attributes: &'static [KeyAttribute],
    pub indexes: &'static [Index],
    pub tag: Option<EntityTag>,
    pub version: Option<&'static VersionField>,
    /// Whether the type is a read-only view, and these are the keys of its entity.
    pub is_view: bool,
}

/// The field for optimistic locking.
#[derive(Debug)]
pub struct VersionField {
    pub part: KeyPart,
    /// The largest value of the field's type.
    pub max: i128,
}

/// The attribute that identifies an entity.
#[derive(Clone, Copy, Debug)]
pub struct EntityTag {
    pub name: &'static str,
    /// The value that is written, and then each alias.
    pub values: &'static [&'static str],
}

impl EntityTag {
    #[cold]
    pub(crate) fn create_mismatch_error(self, stored: &Value) -> Error {
        let expected = self.values[0];
        let message = format_args!(
            "the item is another entity: expected the tag {expected:?}, found {}",
            describe_key(stored)
        );
        Error::new(ErrorKind::UnknownEntity, message).within(self.name)
    }
}

/// Formats a key or a tag for an error message.
pub(crate) fn describe_key(value: &Value) -> String {
    match value {
        Value::S(text) => Excerpt(text).to_string(),
        Value::N(number) => number.to_string(),
        other => other.tag().to_string(),
    }
}

/// An attribute of the primary key or of an index key.
#[derive(Debug)]
pub struct KeyAttribute {
    pub name: &'static str,
    pub is_primary: bool,
    pub max_bytes: usize,
    pub parts: &'static [KeyPart],
    pub form: KeyForm,
}

/// How a key attribute is computed from its parts.
#[derive(Debug)]
pub enum KeyForm {
    /// The attribute is a field, which is its only part.
    Field,
    Template {
        /// The literal text before the first part.
        prefix: &'static str,
        /// The characters that an unpadded part must not contain.
        separators: &'static [char],
        case: KeyCase,
    },
    Function {
        compute: fn(&mut KeyPartReader) -> Result<Option<Value>>,
        /// The type of the function's result.
        tag: Tag,
    },
}

/// The letter case that a whole templated key is converted to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyCase {
    Unchanged,
    Lower,
    Upper,
}

impl KeyCase {
    fn convert(self, key: String) -> String {
        match self {
            KeyCase::Unchanged => key,
            KeyCase::Lower => key.to_lowercase(),
            KeyCase::Upper => key.to_uppercase(),
        }
    }
}

/// A field from which a key is computed.
#[derive(Debug)]
pub struct KeyPart {
    /// The field's stored name.
    pub name: &'static str,
    /// In a template, the number of digits to which the value is zero-padded, or zero for no padding.
    pub width: usize,
    /// In a template, the literal text that follows the value.
    pub suffix: &'static str,
    /// Whether its text in a template is its stored text, in every form that it accepts.
    pub is_verbatim: bool,
    /// A function, because the field's type may contain the type that declares the key.
    pub get_field: fn() -> &'static Field,
    /// See `Codec::recode`. It is `None` unless the field can be both read and written.
    pub recode: Option<RecodePart>,
}

type RecodePart = fn(Option<Value>, &'static Field) -> Result<Option<Value>>;

/// The stored name and value of each key part, in order. `None` is an absent attribute.
#[derive(Debug)]
pub struct KeyPartReader(pub(crate) std::vec::IntoIter<(&'static str, Option<Value>)>);

impl KeyPartReader {
    /// Converts the next part with `decode`.
    pub fn read_next<T>(&mut self, decode: fn(Value) -> Result<T>) -> Result<T> {
        let (name, stored) = self.0.next().unwrap_or_default();
        let result = match stored {
            Some(value) => decode(value),
            // A write omits only `None` and an empty set.
            None => decode(Value::Null).or_else(|_| decode(Value::L(Vec::new()))),
        };
        result.map_err(|error| error.within(name))
    }
}

/// What a key function may return: a string, an integer or bytes, or an `Option` for a sparse index.
#[diagnostic::on_unimplemented(message = "a key must be a string, a number or bytes, not `{Self}`")]
pub trait KeyValue {
    /// The type of the key attribute, which [`TableSchema`](crate::TableSchema) declares.
    const TAG: Tag = Tag::S;

    /// Returns the key attribute, or `None` to exclude the item from a sparse index.
    fn into_key(self) -> Option<Value>;
}

/// Returns the type of the key that `function` computes.
pub const fn get_result_tag<A, R: KeyValue>(_function: fn(A) -> R) -> Tag {
    R::TAG
}

macro_rules! impl_key_value {
    ($tag:ident: $($type:ty),*) => {$(
        impl KeyValue for $type {
            const TAG: Tag = Tag::$tag;

            fn into_key(self) -> Option<Value> {
                Some(self.into())
            }
        }
    )*};
}

impl_key_value!(S: String, &str);
impl_key_value!(N: Number, u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);

impl KeyValue for Vec<u8> {
    const TAG: Tag = Tag::B;

    fn into_key(self) -> Option<Value> {
        Some(Value::B(self))
    }
}

impl<T: KeyValue> KeyValue for Option<T> {
    const TAG: Tag = T::TAG;

    fn into_key(self) -> Option<Value> {
        self?.into_key()
    }
}

impl Keys {
    pub const NONE: Keys = Keys { attributes: &[], indexes: &[], tag: None, version: None, is_view: false };

    pub(crate) fn iter_primary_attributes(&self) -> impl Iterator<Item = &'static KeyAttribute> + use<> {
        self.attributes.iter().filter(|attribute| attribute.is_primary)
    }

    /// Returns the stored names of the fields in the primary key, without duplicates.
    pub(crate) fn iter_primary_part_names(&self) -> impl Iterator<Item = &'static str> {
        let iter_names =
            || self.iter_primary_attributes().flat_map(|attribute| attribute.parts).map(|part| part.name);
        let is_first_occurrence =
            move |&(index, name): &(usize, &str)| iter_names().take(index).all(|earlier| earlier != name);
        iter_names().enumerate().filter(is_first_occurrence).map(|(_, name)| name)
    }
}

#[cold]
pub(crate) fn create_key_error(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Key, message)
}

impl KeyAttribute {
    pub(crate) fn is_field(&self) -> bool {
        matches!(self.form, KeyForm::Field)
    }

    pub(crate) fn get_case(&self) -> KeyCase {
        if let KeyForm::Template { case, .. } = self.form { case } else { KeyCase::Unchanged }
    }

    /// Whether the exact values of the parts can be parsed from the key.
    pub(crate) fn is_invertible(&self) -> bool {
        !matches!(self.form, KeyForm::Function { .. }) && self.get_case() == KeyCase::Unchanged
    }

    /// Whether `part` excludes the item from a sparse index, regardless of the other parts.
    pub(crate) fn is_absent_with(&self, part: Option<&Value>) -> bool {
        matches!(self.form, KeyForm::Template { .. }) && matches!(part, None | Some(Value::Null))
    }

    /// Builds and validates the attribute from one value for each part. Returns `None` for an item that a
    /// sparse index excludes.
    pub(crate) fn build_value(&self, parts: Vec<Option<Value>>) -> Result<Option<Value>> {
        self.build_value_without_error_path(parts).map_err(|error| error.within(self.name))
    }

    /// Like `build_value`, but the caller adds the attribute's name to the path of an error.
    pub(crate) fn build_value_without_error_path(&self, parts: Vec<Option<Value>>) -> Result<Option<Value>> {
        let checked_parts = self.parts.iter().any(KeyPart::needs_read_back_check).then(|| parts.clone());
        let key = self.join_parts(parts)?;
        if let (Some(key), Some(parts)) = (&key, checked_parts) {
            self.check_key_only_parts(key, &parts)?;
        }
        self.check_value(key)
    }

    /// Like `build_value`, for an attribute that is a field whose stored value is `value`.
    pub(crate) fn check_field_value(&self, value: Option<Value>) -> Result<Option<Value>> {
        self.check_value(value).map_err(|error| error.within(self.name))
    }

    /// Returns `key` if it is a valid value of this attribute.
    fn check_value(&self, key: Option<Value>) -> Result<Option<Value>> {
        match key {
            Some(Value::N(number)) => {
                check_key_length(number.size(), self.max_bytes).map(|()| Some(number.into()))
            }
            Some(key) => check_key_value(&key, self.max_bytes).map(|()| Some(key)),
            None if self.is_primary => Err(create_key_error("a primary key cannot be absent")),
            None => Ok(None),
        }
    }

    /// Builds the attribute without validating its type or length. If `parts` is shorter than the template,
    /// the result is the common prefix of the keys that start with those parts.
    pub(crate) fn join_parts(&self, mut parts: Vec<Option<Value>>) -> Result<Option<Value>> {
        match self.form {
            KeyForm::Field => Ok(parts.pop().flatten()),
            KeyForm::Function { compute, .. } => {
                let inputs: Vec<_> = self.parts.iter().map(|part| part.name).zip(parts).collect();
                compute(&mut KeyPartReader(inputs.into_iter()))
            }
            KeyForm::Template { .. } if parts.iter().any(|part| self.is_absent_with(part.as_ref())) => {
                Ok(None)
            }
            KeyForm::Template { prefix, separators, case } => {
                let mut key = String::with_capacity(prefix.len() + 48);
                key.push_str(prefix);
                for (part, value) in self.parts.iter().zip(parts.iter().flatten()) {
                    part.append_text(value, separators, &mut key)?;
                }
                Ok(Some(Value::S(case.convert(key))))
            }
        }
    }

    /// The inverse of `build_value`. Returns `None` unless the key `is_invertible`.
    pub(crate) fn parse_parts(&self, key: &Value) -> Result<Option<Vec<Option<Value>>>> {
        let parts: Option<Vec<_>> = match self.form {
            KeyForm::Function { .. } => return Ok(None),
            _ if !self.is_invertible() && key.as_str().is_some_and(|key| self.matches_template(key)) => {
                return Ok(None);
            }
            KeyForm::Field => self.parts.iter().map(|part| part.recode(Some(key.clone())).ok()).collect(),
            KeyForm::Template { .. } => key.as_str().and_then(|key| {
                let texts = self.split_text(key)?;
                self.parts.iter().zip(texts).map(|(part, text)| part.parse_text(text)).collect()
            }),
        };
        // Rebuilding the key rejects non-canonical text, such as `+7`, and trailing text.
        if let Some(parts) = parts
            && self.build_value(parts.clone()).is_ok_and(|rebuilt| rebuilt.as_ref() == Some(key))
        {
            return Ok(Some(parts));
        }
        Err(self.create_foreign_key_error(key))
    }

    /// Like `parse_parts`, for an attribute that is a field. Its only part is `key` itself.
    pub(crate) fn check_field_key(&self, key: &Value) -> Result<()> {
        if let ([part], Value::S(text)) = (self.parts, key)
            && part.accepts_any_string()
        {
            return check_key_length(text.len(), self.max_bytes)
                .map_err(|_| self.create_foreign_key_error(key));
        }
        let recoded = self.parts.first().map(|part| part.recode(Some(key.clone())));
        match recoded.map(|recoded| self.check_value(recoded?)) {
            Some(Ok(Some(recoded))) if recoded == *key => Ok(()),
            _ => Err(self.create_foreign_key_error(key)),
        }
    }

    #[cold]
    fn create_foreign_key_error(&self, key: &Value) -> Error {
        create_key_error(format_args!("{} is not a key of this type", describe_key(key))).within(self.name)
    }

    /// Returns the text of each part, if `key` has the template's literal text and number of segments.
    pub(crate) fn split_text<'a>(&self, key: &'a str) -> Option<SmallVec<&'a str, 6>> {
        let KeyForm::Template { prefix, separators, .. } = self.form else { return None };
        let mut remaining = key.strip_prefix(prefix)?;
        let mut texts = SmallVec::new();
        for (index, part) in self.parts.iter().enumerate() {
            let len = match part.suffix.chars().next() {
                // A key written before the part was padded has a different width, but is the same entity.
                Some(delimiter) if part.width == 0 || !delimiter.is_ascii_digit() => {
                    remaining.find(delimiter)?
                }
                None if index + 1 == self.parts.len() => remaining.len(),
                _ => part.width,
            };
            let (text, tail) = remaining.split_at_checked(len)?;
            let is_valid = if part.width == 0 { !text.contains(separators) } else { is_digits(text) };
            if !is_valid {
                return None;
            }
            texts.push(text);
            remaining = tail.strip_prefix(part.suffix)?;
        }
        remaining.is_empty().then_some(texts)
    }

    pub(crate) fn matches_template(&self, key: &str) -> bool {
        self.split_text(key).is_some()
    }

    /// Whether the template, filled with the stored text of each part in `item`, is `key`.
    pub(crate) fn matches_stored_parts(&self, key: &str, item: &impl Attributes) -> bool {
        let KeyForm::Template { prefix, case, .. } = self.form else { return false };
        if case != KeyCase::Unchanged {
            let filled = self.parts.iter().try_fold(prefix.to_owned(), |filled, part| {
                Some(format!("{filled}{:0>2$}{}", item.get_text(part.name)?, part.suffix, part.width))
            });
            return filled.is_some_and(|filled| case.convert(filled) == key);
        }
        let Some(unmatched) = key.strip_prefix(prefix) else { return false };
        let trailing_text = self.parts.iter().try_fold(unmatched, |remaining, part| {
            let text = item.get_text(part.name)?;
            let (padding, unpadded) = remaining.split_at_checked(part.width.saturating_sub(text.len()))?;
            if padding.bytes().any(|byte| byte != b'0') {
                return None;
            }
            unpadded.strip_prefix(&*text)?.strip_prefix(part.suffix)
        });
        trailing_text == Some("")
    }

    /// Returns the attribute that a write would store after reading `item`.
    pub(crate) fn compute_from_item(&self, item: &impl Attributes) -> Result<Option<Value>> {
        let read_part = |part: &KeyPart| {
            let stored = (part.get_field)().names.accepted.iter().find_map(|name| item.get_value(name));
            let stored = match (stored, part.get_key_only()) {
                (None, Some(key_only)) => key_only.read_stored(item)?,
                (stored, _) => stored.map(Cow::into_owned),
            };
            part.recode(stored).map_err(|error| error.within(part.name))
        };
        self.build_value(self.parts.iter().map(read_part).collect::<Result<_>>()?)
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

impl KeyPart {
    /// Whether `recode` returns every `S` unchanged.
    fn accepts_any_string(&self) -> bool {
        let field = (self.get_field)();
        self.is_verbatim
            && field.constraints.max_len.is_none()
            && (field.get_type_name)() == std::any::type_name::<String>()
    }

    pub(crate) fn get_position(&self) -> TypePosition {
        let field = (self.get_field)();
        TypePosition::from_field(field, (field.get_type_name)())
    }

    /// Reads `stored`, where `None` is an absent attribute, and encodes the result in the current form.
    pub(crate) fn recode(&self, stored: Option<Value>) -> Result<Option<Value>> {
        match self.recode {
            Some(recode) => recode(stored, (self.get_field)()),
            None => Ok(stored),
        }
    }

    /// Appends the padded text of `value`, and the literal text that follows it, to `key`.
    fn append_text(&self, value: &Value, separators: &[char], key: &mut String) -> Result<()> {
        let KeyPart { name, width, .. } = *self;
        let number_text = value.as_number().map(|number| number.to_normalized_text());
        let Some(text) = value.as_str().or(number_text.as_deref()) else {
            return Err(create_key_error(format_args!(
                "template part `{name}` must be S or N, found {}",
                value.tag()
            )));
        };
        if width > 0 {
            if number_text.is_none() || text.len() > width || !is_digits(text) {
                return Err(create_key_error(format_args!(
                    "padded part `{name}` must be a non-negative integer of at most {width} digits, found {}",
                    Excerpt(text)
                )));
            }
            key.extend(std::iter::repeat_n('0', width - text.len()));
        } else if let Some(separator) = text.chars().find(|character| separators.contains(character)) {
            return Err(create_key_error(format_args!(
                "`{name}` contains the separator {separator:?}, which would make the key ambiguous"
            )));
        }
        key.extend([text, self.suffix]);
        Ok(())
    }

    /// Returns the stored value whose text in a template is `text`. The outer `None` means that `text` is
    /// invalid for the field, and the inner `None` that the value is omitted.
    pub(super) fn parse_text(&self, text: &str) -> Option<Option<Value>> {
        decode_text(text, |stored| self.recode(Some(stored)))
    }
}

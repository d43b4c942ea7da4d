//! Selects among the stored forms of a field that accepts several, and rejects ambiguous ones.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Encoding;
use crate::de::content::Content;
use crate::encoding::calendar;
use crate::error::{Error, ErrorKind, Result};
use crate::interop::type_class::TypeClass;
use crate::value::Value;
use crate::value::tag::Tag;

type EncodeForm<T> = fn(&T) -> Result<Value>;

/// How to read one form of a field.
#[derive(Debug)]
pub struct FormReader<T> {
    /// The built-in encoding and its writer, or `None` for serde's representation.
    pub builtin: Option<(Encoding, EncodeForm<T>)>,
    pub decode: fn(Value) -> Result<T>,
}

impl Encoding {
    /// Returns the type of one encoded value.
    pub(crate) fn get_tag(self) -> Tag {
        match self {
            Encoding::Binary => Tag::B,
            Encoding::Number | Encoding::Ttl | Encoding::EpochMillis => Tag::N,
            Encoding::Timestamp => Tag::S,
        }
    }

    /// Whether every scalar in `value`, apart from `NULL`, is one that this encoding writes.
    pub(crate) fn matches(self, value: &Value) -> bool {
        let is_timestamp =
            |text: &String| self == Encoding::Timestamp && calendar::parse_timestamp(text).is_some();
        match value {
            Value::Null => true,
            Value::S(text) => is_timestamp(text),
            Value::Ss(set) => set.iter().all(is_timestamp),
            Value::N(_) | Value::Ns(_) => self.get_tag() == Tag::N,
            Value::B(_) | Value::Bs(_) => self == Encoding::Binary,
            Value::Bool(_) => false,
            Value::L(list) => list.iter().all(|element| self.matches(element)),
            Value::M(map) => map.values().all(|entry| self.matches(entry)),
        }
    }
}

#[cold]
fn create_ambiguity_error(encoding: Encoding) -> Error {
    let name = match encoding {
        Encoding::EpochMillis => "epoch_millis".to_owned(),
        _ => format!("{encoding:?}").to_lowercase(),
    };
    let message = format_args!(
        "two accepted forms of this field are both stored as {} with different meanings, so `{name}` cannot be \
         distinguished from the other; add `#[dyno(migrated)]` if no stored item has the other form, or store \
         the new form in a new field",
        encoding.get_tag()
    );
    Error::new(ErrorKind::Type, message)
}

/// Whether `T`'s own `Serialize` may write a number that differs from its `Display`, as cents do.
#[inline]
pub fn may_serialize_as_other_number<T: ?Sized>() -> bool {
    TypeClass::of(std::any::type_name::<T>()) == TypeClass::Other
}

/// Fails if one of `forms` writes `value` as something that another would read with a different meaning.
pub fn check_forms<T>(value: &T, forms: &[(Option<Encoding>, EncodeForm<T>)]) -> Result<()> {
    let encoded: Vec<_> =
        forms.iter().filter_map(|&(encoding, encode)| Some((encoding, encode(value).ok()?))).collect();
    for (encoding, current) in &encoded {
        let Some(encoding) = *encoding else { continue };
        // Serde writes `SystemTime` as a map of numbers, which a scalar encoding never reads as its own.
        let is_ambiguous = |other: &Value| {
            other != current
                && *other != Value::Null
                && is_container(other) == is_container(current)
                && encoding.matches(other)
        };
        if encoded.iter().any(|(_, other)| is_ambiguous(other) && has_scalar(other)) {
            return Err(create_ambiguity_error(encoding));
        }
    }
    Ok(())
}

fn is_container(value: &Value) -> bool {
    matches!(value, Value::L(_) | Value::M(_))
}

fn has_scalar(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::L(list) => list.iter().any(has_scalar),
        Value::M(map) => map.values().any(has_scalar),
        _ => true,
    }
}

/// Serializes the value, or returns the error from `check_forms`.
#[derive(Debug)]
pub struct Checked<T>(pub T, pub Result<()>);

impl<T: Serialize> Serialize for Checked<T> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Checked(value, check_result) = self;
        check_result.clone().map_err(Error::into_ser::<S::Error>)?;
        value.serialize(serializer)
    }
}

/// Reads a field in whichever of `forms` it is stored. The first form is the current one.
pub fn read_forms<'de, T, D: Deserializer<'de>>(
    deserializer: D,
    forms: &[FormReader<T>],
) -> Result<T, D::Error> {
    let stored = Content::deserialize(deserializer)?.to_value();
    select_form(&stored, forms).map_err(Error::into_de)
}

fn select_form<T>(stored: &Value, forms: &[FormReader<T>]) -> Result<T> {
    let mut selected: Option<(&FormReader<T>, T)> = None;
    let mut first_error = None;
    for form in forms {
        if form.builtin.is_some_and(|(encoding, _)| !encoding.matches(stored)) {
            continue;
        }
        match ((form.decode)(stored.clone()), &selected) {
            (Ok(value), None) => selected = Some((form, value)),
            (Ok(other), Some((selected_form, value))) => {
                if let Some((encoding, encode)) = selected_form.builtin.or(form.builtin)
                    && encode(value).ok() != encode(&other).ok()
                {
                    return Err(create_ambiguity_error(encoding));
                }
            }
            (Err(error), _) if first_error.is_none() => first_error = Some(error),
            (Err(_), _) => {}
        }
    }
    match selected {
        Some((_, value)) => Ok(value),
        // A built-in encoding also reads the type's own representation.
        None => (forms[0].decode)(stored.clone()).map_err(|error| first_error.unwrap_or(error)),
    }
}

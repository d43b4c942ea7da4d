//! Reads the attributes of a derived struct or struct variant.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};

use crate::de::content::{Entry, FlatMapDeserializer};
use crate::de::lossless::CowStr;
use crate::error::{Error, ErrorKind};
use crate::interop::is_same_type;
use crate::schema::entity::Described;
use crate::schema::flattened_names::FlattenedNames;
use crate::schema::key_only::KeyOnly;
use crate::schema::{Body, Shape};
use crate::value::Value;
use crate::value::item::Item;

/// Reads the next attribute name, for a record that buffers or rejects unknown attributes.
#[inline]
pub fn read_next_name<'de, A: MapAccess<'de>>(map: &mut A) -> Result<Option<Cow<'de, str>>, A::Error> {
    Ok(map.next_key()?.map(|CowStr(name)| name))
}

#[inline]
pub fn skip_value<'de, A: MapAccess<'de>>(map: &mut A) -> Result<(), A::Error> {
    map.next_value().map(|IgnoredAny| ())
}

/// Skips the value of an attribute that `deny_unknown_fields` rejects, and returns the error.
#[cold]
pub fn reject_unknown_field<'de, A: MapAccess<'de>>(
    map: &mut A,
    name: &str,
    expected: &'static [&'static str],
) -> Result<(), A::Error> {
    skip_value(map)?;
    Err(de::Error::unknown_field(name, expected))
}

/// Reads the value of a field that has one name into `slot`. Returns an error if `slot` is already set.
#[inline]
pub fn read_field<'de, A: MapAccess<'de>, S: DeserializeSeed<'de>>(
    slot: &mut Option<S::Value>,
    map: &mut A,
    seed: S,
    name: &'static str,
) -> Result<(), A::Error> {
    if slot.is_some() {
        return Err(de::Error::duplicate_field(name));
    }
    *slot = Some(map.next_value_seed(seed)?);
    Ok(())
}

/// Stores the value of a field that has several names.
///
/// Each name has a rank, and the stored name's is 0. The value of the lowest rank in the item is used,
/// regardless of attribute order.
#[derive(Debug)]
pub struct AliasedFieldSlot<T, E> {
    /// The result for the lowest rank so far. An error is deferred, because a stale value under an alias
    /// may have any type.
    result: Option<Result<T, E>>,
    /// Bit `n` is set if the name of rank `n` has been read.
    seen_ranks: u64,
}

impl<T, E: de::Error> AliasedFieldSlot<T, E> {
    pub const EMPTY: Self = AliasedFieldSlot { result: None, seen_ranks: 0 };

    /// Reads the value of the attribute `name`, or skips it if a name of a lower `rank` has been read.
    #[inline]
    pub fn read_value<'de, A: MapAccess<'de, Error = E>>(
        &mut self,
        map: &mut A,
        seed: impl DeserializeSeed<'de, Value = T>,
        name: &'static str,
        rank: usize,
    ) -> Result<(), E> {
        let bit = 1 << rank;
        if self.seen_ranks & bit != 0 {
            return Err(E::duplicate_field(name));
        }
        self.seen_ranks |= bit;
        if self.seen_ranks & (bit - 1) != 0 {
            return skip_value(map);
        }
        self.result = Some(match map.next_value_seed(seed) {
            Ok(value) => Ok(value),
            Err(error) => Err(defer_error(error, rank)?),
        });
        Ok(())
    }

    #[inline]
    pub fn into_value(self) -> Result<Option<T>, E> {
        self.result.transpose()
    }
}

/// Returns `Ok(error)` to defer `error` if `rank > 0`, because a higher-priority name may follow.
/// Syntax and depth errors return `Err`.
#[cold]
fn defer_error<E: de::Error>(error: E, rank: usize) -> Result<E, E> {
    let error = Error::from_generic_error(error);
    let is_fatal = matches!(error.kind(), ErrorKind::Syntax | ErrorKind::TooDeep);
    if rank == 0 || is_fatal { Err(error.into_de()) } else { Ok(error.into_de()) }
}

/// Returns the value of the absent field `name`: `None` if `seed` reads an option, and otherwise an error.
pub fn deserialize_absent_field<'de, S: DeserializeSeed<'de>, E: de::Error>(
    seed: S,
    name: &'static str,
) -> Result<S::Value, E> {
    seed.deserialize(AbsentDeserializer { name, error_type: PhantomData })
}

/// Returns the value in `none`, or else an error for the missing field `name`.
///
/// This is for a field with an encoding or adapter, whose seed requires a value.
pub fn resolve_absent_field<T, E: de::Error>(none: Option<T>, name: &'static str) -> Result<T, E> {
    none.ok_or_else(|| E::missing_field(name))
}

/// Reads a `key_only` field with `decode` from `key`, the stored value of its key attribute.
pub fn read_from_key<T, E: de::Error>(
    key_only: KeyOnly,
    key: &Value,
    decode: fn(Value) -> crate::Result<T>,
) -> Result<T, E> {
    key_only.decode(key, decode).map_err(Error::into_de)
}

struct AbsentDeserializer<E> {
    name: &'static str,
    error_type: PhantomData<E>,
}

impl<'de, E: de::Error> Deserializer<'de> for AbsentDeserializer<E> {
    type Error = E;

    fn deserialize_any<V: Visitor<'de>>(self, _visitor: V) -> Result<V::Value, E> {
        Err(E::missing_field(self.name))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        visitor.visit_none()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

/// The type of a `#[dyno(rest)]` field. The trait exists for its compile error.
#[diagnostic::on_unimplemented(
    message = "a `rest` field must be a `dynojson::Item`, not `{Self}`",
    label = "only an `Item` preserves every number, set and binary exactly"
)]
pub trait Rest {
    fn from_item(item: Item) -> Self;
    fn as_item(&self) -> &Item;
}

impl Rest for Item {
    fn from_item(item: Item) -> Item {
        item
    }

    fn as_item(&self) -> &Item {
        self
    }
}

/// Reads the value of the attribute `name` into `rest`. Returns an error for a duplicate name.
pub fn read_into_rest<'de, A: MapAccess<'de>>(
    rest: &mut Item,
    map: &mut A,
    name: Cow<'de, str>,
) -> Result<(), A::Error> {
    rest.insert_new(name.into_owned(), map.next_value()?)
        .map_err(|name| Error::duplicate_name(&name).into_de())
}

thread_local! {
    /// The body of the derived type that the innermost flattened field is reading.
    static FLATTENED_BODY: Cell<Option<Body>> = const { Cell::new(None) };
}

/// Records the body of `T` if `Format` reads a flattened field, whose shape is unknown if it is generic.
#[inline(always)]
pub fn report_flattened<T: Described, Format>() {
    if is_same_type::<Format, FlatMapDeserializer<'_, '_>>() {
        FLATTENED_BODY.set(Some(T::SCHEMA.body));
    }
}

/// The attributes that match no named field, buffered for the flattened fields.
#[derive(Default)]
pub struct UnknownEntries<'de> {
    entries: Vec<Entry<'de>>,
}

impl fmt::Debug for UnknownEntries<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UnknownEntries").finish_non_exhaustive()
    }
}

impl<'de> UnknownEntries<'de> {
    #[inline]
    pub fn buffer_entry<A: MapAccess<'de>>(
        &mut self,
        map: &mut A,
        name: Cow<'de, str>,
    ) -> Result<(), A::Error> {
        self.entries.push((name, map.next_value()?));
        Ok(())
    }

    /// Reads a flattened field of this `shape`. If the read fails and none of the field's attributes is
    /// present, returns the value in `none`, which is `Some(None)` for an `Option`.
    #[inline]
    pub fn read_flattened<S: DeserializeSeed<'de>, E: de::Error>(
        &mut self,
        seed: S,
        none: Option<S::Value>,
        shape: Shape,
    ) -> Result<S::Value, E> {
        let mut found = false;
        let outer_body = FLATTENED_BODY.take();
        let result = seed.deserialize(FlatMapDeserializer {
            entries: &mut self.entries,
            has_matched_attribute: &mut found,
        });
        let names =
            FLATTENED_BODY.replace(outer_body).map_or(FlattenedNames::Shape(shape), FlattenedNames::Body);
        let error = match result {
            Ok(value) => return Ok(value),
            Err(error) => error,
        };
        let belongs_to_field = |(name, _): &Entry<'_>| {
            [names, FlattenedNames::Shape(shape)]
                .iter()
                .any(|names| names.find_common_name(FlattenedNames::Name(name)).is_some())
        };
        // A foreign type has no shape. Its attribute is present if it was requested or is in the error's path.
        let failed_without_attribute =
            error.path().steps().len() <= usize::from(error.kind() == ErrorKind::Missing);
        match none {
            Some(none)
                if !found && failed_without_attribute && !self.entries.iter().any(belongs_to_field) =>
            {
                Ok(none)
            }
            _ => Err(error.into_de()),
        }
    }

    /// Returns an error if an entry remains that no flattened field has consumed.
    pub fn reject_remaining<E: de::Error>(self, expected: &'static [&'static str]) -> Result<(), E> {
        match self.entries.first() {
            Some((name, _)) => Err(E::unknown_field(name, expected)),
            None => Ok(()),
        }
    }
}

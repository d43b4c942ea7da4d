//! The shapes of keys: which field types a key can contain, and the length bounds of a computed key.

use super::bounds::Bounds;
use super::const_support::{ConstMessage, const_for};
use super::{Body, Field, FieldConstraints, MAX_NUMBER_LENGTH, SetRole, Shape, Tagging, Variant};
use crate::value::tag::Tag;

/// The `ident` of the field that describes a struct's own type tag. It is not a valid Rust identifier, so
/// no other field has it.
pub const TYPE_TAG: &str = "the tag";

/// How a field is used in a key.
#[derive(Clone, Copy, Debug)]
pub enum KeyUse {
    /// The field is the key attribute.
    Attribute,
    /// The field is a placeholder in a template, as in `{id}`.
    InTemplate,
    /// The field is a zero-padded placeholder in a template, as in `{year:04}`.
    Padded,
}

/// What a field stores, as far as a key is concerned.
#[derive(Clone, Copy)]
enum KeyPartKind {
    Scalar {
        /// `None` if the stored type is unknown.
        tag: Option<Tag>,
        /// The maximum length of the value as text, in bytes.
        max_len: usize,
    },
    /// Two values of an untagged enum can have the same text.
    UntaggedEnum,
    NonScalar,
}

const fn classify_key_part(shape: Shape, constraints: FieldConstraints) -> KeyPartKind {
    if matches!(constraints.set, SetRole::Collection) {
        return KeyPartKind::NonScalar;
    }
    let declared_len = Bounds::from_max(constraints.max_len);
    let (tag, max_len) = match constraints.get_stored_shape(shape) {
        Shape::Option(inner) => return classify_key_part(*inner, constraints.enter_option()),
        Shape::Byte => (Some(Tag::N), "255".len()),
        Shape::Fixed(Tag::N, _, text_len) if text_len.is_empty() => (Some(Tag::N), MAX_NUMBER_LENGTH),
        Shape::Fixed(Tag::N, _, text_len) => (Some(Tag::N), text_len.max),
        Shape::Fixed(tag @ (Tag::S | Tag::B), size, _) => (Some(tag), size.max),
        Shape::VariableLength(tag) => (Some(tag), declared_len.max),
        // The value may be a number, whose text is longer than the size that `max_len` bounds.
        Shape::Foreign | Shape::Parameter(_) => {
            (None, declared_len.union(Bounds::exactly(MAX_NUMBER_LENGTH)).max)
        }
        Shape::DepthExceeded => (None, usize::MAX),
        Shape::Derived(derived) => {
            return match derived.body {
                Body::Newtype(field) => classify_key_part(field.shape, field.constraints),
                Body::Enum(variants) => classify_enum(variants),
                _ => KeyPartKind::NonScalar,
            };
        }
        _ => return KeyPartKind::NonScalar,
    };
    KeyPartKind::Scalar { tag, max_len }
}

const fn classify_enum(variants: &[Variant]) -> KeyPartKind {
    let mut name_len = Bounds::ZERO;
    const_for!(variant in variants => match (variant.tagging, variant.body) {
        (Tagging::External, Body::Unit) => {
            name_len = name_len.union(Bounds::exactly(variant.names.get_stored_name().len()));
        }
        (Tagging::Untagged, _) => return KeyPartKind::UntaggedEnum,
        _ => return KeyPartKind::NonScalar,
    });
    KeyPartKind::Scalar { tag: Some(Tag::S), max_len: name_len.max }
}

/// Returns the shape of a templated key. `fixed_len` counts its literal text and its padded placeholders.
/// A conversion of letter case lengthens a part by at most the factor `max_growth`.
pub const fn compute_template_shape(
    fixed_len: usize,
    unpadded_parts: &[Field],
    max_growth: usize,
    max_bytes: usize,
) -> Shape {
    let mut key_len = Bounds::exactly(fixed_len);
    const_for!(part in unpadded_parts => {
        let part_len = match classify_key_part(part.shape, part.constraints) {
            KeyPartKind::Scalar { max_len, .. } => Bounds::new(0, max_len.saturating_mul(max_growth)),
            KeyPartKind::UntaggedEnum | KeyPartKind::NonScalar => Bounds::UNBOUNDED,
        };
        key_len = key_len.saturating_add(part_len);
    });
    Shape::Fixed(Tag::S, key_len.intersection(Bounds::new(1, max_bytes)), Bounds::EMPTY)
}

/// Returns the shape of a key that a function computes.
pub const fn compute_function_shape(max_bytes: usize) -> Shape {
    Shape::Fixed(Tag::S, Bounds::new(1, max_bytes), Bounds::EMPTY)
}

/// Checks that the type of `field` supports its `usage` in a key.
pub const fn check_key_part(field: &Field, name: &str, usage: KeyUse, is_primary: bool) -> ConstMessage {
    let reason = match (classify_key_part(field.shape, field.constraints), usage) {
        _ if is_primary && matches!(field.shape, Shape::Option(_)) => {
            "` is an `Option`, but a primary key is required; only an index can be sparse"
        }
        (KeyPartKind::NonScalar, _) => {
            "` is not stored as S, N or B, which a key must be; use `binary` for bytes, or compute the key \
             with a function"
        }
        (KeyPartKind::UntaggedEnum, KeyUse::InTemplate | KeyUse::Padded) => {
            "` is an untagged enum, so two values could produce the same key; compute the key with a function"
        }
        (KeyPartKind::Scalar { tag: Some(Tag::B), .. }, KeyUse::InTemplate | KeyUse::Padded) => {
            "` is binary, but a template accepts only strings and numbers"
        }
        (KeyPartKind::Scalar { tag: Some(Tag::S), .. }, KeyUse::Padded) => {
            "` is a string, and only a number can be padded"
        }
        _ => return ConstMessage::EMPTY,
    };
    ConstMessage::concat(&["`", name, reason])
}

//! The path to a field that may be stored compressed.

use std::fmt;

use super::condition::Condition;
use super::field::Field;
use super::operand::operand_kind::IsValue;
use super::projection::Projection;
use super::types::IntoField;
use super::update::Update;
use crate::error::path::Path;

/// The path to a field of type `T` that has `compress` or `accept(compress)`, within an item of type `R`.
///
/// DynamoDB cannot look inside a compressed value, so this has only the methods of [`Field`] that treat the
/// attribute as a whole.
pub struct CompressedField<R, T>(Field<R, T>);

impl<R, T> CompressedField<R, T> {
    /// See [`Field::path`].
    pub fn path(&self) -> Path {
        self.0.path()
    }

    /// See [`Field::set`]. The operand must be a value.
    pub fn set(&self, value: impl IntoField<T>) -> Update<R> {
        self.0.set::<IsValue>(value)
    }

    /// See [`Field::set_if_some`].
    pub fn set_if_some(&self, value: Option<impl IntoField<T>>) -> Update<R> {
        self.0.set_if_some(value)
    }

    /// See [`Field::set_if_not_exists`].
    pub fn set_if_not_exists(&self, value: impl IntoField<T>) -> Update<R> {
        self.0.set_if_not_exists(value)
    }

    /// See [`Field::exists`].
    pub fn exists(&self) -> Condition<R> {
        self.0.exists()
    }

    /// See [`Field::not_exists`].
    pub fn not_exists(&self) -> Condition<R> {
        self.0.not_exists()
    }
}

impl<R, T> CompressedField<R, Option<T>> {
    /// See [`Field::remove`].
    pub fn remove(&self) -> Update<R> {
        self.0.remove()
    }

    /// See [`Field::is_some`].
    pub fn is_some(&self) -> Condition<R> {
        self.0.is_some()
    }

    /// See [`Field::is_none`].
    pub fn is_none(&self) -> Condition<R> {
        self.0.is_none()
    }
}

impl<R, T> From<CompressedField<R, T>> for Projection<R> {
    fn from(field: CompressedField<R, T>) -> Self {
        field.0.into()
    }
}

impl<R, T> Clone for CompressedField<R, T> {
    fn clone(&self) -> Self {
        CompressedField(self.0.clone())
    }
}

impl<R, T> fmt::Debug for CompressedField<R, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "CompressedField({})", self.path())
    }
}

/// Restricts `field` to the operations of a compressed field. Generated code calls this.
pub fn restrict_to_compressed<R, T>(field: Field<R, T>) -> CompressedField<R, T> {
    CompressedField(field)
}

/// A typed path of either kind, from which a view takes the field's codec.
#[allow(missing_docs, unnameable_types, reason = "only generated code can reach this")]
pub trait AnyField<R, T, K> {
    fn into_path(self) -> Field<R, T, K>;
}

impl<R, T, K> AnyField<R, T, K> for Field<R, T, K> {
    fn into_path(self) -> Field<R, T, K> {
        self
    }
}

impl<R, T> AnyField<R, T, super::stored::Plain> for CompressedField<R, T> {
    fn into_path(self) -> Field<R, T> {
        self.0
    }
}

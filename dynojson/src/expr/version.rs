//! Optimistic locking.

use super::arithmetic::Operator;
use super::guard::{Guards, Refusal};
use super::operand::{Expression, Source};
use super::path::{FieldPath, create_path};
use super::predicate::{Comparator, Predicate};
use super::update::{Change, Changes};
use crate::Dyno;
use crate::error::{Error, ErrorKind, Result};
use crate::numeric::number::Number;
use crate::schema::entity::Entity;
use crate::schema::keys::VersionField;
use crate::schema::representation::LegacyForm;
use crate::value::Value;

mod sealed {
    #[allow(unnameable_types, reason = "prevents implementations of `Version` in other crates")]
    pub trait Sealed {}
}

/// An integer type that a `#[dyno(version)]` field can have. This trait is sealed.
#[diagnostic::on_unimplemented(message = "a `version` field must be an integer, such as `u64`, not `{Self}`")]
pub trait Version: sealed::Sealed + Copy + Send + Sync + Into<Number> + 'static {
    #[doc(hidden)]
    const MAX: i128;

    #[doc(hidden)]
    fn checked_increment(self) -> Option<Self>;
}

macro_rules! impl_version {
    ($($type:ty)*) => {$(
        impl sealed::Sealed for $type {}

        impl Version for $type {
            const MAX: i128 = <$type>::MAX as i128;

            fn checked_increment(self) -> Option<Self> {
                self.checked_add(1)
            }
        }
    )*};
}

impl_version!(u8 u16 u32 u64 usize i16 i32 i64);

/// A struct that has a `#[dyno(version)]` field. The derive implements it.
#[diagnostic::on_unimplemented(message = "`{Self}` has no `#[dyno(version)]` field")]
pub trait Versioned: Dyno {
    /// The type of the field.
    type Version: Version;

    /// Returns the value of the field.
    fn get_version(&self) -> Self::Version;

    /// Assigns the field.
    fn set_version(&mut self, version: Self::Version);
}

pub(crate) fn create_version_overflow_error() -> Error {
    Error::new(ErrorKind::Number, "the version has the largest value of its type; use a wider integer type")
}

impl Guards {
    /// Requires that there is an item, and that a read returns `expected` as the version of `entity`.
    pub(super) fn require_version(
        &mut self,
        entity: &Entity,
        partition_key: &str,
        expected: Value,
    ) -> Result<()> {
        let Some(version) = entity.find_version() else { return Ok(()) };
        let position = version.part.get_position();
        let has_one_representation = position.field.is_required()
            && position.field.get_live_names().len() == 1
            && position.find_legacy_form() == LegacyForm::None;
        let is_expected = if has_one_representation {
            Predicate::compare(create_path(version.part.name), Comparator::Eq, expected)
        } else {
            FieldPath::from_part(entity.record, &version.part).build_is_in_predicate(vec![Some(expected)])?
        };
        self.require(Refusal::NotFound, Predicate::Exists(create_path(partition_key)));
        self.require(Refusal::VersionConflict, is_expected.into_server_condition(Some(partition_key))?);
        Ok(())
    }
}

impl Changes {
    /// Adds the change that increments `version`, which is a field of `entity`.
    pub(super) fn increment_version(
        &mut self,
        entity: &Entity,
        version: &'static VersionField,
    ) -> Result<()> {
        let VersionField { part, max } = version;
        if self.modifies_attribute(part.name) {
            let message = "every update increments the version itself, so it cannot be changed; leave it as it was read";
            return Err(Error::new(ErrorKind::Expression, message).within(part.name));
        }
        let path = FieldPath::from_part(entity.record, part);
        let change = match self
            .expected_version
            .as_ref()
            .and_then(|expected| expected.as_number()?.to_integer::<i128>())
        {
            Some(expected) if expected >= *max => {
                return Err(create_version_overflow_error().within(part.name));
            }
            Some(expected) => {
                Change::Set(Expression::One(Source::Value(Number::from_scientific(expected + 1, 0)?.into())))
            }
            None => Change::from_addition(&path, Operator::Plus, 1.into(), Some((-max - 1, *max)))?,
        };
        self.list.push((path, change));
        Ok(())
    }
}

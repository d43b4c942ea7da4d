//! The trait that `#[derive(Dyno)]` implements.

use crate::expr::Fields;
use crate::expr::derived::FieldContext;
use crate::schema::depth::{MaxDepth, ShapeOf, Shaped};
use crate::schema::entity::Schema;
use crate::schema::names::StoredNames;
use crate::schema::size_bounds::Size;

/// A type whose stored form is known at compile time. Derive it instead of `Serialize` and `Deserialize`.
///
/// ```
/// use dynojson::Dyno;
///
/// #[derive(Dyno)]
/// struct Reading {
///     #[dyno(rename = "s", max_len = 8)]
///     sensor: String,
///     celsius: Option<i8>,
/// }
///
/// const MAX_SIZE: Option<usize> = Reading::SIZE.max;
/// assert_eq!((Reading::SIZE.min, MAX_SIZE), (1, Some(1 + 8 + 7 + 4)));
/// assert_eq!(Reading::stored_names().to_string(), "celsius = celsius\nsensor = s (also reads sensor)\n");
/// ```
pub trait Dyno: Shaped {
    /// The bounds on the size of an item of this type, and the size of its attribute names.
    const SIZE: Size = Size::from_shape(ShapeOf::<Self, MaxDepth>::SHAPE);

    /// Returns a typed path to each field of a struct, for [conditions and updates](crate::expr).
    fn fields() -> Self::Within<Self>
    where
        Self: Fields + Sized,
    {
        Self::within(FieldContext::root())
    }

    /// Returns every attribute name that this type stores, at any depth.
    fn stored_names() -> StoredNames {
        StoredNames::from_shape(ShapeOf::<Self, MaxDepth>::SHAPE)
    }
}

pub(crate) fn get_schema<T: Dyno>() -> Schema {
    Schema::from_shape(ShapeOf::<T, MaxDepth>::SHAPE)
}

//! Resolves the shape of any type, including foreign and recursive types.
//!
//! A constant may not depend on itself, so a shape is evaluated at a [`Depth`], which is a type-level
//! Peano number. A derived type evaluates its fields at the preceding depth. At `Zero` its shape is
//! [`Shape::DepthExceeded`], which ends the recursion.

use std::marker::PhantomData;

use super::Shape;

/// A type whose stored shape is known.
#[diagnostic::on_unimplemented(
    message = "the stored size of `{Self}` is not known",
    note = "derive `Dyno` for it, or wrap it in a newtype that does"
)]
pub trait Shaped {
    /// The type that provides the shape at depth `D`: `Self`, or `Zero` for a derived type at depth zero.
    type AtDepth<D: Depth>: ShapeAtDepth<D> + ?Sized;
}

/// Provides the shape of a type with `D` levels of nesting remaining.
pub trait ShapeAtDepth<D> {
    const SHAPE: Shape;
}

/// The number of levels of derived types that can still be described.
pub trait Depth: Sized {
    const LEVEL: usize;
    /// One less than `Self`, saturating at zero.
    type Predecessor: Depth;
    /// `T`, or `Zero` if `Self` is `Zero`.
    type UnlessZero<T: ShapeAtDepth<Self> + ?Sized>: ShapeAtDepth<Self> + ?Sized;
}

#[derive(Debug)]
pub struct Zero;

/// The successor of `D`.
#[derive(Debug)]
pub struct Succ<D>(D);

type Plus4<D> = Succ<Succ<Succ<Succ<D>>>>;
type Plus16<D> = Plus4<Plus4<Plus4<Plus4<D>>>>;

/// DynamoDB's nesting limit of 32 levels.
pub type MaxDepth = Plus16<Plus16<Zero>>;

impl Depth for Zero {
    const LEVEL: usize = 0;
    type Predecessor = Zero;
    type UnlessZero<T: ShapeAtDepth<Self> + ?Sized> = Zero;
}

impl<D: Depth> Depth for Succ<D> {
    const LEVEL: usize = D::LEVEL + 1;
    type Predecessor = D;
    type UnlessZero<T: ShapeAtDepth<Self> + ?Sized> = T;
}

impl ShapeAtDepth<Zero> for Zero {
    const SHAPE: Shape = Shape::DepthExceeded;
}

/// `ShapeOf::<T, D>::SHAPE` resolves to the inherent constant if `T` implements [`Shaped`], and otherwise
/// to the constant of `FallbackShape`. A field of a foreign type therefore needs no trait bound.
#[derive(Debug)]
pub struct ShapeOf<T: ?Sized, D>(PhantomData<D>, PhantomData<T>);

impl<T: Shaped + ?Sized, D: Depth> ShapeOf<T, D> {
    pub const SHAPE: Shape = <T::AtDepth<D>>::SHAPE;
}

/// Returns the shape of `T` at `MaxDepth`.
pub(super) fn get_root_shape<T: Shaped + ?Sized>() -> Shape {
    ShapeOf::<T, MaxDepth>::SHAPE
}

/// Provides [`Shape::Foreign`] for a type that does not implement [`Shaped`].
pub trait FallbackShape {
    const SHAPE: Shape = Shape::Foreign;
}

impl<T: ?Sized, D> FallbackShape for ShapeOf<T, D> {}

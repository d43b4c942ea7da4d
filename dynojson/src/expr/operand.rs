//! The right-hand side of a comparison or an assignment.

use std::fmt;
use std::marker::PhantomData;

use self::operand_kind::{InSum, IsFallback, IsField, IsSum, IsValue};
use super::arithmetic::Operator;
use super::field::Field;
use super::path::FieldPath;
use super::types::{Arithmetic, IntoField};
use crate::error::Result;
use crate::schema::codec::Purpose;
use crate::value::Value;

/// An operand without arithmetic: a value or a field.
#[derive(Clone, Debug)]
pub enum Source {
    Value(Value),
    Field(Box<FieldSource>),
}

#[derive(Clone, Debug)]
pub struct FieldSource {
    pub path: FieldPath,
    /// The value to use if the attribute is absent.
    pub fallback: Option<Value>,
    /// Whether `fallback` is the field's default, which applies only if its struct exists.
    pub is_default: bool,
}

impl Source {
    /// The field at `path`, or its default if it is absent.
    pub fn of_field(path: &FieldPath) -> Result<Source> {
        let fallback = path.check()?.encode_default()?;
        Ok(Source::Field(Box::new(FieldSource { path: path.clone(), fallback, is_default: true })))
    }

    pub fn with_fallback(path: &FieldPath, fallback: Value) -> Source {
        Source::Field(Box::new(FieldSource {
            path: path.clone(),
            fallback: Some(fallback),
            is_default: false,
        }))
    }

    pub fn get_path(&self) -> Option<&FieldPath> {
        if let Source::Field(source) = self { Some(&source.path) } else { None }
    }
}

#[derive(Clone, Debug)]
pub enum Expression {
    /// `None` or an empty set, which a write omits.
    Absent,
    /// A value that `skip_serializing_if` omits.
    Skipped(Value),
    One(Source),
    /// Boxed, because it is twice as large as any other change.
    Sum(Box<SumOperands>),
}

#[derive(Clone, Debug)]
pub struct SumOperands {
    pub left: Source,
    pub operator: Operator,
    pub right: Source,
    /// The `Arithmetic::RANGE` of the operands.
    pub range: Option<(i128, i128)>,
}

/// A value for a field of type `T`, another such field, or the result of `if_not_exists`, `plus` or
/// `minus` on one.
///
/// `M` is the [`operand_kind`], which is always inferred. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "this field has type `{T}`, not `{Self}`",
    note = "pass a value of the field's type, or another field of that type and encoding"
)]
pub trait Operand<R, T, K, M> {
    #[doc(hidden)]
    fn resolve(self, field: &Field<R, T, K>, purpose: Purpose) -> Result<ResolvedOperand>;
}

/// The result of `Operand::resolve`.
#[derive(Debug)]
#[allow(unnameable_types, reason = "prevents implementations of `Operand` in other crates")]
pub struct ResolvedOperand(pub(super) Expression);

/// Marker types for the parameter `M` of [`Operand`], and the traits that restrict it.
pub mod operand_kind {
    mod sealed {
        #[allow(unnameable_types, reason = "prevents implementations in other crates")]
        pub trait Sealed {}

        impl Sealed for super::IsValue {}
        impl Sealed for super::IsField {}
        impl Sealed for super::IsFallback {}
    }

    /// A Rust value.
    #[derive(Debug)]
    pub enum IsValue {}
    /// A [`Field`](crate::expr::Field).
    #[derive(Debug)]
    pub enum IsField {}
    /// A [`Fallback`](crate::expr::Fallback).
    #[derive(Debug)]
    pub enum IsFallback {}
    /// A [`Sum`](crate::expr::Sum).
    #[derive(Debug)]
    pub enum IsSum {}

    /// The kinds of operand that a condition accepts. This trait is sealed.
    #[diagnostic::on_unimplemented(
        message = "a condition compares with a value or a field, and computes nothing"
    )]
    pub trait InCondition: sealed::Sealed {}
    impl InCondition for IsValue {}
    impl InCondition for IsField {}

    /// The kinds of operand that `plus` and `minus` accept. This trait is sealed.
    #[diagnostic::on_unimplemented(message = "DynamoDB allows one `plus` or `minus` in an assignment")]
    pub trait InSum: sealed::Sealed {}
    impl InSum for IsValue {}
    impl InSum for IsField {}
    impl InSum for IsFallback {}
}

impl<R, T, K, V: IntoField<T>> Operand<R, T, K, IsValue> for V {
    fn resolve(self, field: &Field<R, T, K>, purpose: Purpose) -> Result<ResolvedOperand> {
        let value = self.into_field();
        let is_skipped = purpose == Purpose::Write
            && field.codec.and_then(|codec| codec.skip_if).is_some_and(|skip_if| skip_if(&value));
        let stored = match purpose {
            Purpose::Write => field.encode(value, purpose)?,
            Purpose::Compare => field.encode_optional(value, purpose)?,
        };
        let expression = match stored {
            None => Expression::Absent,
            Some(stored) if is_skipped => Expression::Skipped(stored),
            Some(stored) => Expression::One(Source::Value(stored)),
        };
        Ok(ResolvedOperand(expression))
    }
}

/// A field, or a value in its absence. See [`Field::if_not_exists`].
pub struct Fallback<R, T, K> {
    field: Field<R, T, K>,
    source: Result<Source>,
}

/// The result of [`Field::plus`] or [`Field::minus`], for [`Field::set`].
pub struct Sum<R, T, K>(Result<Expression>, PhantomData<fn(R, T, K)>);

impl<R, T, K> Clone for Fallback<R, T, K> {
    fn clone(&self) -> Self {
        Fallback { field: self.field.clone(), source: self.source.clone() }
    }
}

impl<R, T, K> fmt::Debug for Fallback<R, T, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Fallback").field(&self.source).finish()
    }
}

impl<R, T, K> Clone for Sum<R, T, K> {
    fn clone(&self) -> Self {
        Sum(self.0.clone(), PhantomData)
    }
}

impl<R, T, K> fmt::Debug for Sum<R, T, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Sum").field(&self.0).finish()
    }
}

/// Allows an optional field and a required one in the same expression.
macro_rules! impl_operand {
    ($($own:ty => $target:ty),*) => {$(
        impl<R, T, K> Operand<R, $target, K, IsField> for Field<R, $own, K> {
            fn resolve(self, _: &Field<R, $target, K>, _: Purpose) -> Result<ResolvedOperand> {
                Source::of_field(&self.path).map(Expression::One).map(ResolvedOperand)
            }
        }

        impl<R, T, K> Operand<R, $target, K, IsFallback> for Fallback<R, $own, K> {
            fn resolve(self, _: &Field<R, $target, K>, _: Purpose) -> Result<ResolvedOperand> {
                self.source.map(Expression::One).map(ResolvedOperand)
            }
        }

        impl<R, T, K> Operand<R, $target, K, IsSum> for Sum<R, $own, K> {
            fn resolve(self, _: &Field<R, $target, K>, _: Purpose) -> Result<ResolvedOperand> {
                self.0.map(ResolvedOperand)
            }
        }
    )*};
}

impl_operand!(T => T, T => Option<T>, Option<T> => T);

impl<R, T, K> Field<R, T, K> {
    /// This field's stored value, or `value` if it is absent, for [`set`](Field::set), `plus` and `minus`.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let update = product.stock().set(product.stock().if_not_exists(10).minus(1));
    /// let expressions = Expressions::builder().update(&key, update).build()?;
    /// assert_eq!(expressions.update.unwrap(), "SET #dj0 = if_not_exists(#dj0, :dj0) - :dj1");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Building the request fails if `value` is `None` or an empty set, or cannot be encoded.
    pub fn if_not_exists(&self, value: impl IntoField<T>) -> Fallback<R, T, K> {
        let fallback = self.encode_some(value.into_field(), Purpose::Write);
        Fallback {
            field: self.clone(),
            source: fallback.map(|fallback| Source::with_fallback(&self.path, fallback)),
        }
    }

    /// Resolves an operand that must not be `None`.
    pub(super) fn resolve_required<M>(
        &self,
        operand: impl Operand<R, T, K, M>,
        purpose: Purpose,
    ) -> Result<Source> {
        match operand.resolve(self, purpose)?.0 {
            Expression::Absent | Expression::Sum(_) => Err(self.create_none_error()),
            Expression::Skipped(Value::Null) | Expression::One(Source::Value(Value::Null)) => {
                Err(self.create_none_error())
            }
            Expression::Skipped(value) => Ok(Source::Value(value)),
            Expression::One(source) => Ok(source),
        }
    }
}

impl<R, T: Arithmetic<K>, K> Field<R, T, K> {
    /// This field's value plus `other`, for [`set`](Field::set).
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let update = product.stock().set(product.stock().plus(5));
    /// let expressions = Expressions::builder().update(&key, update).build()?;
    /// assert_eq!(expressions.update.unwrap(), "SET #dj0 = #dj0 + :dj0");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Building the request fails if `other` is `None`, or if no condition can keep the result within the
    /// range of `T`; see [`Update::unchecked`](super::Update::unchecked).
    pub fn plus<M: InSum>(&self, other: impl Operand<R, T, K, M>) -> Sum<R, T, K> {
        self.create_sum(Source::of_field(&self.path), Operator::Plus, other)
    }

    /// This field's value minus `other`, for [`set`](Field::set).
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let update = product.stock().set(product.stock().minus(5));
    /// let expressions = Expressions::builder().update(&key, update).build()?;
    /// assert_eq!(expressions.update.unwrap(), "SET #dj0 = #dj0 - :dj0");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The same as for [`plus`](Field::plus).
    pub fn minus<M: InSum>(&self, other: impl Operand<R, T, K, M>) -> Sum<R, T, K> {
        self.create_sum(Source::of_field(&self.path), Operator::Minus, other)
    }

    fn create_sum<M>(
        &self,
        left: Result<Source>,
        operator: Operator,
        right: impl Operand<R, T, K, M>,
    ) -> Sum<R, T, K> {
        let sum = left.and_then(|left| {
            let right = self.resolve_required(right, Purpose::Write)?;
            Ok(Expression::Sum(Box::new(SumOperands { left, operator, right, range: T::RANGE })))
        });
        Sum(sum, PhantomData)
    }
}

impl<R, T: Arithmetic<K>, K> Fallback<R, T, K> {
    /// See [`Field::plus`].
    pub fn plus<M: InSum>(self, other: impl Operand<R, T, K, M>) -> Sum<R, T, K> {
        self.field.create_sum(self.source, Operator::Plus, other)
    }

    /// See [`Field::minus`].
    pub fn minus<M: InSum>(self, other: impl Operand<R, T, K, M>) -> Sum<R, T, K> {
        self.field.create_sum(self.source, Operator::Minus, other)
    }
}

//! Conditions and filters.

use std::any::type_name;
use std::marker::PhantomData;
use std::ops::Not;

use super::field::Field;
use super::operand::operand_kind::InCondition;
use super::operand::{Expression, Operand, Source};
use super::path::{DocumentPath, FieldPath, create_path};
use super::predicate::{Comparator, Predicate, Term};
use super::render::MAX_OPERATORS;
use super::types::stored::Plain;
use super::types::{Collection, IntoField, Text};
use crate::dyno::get_schema;
use crate::error::{Error, ErrorKind, Result};
use crate::schema::codec::Purpose;
use crate::schema::entity::Entity;
use crate::schema::representation::LegacyForm;
use crate::value::Value;
use crate::value::tag::Tag;

/// A test on an item of type `R`: the condition of a write, or the filter of a read.
///
/// It is true exactly when the same Rust predicate is true of the value that a read returns. Join
/// conditions with [`and`](Condition::and) and [`or`](Condition::or), and negate one with `!`. An
/// invalid condition is reported when the request is built.
#[must_use]
pub struct Condition<R> {
    pub(super) predicate: Result<Predicate>,
    /// The number of `and` and `or` calls, which bounds the depth of `predicate`.
    join_count: usize,
    item: PhantomData<fn() -> R>,
}

impl_clone_and_debug!(
    Condition<R>,
    |condition| Condition { predicate: condition.predicate.clone(), ..*condition },
    |condition| &condition.predicate
);

impl<R> Condition<R> {
    pub(crate) fn new(predicate: Result<Predicate>) -> Self {
        Condition { predicate, join_count: 0, item: PhantomData }
    }

    pub(super) fn of_path(path: &FieldPath, build: impl FnOnce(&FieldPath) -> Result<Predicate>) -> Self {
        let predicate = path.check().and_then(build);
        Condition::new(predicate.map(|predicate| predicate.replace_constant(|| path.to_stored())))
    }

    /// True if both conditions are.
    pub fn and(self, other: Condition<R>) -> Self {
        self.join(other, Predicate::all)
    }

    /// True if either condition is.
    pub fn or(self, other: Condition<R>) -> Self {
        self.join(other, Predicate::any)
    }

    fn join(self, other: Condition<R>, combine: fn([Predicate; 2]) -> Predicate) -> Self {
        let join_count = self.join_count.saturating_add(other.join_count).saturating_add(1);
        let predicate = self.predicate.and_then(|first| {
            if join_count > MAX_OPERATORS {
                let message = format_args!("the condition exceeds DynamoDB's limit of {MAX_OPERATORS} operators; use `is_in` for a list of values");
                return Err(Error::new(ErrorKind::Expression, message));
            }
            Ok(combine([first, other.predicate?]))
        });
        Condition { predicate, join_count, item: PhantomData }
    }

    /// The same test, for another type that the item can be read as, such as an enum of entities.
    pub fn cast<U>(self) -> Condition<U> {
        Condition { predicate: self.predicate, join_count: self.join_count, item: PhantomData }
    }
}

impl<R: crate::Dyno> Condition<R> {
    /// True of the items that have the `tag` of `R`, or an alias of it.
    pub fn is_tagged() -> Self {
        let create_error = || Error::new(ErrorKind::Missing, "this type has no `#[dyno(tag(…))]` to test");
        Condition::new(
            build_has_tag_predicate(&Entity::from_record(get_schema::<R>())).ok_or_else(create_error),
        )
    }
}

/// Tests whether the item has a tag that `entity` accepts, if `entity` has a tag.
pub(crate) fn build_has_tag_predicate(entity: &Entity) -> Option<Predicate> {
    let values: Vec<Value> = entity.list_tag_values().map(Value::from).collect();
    Some(Predicate::is_one_of(&Term::Path(create_path(entity.tag?.name)), &values))
}

/// Tests whether the item has no tag that identifies another entity than `entity`, if `entity` has a tag.
pub(crate) fn build_has_no_other_tag_predicate(entity: &Entity) -> Option<Predicate> {
    Some(Predicate::any([
        !Predicate::Exists(create_path(entity.tag?.name)),
        build_has_tag_predicate(entity)?,
    ]))
}

impl<R> Not for Condition<R> {
    type Output = Self;

    fn not(self) -> Self {
        Condition { predicate: self.predicate.map(Not::not), ..self }
    }
}

macro_rules! define_comparisons {
    ($($(#[$doc:meta])* $method:ident: $comparator:ident, $symbol:literal;)*) => {$(
        $(#[$doc])*
        ///
        /// It is false if either value is `None`.
        ///
        /// ```
        #[doc = field_example_prelude!()]
        #[doc = concat!("let filter = product.stock().", stringify!($method), "(10);")]
        /// let expressions = Expressions::builder().filter(filter).build()?;
        #[doc = concat!("assert_eq!(expressions.filter.unwrap(), \"#dj0 ", $symbol, " :dj0\");")]
        /// # Ok::<(), dynojson::Error>(())
        /// ```
        ///
        /// # Errors
        ///
        /// Building the request fails if `other` is the value `None`, or if the stored order differs from
        /// the order of `T`; see [`as_text`](Field::as_text).
        pub fn $method<M: InCondition>(&self, other: impl Operand<R, T, K, M>) -> Condition<R> {
            Condition::of_path(&self.path, |path| match self.resolve_required(other, Purpose::Compare)? {
                Source::Value(value) => path.build_order_predicate(Comparator::$comparator, value),
                Source::Field(other) => path.build_field_predicate(Comparator::$comparator, &other.path),
            })
        }
    )*};
}

/// Conditions. An absent attribute compares as the default that a read returns for it.
impl<R, T, K> Field<R, T, K> {
    /// Tests the stored attribute, under whichever name a read uses.
    fn build_attribute_predicate(&self, build: impl Fn(DocumentPath) -> Predicate) -> Condition<R> {
        Condition::of_path(&self.path, |path| {
            Ok(path.mark_legacy(path.build_attribute_predicate(&build), &LegacyForm::None, false))
        })
    }

    /// Whether the field equals `other`. `None` and an empty set match as [`is_none`](Field::is_none) does.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let filter = product.name().eq("Green tea");
    /// let expressions = Expressions::builder().filter(filter).build()?;
    /// assert_eq!(expressions.filter.unwrap(), "#dj0 = :dj0");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Building the request fails if `other` cannot be encoded, is this same field or a field with another
    /// encoding, or if equal values of `T` can have different stored forms.
    pub fn eq<M: InCondition>(&self, other: impl Operand<R, T, K, M>) -> Condition<R> {
        Condition::of_path(&self.path, |path| match other.resolve(self, Purpose::Compare)?.0 {
            Expression::One(Source::Value(value)) => path.build_is_in_predicate(vec![Some(value)]),
            Expression::One(Source::Field(other)) => path.build_field_predicate(Comparator::Eq, &other.path),
            _ => path.build_is_in_predicate(vec![None]),
        })
    }

    /// The negation of [`eq`](Field::eq).
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let filter = product.name().ne("Green tea");
    /// let expressions = Expressions::builder().filter(filter).build()?;
    /// assert_eq!(expressions.filter.unwrap(), "NOT #dj0 = :dj0");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The same as for [`eq`](Field::eq).
    pub fn ne<M: InCondition>(&self, other: impl Operand<R, T, K, M>) -> Condition<R> {
        !self.eq(other)
    }

    define_comparisons! {
        /// Whether the field is less than `other`.
        lt: Lt, "<";
        /// Whether the field is at most `other`.
        le: Le, "<=";
        /// Whether the field is greater than `other`.
        gt: Gt, ">";
        /// Whether the field is at least `other`.
        ge: Ge, ">=";
    }

    /// Whether the field is from `low` to `high`, both included. The rules of [`lt`](Field::lt) apply.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let filter = product.stock().between(1, 9);
    /// let expressions = Expressions::builder().filter(filter).build()?;
    /// assert_eq!(expressions.filter.unwrap(), "#dj0 BETWEEN :dj0 AND :dj1");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Building the request fails if `low` is greater than `high`, and in the same cases as for
    /// [`lt`](Field::lt).
    pub fn between(&self, low: impl IntoField<T>, high: impl IntoField<T>) -> Condition<R> {
        Condition::of_path(&self.path, |path| {
            let low = self.encode_some(low.into_field(), Purpose::Compare)?;
            path.build_between_predicate(low, self.encode_some(high.into_field(), Purpose::Compare)?)
        })
    }

    /// Whether the field equals one of `values`. There may be none, or more than DynamoDB's 100.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let filter = product.name().is_in(["Assam", "Sencha"]);
    /// let expressions = Expressions::builder().filter(filter).build()?;
    /// assert_eq!(expressions.filter.unwrap(), "#dj0 IN (:dj0, :dj1)");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Building the request fails if a value cannot be encoded, if equal values of `T` can have different
    /// stored forms, or if the expression exceeds DynamoDB's limit of 4,096 bytes.
    pub fn is_in(&self, values: impl IntoIterator<Item: IntoField<T>>) -> Condition<R> {
        let values =
            values.into_iter().map(|value| self.encode_optional(value.into_field(), Purpose::Compare));
        Condition::of_path(&self.path, |path| path.build_is_in_predicate(values.collect::<Result<_>>()?))
    }

    /// Whether the attribute is stored, even as `NULL`. A default does not count.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let filter = product.note().exists();
    /// let expressions = Expressions::builder().filter(filter).build()?;
    /// assert_eq!(expressions.filter.unwrap(), "attribute_exists(#dj0)");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    pub fn exists(&self) -> Condition<R> {
        self.build_attribute_predicate(Predicate::Exists)
    }

    /// Whether the attribute is absent.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let filter = product.note().not_exists();
    /// let expressions = Expressions::builder().filter(filter).build()?;
    /// assert_eq!(expressions.filter.unwrap(), "attribute_not_exists(#dj0)");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    pub fn not_exists(&self) -> Condition<R> {
        !self.exists()
    }

    /// Whether a read returns neither `None` nor an empty set.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let filter = product.note().is_some();
    /// let expressions = Expressions::builder().filter(filter).build()?;
    /// assert_eq!(expressions.filter.unwrap(), "attribute_exists(#dj0) AND NOT attribute_type(#dj0, :dj0)");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    pub fn is_some(&self) -> Condition<R> {
        Condition::of_path(&self.path, FieldPath::build_is_some_predicate)
    }

    /// Whether a read returns `None` or an empty set.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let filter = product.tags().is_none();
    /// let expressions = Expressions::builder().filter(filter).build()?;
    /// assert_eq!(expressions.filter.unwrap(), "NOT size(#dj0) > :dj0");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    pub fn is_none(&self) -> Condition<R> {
        !self.is_some()
    }

    /// Whether the attribute is stored as the type `tag`.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let filter = product.note().has_type(dynojson::Tag::Null);
    /// let expressions = Expressions::builder().filter(filter).build()?;
    /// assert_eq!(expressions.filter.unwrap(), "attribute_type(#dj0, :dj0)");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    pub fn has_type(&self, tag: Tag) -> Condition<R> {
        self.build_attribute_predicate(|path| Predicate::has_type(path, tag))
    }

    /// Whether a list or set contains `element`.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let filter = product.tags().contains("organic");
    /// let expressions = Expressions::builder().filter(filter).build()?;
    /// assert_eq!(expressions.filter.unwrap(), "contains(#dj0, :dj0)");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Building the request fails if `element` cannot be encoded.
    pub fn contains(&self, element: impl IntoField<T::Element>) -> Condition<R>
    where
        T: Collection,
    {
        Condition::of_path(&self.path, |path| {
            path.build_contains_predicate(
                self.encode_all([element], Purpose::Compare)?,
                type_name::<T::Element>(),
            )
        })
    }

    /// The number of elements in a collection, of bytes in a binary, or of UTF-16 code units in a string.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let filter = product.reviews().size().gt(3);
    /// let expressions = Expressions::builder().filter(filter).build()?;
    /// assert_eq!(expressions.filter.unwrap(), "size(#dj0) > :dj0");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    pub fn size(&self) -> Size<R> {
        Size(self.path.clone(), PhantomData)
    }
}

impl<R, T: Text> Field<R, T, Plain> {
    /// Whether the string starts with `prefix`.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let filter = product.name().begins_with("Green");
    /// let expressions = Expressions::builder().filter(filter).build()?;
    /// assert_eq!(expressions.filter.unwrap(), "begins_with(#dj0, :dj0)");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    pub fn begins_with(&self, prefix: &str) -> Condition<R> {
        Condition::of_path(&self.path, |path| {
            path.build_text_predicate(&|term| Predicate::BeginsWith(term, prefix.into()))
        })
    }

    /// Whether the string contains `text`.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let filter = product.name().contains_text("tea");
    /// let expressions = Expressions::builder().filter(filter).build()?;
    /// assert_eq!(expressions.filter.unwrap(), "contains(#dj0, :dj0)");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    pub fn contains_text(&self, text: &str) -> Condition<R> {
        Condition::of_path(&self.path, |path| {
            path.build_text_predicate(&|term| Predicate::Contains(term, text.into()))
        })
    }
}

/// The result of [`Field::size`]. `None` has size zero.
pub struct Size<R>(FieldPath, PhantomData<fn() -> R>);

impl_clone_and_debug!(Size<R>, |size| Size(size.0.clone(), PhantomData), |size| &size.0);

impl<R> Size<R> {
    /// Whether the size is greater than `size`.
    pub fn gt(&self, size: usize) -> Condition<R> {
        Condition::of_path(&self.0, |path| path.build_size_predicate(Comparator::Gt, size))
    }

    /// Whether the size is at most `size`.
    pub fn le(&self, size: usize) -> Condition<R> {
        !self.gt(size)
    }

    /// Whether the size is less than `size`.
    pub fn lt(&self, size: usize) -> Condition<R> {
        match size.checked_sub(1) {
            Some(max) => self.le(max),
            None => Condition::of_path(&self.0, |_| Ok(Predicate::FALSE)),
        }
    }

    /// Whether the size is at least `size`.
    pub fn ge(&self, size: usize) -> Condition<R> {
        !self.lt(size)
    }

    /// Whether the size is `size`.
    pub fn eq(&self, size: usize) -> Condition<R> {
        if size == 0 {
            self.le(0)
        } else {
            Condition::of_path(&self.0, |path| path.build_size_predicate(Comparator::Eq, size))
        }
    }
}

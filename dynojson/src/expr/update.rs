//! The update API, whose changes `plan` translates into clauses.

use std::marker::PhantomData;

use serde::Serialize;

use super::arithmetic::Operator;
use super::field::Field;
use super::operand::operand_kind::{IsFallback, IsValue};
use super::operand::{Expression, Operand, Source, SumOperands};
use super::path::FieldPath;
use super::predicate::into_members;
use super::types::{Arithmetic, Collection, IntoField, List, Map, stored};
use crate::error::{Error, ErrorKind, Result};
use crate::numeric::number::Number;
use crate::schema::codec::Purpose;
use crate::value::Value;

/// More changes than this cannot fit in an expression of 4,096 bytes.
const MAX_CHANGES: usize = 1000;

#[derive(Clone, Debug)]
pub enum Change {
    Set(Expression),
    /// Removes an element of a list or an entry of a map.
    RemoveElement,
    /// Adds to a number that counts as zero if it is absent. `range` is its `Arithmetic::RANGE`.
    Add {
        amount: Value,
        range: Option<(i128, i128)>,
    },
    Insert(Value),
    Delete(Value),
    Append(Vec<Value>),
    Prepend(Vec<Value>),
    /// No change: the field must already have this value.
    Given(Option<Value>),
}

#[derive(Clone, Debug, Default)]
pub struct Changes {
    pub list: Vec<(FieldPath, Change)>,
    pub is_upsert: bool,
    pub is_unchecked: bool,
    /// The version that the stored item must have.
    pub expected_version: Option<Value>,
}

impl Change {
    /// Returns the change that applies `operator` and `amount` to the number at `path`, within `range`.
    pub(super) fn from_addition(
        path: &FieldPath,
        operator: Operator,
        amount: Number,
        range: Option<(i128, i128)>,
    ) -> Result<Change> {
        let amount = Value::N(if operator == Operator::Minus { amount.negate() } else { amount });
        Ok(match path.encode_default()? {
            Some(default) if default != 0.into() => Change::Set(Expression::Sum(Box::new(SumOperands {
                left: Source::with_fallback(path, default),
                operator: Operator::Plus,
                right: Source::Value(amount),
                range,
            }))),
            _ => Change::Add { amount, range },
        })
    }
}

/// Changes to an item of type `R`, made by the methods of [`Field`] and joined with [`and`](Update::and).
///
/// An update that succeeds leaves an item that reads as `R`, with correct index keys. It adds conditions
/// to ensure that, and changes nothing if one fails. See [`Refusal`](super::Refusal).
#[must_use]
pub struct Update<R>(pub(super) Result<Changes>, pub(super) PhantomData<fn() -> R>);

impl_clone_and_debug!(Update<R>, |update| Update(update.0.clone(), PhantomData), |update| &update.0);

/// An update that changes nothing, to join others to.
impl<R> Default for Update<R> {
    fn default() -> Self {
        Update(Ok(Changes::default()), PhantomData)
    }
}

impl<R> Update<R> {
    /// Makes both changes at once.
    pub fn and(self, other: Update<R>) -> Self {
        let join = |mut changes: Changes| {
            let mut other = other.0?;
            changes.list.append(&mut other.list);
            changes.is_upsert |= other.is_upsert;
            changes.is_unchecked |= other.is_unchecked;
            match (&changes.expected_version, other.expected_version) {
                (Some(first), Some(second)) if *first != second => {
                    let message =
                        "the two updates are differences from different versions; compute one difference";
                    return Err(Error::new(ErrorKind::Expression, message));
                }
                (None, second) => changes.expected_version = second,
                _ => {}
            }
            if changes.list.len() > MAX_CHANGES {
                let message = format_args!(
                    "an update of more than {MAX_CHANGES} changes exceeds DynamoDB's limit on an expression; use a put"
                );
                return Err(Error::new(ErrorKind::Expression, message));
            }
            Ok(changes)
        };
        Update(self.0.and_then(join), PhantomData)
    }

    /// Creates the item if it is absent, with its tag and the fields that its key is made from.
    ///
    /// The update is rejected unless it sets every other field that a read requires.
    pub fn upsert(self) -> Self {
        Update(self.0.map(|changes| Changes { is_upsert: true, ..changes }), PhantomData)
    }

    /// Omits the conditions that keep arithmetic within the range of its type, in the whole update.
    ///
    /// This allows arithmetic that cannot be guarded. The result may not be readable as the field's type.
    pub fn unchecked(self) -> Self {
        Update(self.0.map(|changes| Changes { is_unchecked: true, ..changes }), PhantomData)
    }
}

impl<R> FromIterator<Update<R>> for Update<R> {
    fn from_iter<I: IntoIterator<Item = Update<R>>>(updates: I) -> Self {
        updates.into_iter().fold(Update::default(), Update::and)
    }
}

/// Updates.
impl<R, T, K> Field<R, T, K> {
    /// Returns an update of this field, which is empty if `change` is `None`.
    fn create_update(&self, change: Result<Option<Change>>) -> Update<R> {
        let changes = self.path.check().and_then(|path| {
            // The capacity is for the changes that `and` appends.
            let mut list = Vec::with_capacity(4);
            if let Some(change) = change? {
                list.push((path.clone(), change));
            }
            Ok(Changes { list, ..Changes::default() })
        });
        Update(changes, PhantomData)
    }

    /// Stores `value` as a put does, and removes the field's aliases.
    ///
    /// It removes the attribute where a put omits it, as for `None` or under `skip_serializing_if`.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let update = product.name().set("Green tea");
    /// let expressions = Expressions::builder().update(&key, update).build()?;
    /// assert_eq!(expressions.update.unwrap(), "SET #dj0 = :dj0");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Building the request fails if `value` cannot be encoded or exceeds the field's bounds, if the field
    /// is part of the primary key, or if it is part of an index key whose other parts are unknown; see
    /// [`given`](Field::given).
    pub fn set<M>(&self, value: impl Operand<R, T, K, M>) -> Update<R> {
        self.create_update(value.resolve(self, Purpose::Write).map(|operand| Some(Change::Set(operand.0))))
    }

    /// Stores the value in `Some`, and changes nothing for `None`, as for a member that a PATCH omits.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let update = product.name().set_if_some(Some("Green tea")).and(product.stock().set_if_some(None::<u32>));
    /// let expressions = Expressions::builder().update(&key, update).build()?;
    /// assert_eq!(expressions.update.unwrap(), "SET #dj0 = :dj0");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The same as for [`set`](Field::set).
    pub fn set_if_some(&self, value: Option<impl IntoField<T>>) -> Update<R> {
        value.map_or_else(Update::default, |value| self.set::<IsValue>(value))
    }

    /// Stores `value` unless the attribute exists.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let update = product.note().set_if_not_exists("New");
    /// let expressions = Expressions::builder().update(&key, update).build()?;
    /// assert_eq!(expressions.update.unwrap(), "SET #dj0 = if_not_exists(#dj0, :dj0)");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Building the request fails if `value` is `None` or an empty set, and in the same cases as for
    /// [`set`](Field::set).
    pub fn set_if_not_exists(&self, value: impl IntoField<T>) -> Update<R> {
        self.set::<IsFallback>(self.if_not_exists(value))
    }

    /// Requires that the field has `value`, and supplies it to the index keys that the update rewrites.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let update = product.stock().set(0).and(product.name().given("Green tea"));
    /// let expressions = Expressions::builder().update(&key, update).build()?;
    /// assert_eq!(expressions.names["#dj1"], "name");
    /// assert!(expressions.condition.unwrap().contains("#dj1 = :dj1"));
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Building the request fails if `value` cannot be encoded.
    pub fn given(&self, value: impl IntoField<T>) -> Update<R> {
        self.create_update(
            self.encode(value.into_field(), Purpose::Write).map(|value| Some(Change::Given(value))),
        )
    }
}

impl<R, T, K> Field<R, Option<T>, K> {
    /// Sets the field to `None`.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let update = product.note().remove();
    /// let expressions = Expressions::builder().update(&key, update).build()?;
    /// assert_eq!(expressions.update.unwrap(), "REMOVE #dj0");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The same as for [`set`](Field::set).
    pub fn remove(&self) -> Update<R> {
        self.set::<IsValue>(None::<T>)
    }
}

impl<R, T: Arithmetic<K>, K> Field<R, T, K> {
    /// Adds `amount` to the stored number. An absent one counts as the field's default, or else as zero.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let update = product.stock().add(5);
    /// let expressions = Expressions::builder().update(&key, update).build()?;
    /// assert_eq!(expressions.update.unwrap(), "ADD #dj0 :dj0");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Building the request fails if `amount` is `None`, if the field is part of a primary or computed key,
    /// or if no condition can keep the result within the range of `T`; see [`Update::unchecked`]. A result
    /// outside that range fails the write with [`Refusal::OutOfBounds`](super::Refusal::OutOfBounds).
    pub fn add(&self, amount: impl IntoField<T>) -> Update<R> {
        self.create_update(self.create_addition(Operator::Plus, amount.into_field()).map(Some))
    }

    /// Subtracts `amount` from the stored number. An absent one counts as for [`add`](Field::add).
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let update = product.stock().subtract(5);
    /// let expressions = Expressions::builder().update(&key, update).build()?;
    /// assert_eq!(expressions.update.unwrap(), "ADD #dj0 :dj0");
    /// assert_eq!(expressions.values[":dj0"], dynojson::Value::from(-5));
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The same as for [`add`](Field::add).
    pub fn subtract(&self, amount: impl IntoField<T>) -> Update<R> {
        self.create_update(self.create_addition(Operator::Minus, amount.into_field()).map(Some))
    }

    fn create_addition(&self, operator: Operator, amount: T) -> Result<Change> {
        let amount = self.encode_some(amount, Purpose::Write)?;
        let amount =
            amount.as_number().ok_or_else(|| self.path.attach_path(&Error::mismatch("N", amount.tag())))?;
        Change::from_addition(&self.path, operator, amount, T::RANGE)
    }
}

impl<R, T: Collection> Field<R, T, stored::Set> {
    /// Adds `members` to the set.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let update = product.tags().insert(["organic"]);
    /// let expressions = Expressions::builder().update(&key, update).build()?;
    /// assert_eq!(expressions.update.unwrap(), "ADD #dj0 :dj0");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Building the request fails if `members` cannot be encoded or exceeds the field's bounds. Exceeding
    /// `max_items` fails the write with [`Refusal::OutOfBounds`](super::Refusal::OutOfBounds).
    pub fn insert(&self, members: impl IntoIterator<Item: IntoField<T::Element>>) -> Update<R> {
        self.create_update(self.encode_members(members).map(|set| set.map(Change::Insert)))
    }

    /// Removes `members` from the set.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let update = product.tags().delete(["organic"]);
    /// let expressions = Expressions::builder().update(&key, update).build()?;
    /// assert_eq!(expressions.update.unwrap(), "DELETE #dj0 :dj0");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Building the request fails if `members` cannot be encoded. If the field has a non-empty default and
    /// the set could become empty, the write fails with [`Refusal::Emptied`](super::Refusal::Emptied).
    pub fn delete(&self, members: impl IntoIterator<Item: IntoField<T::Element>>) -> Update<R> {
        self.create_update(self.encode_members(members).map(|set| set.map(Change::Delete)))
    }

    fn encode_members(
        &self,
        members: impl IntoIterator<Item: IntoField<T::Element>>,
    ) -> Result<Option<Value>> {
        let mut members = members.into_iter().peekable();
        if members.peek().is_some() { self.encode_all(members, Purpose::Write) } else { Ok(None) }
    }
}

impl<R, T: List + 'static> Field<R, T> {
    /// Adds `elements` to the end of the list, which may be absent.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let update = product.reviews().append(["Good"]);
    /// let expressions = Expressions::builder().update(&key, update).build()?;
    /// assert_eq!(expressions.update.unwrap(), "SET #dj0 = list_append(if_not_exists(#dj0, :dj0), :dj1)");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Building the request fails if `elements` cannot be encoded or exceeds the field's bounds. Exceeding
    /// `max_items` fails the write with [`Refusal::OutOfBounds`](super::Refusal::OutOfBounds).
    pub fn append(&self, elements: impl IntoIterator<Item: IntoField<T::Element>>) -> Update<R> {
        self.create_update(
            self.encode_all(elements, Purpose::Write).map(|list| list.map(into_members).map(Change::Append)),
        )
    }

    /// Adds `elements` to the start of the list, which may be absent.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let update = product.reviews().prepend(["Good"]);
    /// let expressions = Expressions::builder().update(&key, update).build()?;
    /// assert_eq!(expressions.update.unwrap(), "SET #dj0 = list_append(:dj0, if_not_exists(#dj0, :dj1))");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The same as for [`append`](Field::append).
    pub fn prepend(&self, elements: impl IntoIterator<Item: IntoField<T::Element>>) -> Update<R> {
        self.create_update(
            self.encode_all(elements, Purpose::Write).map(|list| list.map(into_members).map(Change::Prepend)),
        )
    }

    /// Removes the element at `index`, if there is one. The later elements move down by one.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let update = product.reviews().remove_at(2);
    /// let expressions = Expressions::builder().update(&key, update).build()?;
    /// assert_eq!(expressions.update.unwrap(), "REMOVE #dj0[2]");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the list is absent, the write fails with [`Refusal::NoValue`](super::Refusal::NoValue).
    pub fn remove_at(&self, index: usize) -> Update<R> {
        self.at(index).create_update(Ok(Some(Change::RemoveElement)))
    }
}

impl<R, T: Map<Key: Serialize + Clone + Send + Sync> + 'static> Field<R, T> {
    /// Removes the entry at `key` from the map.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let update = product.prices().remove_entry("EUR");
    /// let expressions = Expressions::builder().update(&key, update).build()?;
    /// assert_eq!(expressions.update.unwrap(), "REMOVE #dj0.#dj1");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Building the request fails if `key` is invalid, as for [`entry`](Field::entry). If the map is
    /// absent, the write fails with [`Refusal::NoValue`](super::Refusal::NoValue).
    pub fn remove_entry(&self, key: impl IntoField<T::Key>) -> Update<R> {
        self.entry(key).create_update(Ok(Some(Change::RemoveElement)))
    }
}

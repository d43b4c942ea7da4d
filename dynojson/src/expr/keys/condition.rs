//! Key conditions: one partition, and a range of its sort keys.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Bound;

use smallvec::SmallVec;

use super::range::{Parts, SortKey, SortKeyRange};
use super::sort_key::KeyFilter;
use crate::error::{Error, ErrorKind, Result};
use crate::expr::condition::Condition;
use crate::expr::path::create_path;
use crate::expr::predicate::{Comparator, Predicate, Term};
use crate::expr::types::IntoField;
use crate::schema::codec::{Encode, Purpose};
use crate::schema::entity::Entity;
use crate::schema::index::Index;
use crate::schema::keys::{KeyAttribute, Keys};
use crate::value::Value;

/// The items of type `R` that a query reads: one partition of the table or of an index.
///
/// The derive generates the function `partition`, and one named after each index. They accept the
/// fields of the partition key. The methods here narrow the sort key, whose fields `S` describes.
/// Each accepts the sort key's first field, or a tuple of its first few, and replaces any earlier range.
///
/// A range compares the fields as Rust compares a tuple. It is an error if a field's text in the key
/// does not sort as its values do, as for an unpadded number or a key function; see
/// [`as_text`](KeyCondition::as_text).
#[must_use]
pub struct KeyCondition<R, S = ()> {
    index: Option<String>,
    pub(crate) entity: Entity,
    /// The description of `index`, and the entity that declares it.
    pub(crate) declared_index: Option<(&'static Index, Entity)>,
    partition: Result<Predicate>,
    sort_key: SortKey,
    /// The values of the sort key's fields that precede those of `range`.
    prefix: Parts,
    range: Result<SortKeyRange>,
    is_text: bool,
    /// An `Encode` for each field of the sort key, as `(first, (second, ()))`.
    encoders: S,
    item: PhantomData<fn() -> R>,
}

/// The first field of the sort key `S`, or a tuple of its first two to six. `N` is always inferred.
#[diagnostic::on_unimplemented(message = "`{Self}` does not match the first fields of this sort key")]
pub trait Leading<S, const N: usize> {
    /// The remaining fields of the sort key.
    type Remaining;

    #[doc(hidden)]
    fn skip_encoders(encoders: S) -> Self::Remaining;

    #[doc(hidden)]
    fn encode(self, encoders: &S, purpose: Purpose) -> Result<Vec<Option<Value>>>;
}

impl<V: IntoField<T>, T, Rest> Leading<(Encode<T>, Rest), 1> for V {
    type Remaining = Rest;

    fn skip_encoders((_, remaining): (Encode<T>, Rest)) -> Rest {
        remaining
    }

    fn encode(self, (encode, _): &(Encode<T>, Rest), purpose: Purpose) -> Result<Vec<Option<Value>>> {
        Ok(vec![encode(&self.into_field(), purpose)?])
    }
}

macro_rules! nested_pattern {
    ($last:tt;) => { $last };
    ($last:tt; $first:tt $($rest:tt)*) => { ($first, nested_pattern!($last; $($rest)*)) };
}

macro_rules! encoders_type {
    () => { Rest };
    ($first:ident $($rest:ident)*) => { (Encode<$first>, encoders_type!($($rest)*)) };
}

macro_rules! impl_leading {
    ($($count:literal: $($position:tt $value:ident $type:ident $encode:ident),*;)*) => {$(
        impl<$($value: IntoField<$type>, $type,)* Rest> Leading<encoders_type!($($type)*), $count> for ($($value,)*) {
            type Remaining = Rest;

            #[allow(unused_variables, reason = "the pattern names each skipped encoder")]
            fn skip_encoders(nested_pattern!(remaining; $($encode)*): encoders_type!($($type)*)) -> Rest {
                remaining
            }

            fn encode(self, nested_pattern!(_; $($encode)*): &encoders_type!($($type)*), purpose: Purpose) -> Result<Vec<Option<Value>>> {
                Ok(vec![$($encode(&self.$position.into_field(), purpose)?),*])
            }
        }
    )*};
}

impl_leading! {
    2: 0 A TA a, 1 B TB b;
    3: 0 A TA a, 1 B TB b, 2 C TC c;
    4: 0 A TA a, 1 B TB b, 2 C TC c, 3 D TD d;
    5: 0 A TA a, 1 B TB b, 2 C TC c, 3 D TD d, 4 E TE e;
    6: 0 A TA a, 1 B TB b, 2 C TC c, 3 D TD d, 4 E TE e, 5 F TF f;
}

impl<R> KeyCondition<R> {
    /// A key condition from a test on key [attributes](crate::expr::attribute), for a type that declares none.
    ///
    /// `condition` must be an `eq` on the partition key, optionally joined by `and` to one comparison,
    /// `between` or `begins_with` on the sort key.
    pub fn new(index: Option<&str>, condition: Condition<R>) -> Self {
        KeyCondition::of_partition(index.map(str::to_owned), condition.predicate.and_then(into_key_predicate))
    }

    fn of_partition(index: Option<String>, partition: Result<Predicate>) -> Self {
        KeyCondition {
            index,
            entity: Entity::ANY,
            declared_index: None,
            partition,
            sort_key: SortKey::new(),
            prefix: Vec::new(),
            range: Ok(SortKeyRange::All),
            is_text: false,
            encoders: (),
            item: PhantomData,
        }
    }
}

/// Removes the tests for aliases, defaults and legacy forms, which a key never has, and checks the rest.
fn into_key_predicate(predicate: Predicate) -> Result<Predicate> {
    fn simplify(predicate: Predicate) -> Predicate {
        predicate.map_leaves(false, &mut |leaf, _| match leaf {
            Predicate::Exists(_) | Predicate::ItemExists(_) => Predicate::TRUE,
            Predicate::LegacyAware(node) => simplify(node.predicate),
            leaf => leaf,
        })
    }

    let predicate = simplify(predicate);
    let operands =
        if let Predicate::All(operands) = &predicate { operands } else { std::slice::from_ref(&predicate) };
    let mut paths = Vec::new();
    let is_valid = operands.iter().all(|operand| match operand {
        Predicate::Compare(Term::Path(path), _, Term::Value(_))
        | Predicate::Between(Term::Path(path), ..)
        | Predicate::BeginsWith(Term::Path(path), _)
            if path.len() == 1 && !paths.contains(&path) =>
        {
            paths.push(path);
            true
        }
        _ => false,
    });
    let range_count = operands
        .iter()
        .filter(|operand| !matches!(operand, Predicate::Compare(_, Comparator::Eq, _)))
        .count();
    if is_valid && range_count <= 1 && range_count < operands.len() {
        return Ok(predicate);
    }
    let message = "a key condition is `eq` on the partition key, optionally with `and` and one comparison, `between` \
                   or `begins_with` on the sort key; move other tests to a filter, and send one query for each `or`";
    Err(Error::new(ErrorKind::Expression, message))
}

/// Tests each attribute of `keys` for equality. `values` has one stored value for each distinct field.
fn build_partition_predicate(
    keys: &[&'static KeyAttribute],
    values: impl IntoIterator<Item = Result<Option<Value>>>,
) -> Result<Predicate> {
    let mut values = values.into_iter();
    let build_test = |key: &KeyAttribute, value| {
        Ok(Predicate::compare(create_path(key.name), Comparator::Eq, key.require_present(value)?))
    };
    // The loop below gives the same result for a key that is one field, but takes twice as long.
    if let [key] = keys
        && key.is_field()
    {
        return build_test(key, key.check_field_value(values.next().transpose()?.flatten())?);
    }
    let mut fields: Vec<(&str, Option<Value>)> = Vec::new();
    let mut tests = Vec::new();
    for key in keys {
        let mut parts = Vec::new();
        for part in key.parts {
            if fields.iter().all(|(name, _)| *name != part.name) {
                fields.push((part.name, values.next().transpose()?.flatten()));
            }
            parts
                .extend(fields.iter().filter(|(name, _)| *name == part.name).map(|(_, value)| value.clone()));
        }
        tests.push(build_test(key, key.build_value(parts)?)?);
    }
    Ok(Predicate::all(tests))
}

impl<R, S> KeyCondition<R, S> {
    /// `values` has the stored value of each distinct field in the partition key of `index`, or of `keys`.
    #[doc(hidden)]
    pub fn of_parts<const N: usize>(
        entity: Entity,
        keys: &'static Keys,
        index: Option<&'static Index>,
        values: [Result<Option<Value>>; N],
        encoders: S,
    ) -> Self {
        let (partition, sort_key) = match index {
            Some(index) => (
                build_partition_predicate(index.partition_key, values),
                index.sort_key.iter().copied().collect(),
            ),
            None => (
                build_partition_predicate(&[&keys.attributes[0]], values),
                keys.iter_primary_attributes().skip(1).collect(),
            ),
        };
        KeyCondition {
            index: index.map(|index| index.name.to_owned()),
            entity,
            declared_index: index.map(|index| (index, entity)),
            partition,
            sort_key,
            prefix: Vec::new(),
            range: Ok(SortKeyRange::All),
            is_text: false,
            encoders,
            item: PhantomData,
        }
    }

    /// The name of the index to query, or `None` for the table.
    pub fn index(&self) -> Option<&str> {
        self.index.as_deref()
    }

    /// Every item of the partition, whatever its entity, to be read as `U`.
    pub fn whole<U>(self) -> KeyCondition<U> {
        KeyCondition {
            declared_index: self.declared_index,
            ..KeyCondition::of_partition(self.index, self.partition)
        }
    }

    /// The keys whose first fields are `fields`. A later range, such as `lt`, applies to the fields after them.
    ///
    /// It replaces any earlier range.
    pub fn with_prefix<const N: usize, L: Leading<S, N>>(self, fields: L) -> KeyCondition<R, L::Remaining> {
        let (prefix, partition) = match fields.encode(&self.encoders, Purpose::Write) {
            Ok(values) => ([self.prefix, values].concat(), self.partition),
            Err(error) => (self.prefix, Err(error)),
        };
        KeyCondition {
            index: self.index,
            entity: self.entity,
            declared_index: self.declared_index,
            partition,
            sort_key: self.sort_key,
            prefix,
            range: Ok(SortKeyRange::All),
            is_text: self.is_text,
            encoders: L::skip_encoders(self.encoders),
            item: PhantomData,
        }
    }

    /// Makes the range, and `descending`, follow the text of the sort key instead of the order of its fields.
    pub fn as_text(self) -> Self {
        KeyCondition { is_text: true, ..self }
    }

    /// The keys whose first fields are `fields`.
    pub fn eq<const N: usize>(self, fields: impl Leading<S, N>) -> Self {
        KeyCondition { range: fields.encode(&self.encoders, Purpose::Write).map(SortKeyRange::Equal), ..self }
    }

    /// The keys whose first fields are `fields`, except that the last of them need only start with its string.
    pub fn begins_with<const N: usize>(self, fields: impl Leading<S, N>) -> Self {
        KeyCondition {
            range: fields.encode(&self.encoders, Purpose::Write).map(SortKeyRange::Prefix),
            ..self
        }
    }

    /// The keys whose first fields are from `low` to `high`, both included.
    pub fn between<const L: usize, const H: usize>(
        self,
        low: impl Leading<S, L>,
        high: impl Leading<S, H>,
    ) -> Self {
        let range = low.encode(&self.encoders, Purpose::Compare).and_then(|low| {
            Ok(SortKeyRange::Bounded(
                Bound::Included(low),
                Bound::Included(high.encode(&self.encoders, Purpose::Compare)?),
            ))
        });
        KeyCondition { range, ..self }
    }

    /// The keys whose first fields are less than `fields`.
    pub fn lt<const N: usize>(self, fields: impl Leading<S, N>) -> Self {
        self.with_bound(fields, |high| SortKeyRange::Bounded(Bound::Unbounded, Bound::Excluded(high)))
    }

    /// The keys whose first fields are at most `fields`.
    pub fn le<const N: usize>(self, fields: impl Leading<S, N>) -> Self {
        self.with_bound(fields, |high| SortKeyRange::Bounded(Bound::Unbounded, Bound::Included(high)))
    }

    /// The keys whose first fields are greater than `fields`.
    pub fn gt<const N: usize>(self, fields: impl Leading<S, N>) -> Self {
        self.with_bound(fields, |low| SortKeyRange::Bounded(Bound::Excluded(low), Bound::Unbounded))
    }

    /// The keys whose first fields are at least `fields`.
    pub fn ge<const N: usize>(self, fields: impl Leading<S, N>) -> Self {
        self.with_bound(fields, |low| SortKeyRange::Bounded(Bound::Included(low), Bound::Unbounded))
    }

    fn with_bound<const N: usize>(
        self,
        fields: impl Leading<S, N>,
        create_range: fn(Vec<Option<Value>>) -> SortKeyRange,
    ) -> Self {
        KeyCondition { range: fields.encode(&self.encoders, Purpose::Compare).map(create_range), ..self }
    }

    pub(crate) fn list_sort_key_names(&self) -> SmallVec<&'static str, 1> {
        self.sort_key.iter().map(|key| key.name).collect()
    }

    /// Returns the check that the results of this condition are in the order of their fields, if one applies.
    #[cfg(feature = "aws-sdk")]
    pub(crate) fn create_order_check(&self) -> Option<super::OrderCheck> {
        let range = self.range.as_ref().ok().filter(|_| !self.is_text)?;
        let fixed_part_count = self.prefix.len() + range.count_fixed_parts();
        Some(super::OrderCheck { keys: self.sort_key.clone(), fixed_part_count })
    }

    /// Returns the key condition to send, and the test that the client must add to it, if any.
    pub(crate) fn resolve(self) -> Result<(Predicate, Option<KeyFilter>)> {
        let partition = self.partition?;
        let range = self.range?;
        let is_whole_partition = matches!(range, SortKeyRange::All) && self.prefix.is_empty();
        if is_whole_partition && self.sort_key.iter().all(|key| key.is_field()) {
            return Ok((partition, None));
        }
        let (predicate, key_filter) = range.prepend(self.prefix).distribute(&self.sort_key, self.is_text)?;
        Ok((Predicate::all([partition, predicate]), key_filter))
    }
}

impl<R, S: Clone> Clone for KeyCondition<R, S> {
    fn clone(&self) -> Self {
        KeyCondition {
            index: self.index.clone(),
            partition: self.partition.clone(),
            sort_key: self.sort_key.clone(),
            prefix: self.prefix.clone(),
            range: self.range.clone(),
            encoders: self.encoders.clone(),
            ..*self
        }
    }
}

impl<R, S> fmt::Debug for KeyCondition<R, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KeyCondition")
            .field("index", &self.index)
            .field("partition", &self.partition)
            .field("prefix", &self.prefix)
            .field("range", &self.range)
            .finish_non_exhaustive()
    }
}

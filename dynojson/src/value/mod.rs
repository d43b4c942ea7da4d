//! DynamoDB's data model: values, items and limits, and the traits through which they are read and written.

mod accessors;
#[cfg(any(feature = "aws-sdk", feature = "cli"))]
pub(crate) mod batch;
mod conversions;
pub(crate) mod duplicates;
pub(crate) mod entry;
pub(crate) mod item;
pub(crate) mod key;
pub mod limits;
pub(crate) mod lookup;
mod name_index;
pub(crate) mod sink;
pub(crate) mod source;
pub(crate) mod tag;

use std::collections::HashMap;
use std::hash::Hash;

use crate::numeric::number::Number;
use crate::value::item::Item;
use crate::value::tag::Tag;

/// A value of any of DynamoDB's ten types.
///
/// Sets and maps compare without regard to order. A value is validated only when it is written, so it
/// can contain data that DynamoDB would reject, such as an empty set.
///
/// ```
/// use dynojson::Value;
///
/// assert_eq!(dynojson::to_value(&[1, 2])?, Value::L(vec![1.into(), 2.into()]));
/// # Ok::<(), dynojson::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub enum Value {
    /// A string.
    S(String),
    /// A number.
    N(Number),
    /// Bytes.
    B(Vec<u8>),
    /// A boolean.
    Bool(bool),
    /// Null.
    #[default]
    Null,
    /// A map.
    M(Item),
    /// A list.
    L(Vec<Value>),
    /// A set of strings.
    Ss(Vec<String>),
    /// A set of numbers.
    Ns(Vec<Number>),
    /// A set of binaries.
    Bs(Vec<Vec<u8>>),
}

impl Value {
    /// Returns the DynamoDB type of this value.
    pub fn tag(&self) -> Tag {
        match self {
            Value::S(_) => Tag::S,
            Value::N(_) => Tag::N,
            Value::B(_) => Tag::B,
            Value::Bool(_) => Tag::Bool,
            Value::Null => Tag::Null,
            Value::M(_) => Tag::M,
            Value::L(_) => Tag::L,
            Value::Ss(_) => Tag::Ss,
            Value::Ns(_) => Tag::Ns,
            Value::Bs(_) => Tag::Bs,
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::S(left), Value::S(right)) => left == right,
            (Value::N(left), Value::N(right)) => left == right,
            (Value::B(left), Value::B(right)) => left == right,
            (Value::Bool(left), Value::Bool(right)) => left == right,
            (Value::Null, Value::Null) => true,
            (Value::M(left), Value::M(right)) => left == right,
            (Value::L(left), Value::L(right)) => left == right,
            (Value::Ss(left), Value::Ss(right)) => have_same_members(left, right),
            (Value::Ns(left), Value::Ns(right)) => have_same_members(left, right),
            (Value::Bs(left), Value::Bs(right)) => have_same_members(left, right),
            _ => false,
        }
    }
}

impl Eq for Value {}

fn have_same_members<T: Eq + Hash>(left: &[T], right: &[T]) -> bool {
    fn count_members<T: Eq + Hash>(members: &[T]) -> HashMap<&T, usize> {
        let mut counts = HashMap::new();
        for member in members {
            *counts.entry(member).or_default() += 1;
        }
        counts
    }
    left == right || (left.len() == right.len() && count_members(left) == count_members(right))
}

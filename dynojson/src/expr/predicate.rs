//! The syntax tree of a condition over stored attributes, and its evaluation on an item.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::ops::Not;

use super::legacy::LegacyAware;
use super::path::DocumentPath;
use crate::error::Result;
use crate::error::path::Step;
use crate::value::Value;
use crate::value::item::Item;
use crate::value::tag::Tag;

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Path(DocumentPath),
    Size(DocumentPath),
    Value(Value),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Comparator {
    Eq,
    Lt,
    Le,
    Gt,
    Ge,
}

impl Comparator {
    /// Returns the symbol, between spaces.
    pub fn as_infix(self) -> &'static str {
        match self {
            Comparator::Eq => " = ",
            Comparator::Lt => " < ",
            Comparator::Le => " <= ",
            Comparator::Gt => " > ",
            Comparator::Ge => " >= ",
        }
    }

    pub fn accepts(self, order: Ordering) -> bool {
        match self {
            Comparator::Eq => order.is_eq(),
            Comparator::Lt => order.is_lt(),
            Comparator::Le => order.is_le(),
            Comparator::Gt => order.is_gt(),
            Comparator::Ge => order.is_ge(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Predicate {
    Exists(DocumentPath),
    Compare(Term, Comparator, Term),
    Between(Term, Value, Value),
    In(Term, Vec<Value>),
    BeginsWith(Term, Value),
    Contains(Term, Value),
    HasType(Term, Tag),
    Not(Box<Predicate>),
    All(Vec<Predicate>),
    Any(Vec<Predicate>),
    /// Whether there is an item. It contains the name of the partition key, if the type declares one.
    ItemExists(Option<&'static str>),
    /// A predicate that DynamoDB cannot evaluate on a legacy representation.
    LegacyAware(Box<LegacyAware>),
}

/// Flattens nested `$variant` nodes, folds constants and unwraps a single operand, because DynamoDB
/// has no constants and rejects redundant parentheses. An empty `$opposite` node decides the result.
macro_rules! join {
    ($variant:ident, $opposite:ident, $operands:expr) => {{
        let mut joined = Vec::new();
        for operand in $operands {
            match operand {
                Predicate::$opposite(inner) if inner.is_empty() => return Predicate::$opposite(inner),
                Predicate::$variant(inner) if joined.is_empty() => joined = inner,
                Predicate::$variant(inner) => joined.extend(inner),
                other => joined.push(other),
            }
        }
        <[Predicate; 1]>::try_from(joined).map_or_else(Predicate::$variant, |[only]| only)
    }};
}

impl Predicate {
    pub const TRUE: Predicate = Predicate::All(Vec::new());
    pub const FALSE: Predicate = Predicate::Any(Vec::new());

    pub fn from_bool(value: bool) -> Predicate {
        if value { Predicate::TRUE } else { Predicate::FALSE }
    }

    pub fn all(operands: impl IntoIterator<Item = Predicate>) -> Predicate {
        join!(All, Any, operands)
    }

    pub fn any(operands: impl IntoIterator<Item = Predicate>) -> Predicate {
        join!(Any, All, operands)
    }

    pub fn compare(path: DocumentPath, comparator: Comparator, value: impl Into<Value>) -> Predicate {
        Predicate::Compare(Term::Path(path), comparator, Term::Value(value.into()))
    }

    pub fn compare_size(path: DocumentPath, comparator: Comparator, size: usize) -> Predicate {
        Predicate::Compare(Term::Size(path), comparator, Term::Value(size.into()))
    }

    pub fn has_type(path: DocumentPath, tag: Tag) -> Predicate {
        Predicate::HasType(Term::Path(path), tag)
    }

    /// Returns a predicate that is true if `term` equals one of `values`.
    pub fn is_one_of(term: &Term, values: &[Value]) -> Predicate {
        /// DynamoDB's limit for one `IN`.
        const MAX_OPERANDS: usize = 100;

        Predicate::any(values.chunks(MAX_OPERANDS).map(|chunk| match chunk {
            [value] => Predicate::Compare(term.clone(), Comparator::Eq, Term::Value(value.clone())),
            _ => Predicate::In(term.clone(), chunk.into()),
        }))
    }

    /// Replaces a constant, which an expression cannot contain, with an equivalent test of `path`.
    pub fn replace_constant(self, path: impl FnOnce() -> DocumentPath) -> Predicate {
        let Some(value) = self.as_constant() else { return self };
        let exists = Predicate::Exists(path());
        let operands = vec![exists.clone(), !exists];
        if value { Predicate::Any(operands) } else { Predicate::All(operands) }
    }

    pub fn as_constant(&self) -> Option<bool> {
        match self {
            Predicate::All(operands) if operands.is_empty() => Some(true),
            Predicate::Any(operands) if operands.is_empty() => Some(false),
            _ => None,
        }
    }

    /// Rebuilds the tree with each leaf replaced. `replace` is told whether the leaf is under a negation.
    pub fn map_leaves(
        self,
        is_negated: bool,
        replace: &mut impl FnMut(Predicate, bool) -> Predicate,
    ) -> Predicate {
        match self {
            Predicate::Not(operand) => !operand.map_leaves(!is_negated, replace),
            Predicate::All(operands) => {
                Predicate::all(operands.into_iter().map(|operand| operand.map_leaves(is_negated, replace)))
            }
            Predicate::Any(operands) => {
                Predicate::any(operands.into_iter().map(|operand| operand.map_leaves(is_negated, replace)))
            }
            leaf => replace(leaf, is_negated),
        }
    }

    /// Calls `visit` with each leaf.
    pub fn visit_leaves<'a>(&'a self, visit: &mut impl FnMut(&'a Predicate)) {
        match self {
            Predicate::Not(operand) => operand.visit_leaves(visit),
            Predicate::All(operands) | Predicate::Any(operands) => {
                operands.iter().for_each(|operand| operand.visit_leaves(visit))
            }
            leaf => visit(leaf),
        }
    }

    /// Returns the paths that this leaf reads.
    pub fn list_paths(&self) -> impl Iterator<Item = &DocumentPath> {
        let paths = match self {
            Predicate::Exists(path) => [Some(path), None],
            Predicate::Compare(left, _, right) => [left.get_path(), right.get_path()],
            Predicate::Between(term, ..)
            | Predicate::In(term, _)
            | Predicate::BeginsWith(term, _)
            | Predicate::Contains(term, _)
            | Predicate::HasType(term, _) => [term.get_path(), None],
            _ => [None, None],
        };
        paths.into_iter().flatten()
    }

    /// Evaluates each leaf whose terms are all values.
    pub fn fold_constants(self) -> Predicate {
        self.map_leaves(false, &mut |leaf, _| match leaf {
            Predicate::ItemExists(_) | Predicate::LegacyAware(_) => leaf,
            _ if leaf.list_paths().next().is_some() => leaf,
            _ => Predicate::from_bool(leaf.is_true_of(&Item::new())),
        })
    }

    /// Evaluates a predicate that has no [`LegacyAware`] node. An empty `item` means that there is none.
    pub fn is_true_of(&self, item: &Item) -> bool {
        self.evaluate(item).unwrap_or(false)
    }

    /// Evaluates the predicate as DynamoDB does. It fails if a legacy value cannot be converted.
    pub fn evaluate(&self, item: &Item) -> Result<bool> {
        let test = |term: &Term, test: &dyn Fn(&Value) -> bool| {
            term.evaluate(item).is_some_and(|value| test(&value))
        };
        Ok(match self {
            Predicate::Exists(path) => find_value(item, path).is_some(),
            Predicate::Compare(left, comparator, right) => test(left, &|left| {
                test(right, &|right| match comparator {
                    Comparator::Eq => left == right,
                    _ => compare_values(left, right).is_some_and(|order| comparator.accepts(order)),
                })
            }),
            Predicate::Between(term, low, high) => test(term, &|value| {
                compare_values(value, low).is_some_and(Ordering::is_ge)
                    && compare_values(value, high).is_some_and(Ordering::is_le)
            }),
            Predicate::In(term, values) => test(term, &|value| values.contains(value)),
            Predicate::BeginsWith(term, prefix) => test(term, &|value| match (value, prefix) {
                (Value::S(text), Value::S(prefix)) => text.starts_with(prefix),
                (Value::B(bytes), Value::B(prefix)) => bytes.starts_with(prefix),
                _ => false,
            }),
            Predicate::Contains(term, member) => test(term, &|value| match (value, member) {
                (Value::S(text), Value::S(part)) => text.contains(part),
                (Value::L(list), _) => list.contains(member),
                (Value::Ss(set), Value::S(member)) => set.contains(member),
                (Value::Ns(set), Value::N(member)) => set.contains(member),
                (Value::Bs(set), Value::B(member)) => set.contains(member),
                _ => false,
            }),
            Predicate::HasType(term, tag) => test(term, &|value| value.tag() == *tag),
            Predicate::Not(operand) => !operand.evaluate(item)?,
            Predicate::All(operands) => !has_operand_with_result(operands, item, false)?,
            Predicate::Any(operands) => has_operand_with_result(operands, item, true)?,
            Predicate::ItemExists(_) => !item.is_empty(),
            Predicate::LegacyAware(node) => node.evaluate(item)?,
        })
    }
}

fn has_operand_with_result(operands: &[Predicate], item: &Item, result: bool) -> Result<bool> {
    for operand in operands {
        if operand.evaluate(item)? == result {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Not for Predicate {
    type Output = Predicate;

    fn not(self) -> Predicate {
        match self {
            Predicate::Not(operand) => *operand,
            _ if let Some(value) = self.as_constant() => Predicate::from_bool(!value),
            operand => Predicate::Not(Box::new(operand)),
        }
    }
}

impl Term {
    pub fn get_path(&self) -> Option<&DocumentPath> {
        match self {
            Term::Path(path) | Term::Size(path) => Some(path),
            Term::Value(_) => None,
        }
    }

    /// Returns the term for the size of this one. A value that has no size becomes `NULL`, which has no order.
    pub fn into_size(self) -> Term {
        match self {
            Term::Path(path) | Term::Size(path) => Term::Size(path),
            Term::Value(value) => Term::Value(compute_size(&value).unwrap_or_default()),
        }
    }

    fn evaluate<'a>(&'a self, item: &'a Item) -> Option<Cow<'a, Value>> {
        match self {
            Term::Value(value) => Some(Cow::Borrowed(value)),
            Term::Path(path) => find_value(item, path).map(Cow::Borrowed),
            Term::Size(path) => compute_size(find_value(item, path)?).map(Cow::Owned),
        }
    }
}

/// Returns the result of DynamoDB's `size`.
fn compute_size(value: &Value) -> Option<Value> {
    let size = match value {
        Value::S(text) => text.encode_utf16().count(),
        Value::B(bytes) => bytes.len(),
        Value::M(map) => map.len(),
        Value::L(list) => list.len(),
        Value::Ss(set) => set.len(),
        Value::Ns(set) => set.len(),
        Value::Bs(set) => set.len(),
        Value::N(_) | Value::Bool(_) | Value::Null => return None,
    };
    Some(size.into())
}

fn find_value<'a>(item: &'a Item, path: &[Step]) -> Option<&'a Value> {
    let (Step::Name(first), rest) = path.split_first()? else { return None };
    rest.iter().try_fold(item.get(first)?, get_child)
}

pub fn get_child<'a>(value: &'a Value, step: &Step) -> Option<&'a Value> {
    match step {
        Step::Name(name) => value.as_map()?.get(name),
        Step::Index(index) => value.as_list()?.get(*index),
    }
}

/// Returns DynamoDB's order, which is defined only within `S`, `N` and `B`.
pub fn compare_values(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::S(left), Value::S(right)) => Some(left.cmp(right)),
        (Value::N(left), Value::N(right)) => Some(left.cmp(right)),
        (Value::B(left), Value::B(right)) => Some(left.cmp(right)),
        _ => None,
    }
}

/// Returns the elements of a list or the members of a set. Any other value has none.
pub fn into_members(collection: Value) -> Vec<Value> {
    match collection {
        Value::L(list) => list,
        Value::Ss(set) => set.into_iter().map(Value::S).collect(),
        Value::Ns(set) => set.into_iter().map(Value::N).collect(),
        Value::Bs(set) => set.into_iter().map(Value::B).collect(),
        _ => Vec::new(),
    }
}

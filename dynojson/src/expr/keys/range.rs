//! Translates a range of field values into a range of sort keys.
//!
//! The text of a template sorts as its fields do, except where a string is followed by a separator:
//! `San Diego#` sorts before `San#`, although `San` is the smaller string. Such a range is widened to
//! contain every match, and a [`TemplateFilter`] removes the other items on the client.

use std::cmp::Ordering;
use std::ops::Bound;

use smallvec::SmallVec;

use super::successor::{compute_predecessor, compute_prefix_upper_bound, compute_successor};
use crate::error::{Error, ErrorKind, Result};
use crate::expr::comparison::{create_order_error, find_stored_tag};
use crate::expr::path::create_path;
use crate::expr::predicate::{Comparator, Predicate, Term, compare_values};
use crate::interop::type_class::TypeClass;
use crate::schema::keys::{KeyAttribute, KeyCase, KeyForm, KeyPart, create_key_error};
use crate::value::Value;
use crate::value::key::check_key_value;
use crate::value::limits::SORT_KEY_BYTES;
use crate::value::tag::Tag;

/// The stored values of the first fields of a sort key.
pub(super) type Parts = Vec<Option<Value>>;

/// The attributes of a sort key. Only an index has more than one.
pub(super) type SortKey = SmallVec<&'static KeyAttribute, 1>;

#[derive(Clone, Debug)]
pub enum SortKeyRange {
    All,
    Equal(Parts),
    Prefix(Parts),
    /// The lower and the upper bound.
    Bounded(Bound<Parts>, Bound<Parts>),
}

/// The exact bounds of a widened range, as the text of each part.
#[derive(Clone, Debug)]
pub struct TemplateFilter {
    pub(crate) attribute: &'static KeyAttribute,
    low: Bound<Vec<String>>,
    high: Bound<Vec<String>>,
}

impl TemplateFilter {
    /// Whether the sort key `key` is in the range. A key of another template is left to the entity check.
    #[cfg_attr(not(feature = "aws-sdk"), expect(dead_code))]
    pub fn accepts(&self, key: &str) -> bool {
        let Some(texts) = self.attribute.split_text(key) else { return true };
        let is_within = |bound: &Bound<Vec<String>>, inside: Ordering| {
            let Some(limit) = get_bound_value(bound) else { return true };
            match texts.iter().copied().take(limit.len()).cmp(limit.iter().map(String::as_str)) {
                Ordering::Equal => matches!(bound, Bound::Included(_)),
                order => order == inside,
            }
        };
        is_within(&self.low, Ordering::Greater) && is_within(&self.high, Ordering::Less)
    }

    pub fn create_error(&self) -> Error {
        let message = "the separator after a string in this template can sort between its values, so only a query of \
                       `sdk::Table` can apply this range exactly; call `as_text()` for a range of the key's text";
        Error::new(ErrorKind::Expression, message).within(self.attribute.name)
    }
}

pub(super) fn get_bound_value<T>(bound: &Bound<T>) -> Option<&T> {
    match bound {
        Bound::Included(value) | Bound::Excluded(value) => Some(value),
        Bound::Unbounded => None,
    }
}

impl SortKeyRange {
    /// Returns the predicate on `key`, and the filter that makes it exact. `is_text` selects text order.
    pub fn resolve(
        self,
        key: &'static KeyAttribute,
        is_text: bool,
    ) -> Result<(Predicate, Option<TemplateFilter>)> {
        let predicate = match self {
            SortKeyRange::All if key.parts.is_empty() && key.is_template() => {
                key.build_equal_predicate(Vec::new())?
            }
            SortKeyRange::All => key.build_prefix_predicate(key.get_prefix().into()),
            SortKeyRange::Equal(parts) => key.build_equal_predicate(parts)?,
            SortKeyRange::Prefix(parts) => key.build_field_prefix_predicate(parts)?,
            SortKeyRange::Bounded(low, high) => return key.resolve_bounds(low, high, is_text),
        };
        Ok((predicate, None))
    }

    /// Returns the number of leading fields that have one value in the whole range.
    #[cfg(feature = "aws-sdk")]
    pub fn count_fixed_parts(&self) -> usize {
        match self {
            SortKeyRange::All => 0,
            SortKeyRange::Equal(parts) => parts.len(),
            SortKeyRange::Prefix(parts) => parts.len() - 1,
            SortKeyRange::Bounded(low, high) => count_common_parts(low, high),
        }
    }
}

/// A sort key, and the number of its leading fields that have one value in a query.
#[cfg(feature = "aws-sdk")]
#[derive(Clone)]
pub struct OrderCheck {
    pub(super) keys: SortKey,
    pub(super) fixed_part_count: usize,
}

#[cfg(feature = "aws-sdk")]
impl OrderCheck {
    /// Fails unless each other field sorts in the key as its values do.
    pub fn run(&self) -> Result<()> {
        let parts = self.keys.iter().flat_map(|key| key.parts.iter().map(move |part| (key, part)));
        parts
            .skip(self.fixed_part_count)
            .try_for_each(|(key, part)| key.check_order(part, part.find_stored_tag()))
    }
}

fn count_common_parts(low: &Bound<Parts>, high: &Bound<Parts>) -> usize {
    let bounds = get_bound_value(low).zip(get_bound_value(high));
    bounds.map_or(0, |(low, high)| low.iter().zip(high).take_while(|(low, high)| low == high).count())
}

/// One end of a range of keys, and whether it includes only the items that the bound on the fields does.
struct KeyBound {
    bound: Bound<Value>,
    is_exact: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    Low,
    High,
}

impl KeyAttribute {
    fn is_template(&self) -> bool {
        matches!(self.form, KeyForm::Template { .. })
    }

    fn get_prefix(&self) -> &'static str {
        if let KeyForm::Template { prefix, .. } = self.form { prefix } else { "" }
    }

    pub(super) fn require_present(&self, value: Option<Value>) -> Result<Value> {
        value.ok_or_else(|| {
            create_key_error("these values produce no key, so the index contains no such item")
                .within(self.name)
        })
    }

    /// Returns the key, or with only some of its fields, the prefix that all such keys share.
    fn compose_prefix(&self, parts: Parts) -> Result<Value> {
        if matches!(self.form, KeyForm::Function { .. }) && parts.len() < self.parts.len() {
            return Err(
                create_key_error("a function computes this key, so it needs every field").within(self.name)
            );
        }
        self.require_present(self.join_parts(parts).map_err(|error| error.within(self.name))?)
    }

    fn compose_checked(&self, parts: Parts) -> Result<Value> {
        let key = self.compose_prefix(parts)?;
        check_key_value(&key, self.max_bytes).map_err(|error| error.within(self.name))?;
        Ok(key)
    }

    fn build_prefix_predicate(&self, prefix: Value) -> Predicate {
        // DynamoDB rejects an empty prefix, which every key has.
        if prefix.as_str() == Some("") || prefix.as_bytes() == Some(&[]) {
            return Predicate::TRUE;
        }
        Predicate::BeginsWith(Term::Path(create_path(self.name)), prefix)
    }

    fn build_equal_predicate(&self, parts: Parts) -> Result<Predicate> {
        let is_whole = parts.len() == self.parts.len();
        let key = self.compose_checked(parts)?;
        Ok(if is_whole {
            Predicate::compare(create_path(self.name), Comparator::Eq, key)
        } else {
            self.build_prefix_predicate(key)
        })
    }

    fn build_field_prefix_predicate(&self, parts: Parts) -> Result<Predicate> {
        let last_part = self.parts.get(parts.len().saturating_sub(1)).filter(|_| self.is_template());
        let is_string = matches!(parts.last(), Some(Some(Value::S(_))));
        match (self.compose_prefix(parts.clone())?, last_part) {
            (Value::N(_), _) => {
                Err(create_key_error("`begins_with` cannot test a number; use `between`").within(self.name))
            }
            // A number or a variant has no prefix but itself.
            (_, Some(part)) if !is_string || part.get_position().is_enum() => {
                self.build_equal_predicate(parts)
            }
            (Value::S(key), Some(part)) => {
                Ok(self.build_prefix_predicate(key.strip_suffix(part.suffix).unwrap_or(&key).into()))
            }
            (key, _) => Ok(self.build_prefix_predicate(key)),
        }
    }

    /// Fails unless `part`, whose stored type is `tag`, sorts in this key as its values do.
    pub(super) fn check_order(&self, part: &KeyPart, tag: Tag) -> Result<()> {
        let has_order = match self.form {
            KeyForm::Function { .. } => {
                let message = "a function computes this key, so its order may differ from its fields' order; call \
                               `as_text()` to compare the function's results";
                return Err(create_key_error(message).within(self.name));
            }
            KeyForm::Template { .. } if tag == Tag::N && part.width == 0 => false,
            _ if self.get_case() != KeyCase::Unchanged && part.is_variable_width() => {
                let message = "`case` changes the order of this part's text; call `as_text()` to compare the converted text";
                return Err(create_key_error(message).within(part.name).within(self.name));
            }
            _ => part.get_position().has_stored_order(tag),
        };
        if has_order {
            return Ok(());
        }
        let error = create_order_error().within(part.name);
        Err(if self.is_field() { error } else { error.within(self.name) })
    }

    fn resolve_bounds(
        &'static self,
        low: Bound<Parts>,
        high: Bound<Parts>,
        is_text: bool,
    ) -> Result<(Predicate, Option<TemplateFilter>)> {
        let low = self.truncate_fraction(low, End::Low);
        let high = self.truncate_fraction(high, End::High);
        let first_varying = if is_text { usize::MAX } else { count_common_parts(&low, &high) };
        let low_key = self.resolve_bound(&low, End::Low, first_varying)?;
        let high_key = self.resolve_bound(&high, End::High, first_varying)?;
        let key_filter = if low_key.is_exact && high_key.is_exact {
            None
        } else {
            Some(TemplateFilter { attribute: self, low: self.split_bound(low), high: self.split_bound(high) })
        };
        Ok((self.build_keys_between_predicate(low_key.bound, high_key.bound)?, key_filter))
    }

    /// Rewrites a bound whose padded part is a time with a fraction of a second, which no key contains.
    fn truncate_fraction(&self, bound: Bound<Parts>, end: End) -> Bound<Parts> {
        let Some(parts) = get_bound_value(&bound) else { return bound };
        for (index, (part, value)) in self.parts.iter().zip(parts).enumerate() {
            if let Some(Value::N(number)) = value
                && part.width > 0
                && let Some((whole, _)) = number.to_string().split_once('.')
                && let Ok(whole) = whole.parse::<u64>()
            {
                let truncated = [&parts[..index], &[Some(whole.into())]].concat();
                return if end == End::Low { Bound::Excluded(truncated) } else { Bound::Included(truncated) };
            }
        }
        bound
    }

    /// Translates one bound. The parts before `first_varying` have the same value in the whole range.
    fn resolve_bound(&self, bound: &Bound<Parts>, end: End, first_varying: usize) -> Result<KeyBound> {
        let Some(parts) = get_bound_value(bound) else {
            return Ok(KeyBound { bound: Bound::Unbounded, is_exact: true });
        };
        let key = self.compose_checked(parts.clone())?;
        let varying = || self.parts.iter().zip(parts.iter().flatten()).enumerate().skip(first_varying);
        for (_, (part, value)) in varying() {
            self.check_order(part, value.tag())?;
        }
        let is_included = matches!(bound, Bound::Included(_));
        // Whether the bound lies before every key with these fields, or after them.
        let is_before = is_included == (end == End::Low);
        if let Some((index, (part, Value::S(text)))) =
            varying().find(|(_, (part, _))| part.is_variable_width() && !part.suffix.is_empty())
            && let Value::S(start) = self.compose_prefix(parts[..index].to_vec())?
        {
            let separator = part.suffix.chars().next().unwrap_or_default();
            // The text up to here is a smaller value whose key sorts after the bound's.
            let prefix_len = text.find(|character| character < separator);
            let is_exact = is_before
                && index + 1 == parts.len()
                && prefix_len.is_none()
                && !(start.is_empty() && text.is_empty());
            let bound = match end {
                End::Low if start.is_empty() && text.is_empty() => Bound::Unbounded,
                End::Low => Bound::Included(format!("{start}{text}").into()),
                End::High if is_exact && !text.is_empty() => Bound::Excluded(format!("{start}{text}").into()),
                End::High => {
                    let prefix = format!("{start}{}{separator}", &text[..prefix_len.unwrap_or(text.len())]);
                    return Ok(KeyBound {
                        bound: Bound::Included(compute_prefix_upper_bound(prefix).into()),
                        is_exact: false,
                    });
                }
            };
            return Ok(KeyBound { bound, is_exact });
        }
        let key = match key {
            Value::S(prefix) if !is_before && parts.len() < self.parts.len() => {
                compute_prefix_upper_bound(prefix).into()
            }
            key => key,
        };
        Ok(KeyBound {
            bound: if is_included { Bound::Included(key) } else { Bound::Excluded(key) },
            is_exact: true,
        })
    }

    /// Converts each value of `bound` to its text in the key.
    fn split_bound(&self, bound: Bound<Parts>) -> Bound<Vec<String>> {
        let format = |(part, value): (&KeyPart, &Value)| match value {
            Value::N(number) => format!("{:0>1$}", number.to_string(), part.width),
            other => other.as_str().unwrap_or_default().to_owned(),
        };
        bound.map(|parts| self.parts.iter().zip(parts.iter().flatten()).map(format).collect())
    }

    /// Tests a range of keys, limited to the template's literal prefix.
    fn build_keys_between_predicate(&self, low: Bound<Value>, high: Bound<Value>) -> Result<Predicate> {
        let path = create_path(self.name);
        let prefix = self.get_prefix();
        let (low, high) = match (low, high) {
            (Bound::Unbounded, Bound::Unbounded) => return Ok(Predicate::TRUE),
            (Bound::Included(low), Bound::Unbounded) if prefix.is_empty() => {
                return Ok(Predicate::compare(path, Comparator::Ge, low));
            }
            (Bound::Excluded(low), Bound::Unbounded) if prefix.is_empty() => {
                return Ok(Predicate::compare(path, Comparator::Gt, low));
            }
            (Bound::Unbounded, Bound::Included(high)) if prefix.is_empty() => {
                return Ok(Predicate::compare(path, Comparator::Le, high));
            }
            (Bound::Unbounded, Bound::Excluded(high)) if prefix.is_empty() => {
                return Ok(Predicate::compare(path, Comparator::Lt, high));
            }
            bounds => bounds,
        };
        // `BETWEEN` includes both ends, so an excluded one becomes the adjacent key.
        let low = match low {
            Bound::Unbounded => prefix.into(),
            Bound::Excluded(Value::S(key)) => compute_successor(key).into(),
            Bound::Included(key) | Bound::Excluded(key) => key,
        };
        let is_open_ended = !matches!(high, Bound::Included(_));
        let high = match high {
            Bound::Unbounded => compute_prefix_upper_bound(prefix.to_owned()).into(),
            Bound::Excluded(Value::S(key)) => compute_predecessor(key).into(),
            Bound::Included(key) | Bound::Excluded(key) => key,
        };
        match compare_values(&low, &high) {
            Some(Ordering::Less | Ordering::Equal) => Ok(Predicate::Between(Term::Path(path), low, high)),
            // The range is empty, and DynamoDB has no test for that. No template produces this key.
            _ if is_open_ended => Ok(Predicate::compare(path, Comparator::Eq, "\0".repeat(SORT_KEY_BYTES))),
            _ => Err(Error::new(
                ErrorKind::Expression,
                "the lower bound of `between` is greater than its upper bound",
            )
            .within(self.name)),
        }
    }
}

impl KeyPart {
    /// Returns the type with which the field stores any value.
    pub(crate) fn find_stored_tag(&self) -> Tag {
        find_stored_tag(self.get_position(), |value| {
            self.recode.and_then(|_| self.recode(Some(value)).ok()?)
        })
    }

    /// Whether the text of one value can be a prefix of the text of another.
    fn is_variable_width(&self) -> bool {
        let position = self.get_position();
        self.width == 0
            && position.get_encoding().is_none()
            && position.classify_type() != TypeClass::FixedWidthText
    }
}

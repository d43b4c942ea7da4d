//! Distributes a range of field values over the attributes of a sort key.
//!
//! DynamoDB tests a prefix of the attributes for equality, and the next one for a range. A range of tuples
//! that varies in several attributes is widened to its first, and the client removes the other items.

use std::ops::Bound;

use super::range::{Parts, SortKeyRange, TemplateFilter, get_bound_value};
use crate::error::{Error, ErrorKind, Result};
use crate::expr::path::create_path;
use crate::expr::predicate::{Comparator, Predicate};
use crate::schema::keys::{KeyAttribute, create_key_error};

/// The test that makes a widened key range exact.
#[derive(Clone, Debug)]
pub enum KeyFilter {
    Template(TemplateFilter),
    /// A comparison of several attributes as a tuple.
    #[cfg_attr(not(feature = "aws-sdk"), expect(dead_code))]
    Attributes(Predicate),
}

impl KeyFilter {
    pub fn create_error(&self) -> Error {
        let KeyFilter::Template(filter) = self else {
            let message = "DynamoDB allows a range on one attribute of a sort key, so only a query of `sdk::Table` can \
                           apply this range exactly; pass the leading fields to `with_prefix`";
            return Error::new(ErrorKind::Expression, message);
        };
        filter.create_error()
    }
}

impl SortKeyRange {
    /// Returns this range within the keys whose first fields are `prefix`.
    pub fn prepend(self, prefix: Parts) -> SortKeyRange {
        let extend = |parts: Parts| [&prefix[..], &parts].concat();
        let extend_bound = |bound: Bound<Parts>| match bound {
            Bound::Unbounded => Bound::Included(prefix.clone()),
            bound => bound.map(extend),
        };
        match self {
            range if prefix.is_empty() => range,
            SortKeyRange::All => SortKeyRange::Equal(prefix),
            SortKeyRange::Equal(parts) => SortKeyRange::Equal(extend(parts)),
            SortKeyRange::Prefix(parts) => SortKeyRange::Prefix(extend(parts)),
            SortKeyRange::Bounded(low, high) => SortKeyRange::Bounded(extend_bound(low), extend_bound(high)),
        }
    }

    /// Returns the predicate on the attributes `keys`, and the filter that makes it exact.
    pub fn distribute(
        mut self,
        keys: &[&'static KeyAttribute],
        is_text: bool,
    ) -> Result<(Predicate, Option<KeyFilter>)> {
        let Some((&key, later_keys)) = keys.split_first() else { return Ok((Predicate::TRUE, None)) };
        let part_count = key.parts.len();
        if let Some(parts) = self.take_fixed_parts(part_count) {
            let (is_equal, _) = SortKeyRange::Equal(parts).resolve(key, is_text)?;
            let (predicate, filter) = self.distribute(later_keys, is_text)?;
            return Ok((Predicate::all([is_equal, predicate]), filter));
        }
        if let SortKeyRange::Bounded(low, high) = &self
            && (count_parts(low) > part_count || count_parts(high) > part_count)
        {
            let filter = Predicate::all([
                build_tuple_predicate(keys, low, Comparator::Gt, is_text)?,
                build_tuple_predicate(keys, high, Comparator::Lt, is_text)?,
            ]);
            let widen = |bound: &Bound<Parts>| match get_bound_value(bound) {
                Some(parts) if parts.len() > part_count => Bound::Included(parts[..part_count].to_vec()),
                _ => bound.clone(),
            };
            let (predicate, _) = SortKeyRange::Bounded(widen(low), widen(high)).resolve(key, is_text)?;
            return Ok((predicate, Some(KeyFilter::Attributes(filter))));
        }
        let (predicate, filter) = self.resolve(key, is_text)?;
        Ok((predicate, filter.map(KeyFilter::Template)))
    }

    /// Removes and returns the first `count` values, if the whole range has them and also tests later fields.
    fn take_fixed_parts(&mut self, count: usize) -> Option<Parts> {
        match self {
            SortKeyRange::Equal(parts) | SortKeyRange::Prefix(parts) if parts.len() > count => {
                Some(parts.drain(..count).collect())
            }
            SortKeyRange::Bounded(low, high) if count_parts(low).max(count_parts(high)) > count => {
                let get_leading = |bound| get_bound_value(bound).map_or(&[][..], Vec::as_slice).get(..count);
                let fixed = get_leading(low).filter(|parts| Some(*parts) == get_leading(high))?.to_vec();
                for bound in [low, high] {
                    *bound = match std::mem::replace(bound, Bound::Unbounded) {
                        Bound::Included(parts) if parts.len() == count => Bound::Unbounded,
                        bound => bound.map(|mut parts| parts.split_off(count)),
                    };
                }
                Some(fixed)
            }
            _ => None,
        }
    }
}

fn count_parts(bound: &Bound<Parts>) -> usize {
    get_bound_value(bound).map_or(0, Vec::len)
}

/// Tests whether the tuple of the attributes `keys` is on the side `comparator` of `bound`.
fn build_tuple_predicate(
    keys: &[&'static KeyAttribute],
    bound: &Bound<Parts>,
    comparator: Comparator,
    is_text: bool,
) -> Result<Predicate> {
    let Some(parts) = get_bound_value(bound) else { return Ok(Predicate::TRUE) };
    let mut predicate = Predicate::from_bool(matches!(bound, Bound::Included(_)));
    for (key, value) in keys.iter().zip(parts).rev() {
        if !key.is_field() {
            let message = "a range over several attributes requires that each is a field; pass the leading fields to \
                           `with_prefix`";
            return Err(create_key_error(message).within(key.name));
        }
        let value = key.require_present(value.clone())?;
        if !is_text {
            key.check_order(&key.parts[0], value.tag())?;
        }
        let compare = |comparator| Predicate::compare(create_path(key.name), comparator, value.clone());
        predicate =
            Predicate::any([compare(comparator), Predicate::all([compare(Comparator::Eq), predicate])]);
    }
    Ok(predicate)
}

//! The conditions that keep the result of an arithmetic update within the range of its field's type.

use super::operand::Source;
use super::path::FieldPath;
use super::predicate::{Comparator, Predicate, Term};
use super::types::MAX_EXACT_INTEGER;
use crate::error::{Error, ErrorKind, Result};
use crate::interop::type_class::TypeClass;
use crate::numeric::number::Number;
use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Plus,
    Minus,
}

/// The numbers from `min × 10^exponent` to `max × 10^exponent`.
#[derive(Clone, Copy, Debug)]
pub struct NumberRange {
    min: i128,
    max: i128,
    exponent: i32,
}

const F32_RANGE: NumberRange = NumberRange { min: -34_028_235, max: 34_028_235, exponent: 31 };

/// The coefficients of the usual integer and decimal types, widest first.
const COEFFICIENT_RANGES: [(i128, i128); 11] = [
    (-MAX_EXACT_INTEGER, MAX_EXACT_INTEGER),
    (0, MAX_EXACT_INTEGER),
    (1 - (1 << 96), (1 << 96) - 1),
    (i64::MIN as i128, i64::MAX as i128),
    (0, u64::MAX as i128),
    (i32::MIN as i128, i32::MAX as i128),
    (0, u32::MAX as i128),
    (i16::MIN as i128, i16::MAX as i128),
    (0, u16::MAX as i128),
    (i8::MIN as i128, i8::MAX as i128),
    (0, u8::MAX as i128),
];

/// Returns the range of the field at `path`, or `None` if it reads every number that DynamoDB stores.
///
/// `declared` is the `Arithmetic::RANGE` of its type.
pub fn find_range(path: &FieldPath, declared: Option<(i128, i128)>) -> Result<Option<NumberRange>> {
    if let Some((min, max)) = declared {
        return Ok(Some(NumberRange { min, max, exponent: 0 }));
    }
    let position = path.get_position();
    match position.classify_type() {
        TypeClass::F32 => return Ok(Some(F32_RANGE)),
        TypeClass::F64 | TypeClass::Number => return Ok(None),
        _ => {}
    }
    let can_read = |coefficient, exponent| {
        let number = Number::from_scientific(coefficient, exponent);
        path.get_codec().zip(number.ok()).is_some_and(|(codec, number)| codec.recode(number.into()).is_ok())
    };
    if can_read(-MAX_EXACT_INTEGER, 80) && can_read(MAX_EXACT_INTEGER, -120) {
        return Ok(None);
    }
    let exponent = match position.strip_wrappers().field.forms.scale {
        Some(scale) => -(scale as i32),
        None if can_read(5, -1) => {
            return Err(create_unguarded_error(
                "the sum of two decimals can have more digits than the type reads; declare `#[dyno(number, scale = 2)]` \
                 with the number of decimal places",
            ));
        }
        None => 0,
    };
    match COEFFICIENT_RANGES
        .into_iter()
        .find(|&(min, max)| can_read(min, exponent) && can_read(max, exponent))
    {
        Some((min, max)) => Ok(Some(NumberRange { min, max, exponent })),
        None => {
            Err(create_unguarded_error("the range of this type is unknown; set `Arithmetic::RANGE` for it"))
        }
    }
}

pub fn create_unguarded_error(reason: &str) -> Error {
    let message =
        format_args!("this arithmetic cannot be guarded: {reason}, or add `unchecked()` to the update");
    Error::new(ErrorKind::Expression, message)
}

impl NumberRange {
    /// Returns a predicate that is true only if `left operator right` is within the range.
    pub fn guard(self, left: &Source, operator: Operator, right: &Source) -> Result<Predicate> {
        let Source::Value(amount) = right else { return self.guard_fields(left, operator, right) };
        let amount = amount.as_number().ok_or_else(|| Error::mismatch("N", amount.tag()))?;
        let amount = if operator == Operator::Minus { amount.negate() } else { amount };
        let units = self.to_units(amount);
        if units < 0 {
            self.compare(left, Comparator::Ge, self.min.saturating_sub(units))
        } else {
            self.compare(left, Comparator::Le, self.max.saturating_sub(units))
        }
    }

    /// Converts `amount` to a multiple of `10^exponent`, rounded away from zero.
    fn to_units(self, amount: Number) -> i128 {
        let exact = amount.multiply_by_power_of_ten(-self.exponent as i16).and_then(Number::to_integer);
        exact.unwrap_or_else(|| {
            let units = amount.to_f64() / 10_f64.powi(self.exponent);
            units.abs().ceil().copysign(units) as i128
        })
    }

    /// A condition cannot compute a sum. It can test that the operands are within two limits whose sum is
    /// the end of the range, so this tries several such pairs.
    fn guard_fields(self, left: &Source, operator: Operator, right: &Source) -> Result<Predicate> {
        const SPLIT_COUNT: i128 = 4;

        let test_end = |end: i128, comparator: Comparator, opposite: Comparator| {
            let pairs = (0..=SPLIT_COUNT).map(|index| {
                let left_limit = if index == SPLIT_COUNT { end } else { end / SPLIT_COUNT * index };
                let right_test = match operator {
                    Operator::Plus => self.compare(right, comparator, end - left_limit)?,
                    Operator::Minus => self.compare(right, opposite, left_limit - end)?,
                };
                Ok(Predicate::all([self.compare(left, comparator, left_limit)?, right_test]))
            });
            pairs.collect::<Result<Vec<_>>>().map(Predicate::any)
        };
        let is_signed = self.min < 0;
        let below_max = match operator {
            Operator::Minus if !is_signed => Predicate::TRUE,
            _ => test_end(self.max, Comparator::Le, Comparator::Ge)?,
        };
        let above_min = match operator {
            Operator::Plus if !is_signed => Predicate::TRUE,
            Operator::Minus if self.min == 0 => compare_sources(left, Comparator::Ge, right),
            _ => test_end(self.min, Comparator::Ge, Comparator::Le)?,
        };
        Ok(Predicate::all([below_max, above_min]))
    }

    fn compare(self, source: &Source, comparator: Comparator, units: i128) -> Result<Predicate> {
        let limit =
            Number::from_scientific(units.clamp(-MAX_EXACT_INTEGER, MAX_EXACT_INTEGER), self.exponent)?;
        Ok(compare_sources(source, comparator, &Source::Value(limit.into())))
    }
}

fn compare_sources(left: &Source, comparator: Comparator, right: &Source) -> Predicate {
    let mut alternatives = Vec::new();
    for (left_applies, left) in list_terms(left) {
        for (right_applies, right) in list_terms(right) {
            // DynamoDB rejects a comparison of a path with itself.
            let comparison = if left == right {
                Predicate::from_bool(comparator.accepts(std::cmp::Ordering::Equal))
            } else {
                Predicate::Compare(left.clone(), comparator, right).fold_constants()
            };
            alternatives.push(Predicate::all([comparison, left_applies.clone(), right_applies]));
        }
    }
    Predicate::any(alternatives)
}

/// Returns each term that `source` can evaluate to, with the predicate under which it does.
fn list_terms(source: &Source) -> Vec<(Predicate, Term)> {
    let create_constant = |value: &Value| Term::Value(value.clone());
    match source {
        Source::Value(value) => vec![(Predicate::TRUE, create_constant(value))],
        Source::Field(source) => {
            let path = source.path.to_stored();
            let fallback = source
                .fallback
                .as_ref()
                .map(|value| (!Predicate::Exists(path.clone()), create_constant(value)));
            [(Predicate::TRUE, Term::Path(path))].into_iter().chain(fallback).collect()
        }
    }
}

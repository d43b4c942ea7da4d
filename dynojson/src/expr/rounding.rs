//! The stored numbers that read as one float.
//!
//! DynamoDB adds exactly, so an update can store more digits than a float has. A condition on a float
//! therefore tests the interval of numbers that round to it.

use crate::interop::type_class::TypeClass;
use crate::numeric::number::Number;

/// Returns the smallest and the largest number that a type of `class` reads as it reads `number`.
pub fn find_rounding_interval(number: Number, class: TypeClass) -> (Number, Number) {
    let find_ends = |value: f64, below: f64, above: f64, read: &dyn Fn(Number) -> f64| {
        let find_end = |neighbour| find_end(value, neighbour, read).unwrap_or(number);
        (find_end(below), find_end(above))
    };
    match class {
        TypeClass::F64 => {
            let value = number.to_f64();
            find_ends(value, value.next_down(), value.next_up(), &|number| number.to_f64())
        }
        TypeClass::F32 => {
            let value: f32 = number.to_float();
            find_ends(value.into(), value.next_down().into(), value.next_up().into(), &|number| {
                number.to_float::<f32>().into()
            })
        }
        _ => (number, number),
    }
}

/// Returns the number of 38 digits nearest to `neighbour` that `read` rounds to `value`.
fn find_end(value: f64, neighbour: f64, read: &dyn Fn(Number) -> f64) -> Option<Number> {
    let (value_digits, value_exponent) = split_digits(value)?;
    let (neighbour_digits, neighbour_exponent) = split_digits(neighbour)?;
    let exponent = if value == 0.0 { neighbour_exponent } else { value_exponent.max(neighbour_exponent) };
    let align = |digits: i128, own_exponent| if own_exponent < exponent { digits / 10 } else { digits };
    let midpoint = align(value_digits, value_exponent).midpoint(align(neighbour_digits, neighbour_exponent));
    // Formatting and aligning are each off by at most one unit.
    let outward = if neighbour > value { 1 } else { -1 };
    let mut candidates = (-3..=3)
        .rev()
        .filter_map(|offset| Number::from_scientific(midpoint + outward * offset, exponent).ok());
    candidates.find(|&candidate| read(candidate) == value)
}

/// Returns the first 38 digits of `value`, and the power of ten of the last one.
fn split_digits(value: f64) -> Option<(i128, i32)> {
    let text = format!("{value:.37e}");
    let (digits, exponent) = text.split_once('e')?;
    Some((digits.replace('.', "").parse().ok()?, exponent.parse::<i32>().ok()? - 37))
}

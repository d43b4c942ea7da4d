//! Passes a number to a visitor that accepts any type, without losing a digit.
//!
//! A number that no primitive represents exactly is passed as a newtype around its digits. Serde's
//! buffer keeps the newtype, `Number` and `Value` unwrap it, and every other type rejects it. Adapters
//! such as `DefaultOnError` discard that error, so the read counts rejections and fails at its end.

use std::cell::Cell;

use serde::de::value::MapDeserializer;
use serde::de::{Deserializer, Visitor};

use crate::error::{Error, ErrorKind, REJECTED_NUMBER_COUNT, Result};
use crate::interop::foreign_types::{is_big_decimal, is_rust_decimal, is_serde_json_value_or_number};
use crate::interop::format_detection::has_arbitrary_precision;
use crate::interop::marker;
use crate::numeric::number::Number;

thread_local! {
    static UNWRAPPED_NUMBER_COUNT: Cell<usize> = const { Cell::new(0) };
    /// The value of `REJECTED_NUMBER_COUNT` when a number was last unwrapped.
    static REJECTED_BEFORE_UNWRAP: Cell<usize> = const { Cell::new(0) };
}

/// Records that a buffered number has reached a type that keeps its digits.
pub fn record_unwrapped_number() {
    UNWRAPPED_NUMBER_COUNT.set(UNWRAPPED_NUMBER_COUNT.get().wrapping_add(1));
    REJECTED_BEFORE_UNWRAP.set(REJECTED_NUMBER_COUNT.get());
}

/// The number of newtypes around the digits. Each newtype struct around the target removes one.
const NEWTYPE_DEPTH: usize = 8;

/// Deserializes as `content` inside `depth` newtypes.
struct Newtypes<D> {
    content: D,
    depth: usize,
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Newtypes<D> {
    type Error = D::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        match self.depth.checked_sub(1) {
            Some(depth) => visitor.visit_newtype_struct(Newtypes { depth, ..self }),
            None => self.content.deserialize_any(visitor),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

/// The long numbers that one read has passed to serde's buffer.
#[derive(Default)]
pub struct BufferedNumbers {
    count: usize,
    /// The thread's counters when the first one was buffered.
    rejected_before: usize,
    unwrapped_before: usize,
}

impl BufferedNumbers {
    /// Fails if a buffered number was rejected by its target, and the read nevertheless succeeded.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.count == 0 { Ok(()) } else { self.check_counters() }
    }

    #[cold]
    fn check_counters(&self) -> Result<()> {
        let unwrapped_count = UNWRAPPED_NUMBER_COUNT.get().wrapping_sub(self.unwrapped_before);
        let rejected_count = REJECTED_NUMBER_COUNT.get();
        // An untagged enum continues after a rejection, and a later variant may unwrap the number.
        let is_recovered = unwrapped_count >= self.count && rejected_count == REJECTED_BEFORE_UNWRAP.get();
        if rejected_count == self.rejected_before || is_recovered {
            return Ok(());
        }
        let message = "a number with more digits than f64 represents was buffered by serde, and an adapter or a \
                       flattened `Option` replaced it with a default; remove the adapter, derive `Dyno` on the \
                       enclosing type, or read it into `dynojson::Number`";
        Err(Error::new(ErrorKind::Number, message))
    }

    /// Passes `number` to `visitor` in the first representation that preserves every digit.
    pub fn visit_number<'de, V: Visitor<'de>>(&mut self, number: Number, visitor: V) -> Result<V::Value> {
        if let Some(integer) = number.to_integer() {
            return visitor.visit_u64(integer);
        }
        if let Some(integer) = number.to_integer() {
            return visitor.visit_i64(integer);
        }
        // These types parse text exactly, and `BigDecimal` would expand a float's binary fraction.
        if is_big_decimal::<V::Value>() {
            return visitor.visit_str(&number.to_normalized_text());
        }
        if is_rust_decimal::<V::Value>() {
            if !fits_rust_decimal(number) {
                return Err(number.create_conversion_error("rust_decimal::Decimal"));
            }
            return visitor.visit_str(&number.to_normalized_text());
        }
        if let Some(float) = number.to_exact_f64() {
            return visitor.visit_f64(float);
        }
        let text = number.to_normalized_text();
        let digits = MapDeserializer::new(std::iter::once((marker::SERDE_JSON_NUMBER, text.as_str())));
        if is_serde_json_value_or_number::<V::Value>() && has_arbitrary_precision() {
            return visitor.visit_map(digits);
        }
        let rejected_count = REJECTED_NUMBER_COUNT.get();
        if self.count == 0 {
            self.rejected_before = rejected_count;
            self.unwrapped_before = UNWRAPPED_NUMBER_COUNT.get();
        }
        let result = Newtypes { content: digits, depth: NEWTYPE_DEPTH }.deserialize_any(visitor);
        self.count += usize::from(result.is_ok());
        // An immediate rejection is reported through `result`.
        REJECTED_NUMBER_COUNT.set(rejected_count);
        result
    }
}

/// Whether `number` has a 96-bit coefficient and at most 28 decimal places.
fn fits_rust_decimal(number: Number) -> bool {
    let scale = number.count_decimal_places();
    let coefficient = number.multiply_by_power_of_ten(scale as i16).and_then(Number::to_integer::<i128>);
    scale <= 28 && coefficient.is_some_and(|coefficient| coefficient.unsigned_abs() < 1 << 96)
}

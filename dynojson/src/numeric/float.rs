//! `f32` and `f64` as deserialization targets.

use super::number::{Number, POWERS_OF_TEN};

/// `f32` or `f64`.
pub trait Float: fast_float2::FastFloat + TryInto<Number> {
    /// The type represents every integer of this many digits exactly.
    const EXACT_DIGITS: usize;

    /// Returns `±absolute / 10^scale`. The result is correctly rounded if `absolute` has at most
    /// `EXACT_DIGITS` digits and `scale <= EXACT_DIGITS`.
    fn from_decimal(negative: bool, absolute: u64, scale: usize) -> Self;

    fn is_finite(self) -> bool;
}

macro_rules! impl_float {
    ($($type:ty: $digits:expr),*) => {$(
        impl Float for $type {
            const EXACT_DIGITS: usize = $digits;

            #[inline]
            fn from_decimal(negative: bool, absolute: u64, scale: usize) -> Self {
                let numerator = if negative { -(absolute as i64) } else { absolute as i64 };
                numerator as $type / POWERS_OF_TEN[scale] as i64 as $type
            }

            #[inline]
            fn is_finite(self) -> bool {
                <$type>::is_finite(self)
            }
        }
    )*};
}

impl_float!(f32: 7, f64: 15);

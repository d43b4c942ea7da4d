//! Formats any primitive integer on the stack.

use core::fmt::NumBuffer;

/// A primitive integer. The standard library's `format_into` has no public trait.
pub trait Integer: Copy {
    /// Calls `callback` with the decimal representation.
    fn with_digits<R>(self, callback: impl FnOnce(&str) -> R) -> R;
}

macro_rules! impl_integer {
    ($($type:ty)*) => {$(
        impl Integer for $type {
            #[inline]
            fn with_digits<R>(self, callback: impl FnOnce(&str) -> R) -> R {
                callback(self.format_into(&mut NumBuffer::new()))
            }
        }
    )*};
}

impl_integer!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128);

//! Detects at compile time whether a type is an `Option`, including through a type alias.

use std::marker::PhantomData;

/// `Optional::<T>::item` resolves to the inherent item if `T` is an `Option`, and otherwise to the item of
/// [`NotOptional`], because inherent items have priority over trait items.
#[derive(Debug)]
pub struct Optional<T>(PhantomData<T>);

impl<T> Optional<Option<T>> {
    pub const IS_OPTION: bool = true;
    pub const NONE: Option<Option<T>> = Some(None);

    #[inline(always)]
    pub fn is_none(value: &Option<T>) -> bool {
        value.is_none()
    }
}

/// The fallback items of [`Optional`], for a type that is not an `Option`.
pub trait NotOptional<T> {
    const IS_OPTION: bool = false;
    const NONE: Option<T> = None;

    #[inline(always)]
    fn is_none(_value: &T) -> bool {
        false
    }
}

impl<T> NotOptional<T> for Optional<T> {}

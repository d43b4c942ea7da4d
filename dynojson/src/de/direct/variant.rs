//! Identifies a unit variant with no branch, because the variant of a value is unpredictable.

use std::hint::select_unpredictable;

use super::DirectReader;
use crate::json::compact::{QUOTED_SUFFIX, STRING_PREFIX};
use crate::json::window::Window;

/// Compares an `S` with each name of a few variants of `T`.
#[derive(Debug)]
pub struct VariantMatcher<'a, T> {
    window: &'a Window,
    variant: T,
    /// The length of the whole value, or 0 if no variant has matched.
    len: usize,
}

impl<'a, T> VariantMatcher<'a, T> {
    /// `placeholder` is any variant.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(reader: &'a DirectReader<'_>, offset: usize, placeholder: T) -> Self {
        VariantMatcher { window: reader.get_window(offset), variant: placeholder, len: 0 }
    }

    /// Selects `variant` if the string is `name`, which must need no escape.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn compare_name(self, name: &str, variant: T) -> Self {
        let is_match = has_content(self.window, name);
        let len = STRING_PREFIX.len() + name.len() + QUOTED_SUFFIX.len();
        VariantMatcher {
            window: self.window,
            variant: select_unpredictable(is_match, variant, self.variant),
            len: select_unpredictable(is_match, len, self.len),
        }
    }

    /// Returns the variant and the length of the value, if it is an `S` that has matched.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn into_match(self) -> Option<(T, usize)> {
        (self.window.starts_with(STRING_PREFIX) && self.len > 0).then_some((self.variant, self.len))
    }
}

/// Whether `name` and the end of an `S` follow the prefix of an `S`, which is not compared.
#[cfg_attr(not(debug_assertions), inline(always))]
fn has_content(window: &Window, name: &str) -> bool {
    let Some((head, rest)) = window[STRING_PREFIX.len()..].split_at_checked(name.len()) else { return false };
    (head == name.as_bytes()) & rest.starts_with(QUOTED_SUFFIX)
}

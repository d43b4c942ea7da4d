//! The direct reader: generated code that reads a derived type from compact text, with no serde visitor.
//!
//! Every function accepts the offset of a value and returns the offset after it, so that the cursor stays
//! in a register. A value of a foreign type, or in unusual text, is passed to the general deserializer.
//!
//! `None` means that the direct reader cannot decide. It propagates to the top of the item, which the
//! general deserializer then reads from its start, and so that deserializer creates every error. It never
//! calls the direct reader below the top level, so the number of passes does not depend on the depth.
//!
//! An item that starts with whitespace between its tokens is copied without it. A type that cannot borrow
//! then reads the copy directly.

mod collections;
pub(crate) mod entry;
pub(crate) mod item;
mod reader;
mod record;
pub(crate) mod scalars;
mod variant;

use std::marker::PhantomData;

use serde::Deserialize;

pub use self::reader::DirectReader;
pub use self::record::{Record, has_name};
pub use self::variant::VariantMatcher;

/// The destination of one value: an existing value to overwrite, or space for a new one.
#[derive(Debug)]
pub struct Slot<'a, T> {
    existing: Option<&'a mut T>,
    new: Option<T>,
}

impl<'a, T> Slot<'a, T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(existing: Option<&'a mut T>) -> Self {
        Slot { existing, new: None }
    }

    /// Returns the value to overwrite. If `REUSE` is false, it is known at compile time that there is none.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get_existing<const REUSE: bool>(&mut self) -> Option<&mut T> {
        if REUSE { self.existing.as_deref_mut() } else { None }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set<const REUSE: bool>(&mut self, value: T) {
        match self.get_existing::<REUSE>() {
            Some(existing) => *existing = value,
            // No caller sets a slot twice, and checking for a previous value to drop is measurable.
            None => std::mem::forget(self.new.replace(value)),
        }
    }

    /// Returns the value that was read, unless it overwrote an existing one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn into_new(self) -> Option<T> {
        self.new
    }
}

/// A type that the direct reader supports. `REUSE` is whether a slot can contain an existing value.
pub trait Direct<'de>: Deserialize<'de> {
    /// The start of a set whose members [`read_member`](Self::read_member) reads.
    const SET_PREFIX: Option<&'static [u8; 7]> = None;

    /// The names of the fields, if the type is stored as a map whose other attributes it ignores.
    const RECORD_NAMES: Option<&'static [&'static str]> = None;

    /// Whether the type never borrows from the text, and implements [`read_temporary_text`](Self::read_temporary_text).
    const IS_OWNED: bool = false;

    /// Reads the value at `offset`, which has `depth` containers around it.
    #[inline]
    fn read<const REUSE: bool>(
        slot: &mut Slot<'_, Self>,
        reader: &mut DirectReader<'de>,
        offset: usize,
        depth: usize,
    ) -> Option<usize> {
        reader.read_general::<REUSE, _>(slot, PhantomData, offset, depth)
    }

    /// Calls [`read_top_level_item`](entry::read_top_level_item) on a text that does not outlive the call.
    #[inline]
    fn read_temporary_text<const REUSE: bool>(_slot: &mut Slot<'_, Self>, _text: &str) -> Option<usize> {
        None
    }

    /// Reads the member of a set at `offset`.
    #[inline]
    fn read_member<const REUSE: bool>(
        _slot: &mut Slot<'_, Self>,
        _reader: &mut DirectReader<'de>,
        _offset: usize,
    ) -> Option<usize> {
        None
    }
}

/// Reads a new value and assigns it, because the slot has no existing value of the same variant.
///
/// The reusing code of a record can therefore assume that each of its fields has an existing value.
#[inline(never)]
pub fn read_replacement<'de, T: Direct<'de>>(
    slot: &mut Slot<'_, T>,
    reader: &mut DirectReader<'de>,
    offset: usize,
    depth: usize,
) -> Option<usize> {
    let mut new_slot = Slot::new(None);
    let end = T::read::<false>(&mut new_slot, reader, offset, depth)?;
    slot.set::<true>(new_slot.into_new()?);
    Some(end)
}

/// Selects the direct reader if `T` implements [`Direct`], and the general deserializer otherwise.
///
/// An inherent item takes precedence over one of [`GeneralDispatch`], if its bounds are satisfied.
#[derive(Debug)]
pub struct Dispatch<T>(PhantomData<T>);

impl<'de, T: Direct<'de>> Dispatch<T> {
    pub const RECORD_NAMES: Option<&'static [&'static str]> = T::RECORD_NAMES;

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn read<const REUSE: bool>(
        slot: &mut Slot<'_, T>,
        reader: &mut DirectReader<'de>,
        offset: usize,
        depth: usize,
    ) -> Option<usize> {
        T::read::<REUSE>(slot, reader, offset, depth)
    }
}

pub trait GeneralDispatch<T> {
    const RECORD_NAMES: Option<&'static [&'static str]> = None;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read<'de, const REUSE: bool>(
        slot: &mut Slot<'_, T>,
        reader: &mut DirectReader<'de>,
        offset: usize,
        depth: usize,
    ) -> Option<usize>
    where
        T: Deserialize<'de>,
    {
        reader.read_general::<REUSE, _>(slot, PhantomData, offset, depth)
    }
}

impl<T> GeneralDispatch<T> for Dispatch<T> {}

/// Whether `record_names` is a record's, and has no field that would read the enum's attribute `tag`.
#[inline]
pub fn ignores_tag(record_names: Option<&[&str]>, tag: &str) -> bool {
    record_names.is_some_and(|names| !names.contains(&tag))
}

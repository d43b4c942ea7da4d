//! The direct reader's strings, numbers and booleans, and the wrappers around one value.

use std::marker::PhantomData;

use super::{Direct, DirectReader, Slot};
use crate::json::compact::{
    NULL, NUMBER_PREFIX, NUMBER_SET_PREFIX, QUOTED_SUFFIX, STRING_PREFIX, STRING_SET_PREFIX,
};
use crate::json::short_tokens::{parse_float, parse_integer, parse_unsigned, scan_string_len};

/// Reads a string between `prefix` and `suffix`, which include its quotes.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn read_string<const REUSE: bool, const PREFIX_LEN: usize, const SUFFIX_LEN: usize>(
    slot: &mut Slot<'_, String>,
    reader: &mut DirectReader<'_>,
    offset: usize,
    prefix: &[u8; PREFIX_LEN],
    suffix: &[u8; SUFFIX_LEN],
) -> Option<usize> {
    let Some(text) = reader.get_excerpt(offset).match_string(prefix, suffix, scan_string_len) else {
        // Passing `slot` itself would force every slot of the caller into memory.
        let mut buffer = slot.get_existing::<REUSE>().map(std::mem::take).unwrap_or_default();
        let end = read_long_string(&mut buffer, reader, offset, prefix, suffix);
        slot.set::<REUSE>(buffer);
        return end;
    };
    match slot.get_existing::<REUSE>() {
        Some(existing) => text.overwrite(existing),
        None => slot.set::<false>(text.to_owned_string()),
    }
    Some(offset + PREFIX_LEN + text.len() + SUFFIX_LEN)
}

#[inline(never)]
fn read_long_string<const PREFIX_LEN: usize, const SUFFIX_LEN: usize>(
    buffer: &mut String,
    reader: &mut DirectReader<'_>,
    offset: usize,
    prefix: &[u8; PREFIX_LEN],
    suffix: &[u8; SUFFIX_LEN],
) -> Option<usize> {
    if let Some((text, end)) = reader.windows.match_long_string(offset, prefix, suffix) {
        if buffer.capacity() == 0 {
            *buffer = text.to_owned()
        } else {
            text.clone_into(buffer)
        }
        return Some(end);
    }
    let quote_offset = reader.match_literal(offset, prefix)? - 1;
    let (text, end) = reader.get_fallback().general.source.read_string_at(quote_offset)?;
    match text {
        text if buffer.capacity() == 0 => *buffer = text.into_owned(),
        text => (*text).clone_into(buffer),
    }
    reader.match_literal(end - 1, suffix)
}

impl<'de> Direct<'de> for String {
    const SET_PREFIX: Option<&'static [u8; 7]> = Some(STRING_SET_PREFIX);

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read<const REUSE: bool>(
        slot: &mut Slot<'_, Self>,
        reader: &mut DirectReader<'de>,
        offset: usize,
        _depth: usize,
    ) -> Option<usize> {
        read_string::<REUSE, _, _>(slot, reader, offset, STRING_PREFIX, QUOTED_SUFFIX)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_member<const REUSE: bool>(
        slot: &mut Slot<'_, Self>,
        reader: &mut DirectReader<'de>,
        offset: usize,
    ) -> Option<usize> {
        read_string::<REUSE, _, _>(slot, reader, offset, b"\"", b"\"")
    }
}

/// Stores a value that was matched with its length, or else reads it with the general deserializer.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn store_match<'de, const REUSE: bool, T: Direct<'de>>(
    matched: Option<(T, usize)>,
    slot: &mut Slot<'_, T>,
    reader: &mut DirectReader<'de>,
    offset: usize,
    depth: usize,
) -> Option<usize> {
    if let Some((value, len)) = matched {
        slot.set::<REUSE>(value);
        return Some(offset + len);
    }
    let (value, end) = read_unusual(reader, offset, depth)?;
    slot.set::<REUSE>(value);
    Some(end)
}

#[cold]
#[inline(never)]
fn read_unusual<'de, T: Direct<'de>>(
    reader: &mut DirectReader<'de>,
    offset: usize,
    depth: usize,
) -> Option<(T, usize)> {
    let mut slot = Slot::new(None);
    let end = reader.read_general::<false, _>(&mut slot, PhantomData, offset, depth)?;
    Some((slot.into_new()?, end))
}

impl<'de: 'a, 'a> Direct<'de> for &'a str {
    #[inline]
    fn read<const REUSE: bool>(
        slot: &mut Slot<'_, Self>,
        reader: &mut DirectReader<'de>,
        offset: usize,
        depth: usize,
    ) -> Option<usize> {
        let matched = reader.match_string(offset).map(|(text, end)| (text, end - offset));
        store_match::<REUSE, _>(matched, slot, reader, offset, depth)
    }
}

#[cfg(feature = "uuid")]
impl<'de> Direct<'de> for uuid::Uuid {
    #[inline]
    fn read<const REUSE: bool>(
        slot: &mut Slot<'_, Self>,
        reader: &mut DirectReader<'de>,
        offset: usize,
        depth: usize,
    ) -> Option<usize> {
        const LEN: usize = uuid::fmt::Hyphenated::LENGTH;
        let parse = |content: &[u8]| Some((Self::try_parse_ascii(content.get(..LEN)?).ok()?, LEN));
        let matched = reader.get_excerpt(offset).match_token(STRING_PREFIX, QUOTED_SUFFIX, parse);
        store_match::<REUSE, _>(matched, slot, reader, offset, depth)
    }
}

impl<'de> Direct<'de> for bool {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read<const REUSE: bool>(
        slot: &mut Slot<'_, Self>,
        reader: &mut DirectReader<'de>,
        offset: usize,
        depth: usize,
    ) -> Option<usize> {
        store_match::<REUSE, _>(reader.get_excerpt(offset).match_bool(), slot, reader, offset, depth)
    }
}

#[inline(always)]
fn parse_narrow_signed<I: TryFrom<i64>>(content: &[u8]) -> Option<(I, usize)> {
    let (integer, len) = parse_integer(content)?;
    Some((integer.try_into().ok()?, len))
}

#[inline(always)]
fn parse_narrow_unsigned<I: TryFrom<u64>>(content: &[u8]) -> Option<(I, usize)> {
    let (integer, len) = parse_unsigned(content)?;
    Some((integer.try_into().ok()?, len))
}

macro_rules! impl_for_numbers {
    ($parse:ident: $($type:ty)*) => {$(
        impl<'de> Direct<'de> for $type {
            const SET_PREFIX: Option<&'static [u8; 7]> = Some(NUMBER_SET_PREFIX);

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn read<const REUSE: bool>(
                slot: &mut Slot<'_, Self>,
                reader: &mut DirectReader<'de>,
                offset: usize,
                depth: usize,
            ) -> Option<usize> {
                let matched = reader.get_excerpt(offset).match_token(NUMBER_PREFIX, QUOTED_SUFFIX, $parse);
                store_match::<REUSE, _>(matched, slot, reader, offset, depth)
            }

            #[inline]
            fn read_member<const REUSE: bool>(
                slot: &mut Slot<'_, Self>,
                reader: &mut DirectReader<'de>,
                offset: usize,
            ) -> Option<usize> {
                let (number, len) = reader.get_excerpt(offset).match_token(b"\"", b"\"", $parse)?;
                slot.set::<REUSE>(number);
                Some(offset + len)
            }
        }
    )*};
}

impl_for_numbers!(parse_narrow_unsigned: u8 u16 u32 u64 u128 usize);
impl_for_numbers!(parse_narrow_signed: i8 i16 i32 i64 i128 isize);
impl_for_numbers!(parse_float: f32 f64);

impl<'de, T: Direct<'de>> Direct<'de> for Option<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read<const REUSE: bool>(
        slot: &mut Slot<'_, Self>,
        reader: &mut DirectReader<'de>,
        offset: usize,
        depth: usize,
    ) -> Option<usize> {
        if !reader.is_non_null(offset) {
            let matched =
                reader.get_excerpt(offset).as_bytes().starts_with(NULL).then_some((None, NULL.len()));
            return store_match::<REUSE, _>(matched, slot, reader, offset, depth);
        }
        let mut inner = Slot::new(slot.get_existing::<REUSE>().and_then(Option::as_mut));
        let end = T::read::<REUSE>(&mut inner, reader, offset, depth)?;
        if let Some(value) = inner.into_new() {
            slot.set::<REUSE>(Some(value));
        }
        Some(end)
    }
}

impl<'de, T: Direct<'de>> Direct<'de> for Box<T> {
    const RECORD_NAMES: Option<&'static [&'static str]> = T::RECORD_NAMES;

    #[inline]
    fn read<const REUSE: bool>(
        slot: &mut Slot<'_, Self>,
        reader: &mut DirectReader<'de>,
        offset: usize,
        depth: usize,
    ) -> Option<usize> {
        let mut inner = Slot::new(slot.get_existing::<REUSE>().map(Box::as_mut));
        let end = T::read::<REUSE>(&mut inner, reader, offset, depth)?;
        if let Some(value) = inner.into_new() {
            slot.set::<REUSE>(Box::new(value));
        }
        Some(end)
    }
}

//! The state of one direct read, and its fallback to the general deserializer.

use std::fmt;

use serde::de::DeserializeSeed;

use super::Slot;
use crate::de::value_deserializer::{DeserializerState, ValueDeserializer};
use crate::json::compact::{MAP_PREFIX, NUMBER_PREFIX, QUOTED_SUFFIX, STRING_PREFIX};
use crate::json::framing;
use crate::json::reader::Reader;
use crate::json::short_tokens::parse_integer;
use crate::json::window::{Excerpt, Window, Windows};
use crate::value::duplicates::Fingerprints;
use crate::value::limits::DEPTH;
use crate::value::source::Source;

pub struct DirectReader<'de> {
    pub(super) windows: Windows<'de>,
    /// Created on first use, because most items do not need it.
    fallback: Option<Fallback<'de>>,
    /// The number of unknown attributes in the last record that closed.
    pub(super) last_unknown_count: usize,
}

/// The state for the values that the direct reader does not read itself.
pub(super) struct Fallback<'de> {
    pub general: DeserializerState<Reader<'de>>,
    /// The fingerprints of the unknown names in all open records.
    pub unknown_names: Fingerprints,
}

impl fmt::Debug for DirectReader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DirectReader").finish_non_exhaustive()
    }
}

impl<'de> DirectReader<'de> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(text: &'de str) -> Self {
        DirectReader { windows: Windows::new(text), fallback: None, last_unknown_count: 0 }
    }

    #[inline]
    pub(super) fn get_fallback(&mut self) -> &mut Fallback<'de> {
        self.fallback.get_or_insert_with(|| Fallback {
            general: DeserializerState::new(Reader::for_item(self.windows.text().into())),
            unknown_names: Fingerprints::default(),
        })
    }

    /// Whether no `Deserialize` implementation has discarded an error that must fail the whole read.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn is_valid(&mut self) -> bool {
        self.fallback.as_mut().is_none_or(|Fallback { general, .. }| {
            general.source.check_fatal_error().is_ok() && general.buffered_numbers.check().is_ok()
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get_window(&self, offset: usize) -> &Window {
        self.windows.get_window(offset)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn get_excerpt(&self, offset: usize) -> Excerpt<'_> {
        self.windows.get_excerpt(offset)
    }

    /// Returns the offset after `literal`, if it is at `offset`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn match_literal(&self, offset: usize, literal: &[u8]) -> Option<usize> {
        self.windows.text().as_bytes().get(offset..)?.starts_with(literal).then_some(offset + literal.len())
    }

    /// Returns the general deserializer's state, positioned at `offset`.
    #[inline(never)]
    fn seek_general(&mut self, offset: usize) -> &mut DeserializerState<Reader<'de>> {
        let general = &mut self.get_fallback().general;
        general.source.seek(offset);
        general
    }

    /// Reads the value at `offset` with the general deserializer.
    #[inline(never)]
    pub fn read_general<const REUSE: bool, S: DeserializeSeed<'de>>(
        &mut self,
        slot: &mut Slot<'_, S::Value>,
        seed: S,
        offset: usize,
        depth: usize,
    ) -> Option<usize> {
        // The caller of the direct reader reads a whole item itself. It also starts again if the text
        // contains whitespace, so reading this value would be wasted.
        if depth == 0 || self.match_literal(offset, b"{").is_none() {
            return None;
        }
        let state = self.seek_general(offset);
        slot.set::<REUSE>(seed.deserialize(ValueDeserializer { state, depth }).ok()?);
        Some(state.source.offset())
    }

    /// Skips the value at `offset`, and validates it as the general deserializer does.
    #[inline(never)]
    pub fn skip_value(&mut self, offset: usize, depth: usize) -> Option<usize> {
        let source = &mut self.seek_general(offset).source;
        source.skip(depth).ok()?;
        Some(source.offset())
    }

    /// Skips a computed key that is a string with no escape, or an integer.
    #[inline]
    pub fn skip_key(&self, offset: usize) -> Option<usize> {
        if let Some((_, end)) = self.match_string(offset) {
            return Some(end);
        }
        let (_, len) = self.get_excerpt(offset).match_token(NUMBER_PREFIX, QUOTED_SUFFIX, parse_integer)?;
        Some(offset + len)
    }

    /// Whether the value at `offset` certainly is not `NULL`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_non_null(&self, offset: usize) -> bool {
        self.get_excerpt(offset).is_non_null()
    }

    /// Matches an `S` with no escape, and returns its text and the offset after it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn match_string(&self, offset: usize) -> Option<(&'de str, usize)> {
        self.match_quoted_text(offset, STRING_PREFIX, QUOTED_SUFFIX)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn match_quoted_text<const PREFIX_LEN: usize, const SUFFIX_LEN: usize>(
        &self,
        offset: usize,
        prefix: &[u8; PREFIX_LEN],
        suffix: &[u8; SUFFIX_LEN],
    ) -> Option<(&'de str, usize)> {
        match self.windows.match_short_string(offset, prefix, suffix) {
            None => self.match_long_quoted_text(offset, prefix, suffix),
            found => found,
        }
    }

    #[inline(never)]
    fn match_long_quoted_text<const PREFIX_LEN: usize, const SUFFIX_LEN: usize>(
        &self,
        offset: usize,
        prefix: &[u8; PREFIX_LEN],
        suffix: &[u8; SUFFIX_LEN],
    ) -> Option<(&'de str, usize)> {
        self.windows.match_long_string(offset, prefix, suffix)
    }

    /// Returns the offset after the value at `offset`, if it is an `S` that equals one of `values`.
    #[inline]
    pub fn match_tag(&self, offset: usize, values: &[&str]) -> Option<usize> {
        let (text, end) = self.match_string(offset)?;
        values.contains(&text).then_some(end)
    }

    /// Matches a name with no escape and its colon, and returns the name and the offset of its value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn match_name(&self, offset: usize) -> Option<(&'de str, usize)> {
        self.match_quoted_text(offset, b"\"", b"\":")
    }

    /// Returns the offset of the bracket that ends `prefix`, if a container can open at this `depth`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn open_container(&self, offset: usize, depth: usize, prefix: &[u8]) -> Option<usize> {
        if depth > DEPTH {
            return None;
        }
        Some(self.match_literal(offset, prefix)? - 1)
    }

    /// Returns the offset of the opening brace of the map or item at `offset`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn open_map(&self, offset: usize, depth: usize) -> Option<usize> {
        if depth == 0 {
            self.open_container(offset, 0, b"{")
        } else {
            self.open_container(offset, depth, MAP_PREFIX)
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn close_map(&self, offset: usize, depth: usize) -> Option<usize> {
        if depth == 0 { self.match_literal(offset, b"}") } else { self.match_literal(offset, b"}}") }
    }

    /// Returns the first name of the map at `offset`, and the offset of that attribute's value.
    #[inline]
    pub fn open_variant(&self, offset: usize, depth: usize) -> Option<(&'de str, usize)> {
        self.match_name(self.open_map(offset, depth)? + 1)
    }

    /// Returns the string attribute `name` of the map at `offset`. It does not validate the text before it.
    #[inline]
    pub fn find_tag(&self, offset: usize, depth: usize, name: &str) -> Option<&'de str> {
        let brace_offset = self.open_map(offset, depth)?;
        let map_text = self.windows.text().as_bytes().get(brace_offset..)?;
        let value_offset = brace_offset + framing::find_member(map_text, name.as_bytes())?;
        Some(self.match_string(value_offset)?.0)
    }
}

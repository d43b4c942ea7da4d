//! The direct reader of an untyped item.

use std::marker::PhantomData;

use serde::{Deserialize, Deserializer};

use super::collections::read_entries;
use super::entry::read_top_level_item;
use super::scalars::read_string;
use super::{Direct, DirectReader, Slot};
use crate::json::compact::{LIST_PREFIX, NUMBER_PREFIX, QUOTED_SUFFIX, STRING_PREFIX};
use crate::json::short_tokens::parse_number;
use crate::value::Value;
use crate::value::item::Item;
use crate::value::limits::VALUES;

/// A value takes at least three bytes, as in `"",`, so the text before this offset is within the limit
/// on values. The general deserializer counts those of a longer item.
const MAX_OFFSET: usize = 3 * VALUES;

/// A `Value` at the top level. Only a map is read directly.
pub struct TopLevelValue(pub Value);

impl<'de> Deserialize<'de> for TopLevelValue {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer).map(TopLevelValue)
    }
}

impl<'de> Direct<'de> for TopLevelValue {
    const IS_OWNED: bool = true;

    fn read<const REUSE: bool>(
        slot: &mut Slot<'_, Self>,
        reader: &mut DirectReader<'de>,
        offset: usize,
        depth: usize,
    ) -> Option<usize> {
        let (item, end) = read_map(reader, offset, depth)?;
        slot.set::<REUSE>(TopLevelValue(Value::M(item)));
        Some(end)
    }

    fn read_temporary_text<const REUSE: bool>(slot: &mut Slot<'_, Self>, text: &str) -> Option<usize> {
        read_top_level_item::<Self, REUSE>(slot, text)
    }
}

fn read_map(reader: &mut DirectReader<'_>, offset: usize, depth: usize) -> Option<(Item, usize)> {
    let mut item = Item::new();
    let end = read_entries(reader, reader.open_map(offset, depth)?, |reader, offset| {
        let mut name = Slot::new(None);
        let value_offset = read_string::<false, _, _>(&mut name, reader, offset, b"\"", b"\":")?;
        let name = name.into_new()?;
        let (value, end) = read_value(reader, value_offset, depth + 1)?;
        item.insert_new(name, value).ok().map(|()| end)
    })?;
    Some((item, reader.close_map(end, depth)?))
}

fn read_list(reader: &mut DirectReader<'_>, offset: usize, depth: usize) -> Option<(Vec<Value>, usize)> {
    let mut list = Vec::new();
    let end = read_entries(reader, reader.open_container(offset, depth, LIST_PREFIX)?, |reader, offset| {
        let (value, end) = read_value(reader, offset, depth + 1)?;
        list.push(value);
        Some(end)
    })?;
    Some((list, reader.match_literal(end, b"]}")?))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn read_value(reader: &mut DirectReader<'_>, offset: usize, depth: usize) -> Option<(Value, usize)> {
    let excerpt = reader.get_excerpt(offset);
    let (value, end) = match excerpt.as_bytes() {
        [_, _, b'S', b'"', ..] => {
            let mut text = Slot::new(None);
            let end = read_string::<false, _, _>(&mut text, reader, offset, STRING_PREFIX, QUOTED_SUFFIX);
            (Value::S(text.into_new()?), end?)
        }
        [_, _, b'N', ..]
            if let Some((number, len)) = excerpt.match_token(NUMBER_PREFIX, QUOTED_SUFFIX, parse_number) =>
        {
            (Value::N(number), offset + len)
        }
        [_, _, b'B', ..] if let Some((flag, len)) = excerpt.match_bool() => (Value::Bool(flag), offset + len),
        [_, _, b'M', ..] => read_map(reader, offset, depth).map(|(map, end)| (Value::M(map), end))?,
        [_, _, b'L', ..] => read_list(reader, offset, depth).map(|(list, end)| (Value::L(list), end))?,
        _ => {
            let mut value = Slot::new(None);
            let end = reader.read_general::<false, _>(&mut value, PhantomData, offset, depth)?;
            (value.into_new()?, end)
        }
    };
    (end <= MAX_OFFSET).then_some((value, end))
}

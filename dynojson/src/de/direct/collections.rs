//! The direct reader's lists, sets and maps.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;

use smallvec::SmallVec;

use super::scalars::read_string;
use super::{Direct, DirectReader, Slot};
use crate::json::compact::LIST_PREFIX;

/// The entries of a collection are collected first, so that it is built once, at its final size.
type Buffer<T> = SmallVec<T, 8>;

/// Larger elements of a list are not collected in a `Buffer`, which would take too much of the stack.
const MAX_BUFFERED_ELEMENT_BYTES: usize = 512;

/// Calls `read_entry` for each entry after the bracket at `offset`, and returns the offset after the last.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn read_entries<'de>(
    reader: &mut DirectReader<'de>,
    mut offset: usize,
    mut read_entry: impl FnMut(&mut DirectReader<'de>, usize) -> Option<usize>,
) -> Option<usize> {
    let text = reader.windows.text().as_bytes();
    if matches!(text.get(offset + 1)?, b']' | b'}') {
        return Some(offset + 1);
    }
    loop {
        offset = read_entry(reader, offset + 1)?;
        if text.get(offset) != Some(&b',') {
            return Some(offset);
        }
    }
}

/// An open list or set.
#[derive(Clone, Copy)]
struct Sequence {
    bracket_offset: usize,
    is_set: bool,
    depth: usize,
}

impl Sequence {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open<'de, T: Direct<'de>>(
        reader: &DirectReader<'de>,
        offset: usize,
        depth: usize,
    ) -> Option<Sequence> {
        Some(match reader.open_container(offset, depth, LIST_PREFIX) {
            Some(bracket_offset) => Sequence { bracket_offset, is_set: false, depth },
            None => Sequence {
                bracket_offset: reader.open_container(offset, depth, T::SET_PREFIX?)?,
                is_set: true,
                depth,
            },
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_element<'de, const REUSE: bool, T: Direct<'de>>(
        self,
        slot: &mut Slot<'_, T>,
        reader: &mut DirectReader<'de>,
        offset: usize,
    ) -> Option<usize> {
        if T::SET_PREFIX.is_some() && self.is_set {
            T::read_member::<REUSE>(slot, reader, offset)
        } else {
            T::read::<REUSE>(slot, reader, offset, self.depth + 1)
        }
    }
}

impl<'de, T: Direct<'de>> Direct<'de> for Vec<T> {
    fn read<const REUSE: bool>(
        slot: &mut Slot<'_, Self>,
        reader: &mut DirectReader<'de>,
        offset: usize,
        depth: usize,
    ) -> Option<usize> {
        let Some(sequence) = Sequence::open::<T>(reader, offset, depth) else {
            return reader.read_general::<REUSE, _>(slot, PhantomData, offset, depth);
        };
        if const { !REUSE && size_of::<T>() <= MAX_BUFFERED_ELEMENT_BYTES } {
            let mut elements = Buffer::new();
            let end = read_members::<false, T>(std::iter::empty(), &mut elements, reader, sequence)?;
            slot.set::<false>(elements.into_vec());
            return Some(end);
        }
        let mut new_list = Vec::new();
        let is_reused = slot.get_existing::<REUSE>().is_some();
        let list = slot.get_existing::<REUSE>().unwrap_or(&mut new_list);
        let mut len = 0;
        let end = read_entries(reader, sequence.bracket_offset, |reader, offset| {
            let mut element = Slot::new(if REUSE { list.get_mut(len) } else { None });
            let end = sequence.read_element::<REUSE, T>(&mut element, reader, offset)?;
            if let Some(element) = element.into_new() {
                list.push(element);
            }
            len += 1;
            Some(end)
        })?;
        if is_reused {
            list.truncate(len);
        } else {
            slot.set::<false>(new_list);
        }
        reader.match_literal(end, b"]}")
    }
}

/// Reads the members of a set or a list. Each overwrites the next of `old_members`, while there is one.
#[inline]
fn read_members<'de, const REUSE: bool, T: Direct<'de>>(
    mut old_members: impl Iterator<Item = T>,
    members: &mut Buffer<T>,
    reader: &mut DirectReader<'de>,
    sequence: Sequence,
) -> Option<usize> {
    let end = read_entries(reader, sequence.bracket_offset, |reader, offset| {
        let mut old_member = if REUSE { old_members.next() } else { None };
        let mut slot = Slot::new(old_member.as_mut());
        let end = sequence.read_element::<REUSE, T>(&mut slot, reader, offset)?;
        members.push(slot.into_new().or(old_member)?);
        Some(end)
    })?;
    reader.match_literal(end, b"]}")
}

impl<'de, T: Direct<'de> + Ord> Direct<'de> for BTreeSet<T> {
    fn read<const REUSE: bool>(
        slot: &mut Slot<'_, Self>,
        reader: &mut DirectReader<'de>,
        offset: usize,
        depth: usize,
    ) -> Option<usize> {
        let Some(sequence) = Sequence::open::<T>(reader, offset, depth) else {
            return reader.read_general::<REUSE, _>(slot, PhantomData, offset, depth);
        };
        let old_set = slot.get_existing::<REUSE>().map(std::mem::take).unwrap_or_default();
        let mut members = Buffer::new();
        let end = read_members::<REUSE, T>(old_set.into_iter(), &mut members, reader, sequence)?;
        let member_count = members.len();
        let set: Self = build_tree(members);
        // Serde keeps the first of equal members, and a bulk build does not.
        if set.len() != member_count {
            return None;
        }
        slot.set::<REUSE>(set);
        Some(end)
    }
}

/// Inserts few entries one at a time, and sorts many first.
#[inline]
fn build_tree<T, Tree: Default + Extend<T> + FromIterator<T>>(entries: Buffer<T>) -> Tree {
    if entries.spilled() {
        return entries.into_vec().into_iter().collect();
    }
    let mut tree = Tree::default();
    tree.extend(entries);
    tree
}

impl<'de, T: Direct<'de> + Eq + Hash, H: BuildHasher + Default> Direct<'de> for HashSet<T, H> {
    fn read<const REUSE: bool>(
        slot: &mut Slot<'_, Self>,
        reader: &mut DirectReader<'de>,
        offset: usize,
        depth: usize,
    ) -> Option<usize> {
        let Some(sequence) = Sequence::open::<T>(reader, offset, depth) else {
            return reader.read_general::<REUSE, _>(slot, PhantomData, offset, depth);
        };
        let mut set = slot.get_existing::<REUSE>().map(std::mem::take).unwrap_or_default();
        let mut members = Buffer::new();
        let end = read_members::<REUSE, T>(set.drain(), &mut members, reader, sequence)?;
        set.extend(members);
        slot.set::<REUSE>(set);
        Some(end)
    }
}

/// Reads the entries of a map. Each overwrites the next of `old_entries`, while there is one.
#[inline]
fn read_map_entries<'de, const REUSE: bool, T: Direct<'de>>(
    mut old_entries: impl Iterator<Item = (String, T)>,
    entries: &mut Buffer<(String, T)>,
    reader: &mut DirectReader<'de>,
    offset: usize,
    depth: usize,
) -> Option<usize> {
    let bracket_offset = reader.open_map(offset, depth)?;
    let end = read_entries(reader, bracket_offset, |reader, offset| {
        let (mut old_name, mut old_value) = if REUSE { old_entries.next().unzip() } else { (None, None) };
        let mut name = Slot::new(old_name.as_mut());
        let value_offset = read_string::<REUSE, _, _>(&mut name, reader, offset, b"\"", b"\":")?;
        let mut value = Slot::new(old_value.as_mut());
        let end = T::read::<REUSE>(&mut value, reader, value_offset, depth + 1)?;
        entries.push((name.into_new().or(old_name)?, value.into_new().or(old_value)?));
        Some(end)
    })?;
    reader.close_map(end, depth)
}

impl<'de, T: Direct<'de>> Direct<'de> for BTreeMap<String, T> {
    fn read<const REUSE: bool>(
        slot: &mut Slot<'_, Self>,
        reader: &mut DirectReader<'de>,
        offset: usize,
        depth: usize,
    ) -> Option<usize> {
        let old_map = slot.get_existing::<REUSE>().map(std::mem::take).unwrap_or_default();
        let mut entries = Buffer::new();
        let end = read_map_entries::<REUSE, T>(old_map.into_iter(), &mut entries, reader, offset, depth)?;
        let entry_count = entries.len();
        let map: Self = build_tree(entries);
        if map.len() != entry_count {
            return None;
        }
        slot.set::<REUSE>(map);
        Some(end)
    }
}

impl<'de, T: Direct<'de>, H: BuildHasher + Default> Direct<'de> for HashMap<String, T, H> {
    fn read<const REUSE: bool>(
        slot: &mut Slot<'_, Self>,
        reader: &mut DirectReader<'de>,
        offset: usize,
        depth: usize,
    ) -> Option<usize> {
        let mut map = slot.get_existing::<REUSE>().map(std::mem::take).unwrap_or_default();
        let mut entries = Buffer::new();
        let end = read_map_entries::<REUSE, T>(map.drain(), &mut entries, reader, offset, depth)?;
        let entry_count = entries.len();
        map.extend(entries);
        if map.len() != entry_count {
            return None;
        }
        slot.set::<REUSE>(map);
        Some(end)
    }
}

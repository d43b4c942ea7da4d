//! Restores the sets and binary values of an item that was edited as plain JSON, which cannot express them.
//!
//! Each value is matched with its *counterparts*: the same value in earlier versions of the item, newest first.
//! An array or a string takes the type of the first counterpart that is also an array or a string in plain
//! JSON. Older versions cover a value that was deleted and then restored.

use std::collections::{HashMap, VecDeque};

use crate::json::base64;
use crate::{Error, ErrorKind, Item, Result, Tag, Value};

/// Bounds the work for one edit.
const MAX_VERSIONS: usize = 8;

/// Parses the DynamoDB JSON in `versions`, which the server wrote in earlier responses.
pub fn parse_versions(versions: &[String]) -> Vec<Item> {
    versions.iter().take(MAX_VERSIONS).filter_map(|text| crate::from_str(text).ok()).collect()
}

/// Returns whether `item` has at least half of the attributes of `previous`.
pub fn is_related(item: &Item, previous: Option<&Item>) -> bool {
    previous.is_some_and(|previous| {
        2 * previous.keys().filter(|name| item.contains_key(name)).count() >= previous.len()
    })
}

/// Returns the number of sets and binary values in `value`, including itself.
pub fn count_stored_types(value: &Value) -> usize {
    match value {
        Value::M(map) => map.values().map(count_stored_types).sum(),
        Value::L(list) => list.iter().map(count_stored_types).sum(),
        _ => usize::from(value.is_set() || value.tag() == Tag::B),
    }
}

pub fn restore_types(item: &mut Item, versions: &[Item]) -> Result<()> {
    restore_map(item, &Vec::from_iter(versions))
}

/// Converts `elements` to a set of the first one's type. The serializer rejects duplicates and an empty set.
pub fn convert_to_set(elements: &[Value]) -> Result<Value> {
    fn collect_members<T>(elements: &[Value], get_member: fn(&Value) -> Option<T>) -> Result<Vec<T>> {
        let convert_element = |(index, element): (usize, &Value)| {
            get_member(element).ok_or_else(|| {
                let expected = format!("{} in this set", elements[0].tag());
                Error::mismatch(expected, element.tag()).with_kind(ErrorKind::Set).within_index(index)
            })
        };
        elements.iter().enumerate().map(convert_element).collect()
    }
    match elements.first().map_or(Tag::S, Value::tag) {
        Tag::S => collect_members(elements, |value| value.as_str().map(str::to_owned)).map(Value::Ss),
        Tag::N => collect_members(elements, Value::as_number).map(Value::Ns),
        Tag::B => collect_members(elements, |value| value.as_bytes().map(<[u8]>::to_vec)).map(Value::Bs),
        other => Err(Error::mismatch("a string, number or binary in a set", other).within_index(0)),
    }
}

fn restore_value(value: &mut Value, counterparts: &[&Value]) -> Result<()> {
    if counterparts.iter().all(|counterpart| count_stored_types(counterpart) == 0) {
        return Ok(());
    }
    let find_tag = |tags: &[Tag]| counterparts.iter().map(|other| other.tag()).find(|tag| tags.contains(tag));
    match value {
        Value::S(_) if find_tag(&[Tag::S, Tag::B]) == Some(Tag::B) => decode_binary(value)?,
        Value::M(map) => {
            restore_map(map, &Vec::from_iter(counterparts.iter().filter_map(|other| other.as_map())))?
        }
        Value::L(list) => match find_tag(&[Tag::L, Tag::Ss, Tag::Ns, Tag::Bs]) {
            Some(Tag::L) | None => {
                restore_list(list, &Vec::from_iter(counterparts.iter().filter_map(|other| other.as_list())))?;
            }
            Some(set_tag) => {
                for (index, member) in list.iter_mut().enumerate().filter(|_| set_tag == Tag::Bs) {
                    decode_binary(member).map_err(|error| error.within_index(index))?;
                }
                *value = convert_to_set(list)?;
            }
        },
        _ => {}
    }
    Ok(())
}

fn decode_binary(value: &mut Value) -> Result<()> {
    if let Value::S(text) = value {
        *value = Value::B(base64::decode(text)?);
    }
    Ok(())
}

/// An attribute's counterpart has the same name. If it was renamed, it has the same plain JSON instead.
fn restore_map(map: &mut Item, old_maps: &[&Item]) -> Result<()> {
    let index_removed_values = |old_map: &&'_ Item| -> HashMap<String, String> {
        let removed = old_map.iter().filter(|(name, _)| !map.contains_key(name));
        removed.map(|(name, value)| (value.to_plain_json(), name.clone())).collect()
    };
    let removed_names: Vec<_> = old_maps.iter().map(index_removed_values).collect();
    for (name, value) in map.iter_mut() {
        let mut counterparts = Vec::new();
        for (old_map, removed_names) in old_maps.iter().zip(&removed_names) {
            counterparts.extend(
                old_map.get(name).or_else(|| old_map.get(removed_names.get(&value.to_plain_json())?)),
            );
        }
        restore_value(value, &counterparts).map_err(|error| error.within(name))?;
    }
    Ok(())
}

/// A new element has no counterpart. It follows the first element, if all elements have the same type.
fn restore_list(list: &mut [Value], old_lists: &[&[Value]]) -> Result<()> {
    let texts: Vec<_> = list.iter().map(Value::to_plain_json).collect();
    let alignments: Vec<_> = old_lists.iter().map(|old_list| align_elements(&texts, old_list)).collect();
    let templates = old_lists.iter().filter_map(|old_list| {
        old_list.first().filter(|first| old_list.iter().all(|other| other.tag() == first.tag()))
    });
    let templates: Vec<_> = templates.filter(|template| count_stored_types(template) > 0).collect();
    for (index, element) in list.iter_mut().enumerate() {
        let mut counterparts: Vec<_> = alignments.iter().filter_map(|alignment| alignment[index]).collect();
        if counterparts.is_empty() {
            counterparts.extend(&templates);
        }
        restore_value(element, &counterparts).map_err(|error| error.within_index(index))?;
    }
    Ok(())
}

/// Returns the counterpart in `old_list` of each element, whose plain JSON is in `texts`.
///
/// Equal elements are paired first, so that an insertion or a move shifts no types. The remaining elements
/// were edited, and are paired in order.
fn align_elements<'a>(texts: &[String], old_list: &'a [Value]) -> Vec<Option<&'a Value>> {
    let mut old_indexes_by_text: HashMap<String, VecDeque<usize>> = HashMap::new();
    for (index, old_element) in old_list.iter().enumerate() {
        old_indexes_by_text.entry(old_element.to_plain_json()).or_default().push_back(index);
    }
    let mut unpaired: Vec<_> = old_list.iter().map(Some).collect();
    let pair_equal_element = |text: &String| {
        let old_indexes = old_indexes_by_text.get_mut(text)?;
        // The last index stays, for an element that was duplicated.
        let old_index = if old_indexes.len() > 1 { old_indexes.pop_front()? } else { old_indexes[0] };
        unpaired[old_index] = None;
        Some(&old_list[old_index])
    };
    let equal_elements: Vec<_> = texts.iter().map(pair_equal_element).collect();
    let mut remaining_elements = unpaired.into_iter().flatten();
    equal_elements.into_iter().map(|element| element.or_else(|| remaining_elements.next())).collect()
}

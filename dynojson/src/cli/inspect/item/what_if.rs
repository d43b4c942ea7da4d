//! Measures an item with the user's what-if changes, and generates the Rust type that stores it that way.

use std::cmp::Reverse;

use serde::Serialize;

use super::changes::Change;
use super::sizes::ItemSize;
use super::{Format, pretty, write_dynamodb_json};
use crate::cli::infer::{Annotation, format_dyno_attribute, infer_item_type};
use crate::cli::size::short_names::looks_like_index_key;
use crate::limits::DEPTH;
use crate::{Error, ErrorKind, Item, Result};

/// Each change takes several passes over its attribute.
const MAX_CHANGES: usize = 200;

#[derive(Serialize)]
pub struct WhatIf {
    size: ItemSize,
    saved_bytes: isize,
    /// The changed item.
    dynamodb: String,
    /// One for each change of the request, in the same order.
    effects: Vec<Effect>,
}

#[derive(Default, Serialize)]
struct Effect {
    path: String,
    /// The size of all occurrences of the attribute, with their names.
    bytes_before: usize,
    /// Includes the changes to nested attributes, but not the compression of a parent.
    bytes_after: usize,
    /// The `#[dyno]` line, and the field if the inferred type has one. It is empty if no option applies.
    code: String,
    /// The reasons why options were not applied.
    errors: Vec<String>,
    notes: Vec<&'static str>,
}

/// Returns the effect of `requested_changes` on `item`, whose size is `size`, and the source of its type.
pub fn evaluate_changes(
    mut item: Item,
    size: &ItemSize,
    requested_changes: &[Change],
    key_names: &[String],
) -> Result<(WhatIf, String)> {
    if requested_changes.len() > MAX_CHANGES
        || requested_changes.iter().any(|change| change.path.len() > DEPTH + 1)
    {
        let message =
            format!("what-if is limited to {MAX_CHANGES} attributes, {DEPTH} levels deep; remove a change");
        return Err(Error::new(ErrorKind::TooLarge, message));
    }
    let mut changes = Vec::new();
    let mut effects = Vec::new();
    for requested_change in requested_changes {
        let mut change = requested_change.clone();
        effects.push(check_change(&mut change, &item, &changes, key_names));
        changes.push(change);
    }
    for (change, effect) in changes.iter_mut().zip(&mut effects).filter(|(change, _)| change.set) {
        if let Err(error) = change.apply_set(&mut item) {
            effect.errors.push(format!("cannot store a set: {}", error.message()));
            change.set = false;
        }
    }

    // A rename and compression do not change a field's type, so it is inferred before them.
    let annotations = changes
        .iter()
        .enumerate()
        .map(|(id, change)| (&change.path[..], Annotation { id, arguments: change.list_arguments() }));
    let mut module = infer_item_type(item.clone(), annotations);

    // Nested attributes come first, because a parent's change makes their paths invalid.
    let mut indexes = Vec::from_iter(0..changes.len());
    indexes.sort_by_key(|&index| Reverse(changes[index].path.len()));
    for index in indexes {
        let change = &changes[index];
        let effect = &mut effects[index];
        if change.compress {
            apply_compression(change, &changes, &mut item, effect);
        }
        effect.bytes_after =
            change.measure_occurrences(&item, change.rename.as_deref().unwrap_or(change.get_name()));
        change.apply_rename(&mut item)?;
        describe_code(change, module.annotated_fields.remove(&index), effect);
    }

    let changed_size = ItemSize::new(&crate::measure(&item)?);
    let what_if = WhatIf {
        saved_bytes: size.bytes as isize - changed_size.bytes as isize,
        size: changed_size,
        dynamodb: pretty::format_item(&write_dynamodb_json(&item)?, Format::DynamoDb),
        effects,
    };
    Ok((what_if, module.source))
}

/// Removes the options of `change` that cannot apply to the unchanged `item`, and records why.
fn check_change(
    change: &mut Change,
    item: &Item,
    earlier_changes: &[Change],
    key_names: &[String],
) -> Effect {
    let mut effect = Effect {
        path: change.to_pattern().to_string(),
        bytes_before: change.measure_occurrences(item, change.get_name()),
        ..Effect::default()
    };
    if effect.bytes_before == 0 {
        effect.errors.push("the item has no such attribute; restore it, or remove this change".to_owned());
        *change =
            Change { path: std::mem::take(&mut change.path), rename: None, set: false, compress: false };
    }
    change.rename = change.rename.take().filter(|new_name| new_name != change.get_name());
    if let Err(error) = change.check_rename(item, earlier_changes) {
        effect.errors.push(format!("cannot rename: {}", error.message()));
        change.rename = None;
    }
    if let [name] = &change.path[..]
        && (key_names.contains(name)
            || looks_like_index_key(name)
            || ["pk", "sk"].iter().any(|key_name| name.eq_ignore_ascii_case(key_name)))
    {
        effect.notes.push("This looks like a key. An existing table's keys cannot be renamed or compressed.");
    }
    effect
}

fn apply_compression(change: &Change, changes: &[Change], item: &mut Item, effect: &mut Effect) {
    let is_compressed_parent = |other: &&Change| {
        other.compress && other.path.len() < change.path.len() && change.path.starts_with(&other.path)
    };
    let uncompressed_bytes = change.measure_occurrences(item, "");
    match change.apply_compression(item, changes.iter().filter(is_compressed_parent).count()) {
        Err(error) => effect.errors.push(format!("cannot compress: {}", error.message())),
        Ok(()) if change.measure_occurrences(item, "") == uncompressed_bytes => {
            effect.notes.push("Compression would not make this value smaller, so it is stored as it is.");
        }
        Ok(()) => {}
    }
}

/// `field_source` is the field of `change` in the inferred type.
fn describe_code(change: &Change, field_source: Option<String>, effect: &mut Effect) {
    let mut arguments = change.list_arguments();
    if change.set {
        arguments.insert(0, "set".to_owned());
    }
    if arguments.is_empty() {
        return;
    }
    effect.code = field_source.unwrap_or_else(|| {
        effect
            .notes
            .push("The inferred type has no field for this attribute. Add the line to your own type.");
        format_dyno_attribute(&arguments)
    });
}

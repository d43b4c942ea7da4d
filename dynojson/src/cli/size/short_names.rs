//! Proposes short attribute names, using the same algorithm as `#[dyno(shorten)]`.

use std::collections::{BTreeSet, HashSet};

use super::attributes::AttributeTree;
use crate::Item;
use crate::convert::{Pattern, Rules};

/// Returns renames for the attributes of `item`, except the top-level ones in `excluded_names`.
pub fn propose_renames(item: &AttributeTree, excluded_names: &BTreeSet<String>) -> crate::Result<Rules> {
    let mut rules = Rules::new();
    let is_excluded = |name: &str| excluded_names.contains(name) || looks_like_index_key(name);
    add_renames(item, &Pattern::default(), &is_excluded, &mut rules)?;
    Ok(rules)
}

/// Adds renames for all descendants of `map`. `is_excluded` applies only to its direct children.
fn add_renames(
    map: &AttributeTree,
    map_path: &Pattern,
    is_excluded: &dyn Fn(&str) -> bool,
    rules: &mut Rules,
) -> crate::Result<()> {
    let mut used_names: HashSet<String> = map.fields.keys().map(|name| name.to_string()).collect();
    for (name, child) in map.iter_children() {
        let path = map_path.join(name);
        if let Some(name) = name
            && !is_excluded(name)
            && let Some(short_name) = find_unused_short_name(name, &used_names)
        {
            rules.rename(&path, &short_name)?;
            used_names.insert(short_name);
        }
        add_renames(child, &path, &looks_like_dynamic_key, rules)?;
    }
    Ok(())
}

/// Returns `shorten(name)`, with a digit appended if it is in `used_names`, unless that saves no bytes.
fn find_unused_short_name(name: &str, used_names: &HashSet<String>) -> Option<String> {
    let base_name = crate::shorten(name);
    let numbered_names = (2..10).map(|digit| format!("{base_name}{digit}"));
    let mut candidates = std::iter::once(base_name.clone()).chain(numbered_names);
    candidates.find(|candidate| candidate.len() < name.len() && !used_names.contains(candidate))
}

/// Matches names such as `GSI1PK`. The key attributes of an existing index cannot be renamed.
pub fn looks_like_index_key(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.starts_with("gsi") || name.starts_with("lsi")
}

/// Matches map keys that are probably IDs, dates or addresses rather than field names.
pub fn looks_like_dynamic_key(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_digit())
        || name.contains(['@', '#', '/', ':'])
        || name.bytes().filter(u8::is_ascii_digit).count() > 3
}

/// Returns a key map with the path and new name of each attribute of `item` that `rules` renames.
pub fn build_key_map(item: &AttributeTree, rules: &Rules) -> Item {
    let mut key_map = Item::new();
    add_key_map_entries(item, &Pattern::default(), rules, &mut key_map);
    key_map
}

fn add_key_map_entries(map: &AttributeTree, map_path: &Pattern, rules: &Rules, key_map: &mut Item) {
    for (name, child) in map.iter_children() {
        // No rule has an empty name, so looking one up returns the wildcard rules.
        let Some(child_rules) = rules.get(name.unwrap_or("")) else { continue };
        let path = map_path.join(name);
        if let Some(short_name) = child_rules.new_name() {
            key_map.insert(path.to_string(), short_name);
        }
        add_key_map_entries(child, &path, child_rules, key_map);
    }
}

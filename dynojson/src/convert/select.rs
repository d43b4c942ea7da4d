//! Selects the values that a [`Pattern`] matches in an [`Item`].

use super::Pattern;
use crate::{Item, Value};

impl Pattern {
    /// Returns whether the pattern can match the top-level attribute `name` or a value inside it.
    pub(crate) fn can_start_with(&self, name: &str) -> bool {
        self.names.first().is_some_and(|first| first.as_deref().is_none_or(|first| first == name))
    }

    /// Returns the matching values of `item`, in order.
    pub(crate) fn find_values<'a>(&self, item: &'a Item) -> Vec<&'a Value> {
        let mut maps = vec![item];
        let mut values = Vec::new();
        for name in &self.names {
            for value in values.drain(..) {
                collect_maps(value, &mut |map| maps.push(map));
            }
            for map in maps.drain(..) {
                match name {
                    Some(name) => values.extend(map.get(name)),
                    None => values.extend(map.values()),
                }
            }
        }
        for _ in 0..self.list_depth {
            let lists = values
                .into_iter()
                .filter_map(|value| if let Value::L(list) = value { Some(list) } else { None });
            values = lists.flatten().collect();
        }
        values
    }
}

/// Calls `on_map` with `value` if it is a map, or with each map that it contains through lists.
pub fn collect_maps<'a>(value: &'a Value, on_map: &mut impl FnMut(&'a Item)) {
    match value {
        Value::M(map) => on_map(map),
        Value::L(list) => list.iter().for_each(|element| collect_maps(element, on_map)),
        _ => {}
    }
}

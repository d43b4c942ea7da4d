//! Identifies the collections that cannot contain duplicates, so that the serializer need not search for one.
//!
//! The standard collections are identified by name, which covers every value type and hasher.

use std::any::type_name;

use super::is_same_type;
use crate::value::item::Item;

/// Whether `T` is a map, or a reference to one, whose keys are distinct attribute names.
#[inline(always)]
pub fn has_distinct_names<T>() -> bool {
    is_same_type::<T, &Item>()
        || get_arguments::<T>(
            "alloc::collections::btree::map::BTreeMap<",
            "std::collections::hash::map::HashMap<",
        )
        .is_some_and(starts_with_type::<String>)
}

/// Whether `T` is a set, or a reference to one, whose members are also distinct in DynamoDB.
#[inline(always)]
pub fn has_distinct_members<T: ?Sized>() -> bool {
    get_arguments::<T>("alloc::collections::btree::set::BTreeSet<", "std::collections::hash::set::HashSet<")
        .is_some_and(|arguments| {
            starts_with_type::<String>(arguments)
                || starts_with_type::<u32>(arguments)
                || starts_with_type::<u64>(arguments)
                || starts_with_type::<i32>(arguments)
                || starts_with_type::<i64>(arguments)
        })
}

/// Returns the text of the type arguments of `T`, if its name starts with one of two prefixes.
#[inline(always)]
fn get_arguments<T: ?Sized>(tree_prefix: &str, hash_prefix: &str) -> Option<&'static str> {
    let name = type_name::<T>();
    let name = name.strip_prefix("&").unwrap_or(name);
    name.strip_prefix(tree_prefix).or_else(|| name.strip_prefix(hash_prefix))
}

#[inline(always)]
fn starts_with_type<T>(arguments: &str) -> bool {
    arguments.strip_prefix(type_name::<T>()).is_some_and(|rest| matches!(rest.as_bytes(), [b',' | b'>', ..]))
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

    use super::*;

    #[test]
    fn standard_collections_of_strings_and_integers_are_distinct() {
        assert!(has_distinct_names::<&BTreeMap<String, Vec<u8>>>());
        assert!(has_distinct_names::<&HashMap<String, bool, foldhash::fast::RandomState>>());
        assert!(has_distinct_members::<&BTreeSet<String>>());
        assert!(has_distinct_members::<HashSet<i64>>());
    }

    #[test]
    fn other_collections_may_have_duplicates() {
        assert!(!has_distinct_names::<&BTreeMap<Option<String>, String>>());
        assert!(!has_distinct_names::<&Vec<(String, String)>>());
        assert!(!has_distinct_members::<&Vec<String>>());
        assert!(!has_distinct_members::<&BTreeSet<(u32, u32)>>());
        assert!(!has_distinct_members::<&Vec<BTreeSet<String>>>());
    }
}

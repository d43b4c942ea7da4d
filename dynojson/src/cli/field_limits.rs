//! Thresholds that distinguish a struct-like map from a map with dynamic keys, such as IDs.
//!
//! `size` and `infer` aggregate all entries of a map that exceeds its threshold. This also keeps
//! their memory use from growing with the input.

/// The maximum number of distinct names, across all items, in a nested struct-like map.
pub const MAX_NESTED_FIELDS: usize = 100;

/// The same limit for the item itself, which in a single-table design has the fields of every entity.
pub const MAX_TOP_LEVEL_FIELDS: usize = 2000;

/// The maximum number of distinct attribute paths. Each of many nested maps can be within its own limit.
const MAX_PATHS: usize = 20_000;

/// Statistics for one attribute path and the paths below it.
pub trait PathTree {
    fn iter_children_mut(&mut self) -> impl Iterator<Item = &mut Self>;

    /// Removes the children, and ignores any that are merged into this node later.
    fn discard_children(&mut self);
}

/// Removes the deepest levels of the attributes with the most paths until `item` has at most `MAX_PATHS`.
pub fn limit_path_count(item: &mut impl PathTree) {
    while measure_tree(item).path_count > MAX_PATHS {
        let max_paths_per_attribute = MAX_PATHS / (item.iter_children_mut().count() + 1);
        for attribute in item.iter_children_mut() {
            let TreeSize { path_count, height } = measure_tree(attribute);
            if path_count > max_paths_per_attribute {
                truncate_tree(attribute, height - 1);
            }
        }
    }
}

struct TreeSize {
    path_count: usize,
    /// Zero for a node without children.
    height: usize,
}

fn measure_tree(node: &mut impl PathTree) -> TreeSize {
    let mut size = TreeSize { path_count: 1, height: 0 };
    for child_size in node.iter_children_mut().map(measure_tree) {
        size.path_count += child_size.path_count;
        size.height = size.height.max(child_size.height + 1);
    }
    size
}

fn truncate_tree(node: &mut impl PathTree, height: usize) {
    if height > 0 {
        node.iter_children_mut().for_each(|child| truncate_tree(child, height - 1));
    } else if node.iter_children_mut().next().is_some() {
        node.discard_children();
    }
}

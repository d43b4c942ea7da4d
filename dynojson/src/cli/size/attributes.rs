//! Billed bytes by attribute path, summed over many items.
//!
//! Paths contain no list indexes, so `lines[0].sku` and `lines[1].sku` both count as `lines.sku`.

use indexmap::IndexMap;

use super::usage::SizeChange;
use crate::SizeVisitor;
use crate::cli::field_limits::{MAX_NESTED_FIELDS, MAX_TOP_LEVEL_FIELDS, PathTree, limit_path_count};
use crate::convert::{Pattern, Rules, Text};

/// The totals for one attribute path.
#[derive(Clone, Copy, Default)]
pub struct AttributeTotals {
    pub count: u64,
    pub name_bytes: u64,
    pub value_bytes: u64,
}

impl std::ops::AddAssign for AttributeTotals {
    fn add_assign(&mut self, other: AttributeTotals) {
        self.count += other.count;
        self.name_bytes += other.name_bytes;
        self.value_bytes += other.value_bytes;
    }
}

type NameMap<T> = IndexMap<Box<str>, T, foldhash::fast::RandomState>;

/// The index of the node that represents the item itself.
const ROOT_INDEX: usize = 0;

/// The attribute totals of one batch, as an arena-allocated tree that is optimized for updates.
pub struct BatchAttributeSizes {
    nodes: Vec<Node>,
    /// The node index and totals of each attribute of the current item. They are added to `nodes`
    /// only after the whole item has been validated.
    pending_totals: Vec<(usize, AttributeTotals)>,
    /// The node indexes of the attributes that enclose the current value, outermost first.
    open_nodes: Vec<usize>,
}

#[derive(Default)]
struct Node {
    totals: AttributeTotals,
    /// The node index of each nested attribute.
    children: NameMap<usize>,
    /// For a top-level attribute, its index among the children of the root.
    top_level_index: Option<usize>,
    name_bytes: u64,
    /// The bytes that renaming this attribute saves per occurrence. It is negative for a longer name.
    saved_bytes: isize,
    /// The predicted index in `children` of the next attribute. Items usually list their attributes in
    /// the same order, so this avoids most hash lookups.
    next_child_index: usize,
}

impl Default for BatchAttributeSizes {
    fn default() -> Self {
        BatchAttributeSizes {
            nodes: vec![Node::default()],
            pending_totals: Vec::new(),
            open_nodes: Vec::new(),
        }
    }
}

impl BatchAttributeSizes {
    pub fn sum_name_bytes(&self) -> u64 {
        self.nodes.iter().map(|node| node.totals.name_bytes).sum()
    }

    /// Adds the attributes of `item`, and returns its size with and without `renames`.
    pub fn add_item(&mut self, item: &Text<'_>, renames: &Rules) -> crate::Result<SizeChange> {
        self.pending_totals.clear();
        self.open_nodes.clear();
        let current_bytes = crate::visit_sizes(item, &mut AttributeRecorder { sizes: self, renames })?;
        let mut saved_bytes = 0;
        for &(node_index, totals) in &self.pending_totals {
            self.nodes[node_index].totals += totals;
            saved_bytes += self.nodes[node_index].saved_bytes;
        }
        Ok(SizeChange::from_savings(current_bytes, saved_bytes))
    }

    /// Returns the name and the size, with and without renames, of each top-level attribute of the last item.
    pub fn list_top_level_sizes(&self) -> Vec<(&str, SizeChange)> {
        let mut sizes = Vec::new();
        let mut saved_bytes = 0;
        // The totals are in post-order, so the descendants of an attribute directly precede it.
        for &(node_index, totals) in &self.pending_totals {
            let node = &self.nodes[node_index];
            saved_bytes += node.saved_bytes;
            if let Some(child_index) = node.top_level_index
                && let Some((name, _)) = self.nodes[ROOT_INDEX].children.get_index(child_index)
            {
                let bytes = (totals.name_bytes + totals.value_bytes) as usize;
                sizes.push((&**name, SizeChange::from_savings(bytes, std::mem::take(&mut saved_bytes))));
            }
        }
        sizes
    }
}

struct AttributeRecorder<'a> {
    sizes: &'a mut BatchAttributeSizes,
    renames: &'a Rules,
}

impl AttributeRecorder<'_> {
    /// Returns the index of `name` among the children of `parent_index`, and the index of its node.
    #[inline(never)]
    fn find_or_add_child(&mut self, parent_index: usize, name: &str) -> (usize, usize) {
        if let Some((child_index, _, &node_index)) = self.sizes.nodes[parent_index].children.get_full(name) {
            return (child_index, node_index);
        }
        let new_name = self.find_new_name(name).unwrap_or(name);
        let saved_bytes = name.len() as isize - new_name.len() as isize;
        let nodes = &mut self.sizes.nodes;
        let node_index = nodes.len();
        nodes.push(Node { name_bytes: name.len() as u64, saved_bytes, ..Node::default() });
        let (child_index, _) = nodes[parent_index].children.insert_full(name.into(), node_index);
        nodes[node_index].top_level_index = (parent_index == ROOT_INDEX).then_some(child_index);
        (child_index, node_index)
    }

    /// Returns the name that `renames` assigns to the attribute `name` of the innermost open attribute.
    fn find_new_name(&self, name: &str) -> Option<&str> {
        let mut rules = self.renames;
        let mut parent = &self.sizes.nodes[ROOT_INDEX];
        for &node_index in &self.sizes.open_nodes {
            // While an attribute is open, it immediately precedes its parent's `next_child_index`.
            let (open_name, _) = parent.children.get_index(parent.next_child_index - 1)?;
            rules = rules.get(open_name)?;
            parent = &self.sizes.nodes[node_index];
        }
        rules.get(name)?.new_name()
    }
}

impl SizeVisitor for AttributeRecorder<'_> {
    #[inline]
    fn enter(&mut self, name: &str) {
        let parent_index = self.sizes.open_nodes.last().copied().unwrap_or(ROOT_INDEX);
        let Node { children, next_child_index, .. } = &self.sizes.nodes[parent_index];
        let predicted_index = if *next_child_index < children.len() { *next_child_index } else { 0 };
        let (child_index, node_index) = match children.get_index(predicted_index) {
            Some((predicted_name, &node_index)) if **predicted_name == *name => (predicted_index, node_index),
            _ => self.find_or_add_child(parent_index, name),
        };
        self.sizes.nodes[parent_index].next_child_index = child_index + 1;
        self.sizes.open_nodes.push(node_index);
    }

    #[inline]
    fn leave(&mut self, value_bytes: usize) {
        if let Some(node_index) = self.sizes.open_nodes.pop() {
            let name_bytes = self.sizes.nodes[node_index].name_bytes;
            let totals = AttributeTotals { count: 1, name_bytes, value_bytes: value_bytes as u64 };
            self.sizes.pending_totals.push((node_index, totals));
        }
    }
}

/// The totals of an attribute and its nested attributes across batches. The root represents the item.
#[derive(Default)]
pub struct AttributeTree {
    totals: AttributeTotals,
    /// The entries of a struct-like map, by name.
    pub fields: NameMap<AttributeTree>,
    /// The entries of a map with dynamic keys, combined. If it is `Some`, `fields` is empty.
    dynamic_entries: Option<Box<AttributeTree>>,
    /// Whether the nested attributes are only counted in `totals`, because they have too many paths.
    is_truncated: bool,
}

impl PathTree for AttributeTree {
    fn iter_children_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        self.fields.values_mut().chain(self.dynamic_entries.as_deref_mut())
    }

    fn discard_children(&mut self) {
        *self = AttributeTree { totals: self.totals, is_truncated: true, ..AttributeTree::default() };
    }
}

impl AttributeTree {
    pub fn add_batch(&mut self, batch: &BatchAttributeSizes) {
        self.add_node(batch, &batch.nodes[ROOT_INDEX], MAX_TOP_LEVEL_FIELDS);
        limit_path_count(self);
    }

    pub fn totals(&self) -> AttributeTotals {
        self.totals
    }

    pub fn occurrence_count(&self) -> u64 {
        self.totals.count
    }

    fn add_node(&mut self, batch: &BatchAttributeSizes, node: &Node, max_fields: usize) {
        self.totals += node.totals;
        if self.is_truncated {
            return;
        }
        for (name, &node_index) in &node.children {
            let child = &batch.nodes[node_index];
            // An attribute with a count of zero occurred only in rejected items.
            if child.totals.count > 0 {
                self.get_or_add_child(name, max_fields).add_node(batch, child, MAX_NESTED_FIELDS);
            }
        }
    }

    fn get_or_add_child(&mut self, name: &str, max_fields: usize) -> &mut AttributeTree {
        let would_exceed_limit = self.fields.len() == max_fields && !self.fields.contains_key(name);
        if self.dynamic_entries.is_some() || would_exceed_limit {
            return self.collapse_fields();
        }
        self.fields.entry(name.into()).or_default()
    }

    /// Merges all `fields` into `dynamic_entries`, and returns the latter.
    fn collapse_fields(&mut self) -> &mut AttributeTree {
        let entries = self.dynamic_entries.get_or_insert_default();
        for field in std::mem::take(&mut self.fields).into_values() {
            entries.merge(field);
        }
        entries
    }

    fn merge(&mut self, other: AttributeTree) {
        self.totals += other.totals;
        if self.is_truncated || other.is_truncated {
            return self.discard_children();
        }
        for (name, field) in other.fields {
            self.get_or_add_child(&name, MAX_NESTED_FIELDS).merge(field);
        }
        if let Some(entries) = other.dynamic_entries {
            self.collapse_fields().merge(*entries);
        }
    }

    /// Iterates over the direct children. The name is `None` for the combined dynamic entries.
    pub fn iter_children(&self) -> impl Iterator<Item = (Option<&str>, &AttributeTree)> {
        let fields = self.fields.iter().map(|(name, field)| (Some(&**name), field));
        fields.chain(self.dynamic_entries.as_deref().map(|entries| (None, entries)))
    }

    /// Returns the path and totals of every nested attribute, in pre-order. `path` is the path of `self`.
    pub fn list_descendants(&self, path: &Pattern) -> Vec<(Pattern, AttributeTotals)> {
        let mut descendants = Vec::new();
        for (name, child) in self.iter_children() {
            let child_path = path.join(name);
            descendants.push((child_path.clone(), child.totals));
            descendants.extend(child.list_descendants(&child_path));
        }
        descendants
    }
}

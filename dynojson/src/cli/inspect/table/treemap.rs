//! The bytes of each attribute path, as a tree that is small enough to draw.

use std::cmp::Reverse;

use serde::Serialize;

use crate::cli::size::attributes::{AttributeTotals, AttributeTree};
use crate::cli::terminal::format_count;

/// The smaller children of one attribute share a tile.
const MAX_TILES_PER_PARENT: usize = 40;

/// The tile for a parent's own name and overhead, and for its values and elements that are not maps.
const REMAINDER_NAME: &str = "(rest)";

#[derive(Serialize)]
pub struct Tile {
    /// It is `*` for the entries of a map with dynamic keys.
    name: String,
    /// The number of occurrences.
    count: u64,
    name_bytes: u64,
    /// The name and the value, including `children`.
    bytes: u64,
    /// Sorted by descending size.
    children: Vec<Tile>,
}

impl Tile {
    fn new(name: String, totals: AttributeTotals, children: Vec<Tile>) -> Tile {
        let AttributeTotals { count, name_bytes, value_bytes } = totals;
        Tile { name, count, name_bytes, bytes: name_bytes + value_bytes, children }
    }
}

/// Returns a tile for each child of `tree`.
pub fn build_tiles(tree: &AttributeTree) -> Vec<Tile> {
    let mut children: Vec<_> = tree.iter_children().collect();
    children.sort_by_key(|(_, child)| Reverse(child.totals().name_bytes + child.totals().value_bytes));
    let (large_children, small_children) = children.split_at(children.len().min(MAX_TILES_PER_PARENT));
    let mut tiles: Vec<_> =
        large_children.iter().map(|(name, child)| build_tile(name.unwrap_or("*"), child)).collect();
    if !small_children.is_empty() {
        let mut totals = AttributeTotals::default();
        small_children.iter().for_each(|(_, child)| totals += child.totals());
        tiles.push(Tile::new(
            format_count(small_children.len() as u64, "other attribute"),
            totals,
            Vec::new(),
        ));
        tiles.sort_by_key(|tile| Reverse(tile.bytes));
    }
    tiles
}

fn build_tile(name: &str, tree: &AttributeTree) -> Tile {
    let mut tile = Tile::new(name.to_owned(), tree.totals(), build_tiles(tree));
    if !tile.children.is_empty() {
        // Without this tile, the children would appear to fill the parent.
        let child_bytes: u64 = tile.children.iter().map(|child| child.bytes).sum();
        let value_bytes = tree.totals().value_bytes.saturating_sub(child_bytes);
        let totals = AttributeTotals { value_bytes, ..tree.totals() };
        tile.children.push(Tile::new(REMAINDER_NAME.to_owned(), totals, Vec::new()));
        tile.children.sort_by_key(|child| Reverse(child.bytes));
    }
    tile
}

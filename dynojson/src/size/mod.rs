//! The billed size of an item, and its cost in capacity units and dollars.

pub(crate) mod capacity;
pub(crate) mod cost;
mod display;
pub(crate) mod measure;
pub(crate) mod visit;
pub(crate) mod write_units;

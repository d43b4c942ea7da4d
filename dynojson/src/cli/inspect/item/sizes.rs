//! The measurement of one item, as the page displays it.

use serde::Serialize;

use crate::limits::ITEM_BYTES;
use crate::{AttributeSize, Capacity, Measurement, ReadMode, Step, WriteMode};

#[derive(Serialize)]
pub struct ItemSize {
    pub bytes: usize,
    name_bytes: usize,
    /// The bytes by which the item exceeds DynamoDB's limit, or 0.
    excess_bytes: usize,
    write: Units,
    read: Units,
    strong_read_units: f64,
}

/// The cost of one standard write, or of one eventually consistent read.
#[derive(Serialize)]
struct Units {
    units: f64,
    transaction_units: f64,
    /// The bytes that one unit of size covers.
    block_bytes: usize,
    /// The bytes that can be added without increasing `units`.
    headroom_bytes: usize,
    /// The bytes to remove in order to decrease `units`. It is `None` at the minimum.
    surplus_bytes: Option<usize>,
}

impl ItemSize {
    pub fn new(measurement: &Measurement) -> ItemSize {
        let capacity = measurement.capacity();
        let bytes = capacity.bytes();
        let compute_surplus = |block_bytes: usize, headroom_bytes: usize| {
            (bytes > block_bytes).then(|| block_bytes - headroom_bytes)
        };
        ItemSize {
            bytes,
            name_bytes: measurement.name_bytes(),
            excess_bytes: bytes.saturating_sub(ITEM_BYTES),
            write: Units {
                units: capacity.write_units(WriteMode::Standard) as f64,
                transaction_units: capacity.write_units(WriteMode::Transactional) as f64,
                block_bytes: Capacity::WRITE_UNIT_BYTES,
                headroom_bytes: capacity.write_headroom(),
                surplus_bytes: compute_surplus(Capacity::WRITE_UNIT_BYTES, capacity.write_headroom()),
            },
            read: Units {
                units: capacity.read_units(ReadMode::Eventual),
                transaction_units: capacity.read_units(ReadMode::Transactional),
                block_bytes: Capacity::READ_UNIT_BYTES,
                headroom_bytes: capacity.read_headroom(),
                surplus_bytes: compute_surplus(Capacity::READ_UNIT_BYTES, capacity.read_headroom()),
            },
            strong_read_units: capacity.read_units(ReadMode::Strong),
        }
    }
}

#[derive(Serialize)]
pub struct AttributeNode {
    key: NodeKey,
    tag: &'static str,
    name_bytes: usize,
    value_bytes: usize,
    bytes: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    children: Vec<AttributeNode>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum NodeKey {
    Name(String),
    Index(usize),
}

pub fn build_nodes(sizes: &[AttributeSize]) -> Vec<AttributeNode> {
    let build_node = |size: &AttributeSize| AttributeNode {
        key: match size.step() {
            Step::Name(name) => NodeKey::Name(name.clone()),
            Step::Index(index) => NodeKey::Index(*index),
        },
        tag: size.tag().as_str(),
        name_bytes: size.name_bytes(),
        value_bytes: size.value_bytes(),
        bytes: size.bytes(),
        children: build_nodes(size.contents()),
    };
    sizes.iter().map(build_node).collect()
}

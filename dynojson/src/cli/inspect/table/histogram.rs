//! Divides the item sizes into buckets on a logarithmic scale, whose bounds include the unit boundaries.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::{Capacity, ReadMode, WriteMode};

const MAX_BUCKET_COUNT: usize = 64;

/// The scale starts at no smaller size, so that every bucket spans whole bytes.
const MIN_SCALE_BYTES: usize = 16;

#[derive(Serialize)]
pub struct Bucket {
    min_bytes: usize,
    max_bytes: usize,
    item_count: u64,
    /// The units of an item of `max_bytes`.
    write_units: usize,
    read_units: f64,
    /// Whether one more byte than `max_bytes` costs another write unit.
    ends_write_unit: bool,
    ends_read_unit: bool,
}

/// The scale includes the first write unit's boundary, unless every item is far above it.
pub fn build_buckets(item_counts_by_size: &BTreeMap<usize, u64>) -> Vec<Bucket> {
    let mut sizes = item_counts_by_size.keys().copied();
    let Some(min_bytes) = sizes.next() else { return Vec::new() };
    let max_bytes = sizes.next_back().unwrap_or(min_bytes);
    let start_exponent = (min_bytes.next_power_of_two() / 4).max(MIN_SCALE_BYTES).ilog2();
    let end_exponent = max_bytes.max(Capacity::WRITE_UNIT_BYTES + 1).next_power_of_two().ilog2();
    let doubling_count = (end_exponent - start_exponent) as usize;
    let buckets_per_doubling = 1 << (MAX_BUCKET_COUNT / doubling_count).clamp(4, MIN_SCALE_BYTES).ilog2();

    let upper_bounds = (start_exponent..end_exponent).flat_map(|exponent| {
        let start_bytes = 1_usize << exponent;
        (1..=buckets_per_doubling).map(move |step| start_bytes + step * start_bytes / buckets_per_doubling)
    });
    let mut buckets: Vec<Bucket> = Vec::new();
    for upper_bound in upper_bounds {
        let lower_bound =
            buckets.last().map_or(min_bytes.min((1 << start_exponent) + 1), |last| last.max_bytes + 1);
        let capacity = Capacity::of(upper_bound);
        buckets.push(Bucket {
            min_bytes: lower_bound,
            max_bytes: upper_bound,
            item_count: item_counts_by_size.range(lower_bound..=upper_bound).map(|(_, count)| count).sum(),
            write_units: capacity.write_units(WriteMode::Standard),
            read_units: capacity.read_units(ReadMode::Eventual),
            ends_write_unit: capacity.write_headroom() == 0,
            ends_read_unit: capacity.read_headroom() == 0,
        });
    }
    buckets
}

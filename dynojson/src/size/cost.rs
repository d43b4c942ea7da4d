//! Converts capacity units and stored bytes to dollars.

use std::fmt;

use super::capacity::{Capacity, ReadMode, WriteMode};

/// The bytes that DynamoDB bills for each stored item, in addition to the item's size.
const STORAGE_OVERHEAD_BYTES: f64 = 100.0;

const BYTES_PER_GB: f64 = (1_u64 << 30) as f64;

/// A price list for on-demand capacity, in dollars.
///
/// The default is [`Prices::US_EAST_1`]. For another region, table class or date, set your own prices:
///
/// ```
/// let prices = dynojson::Prices { gb_month: 0.10, ..Default::default() };
/// assert_eq!(prices.million_write_units, 0.625);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prices {
    /// The price of a million write request units.
    pub million_write_units: f64,
    /// The price of a million read request units.
    pub million_read_units: f64,
    /// The price of storing 2³⁰ bytes for a month.
    pub gb_month: f64,
}

impl Prices {
    /// The Standard table class in us-east-1, as of 2026-10-15, without the free tier.
    pub const US_EAST_1: Prices =
        Prices { million_write_units: 0.625, million_read_units: 0.125, gb_month: 0.25 };

    /// Returns the price of `units` write units.
    pub fn writes(&self, units: f64) -> f64 {
        units / 1e6 * self.million_write_units
    }

    /// Returns the price of `units` read units.
    pub fn reads(&self, units: f64) -> f64 {
        units / 1e6 * self.million_read_units
    }

    /// Returns the price of storing `bytes` for a month.
    pub fn storage(&self, bytes: f64) -> f64 {
        bytes / BYTES_PER_GB * self.gb_month
    }
}

impl Default for Prices {
    fn default() -> Prices {
        Prices::US_EAST_1
    }
}

impl fmt::Display for Prices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "${} per million write units, ${} per million read units, ${} per GB-month",
            self.million_write_units, self.million_read_units, self.gb_month
        )
    }
}

/// The monthly usage of one item type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// The number of items stored.
    pub items: u64,
    /// The number of single-item writes.
    pub writes: u64,
    /// The number of single-item reads.
    pub reads: u64,
    /// The mode of the writes.
    pub write_mode: WriteMode,
    /// The mode of the reads.
    pub read_mode: ReadMode,
}

/// A monthly cost in dollars, excluding indexes, backups, streams and data transfer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    /// The cost of write units.
    pub writes: f64,
    /// The cost of read units.
    pub reads: f64,
    /// The cost of storage, including the 100 bytes that DynamoDB adds to each item.
    pub storage: f64,
}

impl Cost {
    /// Returns the sum of `writes`, `reads` and `storage`.
    pub fn total(&self) -> f64 {
        self.writes + self.reads + self.storage
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Cost { writes, reads, storage } = self;
        write!(
            f,
            "${:.2} a month (writes ${writes:.2}, reads ${reads:.2}, storage ${storage:.2})",
            self.total()
        )
    }
}

impl Capacity {
    /// Returns the monthly cost of `traffic`, assuming that every item has this size.
    ///
    /// ```
    /// use dynojson::{Capacity, Prices, Traffic};
    ///
    /// let traffic = Traffic { writes: 100_000_000, ..Traffic::default() };
    /// let cost = |bytes| Capacity::of(bytes).monthly_cost(&traffic, &Prices::US_EAST_1).total();
    /// assert_eq!((cost(1024), cost(1025)), (62.5, 125.0));
    /// ```
    pub fn monthly_cost(self, traffic: &Traffic, prices: &Prices) -> Cost {
        Cost {
            writes: prices.writes(traffic.writes as f64 * self.write_units(traffic.write_mode) as f64),
            reads: prices.reads(traffic.reads as f64 * self.read_units(traffic.read_mode)),
            storage: prices.storage(traffic.items as f64 * (self.bytes() as f64 + STORAGE_OVERHEAD_BYTES)),
        }
    }
}

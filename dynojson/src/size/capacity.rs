//! Converts an item's size to read and write capacity units.

/// The consistency mode of a read, which determines its cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ReadMode {
    /// Eventually consistent, which is DynamoDB's default: half a unit for each 4 KB.
    #[default]
    Eventual,
    /// Strongly consistent: one unit for each 4 KB.
    Strong,
    /// In a transaction: two units for each 4 KB.
    Transactional,
}

/// The mode of a write, which determines its cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum WriteMode {
    /// A single write or a batch write: one unit for each 1 KB.
    #[default]
    Standard,
    /// In a transaction: two units for each 1 KB.
    Transactional,
}

/// The capacity units that one request for an item of a given size consumes, excluding secondary indexes.
///
/// A Query or Scan rounds up once per request, so for those, pass the total size of the items read.
///
/// ```
/// use dynojson::{Capacity, ReadMode, WriteMode};
///
/// let capacity = Capacity::of(1025);
/// assert_eq!(capacity.write_units(WriteMode::Standard), 2);
/// assert_eq!(capacity.read_units(ReadMode::Eventual), 0.5);
/// assert_eq!(capacity.write_headroom(), 1023);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Capacity {
    bytes: usize,
}

impl Capacity {
    /// The bytes that one write unit covers.
    pub const WRITE_UNIT_BYTES: usize = 1024;

    /// The bytes that one read unit covers.
    pub const READ_UNIT_BYTES: usize = 4096;

    /// Creates the capacity for an item of `bytes`, as computed by [`item_size`](crate::item_size).
    pub const fn of(bytes: usize) -> Capacity {
        Capacity { bytes }
    }

    /// Returns the size of the item in bytes.
    pub const fn bytes(self) -> usize {
        self.bytes
    }

    /// Returns the units that one write consumes. Replacing an item consumes those of the larger version.
    pub const fn write_units(self, mode: WriteMode) -> usize {
        let block_count = self.count_blocks(Self::WRITE_UNIT_BYTES);
        match mode {
            WriteMode::Standard => block_count,
            WriteMode::Transactional => block_count * 2,
        }
    }

    /// Returns the units that one read consumes.
    pub const fn read_units(self, mode: ReadMode) -> f64 {
        let block_count = self.count_blocks(Self::READ_UNIT_BYTES) as f64;
        match mode {
            ReadMode::Eventual => block_count / 2.0,
            ReadMode::Strong => block_count,
            ReadMode::Transactional => block_count * 2.0,
        }
    }

    /// Returns the number of bytes by which the item can grow without consuming another write unit.
    pub const fn write_headroom(self) -> usize {
        self.compute_headroom(Self::WRITE_UNIT_BYTES)
    }

    /// Returns the number of bytes by which the item can grow without consuming more read units.
    pub const fn read_headroom(self) -> usize {
        self.compute_headroom(Self::READ_UNIT_BYTES)
    }

    /// Rounds up, to at least 1, because DynamoDB bills one block for a request that finds no item.
    const fn count_blocks(self, block_bytes: usize) -> usize {
        self.bytes.saturating_sub(1) / block_bytes + 1
    }

    const fn compute_headroom(self, block_bytes: usize) -> usize {
        if self.bytes == 0 { block_bytes } else { (block_bytes - self.bytes % block_bytes) % block_bytes }
    }
}

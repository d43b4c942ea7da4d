//! Interval arithmetic on sizes, usable in `const fn`.

use super::const_support::{const_max, const_min};

/// An inclusive range of sizes. `max` is `usize::MAX` if there is no upper bound, and arithmetic saturates.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub min: usize,
    pub max: usize,
}

impl Bounds {
    pub const UNBOUNDED: Bounds = Bounds::new(0, usize::MAX);
    pub const ZERO: Bounds = Bounds::exactly(0);
    /// The range that contains no size, for a value that cannot be written. It is the identity of `union`.
    pub const EMPTY: Bounds = Bounds::new(usize::MAX, 0);

    pub const fn new(min: usize, max: usize) -> Bounds {
        Bounds { min, max }
    }

    pub const fn exactly(size: usize) -> Bounds {
        Bounds::new(size, size)
    }

    /// Returns the range from zero to `max`, which is unbounded if `max` is `None`.
    pub const fn from_max(max: Option<usize>) -> Bounds {
        if let Some(max) = max { Bounds::new(0, max) } else { Bounds::UNBOUNDED }
    }

    pub const fn is_empty(self) -> bool {
        self.min > self.max
    }

    pub const fn get_finite_max(self) -> Option<usize> {
        if self.max == usize::MAX { None } else { Some(self.max) }
    }

    /// Returns the bounds of the sum of a size in `self` and a size in `other`.
    pub const fn saturating_add(self, other: Bounds) -> Bounds {
        if self.is_empty() || other.is_empty() {
            return Bounds::EMPTY;
        }
        Bounds::new(self.min.saturating_add(other.min), self.max.saturating_add(other.max))
    }

    pub const fn add_bytes(self, byte_count: usize) -> Bounds {
        self.saturating_add(Bounds::exactly(byte_count))
    }

    /// Returns the bounds of the total size of `count` values.
    pub const fn saturating_mul(self, count: Bounds) -> Bounds {
        if self.is_empty() {
            // A collection of unwritable elements can still be written with no elements.
            return if count.min == 0 { Bounds::ZERO } else { Bounds::EMPTY };
        }
        Bounds::new(self.min.saturating_mul(count.min), self.max.saturating_mul(count.max))
    }

    /// Returns the smallest range that contains both ranges.
    pub const fn union(self, other: Bounds) -> Bounds {
        Bounds::new(const_min(self.min, other.min), const_max(self.max, other.max))
    }

    pub const fn intersection(self, other: Bounds) -> Bounds {
        let overlap = Bounds::new(const_max(self.min, other.min), const_min(self.max, other.max));
        if overlap.is_empty() { Bounds::EMPTY } else { overlap }
    }
}

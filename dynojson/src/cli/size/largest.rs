//! The largest items of an input, with their text.

use crate::cli::diagnostic::SourceLocation;

const MAX_ITEM_COUNT: usize = 10;

/// The text that one of many lists retains, unless its first item alone exceeds it.
const MAX_LIMITED_TEXT_BYTES: usize = 256 << 10;

pub struct LargeItem {
    pub bytes: usize,
    pub location: SourceLocation,
    /// The item in the format of the input.
    pub text: Box<[u8]>,
}

#[derive(Default)]
pub struct LargestItems {
    /// Sorted by descending size, and then in input order.
    items: Vec<LargeItem>,
    has_text_limit: bool,
    /// The size of the largest item that was removed. Accepting a smaller one would leave a gap in `items`.
    max_removed_bytes: Option<usize>,
}

impl LargestItems {
    /// Creates a list that has fewer items if their text is long.
    pub fn with_text_limit() -> LargestItems {
        LargestItems { has_text_limit: true, ..LargestItems::default() }
    }

    pub fn items(&self) -> &[LargeItem] {
        &self.items
    }

    /// Returns whether an item of `bytes` is a candidate for [`insert`](Self::insert).
    pub fn accepts(&self, bytes: usize) -> bool {
        self.max_removed_bytes.is_none_or(|removed_bytes| bytes > removed_bytes)
    }

    pub fn insert(&mut self, item: LargeItem) {
        let index = self.items.partition_point(|other| other.bytes >= item.bytes);
        self.items.insert(index, item);
        while self.exceeds_limits() {
            self.max_removed_bytes = self.items.pop().map(|removed| removed.bytes);
        }
    }

    fn exceeds_limits(&self) -> bool {
        let sum_text_bytes = || self.items.iter().map(|item| item.text.len()).sum::<usize>();
        self.items.len() > MAX_ITEM_COUNT
            || self.has_text_limit && self.items.len() > 1 && sum_text_bytes() > MAX_LIMITED_TEXT_BYTES
    }
}

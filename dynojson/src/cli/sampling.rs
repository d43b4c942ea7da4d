//! A uniform random sample of the items in an input of any size, in bounded memory.

use std::collections::BinaryHeap;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use crate::cli::input::InputOptions;
use crate::{Item, Value};

/// The limit on the estimated memory of the sampled items, as text and parsed.
const MAX_SAMPLE_MEMORY_BYTES: usize = 24 << 20;

/// One item in this many is withheld from training, and measures the dictionary.
const TEST_ITEM_INTERVAL: u64 = 4;

/// The JSON text of the items of one batch.
#[derive(Default)]
pub struct ItemTexts {
    bytes: Vec<u8>,
    end_offsets: Vec<usize>,
}

impl ItemTexts {
    pub fn with_capacity(batch_bytes: usize) -> ItemTexts {
        ItemTexts { bytes: Vec::with_capacity(batch_bytes), end_offsets: Vec::new() }
    }

    pub fn push(&mut self, text: &[u8]) {
        self.bytes.extend_from_slice(text);
        self.end_offsets.push(self.bytes.len());
    }

    pub fn count(&self) -> usize {
        self.end_offsets.len()
    }

    pub fn get(&self, index: usize) -> &[u8] {
        let start_offset = index.checked_sub(1).map_or(0, |previous| self.end_offsets[previous]);
        &self.bytes[start_offset..self.end_offsets[index]]
    }
}

/// Assigns each item a pseudorandom priority, and retains those with the lowest priorities that fit.
///
/// The priority depends only on the item's index in the input, so every run selects the same sample.
pub struct Reservoir {
    options: InputOptions,
    entries: BinaryHeap<Entry>,
    memory_bytes: usize,
    item_count: u64,
    /// The priority of the last evicted entry. Accepting a higher one would favor small items.
    priority_limit: Option<u64>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    priority: u64,
    item_index: u64,
    memory_bytes: usize,
    text: Box<[u8]>,
}

pub struct SampledItem {
    pub item: Item,
    /// Whether a dictionary may be trained on this item. Equal items have the same value.
    pub is_for_training: bool,
}

impl Reservoir {
    pub fn new(options: InputOptions) -> Reservoir {
        Reservoir {
            options,
            entries: BinaryHeap::new(),
            memory_bytes: 0,
            item_count: 0,
            priority_limit: None,
        }
    }

    pub fn add_batch(&mut self, texts: &ItemTexts) {
        for index in 0..texts.count() {
            self.add_item(texts.get(index));
        }
    }

    fn add_item(&mut self, text: &[u8]) {
        let item_index = self.item_count;
        self.item_count += 1;
        let priority = FixedState::default().hash_one(item_index);
        if self.priority_limit.is_some_and(|limit| priority >= limit) {
            return;
        }
        let memory_bytes = self.estimate_memory_bytes(text);
        // Only an item far above DynamoDB's size limit could evict the whole sample.
        if memory_bytes > MAX_SAMPLE_MEMORY_BYTES {
            return;
        }
        self.entries.push(Entry { priority, item_index, memory_bytes, text: text.into() });
        self.memory_bytes += memory_bytes;
        while self.memory_bytes > MAX_SAMPLE_MEMORY_BYTES
            && let Some(evicted) = self.entries.pop()
        {
            self.memory_bytes -= evicted.memory_bytes;
            self.priority_limit = Some(evicted.priority);
        }
    }

    fn estimate_memory_bytes(&self, text: &[u8]) -> usize {
        /// The entries that even the smallest map allocates.
        const MIN_MAP_CAPACITY: usize = 4;

        let map_start: &[u8] = if self.options.is_plain { b"{" } else { br#""M""# };
        let map_count = 1 + memchr::memmem::find_iter(text, map_start).count();
        let entry_count = memchr::memchr2_iter(b',', b'[', text).count() + map_count * MIN_MAP_CAPACITY;
        2 * text.len() + entry_count * size_of::<(String, Value)>()
    }

    /// Removes and parses the sampled items, and returns them in input order.
    pub fn take_items(&mut self) -> crate::Result<Vec<SampledItem>> {
        let mut entries = std::mem::take(&mut self.entries).into_vec();
        entries.sort_unstable_by_key(|entry| entry.item_index);
        let parse_entry = |entry: Entry| {
            let item = self.options.parse_item(&entry.text)?;
            let content_hash = FixedState::default().hash_one(item.to_plain_json());
            Ok(SampledItem { item, is_for_training: !content_hash.is_multiple_of(TEST_ITEM_INTERVAL) })
        };
        entries.into_iter().map(parse_entry).collect()
    }
}

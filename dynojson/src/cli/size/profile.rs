//! Size statistics for one batch, and their totals for the whole input.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::attributes::{AttributeTree, BatchAttributeSizes};
use super::largest::{LargeItem, LargestItems};
use super::usage::{Migration, SizeChange, Usage, compute_index_entry_sizes};
use crate::cli::diagnostic::SourceLocation;
use crate::cli::input::{InputSource, Position};
use crate::cli::sampling::ItemTexts;
use crate::cli::table_layout::TableLayout;
use crate::convert::{Rules, Text};
use crate::limits::ITEM_BYTES;

struct BatchItem {
    size: SizeChange,
    position: Position,
    /// The index of the item in the `ItemTexts` of its batch.
    text_index: usize,
}

/// The sizes of the items of one entity type in one batch.
#[derive(Default)]
pub struct BatchStatistics {
    attribute_sizes: BatchAttributeSizes,
    items: Vec<BatchItem>,
    /// The effect of the renames on the index entries.
    index_renaming: Migration,
    /// The file that contains the batch. It is `None` until an item is added.
    origin: Option<Arc<InputSource>>,
}

impl BatchStatistics {
    pub fn add_item(
        &mut self,
        item: &Text<'_>,
        renames: &Rules,
        layout: &TableLayout,
        location: &SourceLocation,
        text_index: usize,
    ) -> crate::Result<()> {
        let size = self.attribute_sizes.add_item(item, renames)?;
        if !layout.indexes.is_empty() {
            let entry_sizes = compute_index_entry_sizes(layout, &self.attribute_sizes.list_top_level_sizes());
            entry_sizes.into_iter().flatten().for_each(|size| self.index_renaming.add_index_entry(size));
        }
        self.items.push(BatchItem { size, position: location.position, text_index });
        self.origin.get_or_insert_with(|| Arc::clone(&location.source));
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }
}

/// The totals for the whole input, or for one entity type.
#[derive(Default)]
pub struct Profile {
    pub item_count: u64,
    pub item_counts_by_size: BTreeMap<usize, u64>,
    pub largest_items: LargestItems,
    pub attributes: AttributeTree,
    /// The bytes of all names, including those that `attributes` omits.
    pub name_bytes: u64,
    /// The usage now and with the short names.
    pub renaming: Migration,
    pub items_with_fewer_write_units: u64,
    pub items_with_fewer_read_units: u64,
}

impl Profile {
    /// Creates the profile of one entity type, of which an input can have many.
    pub fn for_entity() -> Profile {
        Profile { largest_items: LargestItems::with_text_limit(), ..Profile::default() }
    }

    pub fn add_batch(&mut self, batch: &BatchStatistics, texts: &ItemTexts) {
        let Some(origin) = &batch.origin else { return };
        self.attributes.add_batch(&batch.attribute_sizes);
        self.name_bytes += batch.attribute_sizes.sum_name_bytes();
        self.renaming += batch.index_renaming;
        for &BatchItem { size, position, text_index } in &batch.items {
            self.add_item_size(size);
            if self.largest_items.accepts(size.old_bytes) {
                self.largest_items.insert(LargeItem {
                    bytes: size.old_bytes,
                    location: SourceLocation { source: Arc::clone(origin), position },
                    text: texts.get(text_index).into(),
                });
            }
        }
    }

    fn add_item_size(&mut self, size: SizeChange) {
        let current = Usage::from_item_bytes(size.old_bytes);
        let renamed = Usage::from_item_bytes(size.new_bytes);
        self.item_count += 1;
        *self.item_counts_by_size.entry(size.old_bytes).or_default() += 1;
        self.renaming.add_item(size);
        self.items_with_fewer_write_units += u64::from(renamed.write_units < current.write_units);
        self.items_with_fewer_read_units += u64::from(renamed.read_units < current.read_units);
    }

    /// Returns the number of items that exceed DynamoDB's size limit.
    pub fn count_oversized_items(&self) -> u64 {
        self.item_counts_by_size.range(ITEM_BYTES + 1..).map(|(_, count)| count).sum()
    }

    /// Returns the smallest item size that `percent` percent of the items do not exceed.
    pub fn compute_percentile(&self, percent: u64) -> usize {
        let rank = (self.item_count * percent).div_ceil(100);
        let mut cumulative_count = 0;
        for (&bytes, count) in &self.item_counts_by_size {
            cumulative_count += count;
            if cumulative_count >= rank {
                return bytes;
            }
        }
        0
    }
}

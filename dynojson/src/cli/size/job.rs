//! Measures each item of a batch.

use std::collections::{BTreeMap, BTreeSet};

use super::kept_names::find_time_attributes;
use super::profile::BatchStatistics;
use crate::cli::compression::{self, DictionaryIds};
use crate::cli::diagnostic::SourceLocation;
use crate::cli::entity::get_group_label;
use crate::cli::extract::extract_attributes;
use crate::cli::input::InputOptions;
use crate::cli::job::Job;
use crate::cli::sampling::ItemTexts;
use crate::cli::table_layout::TableLayout;
use crate::convert::Rules;
use crate::encoding::compression::frame::Dictionary;

#[derive(Default)]
pub struct BatchOutput {
    /// Without `--by`, the only key is `None`.
    pub by_entity: BTreeMap<Option<String>, BatchStatistics>,
    pub item_texts: ItemTexts,
    /// The concatenated `DictionaryIds::ids` of the items.
    pub dictionary_ids: Vec<Option<u32>>,
    /// The number of items whose `DictionaryIds` are incomplete.
    pub unsearched_item_count: u64,
    /// The result of `find_time_attributes`. Empty outside the sample.
    pub time_attributes: BTreeSet<String>,
}

pub struct SizeJob<'a> {
    pub options: InputOptions,
    /// The argument of `--by`.
    pub group_attribute: Option<&'a str>,
    pub renames: Rules,
    pub layout: TableLayout,
    pub dictionaries: Vec<Dictionary>,
    pub is_sampling: bool,
}

impl SizeJob<'_> {
    /// Returns the label of the item's `--by` group, or `None` without that option.
    fn read_entity_type(&self, item_json: &[u8]) -> crate::Result<Option<String>> {
        let Some(attribute_name) = self.group_attribute else { return Ok(None) };
        let value = extract_attributes(item_json, self.options, &[attribute_name])?.pop().flatten();
        Ok(Some(get_group_label(value.as_ref())))
    }
}

impl Job for SizeJob<'_> {
    type BatchOutput = BatchOutput;

    fn create_output(&self, batch_bytes: usize) -> BatchOutput {
        BatchOutput { item_texts: ItemTexts::with_capacity(batch_bytes), ..BatchOutput::default() }
    }

    fn process_item(
        &self,
        output: &mut BatchOutput,
        text: &[u8],
        location: &SourceLocation,
    ) -> crate::Result<()> {
        let item = self.options.wrap_item(text);
        // Prefer the error of `item_size`, so that an invalid item has the same message without `--by`.
        let entity_type =
            self.read_entity_type(text).map_err(|error| crate::item_size(&item).err().unwrap_or(error))?;
        let mut dictionary_ids = DictionaryIds::default();
        if !self.options.is_plain && compression::may_contain_frame(text) {
            dictionary_ids =
                compression::find_dictionary_ids(&self.options.parse_item(text)?, &self.dictionaries);
        }
        output.by_entity.entry(entity_type).or_default().add_item(
            &item,
            &self.renames,
            &self.layout,
            location,
            output.item_texts.count(),
        )?;
        output.dictionary_ids.extend(dictionary_ids.ids);
        output.unsearched_item_count += u64::from(dictionary_ids.is_incomplete);
        output.item_texts.push(text);
        if self.is_sampling {
            output.time_attributes.extend(find_time_attributes(&item));
        }
        Ok(())
    }
}

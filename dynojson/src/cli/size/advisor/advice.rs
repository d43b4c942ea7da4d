//! The result of the advisor. The field names in this file are the output format of `--json`.

use serde::Serialize;

use crate::cli::size::usage::CostComparison;

#[derive(Serialize)]
pub struct Advice {
    /// The number of items on which the options were measured.
    pub sampled_items: usize,
    /// Whether the primary key is known. Otherwise an option could apply to a key attribute.
    pub has_primary_key: bool,
    /// The size of the input's own items with the recommended options. Unlike every other figure, it
    /// includes the items on which the dictionaries were trained.
    pub predicted_input_bytes: u64,
    pub average_item_now: AverageItem,
    pub average_item_after: AverageItem,
    /// The cost with all the recommended options, which share one backfill.
    #[serde(flatten)]
    pub costs: CostComparison,
    /// Every option that saves bytes, with the most valuable first.
    pub options: Vec<StorageOption>,
    /// The recommended options as code, for each entity type that has any.
    pub entities: Vec<EntityAdvice>,
}

#[derive(Serialize)]
pub struct AverageItem {
    pub bytes: f64,
    /// Includes the indexes.
    pub write_units: f64,
    pub read_units: f64,
}

/// One technique applied to one attribute, with its savings over the whole input.
#[derive(Serialize)]
pub struct StorageOption {
    /// `None` without `--by`.
    pub entity: Option<String>,
    pub path: String,
    pub technique: Technique,
    pub gives_up: &'static str,
    pub is_recommended: bool,
    /// The number of sampled items that the figures are based on. It excludes training items.
    pub measured_items: usize,
    pub saved_bytes: i64,
    /// Includes the indexes.
    pub saved_write_units: i64,
    pub monthly_dollars_saved: f64,
    /// The cost of a backfill for this option alone.
    pub backfill_dollars: f64,
    pub payback_months: Option<f64>,
    /// The savings of twelve months, minus `backfill_dollars`.
    pub first_year_dollars_saved: f64,
}

#[derive(Clone, Default, Serialize)]
pub struct EntityAdvice {
    pub entity: Option<String>,
    /// The key templates to declare on the type, such as `#[dyno(partition_key(pk = "USER#{id}"))]`.
    pub type_attributes: Vec<String>,
    pub fields: Vec<FieldAdvice>,
    /// The dictionaries that `fields` refer to.
    pub dictionaries: Vec<DictionaryAdvice>,
}

#[derive(Clone, Serialize)]
pub struct FieldAdvice {
    pub path: String,
    /// Rust source, such as `#[dyno(compress)]`. It is empty if only the type must change.
    pub attributes: String,
    /// The type that the field needs, if the attributes do not apply to every type.
    pub field_type: Option<&'static str>,
}

#[derive(Clone, Serialize)]
pub struct DictionaryAdvice {
    pub path: String,
    pub file_name: String,
    /// The paths of the nested fields, in the order that the dictionary expects. It is empty for text.
    pub field_order: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Technique {
    CompressWithDictionary,
    Compress,
    KeyOnly,
    EpochMillis,
    BinaryUuid,
    SkipDefault,
    OmitNull,
    ShortName,
}

impl Technique {
    pub fn label(self) -> &'static str {
        match self {
            Technique::CompressWithDictionary => "compress with a dictionary",
            Technique::Compress => "compress",
            Technique::KeyOnly => "key_only",
            Technique::EpochMillis => "epoch_millis",
            Technique::BinaryUuid => "binary UUID",
            Technique::SkipDefault => "skip_default",
            Technique::OmitNull => "omit NULL",
            Technique::ShortName => "short name",
        }
    }

    /// Describes what a program can no longer do with an attribute that uses this technique.
    pub fn describe_tradeoff(self) -> &'static str {
        match self {
            Technique::CompressWithDictionary => {
                "filters, conditions and nested updates on the value; every reader needs zstd and the dictionary"
            }
            Technique::Compress => {
                "filters, conditions and nested updates on the value; every reader needs zstd"
            }
            Technique::KeyOnly => {
                "filters on the attribute, and indexing it; other readers must parse the key"
            }
            Technique::EpochMillis => "fractions of a millisecond, and text filters such as begins_with",
            Technique::BinaryUuid => "text filters such as begins_with; the console shows base64",
            Technique::SkipDefault => "changing the default later; other readers must supply it",
            Technique::OmitNull => "the distinction between NULL and an absent attribute",
            Technique::ShortName => "readable names in the console and in other programs",
        }
    }
}

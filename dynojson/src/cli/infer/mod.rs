//! `infer`: generates Rust types for the items in the input.

mod codegen;
mod statistics;

use anyhow::{Result, bail};
use indexmap::IndexMap;

pub use self::codegen::{StructModule, format_dyno_attribute, format_field_name};
pub use self::statistics::Annotation;
use self::statistics::TypeStatistics;
use crate::cli::args::InferArgs;
use crate::cli::diagnostic::SourceLocation;
use crate::cli::entity::{check_entity_count, get_entity_type};
use crate::cli::field_limits::{MAX_TOP_LEVEL_FIELDS, limit_path_count};
use crate::cli::input::{Change, InputOptions};
use crate::cli::job::Job;
use crate::cli::runner::{JsonFormat, Runner};
use crate::{Error, ErrorKind, Item, Tag, Value};

/// An untagged enum with more variants could exceed the limit on rereading a value.
const MAX_ENTITY_TYPES: usize = 100;

pub const DEFAULT_TYPE_NAME: &str = "Record";

pub fn run_infer(args: &InferArgs) -> Result<()> {
    let runner = Runner::open(&args.common, JsonFormat::from_plain_flag(args.plain))?;
    let mut output = runner.open_report(args.common.output.as_deref())?;
    let job = InferJob { options: runner.options, group_attribute: args.by.as_deref() };
    let mut entities = Entities::default();
    let summary = runner.run_job(&job, &mut |batch| entities.merge(batch))?;
    let Some(first_entity) = entities.by_type.values().next() else {
        summary.to_result()?;
        bail!("cannot infer types from an empty input");
    };
    let code = match job.group_attribute {
        Some(attribute_name) => codegen::generate_enum_module(&args.name, attribute_name, &entities),
        None => codegen::generate_struct_module(&args.name, first_entity).source,
    };
    output.write(code.as_bytes())?;
    output.finish(summary.to_result())
}

/// Returns the types that `infer` generates for the one item `item`. Each of `annotations` applies to the field
/// at its path, if the types have one.
pub fn infer_item_type<'a>(
    item: Item,
    annotations: impl IntoIterator<Item = (&'a [String], Annotation)>,
) -> StructModule {
    let mut batch = TypeStatistics::default();
    batch.add_value(&Value::M(item));
    let mut statistics = TypeStatistics::default();
    merge_batch(&mut statistics, batch);
    for (names, annotation) in annotations {
        if let Some(field) = statistics.find_field_mut(names) {
            field.annotation = Some(Box::new(annotation));
        }
    }
    codegen::generate_struct_module(DEFAULT_TYPE_NAME, &statistics)
}

fn merge_batch(total: &mut TypeStatistics, batch: TypeStatistics) {
    total.merge(batch, MAX_TOP_LEVEL_FIELDS);
    limit_path_count(total);
}

#[derive(Default)]
struct Entities {
    /// The items of each entity type, without the `--by` attribute. Without `--by`, the only key is empty.
    by_type: IndexMap<String, TypeStatistics>,
    /// Whether some value of the `--by` attribute is longer than its entity type, as `ORDER#1` is.
    has_composite_values: bool,
}

impl Entities {
    fn add_item(&mut self, GroupedItem { group_value, attributes }: GroupedItem) {
        let entity_type = get_entity_type(&group_value);
        self.has_composite_values |= entity_type != group_value;
        self.by_type.entry(entity_type.to_owned()).or_default().add_value(&Value::M(attributes));
    }

    fn merge(&mut self, other: Entities) -> Result<()> {
        self.has_composite_values |= other.has_composite_values;
        for (entity_type, statistics) in other.by_type {
            merge_batch(self.by_type.entry(entity_type).or_default(), statistics);
        }
        check_entity_count(self.by_type.len(), MAX_ENTITY_TYPES)
    }
}

/// An item, separated into the value of the `--by` attribute and the other attributes.
struct GroupedItem {
    group_value: String,
    attributes: Item,
}

struct InferJob<'a> {
    options: InputOptions,
    /// The argument of `--by`.
    group_attribute: Option<&'a str>,
}

impl InferJob<'_> {
    fn split_item(&self, mut attributes: Item) -> crate::Result<GroupedItem> {
        let Some(name) = self.group_attribute else {
            return Ok(GroupedItem { group_value: String::new(), attributes });
        };
        match attributes.remove(name) {
            Some(Value::S(group_value)) => Ok(GroupedItem { group_value, attributes }),
            Some(other) => Err(Error::mismatch(Tag::S, other.tag()).within(name)),
            None => Err(Error::new(ErrorKind::Missing, "the attribute of `--by` is missing").within(name)),
        }
    }
}

impl Job for InferJob<'_> {
    type BatchOutput = Entities;

    fn create_output(&self, _batch_bytes: usize) -> Entities {
        Entities::default()
    }

    fn process_item(
        &self,
        entities: &mut Entities,
        text: &[u8],
        _location: &SourceLocation,
    ) -> crate::Result<()> {
        entities.add_item(self.split_item(crate::to_item(&self.options.wrap_item(text))?)?);
        Ok(())
    }

    /// Records both images, because a stream handler deserializes both. Records the keys only if the
    /// change has no image.
    fn process_change(
        &self,
        entities: &mut Entities,
        change: &Change,
        _location: &SourceLocation,
    ) -> crate::Result<()> {
        // The keys come first, followed by the images.
        let has_image = change.iter_keys_and_images().count() > 1;
        let skip_count = if has_image { 1 } else { 0 };
        // Validate every image first, so that an error leaves `entities` unchanged.
        let mut items = Vec::new();
        for (name, item) in change.iter_keys_and_images().skip(skip_count) {
            items.push(
                crate::to_item(item)
                    .and_then(|item| self.split_item(item))
                    .map_err(|error| error.within(name))?,
            );
        }
        items.into_iter().for_each(|item| entities.add_item(item));
        Ok(())
    }
}

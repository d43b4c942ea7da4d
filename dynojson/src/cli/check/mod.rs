//! `check`: lists the items that DynamoDB would reject.

mod change_tags;
mod key_index;

use std::io;

use anyhow::{Result, anyhow};

use self::key_index::{KeyHash, KeyHasher, KeyIndex};
use crate::cli::args::CheckArgs;
use crate::cli::diagnostic::{Diagnostic, SourceLocation};
use crate::cli::extract::extract_attributes;
use crate::cli::input::{Change, InputOptions};
use crate::cli::job::Job;
use crate::cli::output::Output;
use crate::cli::runner::{Collector, Runner};
use crate::cli::terminal::{self, format_count};
use crate::limits::ITEM_BYTES;
use crate::value::key::KeyRole;
use crate::{Error, ErrorKind, Tag, Value};

pub fn run_check(args: &CheckArgs) -> Result<()> {
    let options = InputOptions { is_plain: args.plain, top: args.common.top, keep_going: true };
    let runner = Runner::with_options(&args.common, options)?;
    let mut key_schema = Vec::new();
    for (argument, role) in [(&args.partition_key, KeyRole::Partition), (&args.sort_key, KeyRole::Sort)] {
        if let Some(argument) = argument {
            key_schema.push(KeyDefinition::parse(argument, role));
        }
    }
    let job = CheckJob { options, key_schema: &key_schema, key_hasher: KeyHasher::default() };
    let mut collector = CheckCollector {
        key_schema: &key_schema,
        first_key: None,
        key_index: KeyIndex::default(),
        output: runner.open_report(args.common.output.as_deref())?,
    };

    // The output consists only of errors, so a broken pipe must not result in exit status 0.
    // Converting the error to a message hides its `io::ErrorKind` from `cli::run`.
    let summary = runner.run_job(&job, &mut collector).map_err(|error| anyhow!("{error:#}"))?;
    // The error list is this command's result, so the file is committed even if items were rejected.
    collector.output.finish(Ok(()))?;
    let item_count = summary.counts.item_count;
    summary.to_result()?;
    terminal::print_message(format_args!("{} checked, none rejected", format_count(item_count, "item")));
    Ok(())
}

/// A key attribute, as declared by `--partition-key` or `--sort-key`.
struct KeyDefinition<'a> {
    name: &'a str,
    role: KeyRole,
    declared_type: Option<Tag>,
}

impl<'a> KeyDefinition<'a> {
    /// Parses `name` or `name:type`. A suffix other than `S`, `N` or `B` is part of the name.
    fn parse(argument: &'a str, role: KeyRole) -> Self {
        match argument.rsplit_once(':') {
            Some((name, tag @ ("S" | "N" | "B"))) => {
                KeyDefinition { name, role, declared_type: Tag::from_name(tag) }
            }
            _ => KeyDefinition { name: argument, role, declared_type: None },
        }
    }

    /// Returns `value` if it is present and valid for this key attribute.
    fn validate_value(&self, value: Option<Value>) -> crate::Result<Value> {
        let role = self.role;
        let Some(value) = value else { return Err(self.create_error(format!("the {role} is missing"))) };
        let found_type = value.tag();
        if let Some(declared_type) = self.declared_type
            && declared_type != found_type
        {
            return Err(self.create_error(format!("the {role} must be {declared_type}, found {found_type}")));
        }
        role.check_attribute(self.name, &value)?;
        Ok(value)
    }

    fn create_error(&self, message: String) -> Error {
        Error::new(ErrorKind::Key, message).within(self.name)
    }
}

/// The valid primary key of one item.
struct ItemKey {
    /// The type of each key attribute.
    types: Vec<Tag>,
    hash: KeyHash,
    location: SourceLocation,
}

/// The checks that need only one item, which run on the worker threads.
struct CheckJob<'a> {
    options: InputOptions,
    key_schema: &'a [KeyDefinition<'a>],
    key_hasher: KeyHasher,
}

impl CheckJob<'_> {
    /// Validates the item in `text`, and returns a value for each attribute in `key_schema`.
    fn validate_item(&self, text: &[u8]) -> crate::Result<Vec<Value>> {
        let item = self.options.wrap_item(text).with_exact_tags();
        // `item_size` is faster, but only serialization reports the attribute that exceeds the limit.
        if crate::item_size(&item)? > ITEM_BYTES {
            crate::to_writer(io::sink(), &item)?;
        }
        if self.key_schema.is_empty() {
            return Ok(Vec::new());
        }
        let names: Vec<_> = self.key_schema.iter().map(|definition| definition.name).collect();
        let values = extract_attributes(text, self.options, &names)?;
        self.key_schema
            .iter()
            .zip(values)
            .map(|(definition, value)| definition.validate_value(value))
            .collect()
    }
}

impl Job for CheckJob<'_> {
    type BatchOutput = Vec<ItemKey>;

    fn create_output(&self, _batch_bytes: usize) -> Vec<ItemKey> {
        Vec::new()
    }

    fn process_item(
        &self,
        keys: &mut Vec<ItemKey>,
        text: &[u8],
        location: &SourceLocation,
    ) -> crate::Result<()> {
        let is_empty_object = text.strip_prefix(b"{").is_some_and(|rest| rest.trim_ascii_start() == b"}");
        if is_empty_object {
            return Err(Error::new(ErrorKind::Missing, "the item is empty; it must contain its primary key"));
        }
        let key_values = self.validate_item(text)?;
        if !key_values.is_empty() {
            keys.push(ItemKey {
                types: key_values.iter().map(Value::tag).collect(),
                hash: self.key_hasher.hash_key(&key_values),
                location: location.clone(),
            });
        }
        Ok(())
    }

    /// Does not record the key, because several change records may refer to the same item.
    fn process_change(
        &self,
        _keys: &mut Vec<ItemKey>,
        change: &Change,
        _location: &SourceLocation,
    ) -> crate::Result<()> {
        for (name, item) in change.iter_keys_and_images() {
            let result = crate::to_vec(item).and_then(|text| self.validate_item(&text));
            result.map_err(|error| error.within(name))?;
        }
        Ok(())
    }

    fn check_change_text(&self, text: &[u8]) -> crate::Result<()> {
        change_tags::check_change_tags(text)
    }
}

/// The checks that compare items with each other, and the output of all errors.
struct CheckCollector<'a> {
    key_schema: &'a [KeyDefinition<'a>],
    /// The key types and location of the first item. All items of a table have the same key types.
    first_key: Option<(Vec<Tag>, SourceLocation)>,
    key_index: KeyIndex,
    output: Output,
}

impl CheckCollector<'_> {
    fn check_key_types(&mut self, key: &ItemKey) -> crate::Result<()> {
        let (expected_types, first_location) =
            self.first_key.get_or_insert_with(|| (key.types.clone(), key.location.clone()));
        for (index, definition) in self.key_schema.iter().enumerate() {
            let found_type = key.types[index];
            let expected_type = expected_types[index];
            if found_type != expected_type {
                let role = definition.role;
                let message =
                    format!("the {role} is {found_type} here, but {expected_type} at {first_location}");
                return Err(definition.create_error(message));
            }
        }
        Ok(())
    }

    /// Records `key`. Returns an error if its types differ from the first key's, or if it is a duplicate.
    fn register_key(&mut self, key: ItemKey) -> crate::Result<()> {
        self.check_key_types(&key)?;
        match self.key_index.insert(key.hash, &key.location) {
            None => Ok(()),
            Some(first_location) => Err(self.key_schema[0]
                .create_error(format!("duplicate primary key, first used at {first_location}"))),
        }
    }
}

impl Collector<Vec<ItemKey>> for CheckCollector<'_> {
    fn collect_batch(&mut self, keys: Vec<ItemKey>) -> Result<Vec<Diagnostic>> {
        self.key_index.reserve(keys.len())?;
        let mut diagnostics = Vec::new();
        for key in keys {
            let location = key.location.clone();
            if let Err(error) = self.register_key(key) {
                diagnostics.push(Diagnostic::from_item_error(location, &error));
            }
        }
        Ok(diagnostics)
    }

    fn report_error(&mut self, message: &str) -> Result<()> {
        self.output.write(format!("{}\n", terminal::escape_control_characters(message)).as_bytes())
    }
}

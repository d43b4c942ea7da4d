//! What the input states apart from its items: the table's keys, and whether items are missing.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use crate::cli::diagnostic::{Diagnostic, SourceLocation};
use crate::cli::table_layout::TableLayout;
use crate::cli::terminal;

/// The maximum number of notes that are printed. Any further ones are only counted.
const MAX_NOTES: usize = 10;

/// Exceeds the number of key attributes of many tables, and bounds memory if an input has invalid keys.
const MAX_KEY_NAMES: usize = 1000;

/// The attributes that the table's configuration names, and that therefore cannot be renamed.
#[derive(Default)]
pub struct TableAttributes {
    pub names: BTreeSet<String>,
    /// Whether `names` includes a primary key.
    pub has_primary_key: bool,
    /// Whether the input describes the table's time to live. If it is enabled, `names` has its attribute.
    pub has_ttl_description: bool,
    pub layout: TableLayout,
}

impl TableAttributes {
    pub fn add_primary_key<'a>(&mut self, names: impl IntoIterator<Item = &'a String>) {
        for name in names {
            self.has_primary_key = true;
            self.add_name(name);
            self.layout.add_primary_key_names([name]);
        }
    }

    /// Adds the attributes that `description` names. It is all or part of the output of `describe-table` or
    /// `describe-time-to-live`, or of a table in a NoSQL Workbench model.
    pub fn add_description(&mut self, description: &Json) {
        self.layout.add_description(description);
        self.add_described_names(description);
    }

    fn add_described_names(&mut self, description: &Json) {
        for element in description.as_array().into_iter().flatten() {
            self.add_described_names(element);
        }
        for (name, value) in description.as_object().into_iter().flatten() {
            match (name.as_str(), value) {
                ("AttributeName", Json::String(attribute_name)) => self.add_name(attribute_name),
                // The attributes that an index projects.
                ("NonKeyAttributes", Json::Array(names)) => {
                    names.iter().filter_map(Json::as_str).for_each(|name| self.add_name(name));
                }
                _ => self.add_described_names(value),
            }
            self.has_primary_key |= name == "KeySchema" || name == "PartitionKey";
            self.has_ttl_description |= name == "TimeToLiveStatus";
        }
    }

    fn add_name(&mut self, name: &str) {
        if self.names.len() < MAX_KEY_NAMES && !self.names.contains(name) {
            self.names.insert(name.to_owned());
        }
    }

    pub fn merge(&mut self, other: TableAttributes) {
        other.names.iter().for_each(|name| self.add_name(name));
        self.has_primary_key |= other.has_primary_key;
        self.has_ttl_description |= other.has_ttl_description;
        self.layout.merge(other.layout);
    }
}

/// The end of a Query or Scan response.
pub struct PageEnd {
    pub location: SourceLocation,
    pub has_next_page: bool,
}

/// The evidence that items are missing from the input.
#[derive(Default)]
pub struct Omissions {
    notes: Vec<Diagnostic>,
    unprinted_count: u64,
    /// A page that has a next page is evidence only if no page follows it in its file or directory.
    last_page: Option<PageEnd>,
}

impl Omissions {
    pub fn add_note(&mut self, note: Diagnostic) {
        if self.notes.len() < MAX_NOTES {
            self.notes.push(note);
        } else {
            self.unprinted_count += 1;
        }
    }

    pub fn add_page(&mut self, page: PageEnd) {
        let get_argument_index = |page: &PageEnd| page.location.source.argument_index;
        if self.last_page.as_ref().map(get_argument_index) != Some(get_argument_index(&page)) {
            self.end_pagination();
        }
        self.last_page = Some(page);
    }

    fn end_pagination(&mut self) {
        if let Some(PageEnd { location, has_next_page: true }) = self.last_page.take() {
            let message = "the input is partial: this page has a `LastEvaluatedKey` or `NextToken`, and no page follows it";
            self.add_note(Diagnostic { location, message: message.to_owned() });
        }
    }

    /// Adds `other`, which is from the next batch.
    pub fn merge(&mut self, other: Omissions) {
        other.notes.into_iter().for_each(|note| self.add_note(note));
        self.unprinted_count += other.unprinted_count;
        if let Some(page) = other.last_page {
            self.add_page(page);
        }
    }

    pub fn into_warnings(mut self) -> Vec<String> {
        self.end_pagination();
        let mut warnings: Vec<_> = self.notes.iter().map(ToString::to_string).collect();
        if self.unprinted_count > 0 {
            let count = terminal::format_count(self.unprinted_count, "more warning");
            warnings.push(format!("{count} that the input is partial"));
        }
        warnings
    }
}

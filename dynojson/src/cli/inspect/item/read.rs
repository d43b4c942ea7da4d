//! Reads the text of a pane, which is an item or any other input that the command line accepts.

use serde::Serialize;

use super::{Format, locate};
use crate::cli::args::TopLevelKind;
use crate::cli::diagnostic::{Diagnostic, SourceLocation};
use crate::cli::input::{InputOptions, Position, Stop, split_text};
use crate::cli::job::{self, Job};
use crate::cli::wrong_format::{find_typed_content, has_tagged_member};
use crate::envelope::classify::{Classification, ItemFormat, classify_object};
use crate::envelope::members::Shape;
use crate::json::framing::{TrimJson, iter_elements};
use crate::json::input::describe_other_format;
use crate::{Error, Item};

pub struct ParsedText {
    /// The first item.
    pub item: Item,
    pub item_count: u64,
    /// The start of `item` in the text.
    pub item_offset: usize,
}

#[derive(Serialize)]
pub struct EditError {
    message: String,
    /// It is empty for an error in the whole text.
    path: String,
    line: usize,
    column: usize,
}

impl EditError {
    fn new(message: impl Into<String>, Position { line, column }: Position) -> EditError {
        EditError { message: message.into(), path: String::new(), line, column }
    }

    /// Converts `error`, which has no position, using the plain JSON item that starts at `item_offset` in `text`.
    pub fn at_path(error: &Error, text: &str, item_offset: usize) -> EditError {
        let offset = item_offset + locate::find_value_offset(&text.as_bytes()[item_offset..], error.path());
        let message = format!(
            "{}; the attribute keeps its type, which you can change in the DynamoDB JSON",
            error.message()
        );
        let position = Position::START.advance(&text.as_bytes()[..offset]);
        EditError { path: error.path().to_string(), ..EditError::new(message, position) }
    }
}

impl From<Error> for EditError {
    fn from(error: Error) -> EditError {
        let position = Position { line: error.line().unwrap_or(1), column: error.column().unwrap_or(1) };
        EditError { path: error.path().to_string(), ..EditError::new(error.message(), position) }
    }
}

/// Returns the format of `text`, or `pane_format` if `text` could be in that format.
pub fn detect_format(text: &str, pane_format: Format) -> Format {
    // An object that has only typed values cannot be a plain item, because that needs a scalar for its key.
    if resembles_dynamodb(text)
        || parse_text(text, Format::DynamoDb).is_ok_and(|parsed| !parsed.item.is_empty())
    {
        return Format::DynamoDb;
    }
    let is_only_plain = pane_format == Format::DynamoDb
        && !has_tagged_member(get_first_object(text))
        && parse_text(text, Format::DynamoDb).is_err()
        && parse_text(text, Format::Plain).is_ok();
    if is_only_plain { Format::Plain } else { pane_format }
}

pub fn resembles_dynamodb(text: &str) -> bool {
    find_typed_content(get_first_object(text)).is_some()
}

fn get_first_object(text: &str) -> &[u8] {
    let text = text.as_bytes().trim_json_start();
    iter_elements(text).next().unwrap_or(text)
}

pub fn parse_text(text: &str, format: Format) -> Result<ParsedText, EditError> {
    let is_plain = format == Format::Plain;
    let top = if is_plain { TopLevelKind::Item } else { TopLevelKind::Auto };
    let options = InputOptions { is_plain, top, keep_going: false };
    let content = text.as_bytes().trim_json_start();
    if content.is_empty() {
        return Err(EditError::new("the text is empty; type or paste an item", Position::START));
    }
    let item_error = match parse_item(text.as_bytes(), options) {
        Ok(item) => return Ok(ParsedText { item, item_count: 1, item_offset: text.len() - content.len() }),
        Err(error) => error,
    };

    if let Some(message) = describe_other_format(content) {
        return Err(EditError::new(message, Position::START));
    }

    let FoundItems { first_item, item_count, diagnostic } = find_items(text, options);
    let is_envelope = content.starts_with(b"[")
        || !is_plain
            && !matches!(classify_object(content, ItemFormat::DynamoDb), Classification::Shape(Shape::Item));
    match (first_item, diagnostic) {
        (Some((item, position)), None) => {
            Ok(ParsedText { item, item_count, item_offset: locate::find_position_offset(text, position) })
        }
        (first_item, Some(diagnostic)) if is_envelope || first_item.is_some() => {
            Err(EditError::new(diagnostic.message, diagnostic.location.position))
        }
        (None, None) => Err(EditError::new("the text contains no item", Position::START)),
        _ => Err(item_error.into()),
    }
}

/// Rejects what a write would, except an item that exceeds the size limit.
fn parse_item(text: &[u8], options: InputOptions) -> crate::Result<Item> {
    crate::item_size(&options.wrap_item(text))?;
    options.parse_item(text)
}

#[derive(Default)]
struct FoundItems {
    first_item: Option<(Item, Position)>,
    item_count: u64,
    diagnostic: Option<Diagnostic>,
}

/// Reads `text` as the command line reads a file, up to the first error.
fn find_items(text: &str, options: InputOptions) -> FoundItems {
    let mut found = FoundItems::default();
    // The result only repeats that `found` has a diagnostic.
    let _ = split_text(text.as_bytes(), options, |batch| {
        let result = job::process_batch(&FirstItemJob { options }, &batch, options);
        found.first_item = found.first_item.take().or(result.output);
        found.item_count += result.counts.item_count;
        found.diagnostic = found.diagnostic.take().or(result.diagnostics.into_iter().next());
        if found.diagnostic.is_some() { Err(Stop::Cancelled) } else { Ok(()) }
    });
    found
}

struct FirstItemJob {
    options: InputOptions,
}

impl Job for FirstItemJob {
    type BatchOutput = Option<(Item, Position)>;

    fn create_output(&self, _batch_bytes: usize) -> Self::BatchOutput {
        None
    }

    fn process_item(
        &self,
        output: &mut Self::BatchOutput,
        text: &[u8],
        location: &SourceLocation,
    ) -> crate::Result<()> {
        output.get_or_insert((parse_item(text, self.options)?, location.position));
        Ok(())
    }
}

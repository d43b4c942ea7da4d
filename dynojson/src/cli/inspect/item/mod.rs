//! Evaluates one edit: reads the text of a pane, and returns both forms of the item and its sizes.
//!
//! The server keeps no state for the editor, so each request contains everything that the result needs.

mod changes;
mod locate;
mod pretty;
mod read;
mod sizes;
mod stored_types;
mod what_if;

use serde::{Deserialize, Serialize};

use self::changes::Change;
use self::read::{EditError, ParsedText};
use self::sizes::{AttributeNode, ItemSize};
use self::what_if::WhatIf;
use crate::Item;
use crate::cli::infer::infer_item_type;
use crate::json::scratch::with_scratch;
use crate::limits::NO_LIMIT;
use crate::ser::encoder::Encoder;

/// The item that the editor starts with, in DynamoDB JSON.
pub const EXAMPLE: &str = include_str!("example.json");

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Plain,
    DynamoDb,
}

#[derive(Deserialize)]
pub struct EditRequest {
    /// The pane that was edited.
    format: Format,
    text: String,
    /// Whether `text` replaced all of the pane's text, and so may be another item or in the other format.
    #[serde(default)]
    is_replacement: bool,
    /// Earlier values of `Evaluation::version`, newest first. Plain JSON takes its sets and binary from them.
    #[serde(default)]
    versions: Vec<String>,
    #[serde(default)]
    changes: Vec<Change>,
}

#[derive(Serialize)]
pub struct EditResponse {
    /// The format in which the text was read.
    format: Format,
    #[serde(flatten)]
    outcome: Outcome,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    Item(Box<Evaluation>),
    Error(EditError),
}

#[derive(Serialize)]
struct Evaluation {
    plain: String,
    dynamodb: String,
    rust: String,
    /// The number of items in the text. The other fields describe the first.
    item_count: u64,
    /// Whether the text is plain JSON whose values look like type tags.
    resembles_dynamodb: bool,
    /// Whether the text is unrelated to the request's `versions`, which were therefore not used.
    is_new_item: bool,
    /// The item as compact DynamoDB JSON.
    version: String,
    /// The number of sets and binary values.
    stored_type_count: usize,
    size: ItemSize,
    attributes: Vec<AttributeNode>,
    /// `None` if the request has no `changes`.
    what_if: Option<WhatIf>,
}

/// `key_names` are the known keys of the table and its indexes.
pub fn evaluate_edit(request: &EditRequest, key_names: &[String]) -> EditResponse {
    let text = request.text.strip_prefix('\u{FEFF}').unwrap_or(&request.text);
    let format =
        if request.is_replacement { read::detect_format(text, request.format) } else { request.format };
    let outcome = match evaluate_text(text, format, request, key_names) {
        Ok(evaluation) => Outcome::Item(Box::new(evaluation)),
        Err(error) => Outcome::Error(error),
    };
    EditResponse { format, outcome }
}

fn evaluate_text(
    text: &str,
    format: Format,
    request: &EditRequest,
    key_names: &[String],
) -> Result<Evaluation, EditError> {
    let ParsedText { mut item, item_count, item_offset } = read::parse_text(text, format)?;
    let locate_error = |error: crate::Error| EditError::at_path(&error, text, item_offset);
    let mut is_new_item = false;
    if request.is_replacement || format == Format::Plain {
        let versions = stored_types::parse_versions(&request.versions);
        is_new_item = request.is_replacement && !stored_types::is_related(&item, versions.first());
        if format == Format::Plain && !is_new_item {
            stored_types::restore_types(&mut item, &versions).map_err(locate_error)?;
        }
    }
    let version = write_dynamodb_json(&item).map_err(locate_error)?;
    let measurement = crate::measure(&item)?;
    let size = ItemSize::new(&measurement);
    let plain = pretty::format_item(&item.to_plain_json(), Format::Plain);
    let stored_type_count = item.values().map(stored_types::count_stored_types).sum();
    let (what_if, rust) = if request.changes.is_empty() || is_new_item {
        (None, infer_item_type(item, []).source)
    } else {
        let (what_if, rust) = what_if::evaluate_changes(item, &size, &request.changes, key_names)?;
        (Some(what_if), rust)
    };
    Ok(Evaluation {
        plain,
        dynamodb: pretty::format_item(&version, Format::DynamoDb),
        rust,
        item_count,
        resembles_dynamodb: format == Format::Plain && read::resembles_dynamodb(text),
        is_new_item,
        version,
        stored_type_count,
        size,
        attributes: sizes::build_nodes(measurement.attributes()),
        what_if,
    })
}

/// Like `to_string`, but accepts an item that exceeds DynamoDB's size limit, so that it can be reduced.
pub fn write_dynamodb_json(item: &Item) -> crate::Result<String> {
    with_scratch(|writer| Encoder::new(writer, NO_LIMIT).encode_item(item), |text| Ok(text.to_owned()))
}

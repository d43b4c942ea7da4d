//! Reads the items at a list of keys, and returns them in the order of the keys.

use std::collections::HashMap;
use std::sync::Arc;

use aws_sdk_dynamodb::operation::batch_get_item::BatchGetItemOutput;
use aws_sdk_dynamodb::types::KeysAndAttributes;
use serde::de::DeserializeOwned;

use super::dispatch::{Elements, Pacing, Request, dispatch_requests};
use super::{build_request_items, collect_raw_elements};
use crate::expr::ExpressionsBuilder;
use crate::schema::entity::Attributes;
use crate::schema::entity_check::TextAttributes;
use crate::sdk::error::{Error, Result};
use crate::sdk::json_object::{JsonObjectBuilder, read_member};
use crate::sdk::reader::{ItemReader, Outcome};
use crate::sdk::table::Table;
use crate::sdk::transport::{BatchGetItemFluentBuilder, Options, create_duplicate_member_error};
use crate::{Document, Item, Value};

const MAX_KEYS_PER_REQUEST: usize = 100;

/// The outcome for each item that exists, with the position of its key.
type Outcomes<T> = Vec<(usize, Outcome<T>)>;

type KeyPositions = HashMap<Vec<u8>, usize, foldhash::fast::RandomState>;

/// The part of a batch of reads that does not depend on the item type.
#[derive(Clone)]
pub struct KeyBatch {
    pub table: Table,
    pub options: Options<BatchGetItemFluentBuilder>,
    pub pacing: Pacing,
    pub is_consistent: bool,
    /// The JSON of each distinct key, or the error of the first invalid one.
    pub keys: crate::Result<Elements>,
    /// The position of the first occurrence of each key, by its `encode_key`.
    positions: KeyPositions,
}

/// Returns bytes that are equal exactly for two items that have the same primary key.
fn encode_key(table: &Table, item: &impl Attributes) -> Vec<u8> {
    let mut encoded = Vec::with_capacity(64);
    for value in table.key_names().iter().filter_map(|name| item.get_value(name)) {
        match &*value {
            Value::S(text) => encoded.extend_from_slice(text.as_bytes()),
            Value::B(bytes) => encoded.extend_from_slice(bytes),
            other => encoded
                .extend(other.as_number().into_iter().flat_map(|number| number.to_string().into_bytes())),
        }
        encoded.extend(encoded.len().to_le_bytes());
        encoded.extend(value.tag().as_str().bytes());
    }
    encoded
}

impl KeyBatch {
    pub fn new<'a>(table: &Table, keys: impl IntoIterator<Item = &'a Item>) -> KeyBatch {
        let mut positions = KeyPositions::default();
        let mut texts = Vec::new();
        let result = keys.into_iter().enumerate().try_for_each(|(position, key)| {
            table.check_key(key)?;
            if *positions.entry(encode_key(table, key)).or_insert(position) == position {
                texts.push(crate::to_vec(key)?);
            }
            Ok(())
        });
        KeyBatch {
            table: table.clone(),
            options: table.create_options(table.client().batch_get_item()),
            pacing: Pacing::default(),
            is_consistent: false,
            keys: result.map(|()| texts),
            positions,
        }
    }

    /// Sends the requests, and returns the outcomes in the order of their keys, and the SDK's outputs.
    pub async fn send<T: DeserializeOwned + Send + 'static>(
        self,
        reader: ItemReader,
        projection: &ExpressionsBuilder,
    ) -> Result<(Outcomes<T>, Vec<BatchGetItemOutput>)> {
        let KeyBatch { table, options, pacing, is_consistent, keys, positions } = self;
        if options.builder.get_request_items().is_some() {
            return Err(create_duplicate_member_error("RequestItems").into());
        }
        // The interceptor replaces this placeholder, which tells the SDK the table's name.
        let empty_keys = KeysAndAttributes::builder().set_keys(Some(Vec::new())).build().ok();
        let placeholder = empty_keys.map(|keys| [(table.name().to_owned(), keys)].into());
        let options = options.map_builder(|builder| builder.set_request_items(placeholder));
        let common_members =
            JsonObjectBuilder::default().with_member("ConsistentRead", is_consistent.to_string());
        let opening = common_members.with_expressions(projection)?.into_opening("Keys");

        let mut keys = keys?.into_iter();
        let requests = (0..keys.len().div_ceil(MAX_KEYS_PER_REQUEST))
            .map(|position| {
                Request::new(position, keys.by_ref().take(MAX_KEYS_PER_REQUEST).collect(), Vec::new())
            })
            .collect();
        let parser = Arc::new(ResponseParser { table: table.clone(), reader, positions });
        let (mut outcomes, mut outputs) = (Vec::new(), Vec::new());
        let remainder = dispatch_requests(
            &options,
            pacing,
            requests,
            |keys| build_request_items(&table, &opening, keys, b"}"),
            move |content, name, json| parser.read_member(content, name, json),
            |mut content: Outcomes<T>, output| {
                outcomes.append(&mut content);
                outputs.push(output);
            },
        );
        if let Some(remainder) = remainder.await? {
            return Err(remainder.cause.map_or(Error::Unread(remainder.elements.len()), Error::from));
        }
        outcomes.sort_by_cached_key(|(position, _)| *position);
        Ok((outcomes, outputs))
    }
}

struct ResponseParser {
    table: Table,
    reader: ItemReader,
    positions: KeyPositions,
}

impl ResponseParser {
    /// Parses the response member `name` if it contains items or keys, and returns whether it does.
    fn read_member<T: DeserializeOwned>(
        &self,
        (outcomes, unprocessed_keys): &mut (Outcomes<T>, Elements),
        name: &str,
        json: &mut Document<'_>,
    ) -> crate::Result<bool> {
        match name {
            "Responses" => json.members(|table_items, _table_name| {
                table_items.elements(|json| {
                    let (result, text) = json.attempt(Document::item)?;
                    let position = self.positions.get(&encode_key(&self.table, &TextAttributes::new(text)));
                    outcomes
                        .push((position.copied().unwrap_or(usize::MAX), self.reader.classify(text, result)));
                    Ok(())
                })
            })?,
            "UnprocessedKeys" => json.members(|table_request, _table_name| {
                read_member(table_request, "Keys", |keys| collect_raw_elements(unprocessed_keys, keys))
            })?,
            _ => return Ok(false),
        }
        Ok(true)
    }
}

//! Batches of any number of writes or reads, split into requests that are within DynamoDB's limits.

mod backoff;
mod dispatch;
mod get;
mod key_batch;
mod write;

pub use self::backoff::Backoff;
pub use self::get::BatchGet;
pub(super) use self::key_batch::KeyBatch;
pub use self::write::{BatchItem, BatchWrite, Unwritten};
use super::json_object::{JsonObjectBuilder, write_json_string};
use super::table::Table;
use crate::Document;

/// Builds the request member `"RequestItems": {<table name>: <opening>[<elements>]<closing>}`.
fn build_request_items(
    table: &Table,
    opening: &[u8],
    elements: &[Vec<u8>],
    closing: &[u8],
) -> JsonObjectBuilder {
    let element_bytes: usize = elements.iter().map(|element| element.len() + 1).sum();
    JsonObjectBuilder::from_writer("RequestItems", opening.len() + element_bytes, |json| {
        json.push(b'{');
        write_json_string(json, table.name());
        json.push(b':');
        json.extend_from_slice(opening);
        json.push(b'[');
        for element in elements {
            json.extend_from_slice(element);
            json.push(b',');
        }
        json.pop_if(|last| *last == b',');
        json.push(b']');
        json.extend_from_slice(closing);
        json.push(b'}');
    })
}

/// Appends the unparsed JSON of each element of the next array in `document` to `elements`.
fn collect_raw_elements(elements: &mut Vec<Vec<u8>>, document: &mut Document<'_>) -> crate::Result<()> {
    document.elements(|element| {
        elements.push(element.skip()?.into());
        Ok(())
    })
}

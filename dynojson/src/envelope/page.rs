//! A response that contains items.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::members::{self, Omission, Shape, describe_member};
use super::{classify, impl_from_text, set_once};
use crate::schema::entity_check::read_image;
use crate::{Document, Error, ErrorKind, Item, Result};

/// A Query or Scan response, from the HTTP API or the AWS CLI, with its items deserialized as `T`.
///
/// It also reads the responses of BatchGetItem, TransactGetItems, PartiQL statements and SearchVectors, and
/// a NoSQL Workbench model. The items of several tables are returned as one sequence.
///
/// Parsing fails if any item cannot be deserialized as `T`. The error's path includes the item's index,
/// as in `Items[3].total`. `Page<Item>` accepts any item.
///
/// ```
/// use dynojson::envelope::Page;
///
/// #[derive(serde::Deserialize)]
/// struct Stock {
///     left: u32,
/// }
///
/// let page: Page<Stock> = r#"{"Count":1,"Items":[{"left":{"N":"3"}}],"ScannedCount":9}"#.parse()?;
/// assert_eq!((page.items[0].left, page.scanned_count), (3, Some(9)));
/// assert!(page.last_evaluated_key.is_none());
/// # Ok::<(), dynojson::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Page<T> {
    /// The items. Empty if the request selected only the count.
    pub items: Vec<T>,
    /// The number of items that matched the filter.
    pub count: usize,
    /// The number of items that were evaluated before filtering.
    pub scanned_count: Option<usize>,
    /// The start key for the next page. `None` on the last page.
    pub last_evaluated_key: Option<Item>,
    /// The token with which the AWS CLI resumes after `--max-items`.
    pub next_token: Option<String>,
    /// The capacity units consumed, if the request asked for them.
    pub capacity_units: Option<f64>,
    /// Whether the response has unprocessed keys or a failed statement.
    has_failures: bool,
}

impl<T> Page<T> {
    /// Returns whether `items` lacks some of the requested items: there is a next page, some keys were not
    /// processed, a statement failed, or the number of items differs from `count`.
    pub fn is_partial(&self) -> bool {
        self.last_evaluated_key.is_some()
            || self.next_token.is_some()
            || self.has_failures
            || self.count != self.items.len()
    }
}

impl_from_text!(Page);

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct ConsumedCapacity {
    capacity_units: Option<f64>,
}

impl<T: DeserializeOwned> Page<T> {
    fn from_document(body: &mut Document<'_>) -> Result<Self> {
        let mut payload = Payload { items: Vec::new(), has_failures: false };
        let mut has_items = None;
        let mut count = None;
        let mut scanned_count = None;
        let mut last_evaluated_key: Option<Item> = None;
        let mut next_token = None;
        let mut consumed_capacity: Option<ConsumedCapacity> = None;
        let mut read_member = |value: &mut Document<'_>, name: &str| match name {
            _ if value.null() => Ok(()),
            members::ITEMS | members::RESPONSES | members::SEARCH_RESULTS | members::DATA_MODEL => {
                set_once(&mut has_items, ())?;
                let shape = classify::get_payload_shape(describe_member(name), value.rest().as_bytes());
                payload.read_value(value, shape.unwrap_or(members::ITEM_ARRAY))
            }
            members::UNPROCESSED_KEYS => {
                payload.read_value(value, Shape::Omission(Omission::UnprocessedKeys))
            }
            members::COUNT => set_once(&mut count, value.plain()?),
            members::SCANNED_COUNT => set_once(&mut scanned_count, value.plain()?),
            members::LAST_EVALUATED_KEY => set_once(&mut last_evaluated_key, value.item()?),
            members::NEXT_TOKEN => set_once(&mut next_token, value.plain()?),
            members::CONSUMED_CAPACITY => set_once(&mut consumed_capacity, value.plain()?),
            _ => value.skip().map(drop),
        };
        body.members(|value, name| read_member(value, name).map_err(|error| error.within(name)))?;
        let count = count.or(has_items.map(|()| payload.items.len())).ok_or_else(|| {
            Error::new(ErrorKind::Missing, "expected a Query or Scan response, found no `Items` or `Count`")
        })?;
        Ok(Page {
            items: payload.items,
            has_failures: payload.has_failures,
            count,
            scanned_count,
            last_evaluated_key: last_evaluated_key.filter(|key| !key.is_empty()),
            next_token,
            capacity_units: consumed_capacity.and_then(|capacity| capacity.capacity_units),
        })
    }
}

struct Payload<T> {
    items: Vec<T>,
    has_failures: bool,
}

impl<T: DeserializeOwned> Payload<T> {
    /// Reads the next value, which has `shape`, and collects the items in it.
    fn read_value(&mut self, value: &mut Document<'_>, shape: Shape) -> Result<()> {
        match shape {
            Shape::Item => self.items.push(read_image(value)?),
            Shape::Array(element_shape) => {
                let mut index = 0;
                value.elements(|element| {
                    self.read_value(element, *element_shape).map_err(|error| error.within_index(index))?;
                    index += 1;
                    Ok(())
                })?;
            }
            Shape::Object(_) if value.null() => {}
            Shape::Tables(_) | Shape::Object(_) => value.members(|member, name| {
                if member.null() {
                    return Ok(());
                }
                self.read_value(member, shape.get_member_shape(name)).map_err(|error| error.within(name))
            })?,
            Shape::Omission(_) => self.has_failures |= !classify::is_empty_value(value.skip()?.as_bytes()),
            Shape::Envelope => return Err(Error::mismatch("items", "write requests")),
            _ => drop(value.skip()?),
        }
        Ok(())
    }
}

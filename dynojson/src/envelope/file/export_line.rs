//! Parses one line of a full or an incremental export.

use std::time::SystemTime;

use serde::de::DeserializeOwned;

use crate::envelope::stream::time::{EpochTime, TimeUnit};
use crate::envelope::{classify, impl_from_text, members, set_once};
use crate::schema::entity_check::{is_accepted_image, read_image, verify_image};
use crate::{Document, Error, ErrorKind, Item, Number, Result};

/// Parses a line of a full export, which has the form `{"Item":…}`.
#[inline]
pub(super) fn parse_item_line<T: DeserializeOwned>(line: &[u8]) -> Result<T> {
    // The fast path accepts DynamoDB's exact formatting. After an error the line is parsed again, so
    // that the error's column is relative to the line.
    if let Some(item) = strip_compact_envelope(line)
        && let result @ Ok(_) =
            verify_image(|| str::from_utf8(item).unwrap_or_default(), crate::from_slice(item))
    {
        return result;
    }
    parse_item_line_slow(line)
}

/// Like [`parse_item_line`], but overwrites `target`.
#[inline]
pub(super) fn parse_item_line_into<T: DeserializeOwned>(line: &[u8], target: &mut T) -> Result<()> {
    let is_read = strip_compact_envelope(line).is_some_and(|item| {
        crate::from_slice_into(item, target).is_ok()
            && is_accepted_image::<T>(|| str::from_utf8(item).unwrap_or_default())
    });
    if !is_read {
        *target = parse_item_line_slow(line)?;
    }
    Ok(())
}

#[inline]
fn strip_compact_envelope(line: &[u8]) -> Option<&[u8]> {
    line.strip_prefix(br#"{"Item":"#)?.strip_suffix(b"}").filter(|item| item.starts_with(b"{\""))
}

#[inline(never)]
fn parse_item_line_slow<T: DeserializeOwned>(line: &[u8]) -> Result<T> {
    Document::read(&Document::text(line)?, |line| {
        let mut item = None;
        line.members(|value, name| match name {
            members::ITEM => set_once(&mut item, read_image(value)?),
            _ if classify::is_exported_change_member(name) => {
                Err(create_line_error("expected `Item`, found a change; read it with `IncrementalExport`"))
            }
            members::ITEMS | members::COUNT => {
                Err(create_line_error("expected `Item`, found a Query or Scan response; read it with `Page`"))
            }
            _ => Err(create_line_error("expected `Item`, as the only member of the line").within(name)),
        })?;
        item.ok_or_else(|| create_line_error("expected `Item`, found an empty object"))
    })
}

/// The net change to one item over the period of an incremental export.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExportedChange<T> {
    /// The time of the last write to the item.
    pub time: SystemTime,
    /// The item's key attributes.
    pub keys: Item,
    /// The item before the period. `None` if it was new, or if the export has new images only.
    pub old: Option<T>,
    /// The item after the period. `None` if it was deleted.
    pub new: Option<T>,
}

impl_from_text!(ExportedChange);

impl<T: DeserializeOwned> ExportedChange<T> {
    fn from_document(line: &mut Document<'_>) -> Result<Self> {
        let mut time = None;
        let mut keys = None;
        let mut old = None;
        let mut new = None;
        let mut read_member = |value: &mut Document<'_>, name: &str| match name {
            _ if value.null() => Ok(()),
            members::METADATA => read_metadata(value, &mut time),
            members::KEYS => set_once(&mut keys, value.item()?),
            members::OLD_IMAGE => set_once(&mut old, read_image(value)?),
            members::NEW_IMAGE => set_once(&mut new, read_image(value)?),
            // Skipping a mistyped `NewImage` would turn a write into a deletion.
            _ => Err(create_line_error("expected `Metadata`, `Keys`, `OldImage` or `NewImage`")),
        };
        line.members(|value, name| {
            if name == members::ITEM {
                return Err(create_line_error("expected a change, found `Item`; read it with `Export`"));
            }
            read_member(value, name).map_err(|error| error.within(name))
        })?;
        match (time, keys) {
            (Some(time), Some(keys)) => Ok(ExportedChange { time, keys, old, new }),
            _ => Err(create_line_error("expected a change with `Metadata.WriteTimestampMicros` and `Keys`")),
        }
    }
}

fn read_metadata(metadata: &mut Document<'_>, time: &mut Option<SystemTime>) -> Result<()> {
    metadata.members(|value, name| match name {
        "WriteTimestampMicros" => set_once(time, read_write_time(value).map_err(|error| error.within(name))?),
        _ => value.skip().map(drop),
    })
}

/// Accepts `{"N":"…"}`, which exports contain, and the bare digits that some AWS documentation shows.
fn read_write_time(value: &mut Document<'_>) -> Result<SystemTime> {
    #[derive(serde::Deserialize)]
    struct TypedNumber {
        #[serde(rename = "N")]
        digits: String,
    }

    let time = match value.peek() {
        Some(b'{') => EpochTime { count: value.plain::<TypedNumber>()?.digits.parse::<Number>()?.to_f64() },
        _ => EpochTime::from_document(value)?,
    };
    time.to_system_time(Some(TimeUnit::Microsecond))
}

#[cold]
fn create_line_error(message: &str) -> Error {
    Error::new(ErrorKind::Syntax, message)
}

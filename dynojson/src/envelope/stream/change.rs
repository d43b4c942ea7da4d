//! The result of reading one change record.

use std::fmt;
use std::sync::Arc;
use std::time::SystemTime;

use crate::{Error, Item};

/// A change, or a record that could not be read as one.
pub type Record<T> = Result<Change<T>, Box<BadRecord>>;

/// One write to a table, with its images as `T`.
///
/// The stream's view type determines which images are present. `KEYS_ONLY` includes neither.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change<T> {
    /// The type of the write.
    pub kind: ChangeKind,
    /// The item's key attributes. [`from_item`](crate::from_item) reads them into a struct.
    pub keys: Item,
    /// The item before the write.
    pub old: Option<T>,
    /// The item after the write.
    pub new: Option<T>,
    /// Whether DynamoDB removed the item because its time to live expired.
    pub expired: bool,
    /// The approximate time of the write.
    pub time: Option<SystemTime>,
    /// The record's sequence number in its shard.
    ///
    /// For Kinesis it is that of the Kinesis record, and in a Firehose transformation it is the
    /// `recordId`. A record in a file from Firehose has none.
    pub sequence_number: Option<String>,
    /// The `eventID`, which is the same for every delivery of this change.
    pub event_id: Option<String>,
    /// The table's name, from the record or from the ARN of its stream. GetRecords returns neither.
    pub table: Option<String>,
    /// The billed size of the keys and both images together.
    pub size_bytes: Option<usize>,
    /// The `eventID` if the record came from EventBridge Pipes, or the ID of its SQS message.
    pub(super) delivery_id: Option<Arc<str>>,
}

impl<T> Change<T> {
    /// Returns the identifier to pass to [`BatchResponse::fail`](crate::envelope::BatchResponse::fail): the
    /// sequence number, the `eventID` in a batch from EventBridge Pipes, or the `messageId` in one from SQS.
    pub fn batch_id(&self) -> Option<&str> {
        self.delivery_id.as_deref().or(self.sequence_number.as_deref())
    }
}

/// The type of a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChangeKind {
    /// The item was created.
    Insert,
    /// The item was replaced or updated.
    Modify,
    /// The item was deleted, or it expired.
    Remove,
}

impl ChangeKind {
    /// The record's `eventName`: `INSERT`, `MODIFY` or `REMOVE`.
    pub fn as_str(self) -> &'static str {
        match self {
            ChangeKind::Insert => "INSERT",
            ChangeKind::Modify => "MODIFY",
            ChangeKind::Remove => "REMOVE",
        }
    }
}

/// A record that is malformed or cannot be deserialized as the type, with the parts that could be read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BadRecord {
    /// The cause. Its path starts with the invalid member, as in `NewImage.total`.
    pub error: Error,
    /// See [`Change::kind`].
    pub kind: Option<ChangeKind>,
    /// See [`Change::sequence_number`].
    pub sequence_number: Option<String>,
    /// The item's key attributes. Empty if they could not be read.
    pub keys: Item,
    /// The item before the write, as DynamoDB JSON for [`from_str`](crate::from_str).
    pub old: Option<String>,
    /// The item after the write, in the same format.
    pub new: Option<String>,
    /// The original text of the whole record, for a dead-letter queue.
    pub text: String,
    pub(super) is_unknown_entity: bool,
    /// The `eventID` if the record came from EventBridge Pipes, or the ID of its SQS message.
    pub(super) delivery_id: Option<Arc<str>>,
}

impl BadRecord {
    /// See [`Change::batch_id`].
    pub fn batch_id(&self) -> Option<&str> {
        self.delivery_id.as_deref().or(self.sequence_number.as_deref())
    }

    /// Returns whether the record is valid but describes an entity other than the type or its variants.
    ///
    /// The type must derive `Dyno`, and every image must have another tag, or else no tag and a key that
    /// matches no template. It is `false` if an item changes from a known entity to an unknown one.
    pub fn is_unknown_entity(&self) -> bool {
        self.is_unknown_entity
    }
}

impl fmt::Display for BadRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(number) = &self.sequence_number {
            write!(f, "record {}: ", number.escape_debug())?;
        }
        self.error.fmt(f)
    }
}

impl std::error::Error for BadRecord {}

//! A batch of change records.

use serde::de::DeserializeOwned;

use super::change::Record;
use super::record::{Delivery, read_record};
use crate::envelope::{classify, impl_from_text, members};
use crate::json::framing::RawMember;
use crate::{Document, Error, ErrorKind, Result};

/// Ten times Lambda's largest batch. It bounds memory, because two bytes of input can produce a
/// `BadRecord` of hundreds of bytes.
const MAX_RECORDS: usize = 100_000;

/// The limits of [`Event::context`]. Its largest member is a tumbling window's state, of up to 1 MB.
const MAX_CONTEXT_MEMBERS: usize = 1000;
const MAX_CONTEXT_BYTES: usize = 2 << 20;

/// A batch of change records, with their images as `T`.
///
/// It reads a Lambda event from DynamoDB Streams, Kinesis or Firehose, a GetRecords response of
/// either stream, the array that EventBridge Pipes sends, and one or more consecutive bare
/// records. Records may be forwarded inside SQS, SNS or EventBridge messages. It can be used
/// directly as a `lambda_runtime` payload.
///
/// A record that cannot be deserialized as `T` becomes a [`BadRecord`](super::change::BadRecord) at
/// the same index. Parsing fails only if the text is not JSON, has none of these forms, or exceeds
/// 32 MiB or 100,000 records.
///
/// ```
/// use dynojson::envelope::{ChangeKind, Event};
///
/// #[derive(serde::Deserialize)]
/// struct Stock {
///     left: u32,
/// }
///
/// let event: Event<Stock> = serde_json::from_str(
///     r#"{"Records":[{"eventName":"INSERT","dynamodb":{"Keys":{"id":{"S":"a"}},
///         "NewImage":{"id":{"S":"a"},"left":{"N":"3"}},"SequenceNumber":"111"}}]}"#,
/// )?;
/// for record in event {
///     let change = record?;
///     assert_eq!((change.kind, change.new.map(|stock| stock.left)), (ChangeKind::Insert, Some(3)));
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Event<T> {
    /// Every record, in input order.
    pub records: Vec<Record<T>>,
    /// The event's other members, such as `NextShardIterator` or a tumbling window's `state`.
    pub context: serde_json::Map<String, serde_json::Value>,
}

impl_from_text!(Event);

impl<T: DeserializeOwned> Event<T> {
    fn from_document(document: &mut Document<'_>) -> Result<Self> {
        Self::read_at_depth(document, 0)
    }

    /// Reads an event that is inside `depth` messages of other services.
    pub(super) fn read_at_depth(document: &mut Document<'_>, depth: usize) -> Result<Self> {
        let mut event = Event { records: Vec::new(), context: serde_json::Map::new() };
        let mut context_bytes = 0;
        loop {
            match document.peek() {
                Some(b'[') => document.elements(|record| event.push_record(record, Delivery::Pipe, depth))?,
                _ => event.read_object(document, &mut context_bytes, depth)?,
            }
            if document.peek().is_none() {
                return Ok(event);
            }
        }
    }

    fn push_record(&mut self, record: &mut Document<'_>, delivery: Delivery, depth: usize) -> Result<()> {
        read_record(record, delivery, depth, &mut self.records)?;
        if self.records.len() > MAX_RECORDS {
            let message = format_args!("an event is limited to {MAX_RECORDS} records");
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        Ok(())
    }

    /// Reads an object that either contains records or is a record.
    fn read_object(
        &mut self,
        object: &mut Document<'_>,
        context_bytes: &mut usize,
        depth: usize,
    ) -> Result<()> {
        let mut has_records = false;
        let mut is_record = false;
        let mut context = Vec::<(_, &str)>::new();
        let (result, text) = object.attempt(|object| {
            object.members(|value, name| {
                if let members::RECORDS | members::FIREHOSE_RECORDS | members::SQS_MESSAGES = name {
                    has_records = true;
                    return value
                        .elements(|record| self.push_record(record, Delivery::Direct, depth))
                        .map_err(|error| error.within(name));
                }
                if context.len() == MAX_CONTEXT_MEMBERS {
                    return Err(create_context_limit_error());
                }
                let text = value.skip()?;
                is_record |=
                    classify::is_record_member(RawMember { name: name.as_bytes(), value: text.as_bytes() });
                context.push((name.to_owned(), text));
                Ok(())
            })
        })?;
        result?;
        if has_records {
            for (name, text) in context {
                *context_bytes += name.len() + text.len();
                if *context_bytes > MAX_CONTEXT_BYTES {
                    return Err(create_context_limit_error());
                }
                let value = Document::read(text, Document::plain).map_err(|error| error.within(&name))?;
                self.context.insert(name, value);
            }
        } else if is_record || classify::is_cloudtrail_event(text.as_bytes()) {
            Document::read(text, |record| self.push_record(record, Delivery::Direct, depth))?;
        } else {
            let message = "expected change records, found an object with neither `Records` nor `dynamodb`";
            return Err(Error::new(ErrorKind::Missing, message));
        }
        Ok(())
    }
}

#[cold]
fn create_context_limit_error() -> Error {
    let message = format_args!(
        "apart from its records, an event is limited to {MAX_CONTEXT_MEMBERS} members and {} MiB",
        MAX_CONTEXT_BYTES >> 20
    );
    Error::new(ErrorKind::TooLarge, message)
}

impl<T> IntoIterator for Event<T> {
    type Item = Record<T>;
    type IntoIter = std::vec::IntoIter<Record<T>>;

    fn into_iter(self) -> Self::IntoIter {
        self.records.into_iter()
    }
}

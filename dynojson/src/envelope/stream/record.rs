//! Reads one change record. Reading continues after an error, so that a `BadRecord` has all valid parts.

use std::borrow::Cow;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::change::{BadRecord, Change, ChangeKind, Record};
use super::event::Event;
use super::kinesis;
use super::time::{EpochTime, TimeUnit};
use crate::envelope::members::{self, Role, describe_member};
use crate::envelope::{classify, create_duplicate_member_error};
use crate::schema::entity_check::verify_image;
use crate::{Document, Error, ErrorKind, Item, Result};

const EVENT_NAME: &str = "eventName";
/// The maximum number of messages around a record. A route through EventBridge, SNS and SQS has three.
const MAX_FORWARDING_DEPTH: usize = 6;
const CREATION_TIME: &str = "ApproximateCreationDateTime";

/// How a record was delivered, which determines its [`Change::batch_id`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Delivery {
    Direct,
    /// Through EventBridge Pipes.
    Pipe,
}

/// Reads the next value of `document` as a record, and appends the result to `records`. A message of another
/// service appends each record that it forwards. Returns an error only for invalid JSON.
///
/// `depth` is the number of messages that enclose the record.
pub fn read_record<T: DeserializeOwned>(
    document: &mut Document<'_>,
    delivery: Delivery,
    depth: usize,
    records: &mut Vec<Record<T>>,
) -> Result<()> {
    let mut outer = RecordBuilder::new();
    let (result, text) =
        document.attempt(|record| outer.read_object(record, RecordBuilder::read_record_member))?;
    outer.record_first_error(result);
    if delivery == Delivery::Pipe && outer.delivery_id.is_none() {
        outer.delivery_id = outer.event_id.as_deref().map(Arc::from);
    }
    let Some(encoded_record) = outer.encoded_record.take() else {
        outer.append_to(records, text, depth);
        return Ok(());
    };

    // `outer` is a Kinesis or Firehose record, which contains the change record in base64.
    let decoded_bytes = kinesis::decode_base64(encoded_record.as_bytes());
    let decoded_text = decoded_bytes.as_deref().map_err(Error::clone).and_then(Document::text);
    let mut inner = RecordBuilder { first_error: outer.first_error, ..RecordBuilder::new() };
    let result = match &decoded_text {
        Ok(text) => {
            Document::read(text, |record| inner.read_object(record, RecordBuilder::read_record_member))
        }
        Err(error) => Err(error.clone()),
    };
    inner.record_first_error(result.map_err(|error| error.within(members::DATA)));
    // If Pipes has forwarded a record of DynamoDB Streams to Kinesis, its binary values are encoded only once.
    inner.is_from_kinesis |= !inner.is_from_streams;
    inner.sequence_number = outer.sequence_number;
    inner.delivery_id = outer.delivery_id;
    inner.append_to(records, text, depth);
    Ok(())
}

/// The result of deserializing an item, and the item's text.
struct Image<'de, T> {
    item: Result<T>,
    text: Cow<'de, str>,
}

impl<'de, T: DeserializeOwned> Image<'de, T> {
    /// Reads an image into `slot`. Returns an error if `slot` is already set.
    fn read_into(slot: &mut Option<Self>, value: &mut Document<'de>) -> Result<()> {
        if slot.is_some() {
            return Err(create_duplicate_member_error());
        }
        let (item, text) = value.attempt(Document::item)?;
        *slot = Some(Image { item: verify_image(|| text, item), text: text.into() });
        Ok(())
    }

    /// Deserializes the image again if it has binary values, which Kinesis encodes twice.
    fn decode_kinesis_binaries(&mut self) {
        match kinesis::decode_image_binaries(&self.text) {
            Ok(None) => {}
            Ok(Some(text)) => {
                *self = Image { item: verify_image(|| &text, crate::from_str(&text)), text: text.into() }
            }
            Err(error) => self.item = Err(error),
        }
    }
}

/// The reason why a record is a [`BadRecord`].
struct RecordError {
    error: Error,
    /// Whether the only error is that every image is an unknown entity.
    is_unknown_entity: bool,
}

struct ForwardedText<'de> {
    member_name: String,
    json: Cow<'de, str>,
}

/// Collects the members of a record, which can appear in any order.
struct RecordBuilder<'de, T> {
    kind: Option<ChangeKind>,
    keys: Option<Image<'de, Item>>,
    old_image: Option<Image<'de, T>>,
    new_image: Option<Image<'de, T>>,
    is_service_identity: bool,
    is_dynamodb_principal: bool,
    time: Option<EpochTime>,
    time_unit: Option<TimeUnit>,
    sequence_number: Option<String>,
    event_id: Option<String>,
    /// The `eventID` if the record came from EventBridge Pipes, or the ID of its SQS message.
    delivery_id: Option<Arc<str>>,
    table: Option<String>,
    size_bytes: Option<usize>,
    is_from_kinesis: bool,
    /// Whether the record has a `StreamViewType`, which only DynamoDB Streams adds.
    is_from_streams: bool,
    /// The member that contains the change records, if this is a message of SQS, SNS or EventBridge.
    forwarded: Option<ForwardedText<'de>>,
    /// The change record in base64, if this is a Kinesis or Firehose record.
    encoded_record: Option<Cow<'de, str>>,
    /// The first error outside the images.
    first_error: Option<Error>,
}

impl<'de, T: DeserializeOwned> RecordBuilder<'de, T> {
    fn new() -> Self {
        RecordBuilder {
            kind: None,
            keys: None,
            old_image: None,
            new_image: None,
            is_service_identity: false,
            is_dynamodb_principal: false,
            time: None,
            time_unit: None,
            sequence_number: None,
            event_id: None,
            delivery_id: None,
            table: None,
            size_bytes: None,
            is_from_kinesis: false,
            is_from_streams: false,
            forwarded: None,
            encoded_record: None,
            first_error: None,
        }
    }

    fn record_first_error(&mut self, result: Result<()>) {
        if let Err(error) = result {
            self.first_error.get_or_insert(error);
        }
    }

    /// Calls `read_member` on each non-null member. If that fails, records the error and skips the member.
    fn read_object(
        &mut self,
        object: &mut Document<'de>,
        read_member: impl Fn(&mut Self, &mut Document<'de>, &str) -> Result<()>,
    ) -> Result<()> {
        object.members(|value, name| {
            if !value.null() {
                let (result, _) = value.attempt(|value| read_member(self, value, name))?;
                self.record_first_error(result.map_err(|error| error.within(name)));
            }
            Ok(())
        })
    }

    fn read_record_member(&mut self, value: &mut Document<'de>, name: &str) -> Result<()> {
        match name {
            members::DYNAMODB => self.read_object(value, Self::read_change_member)?,
            members::KINESIS => self.read_object(value, Self::read_kinesis_member)?,
            "userIdentity" => self.read_object(value, Self::read_identity_member)?,
            EVENT_NAME => {
                let event_name = value.string()?;
                let kinds = [ChangeKind::Insert, ChangeKind::Modify, ChangeKind::Remove];
                self.kind = kinds.into_iter().find(|kind| kind.as_str() == event_name);
            }
            "eventID" => self.event_id = Some(value.string()?.into()),
            members::EVENT_SOURCE_ARN => {
                if let Some(table) = parse_table_name(&value.string()?) {
                    self.table = Some(table.into());
                }
            }
            "tableName" => self.table = Some(value.string()?.into()),
            "recordFormat" => {
                value.skip()?;
                self.is_from_kinesis = true;
            }
            "messageId" | "MessageId" => self.delivery_id = Some(value.string()?.into()),
            _ if matches!(describe_member(name).role, Role::ForwardedRecord) => {
                let json = if value.peek() == Some(b'"') { value.string()? } else { value.skip()?.into() };
                self.forwarded = Some(ForwardedText { member_name: name.into(), json });
            }
            _ => self.read_kinesis_member(value, name)?,
        }
        Ok(())
    }

    /// Lambda nests these members under `kinesis`. GetRecords, Pipes and Firehose put them in the record.
    fn read_kinesis_member(&mut self, value: &mut Document<'de>, name: &str) -> Result<()> {
        match name {
            members::DATA | members::GET_RECORDS_DATA => self.encoded_record = Some(value.string()?),
            "sequenceNumber" | "SequenceNumber" | "recordId" => {
                self.sequence_number = Some(value.string()?.into())
            }
            _ => drop(value.skip()?),
        }
        Ok(())
    }

    fn read_change_member(&mut self, value: &mut Document<'de>, name: &str) -> Result<()> {
        match name {
            members::KEYS => Image::read_into(&mut self.keys, value)?,
            members::NEW_IMAGE => Image::read_into(&mut self.new_image, value)?,
            members::OLD_IMAGE => Image::read_into(&mut self.old_image, value)?,
            "SequenceNumber" => self.sequence_number = Some(value.string()?.into()),
            "StreamViewType" => {
                value.skip()?;
                self.is_from_streams = true;
            }
            "SizeBytes" => self.size_bytes = value.plain()?,
            CREATION_TIME => self.time = Some(EpochTime::from_document(value)?),
            "ApproximateCreationDateTimePrecision" => {
                self.time_unit = TimeUnit::from_precision(&value.string()?)
            }
            _ => drop(value.skip()?),
        }
        Ok(())
    }

    /// GetRecords capitalizes these names, and Lambda does not.
    fn read_identity_member(&mut self, value: &mut Document<'de>, name: &str) -> Result<()> {
        match name {
            "type" | "Type" => self.is_service_identity = value.string()? == "Service",
            "principalId" | "PrincipalId" => {
                self.is_dynamodb_principal = value.string()? == "dynamodb.amazonaws.com"
            }
            _ => drop(value.skip()?),
        }
        Ok(())
    }

    /// Appends this record to `records`, or else the records that it forwards.
    fn append_to(&mut self, records: &mut Vec<Record<T>>, text: &str, depth: usize) {
        if self.keys.is_none() {
            if classify::is_cloudtrail_event(text.as_bytes()) {
                self.first_error = Some(Error::new(ErrorKind::Type, classify::CLOUDTRAIL_MESSAGE));
            } else if self.first_error.is_none()
                && let Some(forwarded) = self.forwarded.take()
            {
                match self.read_forwarded_records(&forwarded.json, depth) {
                    Ok(forwarded_records) => return records.extend(forwarded_records),
                    Err(error) => self.first_error = Some(error.within(&forwarded.member_name)),
                }
            }
        }
        records.push(self.build(text));
    }

    /// Reads the records in `json`. A failure of any of them is reported under this message's identifier.
    fn read_forwarded_records(&self, json: &str, depth: usize) -> Result<Vec<Record<T>>> {
        if depth == MAX_FORWARDING_DEPTH {
            let message = format_args!("a record is limited to {MAX_FORWARDING_DEPTH} enclosing messages");
            return Err(Error::new(ErrorKind::TooDeep, message));
        }
        let mut records = Document::read(json, |document| Event::read_at_depth(document, depth + 1))?.records;
        let batch_id = self.delivery_id.as_deref().or(self.sequence_number.as_deref()).map(Arc::<str>::from);
        for record in &mut records {
            match record {
                Ok(change) => change.delivery_id.clone_from(&batch_id),
                Err(bad_record) => bad_record.delivery_id.clone_from(&batch_id),
            }
        }
        Ok(records)
    }

    /// Moves the collected members into a record. `text` is the record's original text.
    fn build(&mut self, text: &str) -> Record<T> {
        if self.is_from_kinesis {
            if let Some(keys) = &mut self.keys {
                keys.decode_kinesis_binaries();
            }
            for image in [&mut self.old_image, &mut self.new_image].into_iter().flatten() {
                image.decode_kinesis_binaries();
            }
        }
        let time = self.time.map(|time| time.to_system_time(self.time_unit)).transpose();
        let time = time.unwrap_or_else(|error| {
            self.record_first_error(Err(error.within(CREATION_TIME)));
            None
        });
        let keys = self.take_keys().unwrap_or_else(|error| {
            self.record_first_error(Err(error));
            Item::new()
        });
        let kind = match self.validate() {
            Ok(kind) => kind,
            Err(error) => return Err(self.build_bad_record(error, keys, text)),
        };
        Ok(Change {
            kind,
            keys,
            old: self.old_image.take().and_then(|image| image.item.ok()),
            new: self.new_image.take().and_then(|image| image.item.ok()),
            expired: kind == ChangeKind::Remove && self.is_service_identity && self.is_dynamodb_principal,
            time,
            sequence_number: self.sequence_number.take(),
            event_id: self.event_id.take(),
            table: self.table.take(),
            size_bytes: self.size_bytes,
            delivery_id: self.delivery_id.take(),
        })
    }

    fn take_keys(&mut self) -> Result<Item> {
        match self.keys.take() {
            Some(keys) => keys.item.map_err(|error| error.within(members::KEYS)),
            None => Err(create_missing_member_error(members::DYNAMODB, "a change record with `Keys`")),
        }
    }

    /// Returns the kind of the change, or the error to report. An error outside the images has priority.
    fn validate(&mut self) -> Result<ChangeKind, RecordError> {
        if let Some(error) = self.first_error.take() {
            return Err(RecordError { error, is_unknown_entity: false });
        }
        let Some(kind) = self.kind else {
            let error = create_missing_member_error(EVENT_NAME, "INSERT, MODIFY or REMOVE");
            return Err(RecordError { error, is_unknown_entity: false });
        };
        match self.find_image_error() {
            Some(error) => Err(error),
            None => Ok(kind),
        }
    }

    /// Returns the error of an image. Any other error has priority over `ErrorKind::UnknownEntity`.
    fn find_image_error(&self) -> Option<RecordError> {
        // An unknown tag in a nested value has another kind: it is an invalid attribute of a known entity.
        let is_unknown = |error: &Error| error.kind() == ErrorKind::UnknownEntity;
        let images = [(members::NEW_IMAGE, &self.new_image), (members::OLD_IMAGE, &self.old_image)];
        let mut results = images.iter().filter_map(|(name, image)| Some((name, &image.as_ref()?.item)));
        let errors = results.clone().filter_map(|(name, result)| Some((name, result.as_ref().err()?)));
        let (name, error) = errors.min_by_key(|(_, error)| is_unknown(error))?;
        let is_unknown_entity = results.all(|(_, result)| result.as_ref().is_err_and(is_unknown));
        Some(RecordError { error: error.clone().within(name), is_unknown_entity })
    }

    #[cold]
    fn build_bad_record(&mut self, cause: RecordError, keys: Item, text: &str) -> Box<BadRecord> {
        Box::new(BadRecord {
            error: cause.error,
            kind: self.kind,
            sequence_number: self.sequence_number.take(),
            keys,
            old: self.old_image.take().map(|image| image.text.into()),
            new: self.new_image.take().map(|image| image.text.into()),
            text: text.into(),
            is_unknown_entity: cause.is_unknown_entity,
            delivery_id: self.delivery_id.take(),
        })
    }
}

#[cold]
fn create_missing_member_error(name: &str, expected: &str) -> Error {
    Error::new(ErrorKind::Missing, format_args!("expected {expected}")).within(name)
}

/// Returns `name` from `arn:aws:dynamodb:…:table/name/stream/…`.
fn parse_table_name(stream_arn: &str) -> Option<&str> {
    let mut slashes = memchr::memchr_iter(b'/', stream_arn.as_bytes());
    let first_slash = slashes.next()?;
    if !stream_arn[..first_slash].ends_with(":table") {
        return None;
    }
    stream_arn.get(first_slash + 1..slashes.next().unwrap_or(stream_arn.len()))
}

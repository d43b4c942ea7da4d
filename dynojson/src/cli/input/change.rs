//! One representation for stream records and the lines of an incremental export.

use std::time::SystemTime;

use crate::envelope::{ChangeKind, Event, ExportedChange, Record, classify, members};
use crate::{Item, Result, Value};

#[derive(Clone)]
pub struct Change {
    /// The event name, the time and other properties, under the names that `decode` prints.
    pub metadata: Item,
    pub keys: Item,
    pub new_image: Option<Item>,
    old_image: Option<Item>,
}

impl Change {
    /// Returns the changes in `text`. There are several only if it is a message that forwards several.
    pub fn read_all(text: &[u8]) -> Vec<Result<Change>> {
        if classify::is_exported_change(text) {
            return vec![Change::from_export_line(text)];
        }
        match Event::<Item>::from_slice(text) {
            Ok(event) => event.into_iter().map(Change::from_stream_record).collect(),
            Err(error) => vec![Err(error)],
        }
    }

    fn from_stream_record(record: Record<Item>) -> Result<Change> {
        let record = record.map_err(|bad_record| bad_record.error)?;
        let metadata = collect_present([
            ("eventName", Some(record.kind.as_str().into())),
            ("eventID", record.event_id.map(Value::S)),
            ("tableName", record.table.map(Value::S)),
            ("SequenceNumber", record.sequence_number.map(Value::S)),
            ("timeMicros", record.time.and_then(to_epoch_micros)),
            ("expired", record.expired.then_some(true.into())),
        ]);
        Ok(Change { metadata, keys: record.keys, new_image: record.new, old_image: record.old })
    }

    fn from_export_line(text: &[u8]) -> Result<Change> {
        let ExportedChange::<Item> { time, keys, old, new, .. } = ExportedChange::from_slice(text)?;
        let event_name = match (&old, &new) {
            (_, None) => ChangeKind::Remove.as_str(),
            (Some(_), Some(_)) => ChangeKind::Modify.as_str(),
            // An export of new images only does not record whether the item existed before.
            (None, Some(_)) => "PUT",
        };
        let metadata =
            collect_present([("eventName", Some(event_name.into())), ("timeMicros", to_epoch_micros(time))]);
        Ok(Change { metadata, keys, new_image: new, old_image: old })
    }

    /// Yields the keys, the old image and the new image with their member names, omitting absent images.
    pub fn iter_keys_and_images(&self) -> impl Iterator<Item = (&'static str, &Item)> {
        let items = [
            (members::KEYS, Some(&self.keys)),
            (members::OLD_IMAGE, self.old_image.as_ref()),
            (members::NEW_IMAGE, self.new_image.as_ref()),
        ];
        items.into_iter().filter_map(|(name, item)| Some((name, item?)))
    }
}

fn collect_present<const N: usize>(attributes: [(&str, Option<Value>); N]) -> Item {
    attributes.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

fn to_epoch_micros(time: SystemTime) -> Option<Value> {
    let micros = time.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_micros();
    u64::try_from(micros).ok().map(Value::from)
}

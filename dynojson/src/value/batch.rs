//! Splits a sequence of writes into requests that are within the limits of `BatchWriteItem`.

use std::collections::VecDeque;

use super::item::Item;

pub(crate) const MAX_WRITES_PER_REQUEST: usize = 25;

/// DynamoDB limits the request body, including escapes and base64, to 16 MB. The difference is
/// reserved for the table name and the request options.
const MAX_WRITE_BYTES_PER_REQUEST: usize = 15_900_000;

/// Writes that are not yet part of a request, in order.
#[derive(Clone, Default)]
pub(crate) struct WriteQueue {
    writes: VecDeque<QueuedWrite>,
}

#[derive(Clone)]
struct QueuedWrite {
    key: Option<Item>,
    json: Vec<u8>,
}

impl QueuedWrite {
    fn has_same_key(&self, other: &QueuedWrite) -> bool {
        match (&self.key, &other.key) {
            (Some(key), Some(other_key)) => key.values().eq(other_key.values()),
            _ => false,
        }
    }
}

impl WriteQueue {
    pub(crate) fn len(&self) -> usize {
        self.writes.len()
    }

    /// Appends `json`, which is one serialized `WriteRequest`.
    ///
    /// `key` is its primary key, with the partition key first. If the caller does not know the
    /// table's key schema, it passes `None` and duplicate keys are not detected.
    pub(crate) fn push(&mut self, key: Option<Item>, json: Vec<u8>) {
        self.writes.push_back(QueuedWrite { key, json });
    }

    /// Removes and returns the writes of the next request, or returns `None` if the queue is empty.
    pub(crate) fn pop_request(&mut self) -> Option<Vec<Vec<u8>>> {
        if self.writes.is_empty() {
            return None;
        }
        // A write that exceeds the byte limit alone gets its own request, so the queue always shrinks.
        let write_count = self.count_writes_within_limits().max(1);
        Some(self.writes.drain(..write_count).map(|write| write.json).collect())
    }

    /// Like `pop_request`, but returns `None` until more writes are queued than one request can contain.
    #[cfg(feature = "cli")]
    pub(crate) fn pop_full_request(&mut self) -> Option<Vec<Vec<u8>>> {
        if self.len() > MAX_WRITES_PER_REQUEST { self.pop_request() } else { None }
    }

    fn count_writes_within_limits(&self) -> usize {
        let mut request_bytes = 0;
        for (index, write) in self.writes.iter().enumerate() {
            request_bytes += write.json.len() + ",".len();
            // DynamoDB rejects a request that contains two writes with the same key.
            let is_duplicate = self.writes.range(..index).any(|earlier| earlier.has_same_key(write));
            if index == MAX_WRITES_PER_REQUEST || request_bytes > MAX_WRITE_BYTES_PER_REQUEST || is_duplicate
            {
                return index;
            }
        }
        self.len()
    }
}

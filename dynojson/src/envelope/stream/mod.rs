//! Reads change records from the events of Lambda, Kinesis, Firehose and EventBridge Pipes.

pub(super) mod change;
pub(super) mod event;
mod kinesis;
mod record;
pub(super) mod response;
pub(super) mod time;

//! Reads input files of any supported shape as batches of items, in constant memory.

mod buffer;
mod change;
pub mod fuzzing;
mod source;
mod split;
mod walk;

use std::ops::Range;
use std::sync::mpsc;
use std::thread;

pub use self::buffer::InputBuffer;
pub use self::change::Change;
pub use self::source::{InputSource, PARTIAL_EXPORT_MESSAGE, find_sources};
pub use self::split::{Batch, split_text};
pub use self::walk::{EntryKind, Stop, walk_document};
use crate::cli::args::TopLevelKind;
use crate::convert::Text;
use crate::envelope::classify::{self, Classification, ItemFormat};
use crate::envelope::members::{self, Shape};
pub use crate::error::position::Position;
use crate::json::framing::{TrimJson, get_first_member, may_contain_scalar_tag};
use crate::{Document, Item};

/// Large enough to amortize the cost of sending a batch to a thread, and small enough for its CPU cache.
const BATCH_BYTES: usize = 256 << 10;

/// The command-line options that control how the input is read.
#[derive(Clone, Copy)]
pub struct InputOptions {
    /// Whether the items are plain JSON, not DynamoDB JSON.
    pub is_plain: bool,
    /// Whether a top-level object is an item or an envelope, or is to be detected.
    pub top: TopLevelKind,
    /// Whether to continue after an error.
    pub keep_going: bool,
}

impl InputOptions {
    /// Wraps the text of an item in a value that serializes as that item.
    pub fn wrap_item(self, item: &[u8]) -> Text<'_> {
        if self.is_plain { Text::plain(item) } else { Text::dynamodb(item) }
    }

    /// Parses the text of an item. Unlike `to_item`, it accepts an item that exceeds DynamoDB's size limit.
    pub fn parse_item(self, item: &[u8]) -> crate::Result<Item> {
        if self.is_plain { Item::from_plain_json(&Document::text(item)?) } else { crate::from_slice(item) }
    }

    fn item_format(self) -> ItemFormat {
        if self.is_plain { ItemFormat::Plain } else { ItemFormat::DynamoDb }
    }

    /// Classifies the object at the start of `text`, unless `--top` specifies its shape.
    fn classify_object(self, text: &[u8]) -> Classification {
        match self.top {
            TopLevelKind::Auto => classify::classify_object(text, self.item_format()),
            TopLevelKind::Item => Classification::Shape(Shape::Item),
            TopLevelKind::Envelope => Classification::Shape(Shape::Envelope),
        }
    }

    /// Returns the range of the item, if `line` appears to be a bare item or `{"Item":…}`.
    ///
    /// Large files use these two forms. The guess is correct if the range parses as an item.
    #[inline]
    pub fn guess_item_range(self, line: &[u8]) -> Option<Range<usize>> {
        let line = line.trim_json_end();
        if !line.ends_with(b"}") {
            return None;
        }
        // DynamoDB's exact formatting of an export. If `Item` is an attribute, the range is not an item.
        const EXPORT_PREFIX: &[u8] = br#"{"Item":"#;
        if !self.is_plain
            && self.top != TopLevelKind::Item
            && let Some([b'{', b'"', ..]) = line.strip_prefix(EXPORT_PREFIX)
        {
            return Some(EXPORT_PREFIX.len()..line.len() - 1);
        }
        let first_member = get_first_member(line)?;
        let is_bare_item = match self.top {
            // The slow path determines whether plain JSON that resembles a type tag is DynamoDB JSON.
            TopLevelKind::Auto if self.is_plain && may_contain_scalar_tag(line) => false,
            TopLevelKind::Auto => classify::starts_item(first_member, self.item_format()),
            TopLevelKind::Item => true,
            TopLevelKind::Envelope => false,
        };
        if is_bare_item {
            return Some(0..line.len());
        }
        let is_wrapped_item = first_member.name == members::ITEM.as_bytes()
            && first_member.value.starts_with(b"{")
            && (!self.is_plain || self.top == TopLevelKind::Envelope);
        is_wrapped_item.then(|| line.len() - first_member.value.len()..line.len() - 1)
    }
}

/// Applies [`classify::starts_item`] to consecutive objects in plain JSON, which usually start alike.
#[derive(Default)]
pub struct PlainItemFilter<'a> {
    /// The text before the first value of the last item whose first value is a scalar.
    known_prefix: Option<&'a [u8]>,
}

impl<'a> PlainItemFilter<'a> {
    #[inline]
    pub fn starts_item(&mut self, text: &'a [u8]) -> bool {
        let is_scalar = |value: &[u8]| matches!(value, [b'"' | b'-' | b'0'..=b'9', ..]);
        if self.known_prefix.and_then(|prefix| text.strip_prefix(prefix)).is_some_and(is_scalar) {
            return true;
        }
        let first_member =
            get_first_member(text).filter(|&member| classify::starts_item(member, ItemFormat::Plain));
        if let Some(member) = first_member
            && is_scalar(member.value)
        {
            self.known_prefix = Some(&text[..text.len() - member.value.len()]);
        }
        first_member.is_some()
    }
}

/// Yields the batches of the input in order. A background thread reads ahead.
pub struct Batches {
    receiver: mpsc::Receiver<Batch>,
    reader_thread: Option<thread::JoinHandle<()>>,
}

impl Batches {
    /// Starts reading `sources`.
    pub fn open(sources: Vec<InputSource>, options: InputOptions) -> anyhow::Result<Batches> {
        let (sender, receiver) = mpsc::sync_channel(1);
        // The thread is not scoped, because after an error the process must exit without waiting for
        // the end of standard input.
        let reader_thread = thread::Builder::new().spawn(move || {
            let send_batch = |batch| sender.send(batch).map_err(|_| Stop::Cancelled);
            for source in sources {
                let reader = source.open();
                if split::split_source(source, reader, options, send_batch).is_err() {
                    break;
                }
            }
        })?;
        Ok(Batches { receiver, reader_thread: Some(reader_thread) })
    }
}

impl Iterator for Batches {
    type Item = Batch;

    fn next(&mut self) -> Option<Batch> {
        let batch = self.receiver.recv().ok();
        // A panic also closes the channel, and must not be mistaken for the end of the input.
        if batch.is_none()
            && let Some(Err(panic)) = self.reader_thread.take().map(thread::JoinHandle::join)
        {
            std::panic::resume_unwind(panic);
        }
        batch
    }
}

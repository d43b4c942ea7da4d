//! Splits one input source into batches that threads can process independently.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use super::buffer::InputBuffer;
use super::source::InputSource;
use super::walk::{EntryKind, Stop, walk_document};
use super::{BATCH_BYTES, InputOptions};
use crate::error::position::Position;
use crate::json::framing::find_last_document_start;

/// Consecutive entries of one input source.
pub struct Batch {
    pub source: Arc<InputSource>,
    pub text: Vec<u8>,
    pub spans: Vec<Span>,
    /// Whether this is the last batch of a source that was read to its end.
    pub completes_source: bool,
}

impl Batch {
    fn new(source: Arc<InputSource>) -> Batch {
        Batch { source, text: Vec::new(), spans: Vec::new(), completes_source: false }
    }
}

/// One entry of a batch.
pub struct Span {
    pub kind: EntryKind,
    /// The range of the entry in [`Batch::text`].
    pub range: Range<usize>,
    /// The start of the entry in its source.
    pub position: Position,
}

/// Calls `send_batch` with each batch of `reader`. An I/O error becomes the last entry.
pub fn split_source(
    source: InputSource,
    reader: io::Result<impl Read>,
    options: InputOptions,
    send_batch: impl FnMut(Batch) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let mut splitter = Splitter { batch: Batch::new(Arc::new(source)), send_batch };
    let (result, end_position) = match reader {
        Ok(reader) => {
            let mut buffer = InputBuffer::from_reader(reader);
            (splitter.split_documents(&mut buffer, options), buffer.position())
        }
        Err(error) => (Err(Stop::Io(error)), Position::START),
    };
    match result {
        Ok(()) => splitter.batch.completes_source = true,
        Err(Stop::Io(error)) => {
            let message = format!("cannot read the input: {error}");
            splitter.add_entry(EntryKind::Error, message.as_bytes(), end_position)?;
        }
        Err(Stop::Cancelled) => {
            splitter.flush()?;
            return Err(Stop::Cancelled);
        }
    }
    splitter.flush()
}

/// Like [`split_source`], for an input that is in memory and has no name.
pub fn split_text(
    text: &[u8],
    options: InputOptions,
    send_batch: impl FnMut(Batch) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let source = InputSource { name: String::new(), file: None, argument_index: 0 };
    split_source(source, crate::envelope::unpack(text), options, send_batch)
}

struct Splitter<F> {
    batch: Batch,
    send_batch: F,
}

impl<F: FnMut(Batch) -> Result<(), Stop>> Splitter<F> {
    /// Sends complete documents unparsed. This thread traverses only a document that exceeds a batch.
    fn split_documents(&mut self, buffer: &mut InputBuffer<'_>, options: InputOptions) -> Result<(), Stop> {
        while buffer.peek()?.is_some() {
            // An I/O error is deferred until the documents before it have been sent.
            let fill_result = buffer.fill(BATCH_BYTES, BATCH_BYTES);
            let text = buffer.remaining();
            let documents_len =
                if buffer.is_fully_buffered() { Some(text.len()) } else { find_last_document_start(text) };
            if let Some(len) = documents_len {
                self.send_documents(buffer, len)?;
                fill_result?;
            } else {
                fill_result?;
                self.walk_buffered_documents(buffer, options)?;
            }
        }
        Ok(())
    }

    /// Sends the next `len` bytes of `buffer` as one batch.
    fn send_documents(&mut self, buffer: &mut InputBuffer<'_>, len: usize) -> Result<(), Stop> {
        self.flush()?;
        self.batch.spans.push(Span {
            kind: EntryKind::Documents,
            range: 0..len,
            position: buffer.position(),
        });
        self.batch.text = buffer.split_off_front(len);
        self.flush()
    }

    /// Traverses every document that starts in the buffered text, so that it is not searched again.
    fn walk_buffered_documents(
        &mut self,
        buffer: &mut InputBuffer<'_>,
        options: InputOptions,
    ) -> Result<(), Stop> {
        let end_offset = buffer.offset() + buffer.remaining().len() as u64;
        while buffer.offset() < end_offset && buffer.peek()?.is_some() {
            walk_document(buffer, options, |kind, text, position| self.add_entry(kind, text, position))?;
        }
        Ok(())
    }

    fn add_entry(&mut self, kind: EntryKind, text: &[u8], position: Position) -> Result<(), Stop> {
        if self.batch.text.len() + text.len() + self.batch.spans.len() * size_of::<Span>() > BATCH_BYTES {
            self.flush()?;
        }
        let start = self.batch.text.len();
        self.batch.text.reserve(BATCH_BYTES.saturating_sub(start));
        self.batch.text.extend_from_slice(text);
        self.batch.spans.push(Span { kind, range: start..start + text.len(), position });
        Ok(())
    }

    fn flush(&mut self) -> Result<(), Stop> {
        if self.batch.spans.is_empty() && !self.batch.completes_source {
            return Ok(());
        }
        let next_batch = Batch::new(Arc::clone(&self.batch.source));
        (self.send_batch)(std::mem::replace(&mut self.batch, next_batch))
    }
}

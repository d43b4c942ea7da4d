//! Traverses envelopes and arrays to find their items, buffering one item at a time.

use std::io;

use super::buffer::InputBuffer;
use super::{BATCH_BYTES, InputOptions};
use crate::cli::args::TopLevelKind;
use crate::cli::terminal::format_count;
use crate::envelope::classify::{
    self, Classification, LOOKAHEAD_BYTES, MAX_ENVELOPE_DEPTH, get_payload_shape,
};
use crate::envelope::members::{self, Omission, Role, Shape, describe_member};
use crate::error::position::Position;
use crate::json::framing::{ScanResult, TrimJson, expects_value, scan_value};
use crate::json::input::describe_other_format;
use crate::limits::TEXT_BYTES;

/// The meaning of an entry's text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    Item,
    Change,
    /// A request without an item, such as a delete. The text is empty.
    NoItem,
    /// The text is an error message about the input at the entry's position.
    Error,
    /// The text is the reason why a response lacks some of the requested items.
    Omission,
    /// The end of a Query or Scan response. The text is empty.
    PageEnd {
        has_next_page: bool,
    },
    /// A primary key that is not an item.
    PrimaryKey,
    /// The description of a table, an index or a key.
    KeySchema,
    /// Complete documents that have not been traversed yet.
    Documents,
}

/// The reason why reading stops before the end of the input.
pub enum Stop {
    Io(io::Error),
    /// The receiver accepts no more entries, or an error was reported without `--keep-going`.
    Cancelled,
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Stop {
        Stop::Io(error)
    }
}

/// The reason why the traversal of one document stops.
enum Interrupt {
    Stop(Stop),
    /// The structure of the document is invalid. The error has already been reported.
    SyntaxError,
}

impl<E: Into<Stop>> From<E> for Interrupt {
    fn from(cause: E) -> Interrupt {
        Interrupt::Stop(cause.into())
    }
}

type WalkResult<T = ()> = Result<T, Interrupt>;

/// Consumes the document at the start of `buffer`, and calls `on_entry` with each of its entries.
///
/// After a syntax error with `--keep-going`, it advances to the next line that can start a document.
pub fn walk_document(
    buffer: &mut InputBuffer<'_>,
    options: InputOptions,
    on_entry: impl FnMut(EntryKind, &[u8], Position) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let mut walker = Walker {
        buffer,
        options,
        on_entry,
        depth: 0,
        has_array: false,
        entry_count: 0,
        page: PageMembers::default(),
    };
    match walker.walk_top_level() {
        Ok(()) => Ok(()),
        Err(Interrupt::Stop(stop)) => Err(stop),
        Err(Interrupt::SyntaxError) if options.keep_going => walker.skip_to_next_document(),
        Err(Interrupt::SyntaxError) => Err(Stop::Cancelled),
    }
}

struct Walker<'w, 'a, F> {
    buffer: &'w mut InputBuffer<'a>,
    options: InputOptions,
    on_entry: F,
    depth: usize,
    /// Whether the document has an array, and so can contain more than one entry.
    has_array: bool,
    /// The number of items, changes and requests without an item so far.
    entry_count: u64,
    page: PageMembers,
}

/// The members of the current envelope that belong to a Query or Scan response.
#[derive(Default)]
struct PageMembers {
    has_items: bool,
    count: Option<u64>,
    has_next_page: bool,
}

impl<F: FnMut(EntryKind, &[u8], Position) -> Result<(), Stop>> Walker<'_, '_, F> {
    fn walk_top_level(&mut self) -> WalkResult {
        match self.buffer.peek()? {
            Some(b'[') => self.walk_value(Shape::Array(&Shape::Unknown)),
            Some(b'{') if self.is_truncated_line() => {
                self.report_error("this line is truncated")?;
                Err(Interrupt::SyntaxError)
            }
            Some(b'{') => self.walk_value(Shape::Unknown),
            _ if let Some(message) = describe_other_format(self.buffer.remaining()) => {
                self.report_error(message)?;
                Err(Interrupt::SyntaxError)
            }
            _ => Err(self.report_unexpected("a JSON object or array")),
        }
    }

    /// Returns whether the current line ends where a value is expected, and the next line is a
    /// separate document. The traversal would otherwise consume that document as the missing value.
    fn is_truncated_line(&self) -> bool {
        if self.buffer.position().column != 1 {
            return false;
        }
        let text = self.buffer.remaining();
        let Some(line_len) = memchr::memchr(b'\n', text) else { return false };
        let next_line = &text[line_len + 1..];
        if !expects_value(&text[..line_len]) || !next_line.starts_with(b"{") {
            return false;
        }
        let ScanResult::Complete(object_len) = scan_value(next_line) else { return false };
        match next_line[object_len..].trim_json_start() {
            [] => self.buffer.is_fully_buffered(),
            [b',' | b']' | b'}', ..] => false,
            _ => true,
        }
    }

    fn walk_value(&mut self, shape: Shape) -> WalkResult {
        match (shape, self.buffer.peek()?) {
            (Shape::Unknown, Some(b'{')) => self.walk_unknown_object(),
            (Shape::Unknown | Shape::Item, _) => self.emit_entry(EntryKind::Item),
            (Shape::Change, _) => self.emit_entry(EntryKind::Change),
            (Shape::Array(element), Some(b'[')) => {
                self.has_array = true;
                self.walk_container(b']', |walker| match element {
                    Shape::Envelope => walker.walk_request(),
                    _ => walker.walk_value(*element),
                })
            }
            (Shape::Envelope, Some(b'{')) => self.walk_envelope(),
            (Shape::Object(_) | Shape::Tables(_), Some(b'{')) => {
                self.walk_container(b'}', |walker| walker.walk_member(shape))
            }
            // A table in a BatchGetItem request has an object of keys instead of an array of writes.
            (Shape::NoItem, _) | (Shape::Array(Shape::Envelope), Some(b'{')) => {
                self.entry_count += 1;
                (self.on_entry)(EntryKind::NoItem, &[], self.buffer.position())?;
                self.skip_value()
            }
            (Shape::Ignored, _) | (_, Some(b'n')) => self.skip_value(),
            (Shape::KeySchema | Shape::Count | Shape::Omission(_), _) => self.read_context(shape),
            (Shape::Array(_), _) => Err(self.report_unexpected("an array")),
            _ => Err(self.report_unexpected("an object")),
        }
    }

    fn walk_envelope(&mut self) -> WalkResult {
        let position = self.buffer.position();
        let previous_entry_count = self.entry_count;
        let outer_page = std::mem::take(&mut self.page);
        self.walk_container(b'}', |walker| walker.walk_member(Shape::Envelope))?;
        let PageMembers { has_items, count, has_next_page } = std::mem::replace(&mut self.page, outer_page);
        let item_count = self.entry_count - previous_entry_count;
        if let Some(count) = count
            && count != item_count
        {
            let reason = format!("`Count` is {count}, but the page has {}", format_count(item_count, "item"));
            (self.on_entry)(EntryKind::Omission, reason.as_bytes(), position)?;
        }
        if has_items || has_next_page {
            (self.on_entry)(EntryKind::PageEnd { has_next_page }, &[], position)?;
        }
        Ok(())
    }

    /// Consumes a value that has no items, but describes the table or the completeness of a response.
    fn read_context(&mut self, shape: Shape) -> WalkResult {
        let len = self.buffer_valid_value()?;
        let position = self.buffer.position();
        let text = &self.buffer.remaining()[..len];
        let mut emit = |kind, text: &[u8]| (self.on_entry)(kind, text, position);
        match shape {
            _ if classify::is_empty_value(text) => {}
            Shape::Count => self.page.count = serde_json::from_slice(text).ok(),
            Shape::Omission(Omission::NextPageToken) => self.page.has_next_page = true,
            Shape::Omission(Omission::NextPageKey) => {
                self.page.has_next_page = true;
                emit(EntryKind::PrimaryKey, text)?;
            }
            Shape::Omission(Omission::UnprocessedKeys) => {
                emit(EntryKind::Omission, b"the response has `UnprocessedKeys`; request them again")?;
            }
            Shape::Omission(Omission::FailedStatement) => {
                emit(EntryKind::Omission, b"a statement returned this `Error` instead of an item")?;
            }
            _ => emit(EntryKind::KeySchema, text)?,
        }
        self.buffer.advance(len);
        Ok(())
    }

    /// Reports an error if the request has no entry, so that a mistyped name does not drop an item.
    fn walk_request(&mut self) -> WalkResult {
        self.buffer.peek()?;
        let position = self.buffer.position();
        let previous_entry_count = self.entry_count;
        self.walk_value(Shape::Envelope)?;
        if self.entry_count == previous_entry_count {
            let message = "expected a request, such as `PutRequest` with an `Item` or `DeleteRequest`";
            (self.on_entry)(EntryKind::Error, message.as_bytes(), position)?;
        }
        Ok(())
    }

    fn walk_unknown_object(&mut self) -> WalkResult {
        self.buffer.fill(LOOKAHEAD_BYTES, 2 * LOOKAHEAD_BYTES)?;
        match self.options.classify_object(self.buffer.remaining()) {
            Classification::Shape(shape) => self.walk_value(shape),
            Classification::Ambiguous { member_name, can_be_item } => {
                self.report_ambiguous_member(&member_name, can_be_item)?;
                self.skip_value()
            }
        }
    }

    fn walk_member(&mut self, parent: Shape) -> WalkResult {
        if self.buffer.peek()? != Some(b'"') {
            return Err(self.report_unexpected("a name in quotes"));
        }
        let name_len = self.buffer_complete_value()?;
        let Ok(name) = serde_json::from_slice::<String>(&self.buffer.remaining()[..name_len]) else {
            return Err(self.report_unexpected("a name in valid JSON"));
        };
        self.buffer.advance(name_len);
        if !self.consume_byte(b':')? {
            return Err(self.report_unexpected("`:`"));
        }
        self.buffer.peek()?;
        self.buffer.fill(BATCH_BYTES, 2 * BATCH_BYTES)?;
        let shape = match parent {
            Shape::Envelope => self.classify_envelope_member(&name)?,
            _ => parent.get_member_shape(&name),
        };
        self.walk_value(shape)
    }

    /// Returns the shape of the next value, which belongs to the member `name` of an envelope.
    fn classify_envelope_member(&mut self, name: &str) -> WalkResult<Shape> {
        let member = describe_member(name);
        let value = self.buffer.remaining();
        if let Some(shape) = get_payload_shape(member, value) {
            // A value that exceeds the buffer is not skipped, because its items may be further on.
            let is_unrelated = member.requires_typed_content
                && self.options.top == TopLevelKind::Auto
                && !classify::has_typed_content(shape, value, 0)
                && scan_value(value) != ScanResult::Incomplete;
            if !is_unrelated {
                self.page.has_items |= name == members::ITEMS;
                return Ok(shape);
            }
        }
        if let Role::Context(shape) = member.role {
            return Ok(shape);
        }
        if member.is_allowed_without_payload() || self.options.top != TopLevelKind::Auto {
            return Ok(Shape::Ignored);
        }
        let is_null = self.buffer.remaining().starts_with(b"n");
        match name {
            members::ITEM if !is_null => return Err(self.report_unexpected("an object")),
            members::ITEMS | members::RECORDS if !is_null => {
                return Err(self.report_unexpected("an array of objects"));
            }
            _ => {}
        }
        // This member was beyond the lookahead when the object was classified as an envelope.
        if self.options.is_plain && self.entry_count > 0 {
            self.report_ambiguous_member(name, false)?;
        }
        Ok(Shape::Ignored)
    }

    /// Consumes an array or an object, and calls `walk_element` for each element or member.
    fn walk_container(
        &mut self,
        closing_bracket: u8,
        mut walk_element: impl FnMut(&mut Self) -> WalkResult,
    ) -> WalkResult {
        if self.depth == MAX_ENVELOPE_DEPTH {
            return Err(self.report_unexpected("an item at the maximum envelope depth"));
        }
        self.buffer.advance(1);
        if self.consume_byte(closing_bracket)? {
            return Ok(());
        }
        self.depth += 1;
        loop {
            walk_element(self)?;
            if self.consume_byte(closing_bracket)? {
                self.depth -= 1;
                return Ok(());
            }
            if !self.consume_byte(b',')? {
                let expected = if closing_bracket == b']' { "`,` or `]`" } else { "`,` or `}`" };
                return Err(self.report_unexpected(expected));
            }
        }
    }

    /// Consumes the next value and passes it to `on_entry`.
    fn emit_entry(&mut self, kind: EntryKind) -> WalkResult {
        self.entry_count += 1;
        let scan_result = self.buffer_value()?;
        let position = self.buffer.position();
        let text = self.buffer.remaining();
        let ScanResult::Complete(len) = scan_result else {
            // The invalid text is emitted anyway, because the parser reports a precise error with a path.
            let len = memchr::memmem::find(text, b"\n{").unwrap_or(text.len());
            (self.on_entry)(kind, text[..len].trim_json_end(), position)?;
            return Err(Interrupt::SyntaxError);
        };
        (self.on_entry)(kind, &text[..len], position)?;
        self.buffer.advance(len);
        Ok(())
    }

    /// Validates and consumes a value that contains no items.
    fn skip_value(&mut self) -> WalkResult {
        let len = self.buffer_valid_value()?;
        self.buffer.advance(len);
        Ok(())
    }

    /// Like `buffer_complete_value`, but also reports an error if the value is not valid JSON.
    fn buffer_valid_value(&mut self) -> WalkResult<usize> {
        let len = self.buffer_complete_value()?;
        if serde_json::from_slice::<serde::de::IgnoredAny>(&self.buffer.remaining()[..len]).is_err() {
            return Err(self.report_unexpected("valid JSON"));
        }
        Ok(len)
    }

    /// Buffers the next value and returns its length. Reports an error if it is incomplete or invalid.
    fn buffer_complete_value(&mut self) -> WalkResult<usize> {
        match self.buffer_value()? {
            ScanResult::Complete(len) => Ok(len),
            _ => Err(self.report_unexpected("a complete JSON value")),
        }
    }

    /// Reads until the next value is complete or invalid, or the input ends.
    fn buffer_value(&mut self) -> WalkResult<ScanResult> {
        loop {
            let scan_result = scan_value(self.buffer.remaining());
            if scan_result != ScanResult::Incomplete || self.buffer.is_fully_buffered() {
                return Ok(scan_result);
            }
            let buffered_len = self.buffer.remaining().len();
            if buffered_len > TEXT_BYTES {
                self.report_error(&format!("the text of one item is limited to {} MiB", TEXT_BYTES >> 20))?;
                return Err(Interrupt::SyntaxError);
            }
            self.buffer.fill(buffered_len + 1, (2 * buffered_len).clamp(BATCH_BYTES, TEXT_BYTES + 1))?;
        }
    }

    /// Consumes the next non-whitespace byte if it equals `byte`, and returns whether it did.
    fn consume_byte(&mut self, byte: u8) -> io::Result<bool> {
        let is_match = self.buffer.peek()? == Some(byte);
        if is_match {
            self.buffer.advance(1);
        }
        Ok(is_match)
    }

    fn report_error(&mut self, message: &str) -> Result<(), Stop> {
        (self.on_entry)(EntryKind::Error, message.as_bytes(), self.buffer.position())
    }

    fn report_ambiguous_member(&mut self, name: &str, can_be_item: bool) -> Result<(), Stop> {
        let name: String = name.chars().take(48).collect();
        let alternative =
            if can_be_item { ", or `--top item` if the whole object is a single item" } else { "" };
        self.report_error(&format!(
            "the member {name:?} makes this object ambiguous; specify `--top envelope` to read the items in it \
             and ignore its other members{alternative}"
        ))
    }

    fn report_unexpected(&mut self, expected: &str) -> Interrupt {
        let found = match self.buffer.remaining() {
            [] => "the end of the text".to_owned(),
            text => format!("{:?}", String::from_utf8_lossy(&text[..text.len().min(16)])),
        };
        match self.report_error(&format!("expected {expected}, found {found}")) {
            Ok(()) => Interrupt::SyntaxError,
            Err(stop) => Interrupt::Stop(stop),
        }
    }

    fn skip_to_next_document(&mut self) -> Result<(), Stop> {
        /// Retained across a refill, so that `expects_value` sees the end of the previous line.
        const OVERLAP_BYTES: usize = 16;

        if self.has_array {
            self.report_error("the JSON is invalid here, so the rest of this document is not read")?;
        }
        loop {
            let text = self.buffer.remaining();
            let starts_document = |&offset: &usize| !self.has_array || !expects_value(&text[..offset]);
            let start = memchr::memmem::find_iter(text, b"\n{").find(starts_document);
            if start.is_some() || self.buffer.is_fully_buffered() {
                self.buffer.advance(start.unwrap_or(text.len()));
                return Ok(());
            }
            self.buffer.advance(text.len().saturating_sub(OVERLAP_BYTES));
            self.buffer.fill(BATCH_BYTES, BATCH_BYTES)?;
        }
    }
}

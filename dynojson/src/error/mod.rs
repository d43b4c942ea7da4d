//! The error type of every read and write.

mod details;
pub(crate) mod path;
pub(crate) mod position;

use std::cell::Cell;
use std::fmt::{self, Display};
use std::io;
use std::sync::Arc;

use serde::de::{Expected, Unexpected};

use self::details::BoxedDetails;
pub(crate) use self::details::Details;
use self::path::{Path, Step};
use self::position::Position;
use crate::interop::error_cast::{downcast_error, take_pending_error, upcast_error};
use crate::interop::is_same_type;
use crate::value::limits;

/// The result of a read or a write.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The cause and the location of a failure to read or write an item.
///
/// ```
/// # use std::collections::HashMap;
/// let text = r#"{"prices":{"L":[{"N":"1"},{"S":"two"}]}}"#;
/// let error = dynojson::from_str::<HashMap<String, Vec<u32>>>(text).unwrap_err();
///
/// assert_eq!(error.kind(), dynojson::ErrorKind::Type);
/// assert_eq!(error.to_string(), "prices[1]: expected N, found S at line 1 column 27");
/// ```
#[derive(Clone)]
pub struct Error(BoxedDetails);

/// The category of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text is not DynamoDB JSON.
    Syntax,
    /// A value has a different type or structure than the target requires.
    Type,
    /// A required attribute is absent.
    Missing,
    /// A number is malformed, exceeds DynamoDB's range or precision, or does not fit its target type.
    Number,
    /// The item, or its input text, exceeds its size limit.
    TooLarge,
    /// Lists and maps nest too deeply.
    TooDeep,
    /// A set is empty, mixes types or contains a duplicate member.
    Set,
    /// An attribute name is empty, too long or not a string.
    Name,
    /// A map contains a duplicate attribute or variant, or a transaction contains a duplicate item.
    Duplicate,
    /// A value exceeds its `max_len`, `max_items` or `scale`.
    Bound,
    /// A key is empty, too long or ambiguous, or an update would change it or leave it stale.
    Key,
    /// DynamoDB would reject the expression.
    Expression,
    /// A string matches no variant of its enum.
    UnknownVariant,
    /// The item is another entity: its tag, or else its primary key, is not one that the type writes.
    UnknownEntity,
    /// The reader or writer failed. [`source`](std::error::Error::source) returns the cause.
    Io,
    /// A `Serialize` or `Deserialize` implementation returned a custom error.
    Custom,
}

impl Error {
    /// Creates an error with an empty path and no position.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Error::from_details(Details {
            kind,
            message: message.to_string(),
            path: Path::default(),
            offset: None,
            position: None,
            source: None,
        })
    }

    /// Returns the category of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Returns the path of the invalid attribute, in stored names. It is empty for an error in the whole item.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// Returns the description of the cause, without the path or the position.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Returns the one-based line number, if the error occurred while reading text.
    pub fn line(&self) -> Option<usize> {
        self.0.position.map(|position| position.line)
    }

    /// Returns the one-based column in characters, if the error occurred while reading text.
    pub fn column(&self) -> Option<usize> {
        self.0.position.map(|position| position.column)
    }

    /// Prepends the attribute `name` to the error's path.
    #[cold]
    pub fn within(mut self, name: &str) -> Self {
        self.0.path.prepend(Step::Name(name.to_owned()));
        self
    }

    /// Prepends the element `index` to the error's path.
    #[cold]
    pub fn within_index(mut self, index: usize) -> Self {
        self.0.path.prepend(Step::Index(index));
        self
    }

    pub(crate) fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    pub(crate) fn with_path_of(mut self, other: &Error) -> Self {
        self.0.path = other.path().clone();
        self
    }

    /// Sets the byte offset in the input, unless an inner value has already set it.
    #[cold]
    pub(crate) fn with_offset(mut self, offset: usize) -> Self {
        self.0.offset.get_or_insert(offset);
        self
    }

    /// Makes the offset relative to an enclosing text, in which the item starts at `base_offset`.
    #[cold]
    pub(crate) fn add_base_offset(mut self, base_offset: usize) -> Self {
        self.0.offset = Some(self.0.offset.unwrap_or(0) + base_offset);
        self.0.position = None;
        self
    }

    /// Computes the line and column of the offset in `text`. This scans `text`, so call it once per read.
    #[cold]
    pub(crate) fn resolve_line_and_column(mut self, text: &[u8]) -> Self {
        if let Some(offset) = self.0.offset
            && self.0.position.is_none()
        {
            self.0.position = Some(Position::START.advance(text.get(..offset).unwrap_or(text)));
        }
        self
    }

    #[cold]
    pub(crate) fn syntax(message: impl Display) -> Self {
        Error::new(ErrorKind::Syntax, message)
    }

    #[cold]
    pub(crate) fn mismatch(expected: impl Display, found: impl Display) -> Self {
        Error::new(ErrorKind::Type, format_args!("expected {expected}, found {found}"))
    }

    #[cold]
    pub(crate) fn duplicate_name(name: &str) -> Self {
        Error::new(ErrorKind::Duplicate, "duplicate attribute name").within(name)
    }

    #[cold]
    pub(crate) fn too_many_values() -> Error {
        let message = format_args!("value count exceeds the limit of {} per item", limits::VALUES);
        Error::new(ErrorKind::TooLarge, message)
    }

    #[cold]
    pub(crate) fn too_deep() -> Self {
        let message = format_args!("lists and maps nest more than {} deep", limits::DEPTH);
        Error::new(ErrorKind::TooDeep, message)
    }

    /// Converts to a deserializer's error type. If `E` is `Error`, the kind and the path are preserved.
    #[cold]
    pub(crate) fn into_de<E: serde::de::Error>(self) -> E {
        self.into_generic_error(E::custom)
    }

    /// Converts to a serializer's error type. If `E` is `Error`, the kind and the path are preserved.
    #[cold]
    pub(crate) fn into_ser<E: serde::ser::Error>(self) -> E {
        self.into_generic_error(E::custom)
    }

    /// Returns `error` itself if `E` is `Error`, and otherwise its message as an `ErrorKind::Custom`.
    #[cold]
    pub(crate) fn from_generic_error<E: std::error::Error>(error: E) -> Self {
        downcast_error(&error).unwrap_or_else(|| Error::new(ErrorKind::Custom, error))
    }

    pub(crate) fn from_details(details: Details) -> Self {
        Error(BoxedDetails(Box::new(details)))
    }

    fn into_generic_error<E>(mut self, create_custom: impl FnOnce(Error) -> E) -> E {
        if is_same_type::<E, Error>() {
            return upcast_error(self, create_custom);
        }
        // The position is relative to the item, and serde_json would parse it from the message as a
        // position in the enclosing document.
        self.0.position = None;
        create_custom(self)
    }

    /// Truncates `message` and escapes its control characters, because other crates quote their whole input.
    fn custom(message: impl Display) -> Self {
        if let Some(error) = take_pending_error() {
            return error;
        }
        let message = message.to_string();
        let mut characters = message.chars();
        let mut escaped = String::new();
        for character in characters.by_ref().take(MAX_CUSTOM_MESSAGE_CHARS) {
            if character.is_control() {
                escaped.extend(character.escape_debug());
            } else {
                escaped.push(character);
            }
        }
        if characters.next().is_some() {
            escaped.push('…');
        }
        Error::new(ErrorKind::Custom, escaped)
    }
}

const MAX_CUSTOM_MESSAGE_CHARS: usize = 300;
const MAX_EXCERPT_CHARS: usize = 48;

thread_local! {
    /// How many times a visitor has rejected a long number. See `de::long_number`.
    pub(crate) static REJECTED_NUMBER_COUNT: Cell<usize> = const { Cell::new(0) };
}

/// Whether `E` is [`Error`], which identifies this format. The optimizer reduces this to a constant.
#[inline(always)]
pub fn is_dynojson_error<E>() -> bool {
    is_same_type::<E, Error>()
}

impl Error {
    fn write_with_location(&self, f: &mut fmt::Formatter<'_>, message: &str) -> fmt::Result {
        if !self.path().is_empty() {
            write!(f, "{}: ", self.path())?;
        }
        f.write_str(message)?;
        match self.0.position {
            Some(Position { line, column }) => write!(f, " at line {line} column {column}"),
            None => Ok(()),
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The message of an I/O error is that of its source, which a report of the chain prints next.
        let message = if self.0.source.is_some() { "I/O error" } else { self.message() };
        self.write_with_location(f, message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Error({:?}, ", self.kind())?;
        self.write_with_location(f, self.message())?;
        f.write_str(")")
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_deref().map(|error| error as _)
    }

    fn cause(&self) -> Option<&dyn std::error::Error> {
        Some(&self.0)
    }
}

impl From<io::Error> for Error {
    fn from(source: io::Error) -> Self {
        let mut error = Error::new(ErrorKind::Io, &source);
        error.0.source = Some(Arc::new(source));
        error
    }
}

impl serde::ser::Error for Error {
    #[cold]
    fn custom<T: Display>(message: T) -> Self {
        Error::custom(message)
    }
}

impl serde::de::Error for Error {
    #[cold]
    fn custom<T: Display>(message: T) -> Self {
        Error::custom(message)
    }

    #[cold]
    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        // This format passes a newtype to a visitor only for a long number.
        if let Unexpected::NewtypeStruct = found {
            REJECTED_NUMBER_COUNT.set(REJECTED_NUMBER_COUNT.get().wrapping_add(1));
            let message = format_args!(
                "expected {expected}, found a number with more digits than f64 represents; read it \
                 into `dynojson::Number`, or a `#[dyno(number)]` field of a type that derives `Dyno`"
            );
            return Error::new(ErrorKind::Number, message);
        }
        if matches!(found, Unexpected::Str(_)) && expected.to_string() == "a borrowed string" {
            let message = "cannot borrow `&str`: the string contains escapes or the input is not borrowed; \
                           use `Cow<str>` or `String`";
            return Error::new(ErrorKind::Type, message);
        }
        Error::mismatch(expected, UnexpectedValue(found))
    }

    #[cold]
    fn invalid_value(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let error = Error::mismatch(expected, UnexpectedValue(found));
        match found {
            Unexpected::Unsigned(_) | Unexpected::Signed(_) => error.with_kind(ErrorKind::Number),
            _ => error,
        }
    }

    #[cold]
    fn invalid_length(length: usize, expected: &dyn Expected) -> Self {
        Error::mismatch(expected, format_args!("a length of {length}"))
    }

    #[cold]
    fn unknown_variant(variant: &str, expected: &'static [&'static str]) -> Self {
        let message = format_args!("unknown variant {}, expected one of {expected:?}", Excerpt(variant));
        Error::new(ErrorKind::UnknownVariant, message)
    }

    #[cold]
    fn unknown_field(name: &str, expected: &'static [&'static str]) -> Self {
        let message = format_args!("unknown attribute, expected one of {expected:?}");
        Error::new(ErrorKind::Type, message).within(name)
    }

    #[cold]
    fn missing_field(name: &'static str) -> Self {
        Error::new(ErrorKind::Missing, format_args!("missing attribute `{name}`")).within(name)
    }

    #[cold]
    fn duplicate_field(name: &'static str) -> Self {
        Error::duplicate_name(name)
    }
}

/// Displays the start of an input string, quoted and escaped so that it is safe in a log or a terminal.
pub(crate) struct Excerpt<'a>(pub &'a str);

impl Display for Excerpt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.char_indices().nth(MAX_EXCERPT_CHARS) {
            Some((end, _)) => write!(f, "{:?}…", &self.0[..end]),
            None => write!(f, "{:?}", self.0),
        }
    }
}

/// Displays an unexpected value with DynamoDB's name for a unit, and with a string truncated.
struct UnexpectedValue<'a>(Unexpected<'a>);

impl Display for UnexpectedValue<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Unexpected::Str(text) => write!(f, "the string {}", Excerpt(text)),
            Unexpected::Unit => f.write_str("NULL"),
            other => Display::fmt(&other, f),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::error::Error as _;

    use super::*;

    #[test]
    fn io_cause_appears_once_in_chain() {
        let error = Error::from(io::Error::other("disk full"));

        assert_eq!(error.to_string(), "I/O error");
        assert_eq!(error.source().unwrap().to_string(), "disk full");
        assert_eq!(error.message(), "disk full");
        assert_eq!(format!("{error:?}"), "Error(Io, disk full)");
    }
}

//! The errors of SDK calls.

use std::fmt;

use aws_sdk_dynamodb::error::{ProvideErrorMetadata, SdkError};
use serde::de::DeserializeOwned;

use super::batch::Unwritten;
use super::verify::SchemaMismatch;
use crate::Item;
use crate::expr::Refusal;

/// The result of a call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The SDK's error, over the service's errors for all operations.
pub type ServiceError = SdkError<aws_sdk_dynamodb::Error>;

/// The error of a call.
///
/// Its `Display` and `Debug` print keys, and never whole items. They include the SDK's error, which is
/// therefore not repeated as the `source`; match the variant or call
/// [`service_error`](Error::service_error) to inspect it.
#[non_exhaustive]
pub enum Error {
    /// An item, key or expression is invalid. No request was sent.
    Invalid(crate::Error),
    /// A stored item cannot be read as its type. If a write returned it, the write was applied.
    Unreadable(Box<UnreadableItem>),
    /// A condition failed, and nothing was written.
    Condition(Box<FailedCondition>),
    /// A write may or may not have been applied, because a response was lost, truncated or a server error.
    OutcomeUnknown(Box<UnknownOutcome>),
    /// A batch ended before all its writes were confirmed.
    Unwritten(Box<Unwritten>),
    /// A batch of reads exhausted its retries, with this many keys unprocessed.
    Unread(usize),
    /// The cursor is from another query or scan. No request was sent.
    CursorMismatch,
    /// A live table differs from its [`TableSchema`](crate::TableSchema).
    SchemaMismatch(Box<SchemaMismatch>),
    /// Any other failure, as the SDK reports it. A single write or a transaction was not applied.
    Sdk(Box<ServiceError>),
}

impl Error {
    /// Returns the error that DynamoDB responded with, if any.
    pub fn service_error(&self) -> Option<&aws_sdk_dynamodb::Error> {
        match self {
            Error::Sdk(error) => error.as_service_error(),
            Error::Condition(failed) => failed.source.as_ref()?.as_service_error(),
            Error::OutcomeUnknown(unknown) => unknown.cause.as_service_error(),
            Error::Unwritten(unwritten) => unwritten.cause.as_ref()?.as_service_error(),
            _ => None,
        }
    }

    /// Returns the reason for a failed condition, or `None` for any other error.
    pub fn refusal(&self) -> Option<&Refusal> {
        if let Error::Condition(failed) = self { Some(&failed.refusal) } else { None }
    }
}

impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        Error::Invalid(error)
    }
}

impl From<ServiceError> for Error {
    fn from(error: ServiceError) -> Self {
        Error::Sdk(Box::new(error))
    }
}

impl From<UnreadableItem> for Error {
    fn from(item: UnreadableItem) -> Self {
        Error::Unreadable(Box::new(item))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Invalid(error) => error.fmt(f),
            Error::Unreadable(item) => item.fmt(f),
            Error::Condition(failed) => failed.fmt(f),
            Error::OutcomeUnknown(unknown) => unknown.fmt(f),
            Error::Unwritten(unwritten) => unwritten.fmt(f),
            Error::Unread(key_count) => {
                write!(f, "DynamoDB left {key_count} keys of a batch unprocessed at every attempt")
            }
            Error::CursorMismatch => f.write_str(
                "the cursor is from another query or scan; pass it with the same index, key condition, direction and \
                 segment, or start again without it",
            ),
            Error::SchemaMismatch(mismatch) => mismatch.fmt(f),
            Error::Sdk(error) => format_service_error(error, f),
        }
    }
}

/// Writes the code and message of `error`, or else its chain of causes.
///
/// The SDK's own `Display` prints only a category, such as "service error".
pub(super) fn format_service_error(error: &ServiceError, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    if let Some(code) = error.code() {
        return write!(f, "{code}: {}", error.message().unwrap_or("no message"));
    }
    write!(f, "{error}")?;
    let mut causes = std::iter::successors(std::error::Error::source(error), |&cause| cause.source());
    causes.try_for_each(|cause| write!(f, ": {cause}"))
}

/// The SDK's own `Debug` includes the response body, which can contain whole items.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let variant = match self {
            Error::Invalid(_) => "Invalid",
            Error::Unreadable(_) => "Unreadable",
            Error::Condition(_) => "Condition",
            Error::OutcomeUnknown(_) => "OutcomeUnknown",
            Error::Unwritten(_) => "Unwritten",
            Error::Unread(_) => "Unread",
            Error::CursorMismatch => "CursorMismatch",
            Error::SchemaMismatch(_) => "SchemaMismatch",
            Error::Sdk(_) => "Sdk",
        };
        write!(f, "{variant}({self})")
    }
}

/// `source` returns only a cause that `Display` omits, so a report of the chain prints each cause once.
impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Error::Invalid(error) => error.source(),
            Error::Unreadable(item) => item.source(),
            Error::Condition(failed) => failed.source(),
            _ => None,
        }
    }
}

impl std::error::Error for UnreadableItem {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.error.source()
    }
}

impl std::error::Error for FailedCondition {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_ref()?.as_service_error()?)
    }
}

impl std::error::Error for UnknownOutcome {}

impl std::error::Error for Unwritten {}

/// A stored item that cannot be read as its type.
#[derive(Clone)]
#[non_exhaustive]
pub struct UnreadableItem {
    /// Its primary key.
    pub key: Item,
    /// The whole item, as DynamoDB returned it.
    pub item: Item,
    /// The deserialization error, with the path of the attribute.
    pub error: crate::Error,
}

impl fmt::Display for UnreadableItem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the item {:?} cannot be read: {}", self.key, self.error)
    }
}

/// A write that DynamoDB may or may not have applied. Read the item to determine which.
#[non_exhaustive]
pub struct UnknownOutcome {
    /// The primary key of each item in the request. It is empty for the creation of a table.
    pub keys: Vec<Item>,
    /// The failure of the last attempt. A failed condition here may be the effect of an earlier attempt.
    pub cause: ServiceError,
}

impl fmt::Display for UnknownOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.keys[..] {
            [] => {
                f.write_str("the change to the table may or may not have been applied; verify the table: ")?
            }
            keys => write!(
                f,
                "the write of {keys:?} may or may not have been applied; read it before retrying: "
            )?,
        }
        format_service_error(&self.cause, f)
    }
}

/// The kind of a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionKind {
    /// A put.
    Put,
    /// An update.
    Update,
    /// A delete.
    Delete,
    /// A transaction's condition on an item that it does not write.
    ConditionCheck,
}

/// A write whose condition failed.
#[non_exhaustive]
pub struct FailedCondition {
    /// The kind of the write.
    pub action: ActionKind,
    /// Its zero-based index in a transaction, or `None` for a single write.
    pub position: Option<usize>,
    /// Its table.
    pub table: String,
    /// The primary key of its item.
    pub key: Item,
    /// Which part of the condition failed.
    pub refusal: Refusal,
    /// The stored item, if there is one. [`old`](FailedCondition::old) reads it.
    pub stored: Option<Item>,
    /// The later actions of the same transaction whose conditions failed too.
    pub others: Vec<FailedCondition>,
    pub(super) source: Option<ServiceError>,
}

impl FailedCondition {
    /// Deserializes the stored item. Returns `None` if there is none.
    ///
    /// # Errors
    ///
    /// Fails if the item cannot be read as `T`.
    pub fn old<T: DeserializeOwned>(&self) -> crate::Result<Option<T>> {
        self.stored.as_ref().map(crate::from_item).transpose()
    }
}

impl fmt::Display for FailedCondition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(position) = self.position {
            write!(f, "the transaction was cancelled at action {position}: ")?;
        }
        write!(f, "{:?} of {:?} in {:?} failed: {}", self.action, self.key, self.table, self.refusal)
    }
}

/// `unwrap` and logs print `Debug`, so it must contain keys and never whole items.
macro_rules! impl_debug_as_display {
    ($($type:ty),*) => {$(
        impl fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    )*};
}

impl_debug_as_display!(UnreadableItem, FailedCondition, UnknownOutcome, Unwritten);

#[cfg(test)]
mod tests {
    use super::*;

    fn format_chain(error: &dyn std::error::Error) -> String {
        let chain = std::iter::successors(Some(error), |&error| error.source());
        chain.map(ToString::to_string).collect::<Vec<_>>().join("; ")
    }

    #[test]
    fn chain_prints_each_cause_once() {
        let create_cause = || ServiceError::timeout_error("root cause");
        let errors = [
            Error::from(create_cause()),
            Error::OutcomeUnknown(Box::new(UnknownOutcome { keys: Vec::new(), cause: create_cause() })),
            Error::Unwritten(Box::new(Unwritten { writes: Vec::new(), cause: Some(create_cause()) })),
        ];
        for error in errors {
            assert!(error.to_string().ends_with("root cause"), "{error}");
            assert_eq!(format_chain(&error).matches("root cause").count(), 1, "{error}");
        }
    }
}

//! Converts between [`Error`] and a generic error type that is `Error`.
//!
//! Generic serde code can create an error only from a message and inspect one only through `Display`, which
//! loses the kind and the path. `Any` cannot downcast it, because serde does not require `'static`.

use std::cell::Cell;

use super::is_same_type;
use crate::error::{Details, Error};

thread_local! {
    /// The error that the next call of `Error::custom` returns. It is set only within [`upcast_error`].
    static PENDING_ERROR: Cell<Option<Error>> = const { Cell::new(None) };
}

/// Returns a copy of `error` if `E` is [`Error`].
pub fn downcast_error<E: std::error::Error>(error: &E) -> Option<Error> {
    if !is_same_type::<E, Error>() {
        return None;
    }
    // Only `source` returns a `'static` trait object, and the error's own `source` is its I/O error.
    #[expect(deprecated, reason = "`Error::provide` is not stable")]
    let details = error.cause()?.source()?.downcast_ref::<Details>()?;
    Some(Error::from_details(details.clone()))
}

/// Returns `error` as an `E`, which must be [`Error`]. `create_custom` must be serde's `E::custom`.
pub fn upcast_error<E>(error: Error, create_custom: impl FnOnce(Error) -> E) -> E {
    // While a thread is being destroyed the slot may be unavailable, and then only the message is kept.
    let _ = PENDING_ERROR.try_with(|slot| slot.set(Some(error.clone())));
    create_custom(error)
}

/// Returns the error that [`upcast_error`] is converting, if there is one.
pub fn take_pending_error() -> Option<Error> {
    PENDING_ERROR.try_with(Cell::take).ok().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::ErrorKind;

    #[test]
    fn casts_preserve_kind_and_path() {
        let error = Error::new(ErrorKind::Set, "empty set").within("tags");
        let error = downcast_error(&error.into_ser::<Error>()).unwrap();

        assert_eq!(error.kind(), ErrorKind::Set);
        assert_eq!(error.to_string(), "tags: empty set");
        assert!(take_pending_error().is_none());
    }

    #[test]
    fn casts_pass_only_the_message_to_other_types() {
        let error = Error::new(ErrorKind::Set, "empty set").into_ser::<serde_json::Error>();

        assert_eq!(error.to_string(), "empty set");
        assert!(downcast_error(&error).is_none());
        assert!(take_pending_error().is_none());
    }
}

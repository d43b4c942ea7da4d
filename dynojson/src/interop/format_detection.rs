//! Identifies the serde format that is reading or writing a value.

use std::any::type_name;
use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::Arc;

use serde::{Deserializer, Serializer};

use super::is_same_type;
use crate::error::{Error, ErrorKind, Result, is_dynojson_error};

/// Whether `E` is serde_json's error type.
pub fn is_serde_json<E>() -> bool {
    is_same_type::<E, serde_json::Error>()
}

/// Whether `S` is serde_json's text serializer, which accepts raw JSON.
///
/// Its value serializer would round numbers, and a wrapper such as `flatten` would write the marker as a key.
pub fn is_serde_json_text<S>() -> bool {
    type_name::<S>().starts_with("&mut serde_json::ser::Serializer<")
}

/// Whether `S` is serde_json's text serializer, with a formatter that does not indent.
pub fn is_compact_serde_json_text<S>() -> bool {
    is_serde_json_text::<S>() && !type_name::<S>().contains("PrettyFormatter")
}

/// Whether any crate in this build has enabled serde_json's `arbitrary_precision` feature.
pub fn has_arbitrary_precision() -> bool {
    serde_json::Number::from_u128(u128::MAX).is_some()
}

/// Fails if `E` is serde_dynamo's error type, because that format ignores the stored form of the type `name`.
#[inline]
fn reject_serde_dynamo<E>(name: &str) -> Result<()> {
    if !type_name::<E>().starts_with("serde_dynamo::") {
        return Ok(());
    }
    let message = format_args!(
        "`{name}` has a stored form that serde_dynamo does not support; \
         use dynojson's `to_item` and `from_item`, or `to_string` and `from_str`"
    );
    Err(Error::new(ErrorKind::Type, message))
}

/// Calls [`reject_serde_dynamo`], and returns the serializer's error type.
#[inline]
pub fn reject_serde_dynamo_serializer<E: serde::ser::Error>(name: &str) -> Result<(), E> {
    reject_serde_dynamo::<E>(name).map_err(Error::into_ser)
}

/// Calls [`reject_serde_dynamo`], and returns the deserializer's error type.
#[inline]
pub fn reject_serde_dynamo_deserializer<E: serde::de::Error>(name: &str) -> Result<(), E> {
    reject_serde_dynamo::<E>(name).map_err(Error::into_de)
}

thread_local! {
    /// Set by this format's `is_human_readable`, which adapters forward even if they replace the error type.
    static WAS_QUERIED: Cell<bool> = const { Cell::new(false) };
    /// The number of `ActiveFormat` values on this thread.
    static ACTIVE_COUNT: Cell<usize> = const { Cell::new(0) };
    /// Shared with each `FormatHandle` that this thread has created.
    static HANDLES: Arc<()> = Arc::new(());
}

/// Records that this thread is reading or writing this format, until it is dropped.
///
/// Serde's wrappers for `flatten`, `tag` and `untagged` do not forward `is_human_readable`, so this is the
/// only evidence of the format behind both them and erased-serde.
pub struct ActiveFormat(PhantomData<*const ()>);

impl ActiveFormat {
    #[inline(always)]
    pub fn enter() -> ActiveFormat {
        ACTIVE_COUNT.set(ACTIVE_COUNT.get() + 1);
        ActiveFormat(PhantomData)
    }
}

impl Drop for ActiveFormat {
    #[inline(always)]
    fn drop(&mut self) {
        ACTIVE_COUNT.set(ACTIVE_COUNT.get() - 1);
    }
}

/// An [`ActiveFormat`] that is `Send`, for the public serializer and deserializer.
///
/// Their caller drives them, so serde's wrappers also run between the calls that they receive.
pub struct FormatHandle {
    _shared: Option<Arc<()>>,
}

impl FormatHandle {
    pub fn acquire() -> FormatHandle {
        FormatHandle { _shared: HANDLES.try_with(Arc::clone).ok() }
    }
}

fn is_format_active() -> bool {
    ACTIVE_COUNT.get() > 0 || HANDLES.try_with(Arc::strong_count).is_ok_and(|count| count > 1)
}

/// Implements `is_human_readable` for this format's serializers and deserializers.
#[inline]
pub fn record_human_readable_query() -> bool {
    WAS_QUERIED.set(true);
    true
}

/// Fails if this format is behind an adapter that has replaced its error type with `E`.
#[inline]
fn reject_hidden_format<E>(name: &str, is_human_readable: impl FnOnce() -> bool) -> Result<()> {
    if is_dynojson_error::<E>() {
        return Ok(());
    }
    WAS_QUERIED.set(false);
    let is_erased = type_name::<E>().starts_with("erased_serde::") && is_format_active();
    // If the call reaches this format, it sets `WAS_QUERIED`.
    let is_hidden = is_human_readable() && (is_erased || WAS_QUERIED.get());
    if !is_hidden {
        return Ok(());
    }
    let message = format_args!(
        "`{name}` has a stored form, which an adapter such as erased-serde hides from dynojson; convert the \
         concrete type with `to_item` or `from_item`, and pass the `Item` through the adapter"
    );
    Err(Error::new(ErrorKind::Type, message))
}

/// Fails if `serializer` is this format behind an adapter, where the type `name` cannot select its stored form.
#[inline]
pub fn reject_hidden_serializer<S: Serializer>(serializer: &S, name: &str) -> Result<(), S::Error> {
    reject_hidden_format::<S::Error>(name, || serializer.is_human_readable()).map_err(Error::into_ser)
}

/// Fails if `deserializer` is this format behind an adapter, where the type `name` cannot select its stored form.
#[inline]
pub fn reject_hidden_deserializer<'de, D: Deserializer<'de>>(
    deserializer: &D,
    name: &str,
) -> Result<(), D::Error> {
    reject_hidden_format::<D::Error>(name, || deserializer.is_human_readable()).map_err(Error::into_de)
}

/// Fails if `serializer` writes to DynamoDB and would not use the stored form of the type `name`.
#[inline]
pub fn check_serializer<S: Serializer>(serializer: &S, name: &str) -> Result<(), S::Error> {
    reject_serde_dynamo_serializer::<S::Error>(name)?;
    reject_hidden_serializer(serializer, name)
}

/// Fails if `deserializer` reads from DynamoDB and would not use the stored form of the type `name`.
#[inline]
pub fn check_deserializer<'de, D: Deserializer<'de>>(deserializer: &D, name: &str) -> Result<(), D::Error> {
    reject_serde_dynamo_deserializer::<D::Error>(name)?;
    reject_hidden_deserializer(deserializer, name)
}

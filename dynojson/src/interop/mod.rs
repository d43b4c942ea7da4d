//! Everything that depends on the identity of a serde format or of another crate's type.
//!
//! Serde's data model has no set and no 38-digit number, and it does not tell a value which format is
//! serializing it. Markers and format detection fill those gaps. Every `typeid` and `type_name` check is in
//! this module, because a release of the compiler or of a dependency can invalidate one.
//!
//! # Markers
//!
//! A marker is a reserved type name, such as `$dynojson::Set`, that a value passes to serde in the `name`
//! parameter of a newtype struct. This format matches the name and changes its behaviour. Other formats
//! ignore the name and process the content, so the same value is plain data in them. [`marker`] lists them.
//!
//! - On write, the marker gives the DynamoDB type of the content: `SET` wraps a sequence, `NUMBER` wraps
//!   decimal text, and `BASE64` wraps binary as text.
//! - On read, the marker is a request. Another format calls `visit_newtype_struct`, and this one calls a
//!   different visitor method, which tells the visitor that the request is supported. `LOSSLESS` requests a
//!   value with its DynamoDB type, `TAG_FIRST` an enum's tag before its content, and `ENTITY_TAG` a struct's
//!   tag only at the top level of an item.
//! - The set markers of serde_dynamo, and the number and raw value markers of serde_json, are also recognized.
//!
//! # Format detection
//!
//! A type with a stored form writes that form to DynamoDB, and its serde form to any other format.
//! [`format_detection`] identifies the format by its error type, which serde's wrappers for `flatten`, `tag`
//! and `untagged` preserve. The optimizer reduces each type check to a constant.
//!
//! | Error type | Result |
//! | --- | --- |
//! | `dynojson::Error` | The stored form |
//! | serde_json's | The serde form. Numbers and `Wire` use raw JSON text, so that no digit is lost |
//! | serde_dynamo's | An error, because it would write the serde form to DynamoDB |
//! | Any other | The serde form, unless this format is behind an adapter |
//!
//! An adapter such as erased-serde replaces the error type, so a value would silently write its serde form
//! to DynamoDB. Two thread-local signals turn that into an error: this format's `is_human_readable`, which
//! adapters forward, sets a flag, and each read or write in progress is counted.
//!
//! Where the error type is `dynojson::Error`, [`error_cast`] moves an error through generic code with its kind
//! and path. Any other error type receives only its message.
//!
//! # Other types
//!
//! [`type_class`] and [`foreign_types`] identify value types of other crates, such as decimals and UUIDs,
//! mostly by name, so that the result does not depend on this crate's features. [`collection_types`]
//! identifies the standard maps and sets in the same way.

pub(crate) mod collection_types;
pub(crate) mod error_cast;
pub(crate) mod foreign_types;
pub(crate) mod format_detection;
pub(crate) mod marker;
pub(crate) mod type_class;

/// Whether `A` and `B` are the same type, ignoring lifetimes. The optimizer reduces this to a constant.
#[inline(always)]
pub(crate) fn is_same_type<A: ?Sized, B: ?Sized>() -> bool {
    typeid::of::<A>() == typeid::of::<B>()
}

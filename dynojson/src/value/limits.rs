//! The limits that reads and writes enforce.

/// The maximum size of an item, in billed bytes.
pub const ITEM_BYTES: usize = 409_600;

/// The maximum number of lists and maps around one value, excluding the item itself.
pub const DEPTH: usize = 31;

/// The maximum length of an attribute name, in UTF-8 bytes.
pub const NAME_BYTES: usize = 65_535;

/// The maximum length of a partition key, in bytes.
pub const PARTITION_KEY_BYTES: usize = 2048;

/// The maximum length of a sort key, in bytes.
pub const SORT_KEY_BYTES: usize = 1024;

/// The maximum number of significant digits in a number.
pub const NUMBER_DIGITS: usize = 38;

/// The maximum length of the input for one item: 32 MiB, several times the text of the largest item.
pub const TEXT_BYTES: usize = 32 << 20;

/// The maximum number of values that one read stores in [`Item`](crate::Item)s and buffers, or that are
/// measured from one text. A set counts as its members, so that each value is billed at least one byte.
pub const VALUES: usize = ITEM_BYTES + 1;

/// The maximum length of the payload of a compressed value: 4 MiB.
pub const EXPANDED_BYTES: usize = 4 << 20;

/// Replaces [`ITEM_BYTES`] when measuring an item that may exceed it.
pub(crate) const NO_LIMIT: usize = isize::MAX as usize;

/// Billed bytes of an empty list or map.
pub(crate) const CONTAINER_BYTES: usize = 3;

/// Billed bytes of overhead for each element of a list or map.
pub(crate) const ELEMENT_BYTES: usize = 1;

/// Billed bytes of `BOOL` and `NULL`.
pub(crate) const BOOL_OR_NULL_BYTES: usize = 1;

/// Billed bytes of the largest number.
pub(crate) const NUMBER_BYTES: usize = 21;

/// Returns the capacity to preallocate for the length hint `len`. It is capped, because the hint is untrusted.
pub(crate) fn clamp_capacity_hint(len: Option<usize>) -> usize {
    len.unwrap_or(0).min(4096)
}

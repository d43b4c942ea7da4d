//! Computes the minimum and maximum size of a shape, using DynamoDB's size rules.

use super::bounds::Bounds;
use super::const_support::{const_for, const_min};
use super::key_only::KeyOnly;
use super::{Body, Field, FieldConstraints, Role, SetRole, Shape, Tagging, Variant};
use crate::value::limits::{BOOL_OR_NULL_BYTES, CONTAINER_BYTES, ELEMENT_BYTES};
use crate::value::tag::Tag;

/// What is known at compile time about the size of a type's items, in billed bytes.
///
/// Every value that can be written has `min <= item_size <= max`. For a type that cannot be an
/// item, such as an enum of unit variants, they bound its size as a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Size {
    /// The lower bound of the item size.
    pub min: usize,
    /// The upper bound of the item size. It is `None` if a string, a collection or a foreign type has no
    /// bound, or if the type is recursive.
    pub max: Option<usize>,
    /// The total length of the serde names of the attributes, with every field present and one element in
    /// each collection. An enum counts the variant with the greatest total.
    pub names: usize,
    /// The number of bytes by which the stored names are shorter than `names`.
    pub saved: usize,
}

impl Size {
    pub(crate) const fn from_shape(shape: Shape) -> Size {
        let bounds = compute_shape_bounds(shape, FieldConstraints::NONE);
        let top_level = bounds.get_top_level_bounds();
        Size {
            min: if top_level.is_empty() { 0 } else { top_level.min },
            max: top_level.get_finite_max(),
            names: bounds.serde_name_bytes,
            saved: bounds.serde_name_bytes.saturating_sub(bounds.stored_name_bytes),
        }
    }
}

/// The size bounds of a shape in each context where it can be written. They are [`Bounds::EMPTY`] for a
/// context that rejects the shape.
#[derive(Clone, Copy, Debug)]
pub struct SizeBoundsByContext {
    /// As an attribute value or a list element.
    pub value: Bounds,
    map_key: Bounds,
    flattened_in_map: Bounds,
    /// Top-level attributes have no per-element overhead, unlike the entries of a map.
    flattened_in_item: Bounds,
    /// As the item itself, which includes its tag and computed keys.
    item: Bounds,
    serde_name_bytes: usize,
    stored_name_bytes: usize,
    /// A Bloom filter of the names of the derived types in the shape, plus `DEPTH_EXCEEDED_BIT`.
    contained_types: u128,
}

const DEPTH_EXCEEDED_BIT: u128 = 1 << 127;
/// The bit of no type, for a computation that does not count names.
const NO_TYPE_BIT: u128 = 0;
const ONE_ENTRY: Bounds = Bounds::exactly(1);

impl SizeBoundsByContext {
    const UNWRITABLE: Self = Self::uniform(Bounds::EMPTY);
    const UNBOUNDED: Self = Self::uniform(Bounds::UNBOUNDED);
    const ZERO: Self = Self::uniform(Bounds::ZERO);
    /// `NULL` as a value, and no entries when flattened.
    const UNIT: Self = Self {
        flattened_in_map: Bounds::ZERO,
        flattened_in_item: Bounds::ZERO,
        ..Self::scalar(Bounds::exactly(BOOL_OR_NULL_BYTES), Bounds::EMPTY)
    };

    const fn uniform(bounds: Bounds) -> Self {
        Self {
            value: bounds,
            map_key: bounds,
            flattened_in_map: bounds,
            flattened_in_item: bounds,
            item: bounds,
            serde_name_bytes: 0,
            stored_name_bytes: 0,
            contained_types: 0,
        }
    }

    const fn scalar(value: Bounds, map_key: Bounds) -> Self {
        Self { value, map_key, ..Self::UNWRITABLE }
    }

    /// Returns the bounds as an item, or as a value if the shape cannot be an item.
    pub const fn get_top_level_bounds(self) -> Bounds {
        if self.item.is_empty() { self.value } else { self.item }
    }

    /// Whether the shape contains [`Shape::DepthExceeded`], as a recursive type does.
    pub const fn exceeds_depth(self) -> bool {
        self.contained_types & DEPTH_EXCEEDED_BIT != 0
    }

    /// Returns the bounds of a value that has either shape.
    const fn union(self, other: Self) -> Self {
        let with_longer_names = if other.serde_name_bytes > self.serde_name_bytes { other } else { self };
        Self {
            value: self.value.union(other.value),
            map_key: self.map_key.union(other.map_key),
            flattened_in_map: self.flattened_in_map.union(other.flattened_in_map),
            flattened_in_item: self.flattened_in_item.union(other.flattened_in_item),
            item: self.item.union(other.item),
            contained_types: self.contained_types | other.contained_types,
            ..with_longer_names
        }
    }

    /// Returns the bounds of both shapes together.
    const fn saturating_add(self, other: Self) -> Self {
        Self {
            value: self.value.saturating_add(other.value),
            map_key: Bounds::EMPTY,
            flattened_in_map: self.flattened_in_map.saturating_add(other.flattened_in_map),
            flattened_in_item: self.flattened_in_item.saturating_add(other.flattened_in_item),
            item: self.item.saturating_add(other.item),
            serde_name_bytes: self.serde_name_bytes.saturating_add(other.serde_name_bytes),
            stored_name_bytes: self.stored_name_bytes.saturating_add(other.stored_name_bytes),
            contained_types: self.contained_types | other.contained_types,
        }
    }

    /// Returns the bounds of a list or set of the size `value`, which contains the same names as `self`.
    const fn into_collection(self, value: Bounds) -> Self {
        Self {
            value,
            map_key: Bounds::EMPTY,
            flattened_in_map: Bounds::EMPTY,
            flattened_in_item: Bounds::EMPTY,
            item: Bounds::EMPTY,
            ..self
        }
    }

    /// Returns the bounds of `entry_count` entries, each with a name of `name_len` and `self` as its value.
    const fn into_entries(self, name_len: Bounds, entry_count: Bounds) -> Self {
        let entry = self.value.saturating_add(name_len);
        let flattened_in_map = entry.add_bytes(ELEMENT_BYTES).saturating_mul(entry_count);
        let flattened_in_item = entry.saturating_mul(entry_count);
        Self { flattened_in_map, flattened_in_item, item: flattened_in_item, ..self }
    }

    /// Like `into_entries`, for an entry with a constant name, which is added to the name totals.
    const fn into_named_entry(self, stored_name: &str, serde_name: &str, entry_count: Bounds) -> Self {
        let mut entry = self.into_entries(Bounds::exactly(stored_name.len()), entry_count);
        entry.serde_name_bytes = entry.serde_name_bytes.saturating_add(serde_name.len());
        entry.stored_name_bytes = entry.stored_name_bytes.saturating_add(stored_name.len());
        entry
    }

    const fn into_flattened(self) -> Self {
        Self { item: self.flattened_in_item, ..self }
    }

    /// Returns the bounds of the map that contains these entries.
    const fn into_map(self) -> Self {
        Self { value: self.flattened_in_map.add_bytes(CONTAINER_BYTES), map_key: Bounds::EMPTY, ..self }
    }
}

pub const fn compute_shape_bounds(shape: Shape, constraints: FieldConstraints) -> SizeBoundsByContext {
    let len = Bounds::from_max(constraints.max_len);
    let element_count = Bounds::from_max(constraints.max_items);
    match constraints.get_stored_shape(shape) {
        Shape::Foreign if constraints.max_len.is_some() => {
            SizeBoundsByContext::scalar(len.union(Bounds::exactly(BOOL_OR_NULL_BYTES)), len)
        }
        Shape::Foreign => SizeBoundsByContext::UNBOUNDED,
        Shape::DepthExceeded => {
            SizeBoundsByContext { contained_types: DEPTH_EXCEEDED_BIT, ..SizeBoundsByContext::UNBOUNDED }
        }
        Shape::Fixed(Tag::Null, ..) => SizeBoundsByContext::UNIT,
        Shape::Fixed(_, value, map_key) => SizeBoundsByContext::scalar(value, map_key),
        Shape::Byte => SizeBoundsByContext::scalar(Bounds::new(1, 3), Bounds::new(1, 3)),
        Shape::VariableLength(_) | Shape::Parameter(Shape::VariableLength(_)) => {
            SizeBoundsByContext::scalar(len, len)
        }
        Shape::Parameter(inner) => compute_shape_bounds(*inner, FieldConstraints::NONE),
        Shape::Option(inner) => {
            compute_shape_bounds(*inner, constraints.enter_option()).union(SizeBoundsByContext::UNIT)
        }
        Shape::List(element) => compute_sequence_bounds(*element, element_count, constraints),
        Shape::Array(element, array_len) => {
            compute_sequence_bounds(*element, Bounds::exactly(array_len), constraints)
        }
        Shape::Tuple(elements) => compute_tuple_bounds(elements, constraints),
        Shape::Map(key, value) => {
            let key_len = compute_shape_bounds(*key, FieldConstraints::NONE).map_key;
            let name_len = key_len.intersection(Bounds::new(1, len.max));
            let value = compute_shape_bounds(*value, constraints.enter_collection());
            value.into_entries(name_len, element_count).into_map()
        }
        Shape::Derived(derived) => match constraints.set {
            SetRole::None => derived.size_bounds,
            // The cached bounds describe a list. A set, or a binary set member, is smaller than that.
            _ => derived.size_bounds.into_collection(Bounds::new(0, derived.size_bounds.value.max)),
        },
    }
}

const fn compute_sequence_bounds(
    element: Shape,
    count: Bounds,
    constraints: FieldConstraints,
) -> SizeBoundsByContext {
    let element = compute_shape_bounds(element, constraints.enter_collection());
    let size = match constraints.set {
        // An empty set may be stored as `NULL`.
        SetRole::Collection => element.value.saturating_mul(count).union(Bounds::new(0, BOOL_OR_NULL_BYTES)),
        _ => element.value.add_bytes(ELEMENT_BYTES).saturating_mul(count).add_bytes(CONTAINER_BYTES),
    };
    element.into_collection(size)
}

const fn compute_tuple_bounds(elements: &[Shape], constraints: FieldConstraints) -> SizeBoundsByContext {
    let mut total = SizeBoundsByContext::ZERO;
    const_for!(element in elements => {
        total = total.saturating_add(compute_shape_bounds(*element, constraints.enter_collection()));
    });
    let list_size = total.value.add_bytes(CONTAINER_BYTES + elements.len() * ELEMENT_BYTES);
    let size =
        if matches!(constraints.set, SetRole::None) { list_size } else { Bounds::new(0, list_size.max) };
    total.into_collection(size)
}

pub const fn compute_derived_bounds(name: &str, body: &Body) -> SizeBoundsByContext {
    // The modulus keeps the hash below `DEPTH_EXCEEDED_BIT`.
    let mut hash = 0_usize;
    const_for!(byte in name.as_bytes() => hash = (hash * 31 + *byte as usize) % 127);
    let type_bit = 1 << hash;
    let bounds = compute_body_bounds(body, type_bit);
    SizeBoundsByContext { contained_types: bounds.contained_types | type_bit, ..bounds }
}

/// `type_bit` is the bit in `contained_types` of the type that declares `body`.
const fn compute_body_bounds(body: &Body, type_bit: u128) -> SizeBoundsByContext {
    match *body {
        Body::Unit => SizeBoundsByContext::UNIT,
        Body::Omitted => SizeBoundsByContext::UNBOUNDED,
        Body::Newtype(field) => compute_field_value_bounds(field, type_bit),
        Body::Tuple(fields) => {
            let mut total = SizeBoundsByContext::ZERO;
            const_for!(field in fields => {
                let count = if field.is_skippable { Bounds::new(0, 1) } else { ONE_ENTRY };
                let mut element = compute_field_value_bounds(field, type_bit);
                element.value = element.value.add_bytes(ELEMENT_BYTES).saturating_mul(count);
                total = total.saturating_add(element);
            });
            total.into_collection(total.value.add_bytes(CONTAINER_BYTES))
        }
        Body::Record(fields) => {
            let mut total = SizeBoundsByContext::ZERO;
            const_for!(field in fields => {
                total = total.saturating_add(compute_field_entry_bounds(field, type_bit));
            });
            total.into_map()
        }
        Body::Enum(variants) => {
            let mut bounds = SizeBoundsByContext::UNWRITABLE;
            const_for!(variant in variants => bounds = bounds.union(compute_variant_bounds(variant, type_bit)));
            bounds
        }
    }
}

const fn compute_field_value_bounds(field: &Field, type_bit: u128) -> SizeBoundsByContext {
    let omits_none = field.omits_empty && matches!(field.role, Role::Attribute | Role::TopLevelOnly);
    let bounds = match field.shape {
        Shape::Option(inner) if omits_none => compute_shape_bounds(*inner, field.constraints.enter_option()),
        shape => compute_shape_bounds(shape, field.constraints),
    };
    // The names of a recursive type are counted once, not at every level.
    let recursion_mask = type_bit | DEPTH_EXCEEDED_BIT;
    if bounds.contained_types & recursion_mask == recursion_mask {
        return SizeBoundsByContext { serde_name_bytes: 0, stored_name_bytes: 0, ..bounds };
    }
    bounds
}

/// Returns the bounds of a value of the size `uncompressed` in a field that may compress it.
const fn add_compression(uncompressed: Bounds, may_be_binary: bool) -> Bounds {
    const HEADER_BYTES: usize = 9;
    /// The constant term of zstd's `ZSTD_COMPRESSBOUND`.
    const FRAME_MARGIN_BYTES: usize = 64;

    if uncompressed.is_empty() {
        return uncompressed;
    }
    // Only a binary that starts with the marker is wrapped even if that makes it larger.
    let growth = if may_be_binary { HEADER_BYTES + FRAME_MARGIN_BYTES + uncompressed.max / 256 } else { 0 };
    Bounds::new(const_min(uncompressed.min, HEADER_BYTES), uncompressed.max.saturating_add(growth))
}

const fn may_be_binary(shape: Shape, constraints: FieldConstraints) -> bool {
    match constraints.get_stored_shape(shape) {
        Shape::Option(inner) => may_be_binary(*inner, constraints.enter_option()),
        Shape::Fixed(tag, ..) | Shape::VariableLength(tag) => matches!(tag, Tag::B),
        Shape::Derived(derived) => !matches!(derived.body, Body::Record(_)),
        Shape::Foreign | Shape::Parameter(_) | Shape::DepthExceeded => true,
        Shape::Byte | Shape::List(_) | Shape::Array(..) | Shape::Tuple(_) | Shape::Map(..) => false,
    }
}

/// Returns the bounds of the entries that `field` adds to its struct.
const fn compute_field_entry_bounds(field: &Field, type_bit: u128) -> SizeBoundsByContext {
    let mut value = compute_field_value_bounds(field, type_bit);
    if field.forms.get_compression.is_some() {
        value.value = add_compression(value.value, may_be_binary(field.shape, field.constraints));
    }
    let entry_count = if field.omits_empty || field.is_skippable { Bounds::new(0, 1) } else { ONE_ENTRY };
    let attribute =
        value.into_named_entry(field.names.get_stored_name(), field.names.serde_name, entry_count);
    match field.role {
        Role::Attribute if matches!(field.forms.key_only, Some(KeyOnly { is_omitted: true, .. })) => {
            SizeBoundsByContext { item: Bounds::ZERO, flattened_in_item: Bounds::ZERO, ..attribute }
        }
        Role::Attribute => attribute,
        Role::TopLevelOnly => SizeBoundsByContext {
            flattened_in_map: Bounds::ZERO,
            // A struct that is flattened into the item writes its keys, and may write its tag.
            flattened_in_item: attribute.flattened_in_item.union(Bounds::ZERO),
            ..attribute
        },
        Role::Unwritten => SizeBoundsByContext::ZERO,
        Role::Flatten | Role::Rest if field.is_skippable => {
            value.into_flattened().union(SizeBoundsByContext::ZERO)
        }
        Role::Flatten | Role::Rest => value.into_flattened(),
    }
}

const fn compute_variant_bounds(variant: &Variant, type_bit: u128) -> SizeBoundsByContext {
    let stored_name = variant.names.get_stored_name();
    let tag_value = compute_shape_bounds(Shape::from_literal(stored_name), FieldConstraints::NONE);
    let content = compute_body_bounds(&variant.body, type_bit);
    match (variant.tagging, variant.body) {
        // A string as a value, and an entry with a `NULL` value when flattened.
        (Tagging::External, Body::Unit) => {
            let entry = content.into_named_entry(stored_name, "", ONE_ENTRY);
            SizeBoundsByContext {
                flattened_in_map: entry.flattened_in_map,
                flattened_in_item: entry.flattened_in_item,
                ..tag_value
            }
        }
        (Tagging::External, _) => {
            content.into_named_entry(stored_name, variant.names.serde_name, ONE_ENTRY).into_map()
        }
        (Tagging::Internal(tag_name) | Tagging::Adjacent(tag_name, _), Body::Unit) => {
            tag_value.into_named_entry(tag_name, tag_name, ONE_ENTRY).into_map()
        }
        (Tagging::Internal(tag_name), _) => {
            let tag_entry = tag_value.into_named_entry(tag_name, tag_name, ONE_ENTRY);
            let item = content.item.union(content.flattened_in_item);
            tag_entry.saturating_add(SizeBoundsByContext { item, ..content }).into_map()
        }
        (Tagging::Adjacent(tag_name, content_name), _) => {
            let tag_entry = tag_value.into_named_entry(tag_name, tag_name, ONE_ENTRY);
            let content_entry = content.into_named_entry(content_name, content_name, ONE_ENTRY);
            tag_entry.saturating_add(content_entry).into_map()
        }
        (Tagging::Untagged, _) => content,
    }
}

/// Returns the maximum number of bytes that `field` adds to an item, or `usize::MAX` if it is unbounded.
pub const fn compute_max_field_size(field: &Field) -> usize {
    compute_field_entry_bounds(field, NO_TYPE_BIT).item.max
}

/// Returns the maximum size of `variant` as an item, or as a value if it cannot be an item.
pub const fn compute_max_variant_size(variant: &Variant) -> usize {
    compute_variant_bounds(variant, NO_TYPE_BIT).get_top_level_bounds().max
}

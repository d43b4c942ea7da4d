//! The derive's checks that need type information, and therefore run as constants in the user's crate.
//!
//! Each check returns the message of a compile error, or an empty message if it passes. In the
//! parameters, `name` is the Rust identifier and `type_text` is the field's type as it appears in the source.

use super::const_support::{ConstMessage, const_for, const_str_eq};
use super::flattened_names::FlattenedNames;
use super::key_shape::TYPE_TAG;
pub use super::key_shape::check_key_part;
use super::keys::EntityTag;
use super::size_bounds::{compute_max_field_size, compute_max_variant_size, compute_shape_bounds};
use super::{Body, Field, FieldConstraints, SetRole, Shape, Tagging};
use crate::value::tag::Tag;

/// The maximum number of nested types in the field path of a budget error.
const MAX_PATH_DEPTH: usize = 4;

/// Checks that a `#[dyno(set)]` field is a collection of strings, numbers or binaries.
pub const fn check_set(field: &Field, name: &str, type_text: &str) -> ConstMessage {
    let mut shape = field.shape;
    let mut constraints = field.constraints;
    loop {
        match constraints.get_stored_shape(shape) {
            Shape::Option(inner) => {
                shape = *inner;
                constraints = constraints.enter_option();
            }
            Shape::Derived(derived) => match derived.body {
                Body::Omitted => return ConstMessage::EMPTY,
                Body::Newtype(inner) => {
                    shape = inner.shape;
                    constraints = FieldConstraints { set: SetRole::Collection, ..inner.constraints };
                }
                _ => break,
            },
            Shape::List(member) | Shape::Array(member, _) => {
                if can_be_set_member(*member, constraints.enter_collection()) {
                    return ConstMessage::EMPTY;
                }
                return ConstMessage::concat(&[
                    "set members must be strings, numbers or binaries, which the members of `",
                    type_text,
                    "` are not; remove `set` to store `",
                    name,
                    "` as a list",
                ]);
            }
            _ => break,
        }
    }
    ConstMessage::concat(&[
        "`set` requires a collection, but `",
        name,
        "` is stored as one `",
        type_text,
        "`; remove `set`",
    ])
}

/// Returns `true` for a shape that is unknown at compile time, which the serializer checks instead.
const fn can_be_set_member(shape: Shape, constraints: FieldConstraints) -> bool {
    match constraints.get_stored_shape(shape) {
        Shape::Fixed(tag, ..) => matches!(tag, Tag::S | Tag::N | Tag::B),
        Shape::Foreign
        | Shape::Byte
        | Shape::VariableLength(_)
        | Shape::Parameter(_)
        | Shape::DepthExceeded => true,
        Shape::Derived(derived) => can_body_be_set_member(derived.body),
        _ => false,
    }
}

const fn can_body_be_set_member(body: Body) -> bool {
    match body {
        Body::Omitted => true,
        Body::Newtype(field) => {
            can_be_set_member(field.shape, FieldConstraints { set: SetRole::Member, ..field.constraints })
        }
        Body::Enum(variants) => {
            const_for!(variant in variants => match (variant.tagging, variant.body) {
                (Tagging::External, Body::Unit) => {}
                (Tagging::Untagged, body) if can_body_be_set_member(body) => {}
                _ => return false,
            });
            true
        }
        _ => false,
    }
}

/// Checks that compression is available, and that the dictionary `files` of the field `name` have distinct ids.
pub const fn check_compression(files: &[&'static [u8]], name: &str) -> ConstMessage {
    if !cfg!(feature = "zstd") {
        return ConstMessage::concat(&[
            "`compress` requires dynojson's feature `zstd`; enable it in Cargo.toml",
        ]);
    }
    let mut remaining = files;
    while let [first, others @ ..] = remaining {
        // The id follows the magic number.
        const_for!(other in others => {
            if let ([_, _, _, _, a0, a1, a2, a3, ..], [_, _, _, _, b0, b1, b2, b3, ..]) = (*first, *other)
                && u32::from_le_bytes([*a0, *a1, *a2, *a3]) == u32::from_le_bytes([*b0, *b1, *b2, *b3])
            {
                return ConstMessage::concat(&["two dictionaries of `", name, "` have the same id; remove one"]);
            }
        });
        remaining = others;
    }
    ConstMessage::EMPTY
}

/// Checks that a `#[dyno(null)]` field is an option.
pub const fn check_null(is_option: bool, name: &str) -> ConstMessage {
    if is_option {
        return ConstMessage::EMPTY;
    }
    ConstMessage::concat(&[
        "`null` writes `None` as NULL, and `",
        name,
        "` is not an `Option`; remove `null`",
    ])
}

/// Checks that `field` contains a value to which `max_len` applies.
pub const fn check_max_len(field: &Field, name: &str, type_text: &str) -> ConstMessage {
    if is_limit_applicable(Limit::MaxLen, field.shape, field.constraints) {
        return ConstMessage::EMPTY;
    }
    ConstMessage::concat(&[
        "`max_len` bounds strings, binaries and map keys, and `",
        name,
        ": ",
        type_text,
        "` has none of unknown length; use `max_items` for a collection, and bound a derived type on its own \
         fields",
    ])
}

/// Checks that `field` contains a collection to which `max_items` applies.
pub const fn check_max_items(field: &Field, name: &str, type_text: &str) -> ConstMessage {
    if is_limit_applicable(Limit::MaxItems, field.shape, field.constraints) {
        return ConstMessage::EMPTY;
    }
    ConstMessage::concat(&[
        "`max_items` bounds the standard collections, and `",
        name,
        ": ",
        type_text,
        "` contains none; use `max_len` for a string or binary, and bound a derived type on its own fields",
    ])
}

#[derive(Clone, Copy)]
enum Limit {
    MaxLen,
    MaxItems,
}

/// Whether `limit` applies to `shape`, or to a value inside its options and collections.
const fn is_limit_applicable(limit: Limit, shape: Shape, constraints: FieldConstraints) -> bool {
    match constraints.get_stored_shape(shape) {
        Shape::Foreign | Shape::VariableLength(_) | Shape::Parameter(_) => matches!(limit, Limit::MaxLen),
        Shape::Fixed(..) | Shape::Byte | Shape::Derived(_) | Shape::DepthExceeded => false,
        Shape::Map(..) => true,
        Shape::List(_) if matches!(limit, Limit::MaxItems) => true,
        Shape::Option(inner) => is_limit_applicable(limit, *inner, constraints.enter_option()),
        Shape::List(element) | Shape::Array(element, _) => {
            is_limit_applicable(limit, *element, constraints.enter_collection())
        }
        Shape::Tuple(elements) => {
            const_for!(element in elements => {
                if is_limit_applicable(limit, *element, constraints.enter_collection()) {
                    return true;
                }
            });
            false
        }
    }
}

/// Checks that no item of the type `name` can exceed `budget_bytes`.
pub const fn check_budget(shape: Shape, name: &str, budget_bytes: usize) -> ConstMessage {
    let message = ConstMessage::concat(&["`", name, "` "]);
    let message =
        match compute_shape_bounds(shape, FieldConstraints::NONE).get_top_level_bounds().get_finite_max() {
            Some(max_bytes) if max_bytes <= budget_bytes => return ConstMessage::EMPTY,
            Some(max_bytes) => message
                .append_str("has a maximum size of ")
                .append_number(max_bytes)
                .append_str(" bytes, which exceeds its budget of "),
            None => message.append_str("has no known maximum size, so it may exceed its budget of "),
        };
    let message = message.append_number(budget_bytes).append_str(" bytes: `").append_str(name);
    let body = match strip_containers(shape) {
        Shape::Derived(derived) => derived.body,
        _ => Body::Omitted,
    };
    append_largest_field_path(message, body, MAX_PATH_DEPTH)
}

/// Appends the path of the largest field in `body`, and how to reduce its size. The path continues into
/// at most `remaining_depth` nested types.
const fn append_largest_field_path(
    message: ConstMessage,
    body: Body,
    remaining_depth: usize,
) -> ConstMessage {
    let fields = match body {
        Body::Enum([first, others @ ..]) => {
            let mut largest = first;
            const_for!(variant in others => {
                if compute_max_variant_size(variant) > compute_max_variant_size(largest) {
                    largest = variant;
                }
            });
            let message = message.append_str("::").append_str(largest.names.ident);
            return append_largest_field_path(message, largest.body, remaining_depth);
        }
        Body::Newtype(field) => std::slice::from_ref(field),
        Body::Record(fields) | Body::Tuple(fields) => fields,
        Body::Unit | Body::Enum(_) | Body::Omitted => &[],
    };
    let Some(largest) = find_largest_field(fields) else { return message.append_str("` is the cause") };
    let message = message.append_str(".").append_str(largest.names.ident);

    if let Shape::Derived(inner) = strip_containers(largest.shape) {
        let is_inner_unbounded = inner.size_bounds.value.get_finite_max().is_none();
        let is_wrapper = fields.len() == 1 && matches!(largest.shape, Shape::Derived(_));
        if remaining_depth > 0 && (is_inner_unbounded || is_wrapper) {
            return append_largest_field_path(message, inner.body, remaining_depth - 1);
        }
        if is_inner_unbounded && compute_max_field_size(largest) == usize::MAX {
            return message.append_str("` is recursive or unbounded");
        }
    }
    match compute_max_field_size(largest) {
        usize::MAX => message.append_str("` is unbounded; add `max_len` or `max_items`"),
        max_bytes => message
            .append_str("` is the largest field, at up to ")
            .append_number(max_bytes)
            .append_str(" bytes; tighten its bounds or raise the budget"),
    }
}

const fn find_largest_field(fields: &[Field]) -> Option<&Field> {
    let [first, others @ ..] = fields else { return None };
    let mut largest = first;
    const_for!(field in others => {
        if compute_max_field_size(field) > compute_max_field_size(largest) {
            largest = field;
        }
    });
    Some(largest)
}

/// Returns the shape inside any options, collections and generic parameters.
const fn strip_containers(shape: Shape) -> Shape {
    match shape {
        Shape::Option(inner)
        | Shape::List(inner)
        | Shape::Array(inner, _)
        | Shape::Map(_, inner)
        | Shape::Parameter(inner) => strip_containers(*inner),
        _ => shape,
    }
}

/// Checks that the flattened field at `index` shares no name with the other `fields`, or with the tag of
/// the enclosing enum.
pub const fn check_flatten(fields: &'static [Field], index: usize, tag_name: &'static str) -> ConstMessage {
    let field = &fields[index];
    let flattened_names = FlattenedNames::Shape(field.shape);
    if flattened_names.has_rest_field() {
        return ConstMessage::concat(&[
            "`",
            field.names.ident,
            "` is flattened but has a `rest` field, which would capture the attributes of its sibling fields; \
             store it as a map, or remove `rest`",
        ]);
    }
    let (preceding_fields, _) = fields.split_at(index);
    let (_, following_fields) = fields.split_at(index + 1);
    let siblings = [
        FlattenedNames::Name(tag_name),
        FlattenedNames::Fields(preceding_fields),
        FlattenedNames::Fields(following_fields),
    ];
    const_for!(sibling in &siblings => if let Some(name) = flattened_names.find_common_name(*sibling) {
        return ConstMessage::concat(&[
            "the flattened `", field.names.ident, "` and a sibling field or tag both use the name \"", name,
            "\"; rename one of them, for example to \"", name, "2\"",
        ]);
    });
    ConstMessage::EMPTY
}

/// Returns the tag of `shape` if it is a struct that declares one named `tag_name`.
const fn find_declared_tag(shape: Shape, tag_name: &str) -> Option<EntityTag> {
    if let Shape::Derived(derived) = shape
        && let Body::Record(fields) = derived.body
    {
        const_for!(field in fields => {
            if const_str_eq(field.names.ident, TYPE_TAG) && const_str_eq(field.names.get_stored_name(), tag_name) {
                return derived.keys.tag;
            }
        });
    }
    None
}

/// Checks that the `content` of an internally tagged variant either accepts `tag_value` as its own tag, or
/// has no attribute named `tag_name`.
pub const fn check_variant_tag(
    content: &Field,
    variant_name: &str,
    tag_name: &'static str,
    tag_value: &str,
) -> ConstMessage {
    if let Some(declared_tag) = find_declared_tag(content.shape, tag_name) {
        const_for!(accepted_value in declared_tag.values => {
            if const_str_eq(accepted_value, tag_value) {
                return ConstMessage::EMPTY;
            }
        });
        return ConstMessage::concat(&[
            "the enum writes the tag \"",
            tag_value,
            "\" for `",
            variant_name,
            "`, but its struct is tagged \"",
            declared_tag.values[0],
            "\"; rename the variant to that, and add `alias = \"",
            tag_value,
            "\"` to the struct's `tag` if items with this tag are stored",
        ]);
    }
    if FlattenedNames::Shape(content.shape).find_common_name(FlattenedNames::Name(tag_name)).is_none() {
        return ConstMessage::EMPTY;
    }
    ConstMessage::concat(&[
        "the content of `",
        variant_name,
        "` uses the name \"",
        tag_name,
        "\", which is the enum's tag; rename one of them, for example to \"",
        tag_name,
        "2\"",
    ])
}

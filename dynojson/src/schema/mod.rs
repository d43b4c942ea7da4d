//! The constant description of what a type stores. Size bounds, compile-time checks, keys, conditions,
//! updates, projections and backfills all read it.
//!
//! A [`Shape`] describes one Rust type. The shape of a type that derives `Dyno` has a [`Body`], which
//! lists each [`Field`] or [`Variant`].

pub mod bounds;
pub mod codec;
pub mod const_checks;
pub(crate) mod const_support;
pub mod depth;
pub mod enforce;
pub mod entity;
pub(crate) mod entity_check;
pub mod flattened_names;
pub mod forms;
pub mod index;
pub mod key_only;
pub mod key_shape;
pub mod keys;
pub mod names;
pub mod probe;
pub mod representation;
pub mod size_bounds;
mod standard;

use self::bounds::Bounds;
use self::const_support::const_str_eq;
use self::depth::{Depth, MaxDepth, Shaped};
use self::key_only::KeyOnly;
use self::keys::Keys;
use self::size_bounds::SizeBoundsByContext;
use crate::encoding::compression::Compression;
use crate::error::Result;
use crate::value::Value;
use crate::value::limits::NUMBER_BYTES;
use crate::value::tag::Tag;

/// The length of the longest normalized number, in characters.
const MAX_NUMBER_LENGTH: usize = 170;

/// The structure of the value that a type stores.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// A type with its own `Serialize`, or a field with a custom `with`. Its structure is unknown.
    Foreign,
    /// A scalar whose size is bounded by its type: its tag, its size as a value and its length as a map key.
    Fixed(Tag, Bounds, Bounds),
    /// A `u8`. A sequence of these can be stored as binary.
    Byte,
    /// A string or binary of any length.
    VariableLength(Tag),
    Option(&'static Shape),
    List(&'static Shape),
    /// The element shape and the length.
    Array(&'static Shape, usize),
    Tuple(&'static [Shape]),
    /// The key shape and the value shape.
    Map(&'static Shape, &'static Shape),
    /// A type that depends on a generic parameter. Generated serializers do not know its shape, so a
    /// field's `max_len` applies to it only if it serializes as a string or binary.
    Parameter(&'static Shape),
    Derived(&'static Derived),
    /// A derived type nested more than `MaxDepth` levels deep, which every recursive type contains.
    DepthExceeded,
}

/// A type that derives `Dyno`.
#[derive(Debug)]
pub struct Derived {
    pub name: &'static str,
    /// `Omitted` below the few levels that the compile-time checks inspect. The compiler hashes a
    /// constant as a tree, which for a recursive type would have billions of nodes.
    pub body: Body,
    /// Returns the shape of the same type at `MaxDepth`, where its body is present.
    pub get_root_shape: fn() -> Shape,
    /// Cached, because traversing a recursive type's body again would take exponential time.
    pub size_bounds: SizeBoundsByContext,
    pub keys: &'static Keys,
}

impl Derived {
    pub const fn new<T: Shaped + ?Sized, D: Depth>(name: &'static str, body: Body) -> Derived {
        let size_bounds = size_bounds::compute_derived_bounds(name, &body);
        let retained_level_count = if size_bounds.exceeds_depth() { 2 } else { 6 };
        let body = if MaxDepth::LEVEL - D::LEVEL < retained_level_count { body } else { Body::Omitted };
        Derived { name, body, get_root_shape: depth::get_root_shape::<T>, size_bounds, keys: &Keys::NONE }
    }

    pub const fn with_keys(self, keys: &'static Keys) -> Derived {
        Derived { keys, ..self }
    }

    /// Returns the body even where `self.body` is `Omitted`. It is not available in `const fn`.
    pub fn resolve_body(&self) -> Body {
        if let Shape::Derived(root) = (self.get_root_shape)() { root.body } else { self.body }
    }
}

/// The contents of a derived type, or of one variant.
#[derive(Clone, Copy, Debug)]
pub enum Body {
    Unit,
    Newtype(&'static Field),
    Tuple(&'static [Field]),
    /// Named fields.
    Record(&'static [Field]),
    Enum(&'static [Variant]),
    /// Not described. See [`Derived::body`].
    Omitted,
}

/// The names of a field or variant.
#[derive(Clone, Copy, Debug)]
pub struct Names {
    /// The Rust identifier.
    pub ident: &'static str,
    /// The name in other serde formats.
    pub serde_name: &'static str,
    /// Every name that a read accepts, in order of precedence. The first is the stored name.
    pub accepted: &'static [&'static str],
}

impl Names {
    pub const NONE: Names = Names { ident: "", serde_name: "", accepted: &[] };

    /// Returns the name that is written, or `""` for an unnamed field.
    pub const fn get_stored_name(&self) -> &'static str {
        if let Some(stored_name) = self.accepted.first() { stored_name } else { "" }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Variant {
    pub names: Names,
    pub tagging: Tagging,
    pub body: Body,
    pub keys: &'static Keys,
    /// Whether no stored item contains an alias of the variant.
    pub is_migrated: bool,
}

/// Serde's enum representations.
#[derive(Clone, Copy, Debug)]
pub enum Tagging {
    External,
    /// The name of the tag attribute.
    Internal(&'static str),
    /// The names of the tag attribute and the content attribute.
    Adjacent(&'static str, &'static str),
    Untagged,
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub names: Names,
    pub shape: Shape,
    pub constraints: FieldConstraints,
    pub role: Role,
    /// Whether `None` or an empty set is omitted.
    pub omits_empty: bool,
    /// Whether the field has `skip_serializing_if` or `skip_default`.
    pub is_skippable: bool,
    pub absence: Absence,
    /// Whether no stored item contains a legacy name or form of the field.
    pub is_migrated: bool,
    pub forms: &'static Forms,
    /// Returns the name of the Rust type. It is empty in a description that only constants use.
    pub get_type_name: fn() -> &'static str,
}

impl Field {
    /// The defaults, which generated code overrides with struct update syntax.
    pub const PLAIN: Field = Field {
        names: Names::NONE,
        shape: Shape::Foreign,
        constraints: FieldConstraints::NONE,
        role: Role::Attribute,
        omits_empty: false,
        is_skippable: false,
        absence: Absence::ByType,
        is_migrated: false,
        forms: &Forms::PLAIN,
        get_type_name: || "",
    };

    /// Whether a read fails if the attribute is absent.
    pub(crate) fn is_required(&self) -> bool {
        match self.absence {
            Absence::ByType => !self.omits_empty && !self.shape.is_option(),
            Absence::Empty | Absence::Default => false,
            Absence::Rejected => true,
        }
    }

    pub(crate) fn get_compression(&self) -> Option<&'static Compression> {
        self.forms.get_compression.map(|get_compression| get_compression())
    }

    /// Returns the names under which a stored item may contain the attribute, in order of precedence.
    pub(crate) fn get_live_names(&self) -> &'static [&'static str] {
        let names = self.names.accepted;
        if self.is_migrated { &names[..names.len().min(1)] } else { names }
    }
}

/// What a read returns for an absent attribute.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Absence {
    /// `None` if the type is an option, and otherwise an error.
    ByType,
    /// `None` or an empty collection.
    Empty,
    /// The value of `#[serde(default)]`.
    Default,
    /// An error.
    Rejected,
}

impl Absence {
    /// Generated code calls this, because a reference to an `if` expression is not promoted to `'static`.
    pub const fn empty_if(is_option: bool) -> Absence {
        if is_option { Absence::Empty } else { Absence::Rejected }
    }
}

/// The stored forms of a field that has an encoding, an adapter, or an attribute that saves bytes.
#[derive(Debug)]
pub struct Forms {
    /// Equal for two fields exactly when they write the same form.
    pub current: &'static str,
    /// The encodings that are read and not written.
    pub accepted: &'static [Encoding],
    pub accepts_set: bool,
    /// Whether a `#[serde(with)]` adapter wrote the field before it had its encoding.
    pub has_legacy_adapter: bool,
    pub scale: Option<usize>,
    /// Converts a stored value to the current form. `Ok(None)` means that the attribute is omitted.
    pub recode: Option<Recode>,
    /// For a field with `compress` or `accept(compress)`.
    pub get_compression: Option<fn() -> &'static Compression>,
    /// For a field with `skip_default` or `accept(skip_default)`.
    pub omitted_default: Option<OmittedDefault>,
    /// For a field with `key_only` or `accept(key_only)`.
    pub key_only: Option<KeyOnly>,
}

/// A constant default, which stored items may omit.
#[derive(Clone, Copy, Debug)]
pub struct OmittedDefault {
    /// Whether a write omits it. Otherwise only other releases do.
    pub is_omitted: bool,
    /// Returns the uncompressed stored value of the default, or `None` if a write omits it in any case.
    pub encode: fn(&'static Field) -> Result<Option<Value>>,
}

type Recode = fn(Value, &'static Field) -> Result<Option<Value>>;

impl Forms {
    /// The forms of a field that has neither an encoding nor an adapter.
    pub const PLAIN: Forms = Forms {
        current: "",
        accepted: &[],
        accepts_set: false,
        has_legacy_adapter: false,
        scale: None,
        recode: None,
        get_compression: None,
        omitted_default: None,
        key_only: None,
    };
}

/// How a field contributes to the map that stores its struct.
#[derive(Clone, Copy, Debug)]
pub enum Role {
    Attribute,
    /// A tag or a computed key, which is written only if its struct is the item itself.
    TopLevelOnly,
    /// A name that is never written: a reserved name, or a field with `skip_serializing`.
    Unwritten,
    /// `#[serde(flatten)]`.
    Flatten,
    /// `#[dyno(rest)]`.
    Rest,
}

/// The `#[dyno]` attributes of a field that also apply inside its options and collections.
#[derive(Clone, Copy, Debug)]
pub struct FieldConstraints {
    pub max_len: Option<usize>,
    pub max_items: Option<usize>,
    /// The encoding, and the number of options and collections that enclose the encoded values.
    pub encoding: Option<(Encoding, usize)>,
    pub set: SetRole,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    Binary,
    Number,
    Ttl,
    Timestamp,
    EpochMillis,
}

/// The part of a `#[dyno(set)]` field that a shape describes.
#[derive(Clone, Copy, Debug)]
pub enum SetRole {
    None,
    /// The set itself.
    Collection,
    Member,
}

impl FieldConstraints {
    pub const NONE: FieldConstraints =
        FieldConstraints { max_len: None, max_items: None, encoding: None, set: SetRole::None };

    /// Returns the constraints on the value inside an option.
    pub const fn enter_option(mut self) -> FieldConstraints {
        if let Some((_, wrapper_count)) = &mut self.encoding {
            *wrapper_count = wrapper_count.saturating_sub(1);
        }
        self
    }

    /// Returns the constraints on the elements of a collection.
    pub const fn enter_collection(self) -> FieldConstraints {
        let set = if matches!(self.set, SetRole::Collection) { SetRole::Member } else { SetRole::None };
        FieldConstraints { set, ..self.enter_option() }
    }

    /// Returns the shape that is stored for a value of `shape`. Only the outermost level is converted.
    pub const fn get_stored_shape(self, shape: Shape) -> Shape {
        const fn create_scalar(tag: Tag, min_bytes: usize, max_bytes: usize) -> Shape {
            Shape::Fixed(tag, Bounds::new(min_bytes, max_bytes), Bounds::EMPTY)
        }

        let encoding = match (self.encoding, self.set, shape) {
            (Some((encoding, 0)), ..) => encoding,
            (_, SetRole::Member, Shape::List(Shape::Byte) | Shape::Array(Shape::Byte, _)) => Encoding::Binary,
            (_, SetRole::Collection, Shape::Foreign | Shape::Parameter(_)) => {
                return Shape::List(&Shape::Foreign);
            }
            (Some(_), _, Shape::Parameter(_)) => return Shape::Foreign,
            _ => return shape,
        };
        match (encoding, shape) {
            (Encoding::Binary, Shape::Array(_, len)) => create_scalar(Tag::B, len, len),
            (Encoding::Binary, _) if shape.has_name(standard::UUID_NAME) => create_scalar(Tag::B, 16, 16),
            (Encoding::Binary, _) => Shape::VariableLength(Tag::B),
            (Encoding::Number, Shape::Byte | Shape::Fixed(Tag::N, ..)) => shape,
            // 29 digits and a sign.
            (Encoding::Number, _) if shape.has_name(standard::DECIMAL_NAME) => create_scalar(Tag::N, 1, 17),
            (Encoding::Number, _) => create_scalar(Tag::N, 1, NUMBER_BYTES),
            // Eleven digits and a sign.
            (Encoding::Ttl, _) => create_scalar(Tag::N, 1, 8),
            // Fifteen digits, or fourteen and a sign.
            (Encoding::EpochMillis, _) => create_scalar(Tag::N, 1, 9),
            (Encoding::Timestamp, _) => create_scalar(Tag::S, 30, 30),
        }
    }
}

impl Shape {
    /// Returns the shape of a string that always equals `text`.
    pub const fn from_literal(text: &str) -> Shape {
        Shape::Fixed(Tag::S, Bounds::exactly(text.len()), Bounds::exactly(text.len()))
    }

    pub(crate) fn is_option(self) -> bool {
        matches!(self, Shape::Option(_) | Shape::Parameter(Shape::Option(_)))
    }

    /// Returns the shape inside any options and newtypes.
    pub(crate) fn strip_wrappers(mut self) -> Shape {
        // The loop is bounded because a newtype can contain an option of itself.
        for _ in 1..MaxDepth::LEVEL {
            self = match self {
                Shape::Option(inner) | Shape::Parameter(inner) => *inner,
                Shape::Derived(derived) if let Body::Newtype(field) = derived.resolve_body() => field.shape,
                _ => break,
            };
        }
        self
    }

    /// Returns the variants of the enum inside any options and newtypes, or none for another type.
    pub(crate) fn get_variants(self) -> &'static [Variant] {
        match self.strip_wrappers() {
            Shape::Derived(derived) if let Body::Enum(variants) = derived.resolve_body() => variants,
            _ => &[],
        }
    }

    const fn has_name(self, name: &str) -> bool {
        matches!(self, Shape::Derived(derived) if const_str_eq(derived.name, name))
    }
}

//! The input type, with its `#[serde]` and `#[dyno]` attributes resolved.

pub mod builder;
pub mod codec;
pub mod keys;
pub mod types;

use proc_macro2::Ident;
use serde_derive_internals::ast::Style;
use serde_derive_internals::attr::{self as serde_attr, Identifier, TagType};
use syn::ext::IdentExt;
use syn::{DeriveInput, LitStr};

use self::codec::FieldCodec;
use self::keys::Keys;
use crate::parse::{FieldAttrs, NameAttrs, TypeAttrs};

/// The struct or enum that derives `Dyno`.
pub struct Input<'a> {
    pub original: &'a DeriveInput,
    pub serde: serde_attr::Container,
    pub dyno: TypeAttrs,
    /// The function that the container's `#[serde(default)]` calls.
    pub container_default: Option<syn::ExprPath>,
    pub data: Data<'a>,
}

pub enum Data<'a> {
    Struct(Body<'a>),
    Enum(Vec<Variant<'a>>),
}

/// The fields and keys of a struct or of one variant.
pub struct Body<'a> {
    pub style: Style,
    pub fields: Vec<Field<'a>>,
    pub keys: Keys,
    /// Unique among the bodies and fields of the type.
    pub id: usize,
}

pub struct Variant<'a> {
    pub ident: Ident,
    pub serde: serde_attr::Variant,
    pub dyno: NameAttrs,
    pub names: Names,
    pub body: Body<'a>,
}

pub struct Field<'a> {
    pub member: syn::Member,
    pub ty: &'a syn::Type,
    pub visibility: &'a syn::Visibility,
    pub serde: serde_attr::Field,
    pub dyno: FieldAttrs,
    pub names: Names,
    pub codec: FieldCodec,
    /// Unique among the bodies and fields of the type.
    pub id: usize,
}

/// The serialized names of a field or variant.
pub struct Names {
    /// The name in other formats.
    pub serde_name: String,
    /// Every name that a read accepts, in descending priority. The first is the stored name.
    pub accepted: Vec<LitStr>,
}

/// The serde enum representation of one variant.
#[derive(Clone, Copy)]
pub enum Tagging<'a> {
    External,
    Internal { tag: &'a str },
    Adjacent { tag: &'a str, content: &'a str },
    Untagged,
}

/// The attribute that identifies an entity, from `#[serde(tag)]` or `#[dyno(tag)]`.
pub struct EntityTag {
    pub name: String,
    /// The stored value, followed by its aliases.
    pub values: Vec<String>,
}

impl<'a> Input<'a> {
    pub fn ident(&self) -> &Ident {
        &self.original.ident
    }

    /// Returns the name that serde serializes for the type. A tagged struct stores it as the tag value.
    pub fn serde_name(&self) -> &str {
        &self.serde.name().serialize_name().value
    }

    /// Whether the type has a type or const parameter.
    pub fn is_generic(&self) -> bool {
        self.original.generics.lifetimes().count() < self.original.generics.params.len()
    }

    /// Whether `ty` refers to a type or const parameter of the input.
    pub fn is_generic_type(&self, ty: &syn::Type) -> bool {
        types::contains_parameter(ty, &self.original.generics)
    }

    /// Whether the type is deserialized as another type, with `#[serde(from)]` or `#[serde(try_from)]`.
    pub fn is_read_by_conversion(&self) -> bool {
        self.serde.type_from().is_some() || self.serde.type_try_from().is_some()
    }

    pub fn is_serializable(&self) -> bool {
        self.dyno.read_only.is_none() && matches!(self.serde.identifier(), Identifier::No)
    }

    pub fn is_deserializable(&self) -> bool {
        self.dyno.write_only.is_none()
    }

    /// Returns the variants of an enum, or an empty slice for a struct.
    pub fn variants(&self) -> &[Variant<'a>] {
        if let Data::Enum(variants) = &self.data { variants } else { &[] }
    }

    /// Returns the body of the struct, or each variant with its body.
    pub fn bodies(&self) -> impl Iterator<Item = (Option<&Variant<'a>>, &Body<'a>)> {
        let struct_body = if let Data::Struct(body) = &self.data { Some((None, body)) } else { None };
        struct_body.into_iter().chain(self.variants().iter().map(|variant| (Some(variant), &variant.body)))
    }

    /// Returns the fields of the struct, or of all variants.
    pub fn fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.bodies().flat_map(|(_, body)| &body.fields)
    }

    pub fn get_tagging(&self, variant: &Variant<'_>) -> Tagging<'_> {
        match self.serde.tag() {
            _ if variant.serde.untagged() => Tagging::Untagged,
            TagType::External => Tagging::External,
            TagType::Internal { tag } => Tagging::Internal { tag },
            TagType::Adjacent { tag, content } => Tagging::Adjacent { tag, content },
            TagType::None => Tagging::Untagged,
        }
    }

    pub fn is_untagged(&self, variant: &Variant<'_>) -> bool {
        matches!(self.get_tagging(variant), Tagging::Untagged)
    }

    /// Returns the name of the `#[serde(tag)]` that is stored among the fields of the struct or of `variant`.
    pub fn get_internal_tag(&self, variant: Option<&Variant<'_>>) -> Option<&str> {
        let is_untagged = variant.is_some_and(|variant| variant.serde.untagged());
        match self.serde.tag() {
            TagType::Internal { tag } if !is_untagged => Some(tag),
            _ => None,
        }
    }

    /// Returns the tag of the struct or of `variant`, whose body is `body`.
    pub fn get_entity_tag(&self, variant: Option<&Variant<'_>>, body: &Body<'_>) -> Option<EntityTag> {
        if let Some(name) = self.get_internal_tag(variant) {
            let values = match variant {
                Some(variant) => variant.names.accepted.iter().map(LitStr::value).collect(),
                None => vec![self.serde_name().to_owned()],
            };
            return Some(EntityTag { name: name.to_owned(), values });
        }
        let tag = body.keys.tag.as_ref()?;
        Some(EntityTag { name: tag.name.value(), values: tag.values.iter().map(LitStr::value).collect() })
    }

    /// Returns the name of the serde attribute that converts the type to or from another, if it has one.
    pub fn find_conversion(&self) -> Option<&'static str> {
        if self.serde.type_into().is_some() {
            Some("into")
        } else if self.serde.type_from().is_some() {
            Some("from")
        } else if self.serde.type_try_from().is_some() {
            Some("try_from")
        } else {
            None
        }
    }

    /// Whether an item differs from the output of serde's derive in more than omitted attributes.
    pub fn has_stored_form(&self) -> bool {
        self.dyno.shorten.is_some()
            || self.dyno.view_of.is_some()
            || self.bodies().any(|(_, body)| body.keys.iter_generated_names().next().is_some())
            || self.fields().any(Field::has_stored_form)
            || self.variants().iter().any(|variant| variant.dyno.first_name().is_some())
    }
}

impl<'a> Body<'a> {
    /// Returns the field that a newtype or a transparent struct is serialized as.
    pub fn get_wrapped_field(&self) -> Option<&Field<'a>> {
        if let Style::Newtype = self.style {
            return self.fields.first();
        }
        self.fields.iter().find(|field| field.serde.transparent())
    }

    /// Whether the body is stored as a map with one attribute per field.
    pub fn is_record(&self) -> bool {
        matches!(self.style, Style::Struct) && self.get_wrapped_field().is_none()
    }

    /// Whether a `flatten` or `rest` field adds attributes whose names the derive does not know.
    pub fn has_dynamic_attributes(&self) -> bool {
        self.unskipped_fields().any(|field| !field.has_attribute_name())
    }

    /// Returns the fields that are serialized, deserialized or both.
    pub fn unskipped_fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.fields.iter().filter(|field| !field.is_skipped())
    }

    pub fn serialized_fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.fields.iter().filter(|field| !field.serde.skip_serializing())
    }

    /// Returns the fields that have an attribute name in the stored map.
    pub fn named_fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.unskipped_fields().filter(|field| field.has_attribute_name())
    }

    pub fn select_fields(&self, indices: &[usize]) -> Vec<&Field<'a>> {
        indices.iter().map(|&index| &self.fields[index]).collect()
    }
}

impl Variant<'_> {
    /// Whether the variant is serialized without content. That includes a newtype whose field is skipped.
    pub fn serializes_as_unit(&self) -> bool {
        let is_skipped = self.body.get_wrapped_field().is_some_and(|field| field.serde.skip_serializing());
        self.serde.serialize_with().is_none() && (matches!(self.body.style, Style::Unit) || is_skipped)
    }

    pub fn deserializes_as_unit(&self) -> bool {
        let is_skipped = self.body.get_wrapped_field().is_some_and(|field| field.serde.skip_deserializing());
        self.serde.deserialize_with().is_none() && (matches!(self.body.style, Style::Unit) || is_skipped)
    }
}

impl Field<'_> {
    /// Returns the identifier without `r#`, or the index of a tuple field.
    pub fn rust_name(&self) -> String {
        match &self.member {
            syn::Member::Named(ident) => ident.unraw().to_string(),
            syn::Member::Unnamed(index) => index.index.to_string(),
        }
    }

    /// Whether the field is neither serialized nor deserialized.
    pub fn is_skipped(&self) -> bool {
        self.serde.skip_serializing() && self.serde.skip_deserializing()
    }

    /// Whether the field is one attribute, unlike a `flatten` or `rest` field.
    pub fn has_attribute_name(&self) -> bool {
        !self.serde.flatten() && self.dyno.rest.is_none()
    }

    /// Whether a user function serializes the field, in which case its type does not determine its size.
    pub fn has_custom_serializer(&self) -> bool {
        self.codec.current.has_serialize_function()
    }

    /// Whether the field's type contains a lifetime or a reference.
    pub fn has_lifetime(&self) -> bool {
        types::contains_lifetime(self.ty)
    }

    pub fn is_bounded(&self) -> bool {
        self.dyno.max_len.is_some() || self.dyno.max_items.is_some()
    }

    fn has_stored_form(&self) -> bool {
        self.dyno.names.first_name().is_some()
            || self.dyno.encoding.is_some()
            || self.dyno.rest.is_some()
            || self.codec.has_alternative_form()
            || self.codec.has_saving()
    }
}

impl Names {
    pub fn stored(&self) -> &LitStr {
        &self.accepted[0]
    }
}

//! Generates the constant that describes the keys of a struct or variant.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::codec::{
    can_decode, generate_codec, generate_decoder, generate_default_block, generate_store, get_binding,
    has_standalone_default,
};
use super::generics::replace_lifetimes_with_static;
use super::shape::{FieldPosition, ShapeGenerator, generate_entity_tag, get_keys_ident, has_keys_constant};
use crate::ast::keys::{Index, KeyAttribute, KeySchema, KeySource, Projection};
use crate::ast::{Body, Field, Input};
use crate::parse::template::Placeholder;

/// Returns a `Keys` constant for each body that has keys or a tag.
pub fn generate_keys_constants(input: &Input<'_>) -> TokenStream {
    let mut constants = TokenStream::new();
    for (variant, body) in input.bodies().filter(|&(variant, body)| has_keys_constant(input, variant, body)) {
        let ident = get_keys_ident(body);
        let attributes_ident = format_ident!("{ident}_ATTRIBUTES");
        let attributes = body.keys.attributes.iter().map(|key| generate_key_attribute(input, body, key));
        let indexes = body.keys.indexes.iter().map(|index| generate_index(index, &attributes_ident));
        let tag = match input.get_entity_tag(variant, body).as_ref().map(generate_entity_tag) {
            Some(tag) => quote!(__Some(#tag)),
            None => quote!(__None),
        };
        let version = body.keys.version.map(|index| {
            let field = &body.fields[index];
            let ty = field.ty;
            let part = generate_key_part(input, field, None);
            quote!(version: __Some(&__dj::VersionField { part: #part, max: <#ty as __dj::Version>::MAX }),)
        });
        constants.extend(quote! {
            const #attributes_ident: &[__dj::KeyAttribute] = &[#(#attributes),*];
            const #ident: &__dj::Keys =
                &__dj::Keys { attributes: #attributes_ident, indexes: &[#(#indexes),*], tag: #tag, #version ..__dj::Keys::NONE };
        });
    }
    constants
}

/// Returns the library's `Index`. `attributes` is the name of the slice of key attributes.
fn generate_index(index: &Index, attributes: &Ident) -> TokenStream {
    let Index { name, keys: KeySchema { partition, sort }, is_local, projection, .. } = index;
    let projection = match projection {
        Projection::All => quote!(All),
        Projection::KeysOnly => quote!(KeysOnly),
        Projection::Include(names) => quote!(Include(&[#(#names),*])),
    };
    quote! {
        __dj::Index {
            name: #name,
            partition_key: &[#(&#attributes[#partition]),*],
            sort_key: &[#(&#attributes[#sort]),*],
            is_local: #is_local,
            projection: __dj::IndexProjection::#projection,
        }
    }
}

fn generate_key_attribute(input: &Input<'_>, body: &Body<'_>, key: &KeyAttribute) -> TokenStream {
    let KeyAttribute { name, is_primary, max_bytes, field_indices, source, span } = key;
    let fields = body.select_fields(field_indices);
    let placeholders =
        if let KeySource::Template(template) = source { &template.placeholders[..] } else { &[] };
    let parts = fields
        .iter()
        .enumerate()
        .map(|(index, field)| generate_key_part(input, field, placeholders.get(index)));
    let form = match source {
        KeySource::Field => quote!(__dj::KeyForm::Field),
        KeySource::Template(template) => {
            let prefix = &template.prefix;
            let separators = template.list_separators();
            let case = format_ident!("{}", format!("{:?}", template.case));
            quote!(__dj::KeyForm::Template { prefix: #prefix, separators: &[#(#separators),*], case: __dj::KeyCase::#case })
        }
        KeySource::Function(function) => {
            let decoders = fields.iter().map(|field| generate_decoder(field));
            let into_key = quote_spanned!(*span=> __dynojson::expr::KeyValue::into_key);
            let bindings: Vec<_> = fields.iter().map(|field| get_binding(field)).collect();
            let types = fields.iter().map(|field| field.ty);
            let get_result_tag = quote_spanned!(*span=> __dj::get_result_tag);
            quote! {
                __dj::KeyForm::Function {
                    compute: |__inputs| __Ok(#into_key(#function(#(&__inputs.read_next(#decoders)?),*))),
                    tag: #get_result_tag(|(#(#bindings,)*): (#(&'static #types,)*)| #function(#(#bindings),*)),
                }
            }
        }
    };
    quote!(__dj::KeyAttribute { name: #name, is_primary: #is_primary, max_bytes: #max_bytes, parts: &[#(#parts),*], form: #form })
}

/// Returns the `KeyPart` for `field`. `placeholder` is `None` unless the key is a template.
fn generate_key_part(input: &Input<'_>, field: &Field<'_>, placeholder: Option<&Placeholder>) -> TokenStream {
    let name = field.names.stored();
    let width = placeholder.map_or(0, |placeholder| placeholder.width);
    let suffix = placeholder.map_or("", |placeholder| &placeholder.suffix);
    let is_verbatim = is_verbatim(field);
    let recode = generate_recode(input, field);
    let shape = ShapeGenerator::deep(input).generate_typed_field(field, FieldPosition::InRecord);
    let shape = replace_lifetimes_with_static(shape);
    quote! {
        __dj::KeyPart {
            name: #name,
            width: #width,
            suffix: #suffix,
            is_verbatim: #is_verbatim,
            get_field: || &const { #shape },
            recode: #recode,
        }
    }
}

/// Whether the field's text in a template is the text of its stored `S` or `N`, with no conversion.
fn is_verbatim(field: &Field<'_>) -> bool {
    const TYPES: &[&str] = &["String", "u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64"];
    let syn::Type::Path(ty) = serde_derive_internals::ungroup(field.ty) else { return false };
    field.codec.is_plain() && TYPES.iter().any(|name| ty.path.is_ident(name))
}

/// Returns the `recode` of a `KeyPart`, which converts a stored value to the field's current form.
fn generate_recode(input: &Input<'_>, field: &Field<'_>) -> TokenStream {
    if !input.is_serializable() || !can_decode(input, field) {
        return quote!(__None);
    }
    let default = generate_default_block(input, field).filter(|_| has_standalone_default(input, field));
    let codec = generate_codec(input, field, default.map(|default| quote!(|| #default)));
    quote!(__Some(|__stored, __field| #codec.recode(__stored, __field, __dj::Purpose::Write)))
}

/// Returns a closure from a reference to the value of a key field and a `Purpose` to the stored value.
pub fn generate_key_encoder(input: &Input<'_>, field: &Field<'_>) -> TokenStream {
    let ty = field.ty;
    let store = generate_store(field);
    let shape = ShapeGenerator::shallow(input).generate_field(field, FieldPosition::InRecord);
    quote!((|__value: &#ty, __purpose: __dj::Purpose| (#store)(__value, &const { #shape }, __purpose)))
}

/// Returns an expression that encodes `value`, a reference to the value of a key field, for a write.
pub fn encode_key_field(input: &Input<'_>, field: &Field<'_>, value: impl quote::ToTokens) -> TokenStream {
    let encoder = generate_key_encoder(input, field);
    quote!(#encoder(#value, __dj::Purpose::Write))
}

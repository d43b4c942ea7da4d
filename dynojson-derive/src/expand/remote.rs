//! Generates the serde form: serde's derive on `__Remote`, a private remote definition of the type.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use serde_derive_internals::attr::{self as serde_attr, Identifier, TagType};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, LitStr, Meta, Token};

use super::generics::ImplHeader;
use crate::ast::{Field, Input};

/// The serde attributes whose value is the path of a function or module.
const PATH_ATTRIBUTES: &[&str] =
    &["default", "skip_serializing_if", "serialize_with", "deserialize_with", "with"];

type MetaList = Punctuated<Meta, Token![,]>;

/// Whether the remote definition also implements the stored form, as for an enum of unit variants.
pub fn is_remote_sufficient(input: &Input<'_>) -> bool {
    let forms_are_equal = !input.has_stored_form()
        && matches!(input.serde.tag(), TagType::External)
        && !input
            .variants()
            .iter()
            .any(|variant| variant.serde.untagged() || variant.names.accepted.len() > 1)
        && !input.bodies().any(|(_, body)| body.is_record())
        && !input.fields().any(Field::is_bounded);
    forms_are_equal || !matches!(input.serde.identifier(), Identifier::No)
}

pub fn generate_remote(
    input: &Input<'_>,
    serialize_header: &ImplHeader<'_>,
    deserialize_header: &ImplHeader<'_>,
) -> TokenStream {
    let definition = copy_definition(input);
    let remote_name = input.ident().to_string();
    let serialize_name = input.serde.name().serialize_name();
    let deserialize_name = input.serde.name().deserialize_name();
    let serialize_bounds = format_bounds(serialize_header);
    let deserialize_bounds = format_bounds(deserialize_header);
    let default = matches!(input.serde.default(), serde_attr::Default::Default)
        .then(|| quote!(default = "::core::default::Default::default",));
    let crate_path = input.serde.custom_serde_path().is_none().then(|| quote!(crate = "__dj::serde",));
    let serialize = input.is_serializable().then(|| quote!(__dj::serde::Serialize,));
    let deserialize = input.is_deserializable().then(|| quote!(__dj::serde::Deserialize));
    quote! {
        #[derive(#serialize #deserialize)]
        #[serde(#crate_path #default remote = #remote_name, rename(serialize = #serialize_name, deserialize = #deserialize_name))]
        #[serde(bound(serialize = #serialize_bounds, deserialize = #deserialize_bounds))]
        #definition
    }
}

/// Returns the bounds of `header` as the string that `#[serde(bound)]` expects.
fn format_bounds(header: &ImplHeader<'_>) -> String {
    let bounds = &header.bounds;
    quote!(#(#bounds),*).to_string()
}

/// Returns the type's definition as `__Remote`, with only the attributes that serde reads.
fn copy_definition(input: &Input<'_>) -> syn::DeriveInput {
    let mut definition = input.original.clone();
    definition.ident = format_ident!("__Remote");
    definition.vis = syn::Visibility::Inherited;
    definition
        .attrs
        .retain(|attr| is_serde_attribute(attr) || input.serde.is_packed() && attr.path().is_ident("repr"));
    for attr in &mut definition.attrs {
        edit_serde_entries(attr, |entries| {
            entries.into_iter().filter(|entry| !is_regenerated(entry)).collect()
        });
    }
    let ident = input.ident();
    let (_, arguments, _) = input.original.generics.split_for_impl();
    let turbofish = arguments.as_turbofish();
    AttributeRewriter { self_path: quote!(#ident #turbofish) }.visit_derive_input_mut(&mut definition);
    definition
}

fn is_serde_attribute(attr: &Attribute) -> bool {
    attr.path().is_ident("serde")
}

/// Whether `generate_remote` emits this container attribute itself. Serde would otherwise derive its
/// value from `__Remote` instead of the input type.
fn is_regenerated(entry: &Meta) -> bool {
    entry.path().is_ident("rename")
        || entry.path().is_ident("bound")
        || matches!(entry, Meta::Path(path) if path.is_ident("default"))
}

/// Replaces the entries of `attr` with the result of `edit`, if it is a `#[serde(…)]` attribute.
fn edit_serde_entries(attr: &mut Attribute, edit: impl FnOnce(MetaList) -> MetaList) {
    if is_serde_attribute(attr)
        && let Meta::List(list) = &mut attr.meta
        && let Ok(entries) = list.parse_args_with(MetaList::parse_terminated)
    {
        list.tokens = edit(entries).into_token_stream();
    }
}

/// Removes other attributes from variants and fields, and replaces `Self` in serde's.
struct AttributeRewriter {
    self_path: TokenStream,
}

impl VisitMut for AttributeRewriter {
    fn visit_variant_mut(&mut self, variant: &mut syn::Variant) {
        variant.attrs.retain(is_serde_attribute);
        variant.discriminant = None;
        visit_mut::visit_variant_mut(self, variant);
    }

    fn visit_field_mut(&mut self, field: &mut syn::Field) {
        field.attrs.retain(is_serde_attribute);
        visit_mut::visit_field_mut(self, field);
    }

    fn visit_attribute_mut(&mut self, attr: &mut Attribute) {
        edit_serde_entries(attr, |mut entries| {
            for entry in &mut entries {
                if PATH_ATTRIBUTES.iter().any(|name| entry.path().is_ident(name)) {
                    SelfReplacer { self_path: &self.self_path }.visit_meta_mut(entry);
                }
            }
            entries
        });
    }
}

/// Replaces `Self` in a quoted path such as `"Self::is_empty"`, where it would refer to `__Remote`.
struct SelfReplacer<'a> {
    self_path: &'a TokenStream,
}

impl VisitMut for SelfReplacer<'_> {
    fn visit_lit_str_mut(&mut self, literal: &mut LitStr) {
        if let Ok(syn::ExprPath { qself: None, path, .. }) = literal.parse()
            && let [first, remaining @ ..] = &Vec::from_iter(&path.segments)[..]
            && first.ident == "Self"
            && !remaining.is_empty()
        {
            let self_path = self.self_path;
            *literal = LitStr::new(&quote!(#self_path #(::#remaining)*).to_string(), literal.span());
        }
    }
}

#[cfg(test)]
mod tests {
    use syn::parse_quote;

    use super::*;

    #[test]
    fn self_is_replaced_only_in_path_attributes() {
        let mut attr: Attribute =
            parse_quote!(#[serde(rename = "Self::a", default = r"Self::b", with = "Selfish::c")]);
        AttributeRewriter { self_path: quote!(Order) }.visit_attribute_mut(&mut attr);
        let expected = quote!(#[serde(rename = "Self::a", default = "Order :: b", with = "Selfish::c")]);
        assert_eq!(attr.to_token_stream().to_string(), expected.to_string());
    }
}

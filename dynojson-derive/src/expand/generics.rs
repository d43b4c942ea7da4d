//! The generic parameters and bounds of each generated impl. Bounds are inferred as serde infers them.

use std::collections::BTreeSet;

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use serde_derive_internals::attr as serde_attr;
use syn::visit::{self, Visit};
use syn::{Generics, Lifetime, WherePredicate, parse_quote};

use crate::ast::{Field, Input, Variant};

/// The generic parameters and the `where` clause of an impl for the input type.
pub struct ImplHeader<'a> {
    input: &'a Input<'a>,
    generics: Generics,
    /// The predicates that are added to the type's own `where` clause.
    pub bounds: Vec<WherePredicate>,
}

impl<'a> ImplHeader<'a> {
    fn new(input: &'a Input<'a>, bounds: Vec<WherePredicate>) -> Self {
        let mut generics = input.original.generics.clone();
        generics.make_where_clause().predicates.extend(bounds.iter().cloned());
        ImplHeader { input, generics, bounds }
    }

    pub fn for_serialize(input: &'a Input<'a>) -> Self {
        let mut bounds =
            collect_explicit_bounds(input, serde_attr::Field::ser_bound, serde_attr::Variant::ser_bound);
        match input.serde.ser_bound() {
            Some(explicit_bounds) => bounds.extend_from_slice(explicit_bounds),
            None => bounds.extend(infer_bounds(input, quote!(__dj::serde::Serialize), needs_serialize_bound)),
        }
        // A write that omits an index key evaluates the field's default.
        for field in input.fields().filter(|field| field.codec.is_index_key && input.is_deserializable()) {
            let ty = match (field.serde.default(), input.serde.default()) {
                (serde_attr::Default::Default, _) if input.is_generic_type(field.ty) => {
                    field.ty.to_token_stream()
                }
                (serde_attr::Default::None, serde_attr::Default::Default) if input.is_generic() => {
                    generate_self_type(input)
                }
                _ => continue,
            };
            bounds.push(parse_quote!(#ty: ::core::default::Default));
        }
        ImplHeader::new(input, bounds)
    }

    pub fn for_deserialize(input: &'a Input<'a>) -> Self {
        let de = get_de_lifetime(input);
        let mut bounds =
            collect_explicit_bounds(input, serde_attr::Field::de_bound, serde_attr::Variant::de_bound);
        if let Some(explicit_bounds) = input.serde.de_bound() {
            bounds.extend_from_slice(explicit_bounds);
        } else {
            bounds.extend(infer_bounds(
                input,
                quote!(__dj::serde::Deserialize<#de>),
                needs_deserialize_bound,
            ));
            bounds.extend(infer_bounds(input, quote!(::core::default::Default), |field, _| {
                matches!(field.serde.default(), serde_attr::Default::Default)
            }));
            if matches!(input.serde.default(), serde_attr::Default::Default) {
                let self_type = generate_self_type(input);
                bounds.push(parse_quote!(#self_type: ::core::default::Default));
            }
        }
        let mut header = ImplHeader::new(input, bounds);
        if de.ident != "static" {
            let borrowed_lifetimes = collect_borrowed_lifetimes(input).into_iter();
            header.generics.params.insert(0, parse_quote!(#de: #(#borrowed_lifetimes)+*));
        }
        header
    }

    /// Requires `Shaped` of each type parameter that affects the stored size.
    pub fn for_shape(input: &'a Input<'a>) -> Self {
        let mut usage = ParameterUsage::collect(input, |field, variant| {
            is_serialized(field, variant) && !field.has_custom_serializer()
        });
        if let Some(target) = input.serde.type_into() {
            usage.visit_type(target);
        }
        let bounds = usage.parameters.iter().map(|parameter| parse_quote!(#parameter: __dj::Shaped));
        ImplHeader::new(input, bounds.collect())
    }

    pub fn with_parameter(mut self, parameter: syn::GenericParam) -> Self {
        self.generics.params.push(parameter);
        self
    }

    /// Returns an impl of `trait_path` for the input type, with `items` as its body.
    pub fn generate_impl(&self, trait_path: TokenStream, items: TokenStream) -> TokenStream {
        let (parameters, _, where_clause) = self.generics.split_for_impl();
        let self_type = generate_self_type(self.input);
        quote! {
            #[automatically_derived]
            impl #parameters #trait_path for #self_type #where_clause { #items }
        }
    }
}

/// Returns the input type with its generic arguments, as in `Page<'a, T>`.
pub fn generate_self_type(input: &Input<'_>) -> TokenStream {
    let ident = input.ident();
    let (_, arguments, _) = input.original.generics.split_for_impl();
    quote!(#ident #arguments)
}

/// Returns the lifetime of the deserializer's input: `'de`, unless a field borrows for `'static`.
pub fn get_de_lifetime(input: &Input<'_>) -> Lifetime {
    let is_static = collect_borrowed_lifetimes(input).iter().any(|lifetime| lifetime.ident == "static");
    if is_static { parse_quote!('static) } else { parse_quote!('de) }
}

fn collect_borrowed_lifetimes<'a>(input: &'a Input<'_>) -> BTreeSet<&'a Lifetime> {
    let fields = input.fields().filter(|field| !field.serde.skip_deserializing());
    fields.flat_map(|field| field.serde.borrowed_lifetimes()).collect()
}

/// Replaces every lifetime in the generated code `tokens` with `'static`, for use outside an impl.
pub fn replace_lifetimes_with_static(tokens: TokenStream) -> TokenStream {
    let mut output = Vec::new();
    for token in tokens {
        let follows_apostrophe =
            matches!(output.last(), Some(TokenTree::Punct(punct)) if punct.as_char() == '\'');
        output.push(match token {
            TokenTree::Ident(ident) if follows_apostrophe => Ident::new("static", ident.span()).into(),
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), replace_lifetimes_with_static(group.stream())).into()
            }
            other => other,
        });
    }
    output.into_iter().collect()
}

fn is_serialized(field: &Field<'_>, variant: Option<&Variant<'_>>) -> bool {
    !field.serde.skip_serializing() && !variant.is_some_and(|variant| variant.serde.skip_serializing())
}

fn needs_serialize_bound(field: &Field<'_>, variant: Option<&Variant<'_>>) -> bool {
    is_serialized(field, variant)
        && field.serde.serialize_with().is_none()
        && field.serde.ser_bound().is_none()
        && variant.is_none_or(|variant| {
            variant.serde.serialize_with().is_none() && variant.serde.ser_bound().is_none()
        })
}

fn needs_deserialize_bound(field: &Field<'_>, variant: Option<&Variant<'_>>) -> bool {
    !field.serde.skip_deserializing()
        && field.serde.deserialize_with().is_none()
        && field.serde.de_bound().is_none()
        && variant.is_none_or(|variant| {
            !variant.serde.skip_deserializing()
                && variant.serde.deserialize_with().is_none()
                && variant.serde.de_bound().is_none()
        })
}

/// Returns the predicates of `#[serde(bound)]` on fields and variants.
fn collect_explicit_bounds(
    input: &Input<'_>,
    get_field_bounds: fn(&serde_attr::Field) -> Option<&[WherePredicate]>,
    get_variant_bounds: fn(&serde_attr::Variant) -> Option<&[WherePredicate]>,
) -> Vec<WherePredicate> {
    let field_bounds = input.fields().filter_map(|field| get_field_bounds(&field.serde));
    let variant_bounds = input.variants().iter().filter_map(|variant| get_variant_bounds(&variant.serde));
    field_bounds.chain(variant_bounds).flatten().cloned().collect()
}

/// Applies `bound` to each type parameter and associated type in the fields that `filter` selects.
fn infer_bounds(
    input: &Input<'_>,
    bound: TokenStream,
    filter: impl Fn(&Field<'_>, Option<&Variant<'_>>) -> bool,
) -> Vec<WherePredicate> {
    let usage = ParameterUsage::collect(input, filter);
    let parameter_bounds = usage.parameters.iter().map(|parameter| parse_quote!(#parameter: #bound));
    parameter_bounds.chain(usage.associated_types.iter().map(|path| parse_quote!(#path: #bound))).collect()
}

/// The type parameters, and their associated types, that occur in a set of fields.
struct ParameterUsage<'a> {
    generics: &'a Generics,
    parameters: BTreeSet<Ident>,
    associated_types: Vec<syn::Path>,
}

impl<'a> ParameterUsage<'a> {
    fn collect(input: &'a Input<'_>, filter: impl Fn(&Field<'_>, Option<&Variant<'_>>) -> bool) -> Self {
        let generics = &input.original.generics;
        let mut usage =
            ParameterUsage { generics, parameters: BTreeSet::new(), associated_types: Vec::new() };
        for (variant, body) in input.bodies() {
            for field in body.fields.iter().filter(|field| filter(field, variant)) {
                usage.visit_type(field.ty);
            }
        }
        usage
    }
}

impl Visit<'_> for ParameterUsage<'_> {
    fn visit_path(&mut self, path: &syn::Path) {
        let (Some(first), Some(last)) = (path.segments.first(), path.segments.last()) else { return };
        // `PhantomData<T>` implements the traits for any `T`.
        if last.ident == "PhantomData" {
            return;
        }
        if path.leading_colon.is_none()
            && self.generics.type_params().any(|parameter| parameter.ident == first.ident)
        {
            if path.segments.len() == 1 {
                self.parameters.insert(first.ident.clone());
            } else {
                self.associated_types.push(path.clone());
            }
        }
        visit::visit_path(self, path);
    }
}

//! Generates the checks that need types. Each is a constant that panics at the span of the invalid attribute.
//!
//! A constant outside an impl cannot refer to a generic parameter, so generic fields are checked only at
//! run time, on each write.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned as _;

use super::generics::{generate_self_type, replace_lifetimes_with_static};
use super::savings::include_dictionaries;
use super::shape::{FieldPosition, ShapeGenerator};
use crate::ast::keys::KeySource;
use crate::ast::{Body, Field, Input, Variant};

pub fn generate_const_checks(input: &Input<'_>) -> TokenStream {
    let mut checks = ConstChecks { input, shapes: ShapeGenerator::deep(input), output: TokenStream::new() };
    checks.add_budget_check();
    for field in input.fields().filter(|field| !input.is_generic_type(field.ty)) {
        checks.add_field_checks(field);
    }
    for field in input.fields() {
        if let Some(attribute) =
            field.dyno.savings.compress.as_ref().or(field.dyno.accepted_savings.compress.as_ref())
        {
            let (files, name) = (include_dictionaries(field), field.rust_name());
            checks.add_check(attribute.span, quote!(check_compression(&[#(#files),*], #name)));
        }
    }
    if input.serde.type_into().is_none() {
        for (variant, body) in input.bodies() {
            if let Some(variant) = variant {
                checks.add_tag_check(variant);
            }
            checks.add_flatten_checks(variant, body);
            if input.is_serializable() {
                checks.add_key_checks(body);
            }
        }
    }
    checks.output
}

struct ConstChecks<'a> {
    input: &'a Input<'a>,
    shapes: ShapeGenerator<'a>,
    output: TokenStream,
}

impl ConstChecks<'_> {
    /// Adds a constant that evaluates `call`, a call to a function in the library's `const_checks` module.
    fn add_check(&mut self, span: Span, call: TokenStream) {
        let call = replace_lifetimes_with_static(call);
        self.output.extend(quote_spanned! {span=>
            const _: () = if let __Some(__message) = __dj::const_checks::#call.as_error_message() { ::core::panic!("{}", __message) };
        });
    }

    fn add_budget_check(&mut self) {
        let Some(budget) = self.input.dyno.budget else { return };
        let self_type = generate_self_type(self.input);
        let name = self.input.ident().to_string();
        let max_bytes = budget.value;
        self.add_check(
            budget.span,
            quote!(check_budget(__dj::ShapeOf::<#self_type, __dj::MaxDepth>::SHAPE, #name, #max_bytes)),
        );
    }

    /// Checks that the type of `field` supports its attributes.
    fn add_field_checks(&mut self, field: &Field<'_>) {
        let Field { dyno, ty, codec, .. } = field;
        let name = field.rust_name();
        let type_name = format_type(ty);
        let content = self.shapes.generate_shape_and_constraints(field);
        let arguments = quote!(&__dj::Field { #content ..__dj::Field::PLAIN }, #name, #type_name);
        if let Some(span) = codec.set {
            self.add_check(span, quote!(check_set(#arguments)));
        }
        // An accepted encoding changes the type of the members, and `content` does not describe that.
        if let Some(span) = dyno.accepts_set
            && dyno.accepted.is_empty()
        {
            self.add_check(span, quote!(check_set(#arguments)));
        }
        if let Some(bound) = dyno.max_len {
            self.add_check(bound.span, quote!(check_max_len(#arguments)));
        }
        if let Some(bound) = dyno.max_items {
            self.add_check(bound.span, quote!(check_max_items(#arguments)));
        }
        if let Some(span) = dyno.null
            && codec.set.is_none()
        {
            self.add_check(span, quote!(check_null(__dj::Optional::<#ty>::IS_OPTION, #name)));
        }
    }

    /// Checks that the content of an internally tagged newtype variant is compatible with the enum's tag.
    fn add_tag_check(&mut self, variant: &Variant<'_>) {
        if let Some(tag) = self.input.get_internal_tag(Some(variant))
            && !tag.is_empty()
            && let Some(field) = variant.body.get_wrapped_field()
            && !self.input.is_generic_type(field.ty)
        {
            let content = self.shapes.generate_field(field, FieldPosition::Unnamed);
            let name = variant.ident.to_string();
            let stored_name = variant.names.stored();
            self.add_check(field.ty.span(), quote!(check_variant_tag(&#content, #name, #tag, #stored_name)));
        }
    }

    /// Checks that the names in each flattened field do not collide with the other names in `body`.
    fn add_flatten_checks(&mut self, variant: Option<&Variant<'_>>, body: &Body<'_>) {
        // The tag of a struct is one of the record's fields, so only a variant's is passed separately.
        let tag = variant.and(self.input.get_internal_tag(variant)).unwrap_or_default();
        for (index, field) in body.unskipped_fields().enumerate().filter(|(_, field)| field.serde.flatten()) {
            let fields = self.shapes.generate_record_fields(body, variant, |field| {
                if field.serde.flatten() && !self.input.is_generic_type(field.ty) {
                    self.shapes.generate_field(field, FieldPosition::InRecord)
                } else {
                    self.shapes.generate_opaque_field(field)
                }
            });
            self.add_check(field.member.span(), quote!(check_flatten(#fields, #index, #tag)));
        }
    }

    /// Checks that each field of a key has a type that the key can store.
    fn add_key_checks(&mut self, body: &Body<'_>) {
        for key in &body.keys.attributes {
            for (index, field) in body.select_fields(&key.field_indices).into_iter().enumerate() {
                let usage = match &key.source {
                    KeySource::Field => quote!(__dj::KeyUse::Attribute),
                    KeySource::Template(template) if template.placeholders[index].width > 0 => {
                        quote!(__dj::KeyUse::Padded)
                    }
                    KeySource::Template(_) => quote!(__dj::KeyUse::InTemplate),
                    KeySource::Function(_) => continue,
                };
                let shape = self.shapes.generate_field(field, FieldPosition::Unnamed);
                let name = field.rust_name();
                let is_primary = key.is_primary;
                self.add_check(key.span, quote!(check_key_part(&#shape, #name, #usage, #is_primary)));
            }
        }
    }
}

/// Formats `ty` for an error message, without the spaces that `TokenStream` puts between tokens.
fn format_type(ty: &syn::Type) -> String {
    let text = ty.to_token_stream().to_string();
    text.replace(" <", "<").replace("< ", "<").replace(" >", ">").replace(" ,", ",").replace(" :: ", "::")
}

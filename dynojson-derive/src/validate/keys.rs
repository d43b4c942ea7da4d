//! Rejects key and tag declarations on types and fields that cannot support them.

use proc_macro2::Span;
use serde_derive_internals::Ctxt;
use syn::Error;

use crate::ast::keys::KeySource;
use crate::ast::{Body, Data, Input, Tagging, Variant};

pub fn check_keys(errors: &Ctxt, input: &Input<'_>) {
    if let (Data::Enum(_), Some(span)) = (&input.data, input.dyno.keys.span) {
        let message = "keys cannot be declared on an enum; declare them on each variant, or on the struct that it contains";
        errors.syn_error(Error::new(span, message));
    }
    for (variant, body) in input.bodies() {
        if let Err(error) = check_version(input, variant, body) {
            errors.syn_error(error);
        }
        let span = match (body.keys.attributes.first(), &body.keys.tag) {
            (Some(key), _) => key.span,
            (None, Some(tag)) => tag.name.span(),
            (None, None) => continue,
        };
        if let Err(error) = check_body(input, variant, body, span) {
            errors.syn_error(error);
        }
    }
}

/// Checks the `version` field of `body`, if it has one.
fn check_version(input: &Input<'_>, variant: Option<&Variant<'_>>, body: &Body<'_>) -> syn::Result<()> {
    let versions = body.fields.iter().enumerate();
    for (index, field, span) in
        versions.filter_map(|(index, field)| Some((index, field, field.dyno.version?)))
    {
        let message = if body.keys.version != Some(index) {
            "a type can have only one `version`; remove one"
        } else if variant.is_some() {
            "`version` requires a struct; move the variant's fields into one"
        } else if body.keys.attributes.iter().any(|key| key.field_indices.contains(&index)) {
            "every update changes the `version` field, so a key cannot use it"
        } else if !field.codec.is_plain() || input.is_generic_type(field.ty) {
            "a `version` field must be a plain integer, with no encoding, adapter or generic type"
        } else if !input.is_serializable()
            || !input.is_deserializable()
            || field.serde.skip_serializing()
            || field.serde.skip_deserializing()
        {
            "a `version` field must be both read and written; remove `version`"
        } else {
            continue;
        };
        return Err(Error::new(span, message));
    }
    Ok(())
}

/// Checks a `body` that has keys or a tag. `span` is the span of its first declaration.
fn check_body(
    input: &Input<'_>,
    variant: Option<&Variant<'_>>,
    body: &Body<'_>,
    span: Span,
) -> syn::Result<()> {
    if !body.is_record() {
        return Err(Error::new(span, "keys require named fields; declare them on the inner struct"));
    }
    if let Some(conversion) = input.find_conversion() {
        let message =
            format_args!("`#[serde({conversion})]` stores another type; declare the keys on that type");
        return Err(Error::new(span, message));
    }
    if let Some(variant) = variant
        && (matches!(input.get_tagging(variant), Tagging::External | Tagging::Adjacent { .. })
            || variant.serde.serialize_with().is_some())
    {
        let message = "keys require a variant whose fields are top-level attributes; add `#[serde(tag = \"type\")]` to the enum";
        return Err(Error::new(span, message));
    }
    if let (Some(tag), Some(_)) = (&body.keys.tag, input.get_internal_tag(variant)) {
        return Err(Error::new(tag.name.span(), "`tag` conflicts with `#[serde(tag)]`; remove one of them"));
    }
    for key in &body.keys.attributes {
        for field in body.select_fields(&key.field_indices) {
            let reason = match key.source {
                _ if input.is_generic_type(field.ty) => {
                    "has a generic type, but a key requires a concrete type"
                }
                KeySource::Function(_) if field.has_lifetime() => {
                    "has a lifetime, but a key function requires owned fields"
                }
                KeySource::Field if key.is_primary && field.serde.skip_serializing_if().is_some() => {
                    "has `skip_serializing_if`, but every item requires its primary key"
                }
                _ => continue,
            };
            return Err(Error::new(key.span, format_args!("`{}` {reason}", field.rust_name())));
        }
    }
    Ok(())
}

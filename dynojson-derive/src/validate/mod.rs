//! Reports the misuses that are detectable from syntax. Checks that need types are in `expand::const_checks`.

mod keys;
mod names;
mod savings;
mod view;

use std::fmt::Display;

use proc_macro2::Span;
use serde_derive_internals::Ctxt;

use crate::ast::{Body, Field, Input, Variant};
use crate::parse::savings::SavingAttrs;
use crate::parse::{Builtin, Encoding, Spanned};

/// Adds an error to `errors` for each misuse in `input`.
pub fn check_input(errors: &Ctxt, input: &Input<'_>) {
    if let Some(entity) = &input.dyno.view_of {
        return view::check_view(errors, input, entity);
    }
    let checker = Checker { errors, input };
    // With a conversion, the names of the other type are stored instead.
    let stores_own_names = input.find_conversion().is_none();
    checker.check_container();
    for variant in input.variants() {
        checker.check_variant(variant);
    }
    if stores_own_names {
        names::check_variant_names(errors, input);
    }
    keys::check_keys(errors, input);
    for (variant, body) in input.bodies() {
        for field in &body.fields {
            checker.check_field(variant, body, field);
            savings::check_savings(errors, input, body, field);
        }
        if body.is_record() {
            checker.check_rest(body);
            if stores_own_names {
                names::check_field_names(errors, input, variant, body);
            }
        }
    }
}

struct Checker<'c, 'a> {
    errors: &'c Ctxt,
    input: &'c Input<'a>,
}

impl Checker<'_, '_> {
    fn report_error(&self, span: Span, message: impl Display) {
        self.errors.syn_error(syn::Error::new(span, message));
    }

    /// Reports the attribute at `span` if serde converts the type, because it would have no effect.
    fn reject_if_converted(&self, span: Span) {
        if let Some(conversion) = self.input.find_conversion() {
            self.report_error(
                span,
                format_args!(
                    "`#[serde({conversion})]` stores another type; move this attribute to that type"
                ),
            );
        }
    }

    fn check_container(&self) {
        let Input { dyno, serde, .. } = self.input;
        if let (Some(_), Some(span)) = (dyno.write_only, dyno.read_only) {
            self.report_error(
                span,
                "`read_only` and `write_only` are mutually exclusive; remove both to read and write",
            );
        }
        if let Some(remote) = serde.remote() {
            self.errors.error_spanned_by(
                remote,
                "`Dyno` does not support `#[serde(remote)]`; use serde's derive here, and `with` on the field",
            );
        }
        if let Some(budget) = dyno.budget
            && self.input.is_generic()
        {
            self.report_error(
                budget.span,
                "the size of a generic type depends on its parameters; put `budget` on a newtype of each stored instantiation",
            );
        }
        if let Some(span) = dyno.shorten {
            self.check_shorten(span);
        }
    }

    fn check_shorten(&self, span: Span) {
        self.reject_if_converted(span);
        if self.input.variants().iter().any(|variant| self.input.is_untagged(variant)) {
            self.report_error(span, "untagged variants are identified by their field names, which could collide under `shorten`; add a tag, or use `rename`");
        } else if !self.input.bodies().any(|(_, body)| body.is_record()) {
            self.report_error(span, "`shorten` applies to named fields, and this type has none; put it on the inner types, or use `rename` on variants");
        }
    }

    fn check_variant(&self, variant: &Variant<'_>) {
        let Some(name) = variant.dyno.first_name() else { return };
        self.reject_if_converted(name.span());
        if self.input.is_untagged(variant) {
            self.report_error(name.span(), "an untagged variant's name is not stored; remove this attribute");
        }
    }

    /// Reports each attribute of `field` that has no effect or that conflicts with another.
    fn check_field(&self, variant: Option<&Variant<'_>>, body: &Body<'_>, field: &Field<'_>) {
        let variant_has_adapter = variant.is_some_and(|variant| {
            variant.serde.serialize_with().is_some() || variant.serde.deserialize_with().is_some()
        });
        let is_ignored_by_transparent =
            body.get_wrapped_field().is_some_and(|wrapped| wrapped.id != field.id);
        let has_with = matches!(field.dyno.encoding, Some(Spanned { value: Encoding::With(_), .. }));
        for &Spanned { value: name, span } in &field.dyno.attribute_names {
            if self.input.find_conversion().is_some() {
                self.reject_if_converted(span);
                return;
            }
            let requires_attribute_name = Builtin::from_name(name).is_none()
                && !SavingAttrs::NAMES.contains(&name)
                && !["set", "with", "max_len", "max_items", "accept", "scale", "migrated"].contains(&name);
            let reason = if field.is_skipped() || is_ignored_by_transparent {
                "this field is never stored"
            } else if variant_has_adapter {
                "the variant's `with` function serializes this field"
            } else if requires_attribute_name && !body.is_record() {
                "this field is not stored under an attribute name"
            } else if field.serde.flatten() && !["with", "max_len", "max_items"].contains(&name) {
                "a flattened field is not stored as one attribute"
            } else if field.dyno.rest.is_some() && name != "rest" {
                "a `rest` field stores attributes unchanged"
            } else if name == "set" && has_with {
                "`with` defines the entire encoding, and can call `dynojson::set::serialize`"
            } else if name == "scale" && field.codec.current.as_builtin() != Some(Builtin::Number) {
                "only a field with `number` has a scale"
            } else if name == "accept" && field.dyno.migrated.is_some() {
                "`migrated` states that no item has another form"
            } else if name == "accept" && accepts_current_form(field) {
                "the field already writes this encoding"
            } else {
                continue;
            };
            self.report_error(span, format_args!("{reason}; remove `{name}`"));
        }
    }

    fn check_rest(&self, body: &Body<'_>) {
        let mut rest_spans = body.fields.iter().filter_map(|field| field.dyno.rest);
        let Some(span) = rest_spans.next() else { return };
        if let Some(duplicate_span) = rest_spans.next() {
            self.report_error(
                duplicate_span,
                "only one field can collect the unknown attributes; remove one `rest`",
            );
        }
        if body.fields.iter().any(|field| field.serde.flatten() && field.dyno.rest.is_none()) {
            self.report_error(span, "`rest` cannot determine which attributes belong to a `flatten` field; inline those fields, or remove `rest`");
        }
        if self.input.serde.deny_unknown_fields() {
            self.report_error(
                span,
                "`rest` collects the attributes that `deny_unknown_fields` rejects; remove one of them",
            );
        }
    }
}

/// Whether `accept` lists the encoding that `field` writes.
fn accepts_current_form(field: &Field<'_>) -> bool {
    let codec = &field.codec;
    codec.accepts_set && codec.set.is_some()
        || field.dyno.accepted.iter().any(|accepted| Some(accepted.value) == codec.current.as_builtin())
}

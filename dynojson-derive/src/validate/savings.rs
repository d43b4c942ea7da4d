//! Rejects `compress`, `skip_default` and `key_only` on the fields that cannot support them.

use serde_derive_internals::Ctxt;
use serde_derive_internals::attr::Default as SerdeDefault;

use crate::ast::codec::Adoption;
use crate::ast::keys::KeyAttribute;
use crate::ast::{Body, Field, Input};
use crate::parse::Spanned;

pub fn check_savings(errors: &Ctxt, input: &Input<'_>, body: &Body<'_>, field: &Field<'_>) {
    let keys: Vec<_> = (body.keys.attributes.iter())
        .filter(|key| body.select_fields(&key.field_indices).iter().any(|part| part.id == field.id))
        .collect();
    let (written, accepted) = (&field.dyno.savings, &field.dyno.accepted_savings);
    for Spanned { value: name, span } in written.iter().chain(accepted.iter()) {
        let reason = match name {
            _ if !body.is_record() => Some("this field is not stored under an attribute name"),
            "compress" => find_compress_conflict(input, field, &keys),
            _ if [written, accepted].iter().all(|attrs| attrs.iter().any(|other| other.value == name)) => {
                Some("the field both writes and accepts this form")
            }
            "skip_default" => find_skip_default_conflict(input, field, &keys),
            _ => find_key_only_conflict(field, &keys),
        };
        if let Some(reason) = reason {
            errors.syn_error(syn::Error::new(span, format_args!("{reason}; remove `{name}`")));
        }
    }
}

/// Returns why DynamoDB or an update needs the field's own attribute, if one does.
fn find_attribute_use(field: &Field<'_>, keys: &[&KeyAttribute]) -> Option<&'static str> {
    if !keys.is_empty() {
        Some("a key uses this field")
    } else if field.codec.may_be_ttl() {
        Some("DynamoDB reads the TTL attribute")
    } else if field.dyno.version.is_some() {
        Some("every update tests the `version` attribute")
    } else {
        None
    }
}

fn find_compress_conflict(
    input: &Input<'_>,
    field: &Field<'_>,
    keys: &[&KeyAttribute],
) -> Option<&'static str> {
    let accepts_no_dictionary =
        field.dyno.accepted_savings.compress.as_ref().is_some_and(|accepted| accepted.value.is_empty());
    if field.codec.compress == Some(Adoption::Written) && accepts_no_dictionary {
        Some("the field both writes and accepts this form")
    } else if input.is_deserializable() && !field.serde.borrowed_lifetimes().is_empty() {
        Some("a field cannot borrow from a compressed value")
    } else {
        find_attribute_use(field, keys)
    }
}

fn find_skip_default_conflict(
    input: &Input<'_>,
    field: &Field<'_>,
    keys: &[&KeyAttribute],
) -> Option<&'static str> {
    let attribute =
        field.dyno.savings.skip_default.as_ref().or(field.dyno.accepted_savings.skip_default.as_ref());
    let has_value = attribute.is_some_and(|attribute| attribute.value.is_some());
    let has_field_default = !matches!(field.serde.default(), SerdeDefault::None);
    if input.is_generic_type(field.ty) || field.has_lifetime() {
        Some("a constant default requires a type with no generic parameter or lifetime")
    } else if field.codec.is_untagged {
        Some("the attributes of an untagged variant identify it")
    } else if field.codec.set.is_some() {
        Some("an empty set is already omitted")
    } else if field.codec.skip_if.is_some() {
        Some("`skip_serializing_if` already decides when this field is omitted")
    } else if field.serde.skip_serializing() || field.serde.skip_deserializing() {
        Some("this field is not both read and written")
    } else if has_value && (has_field_default || input.container_default.is_some()) {
        Some("`#[serde(default)]` already gives this field a default, which must be its only one")
    } else if !has_field_default && input.container_default.is_some() {
        Some(
            "the default of the struct may not be constant, and this field has no `#[serde(default)]` of its own",
        )
    } else {
        find_attribute_use(field, keys)
    }
}

fn find_key_only_conflict(field: &Field<'_>, keys: &[&KeyAttribute]) -> Option<&'static str> {
    if keys.iter().any(|key| key.get_field_index().is_some()) {
        Some("this field is itself a key attribute, which DynamoDB requires")
    } else if field.codec.key_position.is_none() {
        Some("the field can be parsed only from a template of the primary key that has no `case`")
    } else if field.has_lifetime() {
        Some("a field cannot borrow from the key")
    } else if field.codec.skip_if.is_some() || field.serde.skip_deserializing() {
        Some("this field is not always read and written")
    } else if field.codec.may_be_ttl() {
        Some("DynamoDB reads the TTL attribute")
    } else {
        None
    }
}

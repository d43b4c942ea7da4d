//! Rejects the declarations that a `view_of` type cannot have.

use serde_derive_internals::Ctxt;
use syn::Error;

use crate::ast::{Data, Input};
use crate::parse::Spanned;

/// Checks `input`, which is a view of `entity`.
pub fn check_view(errors: &Ctxt, input: &Input<'_>, entity: &syn::Type) {
    let is_record = matches!(&input.data, Data::Struct(body) if body.is_record());
    if !is_record || !input.original.generics.params.is_empty() || input.find_conversion().is_some() {
        let message =
            "a view must be a struct with named fields, and no generic parameter or serde conversion";
        errors.error_spanned_by(entity, message);
        return;
    }
    let type_names =
        input.dyno.attribute_names.iter().filter(|name| !["view_of", "crate"].contains(&name.value));
    for Spanned { value, span } in
        type_names.chain(input.fields().flat_map(|field| &field.dyno.attribute_names))
    {
        let message = format_args!("a view inherits its stored form from the entity; remove `{value}`");
        errors.syn_error(Error::new(*span, message));
    }
    for field in input.fields().filter(|field| field.serde.flatten() || field.serde.skip_deserializing()) {
        errors.error_spanned_by(
            &field.member,
            "each field of a view reads one field of the entity; remove `flatten` or `skip`",
        );
    }
}

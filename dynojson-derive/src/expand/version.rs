//! Generates the impl of `Versioned`.

use proc_macro2::TokenStream;
use quote::quote;

use super::generics::ImplHeader;
use crate::ast::{Data, Field, Input};

/// Returns the impl, or `None` if the type has no `version` field.
pub fn generate_versioned_impl(input: &Input<'_>) -> Option<TokenStream> {
    let Data::Struct(body) = &input.data else { return None };
    let Field { member, ty, .. } = &body.fields[body.keys.version?];
    Some(ImplHeader::for_shape(input).generate_impl(
        quote!(__dynojson::expr::Versioned),
        quote! {
            type Version = #ty;

            fn get_version(&self) -> #ty { self.#member }

            fn set_version(&mut self, __version: #ty) { self.#member = __version; }
        },
    ))
}

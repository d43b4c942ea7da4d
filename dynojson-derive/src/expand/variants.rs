//! Generates the `is_…` conditions in the `fields()` of an enum.

use heck::AsSnakeCase;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;

use crate::ast::{Input, Variant};

/// Returns a method for each variant whose name is stored, unless two variants would have the same method.
pub fn generate_variant_methods(input: &Input<'_>) -> Vec<TokenStream> {
    // The indices are those of the type's shape, which has only the variants that are written.
    let variants: Vec<_> =
        input.variants().iter().filter(|variant| !variant.serde.skip_serializing()).collect();
    let get_name = |variant: &&Variant<'_>| format!("is_{}", AsSnakeCase(variant.ident.unraw().to_string()));
    let names: Vec<_> = variants.iter().map(get_name).collect();
    let mut methods = Vec::new();
    for (index, (variant, name)) in variants.iter().zip(&names).enumerate() {
        if !input.is_untagged(variant) && names.iter().filter(|other| *other == name).count() == 1 {
            let method = format_ident!("{name}");
            methods.push(quote! {
                pub fn #method(&self) -> __dynojson::expr::Condition<__R> { self.0.test_variant(#index) }
            });
        }
    }
    methods
}

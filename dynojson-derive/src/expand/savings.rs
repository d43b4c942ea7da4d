//! Generates the descriptions of `compress`, `skip_default` and `key_only`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::LitStr;

use super::codec::{generate_codec, generate_default};
use crate::ast::codec::{Adoption, KeyPosition};
use crate::ast::{Field, Input};

/// Returns the name of the `Compression` of `field`, if it has one.
pub fn get_compression_ident(field: &Field<'_>) -> Option<Ident> {
    field.codec.compress.map(|_| format_ident!("__COMPRESSION{}", field.id))
}

/// Returns an expression for the contents of each dictionary of `field`. The one that writes is first.
pub fn include_dictionaries(field: &Field<'_>) -> Vec<TokenStream> {
    let attributes = field.dyno.savings.compress.iter().chain(&field.dyno.accepted_savings.compress);
    let include = |path: &LitStr| quote_spanned!(path.span()=> ::core::include_bytes!(#path));
    attributes.flat_map(|attribute| &attribute.value).map(include).collect()
}

/// Returns the statics of each field that has `compress`.
pub fn generate_compression_statics(input: &Input<'_>) -> TokenStream {
    let mut statics = TokenStream::new();
    for (field, ident) in input.fields().filter_map(|field| Some((field, get_compression_ident(field)?))) {
        let files = include_dictionaries(field);
        let file_count = files.len();
        let dictionaries = format_ident!("{ident}_DICTIONARIES");
        let written = field.dyno.savings.compress.as_ref();
        let is_written = written.is_some();
        let writes_dictionary = written.is_some_and(|attribute| !attribute.value.is_empty());
        statics.extend(quote! {
            static #dictionaries: [__dj::Dictionary; #file_count] = [#(__dj::Dictionary::from_static(#files)),*];
            static #ident: __dj::Compression =
                __dj::Compression { is_written: #is_written, writes_dictionary: #writes_dictionary, dictionaries: &#dictionaries };
        });
    }
    statics
}

/// Returns the `KeyOnly` of `field`, if it has one.
pub fn generate_key_only(field: &Field<'_>) -> Option<TokenStream> {
    let KeyPosition { body_id, key_index, part_index } = field.codec.key_position?;
    let keys = super::shape::format_keys_ident(body_id);
    let is_omitted = field.codec.key_only == Some(Adoption::Written);
    Some(
        quote!(__dj::KeyOnly { get_key: || &#keys.attributes[#key_index], part_index: #part_index, is_omitted: #is_omitted }),
    )
}

/// Returns the initializers of `Forms` that describe these attributes, each with a trailing comma.
pub fn generate_form_initializers(input: &Input<'_>, field: &Field<'_>) -> TokenStream {
    let mut initializers = TokenStream::new();
    if let Some(compression) = get_compression_ident(field) {
        initializers.extend(quote!(get_compression: __Some(|| &#compression),));
    }
    if let Some(key_only) = generate_key_only(field) {
        initializers.extend(quote!(key_only: __Some(#key_only),));
    }
    if let Some(adoption) = field.codec.skip_default {
        let is_omitted = adoption == Adoption::Written;
        let encode = if input.is_serializable() {
            let codec =
                generate_codec(input, field, generate_default(field).map(|default| quote!(|| #default)));
            quote!(|__field| #codec.encode_default(__field))
        } else {
            quote!(|_| __Ok(__None))
        };
        initializers.extend(quote!(omitted_default: __Some(__dj::OmittedDefault { is_omitted: #is_omitted, encode: #encode }),));
    }
    initializers
}

/// Returns an expression that is true if a write omits `value`, a reference to the field's type.
pub fn generate_skip_test(field: &Field<'_>, value: &TokenStream) -> Option<TokenStream> {
    if let Some(attribute) = &field.dyno.savings.skip_default {
        let (ty, default) = (field.ty, generate_default(field));
        return Some(quote_spanned!(attribute.span=> <#ty as ::core::cmp::PartialEq>::eq(#value, &#default)));
    }
    field.codec.skip_if.as_ref().map(|skip_if| quote!(#skip_if(#value)))
}

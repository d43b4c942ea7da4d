//! Generates `Deserialize`. The code that reads the stored form is in `read_struct` and `read_enum`.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::quote;

use super::codec::generate_seed_call;
use super::direct::generate_direct_items;
use super::generics::{ImplHeader, get_de_lifetime};
use super::read_enum::{generate_enum_seed, generate_untagged_read};
use super::read_struct::SeedGenerator;
use super::remote::is_remote_sufficient;
use crate::ast::{Data, Input};

pub fn generate_deserialize_impl(input: &Input<'_>, header: &ImplHeader<'_>) -> TokenStream {
    let de = &get_de_lifetime(input);
    let mut seeds =
        SeedGenerator { input, header, de, helper_impls: TokenStream::new(), part_ids: BTreeSet::new() };
    let direct_items = generate_direct_items(&mut seeds);
    let mut stored_form = TokenStream::new();
    let mut in_place = None;
    if !is_remote_sufficient(input) && !input.is_read_by_conversion() {
        if input.bodies().all(|(variant, body)| variant.is_some() || body.is_record()) {
            stored_form
                .extend(quote!(__dj::report_schema::<Self, __D>(); __dj::report_flattened::<Self, __D>();));
        }
        let read = match generate_stored_seed(&mut seeds) {
            Some(seed) if direct_items.is_some() && can_be_item(input) => {
                in_place = Some(quote! {
                    fn deserialize_in_place<__D: __dj::serde::Deserializer<#de>>(__deserializer: __D, __target: &mut Self) -> __Result<(), __D::Error> {
                        __dj::read_item_into(__deserializer, #seed, __target)
                    }
                });
                quote!(__dj::read_item(__deserializer, #seed))
            }
            Some(seed) => generate_seed_call(seed),
            None => generate_untagged_read(&mut seeds, input.variants()),
        };
        stored_form.extend(quote! {
            if __dj::is_dynojson_error::<__D::Error>() { return { #read }; }
            if const { __dj::may_be_value_deserializer::<__D>() } { return __Err(__dj::create_layout_error()); }
        });
    }
    let format_check = generate_format_check(input);
    let deserialize_impl = header.generate_impl(
        quote!(__dj::serde::Deserialize<#de>),
        quote! {
            fn deserialize<__D: __dj::serde::Deserializer<#de>>(__deserializer: __D) -> __Result<Self, __D::Error> {
                #stored_form
                #format_check
                __Remote::deserialize(__deserializer)
            }

            #in_place
        },
    );
    let direct_impl = header.generate_impl(quote!(__dj::Direct<#de>), direct_items.unwrap_or_default());
    let helper_impls = seeds.helper_impls;
    quote!(#deserialize_impl #direct_impl #helper_impls)
}

/// Returns a seed that reads the stored form, or `None` for an enum with an untagged variant.
fn generate_stored_seed(seeds: &mut SeedGenerator<'_>) -> Option<TokenStream> {
    let input = seeds.input;
    match &input.data {
        Data::Struct(body) => {
            Some(seeds.generate_body_seed(body, quote!(Self), input.get_entity_tag(None, body)))
        }
        Data::Enum(variants) => generate_enum_seed(seeds, variants),
    }
}

/// Whether the type's direct reader always reads a map, and so can read a whole item.
fn can_be_item(input: &Input<'_>) -> bool {
    match &input.data {
        Data::Struct(body) => body.is_record(),
        Data::Enum(_) => input.get_internal_tag(None).is_some(),
    }
}

/// Returns a statement that rejects a deserializer through which an item would be read as the serde form.
fn generate_format_check(input: &Input<'_>) -> Option<TokenStream> {
    let name = input.ident().to_string();
    if input.has_stored_form() {
        Some(quote!(__dj::check_deserializer(&__deserializer, #name)?;))
    } else if matches!(input.data, Data::Struct(_)) && input.get_internal_tag(None).is_some() {
        // Serde's derive does not check the tag of a struct.
        Some(quote!(__dj::reject_hidden_deserializer(&__deserializer, #name)?;))
    } else {
        None
    }
}

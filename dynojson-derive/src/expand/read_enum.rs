//! Generates the code that reads the stored form of an enum.

use proc_macro2::TokenStream;
use quote::quote;

use super::codec::{generate_default, generate_seed_call, get_binding};
use super::read_struct::SeedGenerator;
use super::shape::ShapeGenerator;
use crate::ast::{Tagging, Variant};

/// Returns the variants that can be read: the untagged ones, and then the others.
fn partition_variants<'v, 'a>(
    seeds: &SeedGenerator<'_>,
    variants: &'v [Variant<'a>],
) -> (Vec<&'v Variant<'a>>, Vec<&'v Variant<'a>>) {
    variants
        .iter()
        .filter(|variant| !variant.serde.skip_deserializing())
        .partition(|variant| seeds.input.is_untagged(variant))
}

/// Returns a seed that reads the enum, unless it has an untagged variant.
pub fn generate_enum_seed(seeds: &mut SeedGenerator<'_>, variants: &[Variant<'_>]) -> Option<TokenStream> {
    let (untagged, tagged) = partition_variants(seeds, variants);
    untagged.is_empty().then(|| generate_tagged_seed(seeds, &tagged))
}

/// Returns code that reads the enum from `__deserializer`. It tries the tagged variants, and then each
/// untagged one.
pub fn generate_untagged_read(seeds: &mut SeedGenerator<'_>, variants: &[Variant<'_>]) -> TokenStream {
    let (untagged, tagged) = partition_variants(seeds, variants);
    let mut names = Vec::new();
    let mut variant_seeds = Vec::new();
    if !tagged.is_empty() {
        names.push("a tagged variant".to_owned());
        variant_seeds.push(generate_tagged_seed(seeds, &tagged));
    }
    for variant in untagged {
        names.push(variant.ident.to_string());
        variant_seeds.push(generate_content_seed(seeds, variant, quote!(())));
    }
    let expecting = seeds.format_expecting();
    quote! {
        let mut __reader = __dj::UntaggedReader::new(__deserializer, <Self as __dj::Described>::SCHEMA)?;
        while __reader.start_round() {
            #(if let __Some(__value) = __reader.try_variant(#names, #variant_seeds) { return __Ok(__value); })*
        }
        __Err(__reader.into_error(#expecting))
    }
}

/// Returns a seed that reads one of `variants`, none of which is untagged.
fn generate_tagged_seed(seeds: &mut SeedGenerator<'_>, variants: &[&Variant<'_>]) -> TokenStream {
    let input = seeds.input;
    let tagging = variants.first().map_or(Tagging::External, |variant| input.get_tagging(variant));
    let mut names = Vec::new();
    let mut name_arms = TokenStream::new();
    let mut inner_tag_arms = TokenStream::new();
    let mut read_arms = TokenStream::new();
    for (index, variant) in variants.iter().enumerate() {
        let accepted_names = &variant.names.accepted;
        names.extend(accepted_names);
        name_arms.extend(quote!(#(#accepted_names => __Some(#index),)*));
        // A newtype variant also accepts the tag values of the struct that it contains.
        if let Tagging::Internal { tag } = tagging
            && let Some(field) = variant.body.get_wrapped_field()
        {
            let shape = ShapeGenerator::deep(input).generate_type_shape(field.ty);
            inner_tag_arms
                .extend(quote!(_ if __dj::accepts_tag(const { #shape }, #tag, __name) => __Some(#index),));
        }
        let read = generate_variant_read(seeds, variant, tagging);
        read_arms.extend(quote!(#index => #read,));
    }
    let other_index = match variants.iter().position(|variant| variant.serde.other()) {
        Some(index) => quote!(__Some(#index)),
        None => quote!(__None),
    };
    let tag = match tagging {
        Tagging::Internal { tag } | Tagging::Adjacent { tag, .. } => Some(tag),
        Tagging::External | Tagging::Untagged => None,
    };
    let has_aliases = matches!(tagging, Tagging::External) && names.len() > variants.len();
    let record_variant = has_aliases.then(|| quote!(__dj::record_variant(__index);));
    let de = seeds.de;
    let expecting = seeds.format_expecting();
    let items = quote! {
        const EXPECTING: &'static str = #expecting;
        const NAMES: &'static [&'static str] = &[#(#names),*];
        const TAG: &'static [&'static str] = &[#tag];

        #[inline]
        fn read<__A: __dj::serde::de::EnumAccess<#de>>(__access: __A) -> __Result<Self, __A::Error> {
            let __lookup = |__name: &str| match __name { #name_arms #inner_tag_arms _ => #other_index };
            let (__index, __content) = __dj::read_variant_index(__access, <Self as __dj::ReadVariant<#de>>::NAMES, __lookup)?;
            #record_variant
            match __index { #read_arms _ => ::core::unreachable!() }
        }
    };
    seeds.add_helper_impl(quote!(__dj::ReadVariant<#de>), items);
    quote!(__dj::VariantSeed::<Self>(__Phantom))
}

/// Returns code that reads `variant` from `__content`, a `VariantAccess`.
fn generate_variant_read(
    seeds: &mut SeedGenerator<'_>,
    variant: &Variant<'_>,
    tagging: Tagging<'_>,
) -> TokenStream {
    let seed = match tagging {
        Tagging::Adjacent { content: content_name, .. } => {
            let unit_type =
                if variant.serde.other() { quote!(__dj::serde::de::IgnoredAny) } else { quote!(()) };
            let content = generate_content_seed(seeds, variant, quote!(::core::option::Option<#unit_type>));
            let denies_unknown = seeds.input.serde.deny_unknown_fields();
            quote!(__dj::AdjacentContentSeed { name: &[#content_name], seed: #content, denies_unknown: #denies_unknown })
        }
        _ if variant.deserializes_as_unit() => {
            let value = generate_unit_value(variant);
            return quote!(__Result::map(__dj::serde::de::VariantAccess::unit_variant(__content), |()| #value));
        }
        _ => generate_content_seed(seeds, variant, quote!(())),
    };
    quote!(__dj::serde::de::VariantAccess::newtype_variant_seed(__content, #seed))
}

/// Returns a seed that reads the content of `variant` and returns the enum. For a variant without content,
/// it reads and discards a `unit_type`.
fn generate_content_seed(
    seeds: &mut SeedGenerator<'_>,
    variant: &Variant<'_>,
    unit_type: TokenStream,
) -> TokenStream {
    let Variant { ident, body, .. } = variant;
    let read = if variant.deserializes_as_unit() {
        let read_unit = generate_seed_call(quote!(__Phantom::<#unit_type>));
        let value = generate_unit_value(variant);
        quote!(__Result::map(#read_unit, |_| #value))
    } else if let Some(function) = variant.serde.deserialize_with() {
        let members = body.fields.iter().map(|field| &field.member);
        let types = body.fields.iter().map(|field| field.ty);
        let bindings: Vec<_> = body.fields.iter().map(get_binding).collect();
        quote!(__Result::map(#function(__deserializer), |(#(#bindings),*): (#(#types),*)| Self::#ident { #(#members: #bindings),* }))
    } else {
        return seeds.generate_body_seed(body, quote!(Self::#ident), None);
    };
    seeds.generate_part_seed(body.id, quote!(Self), read)
}

/// Returns the value of a `variant` that is stored without content. A skipped field has its default.
fn generate_unit_value(variant: &Variant<'_>) -> TokenStream {
    let ident = &variant.ident;
    let members = variant.body.fields.iter().map(|field| &field.member);
    let defaults = variant.body.fields.iter().map(generate_default);
    quote!(Self::#ident { #(#members: #defaults),* })
}

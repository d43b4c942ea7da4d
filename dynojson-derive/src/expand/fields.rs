//! Generates `fields()`, which returns a typed path to each field.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::parse_quote;

use super::codec::{generate_codec, generate_default_block};
use super::generics::{ImplHeader, generate_self_type, get_de_lifetime};
use super::variants::generate_variant_methods;
use crate::ast::{Data, Field, Input};
use crate::parse::Builtin;

/// Returns the impl of `Fields`, or `None` unless the input is a serializable record or enum without lifetimes.
pub fn generate_fields_impl(
    input: &Input<'_>,
    serialize_header: &ImplHeader<'_>,
    deserialize_header: &ImplHeader<'_>,
) -> Option<TokenStream> {
    let is_record_or_enum = input.bodies().all(|(variant, body)| variant.is_some() || body.is_record());
    let has_lifetime = input.original.generics.lifetimes().next().is_some();
    if !is_record_or_enum || !input.is_serializable() || input.serde.type_into().is_some() || has_lifetime {
        return None;
    }
    let self_type = generate_self_type(input);
    let mut generics = input.original.generics.clone();
    if !generics.params.is_empty() {
        let predicates = &mut generics.make_where_clause().predicates;
        predicates.extend(serialize_header.bounds.iter().cloned());
        predicates.push(parse_quote!(#self_type: __dynojson::Dyno + 'static));
    }
    let (parameters, _, where_clause) = generics.split_for_impl();
    // `__R` is the root type: the item that a path starts from.
    let mut generics_with_root = generics.clone();
    generics_with_root.params.insert(0, parse_quote!(__R));
    let (parameters_with_root, ..) = generics_with_root.split_for_impl();

    let (methods, default_impls) = match &input.data {
        Data::Struct(body) => (
            body.unskipped_fields()
                .enumerate()
                .filter_map(|(index, field)| generate_path_method(input, index, field))
                .collect(),
            body.named_fields()
                .filter_map(|field| generate_default_impl(input, field, deserialize_header))
                .collect(),
        ),
        Data::Enum(_) => (generate_variant_methods(input), Vec::new()),
    };
    Some(quote! {
        #(#default_impls)*

        pub struct __Fields<__R, __T>(__dj::FieldContext<__R>, __Phantom<fn() -> __T>);

        impl #parameters_with_root __Fields<__R, #self_type> #where_clause { #(#methods)* }

        #[automatically_derived]
        impl #parameters __dynojson::expr::Fields for #self_type #where_clause {
            type Within<__R: 'static> = __Fields<__R, Self>;

            fn within<__R: 'static>(__context: __dj::FieldContext<__R>) -> __Fields<__R, Self> { __Fields(__context.enter::<Self>(), __Phantom) }
        }
    })
}

/// Returns the impl that supplies the field's default to its path, under the bounds of `Deserialize`.
fn generate_default_impl(
    input: &Input<'_>,
    field: &Field<'_>,
    header: &ImplHeader<'_>,
) -> Option<TokenStream> {
    let default = generate_default_block(input, field)?;
    let de = get_de_lifetime(input);
    let Field { id, ty, .. } = field;
    Some(header.generate_impl(quote!(__dj::FieldDefault<#de, #id, #ty>), quote!(fn get() -> #ty #default)))
}

/// Returns the method for the path to `field`, which is at `index` among the fields of the type's shape.
fn generate_path_method(input: &Input<'_>, index: usize, field: &Field<'_>) -> Option<TokenStream> {
    let Field { member, ty, visibility, id, .. } = field;
    if field.serde.skip_serializing()
        || field.dyno.rest.is_some()
        || field.serde.flatten() && field.has_custom_serializer()
    {
        return None;
    }
    if field.serde.flatten() {
        return Some(
            quote!(#visibility fn #member(&self) -> __dj::Path<__R, #ty> { self.0.flattened(#index) }),
        );
    }
    let marker = match field.codec.current.as_builtin() {
        _ if field.codec.set.is_some() => Some(format_ident!("Set")),
        None if field.has_custom_serializer() => Some(format_ident!("Custom")),
        builtin => builtin.map(Builtin::to_ident),
    };
    let marker = marker.map(|marker| quote!(__dynojson::expr::stored::#marker));

    let self_type = generate_self_type(input);
    let default_trait = quote!(__dj::FieldDefault<'static, #id, #ty>);
    let has_default = input.is_deserializable() && field.codec.has_default();
    let bound = has_default.then(|| quote!(where #self_type: #default_trait));
    let codec =
        generate_codec(input, field, has_default.then(|| quote!(<#self_type as #default_trait>::get)));
    if field.codec.compress.is_some() {
        return Some(quote! {
            #visibility fn #member(&self) -> __dynojson::expr::CompressedField<__R, #ty> #bound { __dj::restrict_to_compressed(self.0.field(#index, #codec)) }
        });
    }
    Some(quote! {
        #visibility fn #member(&self) -> __dj::Path<__R, #ty, #marker> #bound { self.0.field(#index, #codec) }
    })
}

//! Generates the impls.
//!
//! `Serialize` and `Deserialize` each have two forms, and select one by the format's error type. The serde
//! form is serde's own derive on a private remote definition. The stored form is generated here.
//!
//! Generated code refers to the library as `__dynojson`, and to its `__private` module as `__dj`.

mod codec;
mod const_checks;
mod direct;
mod fields;
mod generics;
mod key_functions;
mod keys;
mod name_match;
mod read;
mod read_enum;
mod read_struct;
mod remote;
mod savings;
mod shape;
mod variants;
mod version;
mod view;
mod write;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse_quote;

use self::generics::ImplHeader;
use crate::ast::Input;
use crate::parse::TypeAttrs;

/// Returns the output of the derive for a valid `input`.
pub fn generate_impls(input: &Input<'_>) -> TokenStream {
    let serialize_header = ImplHeader::for_serialize(input);
    let deserialize_header = ImplHeader::for_deserialize(input);
    let mut items = remote::generate_remote(input, &serialize_header, &deserialize_header);
    if let Some(entity) = &input.dyno.view_of {
        items.extend(view::generate_view_impls(input, entity));
        return wrap_in_const(input.dyno.crate_path.as_ref(), items);
    }
    if input.is_serializable() {
        items.extend(write::generate_serialize_impl(input, &serialize_header));
    }
    if input.is_deserializable() {
        items.extend(read::generate_deserialize_impl(input, &deserialize_header));
    }
    items.extend(savings::generate_compression_statics(input));
    items.extend(shape::generate_shape_impls(input));
    items.extend(const_checks::generate_const_checks(input));
    items.extend(keys::generate_keys_constants(input));
    items.extend(key_functions::generate_key_functions(input));
    items.extend(version::generate_versioned_impl(input));
    items.extend(fields::generate_fields_impl(input, &serialize_header, &deserialize_header));
    wrap_in_const(input.dyno.crate_path.as_ref(), items)
}

/// Returns `errors` as compile errors, and stub impls that prevent a further error at each use of the type.
pub fn generate_stub_impls(original: &syn::DeriveInput, errors: Option<syn::Error>) -> TokenStream {
    let errors = errors.map(syn::Error::into_compile_error);
    let ident = &original.ident;
    let (parameters, arguments, where_clause) = original.generics.split_for_impl();
    let append_parameter = |parameter| {
        let mut generics = original.generics.clone();
        generics.params.push(parameter);
        generics.split_for_impl().0.to_token_stream()
    };
    let parameters_with_de = append_parameter(parse_quote!('__de));
    let parameters_with_depth = append_parameter(parse_quote!(__D));
    // `errors` already contains any error from parsing the attributes.
    let ignored_errors = serde_derive_internals::Ctxt::new();
    let crate_path = TypeAttrs::parse(&ignored_errors, &original.attrs).crate_path;
    let _ = ignored_errors.check();
    wrap_in_const(
        crate_path.as_ref(),
        quote! {
            #errors
            impl #parameters __dj::serde::Serialize for #ident #arguments #where_clause {
                fn serialize<__S: __dj::serde::Serializer>(&self, _: __S) -> __Result<__S::Ok, __S::Error> { loop {} }
            }
            impl #parameters_with_de __dj::serde::Deserialize<'__de> for #ident #arguments #where_clause {
                fn deserialize<__D: __dj::serde::Deserializer<'__de>>(_: __D) -> __Result<Self, __D::Error> { loop {} }
            }
            impl #parameters __dj::Shaped for #ident #arguments #where_clause { type AtDepth<__D: __dj::Depth> = Self; }
            impl #parameters_with_depth __dj::ShapeAtDepth<__D> for #ident #arguments #where_clause { const SHAPE: __dj::Shape = __dj::Shape::Foreign; }
            impl #parameters __dynojson::Dyno for #ident #arguments #where_clause {}
        },
    )
}

/// Wraps `items` in an unnamed constant, so that the imports and helper items stay out of the user's scope.
fn wrap_in_const(crate_path: Option<&syn::Path>, items: TokenStream) -> TokenStream {
    let crate_path = crate_path.map_or(quote!(::dynojson), |path| quote!(#path));
    quote! {
        #[doc(hidden)]
        #[allow(deprecated, non_snake_case, non_camel_case_types, unused, unreachable_code, irrefutable_let_patterns)]
        #[allow(private_bounds, private_interfaces, missing_docs, missing_debug_implementations, unnameable_types, unreachable_pub)]
        #[allow(unused_qualifications, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
        const _: () = {
            use ::core::marker::PhantomData as __Phantom;
            use ::core::option::Option::{None as __None, Some as __Some};
            use ::core::result::Result::{self as __Result, Err as __Err, Ok as __Ok};
            use #crate_path as __dynojson;
            use __dynojson::__private::{self as __dj, NotOptional as _, NotUtcTime as _, FallbackShape as _, GeneralDispatch as _};
            #items
        };
    }
}

//! Generates the impls of a `view_of` type.
//!
//! The derive cannot see the entity's attributes. The view therefore copies each field's description from
//! the entity's shape, and reads the field with the codec of the entity's typed path.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned as _;

use super::codec::get_binding;
use crate::ast::{Field, Input};

pub fn generate_view_impls(input: &Input<'_>, entity: &syn::Type) -> TokenStream {
    let ident = input.ident();
    let name = ident.to_string();
    let descriptions = input.fields().map(|field| {
        let rust_name = field.rust_name();
        quote_spanned! {field.member.span()=>
            match __dj::find_view_field(__ENTITY, #rust_name) {
                __Some(__field) => __field,
                __None => ::core::panic!("a field of a view must have the name of an attribute field of its entity"),
            }
        }
    });
    let members = input.fields().map(|field| &field.member);
    let bindings: Vec<_> = input.fields().map(get_binding).collect();
    let reads = input.fields().map(|field| {
        let Field { member, ty, .. } = field;
        let binding = get_binding(field);
        let path = quote_spanned!(member.span()=> <#entity as __dynojson::Dyno>::fields().#member());
        let reader = quote_spanned!(ty.span()=> __dj::ViewField::<#ty>::new(#path));
        quote!({
            static __READER: ::std::sync::LazyLock<__dj::ViewField<#ty>> = ::std::sync::LazyLock::new(|| #reader);
            __READER.read::<__D::Error>(#binding)?
        })
    });
    quote! {
        const __ENTITY: __dj::Schema = <#entity as __dj::Described>::SCHEMA;
        const __FIELDS: &[__dj::Field] = &[#(#descriptions),*];
        const __KEYS: &__dj::Keys = &__dj::Keys { is_view: true, ..*__ENTITY.keys };

        #[automatically_derived]
        impl __dj::Described for #ident {
            const SCHEMA: __dj::Schema = __dj::Schema { body: __dj::Body::Record(__FIELDS), keys: __KEYS };
        }

        #[automatically_derived]
        impl __dj::Shaped for #ident { type AtDepth<__D: __dj::Depth> = __D::UnlessZero<Self>; }

        #[automatically_derived]
        impl<__D: __dj::Depth> __dj::ShapeAtDepth<__D> for #ident {
            const SHAPE: __dj::Shape =
                __dj::Shape::Derived(&__dj::Derived::new::<Self, __D>(#name, __dj::Body::Record(__FIELDS)).with_keys(__KEYS));
        }

        #[automatically_derived]
        impl __dynojson::Dyno for #ident {}

        #[automatically_derived]
        impl __dj::serde::Serialize for #ident {
            fn serialize<__S: __dj::serde::Serializer>(&self, __serializer: __S) -> __Result<__S::Ok, __S::Error> {
                __dj::reject_view_write::<__S::Error>(#name)?;
                __dj::check_serializer(&__serializer, #name)?;
                __Remote::serialize(self, __serializer)
            }
        }

        #[automatically_derived]
        impl<'de> __dj::serde::Deserialize<'de> for #ident {
            fn deserialize<__D: __dj::serde::Deserializer<'de>>(__deserializer: __D) -> __Result<Self, __D::Error> {
                __dj::report_schema::<Self, __D>();
                if __dj::is_dynojson_error::<__D::Error>() {
                    let [#(#bindings),*] = __dj::read_view(__deserializer, <Self as __dj::Described>::SCHEMA)?;
                    return __Ok(Self { #(#members: #reads),* });
                }
                __dj::check_deserializer(&__deserializer, #name)?;
                __Remote::deserialize(__deserializer)
            }
        }
    }
}

//! Turns a field's `FieldCodec` into code that encodes and decodes one value.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::generics::generate_self_type;
use super::savings::{generate_skip_test, get_compression_ident};
use crate::ast::codec::{Absence, Form, is_serde_borrow_helper};
use crate::ast::{Field, Input};
use crate::parse::{Builtin, Spanned};

/// Wraps a `serialize` function as an expression that implements `Serialize`.
pub type WrapFunction<'a> = &'a mut dyn FnMut(&syn::ExprPath) -> TokenStream;

/// Returns the name of the variable for `field` in generated code.
pub fn get_binding(field: &Field<'_>) -> Ident {
    format_ident!("__field{}", field.id)
}

/// Returns a reference to a value that serializes `value` in the field's current form.
pub fn encode_current(field: &Field<'_>, value: &TokenStream, wrap: WrapFunction<'_>) -> TokenStream {
    let encoded = match (&field.codec.current, field.codec.scale) {
        (Form::Builtin(_), Some(scale)) => {
            let ty = field.ty;
            quote!(&__dj::wrap_in_encoding::<__dj::Scaled<#scale>, #ty, _>(#value))
        }
        (form, _) => encode_form(field, form, value, wrap),
    };
    add_ambiguity_check(field, value, encoded)
}

fn encode_form(field: &Field<'_>, form: &Form, value: &TokenStream, wrap: WrapFunction<'_>) -> TokenStream {
    match form {
        Form::Builtin(Spanned { value: builtin, span }) => {
            let encoding = builtin.to_ident();
            let ty = field.ty;
            quote_spanned!(*span=> &__dj::wrap_in_encoding::<__dj::#encoding, #ty, _>(#value))
        }
        Form::Serde { serialize: Some(function), .. } => wrap(function),
        Form::Serde { serialize: None, .. } => value.clone(),
    }
}

/// Returns code that calls `function` on `__value`, and propagates its error from the enclosing closure.
fn generate_serialize_call(function: &syn::ExprPath) -> TokenStream {
    quote!(&__dj::serialize_to_value_with(|__serializer| #function(__value, __serializer))?)
}

/// Wraps `encoded` so that it fails to serialize if one form of `value` could be mistaken for another.
fn add_ambiguity_check(field: &Field<'_>, value: &TokenStream, encoded: TokenStream) -> TokenStream {
    let codec = &field.codec;
    let ty = field.ty;
    let mut forms = vec![&codec.current];
    forms.extend(&codec.legacy);
    let mut is_needed = quote!(true);
    if codec.legacy.is_empty() {
        // A type can serialize as one number, such as cents, and display as another.
        let replaces_plain_form = field.serde.serialize_with().is_none() && !codec.is_migrated;
        if codec.current.as_builtin() != Some(Builtin::Number) || !replaces_plain_form {
            return encoded;
        }
        forms.push(&Form::PLAIN);
        is_needed = quote!(__dj::may_serialize_as_other_number::<#ty>());
    }
    let writers = forms.into_iter().map(|form| {
        let encoding = generate_optional_encoding(form);
        let encoder = generate_encoder(field, form);
        quote!((#encoding, #encoder))
    });
    quote!(&__dj::Checked(#encoded, if #is_needed { __dj::check_forms::<#ty>(#value, &[#(#writers),*]) } else { __Ok(()) }))
}

fn generate_optional_encoding(form: &Form) -> TokenStream {
    match form.as_builtin().map(Builtin::to_ident) {
        Some(encoding) => quote!(__Some(__dj::Encoding::#encoding)),
        None => quote!(__None),
    }
}

/// Returns a closure from a reference to the field's type to its `Value` in `form`.
fn generate_encoder(field: &Field<'_>, form: &Form) -> TokenStream {
    let encoded = encode_form(field, form, &quote!(__value), &mut generate_serialize_call);
    quote!(|__value| __dynojson::to_value(#encoded))
}

/// Returns code that reads the field's type from `__deserializer`, in any form that the field accepts.
pub fn decode_any_form(field: &Field<'_>) -> TokenStream {
    let read = decode_uncompressed(field);
    match get_compression_ident(field) {
        Some(compression) => quote!(#compression.read(__deserializer, |__deserializer| #read)),
        None => read,
    }
}

fn decode_uncompressed(field: &Field<'_>) -> TokenStream {
    let codec = &field.codec;
    if codec.legacy.is_empty() {
        return decode_form(field, &codec.current);
    }
    let ty = field.ty;
    let readers = [&codec.current].into_iter().chain(&codec.legacy).map(|form| {
        let read = decode_form(field, form);
        let builtin = match form.as_builtin().map(Builtin::to_ident) {
            Some(encoding) => {
                let encoder = generate_encoder(field, form);
                quote!(__Some((__dj::Encoding::#encoding, #encoder)))
            }
            None => quote!(__None),
        };
        quote!(__dj::FormReader { builtin: #builtin, decode: |__value| __dj::deserialize_value_with(__value, |__deserializer| #read) })
    });
    quote!(__dj::read_forms::<#ty, _>(__deserializer, &[#(#readers),*]))
}

fn decode_form(field: &Field<'_>, form: &Form) -> TokenStream {
    let ty = field.ty;
    match form {
        Form::Builtin(Spanned { value: builtin, span }) => {
            let encoding = builtin.to_ident();
            generate_seed_call(quote_spanned!(*span=> __dj::create_decode_seed::<__dj::#encoding, #ty, _>()))
        }
        Form::Serde { deserialize: Some(function), .. } if is_serde_borrow_helper(function) => {
            let name = function.path.segments.last();
            quote!(__dj::#name(__deserializer))
        }
        Form::Serde { deserialize: Some(function), .. } => quote!(#function(__deserializer)),
        Form::Serde { deserialize: None, .. } => {
            quote!(__dj::serde::Deserialize::deserialize(__deserializer))
        }
    }
}

/// Returns code that reads `__deserializer` with `seed`.
pub fn generate_seed_call(seed: TokenStream) -> TokenStream {
    quote!(__dj::serde::de::DeserializeSeed::deserialize(#seed, __deserializer))
}

/// Returns a function that reads the field's type from a stored `Value`.
pub fn generate_decoder(field: &Field<'_>) -> TokenStream {
    let ty = field.ty;
    if field.codec.is_plain() {
        return quote!(__dj::deserialize_value::<#ty>);
    }
    let read = decode_any_form(field);
    quote!(|__value| __dj::deserialize_value_with::<#ty>(__value, |__deserializer| #read))
}

/// Returns a function that stores a value as the field does, for a write or for a comparison.
pub fn generate_store(field: &Field<'_>) -> TokenStream {
    let ty = field.ty;
    if field.codec.is_plain() {
        return quote!(__dj::encode_field_value::<#ty>);
    }
    let value = quote!(__value);
    let written = encode_current(field, &value, &mut generate_serialize_call);
    let store = |encoded| quote!(__dj::encode_field_value(#encoded, __field, __purpose));
    // An operand is neither truncated to whole units of time nor limited to the scale.
    let operand_encoding = match field.codec.current.as_builtin() {
        Some(Builtin::Ttl) => Some(quote!(ExactTtl)),
        Some(Builtin::EpochMillis) => Some(quote!(ExactEpochMillis)),
        _ => field.codec.scale.map(|_| quote!(Number)),
    };
    let body = match operand_encoding {
        Some(encoding) => {
            let compared = add_ambiguity_check(
                field,
                &value,
                quote!(&__dj::wrap_in_encoding::<__dj::#encoding, #ty, _>(__value)),
            );
            let written = store(written);
            let compared = store(compared);
            quote!(match __purpose { __dj::Purpose::Write => #written, __dj::Purpose::Compare => #compared })
        }
        None => store(written),
    };
    quote!(|__value: &#ty, __field: &'static __dj::Field, __purpose: __dj::Purpose| -> __dynojson::Result<_> { #body })
}

/// Whether generated code can decode the field from an owned `Value` without further bounds.
pub fn can_decode(input: &Input<'_>, field: &Field<'_>) -> bool {
    input.is_deserializable()
        && !field.serde.skip_deserializing()
        && !field.has_lifetime()
        && !input.is_generic_type(field.ty)
}

/// Returns the field's `Codec`. `default` is a function that returns what an absent attribute reads as.
pub fn generate_codec(input: &Input<'_>, field: &Field<'_>, default: Option<TokenStream>) -> TokenStream {
    let ty = field.ty;
    let store = generate_store(field);
    let mut codec = quote!(__dj::Codec::<#ty>::new(#store));
    if can_decode(input, field) {
        let decoder = generate_decoder(field);
        codec.extend(quote!(.with_decoder(#decoder)));
    }
    if let Some(default) = default {
        codec.extend(quote!(.with_default(#default)));
    }
    if let Some(is_skipped) = generate_skip_test(field, &quote!(__value)) {
        codec.extend(quote!(.with_skip_if(|__value| #is_skipped)));
    }
    if field.has_custom_serializer() {
        codec.extend(quote!(.with_none(|| __dj::Optional::<#ty>::NONE)));
    }
    codec
}

/// Returns the value of an absent or skipped field.
///
/// It may refer to `__default`; see [`bind_container_default`].
pub fn generate_default(field: &Field<'_>) -> Option<TokenStream> {
    let member = &field.member;
    match &field.codec.absence {
        Absence::TypeDefault => Some(quote!(::core::default::Default::default())),
        Absence::Function(function) => Some(quote!(#function())),
        Absence::Constant(value) => Some(value.clone()),
        Absence::ContainerDefault => Some(quote!(__default.#member)),
        Absence::ByType | Absence::Error => None,
    }
}

/// Returns the statement that binds `__default`, if the type has `#[serde(default)]`.
pub fn bind_container_default(input: &Input<'_>) -> Option<TokenStream> {
    let function = input.container_default.as_ref()?;
    let self_type = generate_self_type(input);
    Some(quote!(let __default: #self_type = #function();))
}

/// Returns a block that evaluates to the field's default, if it has one.
pub fn generate_default_block(input: &Input<'_>, field: &Field<'_>) -> Option<TokenStream> {
    let value = generate_default(field)?;
    if !input.is_deserializable() {
        return None;
    }
    let container_default = match field.codec.absence {
        Absence::ContainerDefault => bind_container_default(input),
        _ => None,
    };
    Some(quote!({ #container_default #value }))
}

/// Whether the field's default can be named outside an impl of the type, and with no further bounds.
pub fn has_standalone_default(input: &Input<'_>, field: &Field<'_>) -> bool {
    input.original.generics.params.is_empty()
        || match &field.codec.absence {
            Absence::ContainerDefault => false,
            Absence::Function(function) => function.path.segments[0].ident != "Self",
            _ => true,
        }
}

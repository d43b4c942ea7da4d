//! Generates `Serialize`, including the code that writes the stored form.

use proc_macro2::TokenStream;
use quote::quote;
use serde_derive_internals::ast::Style;

use super::codec::{encode_current, generate_default_block, get_binding};
use super::generics::ImplHeader;
use super::keys::encode_key_field;
use super::remote::is_remote_sufficient;
use super::savings::{generate_skip_test, get_compression_ident};
use super::shape::{ShapeGenerator, get_keys_ident};
use crate::ast::codec::Adoption;
use crate::ast::keys::KeyAttribute;
use crate::ast::types::may_be_utc_time;
use crate::ast::{Body, Data, Field, Input, Tagging, Variant};

pub fn generate_serialize_impl(input: &Input<'_>, header: &ImplHeader<'_>) -> TokenStream {
    let mut generator = WriteGenerator { input, header, helper_impls: TokenStream::new() };
    let has_entity = input
        .bodies()
        .any(|(variant, body)| input.get_entity_tag(variant, body).is_some() || !body.keys.is_empty())
        || input.fields().any(|field| field.serde.flatten());
    let report_schema = has_entity.then(|| quote!(__dj::report_schema::<Self, __S>();));
    let mut stored_form = TokenStream::new();
    if !is_remote_sufficient(input) && input.serde.type_into().is_none() {
        let write = match &input.data {
            Data::Struct(body) => generator.generate_struct(body),
            Data::Enum(variants) => generator.generate_enum(variants),
        };
        stored_form = quote!(if __dj::is_dynojson_error::<__S::Error>() { return { #write }; });
    }
    let format_check = generate_format_check(input);
    let serialize_impl = header.generate_impl(
        quote!(__dj::serde::Serialize),
        quote! {
            fn serialize<__S: __dj::serde::Serializer>(&self, __serializer: __S) -> __Result<__S::Ok, __S::Error> {
                #report_schema
                #stored_form
                #format_check
                __Remote::serialize(self, __serializer)
            }
        },
    );
    let helper_impls = generator.helper_impls;
    quote!(#serialize_impl #helper_impls)
}

/// Returns a statement that rejects a serializer through which the serde form would reach DynamoDB.
fn generate_format_check(input: &Input<'_>) -> Option<TokenStream> {
    let name = input.ident().to_string();
    if input.has_stored_form() {
        Some(quote!(__dj::check_serializer(&__serializer, #name)?;))
    } else if input.fields().any(Field::is_bounded) || input.bodies().any(|(_, body)| !body.keys.is_empty()) {
        Some(quote!(__dj::reject_hidden_serializer(&__serializer, #name)?;))
    } else {
        None
    }
}

/// A `#[serde(tag)]` attribute, which is written before the fields.
struct InternalTag<'a> {
    name: &'a str,
    value: &'a str,
}

/// Generates code that writes to `__serializer`. The code refers to each field by its binding.
struct WriteGenerator<'a> {
    input: &'a Input<'a>,
    header: &'a ImplHeader<'a>,
    /// The impls of `WritePart` that the generated code depends on.
    helper_impls: TokenStream,
}

impl WriteGenerator<'_> {
    fn generate_struct(&mut self, body: &Body<'_>) -> TokenStream {
        let input = self.input;
        let mut statements = TokenStream::new();
        for field in &body.fields {
            if field.serde.skip_serializing() && body.get_wrapped_field().is_none() {
                continue;
            }
            let binding = get_binding(field);
            let member = &field.member;
            // A packed field may be unaligned, so it is copied before it is borrowed.
            statements.extend(if input.serde.is_packed() {
                quote!(let #binding = &{ self.#member };)
            } else {
                quote!(let #binding = &self.#member;)
            });
        }
        let tag = input.get_internal_tag(None).map(|name| InternalTag { name, value: input.serde_name() });
        statements.extend(self.generate_body(body, tag));
        statements
    }

    fn generate_enum(&mut self, variants: &[Variant<'_>]) -> TokenStream {
        let patterns = variants.iter().map(generate_pattern);
        let is_plain_name = |variant: &Variant<'_>| {
            variant.serializes_as_unit()
                && !variant.serde.skip_serializing()
                && matches!(self.input.get_tagging(variant), Tagging::External)
        };
        if !variants.is_empty() && variants.iter().all(is_plain_name) {
            // The match compiles to a table lookup, whereas a call in each arm needs an unpredictable branch.
            let names = variants.iter().map(|variant| variant.names.stored());
            return self.generate_unit_variant(quote!(match *self { #(#patterns => #names,)* }));
        }
        let writes = variants.iter().map(|variant| self.generate_variant(variant));
        quote!(match *self { #(#patterns => { #writes })* })
    }

    /// Returns code that writes the variant name to which the expression `name` evaluates.
    fn generate_unit_variant(&self, name: TokenStream) -> TokenStream {
        let type_name = self.input.serde_name();
        quote!(__dj::serde::Serializer::serialize_unit_variant(__serializer, #type_name, 0, #name))
    }

    fn generate_variant(&mut self, variant: &Variant<'_>) -> TokenStream {
        if variant.serde.skip_serializing() {
            let path = format!("{}::{}", self.input.ident(), variant.ident);
            return quote!(__Err(__dj::create_skipped_variant_error(#path)));
        }
        let type_name = self.input.serde_name();
        let name = variant.names.stored();
        let generate_tagged_struct = |tag: &str, write_content: Option<TokenStream>| {
            quote! {
                let mut __record = __dj::serde::Serializer::serialize_struct(__serializer, #type_name, 2)?;
                __dj::serde::ser::SerializeStruct::serialize_field(&mut __record, #tag, #name)?;
                #write_content
                __dj::serde::ser::SerializeStruct::end(__record)
            }
        };
        let is_unit = variant.serializes_as_unit();
        match self.input.get_tagging(variant) {
            Tagging::External if is_unit => self.generate_unit_variant(quote!(#name)),
            Tagging::Internal { tag } | Tagging::Adjacent { tag, .. } if is_unit => {
                generate_tagged_struct(tag, None)
            }
            Tagging::Untagged if is_unit => quote!(__dj::serde::Serializer::serialize_unit(__serializer)),
            Tagging::Untagged => self.generate_content(variant),
            Tagging::Internal { tag }
                if variant.body.is_record() && variant.serde.serialize_with().is_none() =>
            {
                self.generate_body(&variant.body, Some(InternalTag { name: tag, value: &name.value() }))
            }
            Tagging::Internal { tag } => {
                let content = self.generate_content_value(variant);
                quote!(__dj::write_tagged(__serializer, #tag, #name, #content))
            }
            Tagging::External => {
                let content = self.generate_content_value(variant);
                quote!(__dj::serde::Serializer::serialize_newtype_variant(__serializer, #type_name, 0, #name, #content))
            }
            Tagging::Adjacent { tag, content: content_name } => {
                let content = self.generate_content_value(variant);
                let write_content = quote!(__dj::serde::ser::SerializeStruct::serialize_field(&mut __record, #content_name, #content)?;);
                generate_tagged_struct(tag, Some(write_content))
            }
        }
    }

    /// Returns code that writes the content of `variant` without a tag.
    fn generate_content(&mut self, variant: &Variant<'_>) -> TokenStream {
        let bindings = variant.body.fields.iter().map(get_binding);
        match variant.serde.serialize_with() {
            Some(function) => quote!(#function(#(#bindings,)* __serializer)),
            None => self.generate_body(&variant.body, None),
        }
    }

    /// Returns a reference to a value that serializes as the content of `variant`.
    fn generate_content_value(&mut self, variant: &Variant<'_>) -> TokenStream {
        if let Some(field) = variant.body.get_wrapped_field()
            && variant.serde.serialize_with().is_none()
        {
            return self.generate_field_value(field);
        }
        let pattern = generate_pattern(variant);
        let content = self.generate_content(variant);
        let write = quote! {
            let #pattern = *__value else { ::core::unreachable!() };
            #content
        };
        self.add_part(variant.body.id, quote!(Self), write, quote!(self))
    }

    /// Adds an impl of `WritePart` with the body `write`. Returns a reference to a wrapper that serializes
    /// `value`, a `&ty`, with that impl.
    fn add_part(
        &mut self,
        id: usize,
        ty: TokenStream,
        write: TokenStream,
        value: TokenStream,
    ) -> TokenStream {
        self.helper_impls.extend(self.header.generate_impl(
            quote!(__dj::WritePart<#id, #ty>),
            quote! {
                fn write<__S: __dj::serde::Serializer>(__value: &#ty, __serializer: __S) -> __Result<__S::Ok, __S::Error> {
                    #write
                }
            },
        ));
        quote!(&__dj::PartWriter::<Self, #id, #ty> { value: #value, owner: __Phantom })
    }

    fn generate_body(&mut self, body: &Body<'_>, tag: Option<InternalTag<'_>>) -> TokenStream {
        if let Some(field) = body.get_wrapped_field() {
            let value = self.generate_field_value(field);
            let value = self.add_explicit_nulls(field, value);
            return quote!(__dj::serde::Serialize::serialize(#value, __serializer));
        }
        let name = self.input.serde_name();
        let len = body.serialized_fields().count() + usize::from(tag.is_some());
        let (begin_call, compound_trait, add_method) = match body.style {
            Style::Unit => return quote!(__dj::serde::Serializer::serialize_unit(__serializer)),
            Style::Tuple | Style::Newtype => (
                quote!(serialize_tuple(__serializer, #len)),
                quote!(SerializeTuple),
                quote!(serialize_element),
            ),
            Style::Struct if body.has_dynamic_attributes() => {
                (quote!(serialize_map(__serializer, __None)), quote!(SerializeMap), quote!(serialize_entry))
            }
            Style::Struct => (
                quote!(serialize_struct(__serializer, #name, #len)),
                quote!(SerializeStruct),
                quote!(serialize_field),
            ),
        };
        let add_entry = quote!(__dj::serde::ser::#compound_trait::#add_method);
        let mut statements = TokenStream::new();
        if let Some(InternalTag { name, value }) = tag {
            statements.extend(quote!(#add_entry(&mut __compound, #name, #value)?;));
        }
        statements.extend(self.generate_key_entries(body, &add_entry));
        for field in body.serialized_fields() {
            let statement = self.generate_field(body, field, &add_entry);
            let binding = get_binding(field);
            statements.extend(match generate_skip_test(field, &quote!(#binding)) {
                Some(is_skipped) => quote!(if !#is_skipped { #statement }),
                None => statement,
            });
        }
        quote! {
            let mut __compound = __dj::serde::Serializer::#begin_call?;
            #statements
            __dj::serde::ser::#compound_trait::end(__compound)
        }
    }

    /// Returns statements that add the `#[dyno(tag)]` and the computed keys to `__compound`.
    fn generate_key_entries(&self, body: &Body<'_>, add_entry: &TokenStream) -> TokenStream {
        let mut statements = TokenStream::new();
        if let Some(tag) = &body.keys.tag {
            let name = &tag.name;
            let value = &tag.values[0];
            statements.extend(quote!(#add_entry(&mut __compound, #name, &__dj::TypeTag(#value))?;));
        }
        let keys = get_keys_ident(body);
        for (index, KeyAttribute { name, field_indices, .. }) in body.keys.iter_computed_keys() {
            let fields = body.select_fields(field_indices);
            let values = fields.iter().map(|field| encode_key_field(self.input, field, get_binding(field)));
            statements.extend(quote! {
                if let __Some(__key) = __dj::compute_key_entry(&#keys.attributes[#index], [#(#values),*]) {
                    #add_entry(&mut __compound, #name, &__key)?;
                }
            });
        }
        statements
    }

    /// Makes `value` omit no attribute, if `field` is a struct whose attributes identify an untagged variant.
    fn add_explicit_nulls(&self, field: &Field<'_>, value: TokenStream) -> TokenStream {
        if !field.codec.is_untagged || !field.codec.is_plain() {
            return value;
        }
        let shape = ShapeGenerator::deep(self.input).generate_type_shape(field.ty);
        quote!(&__dj::ExplicitNulls { value: #value, shape: const { #shape } })
    }

    /// Returns statements that add `field` to `__compound` by calling the method `add_entry`.
    fn generate_field(&mut self, body: &Body<'_>, field: &Field<'_>, add_entry: &TokenStream) -> TokenStream {
        if field.codec.key_only == Some(Adoption::Written) {
            let name = field.names.stored();
            let stored = encode_key_field(self.input, field, get_binding(field));
            return quote! {
                let __stored = #stored;
                if let __Some(__error) = __dj::check_key_only_part(&__stored) { #add_entry(&mut __compound, #name, &__error)?; }
                #add_entry(&mut __compound, #name, &__dj::KeyPartEntry(__stored))?;
            };
        }
        let value = self.generate_field_value(field);
        if !body.is_record() {
            return quote!(#add_entry(&mut __compound, #value)?;);
        }
        let Field { ty, codec, .. } = field;
        let binding = get_binding(field);
        if !field.has_attribute_name() {
            let field_names = body.named_fields().flat_map(|field| &field.names.accepted);
            let reserved_names = field_names.chain(body.keys.iter_generated_names());
            let value = if field.dyno.rest.is_some() {
                quote!(<#ty as __dj::Rest>::as_item(#binding))
            } else {
                self.add_explicit_nulls(field, value)
            };
            return quote!(__dj::flatten_into(&mut __compound, #value, &[#(#reserved_names),*])?;);
        }

        let name = field.names.stored();
        let is_none = quote!(__dj::Optional::<#ty>::is_none(#binding));
        let is_empty = quote!(!__dj::Optional::<#ty>::IS_OPTION && __dj::is_empty_collection(#binding));
        let add_value = quote!(#add_entry(&mut __compound, #name, #value)?;);
        let write = if codec.is_index_key {
            // An omitted attribute reads as the default, so that must be `None` too. The error is
            // skipped in a nested struct, which is in no index and can store `NULL`.
            let else_branch = generate_default_block(self.input, field).map(|default| {
                let is_none = if codec.current.is_plain() {
                    quote!(__dj::is_null::<#ty>)
                } else {
                    quote!(__dj::Optional::<#ty>::is_none)
                };
                quote!(else if !#is_none(&#default) { #add_entry(&mut __compound, #name, &__dj::reject_omitted_key())?; #add_value })
            });
            quote!(if !__dj::is_null(#value) { #add_value } #else_branch)
        } else if codec.omits_empty && codec.set.is_some() {
            quote!(if !(#is_none || #is_empty) { #add_value })
        } else if codec.omits_empty {
            quote!(if !#is_none { #add_value })
        } else if codec.set.is_some() {
            quote!(#add_entry(&mut __compound, #name, &__dj::Nullable { value: #value, is_null: #is_empty })?;)
        } else {
            add_value
        };
        let key_check = generate_key_check(body, field, &value, add_entry);
        quote!(#key_check #write)
    }

    /// Returns a reference to a value that serializes `field` in its current form and enforces its bounds.
    fn generate_field_value(&mut self, field: &Field<'_>) -> TokenStream {
        let ty = field.ty;
        let binding = get_binding(field);
        let mut value = encode_current(field, &quote!(#binding), &mut |function| {
            self.add_part(field.id, quote!(#ty), quote!(#function(__value, __serializer)), quote!(#binding))
        });
        if field.codec.set.is_some() {
            value = quote!(&__dj::AsSet(#value));
        } else if field.codec.is_plain() && may_be_utc_time(ty) {
            // The test of the name only saves compile time for other fields.
            value = quote!(&__dj::UtcTimeDispatch::<#ty>::wrap_utc_time(#binding));
        }
        if field.is_bounded() {
            let content = ShapeGenerator::shallow(self.input).generate_shape_and_constraints(field);
            value = quote!(&__dj::Bounded(#value, &const { __dj::Field { #content ..__dj::Field::PLAIN } }));
        }
        if let Some(compression) = get_compression_ident(field) {
            value = quote!(&__dj::Compressed(#value, &#compression));
        }
        value
    }
}

/// If `field` is a key attribute, returns a statement that fails the write when `value` is not a valid key.
fn generate_key_check(
    body: &Body<'_>,
    field: &Field<'_>,
    value: &TokenStream,
    add_entry: &TokenStream,
) -> Option<TokenStream> {
    let is_this_field =
        |key: &&KeyAttribute| key.get_field_index().is_some_and(|index| body.fields[index].id == field.id);
    let KeyAttribute { name, max_bytes, is_primary, .. } = body.keys.attributes.iter().find(is_this_field)?;
    let ty = field.ty;
    let can_omit = !is_primary;
    Some(quote! {
        if let __Some(__error) = __dj::check_key(#value, #max_bytes, #can_omit && __dj::Optional::<#ty>::IS_OPTION) {
            #add_entry(&mut __compound, #name, &__error)?;
        }
    })
}

/// Returns a pattern that matches `*self` against `variant` and binds a reference to each field.
fn generate_pattern(variant: &Variant<'_>) -> TokenStream {
    let ident = &variant.ident;
    let members = variant.body.fields.iter().map(|field| &field.member);
    let bindings = variant.body.fields.iter().map(get_binding);
    quote!(Self::#ident { #(#members: ref #bindings),* })
}

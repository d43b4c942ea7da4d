//! Generates the seeds that read the stored form of a struct, of a variant's fields and of one field.

use std::collections::BTreeSet;

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use serde_derive_internals::ast::Style;
use syn::{Lifetime, LitStr};

use super::codec::{
    bind_container_default, decode_any_form, generate_decoder, generate_default, generate_seed_call,
    get_binding,
};
use super::generics::ImplHeader;
use super::savings::generate_key_only;
use super::shape::{ShapeGenerator, generate_entity_tag};
use crate::ast::codec::{Absence, Form};
use crate::ast::{Body, EntityTag, Field, Input};
use crate::parse::Spanned;

/// Generates expressions that implement `DeserializeSeed`.
pub struct SeedGenerator<'a> {
    pub input: &'a Input<'a>,
    pub header: &'a ImplHeader<'a>,
    /// The lifetime of the deserializer's input.
    pub de: &'a Lifetime,
    /// The impls that the generated seeds depend on.
    pub helper_impls: TokenStream,
    /// The ids of the fields and bodies whose `ReadPart` is in `helper_impls`.
    pub part_ids: BTreeSet<usize>,
}

impl SeedGenerator<'_> {
    /// Returns the text for `Visitor::expecting`.
    pub fn format_expecting(&self) -> String {
        self.input.serde.expecting().map_or_else(|| format!("`{}`", self.input.ident()), str::to_owned)
    }

    pub fn add_helper_impl(&mut self, trait_path: TokenStream, items: TokenStream) {
        self.helper_impls.extend(self.header.generate_impl(trait_path, items));
    }

    /// Returns a seed that runs `read`, which is code that reads a `ty` from `__deserializer`.
    pub fn generate_part_seed(&mut self, id: usize, ty: TokenStream, read: TokenStream) -> TokenStream {
        let de = self.de;
        let seed = quote!(__dj::PartSeed::<Self, #id, #ty>(__Phantom));
        if !self.part_ids.insert(id) {
            return seed;
        }
        self.add_helper_impl(
            quote!(__dj::ReadPart<#de, #id, #ty>),
            quote! {
                #[inline]
                fn read<__D: __dj::serde::Deserializer<#de>>(__deserializer: __D) -> __Result<#ty, __D::Error> { #read }
            },
        );
        seed
    }

    /// Returns a seed for the struct or variant named `path`. If `body` is a record, the seed checks `tag`.
    pub fn generate_body_seed(
        &mut self,
        body: &Body<'_>,
        path: TokenStream,
        tag: Option<EntityTag>,
    ) -> TokenStream {
        let wrapped_field = body.get_wrapped_field();
        let seed = match (wrapped_field, body.style) {
            (Some(field), _) => self.generate_field_seed(field),
            (None, Style::Unit) => quote!(__Phantom::<()>),
            (None, Style::Struct) => return self.generate_record_seed(body, path, tag),
            (None, Style::Tuple | Style::Newtype) => return self.generate_tuple_seed(body, path),
        };
        let read = generate_seed_call(seed);
        let members = body.fields.iter().map(|field| &field.member);
        let values = body.fields.iter().map(|field| match wrapped_field {
            Some(wrapped) if wrapped.id == field.id => quote!(__value),
            _ => generate_default(field).unwrap_or_else(|| quote!(::core::default::Default::default())),
        });
        let read = quote!(__Result::map(#read, |__value| #path { #(#members: #values),* }));
        self.generate_part_seed(body.id, quote!(Self), read)
    }

    fn generate_tuple_seed(&mut self, body: &Body<'_>, path: TokenStream) -> TokenStream {
        let len = body.fields.iter().filter(|field| !field.serde.skip_deserializing()).count();
        let mut values = Vec::new();
        let mut element_index = 0_usize;
        for field in &body.fields {
            let default = generate_default(field);
            if field.serde.skip_deserializing() {
                values.push(default.unwrap_or_default());
                continue;
            }
            let seed = self.generate_field_seed(field);
            let if_absent = default
                .unwrap_or_else(|| quote!(return __Err(__dj::create_length_error(#element_index, #len))));
            values.push(quote! {
                match __dj::serde::de::SeqAccess::next_element_seed(&mut __elements, #seed)? { __Some(__value) => __value, __None => #if_absent }
            });
            element_index += 1;
        }
        let de = self.de;
        let id = body.id;
        let container_default = bind_container_default(self.input);
        let members = body.fields.iter().map(|field| &field.member);
        let items = quote! {
            const LEN: usize = #len;

            fn read<__A: __dj::serde::de::SeqAccess<#de>>(mut __elements: __A) -> __Result<Self, __A::Error> {
                #container_default
                __Ok(#path { #(#members: #values),* })
            }
        };
        self.add_helper_impl(quote!(__dj::ReadTuple<#de, #id>), items);
        quote!(__dj::TupleSeed::<Self, #id>(__Phantom))
    }

    fn generate_record_seed(
        &mut self,
        body: &Body<'_>,
        path: TokenStream,
        tag: Option<EntityTag>,
    ) -> TokenStream {
        let mut record = RecordCode::default();
        for field in &body.fields {
            self.add_field(&mut record, field);
        }
        let tag = match tag {
            Some(tag) => {
                let name = LitStr::new(&tag.name, Span::call_site());
                let tag = generate_entity_tag(&tag);
                record.add_handler(&name, quote!(__dj::check_tag(__map, #tag)?));
                Some(quote!(__Some(#tag)))
            }
            None => self.add_flattened_tag_check(&mut record, body),
        };
        let tag_constant = tag.map(|tag| quote!(const TAG: ::core::option::Option<__dj::EntityTag> = #tag;));
        for (key_index, key) in body.keys.iter_computed_keys() {
            let name = &key.name;
            let mut positions = body.fields.iter().filter_map(|field| field.codec.key_position);
            if positions.any(|position| position.key_index == key_index) {
                let slot = get_key_binding(key_index);
                record.declarations.extend(quote!(let mut #slot = __None;));
                record.add_handler(
                    name,
                    quote!(__dj::read_field(&mut #slot, __map, __Phantom::<__dynojson::Value>, #name)?),
                );
            } else {
                record.skip_attribute(name);
            }
        }

        let known_names = record.generate_name_slice();
        let denies_unknown = self.input.serde.deny_unknown_fields();
        if denies_unknown && record.unknown_handler.is_none() {
            record.unknown_handler = Some(quote!(__dj::reject_unknown_field(__map, &__name, #known_names)?));
        }
        let has_flatten = body.fields.iter().any(|field| field.serde.flatten());
        if has_flatten {
            record.declarations.extend(
                quote!(let mut __unknown = <__dj::UnknownEntries as ::core::default::Default>::default();),
            );
        }
        let reject_remaining = (has_flatten && denies_unknown)
            .then(|| quote!(__unknown.reject_remaining::<__A::Error>(#known_names)?;));
        let all_names =
            if body.has_dynamic_attributes() { quote!(__None) } else { quote!(__Some(#known_names)) };

        let de = self.de;
        let id = body.id;
        let expecting = self.format_expecting();
        let container_default = bind_container_default(self.input);
        let entry_loop = record.generate_entry_loop();
        let RecordCode { declarations, values, .. } = record;
        let members = body.fields.iter().map(|field| &field.member);
        let items = quote! {
            const EXPECTING: &'static str = #expecting;
            const NAMES: ::core::option::Option<&'static [&'static str]> = #all_names;
            #tag_constant

            #[inline]
            fn read<__A: __dj::serde::de::MapAccess<#de>>(__map: &mut __A) -> __Result<Self, __A::Error> {
                #declarations #entry_loop #container_default
                let __value = #path { #(#members: #values),* };
                #reject_remaining
                __Ok(__value)
            }
        };
        self.add_helper_impl(quote!(__dj::ReadRecord<#de, #id>), items);
        quote!(__dj::RecordSeed::<Self, #id>(__Phantom))
    }

    /// Makes `record` check the tag of a flattened struct, which would otherwise be read after its own fields.
    /// Returns a constant expression for the optional tag.
    fn add_flattened_tag_check(&self, record: &mut RecordCode, body: &Body<'_>) -> Option<TokenStream> {
        let shapes = ShapeGenerator::deep(self.input);
        let tag = body
            .fields
            .iter()
            .filter(|field| {
                field.serde.flatten() && !field.serde.skip_deserializing() && field.codec.is_plain()
            })
            .map(|field| shapes.generate_type_shape(field.ty))
            .map(|shape| quote!(__dj::find_flattened_tag(#shape)))
            .reduce(|first, second| quote!(match #first { __None => #second, __tag => __tag }))?;
        let de = self.de;
        let id = body.id;
        let fallback = record.unknown_handler.take();
        record.unknown_handler = Some(quote! {
            match <Self as __dj::ReadRecord<#de, #id>>::TAG {
                __Some(__tag) if __tag.name == __name => __dj::check_tag(__map, __tag)?,
                _ => #fallback,
            }
        });
        Some(tag)
    }

    fn add_field(&mut self, record: &mut RecordCode, field: &Field<'_>) {
        let ty = field.ty;
        if field.serde.skip_deserializing() {
            // The attribute is written, so it must not be treated as unknown.
            if field.has_attribute_name() && !field.is_skipped() {
                for name in &field.names.accepted {
                    record.skip_attribute(name);
                }
            }
            record.values.extend(generate_default(field));
        } else if field.dyno.rest.is_some() {
            let slot = get_binding(field);
            record.declarations.extend(quote!(let mut #slot = __dynojson::Item::new();));
            record.unknown_handler = Some(quote!(__dj::read_into_rest(&mut #slot, __map, __name)?));
            record.values.push(quote!(<#ty as __dj::Rest>::from_item(#slot)));
        } else if field.serde.flatten() {
            let seed = self.generate_field_seed(field);
            let shape = ShapeGenerator::deep(self.input).generate_type_shape(ty);
            let none = quote!(__dj::Optional::<#ty>::NONE.or_else(|| __dj::deserialize_absent_field::<_, __A::Error>(#seed, "").ok()));
            record.unknown_handler = Some(quote!(__unknown.buffer_entry(__map, __name)?));
            record
                .values
                .push(quote!(__unknown.read_flattened::<_, __A::Error>(#seed, #none, const { #shape })?));
        } else {
            self.add_named_field(record, field);
        }
    }

    fn add_named_field(&mut self, record: &mut RecordCode, field: &Field<'_>) {
        let slot = get_binding(field);
        let seed = self.generate_field_seed(field);
        let optional_value = if let [name] = &field.names.accepted[..] {
            record.declarations.extend(quote!(let mut #slot = __None;));
            record.add_handler(name, quote!(__dj::read_field(&mut #slot, __map, #seed, #name)?));
            quote!(#slot)
        } else {
            record.declarations.extend(quote!(let mut #slot = __dj::AliasedFieldSlot::EMPTY;));
            for (rank, name) in field.names.accepted.iter().enumerate() {
                record.add_handler(name, quote!(#slot.read_value(__map, #seed, #name, #rank)?));
            }
            quote!(#slot.into_value()?)
        };
        let mut if_absent = generate_absent_value(field, &seed, &quote!(__A::Error), &quote!(?));
        if let (Some(position), Some(key_only)) = (field.codec.key_position, generate_key_only(field)) {
            let (key, decoder) = (get_key_binding(position.key_index), generate_decoder(field));
            if_absent = quote!(match &#key {
                __Some(__key) => __dj::read_from_key::<_, __A::Error>(#key_only, __key, #decoder)?,
                __None => #if_absent,
            });
        }
        record
            .values
            .push(quote!(match #optional_value { __Some(__value) => __value, __None => #if_absent }));
    }

    /// Returns a seed for the field's type, in any form that the field accepts.
    pub fn generate_field_seed(&mut self, field: &Field<'_>) -> TokenStream {
        let Field { ty, codec, .. } = field;
        let seed = match (&codec.current, &codec.legacy[..]) {
            _ if codec.compress.is_some() => {
                self.generate_part_seed(field.id, quote!(#ty), decode_any_form(field))
            }
            (Form::Builtin(Spanned { value: builtin, span }), []) => {
                let encoding = builtin.to_ident();
                quote_spanned!(*span=> __dj::create_decode_seed::<__dj::#encoding, #ty, _>())
            }
            (Form::Serde { deserialize: None, .. }, []) => quote!(__Phantom::<#ty>),
            _ => self.generate_part_seed(field.id, quote!(#ty), decode_any_form(field)),
        };
        // Only an attribute stores an empty set as `NULL`.
        let is_attribute = matches!(field.member, syn::Member::Named(_)) && !field.serde.transparent();
        if is_attribute && codec.reads_set() {
            quote!((__dj::SetSeed { inner: #seed, none: __dj::Optional::<#ty>::NONE }))
        } else {
            seed
        }
    }
}

/// Returns the name of the variable for the stored value of the key attribute at `key_index`.
fn get_key_binding(key_index: usize) -> syn::Ident {
    quote::format_ident!("__key{key_index}")
}

/// Returns code that evaluates to the value of `field` when its attribute is absent.
///
/// A step that can fail has the error type `error`, and is followed by `unwrap`, such as `?`.
pub fn generate_absent_value(
    field: &Field<'_>,
    seed: &TokenStream,
    error: &TokenStream,
    unwrap: &TokenStream,
) -> TokenStream {
    let Field { ty, codec, .. } = field;
    let name = field.names.stored();
    match generate_default(field) {
        _ if matches!(codec.absence, Absence::Error) => {
            quote!(__dj::resolve_absent_field::<_, #error>(__None, #name) #unwrap)
        }
        // An omitted set is empty, regardless of the default of its type.
        _ if codec.set.is_some() && codec.omits_empty => quote!(#seed.read_empty::<#error>() #unwrap),
        Some(default) => default,
        None if codec.reads_set() => quote!(#seed.read_empty::<#error>() #unwrap),
        None if codec.is_plain() => quote!(__dj::deserialize_absent_field::<_, #error>(#seed, #name) #unwrap),
        None => quote!(__dj::resolve_absent_field::<_, #error>(__dj::Optional::<#ty>::NONE, #name) #unwrap),
    }
}

/// The code fragments of `ReadRecord::read`, which reads the entries of `__map`.
#[derive(Default)]
struct RecordCode {
    /// The declarations of the variables that store values until the end of the map.
    declarations: TokenStream,
    /// The known attribute names.
    names: Vec<LitStr>,
    /// For each element of `names`, the expression that reads its value.
    handlers: Vec<TokenStream>,
    /// The expression that reads the value of any other `__name`. If it is `None`, the value is skipped.
    unknown_handler: Option<TokenStream>,
    /// For each field, the expression for its value after the end of the map.
    values: Vec<TokenStream>,
}

impl RecordCode {
    fn add_handler(&mut self, name: &LitStr, handler: TokenStream) {
        self.names.push(name.clone());
        self.handlers.push(handler);
    }

    fn skip_attribute(&mut self, name: &LitStr) {
        self.add_handler(name, quote!(__dj::skip_value(__map)?));
    }

    fn generate_name_slice(&self) -> TokenStream {
        let names = &self.names;
        quote!(&[#(#names),*])
    }

    fn generate_entry_loop(&self) -> TokenStream {
        let RecordCode { names, handlers, .. } = self;
        if let Some(unknown_handler) = &self.unknown_handler {
            return quote! {
                while let __Some(__name) = __dj::read_next_name(__map)? {
                    match &*__name { #(#names => #handlers,)* _ => #unknown_handler }
                }
            };
        }
        // Unknown names are not needed, so the deserializer can return an index without copying the name.
        let known_names = self.generate_name_slice();
        let indices: Vec<usize> = (0..names.len()).collect();
        quote! {
            let __lookup = |__name: &str| match __name { #(#names => #indices,)* _ => usize::MAX };
            while let __Some(__index) = __dj::serde::de::MapAccess::next_key_seed(__map, __dj::FieldIndexSeed(#known_names, __lookup))? {
                match __index.0 { #(#indices => #handlers,)* _ => __dj::skip_value(__map)? }
            }
        }
    }
}

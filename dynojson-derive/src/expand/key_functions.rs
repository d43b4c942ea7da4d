//! Generates `key`, `parse_key`, `partition`, the query function of each index, and the impl of `Keyed`.

use heck::AsSnakeCase;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;

use super::codec::{generate_decoder, get_binding};
use super::generics::generate_self_type;
use super::keys::{encode_key_field, generate_key_encoder};
use super::shape::get_keys_ident;
use crate::ast::keys::{KeyAttribute, KeySchema};
use crate::ast::{Body, Field, Input, Variant};

/// Returns the impls, or `None` if the type has no key functions.
pub fn generate_key_functions(input: &Input<'_>) -> Option<TokenStream> {
    if !input.is_serializable() {
        return None;
    }
    let generators: Vec<_> =
        input.bodies().map(|(variant, body)| KeyFunctionGenerator { input, variant, body }).collect();
    let functions: TokenStream = generators
        .iter()
        .filter(|generator| generator.has_owned_key_fields())
        .map(KeyFunctionGenerator::generate_functions)
        .collect();
    if functions.is_empty() {
        return None;
    }
    let self_type = generate_self_type(input);
    let (parameters, _, where_clause) = input.original.generics.split_for_impl();
    // An enum implements `Keyed` only if every variant has a primary key.
    let arms: Option<TokenStream> =
        generators.iter().map(KeyFunctionGenerator::generate_to_key_arm).collect();
    let keyed_impl = arms.map(|arms| {
        quote! {
            #[automatically_derived]
            impl #parameters __dynojson::expr::Keyed for #self_type #where_clause {
                fn to_key(&self) -> __dynojson::Result<__dynojson::expr::Key<Self>> { match self { #arms } }
            }
        }
    });
    Some(quote!(#keyed_impl impl #parameters #self_type #where_clause { #functions }))
}

/// Generates the key functions of the struct or of one variant.
struct KeyFunctionGenerator<'a> {
    input: &'a Input<'a>,
    variant: Option<&'a Variant<'a>>,
    body: &'a Body<'a>,
}

impl<'a> KeyFunctionGenerator<'a> {
    /// Whether the types of all key fields can be named and deserialized with no lifetime in scope.
    fn has_owned_key_fields(&self) -> bool {
        let keys = self.body.keys.attributes.iter();
        !keys.flat_map(|key| self.body.select_fields(&key.field_indices)).any(Field::has_lifetime)
    }

    /// Returns the fields of the primary key, without duplicates.
    fn list_primary_key_fields(&self) -> Vec<&'a Field<'a>> {
        self.list_distinct_fields(self.body.keys.attributes.iter().filter(|key| key.is_primary))
    }

    /// Returns the fields of `keys`, without duplicates.
    fn list_distinct_fields(&self, keys: impl Iterator<Item = &'a KeyAttribute>) -> Vec<&'a Field<'a>> {
        let mut indices = Vec::new();
        for &index in keys.flat_map(|key| &key.field_indices) {
            if !indices.contains(&index) {
                indices.push(index);
            }
        }
        self.body.select_fields(&indices)
    }

    /// Returns the prefix of the function names: `order_` for a variant `Order`, and empty for a struct.
    fn get_prefix(&self) -> String {
        match self.variant {
            Some(variant) => format!("{}_", AsSnakeCase(variant.ident.unraw().to_string())),
            None => String::new(),
        }
    }

    fn create_function_ident(&self, name: &str, span: Span) -> Ident {
        Ident::new_raw(&format!("{}{name}", self.get_prefix()), span)
    }

    /// Returns an expression for the `Entity` of the struct or variant.
    fn generate_entity(&self) -> TokenStream {
        let ident = self.variant.map(|variant| variant.ident.to_string()).unwrap_or_default();
        quote!(<Self as __dj::Described>::SCHEMA.get_entity(#ident))
    }

    /// Returns an array of the stored values of the parameters that `generate_parameters` declares.
    fn encode_parameters(&self, fields: &[&Field<'_>]) -> TokenStream {
        let values = fields.iter().map(|field| {
            let name = &field.member;
            encode_key_field(self.input, field, quote!(&__dynojson::expr::IntoField::into_field(#name)))
        });
        quote!([#(#values),*])
    }

    fn generate_functions(&self) -> TokenStream {
        let mut functions = TokenStream::new();
        if let Some(primary_key) = &self.body.keys.primary {
            functions.extend(self.generate_key_function());
            if self.input.is_deserializable() {
                functions.extend(self.generate_parse_function());
            }
            let ident = self.create_function_ident("partition", Span::call_site());
            functions.extend(self.generate_query_function(ident, None, primary_key));
        }
        for (position, index) in self.body.keys.indexes.iter().enumerate() {
            let ident = self.create_function_ident(&index.ident.unraw().to_string(), index.ident.span());
            functions.extend(self.generate_query_function(ident, Some(position), &index.keys));
        }
        functions
    }

    fn generate_key_function(&self) -> TokenStream {
        let visibility = &self.input.original.vis;
        let ident = self.create_function_ident("key", Span::call_site());
        let fields = self.list_primary_key_fields();
        let parameters = generate_parameters(&fields);
        let values = self.encode_parameters(&fields);
        let entity = self.generate_entity();
        quote! {
            /// Builds the primary key from these fields.
            #visibility fn #ident(#parameters) -> __dynojson::Result<__dynojson::expr::Key<Self>> {
                __dynojson::expr::Key::of_parts(#entity, #values)
            }
        }
    }

    fn generate_parse_function(&self) -> TokenStream {
        let visibility = &self.input.original.vis;
        let ident = format_ident!("parse_{}key", self.get_prefix());
        let fields = self.list_primary_key_fields();
        let types = fields.iter().map(|field| field.ty);
        let decoders = fields.iter().map(|field| generate_decoder(field));
        let entity = self.generate_entity();
        quote! {
            /// Parses the fields of the primary key from `item`, which is a complete item or only its key.
            #visibility fn #ident(item: &__dynojson::Item) -> __dynojson::Result<(#(#types),*)> {
                let mut __inputs = __dj::parse_key_inputs(#entity, item)?;
                __Ok((#(__inputs.read_next(#decoders)?),*))
            }
        }
    }

    /// Returns a function that selects a partition of the index at `index_position`, or of the table if that
    /// is `None`.
    fn generate_query_function(
        &self,
        ident: Ident,
        index_position: Option<usize>,
        KeySchema { partition, sort }: &KeySchema,
    ) -> TokenStream {
        let visibility = &self.input.original.vis;
        let attributes = &self.body.keys.attributes;
        let partition_fields = self.list_distinct_fields(partition.iter().map(|&index| &attributes[index]));
        let parameters = generate_parameters(&partition_fields);
        let values = self.encode_parameters(&partition_fields);

        // The encoders of the sort key's fields form a type-level list, `(first, (second, ()))`.
        let sort_field_indices: Vec<_> =
            sort.iter().flat_map(|&index| &attributes[index].field_indices).copied().collect();
        let mut encoder_types = quote!(());
        let mut encoders = quote!(());
        for field in self.body.select_fields(&sort_field_indices).into_iter().rev() {
            let ty = field.ty;
            let encoder = generate_key_encoder(self.input, field);
            encoder_types = quote!((__dj::Encode<#ty>, #encoder_types));
            encoders = quote!((#encoder as __dj::Encode<#ty>, #encoders));
        }

        let entity = self.generate_entity();
        let keys = get_keys_ident(self.body);
        let index =
            index_position.map_or(quote!(__None), |position| quote!(__Some(&#keys.indexes[#position])));
        quote! {
            /// Returns a key condition for the items of this type in the partition that these fields identify.
            #visibility fn #ident(#parameters) -> __dynojson::expr::KeyCondition<Self, #encoder_types> {
                __dynojson::expr::KeyCondition::of_parts(#entity, #keys, #index, #values, #encoders)
            }
        }
    }

    /// Returns the match arm of `Keyed::to_key`, or `None` if there is no primary key or the struct is packed.
    fn generate_to_key_arm(&self) -> Option<TokenStream> {
        if self.body.keys.primary.is_none() || self.input.serde.is_packed() {
            return None;
        }
        let path = match self.variant {
            Some(Variant { ident, .. }) => quote!(Self::#ident),
            None => quote!(Self),
        };
        let entity = self.generate_entity();
        let fields = self.list_primary_key_fields();
        let members = fields.iter().map(|field| &field.member);
        let bindings = fields.iter().map(|field| get_binding(field));
        let values = fields.iter().map(|field| encode_key_field(self.input, field, get_binding(field)));
        Some(
            quote!(#path { #(#members: #bindings,)* .. } => __dynojson::expr::Key::of_parts(#entity, [#(#values),*]),),
        )
    }
}

/// Returns a parameter list with one parameter for each of `fields`.
fn generate_parameters(fields: &[&Field<'_>]) -> TokenStream {
    let names = fields.iter().map(|field| &field.member);
    let types = fields.iter().map(|field| field.ty);
    quote!(#(#names: impl __dynojson::expr::IntoField<#types>),*)
}

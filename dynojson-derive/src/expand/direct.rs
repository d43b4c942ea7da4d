//! Generates the direct reader of a type. The library's module `de::direct` describes its protocol.
//!
//! The code reads only what it can decide exactly as the general deserializer would. For anything else
//! it calls that deserializer on the value, or returns `None`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use serde_derive_internals::ast::Style;
use serde_derive_internals::attr::Identifier;

use super::codec::{bind_container_default, generate_default, get_binding};
use super::name_match::{NamePattern, generate_name_match, needs_escape};
use super::read_struct::{SeedGenerator, generate_absent_value};
use crate::ast::codec::Form;
use crate::ast::types::contains_lifetime_token;
use crate::ast::{Body, Data, EntityTag, Field, Tagging, Variant};

/// Returns the items of the type's `Direct` impl. With none, the trait calls the general deserializer.
pub fn generate_direct_items(seeds: &mut SeedGenerator<'_>) -> Option<TokenStream> {
    let input = seeds.input;
    if input.is_read_by_conversion()
        || input.serde.is_packed()
        || !matches!(input.serde.identifier(), Identifier::No)
    {
        return None;
    }
    let mut record_names = None;
    let read = match &input.data {
        Data::Struct(body) if body.is_record() => {
            let skips_attribute = body.named_fields().any(|field| field.serde.skip_deserializing());
            if !body.has_dynamic_attributes() && !skips_attribute && !input.serde.deny_unknown_fields() {
                let names = body.named_fields().flat_map(|field| &field.names.accepted);
                record_names = Some(quote! {
                    const RECORD_NAMES: ::core::option::Option<&'static [&'static str]> = __Some(&[#(#names),*]);
                });
            }
            generate_record_read(
                seeds,
                body,
                &quote!(Self),
                input.get_entity_tag(None, body),
                &Position::at_start(),
            )?
        }
        Data::Struct(body) => generate_wrapper_read(body, &quote!(Self), &Position::at_start())?,
        Data::Enum(variants) => generate_enum_read(seeds, variants)?,
    };
    let de = seeds.de;
    let is_bounded_by_input =
        seeds.header.bounds.iter().any(|bound| contains_lifetime_token(bound.to_token_stream()));
    let can_borrow =
        !input.original.generics.params.is_empty() || de.ident == "static" || is_bounded_by_input;
    let read_temporary_text = (!can_borrow).then(|| {
        quote! {
            const IS_OWNED: bool = true;

            fn read_temporary_text<const __REUSE: bool>(__slot: &mut __dj::Slot<'_, Self>, __text: &str) -> ::core::option::Option<usize> {
                __dj::read_top_level_item::<Self, __REUSE>(__slot, __text)
            }
        }
    });
    Some(quote! {
        #record_names
        #read_temporary_text

        #[inline]
        fn read<const __REUSE: bool>(
            __slot: &mut __dj::Slot<'_, Self>, __reader: &mut __dj::DirectReader<#de>, __start: usize, __depth: usize,
        ) -> ::core::option::Option<usize> {
            #read
        }
    })
}

/// The expressions for the offset and the depth of the text that contains a body's fields.
struct Position {
    offset: TokenStream,
    depth: TokenStream,
}

impl Position {
    /// The position of the whole value.
    fn at_start() -> Position {
        Position { offset: quote!(__start), depth: quote!(__depth) }
    }
}

/// Returns code that reads the whole value with the general deserializer.
fn generate_general_read() -> TokenStream {
    quote!(__reader.read_general::<__REUSE, _>(__slot, __Phantom, __start, __depth))
}

/// Whether the field's value is read by its type's own `Deserialize`, as opposed to an adapter or encoding.
fn has_own_deserializer(field: &Field<'_>) -> bool {
    matches!(field.codec.current, Form::Serde { deserialize: None, .. })
        && field.codec.legacy.is_empty()
        && field.codec.compress.is_none()
}

fn is_plain(field: &Field<'_>) -> bool {
    has_own_deserializer(field) && !field.codec.reads_set() && !field.serde.skip_deserializing()
}

/// Returns the statements that create a slot for each field, and that store the value named `path`.
fn generate_slots(body: &Body<'_>, path: &TokenStream) -> (TokenStream, TokenStream) {
    if body.fields.is_empty() {
        return (quote!(), quote!(__slot.set::<__REUSE>(#path {});));
    }
    let members: Vec<_> = body.fields.iter().map(|field| &field.member).collect();
    let slots: Vec<_> = body.fields.iter().map(get_binding).collect();
    let absent_values = slots.iter().map(|_| quote!(__None));
    let declare = quote! {
        let (#(#slots,)*) = match __slot.get_existing::<__REUSE>() {
            __Some(#path { #(#members: #slots),* }) => (#(__Some(#slots),)*),
            _ if __REUSE => return __dj::read_replacement(__slot, __reader, __start, __depth),
            _ => (#(#absent_values,)*),
        };
        #(let mut #slots = __dj::Slot::new(#slots);)*
    };
    let store = quote! {
        if let (#(__Some(#slots),)*) = (#(#slots.into_new(),)*) {
            __slot.set::<__REUSE>(#path { #(#members: #slots),* });
        }
    };
    (declare, store)
}

/// Returns code that reads a newtype, or a variant that is stored as its only field.
fn generate_wrapper_read(body: &Body<'_>, path: &TokenStream, position: &Position) -> Option<TokenStream> {
    let field = body.get_wrapped_field().filter(|field| body.fields.len() == 1 && is_plain(field))?;
    let (declare_slots, store_value) = generate_slots(body, path);
    let slot = get_binding(field);
    let ty = field.ty;
    let Position { offset, depth } = position;
    Some(quote! {
        #declare_slots
        let __end = __dj::Dispatch::<#ty>::read::<__REUSE>(&mut #slot, __reader, #offset, #depth)?;
        #store_value
        __Some(__end)
    })
}

fn generate_enum_read(seeds: &mut SeedGenerator<'_>, variants: &[Variant<'_>]) -> Option<TokenStream> {
    let input = seeds.input;
    if variants.iter().any(|variant| input.is_untagged(variant)) {
        return None;
    }
    let general_read = generate_general_read();
    let readable = variants
        .iter()
        .filter(|variant| !variant.serde.skip_deserializing() && variant.serde.deserialize_with().is_none());
    let tagging = input.get_tagging(variants.first()?);
    if matches!(tagging, Tagging::External)
        && let Some(read) = generate_name_only_read(readable.clone())
    {
        return Some(read);
    }
    let mut arms = TokenStream::new();
    let mut content_arms = TokenStream::new();
    for variant in readable {
        let ident = &variant.ident;
        let names = &variant.names.accepted;
        let read = match tagging {
            Tagging::External if matches!(variant.body.style, Style::Unit) => {
                Some(quote!(__slot.set::<__REUSE>(Self::#ident); __Some(__end)))
            }
            Tagging::External => {
                let read = generate_content_read(seeds, variant);
                content_arms.extend(read.map(|read| quote!(__Some((#(#names)|*, __content)) => #read,)));
                None
            }
            Tagging::Internal { tag } => generate_tagged_variant_read(seeds, variant, tag),
            _ => None,
        };
        arms.extend(read.map(|read| quote!(__Some((#(#names)|*, __end)) => { #read })));
    }
    let fallback_read = match content_arms.is_empty() {
        true if arms.is_empty() => return None,
        true => general_read,
        false => quote!(match __reader.open_variant(__start, __depth) { #content_arms _ => #general_read }),
    };
    let variant_name = match tagging {
        _ if arms.is_empty() => return Some(fallback_read),
        Tagging::Internal { tag } => {
            NamePattern::new(tag, 0)?;
            quote!(__reader.find_tag(__start, __depth, #tag).zip(__Some(())))
        }
        _ => quote!(__reader.match_string(__start)),
    };
    Some(quote!(match #variant_name { #arms _ => #fallback_read }))
}

/// Returns code that reads the content of an externally tagged `variant` at `__content`, and closes its map.
fn generate_content_read(seeds: &mut SeedGenerator<'_>, variant: &Variant<'_>) -> Option<TokenStream> {
    let Variant { ident, body, .. } = variant;
    let path = quote!(Self::#ident);
    let position = Position { offset: quote!(__content), depth: quote!(__depth + 1) };
    let read = match body.is_record() {
        true => generate_record_read(seeds, body, &path, None, &position)?,
        false => generate_wrapper_read(body, &path, &position)?,
    };
    Some(quote!({ let __end = { #read }; __reader.close_map(__end?, __depth) }))
}

/// Returns code that reads one of a few unit variants with no branch on which it is.
fn generate_name_only_read<'a>(variants: impl Iterator<Item = &'a Variant<'a>>) -> Option<TokenStream> {
    const MAX_NAME_COUNT: usize = 8;

    let mut names = Vec::new();
    let mut idents = Vec::new();
    for variant in variants {
        for name in &variant.names.accepted {
            if !matches!(variant.body.style, Style::Unit) || needs_escape(&name.value()) {
                return None;
            }
            names.push(name);
            idents.push(&variant.ident);
        }
    }
    let first_ident = idents.first().filter(|_| names.len() <= MAX_NAME_COUNT)?;
    let general_read = generate_general_read();
    Some(quote! {
        let __matcher = __dj::VariantMatcher::new(__reader, __start, Self::#first_ident);
        let __Some((__variant, __len)) = __matcher #(.compare_name(#names, Self::#idents))*.into_match() else { return #general_read };
        __slot.set::<__REUSE>(__variant);
        __Some(__start + __len)
    })
}

fn generate_tagged_variant_read(
    seeds: &mut SeedGenerator<'_>,
    variant: &Variant<'_>,
    tag: &str,
) -> Option<TokenStream> {
    let Variant { ident, body, .. } = variant;
    let path = quote!(Self::#ident);
    let Some(field) = body.get_wrapped_field() else {
        let tag = seeds.input.get_entity_tag(Some(variant), body);
        return generate_record_read(seeds, body, &path, tag, &Position::at_start());
    };
    let read = generate_wrapper_read(body, &path, &Position::at_start())?;
    let general_read = generate_general_read();
    let ty = field.ty;
    Some(quote! {
        if !__dj::ignores_tag(__dj::Dispatch::<#ty>::RECORD_NAMES, #tag) { return #general_read; }
        #read
    })
}

/// The code fragments that read the attributes of one map.
#[derive(Default)]
struct AttributeCode {
    patterns: Vec<NamePattern>,
    /// For each attribute, an expression that reads the value at `__offset` and returns the offset after it.
    handlers: Vec<TokenStream>,
}

impl AttributeCode {
    /// Adds an attribute with any of `names`, and returns its index.
    fn add(&mut self, names: impl IntoIterator<Item = String>, handler: TokenStream) -> Option<usize> {
        let index = self.handlers.len();
        for name in names {
            self.patterns.push(NamePattern::new(&name, index)?);
        }
        self.handlers.push(handler);
        Some(index)
    }
}

/// Returns code that reads a struct or variant from a map, in which any `tag` must have an accepted value.
fn generate_record_read(
    seeds: &mut SeedGenerator<'_>,
    body: &Body<'_>,
    path: &TokenStream,
    tag: Option<EntityTag>,
    position: &Position,
) -> Option<TokenStream> {
    if body.fields.iter().any(|field| field.codec.key_only.is_some()) {
        return None;
    }
    let mut attributes = AttributeCode::default();
    let mut complete_fields = TokenStream::new();
    let mut flattened = Vec::new();
    for field in &body.fields {
        let slot = get_binding(field);
        let names = field.names.accepted.iter().map(syn::LitStr::value);
        if field.serde.skip_deserializing() {
            if field.has_attribute_name() && !field.is_skipped() {
                attributes.add(names, quote!(__reader.skip_value(__offset, __map_depth + 1)))?;
            }
            let default = generate_default(field)?;
            complete_fields.extend(quote!(#slot.set::<__REUSE>(#default);));
        } else if field.has_attribute_name() {
            let seed = seeds.generate_field_seed(field);
            let index = attributes.add(names, generate_field_read(field, &seed))?;
            let absent_value =
                generate_absent_value(field, &seed, &quote!(__dynojson::Error), &quote!(.ok()?));
            complete_fields
                .extend(quote!(if !__record.is_present(#index) { #slot.set::<__REUSE>(#absent_value); }));
        } else if field.serde.flatten() && is_plain(field) {
            flattened.push(field);
        } else {
            return None;
        }
    }
    if let Some(EntityTag { name, values }) = tag {
        attributes.add([name], quote!(__reader.match_tag(__offset, &[#(#values),*])))?;
    }
    for (_, key) in body.keys.iter_computed_keys() {
        attributes.add([key.name.value()], quote!(__reader.skip_key(__offset)))?;
    }

    let read_unknown = (!seeds.input.serde.deny_unknown_fields() || !flattened.is_empty())
        .then(|| quote!(usize::MAX => __record.skip_unknown(__reader, __offset, __map_depth),));
    let (check_flattened, read_flattened) = generate_flattened_reads(&flattened, position);
    let (declare_slots, store_value) = generate_slots(body, path);
    let container_default = bind_container_default(seeds.input);
    let AttributeCode { patterns, handlers } = attributes;
    let name_match = generate_name_match(&Vec::from_iter(&patterns));
    let indices = 0..handlers.len();
    let word_count = handlers.len().div_ceil(64);
    let Position { offset, depth } = position;
    Some(quote! {
        #check_flattened
        let __map_depth = #depth;
        let mut __offset = __reader.open_map(#offset, __map_depth)?;
        let mut __record = __dj::Record::<#word_count>::EMPTY;
        #declare_slots
        let mut __name = __reader.get_window(__offset);
        if __name[1] == b'}' {
            __offset += 1;
        } else {
            loop {
                let (__index, __len) = #name_match;
                __offset += 1 + __len;
                __offset = match __index {
                    #(#indices if __record.mark_present(#indices) => #handlers,)*
                    #read_unknown
                    _ => __None,
                }?;
                __name = __reader.get_window(__offset);
                if __name[0] != b',' { break; }
            }
        }
        let __end = __record.close(__reader, __offset, __map_depth)?;
        #read_flattened
        #container_default
        #complete_fields
        #store_value
        __Some(__end)
    })
}

fn generate_field_read(field: &Field<'_>, seed: &TokenStream) -> TokenStream {
    let slot = get_binding(field);
    let ty = field.ty;
    let direct_read =
        quote!(__dj::Dispatch::<#ty>::read::<__REUSE>(&mut #slot, __reader, __offset, __map_depth + 1));
    let general_read =
        quote!(__reader.read_general::<__REUSE, _>(&mut #slot, #seed, __offset, __map_depth + 1));
    if !has_own_deserializer(field) {
        general_read
    } else if field.codec.reads_set() {
        // Only the seed reads `NULL` as an empty set.
        quote!(if __reader.is_non_null(__offset) { #direct_read } else { #general_read })
    } else {
        direct_read
    }
}

/// Returns the statement that requires each flattened field to be a record, and those that read them.
///
/// Each makes its own pass over the map, and skips the attributes of the others.
fn generate_flattened_reads(fields: &[&Field<'_>], position: &Position) -> (TokenStream, TokenStream) {
    if fields.is_empty() {
        return Default::default();
    }
    let types: Vec<_> = fields.iter().map(|field| field.ty).collect();
    let slots = fields.iter().copied().map(get_binding);
    let general_read = generate_general_read();
    let check = quote!(if #(__dj::Dispatch::<#types>::RECORD_NAMES.is_none())||* { return #general_read; });
    let offset = &position.offset;
    let read = quote! {
        #(
            __dj::Dispatch::<#types>::read::<__REUSE>(&mut #slots, __reader, #offset, __map_depth)?;
            __record.claim_flattened(__reader)?;
        )*
        __record.finish_flattened(__end - #offset)?;
    };
    (check, read)
}

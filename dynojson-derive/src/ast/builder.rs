//! Builds an [`Input`] from the syntax tree, and resolves the names of its fields and variants.

use std::collections::{BTreeSet, HashSet};

use proc_macro2::{Ident, Span};
use serde_derive_internals::ast::{self as serde_ast, Style};
use serde_derive_internals::attr::{self as serde_attr, TagType};
use serde_derive_internals::name::{MultiName, Name};
use serde_derive_internals::{Ctxt, Derive};
use syn::ext::IdentExt;
use syn::{DeriveInput, LitStr};

use super::codec::{CodecContext, FieldCodec, KeyPosition};
use super::keys::Keys;
use super::{Body, Data, Field, Input, Names, Variant};
use crate::parse::keys::KeyAttrs;
use crate::parse::{FieldAttrs, NameAttrs, TypeAttrs};

/// Resolves `original`, and adds any errors to `errors`. Returns `None` for a union.
pub fn build_input<'a>(errors: &Ctxt, original: &'a DeriveInput) -> Option<Input<'a>> {
    let dyno = TypeAttrs::parse(errors, &original.attrs);
    let derive = if dyno.write_only.is_some() { Derive::Serialize } else { Derive::Deserialize };
    let private_module = Ident::new("__private", Span::call_site());
    let container = serde_ast::Container::from_ast(errors, original, derive, &private_module)?;
    let codec_context = CodecContext {
        has_default: !container.attrs.default().is_none(),
        is_migrated: dyno.migrated.is_some(),
        is_untagged: false,
        self_ident: original.generics.params.is_empty().then_some(&original.ident),
        crate_path: dyno.crate_path.as_ref(),
    };
    let is_untagged_enum = matches!(container.attrs.tag(), TagType::None);
    let mut builder = Builder { errors, type_attrs: &dyno, codec_context, is_untagged_enum, last_id: 0 };
    let data = match container.data {
        serde_ast::Data::Struct(style, fields) => Data::Struct(builder.build_body(style, fields, &dyno.keys)),
        serde_ast::Data::Enum(variants) => {
            Data::Enum(variants.into_iter().map(|variant| builder.build_variant(variant)).collect())
        }
    };
    let container_default = match container.attrs.default() {
        serde_attr::Default::None => None,
        serde_attr::Default::Default => Some(syn::parse_quote!(::core::default::Default::default)),
        serde_attr::Default::Path(path) => Some(codec_context.resolve_path(path)),
    };
    Some(Input { original, serde: container.attrs, dyno, container_default, data })
}

struct Builder<'b> {
    errors: &'b Ctxt,
    type_attrs: &'b TypeAttrs,
    codec_context: CodecContext<'b>,
    is_untagged_enum: bool,
    last_id: usize,
}

/// Which names of a field `shorten` applies to.
#[derive(Clone, Copy, PartialEq)]
enum Shortening {
    Off,
    AliasesOnly,
    All,
}

impl Builder<'_> {
    fn allocate_id(&mut self) -> usize {
        self.last_id += 1;
        self.last_id
    }

    fn build_variant<'a>(&mut self, variant: serde_ast::Variant<'a>) -> Variant<'a> {
        self.codec_context.is_untagged = self.is_untagged_enum || variant.attrs.untagged();
        let dyno = NameAttrs::parse(self.errors, &variant.original.attrs);
        let names = self.resolve_names(variant.attrs.name(), variant.attrs.aliases(), &dyno, Shortening::Off);
        let body = self.build_body(variant.style, variant.fields, &dyno.keys);
        Variant { ident: variant.ident, serde: variant.attrs, dyno, names, body }
    }

    fn build_body<'a>(
        &mut self,
        style: Style,
        fields: Vec<serde_ast::Field<'a>>,
        keys: &KeyAttrs,
    ) -> Body<'a> {
        let fields = fields.into_iter().map(|field| self.build_field(field, keys)).collect();
        let mut body = Body { style, fields, keys: Keys::default(), id: self.allocate_id() };
        match Keys::resolve(keys, &body) {
            Ok(keys) => body.keys = keys,
            Err(error) => self.errors.syn_error(error),
        }
        for key in &body.keys.attributes {
            if !key.is_primary
                && let Some(field_index) = key.get_field_index()
            {
                body.fields[field_index].codec.mark_index_key();
            }
        }
        for (key_index, key) in body.keys.iter_computed_keys().filter(|(_, key)| key.is_invertible_primary())
        {
            for (part_index, &field_index) in key.field_indices.iter().enumerate() {
                let codec = &mut body.fields[field_index].codec;
                if codec.key_only.is_some() {
                    codec.key_position.get_or_insert(KeyPosition { body_id: body.id, key_index, part_index });
                }
            }
        }
        if self.type_attrs.shorten.is_some() {
            self.add_unused_short_names(&mut body);
        }
        body
    }

    /// Makes each TTL or index key field also accept the short name that it had before it became one.
    fn add_unused_short_names(&self, body: &mut Body<'_>) {
        let field_names = body.fields.iter().flat_map(|field| &field.names.accepted);
        let all_names = field_names.chain(body.keys.iter_generated_names()).chain(&self.type_attrs.reserved);
        let mut used_names: HashSet<_> = all_names.map(LitStr::value).collect();
        for field in &mut body.fields {
            let short_name = dynojson_shorten::shorten(&field.names.serde_name);
            let is_exempt = field.codec.is_index_key || field.codec.may_be_ttl();
            if is_exempt && field.dyno.names.rename.is_none() && used_names.insert(short_name.clone()) {
                field.names.accepted.insert(1, LitStr::new(&short_name, field.names.stored().span()));
            }
        }
    }

    fn build_field<'a>(&mut self, field: serde_ast::Field<'a>, keys: &KeyAttrs) -> Field<'a> {
        let dyno = FieldAttrs::parse(self.errors, &field.original.attrs);
        let codec = FieldCodec::resolve(&field.attrs, &dyno, self.codec_context);
        let is_key = dyno.is_key()
            || field.original.ident.as_ref().is_some_and(|ident| keys.has_field(&ident.unraw().to_string()));
        let shortening = match self.type_attrs.shorten {
            None => Shortening::Off,
            // The table's configuration refers to keys and the TTL attribute by name.
            Some(_) if is_key || codec.may_be_ttl() => Shortening::AliasesOnly,
            Some(_) => Shortening::All,
        };
        let names = self.resolve_names(field.attrs.name(), field.attrs.aliases(), &dyno.names, shortening);
        Field {
            member: field.member,
            ty: field.ty,
            visibility: &field.original.vis,
            serde: field.attrs,
            dyno,
            names,
            codec,
            id: self.allocate_id(),
        }
    }

    fn resolve_names(
        &self,
        serde: &MultiName,
        serde_aliases: &BTreeSet<Name>,
        dyno: &NameAttrs,
        shortening: Shortening,
    ) -> Names {
        let to_literal = |name: &Name| LitStr::new(&name.value, name.span);
        let shorten = |name: &LitStr| LitStr::new(&dynojson_shorten::shorten(&name.value()), name.span());
        let is_read_only = self.type_attrs.read_only.is_some();
        let serde_name =
            to_literal(if is_read_only { serde.deserialize_name() } else { serde.serialize_name() });
        let stored_name = match &dyno.rename {
            Some(name) => name.clone(),
            None if shortening == Shortening::All => shorten(&serde_name),
            None => serde_name.clone(),
        };

        let mut legacy_names = dyno.aliases.clone();
        legacy_names.extend([serde_name.clone(), to_literal(serde.deserialize_name())]);
        legacy_names.extend(serde_aliases.iter().map(to_literal));
        let mut accepted = vec![stored_name];
        for name in legacy_names {
            // An alias may be the field's previous serde name, which was stored in its short form.
            if shortening != Shortening::Off && name.value() != serde_name.value() {
                accepted.push(shorten(&name));
            }
            accepted.push(name);
        }
        let mut seen = HashSet::new();
        accepted.retain(|name| seen.insert(name.value()));
        Names { serde_name: serde_name.value(), accepted }
    }
}

//! Parses `#[dyno(…)]`.

pub mod keys;
pub mod savings;
pub mod template;

use proc_macro2::Span;
use serde_derive_internals::Ctxt;
use syn::meta::ParseNestedMeta;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned as _;
use syn::{Attribute, Lit, LitInt, LitStr, Token};

use crate::parse::keys::KeyAttrs;
use crate::parse::savings::SavingAttrs;

/// A value with the span of the attribute that specified it.
#[derive(Clone, Copy)]
pub struct Spanned<T> {
    pub value: T,
    pub span: Span,
}

/// The attributes of a struct or enum. A flag is stored as its span, for error reporting.
#[derive(Default)]
pub struct TypeAttrs {
    pub shorten: Option<Span>,
    pub reserved: Vec<LitStr>,
    pub budget: Option<Spanned<usize>>,
    pub write_only: Option<Span>,
    pub read_only: Option<Span>,
    pub migrated: Option<Span>,
    pub crate_path: Option<syn::Path>,
    /// The entity that this type is a view of.
    pub view_of: Option<syn::Type>,
    pub keys: KeyAttrs,
    /// The name of every attribute on the type, in source order.
    pub attribute_names: Vec<Spanned<&'static str>>,
}

/// The attributes of a variant. Fields use `rename` and `aliases` too.
#[derive(Default)]
pub struct NameAttrs {
    pub rename: Option<LitStr>,
    pub aliases: Vec<LitStr>,
    pub keys: KeyAttrs,
}

/// The attributes of a field.
#[derive(Default)]
pub struct FieldAttrs {
    pub names: NameAttrs,
    pub set: Option<Span>,
    pub encoding: Option<Spanned<Encoding>>,
    /// The encodings that are read and not written.
    pub accepted: Vec<Spanned<Builtin>>,
    pub accepts_set: Option<Span>,
    pub savings: SavingAttrs,
    /// Those that are read and not written.
    pub accepted_savings: SavingAttrs,
    pub scale: Option<Spanned<usize>>,
    pub migrated: Option<Span>,
    pub rest: Option<Span>,
    pub null: Option<Span>,
    pub max_len: Option<Spanned<usize>>,
    pub max_items: Option<Spanned<usize>>,
    pub partition_key: Option<Span>,
    pub sort_key: Option<Span>,
    pub version: Option<Span>,
    pub keys: KeyAttrs,
    /// The name of every attribute on the field, in source order.
    pub attribute_names: Vec<Spanned<&'static str>>,
}

pub enum Encoding {
    Builtin(Builtin),
    With(syn::Path),
}

/// One of the library's encodings for a single value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Builtin {
    Binary,
    Number,
    Ttl,
    Timestamp,
    EpochMillis,
}

impl Builtin {
    /// Parses the name of the attribute, which is also the name of its `#[serde(with)]` module.
    pub fn from_name(name: &str) -> Option<Builtin> {
        match name {
            "binary" => Some(Builtin::Binary),
            "number" => Some(Builtin::Number),
            "ttl" => Some(Builtin::Ttl),
            "timestamp" => Some(Builtin::Timestamp),
            "epoch_millis" => Some(Builtin::EpochMillis),
            _ => None,
        }
    }

    /// Returns the name of the marker type, and of the `Encoding` variant, in the library.
    pub fn to_ident(self) -> syn::Ident {
        quote::format_ident!("{}", format!("{self:?}"))
    }
}

/// The largest `scale`. A DynamoDB number has at most 38 significant digits.
const MAX_SCALE: usize = 37;

const TYPE_ATTRIBUTES: &[&str] = &[
    "shorten",
    "reserved",
    "budget",
    "write_only",
    "read_only",
    "partition_key",
    "sort_key",
    "index",
    "tag",
    "migrated",
    "crate",
    "separator",
    "case",
    "view_of",
];
const VARIANT_ATTRIBUTES: &[&str] =
    &["rename", "alias", "partition_key", "sort_key", "index", "separator", "case"];
const FIELD_ATTRIBUTES: &[&str] = &[
    "rename",
    "alias",
    "set",
    "binary",
    "number",
    "ttl",
    "timestamp",
    "with",
    "rest",
    "null",
    "max_len",
    "max_items",
    "partition_key",
    "sort_key",
    "index",
    "accept",
    "scale",
    "migrated",
    "version",
    "epoch_millis",
    "compress",
    "skip_default",
    "key_only",
];
/// Each kind of item, as error messages name it, and the attributes that it accepts.
const ATTRIBUTES_BY_TARGET: [(&str, &[&str]); 3] =
    [("the type", TYPE_ATTRIBUTES), ("a field", FIELD_ATTRIBUTES), ("a variant", VARIANT_ATTRIBUTES)];

impl TypeAttrs {
    pub fn parse(errors: &Ctxt, attrs: &[Attribute]) -> Self {
        let mut parsed = TypeAttrs::default();
        parse_attributes(errors, attrs, TYPE_ATTRIBUTES, |name, meta| {
            parsed.attribute_names.push(name);
            match name.value {
                "shorten" => set_once(&mut parsed.shorten, name.span, name),
                "write_only" => set_once(&mut parsed.write_only, name.span, name),
                "read_only" => set_once(&mut parsed.read_only, name.span, name),
                "migrated" => set_once(&mut parsed.migrated, name.span, name),
                "crate" => set_once(
                    &mut parsed.crate_path,
                    parse_value::<LitStr>(name, meta, "\"path\"")?.parse()?,
                    name,
                ),
                "view_of" => set_once(&mut parsed.view_of, parse_value(name, meta, "Order")?, name),
                "partition_key" | "sort_key" | "index" | "tag" | "separator" | "case" => {
                    parsed.keys.add_declaration(name, meta)
                }
                "budget" => set_once(&mut parsed.budget, parse_budget(meta)?, name),
                "reserved" => {
                    let names;
                    syn::parenthesized!(names in meta.input);
                    parsed.reserved.extend(Punctuated::<LitStr, Token![,]>::parse_terminated(&names)?);
                    Ok(())
                }
                other => unreachable!("`{other}` is in `TYPE_ATTRIBUTES` but has no parser"),
            }
        });
        parsed
    }
}

impl NameAttrs {
    pub fn parse(errors: &Ctxt, attrs: &[Attribute]) -> Self {
        let mut parsed = NameAttrs::default();
        parse_attributes(errors, attrs, VARIANT_ATTRIBUTES, |name, meta| match name.value {
            "rename" | "alias" => parsed.add_name(name, meta),
            _ => parsed.keys.add_declaration(name, meta),
        });
        parsed
    }

    /// Parses `rename` or `alias`.
    fn add_name(&mut self, name: Spanned<&'static str>, meta: &ParseNestedMeta<'_>) -> syn::Result<()> {
        let text = parse_value(name, meta, "\"name\"")?;
        if name.value == "rename" {
            return set_once(&mut self.rename, text, name);
        }
        self.aliases.push(text);
        Ok(())
    }

    /// Returns the value of `rename`, or else of the first `alias`.
    pub fn first_name(&self) -> Option<&LitStr> {
        self.rename.as_ref().or(self.aliases.first())
    }
}

impl FieldAttrs {
    pub fn parse(errors: &Ctxt, attrs: &[Attribute]) -> Self {
        let mut parsed = FieldAttrs::default();
        parse_attributes(errors, attrs, FIELD_ATTRIBUTES, |name, meta| {
            parsed.attribute_names.push(name);
            let span = name.span;
            let parse_bound = || -> syn::Result<_> {
                let value = parse_value::<LitInt>(name, meta, "100")?.base10_parse()?;
                Ok(Spanned { value, span })
            };
            let encoding = match name.value {
                "rename" | "alias" => return parsed.names.add_name(name, meta),
                "set" => return set_once(&mut parsed.set, span, name),
                "rest" => return set_once(&mut parsed.rest, span, name),
                "null" => return set_once(&mut parsed.null, span, name),
                "partition_key" => return set_once(&mut parsed.partition_key, span, name),
                "sort_key" => return set_once(&mut parsed.sort_key, span, name),
                "version" => return set_once(&mut parsed.version, span, name),
                "index" => return parsed.keys.add_declaration(name, meta),
                "max_len" => return set_once(&mut parsed.max_len, parse_bound()?, name),
                "max_items" => return set_once(&mut parsed.max_items, parse_bound()?, name),
                "migrated" => return set_once(&mut parsed.migrated, span, name),
                "accept" => return parsed.add_accepted(meta),
                "scale" => {
                    let scale = parse_value::<LitInt>(name, meta, "2")?.base10_parse()?;
                    if scale > MAX_SCALE {
                        return Err(meta.error(format_args!("`scale` must be at most {MAX_SCALE}")));
                    }
                    return set_once(&mut parsed.scale, Spanned { value: scale, span }, name);
                }
                other if SavingAttrs::NAMES.contains(&other) => return parsed.savings.add(name, meta),
                other if let Some(builtin) = Builtin::from_name(other) => Encoding::Builtin(builtin),
                _ => Encoding::With(parse_value::<LitStr>(name, meta, "\"module\"")?.parse()?),
            };
            match parsed.encoding.replace(Spanned { value: encoding, span }) {
                None => Ok(()),
                Some(_) => Err(meta.error(
                    "a field can have only one encoding; use one of `binary`, `number`, `ttl`, `timestamp`, `epoch_millis` and `with`",
                )),
            }
        });
        parsed
    }

    fn add_accepted(&mut self, meta: &ParseNestedMeta<'_>) -> syn::Result<()> {
        const HELP: &str = "`accept` lists encodings, as in `accept(number)`; \
                            expected `set`, `binary`, `number`, `ttl`, `timestamp`, `epoch_millis`, \
                            `compress`, `skip_default` or `key_only`";
        if !meta.input.peek(syn::token::Paren) {
            return Err(meta.error(HELP));
        }
        meta.parse_nested_meta(|entry| {
            let span = entry.path.span();
            if entry.path.is_ident("set") {
                self.accepts_set = Some(span);
                return Ok(());
            }
            if let Some(value) = SavingAttrs::NAMES.into_iter().find(|name| entry.path.is_ident(name)) {
                return self.accepted_savings.add(Spanned { value, span }, &entry);
            }
            let builtin = entry.path.get_ident().and_then(|ident| Builtin::from_name(&ident.to_string()));
            self.accepted.push(Spanned { value: builtin.ok_or_else(|| entry.error(HELP))?, span });
            Ok(())
        })
    }

    /// Whether the field declares itself a key of the table or of an index.
    pub fn is_key(&self) -> bool {
        self.partition_key.is_some() || self.sort_key.is_some() || !self.keys.indexes.is_empty()
    }
}

/// Calls `parse` for each entry whose name is in `known_names`, and reports an error for any other entry.
fn parse_attributes(
    errors: &Ctxt,
    attrs: &[Attribute],
    known_names: &[&'static str],
    mut parse: impl FnMut(Spanned<&'static str>, &ParseNestedMeta<'_>) -> syn::Result<()>,
) {
    for attr in attrs.iter().filter(|attr| attr.path().is_ident("dyno")) {
        let parsed = attr.parse_nested_meta(|meta| {
            let Some(&name) = known_names.iter().find(|name| meta.path.is_ident(name)) else {
                return Err(meta.error(describe_unknown_attribute(&meta.path, known_names)));
            };
            parse(Spanned { value: name, span: meta.path.span() }, &meta)?;
            if meta.input.is_empty() || meta.input.peek(Token![,]) {
                return Ok(());
            }
            let message =
                format_args!("unexpected token after `{name}`; remove it, or insert a comma before it");
            Err(meta.input.error(message))
        });
        if let Err(error) = parsed {
            errors.syn_error(error);
        }
    }
}

/// Returns the error message for the attribute `path`, which is not in `known_names`.
fn describe_unknown_attribute(path: &syn::Path, known_names: &[&str]) -> String {
    const SERDE_ATTRIBUTES: &[&str] =
        &["rename_all", "tag", "content", "untagged", "default", "flatten", "skip", "skip_serializing_if"];
    let name = path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default();
    if let Some((target, _)) = ATTRIBUTES_BY_TARGET.iter().find(|(_, names)| names.contains(&&*name)) {
        return format!("`{name}` belongs on {target}");
    }
    if SERDE_ATTRIBUTES.contains(&&*name) {
        return format!("`{name}` is serde's attribute; move it into `#[serde(…)]`");
    }
    match known_names.iter().map(|known| (strsim::damerau_levenshtein(known, &name), known)).min() {
        Some((distance, nearest)) if distance <= name.len().div_ceil(3) => {
            format!("unknown attribute `{name}`; did you mean `{nearest}`?")
        }
        _ => format!("unknown attribute `{name}`; expected one of `{}`", known_names.join("`, `")),
    }
}

/// Stores `value` in `slot`. Returns an error if the attribute `name` has already set it.
pub fn set_once<T>(slot: &mut Option<T>, value: T, name: Spanned<&str>) -> syn::Result<()> {
    if slot.replace(value).is_some() {
        return Err(syn::Error::new(
            name.span,
            format_args!("duplicate attribute `{}`; remove one", name.value),
        ));
    }
    Ok(())
}

/// Parses the `= value` after the attribute `name`. An error shows `example` as the expected value.
fn parse_value<T: syn::parse::Parse>(
    name: Spanned<&str>,
    meta: &ParseNestedMeta<'_>,
    example: &str,
) -> syn::Result<T> {
    let create_error =
        |span| syn::Error::new(span, format_args!("expected a value, as in `{} = {example}`", name.value));
    let input = meta.value().map_err(|_| create_error(name.span))?;
    input.parse().map_err(|error| create_error(error.span()))
}

/// Parses the value of `budget` as a byte count.
fn parse_budget(meta: &ParseNestedMeta<'_>) -> syn::Result<Spanned<usize>> {
    let literal: Lit = parse_value(Spanned { value: "budget", span: meta.path.span() }, meta, "\"1 KB\"")?;
    let byte_count = match &literal {
        Lit::Int(integer) => integer.base10_parse().ok(),
        Lit::Str(text) => parse_byte_count(&text.value()),
        _ => None,
    };
    let Some(value) = byte_count else {
        let message = "`budget` must be in bytes or kilobytes, such as \"512 B\" or \"4 KB\"";
        return Err(syn::Error::new(literal.span(), message));
    };
    Ok(Spanned { value, span: literal.span() })
}

/// Parses a size such as `1.5 KB`. A kilobyte is 1,024 bytes, as in DynamoDB's capacity units.
fn parse_byte_count(text: &str) -> Option<usize> {
    let (amount, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let bytes_per_unit = match unit.to_ascii_lowercase().as_str() {
        "" | "b" | "bytes" => 1.0,
        "kb" | "kib" => 1024.0,
        _ => return None,
    };
    let amount: f64 = amount.trim().parse().ok()?;
    if amount >= 0.0 { Some((amount * bytes_per_unit) as usize) } else { None }
}

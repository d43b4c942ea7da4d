//! Parses `compress`, `skip_default` and `key_only`, each of which is valid on a field and inside `accept`.

use proc_macro2::Span;
use syn::meta::ParseNestedMeta;
use syn::punctuated::Punctuated;
use syn::{LitStr, Token};

use super::{Spanned, parse_value, set_once};

/// The attributes of a field that reduce its stored size.
#[derive(Default)]
pub struct SavingAttrs {
    /// The paths of the dictionaries.
    pub compress: Option<Spanned<Vec<LitStr>>>,
    /// The explicit default, if there is one.
    pub skip_default: Option<Spanned<Option<syn::Expr>>>,
    pub key_only: Option<Span>,
}

impl SavingAttrs {
    pub const NAMES: [&'static str; 3] = ["compress", "skip_default", "key_only"];

    /// Parses the attribute `name`, which is one of `NAMES`.
    pub fn add(&mut self, name: Spanned<&str>, meta: &ParseNestedMeta<'_>) -> syn::Result<()> {
        let span = name.span;
        match name.value {
            "compress" => {
                set_once(&mut self.compress, Spanned { value: parse_dictionaries(meta)?, span }, name)
            }
            "skip_default" => {
                let value = meta.input.peek(Token![=]).then(|| parse_value(name, meta, "3")).transpose()?;
                set_once(&mut self.skip_default, Spanned { value, span }, name)
            }
            _ => set_once(&mut self.key_only, span, name),
        }
    }

    /// Returns the name and the span of each attribute that is present.
    pub fn iter(&self) -> impl Iterator<Item = Spanned<&'static str>> {
        let spans = [
            self.compress.as_ref().map(|compress| compress.span),
            self.skip_default.as_ref().map(|default| default.span),
            self.key_only,
        ];
        Self::NAMES.into_iter().zip(spans).filter_map(|(value, span)| Some(Spanned { value, span: span? }))
    }
}

fn parse_dictionaries(meta: &ParseNestedMeta<'_>) -> syn::Result<Vec<LitStr>> {
    let mut paths = Vec::new();
    if meta.input.peek(syn::token::Paren) {
        meta.parse_nested_meta(|entry| {
            if !entry.path.is_ident("dictionaries") || !entry.input.peek(syn::token::Paren) {
                return Err(
                    entry.error("expected a list of files, as in `dictionaries(\"v2.dict\", \"v1.dict\")`")
                );
            }
            let list;
            syn::parenthesized!(list in entry.input);
            paths.extend(Punctuated::<LitStr, Token![,]>::parse_terminated(&list)?);
            Ok(())
        })?;
    }
    Ok(paths)
}

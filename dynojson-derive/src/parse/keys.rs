//! Parses `partition_key(…)`, `sort_key(…)`, `index(…)` and `tag(…)`.

use proc_macro2::{Ident, Span};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{LitChar, LitInt, LitStr, Token, parenthesized};

use crate::parse::template::{Case, TemplateOptions};
use crate::parse::{Spanned, set_once};

/// The keys that a struct or variant declares, or the indexes that a field is a key of.
#[derive(Default)]
pub struct KeyAttrs {
    pub primary: KeyPair,
    pub indexes: Vec<IndexAttr>,
    pub tag: Option<Tag>,
    /// The options of every template that does not set its own.
    pub template_options: TemplateOptions,
    /// The span of the first declaration.
    pub span: Option<Span>,
}

/// The attributes of a partition key and of a sort key. Only an index can have several of either.
#[derive(Clone, Default)]
pub struct KeyPair {
    pub partition: Vec<KeyAttr>,
    pub sort: Vec<KeyAttr>,
}

#[derive(Clone)]
pub struct IndexAttr {
    /// The name of the generated query function.
    pub ident: Ident,
    /// The index name in DynamoDB, if it differs from `ident`.
    pub name: Option<LitStr>,
    pub keys: KeyPair,
    pub projection: Option<ProjectionAttr>,
}

/// The argument of `projection`.
#[derive(Clone)]
pub enum ProjectionAttr {
    KeysOnly,
    /// The Rust names of the projected fields.
    Fields(Vec<Ident>),
}

/// The argument of `partition_key` or `sort_key`.
#[derive(Clone)]
pub enum KeyAttr {
    /// No argument: the key is the field that has the attribute.
    AnnotatedField(Span),
    /// A field, or a key that is declared elsewhere on the type.
    Named(LitStr),
    Template {
        name: LitStr,
        template: LitStr,
        options: TemplateOptions,
    },
    Function {
        name: LitStr,
        function: syn::Path,
        arguments: Vec<Ident>,
        max_len: Option<usize>,
    },
}

impl KeyAttrs {
    /// Parses the arguments of the attribute `name`.
    pub fn add_declaration(
        &mut self,
        name: Spanned<&'static str>,
        meta: &ParseNestedMeta<'_>,
    ) -> syn::Result<()> {
        self.span.get_or_insert(name.span);
        match name.value {
            "index" => {
                self.indexes.push(parse_parenthesized(name, meta.input, "by_email, partition_key(email)")?)
            }
            "tag" => {
                set_once(&mut self.tag, parse_parenthesized(name, meta.input, "type = \"order\"")?, name)?
            }
            "separator" | "case" => parse_template_option(&mut self.template_options, name, meta.input)?,
            _ => {
                let KeyList(keys) = parse_parenthesized(name, meta.input, "pk = \"ORDER#{id}\"")?;
                self.primary.set_keys(name, keys)?;
            }
        }
        Ok(())
    }

    /// Whether the field `ident` is itself one of these keys.
    pub fn has_field(&self, ident: &str) -> bool {
        let pairs = [&self.primary].into_iter().chain(self.indexes.iter().map(|index| &index.keys));
        pairs.flat_map(KeyPair::iter).any(|key| matches!(key, KeyAttr::Named(name) if name.value() == ident))
    }
}

impl KeyPair {
    pub fn iter(&self) -> impl Iterator<Item = &KeyAttr> {
        self.partition.iter().chain(&self.sort)
    }

    /// Sets the attributes for `role`, which is `partition_key` or `sort_key`.
    pub fn set_keys(&mut self, role: Spanned<&str>, keys: Vec<KeyAttr>) -> syn::Result<()> {
        let slot = if role.value == "partition_key" { &mut self.partition } else { &mut self.sort };
        if !slot.is_empty() {
            let message = format_args!(
                "duplicate attribute `{0}`; remove one, or for a multi-attribute index key, list the fields in \
                 order on the type, as in `index(name, {0}(first, second))`",
                role.value
            );
            return Err(syn::Error::new(role.span, message));
        }
        *slot = keys;
        Ok(())
    }
}

impl KeyAttr {
    pub fn span(&self) -> Span {
        match self {
            KeyAttr::AnnotatedField(span) => *span,
            KeyAttr::Named(name) | KeyAttr::Template { name, .. } | KeyAttr::Function { name, .. } => {
                name.span()
            }
        }
    }
}

fn parse_parenthesized<T: Parse>(
    name: Spanned<&str>,
    input: ParseStream<'_>,
    example: &str,
) -> syn::Result<T> {
    if !input.peek(syn::token::Paren) {
        return Err(syn::Error::new(
            name.span,
            format_args!("expected arguments, as in `{}({example})`", name.value),
        ));
    }
    let content;
    parenthesized!(content in input);
    content.parse()
}

/// Parses a DynamoDB attribute name, which is an identifier or a string literal.
fn parse_attribute_name(input: ParseStream<'_>) -> syn::Result<LitStr> {
    if input.peek(LitStr) {
        return input.parse();
    }
    Ident::parse_any(input).map(|ident| LitStr::new(&ident.unraw().to_string(), ident.span()))
}

#[derive(Clone)]
pub struct Tag {
    pub name: LitStr,
    /// The stored value, and then each alias.
    pub values: Vec<LitStr>,
}

impl Parse for Tag {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let name = parse_attribute_name(input)?;
        input.parse::<Token![=]>()?;
        let mut values = vec![input.parse()?];
        while input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty() {
            let option: Ident = input.parse()?;
            if option != "alias" {
                return Err(syn::Error::new(
                    option.span(),
                    "expected `alias = \"…\"`; a type can have only one tag",
                ));
            }
            input.parse::<Token![=]>()?;
            values.push(input.parse()?);
        }
        Ok(Tag { name, values })
    }
}

/// Parses the `= value` of the option `name`, which is `separator` or `case`.
fn parse_template_option(
    options: &mut TemplateOptions,
    name: Spanned<&str>,
    input: ParseStream<'_>,
) -> syn::Result<()> {
    input.parse::<Token![=]>()?;
    if name.value == "separator" {
        let help = "expected a character, as in `separator = '#'`";
        let separator = input.parse::<LitChar>().map_err(|error| syn::Error::new(error.span(), help))?;
        return set_once(&mut options.separator, separator.value(), name);
    }
    let literal: LitStr = input.parse()?;
    let case = match literal.value().as_str() {
        "lower" => Case::Lower,
        "upper" => Case::Upper,
        "none" => Case::Unchanged,
        _ => return Err(syn::Error::new(literal.span(), "`case` must be \"lower\", \"upper\" or \"none\"")),
    };
    set_once(&mut options.case, case, name)
}

/// The arguments of `partition_key` or `sort_key`: one or more keys, each followed by its options.
struct KeyList(Vec<KeyAttr>);

impl Parse for KeyList {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let mut keys = vec![input.parse::<KeyAttr>()?];
        while input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty() {
            let option = input.cursor().ident().filter(|_| input.peek2(Token![=])).map(|(ident, _)| ident);
            match (option, keys.last_mut()) {
                (Some(option), Some(key))
                    if ["separator", "case", "max_len"].iter().any(|name| option == name) =>
                {
                    input.parse::<Ident>()?;
                    key.parse_option(Spanned { value: &option.to_string(), span: option.span() }, input)?;
                }
                _ => keys.push(input.parse()?),
            }
        }
        Ok(KeyList(keys))
    }
}

impl KeyAttr {
    /// Parses the `= value` of the option `name`, which follows this key.
    fn parse_option(&mut self, name: Spanned<&str>, input: ParseStream<'_>) -> syn::Result<()> {
        match (self, name.value) {
            (KeyAttr::Function { max_len, .. }, "max_len") => {
                input.parse::<Token![=]>()?;
                let byte_count = input.parse::<LitInt>()?.base10_parse::<std::num::NonZeroUsize>()?;
                set_once(max_len, byte_count.get(), name)
            }
            (_, "max_len") => Err(syn::Error::new(
                name.span,
                "`max_len` bounds the result of a key function; for another key, put it on the fields",
            )),
            (KeyAttr::Template { options, .. }, _) => parse_template_option(options, name, input),
            _ => Err(syn::Error::new(
                name.span,
                format_args!("`{}` applies to a template, and this key has none; remove it", name.value),
            )),
        }
    }
}

impl Parse for ProjectionAttr {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let fields = Vec::from_iter(Punctuated::<Ident, Token![,]>::parse_terminated(input)?);
        match &fields[..] {
            [] => Err(input.error("expected `keys_only`, or the fields that the index stores")),
            [only] if only == "keys_only" => Ok(ProjectionAttr::KeysOnly),
            _ => Ok(ProjectionAttr::Fields(fields)),
        }
    }
}

impl Parse for KeyAttr {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let name = parse_attribute_name(input)?;
        if input.is_empty() || input.peek(Token![,]) {
            return Ok(KeyAttr::Named(name));
        }
        input.parse::<Token![=]>()?;
        if input.peek(LitStr) {
            return Ok(KeyAttr::Template {
                name,
                template: input.parse()?,
                options: TemplateOptions::default(),
            });
        }
        let help =
            "expected a template, such as \"ORDER#{id}\", or a function of fields, such as `shard(id)`";
        let function = match syn::Path::parse_mod_style(input) {
            Ok(function) if input.peek(syn::token::Paren) => function,
            _ => return Err(input.error(help)),
        };
        let content;
        parenthesized!(content in input);
        let arguments = Punctuated::<Ident, Token![,]>::parse_terminated(&content)?.into_iter().collect();
        Ok(KeyAttr::Function { name, function, arguments, max_len: None })
    }
}

impl Parse for IndexAttr {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let help = "expected the name of the query function first, as in `index(by_email, partition_key)`";
        let ident = match input.parse::<Ident>() {
            Ok(ident) if input.peek(Token![,]) => ident,
            _ => return Err(input.error(help)),
        };
        let mut index = IndexAttr { ident, name: None, keys: KeyPair::default(), projection: None };
        while input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty() {
            let option_ident: Ident = input.parse()?;
            let option_name = option_ident.to_string();
            let option = Spanned { value: option_name.as_str(), span: option_ident.span() };
            match option.value {
                "name" => {
                    input.parse::<Token![=]>()?;
                    set_once(&mut index.name, input.parse()?, option)?;
                }
                "partition_key" | "sort_key" if input.peek(syn::token::Paren) => {
                    let KeyList(keys) = parse_parenthesized(option, input, "email")?;
                    index.keys.set_keys(option, keys)?;
                }
                "partition_key" | "sort_key" => {
                    index.keys.set_keys(option, vec![KeyAttr::AnnotatedField(option.span)])?
                }
                "projection" => {
                    set_once(&mut index.projection, parse_parenthesized(option, input, "keys_only")?, option)?
                }
                _ => {
                    return Err(syn::Error::new(
                        option.span,
                        "expected `name`, `partition_key`, `sort_key` or `projection`",
                    ));
                }
            }
        }
        Ok(index)
    }
}

//! The keys of a struct or variant, with every name resolved.

use proc_macro2::{Ident, Span};
use syn::ext::IdentExt;
use syn::{Error, LitStr};

use super::{Body, Field};
use crate::parse::keys::{IndexAttr, KeyAttr, KeyAttrs, KeyPair, ProjectionAttr, Tag};
use crate::parse::template::{Case, Template, TemplateOptions};
use crate::parse::{Spanned, set_once};

const MAX_PARTITION_KEY_BYTES: usize = 2048;
const MAX_SORT_KEY_BYTES: usize = 1024;
const MAX_KEY_NAME_BYTES: usize = 255;
/// The maximum number of attributes in the partition key of a global index, and in its sort key.
const MAX_INDEX_KEY_ATTRIBUTES: usize = 4;

#[derive(Default)]
pub struct Keys {
    /// Every key attribute of the table and its indexes. The attributes of the primary key come first.
    pub attributes: Vec<KeyAttribute>,
    pub primary: Option<KeySchema>,
    pub indexes: Vec<Index>,
    pub tag: Option<Tag>,
    /// The `version` field, as an index into [`Body::fields`].
    pub version: Option<usize>,
}

/// The keys of the table or of an index, as indices into [`Keys::attributes`].
pub struct KeySchema {
    pub partition: Vec<usize>,
    pub sort: Vec<usize>,
}

pub struct Index {
    pub ident: Ident,
    pub name: String,
    pub keys: KeySchema,
    pub is_local: bool,
    pub projection: Projection,
}

/// What an index stores besides the keys.
pub enum Projection {
    All,
    KeysOnly,
    /// The stored names of the projected fields.
    Include(Vec<LitStr>),
}

pub struct KeyAttribute {
    pub name: LitStr,
    /// The span of the declaration.
    pub span: Span,
    pub is_primary: bool,
    pub max_bytes: usize,
    /// The fields that the value is computed from, as indices into [`Body::fields`].
    pub field_indices: Vec<usize>,
    pub source: KeySource,
}

/// How the value of a key attribute is obtained from its fields.
pub enum KeySource {
    /// The attribute is a field.
    Field,
    Template(Template),
    Function(syn::Path),
}

impl KeyAttribute {
    /// Whether this is a template of the primary key from which the exact parts can be parsed.
    pub fn is_invertible_primary(&self) -> bool {
        self.is_primary
            && matches!(&self.source, KeySource::Template(template) if template.case == Case::Unchanged)
    }

    /// Returns the index of the field that is this attribute, or `None` for a computed key.
    pub fn get_field_index(&self) -> Option<usize> {
        if let KeySource::Field = self.source { Some(self.field_indices[0]) } else { None }
    }
}

impl Keys {
    /// Resolves `declared`, the declarations on the struct or variant, and those on the fields of `body`.
    pub fn resolve(declared: &KeyAttrs, body: &Body<'_>) -> syn::Result<Keys> {
        let (primary_attrs, index_attrs) = collect_key_declarations(declared, body)?;
        let pairs = [&primary_attrs].into_iter().chain(index_attrs.iter().map(|index| &index.keys));
        let declarations = pairs.flat_map(KeyPair::iter).collect();
        let mut resolver = Resolver {
            body,
            declarations,
            template_options: declared.template_options,
            attributes: Vec::new(),
        };

        let KeyPair { partition, sort } = &primary_attrs;
        check_attribute_count(&primary_attrs, 1, "the table")?;
        let primary = match (partition.first(), sort.first()) {
            (None, Some(sort)) => {
                return Err(Error::new(
                    sort.span(),
                    "`sort_key` requires a `partition_key` on the same type",
                ));
            }
            (None, None) => None,
            (Some(_), _) => Some(resolver.resolve_key_schema(partition, sort)?),
        };
        for attribute in &mut resolver.attributes {
            attribute.is_primary = true;
        }
        let indexes = index_attrs.iter().map(|index| resolver.resolve_index(index, partition));
        Ok(Keys {
            indexes: indexes.collect::<syn::Result<_>>()?,
            attributes: resolver.attributes,
            primary,
            tag: declared.tag.clone(),
            version: body.fields.iter().position(|field| field.dyno.version.is_some()),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.attributes.is_empty() && self.tag.is_none() && self.version.is_none()
    }

    /// Returns each key that a template or function computes, with its index in `attributes`.
    pub fn iter_computed_keys(&self) -> impl Iterator<Item = (usize, &KeyAttribute)> {
        self.attributes.iter().enumerate().filter(|(_, key)| !matches!(key.source, KeySource::Field))
    }

    /// Returns the names of the tag and the computed keys, which are written in addition to the fields.
    pub fn iter_generated_names(&self) -> impl Iterator<Item = &LitStr> {
        self.tag.iter().map(|tag| &tag.name).chain(self.iter_computed_keys().map(|(_, key)| &key.name))
    }
}

/// Merges `declared` with the declarations on the fields of `body`. Returns the primary key and the indexes.
fn collect_key_declarations(declared: &KeyAttrs, body: &Body<'_>) -> syn::Result<(KeyPair, Vec<IndexAttr>)> {
    let mut primary = KeyPair::default();
    let mut indexes = Vec::new();
    merge_key_pair(&mut primary, &declared.primary, None)?;
    merge_indexes(&mut indexes, &declared.indexes, None)?;
    for field in &body.fields {
        let pair = KeyPair {
            partition: Vec::from_iter(field.dyno.partition_key.map(KeyAttr::AnnotatedField)),
            sort: Vec::from_iter(field.dyno.sort_key.map(KeyAttr::AnnotatedField)),
        };
        merge_key_pair(&mut primary, &pair, Some(field))?;
        merge_indexes(&mut indexes, &field.dyno.keys.indexes, Some(field))?;
    }
    Ok((primary, indexes))
}

/// Adds the keys of `source` to `target`. `field` is the field that declares `source`, if any.
fn merge_key_pair(target: &mut KeyPair, source: &KeyPair, field: Option<&Field<'_>>) -> syn::Result<()> {
    for (role, keys) in [("partition_key", &source.partition), ("sort_key", &source.sort)] {
        let Some(span) = keys.first().map(KeyAttr::span) else { continue };
        let keys = match (&keys[..], field) {
            ([KeyAttr::AnnotatedField(_)], Some(field)) => {
                vec![KeyAttr::Named(LitStr::new(&field.rust_name(), span))]
            }
            ([KeyAttr::AnnotatedField(_)], None) => {
                return Err(Error::new(span, format_args!("expected a field name, as in `{role}(email)`")));
            }
            _ => keys.clone(),
        };
        target.set_keys(Spanned { value: role, span }, keys)?;
    }
    Ok(())
}

/// Fails if either key of `keys` has more than `max_count` attributes. `owner` names the table or index.
fn check_attribute_count(keys: &KeyPair, max_count: usize, owner: &str) -> syn::Result<()> {
    let Some(excess) = keys.partition.get(max_count).or(keys.sort.get(max_count)) else { return Ok(()) };
    let message = format_args!(
        "too many attributes for a key of {owner}, where the maximum is {max_count}; combine fields in a template, \
         as in `sk = \"{{first}}#{{second}}\"`"
    );
    Err(Error::new(excess.span(), message))
}

/// Adds the indexes of `source` to `target`, and combines declarations that have the same identifier.
fn merge_indexes(
    target: &mut Vec<IndexAttr>,
    source: &[IndexAttr],
    field: Option<&Field<'_>>,
) -> syn::Result<()> {
    for index in source {
        if let Some(existing) = target.iter_mut().find(|existing| existing.ident == index.ident) {
            if existing.name.is_none() {
                existing.name = index.name.clone();
            }
            if let Some(projection) = index.projection.clone() {
                let name = Spanned { value: "projection", span: index.ident.span() };
                set_once(&mut existing.projection, projection, name)?;
            }
            merge_key_pair(&mut existing.keys, &index.keys, field)?;
        } else {
            let mut keys = KeyPair::default();
            merge_key_pair(&mut keys, &index.keys, field)?;
            target.push(IndexAttr { keys, ..index.clone() });
        }
    }
    Ok(())
}

struct Resolver<'r, 'a> {
    body: &'r Body<'a>,
    declarations: Vec<&'r KeyAttr>,
    /// The options of each template that does not set its own.
    template_options: TemplateOptions,
    /// The attributes resolved so far, without duplicates.
    attributes: Vec<KeyAttribute>,
}

impl<'r> Resolver<'r, '_> {
    fn resolve_index(&mut self, index: &IndexAttr, table_partition: &[KeyAttr]) -> syn::Result<Index> {
        let is_local = index.keys.partition.is_empty();
        let partition = if is_local { table_partition } else { &index.keys.partition };
        if partition.is_empty() {
            return Err(Error::new(index.ident.span(), "this index requires a `partition_key`"));
        }
        if is_local {
            check_attribute_count(&index.keys, 1, "a local index")?;
        }
        check_attribute_count(&index.keys, MAX_INDEX_KEY_ATTRIBUTES, "an index")?;
        let projection = match &index.projection {
            None => Projection::All,
            Some(ProjectionAttr::KeysOnly) => Projection::KeysOnly,
            Some(ProjectionAttr::Fields(fields)) => {
                let indices = self
                    .resolve_fields(fields.iter().map(|field| (field.unraw().to_string(), field.span())))?;
                let fields = self.body.select_fields(&indices);
                Projection::Include(fields.iter().map(|field| field.names.stored().clone()).collect())
            }
        };
        Ok(Index {
            ident: index.ident.clone(),
            name: index.name.as_ref().map_or_else(|| index.ident.unraw().to_string(), LitStr::value),
            keys: self.resolve_key_schema(partition, &index.keys.sort)?,
            is_local,
            projection,
        })
    }

    fn resolve_key_schema(&mut self, partition: &[KeyAttr], sort: &[KeyAttr]) -> syn::Result<KeySchema> {
        let mut indices = Vec::new();
        for (keys, max_bytes) in [(partition, MAX_PARTITION_KEY_BYTES), (sort, MAX_SORT_KEY_BYTES)] {
            for key in keys {
                let index = self.resolve_attribute(key, max_bytes)?;
                if indices.contains(&index) {
                    let message =
                        "the sort key and the partition key must be different attributes, each listed once";
                    return Err(Error::new(key.span(), message));
                }
                indices.push(index);
            }
        }
        Ok(KeySchema { sort: indices.split_off(partition.len()), partition: indices })
    }

    /// Returns the template or function that defines the attribute `name`, if there is one.
    fn find_definition(&self, name: &LitStr) -> syn::Result<Option<&'r KeyAttr>> {
        let mut definitions = self.declarations.iter().copied().filter(|key| match key {
            KeyAttr::Template { name: declared, .. } | KeyAttr::Function { name: declared, .. } => {
                declared.value() == name.value()
            }
            KeyAttr::AnnotatedField(_) | KeyAttr::Named(_) => false,
        });
        let first = definitions.next();
        if let Some(duplicate) = definitions.next() {
            let message =
                format_args!("duplicate definition of key `{}`; refer to it by name here", name.value());
            return Err(Error::new(duplicate.span(), message));
        }
        Ok(first)
    }

    /// Adds `key` to `attributes` unless it is already there, and returns its index.
    fn resolve_attribute(&mut self, key: &KeyAttr, mut max_bytes: usize) -> syn::Result<usize> {
        let (KeyAttr::Named(name) | KeyAttr::Template { name, .. } | KeyAttr::Function { name, .. }) = key
        else {
            return Err(Error::new(key.span(), "this key has no name"));
        };
        let (name, field_indices, source) = match self.find_definition(name)? {
            Some(KeyAttr::Template { name, template, options }) => {
                let span = template.span();
                let template = Template::parse(&template.value())
                    .and_then(|template| template.apply_options(*options, self.template_options))
                    .map_err(|message| Error::new(span, message))?;
                let field_names =
                    template.placeholders.iter().map(|placeholder| (placeholder.field.clone(), span));
                (name.clone(), self.resolve_fields(field_names)?, KeySource::Template(template))
            }
            Some(KeyAttr::Function { name, function, arguments, max_len }) => {
                max_bytes = max_bytes.min(max_len.unwrap_or(max_bytes));
                let field_names = arguments.iter().map(|field| (field.unraw().to_string(), field.span()));
                (name.clone(), self.resolve_fields(field_names)?, KeySource::Function(function.clone()))
            }
            _ => {
                let field_indices = self.resolve_fields([(name.value(), name.span())])?;
                let stored_name = self.body.fields[field_indices[0]].names.stored();
                (stored_name.clone(), field_indices, KeySource::Field)
            }
        };
        if !(1..=MAX_KEY_NAME_BYTES).contains(&name.value().len()) {
            return Err(Error::new(name.span(), "a key name must be 1 to 255 bytes long"));
        }
        for (index, existing) in self.attributes.iter_mut().enumerate() {
            if existing.name.value() == name.value() && existing.field_indices == field_indices {
                existing.max_bytes = existing.max_bytes.min(max_bytes);
                return Ok(index);
            }
        }
        let span = key.span();
        self.attributes.push(KeyAttribute {
            name,
            span,
            is_primary: false,
            max_bytes,
            field_indices,
            source,
        });
        Ok(self.attributes.len() - 1)
    }

    /// Returns the index of each field in `names`, which are Rust names.
    fn resolve_fields(&self, names: impl IntoIterator<Item = (String, Span)>) -> syn::Result<Vec<usize>> {
        let mut indices = Vec::new();
        for (name, span) in names {
            let Some(index) = self.body.fields.iter().position(|field| field.rust_name() == name) else {
                return Err(Error::new(
                    span,
                    format_args!("unknown field `{name}`; a key refers to fields by their Rust names"),
                ));
            };
            let field = &self.body.fields[index];
            if !field.has_attribute_name() || field.serde.skip_serializing() {
                return Err(Error::new(
                    span,
                    format_args!("`{name}` is not stored as an attribute, so a key cannot use it"),
                ));
            }
            if indices.contains(&index) {
                return Err(Error::new(
                    span,
                    format_args!("duplicate field `{name}` in this key; remove one"),
                ));
            }
            indices.push(index);
        }
        Ok(indices)
    }
}

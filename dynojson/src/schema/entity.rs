//! Decides whether a stored item is a given entity, from its tag and its primary key.

use std::borrow::Cow;

use super::index::Index;
use super::keys::{EntityTag, KeyForm, Keys, VersionField};
use super::{Body, Field, Role, Shape, Tagging, Variant};
use crate::error::{Error, ErrorKind, Excerpt, Result};
use crate::value::Value;
use crate::value::item::Item;
use crate::value::limits::DEPTH;

/// The top-level attributes of a stored item.
pub trait Attributes {
    fn get_value(&self, name: &str) -> Option<Cow<'_, Value>>;

    /// Returns the text of an `S` or `N` attribute.
    fn get_text(&self, name: &str) -> Option<Cow<'_, str>> {
        into_text(self.get_value(name)?)
    }
}

/// Returns the text of an `S` or `N` value.
pub fn into_text(value: Cow<'_, Value>) -> Option<Cow<'_, str>> {
    match value {
        Cow::Borrowed(Value::S(text)) => Some(text.into()),
        Cow::Owned(Value::S(text)) => Some(text.into()),
        other => other.as_number().map(|number| number.to_string().into()),
    }
}

impl Attributes for Item {
    fn get_value(&self, name: &str) -> Option<Cow<'_, Value>> {
        self.get(name).map(Cow::Borrowed)
    }
}

/// A type that derives `Dyno`. Unlike `Shaped`, it has no bounds on the type's parameters.
pub trait Described {
    const SCHEMA: Schema;
}

/// The fields or variants of a derived type, and its keys.
#[derive(Clone, Copy, Debug)]
pub struct Schema {
    pub body: Body,
    pub keys: &'static Keys,
}

/// A struct, or one variant of an enum, as an item of a table.
#[derive(Clone, Copy, Debug)]
pub struct Entity {
    /// The struct or variant that contains the item's attributes.
    pub(crate) record: Schema,
    /// The keys of `record`, or of the flattened struct that declares the primary key.
    pub(crate) keys: &'static Keys,
    pub(crate) tag: Option<EntityTag>,
    /// The tag values that the struct inside a variant accepts, besides those of the variant.
    inner_tag_values: &'static [&'static str],
}

impl Schema {
    pub const UNKNOWN: Schema = Schema { body: Body::Omitted, keys: &Keys::NONE };

    /// `shape` must be evaluated at `MaxDepth`, where it contains its body.
    pub const fn from_shape(shape: Shape) -> Schema {
        match shape {
            Shape::Derived(derived) => Schema { body: derived.body, keys: derived.keys },
            _ => Schema::UNKNOWN,
        }
    }

    /// Returns the schema of the type inside any options and newtypes, at any depth.
    pub(crate) fn from_inner_shape(shape: Shape) -> Schema {
        match shape.strip_wrappers() {
            Shape::Derived(derived) => Schema { body: derived.resolve_body(), keys: derived.keys },
            _ => Schema::UNKNOWN,
        }
    }

    pub(crate) fn get_fields(self) -> &'static [Field] {
        if let Body::Record(fields) = self.body { fields } else { &[] }
    }

    pub(crate) fn get_variants(self) -> &'static [Variant] {
        if let Body::Enum(variants) = self.body { variants } else { &[] }
    }

    /// Calls `visit` with this schema and with that of each struct that is always flattened into it.
    pub(crate) fn visit_flattened(self, visit: &mut impl FnMut(Schema)) {
        visit(self);
        for field in self.get_fields() {
            if matches!(field.role, Role::Flatten) && !field.shape.is_option() {
                Schema::from_inner_shape(field.shape).visit_flattened(visit);
            }
        }
    }

    /// Returns the field for optimistic locking, which may belong to a flattened struct.
    pub(crate) fn find_version(self) -> Option<&'static VersionField> {
        let mut version = None;
        self.visit_flattened(&mut |schema| version = version.or(schema.keys.version));
        version
    }

    /// Returns the names of each attribute that a read of this struct requires. One name of each must exist.
    pub(crate) fn list_required_attributes(self) -> Vec<Vec<&'static str>> {
        let mut required = Vec::new();
        self.visit_flattened(&mut |schema| {
            let fields = schema.get_fields().iter().filter(|field| matches!(field.role, Role::Attribute));
            required.extend(
                fields.filter(|field| field.is_required()).map(|field| field.get_live_names().to_vec()),
            );
            // A flattened enum requires one of the attributes that identify a variant.
            let mut discriminator_names = Vec::new();
            for variant in schema.get_variants() {
                match variant.tagging {
                    Tagging::Internal(tag) | Tagging::Adjacent(tag, _) => discriminator_names = vec![tag],
                    Tagging::External => discriminator_names.extend(variant.names.accepted),
                    Tagging::Untagged => discriminator_names
                        .extend(Entity::from_variant(variant).record.list_required_attributes().concat()),
                }
            }
            if !discriminator_names.is_empty() {
                required.push(discriminator_names);
            }
        });
        required
    }

    /// Returns the entity of the variant named `variant_ident` in Rust, or of the whole type if there is none.
    pub fn get_entity(self, variant_ident: &str) -> Entity {
        match self.get_variants().iter().find(|variant| variant.names.ident == variant_ident) {
            Some(variant) => Entity::from_variant(variant),
            None => Entity::from_record(self),
        }
    }

    /// Returns the entities that `item` can be, based only on the enum's tag.
    pub(crate) fn list_entities(self, item: &impl Attributes) -> impl Iterator<Item = Entity> {
        let variants = self.get_variants();
        let stored_tag = self.get_enum_tag().and_then(|name| item.get_text(name));
        let matches_stored_tag = |variant: &Variant| {
            stored_tag.as_ref().is_some_and(|tag| variant.names.accepted.contains(&&**tag))
        };
        let candidates = match variants.iter().position(matches_stored_tag) {
            Some(index) => &variants[index..=index],
            None => variants,
        };
        let record = if variants.is_empty() { Some(Entity::from_record(self)) } else { None };
        record.into_iter().chain(candidates.iter().map(Entity::from_variant))
    }

    /// Returns the name of the tag, if this is an internally tagged enum.
    pub(crate) fn get_enum_tag(self) -> Option<&'static str> {
        if let Tagging::Internal(name) = self.get_variants().first()?.tagging { Some(name) } else { None }
    }
}

impl Entity {
    /// The entity that matches every item.
    pub(crate) const ANY: Entity =
        Entity { record: Schema::UNKNOWN, keys: &Keys::NONE, tag: None, inner_tag_values: &[] };

    pub(crate) fn from_record(mut record: Schema) -> Entity {
        if let Body::Newtype(field) = record.body {
            record = Schema::from_inner_shape(field.shape);
        }
        let mut entity = Entity { record, ..Entity::ANY };
        record.visit_flattened(&mut |schema| {
            entity.tag = entity.tag.or(schema.keys.tag);
            if entity.keys.iter_primary_attributes().next().is_none() {
                entity.keys = schema.keys;
            }
        });
        entity
    }

    pub(crate) fn from_variant(variant: &Variant) -> Entity {
        let inner = Entity::from_record(Schema { body: variant.body, keys: variant.keys });
        match variant.tagging {
            Tagging::Untagged => inner,
            Tagging::Internal(name) => Entity {
                tag: Some(EntityTag { name, values: variant.names.accepted }),
                inner_tag_values: inner.tag.filter(|tag| tag.name == name).map_or(&[], |tag| tag.values),
                ..inner
            },
            Tagging::Adjacent(name, _) => {
                Entity { tag: Some(EntityTag { name, values: variant.names.accepted }), ..Entity::ANY }
            }
            Tagging::External => Entity::ANY,
        }
    }

    /// Whether `schema` is certainly this entity's struct. Equal constants need not have one address.
    #[cfg(feature = "aws-sdk")]
    pub(crate) fn is_described_by(&self, schema: Schema) -> bool {
        let fields = schema.get_fields();
        !fields.is_empty() && std::ptr::eq(fields, self.record.get_fields())
    }

    pub(crate) fn is_known(&self) -> bool {
        self.tag.is_some() || !matches!(self.record.body, Body::Omitted)
    }

    /// Returns every accepted value of the tag. The first is the one that is written.
    pub(crate) fn list_tag_values(&self) -> impl Iterator<Item = &'static str> + use<> {
        let outer_values = self.tag.map_or(&[][..], |tag| tag.values);
        let inner_values = self.inner_tag_values.iter().filter(move |value| !outer_values.contains(value));
        outer_values.iter().chain(inner_values).copied()
    }

    pub(crate) fn find_version(&self) -> Option<&'static VersionField> {
        self.record.find_version()
    }

    /// Returns the indexes that the entity and its flattened structs declare.
    pub(crate) fn list_indexes(&self) -> Vec<&'static Index> {
        let mut indexes = Vec::new();
        self.record.visit_flattened(&mut |schema| indexes.extend(schema.keys.indexes));
        indexes
    }

    /// Returns the fields that are top-level attributes, including those of flattened structs and enums.
    pub(crate) fn list_attribute_fields(&self) -> Vec<&'static Field> {
        fn collect_fields(body: Body, depth: usize, output: &mut Vec<&'static Field>) {
            let schema = Schema { body, ..Schema::UNKNOWN };
            if depth > DEPTH {
                return;
            }
            for field in schema.get_fields() {
                match field.role {
                    Role::Attribute | Role::TopLevelOnly => output.push(field),
                    Role::Flatten => {
                        collect_fields(Schema::from_inner_shape(field.shape).body, depth + 1, output)
                    }
                    Role::Unwritten | Role::Rest => {}
                }
            }
            for variant in schema.get_variants() {
                collect_fields(Entity::from_variant(variant).record.body, depth + 1, output);
            }
        }

        let mut fields = Vec::new();
        collect_fields(self.record.body, 0, &mut fields);
        fields
    }

    /// Whether a template or a function computes an attribute of the primary key.
    pub(crate) fn has_computed_key(&self) -> bool {
        self.keys.iter_primary_attributes().any(|attribute| !attribute.is_field())
    }

    /// Whether a tag or a computed key distinguishes the entity. Otherwise `check_item` accepts every item.
    pub(crate) fn has_identity(&self) -> bool {
        self.tag.is_some() || self.has_computed_key()
    }

    /// Returns `ErrorKind::UnknownEntity` if `item` is another entity.
    pub(crate) fn check_item(&self, item: &impl Attributes) -> Result<()> {
        if let Some(tag) = self.tag {
            match item.get_text(tag.name) {
                Some(stored) if self.list_tag_values().any(|value| value == stored) => return Ok(()),
                _ if let Some(stored) = item.get_value(tag.name) => {
                    return Err(tag.create_mismatch_error(&stored));
                }
                _ => {}
            }
        }
        for attribute in self.keys.iter_primary_attributes() {
            if matches!(attribute.form, KeyForm::Template { .. })
                && let Some(key) = item.get_text(attribute.name)
                && !attribute.matches_template(&key)
                && !attribute.matches_stored_parts(&key, item)
            {
                let message = format_args!(
                    "the item is another entity: the key {} does not match this type's template",
                    Excerpt(&key)
                );
                return Err(Error::new(ErrorKind::UnknownEntity, message).within(attribute.name));
            }
        }
        Ok(())
    }

    /// Returns the first attribute of the primary key that a write of `item` would change, and its new value.
    pub(crate) fn find_stale_key(&self, item: &impl Attributes) -> Option<(&'static str, Value)> {
        self.keys.iter_primary_attributes().filter(|attribute| !attribute.is_field()).find_map(|attribute| {
            let is_verbatim = attribute.parts.iter().all(|part| part.is_verbatim);
            if is_verbatim
                && item.get_text(attribute.name).is_some_and(|key| attribute.matches_stored_parts(&key, item))
            {
                return None;
            }
            let stored = item.get_value(attribute.name)?;
            // A key that cannot be computed cannot be written either, so it creates no duplicate.
            let computed = attribute.compute_from_item(item).ok()??;
            (computed != *stored).then_some((attribute.name, computed))
        })
    }
}

/// Whether `shape` is a struct whose own tag is `name` and accepts `value`.
pub fn accepts_tag(shape: Shape, name: &str, value: &str) -> bool {
    Schema::from_shape(shape).keys.tag.is_some_and(|tag| tag.name == name && tag.values.contains(&value))
}

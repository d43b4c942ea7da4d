//! Combines the declarations of a table's entities, and rejects those that conflict.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use super::definition::{IndexDefinition, KeyDefinition, TableDefinition};
use super::overlap::{KeySet, can_overlap};
use super::{NamedEntity, TtlChoice};
use crate::error::Result;
use crate::schema::index::{Index, IndexProjection};
use crate::schema::keys::{KeyAttribute, KeyForm, create_key_error};
use crate::schema::representation::TypePosition;
use crate::schema::{Encoding, Field, Role, Shape};
use crate::value::tag::Tag;

const MAX_LOCAL_INDEX_COUNT: usize = 5;
/// DynamoDB's limit on the `NonKeyAttributes` of one index.
const MAX_INDEX_NON_KEY_ATTRIBUTES: usize = 20;
/// DynamoDB's limit on the `NonKeyAttributes` of all indexes together.
const MAX_TABLE_NON_KEY_ATTRIBUTES: usize = 100;

fn reject<T>(message: impl Display) -> Result<T> {
    Err(create_key_error(message))
}

pub(super) fn resolve_table(entities: &[NamedEntity], ttl: &TtlChoice) -> Result<TableDefinition> {
    let mut table = TableDefinition { key: resolve_primary_key(entities)?, ..TableDefinition::default() };
    table.attribute_types = resolve_attribute_types(entities)?;
    table.indexes = resolve_indexes(entities, &table.key)?;
    table.ttl_attribute = resolve_ttl(entities, ttl)?;
    for (position, first) in entities.iter().enumerate() {
        for second in &entities[position + 1..] {
            check_distinct(first, second, &table)?;
        }
    }
    check_limits(&table).map(|()| table)
}

fn resolve_primary_key(entities: &[NamedEntity]) -> Result<KeyDefinition> {
    let mut first: Option<(&str, KeyDefinition)> = None;
    for NamedEntity { name, entity, .. } in entities {
        let mut partition: Vec<_> =
            entity.keys.iter_primary_attributes().map(|key| key.name.to_owned()).collect();
        if entity.keys.is_view {
            return reject(format_args!("`{name}` is a view; add its entity instead"));
        }
        if partition.is_empty() {
            return reject(format_args!("`{name}` has no primary key; declare its `partition_key`"));
        }
        let key = KeyDefinition { sort: partition.split_off(1), partition };
        let (first_name, first_key) = first.get_or_insert_with(|| (name, key.clone()));
        if *first_key != key {
            return reject(format_args!(
                "`{first_name}` has {first_key}, but `{name}` has {key}; the entities of a table need the same key names"
            ));
        }
    }
    first.map_or_else(|| reject("the schema has no entity; add one with `entity`"), |(_, key)| Ok(key))
}

fn get_key_type(key: &KeyAttribute) -> Tag {
    match key.form {
        KeyForm::Field => key.parts[0].find_stored_tag(),
        KeyForm::Template { .. } => Tag::S,
        KeyForm::Function { tag, .. } => tag,
    }
}

fn get_position(field: &'static Field) -> TypePosition {
    TypePosition::from_field(field, (field.get_type_name)()).strip_wrappers()
}

/// Returns the type that `field` is stored as, or `None` if only a write can determine it.
fn find_field_type(field: &'static Field) -> Option<Tag> {
    let position = get_position(field);
    match position.constraints.get_stored_shape(position.shape) {
        _ if matches!(field.role, Role::TopLevelOnly) => None,
        Shape::Fixed(tag, ..) | Shape::VariableLength(tag) => Some(tag),
        Shape::Byte => Some(Tag::N),
        Shape::List(_) | Shape::Array(..) | Shape::Tuple(_) => Some(Tag::L),
        Shape::Map(..) => Some(Tag::M),
        _ => None,
    }
}

fn resolve_attribute_types(entities: &[NamedEntity]) -> Result<BTreeMap<String, Tag>> {
    let mut declared = BTreeMap::new();
    let check_type = |attribute: &str, (first_name, first_type): (&str, Tag), name: &str, tag: Tag| {
        if tag == first_type {
            return Ok(());
        }
        reject(format_args!(
            "`{first_name}` stores the key attribute {attribute:?} as {first_type}, but `{name}` stores it as {tag}; \
             give both the same type, or rename one"
        ))
    };
    for NamedEntity { name, entity, .. } in entities {
        let index_keys = entity.list_indexes().into_iter().flat_map(Index::iter_key_attributes);
        for key in entity.keys.iter_primary_attributes().chain(index_keys) {
            let tag = get_key_type(key);
            check_type(key.name, *declared.entry(key.name).or_insert((name.as_str(), tag)), name, tag)?;
        }
    }
    // DynamoDB checks the type of an index key in every item, whether or not its entity declares the index.
    for NamedEntity { name, entity, .. } in entities {
        for field in entity.list_attribute_fields() {
            let attribute = field.names.get_stored_name();
            if declared.contains_key(attribute) && field.forms.get_compression.is_some() {
                return reject(format_args!(
                    "`{name}` has `compress` on {attribute:?}, which is a key attribute of another entity; remove \
                     `compress`, or rename the field"
                ));
            }
            if let (Some(&first), Some(tag)) = (declared.get(attribute), find_field_type(field)) {
                check_type(attribute, first, name, tag)?;
            }
        }
    }
    Ok(declared.into_iter().map(|(name, (_, tag))| (name.to_owned(), tag)).collect())
}

fn resolve_indexes(
    entities: &[NamedEntity],
    table_key: &KeyDefinition,
) -> Result<BTreeMap<String, IndexDefinition>> {
    let list_names = |keys: &[&KeyAttribute]| keys.iter().map(|key| key.name.to_owned()).collect();
    let describe = |index: &Index, key: &KeyDefinition| {
        let projection = match index.projection {
            IndexProjection::All => "no `projection`",
            IndexProjection::KeysOnly => "`projection(keys_only)`",
            IndexProjection::Include(_) => "a `projection` of fields",
        };
        format!("{} with {key}, and {projection}", if index.is_local { "local" } else { "global" })
    };
    let mut first_declarations = BTreeMap::new();
    let mut indexes = BTreeMap::new();
    for NamedEntity { name, entity, .. } in entities {
        for index in entity.list_indexes() {
            let key = KeyDefinition {
                partition: list_names(index.partition_key),
                sort: list_names(index.sort_key),
            };
            let description = describe(index, &key);
            let (first_name, first_description) =
                first_declarations.entry(index.name).or_insert_with(|| (name, description.clone()));
            if *first_description != description {
                return reject(format_args!(
                    "`{first_name}` declares the index {:?} as {first_description}, but `{name}` as {description}; \
                     declare it in the same way, or give one index another `name`",
                    index.name
                ));
            }
            let definition = indexes.entry(index.name.to_owned()).or_insert_with(|| IndexDefinition {
                key,
                is_local: index.is_local,
                non_key_attributes: (index.projection != IndexProjection::All).then(BTreeSet::new),
            });
            if let (IndexProjection::Include(fields), Some(names)) =
                (index.projection, &mut definition.non_key_attributes)
            {
                names.extend(fields.iter().copied().chain(entity.tag.map(|tag| tag.name)).map(str::to_owned));
                names.retain(|name| {
                    table_key.iter_names().chain(definition.key.iter_names()).all(|key| key != name)
                });
            }
        }
    }
    Ok(indexes)
}

fn resolve_ttl(entities: &[NamedEntity], choice: &TtlChoice) -> Result<Option<String>> {
    let is_ttl = |field| get_position(field).get_encoding() == Some(Encoding::Ttl);
    let iter_fields = || {
        entities.iter().flat_map(|named| {
            named.entity.list_attribute_fields().into_iter().map(|field| (&named.name, field))
        })
    };
    let candidates: BTreeSet<_> = iter_fields()
        .filter(|(_, field)| is_ttl(field))
        .map(|(_, field)| field.names.get_stored_name())
        .collect();
    let attribute = match choice {
        TtlChoice::Disabled => return Ok(None),
        TtlChoice::Attribute(name) if candidates.contains(name.as_str()) => name,
        TtlChoice::Attribute(name) => {
            return reject(format_args!("no entity has a top-level `ttl` field that is stored as {name:?}"));
        }
        TtlChoice::Inferred if candidates.len() > 1 => {
            return reject(format_args!(
                "a table has one TTL attribute, and the `ttl` fields are stored as {candidates:?}; rename them to one \
                 name, or select one with `with_ttl`"
            ));
        }
        TtlChoice::Inferred if let Some(name) = candidates.first() => *name,
        TtlChoice::Inferred => return Ok(None),
    };
    let may_be_number = |field| find_field_type(field).is_none_or(|tag| tag == Tag::N);
    match iter_fields().find(|(_, field)| {
        field.names.get_stored_name() == attribute && !is_ttl(field) && may_be_number(field)
    }) {
        Some((name, _)) => reject(format_args!(
            "`{name}` stores a field without `ttl` in the TTL attribute {attribute:?}, so DynamoDB could delete its \
             items; add `ttl` to the field, or rename it"
        )),
        None => Ok(Some(attribute.to_owned())),
    }
}

/// Fails if an item of `first` can have the key of an item of `second`, or be read as one from an index.
fn check_distinct(first: &NamedEntity, second: &NamedEntity, table: &TableDefinition) -> Result<()> {
    let have_common_key = |set| {
        let mut keys =
            first.entity.keys.iter_primary_attributes().zip(second.entity.keys.iter_primary_attributes());
        keys.all(|(first, second)| can_overlap(first, second, set))
    };
    let names = format!("`{}` and `{}`", first.name, second.name);
    if have_common_key(KeySet::Written) {
        return reject(format_args!(
            "{names} can have the same primary key, so one could overwrite the other; start a key template of each \
             with different text, as in `sk = \"ORDER#{{id}}\"`"
        ));
    }
    if !have_common_key(KeySet::Accepted) {
        return Ok(());
    }
    for (index_name, index) in &table.indexes {
        let Some(projected) = &index.non_key_attributes else { continue };
        let is_member = |named: &NamedEntity| {
            let fields = named.entity.list_attribute_fields();
            index
                .key
                .iter_names()
                .all(|name| fields.iter().any(|field| field.names.get_stored_name() == name))
        };
        let has_tag = |named: &NamedEntity| {
            let mut stored = projected.iter().chain(index.key.iter_names()).chain(table.key.iter_names());
            named.entity.tag.is_some_and(|tag| stored.any(|name| name == tag.name))
        };
        if is_member(first)
            && is_member(second)
            && !(has_tag(first) && has_tag(second))
            && can_share_partition(first, second, index)
        {
            return reject(format_args!(
                "the index {index_name:?} stores no tag, and its keys cannot distinguish {names}; give their key \
                 templates different literal text, or give both a `tag` and project a field"
            ));
        }
    }
    Ok(())
}

/// Whether the templates of the two entities allow them in one partition of `index`.
fn can_share_partition(first: &NamedEntity, second: &NamedEntity, index: &IndexDefinition) -> bool {
    let find_key = |named: &NamedEntity, name: &str| {
        named
            .entity
            .list_indexes()
            .into_iter()
            .flat_map(Index::iter_key_attributes)
            .find(|key| key.name == name)
    };
    index.key.partition.iter().all(|name| match (find_key(first, name), find_key(second, name)) {
        (Some(first), Some(second)) => can_overlap(first, second, KeySet::Accepted),
        _ => true,
    })
}

fn check_limits(table: &TableDefinition) -> Result<()> {
    let mut total_count = 0;
    for (name, index) in &table.indexes {
        let is_valid_character = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
        if !(3..=255).contains(&name.len()) || !name.bytes().all(is_valid_character) {
            return reject(format_args!(
                "the index name {name:?} must have 3 to 255 letters, digits, `_`, `-` or `.`; set it with `name`"
            ));
        }
        if index.is_local && (table.key.sort.is_empty() || index.key.sort.is_empty()) {
            return reject(format_args!(
                "the local index {name:?} and its table both need a sort key; add one, or give the index a `partition_key`"
            ));
        }
        let attribute_count = index.non_key_attributes.as_ref().map_or(0, BTreeSet::len);
        total_count += attribute_count;
        if attribute_count > MAX_INDEX_NON_KEY_ATTRIBUTES || total_count > MAX_TABLE_NON_KEY_ATTRIBUTES {
            return reject(format_args!(
                "the index {name:?} projects {attribute_count} attributes, and DynamoDB's limits are \
                 {MAX_INDEX_NON_KEY_ATTRIBUTES} for an index and {MAX_TABLE_NON_KEY_ATTRIBUTES} for a table; remove its `projection`"
            ));
        }
    }
    if table.indexes.values().filter(|index| index.is_local).count() > MAX_LOCAL_INDEX_COUNT {
        return reject(format_args!(
            "a table can have at most {MAX_LOCAL_INDEX_COUNT} local indexes; give the others a `partition_key`"
        ));
    }
    Ok(())
}

//! Checks that a type can read the attributes that a request returns.

use super::path::DocumentPath;
use crate::error::path::Step;
use crate::error::{Error, ErrorKind, Result};
use crate::schema::entity::{Entity, Schema};
use crate::schema::probe::ReadTarget;
use crate::schema::{Body, Field, Forms, Role, Shape, Tagging};
use crate::value::limits::DEPTH;

fn create_error(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Expression, message)
}

/// Returns the named fields that a read of `schema` fills, including those of flattened structs.
fn list_read_fields(schema: Schema, depth: usize) -> Vec<&'static Field> {
    let mut fields = Vec::new();
    for field in schema.get_fields().iter().filter(|field| !field.names.ident.is_empty()) {
        match field.role {
            Role::Attribute | Role::Unwritten => fields.push(field),
            Role::Flatten if depth < DEPTH => {
                fields.extend(list_read_fields(Schema::from_inner_shape(field.shape), depth + 1))
            }
            _ => {}
        }
    }
    fields
}

/// Fails if `view` would miss a value of `entity` because it looks for it under another name.
pub fn check_view_names(view: Schema, entity: &Entity) -> Result<()> {
    if let (true, Some(tag), Some(_)) = (view.keys.is_view, view.keys.tag, entity.tag)
        && !entity.list_tag_values().any(|value| tag.values.contains(&value))
    {
        let message =
            "the view belongs to another entity than the key or key condition; use a view of that entity";
        return Err(create_error(message).within(tag.name));
    }
    compare_names(view, entity.record, &mut Vec::new())
}

/// `visited` contains the address of each view's fields seen so far, so that recursion ends.
fn compare_names(view: Schema, entity: Schema, visited: &mut Vec<*const Field>) -> Result<()> {
    let address = view.get_fields().as_ptr();
    if entity.get_fields().is_empty()
        || std::ptr::eq(view.get_fields(), entity.get_fields())
        || visited.contains(&address)
    {
        return Ok(());
    }
    visited.push(address);
    let entity_fields = list_read_fields(entity, 0);
    for view_field in list_read_fields(view, 0) {
        let view_names = view_field.names.accepted;
        let by_name = entity_fields
            .iter()
            .find(|field| field.names.accepted.iter().any(|name| view_names.contains(name)));
        let Some(field) = by_name
            .or_else(|| entity_fields.iter().find(|field| field.names.ident == view_field.names.ident))
        else {
            continue;
        };
        check_names(view_field.names.ident, view_field.get_live_names(), field)?;
        check_forms(view_field.forms, field)?;
        compare_names(get_element_schema(view_field.shape), get_element_schema(field.shape), visited)
            .map_err(|error| error.within(field.names.get_stored_name()))?;
    }
    Ok(())
}

/// Fails if a struct with serde's derive, which reads `names`, would miss a value of `entity`.
pub fn check_struct_names(names: &[&str], entity: &Entity) -> Result<()> {
    for field in list_read_fields(entity.record, 0) {
        let Some(name) =
            names.iter().find(|&name| field.names.accepted.contains(name) || *name == field.names.ident)
        else {
            continue;
        };
        if let Some(missing) = field.get_live_names().iter().find(|name| !names.contains(name)) {
            return Err(create_name_error(name, missing, field));
        }
        check_forms(&Forms::PLAIN, field)?;
    }
    Ok(())
}

/// Fails if a reader with the forms `view` would miss or misread a value that `field` omits or compresses.
fn check_forms(view: &Forms, field: &Field) -> Result<()> {
    let entity = field.forms;
    let attribute = if entity.key_only.is_some_and(|key_only| key_only.is_omitted) && view.key_only.is_none()
    {
        "key_only"
    } else if field.get_compression().is_some_and(|compression| compression.is_written)
        && view.get_compression.is_none()
    {
        "compress"
    } else if entity.omitted_default.is_some_and(|default| default.is_omitted)
        && view.omitted_default.is_none()
    {
        "skip_default"
    } else {
        return Ok(());
    };
    let message = format_args!(
        "the entity stores this field with `{attribute}`, which the view does not read; derive `Dyno` on the \
         view with `view_of`"
    );
    Err(create_error(message).within(field.names.get_stored_name()))
}

fn check_names(view_ident: &str, view_names: &[&str], field: &Field) -> Result<()> {
    let entity_names = field.get_live_names();
    match entity_names.iter().find(|name| !view_names.contains(name)) {
        Some(missing) => Err(create_name_error(view_ident, missing, field)),
        None if view_names[0] != entity_names[0] => {
            Err(create_name_error(view_ident, entity_names[0], field))
        }
        None => Ok(()),
    }
}

fn create_name_error(view_ident: &str, missing_name: &str, field: &Field) -> Error {
    let message = format_args!(
        "the entity stores this field as {missing_name:?}, which the view's `{view_ident}` does not use in the same \
         way; derive `Dyno` on the view, with the entity's `shorten`, `rename` and `alias` attributes"
    );
    create_error(message).within(field.names.get_stored_name())
}

/// Returns the schema inside any options, newtypes and collections.
fn get_element_schema(mut shape: Shape) -> Schema {
    for _ in 0..DEPTH {
        match shape.strip_wrappers() {
            Shape::List(element) | Shape::Array(element, _) | Shape::Map(_, element) => shape = *element,
            _ => break,
        }
    }
    Schema::from_inner_shape(shape)
}

/// Fails unless `projection` contains every attribute that `target` reads.
pub fn check_coverage(target: ReadTarget, projection: &[DocumentPath]) -> Result<()> {
    let paths: Vec<_> = projection.iter().map(Vec::as_slice).collect();
    match target {
        ReadTarget::Derived(schema) => check_body_coverage(schema.body, &paths, 0),
        ReadTarget::Struct(names) => {
            names.iter().try_for_each(|name| check_attribute_coverage(name, Shape::Foreign, &paths))
        }
        ReadTarget::Unknown => Ok(()),
    }
}

fn check_body_coverage(body: Body, paths: &[&[Step]], depth: usize) -> Result<()> {
    let check_flattened = |field: &Field| match Schema::from_inner_shape(field.shape).body {
        _ if depth >= DEPTH => Ok(()),
        Body::Omitted => Err(create_coverage_error().within(field.names.ident)),
        body => check_body_coverage(body, paths, depth + 1),
    };
    match body {
        Body::Newtype(field) => check_flattened(field),
        Body::Record(fields) => {
            fields.iter().filter(|field| !field.names.ident.is_empty()).try_for_each(|field| {
                match field.role {
                    Role::Attribute | Role::Unwritten => {
                        let is_in_key = field.forms.key_only.is_some_and(|key_only| {
                            check_attribute_coverage((key_only.get_key)().name, Shape::Foreign, paths).is_ok()
                        });
                        if is_in_key {
                            return Ok(());
                        }
                        check_attribute_coverage(field.names.get_stored_name(), field.shape, paths)
                    }
                    Role::Flatten | Role::Rest => check_flattened(field),
                    Role::TopLevelOnly => Ok(()),
                }
            })
        }
        Body::Enum(variants) => variants.iter().try_for_each(|variant| match variant.tagging {
            Tagging::Internal(_) | Tagging::Untagged => check_body_coverage(variant.body, paths, depth + 1),
            Tagging::Adjacent(_, content) => check_attribute_coverage(content, Shape::Foreign, paths),
            Tagging::External => {
                check_attribute_coverage(variant.names.get_stored_name(), Shape::Foreign, paths)
            }
        }),
        Body::Unit | Body::Tuple(_) | Body::Omitted => Ok(()),
    }
}

fn check_attribute_coverage(name: &str, shape: Shape, paths: &[&[Step]]) -> Result<()> {
    let inside = paths.iter().filter_map(|path| match path.split_first()? {
        (Step::Name(first), rest) if first == name => Some(rest),
        _ => None,
    });
    let inside: Vec<_> = inside.collect();
    let result = match Schema::from_inner_shape(shape).body {
        _ if inside.iter().any(|rest| rest.is_empty()) => Ok(()),
        body @ Body::Record(_) if !inside.is_empty() => check_body_coverage(body, &inside, 0),
        _ => Err(create_coverage_error()),
    };
    result.map_err(|error| error.within(name))
}

fn create_coverage_error() -> Error {
    create_error(
        "the projection does not contain all of this field, so a read would invent or lose a value; project it too, \
         or use `read_as` with `Item` or with a type that has only the projected fields",
    )
}

//! The attributes that a read requests.

use std::marker::PhantomData;

use super::field::Field;
use super::path::{DocumentPath, FieldPath, create_path};
use crate::Dyno;
use crate::error::{Error, ErrorKind, Result};
use crate::schema::depth::{MaxDepth, ShapeOf};
use crate::schema::{Body, Role, Shape, Tagging};

/// The attributes to read from items of type `R`. Each is requested under all its names.
///
/// A projection saves transfer and parsing. DynamoDB still bills the whole item.
#[must_use]
pub struct Projection<R>(pub(super) Result<Vec<DocumentPath>>, PhantomData<fn() -> R>);

impl_clone_and_debug!(Projection<R>, |paths| Projection(paths.0.clone(), PhantomData), |paths| &paths.0);

impl<R> Projection<R> {
    /// Projects the top-level attributes that `View` reads.
    ///
    /// Building the request fails if `View` accepts arbitrary attributes, as a type with a `rest` field does.
    pub fn of<View: Dyno>() -> Self {
        let mut names = Vec::new();
        let paths = match collect_names(ShapeOf::<View, MaxDepth>::SHAPE, &mut names) {
            Some(()) => Ok(names.into_iter().map(create_path).collect()),
            None => Err(Error::new(
                ErrorKind::Expression,
                "a projection needs a type that names every attribute it reads",
            )),
        };
        Projection(paths, PhantomData)
    }

    /// Also reads `field`.
    pub fn and(self, field: impl Into<Projection<R>>) -> Self {
        let field_paths = field.into().0;
        Projection(self.0.and_then(|paths| Ok([paths, field_paths?].concat())), PhantomData)
    }
}

impl<R, T, K> From<Field<R, T, K>> for Projection<R> {
    fn from(field: Field<R, T, K>) -> Self {
        Projection(field.path.check().map(FieldPath::list_projected_paths), PhantomData)
    }
}

/// Appends the top-level attribute names that `shape` reads to `names`. Returns `None` if it can read any name.
pub(super) fn collect_names(shape: Shape, names: &mut Vec<&'static str>) -> Option<()> {
    match shape {
        Shape::Option(inner) | Shape::Parameter(inner) => collect_names(*inner, names),
        Shape::Derived(derived) => collect_body_names(derived.resolve_body(), names),
        _ => None,
    }
}

fn collect_body_names(body: Body, names: &mut Vec<&'static str>) -> Option<()> {
    match body {
        Body::Unit => {}
        Body::Newtype(field) => collect_names(field.shape, names)?,
        Body::Tuple(_) | Body::Omitted => return None,
        Body::Record(fields) => {
            for field in fields {
                match field.role {
                    Role::Flatten => collect_names(field.shape, names)?,
                    Role::Rest => return None,
                    // A retired name has no Rust identifier, unlike a field that is read but not written.
                    Role::Unwritten if field.names.ident.is_empty() => {}
                    _ => {
                        names.extend(field.get_live_names());
                        names.extend(field.forms.key_only.map(|key_only| (key_only.get_key)().name));
                    }
                }
            }
        }
        Body::Enum(variants) => {
            for variant in variants {
                match variant.tagging {
                    Tagging::External => names.extend(variant.names.accepted),
                    Tagging::Adjacent(tag, content) => names.extend([tag, content]),
                    Tagging::Internal(tag) => {
                        names.push(tag);
                        collect_body_names(variant.body, names)?;
                    }
                    Tagging::Untagged => collect_body_names(variant.body, names)?,
                }
            }
        }
    }
    Some(())
}

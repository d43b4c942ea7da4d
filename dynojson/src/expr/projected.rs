//! Limits a read of an index to the attributes that the index stores.
//!
//! DynamoDB rejects a filter that names any other attribute, even a legacy name that no item has. It also
//! rejects such a projection on a global index, and bills a read of the table for it on a local one.

use super::path::{DocumentPath, prefix_error_path};
use super::predicate::Predicate;
use super::request::ExpressionsBuilder;
#[cfg(feature = "aws-sdk")]
use super::view::check_coverage;
use crate::error::path::Step;
use crate::error::{Error, ErrorKind, Result};
use crate::schema::entity::Entity;
use crate::schema::index::{Index, IndexProjection};

/// The attributes of an index whose projection is `KEYS_ONLY` or `INCLUDE`.
pub struct ProjectedAttributes {
    index_name: &'static str,
    names: Vec<String>,
    /// Every name of the fields that the index provides. It does not store their legacy names.
    aliases: Vec<&'static str>,
}

impl ProjectedAttributes {
    /// Returns what `entities` declare that `index` stores, or `None` if it stores every attribute.
    pub fn resolve(
        index: &Index,
        entities: &[Entity],
        table_key_names: &[String],
    ) -> Option<ProjectedAttributes> {
        if index.projection == IndexProjection::All {
            return None;
        }
        let mut names = table_key_names.to_vec();
        names.extend(index.iter_key_attributes().map(|key| key.name.to_owned()));
        for entity in entities {
            for declared in entity.list_indexes().into_iter().filter(|declared| declared.name == index.name) {
                if let IndexProjection::Include(fields) = declared.projection {
                    names.extend(
                        fields.iter().copied().chain(entity.tag.map(|tag| tag.name)).map(str::to_owned),
                    );
                }
            }
        }
        let fields = entities.iter().flat_map(Entity::list_attribute_fields);
        // Every index stores a `key_only` field, as part of the table's key.
        let projected_fields = fields.filter(|field| {
            field.forms.key_only.is_some() || names.iter().any(|name| name == field.names.get_stored_name())
        });
        let aliases = projected_fields.flat_map(|field| field.names.accepted).copied().collect();
        Some(ProjectedAttributes { index_name: index.name, names, aliases })
    }

    pub fn contains(&self, name: &str) -> bool {
        self.names.iter().any(|projected| projected == name)
    }

    fn contains_path(&self, path: &[Step]) -> bool {
        matches!(path.first(), Some(Step::Name(name)) if self.contains(name))
    }

    /// Returns whether the index stores `path`. Fails unless it does, or `path` is under a legacy name.
    fn check_path(&self, path: &DocumentPath) -> Result<bool> {
        if self.contains_path(path)
            || matches!(path.first(), Some(Step::Name(name)) if self.aliases.contains(&name.as_str()))
        {
            return Ok(self.contains_path(path));
        }
        Err(self.create_error(path))
    }

    fn create_error(&self, path: &[Step]) -> Error {
        let message = format_args!(
            "the index {:?} does not store this attribute; use `read_as` with a view of the projected fields, or \
             `keys()`, or `fetch_items()` for whole items, or add the field to the index's `projection`",
            self.index_name
        );
        prefix_error_path(&Error::new(ErrorKind::Expression, message), path, 0)
    }

    /// Fails unless the index stores every attribute that `target` reads.
    #[cfg(feature = "aws-sdk")]
    pub fn check_coverage(&self, target: crate::schema::probe::ReadTarget) -> Result<()> {
        let paths: Vec<_> = self.names.iter().map(|name| super::path::create_path(name)).collect();
        check_coverage(target, &paths).map_err(|error| self.create_error(error.path().steps()))
    }
}

impl ExpressionsBuilder {
    /// Removes the legacy names from the filter and the projection. Fails on any other attribute that is not
    /// `projected`. The client's filter must be created before this.
    pub(crate) fn restrict_to_index(mut self, projected: &ProjectedAttributes) -> Result<Self> {
        let mut first_error = None;
        let mut first_removed = None;
        let mut is_stored = |path: &DocumentPath| {
            let is_stored = projected.check_path(path).unwrap_or_else(|error| {
                first_error.get_or_insert(error);
                false
            });
            if !is_stored {
                first_removed.get_or_insert_with(|| path.clone());
            }
            is_stored
        };
        // Every test is false of an absent attribute.
        let filter = Predicate::all(std::mem::take(&mut self.filters)).into_server_filter().map_leaves(
            false,
            &mut |leaf, _| {
                if leaf.list_paths().all(&mut is_stored) { leaf } else { Predicate::FALSE }
            },
        );
        self.projection.retain(is_stored);
        match (first_error, first_removed) {
            (Some(error), _) => Err(error),
            // An expression cannot be a constant.
            (None, Some(path)) if filter == Predicate::FALSE => Err(projected.create_error(&path)),
            _ => {
                self.filters.push(filter);
                Ok(self)
            }
        }
    }

    /// Removes each filter that names an attribute that is not `projected`. The caller tests whole items.
    #[cfg(feature = "aws-sdk")]
    pub(crate) fn retain_index_filters(mut self, projected: &ProjectedAttributes) -> Self {
        self.filters = match Predicate::all(std::mem::take(&mut self.filters)) {
            Predicate::All(operands) => operands,
            filter => vec![filter],
        };
        self.filters.retain(|filter| {
            let mut is_projected = true;
            filter.clone().into_server_filter().visit_leaves(&mut |leaf| {
                is_projected &= leaf.list_paths().all(|path| projected.contains_path(path));
            });
            is_projected
        });
        self
    }
}

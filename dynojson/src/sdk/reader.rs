//! Reads the items of a response as one type.

use serde::de::DeserializeOwned;

use super::error::{Error, Result, UnreadableItem};
use super::table::Table;
use crate::expr::view::{check_coverage, check_struct_names, check_view_names};
use crate::expr::{ClientFilter, ExpressionsBuilder, ProjectedAttributes};
use crate::schema::entity::{Entity, Schema};
use crate::schema::entity_check::{EntityCheck, TextAttributes};
use crate::schema::probe::ReadTarget;
use crate::{ErrorKind, Item};

/// The classification of one stored item.
pub enum Outcome<T> {
    Match(T),
    /// The item is outside the filter or the key range.
    Filtered,
    OtherEntity,
    Unreadable(UnreadableItem),
}

/// The checks that one call applies to each item.
#[derive(Clone)]
pub struct ItemReader {
    table: Table,
    /// The entity that the key or the key condition selects, unless reading the target checks the same.
    source: Option<Entity>,
    target: ReadTarget,
    /// The type whose entities an item must be one of, if it is not read as that type.
    identity: Option<Schema>,
    /// Whether `identity` can reject an item.
    checks_identity: bool,
    target_check: Option<EntityCheck>,
    filter: ClientFilter,
    /// Whether an item that is not `source` is skipped. Otherwise it is unreadable.
    skips_other_sources: bool,
    /// The same for an item that is another entity than the target.
    skips_other_targets: bool,
}

impl ItemReader {
    /// Creates the reader of items of the entity `source` as `T`. Fails if `T` would miss stored values.
    pub fn new<T: DeserializeOwned>(table: &Table, source: &Entity) -> crate::Result<ItemReader> {
        let target = ReadTarget::of::<T>();
        let is_same_type = match target {
            ReadTarget::Derived(schema) => {
                check_view_names(schema, source).map(|()| source.is_described_by(schema))?
            }
            ReadTarget::Struct(names) => check_struct_names(names, source).map(|()| false)?,
            ReadTarget::Unknown => false,
        };
        Ok(ItemReader {
            table: table.clone(),
            source: (source.has_identity() && !is_same_type).then_some(*source),
            target,
            identity: None,
            checks_identity: false,
            target_check: EntityCheck::for_table(target.get_schema()),
            filter: ClientFilter::default(),
            skips_other_sources: false,
            skips_other_targets: false,
        })
    }

    /// Configures the reader for a query or a scan. An enum skips an unknown variant only on request.
    pub fn for_query_or_scan(self, filter: ClientFilter, skips_unknown_variants: bool) -> ItemReader {
        let is_enum = !self.target.get_schema().get_variants().is_empty();
        ItemReader {
            filter,
            skips_other_sources: true,
            skips_other_targets: skips_unknown_variants || !is_enum,
            ..self
        }
    }

    /// Makes the reader skip each item that is no entity of `schema`.
    pub fn with_identity(self, schema: Schema) -> ItemReader {
        let checks_identity = schema.list_entities(&Item::new()).any(|entity| entity.has_identity());
        ItemReader { identity: Some(schema), checks_identity, ..self }
    }

    /// Returns the entities that the reader checks items against.
    pub fn list_entities(&self) -> Vec<Entity> {
        let no_item = Item::new();
        let schema = self.identity.unwrap_or(self.target.get_schema());
        self.source.into_iter().chain(schema.list_entities(&no_item)).collect()
    }

    pub fn get_target(&self) -> ReadTarget {
        self.target
    }

    /// Returns the entity whose tag identifies the requested items.
    pub fn get_entity(&self) -> Entity {
        self.source.unwrap_or_else(|| Entity::from_record(self.target.get_schema()))
    }

    /// Completes the projection in `expressions`, if there is one, and checks that it covers the target.
    ///
    /// An error needs `key_names` to name an item, a cursor needs them to resume, and the entity check
    /// needs the tag, unless the index does not store it. `projected` is what an index stores.
    pub fn complete_projection(
        &self,
        expressions: ExpressionsBuilder,
        key_names: &[String],
        projected: Option<&ProjectedAttributes>,
    ) -> crate::Result<ExpressionsBuilder> {
        if expressions.get_projection().is_empty() {
            return Ok(expressions);
        }
        let tag_names = self.list_entities().into_iter().filter_map(|entity| Some(entity.tag?.name));
        let tag_names = tag_names.filter(|name| projected.is_none_or(|projected| projected.contains(name)));
        let names = key_names.iter().map(String::as_str).chain(tag_names.map(|name| -> &str { name }));
        let expressions = expressions.extend_projection(names, &self.filter);
        check_coverage(self.target, expressions.get_projection())?;
        Ok(expressions)
    }

    /// Classifies the item in `text`, given the `result` of reading it as `T`.
    #[inline]
    pub fn classify<T: DeserializeOwned>(&self, text: &str, result: crate::Result<T>) -> Outcome<T> {
        match result {
            Ok(item)
                if self.source.is_none()
                    && !self.checks_identity
                    && self.target_check.is_none()
                    && self.filter.is_empty() =>
            {
                Outcome::Match(item)
            }
            result => self.apply_checks(text, result),
        }
    }

    fn apply_checks<T: DeserializeOwned>(&self, text: &str, mut result: crate::Result<T>) -> Outcome<T> {
        let attributes = TextAttributes::new(text);
        let create_unreadable = |error| {
            let item = attributes.get_item().clone();
            Outcome::Unreadable(UnreadableItem { key: self.table.extract_key(&item), item, error })
        };
        if let Some(Err(error)) = self.source.map(|source| source.check_item(&attributes)) {
            return if self.skips_other_sources { Outcome::OtherEntity } else { create_unreadable(error) };
        }
        if let Some(schema) = self.identity
            && schema.list_entities(&attributes).all(|entity| entity.check_item(&attributes).is_err())
        {
            return Outcome::OtherEntity;
        }
        if let Some(check) = &self.target_check {
            result = check.verify(&attributes, result);
        }
        if self.skips_other_targets
            && result.as_ref().is_err_and(|error| error.kind() == ErrorKind::UnknownEntity)
        {
            return Outcome::OtherEntity;
        }
        match (self.filter.accepts(&attributes), result) {
            (Ok(false), _) => Outcome::Filtered,
            (Ok(true), Ok(item)) => Outcome::Match(item),
            (_, Err(error)) | (Err(error), _) => create_unreadable(error),
        }
    }

    /// Reads the text of one item, if there is one.
    pub fn read_optional<T: DeserializeOwned>(&self, text: Option<&str>) -> Result<Option<T>> {
        match text.map(|text| self.classify(text, crate::from_str(text))) {
            Some(Outcome::Match(item)) => Ok(Some(item)),
            Some(Outcome::Unreadable(item)) => Err(Error::from(item)),
            None | Some(Outcome::Filtered | Outcome::OtherEntity) => Ok(None),
        }
    }
}

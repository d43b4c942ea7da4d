//! Conditions on the variant of an enum.

use super::condition::Condition;
use super::field::FieldContext;
use super::path::FieldPath;
use super::predicate::{Predicate, Term};
use crate::error::Result;
use crate::error::path::Step;
use crate::schema::entity::Entity;
use crate::schema::representation::LegacyForm;
use crate::schema::{Body, Tagging, Variant};
use crate::value::Value;

impl<R> FieldContext<R> {
    /// Tests whether the enum at this location is the variant at `index` in its shape.
    pub fn test_variant(&self, index: usize) -> Condition<R> {
        let variant = &self.schema.get_variants()[index];
        let is_migrated = variant.is_migrated || self.path.get_position().is_migrated;
        let name_count = if is_migrated { 1 } else { usize::MAX };
        let get_child = |name: &str| self.path.to_element(Ok(Step::Name(name.to_owned())), "");
        match (variant.tagging, variant.body) {
            (Tagging::Internal(tag) | Tagging::Adjacent(tag, _), _) => {
                let names = Entity::from_variant(variant).list_tag_values().take(name_count);
                Condition::of_path(&get_child(tag), |path| build_name_predicate(path, names))
            }
            // A flattened unit variant is an attribute name instead.
            (_, Body::Unit) if self.path.len() > 0 && !self.path.is_flattened => {
                Condition::of_path(&self.path, |path| {
                    build_name_predicate(path, list_names(variant, name_count))
                })
            }
            _ => list_names(variant, name_count)
                .map(|name| Condition::of_path(&get_child(name), build_presence_predicate))
                .reduce(Condition::or)
                .expect("a variant has a stored name"),
        }
    }
}

fn list_names(variant: &Variant, max_count: usize) -> impl Iterator<Item = &'static str> {
    variant.names.accepted.iter().copied().take(max_count)
}

fn build_name_predicate(path: &FieldPath, names: impl Iterator<Item = &'static str>) -> Result<Predicate> {
    let names: Vec<_> = names.map(Value::from).collect();
    let predicate = path.build_value_predicate(&|term| Predicate::is_one_of(&term, &names))?;
    Ok(path.mark_legacy(predicate, &LegacyForm::None, true))
}

fn build_presence_predicate(path: &FieldPath) -> Result<Predicate> {
    let is_present =
        |term: Term| term.get_path().map_or(Predicate::TRUE, |path| Predicate::Exists(path.clone()));
    Ok(path.mark_legacy(path.build_value_predicate(&is_present)?, &LegacyForm::None, true))
}

//! Translates the changes of an update into clauses, and into the guards that keep the item readable.

use smallvec::SmallVec;

use super::arithmetic::{NumberRange, Operator, create_unguarded_error, find_range};
use super::comparison::build_not_null_predicate;
use super::guard::{Guards, Refusal};
use super::keys::{KeyData, create_omitted_key_error};
use super::operand::{Expression, Source, SumOperands};
use super::path::{DocumentPath, FieldPath, build_any_exists_predicate, prefix_error_path, to_public_path};
use super::predicate::{Comparator, Predicate, Term, into_members};
use super::update::{Change, Changes};
use crate::error::path::Step;
use crate::error::{Error, ErrorKind, Result};
use crate::value::Value;

/// The right-hand side of a `SET`.
#[derive(Clone, Debug)]
pub enum Assigned {
    Value(Value),
    At(DocumentPath),
    IfNotExists(DocumentPath, Value),
    Sum(Box<[Assigned; 2]>, Operator),
    ListAppend(Box<[Assigned; 2]>),
}

#[derive(Clone, Debug)]
pub enum Clause {
    Set(Assigned),
    Remove,
    Add(Value),
    Delete(Value),
}

#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub clauses: Vec<(DocumentPath, Clause)>,
    pub guards: Guards,
    /// The predicates whose failure is reported as that of the caller's own condition.
    pub conditions: Vec<Predicate>,
    /// Whether applying the update twice differs from applying it once.
    #[cfg_attr(not(feature = "aws-sdk"), expect(dead_code, reason = "only the SDK calls read it"))]
    pub is_non_idempotent: bool,
}

impl Plan {
    pub fn of_update(key: &KeyData, mut changes: Changes) -> Result<Plan> {
        let entity = changes.find_entity(key);
        if let Some(version) = entity.find_version() {
            changes.increment_version(&entity, version)?;
        }
        let mut plan = Plan { is_non_idempotent: changes.is_non_idempotent(), ..Plan::default() };
        for (path, change) in &mut changes.list {
            resolve_omission(path, change).map_err(|error| path.attach_path(&error))?;
        }
        plan.add_keys(key, &entity, &changes)?;
        for (path, _) in &changes.list {
            plan.require_optional_groups(path, &changes);
        }
        for (path, change) in changes.list {
            plan.add_change(&path, change, changes.is_unchecked)
                .map_err(|error| prefix_error_path(&error, &path.to_stored(), error.path().steps().len()))?;
        }
        plan.check_overlaps()?;
        plan.guards.require_capacity();
        Ok(plan)
    }

    /// Sets the attribute at `path`, or removes it if `value` is `None`.
    pub fn assign(&mut self, path: DocumentPath, value: Option<Value>) {
        self.clauses.push((path, value.map_or(Clause::Remove, |value| Clause::Set(Assigned::Value(value)))));
    }

    /// Requires that each flattened `Option` on `path` is `Some`, or that the update sets its required fields.
    fn require_optional_groups(&mut self, path: &FieldPath, changes: &Changes) {
        for (parent, group) in path.list_optional_groups() {
            for names in group.list_required_attributes() {
                let attribute = [&parent[..], &[Step::Name(names[0].to_owned())]].concat();
                if !changes.writes_attribute(&attribute) {
                    self.guards.require(
                        Refusal::NoValue(to_public_path(&attribute)),
                        build_any_exists_predicate(&parent, &names),
                    );
                }
            }
        }
    }

    fn add_change(&mut self, path: &FieldPath, change: Change, is_unchecked: bool) -> Result<()> {
        let stored_path = path.to_stored();
        let last_index = path.len() - 1;
        let is_replacement = matches!(change, Change::Set(_) | Change::RemoveElement);
        let clause = match change {
            Change::Given(value) => {
                let value = value
                    .filter(|value| *value != Value::Null && path.encode_sentinel().as_ref() != Some(value));
                self.conditions.push(path.build_is_in_predicate(vec![value])?);
                return Ok(());
            }
            Change::RemoveElement | Change::Set(Expression::Absent | Expression::Skipped(_)) => {
                Clause::Remove
            }
            Change::Set(Expression::One(source)) => {
                check_copy(&source, path)?;
                Clause::Set(self.read_source(source))
            }
            Change::Set(Expression::Sum(sum)) => {
                let SumOperands { left, operator, right, range } = *sum;
                if !is_unchecked {
                    check_scale(&left, path).and(check_scale(&right, path))?;
                    if let Some(range) = find_guarded_range(path, range)? {
                        self.require_range(&stored_path, range.guard(&left, operator, &right)?);
                    }
                }
                Clause::Set(Assigned::Sum(
                    Box::new([self.read_source(left), self.read_source(right)]),
                    operator,
                ))
            }
            Change::Add { amount, range } => {
                if !is_unchecked && let Some(range) = find_guarded_range(path, range)? {
                    let stored = Source::with_fallback(path, 0.into());
                    let is_in_range = range.guard(&stored, Operator::Plus, &Source::Value(amount.clone()))?;
                    self.require_range(&stored_path, is_in_range);
                }
                Clause::Add(amount)
            }
            Change::Insert(set) => self.insert_members(path, set)?,
            Change::Delete(set) => self.delete_members(path, set)?,
            Change::Append(elements) => {
                let [old, new] = self.extend_list(path, elements)?;
                Clause::Set(Assigned::ListAppend(Box::new([old, new])))
            }
            Change::Prepend(elements) => {
                let [old, new] = self.extend_list(path, elements)?;
                Clause::Set(Assigned::ListAppend(Box::new([new, old])))
            }
        };
        if !matches!(clause, Clause::Remove | Clause::Delete(_)) {
            if let Step::Index(_) = stored_path[last_index] {
                // DynamoDB appends if the index is out of range.
                self.guards.require_value(&stored_path, Predicate::Exists);
            } else if let max_items @ Some(_) = path.get_parent_max_items() {
                let is_present = Predicate::Exists(stored_path.clone());
                self.guards.record_insertions(&stored_path[..last_index], max_items, [Some(is_present)]);
            }
        }
        self.guards.require_migrated(path, if is_replacement { last_index } else { path.len() });
        self.guards.require_parent(&stored_path);
        if !is_replacement {
            self.guards.require_not_null(path);
        }
        self.clauses.push((stored_path, clause));
        if is_replacement {
            for alias in path.list_alias_paths() {
                self.clauses.push((alias, Clause::Remove));
            }
        }
        Ok(())
    }

    fn require_range(&mut self, target: &DocumentPath, is_in_range: Predicate) {
        let refusal = Refusal::OutOfBounds(to_public_path(target));
        self.guards.require(refusal, is_in_range.replace_constant(|| target.clone()));
    }

    /// Returns the operands of `list_append`: the stored list, and the new elements.
    fn extend_list(&mut self, path: &FieldPath, elements: Vec<Value>) -> Result<[Assigned; 2]> {
        let stored_path = path.to_stored();
        let max_items = path.get_rules().max_items;
        let default = path.encode_default()?.map(into_members).unwrap_or_default();
        self.guards.record_insertions(&stored_path, max_items, elements.iter().map(|_| None));
        if max_items.is_some_and(|max| default.len() + elements.len() > max) {
            self.guards.require(
                Refusal::OutOfBounds(to_public_path(&stored_path)),
                Predicate::Exists(stored_path.clone()),
            );
        }
        Ok([Assigned::IfNotExists(stored_path, Value::L(default)), Assigned::Value(elements.into())])
    }

    fn insert_members(&mut self, path: &FieldPath, set: Value) -> Result<Clause> {
        let stored_path = path.to_stored();
        let contains = |member| Predicate::Contains(Term::Path(stored_path.clone()), member);
        let members = into_members(set.clone());
        for alias in members.iter().flat_map(|member| list_member_aliases(path, member)) {
            self.guards
                .require(Refusal::NeedsMigrating(to_public_path(&stored_path)), !contains(alias.into()));
        }
        if path.encode_default()?.is_some() {
            self.guards.require_value(&stored_path, Predicate::Exists);
        }
        let presence_tests = members.into_iter().map(|member| Some(contains(member)));
        self.guards.record_insertions(&stored_path, path.get_rules().max_items, presence_tests);
        Ok(Clause::Add(set))
    }

    fn delete_members(&mut self, path: &FieldPath, mut set: Value) -> Result<Clause> {
        if let Value::Ss(names) = &mut set {
            let aliases: Vec<_> =
                names.iter().flat_map(|name| list_member_aliases(path, &name.as_str().into())).collect();
            names.extend(aliases.into_iter().map(str::to_owned));
        }
        if path.encode_default()?.is_some() {
            let stored_path = path.to_stored();
            let deleted = into_members(set.clone());
            let is_larger = Predicate::compare_size(stored_path.clone(), Comparator::Gt, deleted.len());
            let contains_none = Predicate::all(
                deleted
                    .into_iter()
                    .map(|member| !Predicate::Contains(Term::Path(stored_path.clone()), member)),
            );
            self.guards.require_value(&stored_path, Predicate::Exists);
            self.guards.require(
                Refusal::Emptied(to_public_path(&stored_path)),
                Predicate::any([is_larger, contains_none]),
            );
        }
        Ok(Clause::Delete(set))
    }

    fn read_source(&mut self, source: Source) -> Assigned {
        let source = match source {
            Source::Value(value) => return Assigned::Value(value),
            Source::Field(source) => *source,
        };
        let stored_path = source.path.to_stored();
        self.guards.require_migrated(&source.path, source.path.len());
        self.guards.require_not_null(&source.path);
        let Some(fallback) = source.fallback else {
            self.guards.require_value(&stored_path, |path| build_not_null_predicate(Term::Path(path)));
            return Assigned::At(stored_path);
        };
        if source.is_default {
            self.guards.require_parent(&stored_path);
            self.require_optional_groups(&source.path, &Changes::default());
        }
        Assigned::IfNotExists(stored_path, fallback)
    }

    fn check_overlaps(&self) -> Result<()> {
        let mut paths: SmallVec<_, 8> = self.clauses.iter().map(|(path, _)| path).collect();
        paths.sort_unstable();
        let Some([outer, inner]) = paths.array_windows().find(|[outer, inner]| inner.starts_with(outer))
        else {
            return Ok(());
        };
        let message = format_args!(
            "the update also changes {}; DynamoDB allows one change to a value",
            to_public_path(outer)
        );
        Err(prefix_error_path(&Error::new(ErrorKind::Expression, message), inner, 0))
    }
}

/// Returns the range that the result of arithmetic on `target` must be within, if it needs a guard.
fn find_guarded_range(target: &FieldPath, declared: Option<(i128, i128)>) -> Result<Option<NumberRange>> {
    if target.get_position().field.is_skippable && target.is_key_field() {
        return Err(create_unguarded_error(
            "the result may be a value that `skip_serializing_if` omits from this sparse index; use `set` with a value",
        ));
    }
    find_range(target, declared)
}

/// Keeps the removal of an attribute only if its absence reads as the value that is set.
fn resolve_omission(path: &FieldPath, change: &mut Change) -> Result<()> {
    let (Change::Set(Expression::Absent | Expression::Skipped(_)), field) =
        (&change, path.get_position().field)
    else {
        return Ok(());
    };
    let default = path.encode_default()?;
    match change {
        // Only an index key omits `None` under a default of `Some`.
        Change::Set(Expression::Absent) if default.is_some() && !path.get_position().is_set() => {
            return Err(create_omitted_key_error());
        }
        Change::Set(Expression::Skipped(value)) => {
            let is_none = *value == Value::Null || path.encode_sentinel().as_ref() == Some(value);
            if field.is_required() || default.as_ref() != (!is_none).then_some(&*value) {
                *change = Change::Set(Expression::One(Source::Value(std::mem::take(value))));
            }
        }
        _ => {}
    }
    Ok(())
}

/// Returns the aliases of `member`, if it is a variant of an enum.
fn list_member_aliases(set: &FieldPath, member: &Value) -> impl Iterator<Item = &'static str> + use<> {
    let names = member.as_str().map(|name| set.get_position().get_element("").get_variant_names(name));
    names.unwrap_or_default().iter().skip(1).copied()
}

/// DynamoDB makes a copy, so only the declaration of its source can show that it is valid for `target`.
fn check_copy(source: &Source, target: &FieldPath) -> Result<()> {
    let Some(source_path) = source.get_path().filter(|path| path.to_stored() != target.to_stored()) else {
        return Ok(());
    };
    target.check_same_form(source_path)?;
    check_scale(source, target)?;
    if target.get_position().field.is_skippable && target.is_key_field() {
        let message = "the copy may be a value that `skip_serializing_if` omits from this sparse index; use `set` with a value";
        return Err(Error::new(ErrorKind::Key, message));
    }
    let source_rules = source_path.get_rules();
    let target_rules = target.get_rules();
    if is_within(source_rules.max_len, target_rules.max_len)
        && is_within(source_rules.max_items, target_rules.max_items)
    {
        return Ok(());
    }
    let message = format_args!(
        "a copy of {source_path:?} could exceed this field's `max_len` or `max_items`; use `set` with a value"
    );
    Err(Error::new(ErrorKind::Bound, message))
}

fn check_scale(source: &Source, target: &FieldPath) -> Result<()> {
    let get_scale = |path: &FieldPath| path.get_position().strip_wrappers().field.forms.scale;
    match source.get_path() {
        Some(path) if !is_within(get_scale(path), get_scale(target)) => {
            let message = format_args!(
                "{path:?} can have more decimal places than this field's `scale`; use a value instead of the field"
            );
            Err(Error::new(ErrorKind::Bound, message))
        }
        _ => Ok(()),
    }
}

/// Whether `bound` is at least as strict as `limit`. `None` means no bound.
fn is_within(bound: Option<usize>, limit: Option<usize>) -> bool {
    limit.is_none_or(|limit| bound.is_some_and(|bound| bound <= limit))
}

impl Changes {
    /// Whether the update changes the top-level attribute `name`, or anything within it.
    pub(super) fn modifies_attribute(&self, name: &str) -> bool {
        self.list.iter().any(|(path, change)| path.starts_at(name) && !matches!(change, Change::Given(_)))
    }

    /// Whether the attribute at `attribute` exists after the update, even if it was absent before.
    pub(super) fn writes_attribute(&self, attribute: &[Step]) -> bool {
        self.list.iter().any(|(path, change)| {
            let stores_nothing = matches!(
                change,
                Change::Set(Expression::Absent | Expression::Skipped(_))
                    | Change::RemoveElement
                    | Change::Delete(_)
                    | Change::Given(_)
            );
            !stores_nothing && path.to_stored() == attribute
        })
    }

    /// Whether a change reads an attribute that the update changes.
    fn is_non_idempotent(&self) -> bool {
        let is_changed = |source: &Source| {
            source.get_path().map(FieldPath::to_stored).is_some_and(|source| {
                let mut changed = self.list.iter().filter(|(_, change)| !matches!(change, Change::Given(_)));
                changed.any(|(path, _)| {
                    path.to_stored().iter().zip(&source).all(|(changed, read)| changed == read)
                })
            })
        };
        self.list.iter().any(|(path, change)| match change {
            Change::Add { .. } | Change::Append(_) | Change::Prepend(_) => true,
            Change::RemoveElement => matches!(path.to_stored().last(), Some(Step::Index(_))),
            Change::Set(Expression::Sum(sum)) => is_changed(&sum.left) || is_changed(&sum.right),
            // `set_if_not_exists` copies the attribute to itself.
            Change::Set(Expression::One(source)) => {
                source.get_path().is_some_and(|source| source.to_stored() != path.to_stored())
                    && is_changed(source)
            }
            _ => false,
        })
    }
}

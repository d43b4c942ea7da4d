//! The path from an item to a field, with the aliases and the default that a read uses at each step.

use std::fmt;
use std::sync::Arc;

use smallvec::SmallVec;

use super::legacy::{Converter, LegacyAware};
use super::predicate::{Comparator, Predicate, Term, get_child};
use crate::error::path::{Path, Step};
use crate::error::{Error, ErrorKind, Result};
use crate::schema::codec::{Codec, Purpose};
use crate::schema::entity::{Entity, Schema};
use crate::schema::keys::{KeyPart, Keys};
use crate::schema::representation::{LegacyForm, TypePosition};
use crate::schema::{Absence, Field, FieldConstraints, Shape};
use crate::value::Value;
use crate::value::tag::Tag;

/// A path as an expression contains it, with one name at each step.
pub type DocumentPath = Vec<Step>;

/// The maximum number of combinations of names that a condition or a projection lists for one field. The count is
/// the product over the steps, so beyond it a condition tests the stored names and detects the others.
const MAX_NAME_COMBINATIONS: usize = 8;

/// Returns the path of the top-level attribute `name`.
pub fn create_path(name: &str) -> DocumentPath {
    vec![Step::Name(name.to_owned())]
}

fn append_step(parent: &[Step], step: Step) -> DocumentPath {
    parent.iter().cloned().chain([step]).collect()
}

pub fn to_public_path(path: &[Step]) -> Path {
    path.iter().cloned().collect()
}

/// Returns `error` with the path `prefix`, followed by its own path without the first `skip_count` steps.
pub fn prefix_error_path(error: &Error, prefix: &[Step], skip_count: usize) -> Error {
    let steps = prefix.iter().chain(error.path().steps().iter().skip(skip_count));
    steps.rev().fold(Error::new(error.kind(), error.message()), |error, step| match step {
        Step::Name(name) => error.within(name),
        Step::Index(index) => error.within_index(*index),
    })
}

/// A field's `Codec` without its Rust type. Every value is encoded for comparison.
pub trait StoredCodec: Send + Sync {
    /// Returns the stored value that reads as the field's default, unless that is `None` or an empty set.
    fn encode_default(&self) -> Result<Option<Value>>;

    /// Returns the value other than `NULL` that the field's adapter writes for `None`, if there is one.
    fn encode_sentinel(&self) -> Option<Value>;

    /// Reads `stored` and encodes the result in the current form.
    fn recode(&self, stored: Value) -> Result<Option<Value>>;
}

/// A `Codec` and the field that it belongs to.
pub struct FieldCodec<T> {
    pub codec: Codec<T>,
    pub field: &'static Field,
}

impl<T> StoredCodec for FieldCodec<T> {
    fn encode_default(&self) -> Result<Option<Value>> {
        let default = self.codec.encode_default(self.field)?;
        Ok(default
            .filter(|default| *default != Value::Null && self.encode_sentinel().as_ref() != Some(default)))
    }

    fn encode_sentinel(&self) -> Option<Value> {
        self.codec.encode_none(self.field).ok()?.filter(|none| *none != Value::Null)
    }

    fn recode(&self, stored: Value) -> Result<Option<Value>> {
        self.codec.recode(Some(stored), self.field, Purpose::Compare)
    }
}

/// The codec of a key part or a version, for a path that no generated method creates.
impl StoredCodec for &'static KeyPart {
    fn encode_default(&self) -> Result<Option<Value>> {
        if (self.get_field)().absence != Absence::Default {
            return Ok(None);
        }
        Ok(KeyPart::recode(self, None)?.filter(|default| *default != Value::Null))
    }

    fn encode_sentinel(&self) -> Option<Value> {
        let is_optional = (self.get_field)().absence == Absence::Empty;
        if !is_optional {
            return None;
        }
        KeyPart::recode(self, None).ok()?.filter(|none| *none != Value::Null)
    }

    fn recode(&self, stored: Value) -> Result<Option<Value>> {
        KeyPart::recode(self, Some(stored))
    }
}

#[derive(Clone)]
struct Segment {
    step: Step,
    /// Every name that a read accepts, starting with that of `step`. It is empty if there is no other.
    names: &'static [&'static str],
    position: TypePosition,
    /// For a field, as opposed to an element.
    codec: Option<Arc<dyn StoredCodec>>,
    /// For an element or a map's entry, the `max_items` of its collection.
    parent_max_items: Option<usize>,
    /// The innermost flattened `Option` that contains the field.
    optional_group: Option<Schema>,
}

#[derive(Clone, Default)]
pub struct FieldPath {
    /// Shared, because each change and each operand has a copy of its path.
    segments: Arc<[Segment]>,
    /// The schema of the item's type, if it derives `Dyno`.
    root: Option<Schema>,
    /// The keys of the item's type, and of each flattened type on the path.
    keys: SmallVec<&'static Keys, 2>,
    /// The flattened `Option` that the next field is in.
    optional_group: Option<Schema>,
    /// Whether the path ends at a flattened field of the struct at its last segment.
    pub(super) is_flattened: bool,
    /// Whether the value compares as its stored text, whatever its Rust type is.
    pub(super) is_text: bool,
    /// Why a step could not be added. It is reported when an expression uses the path.
    error: Option<Error>,
}

/// Builds the predicate for one stored value. It must be false of an absent attribute and of `NULL`.
pub type LeafBuilder<'a> = &'a dyn Fn(Term) -> Predicate;

impl FieldPath {
    /// Enters a derived struct at the end of the path.
    pub(super) fn enter(mut self, schema: Schema) -> FieldPath {
        if self.segments.is_empty() {
            self.root.get_or_insert(schema);
            self.keys.push(schema.keys);
        }
        self
    }

    pub(super) fn to_flattened(&self, field: &'static Field) -> FieldPath {
        let group = field.shape.is_option().then(|| Schema::from_inner_shape(field.shape));
        FieldPath { optional_group: group.or(self.optional_group), is_flattened: true, ..self.clone() }
    }

    /// Returns the path of `part`, which is a top-level field of `root`.
    pub(super) fn from_part(root: Schema, part: &'static KeyPart) -> FieldPath {
        FieldPath::default().enter(root).to_field(part.get_position(), Some(Arc::new(part)))
    }

    /// Without a `codec`, the path supports only the assignment of a stored value.
    pub(super) fn to_field(&self, position: TypePosition, codec: Option<Arc<dyn StoredCodec>>) -> FieldPath {
        let name = position.field.names.get_stored_name();
        // The table's configuration fixes the name and the form of its primary key.
        let mut primary_keys = self.keys.iter().flat_map(|keys| keys.iter_primary_attributes());
        let is_key = self.segments.is_empty() && primary_keys.any(|key| key.name == name);
        let names = position.field.names.accepted;
        self.append(Segment {
            step: Step::Name(name.to_owned()),
            names: if is_key { &names[..1] } else { names },
            position: TypePosition { is_migrated: position.is_migrated || is_key, ..position },
            codec,
            parent_max_items: None,
            optional_group: self.optional_group,
        })
    }

    /// Makes the path an error if it names a field of the item that may be stored only in the primary key.
    pub(super) fn reject_key_only(self) -> FieldPath {
        let Some(key_only) = self.get_position().field.forms.key_only.filter(|_| self.len() == 1) else {
            return self;
        };
        let message = format_args!(
            "a `key_only` field has no attribute for an expression to use; select it with the key or a key \
             condition, or test the attribute {:?} with `expr::attribute`",
            (key_only.get_key)().name
        );
        let error = self.attach_path(&Error::new(ErrorKind::Expression, message));
        FieldPath { error: Some(error), ..self }
    }

    /// `type_name` is the name of the element's Rust type.
    pub(super) fn to_element(&self, step: Result<Step>, type_name: &'static str) -> FieldPath {
        let step = match step {
            Ok(step) => step,
            Err(error) => return FieldPath { error: Some(self.attach_path(&error)), ..self.clone() },
        };
        let collection = self.get_position();
        let names = match (collection.strip_wrappers().shape, &step) {
            (Shape::Map(keys, _), Step::Name(key)) => {
                TypePosition { shape: *keys, ..collection }.get_variant_names(key)
            }
            _ => &[],
        };
        self.append(Segment {
            step,
            names,
            position: collection.get_element(type_name),
            codec: None,
            parent_max_items: collection.constraints.max_items,
            optional_group: None,
        })
    }

    fn append(&self, segment: Segment) -> FieldPath {
        FieldPath {
            segments: self.segments.iter().cloned().chain([segment]).collect(),
            root: self.root,
            keys: self.keys.clone(),
            optional_group: None,
            is_flattened: false,
            is_text: false,
            error: self.error.clone(),
        }
    }

    /// Returns the path, or the reason why it names no attribute.
    pub(super) fn check(&self) -> Result<&FieldPath> {
        match &self.error {
            Some(error) => Err(error.clone()),
            None if self.segments.is_empty() => {
                Err(Error::mismatch("an attribute", "a flattened field; name one of its own fields"))
            }
            None => Ok(self),
        }
    }

    /// Returns `error` with this path as its prefix.
    pub(super) fn attach_path(&self, error: &Error) -> Error {
        prefix_error_path(error, &self.to_stored(), 0)
    }

    pub(super) fn get_position(&self) -> TypePosition {
        self.segments.last().map_or(TypePosition::from_field(&Field::PLAIN, ""), |segment| segment.position)
    }

    pub(super) fn get_rules(&self) -> FieldConstraints {
        self.get_position().constraints
    }

    pub(super) fn get_codec(&self) -> Option<&dyn StoredCodec> {
        self.segments.last()?.codec.as_deref()
    }

    pub(super) fn encode_default(&self) -> Result<Option<Value>> {
        self.get_codec()
            .map_or(Ok(None), StoredCodec::encode_default)
            .map_err(|error| self.attach_path(&error))
    }

    pub(super) fn encode_sentinel(&self) -> Option<Value> {
        self.get_codec()?.encode_sentinel()
    }

    /// Whether a write of the whole item can store `NULL` here.
    pub(super) fn may_be_null(&self) -> bool {
        let position = self.get_position();
        position.shape.is_option()
            || position.is_set()
            || position.type_name.starts_with("core::option::Option<")
    }

    /// Whether the value, or a value that contains it, can be `None` or absent.
    pub(super) fn may_be_none(&self) -> bool {
        self.may_be_null()
            || self.segments.len() > 1
            || self.segments.iter().any(|segment| segment.optional_group.is_some())
    }

    pub(super) fn get_root(&self) -> Option<Schema> {
        self.root
    }

    pub(super) fn get_keys(&self) -> &[&'static Keys] {
        &self.keys
    }

    /// Whether the field is itself a key of the table or of an index.
    pub(super) fn is_key_field(&self) -> bool {
        let mut attributes = self.keys.iter().flat_map(|keys| keys.attributes);
        self.len() == 1 && attributes.any(|attribute| attribute.is_field() && self.starts_at(attribute.name))
    }

    pub(super) fn len(&self) -> usize {
        self.segments.len()
    }

    /// Whether this is the top-level attribute `name`, or lies within it.
    pub(super) fn starts_at(&self, name: &str) -> bool {
        matches!(self.segments.first(), Some(Segment { step: Step::Name(first), .. }) if first == name)
    }

    /// If the path ends at an element of a bounded collection, returns the bound.
    pub(super) fn get_parent_max_items(&self) -> Option<usize> {
        self.segments.last()?.parent_max_items
    }

    /// Returns the path in stored names.
    pub(super) fn to_stored(&self) -> DocumentPath {
        self.to_stored_prefix(self.segments.len())
    }

    fn to_stored_prefix(&self, step_count: usize) -> DocumentPath {
        self.segments[..step_count].iter().map(|segment| segment.step.clone()).collect()
    }

    /// Returns the path of each alias of the last step, including those of a `migrated` field.
    pub(super) fn list_alias_paths(&self) -> impl Iterator<Item = DocumentPath> {
        let last_index = self.segments.len() - 1;
        let aliases = self.segments[last_index].names.iter().skip(1);
        aliases
            .map(move |&alias| append_step(&self.to_stored_prefix(last_index), Step::Name(alias.to_owned())))
    }

    /// Returns the path of each alias that stored items may contain, for the first `step_count` steps.
    pub(super) fn list_live_alias_paths(&self, step_count: usize) -> impl Iterator<Item = DocumentPath> {
        self.segments[..step_count].iter().enumerate().flat_map(move |(index, segment)| {
            segment.list_steps().skip(1).map(move |alias| append_step(&self.to_stored_prefix(index), alias))
        })
    }

    /// Returns the stored path and the legacy form of each of the first `step_count` steps that has one.
    pub(super) fn list_legacy_forms(
        &self,
        step_count: usize,
    ) -> impl Iterator<Item = (DocumentPath, LegacyForm)> {
        (0..step_count).filter_map(|index| match self.segments[index].position.find_legacy_form() {
            LegacyForm::None | LegacyForm::Undetectable => None,
            form => Some((self.to_stored_prefix(index + 1), form)),
        })
    }

    /// Returns each flattened `Option` on the path, with the stored path of the map that contains it.
    pub(super) fn list_optional_groups(&self) -> impl Iterator<Item = (DocumentPath, Schema)> {
        (0..self.len()).filter_map(|index| {
            let group = self.segments[index].optional_group?;
            Some((self.to_stored_prefix(index), group))
        })
    }

    /// Returns how many leading steps have at most `MAX_NAME_COMBINATIONS` combinations of names.
    fn count_expandable_steps(&self) -> usize {
        let mut combination_count = 1_usize;
        let is_expandable = |(index, segment): &(usize, &Segment)| {
            combination_count *= segment.list_steps().count();
            *index == 0 || combination_count <= MAX_NAME_COMBINATIONS
        };
        self.segments.iter().enumerate().take_while(is_expandable).count()
    }

    /// Returns paths that contain every location from which a read may get the value.
    pub(super) fn list_projected_paths(&self) -> Vec<DocumentPath> {
        self.segments[..self.count_expandable_steps()].iter().fold(
            vec![DocumentPath::new()],
            |parents, segment| {
                parents
                    .iter()
                    .flat_map(|parent| segment.list_steps().map(|step| append_step(parent, step)))
                    .collect()
            },
        )
    }

    /// Applies `build` to the attribute that a read uses, with no default.
    pub(super) fn build_attribute_predicate(&self, build: &dyn Fn(DocumentPath) -> Predicate) -> Predicate {
        let build = |term| if let Term::Path(path) = term { build(path) } else { Predicate::FALSE };
        self.create_resolver(&build, &[], None).resolve_path(DocumentPath::new(), 0)
    }

    /// Applies `build` to the value that a read returns. The result is false if that is `None`.
    pub(super) fn build_value_predicate(&self, build: LeafBuilder<'_>) -> Result<Predicate> {
        // The resolver gives the same result for a plain field, but the condition then takes 60% longer to build.
        if let [segment] = &*self.segments
            && !segment.has_live_alias()
            && self.encode_default()?.is_none()
            && self.encode_sentinel().is_none()
        {
            return Ok(build(Term::Path(self.to_stored())));
        }
        let encode_default =
            |segment: &Segment| segment.codec.as_ref().map_or(Ok(None), |codec| codec.encode_default());
        let defaults: Vec<_> = self
            .segments
            .iter()
            .map(encode_default)
            .collect::<Result<_>>()
            .map_err(|error| self.attach_path(&error))?;
        Ok(self
            .create_resolver(build, &defaults, self.encode_sentinel())
            .resolve_path(DocumentPath::new(), 0))
    }

    fn create_resolver<'a>(
        &'a self,
        build: LeafBuilder<'a>,
        defaults: &'a [Option<Value>],
        sentinel: Option<Value>,
    ) -> Resolver<'a> {
        Resolver {
            path: self,
            build,
            defaults,
            sentinel,
            expands_aliases: self.count_expandable_steps() == self.len(),
        }
    }

    /// Marks `predicate`, a test of this path, as incorrect on the legacy representations of the path.
    ///
    /// `leaf_form` is the legacy form of the last step that affects the predicate.
    pub(super) fn mark_legacy(
        &self,
        predicate: Predicate,
        leaf_form: &LegacyForm,
        is_equality: bool,
    ) -> Predicate {
        if *leaf_form == LegacyForm::None && self.len() == 1 {
            return predicate;
        }
        let mut tests = vec![self.build_attribute_predicate(&|path| leaf_form.detect(&path))];
        for step_count in 1..self.len() {
            // An element cannot be addressed in a set or a binary.
            if let form @ (LegacyForm::Collection(_) | LegacyForm::AnyOf(_)) =
                self.segments[step_count - 1].position.find_legacy_form()
            {
                let parent = FieldPath { segments: self.segments[..step_count].into(), ..self.clone() };
                tests.push(parent.build_attribute_predicate(&|path| form.detect(&path)));
            }
        }
        let expands_aliases = self.count_expandable_steps() == self.len();
        if !expands_aliases {
            tests.extend(self.list_live_alias_paths(self.len()).map(Predicate::Exists));
        }
        let is_legacy = Predicate::any(tests);
        if is_legacy == Predicate::FALSE {
            return predicate;
        }
        let mut node = match predicate {
            Predicate::LegacyAware(node) => *node,
            predicate => LegacyAware {
                predicate,
                is_legacy: Predicate::FALSE,
                is_detectable: true,
                has_no_false_positive: is_equality,
                path: self.to_stored(),
                attributes: Vec::new(),
            },
        };
        node.is_legacy = Predicate::any([node.is_legacy, is_legacy]);
        node.is_detectable &= *leaf_form != LegacyForm::Undetectable;
        node.has_no_false_positive &= expands_aliases;
        node.attributes.extend(self.get_converter());
        Predicate::LegacyAware(Box::new(node))
    }

    /// Returns the converter of the top-level attribute, if it is a field of a derived type.
    pub(super) fn get_converter(&self) -> Option<Converter> {
        let first = self.segments.first()?;
        Some(Converter { names: first.names, codec: Arc::clone(first.codec.as_ref()?) })
    }
}

/// Expands a path into the alternatives that a read chooses among.
struct Resolver<'a> {
    path: &'a FieldPath,
    build: LeafBuilder<'a>,
    /// The default of each step. It is empty if defaults do not apply.
    defaults: &'a [Option<Value>],
    sentinel: Option<Value>,
    expands_aliases: bool,
}

impl Resolver<'_> {
    /// Resolves the steps from `index` on, within the stored value at `parent`.
    fn resolve_path(&self, parent: DocumentPath, index: usize) -> Predicate {
        let Some(segment) = self.path.segments.get(index) else {
            let is_sentinel = self
                .sentinel
                .iter()
                .filter(|&sentinel| self.build_constant_predicate(sentinel) != Predicate::FALSE);
            let is_sentinel = is_sentinel
                .map(|sentinel| Predicate::compare(parent.clone(), Comparator::Eq, sentinel.clone()));
            let is_sentinel = Predicate::any(is_sentinel);
            return Predicate::all([(self.build)(Term::Path(parent)), !is_sentinel]);
        };
        let mut absent_names = Vec::new();
        let mut alternatives = Vec::new();
        for step in segment.list_steps().take(if self.expands_aliases { usize::MAX } else { 1 }) {
            let child = append_step(&parent, step);
            let inside = self.resolve_path(child.clone(), index + 1);
            alternatives.push(Predicate::all(absent_names.iter().cloned().chain([inside])));
            absent_names.push(!Predicate::Exists(child));
        }
        if let Some(Some(default)) = self.defaults.get(index) {
            let matches = self.resolve_value(default, index + 1);
            let has_struct = self.build_struct_exists_predicate(parent, segment);
            alternatives.push(Predicate::all([matches, has_struct].into_iter().chain(absent_names)));
        }
        Predicate::any(alternatives)
    }

    /// Resolves the steps from `index` on, within the default `value`.
    fn resolve_value(&self, value: &Value, index: usize) -> Predicate {
        let Some(segment) = self.path.segments.get(index) else {
            let is_none = *value == Value::Null || self.sentinel.as_ref() == Some(value);
            return if is_none { Predicate::FALSE } else { self.build_constant_predicate(value) };
        };
        let default = self.defaults[index].as_ref().filter(|_| value.tag() == Tag::M);
        get_child(value, &segment.step)
            .or(default)
            .map_or(Predicate::FALSE, |child| self.resolve_value(child, index + 1))
    }

    fn build_constant_predicate(&self, value: &Value) -> Predicate {
        (self.build)(Term::Value(value.clone())).fold_constants()
    }

    /// Returns a predicate that is true if a read finds the struct that contains `segment`.
    fn build_struct_exists_predicate(&self, parent: DocumentPath, segment: &Segment) -> Predicate {
        let required =
            segment.optional_group.and_then(|group| group.list_required_attributes().into_iter().next());
        match required {
            Some(names) => build_any_exists_predicate(&parent, &names),
            None if parent.is_empty() => {
                let keys = self.path.root.map(|root| Entity::from_record(root).keys);
                Predicate::ItemExists(
                    keys.and_then(|keys| keys.iter_primary_attributes().next()).map(|key| key.name),
                )
            }
            None => Predicate::has_type(parent, Tag::M),
        }
    }
}

/// Returns a predicate that is true if the map at `parent` contains one of `names`.
pub fn build_any_exists_predicate(parent: &[Step], names: &[&str]) -> Predicate {
    Predicate::any(
        names.iter().map(|&name| Predicate::Exists(append_step(parent, Step::Name(name.to_owned())))),
    )
}

impl fmt::Debug for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", to_public_path(&self.to_stored()))
    }
}

impl Segment {
    fn has_live_alias(&self) -> bool {
        self.names.len() > 1 && !self.position.is_migrated
    }

    /// Returns the stored step, and then each alias that stored items may contain.
    fn list_steps(&self) -> impl Iterator<Item = Step> {
        let alias_count = if self.position.is_migrated { 0 } else { usize::MAX };
        let aliases = self.names.iter().skip(1).take(alias_count);
        [self.step.clone()].into_iter().chain(aliases.map(|&alias| Step::Name(alias.to_owned())))
    }
}

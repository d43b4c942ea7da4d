//! Translates a comparison of Rust values into a predicate over stored values.

use super::path::FieldPath;
use super::predicate::{Comparator, Predicate, Term, compare_values, into_members};
use super::rounding::find_rounding_interval;
use crate::error::{Error, ErrorKind, Result};
use crate::interop::type_class::TypeClass;
use crate::numeric::number::Number;
use crate::schema::Shape;
use crate::schema::representation::{Equality, LegacyForm, TypePosition};
use crate::value::Value;
use crate::value::tag::Tag;

/// The maximum number of decimal places that `rust_decimal` keeps, and so prints.
const MAX_DECIMAL_PLACES: usize = 28;

/// The stored values that read as one Rust value.
enum Equivalents {
    Values(Vec<Value>),
    /// Every number from the first to the second.
    Interval(Number, Number),
    /// A list of these distinct elements in any order.
    Permutations(Vec<Value>),
}

fn create_expression_error(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Expression, message)
}

pub fn create_order_error() -> Error {
    create_expression_error(
        "the stored text of this type does not sort as its values do; store it with `number` or `timestamp`, pad \
         it in a key template, or call `as_text()` to compare the text",
    )
}

/// Returns the type with which a field stores any value, given a function that reads and rewrites one.
pub fn find_stored_tag(position: TypePosition, recode: impl Fn(Value) -> Option<Value>) -> Tag {
    match (position.get_encoding(), position.strip_wrappers().shape) {
        (Some(encoding), _) => encoding.get_tag(),
        (None, Shape::Byte) => Tag::N,
        (None, Shape::Fixed(tag, ..) | Shape::VariableLength(tag)) => tag,
        _ if matches!(
            position.classify_type(),
            TypeClass::Integer | TypeClass::Number | TypeClass::F32 | TypeClass::F64
        ) =>
        {
            Tag::N
        }
        _ => [Value::from(1), Value::B(vec![0; 16])]
            .into_iter()
            .find_map(recode)
            .map_or(Tag::S, |value| value.tag()),
    }
}

impl FieldPath {
    fn classify(&self, position: TypePosition) -> TypeClass {
        if self.is_text { TypeClass::Text } else { position.classify_type() }
    }

    fn find_equivalents(&self, position: TypePosition, value: Value) -> Result<Equivalents> {
        let is_encoded = position.get_encoding().is_some();
        Ok(match (self.classify(position), value) {
            (class @ (TypeClass::F32 | TypeClass::F64), Value::N(number)) => {
                let (low, high) = find_rounding_interval(number, class);
                Equivalents::Interval(low, high)
            }
            (TypeClass::Decimal, Value::S(text)) if let Ok(number) = text.parse() => {
                Equivalents::Values(list_decimal_texts(number))
            }
            (TypeClass::ZonedTime, Value::S(_) | Value::L(_)) if !is_encoded => {
                return Err(self.create_text_equality_error());
            }
            (TypeClass::UnorderedCollection, Value::L(elements)) if elements.len() > 1 => {
                Equivalents::Permutations(elements)
            }
            (_, Value::S(name)) if let names @ [_, ..] = position.get_variant_names(&name) => {
                Equivalents::Values(names.iter().map(|&name| name.into()).collect())
            }
            (_, value) => Equivalents::Values(vec![value]),
        })
    }

    fn create_text_equality_error(&self) -> Error {
        self.attach_path(&create_expression_error(
            "equal values of this type can be stored differently; store it with `number`, `timestamp` or `set`, \
             compare the fields inside it, or call `as_text()` to compare the text",
        ))
    }

    /// Returns the legacy form that affects a comparison of the whole value at `position`.
    fn find_value_legacy_form(&self, position: TypePosition, is_container: bool) -> Result<LegacyForm> {
        match is_container.then(|| position.find_inner_equality()) {
            Some(Equality::Never) if !self.is_text => Err(self.create_text_equality_error()),
            Some(Equality::AfterRecoding) => Ok(LegacyForm::Undetectable),
            _ => Ok(position.find_legacy_form()),
        }
    }

    /// Tests whether a read returns neither `None` nor an empty set.
    pub(super) fn build_is_some_predicate(&self) -> Result<Predicate> {
        let position = self.get_position();
        if position.is_set() && !position.shape.is_option() {
            return self.build_size_predicate(Comparator::Gt, 0);
        }
        // Only an adapter can have stored `None` as a value.
        let has_sentinel = position.field.forms.has_legacy_adapter && self.may_be_null();
        let form = if has_sentinel { position.find_legacy_form() } else { LegacyForm::None };
        Ok(self.mark_legacy(self.build_value_predicate(&build_not_null_predicate)?, &form, false))
    }

    /// Tests whether a read returns one of `values`. `None` stands for `None` and for an empty set.
    pub(super) fn build_is_in_predicate(&self, values: Vec<Option<Value>>) -> Result<Predicate> {
        let position = self.get_position();
        let is_none =
            if values.contains(&None) { !self.build_is_some_predicate()? } else { Predicate::FALSE };
        let is_container =
            values.iter().flatten().any(|value| matches!(value, Value::L(_) | Value::M(_) | Value::Ss(_)));
        let mut listed = Vec::new();
        let mut others = Vec::new();
        for value in values.into_iter().flatten() {
            match self.find_equivalents(position, value)? {
                Equivalents::Values(values) => listed.extend(values),
                other => others.push(other),
            }
        }
        if listed.is_empty() && others.is_empty() {
            return Ok(is_none);
        }
        others.insert(0, Equivalents::Values(listed));
        let is_equal = self
            .build_value_predicate(&|term| Predicate::any(others.iter().map(|values| values.test(&term))))?;
        Ok(Predicate::any([
            self.mark_legacy(is_equal, &self.find_value_legacy_form(position, is_container)?, true),
            is_none,
        ]))
    }

    /// Returns the interval of stored values that read as `value`, if they sort as the Rust values do.
    fn find_ordered_interval(&self, value: Value) -> Result<(Value, Value)> {
        self.check_order(value.tag())?;
        Ok(match value {
            Value::N(number) => {
                let (low, high) = find_rounding_interval(number, self.classify(self.get_position()));
                (low.into(), high.into())
            }
            value => (value.clone(), value),
        })
    }

    fn check_order(&self, tag: Tag) -> Result<()> {
        if !matches!(tag, Tag::S | Tag::N | Tag::B) {
            return Err(self
                .attach_path(&create_expression_error("only strings, numbers and binaries have an order")));
        }
        if self.is_text || self.get_position().has_stored_order(tag) {
            Ok(())
        } else {
            Err(self.attach_path(&create_order_error()))
        }
    }

    fn mark_leaf_form(&self, predicate: Predicate) -> Predicate {
        self.mark_legacy(predicate, &self.get_position().find_legacy_form(), false)
    }

    /// Tests `field comparator value`, where `comparator` is not `Eq`.
    pub(super) fn build_order_predicate(&self, comparator: Comparator, value: Value) -> Result<Predicate> {
        let (low, high) = self.find_ordered_interval(value)?;
        let limit =
            Term::Value(if matches!(comparator, Comparator::Lt | Comparator::Ge) { low } else { high });
        Ok(self.mark_leaf_form(
            self.build_value_predicate(&|term| Predicate::Compare(term, comparator, limit.clone()))?,
        ))
    }

    pub(super) fn build_between_predicate(&self, low: Value, high: Value) -> Result<Predicate> {
        let is_ascending = compare_values(&low, &high).is_some_and(|order| order.is_le());
        let (low, _) = self.find_ordered_interval(low)?;
        let (_, high) = self.find_ordered_interval(high)?;
        if !is_ascending {
            return Err(self.attach_path(&create_expression_error(
                "the lower bound of `between` is greater than its upper bound",
            )));
        }
        Ok(self.mark_leaf_form(
            self.build_value_predicate(&|term| Predicate::Between(term, low.clone(), high.clone()))?,
        ))
    }

    /// Tests a string with `build`, as `begins_with` does.
    pub(super) fn build_text_predicate(&self, build: &dyn Fn(Term) -> Predicate) -> Result<Predicate> {
        Ok(self.mark_leaf_form(self.build_value_predicate(build)?))
    }

    /// Tests `size(field) comparator size`, which must be false of size zero.
    pub(super) fn build_size_predicate(&self, comparator: Comparator, size: usize) -> Result<Predicate> {
        let position = self.get_position();
        // A collection has the same number of elements in every form.
        let form = match position.find_legacy_form() {
            form @ (LegacyForm::OtherThan(_) | LegacyForm::AnyOf(_)) => form,
            _ => LegacyForm::None,
        };
        let predicate = self.build_value_predicate(&|term| {
            Predicate::Compare(term.into_size(), comparator, Term::Value(size.into()))
        })?;
        Ok(self.mark_legacy(predicate, &form, false))
    }

    /// Tests whether a list or set contains the one element of `singleton`, whose Rust type is `type_name`.
    pub(super) fn build_contains_predicate(
        &self,
        singleton: Option<Value>,
        type_name: &'static str,
    ) -> Result<Predicate> {
        let element = singleton.and_then(|singleton| into_members(singleton).pop());
        let element = element
            .ok_or_else(|| self.attach_path(&Error::mismatch("a list or set", "another stored form")))?;
        let position = self.get_position();
        let element_position = position.get_element(type_name);
        let form = match position.find_legacy_form() {
            // `contains` works on a list as on a set, but bytes are a list of numbers in a list.
            LegacyForm::Collection(_) | LegacyForm::None if element.tag() != Tag::B || !position.is_set() => {
                match self
                    .find_value_legacy_form(element_position, matches!(element, Value::L(_) | Value::M(_)))?
                {
                    LegacyForm::None => LegacyForm::None,
                    _ => LegacyForm::Undetectable,
                }
            }
            form => form,
        };
        let (members, form) = match self.find_equivalents(element_position, element.clone())? {
            Equivalents::Values(members) => (members, form),
            Equivalents::Interval(..) if position.is_migrated => (vec![element], form),
            // Only the client can round each element to a float.
            Equivalents::Interval(..) => (vec![element], LegacyForm::Undetectable),
            Equivalents::Permutations(_) => return Err(self.create_text_equality_error()),
        };
        let predicate = self.build_value_predicate(&|term| {
            Predicate::any(members.iter().map(|member| Predicate::Contains(term.clone(), member.clone())))
        })?;
        Ok(self.mark_legacy(predicate, &form, true))
    }

    /// Fails unless the field at `other` stores a value as this one does.
    pub(super) fn check_same_form(&self, other: &FieldPath) -> Result<()> {
        let (own_position, other_position) = (self.get_position(), other.get_position());
        if own_position.field.forms.current == other_position.field.forms.current {
            return Ok(());
        }
        let message = format_args!(
            "{other:?} has another encoding or adapter than this field; use a value instead of the field"
        );
        Err(self.attach_path(&create_expression_error(message)))
    }

    /// Tests `field comparator other`.
    pub(super) fn build_field_predicate(
        &self,
        comparator: Comparator,
        other: &FieldPath,
    ) -> Result<Predicate> {
        if self.to_stored() == other.to_stored() {
            return Err(self.attach_path(&create_expression_error(
                "DynamoDB rejects a comparison of an attribute with itself; compare it with another field",
            )));
        }
        self.check_same_form(other)?;
        let position = self.get_position();
        let tag = find_stored_tag(position, |value| self.get_codec()?.recode(value).ok()?);
        if comparator != Comparator::Eq {
            self.check_order(tag)?;
        } else if tag == Tag::S
            && position.get_encoding().is_none()
            && matches!(self.classify(position), TypeClass::Decimal | TypeClass::ZonedTime)
        {
            return Err(self.create_text_equality_error());
        }
        let compare = |left: Term, right: Term| {
            let predicate = Predicate::Compare(left.clone(), comparator, right.clone());
            // A default is always the current name of its variant, and the stored value may be an alias.
            match (&left, &right) {
                (term, Term::Value(value)) | (Term::Value(value), term) if comparator == Comparator::Eq => {
                    self.find_equivalents(position, value.clone())
                        .map_or(predicate, |values| values.test(term))
                }
                _ => predicate,
            }
        };
        other.build_value_predicate(&|_| Predicate::FALSE)?;
        let mut predicate = self.build_value_predicate(&|left| {
            other.build_value_predicate(&|right| compare(left.clone(), right)).unwrap_or(Predicate::FALSE)
        })?;
        if comparator == Comparator::Eq && self.may_be_none() && other.may_be_none() {
            let both_none = Predicate::all([
                !self.build_value_predicate(&build_not_null_predicate)?,
                !other.build_value_predicate(&build_not_null_predicate)?,
            ]);
            predicate = Predicate::any([predicate, both_none]);
        }
        for path in [self, other] {
            let form = path.find_value_legacy_form(path.get_position(), comparator == Comparator::Eq)?;
            predicate = path.mark_legacy(predicate, &form, comparator == Comparator::Eq);
        }
        if let Predicate::LegacyAware(node) = &mut predicate {
            node.attributes = [self, other].into_iter().filter_map(FieldPath::get_converter).collect();
        }
        Ok(predicate)
    }
}

pub fn build_not_null_predicate(term: Term) -> Predicate {
    let exists = term.get_path().map_or(Predicate::TRUE, |path| Predicate::Exists(path.clone()));
    Predicate::all([exists, !Predicate::HasType(term, Tag::Null)])
}

/// Returns the text of `number` with each count of trailing zeros that a decimal type can print.
fn list_decimal_texts(number: Number) -> Vec<Value> {
    let mut text = number.to_string();
    let mut texts = vec![text.as_str().into()];
    if number.is_integer() {
        text.push('.');
    }
    for _ in number.count_decimal_places()..MAX_DECIMAL_PLACES {
        text.push('0');
        texts.push(text.as_str().into());
    }
    texts
}

impl Equivalents {
    fn test(&self, term: &Term) -> Predicate {
        match self {
            Equivalents::Values(values) => Predicate::is_one_of(term, values),
            Equivalents::Interval(low, high) => {
                Predicate::Between(term.clone(), (*low).into(), (*high).into())
            }
            Equivalents::Permutations(elements) => {
                let has_size = Predicate::Compare(
                    term.clone().into_size(),
                    Comparator::Eq,
                    Term::Value(elements.len().into()),
                );
                let contains =
                    elements.iter().map(|element| Predicate::Contains(term.clone(), element.clone()));
                Predicate::all([has_size].into_iter().chain(contains))
            }
        }
    }
}

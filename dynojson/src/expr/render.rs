//! Renders predicates and plans as the text of expressions, with a placeholder for every name and value.

use core::fmt::NumBuffer;
use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use smallvec::SmallVec;

use super::arithmetic::Operator;
use super::path::{DocumentPath, prefix_error_path};
use super::plan::{Assigned, Clause};
use super::predicate::{Predicate, Term};
use crate::error::path::Step;
use crate::error::{Error, ErrorKind, Result};
use crate::value::Value;

/// The prefixes are chosen to avoid collisions with hand-written placeholders in the same request.
pub const NAME_PREFIX: &str = "#dj";
pub const VALUE_PREFIX: &str = ":dj";

const MAX_BYTES: usize = 4096;
pub const MAX_OPERATORS: usize = 300;

/// The borrowed equivalent of `Predicate::all`.
#[derive(Default)]
pub struct Conjunction<'a> {
    operands: SmallVec<&'a Predicate, 8>,
}

impl<'a> Conjunction<'a> {
    #[inline(never)]
    pub fn push(&mut self, operand: &'a Predicate) {
        match operand {
            Predicate::All(inner) => self.operands.extend(inner),
            operand => self.operands.push(operand),
        }
    }
}

/// Writes the expressions of one request. A placeholder is allocated when it is written, so none is unused.
pub struct Renderer<'a> {
    pub names: Vec<&'a str>,
    pub values: Vec<Cow<'a, Value>>,
    /// The text of every expression, without separators. It needs no escapes in JSON.
    pub text: String,
    /// The offset in `text` of the expression that is being written.
    start: usize,
    /// The attributes that the expression being written must not name.
    key_names: Vec<&'a str>,
    operator_count: usize,
    error: Option<Error>,
}

impl<'a> Renderer<'a> {
    pub fn new() -> Self {
        Renderer {
            names: Vec::with_capacity(8),
            values: Vec::with_capacity(8),
            text: String::with_capacity(256),
            start: 0,
            key_names: Vec::new(),
            operator_count: 0,
            error: None,
        }
    }

    /// Ends the current expression, and returns its range in `text`. `description` names it in errors.
    pub fn finish_expression(&mut self, description: &str) -> Result<Range<usize>> {
        let range = std::mem::replace(&mut self.start, self.text.len())..self.text.len();
        let operator_count = std::mem::take(&mut self.operator_count);
        if range.len() > MAX_BYTES || operator_count > MAX_OPERATORS {
            return Err(create_limit_error(description, range.len(), operator_count));
        }
        self.error.take().map_or(Ok(range), Err)
    }

    /// Writes a filter, which must not test `sort_key_names` or any name that the key condition has written.
    pub fn write_filter(&mut self, operands: &'a [Predicate], sort_key_names: &[&'a str]) {
        let mut conjunction = Conjunction::default();
        operands.iter().for_each(|operand| conjunction.push(operand));
        self.key_names = [&self.names, sort_key_names].concat();
        self.write_conjunction(&conjunction);
        self.key_names.clear();
    }

    pub fn write_conjunction(&mut self, conjunction: &Conjunction<'a>) {
        match conjunction.operands[..] {
            [only] => self.write_predicate(only),
            ref operands => self.write_joined(operands.iter().copied(), " AND ", Self::write_grouped),
        }
    }

    /// Not inlined, because its many calls would make the renderer several times as large.
    #[inline(never)]
    fn write_text(&mut self, text: &str) {
        self.text.push_str(text);
    }

    fn write_operator(&mut self, text: &str) {
        self.operator_count += 1;
        self.write_text(text);
    }

    fn write_joined<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        separator: &str,
        write: impl Fn(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.operator_count += usize::from(separator != ", ");
                self.write_text(separator);
            }
            write(self, item);
        }
    }

    #[inline(never)]
    fn write_placeholder(&mut self, prefix: &str, number: usize) {
        self.write_text(prefix);
        self.write_text(number.format_into(&mut NumBuffer::new()));
    }

    /// Whether the expression is already too long, so that the quadratic search for a duplicate can be skipped.
    fn exceeds_max_bytes(&self) -> bool {
        self.text.len() - self.start > MAX_BYTES
    }

    fn write_path(&mut self, path: &'a [Step]) {
        if matches!(path.first(), Some(Step::Name(name)) if self.key_names.contains(&name.as_str())) {
            self.error = Some(create_key_filter_error(path));
        }
        for (index, step) in path.iter().enumerate() {
            match step {
                Step::Index(list_index) => _ = write!(self.text, "[{list_index}]"),
                Step::Name(name) => {
                    if index > 0 {
                        self.write_text(".");
                    }
                    let searched = if self.exceeds_max_bytes() { &[] } else { &self.names[..] };
                    let number = searched.iter().position(|existing| existing == name).unwrap_or_else(|| {
                        self.names.push(name);
                        self.names.len() - 1
                    });
                    self.write_placeholder(NAME_PREFIX, number);
                }
            }
        }
    }

    fn write_value(&mut self, value: &'a Value) {
        self.write_cow_value(Cow::Borrowed(value));
    }

    fn write_cow_value(&mut self, value: Cow<'a, Value>) {
        let searched = if self.exceeds_max_bytes() { &[] } else { &self.values[..] };
        let number = searched.iter().position(|existing| *existing == value).unwrap_or_else(|| {
            self.values.push(value);
            self.values.len() - 1
        });
        self.write_placeholder(VALUE_PREFIX, number);
    }

    /// Writes a call that has the argument `path`. `opening` is the function's name and a parenthesis.
    fn write_call(&mut self, opening: &str, path: &'a [Step]) {
        self.write_operator(opening);
        self.write_path(path);
        self.write_text(")");
    }

    fn write_term(&mut self, term: &'a Term) {
        match term {
            Term::Path(path) => self.write_path(path),
            Term::Size(path) => self.write_call("size(", path),
            Term::Value(value) => self.write_value(value),
        }
    }

    fn write_call_on_term(&mut self, opening: &str, term: &'a Term, value: Cow<'a, Value>) {
        self.write_operator(opening);
        self.write_term(term);
        self.write_text(", ");
        self.write_cow_value(value);
        self.write_text(")");
    }

    /// Writes a predicate that has no `ItemExists` or `LegacyAware` node.
    pub fn write_predicate(&mut self, predicate: &'a Predicate) {
        match predicate {
            Predicate::ItemExists(_) | Predicate::LegacyAware(_) => {
                unreachable!("the builder replaces these nodes")
            }
            Predicate::Exists(path) => self.write_call("attribute_exists(", path),
            Predicate::BeginsWith(term, value) => {
                self.write_call_on_term("begins_with(", term, Cow::Borrowed(value))
            }
            Predicate::Contains(term, value) => {
                self.write_call_on_term("contains(", term, Cow::Borrowed(value))
            }
            Predicate::HasType(term, tag) => {
                self.write_call_on_term("attribute_type(", term, Cow::Owned(tag.as_str().into()))
            }
            Predicate::Compare(left, comparator, right) => {
                self.write_term(left);
                self.write_operator(comparator.as_infix());
                self.write_term(right);
            }
            Predicate::Between(term, low, high) => {
                self.write_term(term);
                self.write_text(" BETWEEN ");
                self.write_joined([low, high], " AND ", Self::write_value);
            }
            Predicate::In(term, values) => {
                self.write_term(term);
                self.write_operator(" IN (");
                self.write_joined(values, ", ", Self::write_value);
                self.write_text(")");
            }
            Predicate::Not(predicate) => match &**predicate {
                Predicate::Exists(path) => self.write_call("attribute_not_exists(", path),
                predicate => {
                    self.write_operator("NOT ");
                    self.write_grouped(predicate);
                }
            },
            Predicate::All(predicates) => self.write_joined(predicates, " AND ", Self::write_grouped),
            Predicate::Any(predicates) => self.write_joined(predicates, " OR ", Self::write_grouped),
        }
    }

    fn write_grouped(&mut self, predicate: &'a Predicate) {
        if !matches!(predicate, Predicate::All(_) | Predicate::Any(_)) {
            return self.write_predicate(predicate);
        }
        self.write_text("(");
        self.write_predicate(predicate);
        self.write_text(")");
    }

    fn write_assigned(&mut self, assigned: &'a Assigned) {
        match assigned {
            Assigned::Value(value) => self.write_value(value),
            Assigned::At(path) => self.write_path(path),
            Assigned::IfNotExists(path, value) => {
                self.write_operator("if_not_exists(");
                self.write_path(path);
                self.write_text(", ");
                self.write_value(value);
                self.write_text(")");
            }
            Assigned::Sum(operands, Operator::Plus) => {
                self.write_joined(&**operands, " + ", Self::write_assigned)
            }
            Assigned::Sum(operands, Operator::Minus) => {
                self.write_joined(&**operands, " - ", Self::write_assigned)
            }
            Assigned::ListAppend(lists) => {
                self.write_operator("list_append(");
                self.write_joined(&**lists, ", ", Self::write_assigned);
                self.write_text(")");
            }
        }
    }

    pub fn write_update(&mut self, clauses: &'a [(DocumentPath, Clause)]) {
        let get_section = |clause: &Clause| match clause {
            Clause::Set(_) => 0,
            Clause::Remove => 1,
            Clause::Add(_) => 2,
            Clause::Delete(_) => 3,
        };
        for (section, keyword) in [" SET ", " REMOVE ", " ADD ", " DELETE "].iter().enumerate() {
            let mut separator = &keyword[usize::from(self.text.len() == self.start)..];
            for (path, clause) in clauses.iter().filter(|(_, clause)| get_section(clause) == section) {
                self.write_text(std::mem::replace(&mut separator, ", "));
                self.write_clause(path, clause);
            }
        }
    }

    #[inline(never)]
    fn write_clause(&mut self, path: &'a [Step], clause: &'a Clause) {
        self.write_path(path);
        match clause {
            Clause::Remove => {}
            Clause::Set(assigned) => {
                self.write_text(" = ");
                self.write_assigned(assigned);
            }
            Clause::Add(value) | Clause::Delete(value) => {
                self.write_text(" ");
                self.write_value(value);
            }
        }
    }

    /// Omits each path that is nested in another, because DynamoDB rejects overlapping paths.
    pub fn write_projection(&mut self, paths: &'a [DocumentPath]) {
        let mut paths = Vec::from_iter(paths.iter().map(Vec::as_slice));
        paths.sort();
        paths.dedup_by(|path, kept| path.starts_with(kept));
        self.write_joined(paths, ", ", Self::write_path);
    }
}

#[cold]
fn create_limit_error(description: &str, byte_count: usize, operator_count: usize) -> Error {
    let message = format_args!(
        "the {description} has {byte_count} bytes and {operator_count} operators, and DynamoDB's limits are \
         {MAX_BYTES} and {MAX_OPERATORS}"
    );
    Error::new(ErrorKind::Expression, message)
}

#[cold]
fn create_key_filter_error(path: &[Step]) -> Error {
    let message = "a query's filter cannot test its keys; narrow the key condition instead";
    prefix_error_path(&Error::new(ErrorKind::Expression, message), path, 0)
}

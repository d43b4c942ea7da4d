//! What a condition can assume about the stored value at one position of a type.

use super::{Body, Encoding, Field, FieldConstraints, Role, SetRole, Shape, Tagging};
use crate::interop::type_class::TypeClass;
use crate::value::limits::DEPTH;
use crate::value::tag::Tag;

/// The value of a field, or of an element within it.
#[derive(Clone, Copy)]
pub struct TypePosition {
    /// The innermost field. Its attributes apply to every element within it.
    pub field: &'static Field,
    pub shape: Shape,
    pub constraints: FieldConstraints,
    pub type_name: &'static str,
    pub is_migrated: bool,
}

/// How an expression can recognise a value that is stored in a legacy form.
#[derive(Debug, PartialEq)]
pub enum LegacyForm {
    /// The value has only one form.
    None,
    /// Any value that this encoding does not write, except `NULL`.
    OtherThan(Encoding),
    /// Any value that is not a set of this type, except `NULL`.
    OtherThanSet(Tag),
    /// A value that one of these encodings writes.
    AnyOf(Vec<Encoding>),
    /// The same members in a collection of one of these types.
    Collection(&'static [Tag]),
    /// The legacy values are inside a collection, where an expression cannot test them.
    Undetectable,
}

/// Whether DynamoDB's `=` on a whole list or map agrees with equality of the values that a read returns.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub enum Equality {
    Exact,
    /// Only after the stored value is read and written again, as with an alias, a default or a float inside.
    AfterRecoding,
    /// Not even then, as with a decimal stored as text or a compressed field inside.
    Never,
}

impl TypePosition {
    pub fn from_field(field: &'static Field, type_name: &'static str) -> TypePosition {
        TypePosition {
            field,
            shape: field.shape,
            constraints: field.constraints,
            type_name,
            is_migrated: field.is_migrated,
        }
    }

    /// Returns the position inside any options, and inside any newtypes that have no encoding.
    pub fn strip_wrappers(mut self) -> TypePosition {
        // A newtype can contain an option of itself.
        for _ in 0..=2 * DEPTH {
            match self.shape {
                Shape::Option(inner) => {
                    self.shape = *inner;
                    self.constraints = self.constraints.enter_option();
                }
                Shape::Parameter(inner) => self.shape = *inner,
                Shape::Derived(derived)
                    if self.has_one_plain_form()
                        && let Body::Newtype(inner) = derived.resolve_body()
                        && !inner.names.ident.is_empty() =>
                {
                    let is_migrated = self.is_migrated || inner.is_migrated;
                    self = TypePosition {
                        is_migrated,
                        ..TypePosition::from_field(inner, (inner.get_type_name)())
                    };
                }
                _ => break,
            }
        }
        self
    }

    fn has_one_plain_form(&self) -> bool {
        let forms = self.field.forms;
        self.constraints.encoding.is_none()
            && !self.is_set()
            && forms.accepted.is_empty()
            && !forms.accepts_set
    }

    /// Returns the position of an element of this list, set or map.
    pub fn get_element(self, type_name: &'static str) -> TypePosition {
        let outer = self.strip_wrappers();
        let shape = match outer.shape {
            Shape::List(element) | Shape::Array(element, _) | Shape::Map(_, element) => *element,
            _ => Shape::Foreign,
        };
        TypePosition { shape, constraints: outer.constraints.enter_collection(), type_name, ..outer }
    }

    pub fn is_set(&self) -> bool {
        matches!(self.constraints.set, SetRole::Collection)
    }

    /// Returns the class of the Rust type, or `Other` if an adapter decides how it is stored.
    pub fn classify_type(self) -> TypeClass {
        let inner = self.strip_wrappers();
        let has_adapter = inner.has_one_plain_form() && !matches!(inner.field.forms.current, "" | " set");
        match TypeClass::of(inner.type_name) {
            class @ (TypeClass::Decimal | TypeClass::ZonedTime | TypeClass::UnorderedCollection) => class,
            _ if has_adapter => TypeClass::Other,
            class => class,
        }
    }

    /// Returns the encoding of the value itself, as opposed to one of its elements.
    pub fn get_encoding(self) -> Option<Encoding> {
        match self.strip_wrappers().constraints.encoding {
            Some((encoding, 0)) => Some(encoding),
            _ => None,
        }
    }

    pub fn is_enum(self) -> bool {
        !self.shape.get_variants().is_empty()
    }

    /// Whether stored values of the type `tag` sort as the Rust values do.
    pub fn has_stored_order(self, tag: Tag) -> bool {
        match (self.classify_type(), tag) {
            _ if self.get_encoding().is_some() => true,
            _ if self.is_enum() => false,
            (TypeClass::Reversed, _) => false,
            (_, Tag::N | Tag::B) => true,
            (class, Tag::S) => matches!(class, TypeClass::Text | TypeClass::FixedWidthText),
            _ => false,
        }
    }

    /// Returns the names under which the variant `stored_name` of the enum at this position may be stored.
    pub fn get_variant_names(self, stored_name: &str) -> &'static [&'static str] {
        let variant = self.shape.get_variants().iter().find(|variant| {
            matches!(variant.tagging, Tagging::External) && variant.names.get_stored_name() == stored_name
        });
        match variant {
            Some(variant) if !variant.is_migrated && !self.is_migrated => variant.names.accepted,
            _ => &[],
        }
    }

    /// Returns how an expression can detect a legacy form of the value at this position.
    pub fn find_legacy_form(self) -> LegacyForm {
        let inner = self.strip_wrappers();
        let forms = inner.field.forms;
        if inner.is_migrated {
            return LegacyForm::None;
        }
        // `number` and `ttl` write a primitive number as serde does, but `number` also reads an `S`.
        let is_number = matches!(strip_containers(inner.shape), Shape::Byte | Shape::Fixed(Tag::N, ..));
        let changes_stored_form = |encoding: &Encoding| !is_number || encoding.get_tag() != Tag::N;
        let accepted: Vec<_> = forms.accepted.iter().copied().filter(changes_stored_form).collect();
        let encoding = inner.constraints.encoding.filter(|(encoding, _)| {
            *encoding == Encoding::Number
                || changes_stored_form(encoding)
                || forms.has_legacy_adapter
                || !accepted.is_empty()
        });
        let is_collection = match inner.shape {
            Shape::List(Shape::Byte) | Shape::Array(Shape::Byte, _) if accepted == [Encoding::Binary] => {
                false
            }
            shape => matches!(shape, Shape::List(_) | Shape::Array(..) | Shape::Map(..)),
        };
        match encoding {
            Some((encoding, 0)) => LegacyForm::OtherThan(encoding),
            Some((Encoding::Binary, _)) if inner.is_set() => LegacyForm::OtherThanSet(Tag::Bs),
            Some((Encoding::Number | Encoding::Ttl | Encoding::EpochMillis, _)) if inner.is_set() => {
                LegacyForm::OtherThanSet(Tag::Ns)
            }
            Some(_) => LegacyForm::Undetectable,
            None if !accepted.is_empty() && is_collection => LegacyForm::Undetectable,
            None if !accepted.is_empty() => LegacyForm::AnyOf(accepted),
            None if inner.is_set() => LegacyForm::Collection(&[Tag::L]),
            None if forms.accepts_set && is_collection => {
                LegacyForm::Collection(&[Tag::Ss, Tag::Ns, Tag::Bs, Tag::Null])
            }
            None => LegacyForm::None,
        }
    }

    /// Describes equality of the values inside the list, set or map at this position.
    pub fn find_inner_equality(self) -> Equality {
        let inner = self.strip_wrappers();
        let equality = find_equality(inner.shape, &mut Vec::new()).max(inner.find_component_equality(1));
        if inner.is_migrated && equality == Equality::AfterRecoding { Equality::Exact } else { equality }
    }

    /// Describes equality of the types in `type_name`, after the first `skip_count` of them.
    fn find_component_equality(self, skip_count: usize) -> Equality {
        let has_adapter = self.has_one_plain_form() && !self.field.forms.current.is_empty();
        let get_equality = |(index, class)| match class {
            TypeClass::Decimal | TypeClass::ZonedTime if self.constraints.encoding.is_none() => {
                Equality::Never
            }
            TypeClass::UnorderedCollection if index > 0 || !self.is_set() => Equality::Never,
            TypeClass::F32 | TypeClass::F64 if !self.is_migrated && !has_adapter => Equality::AfterRecoding,
            _ => Equality::Exact,
        };
        let components = TypeClass::list_components(self.type_name).enumerate().skip(skip_count);
        components.map(get_equality).max().unwrap_or(Equality::Exact)
    }
}

/// Returns the shape inside any options and collections.
fn strip_containers(shape: Shape) -> Shape {
    match shape {
        Shape::Option(inner) | Shape::List(inner) | Shape::Array(inner, _) | Shape::Map(_, inner) => {
            strip_containers(*inner)
        }
        _ => shape,
    }
}

/// `visited` contains the address of each derived type seen so far, so that recursion ends.
fn find_equality(shape: Shape, visited: &mut Vec<usize>) -> Equality {
    match shape {
        Shape::Option(inner) | Shape::Parameter(inner) | Shape::List(inner) | Shape::Array(inner, _) => {
            find_equality(*inner, visited)
        }
        Shape::Map(key, value) => find_equality(*key, visited).max(find_equality(*value, visited)),
        Shape::Tuple(elements) => {
            elements.iter().map(|element| find_equality(*element, visited)).max().unwrap_or(Equality::Exact)
        }
        Shape::Derived(derived) if !visited.contains(&(derived.get_root_shape as usize)) => {
            visited.push(derived.get_root_shape as usize);
            find_body_equality(derived.resolve_body(), visited)
        }
        _ => Equality::Exact,
    }
}

fn find_body_equality(body: Body, visited: &mut Vec<usize>) -> Equality {
    let mut equality = Equality::Exact;
    let fields = match body {
        Body::Unit | Body::Omitted => &[],
        Body::Newtype(field) => std::slice::from_ref(field),
        Body::Tuple(fields) | Body::Record(fields) => fields,
        Body::Enum(variants) => {
            for variant in variants {
                if variant.names.accepted.len() > 1 && !variant.is_migrated {
                    equality = equality.max(Equality::AfterRecoding);
                }
                equality = equality.max(find_body_equality(variant.body, visited));
            }
            &[]
        }
    };
    for field in fields.iter().filter(|field| !matches!(field.role, Role::TopLevelOnly | Role::Rest)) {
        if field.forms.get_compression.is_some() {
            return Equality::Never;
        }
        let is_optional = matches!(body, Body::Record(_)) && !field.is_required();
        let has_several_representations = is_optional
            || field.names.accepted.len() > 1
            || matches!(field.role, Role::Unwritten)
            || TypePosition::from_field(field, "").find_legacy_form() != LegacyForm::None;
        if has_several_representations && !field.is_migrated {
            equality = equality.max(Equality::AfterRecoding);
        }
        equality = equality
            .max(find_equality(field.shape, visited))
            .max(TypePosition::from_field(field, (field.get_type_name)()).find_component_equality(0));
    }
    equality
}

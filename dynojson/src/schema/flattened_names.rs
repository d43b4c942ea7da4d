//! The names that a flattened field, or a tagged variant's content, adds to the enclosing map.

use super::const_support::{const_for, const_str_eq};
use super::{Body, Field, Role, Shape, Tagging};

/// The attribute names that part of a type adds to the enclosing map. A `const fn` cannot allocate a list,
/// so each query traverses the description.
#[derive(Clone, Copy)]
pub enum FlattenedNames<'a> {
    Name(&'a str),
    Fields(&'static [Field]),
    Body(Body),
    Shape(Shape),
}

#[derive(Clone, Copy)]
enum NameQuery<'a> {
    /// Matches the identifier of a `#[dyno(rest)]` field.
    RestField,
    Equals(&'a str),
    AnyOf(FlattenedNames<'a>),
}

impl<'a> FlattenedNames<'a> {
    pub const fn has_rest_field(self) -> bool {
        self.find_name(NameQuery::RestField).is_some()
    }

    /// Returns the first name that is in both `self` and `other`.
    pub const fn find_common_name(self, other: Self) -> Option<&'a str> {
        self.find_name(NameQuery::AnyOf(other))
    }

    const fn find_name(self, query: NameQuery<'a>) -> Option<&'a str> {
        macro_rules! return_if_found {
            ($names:expr) => {
                if let Some(name) = $names.find_name(query) {
                    return Some(name);
                }
            };
        }

        match self {
            FlattenedNames::Name(name) => match query {
                NameQuery::Equals(expected) if const_str_eq(name, expected) => return Some(name),
                NameQuery::AnyOf(other) => return other.find_name(NameQuery::Equals(name)),
                _ => {}
            },
            FlattenedNames::Fields(fields) | FlattenedNames::Body(Body::Record(fields)) => {
                const_for!(field in fields => match field.role {
                    Role::Flatten => return_if_found!(FlattenedNames::Shape(field.shape)),
                    Role::Rest if matches!(query, NameQuery::RestField) => return Some(field.names.ident),
                    _ => const_for!(name in field.names.accepted => return_if_found!(FlattenedNames::Name(name))),
                })
            }
            FlattenedNames::Body(Body::Newtype(field)) => {
                return_if_found!(FlattenedNames::Shape(field.shape))
            }
            FlattenedNames::Body(Body::Enum(variants)) => {
                const_for!(variant in variants => match variant.tagging {
                    Tagging::External => {
                        const_for!(name in variant.names.accepted => return_if_found!(FlattenedNames::Name(name)));
                    }
                    Tagging::Adjacent(tag_name, content_name) => {
                        return_if_found!(FlattenedNames::Name(tag_name));
                        return_if_found!(FlattenedNames::Name(content_name));
                    }
                    Tagging::Internal(tag_name) => {
                        return_if_found!(FlattenedNames::Name(tag_name));
                        return_if_found!(FlattenedNames::Body(variant.body));
                    }
                    Tagging::Untagged => return_if_found!(FlattenedNames::Body(variant.body)),
                })
            }
            FlattenedNames::Shape(Shape::Option(inner) | Shape::Parameter(inner)) => {
                return_if_found!(FlattenedNames::Shape(*inner));
            }
            FlattenedNames::Shape(Shape::Derived(derived)) => {
                return_if_found!(FlattenedNames::Body(derived.body))
            }
            _ => {}
        }
        None
    }
}

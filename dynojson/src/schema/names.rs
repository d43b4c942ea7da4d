//! Lists the names that a type stores.

use std::fmt;

use super::{Body, Field, Names, Role, Shape, Tagging, Variant};
use crate::untyped::tagged::Tagged;

/// Every name that a type stores, at any depth, sorted by path. Returned by
/// [`Dyno::stored_names`](crate::Dyno::stored_names).
///
/// `Display` writes one name per line, for a snapshot test that detects an accidental change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredNames(Vec<StoredName>);

/// One field, variant or tag in [`StoredNames`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct StoredName {
    /// Its path in serde names, such as `shippingAddress.city`.
    pub path: String,
    /// The name that is written.
    pub stored: &'static str,
    /// The aliases that a read also accepts, in order of precedence.
    pub former: &'static [&'static str],
    /// For a field with `skip_default`, the DynamoDB JSON of the value that an absent attribute reads as.
    pub default: Option<String>,
}

impl StoredNames {
    pub(crate) fn from_shape(shape: Shape) -> StoredNames {
        let mut collector = NameCollector::default();
        collector.visit_shape(shape, "");
        let mut names = collector.names;
        names.sort();
        names.dedup();
        StoredNames(names)
    }

    /// Returns the names, sorted by path.
    pub fn iter(&self) -> std::slice::Iter<'_, StoredName> {
        self.0.iter()
    }
}

impl fmt::Display for StoredNames {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for name in self.iter() {
            write!(f, "{} = {}", name.path, name.stored)?;
            if !name.former.is_empty() {
                write!(f, " (also reads {})", name.former.join(", "))?;
            }
            if let Some(default) = &name.default {
                write!(f, " (default {default})")?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

#[derive(Default)]
struct NameCollector {
    names: Vec<StoredName>,
    /// The derived types that enclose the current position, so that a recursive type is listed once.
    ancestor_types: Vec<&'static str>,
}

impl NameCollector {
    fn visit_shape(&mut self, shape: Shape, path: &str) {
        match shape {
            Shape::Option(inner) | Shape::List(inner) | Shape::Array(inner, _) | Shape::Parameter(inner) => {
                self.visit_shape(*inner, path);
            }
            Shape::Map(key, value) => {
                self.visit_shape(*key, path);
                self.visit_shape(*value, path);
            }
            Shape::Tuple(elements) => {
                for element in elements {
                    self.visit_shape(*element, path);
                }
            }
            Shape::Derived(derived) => {
                // Two distinct types can share a name, so the name alone does not prove recursion.
                if derived.size_bounds.exceeds_depth() && self.ancestor_types.contains(&derived.name) {
                    return;
                }
                self.ancestor_types.push(derived.name);
                self.visit_body(derived.resolve_body(), path);
                self.ancestor_types.pop();
            }
            _ => {}
        }
    }

    fn visit_body(&mut self, body: Body, path: &str) {
        match body {
            Body::Unit | Body::Omitted => {}
            Body::Newtype(field) => self.visit_shape(field.shape, path),
            Body::Tuple(fields) => fields.iter().for_each(|field| self.visit_shape(field.shape, path)),
            Body::Record(fields) => fields.iter().for_each(|field| self.visit_field(field, path)),
            Body::Enum(variants) => variants.iter().for_each(|variant| self.visit_variant(variant, path)),
        }
    }

    fn visit_variant(&mut self, variant: &Variant, enum_path: &str) {
        let variant_path = join_path(enum_path, variant.names.serde_name);
        if !matches!(variant.tagging, Tagging::Untagged) {
            self.add_names(&variant_path, variant.names, None);
        }
        let tagging_names: &[&str] = match variant.tagging {
            Tagging::Internal(tag_name) => &[tag_name],
            Tagging::Adjacent(tag_name, content_name) => &[tag_name, content_name],
            Tagging::External | Tagging::Untagged => &[],
        };
        for name in tagging_names {
            self.names.push(StoredName {
                path: join_path(enum_path, name),
                stored: name,
                former: &[],
                default: None,
            });
        }
        self.visit_body(variant.body, &variant_path);
    }

    fn visit_field(&mut self, field: &'static Field, parent_path: &str) {
        match field.role {
            Role::Attribute | Role::TopLevelOnly => {
                let field_path = join_path(parent_path, field.names.serde_name);
                self.add_names(&field_path, field.names, format_default(field));
                self.visit_shape(field.shape, &field_path);
            }
            Role::Flatten => self.visit_shape(field.shape, parent_path),
            Role::Unwritten | Role::Rest => {}
        }
    }

    fn add_names(&mut self, path: &str, names: Names, default: Option<String>) {
        let aliases = names.accepted.get(1..).unwrap_or_default();
        self.names.push(StoredName {
            path: path.to_owned(),
            stored: names.get_stored_name(),
            former: aliases,
            default,
        });
    }
}

fn format_default(field: &'static Field) -> Option<String> {
    let default = (field.forms.omitted_default?.encode)(field).ok()?.unwrap_or_default();
    serde_json::to_string(&Tagged(&default)).ok()
}

fn join_path(parent_path: &str, name: &str) -> String {
    if parent_path.is_empty() { name.to_owned() } else { format!("{parent_path}.{name}") }
}

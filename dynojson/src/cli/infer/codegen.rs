//! Generates Rust source from type statistics. Every generated type must round-trip the input items.

use std::borrow::Borrow;
use std::collections::{BTreeSet, HashMap, HashSet};

use heck::{ToSnakeCase, ToUpperCamelCase};

use super::Entities;
use super::statistics::TypeStatistics;
use crate::Tag;

/// The words that are not valid field names in at least one Rust edition.
const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else enum extern \
    false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self \
    static struct super trait true try type typeof unsafe unsized use virtual where while yield";

/// The names that the generated code refers to, which a generated struct must not shadow.
const RESERVED_TYPE_NAMES: &str = "BTreeMap BTreeSet Box Clone Debug Default Deserialize Dyno Err Item None \
    Number Ok Option PartialEq Result Self Serialize Some String Value Vec";

/// The maximum number of characters of an attribute name that an identifier is derived from.
const MAX_IDENTIFIER_CHARS: usize = 60;

pub struct StructModule {
    pub source: String,
    /// The `#[dyno]` attribute and the declaration of each field that has an `Annotation`, by its id.
    pub annotated_fields: HashMap<usize, String>,
}

/// Generates a struct named `struct_name` for `items`, with its nested structs and imports.
pub fn generate_struct_module(struct_name: &str, items: &TypeStatistics) -> StructModule {
    let mut builder = ModuleBuilder::new();
    builder.add_nested_struct(struct_name, items);
    let annotated_fields = std::mem::take(&mut builder.annotated_fields);
    StructModule { source: builder.finish(), annotated_fields }
}

/// Returns `#[dyno(…)]` with `arguments`.
pub fn format_dyno_attribute(arguments: &[impl Borrow<str>]) -> String {
    format!("#[dyno({})]", arguments.join(", "))
}

/// Returns the source of an enum named `enum_name` with a struct for each of `entities`, which the attribute
/// `attribute_name` distinguishes.
pub fn generate_enum_module(enum_name: &str, attribute_name: &str, entities: &Entities) -> String {
    let mut builder = ModuleBuilder::new();
    builder.is_untagged = entities.has_composite_values;
    let enum_name = builder.reserve_type_name(enum_name);
    // Entities get their preferred names before any nested struct does.
    let struct_names: Vec<_> = entities.by_type.keys().map(|name| builder.reserve_type_name(name)).collect();
    let mut function_names = UniqueNames::default();
    let mut functions = Vec::new();
    let mut variants = String::new();
    for ((entity_type, items), struct_name) in entities.by_type.iter().zip(&struct_names) {
        let identity = if builder.is_untagged {
            let function_name =
                function_names.reserve(&format!("read_{}_key", struct_name.to_snake_case()), "_");
            functions.push(format!(
                "fn {function_name}<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {{\n    \
                 read_key(deserializer, {entity_type:?})\n}}\n"
            ));
            Identity::Prefix { attribute_name, function_name }
        } else {
            if struct_name != entity_type {
                variants += &format!("    #[serde(rename = {entity_type:?})]\n");
            }
            Identity::Tag { attribute_name, entity_type }
        };
        variants += &format!("    {struct_name}({struct_name}),\n");
        builder.add_struct(struct_name, items, Some(identity));
    }
    let representation =
        if builder.is_untagged { "untagged".to_owned() } else { format!("tag = {attribute_name:?}") };
    builder
        .definitions
        .insert(0, format!("{DERIVES}#[serde({representation})]\npub enum {enum_name} {{\n{variants}}}\n"));
    if builder.is_untagged {
        builder.definitions.extend(functions);
        builder.definitions.push(READ_KEY_FUNCTION.to_owned());
    }
    builder.finish()
}

const DERIVES: &str = "#[derive(Dyno, Clone, Debug, PartialEq)]\n";

/// Makes an untagged enum select its variant by the entity type, even if two entities have the same fields.
const READ_KEY_FUNCTION: &str = r#"fn read_key<'de, D: serde::Deserializer<'de>>(deserializer: D, entity: &str) -> Result<String, D::Error> {
    let key: String = serde::Deserialize::deserialize(deserializer)?;
    if key.split('#').find(|segment| !segment.is_empty()).unwrap_or(&key) != entity {
        return Err(serde::de::Error::custom(format_args!("expected the entity {entity}")));
    }
    Ok(key)
}
"#;

/// How the struct of an entity rejects the items of other entities.
enum Identity<'a> {
    Tag {
        attribute_name: &'a str,
        entity_type: &'a str,
    },
    /// The attribute is a field, whose prefix the function checks.
    Prefix {
        attribute_name: &'a str,
        function_name: String,
    },
}

#[derive(Default)]
struct ModuleBuilder {
    type_names: UniqueNames,
    imports: BTreeSet<&'static str>,
    definitions: Vec<String>,
    annotated_fields: HashMap<usize, String>,
    /// Whether the structs are inside an untagged enum, which writes `None` and an empty set as `NULL` by default.
    is_untagged: bool,
}

/// Whether an attribute occurs in every instance of its parent map.
#[derive(Clone, Copy, PartialEq)]
enum Presence {
    Required,
    Optional,
}

struct FieldType {
    /// The arguments of the field's `#[dyno(..)]` attribute.
    dyno_options: Vec<&'static str>,
    rust_type: String,
}

impl ModuleBuilder {
    fn new() -> ModuleBuilder {
        let mut builder = ModuleBuilder::default();
        builder.type_names.used_names.extend(RESERVED_TYPE_NAMES.split(' ').map(str::to_owned));
        builder.add_import("dynojson::Dyno");
        builder
    }

    fn finish(self) -> String {
        let imports: String = self.imports.iter().map(|path| format!("use {path};\n")).collect();
        format!("{imports}\n{}", self.definitions.join("\n"))
    }

    /// Adds a `use` declaration for `path`, and returns the imported name.
    fn add_import(&mut self, path: &'static str) -> &'static str {
        self.imports.insert(path);
        path.rsplit("::").next().unwrap_or(path)
    }

    fn reserve_type_name(&mut self, name_hint: &str) -> String {
        self.type_names.reserve(&format_type_name(name_hint), "")
    }

    /// Adds a struct for `map`, and returns its name, which is derived from `name_hint`.
    fn add_nested_struct(&mut self, name_hint: &str, map: &TypeStatistics) -> String {
        let struct_name = self.reserve_type_name(name_hint);
        self.add_struct(&struct_name, map, None);
        struct_name
    }

    fn add_struct(&mut self, struct_name: &str, map: &TypeStatistics, identity: Option<Identity<'_>>) {
        // Reserve the index now, so that this struct precedes its nested structs in the output.
        let struct_index = self.definitions.len();
        self.definitions.push(String::new());

        let mut field_names = UniqueNames::default();
        let mut header = DERIVES.to_owned();
        let mut body = String::new();
        match identity {
            Some(Identity::Tag { attribute_name, entity_type }) => {
                header += &format!("#[dyno(tag({attribute_name:?} = {entity_type:?}))]\n");
                field_names.used_names.insert(attribute_name.to_owned());
            }
            Some(Identity::Prefix { attribute_name, function_name }) => {
                let field_name = field_names.reserve(&format_field_name(attribute_name), "_");
                body += &format!(
                    "    #[serde(rename = {attribute_name:?}, deserialize_with = {function_name:?})]\n"
                );
                body += &format!("    pub {field_name}: String,\n");
            }
            None => {}
        }
        let mut untyped_attributes = Vec::new();
        for (attribute_name, values) in &map.fields {
            let presence =
                if values.value_count < map.map_count { Presence::Optional } else { Presence::Required };
            let Some(field_type) = self.infer_field_type(attribute_name, values, presence) else {
                untyped_attributes.push(format!("{attribute_name:?}"));
                continue;
            };
            let field_name = field_names.reserve(&format_field_name(attribute_name), "_");
            if field_name != *attribute_name {
                body += &format!("    #[serde(rename = {attribute_name:?})]\n");
            }
            if self.is_untagged && presence == Presence::Optional {
                let is_option = field_type.rust_type.starts_with("Option<");
                let predicate = if is_option { "Option::is_none" } else { "BTreeSet::is_empty" };
                body += &format!("    #[serde(skip_serializing_if = {predicate:?})]\n");
            }
            let mut arguments: Vec<&str> = field_type.dyno_options;
            if let Some(annotation) = &values.annotation {
                arguments.extend(annotation.arguments.iter().map(String::as_str));
            }
            let mut lines = vec![format!("pub {field_name}: {},", field_type.rust_type)];
            if !arguments.is_empty() {
                lines.insert(0, format_dyno_attribute(&arguments));
            }
            body.extend(lines.iter().map(|line| format!("    {line}\n")));
            if let Some(annotation) = &values.annotation {
                self.annotated_fields.insert(annotation.id, lines.join("\n"));
            }
        }
        if !untyped_attributes.is_empty() {
            body += &format!(
                "    // No `Option` tells absent from NULL, and these are both: {}\n",
                untyped_attributes.join(", ")
            );
        }
        if !untyped_attributes.is_empty() || map.dynamic_entries.is_some() {
            field_names.used_names.extend(map.fields.keys().cloned());
            let field_name = field_names.reserve("rest", "_");
            let item_type = self.add_import("dynojson::Item");
            body += &format!("    #[dyno(rest)]\n    pub {field_name}: {item_type},\n");
        }
        self.definitions[struct_index] = format!("{header}pub struct {struct_name} {{\n{body}}}\n");
    }

    /// Returns the field type that round-trips all `values`.
    ///
    /// Returns `None` if the attribute is absent in some maps and `NULL` in others, because an
    /// `Option` reads both as `None`.
    fn infer_field_type(
        &mut self,
        attribute_name: &str,
        values: &TypeStatistics,
        presence: Presence,
    ) -> Option<FieldType> {
        let is_optional = presence == Presence::Optional;
        let is_nullable = values.null_count > 0;
        if is_optional && is_nullable {
            return None;
        }
        let (encoding, mut rust_type) = match values.get_single_tag() {
            Some(Tag::B) => (Some("binary"), "Vec<u8>".to_owned()),
            Some(Tag::Ss) => (Some("set"), self.format_set_type("String")),
            Some(Tag::Bs) => (Some("set"), self.format_set_type("Vec<u8>")),
            Some(Tag::Ns) => {
                let number_type = self.infer_number_type(values);
                (Some("set"), self.format_set_type(number_type))
            }
            _ => match self.infer_unencoded_type(attribute_name, values) {
                Some(rust_type) => (None, rust_type),
                None if is_optional => (None, self.import_value_type()),
                // `Value` has a variant for `NULL`, so it needs no `Option`.
                None => {
                    return Some(FieldType { dyno_options: Vec::new(), rust_type: self.import_value_type() });
                }
            },
        };
        // An absent set reads as an empty set, which is omitted on write, so it needs no `Option`.
        if is_nullable || (is_optional && encoding != Some("set")) {
            rust_type = format!("Option<{rust_type}>");
        }
        let mut dyno_options = Vec::from_iter(encoding);
        if is_nullable {
            dyno_options.push("null");
        }
        Some(FieldType { dyno_options, rust_type })
    }

    /// Returns the type of the non-null `values`, if they share one that needs no `#[dyno]` encoding.
    fn infer_unencoded_type(&mut self, attribute_name: &str, values: &TypeStatistics) -> Option<String> {
        Some(match values.get_single_tag()? {
            Tag::S => "String".to_owned(),
            Tag::N => self.infer_number_type(values).to_owned(),
            Tag::Bool => "bool".to_owned(),
            Tag::L | Tag::M if values.is_truncated => return None,
            Tag::L => {
                format!("Vec<{}>", self.infer_element_type(attribute_name, values.list_elements.as_deref()))
            }
            Tag::M if values.fields.is_empty() => {
                let value_type = self.infer_element_type(attribute_name, values.dynamic_entries.as_deref());
                format!("{}<String, {value_type}>", self.add_import("std::collections::BTreeMap"))
            }
            Tag::M => self.add_nested_struct(attribute_name, values),
            _ => return None,
        })
    }

    /// Returns the type of a list's elements or a map's values. `elements` is `None` if there were none.
    fn infer_element_type(&mut self, attribute_name: &str, elements: Option<&TypeStatistics>) -> String {
        let Some(elements) = elements else { return self.import_value_type() };
        match self.infer_unencoded_type(attribute_name, elements) {
            Some(rust_type) if elements.null_count > 0 => format!("Option<{rust_type}>"),
            Some(rust_type) => rust_type,
            None => self.import_value_type(),
        }
    }

    /// Never returns a float type, which could silently round a number that was not in the input.
    fn infer_number_type(&mut self, values: &TypeStatistics) -> &'static str {
        if values.has_non_i64_number { self.add_import("dynojson::Number") } else { "i64" }
    }

    fn format_set_type(&mut self, member_type: &str) -> String {
        format!("{}<{member_type}>", self.add_import("std::collections::BTreeSet"))
    }

    fn import_value_type(&mut self) -> String {
        self.add_import("dynojson::Value").to_owned()
    }
}

fn format_type_name(name: &str) -> String {
    ensure_leading_letter(sanitize_name(name).to_upper_camel_case(), "Type")
}

/// Returns the name of the Rust field for the attribute `attribute_name`.
pub fn format_field_name(attribute_name: &str) -> String {
    let name = ensure_leading_letter(sanitize_name(attribute_name).to_snake_case(), "field");
    if KEYWORDS.split(' ').any(|keyword| keyword == name) { name + "_" } else { name }
}

/// Truncates `name`, and replaces each character other than an ASCII letter or digit with a space.
fn sanitize_name(name: &str) -> String {
    name.chars().take(MAX_IDENTIFIER_CHARS).map(|c| if c.is_ascii_alphanumeric() { c } else { ' ' }).collect()
}

fn ensure_leading_letter(name: String, prefix: &str) -> String {
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("{prefix}{name}") }
}

/// The identifiers in one namespace.
#[derive(Default)]
struct UniqueNames {
    used_names: HashSet<String>,
    /// The last number that was appended to each name. Resuming from it keeps the total time linear.
    last_suffixes: HashMap<String, usize>,
}

impl UniqueNames {
    /// Reserves and returns `preferred_name`. If it is in use, appends `separator` and the lowest number from
    /// 2 that makes it unique.
    fn reserve(&mut self, preferred_name: &str, separator: &str) -> String {
        let mut name = preferred_name.to_owned();
        while !self.used_names.insert(name.clone()) {
            let suffix = self.last_suffixes.entry(preferred_name.to_owned()).or_insert(1);
            *suffix += 1;
            name = format!("{}{separator}{suffix}", preferred_name.trim_end_matches('_'));
        }
        name
    }
}

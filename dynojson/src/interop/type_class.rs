//! Classifies a Rust type by name, for the properties that its stored value does not show.
//!
//! A name needs no dependency on the type's crate, so the result is the same with every feature off.

/// How the values of a type compare, relative to their stored values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TypeClass {
    Integer,
    /// This crate's `Number`.
    Number,
    /// Reading rounds, so several stored numbers are equal to one value.
    F32,
    F64,
    /// A string. Its order is the order of its UTF-8 bytes.
    Text,
    /// Text of one length whose order is the type's order, such as a UUID.
    FixedWidthText,
    /// A decimal number, whose text keeps trailing zeros that do not affect equality.
    Decimal,
    /// A time with an offset, whose text differs between equal instants.
    ZonedTime,
    /// A collection that serializes in no defined order.
    UnorderedCollection,
    /// A wrapper whose order is the opposite of its stored value's.
    Reversed,
    Other,
}

impl TypeClass {
    /// Classifies the result of `std::any::type_name`, ignoring options and pointers around the type.
    pub fn of(type_name: &str) -> TypeClass {
        TypeClass::list_components(type_name).next().unwrap_or(TypeClass::Other)
    }

    /// Classifies the type, and then each type argument and element type within it, at any depth.
    pub fn list_components(type_name: &str) -> impl Iterator<Item = TypeClass> {
        let starts = type_name.match_indices(['<', ',', '(', '[']).map(|(index, _)| index + 1);
        [0].into_iter().chain(starts).filter_map(|start| TypeClass::classify_first_path(&type_name[start..]))
    }

    /// Classifies the path at the start of `text`. Returns `None` for an option, a pointer or a lifetime.
    fn classify_first_path(text: &str) -> Option<TypeClass> {
        let mut paths = text
            .trim_start_matches([' ', '&'])
            .trim_start_matches("mut ")
            .split(['<', ',', '>', ';', ']', ')']);
        let path = paths.next()?;
        let first_argument = paths.next().unwrap_or_default();
        let crate_name = path.split(':').next()?;
        let last_segment = path.rsplit(':').next()?;
        Some(match (crate_name, last_segment) {
            ("core" | "alloc", "Option" | "Box" | "Rc" | "Arc" | "Cow") | ("'_", _) => return None,
            ("dynojson", "Number") => TypeClass::Number,
            ("f32", _) => TypeClass::F32,
            ("f64", _) => TypeClass::F64,
            ("u8" | "u16" | "u32" | "u64" | "u128" | "usize", _) => TypeClass::Integer,
            ("i8" | "i16" | "i32" | "i64" | "i128" | "isize", _) => TypeClass::Integer,
            ("str" | "char", _) | ("alloc", "String") => TypeClass::Text,
            ("uuid", "Uuid") | ("ulid", "Ulid") | ("chrono", "NaiveDate") | ("jiff", "Date") => {
                TypeClass::FixedWidthText
            }
            ("rust_decimal", "Decimal") | ("bigdecimal", "BigDecimal") => TypeClass::Decimal,
            ("chrono", "DateTime") if !first_argument.ends_with("::Utc") => TypeClass::ZonedTime,
            ("time", "OffsetDateTime") | ("jiff", "Zoned" | "ZonedDateTime") => TypeClass::ZonedTime,
            (_, "HashSet" | "IndexSet") => TypeClass::UnorderedCollection,
            ("core", "Reverse") => TypeClass::Reversed,
            _ => TypeClass::Other,
        })
    }
}

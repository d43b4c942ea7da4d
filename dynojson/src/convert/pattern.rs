//! Attribute paths with wildcards.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, ErrorKind, Excerpt, Result};
use crate::value::limits::DEPTH;

/// A path that selects attributes in any item, such as `lines.price`.
///
/// | Pattern | Matches |
/// | --- | --- |
/// | `address.city` | `city` in the map `address` |
/// | `lines.price`, `lines[].price` | `price` in each map of the list `lines` |
/// | `rows[]` | each element of the list `rows` |
/// | `stock.*.count` | `count` under each key of `stock` that no other pattern names |
/// | `labels["a.b"]` | a name that contains special characters, written as a JSON string |
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pattern {
    /// The attribute names from the item downwards. `None` is the wildcard `*`.
    pub(super) names: Vec<Option<String>>,
    /// The number of `[]` suffixes after the last name.
    pub(super) list_depth: usize,
}

impl Pattern {
    /// Returns the pattern for the child attribute `name`, or for any child if `name` is `None`.
    ///
    /// The default pattern refers to the item itself.
    #[must_use]
    pub fn join(&self, name: Option<&str>) -> Pattern {
        let names = self.names.iter().cloned().chain([name.map(str::to_owned)]).collect();
        Pattern { names, list_depth: 0 }
    }
}

impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Pattern> {
        let mut pattern = Pattern::default();
        let mut rest = text;
        while !rest.is_empty() || pattern.names.is_empty() {
            match parse_segment(&mut pattern, rest) {
                Some(remainder) if pattern.names.len() <= DEPTH + 1 => rest = remainder,
                _ => {
                    let expected = r#"a path such as a.b, a[].b, a.*.b or a["b.c"]"#;
                    let message = format_args!("expected {expected}, found {}", Excerpt(text));
                    return Err(Error::new(ErrorKind::Name, message));
                }
            }
        }
        Ok(pattern)
    }
}

/// Appends the first segment of `text` to `pattern`. Returns the remaining text, or `None` if the
/// segment is invalid.
fn parse_segment<'a>(pattern: &mut Pattern, text: &'a str) -> Option<&'a str> {
    let is_first = pattern.names.is_empty();
    if !is_first && let Some(rest) = text.strip_prefix("[]") {
        pattern.list_depth += 1;
        return Some(rest);
    }
    let (name, rest) = if let Some(quoted) = text.strip_prefix('[') {
        let mut strings = serde_json::Deserializer::from_str(quoted).into_iter::<String>();
        let name = strings.next()?.ok()?;
        (Some(name), quoted[strings.byte_offset()..].strip_prefix(']')?)
    } else {
        let unquoted = if is_first { text } else { text.strip_prefix('.')? };
        let (name, rest) = unquoted.split_at(unquoted.find(['.', '[']).unwrap_or(unquoted.len()));
        if name == "*" { (None, rest) } else { (Some(name.to_owned()), rest) }
    };
    if name.as_deref() == Some("") {
        return None;
    }
    *pattern = pattern.join(name.as_deref());
    Some(rest)
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let needs_quotes =
            |name: &str| name == "*" || name.contains(|c: char| c.is_control() || ".[".contains(c));
        for (index, name) in self.names.iter().enumerate() {
            let separator = if index == 0 { "" } else { "." };
            match name.as_deref() {
                Some(name) if needs_quotes(name) => write!(f, "[{}]", serde_json::Value::from(name))?,
                name => write!(f, "{separator}{}", name.unwrap_or("*"))?,
            }
        }
        f.write_str(&"[]".repeat(self.list_depth))
    }
}

//! Infers the template of a key attribute from the other attributes of the items.

use crate::cli::infer::format_field_name;
use crate::{Item, Value};

/// A template that reproduces one key attribute in every sampled item.
pub struct KeyTemplate<'a> {
    /// For example, `ORDER#{year:04}#{id}`.
    pub text: String,
    /// The attributes that are parts of the template.
    pub part_names: Vec<&'a str>,
}

const SEPARATOR: char = '#';

/// Each segment is compared with every attribute, so this bounds the passes over the sample.
const MAX_SEGMENTS: usize = 32;

/// Returns the template of `key_name`, if each of its segments is a constant or another attribute.
///
/// `is_field` returns whether an attribute can be a part.
pub fn infer_template<'a>(
    items: &[&'a Item],
    key_name: &str,
    is_field: impl Fn(&str) -> bool,
) -> Option<KeyTemplate<'a>> {
    let split_key =
        |item: &'a Item| Some(Vec::from_iter(item.get(key_name)?.as_str()?.splitn(MAX_SEGMENTS, SEPARATOR)));
    let keys: Vec<_> = items.iter().copied().map(split_key).collect::<Option<_>>()?;
    let segment_count = keys.first()?.len();
    if keys.iter().any(|segments| segments.len() != segment_count) {
        return None;
    }
    let mut template_segments = Vec::new();
    let mut part_names = Vec::new();
    for segment_index in 0..segment_count {
        let segments: Vec<_> = keys.iter().map(|segments| segments[segment_index]).collect();
        let is_constant = segments.iter().all(|segment| *segment == segments[0]);
        // An attribute that equals a constant prefix is the entity's tag, which must stay stored.
        let is_prefix = is_constant && (segment_index == 0 || !segments[0].contains(char::is_lowercase));
        let mut names = items[0].keys().filter(|name| is_field(name) && !part_names.contains(&name.as_str()));
        let part = names.find_map(|name| Some((name, format_part(items, name, &segments)?)));
        match part {
            Some((name, part_text)) if !is_prefix => {
                part_names.push(name.as_str());
                template_segments.push(part_text);
            }
            _ if is_constant => template_segments.push(segments[0].replace('{', "{{").replace('}', "}}")),
            _ => return None,
        }
    }
    Some(KeyTemplate { text: template_segments.join("#"), part_names })
}

/// Returns `{name}` or `{name:0N}`, if that produces each item's element of `segments`.
fn format_part(items: &[&Item], name: &str, segments: &[&str]) -> Option<String> {
    let matches_with_padding = |width: usize| {
        items.iter().zip(segments).all(|(item, &segment)| match item.get(name) {
            Some(Value::S(text)) => width == 0 && text == segment,
            Some(value @ Value::N(number)) if width == 0 => {
                value.as_i64().is_some() && number.to_string() == segment
            }
            Some(value) => value
                .as_u64()
                .is_some_and(|number| segment.len() == width && format!("{number:0width$}") == segment),
            None => false,
        })
    };
    let field_name = format_field_name(name);
    if matches_with_padding(0) {
        return Some(format!("{{{field_name}}}"));
    }
    // A number has at most 38 digits.
    let width = segments[0].len();
    (width <= 38 && matches_with_padding(width)).then(|| format!("{{{field_name}:0{width}}}"))
}

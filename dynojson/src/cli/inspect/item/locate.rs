//! Finds the offset of an attribute, or of a line and column, in the text of a pane.

use crate::cli::input::Position;
use crate::json::framing::{iter_elements, iter_members};
use crate::{Path, Step};

/// Returns the offset of the value at `path` in the plain JSON `item`, or of its innermost ancestor.
pub fn find_value_offset(item: &[u8], path: &Path) -> usize {
    let mut value = item;
    for step in path.steps() {
        let child = match step {
            Step::Index(index) => iter_elements(value).nth(*index),
            Step::Name(name) => {
                iter_members(value).find(|member| is_same_name(member.name, name)).map(|member| member.value)
            }
        };
        let Some(child) = child else { break };
        value = child;
    }
    item.len() - value.len()
}

/// `raw_name` may contain escape sequences.
fn is_same_name(raw_name: &[u8], name: &str) -> bool {
    serde_json::from_slice::<String>(&[b"\"", raw_name, b"\""].concat()).is_ok_and(|decoded| decoded == name)
}

pub fn find_position_offset(text: &str, position: Position) -> usize {
    let line_offset: usize = text.split_inclusive('\n').take(position.line - 1).map(str::len).sum();
    line_offset + text[line_offset..].chars().take(position.column - 1).map(char::len_utf8).sum::<usize>()
}

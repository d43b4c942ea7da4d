//! Checks the type tags in the text of a change record, which parsing it into items would correct.

use crate::convert::Text;
use crate::envelope::members::{self, Role, describe_member};
use crate::json::base64;
use crate::{Document, Error};

/// Exceeds the nesting of any supported message around a record, and bounds the recursion.
const MAX_DEPTH: usize = 64;

/// Returns an error if the keys or an image in `text` have a type tag that DynamoDB rejects.
///
/// `text` is a change record, or a message that contains some as JSON, as a string or in base64.
pub fn check_change_tags(text: &[u8]) -> crate::Result<()> {
    let mut checker = TagChecker { first_error: None };
    checker.visit_text(text, 0);
    checker.first_error.map_or(Ok(()), Err)
}

struct TagChecker {
    first_error: Option<Error>,
}

impl TagChecker {
    fn visit_text(&mut self, text: &[u8], depth: usize) {
        // Parsing the change reports invalid JSON.
        let _ = Document::text(text)
            .and_then(|text| Document::read(&text, |value| self.visit_value(value, "", depth)));
    }

    /// Consumes the next value, which belongs to the member `name`.
    fn visit_value(&mut self, value: &mut Document<'_>, name: &str, depth: usize) -> crate::Result<()> {
        match value.peek() {
            _ if depth == MAX_DEPTH => drop(value.skip()?),
            Some(b'{') if matches!(name, members::KEYS | members::OLD_IMAGE | members::NEW_IMAGE) => {
                if let Err(error) = crate::item_size(&Text::dynamodb(value.skip()?).with_exact_tags()) {
                    self.first_error.get_or_insert(error.within(name));
                }
            }
            Some(b'{') => value.members(|child, name| self.visit_value(child, name, depth + 1))?,
            Some(b'[') => value.elements(|child| self.visit_value(child, "", depth + 1))?,
            Some(b'"') if matches!(name, members::DATA | members::GET_RECORDS_DATA) => {
                self.visit_text(&base64::decode(&*value.string()?)?, depth + 1);
            }
            Some(b'"') if matches!(describe_member(name).role, Role::ForwardedRecord) => {
                self.visit_text(value.string()?.as_bytes(), depth + 1);
            }
            _ => drop(value.skip()?),
        }
        Ok(())
    }
}

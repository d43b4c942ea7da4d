//! Converts the input of a [`Reader`] to plain JSON.
//!
//! This applies the validation rules of a read, so it accepts values that serialization rejects, such
//! as the empty sets in AWS's sample events. As in the DynamoDB JSON sink, every value is followed by
//! a comma, and a closing bracket overwrites the last one.

use super::rules::{self, Rules};
use crate::error::{Error, Result};
use crate::json::reader::raw_token::RawToken;
use crate::json::reader::{Cursor, Reader};
use crate::json::writer::Writer;
use crate::value::duplicates::Fingerprints;
use crate::value::limits::{DEPTH, VALUES};
use crate::value::source::{Sequence, Source, Token};
use crate::value::tag::Tag;

pub fn write_item(reader: &mut Reader<'_>, writer: &mut Writer<'_>, rules: Option<&Rules>) -> Result<()> {
    match reader.peek()? {
        Tag::M => {}
        other => return Err(Error::mismatch("an object as the item", other)),
    }
    let mut converter = PlainConverter {
        reader,
        writer,
        name_fingerprints: Fingerprints::default(),
        normalized_number_count: 0,
    };
    converter.write_value(rules, 0)?;
    converter.writer.write_closing_delimiter("");
    Ok(())
}

struct PlainConverter<'a, 'de, 'w> {
    reader: &'a mut Reader<'de>,
    writer: &'a mut Writer<'w>,
    name_fingerprints: Fingerprints,
    /// Limited to `VALUES`, because normalization is the only step that can make the output longer than
    /// the input: `1e-130` expands to 132 bytes.
    normalized_number_count: usize,
}

impl PlainConverter<'_, '_, '_> {
    #[inline(always)]
    fn write_value(&mut self, rules: Option<&Rules>, depth: usize) -> Result<()> {
        // `depth` includes the item itself, and `DEPTH` does not.
        if depth > DEPTH + 1 {
            return Err(Error::too_deep().with_offset(self.reader.offset()));
        }
        match self.reader.try_read_raw_token() {
            Some(RawToken::S(text)) => self.write_string(text),
            Some(RawToken::N(digits)) => self.writer.write_escaped("", digits, ","),
            Some(RawToken::Bool(flag)) => self.write_boolean(flag),
            Some(RawToken::Sequence(sequence, list)) => {
                return self.write_sequence(sequence, list, rules, depth);
            }
            Some(RawToken::M(map)) => return self.write_map(map, rules, depth),
            None => return self.write_general_value(rules, depth),
        }
        Ok(())
    }

    /// Writes a value that the reader's fast path does not handle.
    #[inline(never)]
    fn write_general_value(&mut self, rules: Option<&Rules>, depth: usize) -> Result<()> {
        match self.reader.next_token()? {
            Token::S(text) => self.write_string(&text),
            Token::N(_) if self.normalized_number_count == VALUES => {
                return Err(Error::too_many_values().with_offset(self.reader.offset()));
            }
            Token::N(number) => {
                self.normalized_number_count += 1;
                self.writer.write_delimited("", &number.to_normalized_text(), ",");
            }
            Token::B(bytes) => {
                self.writer.write_literal("\"");
                self.writer.write_base64(&bytes);
                self.writer.write_literal("\",");
            }
            Token::Bool(flag) => self.write_boolean(flag),
            Token::Null => self.writer.write_literal("null,"),
            Token::Sequence(sequence, list) => return self.write_sequence(sequence, list, rules, depth),
            Token::M(map) => return self.write_map(map, rules, depth),
        }
        Ok(())
    }

    #[inline(always)]
    fn write_string(&mut self, text: &str) {
        self.writer.write_escaped("\"", text, "\",");
    }

    #[inline(always)]
    fn write_boolean(&mut self, flag: bool) {
        if flag { self.writer.write_literal("true,") } else { self.writer.write_literal("false,") }
    }

    #[inline(never)]
    fn write_sequence(
        &mut self,
        kind: Sequence,
        mut list: Cursor,
        rules: Option<&Rules>,
        depth: usize,
    ) -> Result<()> {
        self.writer.write_literal("[");
        let mut index = 0;
        while self.reader.next_element(&mut list)? {
            // A set does not count as a nesting level.
            let element_depth = depth + usize::from(kind == Sequence::List);
            self.write_value(rules, element_depth).map_err(|error| error.within_index(index))?;
            index += 1;
        }
        self.writer.write_closing_delimiter("],");
        Ok(())
    }

    #[inline(never)]
    fn write_map(&mut self, mut map: Cursor, rules: Option<&Rules>, depth: usize) -> Result<()> {
        let input_offset = self.reader.offset();
        let output_offset = self.writer.position();
        let first_fingerprint = self.name_fingerprints.next_index();
        self.writer.write_literal("{");
        while let Some(name) = self.reader.next_name(&mut map)? {
            let (new_name, value_rules) = rules::resolve_attribute(rules, &name);
            self.name_fingerprints.add(new_name.as_bytes());
            self.writer.write_escaped("\"", new_name, "\":");
            self.write_value(value_rules, depth + 1).map_err(|error| error.within(new_name))?;
        }
        // Equal fingerprints may be a hash collision, so the output is parsed to confirm a duplicate.
        if self.name_fingerprints.close(first_fingerprint)
            && let Some(name) =
                Reader::for_plain_json(self.writer.slice_from(output_offset)).find_duplicate_name()
        {
            return Err(
                rules::explain_rename_conflict(rules, Error::duplicate_name(&name)).with_offset(input_offset)
            );
        }
        self.writer.write_closing_delimiter("},");
        Ok(())
    }
}

//! Implements [`Sink`] for [`Writer`]: the JSON representation of each DynamoDB type.
//!
//! Every value ends with a comma, which the closing bracket overwrites. This avoids a first-element test
//! for each value, and makes `"},` a single store.

use super::reader::Reader;
use super::writer::Writer;
use crate::error::Result;
use crate::numeric::literal::Numeric;
use crate::value::sink::Sink;
use crate::value::tag::Scalar;

const QUOTED_VALUE_END: &str = "\"},";

/// Returns the text before and after the digits of a number. A set member has no type tag.
#[cfg_attr(not(debug_assertions), inline(always))]
fn get_number_delimiters<const MEMBER: bool>() -> (&'static str, &'static str) {
    if MEMBER { ("\"", "\",") } else { (r#"{"N":""#, QUOTED_VALUE_END) }
}

impl Sink for Writer<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn begin_item(&mut self) {
        self.rewind();
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_string<const MEMBER: bool>(&mut self, text: &str) {
        if MEMBER {
            self.write_escaped("\"", text, "\",")
        } else {
            self.write_escaped(r#"{"S":""#, text, QUOTED_VALUE_END)
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_number<const MEMBER: bool>(&mut self, number: impl Numeric) -> Result<usize> {
        #[inline(never)]
        fn write_long_number<const MEMBER: bool>(
            writer: &mut Writer<'_>,
            number: impl Numeric,
        ) -> Result<usize> {
            number.format_normalized(|text, size| {
                let (prefix, suffix) = get_number_delimiters::<MEMBER>();
                writer.write_delimited(prefix, text, suffix);
                Ok(size)
            })
        }

        let (prefix, suffix) = get_number_delimiters::<MEMBER>();
        match self.write_inline_digits(prefix, number, suffix) {
            Some(size) => Ok(size),
            None => write_long_number::<MEMBER>(self, number),
        }
    }

    #[inline]
    fn write_binary<const MEMBER: bool>(&mut self, bytes: &[u8]) {
        self.write_literal(if MEMBER { "\"" } else { r#"{"B":""# });
        self.write_base64(bytes);
        self.write_literal(if MEMBER { "\"," } else { QUOTED_VALUE_END });
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_bool(&mut self, value: bool) {
        self.write_either(value, r#"{"BOOL":true},"#, r#"{"BOOL":false},"#);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_null(&mut self) {
        self.write_literal(r#"{"NULL":true},"#);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open_list(&mut self, _len: Option<usize>) {
        self.write_literal(r#"{"L":["#);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn close_list(&mut self) {
        self.write_closing_delimiter("]},");
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open_set(&mut self, member_type: Scalar, _len: Option<usize>) -> usize {
        let start = self.position();
        self.write_delimited("{\"", member_type.set_tag().as_str(), "\":[");
        start
    }

    #[cold]
    fn find_duplicate_member(&mut self, start: usize) -> Option<usize> {
        Reader::for_value(self.slice_from(start)).find_duplicate_member()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn close_set(&mut self) {
        self.close_list();
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open_map<const ITEM: bool>(&mut self, _len: Option<usize>) -> usize {
        self.write_literal(if ITEM { "{" } else { r#"{"M":{"# });
        // The offset of the brace, so that `slice_from` returns text that parses as an item.
        self.position() - 1
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_name(&mut self, name: &str) {
        self.write_escaped("\"", name, "\":");
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_field_name(&mut self, name: &'static str) {
        self.write_escaped_constant("\"", name, "\":");
    }

    #[cold]
    fn find_duplicate_name(&mut self, start: usize) -> Option<String> {
        Reader::for_item(self.slice_from(start).into()).find_duplicate_name()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn close_map<const ITEM: bool>(&mut self) {
        if ITEM {
            self.write_closing_delimiter("}");
            self.commit();
        } else {
            self.write_closing_delimiter("}},");
        }
    }
}

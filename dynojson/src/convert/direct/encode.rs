//! Converts plain JSON to DynamoDB JSON.

#![expect(clippy::redundant_closure, reason = "a function passed by name is not always inlined")]

use super::buffers::{Buffers, Cursor, Nesting};

#[inline(always)]
pub fn convert_item(buffers: &mut Buffers, cursor: Cursor) -> Option<Cursor> {
    let cursor = buffers.consume(cursor, b"{")?;
    let cursor = buffers.write(cursor, b"{");
    let cursor = convert_map(buffers, cursor, Nesting::default())?;
    Some(buffers.write(cursor, b"}"))
}

#[inline(never)]
fn convert_map(buffers: &mut Buffers, cursor: Cursor, nesting: Nesting) -> Option<Cursor> {
    buffers.convert_members(
        cursor,
        nesting,
        #[inline(always)]
        |buffers, cursor, nesting| convert_value(buffers, cursor, nesting),
    )
}

#[inline(never)]
fn convert_list(buffers: &mut Buffers, cursor: Cursor, nesting: Nesting) -> Option<Cursor> {
    buffers.convert_elements(
        cursor,
        nesting,
        #[inline(always)]
        |buffers, cursor, nesting| convert_value(buffers, cursor, nesting),
    )
}

#[inline(always)]
fn convert_value(buffers: &mut Buffers, cursor: Cursor, nesting: Nesting) -> Option<Cursor> {
    let cursor = buffers.skip_whitespace(cursor);
    Some(match buffers.peek(cursor) {
        [b'"'] => {
            let cursor = buffers.write(cursor.skip(1), br#"{"S":""#);
            let cursor = buffers.copy_string(cursor)?;
            buffers.write(cursor, b"}")
        }
        [b'-' | b'0'..=b'9'] => {
            let cursor = buffers.write(cursor, br#"{"N":""#);
            let cursor = buffers.copy_number(cursor)?;
            buffers.write(cursor, br#""}"#)
        }
        [b'{'] => {
            let cursor = buffers.write(cursor.skip(1), br#"{"M":{"#);
            let cursor = convert_map(buffers, cursor, nesting)?;
            buffers.write(cursor, b"}}")
        }
        [b'['] => {
            let cursor = buffers.write(cursor.skip(1), br#"{"L":["#);
            let cursor = convert_list(buffers, cursor, nesting)?;
            buffers.write(cursor, b"]}")
        }
        [b't'] => buffers.write(buffers.consume(cursor, b"true")?, br#"{"BOOL":true}"#),
        [b'f'] => buffers.write(buffers.consume(cursor, b"false")?, br#"{"BOOL":false}"#),
        _ => buffers.write(buffers.consume(cursor, b"null")?, br#"{"NULL":true}"#),
    })
}

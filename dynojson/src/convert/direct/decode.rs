//! Converts DynamoDB JSON to plain JSON.

#![expect(clippy::redundant_closure, reason = "a function passed by name is not always inlined")]

use super::FRAME_BASE64_PREFIX;
use super::buffers::{Buffers, Cursor, Nesting};

#[inline(always)]
pub fn convert_item(buffers: &mut Buffers, cursor: Cursor) -> Option<Cursor> {
    let cursor = buffers.consume(cursor, b"{")?;
    convert_map(buffers, cursor, Nesting::default())
}

/// Converts the rest of an object after its opening brace.
#[inline(never)]
fn convert_map(buffers: &mut Buffers, cursor: Cursor, nesting: Nesting) -> Option<Cursor> {
    let cursor = buffers.write(cursor, b"{");
    let cursor = buffers.convert_members(
        cursor,
        nesting,
        #[inline(always)]
        |buffers, cursor, nesting| convert_value(buffers, cursor, nesting),
    )?;
    Some(buffers.write(cursor, b"}"))
}

/// Converts the rest of an array after its opening bracket.
#[inline(never)]
fn convert_list(buffers: &mut Buffers, cursor: Cursor, nesting: Nesting) -> Option<Cursor> {
    let cursor = buffers.write(cursor, b"[");
    let cursor = buffers.convert_elements(
        cursor,
        nesting,
        #[inline(always)]
        |buffers, cursor, nesting| convert_value(buffers, cursor, nesting),
    )?;
    Some(buffers.write(cursor, b"]"))
}

#[inline(always)]
fn convert_value(buffers: &mut Buffers, cursor: Cursor, nesting: Nesting) -> Option<Cursor> {
    let payload = cursor.skip(6);
    let prefix = buffers.peek(cursor);
    let cursor = if prefix == *br#"{"S":""# {
        convert_string(buffers, payload)
    } else if prefix == *br#"{"N":""# {
        convert_number(buffers, payload)
    } else if prefix == *br#"{"M":{"# {
        convert_map(buffers, payload, nesting)
    } else if prefix == *br#"{"L":["# {
        convert_list(buffers, payload, nesting)
    } else {
        convert_other_value(buffers, cursor, nesting)
    };
    buffers.consume(cursor?, b"}")
}

/// Converts a value of any type, with any whitespace, up to its closing brace.
#[inline(never)]
fn convert_other_value(buffers: &mut Buffers, cursor: Cursor, nesting: Nesting) -> Option<Cursor> {
    let tag = buffers.consume(buffers.consume(cursor, b"{")?, b"\"")?;
    let open = |tag_len: usize, opening: &[u8; 1]| {
        buffers.consume(buffers.consume(tag.skip(tag_len + 1), b":")?, opening)
    };
    match buffers.peek::<5>(tag) {
        [b'S', b'"', ..] => open(1, b"\"").and_then(|cursor| convert_string(buffers, cursor)),
        [b'N', b'"', ..] => open(1, b"\"").and_then(|cursor| convert_number(buffers, cursor)),
        [b'B', b'"', ..] => open(1, b"\"").and_then(|cursor| convert_binary(buffers, cursor)),
        [b'M', b'"', ..] => open(1, b"{").and_then(|cursor| convert_map(buffers, cursor, nesting)),
        [b'L', b'"', ..] => open(1, b"[").and_then(|cursor| convert_list(buffers, cursor, nesting)),
        [b'S', b'S', b'"', ..] => {
            open(2, b"[").and_then(|cursor| convert_set(buffers, cursor, convert_string))
        }
        [b'N', b'S', b'"', ..] => {
            open(2, b"[").and_then(|cursor| convert_set(buffers, cursor, convert_number))
        }
        [b'B', b'S', b'"', ..] => {
            open(2, b"[").and_then(|cursor| convert_set(buffers, cursor, convert_binary))
        }
        [b'B', b'O', b'O', b'L', b'"'] => {
            let payload = buffers.consume(tag.skip(5), b":")?;
            Some(match buffers.consume(payload, b"true") {
                Some(cursor) => buffers.write(cursor, b"true"),
                None => buffers.write(buffers.consume(payload, b"false")?, b"false"),
            })
        }
        [b'N', b'U', b'L', b'L', b'"'] => {
            let cursor = buffers.consume(buffers.consume(tag.skip(5), b":")?, b"true")?;
            Some(buffers.write(cursor, b"null"))
        }
        _ => None,
    }
}

/// Converts the rest of a set after its opening bracket. `convert_member` starts after an opening quote.
#[inline(always)]
fn convert_set(
    buffers: &mut Buffers,
    cursor: Cursor,
    convert_member: impl Fn(&mut Buffers, Cursor) -> Option<Cursor>,
) -> Option<Cursor> {
    let cursor = buffers.write(cursor, b"[");
    // A set does not count as a nesting level.
    let cursor = buffers.convert_elements(cursor, Nesting::default(), |buffers, cursor, _| {
        let cursor = buffers.consume(cursor, b"\"")?;
        convert_member(buffers, cursor)
    })?;
    Some(buffers.write(cursor, b"]"))
}

#[inline(always)]
fn convert_string(buffers: &mut Buffers, cursor: Cursor) -> Option<Cursor> {
    let cursor = buffers.write(cursor, b"\"");
    buffers.copy_string(cursor)
}

#[inline(always)]
fn convert_number(buffers: &mut Buffers, cursor: Cursor) -> Option<Cursor> {
    let cursor = buffers.copy_number(cursor)?;
    (buffers.peek(cursor) == *b"\"").then(|| cursor.skip(1))
}

fn convert_binary(buffers: &mut Buffers, cursor: Cursor) -> Option<Cursor> {
    if buffers.peek(cursor) == *FRAME_BASE64_PREFIX {
        return None;
    }
    let cursor = buffers.write(cursor, b"\"");
    buffers.copy_base64(cursor)
}

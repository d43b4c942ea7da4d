//! The fast path of a conversion without rules, which copies text to text with no tokens in between.
//!
//! It returns `None` for anything that is invalid or unusual. The general conversion then converts the
//! item again, and builds any error.

#![cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the command line converts sequences"))]

mod buffers;
mod decode;
mod encode;
mod prediction;
#[cfg(feature = "cli")]
mod sequence;

use std::cell::Cell;

use self::buffers::{Buffers, Cursor, MAX_INPUT_BYTES, MAX_ITEM_BYTES};
#[cfg(feature = "cli")]
pub use self::sequence::{LineOutput, SequenceConverter};

/// The start of a compressed value in base64. The fast path leaves such an item to the caller, which may
/// have to expand it.
pub const FRAME_BASE64_PREFIX: &[u8; 8] = b"XSpNGAEA";

thread_local!(static BUFFERS: Cell<Option<Buffers>> = const { Cell::new(None) });

/// Appends the item in the DynamoDB JSON `text` to `output` as plain JSON.
pub fn try_decode(text: &[u8], output: &mut Vec<u8>) -> Option<()> {
    convert_item(text, output, decode::convert_item)
}

/// Appends the item in the plain JSON `text` to `output` as DynamoDB JSON.
pub fn try_encode(text: &[u8], output: &mut Vec<u8>) -> Option<()> {
    convert_item(text, output, encode::convert_item)
}

#[inline(always)]
fn convert_item(
    text: &[u8],
    output: &mut Vec<u8>,
    convert: impl Fn(&mut Buffers, Cursor) -> Option<Cursor>,
) -> Option<()> {
    if text.len() > MAX_ITEM_BYTES {
        return None;
    }
    let mut buffers = acquire_buffers(text)?;
    let end = convert(&mut buffers, Cursor::default())
        .filter(|end| buffers.skip_whitespace(*end).read_offset() == text.len());
    if let Some(end) = end {
        output.extend_from_slice(buffers.get_output(end));
    }
    release_buffers(buffers);
    end.map(drop)
}

/// Returns this thread's buffers with `text` as their input, unless `text` is too long or not UTF-8.
fn acquire_buffers(text: &[u8]) -> Option<Buffers> {
    if text.len() > MAX_INPUT_BYTES || simdutf8::basic::from_utf8(text).is_err() {
        return None;
    }
    // `try_with` fails during thread shutdown.
    let mut buffers = BUFFERS.try_with(Cell::take).ok()?.unwrap_or_else(Buffers::allocate);
    buffers.load(text);
    Some(buffers)
}

fn release_buffers(buffers: Buffers) {
    let _ = BUFFERS.try_with(|slot| slot.set(Some(buffers)));
}

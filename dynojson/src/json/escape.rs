//! Converts between characters and JSON escape sequences.

use std::hint::select_unpredictable;

/// The length of the longest escape sequence, a surrogate pair.
pub const MAX_SEQUENCE_BYTES: usize = 12;

/// One direction of the conversion.
pub trait Replacer {
    /// Whether a replacement can consume more than one byte.
    const CAN_CROSS_BLOCKS: bool;

    /// A text that has the cheapest kind of replacement.
    const PLACEHOLDER: &[u8; MAX_SEQUENCE_BYTES];

    fn replace(text: &[u8; MAX_SEQUENCE_BYTES]) -> Option<Replacement>;
}

pub struct Escape;

impl Replacer for Escape {
    const CAN_CROSS_BLOCKS: bool = false;
    const PLACEHOLDER: &[u8; MAX_SEQUENCE_BYTES] = &[b'\n'; _];

    #[inline(always)]
    fn replace(text: &[u8; MAX_SEQUENCE_BYTES]) -> Option<Replacement> {
        Replacement::escape(text)
    }
}

pub struct Unescape;

impl Replacer for Unescape {
    const CAN_CROSS_BLOCKS: bool = true;
    const PLACEHOLDER: &[u8; MAX_SEQUENCE_BYTES] = &[b'\\'; _];

    #[inline(always)]
    fn replace(text: &[u8; MAX_SEQUENCE_BYTES]) -> Option<Replacement> {
        Replacement::unescape(text)
    }
}

/// The output for one special byte when escaping, or for one escape sequence when unescaping.
///
/// The `unsafe` code in `Writer` relies on two invariants: the output is valid UTF-8 of at most `MAX_LEN`
/// bytes, and the replaced input is ASCII.
#[derive(Clone, Copy)]
pub struct Replacement {
    bytes: [u8; 8],
    len: u8,
    input_len: u8,
}

/// The characters that have a two-byte escape sequence.
const ESCAPED_CHARACTERS: &[u8; 8] = b"/\"\\\x08\x0C\n\r\t";

/// The byte that follows the backslash for each of `ESCAPED_CHARACTERS`.
const ESCAPE_LETTERS: &[u8; 8] = br#"/"\bfnrt"#;

impl Replacement {
    pub const MAX_LEN: usize = 6;

    /// Returns the padded output, its length without padding, and the number of input bytes replaced.
    #[inline(always)]
    pub fn into_parts(self) -> ([u8; 8], usize, usize) {
        (self.bytes, self.len.into(), self.input_len.into())
    }

    /// Returns the escape sequence for the first byte of `text`, which must be ASCII.
    #[inline(always)]
    fn escape(text: &[u8]) -> Option<Replacement> {
        static ESCAPES: [([u8; 8], u8); 0x80] = {
            let letters = build_translation_table(ESCAPED_CHARACTERS, ESCAPE_LETTERS);
            let hex_digits = b"0123456789abcdef";
            let mut table = [([0; 8], 0); 0x80];
            let mut byte = 0;
            while byte < table.len() {
                table[byte] = match letters[byte] {
                    0 => ([b'\\', b'u', b'0', b'0', hex_digits[byte >> 4], hex_digits[byte & 15], 0, 0], 6),
                    letter => ([b'\\', letter, 0, 0, 0, 0, 0, 0], 2),
                };
                byte += 1;
            }
            table
        };

        let &(bytes, len) = ESCAPES.get(usize::from(*text.first()?))?;
        Some(Replacement { bytes, len, input_len: 1 })
    }

    /// Decodes the escape sequence at the start of `text`. Returns `None` if there is no valid one.
    #[inline(always)]
    pub fn unescape(text: &[u8]) -> Option<Replacement> {
        static UNESCAPED: [u8; 256] = build_translation_table(ESCAPE_LETTERS, ESCAPED_CHARACTERS);

        let &[b'\\', letter, ..] = text else { return None };
        if letter != b'u' {
            let byte = UNESCAPED[usize::from(letter)];
            return (byte != 0).then_some(Replacement {
                bytes: u64::from(byte).to_le_bytes(),
                len: 1,
                input_len: 2,
            });
        }
        let first = parse_code_unit(text)?;
        let continuation_byte = |bits: u32| 0x80 | (bits & 0x3F);
        // `encode_utf8` stores single bytes, and loading them as one word causes a store-forwarding stall.
        let (word, len, input_len) = match char::from_u32(first.into()).map(u32::from) {
            Some(code_point) => {
                let last = continuation_byte(code_point);
                let two_bytes = 0xC0 | code_point >> 6 | last << 8;
                let three_bytes =
                    0xE0 | code_point >> 12 | continuation_byte(code_point >> 6) << 8 | last << 16;
                let encoded = select_unpredictable(code_point < 0x800, (two_bytes, 2), (three_bytes, 3));
                let (word, len) = if code_point < 0x80 { (code_point, 1) } else { encoded };
                (word, len, 6)
            }
            None => {
                // `first` is a surrogate, so the next escape sequence must complete the pair.
                let second = parse_code_unit(&text[6..])?;
                let code_point = u32::from(char::decode_utf16([first, second]).next()?.ok()?);
                let word = 0xF0
                    | code_point >> 18
                    | continuation_byte(code_point >> 12) << 8
                    | continuation_byte(code_point >> 6) << 16
                    | continuation_byte(code_point) << 24;
                (word, 4, 12)
            }
        };
        Some(Replacement { bytes: u64::from(word).to_le_bytes(), len, input_len })
    }
}

/// Builds a table that maps `from[i]` to `to[i]`, and every other byte to zero.
const fn build_translation_table(from: &[u8; 8], to: &[u8; 8]) -> [u8; 256] {
    let mut table = [0; 256];
    let mut index = 0;
    while index < from.len() {
        table[from[index] as usize] = to[index];
        index += 1;
    }
    table
}

/// Parses the UTF-16 code unit of the `\uXXXX` sequence at the start of `text`.
#[inline(always)]
fn parse_code_unit(text: &[u8]) -> Option<u16> {
    /// The value of each hex digit. Any other byte maps to -1, which makes the combined value negative.
    static HEX_VALUES: [i8; 256] = {
        let mut table = [-1; 256];
        let mut byte = 0;
        while byte < table.len() {
            if let Some(value) = (byte as u8 as char).to_digit(16) {
                table[byte] = value as i8;
            }
            byte += 1;
        }
        table
    };

    let digits = text.strip_prefix(b"\\u")?.first_chunk::<4>()?;
    digits
        .iter()
        .fold(0, |unit, &digit| unit << 4 | i32::from(HEX_VALUES[usize::from(digit)]))
        .try_into()
        .ok()
}

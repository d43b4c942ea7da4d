//! Converts a byte offset in text to a line and a column.

/// A location in text. Both numbers start at 1, and `column` counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub const START: Position = Position { line: 1, column: 1 };

    /// Returns the position after the UTF-8 `text`, which starts at `self`.
    ///
    /// `text` may start or end inside a character, which is counted at its first byte.
    #[inline]
    pub fn advance(self, text: &[u8]) -> Position {
        match memchr::memrchr(b'\n', text) {
            None => Position { line: self.line, column: self.column.saturating_add(count_characters(text)) },
            Some(last_newline) => Position {
                line: self.line + memchr::memchr_iter(b'\n', text).count(),
                column: count_characters(&text[last_newline + 1..]) + 1,
            },
        }
    }

    /// Converts `self`, a position in a fragment that starts at `start`, to a position in the whole text.
    #[cfg(feature = "cli")]
    pub fn offset_by(self, start: Position) -> Position {
        let column = if self.line == 1 { start.column + self.column - 1 } else { self.column };
        Position { line: start.line + self.line - 1, column }
    }
}

#[inline]
fn count_characters(text: &[u8]) -> usize {
    // The command line counts every byte of a one-line document. A `u8` sum vectorizes better than
    // a `usize` count, and cannot overflow within a chunk.
    const CHUNK_BYTES: usize = 128;
    let count_first_bytes = |chunk: &[u8]| chunk.iter().map(|byte| u8::from(byte & 0xC0 != 0x80)).sum::<u8>();
    text.chunks(CHUNK_BYTES).map(|chunk| usize::from(count_first_bytes(chunk))).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advance_counts_characters_at_any_split_offset() {
        let text = format!("é\n{}x", "aé€".repeat(100));
        for offset in 0..=text.len() {
            let (first, second) = text.as_bytes().split_at(offset);
            assert_eq!(Position::START.advance(first).advance(second), Position { line: 2, column: 302 });
        }
    }
}

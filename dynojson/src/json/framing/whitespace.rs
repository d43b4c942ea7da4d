//! JSON whitespace. `trim_ascii` would also remove a form feed, which the parser rejects.

#[inline]
pub fn is_whitespace(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n' | b'\r' | b'\t')
}

/// Removes JSON whitespace from either end of a byte slice.
pub trait TrimJson {
    fn trim_json_start(&self) -> &[u8];
    fn trim_json_end(&self) -> &[u8];
}

impl TrimJson for [u8] {
    #[inline]
    fn trim_json_start(&self) -> &[u8] {
        &self[self.iter().position(|&byte| !is_whitespace(byte)).unwrap_or(self.len())..]
    }

    #[inline]
    fn trim_json_end(&self) -> &[u8] {
        &self[..self.iter().rposition(|&byte| !is_whitespace(byte)).map_or(0, |last| last + 1)]
    }
}

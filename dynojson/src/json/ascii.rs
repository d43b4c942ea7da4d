//! A short text that is assembled in integers, and is a `str` with no validation of UTF-8.

pub struct AsciiText {
    /// Every byte is ASCII.
    halves: [[u8; 16]; 2],
    len: usize,
}

impl AsciiText {
    /// Takes the first `len` bytes of `halves`, lowest first. The high bit of each byte is cleared.
    #[inline(always)]
    pub fn new(halves: [u128; 2], len: usize) -> Self {
        AsciiText { halves: halves.map(|half| (half & u128::from_le_bytes([0x7F; 16])).to_le_bytes()), len }
    }

    #[inline(always)]
    pub fn as_str(&self) -> &str {
        let bytes = self.halves.as_flattened();
        // SAFETY: every byte is ASCII. `str::from_utf8` would take as long as formatting a time does.
        unsafe { str::from_utf8_unchecked(&bytes[..self.len.min(bytes.len())]) }
    }
}

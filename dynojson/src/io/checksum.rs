//! Verifies the MD5 checksums that an export records for its files.

use std::io::{self, Read};

use md5::{Digest, Md5};

use crate::json::base64;

/// A reader that fails at the end of its input if the checksum of the input is not the expected one.
pub struct ChecksumReader<R> {
    reader: R,
    hasher: Md5,
    /// The checksum in base64. `None` if there is none to verify.
    expected: Option<String>,
}

impl<R: Read> ChecksumReader<R> {
    pub fn new(reader: R, expected: Option<String>) -> Self {
        ChecksumReader { reader, hasher: Md5::new(), expected }
    }
}

impl<R: Read> Read for ChecksumReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.reader.read(buffer)?;
        let Some(expected) = &self.expected else { return Ok(len) };
        self.hasher.update(&buffer[..len]);
        if len == 0 && !buffer.is_empty() {
            let found = base64::encode(&self.hasher.clone().finalize());
            if found != *expected {
                let message = format!(
                    "the file is truncated or was modified: its MD5 checksum is {found}, but the export \
                     records {}; download it again",
                    expected.escape_debug()
                );
                return Err(io::Error::new(io::ErrorKind::InvalidData, message));
            }
        }
        Ok(len)
    }
}

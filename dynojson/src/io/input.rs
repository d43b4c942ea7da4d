//! Decompresses input and transcodes it to UTF-8.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::compression::{Compression, MAGIC_NUMBER_BYTES, create_truncation_error};
use crate::json::input::{ByteOrder, detect_unmarked_utf16};

/// Small enough to stay in the CPU cache between reading and parsing.
const BUFFER_BYTES: usize = 64 << 10;

/// Opens the file at `path` and decodes it as [`unpack`] does.
///
/// # Errors
///
/// Fails if the file cannot be read. An empty file with the extension of a compressed format is
/// reported as truncated.
pub fn open(path: impl AsRef<Path>) -> io::Result<Box<dyn BufRead + Send>> {
    unpack(open_raw(path.as_ref())?)
}

/// Opens the file at `path` without decoding it. Fails as [`open()`] does.
pub fn open_raw(path: &Path) -> io::Result<File> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    let is_empty = metadata.is_file() && metadata.len() == 0;
    if is_empty && Compression::from_extension(path) != Compression::None {
        return Err(create_truncation_error());
    }
    Ok(file)
}

/// Returns the contents of `reader` as UTF-8 without a byte-order mark.
///
/// It detects gzip, zstd and UTF-16 from the first bytes. If compressed data is truncated, the read
/// that reaches its end fails.
///
/// ```
/// let utf16 = [0xFF, 0xFE, b'{', 0, b'}', 0];
/// assert_eq!(std::io::read_to_string(dynojson::envelope::unpack(&utf16[..])?)?, "{}");
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// # Errors
///
/// Fails if the first bytes cannot be read, or if the data is zstd and the feature `zstd` is disabled.
pub fn unpack<'a>(mut reader: impl Read + Send + 'a) -> io::Result<Box<dyn BufRead + Send + 'a>> {
    let mut prefix = Vec::new();
    reader.by_ref().take(MAGIC_NUMBER_BYTES).read_to_end(&mut prefix)?;
    let compression = Compression::from_magic_number(&prefix);
    let decoder = compression.create_decoder(io::Cursor::new(prefix).chain(reader))?;
    transcode_to_utf8(decoder)
}

/// Removes a byte-order mark, and transcodes the text if it is UTF-16.
pub fn transcode_to_utf8<'a>(mut reader: impl Read + Send + 'a) -> io::Result<Box<dyn BufRead + Send + 'a>> {
    let mut prefix = Vec::new();
    reader.by_ref().take(2).read_to_end(&mut prefix)?;
    // The decoder selects the encoding by the mark, so a missing one is inserted.
    let mark: &[u8] = match detect_unmarked_utf16(&prefix) {
        Some(ByteOrder::LittleEndian) => &[0xFF, 0xFE],
        Some(ByteOrder::BigEndian) => &[0xFE, 0xFF],
        None => &[],
    };
    let reader = io::Cursor::new([mark, &prefix].concat()).chain(reader);
    let decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader);
    Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, decoder)))
}

//! Detects, reads and writes gzip and zstd streams.

use std::io::{self, Read, Write};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;

/// The number of bytes that [`Compression::from_magic_number`] needs.
pub const MAGIC_NUMBER_BYTES: u64 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Compression {
    None,
    Gzip,
    Zstd,
}

impl Compression {
    /// Selects the format from the extension of `path`, ignoring case.
    pub fn from_extension(path: &Path) -> Compression {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("gz" | "gzip") => Compression::Gzip,
            Some("zst" | "zstd") => Compression::Zstd,
            _ => Compression::None,
        }
    }

    /// Detects the format from the first bytes of a stream.
    pub fn from_magic_number(prefix: &[u8]) -> Compression {
        match prefix {
            [0x1F, 0x8B, ..] => Compression::Gzip,
            // A data frame, or the skippable frame that pzstd writes first.
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => Compression::Zstd,
            _ => Compression::None,
        }
    }

    /// Returns a reader of the decompressed contents of `reader`.
    pub fn create_decoder<'a>(self, reader: impl Read + Send + 'a) -> io::Result<Box<dyn Read + Send + 'a>> {
        Ok(match self {
            Compression::None => Box::new(reader),
            Compression::Gzip => Box::new(TruncationCheck { decoder: MultiGzDecoder::new(reader) }),
            #[cfg(feature = "zstd")]
            Compression::Zstd => Box::new(TruncationCheck { decoder: zstd::Decoder::new(reader)? }),
            #[cfg(not(feature = "zstd"))]
            Compression::Zstd => return Err(create_zstd_disabled_error()),
        })
    }

    /// Returns a writer that compresses into `writer`. zstd always uses its default level.
    pub fn create_encoder<W: Write>(
        self,
        writer: W,
        gzip_level: flate2::Compression,
    ) -> io::Result<Encoder<W>> {
        Ok(match self {
            Compression::None => Encoder::None(writer),
            Compression::Gzip => Encoder::Gzip(Box::new(GzEncoder::new(writer, gzip_level))),
            #[cfg(feature = "zstd")]
            Compression::Zstd => {
                let mut encoder = zstd::Encoder::new(writer, zstd::DEFAULT_COMPRESSION_LEVEL)?;
                encoder.include_checksum(true)?;
                Encoder::Zstd(encoder)
            }
            #[cfg(not(feature = "zstd"))]
            Compression::Zstd => return Err(create_zstd_disabled_error()),
        })
    }
}

/// A compressing writer. The stream is incomplete until [`Encoder::finish`] succeeds.
pub enum Encoder<W: Write> {
    None(W),
    Gzip(Box<GzEncoder<W>>),
    #[cfg(feature = "zstd")]
    Zstd(zstd::Encoder<'static, W>),
}

impl<W: Write> Encoder<W> {
    /// Writes the trailer of the format, and returns the underlying writer.
    pub fn finish(self) -> io::Result<W> {
        match self {
            Encoder::None(writer) => Ok(writer),
            Encoder::Gzip(encoder) => encoder.finish(),
            #[cfg(feature = "zstd")]
            Encoder::Zstd(encoder) => encoder.finish(),
        }
    }

    pub fn as_writer(&mut self) -> &mut dyn Write {
        match self {
            Encoder::None(writer) => writer,
            Encoder::Gzip(encoder) => encoder,
            #[cfg(feature = "zstd")]
            Encoder::Zstd(encoder) => encoder,
        }
    }
}

/// Replaces each decoder's own error for a truncated stream with [`create_truncation_error`].
struct TruncationCheck<R> {
    decoder: R,
}

impl<R: Read> Read for TruncationCheck<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.decoder.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(create_truncation_error()),
            result => result,
        }
    }
}

pub fn create_truncation_error() -> io::Error {
    // Some readers treat `UnexpectedEof` as the normal end of the input.
    io::Error::new(io::ErrorKind::InvalidData, "the file is truncated: its compressed data ends early")
}

#[cfg(not(feature = "zstd"))]
fn create_zstd_disabled_error() -> io::Error {
    io::Error::new(io::ErrorKind::Unsupported, "zstd requires dynojson's cargo feature `zstd`")
}

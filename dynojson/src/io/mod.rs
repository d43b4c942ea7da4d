//! Compressed streams, checksums and atomic output files, for the library and the command line.

pub(crate) mod atomic_file;
pub(crate) mod checksum;
pub(crate) mod compression;
pub(crate) mod input;

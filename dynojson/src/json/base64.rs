//! Standard base64. Encoding adds padding, and decoding accepts input with or without it.

use std::sync::LazyLock;

use base64::Engine as _;
use base64::engine::general_purpose::PAD_INDIFFERENT;

use crate::error::{Error, ErrorKind, Result};

#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon")))]
static ENGINE: LazyLock<base64::engine::Simd> =
    LazyLock::new(|| base64::engine::Simd::standard(PAD_INDIFFERENT));

#[cfg(not(any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon"))))]
static ENGINE: LazyLock<base64::engine::GeneralPurpose> =
    LazyLock::new(|| base64::engine::GeneralPurpose::new(&base64::alphabet::STANDARD, PAD_INDIFFERENT));

pub fn encode(bytes: &[u8]) -> String {
    ENGINE.encode(bytes)
}

/// Encodes `bytes` into `output`, whose length must be `encoded_len(bytes)`. Writes only ASCII.
pub(super) fn encode_into(bytes: &[u8], output: &mut [u8]) {
    let written = ENGINE.encode_slice(bytes, output);
    debug_assert_eq!(written, Ok(encoded_len(bytes)));
}

pub(super) fn encoded_len(bytes: &[u8]) -> usize {
    bytes.len().div_ceil(3) * 4
}

pub fn decode(text: impl AsRef<[u8]>) -> Result<Vec<u8>> {
    ENGINE
        .decode(text)
        .map_err(|cause| Error::new(ErrorKind::Syntax, format_args!("expected standard base64 ({cause})")))
}

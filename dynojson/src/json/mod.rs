//! Reads and writes DynamoDB JSON text. This is the only module that contains `unsafe` code.

#![allow(unsafe_code)]

pub(crate) mod ascii;
pub(crate) mod base64;
mod block_copy;
pub(crate) mod compact;
pub(crate) mod escape;
pub(crate) mod framing;
pub(crate) mod input;
pub(crate) mod lexer;
pub(crate) mod padded;
pub(crate) mod pretty;
pub(crate) mod reader;
pub(crate) mod scan;
pub(crate) mod scratch;
pub(crate) mod short_tokens;
mod sink;
pub(crate) mod window;
pub(crate) mod writer;

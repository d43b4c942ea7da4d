//! Serialization, deserialization and validation of DynamoDB JSON.

mod adapters;
mod buffered_numbers;
#[cfg(feature = "arbitrary_precision")]
mod decimal_adapters;
mod differential;
mod encodings;
mod golden;
mod invalid_input;
mod number;
mod protocol_violations;
mod reading;
#[cfg(feature = "shared")]
mod samples;
mod strings;
mod support;
mod untyped;
#[cfg(feature = "shared")]
mod vectors;
mod wire;
mod write_validation;

//! The oracles of the fuzz targets.

/// An independent implementation of DynamoDB's rules, shared with the property tests.
#[path = "../../tests/tests/properties/oracle.rs"]
pub mod oracle;
pub mod reference;

//! Runs the examples of the manual's page on testing.

#[cfg(doctest)]
#[doc = include_str!("../../../docs/testing.md")]
struct Testing;

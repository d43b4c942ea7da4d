//! Support shared by the benchmarks: a harness that reports ratios, and seeded inputs.

pub mod derived_orders;
mod harness;
pub mod orders;
pub mod words;

pub use harness::{Clock, Row, RowResult, Table};

//! Code that must not compile. `tests/misuse.rs` enables one module at a time.

use dynojson as _;

#[cfg(misuse = "attributes")]
#[rustfmt::skip]
mod attributes;
#[cfg(misuse = "entities")]
#[rustfmt::skip]
mod entities;
#[cfg(misuse = "expressions")]
#[rustfmt::skip]
mod expressions;
#[cfg(misuse = "keys")]
#[rustfmt::skip]
mod keys;
#[cfg(misuse = "migration")]
#[rustfmt::skip]
mod migration;
#[cfg(misuse = "names")]
#[rustfmt::skip]
mod names;
#[cfg(misuse = "savings")]
#[rustfmt::skip]
mod savings;
#[cfg(misuse = "shapes")]
#[rustfmt::skip]
mod shapes;
#[cfg(misuse = "types")]
#[rustfmt::skip]
mod types;
#[cfg(misuse = "views")]
#[rustfmt::skip]
mod views;

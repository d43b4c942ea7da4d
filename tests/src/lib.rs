//! Support shared by the integration tests.

use std::path::{Path, PathBuf};

use proptest::test_runner::{Config, RngSeed};

/// Returns a proptest configuration that runs `case_count` cases from a fixed seed.
///
/// The environment variables `PROPTEST_CASES` and `PROPTEST_RNG_SEED` override both values.
pub fn create_seeded_config(case_count: u32) -> Config {
    let rng_seed = RngSeed::Fixed(409_600);
    proptest::test_runner::contextualize_config(Config {
        cases: case_count,
        rng_seed,
        failure_persistence: None,
        ..Config::default()
    })
}

/// Returns the location of `path` in the reference data, the directory `shared` next to the checkout.
///
/// Tests that call this function are built only with the feature `shared`.
pub fn resolve_shared_path(path: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared").join(path);
    assert!(path.exists(), "{} is missing", path.display());
    path
}

/// Returns the test cases in `shared/vectors/{name}.json`.
pub fn load_test_vectors(name: &str) -> Vec<serde_json::Value> {
    let text = std::fs::read_to_string(resolve_shared_path(&format!("vectors/{name}.json"))).unwrap();
    let cases: Vec<_> = serde_json::from_str(&text).unwrap();
    assert!(!cases.is_empty(), "{name} has no cases");
    cases
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/streams-and-exports.md")]
struct StreamsAndExports;

#[cfg(doctest)]
#[doc = include_str!("../../docs/mapping.md")]
struct Mapping;

#[cfg(doctest)]
#[doc = include_str!("../../docs/expressions.md")]
struct Expressions;

#[cfg(doctest)]
#[doc = include_str!("../../docs/entities.md")]
struct Entities;

#[cfg(doctest)]
#[doc = include_str!("../../docs/attributes.md")]
struct Attributes;

#[cfg(doctest)]
#[doc = include_str!("../../docs/size-and-cost.md")]
struct SizeAndCost;

#[cfg(doctest)]
#[doc = include_str!("../../docs/smaller-items.md")]
struct SmallerItems;

#[cfg(doctest)]
#[doc = include_str!("../../docs/renaming.md")]
struct Renaming;

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../docs/inspect.md")]
struct Inspect;

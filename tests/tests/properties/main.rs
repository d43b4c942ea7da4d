//! Seeded property tests of the format, with serde_json, bigdecimal and serde_dynamo as oracles.

mod items;
mod numbers;
mod oracle;
mod random_formatter;
mod reader_agreement;
mod readers;
mod strategies;
mod times;
mod typed;

use dynojson_tests::create_seeded_config;

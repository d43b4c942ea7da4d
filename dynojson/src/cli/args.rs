//! The subcommands and their options. The doc comments in this file are the `--help` text.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Parser, ValueEnum};

use crate::Prices;
use crate::cli::infer::DEFAULT_TYPE_NAME;
use crate::cli::table_layout::parse_index;
use crate::cli::training::DEFAULT_DICTIONARY_BYTES;
use crate::convert::Pattern;
use crate::size::write_units::IndexLayout;

/// Convert, size, check and rename files of DynamoDB items.
///
/// The input format is detected automatically. It can be an item, an array, JSON Lines, the output of
/// `aws dynamodb`, a request file, stream events, an export (a file or a directory, in gzip or zstd),
/// a dynamodump or EMR backup, or a NoSQL Workbench model.
#[derive(Parser)]
#[command(name = "dynojson", version)]
pub enum Command {
    /// Convert DynamoDB JSON to plain JSON, one item per line
    Decode(DecodeArgs),
    /// Convert plain JSON to DynamoDB JSON, one item per line
    Encode(EncodeArgs),
    /// Copy the items of any input as DynamoDB JSON, with sets and binary intact
    Convert(ConvertArgs),
    /// Report the billed size by attribute, and rank the ways to reduce it
    Size(SizeArgs),
    /// Open a local page that shows an item's types and bytes while you edit it, and charts any input
    Inspect(InspectArgs),
    /// Train a zstd dictionary on the values of one attribute
    TrainDictionary(TrainArgs),
    /// List every item that DynamoDB would reject
    Check(CheckArgs),
    /// Rename attributes according to a key map
    Rename(RenameArgs),
    /// Generate Rust types for the items
    Infer(InferArgs),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args, Clone)]
pub struct CommonArgs {
    /// Input files or export directories; reads standard input if omitted or `-`
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Write to FILE, which is replaced only on success; `.gz` and `.zst` are compressed
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Report each invalid item and continue; the exit status is still 1
    #[arg(long)]
    pub keep_going: bool,
    /// How to interpret top-level objects whose structure is ambiguous
    #[arg(long, value_enum, default_value_t)]
    pub top: TopLevelKind,
    /// Worker threads [default: one per core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum TopLevelKind {
    /// Detect the meaning of each object
    #[default]
    Auto,
    /// Each object is one item. In plain JSON, even {"S":"x"} is then an ordinary map
    Item,
    /// Each object contains items, as {"Items":[…]} does
    Envelope,
}

impl TopLevelKind {
    /// Returns the argument of `--top`, or `None` for the default.
    pub fn to_argument(self) -> Option<String> {
        self.to_possible_value()
            .filter(|_| self != TopLevelKind::Auto)
            .map(|value| value.get_name().to_owned())
    }
}

#[derive(Args)]
pub struct DecodeArgs {
    /// A dictionary that compressed attributes need; repeatable
    #[arg(long, value_name = "FILE")]
    pub dictionary: Vec<PathBuf>,
    /// Write compressed attributes as base64 instead of expanding them
    #[arg(long, conflicts_with = "dictionary")]
    pub keep_compressed: bool,
    /// Restore the long names from this key map: a JSON object of {"long.path": "short"}
    #[arg(long, value_name = "FILE")]
    pub key_map: Option<PathBuf>,
    #[command(flatten)]
    pub common: CommonArgs,
}

#[derive(Args)]
pub struct EncodeArgs {
    /// Store the array at PATH (such as tags or lines.codes) as a set; repeatable
    #[arg(long, value_name = "PATH")]
    pub set: Vec<Pattern>,
    /// Store the base64 string at PATH as binary; repeatable
    #[arg(long, value_name = "PATH")]
    pub binary: Vec<Pattern>,
    /// Store the short names from this key map: a JSON object of {"long.path": "short"}
    #[arg(long, value_name = "FILE")]
    pub key_map: Option<PathBuf>,
    #[command(flatten)]
    pub output_format: OutputFormatArgs,
    #[command(flatten)]
    pub common: CommonArgs,
}

#[derive(Args)]
pub struct OutputFormatArgs {
    /// Write {"Item":…} lines, for an import from S3
    #[arg(long)]
    pub import: bool,
    /// Write requests of up to 25 items for `aws dynamodb batch-write-item`: one per line, or with -o
    /// one per file in a new directory
    #[arg(long, value_name = "TABLE", conflicts_with = "import", value_parser = NonEmptyStringValueParser::new())]
    pub batch_write: Option<String>,
}

#[derive(Args)]
pub struct ConvertArgs {
    #[command(flatten)]
    pub output_format: OutputFormatArgs,
    #[command(flatten)]
    pub common: CommonArgs,
}

#[derive(Args)]
pub struct RenameArgs {
    /// The renames to apply: a JSON object of {"old.path": "new"}
    #[arg(long, value_name = "FILE")]
    pub key_map: PathBuf,
    /// Rename from the new names back to the old names
    #[arg(long)]
    pub reverse: bool,
    #[command(flatten)]
    pub output_format: OutputFormatArgs,
    #[command(flatten)]
    pub common: CommonArgs,
}

#[derive(Args)]
pub struct CheckArgs {
    /// The table's partition key, optionally with its type (pk or pk:S); enables key validation
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    pub partition_key: Option<String>,
    /// The table's sort key, optionally with its type (sk or sk:N)
    #[arg(long, value_name = "NAME", requires = "partition_key", value_parser = NonEmptyStringValueParser::new())]
    pub sort_key: Option<String>,
    /// The input is plain JSON
    #[arg(long)]
    pub plain: bool,
    #[command(flatten)]
    pub common: CommonArgs,
}

#[derive(Args)]
pub struct InferArgs {
    /// The name of the generated item type
    #[arg(long, default_value = DEFAULT_TYPE_NAME)]
    pub name: String,
    /// Generate a struct for each entity type, which is the value of this attribute up to its first `#`, and
    /// an enum over them
    #[arg(long, value_name = "ATTR")]
    pub by: Option<String>,
    /// The input is plain JSON
    #[arg(long)]
    pub plain: bool,
    #[command(flatten)]
    pub common: CommonArgs,
}

#[derive(Args)]
#[command(mut_arg("output", |output| output.required(true).help("The dictionary to write, which must be a new file")))]
pub struct TrainArgs {
    /// The attribute to train on, such as info or lines.description
    #[arg(long, value_name = "PATH")]
    pub attribute: Pattern,
    /// The attribute that contains the entity type, up to its first `#`
    #[arg(long, value_name = "ATTR", requires = "entity")]
    pub by: Option<String>,
    /// Train only on the items of this entity type
    #[arg(long, value_name = "TYPE", requires = "by")]
    pub entity: Option<String>,
    /// The maximum size of the dictionary
    #[arg(long, value_name = "N", default_value_t = DEFAULT_DICTIONARY_BYTES as u32, value_parser = clap::value_parser!(u32).range(256..=1 << 20))]
    pub max_bytes: u32,
    /// A dictionary that the attribute is already compressed with; repeatable
    #[arg(long, value_name = "FILE")]
    pub dictionary: Vec<PathBuf>,
    /// The input is plain JSON
    #[arg(long)]
    pub plain: bool,
    #[command(flatten)]
    pub common: CommonArgs,
}

#[derive(Args)]
pub struct SizeArgs {
    #[command(flatten)]
    pub table: TableArgs,
    /// Print the report as a JSON object
    #[arg(long)]
    pub json: bool,
    /// Calculate savings for this key map instead of proposing short names
    #[arg(long, value_name = "FILE")]
    pub key_map: Option<PathBuf>,
    /// A dictionary with which to search compressed maps and lists for other compressed values; repeatable
    #[arg(long, value_name = "FILE")]
    pub dictionary: Vec<PathBuf>,
    /// Save the key map for `rename`, `encode` and `decode`; needs --keep unless the input names its keys
    #[arg(long, value_name = "FILE")]
    pub save_key_map: Option<PathBuf>,
    #[command(flatten)]
    pub common: CommonArgs,
    #[command(flatten)]
    pub billing: BillingArgs,
}

#[derive(Args)]
pub struct InspectArgs {
    /// Input files or export directories to analyze, or `-` for standard input
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Print the URL without opening a browser
    #[arg(long)]
    pub no_open: bool,
    /// The loopback port to listen on [default: a free port]
    #[arg(long, value_name = "N")]
    pub port: Option<u16>,
    #[command(flatten)]
    pub table: TableArgs,
    /// How to interpret top-level objects whose structure is ambiguous
    #[arg(long, value_enum, default_value_t)]
    pub top: TopLevelKind,
    /// Worker threads [default: one per core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    #[command(flatten)]
    pub billing: BillingArgs,
}

// The options of `size` and `inspect` that describe the table.
#[derive(Args, Clone)]
pub struct TableArgs {
    /// The input is plain JSON
    #[arg(long)]
    pub plain: bool,
    /// Group by entity type, which is the value of this attribute up to its first `#`
    #[arg(long, value_name = "ATTR")]
    pub by: Option<String>,
    /// The table's partition key [default: from the input, or an attribute named pk]
    #[arg(long, value_name = "ATTR", value_parser = NonEmptyStringValueParser::new())]
    pub partition_key: Option<String>,
    /// The table's sort key
    #[arg(long, value_name = "ATTR", requires = "partition_key", value_parser = NonEmptyStringValueParser::new())]
    pub sort_key: Option<String>,
    /// Count a secondary index: its keys, and then all (the default), keys_only or the included attributes,
    /// as in status,due:title; repeatable
    #[arg(long, value_name = "KEYS[:PROJECTION]", value_parser = parse_index)]
    pub index: Vec<IndexLayout>,
    /// Propose no change to this attribute, such as one that a filter uses; repeatable
    #[arg(long, value_name = "ATTR")]
    pub keep: Vec<String>,
    /// The table's TTL attribute [default: keep every attribute that contains a time in seconds]
    #[arg(long, value_name = "ATTR")]
    pub ttl: Option<String>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Traffic and prices")]
pub struct BillingArgs {
    /// Item writes per month
    #[arg(long, value_name = "N", default_value_t = 1_000_000)]
    pub writes: u64,
    /// Eventually consistent item reads per month
    #[arg(long, value_name = "N", default_value_t = 1_000_000)]
    pub reads: u64,
    /// Number of items in the table, if the input is a sample of it
    #[arg(long, value_name = "N")]
    pub table_items: Option<NonZeroU64>,
    /// Dollars per million write units
    #[arg(long, value_name = "USD", default_value_t = Prices::US_EAST_1.million_write_units, value_parser = parse_price)]
    pub write_price: f64,
    /// Dollars per million read units
    #[arg(long, value_name = "USD", default_value_t = Prices::US_EAST_1.million_read_units, value_parser = parse_price)]
    pub read_price: f64,
    /// Dollars per GB-month
    #[arg(long, value_name = "USD", default_value_t = Prices::US_EAST_1.gb_month, value_parser = parse_price)]
    pub storage_price: f64,
}

impl BillingArgs {
    pub fn prices(&self) -> Prices {
        Prices {
            million_write_units: self.write_price,
            million_read_units: self.read_price,
            gb_month: self.storage_price,
        }
    }
}

fn parse_price(text: &str) -> Result<f64, &'static str> {
    match text.parse::<f64>() {
        Ok(price) if price.is_finite() && price >= 0.0 => Ok(price),
        _ => Err("expected a non-negative price in dollars, such as 0.25"),
    }
}

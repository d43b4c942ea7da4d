//! `peer decode|encode FILE`, with the unrelated crate `dynojson` 0.2 from crates.io.

use std::io::{BufWriter, Write};

use dynojson::marshall::marshall_top_level;
use dynojson::unmarshall::unmarshall_top_level;
use serde_json::Value;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().collect();
    let mut output = BufWriter::with_capacity(1 << 18, std::io::stdout().lock());
    for line in std::fs::read_to_string(&arguments[2])?.lines() {
        let value: Value = serde_json::from_str(line)?;
        let converted = if arguments[1] == "decode" {
            unmarshall_top_level(&value["Item"])?
        } else {
            marshall_top_level(&value)
        };
        serde_json::to_writer(&mut output, &converted)?;
        output.write_all(b"\n")?;
    }
    Ok(output.flush()?)
}

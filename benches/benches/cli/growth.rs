//! Measures the time and memory of inputs that could grow faster than their size, at two sizes.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use fastrand::Rng;

use crate::measure_exit;

struct Case {
    name: &'static str,
    arguments: &'static str,
    generate_line: fn(&mut Rng) -> String,
    /// The smaller of the two sizes.
    line_count: usize,
    exit_code: i32,
}

const CASES: [Case; 4] = [
    Case {
        name: "truncated lines",
        arguments: "check",
        generate_line: generate_truncated_line,
        line_count: 40_000,
        exit_code: 1,
    },
    Case {
        name: "deep maps",
        arguments: "infer",
        generate_line: generate_deep_item,
        line_count: 30_000,
        exit_code: 0,
    },
    Case {
        name: "deep maps",
        arguments: "size",
        generate_line: generate_deep_item,
        line_count: 30_000,
        exit_code: 0,
    },
    Case {
        name: "distinct keys",
        arguments: "check --partition-key id",
        generate_line: generate_key,
        line_count: 500_000,
        exit_code: 0,
    },
];

pub fn benchmark_growth(binary: &Path, temporary_directory: &Path) {
    println!("| input | command | lines | MB | CPU seconds | peak MB |\n|---|---|--:|--:|--:|--:|");
    let path = temporary_directory.join("growth.json");
    for Case { name, arguments, generate_line, line_count, exit_code } in CASES {
        for line_count in [line_count, 10 * line_count] {
            let mut rng = Rng::with_seed(1);
            let text: String = (0..line_count).map(|_| generate_line(&mut rng) + "\n").collect();
            fs::write(&path, &text).unwrap();
            let command: Vec<_> =
                [binary.to_str().unwrap()].into_iter().chain(arguments.split(' ')).collect();
            let usage = measure_exit(&command, &path, Stdio::null(), exit_code);
            println!(
                "| {name} | `{arguments}` | {line_count} | {:.1} | {:.2} | {:.0} |",
                text.len() as f64 / 1e6,
                usage.cpu_seconds,
                usage.peak_kilobytes / 1000.0
            );
        }
    }
}

fn generate_truncated_line(rng: &mut Rng) -> String {
    format!(r#"{{"id":{{"S":"{:014x}"}},"#, rng.u32(..))
}

/// Generates an item that is nested eight deep, with one of 90 names at each level.
fn generate_deep_item(rng: &mut Rng) -> String {
    (0..7).fold(format!(r#"{{"k{}":{{"N":"1"}}}}"#, rng.u8(..90)), |child, _| {
        format!(r#"{{"k{}":{{"M":{child}}}}}"#, rng.u8(..90))
    })
}

fn generate_key(rng: &mut Rng) -> String {
    format!(r#"{{"id":{{"S":"{:032x}"}}}}"#, rng.u128(..))
}

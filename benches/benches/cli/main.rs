//! Benchmarks the command line against its peers on one core, and measures its time and memory on 1 GB.
//!
//! Run `cargo bench -p dynojson-benches --bench cli`. Append `-- peers`, `-- large` or `-- growth` to run
//! only one part.
//!
//! The benchmark requires Linux and GNU `time`. The peers require
//! `pip install boto3 "orjson>=3.9"` and `npm install @aws-sdk/util-dynamodb @aws-sdk/client-dynamodb`,
//! with `NODE_PATH` set to the resulting `node_modules` directory.

mod growth;
mod shapes;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use dynojson_benches::orders;

const PEERS_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/cli/peers");
const ORDER_COUNT: usize = 50_000;
const ROUND_COUNT: usize = 5;
/// Number of copies of the peers' input that dynojson processes, so that the 10 ms resolution of
/// GNU `time` is negligible.
const DYNOJSON_COPY_COUNT: usize = 16;

fn main() {
    let filters: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_selected = |part: &str| filters.is_empty() || filters.iter().any(|name| name == part);
    let binary =
        build_binary(escargot::CargoBuild::new().package("dynojson").bin("dynojson").features("cli"));
    let temporary_directory = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();

    let orders = orders::generate_orders(ORDER_COUNT);
    let items: Vec<_> = orders.iter().map(|order| dynojson::to_string(order).unwrap()).collect();
    let export: String = items.iter().map(|item| format!("{{\"Item\":{item}}}\n")).collect();
    let plain: String = orders.iter().map(|order| serde_json::to_string(order).unwrap() + "\n").collect();
    if is_selected("peers") {
        let mut inputs = vec![("orders", plain.clone())];
        inputs.extend(
            shapes::SHAPES.map(|(name, generate_item)| (name, shapes::generate_lines(generate_item))),
        );
        benchmark_peers(&binary, temporary_directory.path(), &inputs);
    }
    if is_selected("growth") {
        growth::benchmark_growth(&binary, temporary_directory.path());
    }
    if is_selected("large") {
        let plain_items = plain.trim_end().replace('\n', ",");
        println!("| 1 GB of | command | seconds | CPU seconds | peak MB |\n|---|---|--:|--:|--:|");
        let key_map = temporary_directory.path().join("names.json");
        fs::write(&key_map, r#"{"address":"addr","lines.quantity":"q"}"#).unwrap();
        let rename = format!("rename --key-map={}", key_map.display());
        let commands = ["decode", "size", "check", &rename, "infer"];
        benchmark_large_file(
            &binary,
            temporary_directory.path(),
            "export lines",
            InputLayout::from_lines(&export),
            &commands,
        );
        benchmark_large_file(
            &binary,
            temporary_directory.path(),
            "plain lines",
            InputLayout::from_lines(&plain),
            &["encode"],
        );
        benchmark_large_file(
            &binary,
            temporary_directory.path(),
            "one scan",
            InputLayout { prefix: r#"{"Items":["#, body: &items.join(","), separator: ",", suffix: "]}" },
            &["decode", "size"],
        );
        benchmark_large_file(
            &binary,
            temporary_directory.path(),
            "one plain array",
            InputLayout { prefix: "[", body: &plain_items, separator: ",", suffix: "]" },
            &["encode"],
        );
    }
}

fn build_binary(cargo: escargot::CargoBuild) -> PathBuf {
    cargo.release().run().unwrap().path().to_owned()
}

/// `inputs` are the name of each shape and its items, as lines of plain JSON.
fn benchmark_peers(binary: &Path, temporary_directory: &Path, inputs: &[(&str, String)]) {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("peer");
    let rust = build_binary(
        escargot::CargoBuild::new()
            .manifest_path(format!("{PEERS_DIRECTORY}/rust/Cargo.toml"))
            .target_dir(target),
    );
    let python = format!("{PEERS_DIRECTORY}/peer.py");
    let node = format!("{PEERS_DIRECTORY}/peer.cjs");
    let programs: [(&[&str], usize); 4] = [
        (&[binary.to_str().unwrap()], DYNOJSON_COPY_COUNT),
        (&["python3", &python], 1),
        (&["node", &node], 1),
        (&[rust.to_str().unwrap()], 1),
    ];

    println!(
        "| one core | command | dynojson, MB/s | boto3 | util-dynamodb | dynojson 0.2 |\n|---|---|--:|--:|--:|--:|"
    );
    let jobs = inputs.iter().flat_map(|(name, plain)| {
        [(name, "decode", convert_to_export(plain)), (name, "encode", plain.clone())]
    });
    for (name, command, text) in jobs {
        let item_count = text.lines().count();
        let get_input_path = |copy_count: usize| temporary_directory.join(format!("{copy_count}.json"));
        for copy_count in [0, 1, DYNOJSON_COPY_COUNT] {
            write_input(&get_input_path(copy_count), InputLayout::from_lines(&text), copy_count);
        }
        let measure_cpu_seconds = |program: &[&str], copy_count, output| {
            measure_command(
                &[&["taskset", "--cpu-list", "0"], program, &[command]].concat(),
                &get_input_path(copy_count),
                output,
            )
            .cpu_seconds
        };

        let results = programs.map(|(program, _)| {
            let output = temporary_directory.join("output");
            measure_cpu_seconds(program, 1, File::create(&output).unwrap().into());
            fs::read_to_string(output).unwrap().lines().map(parse_item).collect::<Vec<_>>()
        });
        assert!(
            results.iter().all(|items| items.len() == item_count && *items == results[0]),
            "`{command}` must output the same {item_count} {name} in every program"
        );

        // Use the minimum time of each program. Subtract its startup time, measured on an empty file.
        let mut min_seconds = [[f64::MAX; 2]; 4];
        for _ in 0..ROUND_COUNT {
            for ((program, copy_count), [total, startup]) in programs.iter().zip(&mut min_seconds) {
                *total = total.min(measure_cpu_seconds(program, *copy_count, Stdio::null()));
                *startup = startup.min(measure_cpu_seconds(program, 0, Stdio::null()));
            }
        }
        let [dynojson_seconds, peer_seconds @ ..] = min_seconds.map(|[total, startup]| total - startup);
        let seconds_per_copy = dynojson_seconds / DYNOJSON_COPY_COUNT as f64;
        let ratios = peer_seconds.map(|seconds| format!("{:.1}×", seconds / seconds_per_copy)).join(" | ");
        println!("| {name} | `{command}` | {:.0} | {ratios} |", text.len() as f64 / 1e6 / seconds_per_copy);
    }
}

fn convert_to_export(plain_lines: &str) -> String {
    let convert_line = |line| dynojson::to_string(&dynojson::convert::Text::plain(line)).unwrap();
    plain_lines.lines().map(|line| format!("{{\"Item\":{}}}\n", convert_line(line))).collect()
}

/// Parses `line` as DynamoDB JSON or plain JSON, so that numbers compare by value (`2.0` equals `2`).
fn parse_item(line: &str) -> dynojson::Item {
    dynojson::from_str(line).or_else(|_| dynojson::Item::from_plain_json(line)).unwrap()
}

fn benchmark_large_file(
    binary: &Path,
    temporary_directory: &Path,
    name: &str,
    layout: InputLayout,
    commands: &[&str],
) {
    let file = temporary_directory.join("large.json");
    write_input(&file, layout, 1_000_000_000_usize.div_ceil(layout.body.len()));
    for command in commands {
        let arguments: Vec<_> =
            [binary.to_str().unwrap()].into_iter().chain(command.splitn(2, ' ')).collect();
        let subcommand = arguments[1];
        let ResourceUsage { wall_seconds, cpu_seconds, peak_kilobytes } =
            measure_command(&arguments, &file, Stdio::null());
        let peak_megabytes = peak_kilobytes / 1000.0;
        println!("| {name} | `{subcommand}` | {wall_seconds:.2} | {cpu_seconds:.2} | {peak_megabytes:.0} |");
    }
}

/// The contents of an input file: `prefix`, copies of `body` joined by `separator`, and `suffix`.
#[derive(Clone, Copy)]
struct InputLayout<'a> {
    prefix: &'a str,
    body: &'a str,
    separator: &'a str,
    suffix: &'a str,
}

impl<'a> InputLayout<'a> {
    fn from_lines(body: &'a str) -> Self {
        Self { prefix: "", body, separator: "", suffix: "" }
    }
}

fn write_input(path: &Path, layout: InputLayout, copy_count: usize) {
    let mut file = File::create(path).unwrap();
    file.write_all(layout.prefix.as_bytes()).unwrap();
    for index in 0..copy_count {
        if index > 0 {
            file.write_all(layout.separator.as_bytes()).unwrap();
        }
        file.write_all(layout.body.as_bytes()).unwrap();
    }
    file.write_all(layout.suffix.as_bytes()).unwrap();
}

struct ResourceUsage {
    wall_seconds: f64,
    cpu_seconds: f64,
    peak_kilobytes: f64,
}

/// Runs `command` on `input_path` under GNU `time`. Panics if the command fails.
fn measure_command(command: &[&str], input_path: &Path, stdout: Stdio) -> ResourceUsage {
    measure_exit(command, input_path, stdout, 0)
}

/// Like `measure_command`, but expects the exit status `exit_code`.
fn measure_exit(command: &[&str], input_path: &Path, stdout: Stdio, exit_code: i32) -> ResourceUsage {
    let output = Command::new("/usr/bin/time")
        .args(["--format", "%e %U %S %M"])
        .args(command)
        .arg(input_path)
        .stdout(stdout)
        .output()
        .unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(exit_code), "{command:?} failed: {stderr}");
    let fields: Vec<f64> =
        stderr.lines().last().unwrap().split(' ').map(|field| field.parse().unwrap()).collect();
    ResourceUsage { wall_seconds: fields[0], cpu_seconds: fields[1] + fields[2], peak_kilobytes: fields[3] }
}

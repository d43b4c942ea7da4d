//! End-to-end tests of the `dynojson` binary.

mod advisor;
mod check;
mod compression;
mod convert;
mod derived_advice;
mod direct_conversion;
mod errors;
mod growth;
mod infer;
mod input_formats;
mod inputs;
mod inspect;
mod partial_input;
#[cfg(feature = "shared")]
mod samples;
mod size;
mod tickets;

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// The binary belongs to another package and requires a feature, so Cargo does not build it for this test.
static BINARY_PATH: LazyLock<PathBuf> = LazyLock::new(|| {
    let build = escargot::CargoBuild::new().package("dynojson").bin("dynojson").features("cli");
    build.run().unwrap().path().to_owned()
});

/// A temporary working directory for the binary.
struct TestDirectory {
    root: tempfile::TempDir,
}

impl TestDirectory {
    fn new() -> TestDirectory {
        TestDirectory { root: tempfile::tempdir().unwrap() }
    }

    /// Creates a directory with `files`, each of which is a relative path and its contents.
    fn with_files(files: &[(&str, &[u8])]) -> TestDirectory {
        let directory = TestDirectory::new();
        for (name, contents) in files {
            let path = directory.resolve_path(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, contents).unwrap();
        }
        directory
    }

    fn resolve_path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.path().join(name)
    }

    fn read_file(&self, name: &str) -> String {
        fs::read_to_string(self.resolve_path(name)).unwrap()
    }

    /// `arguments` is split at each space.
    fn build_command(&self, arguments: &str) -> Command {
        let mut command = Command::new(&*BINARY_PATH);
        command.args(arguments.split(' ')).current_dir(self.root.path());
        command
    }

    fn run_command(&self, arguments: &str) -> CommandOutput {
        self.run_with_stdin(arguments, "")
    }

    fn run_with_stdin(&self, arguments: &str, input: impl AsRef<[u8]>) -> CommandOutput {
        let input_file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&input_file, input).unwrap();
        self.build_command(arguments).stdin(input_file.reopen().unwrap()).output().unwrap().into()
    }
}

/// Runs the binary in an empty directory, with `input` as its standard input.
fn run_with_stdin(arguments: &str, input: impl AsRef<[u8]>) -> CommandOutput {
    TestDirectory::new().run_with_stdin(arguments, input)
}

#[derive(Debug)]
struct CommandOutput {
    exit_code: i32,
    stdout: String,
    stderr: String,
}

impl From<std::process::Output> for CommandOutput {
    fn from(output: std::process::Output) -> CommandOutput {
        CommandOutput {
            exit_code: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl CommandOutput {
    /// Asserts that the exit code is 0, and returns `stdout`.
    #[track_caller]
    fn expect_success(self) -> String {
        assert_eq!(self.exit_code, 0, "{}", self.stderr);
        self.stdout
    }

    /// Asserts that the exit code is 0, and parses `stdout`.
    #[track_caller]
    fn expect_json(self) -> serde_json::Value {
        serde_json::from_str(&self.expect_success()).unwrap()
    }

    /// Asserts that the exit code is 1 and that `stderr` contains `expected`.
    #[track_caller]
    fn assert_error(&self, expected: &str) {
        assert!(
            self.exit_code == 1 && self.stderr.contains(expected),
            "exit {}: {}",
            self.exit_code,
            self.stderr
        );
    }
}

/// Encodes `text` as PowerShell 5 does: UTF-16LE with a byte-order mark and CRLF line endings.
fn encode_utf16(text: &str) -> Vec<u8> {
    format!("\u{FEFF}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn compress_gzip(text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    flate2::read::GzEncoder::new(text.as_bytes(), flate2::Compression::fast())
        .read_to_end(&mut bytes)
        .unwrap();
    bytes
}

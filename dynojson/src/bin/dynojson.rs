//! The `dynojson` command.

fn main() -> std::process::ExitCode {
    dynojson::cli::run()
}

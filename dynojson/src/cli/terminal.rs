//! Messages and progress on standard error.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Counts the input bytes read. It is hidden until [`show_progress_if_slow`] enables it on a terminal.
pub static PROGRESS: LazyLock<ProgressBar> = LazyLock::new(ProgressBar::hidden);

/// Shows the progress bar once the command has run for more than a second.
pub fn show_progress_if_slow() {
    if PROGRESS.is_hidden() && PROGRESS.elapsed() > Duration::from_secs(1) {
        let template = match PROGRESS.length() {
            Some(_) => "{bar:30} {bytes} of {total_bytes}, {bytes_per_sec}, {eta} left",
            None => "{bytes} read, {bytes_per_sec}",
        };
        PROGRESS.set_style(
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
        );
        PROGRESS.set_draw_target(ProgressDrawTarget::stderr());
    }
}

/// Prints `message` as a line on standard error. Unlike `eprintln!`, it does not panic if that is closed.
pub fn print_message(message: impl Display) {
    let line = format!("{}\n", escape_control_characters(&message.to_string()));
    let _ = PROGRESS.suspend(|| io::stderr().write_all(line.as_bytes()));
}

pub fn print_error(error: impl Display) {
    print_message(format_args!("error: {error}"));
}

pub fn print_warning(warning: impl Display) {
    print_message(format_args!("warning: {warning}"));
}

/// Replaces each control character except `\n` with a JSON escape, so that a terminal does not interpret it.
pub fn escape_control_characters(text: &str) -> Cow<'_, str> {
    let needs_escape = |c: char| c.is_control() && c != '\n';
    if !text.contains(needs_escape) {
        return text.into();
    }
    text.chars()
        .map(|c| if needs_escape(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() })
        .collect()
}

/// Formats `count` with the singular or plural of `noun`: `1 item`, `2,500 items`.
pub fn format_count(count: u64, noun: &str) -> String {
    let plural_suffix = if count == 1 { "" } else { "s" };
    format!("{} {noun}{plural_suffix}", indicatif::HumanCount(count))
}

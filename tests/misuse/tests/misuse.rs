//! Each misuse is a compile error on the offending line, with a message that names the fix.
//!
//! A `//~ text` comment expects an error that contains `text` on the nearest line of code above it.
//! Only text that dynojson writes is compared, so a new compiler's wording cannot fail this test.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// Returns the line number and the expected text of each `//~` comment in `source`.
fn parse_expectations(source: &str) -> Vec<(u64, &str)> {
    let mut expectations = Vec::new();
    let mut code_line = 0;
    for (line_number, line) in (1..).zip(source.lines()) {
        match line.trim_start().strip_prefix("//~ ") {
            Some(text) => expectations.push((code_line, text)),
            None => code_line = line_number,
        }
    }
    expectations
}

/// Compiles `module` and returns the line number and the message of each error.
fn collect_errors(module: &str) -> Vec<(u64, String)> {
    let output = Command::new(env!("CARGO"))
        .args(["rustc", "--lib", "--profile=check", "--message-format=json", "--", "--cfg"])
        .arg(format!("misuse={module:?}"))
        .output()
        .unwrap();
    let mut errors = Vec::new();
    for event in serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>() {
        let diagnostic = &event.unwrap()["message"];
        let mut spans = diagnostic["spans"].as_array().into_iter().flatten();
        if diagnostic["level"] == "error"
            && let Some(mut span) = spans.find(|span| span["is_primary"] == true)
        {
            // A failed constant is reported inside `panic!`, so follow the expansion to its call site.
            while span["file_name"].as_str().is_some_and(|file| !file.ends_with(&format!("{module}.rs"))) {
                span = &span["expansion"]["span"];
            }
            let line_number = span["line_start"].as_u64().unwrap();
            errors.push((line_number, diagnostic["message"].as_str().unwrap().into()));
        }
    }
    assert!(!errors.is_empty(), "{module}: {}", String::from_utf8_lossy(&output.stderr));
    errors
}

#[test]
fn misuses_do_not_compile() {
    let mut failures = Vec::new();
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("src").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        if module == "lib" {
            continue;
        }
        let source = std::fs::read_to_string(&path).unwrap();
        let expectations = parse_expectations(&source);
        let errors = collect_errors(module);
        for (line, text) in &expectations {
            if !errors.iter().any(|(error_line, message)| error_line == line && message.contains(text)) {
                failures.push(format!("{module}.rs:{line}: missing error: {text}"));
            }
        }
        for (line, message) in errors {
            if !expectations.iter().any(|(expected_line, _)| *expected_line == line) {
                failures.push(format!("{module}.rs:{line}: unexpected error: {message}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

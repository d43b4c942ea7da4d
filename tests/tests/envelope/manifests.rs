//! `Export::open` on an export directory, with and without manifests.

use std::fs;
use std::path::Path;

use dynojson::envelope::Export;
use tempfile::TempDir;

use super::*;

const FILES_MANIFEST: &str = "AWSDynamoDB/01/manifest-files.json";
const SUMMARY_MANIFEST: &str = "AWSDynamoDB/01/manifest-summary.json";

fn write_file(root: &TempDir, name: &str, content: impl AsRef<[u8]>) {
    let path = root.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// Creates an export with three files in `data_directory`, which contain 2, 0 and 1 items.
fn create_export(data_directory: &str) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    let mut manifest = String::new();
    for (name, count) in [("b", 2), ("c", 0), ("a", 1)] {
        write_file(
            &root,
            &format!("{data_directory}/{name}.json.gz"),
            compress_gzip(format_export_lines(count)),
        );
        manifest += &format!(
            "{{\"itemCount\":{count},\"dataFileS3Key\":\"prefix/{data_directory}/{name}.json.gz\"}}\n"
        );
    }
    write_file(&root, FILES_MANIFEST, manifest);
    write_file(&root, SUMMARY_MANIFEST, r#"{"itemCount":3,"outputFormat":"DYNAMODB_JSON"}"#);
    write_file(&root, "AWSDynamoDB/01/_started", "");
    root
}

fn create_full_export() -> TempDir {
    create_export("AWSDynamoDB/01/data")
}

/// Opens the export at `path` and formats each result. An error includes only the name of its file.
fn read_export(path: impl AsRef<Path>) -> Vec<String> {
    let results = Export::open(path).map_or_else(|error| vec![Err(error)], Iterator::collect);
    format_results(results.into_iter().map(|result| {
        result.map_err(|file_error| {
            format!("{}: {}", file_error.file.file_name().unwrap().display(), file_error.error.message())
        })
    }))
}

#[test]
fn manifest_is_located_and_determines_file_order() {
    for root in [create_full_export(), create_export("AWSDynamoDB/data")] {
        write_file(
            &root,
            "AWSDynamoDB/data/of-another-export.json.gz",
            compress_gzip(format_export_lines(9)),
        );
        for relative_path in ["", "AWSDynamoDB", "AWSDynamoDB/01", FILES_MANIFEST, SUMMARY_MANIFEST] {
            assert_eq!(read_export(root.path().join(relative_path)), ["0", "1", "0"], "{relative_path}");
        }
    }
}

#[test]
fn export_accepts_reencoded_manifest_and_decompressed_data() {
    let root = create_full_export();
    fs::remove_file(root.path().join("AWSDynamoDB/01/data/b.json.gz")).unwrap();
    write_file(&root, "AWSDynamoDB/01/data/b.json", format_export_lines(2));
    for manifest in create_encoding_variants(&fs::read_to_string(root.path().join(FILES_MANIFEST)).unwrap()) {
        write_file(&root, FILES_MANIFEST, manifest);
        assert_eq!(read_export(&root), ["0", "1", "0"]);
    }
}

#[test]
fn export_continues_after_missing_file_and_count_mismatch() {
    let root = create_full_export();
    write_file(&root, "AWSDynamoDB/01/data/b.json.gz", compress_gzip(format_export_lines(1)));
    fs::remove_file(root.path().join("AWSDynamoDB/01/data/c.json.gz")).unwrap();
    let missing_file_error =
        format!("c.json.gz: {}", fs::File::open(root.path().join("nothing")).unwrap_err());
    assert_eq!(
        read_export(&root),
        ["0", "b.json.gz: the manifest lists 2 items, but the file contains 1", &missing_file_error, "0"]
    );
}

#[test]
fn open_rejects_invalid_or_unfinished_export() {
    for (name, content, expected_fragment) in [
        (SUMMARY_MANIFEST, r#"{"itemCount":4}"#, "it lists 3 items, but manifest-summary.json has 4"),
        (SUMMARY_MANIFEST, r#"{"itemCount":3,"outputFormat":"ION"}"#, "Amazon Ion"),
        (SUMMARY_MANIFEST, "", "expected one JSON object"),
        (FILES_MANIFEST, r#"{"itemCount":2,"dataF"#, "EOF"),
        ("AWSDynamoDB/02/_started", "", "several exports"),
    ] {
        let root = create_full_export();
        write_file(&root, name, content);
        let error = Export::<Stock>::open(&root).err().unwrap();
        assert!(error.to_string().contains(expected_fragment), "{error}");
    }
    let unfinished = create_full_export();
    [FILES_MANIFEST, SUMMARY_MANIFEST]
        .iter()
        .for_each(|name| fs::remove_file(unfinished.path().join(name)).unwrap());
    assert!(read_export(&unfinished)[0].contains("has not finished"));
}

#[test]
fn manifest_paths_are_confined_to_data_directory() {
    let root = create_full_export();
    write_file(&root, "outside.json", format_export_lines(3));
    write_file(&root, FILES_MANIFEST, r#"{"itemCount":3,"dataFileS3Key":"../../../outside.json"}"#);
    let error = Export::<Stock>::open(&root).unwrap().next().unwrap().unwrap_err();
    assert!(error.file.ends_with("01/data/outside.json"));

    write_file(&root, FILES_MANIFEST, r#"{"itemCount":3,"dataFileS3Key":"\u001b[2J"}"#);
    let error = Export::<Stock>::open(&root).unwrap().next().unwrap().unwrap_err();
    assert!(error.to_string().contains(r"\u{1b}[2J"));
}

#[test]
fn directory_without_manifest_is_read_in_name_order() {
    let root = tempfile::tempdir().unwrap();
    assert!(read_export(&root)[0].ends_with("the directory contains no files"));
    write_file(&root, "b/part", format_export_lines(2));
    write_file(&root, "a.json.gz", compress_gzip(format_export_lines(1)));
    write_file(&root, ".DS_Store", "?");
    assert_eq!(read_export(&root), ["0", "0", "1"]);
}

/// The checksums in this test are from `openssl md5 -binary | base64`.
#[test]
fn checksums_of_data_files_and_manifests_are_verified() {
    let root = tempfile::tempdir().unwrap();
    let manifest = r#"{"itemCount":1,"md5Checksum":"v5/Nfo571SG6TDU4qp5pNw==","dataFileS3Key":"a.json"}"#;
    write_file(&root, FILES_MANIFEST, format!("{manifest}\r\n"));
    write_file(&root, "AWSDynamoDB/01/manifest-files.md5", "oNOOnAl6JPiYzIblGizwkg==");
    write_file(&root, "AWSDynamoDB/01/data/a.json", format_export_lines(1));
    assert_eq!(read_export(&root), ["0"]);

    write_file(&root, "AWSDynamoDB/01/data/a.json", format_export_lines(1).replace('0', "9"));
    assert!(read_export(&root).last().unwrap().starts_with("a.json: the file is truncated or was modified"));
    write_file(&root, FILES_MANIFEST, manifest.replace("a.json", "b.json"));
    assert!(read_export(&root)[0].starts_with("manifest-files.json: the file is truncated or was modified"));
}

#[test]
fn filtered_export_is_partial() {
    let root = create_full_export();
    assert!(!Export::<Stock>::open(&root).unwrap().is_partial());
    write_file(
        &root,
        SUMMARY_MANIFEST,
        r#"{"itemCount":3,"filterSpecification":{"filterExpression":"a = :a"}}"#,
    );
    assert!(Export::<Stock>::open(&root).unwrap().is_partial());
}

#[test]
fn manifest_of_emr_backup_is_not_data() {
    let root = tempfile::tempdir().unwrap();
    for (name, content) in
        [("manifest", r#"{"name":"DynamoDB-export"}"#), ("_SUCCESS", ""), ("part", &format_export_lines(1))]
    {
        write_file(&root, name, content);
    }
    assert_eq!(read_export(&root), ["0"]);
}

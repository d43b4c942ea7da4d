//! Finds the data files of an export.

use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use walkdir::{DirEntry, WalkDir};

use super::error::FileError;
use crate::Error;
use crate::io::checksum::ChecksumReader;
use crate::io::input::{open_raw, transcode_to_utf8, unpack};

const SUMMARY_MANIFEST: &str = "manifest-summary.json";
const FILES_MANIFEST: &str = "manifest-files.json";
/// DynamoDB writes this file first, and the manifests last.
const START_MARKER: &str = "_started";
const DATA_DIRECTORY: &str = "data";
const DUMP_SCHEMA: &str = "schema.json";

/// A data file of an export.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DataFile {
    /// The path of the file. If the file is missing, the path that the manifest implies.
    pub path: PathBuf,
    /// The number of items that the manifest lists. `None` if there is no manifest.
    pub item_count: Option<u64>,
    /// Whether the export has a filter or a projection, and so omits some items or attributes of the table.
    pub is_partial: bool,
    /// The MD5 checksum in base64. `None` if there is no manifest, or if the file has been decompressed.
    checksum: Option<String>,
}

impl DataFile {
    pub(crate) fn without_manifest(path: PathBuf) -> DataFile {
        DataFile { path, item_count: None, is_partial: false, checksum: None }
    }

    /// Opens the file as [`open`](crate::envelope::open) does. If the file's MD5 checksum differs from the
    /// manifest, the read that reaches its end fails.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be opened.
    pub fn open(&self) -> io::Result<Box<dyn BufRead + Send>> {
        unpack(self.open_raw()?)
    }

    /// Like [`open`](Self::open), but does not decompress or transcode the contents.
    pub(crate) fn open_raw(&self) -> io::Result<impl Read + Send + use<>> {
        Ok(ChecksumReader::new(open_raw(&self.path)?, self.checksum.clone()))
    }

    /// Compares `found`, the number of items read from this file, with the manifest.
    ///
    /// # Errors
    ///
    /// Fails if the manifest lists a different number.
    pub fn check_count(&self, found: u64) -> Result<(), FileError> {
        match self.item_count {
            Some(expected) if expected != found => Err(FileError::invalid_export(
                &self.path,
                format_args!("the manifest lists {expected} items, but the file contains {found}"),
            )),
            _ => Ok(()),
        }
    }
}

/// The contents of `manifest-summary.json`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Summary {
    item_count: u64,
    output_format: Option<String>,
    #[serde(flatten)]
    other_members: serde_json::Map<String, serde_json::Value>,
}

impl Summary {
    /// Returns whether the export request had a `FilterSpecification`, whose members are all expressions.
    fn has_filter(&self) -> bool {
        self.other_members.iter().any(|(name, value)| {
            let name = name.to_ascii_lowercase();
            (name.starts_with("filter") || name.ends_with("expression")) && has_string(value)
        })
    }
}

fn has_string(value: &serde_json::Value) -> bool {
    value.is_string() || value.as_object().is_some_and(|members| members.values().any(has_string))
}

/// A line of `manifest-files.json`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ManifestEntry {
    item_count: u64,
    data_file_s3_key: String,
    md5_checksum: Option<String>,
}

/// Returns the data files at `path`, in reading order.
///
/// `path` is a data file, a manifest, or a directory that contains one export at any depth. For a
/// directory without a manifest, it returns all files that are not hidden, sorted by name, except the
/// `schema.json` of dynamodump and the `manifest` of EMR.
///
/// # Errors
///
/// Fails if the directory contains no files, several exports or an unfinished export, if the export
/// is in Amazon Ion, or if its manifests disagree with each other or with their checksums.
/// A missing data file fails only when it is opened.
pub fn data_files(path: impl AsRef<Path>) -> Result<Vec<DataFile>, FileError> {
    let path = path.as_ref();
    let metadata = path.metadata().map_err(|error| FileError::new(path, None, error))?;
    if !metadata.is_dir() {
        return match get_export_directory(path) {
            Some(export_directory) => read_manifests(export_directory),
            None => Ok(vec![DataFile::without_manifest(path.into())]),
        };
    }
    let files = list_files_recursively(path)?;
    let mut export_directories: Vec<&Path> =
        files.iter().filter_map(|file| get_export_directory(file)).collect();
    export_directories.dedup();
    match export_directories[..] {
        [] if files.is_empty() => Err(FileError::invalid_export(path, "the directory contains no files")),
        [] => Ok(files
            .into_iter()
            .filter(|file| !describes_dump(file))
            .map(DataFile::without_manifest)
            .collect()),
        [export_directory] => read_manifests(export_directory),
        [first, second, ..] => Err(FileError::invalid_export(
            path,
            format_args!(
                "the directory contains several exports; specify one, such as {first:?} or {second:?}"
            ),
        )),
    }
}

/// Returns the parent directory of `file`, if `file` is a manifest or the start marker of an export.
fn get_export_directory(file: &Path) -> Option<&Path> {
    let describes_export =
        [SUMMARY_MANIFEST, FILES_MANIFEST, START_MARKER].iter().any(|name| file.ends_with(name));
    if describes_export { file.parent() } else { None }
}

/// Returns whether `file` is dynamodump's description of a table, or EMR's list of a backup's files.
fn describes_dump(file: &Path) -> bool {
    file.ends_with(DUMP_SCHEMA) && file.with_file_name(DATA_DIRECTORY).is_dir()
        || file.ends_with("manifest") && file.with_file_name("_SUCCESS").is_file()
}

/// Returns the description of the table, if `data_file` is in a directory that dynamodump wrote.
#[cfg(feature = "cli")]
pub fn find_table_description(data_file: &Path) -> Option<PathBuf> {
    let directory = data_file.parent().filter(|directory| directory.ends_with(DATA_DIRECTORY))?;
    Some(directory.with_file_name(DUMP_SCHEMA)).filter(|path| path.is_file())
}

fn list_files_recursively(directory: &Path) -> Result<Vec<PathBuf>, FileError> {
    let is_visible =
        |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = WalkDir::new(directory).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in entries.filter_entry(is_visible) {
        let entry = entry.map_err(|error| FileError::new(directory, None, io::Error::from(error)))?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// Returns the data files that the manifests in `export_directory` list, after checking that they agree.
fn read_manifests(export_directory: &Path) -> Result<Vec<DataFile>, FileError> {
    let manifest_path = export_directory.join(FILES_MANIFEST);
    let summary_path = export_directory.join(SUMMARY_MANIFEST);
    if !manifest_path.exists() {
        let message = "the file is missing: the export has not finished, or was only partly copied";
        return Err(FileError::invalid_export(&manifest_path, message));
    }
    let entries: Vec<ManifestEntry> = read_json_values(&manifest_path)?;
    let mut is_partial = false;
    if summary_path.exists() {
        let listed_count = entries.iter().map(|entry| entry.item_count).fold(0, u64::saturating_add);
        let summary = read_summary(&summary_path)?;
        is_partial = summary.has_filter();
        let summary_count = summary.item_count;
        if summary_count != listed_count {
            let message =
                format_args!("it lists {listed_count} items, but {SUMMARY_MANIFEST} has {summary_count}");
            return Err(FileError::invalid_export(&manifest_path, message));
        }
    } else if entries.is_empty() {
        return Err(FileError::invalid_export(&manifest_path, "it lists no files"));
    }
    let to_data_file = |entry: ManifestEntry| {
        let path = resolve_data_file(export_directory, &entry.data_file_s3_key);
        let is_decompressed = path.file_name() != Path::new(&entry.data_file_s3_key).file_name();
        let checksum = entry.md5_checksum.filter(|_| !is_decompressed);
        DataFile { path, item_count: Some(entry.item_count), is_partial, checksum }
    };
    Ok(entries.into_iter().map(to_data_file).collect())
}

/// Reads the summary manifest, and rejects an export in Amazon Ion.
fn read_summary(path: &Path) -> Result<Summary, FileError> {
    let Ok([summary]) = <[Summary; 1]>::try_from(read_json_values(path)?) else {
        return Err(FileError::invalid_export(path, "expected one JSON object"));
    };
    if summary.output_format.as_deref() == Some("ION") {
        let message = "the export is in Amazon Ion; export the table as DYNAMODB_JSON";
        return Err(FileError::invalid_export(path, message));
    }
    Ok(summary)
}

/// Returns the local path of the data file with the key `s3_key`.
///
/// Only the last component of the key is used, so a manifest cannot point outside the data directories.
fn resolve_data_file(export_directory: &Path, s3_key: &str) -> PathBuf {
    let file_name = Path::new(s3_key).file_name().unwrap_or_default();
    let own_path = export_directory.join(DATA_DIRECTORY).join(file_name);
    // Incremental exports share one data directory, which is a sibling of their own directories.
    let shared_path = export_directory.join("../data").join(file_name);
    let (expected_path, fallback_path) =
        if s3_key.contains("AWSDynamoDB/data/") { (shared_path, own_path) } else { (own_path, shared_path) };
    // `gunzip` removes the extension.
    let candidates = [expected_path.clone(), expected_path.with_extension(""), fallback_path];
    candidates.into_iter().find(|candidate| candidate.is_file()).unwrap_or(expected_path)
}

/// Reads the manifest at `path`, and verifies it against the checksum file next to it, if there is one.
fn read_verified_text(path: &Path) -> io::Result<String> {
    let read_text = |path: &Path| io::read_to_string(transcode_to_utf8(File::open(path)?)?);
    // DynamoDB writes no carriage return, so this restores a manifest that was copied through Windows.
    let text = read_text(path)?.replace('\r', "");
    let checksum_paths = ["md5", "checksum"].map(|extension| path.with_extension(extension));
    let Some(checksum_path) = checksum_paths.iter().find(|path| path.is_file()) else { return Ok(text) };
    let checksum = read_text(checksum_path)?.trim().to_owned();
    io::read_to_string(ChecksumReader::new(text.as_bytes(), Some(checksum)))
}

fn read_json_values<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>, FileError> {
    let text = read_verified_text(path).map_err(|error| FileError::new(path, None, error))?;
    let values = serde_json::Deserializer::from_str(&text).into_iter();
    values.collect::<Result<_, _>>().map_err(|error| {
        FileError::new(path, Some(error.line() as u64), <Error as serde::de::Error>::custom(error))
    })
}

//! Resolves the paths on the command line to input sources, and opens them.

use std::io::{self, BufRead, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use same_file::Handle;

use crate::cli::terminal::{self, PROGRESS};
use crate::envelope::{self, DataFile};

pub const PARTIAL_EXPORT_MESSAGE: &str = "the input is partial: the export has a filter or a projection";

/// A file, or standard input.
#[derive(Clone)]
pub struct InputSource {
    /// The name in diagnostics.
    pub name: String,
    /// `None` for standard input.
    pub file: Option<DataFile>,
    /// The index of the path on the command line. The files of one directory have the same index.
    pub argument_index: usize,
}

/// Returns the sources that `paths` name. A directory or a manifest expands to its data files.
pub fn find_sources(paths: &[PathBuf]) -> Result<Vec<InputSource>> {
    if paths.is_empty() {
        if io::stdin().is_terminal() {
            terminal::print_message("note: reading standard input; paste the JSON, then end it with Ctrl-D");
        }
        return Ok(vec![InputSource::from_stdin(0)]);
    }
    let mut sources = Vec::new();
    for (argument_index, path) in paths.iter().enumerate() {
        if path == Path::new("-") {
            sources.push(InputSource::from_stdin(argument_index));
        } else {
            let files = envelope::data_files(path).map_err(|error| anyhow!("{error}"))?;
            if files.iter().any(|file| file.is_partial) {
                terminal::print_warning(format_args!("{}: {PARTIAL_EXPORT_MESSAGE}", path.display()));
            }
            let mut descriptions: Vec<_> =
                files.iter().filter_map(|file| envelope::find_table_description(&file.path)).collect();
            descriptions.dedup();
            descriptions.retain(|description| description.starts_with(path));
            let files = descriptions.into_iter().map(DataFile::without_manifest).chain(files);
            sources.extend(files.map(|file| InputSource::from_file(file, argument_index)));
        }
    }
    if let Some(total_bytes) = sources.iter().map(InputSource::get_file_size).sum() {
        PROGRESS.set_length(total_bytes);
    }
    Ok(sources)
}

impl InputSource {
    fn from_stdin(argument_index: usize) -> InputSource {
        InputSource { name: "<stdin>".to_owned(), file: None, argument_index }
    }

    fn from_file(file: DataFile, argument_index: usize) -> InputSource {
        InputSource { name: file.path.display().to_string(), file: Some(file), argument_index }
    }

    /// Returns a reader of the decompressed UTF-8 text, which also advances the progress bar.
    pub fn open(&self) -> io::Result<Box<dyn BufRead + Send>> {
        match &self.file {
            None => envelope::unpack(PROGRESS.wrap_read(io::stdin())),
            Some(file) => envelope::unpack(PROGRESS.wrap_read(file.open_raw()?)),
        }
    }

    /// Returns whether this source is the regular file `handle`.
    pub fn is_same_file(&self, handle: &Handle) -> bool {
        let own_handle = match &self.file {
            None => Handle::stdin(),
            // Opening a pipe could block.
            Some(_) if self.get_file_size().is_none() => return false,
            Some(file) => Handle::from_path(&file.path),
        };
        own_handle.is_ok_and(|own_handle| own_handle == *handle)
    }

    /// Returns the size on disk, or `None` if the source is not a regular file.
    pub fn get_file_size(&self) -> Option<u64> {
        let metadata = self.file.as_ref()?.path.metadata().ok()?;
        metadata.is_file().then_some(metadata.len())
    }
}

//! Writes a command's data to standard output, or to a file or directory that changes only on success.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, IsTerminal, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, anyhow, bail};

use crate::cli::terminal::{self, PROGRESS};
use crate::io::atomic_file::AtomicFile;

/// Standard output or an output file. Dropping it without `finish` leaves an existing file unchanged.
pub struct Output {
    /// The name in error messages.
    name: String,
    destination: Destination,
}

enum Destination {
    Terminal,
    /// A pipe or a device, which cannot be replaced atomically.
    Stream(Box<dyn Write>),
    File(Box<AtomicFile>),
}

impl Output {
    /// Opens the file at `path`, or standard output if `path` is `None` or `-`.
    pub fn open(path: Option<&Path>) -> Result<Output> {
        match path {
            Some(path) if path != Path::new("-") => {
                let name = path.display().to_string();
                let destination =
                    Destination::from_path(path).with_context(|| format!("cannot write {name}"))?;
                Ok(Output { name, destination })
            }
            _ => Ok(Output { name: "standard output".to_owned(), destination: Destination::from_stdout() }),
        }
    }

    /// Writes `text`, which must consist of complete lines of UTF-8.
    pub fn write(&mut self, text: &[u8]) -> Result<()> {
        let result = match &mut self.destination {
            // JSON escapes the first 32 control characters, but terminals interpret 33 more.
            Destination::Terminal => PROGRESS.suspend(|| {
                io::stdout()
                    .write_all(terminal::escape_control_characters(&String::from_utf8_lossy(text)).as_bytes())
            }),
            Destination::Stream(stream) => stream.write_all(text),
            Destination::File(file) => file.write_all(text),
        };
        result.with_context(|| format!("cannot write {}", self.name))
    }

    /// Commits the output if `run_result` is `Ok`. Otherwise discards a file and returns the error.
    pub fn finish(self, run_result: Result<()>) -> Result<()> {
        let result = match self.destination {
            Destination::Terminal => return run_result,
            Destination::Stream(mut stream) => {
                run_result?;
                stream.flush()
            }
            Destination::File(file) => {
                run_result.map_err(|error| create_discarded_output_error(&error, &self.name))?;
                file.commit()
            }
        };
        result.with_context(|| format!("cannot write {}", self.name))
    }
}

impl Destination {
    fn from_stdout() -> Destination {
        let stdout = io::stdout();
        if stdout.is_terminal() { Destination::Terminal } else { Destination::Stream(Box::new(stdout)) }
    }

    fn from_path(path: &Path) -> io::Result<Destination> {
        if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
            return Ok(Destination::Stream(Box::new(File::options().write(true).open(path)?)));
        }
        // One thread compresses the output of all the workers, so it uses the fastest level.
        AtomicFile::create_replacement(path, flate2::Compression::fast())
            .map(|file| Destination::File(Box::new(file)))
    }
}

/// A directory with one numbered file for each line, which is created only if the run succeeds.
///
/// The lines are first written to a file without a name, which even a killed process does not leave behind.
pub struct OutputDirectory {
    path: PathBuf,
    lines: BufWriter<File>,
}

impl OutputDirectory {
    pub fn create(path: &Path) -> Result<OutputDirectory> {
        let name = path.display();
        // Files from an earlier, longer run would be loaded together with the new ones.
        let is_empty_directory = fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none());
        if path.exists() && !is_empty_directory {
            bail!("{name} exists; request files need a new or empty directory");
        }
        let file = get_parent_directory(path)
            .and_then(tempfile::tempfile_in)
            .with_context(|| format!("cannot write {name}"))?;
        Ok(OutputDirectory { path: path.to_owned(), lines: BufWriter::new(file) })
    }

    /// Adds a file with the contents `line`, which must end with its only newline.
    pub fn add_file(&mut self, line: &[u8]) -> Result<()> {
        self.lines.write_all(line).with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// Creates the directory if `run_result` is `Ok`. Otherwise returns the error.
    pub fn finish(self, run_result: Result<()>) -> Result<()> {
        let name = self.path.display().to_string();
        run_result.map_err(|error| create_discarded_output_error(&error, &name))?;
        self.write_files().with_context(|| format!("cannot write {name}"))
    }

    fn write_files(self) -> io::Result<()> {
        // A signal must not end the process before the temporary directory has been removed.
        let is_interrupted = Arc::new(AtomicBool::new(false));
        for &signal in signal_hook::consts::TERM_SIGNALS {
            signal_hook::flag::register(signal, Arc::clone(&is_interrupted))?;
        }
        let temporary_directory = tempfile::tempdir_in(get_parent_directory(&self.path)?)?;
        let mut file = self.lines.into_inner()?;
        file.rewind()?;
        for (index, line) in BufReader::new(file).split(b'\n').enumerate() {
            if is_interrupted.load(Ordering::Relaxed) {
                return Err(io::Error::other("the command was interrupted"));
            }
            let mut line = line?;
            line.push(b'\n');
            fs::write(temporary_directory.path().join(format!("{:06}.json", index + 1)), line)?;
        }
        fs::rename(temporary_directory.path(), &self.path)
    }
}

fn get_parent_directory(path: &Path) -> io::Result<PathBuf> {
    let mut directory = std::path::absolute(path)?;
    directory.pop();
    Ok(directory)
}

fn create_discarded_output_error(error: &anyhow::Error, name: &str) -> anyhow::Error {
    anyhow!("{error}, so {name} was not written; to keep the valid items, redirect standard output")
}

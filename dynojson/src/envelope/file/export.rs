//! Iterators over full and incremental exports.

use std::fmt;
use std::io::Read;
use std::marker::PhantomData;
use std::path::Path;

use serde::de::DeserializeOwned;

use super::error::FileError;
use super::export_line::{ExportedChange, parse_item_line, parse_item_line_into};
use super::export_reader::ExportReader;

/// Reads the items of a full export or of import files as `T`, in constant memory.
///
/// Iteration can continue after an error. After an invalid line it resumes at the next line, and after
/// a missing, truncated or corrupt file it resumes at the next file. If a file's item count or
/// checksum differs from the manifest, an error follows its last item.
///
/// ```
/// use dynojson::envelope::Export;
/// # use std::collections::HashMap;
///
/// let lines = "{\"Item\":{\"left\":{\"N\":\"3\"}}}\n{\"Item\":{\"left\":{\"S\":\"many\"}}}\n";
/// let mut export = Export::<HashMap<String, u32>>::from_reader("stock.json", lines.as_bytes())?;
///
/// assert_eq!(export.next().unwrap()?["left"], 3);
/// let error = export.next().unwrap().unwrap_err();
/// assert_eq!(error.to_string(), "stock.json:2:17: left: expected N, found S");
/// # Ok::<(), dynojson::envelope::FileError>(())
/// ```
pub struct Export<T> {
    reader: ExportReader,
    item_type: PhantomData<fn() -> T>,
}

/// Reads the changes of an incremental export, with their images as `T`.
///
/// It reports errors and resumes as [`Export`] does.
pub struct IncrementalExport<T> {
    reader: ExportReader,
    item_type: PhantomData<fn() -> T>,
}

/// Implements the constructors, `Debug` and an `Iterator` that calls `$parse_line` on each line.
macro_rules! impl_export {
    ($export:ident, $item:ty, $parse_line:expr) => {
        impl<T> $export<T> {
            /// Opens a data file, a manifest or a directory.
            ///
            /// # Errors
            ///
            /// Fails if [`data_files`](super::manifest::data_files) fails for `path`.
            pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
                Ok($export { reader: ExportReader::open(path.as_ref())?, item_type: PhantomData })
            }

            /// Reads one data file, which may be compressed, from `reader`. `name` identifies it in errors.
            ///
            /// # Errors
            ///
            /// Fails if [`unpack`](crate::envelope::unpack) fails for `reader`.
            pub fn from_reader(
                name: impl AsRef<Path>,
                reader: impl Read + Send + 'static,
            ) -> Result<Self, FileError> {
                let reader = ExportReader::from_reader(name.as_ref(), reader)?;
                Ok($export { reader, item_type: PhantomData })
            }

            /// Returns whether the manifest records a filter or a projection, so that the export omits some
            /// items or attributes of the table.
            pub fn is_partial(&self) -> bool {
                self.reader.is_partial()
            }

            /// Returns the file and the line number of the last result of `next`.
            pub fn position(&self) -> (&Path, u64) {
                self.reader.position()
            }
        }

        impl<T> fmt::Debug for $export<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let (file, line) = self.position();
                f.debug_struct(stringify!($export))
                    .field("file", &file)
                    .field("line", &line)
                    .finish_non_exhaustive()
            }
        }

        impl<T: DeserializeOwned> Iterator for $export<T> {
            type Item = Result<$item, FileError>;

            fn next(&mut self) -> Option<Self::Item> {
                self.reader.parse_next_line($parse_line)
            }
        }
    };
}

impl_export!(Export, T, parse_item_line);
impl_export!(IncrementalExport, ExportedChange<T>, ExportedChange::from_slice);

impl<T: DeserializeOwned> Export<T> {
    /// Reads the next item into `target`, and reuses its memory as [`from_str_into`](crate::from_str_into)
    /// does. Returns `None` at the end of the export.
    ///
    /// ```
    /// use dynojson::envelope::Export;
    ///
    /// #[derive(dynojson::Dyno, Default)]
    /// struct Stock {
    ///     left: u32,
    /// }
    ///
    /// let lines = "{\"Item\":{\"left\":{\"N\":\"3\"}}}\n{\"Item\":{\"left\":{\"N\":\"4\"}}}\n";
    /// let mut export = Export::from_reader("stock.json", lines.as_bytes())?;
    /// let (mut stock, mut total) = (Stock::default(), 0);
    /// while let Some(result) = export.read_next_into(&mut stock) {
    ///     result?;
    ///     total += stock.left;
    /// }
    /// assert_eq!(total, 7);
    /// # Ok::<(), dynojson::envelope::FileError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns the same errors as `next`. `target` is then a valid value, but its content is unspecified.
    pub fn read_next_into(&mut self, target: &mut T) -> Option<Result<(), FileError>> {
        self.reader.parse_next_line(|line| parse_item_line_into(line, target))
    }
}

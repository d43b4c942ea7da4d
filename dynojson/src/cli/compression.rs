//! Finds and expands the compressed values in items.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, bail};
use memchr::memmem::Finder;

use crate::convert::direct::FRAME_BASE64_PREFIX;
use crate::encoding::compression::frame::{self, Dictionary};
use crate::limits::{DEPTH, TEXT_BYTES};
use crate::{Error, ErrorKind, Item, Value};

/// Far above any useful size. It stops the read of a large file that was passed by mistake.
const MAX_DICTIONARY_FILE_BYTES: u64 = 16 << 20;

/// Returns `false` only if the DynamoDB JSON `text` has no compressed value.
pub fn may_contain_frame(text: &[u8]) -> bool {
    static PREFIX_FINDER: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(FRAME_BASE64_PREFIX));
    static ESCAPE_FINDER: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(r"\u00"));

    // JSON can also contain the letters of the prefix as escape sequences.
    let is_escaped_letter = |offset: usize| matches!(text.get(offset + 4), Some(b'4'..=b'7'));
    PREFIX_FINDER.find(text).is_some() || ESCAPE_FINDER.find_iter(text).any(is_escaped_letter)
}

/// The dictionaries that the compressed values of one item need.
#[derive(Default)]
pub struct DictionaryIds {
    /// `None` is compression without a dictionary.
    pub ids: BTreeSet<Option<u32>>,
    /// Whether a compressed map or list could not be expanded. It may contain other compressed values.
    pub is_incomplete: bool,
}

/// Finds the compressed values in `item`, including those inside the ones that `dictionaries` can expand.
pub fn find_dictionary_ids(item: &Item, dictionaries: &[Dictionary]) -> DictionaryIds {
    let mut expander = Expander { dictionaries, expanded_bytes: 0 };
    let mut found = DictionaryIds::default();
    item.values().for_each(|value| expander.collect_ids(value, 0, &mut found));
    found
}

pub fn load_dictionaries(paths: &[PathBuf]) -> Result<Vec<Dictionary>> {
    let load_dictionary = |path: &Path| -> Result<Dictionary> {
        let mut bytes = Vec::new();
        File::open(path)?.take(MAX_DICTIONARY_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_DICTIONARY_FILE_BYTES {
            bail!("a dictionary is limited to {} MiB", MAX_DICTIONARY_FILE_BYTES >> 20);
        }
        Ok(Dictionary::new(bytes)?)
    };
    paths
        .iter()
        .map(|path| load_dictionary(path).with_context(|| format!("dictionary {}", path.display())))
        .collect()
}

/// Replaces each compressed value in `item` with its contents. Returns their total length.
pub fn expand_item(item: &mut Item, dictionaries: &[Dictionary]) -> crate::Result<usize> {
    let mut expander = Expander { dictionaries, expanded_bytes: 0 };
    expander.expand_map(item, 0)?;
    Ok(expander.expanded_bytes)
}

struct Expander<'a> {
    dictionaries: &'a [Dictionary],
    expanded_bytes: usize,
}

impl Expander<'_> {
    fn collect_ids(&mut self, value: &Value, depth: usize, found: &mut DictionaryIds) {
        match value {
            _ if depth > DEPTH => found.is_incomplete = true,
            Value::B(bytes) if frame::is_frame(bytes) => {
                found.ids.insert(frame::get_dictionary_id(bytes));
                // The payload type follows the marker. A string or a binary contains no other value.
                if !matches!(bytes.get(frame::MARKER.len()), Some(b'S' | b'B')) {
                    match self.expand_frame(bytes) {
                        Ok(contents) => self.collect_ids(&contents, depth + 1, found),
                        Err(_) => found.is_incomplete = true,
                    }
                }
            }
            Value::M(map) => map.values().for_each(|child| self.collect_ids(child, depth + 1, found)),
            Value::L(list) => list.iter().for_each(|child| self.collect_ids(child, depth + 1, found)),
            _ => {}
        }
    }

    fn expand_map(&mut self, map: &mut Item, depth: usize) -> crate::Result<()> {
        map.iter_mut()
            .try_for_each(|(name, value)| self.expand_value(value, depth).map_err(|error| error.within(name)))
    }

    fn expand_value(&mut self, value: &mut Value, depth: usize) -> crate::Result<()> {
        if depth > DEPTH {
            return Err(Error::too_deep());
        }
        if let Value::B(bytes) = value
            && frame::is_frame(bytes)
        {
            *value = self.expand_frame(bytes)?;
        }
        // An expanded binary is not expanded again, because it is wrapped if it starts with the marker.
        match value {
            Value::M(map) => self.expand_map(map, depth + 1),
            Value::L(list) => list.iter_mut().enumerate().try_for_each(|(index, element)| {
                self.expand_value(element, depth + 1).map_err(|error| error.within_index(index))
            }),
            _ => Ok(()),
        }
    }

    fn expand_frame(&mut self, stored: &[u8]) -> crate::Result<Value> {
        if let Some(id) = frame::get_dictionary_id(stored)
            && !self.dictionaries.iter().any(|dictionary| dictionary.get_id() == id)
        {
            let message = format!(
                "the compressed value needs the dictionary with id {id}; pass its file to `--dictionary`"
            );
            return Err(Error::new(ErrorKind::Missing, message));
        }
        self.expanded_bytes += frame::read_expanded_len(stored)?;
        if self.expanded_bytes > TEXT_BYTES {
            let message = format_args!(
                "the compressed values of one item are limited to {} MiB in total",
                TEXT_BYTES >> 20
            );
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        frame::expand_frame(stored, self.dictionaries)
    }
}

//! Replaces `frame` without the feature `zstd`, so that `compress` has one compile error, which names the
//! feature. Nothing here is reachable at run time.

use crate::error::Result;
use crate::value::Value;

#[derive(Debug)]
pub struct Dictionary;

impl Dictionary {
    pub const fn from_static(_file: &'static [u8]) -> Dictionary {
        Dictionary
    }

    pub const fn get_id(&self) -> u32 {
        0
    }
}

pub fn is_frame(_stored: &[u8]) -> bool {
    false
}

pub fn get_dictionary_id(_stored: &[u8]) -> Option<u32> {
    None
}

pub fn compress_value(_value: &Value, _dictionary: Option<&Dictionary>) -> Result<Option<Vec<u8>>> {
    Ok(None)
}

pub fn expand_frame(stored: &[u8], _dictionaries: &[Dictionary]) -> Result<Value> {
    Ok(Value::B(stored.to_vec()))
}

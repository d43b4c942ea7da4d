//! Removes the base64 that Kinesis adds to each record, and the second layer on each binary value in it.

use crate::json::base64;
use crate::untyped::tagged::Tagged;
use crate::{Error, ErrorKind, Item, Result, Value};

pub fn decode_base64(text: &[u8]) -> Result<Vec<u8>> {
    base64::decode(text).map_err(|cause| {
        Error::new(ErrorKind::Syntax, format_args!("in the base64 that Kinesis adds, {}", cause.message()))
    })
}

/// Returns `image` with one layer of base64 removed from each binary value, or `None` if it has none.
pub fn decode_image_binaries(image: &str) -> Result<Option<String>> {
    // The tag characters `B` and `S` can also be written as escape sequences.
    if ![r#""B""#, r#""BS""#, r"\u0042", r"\u0053"].iter().any(|tag| image.contains(tag)) {
        return Ok(None);
    }
    let mut item = crate::from_str(image)?;
    decode_map_binaries(&mut item)?;
    // The crate's serializer would reject empty sets and duplicate members, which a read accepts.
    serde_json::to_string(&Tagged(&item)).map(Some).map_err(|error| Error::new(ErrorKind::Custom, error))
}

fn decode_map_binaries(map: &mut Item) -> Result<()> {
    map.iter_mut()
        .try_for_each(|(name, value)| decode_value_binaries(value).map_err(|error| error.within(name)))
}

fn decode_value_binaries(value: &mut Value) -> Result<()> {
    let decode_in_place = |bytes: &mut Vec<u8>| {
        *bytes = decode_base64(bytes)?;
        Ok(())
    };
    match value {
        Value::B(bytes) => decode_in_place(bytes),
        Value::Bs(set) => set.iter_mut().try_for_each(decode_in_place),
        Value::M(map) => decode_map_binaries(map),
        Value::L(list) => list.iter_mut().enumerate().try_for_each(|(index, value)| {
            decode_value_binaries(value).map_err(|error| error.within_index(index))
        }),
        _ => Ok(()),
    }
}

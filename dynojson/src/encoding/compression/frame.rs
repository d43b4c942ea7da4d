//! The stored format of a compressed value: a skippable frame that contains the payload type, and then one
//! zstd frame that contains the payload.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;
use std::sync::OnceLock;

use zstd::zstd_safe::{self, CCtx, CDict, DCtx, DDict};

use crate::de::read_complete_input;
use crate::error::{Error, ErrorKind, Result};
use crate::json::reader::Reader;
use crate::json::writer::Writer;
use crate::ser::encoder::Encoder;
use crate::value::Value;
use crate::value::limits::{EXPANDED_BYTES, ITEM_BYTES, NO_LIMIT};

/// The magic number `0x184D2A5D` of a skippable frame, and its length of 1, both little-endian.
pub const MARKER: [u8; 8] = [0x5D, 0x2A, 0x4D, 0x18, 1, 0, 0, 0];

/// The length of the marker and the payload type, which precede the zstd frame.
pub const HEADER_BYTES: usize = MARKER.len() + 1;

/// The zstd compression level.
pub const LEVEL: i32 = 3;

const STRING_PAYLOAD: u8 = b'S';
const BINARY_PAYLOAD: u8 = b'B';
const JSON_PAYLOAD: u8 = b'J';

/// A trained zstd dictionary. Its tables are built on first use.
pub struct Dictionary {
    bytes: Cow<'static, [u8]>,
    id: u32,
    encoder: OnceLock<Option<CDict<'static>>>,
    decoder: OnceLock<Option<DDict<'static>>>,
}

const INVALID_DICTIONARY: &str =
    "the file is not a zstd dictionary with a nonzero id; create one with `dynojson train-dictionary`";

impl Dictionary {
    /// Creates a dictionary from the contents of a file.
    pub fn new(bytes: Vec<u8>) -> Result<Dictionary> {
        let id = read_dictionary_id(&bytes).ok_or_else(|| Error::new(ErrorKind::Type, INVALID_DICTIONARY))?;
        let dictionary =
            Dictionary { bytes: bytes.into(), id, encoder: OnceLock::new(), decoder: OnceLock::new() };
        dictionary.get_decoder()?;
        Ok(dictionary)
    }

    /// Creates the dictionary of a `static`. An invalid header is a compile error.
    pub const fn from_static(bytes: &'static [u8]) -> Dictionary {
        let Some(id) = read_dictionary_id(bytes) else { panic!("{}", INVALID_DICTIONARY) };
        Dictionary { bytes: Cow::Borrowed(bytes), id, encoder: OnceLock::new(), decoder: OnceLock::new() }
    }

    /// Returns the id by which a frame refers to this dictionary.
    pub const fn get_id(&self) -> u32 {
        self.id
    }

    fn get_encoder(&self) -> Result<&CDict<'static>> {
        let encoder = self.encoder.get_or_init(|| CDict::try_create(&self.bytes, LEVEL));
        encoder.as_ref().ok_or_else(|| self.create_corruption_error())
    }

    fn get_decoder(&self) -> Result<&DDict<'static>> {
        let decoder = self.decoder.get_or_init(|| DDict::try_create(&self.bytes));
        decoder.as_ref().ok_or_else(|| self.create_corruption_error())
    }

    fn create_corruption_error(&self) -> Error {
        let message = format_args!("the dictionary with id {} is corrupt; restore its file", self.id);
        Error::new(ErrorKind::Type, message)
    }
}

impl fmt::Debug for Dictionary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dictionary").field("id", &self.id).finish_non_exhaustive()
    }
}

/// Returns the id in the header of a dictionary file, unless the header is invalid or the id is 0.
pub const fn read_dictionary_id(file: &[u8]) -> Option<u32> {
    match *file {
        [0x37, 0xA4, 0x30, 0xEC, 0, 0, 0, 0, ..] => None,
        [0x37, 0xA4, 0x30, 0xEC, b0, b1, b2, b3, ..] => Some(u32::from_le_bytes([b0, b1, b2, b3])),
        _ => None,
    }
}

/// The bytes that are compressed for one value.
#[derive(Debug)]
pub struct Payload<'a> {
    /// The bytes of a string or binary, or else the value's DynamoDB JSON.
    pub bytes: Cow<'a, [u8]>,
    payload_type: u8,
    /// The billed size of the uncompressed value.
    billed_bytes: usize,
}

/// Returns the payload of `value`, which is also the sample on which a dictionary is trained.
pub fn encode_payload(value: &Value) -> Result<Payload<'_>> {
    let (payload_type, bytes) = match value {
        Value::S(text) => (STRING_PAYLOAD, text.as_bytes()),
        Value::B(bytes) => (BINARY_PAYLOAD, &bytes[..]),
        _ => {
            let mut text = Vec::new();
            let mut encoder = Encoder::new(Writer::new(&mut text), NO_LIMIT);
            encoder.encode_value(value)?;
            encoder.sink.commit();
            let billed_bytes = encoder.size();
            drop(encoder);
            // The writer ends each value with a separator.
            text.pop_if(|byte| *byte == b',');
            return Ok(Payload { bytes: text.into(), payload_type: JSON_PAYLOAD, billed_bytes });
        }
    };
    Ok(Payload { bytes: bytes.into(), payload_type, billed_bytes: bytes.len() })
}

/// Whether the contents of a `B` are a compressed value.
pub fn is_frame(stored: &[u8]) -> bool {
    stored.starts_with(&MARKER)
}

/// Returns the id of the dictionary that the compressed value `stored` needs, if it needs one.
pub fn get_dictionary_id(stored: &[u8]) -> Option<u32> {
    let frame = stored.strip_prefix(&MARKER)?.get(1..)?;
    zstd_safe::get_dict_id_from_frame(frame).map(u32::from)
}

/// Returns the contents of the `B` that stores `value`, or `None` if `value` is stored uncompressed
/// because the frame would not be smaller.
pub fn compress_value(value: &Value, dictionary: Option<&Dictionary>) -> Result<Option<Vec<u8>>> {
    thread_local!(static CONTEXT: Cell<Option<CCtx<'static>>> = const { Cell::new(None) });

    let payload = encode_payload(value)?;
    let must_wrap = matches!(value, Value::B(bytes) if is_frame(bytes));
    if payload.bytes.len() > EXPANDED_BYTES {
        let fits_uncompressed = payload.billed_bytes <= ITEM_BYTES;
        return if fits_uncompressed {
            Ok(None)
        } else {
            Err(create_limit_error(payload.bytes.len() as u64))
        };
    }
    if payload.billed_bytes <= HEADER_BYTES && !must_wrap {
        return Ok(None);
    }
    if payload.payload_type == JSON_PAYLOAD && payload.billed_bytes > ITEM_BYTES {
        // Only a value of this size can exceed the reader's limit on the number of values.
        parse_json_payload(&payload.bytes)?;
    }

    let encoder = dictionary.map(Dictionary::get_encoder).transpose()?;
    let mut frame = Vec::with_capacity(zstd_safe::compress_bound(payload.bytes.len()));
    // `try_with` fails during thread shutdown.
    let mut context = CONTEXT.try_with(Cell::take).ok().flatten().unwrap_or_else(CCtx::create);
    let result = match encoder {
        Some(encoder) => context.compress_using_cdict(&mut frame, &payload.bytes, encoder),
        None => context.compress(&mut frame, &payload.bytes, LEVEL),
    };
    let _ = CONTEXT.try_with(|cell| cell.set(Some(context)));
    result.map_err(|code| {
        Error::new(ErrorKind::Custom, format_args!("zstd failed: {}", zstd_safe::get_error_name(code)))
    })?;
    let is_smaller = HEADER_BYTES + frame.len() < payload.billed_bytes;
    Ok((is_smaller || must_wrap).then(|| [&MARKER[..], &[payload.payload_type], &frame].concat()))
}

/// Returns the length of the payload that the header of the compressed value `stored` declares.
pub fn read_expanded_len(stored: &[u8]) -> Result<usize> {
    let frame = stored.get(HEADER_BYTES..).unwrap_or_default();
    match zstd_safe::get_frame_content_size(frame) {
        Ok(Some(len)) if len > EXPANDED_BYTES as u64 => Err(create_limit_error(len)),
        Ok(Some(len)) => Ok(len as usize),
        Ok(None) => Err(create_frame_error("its zstd frame does not declare its content size")),
        Err(_) => Err(create_frame_error("no zstd frame header follows the marker")),
    }
}

/// Returns the value in the compressed value `stored`. It allocates at most `EXPANDED_BYTES` for the payload.
pub fn expand_frame(stored: &[u8], dictionaries: &[Dictionary]) -> Result<Value> {
    thread_local!(static CONTEXT: Cell<Option<DCtx<'static>>> = const { Cell::new(None) });

    let Some([payload_type, frame @ ..]) = stored.strip_prefix(&MARKER) else {
        return Err(create_frame_error("its header is incomplete"));
    };
    let expanded_len = read_expanded_len(stored)?;
    if zstd_safe::find_frame_compressed_size(frame) != Ok(frame.len()) {
        return Err(create_frame_error("its zstd frame is truncated, or other bytes follow it"));
    }
    let decoder = get_dictionary_id(stored).map(|id| find_dictionary(dictionaries, id)?.get_decoder());
    let decoder = decoder.transpose()?;

    let mut payload = Vec::with_capacity(expanded_len);
    let mut context = CONTEXT.try_with(Cell::take).ok().flatten().unwrap_or_else(DCtx::create);
    let result = match decoder {
        Some(decoder) => context.decompress_using_ddict(&mut payload, frame, decoder),
        None => context.decompress(&mut payload, frame),
    };
    let _ = CONTEXT.try_with(|cell| cell.set(Some(context)));
    result.map_err(|code| create_frame_error(zstd_safe::get_error_name(code)))?;

    match *payload_type {
        STRING_PAYLOAD => String::from_utf8(payload).map(Value::S).map_err(|_| create_utf8_error()),
        BINARY_PAYLOAD => Ok(Value::B(payload)),
        JSON_PAYLOAD => parse_json_payload(&payload),
        other => Err(create_frame_error(format_args!("its payload type {other:#04x} is not S, B or J"))),
    }
}

fn find_dictionary(dictionaries: &[Dictionary], id: u32) -> Result<&Dictionary> {
    dictionaries.iter().find(|dictionary| dictionary.id == id).ok_or_else(|| {
        let message = format_args!(
            "the compressed value needs the dictionary with id {id}; add its file to the list of dictionaries"
        );
        Error::new(ErrorKind::Type, message)
    })
}

fn parse_json_payload(payload: &[u8]) -> Result<Value> {
    let text = simdutf8::basic::from_utf8(payload).map_err(|_| create_utf8_error())?;
    // The position of an error would refer to the payload, not to the caller's text.
    read_complete_input(Reader::for_value(text), 1)
        .map_err(|error| Error::new(error.kind(), error.message()).with_path_of(&error))
}

fn create_utf8_error() -> Error {
    create_frame_error("its payload is not UTF-8")
}

fn create_frame_error(cause: impl fmt::Display) -> Error {
    Error::new(ErrorKind::Type, format_args!("invalid compressed value: {cause}"))
}

/// Returns the error for a payload of `len` bytes, which exceeds `EXPANDED_BYTES`.
pub fn create_limit_error(len: u64) -> Error {
    let message = format_args!(
        "compressed data expands to {len} bytes, exceeding the limit of {EXPANDED_BYTES}; split the value \
         over several items"
    );
    Error::new(ErrorKind::TooLarge, message)
}

//! Reserved type names that pass information through serde. The [parent module](super) describes the protocol.

/// On write, a newtype around a sequence that is a set.
pub const SET: &str = "$dynojson::Set";

/// On write, a newtype around the text of a number.
pub const NUMBER: &str = "$dynojson::Number";

/// On write, a newtype around base64 text, which represents a `B` in a human-readable format.
pub const BASE64: &str = "$dynojson::Base64";

/// On read, a newtype that requests a value with its DynamoDB type. See `de::lossless`.
pub const LOSSLESS: &str = "$dynojson::Exact";

/// On read, requests the tag of an internally tagged enum before its content. See `de::tagged`.
pub const TAG_FIRST: &str = "$dynojson::TagFirst";

/// On read, a newtype around a struct's own tag. Below the top level of an item, the format skips the
/// value and calls `visit_unit`.
pub const ENTITY_TAG: &str = "$dynojson::EntityTag";

/// On read, a unit struct that requests the text of an item. See `de::direct::entry`.
pub const DIRECT: &str = "$dynojson::Direct";

// The newtypes that serde_dynamo's set adapters write.
pub const SERDE_DYNAMO_STRING_SET: &str = "\u{37E}STRINGSET\u{37E}";
pub const SERDE_DYNAMO_NUMBER_SET: &str = "\u{37E}NUMBERSET\u{37E}";
pub const SERDE_DYNAMO_BINARY_SET: &str = "\u{37E}BYTESSET\u{37E}";

/// The struct that represents a number when serde_json has its `arbitrary_precision` feature.
pub const SERDE_JSON_NUMBER: &str = "$serde_json::private::Number";

/// The struct through which serde_json reads and writes unparsed text.
pub const SERDE_JSON_RAW: &str = "$serde_json::private::RawValue";

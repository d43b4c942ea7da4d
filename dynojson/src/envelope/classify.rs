//! Distinguishes items, changes and envelopes, using the table in [`members`].
//!
//! DynamoDB JSON is unambiguous: every member of an item is a typed value such as `{"S":"a"}`, and no
//! member of an envelope is. In plain JSON only the member names differ, which can be ambiguous.

#![cfg_attr(
    not(feature = "cli"),
    allow(dead_code, reason = "only the command line classifies documents of unknown type")
)]

use super::members::{self, Member, Role, Shape, describe_member};
use crate::Tag;
use crate::json::base64;
use crate::json::framing::{
    RawMember, ScanResult, TrimJson, get_first_member, iter_elements, iter_members, scan_value,
};

/// Exceeds the nesting depth of every AWS envelope.
pub const MAX_ENVELOPE_DEPTH: usize = 8;

/// The number of bytes that the caller of [`classify_object`] must provide, unless the input ends first.
pub const LOOKAHEAD_BYTES: usize = 1 << 20;

pub const CLOUDTRAIL_MESSAGE: &str = "this is a CloudTrail log, which records API calls but not their items; to \
    get changes as DynamoDB JSON, enable DynamoDB Streams or run an incremental export";

/// The representation of the items in the input.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ItemFormat {
    DynamoDb,
    Plain,
}

pub enum Classification {
    Shape(Shape),
    /// Plain JSON that is either an item with this attribute or an envelope with this member.
    Ambiguous {
        member_name: String,
        /// Whether the object has a string or a number, which an item needs for its primary key.
        can_be_item: bool,
    },
}

/// Classifies the object at the start of `text`, which may be incomplete.
pub fn classify_object(text: &[u8], format: ItemFormat) -> Classification {
    let is_plain = format == ItemFormat::Plain;
    if is_plain && get_first_member(text).is_some_and(|first| starts_item(first, format)) {
        return Classification::Shape(Shape::Item);
    }
    let mut evidence = Evidence::default();
    for member in iter_members(text) {
        if !is_plain && is_typed_value(member.value) {
            // An envelope's unknown member, such as `{"n":1}`, can resemble a lower-case tag.
            if has_exact_tag(member.value) || !evidence.has_typed_payload {
                return Classification::Shape(Shape::Item);
            }
            continue;
        }
        evidence.add_member(member, format);
    }
    if evidence.has_record || evidence.has_typed_keys && evidence.has_other_change_field {
        return Classification::Shape(Shape::Change);
    }
    if evidence.has_typed_payload {
        return Classification::Shape(Shape::Envelope);
    }
    let is_envelope_if =
        |condition| Classification::Shape(if condition { Shape::Envelope } else { Shape::Item });
    let Some(payload_name) = evidence.payload_name else {
        return is_envelope_if(!is_plain && evidence.has_distinctive_name && !evidence.has_unknown_member);
    };
    let has_envelope_names =
        evidence.has_distinctive_name || evidence.has_count && payload_name == members::ITEMS.as_bytes();
    if !is_plain {
        return is_envelope_if(has_envelope_names || !evidence.has_unknown_member);
    }
    if evidence.has_unknown_member {
        if !evidence.has_distinctive_name {
            return Classification::Shape(Shape::Item);
        }
    // An item does not have this much text in a few attributes that are all named like envelope members.
    } else if has_envelope_names
        || text.len() >= LOOKAHEAD_BYTES && scan_value(text) == ScanResult::Incomplete
    {
        return Classification::Shape(Shape::Envelope);
    }
    Classification::Ambiguous {
        member_name: String::from_utf8_lossy(payload_name).into_owned(),
        can_be_item: !evidence.has_distinctive_name && has_possible_key(text),
    }
}

/// The properties of an object's members that determine its classification.
#[derive(Default)]
struct Evidence<'a> {
    /// The last member that can contain items.
    payload_name: Option<&'a [u8]>,
    /// Whether such a member contains DynamoDB JSON, a stream record or a write request.
    has_typed_payload: bool,
    has_distinctive_name: bool,
    has_count: bool,
    has_unknown_member: bool,
    has_record: bool,
    has_typed_keys: bool,
    has_other_change_field: bool,
}

impl<'a> Evidence<'a> {
    fn add_member(&mut self, member: RawMember<'a>, format: ItemFormat) {
        let RawMember { name, value } = member;
        let description = describe_raw_name(name);
        // Plain JSON can have any map under the name of a record's body.
        let is_body = format == ItemFormat::DynamoDb && is_record_body(member);
        if is_body || contains_record(member, 0) {
            self.has_record = true;
        } else if let Some(shape) = get_payload_shape(description, value) {
            let is_typed = has_typed_content(shape, value, 0) || is_write_request_array(value);
            self.has_typed_payload |= is_typed;
            if is_typed || !description.requires_typed_content {
                self.payload_name = Some(name);
            } else {
                self.has_unknown_member = true;
            }
        } else if !description.is_allowed_without_payload() {
            self.has_unknown_member = true;
        }
        self.has_distinctive_name |= description.is_distinctive;
        self.has_count |= name == members::COUNT.as_bytes();
        if name == members::KEYS.as_bytes() {
            self.has_typed_keys |= starts_with_typed_item(value);
        } else if matches!(description.role, Role::ChangeField) {
            self.has_other_change_field = true;
        }
    }
}

/// Returns whether an object whose first member is `first_member` is an item, whatever follows.
///
/// This is the fast path of [`classify_object`]. In DynamoDB JSON it does not look up the name.
#[inline]
pub fn starts_item(first_member: RawMember<'_>, format: ItemFormat) -> bool {
    let is_typed = is_typed_value(first_member.value);
    match format {
        ItemFormat::DynamoDb => is_typed,
        // A typed value suggests that the user selected the wrong format, which the slow path reports.
        ItemFormat::Plain if is_typed => false,
        ItemFormat::Plain => {
            let description = describe_raw_name(first_member.name);
            matches!(description.role, Role::Unknown)
                && get_payload_shape(description, first_member.value).is_none()
        }
    }
}

/// Returns the shape of `value`, if it has a type in which `member` can contain items.
#[inline]
pub fn get_payload_shape(member: Member, value: &[u8]) -> Option<Shape> {
    match member.role {
        // In the AWS CLI's `--request-items` files, the member name is an arbitrary table name.
        _ if is_write_request_array(value) => Some(members::REQUEST_ARRAY),
        Role::Payload { object: Some(shape), .. } if value.starts_with(b"{") => Some(shape),
        Role::Payload { array: Some(shape), .. } if is_object_array(value) => Some(shape),
        _ if is_read_request(value) => Some(Shape::NoItem),
        _ => None,
    }
}

/// Returns whether `value`, which may be incomplete, has the content that only an envelope has at `shape`.
pub fn has_typed_content(shape: Shape, value: &[u8], depth: usize) -> bool {
    let contains = |shape, value| has_typed_content(shape, value, depth + 1);
    match shape {
        _ if depth > MAX_ENVELOPE_DEPTH => false,
        Shape::Item | Shape::Array(Shape::Item) => starts_with_typed_item(value),
        Shape::Change => {
            is_cloudtrail_event(value)
                || iter_members(value).any(|member| is_record_body(member) || contains_record(member, depth))
        }
        Shape::KeySchema => {
            iter_members(value).any(|member| matches!(member.name, b"TableName" | b"TimeToLiveStatus"))
        }
        Shape::Array(element) => iter_elements(value).any(|value| contains(*element, value)),
        Shape::Tables(table) => iter_members(value).any(|member| contains(*table, member.value)),
        Shape::Object(shapes) => iter_members(value).any(|member| {
            shapes
                .iter()
                .any(|(name, shape)| name.as_bytes() == member.name && contains(*shape, member.value))
        }),
        Shape::Envelope => iter_members(value).any(|RawMember { name, value }| {
            get_payload_shape(describe_raw_name(name), value).is_some_and(|shape| contains(shape, value))
        }),
        _ => false,
    }
}

/// Returns whether `member` contains a stream record, directly or inside the messages of other services.
fn contains_record(RawMember { name, value }: RawMember<'_>, depth: usize) -> bool {
    let has_record = |text: &[u8]| {
        let object = iter_elements(text).next().unwrap_or(text);
        depth < MAX_ENVELOPE_DEPTH && iter_members(object).any(|member| contains_record(member, depth + 1))
    };
    let parse_string = || serde_json::Deserializer::from_slice(value).into_iter::<String>().next()?.ok();
    match describe_raw_name(name).role {
        Role::RecordBody => {
            iter_members(value)
                .any(|member| member.name == members::KEYS.as_bytes() && starts_with_typed_item(member.value))
                || has_record(value)
        }
        Role::EncodedRecord => parse_string()
            .and_then(|text| base64::decode(text).ok())
            .is_some_and(|text| has_record(text.trim_json_start())),
        Role::ForwardedRecord => match parse_string() {
            Some(text) => has_record(text.as_bytes().trim_json_start()),
            None => has_record(value),
        },
        Role::Payload { array: Some(Shape::Array(Shape::Change)), .. } => depth > 0 && has_record(value),
        _ => false,
    }
}

/// Returns whether `member` identifies its object as a stream record, even if the record is invalid.
pub fn is_record_member(member: RawMember<'_>) -> bool {
    matches!(describe_raw_name(member.name).role, Role::RecordBody | Role::EncodedRecord)
        || contains_record(member, 0)
}

/// Returns whether the object at the start of `text` is an event of a CloudTrail log.
pub fn is_cloudtrail_event(text: &[u8]) -> bool {
    ["eventTime", "eventSource", "sourceIPAddress"]
        .iter()
        .all(|name| iter_members(text).any(|member| member.name == name.as_bytes()))
}

/// Returns whether a member named `name` belongs to a line of an incremental export.
pub fn is_exported_change_member(name: &str) -> bool {
    matches!(describe_member(name).role, Role::ChangeField)
}

/// Returns whether the change at the start of `text` is from an incremental export, not from a stream.
pub fn is_exported_change(text: &[u8]) -> bool {
    iter_members(text).any(|member| member.name == members::KEYS.as_bytes())
}

/// Returns whether the value at the start of `text` is `null`, an empty string or an empty object.
pub fn is_empty_value(text: &[u8]) -> bool {
    match text {
        [b'{', rest @ ..] => rest.trim_json_start().starts_with(b"}"),
        _ => matches!(text, [b'n', ..] | [b'"', b'"', ..]),
    }
}

/// Returns whether the object at the start of `text` has a string or a number as a member.
pub fn has_possible_key(text: &[u8]) -> bool {
    iter_members(text).any(|member| matches!(member.value, [b'"' | b'-' | b'0'..=b'9', ..]))
}

#[inline]
fn describe_raw_name(name: &[u8]) -> Member {
    describe_member(str::from_utf8(name).unwrap_or_default())
}

/// Returns the text from the first element on, if `value` is an array.
fn get_first_element(value: &[u8]) -> Option<&[u8]> {
    value.strip_prefix(b"[").map(<[u8]>::trim_json_start)
}

/// Returns whether `value` is an array that is empty or starts with an object.
fn is_object_array(value: &[u8]) -> bool {
    matches!(get_first_element(value), Some([b'{' | b']', ..]))
}

/// Returns whether `value` is the entry of one table in a BatchWriteItem request.
fn is_write_request_array(value: &[u8]) -> bool {
    get_first_element(value).and_then(get_first_member).is_some_and(|RawMember { name, .. }| {
        name == members::PUT_REQUEST.as_bytes() || name == members::DELETE_REQUEST.as_bytes()
    })
}

/// Returns whether `value` is the entry of one table in a BatchGetItem request.
fn is_read_request(value: &[u8]) -> bool {
    get_first_member(value)
        .is_some_and(|first| first.name == members::KEYS.as_bytes() && starts_with_typed_item(first.value))
}

fn is_record_body(member: RawMember<'_>) -> bool {
    member.value.starts_with(b"{") && matches!(describe_raw_name(member.name).role, Role::RecordBody)
}

/// Returns whether `value` is an item in DynamoDB JSON, or an array that starts with one.
fn starts_with_typed_item(value: &[u8]) -> bool {
    let item = get_first_element(value).unwrap_or(value);
    get_first_member(item).is_some_and(|first| is_typed_value(first.value))
}

/// Returns whether `value` starts like a typed value.
///
/// An item can have an attribute named `M`, so this descends through nested `M` members until it
/// reaches a value that is unambiguous.
#[inline]
pub fn is_typed_value(mut value: &[u8]) -> bool {
    loop {
        let Some(RawMember { name, value: payload }) = get_first_member(value) else { return false };
        match (parse_tag(name), payload) {
            (Some(Tag::M), [b'{', contents @ ..]) => match get_first_member(payload) {
                Some(first) => value = first.value,
                None => return contents.trim_json_start().starts_with(b"}"),
            },
            (None, _) | (_, [b'{', ..]) => return false,
            // Some SDKs write every tag, and set all but one to null.
            (_, [b'n', ..]) => {
                let has_several_members = iter_members(value).nth(1).is_some();
                return has_several_members
                    && iter_members(value).all(|member| parse_tag(member.name).is_some());
            }
            _ => return true,
        }
    }
}

fn has_exact_tag(value: &[u8]) -> bool {
    get_first_member(value).is_some_and(|first| parse_exact_tag(first.name).is_some())
}

#[inline]
pub fn parse_exact_tag(name: &[u8]) -> Option<Tag> {
    Tag::ALL.into_iter().find(|tag| tag.as_str().as_bytes() == name)
}

#[inline]
fn parse_tag(name: &[u8]) -> Option<Tag> {
    parse_exact_tag(name).or_else(|| Tag::from_lenient_name(name))
}

//! Recognizes input that is not in the format that the command reads, and says what to do with it.
//!
//! A hint is given only if following it cannot wrap DynamoDB JSON a second time.

use crate::Tag;
use crate::envelope::classify::{self, CLOUDTRAIL_MESSAGE, is_typed_value, parse_exact_tag};
use crate::json::framing::{get_first_member, iter_elements, iter_members, may_contain_scalar_tag};
use crate::json::input::describe_other_format;
use crate::limits::DEPTH;

pub const DYNAMODB_JSON_MESSAGE: &str = "this is DynamoDB JSON, not plain JSON; use `decode` or `convert`, or \
    another command without `--plain`";

pub const UNKNOWN_ENVELOPE_MESSAGE: &str = "this object contains DynamoDB JSON, but is not a known envelope; \
    extract its items with a tool such as `jq`";

const PLAIN_JSON_MESSAGE: &str = "if this object is one item in plain JSON, use `encode`, or `--plain` with `size`, `inspect`, `check` or `infer`";

/// DynamoDB JSON in an object that was expected to be plain JSON.
pub enum TypedContent {
    /// The object is an item, which may have malformed attributes.
    Item,
    /// An item is nested in the object.
    NestedItem,
}

/// Looks for DynamoDB JSON with exact type tags in the object `text`.
pub fn find_typed_content(text: &[u8]) -> Option<TypedContent> {
    let starts_with_tag =
        get_first_member(text).is_some_and(|first| get_tagged_payload(first.value).is_some());
    if !starts_with_tag && !may_contain_scalar_tag(text) {
        return None;
    }
    let mut member_count = 0;
    let mut tagged_count = 0;
    let mut lenient_count = 0;
    for member in iter_members(text) {
        member_count += 1;
        if get_tagged_payload(member.value).is_some() {
            tagged_count += 1;
        } else if is_typed_value(member.value) {
            lenient_count += 1;
        }
    }
    let is_mostly_typed = 2 * (tagged_count + lenient_count) >= member_count
        && iter_members(text).any(|member| is_exact_typed_value(member.value));
    if is_mostly_typed || starts_with_tag && tagged_count == member_count {
        return Some(TypedContent::Item);
    }
    contains_item(text, is_exact_typed_value, 0).then_some(TypedContent::NestedItem)
}

/// Returns the message that replaces the syntax error in `text`, if `text` is in an unsupported format.
pub fn describe_unsupported_format(text: &[u8]) -> Option<&'static str> {
    if classify::is_cloudtrail_event(text) { Some(CLOUDTRAIL_MESSAGE) } else { describe_other_format(text) }
}

/// Returns a hint for the object `text`, which is not an item in DynamoDB JSON.
pub fn find_hint(text: &[u8]) -> Option<&'static str> {
    if has_tagged_member(text) {
        return None;
    }
    let has_quoted_item =
        [br#"{\"S\":"#, br#"{\"N\":"#].iter().any(|tag| memchr::memmem::find(text, *tag).is_some());
    if has_quoted_item || contains_item(text, is_typed_value, 0) {
        return Some(UNKNOWN_ENVELOPE_MESSAGE);
    }
    classify::has_possible_key(text).then_some(PLAIN_JSON_MESSAGE)
}

/// Returns whether a member of the object `text` looks like a typed value, with a tag in any letter case.
pub fn has_tagged_member(text: &[u8]) -> bool {
    iter_members(text)
        .any(|member| is_typed_value(member.value) || get_tagged_payload(member.value).is_some())
}

/// Returns whether `value` is or contains a nonempty object whose members all satisfy `is_typed`.
fn contains_item(value: &[u8], is_typed: fn(&[u8]) -> bool, depth: usize) -> bool {
    let iter_member_values = || iter_members(value).map(|member| member.value);
    get_first_member(value).is_some() && iter_member_values().all(is_typed)
        || depth < DEPTH
            && iter_member_values()
                .chain(iter_elements(value))
                .any(|child| contains_item(child, is_typed, depth + 1))
}

/// Returns the tag and the payload, if all members of `value` are exact tags and only one is not `null`.
fn get_tagged_payload(value: &[u8]) -> Option<(Tag, &[u8])> {
    let mut found = None;
    for member in iter_members(value) {
        let tag = parse_exact_tag(member.name)?;
        if !member.value.starts_with(b"n") && found.replace((tag, member.value)).is_some() {
            return None;
        }
    }
    found
}

/// Returns whether `value` has an exact tag, and a payload of the JSON type that the tag requires.
fn is_exact_typed_value(value: &[u8]) -> bool {
    matches!(
        get_tagged_payload(value),
        Some(
            (Tag::S | Tag::N | Tag::B, [b'"', ..])
                | (Tag::Bool | Tag::Null, [b't' | b'f', ..])
                | (Tag::M, [b'{', ..])
                | (Tag::L | Tag::Ss | Tag::Ns | Tag::Bs, [b'[', ..])
        )
    )
}

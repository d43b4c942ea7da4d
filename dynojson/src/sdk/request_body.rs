//! Merges the members that dynojson serializes with those that the SDK serializes.

use aws_sdk_dynamodb::config::http::HttpRequest;

use super::json_object::{JsonObjectBuilder, for_each_member, to_json_string};
use super::transport::create_duplicate_member_error;
use crate::json::framing::{ScanResult, scan_value};
use crate::{Document, Error, ErrorKind, Result};

/// Returns the request body that consists of `members` and the members of the SDK's `request`.
pub fn merge_request_body(members: JsonObjectBuilder, request: &HttpRequest) -> Result<Vec<u8>> {
    let sdk_body = request.body().bytes().unwrap_or_default();
    if has_only_batch_placeholder(sdk_body) {
        return Ok(members.build());
    }
    if has_only_independent_members(sdk_body) {
        return Ok(members.build_with_members_of(sdk_body));
    }
    check_protocol(request.headers().get("content-type"))?;
    merge_each_member(members, sdk_body)
}

/// Whether `RequestItems` is the only member of `sdk_body`.
fn has_only_batch_placeholder(sdk_body: &[u8]) -> bool {
    sdk_body
        .strip_prefix(br#"{"RequestItems":"#)
        .is_some_and(|tail| tail.len().checked_sub(1).map(ScanResult::Complete) == Some(scan_value(tail)))
}

/// Whether `sdk_body` is a JSON object whose members cannot conflict with those that dynojson serializes.
///
/// A conflicting member is an expression, or its value is an object or an array. The result can be false
/// without one, for example if the table's name contains `Expression`.
fn has_only_independent_members(sdk_body: &[u8]) -> bool {
    let [b'{', members @ ..] = sdk_body else { return false };
    let mut remaining = members;
    while let [byte, tail @ ..] = remaining {
        if matches!(byte, b'{' | b'[') || (*byte == b'E' && tail.starts_with(b"xpression")) {
            return false;
        }
        remaining = tail;
    }
    members.starts_with(b"\"")
}

fn check_protocol(content_type: Option<&str>) -> Result<()> {
    match content_type {
        Some(content_type) if !content_type.contains("json") => {
            let message = format_args!(
                "the client sends {content_type:?}, and dynojson writes DynamoDB's JSON protocol; use a client \
                 without a custom `protocol`, or the SDK's own builders with `sdk::to_item`"
            );
            Err(Error::new(ErrorKind::Type, message))
        }
        _ => Ok(()),
    }
}

fn merge_each_member(mut members: JsonObjectBuilder, sdk_body: &[u8]) -> Result<Vec<u8>> {
    for_each_member(sdk_body, |json, name| {
        let sdk_value = json.skip()?;
        match name {
            // These are placeholders, which exist so that the SDK can resolve the table's endpoint.
            "RequestItems" | "TransactItems" => {}
            "Item" | "Key" | "ExclusiveStartKey" => members = merge_member(&members, name, sdk_value)?,
            _ if name.contains("Expression") => members = merge_member(&members, name, sdk_value)?,
            _ => members.push(name, sdk_value),
        }
        Ok(())
    })?;
    Ok(members.build())
}

/// Returns a copy of `members` with the member `name` added.
///
/// If `members` already contains `name`, placeholder maps are merged and conditions are joined with
/// `AND`. Any other duplicate is an error.
fn merge_member(members: &JsonObjectBuilder, name: &str, sdk_value: &str) -> Result<JsonObjectBuilder> {
    let mut merged = JsonObjectBuilder::default();
    let mut merged_value = sdk_value.as_bytes().to_vec();
    for_each_member(&members.clone().build(), |existing_value, existing_name| {
        if existing_name != name {
            merged.push(existing_name, existing_value.skip()?);
        } else if name.starts_with("ExpressionAttribute") {
            merged_value = merge_placeholders(existing_value, sdk_value)?;
        } else if name == "ConditionExpression" {
            let sdk_condition = parenthesize(&Document::read(sdk_value, Document::string)?);
            let typed_condition = parenthesize(&existing_value.string()?);
            merged_value = to_json_string(&format!("{typed_condition} AND {sdk_condition}"));
        } else {
            return Err(create_duplicate_member_error(name));
        }
        Ok(())
    })?;
    Ok(merged.with_member(name, merged_value))
}

/// Returns the union of two placeholder maps. Fails if both define the same placeholder.
fn merge_placeholders(typed_map: &mut Document<'_>, sdk_map: &str) -> Result<Vec<u8>> {
    let mut merged = JsonObjectBuilder::default();
    typed_map.members(|value, placeholder| {
        merged.push(placeholder, value.skip()?);
        Ok(())
    })?;
    for_each_member(sdk_map.as_bytes(), |value, placeholder| {
        merged = merge_member(&merged, placeholder, value.skip()?)?;
        Ok(())
    })?;
    Ok(merged.build())
}

/// Encloses `expression` in parentheses unless it already is, because DynamoDB rejects a second pair.
fn parenthesize(expression: &str) -> String {
    let expression = expression.trim();
    let mut depth = 0;
    let first_top_level = expression.chars().position(|character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        depth == 0
    });
    if first_top_level == expression.chars().count().checked_sub(1) {
        expression.to_owned()
    } else {
        format!("({expression})")
    }
}

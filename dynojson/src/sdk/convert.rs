//! Conversion to and from the SDK's `AttributeValue`, with the serializer and deserializer that JSON uses.

use std::borrow::Cow;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use aws_sdk_dynamodb::primitives::Blob;
use aws_sdk_dynamodb::types::AttributeValue;
use serde::{Deserialize, Serialize};

use crate::de::tree::{Elements, Member, Node, NodeToken, TreeSource, create_set_token};
use crate::de::{DeserializerState, ItemSource};
use crate::numeric::literal::Numeric;
use crate::ser::tree::{NodeContent, TreeNode};
use crate::ser::{build_item, build_value};
use crate::value::source::{Sequence, Token};
use crate::value::tag::Scalar;
use crate::{Error, ErrorKind, Result, Tag};

/// An item in the SDK's representation.
pub type Attributes = HashMap<String, AttributeValue>;

/// Converts `item` for the SDK's own builders.
///
/// ```
/// # use std::collections::BTreeMap;
/// use aws_sdk_dynamodb::types::AttributeValue;
///
/// let item = dynojson::sdk::to_item(BTreeMap::from([("stock", 3)]))?;
/// assert_eq!(item["stock"], AttributeValue::N("3".into()));
///
/// let borrowed: BTreeMap<&str, u8> = dynojson::sdk::from_item(&item)?;
/// assert_eq!(borrowed["stock"], 3);
/// # Ok::<(), dynojson::Error>(())
/// ```
///
/// # Errors
///
/// Fails in the same cases as [`to_string`](crate::to_string).
pub fn to_item(item: impl Serialize) -> Result<Attributes> {
    match build_item(&item)? {
        Some(AttributeValue::M(item)) => Ok(item),
        _ => Err(Error::mismatch("an item", "nothing")),
    }
}

/// Converts each of `items`, as [`to_item`] does.
///
/// ```
/// # use std::collections::BTreeMap;
/// let items = dynojson::sdk::to_items([BTreeMap::from([("id", 1)]), BTreeMap::from([("id", 2)])])?;
/// assert_eq!(items[1]["id"].as_n().unwrap(), "2");
/// # Ok::<(), dynojson::Error>(())
/// ```
///
/// # Errors
///
/// Fails on the first invalid item. The error's path starts with the index of that item.
pub fn to_items(items: impl IntoIterator<Item: Serialize>) -> Result<Vec<Attributes>> {
    convert_each(items, to_item)
}

/// Converts `value` to one attribute value.
///
/// ```
/// use aws_sdk_dynamodb::types::AttributeValue;
///
/// assert_eq!(dynojson::sdk::to_attribute_value(4.5)?, AttributeValue::N("4.5".into()));
/// # Ok::<(), dynojson::Error>(())
/// ```
///
/// # Errors
///
/// Fails if DynamoDB would reject `value` as an attribute of an item.
pub fn to_attribute_value(value: impl Serialize) -> Result<AttributeValue> {
    build_value(&value)
}

/// Deserializes each of `items`. Strings are moved out of a `Vec`, and borrowed from a slice.
///
/// ```
/// # use std::collections::BTreeMap;
/// use aws_sdk_dynamodb::types::AttributeValue;
/// use dynojson::sdk::{Attributes, from_items};
///
/// let items = vec![Attributes::from([("id".into(), AttributeValue::N("7".into()))])];
/// let rows: Vec<BTreeMap<String, u8>> = from_items(items)?;
/// assert_eq!(rows[0]["id"], 7);
/// # Ok::<(), dynojson::Error>(())
/// ```
///
/// # Errors
///
/// Fails on the first item that cannot be read as `T`. The error's path starts with the index of that item.
pub fn from_items<'de, T: Deserialize<'de>>(
    items: impl IntoIterator<Item: ItemSource<'de>>,
) -> Result<Vec<T>> {
    convert_each(items, ItemSource::read)
}

fn convert_each<A, B>(
    items: impl IntoIterator<Item = A>,
    convert: impl Fn(A) -> Result<B>,
) -> Result<Vec<B>> {
    let items = items.into_iter();
    let mut converted = Vec::with_capacity(items.size_hint().0.min(4096));
    for item in items {
        converted.push(convert(item).map_err(|error| error.within_index(converted.len()))?);
    }
    Ok(converted)
}

impl<'de> ItemSource<'de> for Attributes {
    fn read<T: Deserialize<'de>>(self) -> Result<T> {
        DeserializerState::new(TreeSource::<AttributeValue>::from_item(self)).read(0)
    }
}

impl<'de> ItemSource<'de> for &'de Attributes {
    fn read<T: Deserialize<'de>>(self) -> Result<T> {
        DeserializerState::new(TreeSource::<&AttributeValue>::from_item(self)).read(0)
    }
}

impl TreeNode for AttributeValue {
    type Number = String;
    type Map = Attributes;

    #[inline]
    fn make_number(number: impl Numeric) -> Result<(String, usize)> {
        number.format_normalized(|text, size| Ok((text.to_owned(), size)))
    }

    fn make_map(capacity: usize) -> Attributes {
        HashMap::with_capacity(capacity)
    }

    #[inline]
    fn insert_entry(map: &mut Attributes, name: String, value: AttributeValue) -> Result<(), String> {
        match map.entry(name) {
            Entry::Occupied(entry) => Err(entry.key().clone()),
            Entry::Vacant(entry) => {
                entry.insert(value);
                Ok(())
            }
        }
    }

    #[inline]
    fn from_content(part: NodeContent<AttributeValue>) -> AttributeValue {
        match part {
            NodeContent::S(text) => AttributeValue::S(text),
            NodeContent::N(number) => AttributeValue::N(number),
            NodeContent::B(bytes) => AttributeValue::B(Blob::new(bytes)),
            NodeContent::Bool(flag) => AttributeValue::Bool(flag),
            NodeContent::Null => AttributeValue::Null(true),
            NodeContent::M(map) => AttributeValue::M(map),
            NodeContent::L(list) => AttributeValue::L(list),
            NodeContent::Ss(members) => AttributeValue::Ss(members),
            NodeContent::Ns(members) => AttributeValue::Ns(members),
            NodeContent::Bs(members) => AttributeValue::Bs(members.into_iter().map(Blob::new).collect()),
        }
    }
}

#[inline]
fn get_tag(value: &AttributeValue) -> Result<Tag> {
    Ok(match value {
        AttributeValue::S(_) => Tag::S,
        AttributeValue::N(_) => Tag::N,
        AttributeValue::B(_) => Tag::B,
        AttributeValue::Bool(_) => Tag::Bool,
        AttributeValue::Null(true) => Tag::Null,
        AttributeValue::M(_) => Tag::M,
        AttributeValue::L(_) => Tag::L,
        AttributeValue::Ss(_) => Tag::Ss,
        AttributeValue::Ns(_) => Tag::Ns,
        AttributeValue::Bs(_) => Tag::Bs,
        _ => return Err(create_unknown_type_error()),
    })
}

#[cold]
fn create_unknown_type_error() -> Error {
    Error::new(ErrorKind::Type, "expected one of DynamoDB's ten types, found `Null(false)` or an unknown one")
}

/// Returns the string attribute `name`, or its tag if it has another type.
fn get_string_attribute<'a>(map: &'a Attributes, name: &str) -> Option<Result<&'a str, Tag>> {
    map.get(name).map(|value| match value {
        AttributeValue::S(text) => Ok(text.as_str()),
        other => Err(get_tag(other).unwrap_or(Tag::Null)),
    })
}

/// Converts an owned or borrowed `AttributeValue` to a `Token`. `$to_bytes` converts a `Blob` to a `Cow`.
macro_rules! to_token {
    ($value:expr, $to_bytes:expr) => {
        Ok(match $value {
            AttributeValue::S(text) => Token::S(text.into()),
            AttributeValue::N(text) => Token::N(text.parse()?),
            AttributeValue::B(blob) => Token::B($to_bytes(blob)),
            AttributeValue::Bool(flag) => Token::Bool(flag.to_owned()),
            AttributeValue::Null(true) => Token::Null,
            AttributeValue::M(map) => Token::M(map),
            AttributeValue::L(list) => {
                Token::Sequence(Sequence::List, Elements::Nodes(IntoIterator::into_iter(list)))
            }
            AttributeValue::Ss(set) => create_set_token(Scalar::S, set, |text| Ok(Member::S(text.into()))),
            AttributeValue::Ns(set) => create_set_token(Scalar::N, set, |text| text.parse().map(Member::N)),
            AttributeValue::Bs(set) => {
                create_set_token(Scalar::B, set, |blob| Ok(Member::B($to_bytes(blob))))
            }
            _ => return Err(create_unknown_type_error()),
        })
    };
}

impl<'de> Node<'de> for AttributeValue {
    type List = std::vec::IntoIter<AttributeValue>;
    type Name = String;
    type Map = Attributes;

    fn tag(&self) -> Result<Tag> {
        get_tag(self)
    }

    #[inline]
    fn into_token(self) -> Result<NodeToken<'de, Self>> {
        to_token!(self, |blob: Blob| Cow::Owned(blob.into_inner()))
    }

    fn get_string_attribute<'a>(map: &'a Attributes, name: &str) -> Option<Result<&'a str, Tag>> {
        get_string_attribute(map, name)
    }
}

impl<'de> Node<'de> for &'de AttributeValue {
    type List = std::slice::Iter<'de, AttributeValue>;
    type Name = &'de String;
    type Map = &'de Attributes;

    fn tag(&self) -> Result<Tag> {
        get_tag(self)
    }

    #[inline]
    fn into_token(self) -> Result<NodeToken<'de, Self>> {
        to_token!(self, |blob: &'de Blob| Cow::Borrowed(blob.as_ref()))
    }

    fn get_string_attribute<'a>(map: &'a &'de Attributes, name: &str) -> Option<Result<&'a str, Tag>> {
        get_string_attribute(map, name)
    }

    #[inline]
    fn as_borrowed_str(&self) -> Option<&'de str> {
        if let AttributeValue::S(text) = self { Some(text) } else { None }
    }
}

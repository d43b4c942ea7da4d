//! A [`Source`] that traverses a tree of values.

use std::borrow::Cow;

use crate::error::{Error, Result};
use crate::numeric::number::Number;
use crate::value::Value;
use crate::value::item::Item;
use crate::value::source::{Sequence, Source, Token, TokenOf};
use crate::value::tag::{Scalar, Tag};

/// An owned or borrowed value that [`from_value`](crate::from_value) accepts.
pub trait Node<'de>: Sized {
    /// An iterator over the elements of a list.
    type List: ExactSizeIterator<Item = Self>;
    /// The name of an attribute.
    type Name: Into<Cow<'de, str>>;
    /// The attributes of a map.
    type Map: IntoIterator<Item = (Self::Name, Self), IntoIter: ExactSizeIterator>;

    /// Returns the DynamoDB type of this value.
    fn tag(&self) -> Result<Tag>;

    /// Converts this value to a scalar token, or to a token that contains its children.
    fn into_token(self) -> Result<NodeToken<'de, Self>>;

    /// Returns the text of the attribute `name` of `map`, or its type in `Err` if it is not a string.
    fn get_string_attribute<'a>(map: &'a Self::Map, name: &str) -> Option<Result<&'a str, Tag>>;

    /// Returns the text if this is a string that can be borrowed for `'de`.
    fn as_borrowed_str(&self) -> Option<&'de str> {
        None
    }
}

/// The token of a node of type `N`.
pub type NodeToken<'de, N> = Token<'de, Elements<'de, N>, <N as Node<'de>>::Map>;

/// An iterator over the elements of a list or the members of a set.
pub enum Elements<'de, N: Node<'de>> {
    Nodes(N::List),
    Members(Box<dyn ExactSizeIterator<Item = Result<Member<'de>>> + 'de>),
}

/// A member of a set.
pub enum Member<'de> {
    S(Cow<'de, str>),
    N(Number),
    B(Cow<'de, [u8]>),
}

/// Returns the token of a set. `convert` must return members of the type `member_type`.
pub fn create_set_token<'de, N: Node<'de>, I: IntoIterator<IntoIter: ExactSizeIterator + 'de>>(
    member_type: Scalar,
    members: I,
    convert: impl FnMut(I::Item) -> Result<Member<'de>> + 'de,
) -> NodeToken<'de, N> {
    Token::Sequence(Sequence::Set(member_type), Elements::Members(Box::new(members.into_iter().map(convert))))
}

/// A [`Source`] over a tree of nodes of type `N`.
pub struct TreeSource<'de, N: Node<'de>> {
    next: NextValue<'de, N>,
}

enum NextValue<'de, N: Node<'de>> {
    Node(N),
    Map(N::Map),
    Member(Member<'de>),
    Consumed,
}

impl<'de, N: Node<'de>> TreeSource<'de, N> {
    pub fn from_value(value: N) -> Self {
        TreeSource { next: NextValue::Node(value) }
    }

    pub fn from_item(item: N::Map) -> Self {
        TreeSource { next: NextValue::Map(item) }
    }

    #[inline]
    fn take_next(&mut self) -> Result<NodeToken<'de, N>> {
        Ok(match std::mem::replace(&mut self.next, NextValue::Consumed) {
            NextValue::Node(node) => node.into_token()?,
            NextValue::Map(map) => Token::M(map),
            NextValue::Member(Member::S(text)) => Token::S(text),
            NextValue::Member(Member::N(number)) => Token::N(number),
            NextValue::Member(Member::B(bytes)) => Token::B(bytes),
            NextValue::Consumed => return Err(create_missing_value_error()),
        })
    }
}

#[cold]
fn create_missing_value_error() -> Error {
    serde::de::Error::custom("a `Deserialize` implementation requested a map value before its key")
}

impl<'de, N: Node<'de>> Source<'de> for TreeSource<'de, N> {
    type List = Elements<'de, N>;
    type Map = <N::Map as IntoIterator>::IntoIter;

    #[inline]
    fn next_token(&mut self) -> Result<TokenOf<'de, Self>> {
        Ok(match self.take_next()? {
            Token::S(text) => Token::S(text),
            Token::N(number) => Token::N(number),
            Token::B(bytes) => Token::B(bytes),
            Token::Bool(value) => Token::Bool(value),
            Token::Null => Token::Null,
            Token::Sequence(sequence, elements) => Token::Sequence(sequence, elements),
            Token::M(map) => Token::M(map.into_iter()),
        })
    }

    #[inline]
    fn peek(&mut self) -> Result<Tag> {
        match &self.next {
            NextValue::Node(node) => node.tag(),
            NextValue::Map(_) => Ok(Tag::M),
            NextValue::Member(Member::S(_)) => Ok(Tag::S),
            NextValue::Member(Member::N(_)) => Ok(Tag::N),
            NextValue::Member(Member::B(_)) => Ok(Tag::B),
            NextValue::Consumed => Err(create_missing_value_error()),
        }
    }

    fn skip(&mut self, _depth: usize) -> Result<()> {
        self.next = NextValue::Consumed;
        Ok(())
    }

    #[inline]
    fn next_element(&mut self, list: &mut Self::List) -> Result<bool> {
        let next = match list {
            Elements::Nodes(nodes) => nodes.next().map(NextValue::Node),
            Elements::Members(members) => members.next().transpose()?.map(NextValue::Member),
        };
        let Some(next) = next else { return Ok(false) };
        self.next = next;
        Ok(true)
    }

    #[inline]
    fn next_name(&mut self, map: &mut Self::Map) -> Result<Option<Cow<'de, str>>> {
        let Some((name, node)) = map.next() else { return Ok(None) };
        self.next = NextValue::Node(node);
        Ok(Some(name.into()))
    }

    fn peek_string_attribute(&mut self, name: &str, _depth: usize) -> Result<Option<Cow<'de, str>>> {
        let map = match self.take_next()? {
            Token::M(map) => map,
            other => return Err(Error::mismatch(Tag::M, other.tag())),
        };
        let found = N::get_string_attribute(&map, name).map(|found| match found {
            Ok(text) => Ok(Cow::Owned(text.to_owned())),
            Err(tag) => Err(Error::mismatch(Tag::S, tag).within(name)),
        });
        self.next = NextValue::Map(map);
        found.transpose()
    }

    fn count_remaining_elements(list: &Self::List) -> Option<usize> {
        Some(match list {
            Elements::Nodes(nodes) => nodes.len(),
            Elements::Members(members) => members.len(),
        })
    }

    fn count_remaining_entries(map: &Self::Map) -> Option<usize> {
        Some(map.len())
    }

    #[inline]
    fn try_read_string(&mut self) -> Option<&'de str> {
        if let NextValue::Node(node) = &self.next { node.as_borrowed_str() } else { None }
    }
}

fn find_string<'a>(item: &'a Item, name: &str) -> Option<Result<&'a str, Tag>> {
    item.get(name).map(|value| value.as_str().ok_or(value.tag()))
}

/// Converts a `Value` or a `&Value` to a token. `into` moves from the first and borrows from the second.
macro_rules! convert_to_token {
    ($value:expr) => {
        Ok(match $value {
            Value::S(text) => Token::S(text.into()),
            Value::N(number) => Token::N(number.to_owned()),
            Value::B(bytes) => Token::B(bytes.into()),
            Value::Bool(value) => Token::Bool(value.to_owned()),
            Value::Null => Token::Null,
            Value::M(map) => Token::M(map),
            Value::L(list) => Token::Sequence(Sequence::List, Elements::Nodes(IntoIterator::into_iter(list))),
            Value::Ss(set) => create_set_token(Scalar::S, set, |text| Ok(Member::S(text.into()))),
            Value::Ns(set) => create_set_token(Scalar::N, set, |number| Ok(Member::N(number.to_owned()))),
            Value::Bs(set) => create_set_token(Scalar::B, set, |bytes| Ok(Member::B(bytes.into()))),
        })
    };
}

impl<'de> Node<'de> for Value {
    type List = std::vec::IntoIter<Value>;
    type Name = String;
    type Map = Item;

    fn tag(&self) -> Result<Tag> {
        Ok(Value::tag(self))
    }

    #[inline]
    fn into_token(self) -> Result<NodeToken<'de, Self>> {
        convert_to_token!(self)
    }

    fn get_string_attribute<'a>(map: &'a Item, name: &str) -> Option<Result<&'a str, Tag>> {
        find_string(map, name)
    }
}

impl<'de> Node<'de> for &'de Value {
    type List = std::slice::Iter<'de, Value>;
    type Name = &'de String;
    type Map = &'de Item;

    fn tag(&self) -> Result<Tag> {
        Ok(Value::tag(self))
    }

    #[inline]
    fn into_token(self) -> Result<NodeToken<'de, Self>> {
        convert_to_token!(self)
    }

    fn get_string_attribute<'a>(map: &'a &'de Item, name: &str) -> Option<Result<&'a str, Tag>> {
        find_string(map, name)
    }

    #[inline]
    fn as_borrowed_str(&self) -> Option<&'de str> {
        self.as_str()
    }
}

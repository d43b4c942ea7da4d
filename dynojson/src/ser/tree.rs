//! A sink that builds a tree of values.

use std::hash::Hash;

use crate::error::Result;
use crate::numeric::literal::Numeric;
use crate::numeric::number::Number;
use crate::value::Value;
use crate::value::duplicates::find_first_duplicate;
use crate::value::item::Item;
use crate::value::limits::clamp_capacity_hint;
use crate::value::sink::Sink;
use crate::value::tag::Scalar;

/// A tree node type with a variant for each DynamoDB type, such as `Value` or the SDK's `AttributeValue`.
pub trait TreeNode: Sized {
    type Number: Eq + Hash;
    type Map;

    /// Converts `number`, and returns it with its billed size.
    fn make_number(number: impl Numeric) -> Result<(Self::Number, usize)>;
    fn make_map(capacity: usize) -> Self::Map;
    /// Inserts an entry. Returns `Err(name)` if `map` already contains `name`.
    fn insert_entry(map: &mut Self::Map, name: String, value: Self) -> Result<(), String>;
    fn from_content(content: NodeContent<Self>) -> Self;
}

/// The content of one value.
pub enum NodeContent<V: TreeNode> {
    S(String),
    N(V::Number),
    B(Vec<u8>),
    Bool(bool),
    Null,
    M(V::Map),
    L(Vec<V>),
    Ss(Vec<String>),
    Ns(Vec<V::Number>),
    Bs(Vec<Vec<u8>>),
}

/// A [`Sink`] that builds a tree of `V`.
pub struct TreeSink<V: TreeNode> {
    /// The open containers, innermost last.
    stack: Vec<Frame<V>>,
    root: Option<V>,
}

struct Frame<V: TreeNode> {
    container: NodeContent<V>,
    /// In a map, the name of the next value.
    name: String,
    /// In a map, the first duplicate name.
    duplicate_name: Option<String>,
}

impl<V: TreeNode> Default for TreeSink<V> {
    fn default() -> Self {
        TreeSink { stack: Vec::new(), root: None }
    }
}

impl<V: TreeNode> TreeSink<V> {
    /// Removes and returns the completed root value.
    pub fn finish(&mut self) -> Option<V> {
        self.root.take()
    }

    /// Adds a value to the innermost open container, or makes it the root if there is none.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add_value(&mut self, content: NodeContent<V>) {
        let value = V::from_content(content);
        match self.stack.last_mut() {
            Some(Frame { container: NodeContent::M(map), name, duplicate_name }) => {
                if let Err(name) = V::insert_entry(map, std::mem::take(name), value) {
                    duplicate_name.get_or_insert(name);
                }
            }
            Some(Frame { container: NodeContent::L(list), .. }) => list.push(value),
            _ => self.root = Some(value),
        }
    }

    fn get_innermost_container(&mut self) -> Option<&mut NodeContent<V>> {
        self.stack.last_mut().map(|frame| &mut frame.container)
    }

    /// Opens `container`. Returns the offset that `Sink` requires, which this sink does not use.
    fn push_container(&mut self, container: NodeContent<V>) -> usize {
        self.stack.push(Frame { container, name: String::new(), duplicate_name: None });
        0
    }

    fn pop_container(&mut self) {
        if let Some(frame) = self.stack.pop() {
            self.add_value(frame.container);
        }
    }
}

impl<V: TreeNode> Sink for TreeSink<V> {
    fn begin_item(&mut self) {
        self.stack.clear();
    }

    fn write_string<const MEMBER: bool>(&mut self, text: &str) {
        match self.get_innermost_container() {
            Some(NodeContent::Ss(members)) if MEMBER => members.push(text.to_owned()),
            _ => self.add_value(NodeContent::S(text.to_owned())),
        }
    }

    fn write_number<const MEMBER: bool>(&mut self, number: impl Numeric) -> Result<usize> {
        let (number, size) = V::make_number(number)?;
        match self.get_innermost_container() {
            Some(NodeContent::Ns(members)) if MEMBER => members.push(number),
            _ => self.add_value(NodeContent::N(number)),
        }
        Ok(size)
    }

    fn write_binary<const MEMBER: bool>(&mut self, bytes: &[u8]) {
        match self.get_innermost_container() {
            Some(NodeContent::Bs(members)) if MEMBER => members.push(bytes.to_vec()),
            _ => self.add_value(NodeContent::B(bytes.to_vec())),
        }
    }

    fn write_bool(&mut self, value: bool) {
        self.add_value(NodeContent::Bool(value));
    }

    fn write_null(&mut self) {
        self.add_value(NodeContent::Null);
    }

    fn open_list(&mut self, len: Option<usize>) {
        self.push_container(NodeContent::L(Vec::with_capacity(clamp_capacity_hint(len))));
    }

    fn close_list(&mut self) {
        self.pop_container();
    }

    fn open_set(&mut self, member_type: Scalar, len: Option<usize>) -> usize {
        self.push_container(match member_type {
            Scalar::S => NodeContent::Ss(Vec::with_capacity(clamp_capacity_hint(len))),
            Scalar::N => NodeContent::Ns(Vec::with_capacity(clamp_capacity_hint(len))),
            Scalar::B => NodeContent::Bs(Vec::with_capacity(clamp_capacity_hint(len))),
        })
    }

    fn find_duplicate_member(&mut self, _start: usize) -> Option<usize> {
        match self.get_innermost_container()? {
            NodeContent::Ss(members) => find_first_duplicate(members),
            NodeContent::Ns(members) => find_first_duplicate(members),
            NodeContent::Bs(members) => find_first_duplicate(members),
            _ => None,
        }
    }

    fn close_set(&mut self) {
        self.pop_container();
    }

    fn open_map<const ITEM: bool>(&mut self, len: Option<usize>) -> usize {
        self.push_container(NodeContent::M(V::make_map(clamp_capacity_hint(len))))
    }

    fn write_name(&mut self, name: &str) {
        if let Some(frame) = self.stack.last_mut() {
            frame.name = name.to_owned();
        }
    }

    fn find_duplicate_name(&mut self, _start: usize) -> Option<String> {
        self.stack.last_mut()?.duplicate_name.take()
    }

    fn close_map<const ITEM: bool>(&mut self) {
        self.pop_container();
    }
}

impl TreeNode for Value {
    type Number = Number;
    type Map = Item;

    #[inline]
    fn make_number(number: impl Numeric) -> Result<(Number, usize)> {
        number.to_number().map(|number| (number, number.size()))
    }

    fn make_map(capacity: usize) -> Item {
        Item::with_capacity(capacity)
    }

    #[inline]
    fn insert_entry(map: &mut Item, name: String, value: Value) -> Result<(), String> {
        map.insert_new(name, value)
    }

    #[inline]
    fn from_content(content: NodeContent<Value>) -> Value {
        match content {
            NodeContent::S(text) => Value::S(text),
            NodeContent::N(number) => Value::N(number),
            NodeContent::B(bytes) => Value::B(bytes),
            NodeContent::Bool(value) => Value::Bool(value),
            NodeContent::Null => Value::Null,
            NodeContent::M(map) => Value::M(map),
            NodeContent::L(list) => Value::L(list),
            NodeContent::Ss(members) => Value::Ss(members),
            NodeContent::Ns(members) => Value::Ns(members),
            NodeContent::Bs(members) => Value::Bs(members),
        }
    }
}

//! Looks up a value inside a map or a list, by name, index or JSON Pointer.

use std::fmt::Debug;
use std::ops::{Index, IndexMut};

use super::Value;
use super::tag::Tag;

/// The argument of [`Value::get`]: a string for an attribute of a map, or a `usize` for an element of a list.
///
/// This trait is sealed.
pub trait ValueIndex: sealed::Lookup {}

impl<T: sealed::Lookup + ?Sized> ValueIndex for T {}

mod sealed {
    use super::{Debug, Value};

    pub trait Lookup: Debug {
        fn find_in<'v>(&self, value: &'v Value) -> Option<&'v Value>;
        fn find_in_mut<'v>(&self, value: &'v mut Value) -> Option<&'v mut Value>;
    }

    impl Lookup for usize {
        fn find_in<'v>(&self, value: &'v Value) -> Option<&'v Value> {
            value.as_list()?.get(*self)
        }

        fn find_in_mut<'v>(&self, value: &'v mut Value) -> Option<&'v mut Value> {
            value.as_list_mut()?.get_mut(*self)
        }
    }

    impl Lookup for str {
        fn find_in<'v>(&self, value: &'v Value) -> Option<&'v Value> {
            value.as_map()?.get(self)
        }

        fn find_in_mut<'v>(&self, value: &'v mut Value) -> Option<&'v mut Value> {
            value.as_map_mut()?.get_mut(self)
        }
    }

    impl Lookup for String {
        fn find_in<'v>(&self, value: &'v Value) -> Option<&'v Value> {
            self.as_str().find_in(value)
        }

        fn find_in_mut<'v>(&self, value: &'v mut Value) -> Option<&'v mut Value> {
            self.as_str().find_in_mut(value)
        }
    }

    impl<T: Lookup + ?Sized> Lookup for &T {
        fn find_in<'v>(&self, value: &'v Value) -> Option<&'v Value> {
            T::find_in(self, value)
        }

        fn find_in_mut<'v>(&self, value: &'v mut Value) -> Option<&'v mut Value> {
            T::find_in_mut(self, value)
        }
    }
}

impl Value {
    /// Returns an attribute of a map by name, or an element of a list by index.
    ///
    /// Returns `None` if it is absent or this value has another type. The members of a set have no index.
    ///
    /// ```
    /// let value = dynojson::Value::from_plain_json(r#"{"sizes":[38,40]}"#)?;
    ///
    /// assert_eq!(value["sizes"][1].as_u64(), Some(40));
    /// assert_eq!(value["sizes"].get(2), None);
    /// assert_eq!(value.get("price"), None);
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    pub fn get(&self, index: impl ValueIndex) -> Option<&Value> {
        index.find_in(self)
    }

    /// Returns a mutable reference to the value that [`Value::get`] returns.
    pub fn get_mut(&mut self, index: impl ValueIndex) -> Option<&mut Value> {
        index.find_in_mut(self)
    }

    /// Returns the nested value at `pointer`, a JSON Pointer (RFC 6901) without type tags.
    ///
    /// ```
    /// let value = dynojson::Value::from_plain_json(r#"{"lines":[{"sku":"A1"}]}"#)?;
    ///
    /// assert_eq!(value.pointer("/lines/0/sku"), Some(&"A1".into()));
    /// assert_eq!(value.pointer("/lines/1"), None);
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    pub fn pointer(&self, pointer: &str) -> Option<&Value> {
        split_pointer(pointer)?.try_fold(self, |parent, segment| match parent {
            Value::L(list) => list.get(parse_list_index(&segment)?),
            _ => parent.get(segment),
        })
    }

    /// Returns a mutable reference to the value that [`Value::pointer`] returns.
    pub fn pointer_mut(&mut self, pointer: &str) -> Option<&mut Value> {
        split_pointer(pointer)?.try_fold(self, |parent, segment| match parent {
            Value::L(list) => list.get_mut(parse_list_index(&segment)?),
            _ => parent.get_mut(segment),
        })
    }
}

/// Returns the unescaped segments of `pointer`, or `None` if it is not empty and does not start with `/`.
fn split_pointer(pointer: &str) -> Option<impl Iterator<Item = String>> {
    if !pointer.is_empty() && !pointer.starts_with('/') {
        return None;
    }
    Some(pointer.split('/').skip(1).map(|segment| segment.replace("~1", "/").replace("~0", "~")))
}

/// Parses an index as RFC 6901 defines it, with no sign and no leading zero.
fn parse_list_index(segment: &str) -> Option<usize> {
    if segment != "0" && segment.starts_with(['+', '0']) {
        return None;
    }
    segment.parse().ok()
}

/// Panics if [`Value::get`] returns `None`. Unlike serde_json, it does not return null, because DynamoDB
/// distinguishes an absent attribute from `NULL`.
impl<I: ValueIndex> Index<I> for Value {
    type Output = Value;

    #[track_caller]
    fn index(&self, index: I) -> &Value {
        let Some(value) = self.get(&index) else { panic_on_absent_index(self.tag(), &index) };
        value
    }
}

/// Panics if [`Value::get_mut`] returns `None`. To add an attribute, use [`Value::as_map_mut`].
impl<I: ValueIndex> IndexMut<I> for Value {
    #[track_caller]
    fn index_mut(&mut self, index: I) -> &mut Value {
        let tag = self.tag();
        let Some(value) = self.get_mut(&index) else { panic_on_absent_index(tag, &index) };
        value
    }
}

#[cold]
#[track_caller]
fn panic_on_absent_index(tag: Tag, index: &dyn Debug) -> ! {
    panic!("index {index:?} is absent from a value of type {tag}")
}

//! A sink that discards its input, for computing only the size.

use crate::error::Result;
use crate::numeric::literal::Numeric;
use crate::value::sink::Sink;
use crate::value::tag::Scalar;

#[derive(Default)]
pub struct CountingSink {
    /// Whether two names or set members may be equal. This sink stores nothing, so the caller must check.
    pub may_have_duplicates: bool,
}

impl Sink for CountingSink {
    #[inline(always)]
    fn write_number<const MEMBER: bool>(&mut self, number: impl Numeric) -> Result<usize> {
        match number.to_inline_digits() {
            Some(digits) => Ok(digits.size()),
            None => number.format_normalized(|_, size| Ok(size)),
        }
    }

    fn find_duplicate_member(&mut self, _start: usize) -> Option<usize> {
        self.may_have_duplicates = true;
        None
    }

    fn find_duplicate_name(&mut self, _start: usize) -> Option<String> {
        self.may_have_duplicates = true;
        None
    }

    fn open_set(&mut self, _member_type: Scalar, _len: Option<usize>) -> usize {
        0
    }

    fn open_map<const ITEM: bool>(&mut self, _len: Option<usize>) -> usize {
        0
    }

    fn begin_item(&mut self) {}
    fn write_string<const MEMBER: bool>(&mut self, _text: &str) {}
    fn write_binary<const MEMBER: bool>(&mut self, _bytes: &[u8]) {}
    fn write_bool(&mut self, _value: bool) {}
    fn write_null(&mut self) {}
    fn open_list(&mut self, _len: Option<usize>) {}
    fn close_list(&mut self) {}
    fn close_set(&mut self) {}
    fn write_name(&mut self, _name: &str) {}
    fn close_map<const ITEM: bool>(&mut self) {}
}

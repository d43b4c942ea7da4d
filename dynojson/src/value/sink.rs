//! The output of the serializer.

use super::tag::Scalar;
use crate::error::Result;
use crate::numeric::literal::Numeric;

/// Receives the parts of one item, in order. The caller enforces DynamoDB's rules.
///
/// If `MEMBER` is true, a scalar is a member of the open set. If `ITEM` is true, a map is the item itself.
pub trait Sink {
    /// Starts an item, and discards any partial output of a failed one.
    fn begin_item(&mut self);

    fn write_string<const MEMBER: bool>(&mut self, text: &str);

    /// Returns the billed size of `number`, which is computed while formatting it.
    fn write_number<const MEMBER: bool>(&mut self, number: impl Numeric) -> Result<usize>;

    fn write_binary<const MEMBER: bool>(&mut self, bytes: &[u8]);

    fn write_bool(&mut self, value: bool);

    fn write_null(&mut self);

    fn open_list(&mut self, len: Option<usize>);

    fn close_list(&mut self);

    /// Returns the `start` argument for `find_duplicate_member`.
    fn open_set(&mut self, member_type: Scalar, len: Option<usize>) -> usize;

    /// Returns the index of a member of the open set that equals an earlier member.
    fn find_duplicate_member(&mut self, start: usize) -> Option<usize>;

    fn close_set(&mut self);

    /// Returns the `start` argument for `find_duplicate_name`.
    fn open_map<const ITEM: bool>(&mut self, len: Option<usize>) -> usize;

    /// Writes the name of the next value of the open map.
    fn write_name(&mut self, name: &str);

    /// Equivalent to `write_name`, for a `name` that is usually a compile-time constant.
    #[inline(always)]
    fn write_field_name(&mut self, name: &'static str) {
        self.write_name(name);
    }

    /// Returns a name that occurs more than once in the open map.
    fn find_duplicate_name(&mut self, start: usize) -> Option<String>;

    fn close_map<const ITEM: bool>(&mut self);
}

//! Reports the size of each attribute during serialization, for statistics over many items.

use serde::Serialize;
use smallvec::SmallVec;

use crate::error::Result;
use crate::numeric::literal::Numeric;
use crate::ser::count::CountingSink;
use crate::ser::encoder::Encoder;
use crate::value::limits::{BOOL_OR_NULL_BYTES, CONTAINER_BYTES, ELEMENT_BYTES, NO_LIMIT};
use crate::value::sink::Sink;
use crate::value::tag::Scalar;

/// Receives the attributes of an item from [`visit_sizes`].
pub trait SizeVisitor {
    /// Called at the start of the attribute `name`. The attributes nested in it, including those inside
    /// lists, are visited before the matching [`leave`](Self::leave).
    fn enter(&mut self, name: &str);

    /// Called at the end of the innermost open attribute. `value_bytes` is the size of its value,
    /// including nested values.
    fn leave(&mut self, value_bytes: usize);
}

/// Returns the same size as [`item_size`](crate::item_size), and passes each attribute to `visitor`.
///
/// It builds no intermediate tree, which suits totals over a whole table. For one item, see
/// [`measure`](crate::measure).
///
/// ```
/// struct NameCounter {
///     bytes: usize,
/// }
///
/// impl dynojson::SizeVisitor for NameCounter {
///     fn enter(&mut self, name: &str) {
///         self.bytes += name.len();
///     }
///     fn leave(&mut self, _value_bytes: usize) {}
/// }
///
/// let mut counter = NameCounter { bytes: 0 };
/// let item = dynojson::convert::Text::plain(r#"{"to":{"city":"Oslo"}}"#);
/// assert_eq!(dynojson::visit_sizes(&item, &mut counter)?, 14);
/// assert_eq!(counter.bytes, 6);
/// # Ok::<(), dynojson::Error>(())
/// ```
///
/// # Errors
///
/// Returns the same errors as [`item_size`](crate::item_size). `visitor` may then have received some of
/// the item's attributes.
pub fn visit_sizes<T: Serialize + ?Sized>(item: &T, visitor: &mut impl SizeVisitor) -> Result<usize> {
    let sink = SizeVisitorSink {
        visitor,
        count_sink: CountingSink::default(),
        total_bytes: 0,
        value_starts: SmallVec::new(),
    };
    let mut encoder = Encoder::new(sink, NO_LIMIT);
    encoder.encode_item(item)?;
    // The counting sink cannot distinguish a duplicate from a hash collision, but `item_size` can.
    if encoder.sink.count_sink.may_have_duplicates { crate::item_size(item) } else { Ok(encoder.size()) }
}

/// A sink has no access to the size that its `Encoder` computes, so this one keeps its own total.
struct SizeVisitorSink<'a, V> {
    visitor: &'a mut V,
    count_sink: CountingSink,
    /// A running total, of which only differences are reported.
    total_bytes: usize,
    /// One entry per open container. For a map, it is `total_bytes` at the start of its current value.
    value_starts: SmallVec<Option<usize>, 8>,
}

impl<V: SizeVisitor> SizeVisitorSink<'_, V> {
    #[inline(always)]
    fn finish_value(&mut self, bytes: usize) {
        self.total_bytes += bytes;
        if let Some(&Some(start)) = self.value_starts.last() {
            self.visitor.leave(self.total_bytes - start);
        }
        self.total_bytes += ELEMENT_BYTES;
    }

    #[inline(always)]
    fn add_scalar<const MEMBER: bool>(&mut self, bytes: usize) {
        if MEMBER { self.total_bytes += bytes } else { self.finish_value(bytes) }
    }

    #[inline(always)]
    fn close_container(&mut self) {
        self.value_starts.pop();
        self.finish_value(CONTAINER_BYTES);
    }
}

impl<V: SizeVisitor> Sink for SizeVisitorSink<'_, V> {
    fn begin_item(&mut self) {}

    fn write_string<const MEMBER: bool>(&mut self, text: &str) {
        self.add_scalar::<MEMBER>(text.len());
    }

    fn write_number<const MEMBER: bool>(&mut self, number: impl Numeric) -> Result<usize> {
        let bytes = self.count_sink.write_number::<MEMBER>(number)?;
        self.add_scalar::<MEMBER>(bytes);
        Ok(bytes)
    }

    fn write_binary<const MEMBER: bool>(&mut self, bytes: &[u8]) {
        self.add_scalar::<MEMBER>(bytes.len());
    }

    fn write_bool(&mut self, _flag: bool) {
        self.finish_value(BOOL_OR_NULL_BYTES);
    }

    fn write_null(&mut self) {
        self.finish_value(BOOL_OR_NULL_BYTES);
    }

    fn open_list(&mut self, _len: Option<usize>) {
        self.value_starts.push(None);
    }

    fn close_list(&mut self) {
        self.close_container();
    }

    fn open_set(&mut self, member_type: Scalar, len: Option<usize>) -> usize {
        self.count_sink.open_set(member_type, len)
    }

    fn find_duplicate_member(&mut self, start: usize) -> Option<usize> {
        self.count_sink.find_duplicate_member(start)
    }

    fn close_set(&mut self) {
        self.finish_value(0);
    }

    fn open_map<const ITEM: bool>(&mut self, len: Option<usize>) -> usize {
        self.value_starts.push(None);
        self.count_sink.open_map::<ITEM>(len)
    }

    #[inline(always)]
    fn write_name(&mut self, name: &str) {
        self.total_bytes += name.len();
        if let Some(start) = self.value_starts.last_mut() {
            *start = Some(self.total_bytes);
        }
        self.visitor.enter(name);
    }

    fn find_duplicate_name(&mut self, start: usize) -> Option<String> {
        self.count_sink.find_duplicate_name(start)
    }

    fn close_map<const ITEM: bool>(&mut self) {
        self.close_container();
    }
}

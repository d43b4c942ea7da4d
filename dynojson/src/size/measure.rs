//! The billed size of one item, by attribute.

use serde::Serialize;

use super::capacity::Capacity;
use super::cost::{Cost, Prices, Traffic};
use crate::error::Result;
use crate::error::path::Step;
use crate::ser::count::CountingSink;
use crate::ser::encoder::Encoder;
use crate::ser::tree::TreeSink;
use crate::value::Value;
use crate::value::limits::NO_LIMIT;
use crate::value::tag::Tag;

/// Returns the billed size of `item`, broken down by attribute.
///
/// ```
/// #[derive(serde::Serialize)]
/// struct Book {
///     title: &'static str,
///     pages: u32,
/// }
///
/// let measured = dynojson::measure(&Book { title: "Emma", pages: 474 })?;
/// assert_eq!((measured.bytes(), measured.name_bytes()), (17, 10));
/// assert_eq!(measured.to_string(), "\
/// attribute  type  name  value  total
/// title      S        5      4      9
/// pages      N        5      3      8
///
/// size   17 bytes, of which names take 10 (59%)
/// write  1 unit, 2 in a transaction; 1007 bytes left before the next
/// read   0.5 units, 1 if strongly consistent, 2 in a transaction; 4079 bytes left before the next
/// ");
/// # Ok::<(), dynojson::Error>(())
/// ```
///
/// # Errors
///
/// Returns the same errors as [`item_size`](crate::item_size). Exceeding the size limit is not an error.
pub fn measure<T: Serialize + ?Sized>(item: &T) -> Result<Measurement> {
    let mut encoder = Encoder::new(TreeSink::<Value>::default(), NO_LIMIT);
    encoder.encode_item(item)?;
    Ok(Measurement { attributes: measure_children(encoder.sink.finish().unwrap_or_default())? })
}

/// Measures the entries of a map or the elements of a list. Other types have no children.
fn measure_children(value: Value) -> Result<Vec<AttributeSize>> {
    match value {
        Value::M(map) => measure_each(map.into_iter().map(|(name, value)| (Step::Name(name), value))),
        Value::L(list) => {
            measure_each(list.into_iter().enumerate().map(|(index, value)| (Step::Index(index), value)))
        }
        _ => Ok(Vec::new()),
    }
}

fn measure_each(values: impl ExactSizeIterator<Item = (Step, Value)>) -> Result<Vec<AttributeSize>> {
    let mut sizes = Vec::with_capacity(values.len());
    for (step, value) in values {
        sizes.push(measure_attribute(step, value)?);
    }
    Ok(sizes)
}

fn measure_attribute(step: Step, value: Value) -> Result<AttributeSize> {
    let tag = value.tag();
    if !matches!(tag, Tag::M | Tag::L) {
        return Ok(AttributeSize {
            step,
            tag,
            value_bytes: compute_value_size(&value)?,
            contents: Vec::new(),
        });
    }
    // Serializing each container in full would traverse a value once per nesting level. Instead, the
    // children are summed, and the serializer supplies the overhead: that of a map or list equals the
    // size of a list of as many empty strings.
    let contents = measure_children(value)?;
    let content_bytes: usize = contents.iter().map(AttributeSize::bytes).sum();
    let overhead_bytes = compute_value_size(&vec![""; contents.len()])?;
    Ok(AttributeSize { step, tag, value_bytes: overhead_bytes + content_bytes, contents })
}

fn compute_value_size(value: &impl Serialize) -> Result<usize> {
    let mut encoder = Encoder::new(CountingSink::default(), NO_LIMIT);
    encoder.encode_value(value)?;
    Ok(encoder.size())
}

/// The billed size of an item, by attribute. It displays as a table. See [`measure`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Measurement {
    attributes: Vec<AttributeSize>,
}

impl Measurement {
    /// Returns the billed size of the item.
    pub fn bytes(&self) -> usize {
        self.attributes.iter().map(AttributeSize::bytes).sum()
    }

    /// Returns the total size of the attribute names at every depth, which is part of [`bytes`](Self::bytes).
    pub fn name_bytes(&self) -> usize {
        sum_name_bytes(&self.attributes)
    }

    /// Returns the top-level attributes, in serialization order.
    pub fn attributes(&self) -> &[AttributeSize] {
        &self.attributes
    }

    /// Returns the top-level attribute with the stored name `name`.
    pub fn get(&self, name: &str) -> Option<&AttributeSize> {
        find_attribute(&self.attributes, name)
    }

    /// Returns the read and write units of the item, and its headroom.
    pub fn capacity(&self) -> Capacity {
        Capacity::of(self.bytes())
    }

    /// Returns the monthly cost of `traffic`, assuming that every item has this size.
    pub fn monthly_cost(&self, traffic: &Traffic, prices: &Prices) -> Cost {
        self.capacity().monthly_cost(traffic, prices)
    }
}

/// The billed size of an attribute, or of an element of a list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AttributeSize {
    step: Step,
    tag: Tag,
    value_bytes: usize,
    contents: Vec<AttributeSize>,
}

impl AttributeSize {
    /// Returns the stored name, or the index of a list element.
    pub fn step(&self) -> &Step {
        &self.step
    }

    /// Returns the type of the value.
    pub fn tag(&self) -> Tag {
        self.tag
    }

    /// Returns the size of this attribute's name, or 0 for a list element.
    pub fn name_bytes(&self) -> usize {
        match &self.step {
            Step::Name(name) => name.len(),
            Step::Index(_) => 0,
        }
    }

    /// Returns the size of the value. For a map or list, that is 3 bytes, plus 1 byte per element, plus
    /// the size of the elements.
    pub fn value_bytes(&self) -> usize {
        self.value_bytes
    }

    /// Returns the combined size of the name and the value.
    pub fn bytes(&self) -> usize {
        self.name_bytes() + self.value_bytes
    }

    /// Returns the attributes of a map or the elements of a list. It is empty for other types.
    pub fn contents(&self) -> &[AttributeSize] {
        &self.contents
    }

    /// Returns the attribute of this map with the stored name `name`.
    pub fn get(&self, name: &str) -> Option<&AttributeSize> {
        find_attribute(&self.contents, name)
    }
}

fn sum_name_bytes(sizes: &[AttributeSize]) -> usize {
    sizes.iter().map(|size| size.name_bytes() + sum_name_bytes(&size.contents)).sum()
}

fn find_attribute<'a>(sizes: &'a [AttributeSize], requested_name: &str) -> Option<&'a AttributeSize> {
    sizes.iter().find(|size| matches!(&size.step, Step::Name(name) if name == requested_name))
}

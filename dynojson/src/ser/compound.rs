//! Serializers for lists, maps, structs, and enum variants with content.

use serde::ser::{self, Serialize};

use super::encoder::Encoder;
use super::key::with_name;
use super::restricted::serialize_to_string;
use super::top_level::should_omit_attribute;
use super::value_serializer::ValueSerializer;
use crate::error::{Error, ErrorKind, Result};
use crate::numeric::literal::NumberLiteral;
use crate::value::duplicates::FieldFilter;
use crate::value::limits::{CONTAINER_BYTES, DEPTH, ELEMENT_BYTES, NAME_BYTES};
use crate::value::sink::Sink;

/// The state shared by every open list or map. If `ITEM` is true, the map is the item itself.
struct Container<'a, K, const ITEM: bool> {
    encoder: &'a mut Encoder<K>,
    /// The depth of the elements.
    depth: usize,
    /// True while an element is being written. It remains true if that fails or panics.
    is_element_incomplete: bool,
}

impl<'a, K: Sink, const ITEM: bool> Container<'a, K, ITEM> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn open(serializer: ValueSerializer<'a, K, ITEM>) -> Result<Self> {
        if !ITEM {
            if serializer.depth > DEPTH {
                return Err(Error::too_deep());
            }
            serializer.encoder.add_size_checked(CONTAINER_BYTES)?;
        }
        Ok(Container {
            encoder: serializer.encoder,
            depth: serializer.depth + 1,
            is_element_incomplete: false,
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn check_element_complete(&self) -> Result<()> {
        if self.is_element_incomplete { Err(create_invalid_state_error()) } else { Ok(()) }
    }

    /// Starts an element.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn begin_element(&mut self) -> Result<()> {
        self.check_element_complete()?;
        self.is_element_incomplete = true;
        self.encoder.add_size_deferred(if ITEM { 0 } else { ELEMENT_BYTES });
        Ok(())
    }

    /// Validates the length of `name` and adds it to the item's size.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add_name_size(&mut self, name: &str) -> Result<()> {
        if !(1..=NAME_BYTES).contains(&name.len()) {
            return Err(create_name_length_error(name));
        }
        self.encoder.add_size_deferred(name.len());
        Ok(())
    }

    /// Writes the value that completes the current element.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        value.serialize(ValueSerializer::<K, false> { encoder: self.encoder, depth: self.depth })?;
        self.is_element_incomplete = false;
        Ok(())
    }

    /// Closes the map that the sink opened at `sink_offset`. The exact duplicate check runs only if
    /// `may_have_duplicates`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn close_map(self, sink_offset: usize, may_have_duplicates: bool) -> Result<&'a mut Encoder<K>> {
        self.check_element_complete()?;
        if may_have_duplicates && let Some(name) = self.encoder.sink.find_duplicate_name(sink_offset) {
            return Err(Error::duplicate_name(&name));
        }
        self.encoder.sink.close_map::<ITEM>();
        Ok(self.encoder)
    }
}

#[cold]
pub(super) fn create_invalid_state_error() -> Error {
    let message = "a `Serialize` implementation continued after an error, or left a map entry incomplete";
    Error::new(ErrorKind::Custom, message)
}

#[cold]
fn create_name_length_error(name: &str) -> Error {
    let message = format_args!("attribute name length must be 1 to {NAME_BYTES} bytes, found {}", name.len());
    Error::new(ErrorKind::Name, message).within(name)
}

pub struct ListSerializer<'a, K> {
    container: Container<'a, K, false>,
    index: usize,
}

impl<'a, K: Sink> ListSerializer<'a, K> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn open(serializer: ValueSerializer<'a, K, false>, len: Option<usize>) -> Result<Self> {
        let container = Container::open(serializer)?;
        container.encoder.sink.open_list(len);
        Ok(ListSerializer { container, index: 0 })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.container.begin_element()?;
        let index = self.index;
        self.index += 1;
        self.container.write_value(value).map_err(|error| error.within_index(index))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn close(self) -> Result<&'a mut Encoder<K>> {
        self.container.check_element_complete()?;
        self.container.encoder.sink.close_list();
        Ok(self.container.encoder)
    }
}

macro_rules! impl_list_traits {
    ($($trait:ident::$method:ident),*) => {$(
        impl<K: Sink> ser::$trait for ListSerializer<'_, K> {
            type Ok = ();
            type Error = Error;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
                self.write_element(value)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn end(self) -> Result<()> {
                self.close().map(drop)
            }
        }
    )*};
}

impl_list_traits!(
    SerializeSeq::serialize_element,
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field
);

pub struct MapSerializer<'a, K, const ITEM: bool> {
    container: Container<'a, K, ITEM>,
    sink_offset: usize,
    first_fingerprint: usize,
    pub(super) may_have_duplicates: bool,
    /// The key from `serialize_key`, stored until `serialize_value` needs it for the name and error path.
    pending_key: Option<String>,
}

impl<'a, K: Sink, const ITEM: bool> MapSerializer<'a, K, ITEM> {
    #[inline]
    pub(super) fn open(serializer: ValueSerializer<'a, K, ITEM>, len: Option<usize>) -> Result<Self> {
        let container = Container::open(serializer)?;
        let sink_offset = container.encoder.sink.open_map::<ITEM>(len);
        let first_fingerprint = container.encoder.fingerprints.next_index();
        Ok(MapSerializer {
            container,
            sink_offset,
            first_fingerprint,
            may_have_duplicates: true,
            pending_key: None,
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_name(&mut self, name: &str) -> Result<()> {
        self.container.add_name_size(name)?;
        if self.may_have_duplicates {
            self.container.encoder.fingerprints.add(name.as_bytes());
        }
        self.container.encoder.sink.write_name(name);
        Ok(())
    }

    #[inline]
    fn write_entry<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result<()> {
        self.write_name(name)?;
        self.container.write_value(value).map_err(|error| error.within(name))
    }
}

impl<K: Sink, const ITEM: bool> ser::SerializeMap for MapSerializer<'_, K, ITEM> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        self.container.begin_element()?;
        self.pending_key = Some(with_name(key, |name| Ok(name.to_owned()))?);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.container.is_element_incomplete = true;
        let name = self.pending_key.take().ok_or_else(create_invalid_state_error)?;
        self.write_entry(&name, value)
    }

    #[inline]
    fn serialize_entry<N: Serialize + ?Sized, T: Serialize + ?Sized>(
        &mut self,
        key: &N,
        value: &T,
    ) -> Result<()> {
        if should_omit_attribute::<T, ITEM>(self.container.encoder.size()) {
            return Ok(());
        }
        self.container.begin_element()?;
        with_name(key, |name| self.write_entry(name, value))
    }

    #[inline]
    fn end(self) -> Result<()> {
        let may_have_duplicates = self.container.encoder.fingerprints.close(self.first_fingerprint);
        self.container.close_map(self.sink_offset, may_have_duplicates).map(drop)
    }
}

pub struct StructSerializer<'a, K, const ITEM: bool> {
    container: Container<'a, K, ITEM>,
    sink_offset: usize,
    filter: FieldFilter,
    /// The number of fields so far, if this struct is a serde_json `arbitrary_precision` number.
    number_field_count: Option<usize>,
}

impl<'a, K: Sink, const ITEM: bool> StructSerializer<'a, K, ITEM> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn open(serializer: ValueSerializer<'a, K, ITEM>, len: usize) -> Result<Self> {
        let container = Container::open(serializer)?;
        let sink_offset = container.encoder.sink.open_map::<ITEM>(Some(len));
        Ok(StructSerializer { container, sink_offset, filter: FieldFilter::new(), number_field_count: None })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn open_json_number(serializer: ValueSerializer<'a, K, false>) -> Self {
        let container =
            Container { encoder: serializer.encoder, depth: serializer.depth, is_element_incomplete: true };
        StructSerializer {
            container,
            sink_offset: 0,
            filter: FieldFilter::new(),
            number_field_count: Some(0),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_name(&mut self, name: &'static str) -> Result<()> {
        self.container.begin_element()?;
        self.container.add_name_size(name)?;
        self.filter.add(name);
        self.container.encoder.sink.write_field_name(name);
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn write_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<()> {
        if should_omit_attribute::<T, ITEM>(self.container.encoder.size()) {
            return Ok(());
        }
        if let Some(field_count) = &mut self.number_field_count {
            *field_count += 1;
            self.container.is_element_incomplete = true;
            let serializer =
                ValueSerializer::<K, false> { encoder: self.container.encoder, depth: self.container.depth };
            serializer.write_number(NumberLiteral(&serialize_to_string(value)?))?;
            self.container.is_element_incomplete = *field_count > 1;
            return Ok(());
        }
        self.write_name(name)?;
        self.container.write_value(value).map_err(|error| error.within(name))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn close(self) -> Result<&'a mut Encoder<K>> {
        match self.number_field_count {
            Some(_) => self.container.check_element_complete().map(|()| self.container.encoder),
            None => self.container.close_map(self.sink_offset, self.filter.may_have_duplicates()),
        }
    }
}

impl<K: Sink, const ITEM: bool> ser::SerializeStruct for StructSerializer<'_, K, ITEM> {
    type Ok = ();
    type Error = Error;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<()> {
        self.write_field(name, value)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn end(self) -> Result<()> {
        self.close().map(drop)
    }
}

/// An externally tagged variant: a map with one entry, from the variant's name to the container `C`.
pub struct VariantSerializer<C, const ITEM: bool> {
    name: &'static str,
    content: C,
}

impl<C, const ITEM: bool> VariantSerializer<C, ITEM> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn open<'a, K: Sink>(
        serializer: ValueSerializer<'a, K, ITEM>,
        name: &'static str,
        open_content: impl FnOnce(ValueSerializer<'a, K, false>) -> Result<C>,
    ) -> Result<Self> {
        let mut outer = StructSerializer::open(serializer, 1)?;
        outer.write_name(name)?;
        let Container { encoder, depth, .. } = outer.container;
        let content = open_content(ValueSerializer { encoder, depth }).map_err(|error| error.within(name))?;
        Ok(VariantSerializer { name, content })
    }
}

impl<K: Sink, const ITEM: bool> ser::SerializeTupleVariant
    for VariantSerializer<ListSerializer<'_, K>, ITEM>
{
    type Ok = ();
    type Error = Error;

    #[inline]
    fn serialize_field<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.content.write_element(value).map_err(|error| error.within(self.name))
    }

    #[inline]
    fn end(self) -> Result<()> {
        self.content.close().map_err(|error| error.within(self.name))?.sink.close_map::<ITEM>();
        Ok(())
    }
}

impl<K: Sink, const ITEM: bool> ser::SerializeStructVariant
    for VariantSerializer<StructSerializer<'_, K, false>, ITEM>
{
    type Ok = ();
    type Error = Error;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<()> {
        let variant = self.name;
        self.content.write_field(name, value).map_err(|error| error.within(variant))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn end(self) -> Result<()> {
        self.content.close().map_err(|error| error.within(self.name))?.sink.close_map::<ITEM>();
        Ok(())
    }
}

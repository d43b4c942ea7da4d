//! Writes a value's entries into an enclosing map, for a flattened field or an internally tagged variant.

use serde::ser::{self, Impossible, Serialize, SerializeMap, SerializeStruct, Serializer};

use crate::error::{Error, ErrorKind};
use crate::ser::key::with_name;
use crate::ser::to_value;
use crate::value::Value;
use crate::value::item::Item;

/// Writes the entries of `value`, a `flatten` or `rest` field, to `map`.
///
/// Returns an error for an entry in `reserved_names`, because it would be read into another field.
#[inline]
pub fn flatten_into<M: SerializeMap, T: Serialize + ?Sized>(
    map: &mut M,
    value: &T,
    reserved_names: &'static [&'static str],
) -> Result<(), M::Error> {
    value.serialize(FlatMapSerializer { target: ParentMap { map, reserved_names } })
}

/// Writes a map with the entry `tag: variant`, followed by the entries of `content`.
#[inline]
pub fn write_tagged<S: Serializer, T: Serialize + ?Sized>(
    serializer: S,
    tag: &'static str,
    variant: &'static str,
    content: &T,
) -> Result<S::Ok, S::Error> {
    content.serialize(FlatMapSerializer { target: TaggedMap { serializer, tag, variant } })
}

/// The destination of the entries that a [`FlatMapSerializer`] writes.
pub(super) trait FlattenTarget: Sized {
    type Ok;
    type Error: ser::Error;
    type Map: SerializeMap<Ok = Self::Ok, Error = Self::Error>;
    type Struct: SerializeStruct<Ok = Self::Ok, Error = Self::Error>;

    fn begin_map(self) -> Result<Self::Map, Self::Error>;
    fn begin_struct(self, name: &'static str, len: usize) -> Result<Self::Struct, Self::Error>;
    fn write_none(self) -> Result<Self::Ok, Self::Error>;
}

/// The map of the struct that contains a flattened field.
struct ParentMap<'a, M> {
    map: &'a mut M,
    reserved_names: &'static [&'static str],
}

impl<M: SerializeMap> ParentMap<'_, M> {
    #[inline]
    fn check_name<K: Serialize + ?Sized>(&self, key: &K) -> Result<(), M::Error> {
        let check = |name: &str| {
            if !self.reserved_names.contains(&name) {
                return Ok(());
            }
            let message =
                "a `flatten` or `rest` field contains this attribute name, which another field uses";
            Err(Error::new(ErrorKind::Duplicate, message).within(name))
        };
        with_name(key, check).map_err(Error::into_ser)
    }
}

impl<M: SerializeMap> FlattenTarget for ParentMap<'_, M> {
    type Ok = ();
    type Error = M::Error;
    type Map = Self;
    type Struct = Self;

    fn begin_map(self) -> Result<Self, M::Error> {
        Ok(self)
    }

    fn begin_struct(self, _name: &'static str, _len: usize) -> Result<Self, M::Error> {
        Ok(self)
    }

    fn write_none(self) -> Result<(), M::Error> {
        Ok(())
    }
}

impl<M: SerializeMap> SerializeMap for ParentMap<'_, M> {
    type Ok = ();
    type Error = M::Error;

    fn serialize_key<K: Serialize + ?Sized>(&mut self, key: &K) -> Result<(), M::Error> {
        self.check_name(key)?;
        self.map.serialize_key(key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), M::Error> {
        self.map.serialize_value(value)
    }

    #[inline]
    fn serialize_entry<K: Serialize + ?Sized, T: Serialize + ?Sized>(
        &mut self,
        key: &K,
        value: &T,
    ) -> Result<(), M::Error> {
        self.check_name(key)?;
        self.map.serialize_entry(key, value)
    }

    fn end(self) -> Result<(), M::Error> {
        Ok(())
    }
}

impl<M: SerializeMap> SerializeStruct for ParentMap<'_, M> {
    type Ok = ();
    type Error = M::Error;

    #[inline]
    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        name: &'static str,
        value: &T,
    ) -> Result<(), M::Error> {
        self.serialize_entry(name, value)
    }

    fn end(self) -> Result<(), M::Error> {
        Ok(())
    }
}

/// A new map whose first entry is the tag.
struct TaggedMap<S> {
    serializer: S,
    tag: &'static str,
    variant: &'static str,
}

impl<S: Serializer> FlattenTarget for TaggedMap<S> {
    type Ok = S::Ok;
    type Error = S::Error;
    type Map = S::SerializeMap;
    type Struct = S::SerializeStruct;

    fn begin_map(self) -> Result<S::SerializeMap, S::Error> {
        let mut map = self.serializer.serialize_map(None)?;
        map.serialize_entry(self.tag, self.variant)?;
        Ok(map)
    }

    #[inline(always)]
    fn begin_struct(self, name: &'static str, len: usize) -> Result<S::SerializeStruct, S::Error> {
        let mut record = self.serializer.serialize_struct(name, len.saturating_add(1))?;
        record.serialize_field(self.tag, self.variant)?;
        Ok(record)
    }

    // The tag alone would read back as `Some`.
    fn write_none(self) -> Result<S::Ok, S::Error> {
        Err(create_type_error("`None`"))
    }
}

/// Serializes a struct, map or enum as entries of `target`, and rejects any other type.
pub(super) struct FlatMapSerializer<Target> {
    pub(super) target: Target,
}

fn create_type_error<E: ser::Error>(found: &str) -> E {
    Error::mismatch("a struct or map to flatten or to tag", found).into_ser()
}

/// Implements each listed `Serializer` method as a type error that describes the value as `$found`.
macro_rules! reject_types {
    ($($($method:ident($($argument:ty),*))* -> $output:ident: $found:literal;)*) => {$($(
        fn $method(self, $(_: $argument),*) -> Result<Self::$output, Target::Error> {
            Err(create_type_error($found))
        }
    )*)*};
}

type Name = &'static str;

impl<Target: FlattenTarget> Serializer for FlatMapSerializer<Target> {
    type Ok = Target::Ok;
    type Error = Target::Error;
    type SerializeSeq = Impossible<Target::Ok, Target::Error>;
    type SerializeTuple = Self::SerializeSeq;
    type SerializeTupleStruct = Self::SerializeSeq;
    type SerializeTupleVariant = VariantBuffer<Target, Vec<Value>>;
    type SerializeMap = Target::Map;
    type SerializeStruct = Target::Struct;
    type SerializeStructVariant = VariantBuffer<Target, Vec<(Name, Value)>>;

    reject_types! {
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_f32(f32)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_f64(f64) -> Ok: "a number";
        serialize_bool(bool) -> Ok: "a boolean";
        serialize_char(char) serialize_str(&str) -> Ok: "a string";
        serialize_bytes(&[u8]) -> Ok: "bytes";
        serialize_seq(Option<usize>) serialize_tuple(usize) serialize_tuple_struct(Name, usize) -> SerializeSeq: "a sequence";
    }

    fn serialize_none(self) -> Result<Target::Ok, Target::Error> {
        self.target.write_none()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Target::Ok, Target::Error> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<Target::Ok, Target::Error> {
        self.target.begin_map()?.end()
    }

    fn serialize_unit_struct(self, _name: Name) -> Result<Target::Ok, Target::Error> {
        self.serialize_unit()
    }

    fn serialize_unit_variant(
        self,
        name: Name,
        index: u32,
        variant: Name,
    ) -> Result<Target::Ok, Target::Error> {
        self.serialize_newtype_variant(name, index, variant, &())
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _name: Name,
        value: &T,
    ) -> Result<Target::Ok, Target::Error> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Result<Target::Ok, Target::Error> {
        let mut map = self.target.begin_map()?;
        map.serialize_entry(variant, value)?;
        map.end()
    }

    fn serialize_tuple_variant(
        self,
        _: Name,
        _: u32,
        variant: Name,
        _: usize,
    ) -> Result<Self::SerializeTupleVariant, Target::Error> {
        Ok(VariantBuffer { serializer: self, variant, fields: Vec::new() })
    }

    fn serialize_struct_variant(
        self,
        _: Name,
        _: u32,
        variant: Name,
        _: usize,
    ) -> Result<Self::SerializeStructVariant, Target::Error> {
        Ok(VariantBuffer { serializer: self, variant, fields: Vec::new() })
    }

    fn serialize_map(self, _len: Option<usize>) -> Result<Target::Map, Target::Error> {
        self.target.begin_map()
    }

    #[inline(always)]
    fn serialize_struct(self, name: Name, len: usize) -> Result<Target::Struct, Target::Error> {
        self.target.begin_struct(name, len)
    }
}

/// Buffers the fields of a variant from serde's own derive, because `SerializeMap` requires a complete value.
pub(super) struct VariantBuffer<Target, F> {
    serializer: FlatMapSerializer<Target>,
    variant: Name,
    fields: F,
}

impl<Target: FlattenTarget> ser::SerializeTupleVariant for VariantBuffer<Target, Vec<Value>> {
    type Ok = Target::Ok;
    type Error = Target::Error;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Target::Error> {
        let add_error_path = |error: Error| {
            error.within_index(self.fields.len()).within(self.variant).into_ser::<Target::Error>()
        };
        let value = to_value(value).map_err(add_error_path)?;
        self.fields.push(value);
        Ok(())
    }

    fn end(self) -> Result<Target::Ok, Target::Error> {
        self.serializer.serialize_newtype_variant("", 0, self.variant, &self.fields)
    }
}

impl<Target: FlattenTarget> ser::SerializeStructVariant for VariantBuffer<Target, Vec<(Name, Value)>> {
    type Ok = Target::Ok;
    type Error = Target::Error;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: Name, value: &T) -> Result<(), Target::Error> {
        let add_error_path =
            |error: Error| error.within(name).within(self.variant).into_ser::<Target::Error>();
        self.fields.push((name, to_value(value).map_err(add_error_path)?));
        Ok(())
    }

    fn end(self) -> Result<Target::Ok, Target::Error> {
        let mut item = Item::new();
        for (name, value) in self.fields {
            let create_duplicate_error =
                |name: String| Error::duplicate_name(&name).within(self.variant).into_ser::<Target::Error>();
            item.insert_new(name.to_owned(), value).map_err(create_duplicate_error)?;
        }
        self.serializer.serialize_newtype_variant("", 0, self.variant, &item)
    }
}

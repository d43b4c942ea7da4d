//! Serializes sets, which must be non-empty and have distinct members of one type.

use serde::ser::{Impossible, Serialize, SerializeSeq, Serializer};

use super::compound::create_invalid_state_error;
use super::encoder::Encoder;
use super::restricted::{RestrictedSerializer, ValueHandler};
use super::value_serializer::ValueSerializer;
use crate::error::{Error, ErrorKind, Result};
use crate::interop::collection_types::has_distinct_members;
use crate::numeric::literal::{NumberLiteral, Numeric, PreformattedNumber};
use crate::value::duplicates::{compute_block_fingerprint, compute_fingerprint};
use crate::value::sink::Sink;
use crate::value::tag::Scalar;

/// Writes `collection` as a set of `member_type`. If that is `None`, the first member determines the type.
#[inline]
pub fn write_set<K: Sink, T: Serialize + ?Sized>(
    serializer: ValueSerializer<'_, K, false>,
    member_type: Option<Scalar>,
    collection: &T,
) -> Result<()> {
    let may_have_duplicates = !has_distinct_members::<T>();
    collection.serialize(RestrictedSerializer(CollectionHandler {
        serializer,
        member_type,
        may_have_duplicates,
    }))
}

#[cold]
fn create_set_type_error(expected: impl std::fmt::Display, found: impl std::fmt::Display) -> Error {
    Error::mismatch(expected, found).with_kind(ErrorKind::Set)
}

struct CollectionHandler<'a, K> {
    serializer: ValueSerializer<'a, K, false>,
    member_type: Option<Scalar>,
    may_have_duplicates: bool,
}

impl<'a, K: Sink> ValueHandler for CollectionHandler<'a, K> {
    type Ok = ();
    type Sequence = SetSerializer<'a, K>;
    type Map = Impossible<Self::Ok, Error>;

    fn create_type_error(self, found: &'static str) -> Error {
        create_set_type_error("a collection to store as a set", found)
    }

    fn handle_null(self) -> Result<()> {
        self.serializer.serialize_none()
    }

    #[inline]
    fn handle_sequence(self, len: Option<usize>) -> Result<SetSerializer<'a, K>> {
        let encoder = self.serializer.encoder;
        encoder.fingerprints.reserve(len.filter(|_| self.may_have_duplicates));
        let first_fingerprint = encoder.fingerprints.next_index();
        Ok(SetSerializer {
            encoder,
            member_type: self.member_type,
            len,
            member_count: 0,
            sink_offset: 0,
            first_fingerprint,
            may_have_duplicates: self.may_have_duplicates,
            has_empty_member: false,
            is_member_incomplete: false,
        })
    }
}

pub struct SetSerializer<'a, K> {
    encoder: &'a mut Encoder<K>,
    member_type: Option<Scalar>,
    len: Option<usize>,
    member_count: usize,
    sink_offset: usize,
    first_fingerprint: usize,
    may_have_duplicates: bool,
    has_empty_member: bool,
    is_member_incomplete: bool,
}

impl<K: Sink> SetSerializer<'_, K> {
    /// Checks a member's type, records its fingerprint and adds its size. Equal members must have
    /// equal fingerprints.
    ///
    /// The first member opens the set in the sink, because the set's type may be unknown until then.
    #[inline(always)]
    fn register_member(
        &mut self,
        scalar: Scalar,
        size: usize,
        fingerprint: impl FnOnce() -> u64,
    ) -> Result<()> {
        let member_type = *self.member_type.get_or_insert(scalar);
        if member_type != scalar {
            return Err(create_set_type_error(
                format_args!("{} in this {}", member_type.tag(), member_type.set_tag()),
                scalar.tag(),
            ));
        }
        if self.member_count == 0 {
            self.sink_offset = self.encoder.sink.open_set(scalar, self.len);
        }
        // An empty member has size 0, so the size limit would not terminate an infinite sequence of them.
        if size == 0 && std::mem::replace(&mut self.has_empty_member, true) {
            return Err(create_duplicate_error());
        }
        if self.may_have_duplicates {
            self.encoder.fingerprints.push(fingerprint());
        }
        self.encoder.add_size_checked(size)
    }
}

#[cold]
fn create_duplicate_error() -> Error {
    Error::new(ErrorKind::Set, "duplicate set member; remove the duplicates, or store a list")
}

impl<K: Sink> SerializeSeq for SetSerializer<'_, K> {
    type Ok = ();
    type Error = Error;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, member: &T) -> Result<()> {
        if std::mem::replace(&mut self.is_member_incomplete, true) {
            return Err(create_invalid_state_error());
        }
        member
            .serialize(RestrictedSerializer(MemberHandler { set: self }))
            .map_err(|error| error.within_index(self.member_count))?;
        self.member_count += 1;
        self.is_member_incomplete = false;
        Ok(())
    }

    #[inline]
    fn end(self) -> Result<()> {
        if self.is_member_incomplete {
            return Err(create_invalid_state_error());
        }
        if self.member_count == 0 {
            let message = "DynamoDB does not allow an empty set; omit the attribute, or store a list";
            return Err(Error::new(ErrorKind::Set, message));
        }
        if self.encoder.fingerprints.close(self.first_fingerprint)
            && let Some(index) = self.encoder.sink.find_duplicate_member(self.sink_offset)
        {
            return Err(create_duplicate_error().within_index(index));
        }
        self.encoder.sink.close_set();
        Ok(())
    }
}

struct MemberHandler<'s, 'a, K> {
    set: &'s mut SetSerializer<'a, K>,
}

impl<'s, 'a, K: Sink> ValueHandler for MemberHandler<'s, 'a, K> {
    type Ok = ();
    type Sequence = BinaryMemberSerializer<'s, 'a, K>;
    type Map = Impossible<Self::Ok, Error>;

    fn create_type_error(self, found: &'static str) -> Error {
        create_set_type_error("a string, number or binary in a set", found)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn handle_string(self, text: &str) -> Result<()> {
        self.set.register_member(Scalar::S, text.len(), || compute_fingerprint(text.as_bytes()))?;
        self.set.encoder.sink.write_string::<true>(text);
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn handle_number(self, number: impl Numeric) -> Result<()> {
        if let Some(digits) = number.to_inline_digits() {
            self.set.register_member(Scalar::N, digits.size(), || {
                compute_block_fingerprint(&digits.to_padded_bytes())
            })?;
            return self
                .set
                .encoder
                .sink
                .write_number::<true>(PreformattedNumber { number, digits })
                .map(drop);
        }
        number.format_normalized(|normalized, size| {
            self.set.register_member(Scalar::N, size, || {
                // Padded like inline digits, so that equal numbers of different Rust types have equal
                // fingerprints.
                let mut padded = [0; 16];
                let Some(digits) = padded.get_mut(..normalized.len()) else {
                    return compute_fingerprint(normalized.as_bytes());
                };
                digits.copy_from_slice(normalized.as_bytes());
                compute_block_fingerprint(&padded)
            })?;
            self.set.encoder.sink.write_number::<true>(NumberLiteral(normalized)).map(drop)
        })
    }

    fn handle_bytes(self, bytes: &[u8]) -> Result<()> {
        self.set.register_member(Scalar::B, bytes.len(), || compute_fingerprint(bytes))?;
        self.set.encoder.sink.write_binary::<true>(bytes);
        Ok(())
    }

    fn handle_sequence(self, _len: Option<usize>) -> Result<Self::Sequence> {
        Ok(BinaryMemberSerializer { member: self, bytes: Vec::new(), element_count: 0 })
    }
}

/// Collects a binary member such as a `Vec<u8>`, which serde serializes one byte at a time.
struct BinaryMemberSerializer<'s, 'a, K> {
    member: MemberHandler<'s, 'a, K>,
    bytes: Vec<u8>,
    /// The number of `serialize_element` calls. It exceeds `bytes.len()` if one of them failed.
    element_count: usize,
}

impl<K: Sink> SerializeSeq for BinaryMemberSerializer<'_, '_, K> {
    type Ok = ();
    type Error = Error;

    #[inline]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, byte: &T) -> Result<()> {
        self.element_count += 1;
        self.member.set.encoder.check_remaining_bytes(self.element_count)?;
        self.bytes.push(byte.serialize(RestrictedSerializer(ByteHandler))?);
        Ok(())
    }

    fn end(self) -> Result<()> {
        if self.element_count > self.bytes.len() {
            return Err(create_invalid_state_error());
        }
        self.member.handle_bytes(&self.bytes)
    }
}

struct ByteHandler;

impl ValueHandler for ByteHandler {
    type Ok = u8;
    type Sequence = Impossible<u8, Error>;
    type Map = Impossible<Self::Ok, Error>;

    fn create_type_error(self, _found: &'static str) -> Error {
        create_set_type_error("a string, number or binary in a set", "a sequence whose elements are not `u8`")
    }

    #[inline]
    fn handle_byte(self, byte: u8) -> Result<u8> {
        Ok(byte)
    }
}

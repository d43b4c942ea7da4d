//! The items that the output of `#[derive(Dyno)]` uses, as `__dj::…`. None of them is public API.

mod explicit_nulls;
mod flatten;
mod optional;
mod record;
mod seeds;
mod tag;
mod untagged;
mod variants;
mod view;
mod write;

pub use serde;

pub use self::explicit_nulls::ExplicitNulls;
pub use self::flatten::{flatten_into, write_tagged};
pub use self::optional::{NotOptional, Optional};
pub use self::record::*;
pub use self::seeds::*;
pub use self::tag::{check_tag, find_flattened_tag};
pub use self::untagged::UntaggedReader;
pub use self::variants::*;
pub use self::view::*;
pub use self::write::*;
pub use crate::de::direct::entry::{read_item, read_item_into, read_top_level_item};
pub use crate::de::direct::{
    Direct, DirectReader, Dispatch, GeneralDispatch, Record, Slot, VariantMatcher, has_name, ignores_tag,
    read_replacement,
};
pub use crate::de::field_index::FieldIndexSeed;
pub use crate::de::value_deserializer::{create_layout_error, may_be_value_deserializer};
pub use crate::de::variant_key::record_variant;
pub use crate::encoding::binary::Binary;
pub use crate::encoding::compression::frame::Dictionary;
pub use crate::encoding::compression::{Compressed, Compression};
pub use crate::encoding::epoch_millis::{EpochMillis, ExactEpochMillis};
pub use crate::encoding::nested::{count_wrappers, create_decode_seed, wrap_in_encoding};
pub use crate::encoding::number::{Number, Scaled};
pub use crate::encoding::stored_set::{AsSet, is_empty_collection};
pub use crate::encoding::timestamp::Timestamp;
pub use crate::encoding::ttl::{ExactTtl, Ttl};
pub use crate::encoding::utc_time::{NotUtcTime, UtcTimeDispatch};
pub use crate::error::is_dynojson_error;
pub use crate::expr::Field as Path;
pub use crate::expr::derived::*;
pub use crate::interop::format_detection::{
    check_deserializer, check_serializer, reject_hidden_deserializer, reject_hidden_serializer,
};
pub use crate::schema::OmittedDefault;
pub use crate::schema::codec::{
    Codec, Encode, Purpose, deserialize_value, deserialize_value_with, encode_field_value,
    serialize_to_value_with,
};
pub use crate::schema::depth::{Depth, FallbackShape, MaxDepth, ShapeAtDepth, ShapeOf, Shaped, Zero};
pub use crate::schema::enforce::Bounded;
pub use crate::schema::entity::{Described, Schema, accepts_tag};
pub use crate::schema::forms::{Checked, FormReader, check_forms, may_serialize_as_other_number, read_forms};
pub use crate::schema::index::{Index, IndexProjection};
pub use crate::schema::key_only::{KeyOnly, check_key_only_part};
pub use crate::schema::key_shape::{KeyUse, TYPE_TAG, compute_function_shape, compute_template_shape};
pub use crate::schema::keys::{
    EntityTag, KeyAttribute, KeyCase, KeyForm, KeyPart, Keys, VersionField, get_result_tag,
};
pub use crate::schema::probe::report_schema;
pub use crate::schema::{
    Absence, Body, Derived, Encoding, Field, FieldConstraints, Forms, Names, Role, SetRole, Shape, Tagging,
    Variant, const_checks,
};

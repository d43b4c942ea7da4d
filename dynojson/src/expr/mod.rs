//! Typed keys, paths and expressions. They need no AWS crate.
//!
//! A type that derives `Dyno` has a path to each of its fields. Paths make conditions and updates,
//! which use the stored names and each field's own encoding. [`Expressions`] is their text, for any
//! client; the module `sdk` takes them as they are.
//!
//! ```
//! use dynojson::Dyno;
//! use dynojson::expr::Expressions;
//!
//! #[derive(Dyno)]
//! #[dyno(partition_key(pk = "PRODUCT#{sku}"))]
//! struct Product {
//!     sku: String,
//!     price: f64,
//! }
//!
//! let key = Product::key("tea")?;
//! assert_eq!(dynojson::to_string(&key)?, r#"{"pk":{"S":"PRODUCT#tea"}}"#);
//!
//! let expressions = Expressions::builder().update(&key, Product::fields().price().set(4.5)).build()?;
//! assert_eq!(expressions.update.unwrap(), "SET #dj0 = :dj0");
//! assert_eq!(expressions.names["#dj0"], "price");
//! # Ok::<(), dynojson::Error>(())
//! ```

/// `Clone` and `Debug` with no bound on the item's type, which is only a marker.
macro_rules! plain_traits {
    ($type:ident<$item:ident>, |$original:ident| $clone:expr, |$shown:ident| $content:expr) => {
        impl<$item> Clone for $type<$item> {
            fn clone(&self) -> Self {
                let $original = self;
                $clone
            }
        }

        impl<$item> std::fmt::Debug for $type<$item> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let $shown = self;
                f.debug_tuple(stringify!($type)).field($content).finish()
            }
        }
    };
}

mod arithmetic;
mod backfill;
#[cfg(feature = "aws-sdk")]
mod calls;
mod comparison;
mod condition;
mod field;
mod guard;
mod keys;
mod legacy;
mod migration;
mod operand;
mod path;
mod plan;
mod plan_keys;
mod predicate;
mod projection;
mod render;
mod request;
mod rounding;
mod types;
mod update;
#[cfg(feature = "aws-sdk")]
pub(crate) mod view;

pub use self::backfill::Backfill;
#[cfg(feature = "aws-sdk")]
pub(crate) use self::calls::ClientFilter;
pub use self::condition::{Condition, Size};
pub use self::field::{Field, Fields, attribute};
pub use self::guard::Refusal;
#[cfg(feature = "aws-sdk")]
pub(crate) use self::keys::OrderCheck;
pub use self::keys::{Key, KeyCondition, Keyed, Leading};
pub use self::operand::{Fallback, Operand, Sum};
pub use self::projection::Projection;
pub use self::request::{Expressions, ExpressionsBuilder};
pub use self::types::{Arithmetic, Collection, IntoField, List, Map, Text, stored};
pub use self::update::Update;
pub use crate::schema::keys::KeyValue;

/// What the code from `#[derive(Dyno)]` calls.
pub(crate) mod derived {
    pub use super::field::{At, FieldDefault};
    pub use super::keys::{check_key, is_null, key_entry, parse_key_inputs, reject_omitted_key};
    pub use crate::ser::top_level::{KeyEntry, TypeTag};
}

//! Primary keys and key conditions.

mod condition;
mod key;
mod range;
mod sort_key;
mod successor;
mod write;

pub use self::condition::{KeyCondition, Leading};
pub use self::key::{Key, KeyData, Keyed, parse_key_inputs};
#[cfg(feature = "aws-sdk")]
pub use self::range::OrderCheck;
pub use self::sort_key::KeyFilter;
pub(crate) use self::write::create_omitted_key_error;
pub use self::write::{check_key, compute_key_entry, is_null, reject_omitted_key};

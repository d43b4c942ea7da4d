//! Local DynamoDB servers for tests: an emulator, a mock server and a fault injection proxy.

mod emulator;
mod mock;
mod proxy;

pub use emulator::{Emulator, TableSpec, client_for};
pub use mock::{MockResponse, MockServer};
pub use proxy::{Fault, Proxy};

#[cfg(doctest)]
mod docs {
    #[doc = include_str!("../../../docs/sdk.md")]
    struct Sdk;

    #[doc = include_str!("../../../docs/tables.md")]
    struct Tables;

    #[doc = include_str!("../../../docs/locking.md")]
    struct Locking;

    #[doc = include_str!("../../../docs/serde-dynamo.md")]
    struct SerdeDynamo;
}

use std::collections::BTreeSet;

use dynojson::{Dyno, Item};

#[derive(Dyno)]
struct Address {
    #[dyno(rename = "c")]
    city: String,
}

#[derive(Dyno)]
struct Sets {
    #[dyno(set)]
    //~ set members must be strings, numbers or binaries, which the members of `BTreeSet<bool>` are not; remove `set` to store `flags` as a list
    flags: BTreeSet<bool>,
    #[dyno(set)]
    //~ set members must be strings, numbers or binaries, which the members of `Option<Vec<Address>>` are not; remove `set` to store `addresses` as a list
    addresses: Option<Vec<Address>>,
    #[dyno(set)]
    //~ `set` requires a collection, but `name` is stored as one `String`; remove `set`
    name: String,
}

#[derive(Dyno)]
struct Bounds {
    #[dyno(max_len = 3)]
    //~ `max_len` bounds strings, binaries and map keys, and `count: u32` has none of unknown length; use `max_items` for a collection, and bound a derived type on its own fields
    count: u32,
    #[dyno(max_items = 3)]
    //~ `max_items` bounds the standard collections, and `name: String` contains none; use `max_len` for a string or binary, and bound a derived type on its own fields
    name: String,
    #[dyno(max_len = 3)]
    //~ `max_len` bounds strings, binaries and map keys, and `address: Address` has none of unknown length; use `max_items` for a collection, and bound a derived type on its own fields
    address: Address,
    #[dyno(null)]
    //~ `null` writes `None` as NULL, and `required` is not an `Option`; remove `null`
    required: u8,
}

#[derive(Dyno)]
#[dyno(budget = "1 KB")]
//~ `OverBudget` has a maximum size of 1517 bytes, which exceeds its budget of 1024 bytes: `OverBudget.note` is the largest field, at up to 1504 bytes; tighten its bounds or raise the budget
struct OverBudget {
    id: u64,
    #[dyno(max_len = 1500)]
    note: Option<String>,
}

#[derive(Dyno)]
#[dyno(budget = "1 KB")]
//~ `Unbounded` has no known maximum size, so it may exceed its budget of 1024 bytes: `Unbounded.address.city` is unbounded; add `max_len` or `max_items`
struct Unbounded {
    id: u64,
    address: Address,
}

#[derive(Dyno)]
struct Open {
    #[dyno(rest)]
    rest: Item,
}

#[derive(Dyno)]
struct Flattened {
    #[dyno(rename = "c")]
    country: String,
    #[serde(flatten)]
    address: Address,
    //~ the flattened `address` and a sibling field or tag both use the name "c"; rename one of them, for example to "c2"
    #[serde(flatten)]
    open: Open,
    //~ `open` is flattened but has a `rest` field, which would capture the attributes of its sibling fields; store it as a map, or remove `rest`
}

#[derive(Dyno)]
#[serde(tag = "city")]
enum Tagged {
    Address(Address),
    //~ the content of `Address` uses the name "city", which is the enum's tag; rename one of them, for example to "city2"
}

#[derive(Dyno)]
struct AcceptedSet {
    #[dyno(accept(set))]
    //~ `set` requires a collection, but `name` is stored as one `String`
    name: String,
}

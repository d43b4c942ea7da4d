//! The `Dyno` derive of dynojson. Use it through that crate.
//!
//! The input goes through four modules: `parse` reads the `#[dyno]` attributes, `ast` resolves them
//! together with serde's, `validate` reports misuse, and `expand` generates the impls.

mod ast;
mod expand;
mod parse;
mod validate;

use proc_macro::TokenStream;
use serde_derive_internals::Ctxt;

/// Implements `Serialize`, `Deserialize` and `Dyno`, with a stored form that only DynamoDB uses.
///
/// Serde's attributes keep their meaning, and other formats are not affected by `#[dyno]` attributes.
///
/// | On | `#[dyno(…)]` | Meaning |
/// | --- | --- | --- |
/// | field | `set` | `SS`, `NS` or `BS`, by the member type. An empty set is omitted. |
/// | field | `binary`, `number` | Bytes as `B`; a type with `Display` and `FromStr` as an exact `N`. |
/// | field | `ttl`, `timestamp` | Epoch seconds as `N`; fixed-width UTC text that sorts by time. |
/// | field | `scale = 2` | The maximum number of fractional digits of a `number`. Arithmetic on a decimal type requires it. |
/// | field | `accept(number)` | An encoding that is read and not written. |
/// | field, type | `migrated` | States that no stored item has a legacy name or form. |
/// | field | `with = "module"` | Your own `serialize` and `deserialize`. |
/// | field | `rest` | An `Item` that collects every attribute that has no field. |
/// | field | `null` | Writes `None` as `NULL` instead of omitting it. |
/// | field | `max_len = n`, `max_items = n` | The maximum bytes of each string, binary and map key; the maximum elements of each collection. |
/// | field, variant | `rename = "…"`, `alias = "…"` | The stored name; an additional name that is accepted on read. |
/// | type | `shorten`, `reserved("…")` | Short stored names for all fields; names that may not be used again. |
/// | type | `budget = "1 KB"` | A compile error if an item can be larger. |
/// | field | `partition_key`, `sort_key`, `index(by_email, partition_key)` | The field is a key of the table, or of an index. |
/// | type, variant | `partition_key(pk = "ORDER#{id}")`, `sort_key(…)`, `index(…)` | A key from a template, or from a function such as `pk = shard(id)`. |
/// | type, variant | `index(inbox, partition_key(a, b), sort_key(c, d), projection(title))` | A multi-attribute index key, and the fields that the index stores, or `keys_only`. |
/// | type, variant, key | `separator = '#'`, `case = "lower"` | The only character that a template's parts cannot contain; the letter case of the key. |
/// | field | `version` | An integer for optimistic locking, which every update increments. |
/// | type | `view_of = Order` | A read-only subset of an entity's fields, with its stored names and encodings. |
/// | type | `tag(type = "order")` | An attribute that identifies the entity. Add `alias = "…"` for each other accepted value. |
/// | type | `crate = "path"` | The path of a renamed or re-exported `dynojson`. |
/// | type | `write_only`, `read_only` | Only `Serialize`, or only `Deserialize`. |
#[proc_macro_derive(Dyno, attributes(dyno, serde))]
pub fn derive_dyno(input: TokenStream) -> TokenStream {
    let mut derive_input = syn::parse_macro_input!(input as syn::DeriveInput);
    serde_derive_internals::replace_receiver(&mut derive_input);

    let errors = Ctxt::new();
    let input = ast::builder::build_input(&errors, &derive_input);
    if let Some(input) = &input {
        validate::check_input(&errors, input);
    }
    match (errors.check(), input) {
        (Ok(()), Some(input)) => expand::generate_impls(&input),
        (result, _) => expand::generate_stub_impls(&derive_input, result.err()),
    }
    .into()
}

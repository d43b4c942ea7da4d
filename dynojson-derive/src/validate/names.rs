//! Rejects attribute and variant names that collide or that DynamoDB does not accept.

use std::collections::{HashMap, HashSet};

use serde_derive_internals::Ctxt;
use syn::{Error, LitStr};

use crate::ast::{Body, Input, Variant};

const MAX_NAME_BYTES: usize = 65_535;

/// A read tracks the names of a field in a `u64`, with one bit for each.
const MAX_NAMES_PER_FIELD: usize = 64;

/// One use of a stored name.
struct NameUse {
    name: LitStr,
    /// What uses the name, as an error message describes it.
    owner: String,
}

impl NameUse {
    fn new(name: &LitStr, owner: impl Into<String>) -> Self {
        NameUse { name: name.clone(), owner: owner.into() }
    }
}

pub fn check_variant_names(errors: &Ctxt, input: &Input<'_>) {
    let mut uses = list_reserved_names(input);
    for variant in input.variants() {
        let is_skipped = variant.serde.skip_serializing() && variant.serde.skip_deserializing();
        if !is_skipped && !input.is_untagged(variant) {
            let owner = format!("the variant `{}`", variant.ident);
            uses.extend(variant.names.accepted.iter().map(|name| NameUse::new(name, &owner)));
        }
    }
    check_unique_names(errors, &uses);
}

/// Checks the attribute names of `body`, which is a record.
pub fn check_field_names(errors: &Ctxt, input: &Input<'_>, variant: Option<&Variant<'_>>, body: &Body<'_>) {
    let mut uses = Vec::new();
    if let Some(tag) = input.get_internal_tag(variant) {
        uses.push(NameUse::new(&LitStr::new(tag, input.ident().span()), "the tag"));
    }
    uses.extend(list_reserved_names(input));
    if let Some(tag) = &body.keys.tag {
        uses.push(NameUse::new(&tag.name, "`tag`"));
    }
    uses.extend(body.keys.iter_computed_keys().map(|(_, key)| NameUse::new(&key.name, "a key")));

    // Serde names come first, so that a collision is reported on the `rename` or `alias` that causes it.
    let mut later_uses = Vec::new();
    for field in body.named_fields() {
        for name in &field.names.accepted {
            let name_use = NameUse::new(name, format!("the field `{}`", field.rust_name()));
            if name.value() == field.names.serde_name {
                uses.push(name_use);
            } else {
                later_uses.push(name_use);
            }
        }
    }
    uses.append(&mut later_uses);
    check_unique_names(errors, &uses);

    for field in body.named_fields() {
        for name in field.dyno.names.aliases.iter().chain([field.names.stored()]) {
            if !(1..=MAX_NAME_BYTES).contains(&name.value().len()) {
                errors.syn_error(Error::new(name.span(), "an attribute name must be 1 to 65,535 bytes long"));
            }
        }
        if let Some(excess_name) = field.names.accepted.get(MAX_NAMES_PER_FIELD) {
            let message = format_args!(
                "a field can have at most {MAX_NAMES_PER_FIELD} names; remove the oldest aliases"
            );
            errors.syn_error(Error::new(excess_name.span(), message));
        }
    }
}

fn list_reserved_names(input: &Input<'_>) -> Vec<NameUse> {
    input.dyno.reserved.iter().map(|name| NameUse::new(name, "`reserved`")).collect()
}

/// Reports each element of `uses` whose name an earlier element with a different owner has.
fn check_unique_names(errors: &Ctxt, uses: &[NameUse]) {
    let mut used_names: HashSet<String> = uses.iter().map(|name_use| name_use.name.value()).collect();
    let mut first_owners = HashMap::new();
    for NameUse { name: literal, owner } in uses {
        let name = literal.value();
        let first_owner = *first_owners.entry(name.clone()).or_insert(owner);
        if first_owner != owner {
            let suggestion = allocate_unused_name(&name, &mut used_names);
            let message = format_args!(
                "{owner} uses the name {name:?}, which {first_owner} already uses; choose an unused name, such as `#[dyno(rename = {suggestion:?})]`"
            );
            errors.syn_error(Error::new(literal.span(), message));
        }
    }
}

/// Appends the lowest number to `name` that makes it unique, and adds the result to `used_names`.
fn allocate_unused_name(name: &str, used_names: &mut HashSet<String>) -> String {
    let mut suffix = 2;
    while !used_names.insert(format!("{name}{suffix}")) {
        suffix += 1;
    }
    format!("{name}{suffix}")
}

//! Benchmarks items that exercise serde's data model: maps, enums, `flatten` and recursion.

use std::collections::HashMap;

use dynojson::Dyno;
use dynojson_benches::Table;
use dynojson_benches::words::{generate_phrase, generate_word};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::case::{Case, Input};
use crate::generate_values;
use crate::wire::{L, M, N, S, Text};

struct_pairs! {
    Maps, WireMaps {
        labels: HashMap<String, String> => M<HashMap<String, Text>>,
        counts: HashMap<String, u32> => M<HashMap<String, N<u32>>>,
    }
    History, WireHistory {
        status: Status => S<Status>,
        changes: Vec<Change> => L<M<WireChange>>,
    }
    Keys, WireKeys {
        pk: String => Text,
        sk: String => Text,
        version: u32 => N<u32>,
    }
    Profile, WireProfile {
        #[serde(flatten)]
        keys: Keys => WireKeys,
        name: String => Text,
        bio: String => Text,
        logins: u64 => N<u64>,
    }
    Node, WireNode {
        name: String => Text,
        #[serde(skip_serializing_if = "Option::is_none")]
        child: Option<Box<Node>> => Option<Box<M<WireNode>>>,
    }
}

#[derive(Clone, Copy, Dyno)]
enum Status {
    Open,
    Paid,
    Shipped,
    Returned,
}

#[derive(Clone, Dyno)]
enum Change {
    Status(Status),
    Comment(String),
    Refund { cents: u32, reason: String },
}

#[derive(Serialize, Deserialize)]
enum WireChange {
    Status(S<Status>),
    Comment(Text),
    Refund(M<WireRefund>),
}

#[derive(Serialize, Deserialize)]
struct WireRefund {
    cents: N<u32>,
    reason: Text,
}

/// Generates `count` items that contain two maps of about `entry_count` entries each.
pub fn generate_maps(count: usize, entry_count: usize) -> Input {
    Input::from_values(&generate_values(count, |rng| {
        let entry_count = entry_count + rng.usize(..8);
        Maps {
            labels: (0..entry_count)
                .map(|_| (generate_word(rng, 4..=14), generate_word(rng, 2..=20)))
                .collect(),
            counts: (0..entry_count).map(|_| (generate_word(rng, 4..=14), rng.u32(..10_000))).collect(),
        }
    }))
}

/// Generates `count` items that are nested `depth` levels deep.
pub fn generate_nested_maps(count: usize, depth: usize) -> Input {
    let create_node = |child: Option<Node>, rng: &mut Rng| Node {
        name: generate_word(rng, 3..=12),
        child: child.map(Box::new),
    };
    Input::from_values(&generate_values(count, |rng| {
        (1..depth).fold(create_node(None, rng), |child, _| create_node(Some(child), rng))
    }))
}

fn generate_history(rng: &mut Rng) -> History {
    let generate_status =
        |rng: &mut Rng| [Status::Open, Status::Paid, Status::Shipped, Status::Returned][rng.usize(..4)];
    let generate_change = |rng: &mut Rng| match rng.u8(..3) {
        0 => Change::Status(generate_status(rng)),
        1 => Change::Comment(generate_phrase(rng, 2..=6)),
        _ => Change::Refund { cents: rng.u32(..50_000), reason: generate_word(rng, 4..=12) },
    };
    History {
        status: generate_status(rng),
        changes: (0..rng.usize(4..16)).map(|_| generate_change(rng)).collect(),
    }
}

pub fn run_benchmarks(table: &mut Table) {
    Case::new::<Maps>(generate_maps(500, 16))
        .add_serde_dynamo_peers::<Maps>()
        .add_wire_peers::<WireMaps>()
        .add_plain_json_peers::<Maps>()
        .run(table, "hash maps");

    let histories = Input::from_values(&generate_values(1000, generate_history));
    Case::new::<History>(histories)
        .add_serde_dynamo_peers::<History>()
        .add_wire_peers::<WireHistory>()
        .add_plain_json_peers::<History>()
        .run(table, "enums");

    let profiles = Input::from_values(&generate_values(2000, |rng| Profile {
        keys: Keys {
            pk: generate_word(rng, 8..=24),
            sk: generate_word(rng, 3..=12),
            version: rng.u32(..500),
        },
        name: generate_phrase(rng, 2..=3),
        bio: generate_phrase(rng, 3..=12),
        logins: rng.u64(..100_000),
    }));
    Case::new::<Profile>(profiles)
        .add_serde_dynamo_peers::<Profile>()
        .add_wire_peers::<WireProfile>()
        .add_plain_json_peers::<Profile>()
        .run(table, "flatten");

    Case::new::<Node>(generate_nested_maps(500, 30))
        .add_serde_dynamo_peers::<Node>()
        .add_wire_peers::<WireNode>()
        .add_plain_json_peers::<Node>()
        .run(table, "30 levels");
}

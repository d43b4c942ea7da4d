#!/usr/bin/env bash
# Measures the CPU time of a debug build of a crate with 50 derived types, with `Dyno` and with serde's
# derives. Each result is the minimum of five alternating builds, with prebuilt dependencies and no incremental cache.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
crate="$root/target/compile-time"
mkdir -p "$crate/src"
cp "$root/Cargo.lock" "$crate"
cat >"$crate/Cargo.toml" <<TOML
[package]
name = "fifty-types"
edition = "2024"
[workspace]
[dependencies]
dynojson = { path = "$root/dynojson" }
serde = { version = "1", features = ["derive"] }
TOML

# Prints ten groups of types: three structs of eight fields, a tagged enum and an enum of unit variants.
# $1 is the list of derives. If $2 is "used", also prints functions that read and write the types.
generate_types() {
    for n in {1..10}; do
        cat <<RUST
#[derive($1)] #[serde(rename_all = "camelCase")]
pub struct Order$n {
    #[dyno(rename = "pk", max_len = 36)] order_id: String,
    #[dyno(rename = "addr")] address: Address$n,
    #[dyno(set)] tags: std::collections::BTreeSet<String>,
    lines: Vec<Line$n>, status: Status$n, total: f64, note: Option<String>, created_at: u64,
}
#[derive($1)]
pub struct Address$n { name: String, street: String, unit: Option<String>, city: String, region: String, zip: String, country: String, verified: bool }
#[derive($1)]
pub struct Line$n { sku: String, title: String, quantity: u32, price: f64, discount: Option<f64>, taxed: bool, weight: u32, options: Vec<String> }
#[derive($1)] #[serde(tag = "type")]
pub enum Entity$n { Order(Order$n), Refund { order_id: String, amount: f64 }, Deleted }
#[derive($1)]
pub enum Status$n { Open, Paid, Shipped, Closed }
RUST
        if [[ $2 == used ]]; then
            echo "pub fn copy$n(text: &str) -> dynojson::Result<String> { dynojson::to_string(&dynojson::from_str::<Entity$n>(text)?) }"
        fi
    done
}

measure_build_seconds() {
    local TIMEFORMAT='%U %S'
    { time cargo build --quiet; } 2>&1 | awk 'END { print $1 + $2 }'
}

cd "$crate"
export CARGO_INCREMENTAL=0
generate_types dynojson::Dyno declared >src/lib.rs
cargo build --quiet
for mode in declared used; do
    dyno_times=() serde_times=()
    for _ in {1..5}; do
        generate_types dynojson::Dyno $mode >src/lib.rs
        dyno_times+=("$(measure_build_seconds)")
        generate_types "serde::Serialize, serde::Deserialize" $mode | sed 's/#\[dyno([^]]*)\]//' >src/lib.rs
        serde_times+=("$(measure_build_seconds)")
    done
    dyno_seconds=$(printf '%s\n' "${dyno_times[@]}" | sort -n | head -1)
    serde_seconds=$(printf '%s\n' "${serde_times[@]}" | sort -n | head -1)
    awk "BEGIN { printf \"$mode: Dyno %.2f s, serde %.2f s, ratio %.2f\n\", $dyno_seconds, $serde_seconds, $dyno_seconds / $serde_seconds }"
done

# Prints the bytes of machine code in a release build of the crate.
measure_code_bytes() {
    cargo build --quiet --release
    size target/release/libfifty_types.rlib | awk 'NR > 1 { sum += $1 } END { print sum }'
}

serde_bytes=$(measure_code_bytes)
generate_types dynojson::Dyno used >src/lib.rs
echo "release code: Dyno $(measure_code_bytes) bytes, serde $serde_bytes bytes"

//! Items of other shapes than the orders, as lines of plain JSON.

use dynojson_benches::words::{generate_phrase, generate_word};
use fastrand::Rng;
use serde_json::{Value as Json, json};

const INPUT_BYTES: usize = 15_000_000;

type ItemGenerator = fn(&mut Rng) -> Json;

pub const SHAPES: [(&str, ItemGenerator); 4] = [
    ("sessions", generate_session),
    ("readings", generate_readings),
    ("tickets", generate_ticket),
    ("articles", generate_article),
];

pub fn generate_lines(generate_item: ItemGenerator) -> String {
    let mut rng = Rng::with_seed(2);
    let mut lines = String::new();
    while lines.len() < INPUT_BYTES {
        lines += &format!("{}\n", generate_item(&mut rng));
    }
    lines
}

/// A small flat item.
fn generate_session(rng: &mut Rng) -> Json {
    json!({
        "session_id": format!("{:032x}", rng.u128(..)),
        "user": generate_word(rng, 4..=16),
        "expires_at": rng.u32(1_700_000_000..1_900_000_000),
        "is_admin": rng.bool(),
        "referrer": rng.bool().then(|| format!("https://{}.example/", generate_word(rng, 3..=12))),
    })
}

/// Mostly numbers.
fn generate_readings(rng: &mut Rng) -> Json {
    let generate_decimal = |rng: &mut Rng| f64::from(rng.i32(-900_000..900_000)) / 1000.0;
    json!({
        "device": format!("sensor-{}", rng.u16(..)),
        "time": rng.u64(1_700_000_000_000..1_800_000_000_000),
        "position": {"latitude": generate_decimal(rng), "longitude": generate_decimal(rng)},
        "samples": Vec::from_iter((0..rng.u8(10..60)).map(|_| generate_decimal(rng))),
    })
}

/// Nested maps with optional attributes, escapes and non-ASCII text.
fn generate_ticket(rng: &mut Rng) -> Json {
    let generate_comment = |rng: &mut Rng| {
        let text = format!("{}\n\"{}\" — café", generate_phrase(rng, 2..=12), generate_word(rng, 2..=9));
        let mut comment =
            json!({"author": {"name": generate_phrase(rng, 2..=2), "id": rng.u32(..)}, "text": text});
        if rng.bool() {
            comment["attachmentCount"] = rng.u8(..9).into();
        }
        comment
    };
    json!({
        "ticketId": format!("T-{}", rng.u32(..)),
        "status": rng.choice(["open", "waiting_for_customer", "closed"]),
        "labels": Vec::from_iter((0..rng.u8(..5)).map(|_| generate_word(rng, 3..=12))),
        "comments": Vec::from_iter((0..rng.u8(..8)).map(|_| generate_comment(rng))),
    })
}

/// Mostly one long string.
fn generate_article(rng: &mut Rng) -> Json {
    let paragraphs = Vec::from_iter((0..rng.u8(2..10)).map(|_| generate_phrase(rng, 40..=120)));
    json!({"slug": generate_word(rng, 8..=30), "title": generate_phrase(rng, 3..=9), "text": paragraphs.join("\n")})
}

//! Seeded items to which every option of the advisor applies.

use std::fmt::Write;

use fastrand::Rng;
use serde_json::json;

const WORDS: &str = "the a of to and when after before printer invoice customer server cannot does not open \
    reports fails slowly again since yesterday update login password payment refund shipment address missing";

fn generate_text(rng: &mut Rng, word_count: usize) -> String {
    let words: Vec<_> = WORDS.split(' ').collect();
    Vec::from_iter((0..word_count).map(|_| words[rng.usize(..words.len())])).join(" ")
}

/// Returns `count` lines of plain JSON.
pub fn generate_tickets(seed: u64, count: usize) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut lines = String::new();
    for _ in 0..count {
        let tenant = format!("tenant-{}", rng.u32(..1_000_000));
        let number = rng.u32(1..100_000);
        let word_count = rng.usize(10..30);
        // The attributes are in alphabetical order, which every feature of serde_json preserves.
        let ticket = json!({
            "assignee": uuid::Uuid::from_u128(rng.u128(..)).to_string(),
            "closed_reason": (rng.u8(..10) == 0).then_some("duplicate"),
            "created_at": jiff::Timestamp::from_second(rng.i64(1_600_000_000..1_700_000_000)).unwrap().to_string(),
            "details": {
                "browser": format!("Mozilla/5.0 (X11; Linux x86_64) Firefox/{}.0", rng.u8(100..130)),
                "referrer": rng.bool().then_some("https://support.example.com/contact"),
                "retries": rng.u8(..5),
                "summary": generate_text(&mut rng, word_count),
            },
            "is_escalated": rng.u8(..10) == 0,
            "pk": format!("TENANT#{tenant}"),
            "sk": format!("TICKET#{number:06}"),
            "tenant": tenant,
            "ticket_number": number,
        });
        writeln!(lines, "{ticket}").unwrap();
    }
    lines
}

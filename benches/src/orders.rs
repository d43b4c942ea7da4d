//! The main input: distinct orders of about 600 bytes of DynamoDB JSON each.

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::words::{generate_phrase, generate_word};

/// An order with a nested address, lines and tags.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Order {
    pub pk: String,
    pub sk: String,
    pub email: String,
    pub created_at: u64,
    pub total: f64,
    pub paid: bool,
    pub address: Address,
    pub lines: Vec<Line>,
    pub tags: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// The shipping address of an [`Order`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Address {
    pub street: String,
    pub city: String,
    pub zip: String,
    pub country: String,
}

/// One product of an [`Order`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Line {
    pub sku: String,
    pub quantity: u32,
    pub price: f64,
}

/// Generates `count` orders from a fixed seed. Their strings, numbers and list lengths all vary.
pub fn generate_orders(count: usize) -> Vec<Order> {
    let mut rng = Rng::with_seed(1);
    (0..count).map(|_| generate_order(&mut rng)).collect()
}

fn generate_order(rng: &mut Rng) -> Order {
    Order {
        pk: format!("CUSTOMER#{}", rng.u32(1..10_000_000)),
        sk: format!("ORDER#{:016x}", rng.u64(..)),
        email: format!("{}@{}.example", generate_word(rng, 3..=14), generate_word(rng, 3..=9)),
        created_at: rng.u64(1_600_000_000..1_800_000_000),
        total: generate_price(rng, 200_000),
        paid: rng.bool(),
        address: Address {
            street: format!("{} {}", rng.u32(1..2000), generate_phrase(rng, 2..=3)),
            city: generate_word(rng, 4..=14),
            zip: format!("{:05}", rng.u32(..100_000)),
            country: generate_word(rng, 2..=2).to_uppercase(),
        },
        lines: (0..rng.usize(1..=4)).map(|_| generate_line(rng)).collect(),
        tags: (0..rng.usize(1..=4)).map(|_| generate_word(rng, 3..=10)).collect(),
        note: (rng.u8(..3) == 0).then(|| generate_phrase(rng, 3..=12)),
    }
}

/// Generates an order line with a random product, quantity and price.
pub fn generate_line(rng: &mut Rng) -> Line {
    Line {
        sku: format!("SKU-{}", rng.u32(100..1_000_000)),
        quantity: rng.u32(1..=12),
        price: generate_price(rng, 30_000),
    }
}

fn generate_price(rng: &mut Rng, max_cents: u32) -> f64 {
    f64::from(rng.u32(1..max_cents)) / 100.0
}

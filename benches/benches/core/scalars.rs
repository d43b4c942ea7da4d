//! Benchmarks items that consist mostly of one DynamoDB type.

use dynojson_benches::Table;
use dynojson_benches::words::{generate_phrase, generate_word};
use fastrand::Rng;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::case::{Case, Input};
use crate::generate_values;
use crate::wire::{B, Bs, L, N, Ns, Ss, Text};

struct_pairs! {
    Small, WireSmall {
        pk: String => Text,
        sk: String => Text,
        version: u32 => N<u32>,
    }
    Article, WireArticle {
        title: String => Text,
        body: String => Text,
    }
    Readings, WireReadings {
        times: Vec<u64> => L<N<u64>>,
        changes: Vec<i64> => L<N<i64>>,
        degrees: Vec<f64> => L<N<f64>>,
    }
    Embedding, WireEmbedding {
        vector: Vec<f64> => L<N<f64>>,
    }
    Blob, WireBlob {
        hash: ByteBuf => B,
        content: ByteBuf => B,
    }
}

macro_rules! define_wide_struct {
    ($($text:ident $number:ident)*) => {
        struct_pairs! { Wide, WireWide { $($text: String => Text, $number: u32 => N<u32>,)* } }

        fn generate_wide(rng: &mut Rng) -> Wide {
            Wide { $($text: generate_word(rng, 2..=24), $number: rng.u32(..) >> rng.u32(..32),)* }
        }
    };
}

define_wide_struct! {
    account age address balance alias batch author bids badge budget bio calls branch clicks brand coins
    campaign cost carrier credits category days channel debt city depth code discount colour distance
    comment downloads company duration country errors currency fee department floor device followers
    domain height editor hits email hours event level format likes gender limit group logins host margin
    image minutes industry month kind offset label pages language points licence port locale priority
    manager quota model rank nickname rating owner retries phone revision plan score region seats
    role shares source stock status tax team views title visits url votes vendor weight zone year
}

/// Uses serde_dynamo's set markers, which dynojson also supports.
#[derive(Clone, Serialize, Deserialize)]
pub struct Sets {
    #[serde(with = "serde_dynamo::string_set")]
    names: Vec<String>,
    #[serde(with = "serde_dynamo::number_set")]
    ids: Vec<u64>,
    #[serde(with = "serde_dynamo::binary_set")]
    hashes: Vec<ByteBuf>,
}

#[derive(Serialize, Deserialize)]
struct WireSets {
    names: Ss,
    ids: Ns,
    hashes: Bs,
}

/// Generates `count` items whose string and number sets have about `member_count` members.
pub fn generate_sets(count: usize, member_count: usize) -> Input {
    Input::from_values(&generate_values(count, |rng| {
        let member_count = member_count + rng.usize(..8);
        Sets {
            names: (0..member_count).map(|_| generate_word(rng, 8..=20)).collect(),
            ids: (0..member_count).map(|_| rng.u64(..1 << 40)).collect(),
            hashes: (0..member_count / 4).map(|_| generate_bytes(rng, 16)).collect(),
        }
    }))
}

fn generate_bytes(rng: &mut Rng, len: usize) -> ByteBuf {
    ByteBuf::from((0..len).map(|_| rng.u8(..)).collect::<Vec<_>>())
}

/// Generates about 4 KB of text in several scripts, with a quote or a newline about every 80 bytes.
fn generate_article(rng: &mut Rng) -> Article {
    const WORDS: [&str; 10] =
        ["Größe", "été", "заказ", "доставка", "注文", "配送状況", "παραγγελία", "🙂", "order", "of"];
    let choose_word = |rng: &mut Rng| match (WORDS[rng.usize(..WORDS.len())], rng.u8(..24)) {
        (word, 0) => format!("\"{word}\" "),
        (word, 1) => format!("{word}.\n"),
        (word, _) => format!("{word} "),
    };
    Article {
        title: generate_phrase(rng, 3..=8),
        body: (0..rng.usize(300..600)).map(|_| choose_word(rng)).collect(),
    }
}

/// Replaces every non-ASCII character with `\u` escapes, as Python's `json.dumps` does.
fn escape_non_ascii(text: &str) -> String {
    let format_code_unit = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ ..0x80) => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    text.encode_utf16().map(format_code_unit).collect()
}

pub fn run_benchmarks(table: &mut Table) {
    let small = generate_values(2000, |rng| Small {
        pk: generate_word(rng, 8..=24),
        sk: generate_word(rng, 3..=12),
        version: rng.u32(..500),
    });
    Case::new::<Small>(Input::from_values(&small))
        .add_serde_dynamo_peers::<Small>()
        .add_wire_peers::<WireSmall>()
        .add_plain_json_peers::<Small>()
        .run(table, "3 attributes");

    let wide = Input::from_values(&generate_values(200, generate_wide));
    Case::new::<Wide>(wide)
        .add_serde_dynamo_peers::<Wide>()
        .add_wire_peers::<WireWide>()
        .add_plain_json_peers::<Wide>()
        .run(table, "100 attributes");

    let articles = generate_values(200, generate_article);
    let create_case = |input| {
        Case::new::<Article>(input).add_serde_dynamo_peers::<Article>().add_wire_peers::<WireArticle>()
    };
    create_case(Input::from_values(&articles)).add_plain_json_peers::<Article>().run(table, "long text");
    let escaped =
        Input::with_formatter(&articles, |item| escape_non_ascii(&dynojson::to_string(&item).unwrap()));
    create_case(escaped).run_read(table, "Unicode escapes");

    let readings = Input::from_values(&generate_values(200, |rng| Readings {
        times: (0..50).map(|_| rng.u64(1_600_000_000_000..1_800_000_000_000)).collect(),
        changes: (0..50).map(|_| rng.i64(-99_999..99_999) >> rng.u32(..16)).collect(),
        degrees: (0..50).map(|_| f64::from(rng.i32(-180_000_000..180_000_000)) / 1e6).collect(),
    }));
    Case::new::<Readings>(readings)
        .add_serde_dynamo_peers::<Readings>()
        .add_wire_peers::<WireReadings>()
        .add_plain_json_peers::<Readings>()
        .run(table, "numbers");

    // serde_json's own float parser rounds these values incorrectly, so plain JSON is excluded.
    let embeddings = Input::from_values(&generate_values(100, |rng| Embedding {
        vector: (0..256).map(|_| rng.f64() - 0.5).collect(),
    }));
    Case::new::<Embedding>(embeddings)
        .add_serde_dynamo_peers::<Embedding>()
        .add_wire_peers::<WireEmbedding>()
        .run(table, "17-digit floats");

    let blobs = Input::from_values(&generate_values(200, |rng| {
        let len = rng.usize(1000..8000);
        Blob { hash: generate_bytes(rng, 32), content: generate_bytes(rng, len) }
    }));
    Case::new::<Blob>(blobs)
        .add_serde_dynamo_peers::<Blob>()
        .add_wire_peers::<WireBlob>()
        .run(table, "binary");

    for (name, input) in [("sets", generate_sets(1000, 8)), ("big sets", generate_sets(3, 10_000))] {
        Case::new::<Sets>(input)
            .add_serde_dynamo_peers::<Sets>()
            .add_wire_peers::<WireSets>()
            .run(table, name);
    }
}

//! A benchmark case: one input that dynojson and its peers serialize and deserialize.

use std::hint::black_box;
use std::rc::Rc;

use dynojson::{Item, Value};
use dynojson_benches::Table;
use fastrand::Rng;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::codec::{
    Bytes, Codec, Dynojson, DynojsonBytes, PLAIN_COLUMNS, SERDE_DYNAMO_COLUMNS, SerdeDynamo, SerdeJson,
    Sonic, WIRE_COLUMNS, to_tree,
};

/// Column for the cost that every format incurs: copying the text, or cloning the struct.
pub const BASELINE_COLUMN: &str = "baseline";

/// A type that a benchmark can serialize and deserialize.
pub trait Payload: Serialize + DeserializeOwned + 'static {}

impl<T: Serialize + DeserializeOwned + 'static> Payload for T {}

/// Serialized items, and the expected result of parsing each one.
pub struct Input {
    pub texts: Rc<[String]>,
    pub items: Vec<Item>,
}

impl Input {
    /// Serializes `values` as compact text. Attributes are shuffled at every level, because DynamoDB
    /// returns them in arbitrary order.
    pub fn from_values<T: Serialize>(values: &[T]) -> Input {
        Input::with_formatter(values, |item| dynojson::to_string(&item).unwrap())
    }

    /// Serializes each shuffled item with `format_item`. serde_dynamo converts `values` to items, so
    /// the expected data does not depend on dynojson's serializer.
    pub fn with_formatter<T: Serialize>(values: &[T], mut format_item: impl FnMut(Item) -> String) -> Input {
        let convert_to_item =
            |value| dynojson::from_str(&serde_json::to_string(&to_tree(value)).unwrap()).unwrap();
        let items: Vec<Item> = values.iter().map(convert_to_item).collect();
        let mut rng = Rng::with_seed(2);
        Input {
            texts: items.iter().map(|item| format_item(shuffle_attributes(item.clone(), &mut rng))).collect(),
            items,
        }
    }

    /// Converts the input to plain JSON, preserving the attribute order.
    fn to_plain_json(&self) -> Input {
        let format_plain = |item: &Item| serde_json::to_string(item).unwrap();
        Input {
            texts: self.texts.iter().map(|text| format_plain(&Dynojson::read(text))).collect(),
            items: self.items.iter().map(|item| SerdeJson::read(&format_plain(item))).collect(),
        }
    }

    pub fn deserialize_all<C: Codec, T: DeserializeOwned>(&self) -> Vec<T> {
        self.texts.iter().map(|text| C::read(text)).collect()
    }
}

fn shuffle_attributes(item: Item, rng: &mut Rng) -> Item {
    fn shuffle_nested_attributes(value: Value, rng: &mut Rng) -> Value {
        match value {
            Value::M(map) => Value::M(shuffle_attributes(map, rng)),
            Value::L(list) => {
                Value::L(list.into_iter().map(|element| shuffle_nested_attributes(element, rng)).collect())
            }
            other => other,
        }
    }

    let mut attributes: Vec<_> = item.into_iter().collect();
    // Sort first for reproducibility: serde_dynamo's attribute order differs between runs.
    attributes.sort_by(|a, b| a.0.cmp(&b.0));
    rng.shuffle(&mut attributes);
    attributes.into_iter().map(|(name, value)| (name, shuffle_nested_attributes(value, rng))).collect()
}

/// Returns a job that calls `operation` on each of `inputs`.
pub fn create_job<'a, T, R>(inputs: &'a [T], mut operation: impl FnMut(&'a T) -> R) -> impl FnMut() {
    move || inputs.iter().for_each(|input| drop(black_box(operation(input))))
}

/// One library's write and read jobs. Each call processes the whole input.
pub struct Jobs {
    pub write: Box<dyn FnMut()>,
    pub read: Box<dyn FnMut()>,
}

impl Jobs {
    /// Creates the jobs for codec `C`. Panics unless `input` round-trips through `C` and `T`.
    /// `Verifier` parses the output of `C` for the comparison.
    pub fn new_verified<C: Codec, T: Payload, Verifier: Codec>(input: &Input) -> Self {
        let values = input.deserialize_all::<C, T>();
        let texts = input.texts.clone();
        let mut buffer = Vec::new();
        for (value, expected) in values.iter().zip(&input.items) {
            let mut text = Vec::new();
            C::write(&mut text, value);
            let written: Item = Verifier::read(str::from_utf8(&text).unwrap());
            assert_eq!(
                &written,
                expected,
                "round trip through {} changed the item",
                std::any::type_name::<(C, T)>()
            );
        }
        let mut write = move |value: &T| {
            buffer.clear();
            C::write(black_box(&mut buffer), value);
        };
        Jobs {
            write: Box::new(move || values.iter().for_each(&mut write)),
            read: Box::new(move || create_job(&texts, |text| C::read::<T>(text))()),
        }
    }

    fn new_baseline<T: Payload + Clone>(input: &Input) -> Self {
        let values = input.deserialize_all::<Dynojson, T>();
        let texts = input.texts.clone();
        let mut buffer = String::new();
        Jobs {
            write: Box::new(move || texts.iter().for_each(|text| black_box(&mut buffer).clone_from(text))),
            read: Box::new(move || create_job(&values, T::clone)()),
        }
    }
}

/// The write and read rows for one input. In each method, `T` is the type that the added
/// implementations serialize and deserialize.
#[must_use]
pub struct Case {
    input: Input,
    dynojson: Jobs,
    baseline: Jobs,
    peers: Vec<(&'static str, Jobs)>,
}

impl Case {
    pub fn new<T: Payload + Clone>(input: Input) -> Case {
        let dynojson = Jobs::new_verified::<Dynojson, T, Dynojson>(&input);
        let baseline = Jobs::new_baseline::<T>(&input);
        Case { input, dynojson, baseline, peers: Vec::new() }
    }

    /// Creates a case that measures `to_vec` and `from_slice` on `T`, serde_dynamo on `Peer`, and `Wire`.
    pub fn for_bytes<T: Payload + Clone, Peer: Payload, Wire: Payload>(input: Input) -> Case {
        let dynojson = Jobs::new_verified::<DynojsonBytes, T, Dynojson>(&input);
        let baseline = Jobs::new_baseline::<T>(&input);
        Case { input, dynojson, baseline, peers: Vec::new() }
            .add_peer_pair::<Bytes<SerdeDynamo<SerdeJson>>, Bytes<SerdeDynamo<Sonic>>, Peer>(
                SERDE_DYNAMO_COLUMNS,
            )
            .add_peer_pair::<Bytes<SerdeJson>, Bytes<Sonic>, Wire>(WIRE_COLUMNS)
    }

    /// Adds two peers named by `columns`: `A`, which uses serde_json, and `B`, which uses sonic-rs.
    pub fn add_peer_pair<A: Codec, B: Codec, T: Payload>(mut self, columns: [&'static str; 2]) -> Case {
        self.peers.push((columns[0], Jobs::new_verified::<A, T, Dynojson>(&self.input)));
        self.peers.push((columns[1], Jobs::new_verified::<B, T, Dynojson>(&self.input)));
        self
    }

    pub fn add_serde_dynamo_peers<T: Payload>(self) -> Case {
        self.add_peer_pair::<SerdeDynamo<SerdeJson>, SerdeDynamo<Sonic>, T>(SERDE_DYNAMO_COLUMNS)
    }

    pub fn add_wire_peers<T: Payload>(self) -> Case {
        self.add_peer_pair::<SerdeJson, Sonic, T>(WIRE_COLUMNS)
    }

    pub fn add_plain_json_peers<T: Payload>(mut self) -> Case {
        let input = self.input.to_plain_json();
        self.peers.push((PLAIN_COLUMNS[0], Jobs::new_verified::<SerdeJson, T, SerdeJson>(&input)));
        self.peers.push((PLAIN_COLUMNS[1], Jobs::new_verified::<Sonic, T, SerdeJson>(&input)));
        self
    }

    pub fn run(mut self, table: &mut Table, name: &str) {
        self.run_row(table, format!("{name}, write"), |jobs| &mut jobs.write);
        self.run_read(table, name);
    }

    /// Runs the write and read rows, and a row in which dynojson reads each text into one reused `T`.
    pub fn run_with_reuse<T: Payload>(mut self, table: &mut Table, name: &str) {
        self.run_row(table, format!("{name}, write"), |jobs| &mut jobs.write);
        self.run_row(table, format!("{name}, read"), |jobs| &mut jobs.read);
        let texts = self.input.texts.clone();
        let mut target: T = Dynojson::read(&texts[0]);
        self.dynojson.read = Box::new(move || {
            for text in texts.iter() {
                dynojson::from_slice_into(text.as_bytes(), black_box(&mut target)).unwrap();
            }
        });
        self.run_row(table, format!("{name}, read into"), |jobs| &mut jobs.read);
    }

    pub fn run_read(mut self, table: &mut Table, name: &str) {
        self.run_row(table, format!("{name}, read"), |jobs| &mut jobs.read);
    }

    fn run_row(
        &mut self,
        table: &mut Table,
        name: String,
        select_job: fn(&mut Jobs) -> &mut Box<dyn FnMut()>,
    ) {
        let mut row =
            table.start_row(name, select_job(&mut self.dynojson)).unit_count(self.input.texts.len());
        for (peer_name, jobs) in &mut self.peers {
            row = row.add_peer(peer_name, select_job(jobs));
        }
        row.add_peer(BASELINE_COLUMN, select_job(&mut self.baseline)).run();
    }
}

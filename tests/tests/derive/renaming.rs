//! Stored names, and items that were written with an alias.

use std::collections::{BTreeMap, HashSet};

use dynojson::{Dyno, ErrorKind};
use serde::{Deserialize, Serialize};

use crate::{assert_stored_as, get_read_error, read_item};

#[derive(Dyno, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
struct Counter {
    #[dyno(rename = "n", alias = "cnt")]
    #[serde(alias = "oldest")]
    view_count: u32,
}

/// Returns every permutation of every non-empty subset of the field's names, as item entries. Each is
/// paired with the expected value, which is the value of the highest-priority name.
fn generate_name_permutations() -> Vec<(String, u32)> {
    const NAMES: [&str; 4] = ["n", "cnt", "viewCount", "oldest"];
    let mut permutations: Vec<Vec<usize>> = (0..4).map(|rank| vec![rank]).collect();
    for index in 0.. {
        let Some(permutation) = permutations.get(index).cloned() else { break };
        permutations.extend(
            (0..4)
                .filter(|rank| !permutation.contains(rank))
                .map(|rank| [&permutation[..], &[rank]].concat()),
        );
    }
    assert_eq!(permutations.len(), 4 + 12 + 24 + 24);
    let format_entries = |permutation: &Vec<usize>| {
        let min_rank = *permutation.iter().min().unwrap();
        // The value of a lower-priority name can have any type.
        let format_value = |rank| {
            if rank == min_rank {
                format!(r#"{{"N":"{rank}"}}"#)
            } else {
                r#"{"M":{"x":{"L":[{"S":"stale"}]}}}"#.into()
            }
        };
        let entries: Vec<_> =
            permutation.iter().map(|&rank| format!(r#""{}":{}"#, NAMES[rank], format_value(rank))).collect();
        (entries.join(","), min_rank as u32)
    };
    permutations.iter().map(format_entries).collect()
}

#[test]
fn read_selects_highest_priority_name_at_any_depth() {
    #[derive(Dyno, Debug, PartialEq)]
    struct Nested {
        list: Vec<BTreeMap<String, Counter>>,
    }

    #[derive(Dyno, Debug, PartialEq)]
    struct Flattened {
        #[serde(flatten)]
        counter: Counter,
        #[serde(flatten)]
        others: BTreeMap<String, bool>,
    }

    #[derive(Dyno, Debug, PartialEq)]
    #[serde(tag = "t")]
    enum Tagged {
        #[dyno(rename = "c")]
        Counter(Counter),
    }

    #[derive(Dyno, Debug, PartialEq)]
    #[serde(untagged)]
    enum Untagged {
        Flag { flag: bool },
        Counter(Counter),
    }

    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct SerdeFlattened {
        #[serde(flatten)]
        counter: Counter,
    }

    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    struct SerdeFlattenedEnum {
        #[serde(flatten)]
        tagged: Tagged,
    }

    #[derive(Serialize, Deserialize, Debug, PartialEq)]
    #[serde(tag = "t")]
    enum SerdeTagged {
        Counter(Counter),
    }

    for (entries, view_count) in generate_name_permutations() {
        let create_counter = || Counter { view_count };
        let item = format!("{{{entries}}}");
        let format_tagged_item = |tag| format!(r#"{{{entries},"t":{{"S":"{tag}"}}}}"#);
        assert_eq!(read_item::<Counter>(&item), create_counter());
        assert_eq!(
            read_item::<Nested>(&format!(r#"{{"list":{{"L":[{{"M":{{"k":{{"M":{item}}}}}}}]}}}}"#)).list[0]["k"],
            create_counter()
        );
        assert_eq!(
            read_item::<Flattened>(&item),
            Flattened { counter: create_counter(), others: BTreeMap::new() }
        );
        assert_eq!(read_item::<Untagged>(&item), Untagged::Counter(create_counter()));
        assert_eq!(read_item::<SerdeFlattened>(&item).counter, create_counter());
        assert_eq!(
            read_item::<SerdeTagged>(&format_tagged_item("Counter")),
            SerdeTagged::Counter(create_counter())
        );
        for tag in ["c", "Counter"] {
            assert_eq!(read_item::<Tagged>(&format_tagged_item(tag)), Tagged::Counter(create_counter()));
            assert_eq!(
                read_item::<SerdeFlattenedEnum>(&format_tagged_item(tag)).tagged,
                Tagged::Counter(create_counter())
            );
        }
    }
}

#[test]
fn invalid_alias_value_is_ignored_when_stored_name_exists() {
    #[derive(Dyno, Debug, PartialEq)]
    struct Outer {
        #[dyno(rename = "c")]
        counters: Vec<Counter>,
        last: bool,
    }

    let text = r#"{"counters":{"L":[{"M":{"n":{"SS":["a"]},"x":{"N":"1"}}},{"N":"2"}]},"c":{"L":[]},"last":{"BOOL":true}}"#;
    assert_eq!(read_item::<Outer>(text), Outer { counters: vec![], last: true });
    let error = get_read_error::<Outer>(&text.replace(r#""c":{"L":[]},"#, ""));
    assert_eq!(error.to_string(), "counters[0].n: expected N, found SS at line 1 column 29");
}

#[test]
fn error_path_uses_name_present_in_item() {
    let get_error_kind_and_path = |text| {
        let error = get_read_error::<Counter>(text);
        (error.kind(), error.path().to_string())
    };
    assert_eq!(get_error_kind_and_path("{}"), (ErrorKind::Missing, "n".into()));
    assert_eq!(get_error_kind_and_path(r#"{"cnt":{"S":"x"}}"#), (ErrorKind::Type, "cnt".into()));
    assert_eq!(get_error_kind_and_path(r#"{"n":{"S":"x"},"cnt":{"N":"1"}}"#), (ErrorKind::Type, "n".into()));
    assert_eq!(
        get_error_kind_and_path(r#"{"cnt":{"N":"1"},"n":{"N":"1"},"cnt":{"N":"1"}}"#),
        (ErrorKind::Duplicate, "cnt".into())
    );
    assert_eq!(
        get_error_kind_and_path(r#"{"cnt":{"X":"1"},"n":{"N":"1"}}"#),
        (ErrorKind::Syntax, "cnt".into())
    );
    assert_eq!(get_read_error::<Counter>(r#"{"cnt":{"N":"x"},"n":{"N":"1"}}"#).column(), Some(13));
    assert_eq!(
        get_error_kind_and_path(r#"{"n":{"N":"1"},"x":{"N":"1"},"x":{"N":"1"}}"#),
        (ErrorKind::Duplicate, "x".into())
    );
}

#[test]
fn alias_allows_deploying_readers_before_writers() {
    #[derive(Dyno, Debug, PartialEq)]
    struct ReaderFirst {
        #[dyno(alias = "n")]
        #[serde(rename = "viewCount")]
        view_count: u32,
    }

    assert_stored_as(ReaderFirst { view_count: 1 }, r#"{"viewCount":{"N":"1"}}"#);
    assert_stored_as(Counter { view_count: 2 }, r#"{"n":{"N":"2"}}"#);
    assert_eq!(read_item::<ReaderFirst>(r#"{"n":{"N":"2"}}"#).view_count, 2);
}

#[test]
fn serialize_only_name_is_readable() {
    #[derive(Dyno, Debug, PartialEq)]
    struct AsymmetricRename {
        #[serde(rename(serialize = "out", deserialize = "in"))]
        value: Option<u8>,
    }

    assert_stored_as(AsymmetricRename { value: Some(1) }, r#"{"out":{"N":"1"}}"#);
    assert_eq!(read_item::<AsymmetricRename>(r#"{"in":{"N":"1"}}"#).value, Some(1));
}

/// The shortening rule is a stored format. A separate script computed these names from its specification.
#[test]
fn shorten_matches_golden_names() {
    for (name, expected) in [
        ("id", "id"),
        ("name", "name"),
        ("shippingAddress", "sa21"),
        ("shipping_address", "sa21"),
        ("SHIPPING_ADDRESS", "sa21"),
        ("status", "st9v"),
        ("createdAt", "ca5i"),
        ("createdBy", "cb56"),
        ("addressLine1", "al7z"),
        ("addressLine2", "al0i"),
        ("HTTPStatusCode", "hc7v"),
        ("utf8Name", "un6v"),
        ("a____", "ax0y"),
        ("_____", "xx16"),
        ("größe", "ge4v"),
        ("名前です", "xx42"),
    ] {
        assert_eq!(dynojson::shorten(name), expected, "{name}");
    }
}

#[test]
fn shortened_names_rarely_collide_in_30_field_structs() {
    let subjects = "customer order shipping billing account payment product invoice user created updated last total primary contact company";
    let properties = "id name address amount status date at by type code count email phone number currency country method reference price notes";
    let single_words = "status description quantity currency version metadata address country priority category comment source channel locale title discount";
    let compounds = subjects
        .split(' ')
        .flat_map(|subject| properties.split(' ').map(move |property| format!("{subject}_{property}")));
    let names: Vec<String> = compounds.chain(single_words.split(' ').map(str::to_owned)).collect();

    let mut rng = fastrand::Rng::with_seed(1);
    let has_collision = |_: &u32| {
        rng.choose_multiple(&names, 30)
            .into_iter()
            .map(|name| dynojson::shorten(name))
            .collect::<HashSet<_>>()
            .len()
            < 30
    };
    let collision_count = (0..2000).filter(has_collision).count();
    assert!(collision_count <= 2000 * 3 / 100, "{collision_count} of 2000");
}

#[derive(Dyno, Debug, PartialEq)]
#[dyno(shorten, reserved("old"))]
#[serde(tag = "entityType", rename_all_fields = "camelCase")]
enum Shortened {
    Parcel {
        shipping_address: Counter,
        #[dyno(ttl)]
        expires_at: u64,
        #[dyno(rename = "w")]
        weight: u8,
        size: Option<Box<Shortened>>,
    },
}

#[test]
fn shorten_preserves_tags_ttl_fields_and_explicit_names() {
    let parcel = Shortened::Parcel {
        shipping_address: Counter { view_count: 1 },
        expires_at: 2,
        weight: 3,
        size: None,
    };
    let text =
        r#"{"entityType":{"S":"Parcel"},"sa21":{"M":{"n":{"N":"1"}}},"expiresAt":{"N":"2"},"w":{"N":"3"}}"#;
    assert_eq!(read_item::<Shortened>(&text.replace("sa21", "shippingAddress")), parcel);
    assert_stored_as(parcel, text);
}

#[test]
fn stored_names_lists_each_nested_name_once() {
    let expected = "\
Parcel = Parcel
Parcel.expiresAt = expiresAt (also reads ea5u)
Parcel.shippingAddress = sa21 (also reads shippingAddress)
Parcel.shippingAddress.viewCount = n (also reads cnt, viewCount, oldest)
Parcel.size = size
Parcel.weight = w (also reads weight)
entityType = entityType
";
    assert_eq!(Shortened::stored_names().to_string(), expected);
}

//! The text of expressions. `tests/sdk` runs them on an emulator.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime};

use dynojson::expr::{Backfill, Condition, Expressions, ExpressionsBuilder, Projection, Update};
use dynojson::{Dyno, ErrorKind, Item};

#[derive(Dyno)]
#[dyno(partition_key(pk = "U#{id}"))]
#[dyno(index(by_location, partition_key(location = "{country}#{zip}"), sort_key(rank = "{score:03}#{id}")))]
struct User {
    id: String,
    country: String,
    zip: Option<String>,
    score: u8,
    #[dyno(index(by_email, partition_key))]
    email: Option<String>,
    #[dyno(rename = "h", alias = "house")]
    home: Home,
    #[dyno(set, max_items = 2, max_len = 3)]
    tags: BTreeSet<String>,
    #[dyno(max_len = 3)]
    homes: BTreeMap<String, Home>,
    #[dyno(ttl)]
    expires: Option<SystemTime>,
    #[dyno(null)]
    nickname: Option<String>,
    #[dyno(with = "uppercase", max_len = 4)]
    code: String,
    #[serde(flatten)]
    audit: Audit,
}

#[derive(Dyno)]
struct Home {
    #[dyno(rename = "c", max_len = 6)]
    city: String,
    size: f64,
    rooms: u8,
}

#[derive(Dyno)]
#[dyno(index(by_editor, partition_key(by = "E#{editor}")))]
struct Audit {
    editor: String,
    level: Level,
}

#[derive(Dyno)]
enum Level {
    #[dyno(rename = "H")]
    High,
}

mod uppercase {
    pub use serde::Deserialize as _;

    pub fn serialize<S: serde::Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&text.to_uppercase())
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
        String::deserialize(deserializer).map(|text| text.to_lowercase())
    }
}

/// Returns the expressions with their placeholders substituted, or the error message. Asserts that every
/// placeholder is used.
fn render_expressions(builder: ExpressionsBuilder) -> String {
    let built = match builder.build() {
        Ok(built) => built,
        Err(error) => return error.to_string(),
    };
    let parts =
        [built.filter, built.projection, built.update, built.condition.map(|text| format!("IF {text}"))];
    let mut text = parts.into_iter().flatten().collect::<Vec<_>>().join(" ");
    let values = built
        .values
        .iter()
        .map(|(placeholder, value)| (placeholder.clone(), serde_json::to_string(value).unwrap()));
    let mut placeholders: Vec<_> = built.names.into_iter().chain(values).collect();
    // Longest first, because `#dj1` is a prefix of `#dj10`.
    placeholders.sort_by_key(|(placeholder, _)| std::cmp::Reverse(placeholder.len()));
    for (placeholder, replacement) in placeholders {
        assert!(text.contains(&placeholder), "{placeholder} is unused in {text}");
        text = text.replace(&placeholder, &replacement);
    }
    text
}

fn render_filter(condition: Condition<User>) -> String {
    render_expressions(Expressions::builder().filter(condition))
}

fn render_update(update: Update<User>) -> String {
    render_expressions(Expressions::builder().update(&User::key("ada").unwrap(), update))
        .replace(" IF attribute_exists(pk)", "")
}

#[test]
fn expressions_use_placeholders_for_all_names_and_values() {
    let fields = User::fields();
    let injection_attempt =
        fields.homes().entry("a.b").fields().rooms().gt(15).and(fields.country().eq("x) OR (1 = 1"));
    let built =
        Expressions::builder().filter(injection_attempt).projection(fields.country().into()).build().unwrap();
    let expected = serde_json::json!({
        "FilterExpression": "#dj0.#dj1.#dj2 > :dj0 AND #dj3 = :dj1",
        "ProjectionExpression": "#dj3",
        "ExpressionAttributeNames": { "#dj0": "homes", "#dj1": "a.b", "#dj2": "rooms", "#dj3": "country" },
        "ExpressionAttributeValues": { ":dj0": { "N": "15" }, ":dj1": { "S": "x) OR (1 = 1" } },
    });
    assert_eq!(serde_json::to_value(built).unwrap(), expected);
    assert_eq!(serde_json::to_string(&Expressions::builder().build().unwrap()).unwrap(), "{}");
}

#[test]
fn conditions_have_no_redundant_parentheses() {
    let fields = User::fields();
    let [a, b, c] = [1, 2, 3].map(|score| fields.score().eq(score));
    assert_eq!(
        render_filter(a.clone().or(b.clone()).and(c.clone())),
        "(score = 1 OR score = 2) AND score = 3"
    );
    assert_eq!(render_filter(!!!a.clone().and(b.and(c))), "NOT (score = 1 AND score = 2 AND score = 3)");
    assert_eq!(render_filter(!!a), "score = 1");
    assert_eq!(
        render_filter(fields.zip().is_none()),
        r#"NOT (attribute_exists(zip) AND NOT attribute_type(zip, "NULL"))"#
    );
}

#[test]
fn condition_follows_alias_precedence() {
    let fields = User::fields();
    assert_eq!(
        render_filter(fields.home().fields().rooms().lt(2)),
        "h.rooms < 2 OR (attribute_not_exists(h) AND house.rooms < 2) \
         OR (attribute_not_exists(h) AND attribute_not_exists(house) AND home.rooms < 2)"
    );
    assert_eq!(render_filter(fields.audit().level().eq(Level::High)), r#"level IN ("H", "High")"#);
}

#[test]
fn projection_includes_aliases_and_omits_overlapping_paths() {
    let fields = User::fields();
    let render_projection =
        |projection: Projection<User>| render_expressions(Expressions::builder().projection(projection));
    assert_eq!(render_projection(fields.homes().entry("k").city().into()), "homes.k.c, homes.k.city");
    assert_eq!(
        render_projection(Projection::from(fields.home().city()).and(fields.home())),
        "h, home, house"
    );
    assert_eq!(render_projection(Projection::of::<Home>()), "c, city, rooms, size");
}

#[test]
fn operands_use_field_encoding_and_bounds() {
    let fields = User::fields();
    assert_eq!(
        render_update(fields.expires().set(SystemTime::UNIX_EPOCH + Duration::from_secs(9))),
        "SET expires = 9"
    );
    assert_eq!(render_update(fields.code().set("abc")), r#"SET code = "ABC""#);
    assert_eq!(render_update(fields.nickname().set(None)), "SET nickname = null");
    assert_eq!(
        render_update(fields.expires().set(None).and(fields.tags().set(BTreeSet::new()))),
        "REMOVE expires, tags"
    );

    let create_oversized_home = || Home { city: "Far away".into(), size: 1.0, rooms: 1 };
    for (invalid_update, path) in [
        (fields.code().set("abcde"), "code"),
        (fields.home().city().set(fields.country()), "h.c"),
        (fields.tags().insert(["long"]), "tags[0]"),
        (fields.tags().insert(["a", "b", "c"]), "tags"),
        (fields.home().city().set("Far away"), "h.c"),
        (fields.homes().entry("k").set(create_oversized_home()), "homes.k.c"),
        (fields.homes().entry("long").city().set("Rome"), "homes"),
    ] {
        let error =
            Expressions::builder().update(&User::key("ada").unwrap(), invalid_update).build().unwrap_err();
        assert_eq!((error.kind(), error.path().to_string().as_str()), (ErrorKind::Bound, path));
    }
    assert_eq!(render_filter(fields.zip().lt(None)), "zip: expected a value, found `None` or an empty set");
}

#[test]
fn update_removes_aliases_or_requires_their_absence() {
    let fields = User::fields();
    assert_eq!(
        render_update(fields.home().set(Home { city: "Rome".into(), size: 1.0, rooms: 1 })),
        r#"SET h = {"c":"Rome","size":1,"rooms":1} REMOVE house, home"#
    );
    assert_eq!(
        render_update(fields.home().city().set("Rome")),
        r#"SET h.c = "Rome" REMOVE h.city AND attribute_not_exists(house) AND attribute_not_exists(home) AND attribute_type(h, "M")"#
    );
}

#[test]
fn update_recomputes_index_keys_or_fails() {
    let fields = User::fields();
    assert_eq!(render_update(fields.score().set(7)), r#"SET rank = "007#ada", score = 7"#);
    assert_eq!(
        render_update(fields.country().set("DE").and(fields.zip().set("10115"))),
        r#"SET location = "DE#10115", country = "DE", zip = "10115""#
    );
    assert_eq!(render_update(fields.zip().remove()), "REMOVE location, zip");
    assert_eq!(render_update(fields.audit().editor().set("bob")), r#"SET by = "E#bob", editor = "bob""#);
    assert_eq!(
        render_update(fields.zip().set("1").and(fields.country().given("DE"))),
        r#"SET location = "DE#1", zip = "1" IF country = "DE" AND attribute_exists(pk)"#
    );

    let format_stale_error = |key, part| {
        format!(
            "{key}: this index key would go stale, as the update lacks the value of `{part}`; use `set` with a value, or `given`"
        )
    };
    assert_eq!(render_update(fields.zip().set("1")), format_stale_error("location", "country"));
    assert_eq!(render_update(fields.score().add(1)), format_stale_error("rank", "score"));
    assert_eq!(
        render_update(fields.score().add(1).and(fields.score().given(1))),
        format_stale_error("rank", "score")
    );
    assert_eq!(render_update(fields.email().set("")), "email: key length must be 1 to 2048 bytes, found 0");
    assert!(render_update(fields.id().set("bob")).starts_with("id: an update cannot change the primary key"));
}

#[test]
fn build_rejects_expressions_that_dynamodb_rejects() {
    let fields = User::fields();
    let overlap = fields.homes().set(BTreeMap::new()).and(fields.homes().remove_entry("k"));
    assert_eq!(
        render_update(overlap),
        "homes.k: the update also changes homes; DynamoDB allows one change to a value"
    );
    assert!(render_filter(fields.homes().entry("").exists()).contains("attribute name length must be 1 to"));
    assert!(
        render_filter(fields.country().is_in((0..100_000).map(|n| n.to_string())))
            .contains("limits are 4096 and 300")
    );
    assert!(
        render_filter(fields.tags().gt(BTreeSet::from(["a".into()])))
            .contains("only strings, numbers and binaries")
    );
    assert!(
        render_filter(fields.home().eq(Home { city: "Rome".into(), size: 1.0, rooms: 1 }))
            .contains("migrated")
    );
    let query = Expressions::builder().key_condition(User::by_email("a")).filter(fields.email().is_some());
    assert!(render_expressions(query).starts_with("email: a query's filter cannot test its keys"));
    let long_condition = (0..151).map(|_| fields.score().eq(1)).reduce(Condition::or).unwrap();
    assert!(render_filter(long_condition).contains("301 operators"));
}

#[test]
fn backfill_renames_only_aliases_at_every_depth() {
    let render_backfill = |json: &str| {
        let item: Item = serde_json::from_str(json).unwrap();
        Backfill::of::<User>(&item)
            .map(|backfill| render_expressions(Expressions::builder().backfill(backfill)))
    };
    assert_eq!(render_backfill(r#"{"pk":"U#a","h":{"c":"Rome"},"level":"H","other":{"city":1}}"#), None);
    assert_eq!(render_backfill(r#"{"pk":"ORDER#a","home":{}}"#), None);
    for (stored, expected) in [
        (r#""h":{},"home":{}"#, "REMOVE home IF attribute_exists(h)"),
        (
            r#""home":1,"house":2"#,
            "SET h = house REMOVE house, home IF attribute_not_exists(h) AND attribute_exists(house)",
        ),
        (
            r#""homes":{"k":{"city":"Rome","x":1}}"#,
            r#"SET homes = {"k":{"x":1,"c":"Rome"}} IF homes = {"k":{"city":"Rome","x":1}}"#,
        ),
        (r#""level":"High""#, r#"SET level = "H" IF level = "High""#),
    ] {
        assert_eq!(render_backfill(&format!(r#"{{"pk":"U#a",{stored}}}"#)).unwrap(), expected);
    }
}

#[test]
fn backfill_renames_every_level_of_recursive_type() {
    #[derive(Dyno)]
    struct Node {
        #[dyno(rename = "n")]
        next: Option<Box<Node>>,
    }

    let create_chain = |name, depth| (0..depth).fold(Item::new(), |inner, _| Item::from([(name, inner)]));
    let built = Expressions::builder()
        .backfill(Backfill::of::<Node>(&create_chain("next", 20)).unwrap())
        .build()
        .unwrap();
    assert_eq!(built.values[":dj0"], create_chain("n", 19).into());
    assert_eq!(Node::fields().next().next().next().next().path().to_string(), "n.n.n.n");
}

#[test]
fn upsert_rejects_key_without_field_values() {
    let untyped_key = dynojson::expr::Key::new(User::key("ada").unwrap().attributes()).unwrap();
    let upsert = Expressions::builder().update(&untyped_key, User::fields().code().set("a").upsert());
    assert_eq!(render_expressions(upsert), "id: this field cannot be parsed from the primary key");
}

#[test]
fn update_of_generic_type_uses_field_defaults() {
    #[derive(Dyno, Default)]
    #[serde(default)]
    struct Counter<T> {
        #[serde(default = "get_default_count")]
        count: u8,
        label: T,
    }

    fn get_default_count() -> u8 {
        5
    }

    let key = dynojson::expr::Key::new(&Item::from([("pk", "a")])).unwrap();
    let fields = Counter::<String>::fields();
    let text = render_expressions(
        Expressions::builder().update(&key, fields.count().add(1).and(fields.label().set("a"))),
    );
    assert!(text.starts_with(r#"SET count = if_not_exists(count, 5) + 1, label = "a" IF"#), "{text}");
}

#[test]
fn key_prefix_omits_template_suffix() {
    #[derive(Dyno)]
    #[dyno(partition_key(pk = "ALL"), sort_key(sk = "ORDER#{id}#META"))]
    struct Meta {
        id: String,
    }

    let built = Expressions::builder().key_condition(Meta::partition().begins_with("a")).build().unwrap();
    assert_eq!(built.values[":dj1"], "ORDER#a".into());
}

#[test]
fn equality_is_rejected_where_equal_values_are_stored_differently() {
    use std::collections::HashSet;

    type Zoned = chrono::DateTime<chrono::FixedOffset>;

    #[derive(Dyno)]
    struct Outer {
        unordered: Wrapper<HashSet<u8>>,
        decimal: Wrapper<Option<rust_decimal::Decimal>>,
        times: Vec<(u8, Zoned)>,
        groups: Vec<HashSet<u8>>,
        utc_times: Vec<chrono::DateTime<chrono::Utc>>,
    }

    #[derive(Dyno)]
    struct Wrapper<T> {
        inner: T,
    }

    let fields = Outer::fields();
    let build = |condition| Expressions::builder().filter::<Outer>(condition).build();
    for condition in [
        fields.unordered().eq(Wrapper { inner: HashSet::from([1, 2]) }),
        fields.decimal().eq(Wrapper { inner: Some(1.into()) }),
        fields.times().eq(vec![(1, Zoned::default())]),
        fields.groups().contains(HashSet::from([1, 2])),
    ] {
        assert!(build(condition).unwrap_err().to_string().contains("can be stored differently"));
    }
    build(fields.utc_times().eq(vec![chrono::DateTime::UNIX_EPOCH])).unwrap();
}

#[test]
fn range_over_key_function_requires_as_text() {
    #[derive(Dyno)]
    #[dyno(partition_key(pk = "V"), sort_key(sk = format_version(version)))]
    struct Release {
        version: u8,
    }

    fn format_version(version: &u8) -> String {
        format!("v{version}")
    }

    let build = |range| Expressions::builder().key_condition(range).build();
    assert!(build(Release::partition().ge(9)).unwrap_err().to_string().contains("as_text()"));
    assert_eq!(build(Release::partition().as_text().ge(9)).unwrap().values[":dj1"], "v9".into());
}

#[test]
fn condition_with_10_000_alternating_operators_is_rejected() {
    let score = User::fields().score();
    let join = |condition: Condition<User>, index: u32| {
        if index.is_multiple_of(2) { condition.and(score.gt(1)) } else { condition.or(score.lt(9)) }
    };
    assert!(render_filter((0..10_000).fold(score.eq(0), join)).contains("limit of 300 operators"));
}

#[test]
fn filter_on_deeply_nested_aliases_is_rejected() {
    #[derive(Dyno)]
    struct Node {
        #[dyno(rename = "n")]
        next: Option<Box<Node>>,
        #[dyno(rename = "w")]
        weight: u8,
    }

    let path = (0..30).fold(Node::fields().next(), |path, _| path.next());
    let error = Expressions::builder().filter(path.weight().eq(1)).build().unwrap_err();
    assert!(error.to_string().contains("migrated"), "{error}");
}

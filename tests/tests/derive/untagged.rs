//! An untagged enum reads the variant that was written.

use dynojson::{Dyno, ErrorKind};

use super::*;

#[test]
fn float_variant_does_not_round_an_integer() {
    #[derive(Dyno, Debug, PartialEq)]
    struct Float {
        v: f64,
    }

    #[derive(Dyno, Debug, PartialEq)]
    struct Wrapper {
        #[serde(flatten)]
        inner: Float,
    }

    #[derive(Dyno, Debug, PartialEq)]
    #[serde(untagged)]
    enum Reading {
        Flattened {
            #[serde(flatten)]
            inner: Float,
        },
        Wrapped(Wrapper),
        Direct {
            v: f64,
        },
        Integer {
            v: u64,
        },
    }

    assert_stored_as(Reading::Integer { v: 9_007_199_254_740_993 }, r#"{"v":{"N":"9007199254740993"}}"#);
    assert_stored_as(Reading::Flattened { inner: Float { v: 0.5 } }, r#"{"v":{"N":"0.5"}}"#);
    // Outside the enum, a float rounds.
    assert_eq!(read_item::<Wrapper>(r#"{"v":{"N":"9007199254740993"}}"#).inner.v, 9_007_199_254_740_992.0);
}

#[test]
fn none_identifies_a_struct_variant() {
    #[derive(Dyno, Debug, PartialEq)]
    #[serde(untagged)]
    enum Choice {
        A { a: Option<u8> },
        B { b: Option<u8> },
    }

    assert_stored_as(Choice::A { a: None }, r#"{"a":{"NULL":true}}"#);
    assert_stored_as(Choice::B { b: None }, r#"{"b":{"NULL":true}}"#);
    assert_stored_as(Choice::B { b: Some(1) }, r#"{"b":{"N":"1"}}"#);
    assert_eq!(read_item::<Choice>(r#"{"unknown":{"N":"1"}}"#), Choice::A { a: None });
}

#[test]
fn none_identifies_a_wrapped_or_flattened_struct() {
    #[derive(Dyno, Debug, PartialEq)]
    #[serde(deny_unknown_fields)]
    struct A {
        a: Option<u8>,
    }

    #[derive(Dyno, Debug, PartialEq)]
    struct B {
        b: Option<u8>,
    }

    #[derive(Dyno, Debug, PartialEq)]
    struct C {
        c: Option<u8>,
    }

    #[derive(Dyno, Debug, PartialEq)]
    struct D {
        d: Option<u8>,
    }

    #[derive(Dyno, Debug, PartialEq)]
    struct Wrapper {
        #[serde(flatten)]
        inner: D,
    }

    #[derive(Dyno, Debug, PartialEq)]
    #[serde(untagged)]
    enum Choice {
        A(A),
        B(Box<B>),
        C {
            #[serde(flatten)]
            inner: C,
        },
        D(Wrapper),
        Nested {
            nested: B,
        },
    }

    assert_stored_as(Choice::A(A { a: None }), r#"{"a":{"NULL":true}}"#);
    assert_stored_as(Choice::B(Box::new(B { b: None })), r#"{"b":{"NULL":true}}"#);
    assert_stored_as(Choice::C { inner: C { c: None } }, r#"{"c":{"NULL":true}}"#);
    assert_stored_as(Choice::D(Wrapper { inner: D { d: None } }), r#"{"d":{"NULL":true}}"#);
    assert_stored_as(Choice::Nested { nested: B { b: None } }, r#"{"nested":{"M":{}}}"#);
    assert_stored_as(Wrapper { inner: D { d: None } }, "{}");
}

#[test]
fn wrapped_entity_has_same_stored_form_as_unwrapped() {
    #[derive(Dyno, Debug, PartialEq)]
    #[dyno(tag(type = "user"))]
    struct User {
        name: Option<String>,
    }

    #[derive(Dyno, Debug, PartialEq)]
    #[dyno(tag(type = "team"))]
    struct Team {
        name: Option<String>,
    }

    #[derive(Dyno, Debug, PartialEq)]
    #[serde(untagged)]
    enum Entity {
        User(User),
        Team(Team),
    }

    assert_stored_as(Entity::Team(Team { name: None }), r#"{"type":{"S":"team"}}"#);
    assert_eq!(get_read_error::<Entity>(r#"{"type":{"S":"order"}}"#).kind(), ErrorKind::UnknownEntity);
}

#[derive(Dyno, Debug, PartialEq)]
#[serde(untagged)]
enum Tree {
    Left { next: Box<Tree>, left: bool },
    Right { next: Box<Tree>, right: bool },
    Leaf { leaf: bool },
}

/// Returns an item with `depth` maps around `innermost`, each of which also has the entries `siblings`.
fn format_nested_item(depth: usize, siblings: &str, innermost: &str) -> String {
    (0..depth).fold(innermost.to_owned(), |inner, _| format!(r#"{{"next":{{"M":{inner}}}{siblings}}}"#))
}

#[test]
fn recursive_enum_reads_a_deep_value() {
    let expected =
        (0..30).fold(Tree::Leaf { leaf: true }, |next, _| Tree::Right { next: Box::new(next), right: true });
    assert_stored_as(
        expected,
        &format_nested_item(30, r#","right":{"BOOL":true}"#, r#"{"leaf":{"BOOL":true}}"#),
    );
}

#[test]
fn recursive_enum_rejects_exponential_backtracking() {
    let error = get_read_error::<Tree>(&format_nested_item(30, "", r#"{"leaf":{"N":"1"}}"#));
    assert_eq!(error.kind(), ErrorKind::TooLarge, "{error}");
    assert!(error.message().contains("#[serde(tag"), "{error}");
    // The failed read does not affect later reads.
    assert_eq!(read_item::<Tree>(r#"{"leaf":{"BOOL":true}}"#), Tree::Leaf { leaf: true });
}

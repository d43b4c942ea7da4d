//! The fast paths that match field names and locate enum tags without the general parser.

use dynojson::{Dyno, ErrorKind};

use crate::{get_read_error, read_item};

#[derive(Dyno, Debug, PartialEq)]
#[serde(tag = "type")]
enum Entity {
    Outer { text: String, inner: Option<Box<Entity>> },
    Inner,
}

#[test]
fn tag_lookup_ignores_nested_tags_and_string_contents() {
    let inner = r#""inner":{"M":{"type":{"S":"Inner"}}},"subtype":{"S":"Inner"},"a,\"type":{"S":"Inner"}"#;
    for padding_length in 0..70 {
        let text = format!(r#"{}\"}}}},"type":{{"S":"Inner"}}\"#, "x".repeat(padding_length));
        let prefix = format!(r#"{{"text":{{"S":{}}},{inner}"#, serde_json::to_string(&text).unwrap());
        for tag in
            [r#""type":{"S":"Outer"}"#, r#" "type" : {"S":"Outer"}"#, r#""\u0074ype":{"S":"\u004futer"}"#]
        {
            let expected = Entity::Outer { text: text.clone(), inner: Some(Box::new(Entity::Inner)) };
            assert_eq!(read_item::<Entity>(&format!("{prefix},{tag}}}")), expected);
        }
        assert_eq!(get_read_error::<Entity>(&format!("{prefix}}}")).kind(), ErrorKind::Missing);
    }
}

#[test]
fn nested_map_does_not_inherit_parent_tag() {
    let error = get_read_error::<Entity>(r#"{"text":{"S":""},"inner":{"M":{}},"type":{"S":"Outer"}}"#);
    assert_eq!((error.kind(), error.path().to_string()), (ErrorKind::Missing, "inner.type".into()));
}

#[test]
fn syntax_error_before_tag_is_reported() {
    assert_eq!(get_read_error::<Entity>(r#"{"a":{"X":1],"type":{"S":"Inner"}}"#).kind(), ErrorKind::Syntax);
}

#[test]
fn field_name_matches_exactly_in_any_representation() {
    #[derive(Dyno, Debug, PartialEq)]
    struct Names {
        a: u8,
        ab: u8,
        #[dyno(rename = r"\n")]
        slash: u8,
    }

    let text = r#"{"abc":{"N":"9"},"\n":{"N":"9"},"ab":{"N":"2"},"\u0061":{"N":"1"},"\\n":{"N":"3"}}"#;
    assert_eq!(read_item::<Names>(text), Names { a: 1, ab: 2, slash: 3 });
    assert_eq!(get_read_error::<Names>(r#"{"a":{"N":"1"},"\u0061":{"N":"1"}}"#).kind(), ErrorKind::Duplicate);
    assert_eq!(get_read_error::<Names>(r#"{"ab":{"S":"1"}}"#).path().to_string(), "ab");
}

//! The keys that `keys()` parses from a response, if an attribute of the key is a field.

use dynojson::expr::{Expressions, Key};
use dynojson::{Dyno, ErrorKind};
use dynojson_sdk_tests::{MockResponse, MockServer};
use serde_json::{Value, json};

use crate::fixtures::create_table_handle;

#[derive(Dyno)]
#[dyno(index(by_owner, partition_key(owner_key = "{owner}#{pk}")))]
struct Document {
    #[dyno(partition_key)]
    pk: String,
    #[dyno(sort_key)]
    sk: u8,
    owner: String,
}

#[derive(Dyno)]
struct Bounded {
    #[dyno(partition_key, max_len = 2)]
    pk: String,
    #[dyno(sort_key)]
    sk: String,
}

#[derive(Dyno)]
#[dyno(partition_key(pk = "USER#{sk}"))]
struct User {
    #[dyno(sort_key)]
    sk: String,
}

/// Returns the valid keys among `items`, and the kind of the error for each other item.
async fn scan_keys<T: Dyno + serde::de::DeserializeOwned + 'static>(
    items: Value,
) -> (Vec<Key<T>>, Vec<ErrorKind>) {
    let server = MockServer::start(move |_, _| MockResponse::Ok(json!({ "Items": items }))).await;
    let page = create_table_handle(&server.client).scan::<T>().keys().lenient().await.unwrap();
    (page.items, page.unreadable.iter().map(|item| item.error.kind()).collect())
}

#[tokio::test]
async fn parsed_key_starts_with_partition_key_and_supplies_index_parts() {
    let (keys, _) = scan_keys::<Document>(json!([
        { "pk": { "S": "a" }, "sk": { "N": "1" } },
        { "sk": { "N": "1" }, "pk": { "S": "a" } },
        { "pk": { "S": "a" }, "sk": { "N": "1" }, "owner_key": { "S": "x#a" } },
    ]))
    .await;
    assert_eq!(keys.len(), 3);
    for key in keys.iter().chain([&Document::key("a", 1).unwrap()]) {
        assert_eq!(dynojson::to_string(key).unwrap(), r#"{"pk":{"S":"a"},"sk":{"N":"1"}}"#);
        let update = Document::fields().owner().set("ada");
        let expressions = Expressions::builder().update(key, update).build().unwrap();
        assert!(expressions.values.values().any(|value| value.as_str() == Some("ada#a")), "{expressions:?}");
    }
}

#[tokio::test]
async fn key_that_its_fields_cannot_contain_is_unreadable() {
    let (keys, errors) = scan_keys::<Document>(json!([
        { "pk": { "N": "1" }, "sk": { "N": "1" } },
        { "pk": { "S": "" }, "sk": { "N": "1" } },
        { "pk": { "S": "a" }, "sk": { "N": "256" } },
        { "pk": { "S": "a" }, "sk": { "S": "1" } },
    ]))
    .await;
    assert_eq!((keys, errors), (vec![], vec![ErrorKind::Key; 4]));

    let items =
        json!([{ "pk": { "S": "abc" }, "sk": { "S": "b" } }, { "pk": { "S": "ab" }, "sk": { "S": "b" } }]);
    assert_eq!(scan_keys(items).await, (vec![Bounded::key("ab", "b").unwrap()], vec![ErrorKind::Key]));
}

#[tokio::test]
async fn template_and_field_must_contain_the_same_value() {
    let items = json!([{ "pk": { "S": "USER#a" }, "sk": { "S": "b" } }, { "pk": { "S": "USER#a" }, "sk": { "S": "a" } }]);
    assert_eq!(scan_keys(items).await, (vec![User::key("a").unwrap()], vec![ErrorKind::Key]));
}

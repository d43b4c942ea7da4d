//! Creates tables from their types, and compares live tables with them.

use std::time::SystemTime;

use dynojson::sdk::Error;
use dynojson::{Dyno, TableSchema, Tag};
use dynojson_sdk_tests::{Emulator, Fault, MockResponse, MockServer, Proxy, TableSpec};
use serde_json::json;

#[derive(Dyno)]
#[dyno(tag(type = "page"), index(by_owner, partition_key(owner), projection(title)))]
#[dyno(index(by_size, sort_key(size), projection(keys_only)))]
struct Page {
    #[dyno(partition_key)]
    site: String,
    #[dyno(sort_key)]
    id: u32,
    owner: String,
    size: u32,
    title: String,
    #[dyno(ttl)]
    expires: SystemTime,
    embedding: Vec<f32>,
}

/// `Page` after a release that renamed attributes which the table's configuration contains.
#[derive(Dyno)]
struct RenamedPage {
    #[dyno(partition_key)]
    site: String,
    #[dyno(sort_key)]
    id: u32,
    #[dyno(rename = "o")]
    owner: String,
    #[dyno(rename = "t")]
    title: String,
    #[dyno(ttl, rename = "x")]
    expires: SystemTime,
    #[dyno(rename = "e")]
    embedding: Vec<f32>,
}

async fn list_differences<T: Dyno>(client: &aws_sdk_dynamodb::Client) -> Vec<String> {
    match TableSchema::new().entity::<T>().verify_table(client, "pages").await {
        Ok(_) => Vec::new(),
        Err(Error::SchemaMismatch(mismatch)) => mismatch.differences,
        Err(error) => panic!("{error}"),
    }
}

#[tokio::test]
async fn a_created_table_matches_its_types_and_not_renamed_ones() {
    let Emulator { client, .. } = Emulator::start().await;
    let schema = TableSchema::new().entity::<Page>();
    schema.create_table(&client, "pages").await.unwrap();
    assert!(matches!(schema.create_table(&client, "pages").await, Err(Error::Sdk(_))));
    let ttl = client.describe_time_to_live().table_name("pages").send().await.unwrap();
    assert_eq!(ttl.time_to_live_description.unwrap().attribute_name(), Some("expires"));
    assert_eq!(list_differences::<Page>(&client).await, [""; 0]);
    let expected = [
        r#"the TTL attribute is "expires", but the types expire items by "x""#,
        r#"the key of the index "by_owner" names "owner", but `RenamedPage` stores its field `owner` as "o""#,
        r#"the projection of the index "by_owner" names "title", but `RenamedPage` stores its field `title` as "t""#,
        r#"the TTL setting names "expires", but `RenamedPage` stores its field `expires` as "x""#,
    ];
    assert_eq!(list_differences::<RenamedPage>(&client).await, expected);
}

#[tokio::test]
async fn verification_lists_every_difference() {
    let Emulator { client, .. } = Emulator::start().await;
    let indexes = &[("by_owner", &[("owner", Tag::N), ("site", Tag::S)][..])];
    TableSpec { name: "pages", keys: &[("site", Tag::S)], indexes }.request(&client).send().await.unwrap();
    let expected = [
        r#"the table has the partition key ["site"] and no sort key, but the types have the partition key ["site"] and the sort key ["id"]"#,
        r#"the key attribute "owner" has the type N, but the types store S"#,
        r#"the index "by_owner" has the partition key ["owner"] and the sort key ["site"], but the types have the partition key ["owner"] and no sort key"#,
        r#"the index "by_size" does not exist"#,
        r#"TTL is not enabled, but the types expire items by "expires""#,
    ];
    assert_eq!(list_differences::<Page>(&client).await, expected);
}

#[tokio::test]
async fn verification_covers_projections_index_status_and_vector_indexes() {
    let create_key = |name: &str, key_type: &str| json!({ "AttributeName": name, "KeyType": key_type });
    let response = json!({
        "Table": {
            "KeySchema": [create_key("site", "HASH"), create_key("id", "RANGE")],
            "GlobalSecondaryIndexes": [{
                "IndexName": "by_owner", "IndexStatus": "CREATING", "KeySchema": [create_key("owner", "HASH")],
                "Projection": { "ProjectionType": "INCLUDE", "NonKeyAttributes": ["title"] },
            }],
            "VectorIndexes": [{ "IndexName": "similar", "VectorAttribute": { "AttributeName": "embedding" } }],
        },
    });
    let server = MockServer::start(move |_, _| MockResponse::Ok(response.clone())).await;
    let expected = [
        r#"the index "by_owner" does not project "type""#,
        r#"the index "by_owner" cannot be queried while its status is CREATING"#,
    ];
    assert_eq!(list_differences::<Page>(&server.client).await[..2], expected);
    let expected = r#"the vector index "similar" names "embedding", but `RenamedPage` stores its field `embedding` as "e""#;
    assert_eq!(list_differences::<RenamedPage>(&server.client).await.last().unwrap(), expected);
}

#[tokio::test]
async fn a_lost_response_to_create_table_is_an_unknown_outcome() {
    let proxy = Proxy::start(&Emulator::start().await).await;
    let schema = TableSchema::new().entity::<Page>().without_ttl();
    proxy.inject(&[Fault::Drop]);
    let result = schema.create_table(&proxy.client, "pages").await;
    assert!(matches!(result, Err(Error::OutcomeUnknown(_))), "{result:?}");
    proxy.inject(&[Fault::Truncate, Fault::ServerError]);
    schema.verify_table(&proxy.client, "pages").await.unwrap();
}

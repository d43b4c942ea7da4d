//! The dynoxide emulator, running in the current process.

use aws_sdk_dynamodb::config::{BehaviorVersion, Credentials, Region};
use aws_sdk_dynamodb::operation::create_table::builders::CreateTableFluentBuilder;
use aws_sdk_dynamodb::types::{
    AttributeDefinition, BillingMode, GlobalSecondaryIndex, KeySchemaElement, KeyType, Projection,
    ProjectionType,
};
use aws_sdk_dynamodb::{Client, Config};
use dynojson::Tag;
use tokio::net::TcpListener;

/// An empty in-memory DynamoDB on a loopback port. It stops with the Tokio runtime that started it.
#[derive(Debug)]
pub struct Emulator {
    /// The URL that the emulator listens on.
    pub endpoint: String,
    /// An SDK client for `endpoint`.
    pub client: Client,
}

impl Emulator {
    /// Starts an emulator.
    pub async fn start() -> Emulator {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a loopback port is free");
        let endpoint = format!("http://{}", listener.local_addr().expect("the listener has an address"));
        let database = dynoxide::Database::memory().expect("SQLite opens in memory");
        tokio::spawn(dynoxide::server::serve_on(listener, database));
        Emulator { client: client_for(&endpoint), endpoint }
    }
}

/// Returns a plain-HTTP client for `endpoint`, with dummy credentials. Reads no environment variables.
pub fn client_for(endpoint: &str) -> Client {
    let config = Config::builder()
        .behavior_version(BehaviorVersion::latest())
        .endpoint_url(endpoint)
        .region(Region::new("us-east-1"))
        .credentials_provider(Credentials::new("dummy", "dummy", None, None, "dummy"))
        .http_client(aws_smithy_http_client::Builder::new().build_http());
    Client::from_conf(config.build())
}

/// The name and type of a partition key, optionally followed by those of a sort key.
type Keys<'a> = &'a [(&'a str, Tag)];

/// The definition of a table to create.
#[derive(Debug)]
pub struct TableSpec<'a> {
    /// The table's name.
    pub name: &'a str,
    /// The primary key attributes.
    pub keys: Keys<'a>,
    /// The name and keys of each global secondary index. Each index projects all attributes.
    pub indexes: &'a [(&'a str, Keys<'a>)],
}

impl TableSpec<'_> {
    /// Returns the `CreateTable` request builder, which the caller can extend before sending.
    pub fn request(&self, client: &Client) -> CreateTableFluentBuilder {
        let mut attributes = self.keys.to_vec();
        let mut request = client
            .create_table()
            .table_name(self.name)
            .billing_mode(BillingMode::PayPerRequest)
            .set_key_schema(Some(build_key_schema(self.keys)));
        for &(name, keys) in self.indexes {
            attributes.extend(keys);
            let index = GlobalSecondaryIndex::builder()
                .index_name(name)
                .set_key_schema(Some(build_key_schema(keys)))
                .projection(Projection::builder().projection_type(ProjectionType::All).build());
            request = request.global_secondary_indexes(index.build().expect("the index is complete"));
        }
        attributes.sort();
        attributes.dedup();
        attributes.into_iter().fold(request, |request, (name, tag)| {
            let definition =
                AttributeDefinition::builder().attribute_name(name).attribute_type(tag.as_str().into());
            request.attribute_definitions(definition.build().expect("the definition is complete"))
        })
    }
}

fn build_key_schema(keys: Keys<'_>) -> Vec<KeySchemaElement> {
    let build_element = |(&(name, _), key_type)| {
        KeySchemaElement::builder()
            .attribute_name(name)
            .key_type(key_type)
            .build()
            .expect("the key is complete")
    };
    keys.iter().zip([KeyType::Hash, KeyType::Range]).map(build_element).collect()
}

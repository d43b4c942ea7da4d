//! Client and table setup for the examples that call DynamoDB.

use std::env;

use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::config::{Credentials, Region};
use aws_smithy_http_client::tls::{Provider, rustls_provider::CryptoMode};
use dynojson::TableSchema;
use dynojson::sdk::Table;
use dynojson_sdk_tests::{Emulator, client_for};

pub type ExampleResult<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Returns a client for the endpoint in the first argument, or for an in-process emulator if there is none.
///
/// A real program would build its client with `aws-config`. This one reads the region and credentials
/// from the standard `AWS_…` variables, and uses dummy values if they are unset.
async fn create_client() -> Client {
    let Some(endpoint) = env::args().nth(1) else { return Emulator::start().await.client };
    let http = aws_smithy_http_client::Builder::new().tls_provider(Provider::Rustls(CryptoMode::Ring));
    let mut config = client_for(&endpoint).config().to_builder().http_client(http.build_https());
    if let Ok(region) = env::var("AWS_REGION") {
        config = config.region(Region::new(region));
    }
    if let (Ok(access_key_id), Ok(secret_access_key)) =
        (env::var("AWS_ACCESS_KEY_ID"), env::var("AWS_SECRET_ACCESS_KEY"))
    {
        let token = env::var("AWS_SESSION_TOKEN").ok();
        config = config.credentials_provider(Credentials::new(
            access_key_id,
            secret_access_key,
            token,
            None,
            "environment",
        ));
    }
    Client::from_conf(config.build())
}

/// Creates the table, runs `example` and deletes the table. Fails if the table already exists.
pub async fn with_table(
    schema: TableSchema,
    name: &str,
    example: impl AsyncFnOnce(Table) -> ExampleResult,
) -> ExampleResult {
    let client = create_client().await;
    let result = example(schema.create_table(&client, name).await?).await;
    client.delete_table().table_name(name).send().await?;
    result
}

//! Creates the table that a [`TableSchema`] describes.

use std::time::Duration;

use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::client::Waiters;
use aws_sdk_dynamodb::error::BuildError;
use aws_sdk_dynamodb::operation::create_table::builders::CreateTableFluentBuilder;
use aws_sdk_dynamodb::types::{
    AttributeDefinition, BillingMode, GlobalSecondaryIndex, KeySchemaElement, LocalSecondaryIndex,
    Projection, TimeToLiveSpecification,
};

use super::error::{Error, Result, ServiceError, UnknownOutcome};
use super::json_object::JsonObjectBuilder;
use super::table::Table;
use super::transport::{Failure, Operation, Options};
use crate::TableSchema;
use crate::table_schema::definition::{KeyDefinition, TableDefinition};

const CREATION_TIMEOUT: Duration = Duration::from_secs(600);

/// Sends a change to a table's configuration. A retry of an applied change fails, so its outcome is unknown.
async fn send_change(builder: impl Operation) -> Result<()> {
    match Options::new(builder).send(JsonObjectBuilder::default(), |(): &mut (), _, _| Ok(false)).await {
        Err(Failure::Ambiguous(cause)) => {
            Err(Error::OutcomeUnknown(Box::new(UnknownOutcome { keys: Vec::new(), cause: *cause })))
        }
        result => Ok(result.map(drop)?),
    }
}

impl TableSchema {
    /// Returns a handle to the table `name`, with this schema's key. No request is sent.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] with the error of [`validate`](TableSchema::validate).
    pub fn open_table(&self, client: &Client, name: &str) -> Result<Table> {
        Ok(self.resolve()?.open_table(client, name))
    }

    /// Creates the table `name` with on-demand billing, waits until it is active, and enables its TTL.
    ///
    /// ```no_run
    #[doc = call_example_prelude!()]
    /// # let client = table.client().clone();
    /// let table = dynojson::TableSchema::new().entity::<Order>().create_table(&client, "orders").await?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] with the error of [`validate`](TableSchema::validate). [`Error::Sdk`] if a request fails,
    /// as it does if the table exists, or if the table is not active after ten minutes.
    /// [`Error::OutcomeUnknown`] if a response was lost; [`verify_table`](TableSchema::verify_table) then shows
    /// what was applied.
    pub async fn create_table(&self, client: &Client, name: &str) -> Result<Table> {
        self.create_table_with(client, name, |builder| builder).await
    }

    /// Like [`create_table`](TableSchema::create_table), but `configure` sets further options, such as a stream.
    ///
    /// # Errors
    ///
    /// The same as for [`create_table`](TableSchema::create_table).
    pub async fn create_table_with(
        &self,
        client: &Client,
        name: &str,
        configure: impl FnOnce(CreateTableFluentBuilder) -> CreateTableFluentBuilder,
    ) -> Result<Table> {
        let definition = self.resolve()?;
        let request = definition.configure_request(client.create_table().table_name(name));
        send_change(configure(request.map_err(ServiceError::construction_failure)?)).await?;
        let waiter = client.wait_until_table_exists().table_name(name);
        waiter.wait(CREATION_TIMEOUT).await.map_err(ServiceError::timeout_error)?;
        if let Some(attribute) = &definition.ttl_attribute {
            let specification =
                TimeToLiveSpecification::builder().enabled(true).attribute_name(attribute).build();
            let request = client.update_time_to_live().table_name(name);
            let request = request
                .time_to_live_specification(specification.map_err(ServiceError::construction_failure)?);
            send_change(request).await?;
        }
        Ok(definition.open_table(client, name))
    }
}

impl TableDefinition {
    pub(super) fn open_table(&self, client: &Client, name: &str) -> Table {
        Table::with_key_names(client, name, &Vec::from_iter(self.key.iter_names().map(String::as_str)))
    }

    fn configure_request(
        &self,
        request: CreateTableFluentBuilder,
    ) -> Result<CreateTableFluentBuilder, BuildError> {
        let mut request = request
            .billing_mode(BillingMode::PayPerRequest)
            .set_key_schema(Some(build_key_schema(&self.key)?));
        for (name, tag) in &self.attribute_types {
            let attribute =
                AttributeDefinition::builder().attribute_name(name).attribute_type(tag.as_str().into());
            request = request.attribute_definitions(attribute.build()?);
        }
        for (name, index) in &self.indexes {
            let key_schema = Some(build_key_schema(&index.key)?);
            let attributes = index.non_key_attributes.clone().filter(|names| !names.is_empty());
            let projection = Projection::builder()
                .projection_type(index.get_projection_type().into())
                .set_non_key_attributes(attributes.map(Vec::from_iter))
                .build();
            request = if index.is_local {
                let index = LocalSecondaryIndex::builder().index_name(name).set_key_schema(key_schema);
                request.local_secondary_indexes(index.projection(projection).build()?)
            } else {
                let index = GlobalSecondaryIndex::builder().index_name(name).set_key_schema(key_schema);
                request.global_secondary_indexes(index.projection(projection).build()?)
            };
        }
        Ok(request)
    }
}

fn build_key_schema(key: &KeyDefinition) -> Result<Vec<KeySchemaElement>, BuildError> {
    key.iter_elements()
        .map(|(name, key_type)| {
            KeySchemaElement::builder().attribute_name(name).key_type(key_type.into()).build()
        })
        .collect()
}

//! The JSON of requests: rendered expressions, and their combination with the SDK's own members.

use std::collections::BTreeMap;

use aws_sdk_dynamodb::config::interceptors::BeforeSerializationInterceptorContextMut;
use aws_sdk_dynamodb::config::{ConfigBag, Intercept, RuntimeComponents};
use aws_sdk_dynamodb::error::BoxError;
use aws_sdk_dynamodb::operation::delete_item::DeleteItemInput;
use aws_sdk_dynamodb::types::{AttributeValue, ReturnConsumedCapacity};
use aws_sdk_dynamodb::{Client, Config};
use dynojson::expr::{Expressions, attribute};
use dynojson::sdk::{Error, Table};
use dynojson::{Dyno, ErrorKind, Item};
use dynojson_sdk_tests::{MockResponse, MockServer};
use serde_json::{Value, json};

#[derive(Dyno)]
struct Counter {
    #[dyno(partition_key)]
    id: String,
    count: Option<u8>,
    #[serde(default)]
    labels: BTreeMap<String, String>,
}

async fn start_server() -> MockServer {
    MockServer::start(|_, _| MockResponse::Ok(json!({}))).await
}

/// Changes the SDK's typed input of a delete.
#[derive(Debug)]
struct DeleteInterceptor(fn(&mut DeleteItemInput));

impl Intercept for DeleteInterceptor {
    fn name(&self) -> &'static str {
        "delete"
    }

    fn modify_before_serialization(
        &self,
        context: &mut BeforeSerializationInterceptorContextMut<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        self.0(context.input_mut().downcast_mut().ok_or("the call is not a delete")?);
        Ok(())
    }
}

#[tokio::test]
async fn update_sends_escaped_names_and_values() {
    let server = start_server().await;
    let label = Counter::fields().labels().entry("a\"\\\n");
    let update = Counter::fields().count().remove().and(label.set("é\"\t"));
    let table = Table::new(&server.client, "counters", "id");
    table.update(&Counter::key("k").unwrap(), update).condition(label.ne("é\"\t")).await.unwrap();

    let request = &server.requests()[0];
    assert_eq!(request["UpdateExpression"], "SET #dj0.#dj1 = :dj0 REMOVE #dj2");
    assert_eq!(
        request["ExpressionAttributeNames"],
        json!({ "#dj0": "labels", "#dj1": "a\"\\\n", "#dj2": "count", "#dj3": "id" })
    );
    assert_eq!(
        request["ExpressionAttributeValues"],
        json!({ ":dj0": { "S": "é\"\t" }, ":dj1": { "S": "M" } })
    );
}

#[tokio::test]
async fn calls_send_the_same_expressions_as_the_public_builder() {
    let server = start_server().await;
    let values: Item = dynojson::from_str(
        r#"{"b":{"B":"AAE="},"n":{"N":"12345678901234567890.123456789"},"f":{"N":"-1.5"},"t":{"BOOL":true},
            "l":{"L":[{"NULL":true},{"M":{}}]},"ss":{"SS":["a"]},"ns":{"NS":["1","2.5"]},"bs":{"BS":["AA=="]}}"#,
    )
    .unwrap();
    let key = Counter::key("k").unwrap();
    let create_update = || {
        let changes =
            values.iter().map(|(name, value)| attribute::<_, dynojson::Value>(name).set(value.clone()));
        changes.chain([Counter::fields().labels().remove_entry("x")]).collect()
    };
    let create_condition = || Counter::fields().count().lt(3).or(Counter::fields().count().eq(None));
    let table = Table::new(&server.client, "counters", "id");
    table.update(&key, create_update()).condition(create_condition()).await.unwrap();

    let expressions = Expressions::builder().update(&key, create_update()).condition(create_condition());
    let mut expected = serde_json::to_value(expressions.build().unwrap()).unwrap();
    expected["TableName"] = json!("counters");
    expected["Key"] = json!({ "id": { "S": "k" } });
    expected["ReturnValuesOnConditionCheckFailure"] = json!("ALL_OLD");
    assert_eq!(server.requests(), [expected]);
}

#[tokio::test]
async fn unconditional_upsert_does_not_request_the_old_item() {
    let server = start_server().await;
    let table = Table::new(&server.client, "counters", "id");
    table.update(&Counter::key("k").unwrap(), Counter::fields().count().set(1).upsert()).await.unwrap();
    let expected = json!({
        "TableName": "counters", "Key": { "id": { "S": "k" } }, "UpdateExpression": "SET #dj0 = :dj0",
        "ExpressionAttributeNames": { "#dj0": "count" }, "ExpressionAttributeValues": { ":dj0": { "N": "1" } },
    });
    assert_eq!(server.requests(), [expected]);
}

#[tokio::test]
async fn values_may_exceed_one_item_but_not_the_placeholder_limit() {
    let server = start_server().await;
    let table = Table::new(&server.client, "counters", "id");
    let send_values = async |count: usize| {
        let tests =
            (0..count).map(|index| attribute::<Counter, String>("a").ne(index.to_string().repeat(400_000)));
        table
            .delete(&Counter::key("k").unwrap())
            .condition(tests.reduce(|all, test| all.and(test)).unwrap())
            .await
    };
    send_values(5).await.unwrap();
    let error = send_values(6).await.unwrap_err();
    assert!(matches!(&error, Error::Invalid(error) if error.kind() == ErrorKind::TooLarge), "{error}");
    assert_eq!(server.requests().len(), 1);
}

#[tokio::test]
async fn table_names_that_resemble_members_are_sent_unchanged() {
    for name in ["Expression", "ConditionExpression", "RequestItems", "a{[\"\\"] {
        let server = start_server().await;
        let table = Table::new(&server.client, name, "id");
        let key = Counter::key("k").unwrap();
        table.delete(&key).await.unwrap();
        table.batch().delete(&key).await.unwrap();
        let batch = table.batch().with(|batch| batch.return_consumed_capacity(ReturnConsumedCapacity::Total));
        batch.delete(&key).await.unwrap();

        let key = json!({ "id": { "S": "k" } });
        let writes = json!({ name: [{ "DeleteRequest": { "Key": key } }] });
        let expected = [
            json!({ "TableName": name, "Key": key }),
            json!({ "RequestItems": writes }),
            json!({ "RequestItems": writes, "ReturnConsumedCapacity": "TOTAL" }),
        ];
        assert_eq!(server.requests(), expected);
    }
}

/// Sends a conditional delete with `modify_input` as an interceptor of the client, and then of the call.
async fn send_intercepted_deletes(
    modify_input: fn(&mut DeleteItemInput),
) -> (Vec<Option<Error>>, Vec<Value>) {
    let server = start_server().await;
    let create_delete = |client: &Client| {
        Table::new(client, "counters", "id").delete(&Counter::key("k").unwrap()).if_present()
    };
    let config = server.client.config().to_builder().interceptor(DeleteInterceptor(modify_input));
    let overrides = Config::builder().interceptor(DeleteInterceptor(modify_input));
    let errors = vec![
        create_delete(&Client::from_conf(config.build())).await.err(),
        create_delete(&server.client).config_override(overrides).await.err(),
    ];
    (errors, server.requests())
}

#[tokio::test]
async fn members_that_an_interceptor_sets_are_merged() {
    let mut expected = json!({
        "TableName": "test-counters", "Key": { "id": { "S": "k" } }, "ConditionExpression": "attribute_exists(#dj0)",
        "ExpressionAttributeNames": { "#dj0": "id" }, "ReturnValuesOnConditionCheckFailure": "ALL_OLD",
    });
    let (_, requests) =
        send_intercepted_deletes(|input| input.table_name = Some("test-counters".into())).await;
    assert_eq!(requests, [expected.clone(), expected.clone()]);

    let (_, requests) =
        send_intercepted_deletes(|input| input.condition_expression = Some("a = b".into())).await;
    expected["TableName"] = json!("counters");
    expected["ConditionExpression"] = json!("(attribute_exists(#dj0)) AND (a = b)");
    assert_eq!(requests, [expected.clone(), expected]);
}

#[tokio::test]
async fn key_that_an_interceptor_sets_is_rejected() {
    let (errors, requests) = send_intercepted_deletes(|input| {
        input.key = Some([("id".to_owned(), AttributeValue::S("other".into()))].into());
    })
    .await;
    for error in errors {
        assert!(
            matches!(&error, Some(Error::Invalid(error)) if error.kind() == ErrorKind::Duplicate),
            "{error:?}"
        );
    }
    assert_eq!(requests.len(), 0);
}

#[tokio::test]
async fn batch_separates_writes_to_one_key_in_any_attribute_order() {
    let items = [
        r#"{"pk":{"S":"a"},"sk":{"S":"b"}}"#,
        r#"{"sk":{"S":"b"},"pk":{"S":"a"}}"#,
        r#"{"pk":{"S":"a"},"m":{"M":{"sk":{"S":"x"}}},"sk":{"S":"b"}}"#,
        r#"{"pk2":{"S":"x"},"pk":{"S":"a"},"sk2":{"S":"y"},"sk":{"S":"b"}}"#,
        r#"{"pk":{"S":"b"},"sk":{"S":"a"}}"#,
    ];
    let server = start_server().await;
    let batch = Table::with_sort_key(&server.client, "shop", "pk", "sk").batch();
    batch.put_all(items.map(|item| dynojson::from_str::<Item>(item).unwrap())).await.unwrap();
    let count_writes = |request: &Value| request["RequestItems"]["shop"].as_array().unwrap().len();
    assert_eq!(Vec::from_iter(server.requests().iter().map(count_writes)), [1, 1, 1, 2]);
}

#[tokio::test]
async fn count_sums_pages_and_retries_a_truncated_one() {
    let last_key = json!({ "id": { "S": "k" } });
    let first_page = json!({ "Count": 7, "LastEvaluatedKey": last_key, "ScannedCount": 9 });
    let server = MockServer::start(move |request_index, _| match request_index {
        0 => MockResponse::TruncatedJson(first_page.clone()),
        1 => MockResponse::Ok(first_page.clone()),
        _ => MockResponse::Ok(json!({ "Count": 5, "ScannedCount": 6 })),
    })
    .await;
    assert_eq!(Table::new(&server.client, "counters", "id").scan::<Counter>().count().await.unwrap(), 12);
    let first_request = json!({ "TableName": "counters", "Select": "COUNT" });
    let last_request = json!({ "TableName": "counters", "Select": "COUNT", "ExclusiveStartKey": last_key });
    assert_eq!(server.requests(), [first_request.clone(), first_request, last_request]);
}

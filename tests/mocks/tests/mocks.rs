//! Each call works with the typed rules of aws-smithy-mocks, whose client opens no socket.

use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::operation::batch_get_item::BatchGetItemOutput;
use aws_sdk_dynamodb::operation::batch_write_item::BatchWriteItemOutput;
use aws_sdk_dynamodb::operation::delete_item::DeleteItemOutput;
use aws_sdk_dynamodb::operation::put_item::PutItemError;
use aws_sdk_dynamodb::operation::query::QueryOutput;
use aws_sdk_dynamodb::operation::scan::ScanOutput;
use aws_sdk_dynamodb::operation::transact_get_items::TransactGetItemsOutput;
use aws_sdk_dynamodb::operation::transact_write_items::TransactWriteItemsOutput;
use aws_sdk_dynamodb::operation::update_item::UpdateItemOutput;
use aws_sdk_dynamodb::types::error::ConditionalCheckFailedException;
use aws_sdk_dynamodb::types::{AttributeValue, ItemResponse};
use aws_smithy_mocks::{Rule, RuleMode, mock, mock_client};
use dynojson::expr::Refusal;
use dynojson::sdk::{self, Attributes, ReadTransaction, Table, Transaction};
use dynojson::{Dyno, TableSchema};

#[derive(Dyno, Debug, PartialEq)]
struct User {
    #[dyno(partition_key)]
    id: u8,
    #[dyno(binary)]
    avatar: Vec<u8>,
    #[dyno(version)]
    version: u8,
}

fn create_user(id: u8) -> User {
    User { id, avatar: vec![0, 255], version: 1 }
}

fn create_item(id: u8) -> Attributes {
    sdk::to_item(create_user(id)).unwrap()
}

fn create_key(id: u8) -> Attributes {
    Attributes::from([("id".into(), AttributeValue::N(id.to_string()))])
}

fn open_table(rules: &[&Rule]) -> Table {
    let client = mock_client!(aws_sdk_dynamodb, RuleMode::Sequential, rules, |config| config
        .endpoint_url("http://127.0.0.1:1"));
    TableSchema::new().entity::<User>().open_table(&client, "users").unwrap()
}

#[tokio::test]
async fn paginated_reads_use_typed_pages() {
    let first_page = mock!(Client::query)
        .match_requests(|input| {
            input.key_condition_expression().is_some() && input.exclusive_start_key().is_none()
        })
        .then_output(|| {
            QueryOutput::builder().items(create_item(1)).set_last_evaluated_key(Some(create_key(1))).build()
        });
    let last_page = mock!(Client::query)
        .match_requests(|input| input.exclusive_start_key() == Some(&create_key(1)))
        .then_output(|| QueryOutput::builder().items(create_item(2)).build());
    let count = mock!(Client::scan).then_output(|| ScanOutput::builder().count(42).build());
    let table = open_table(&[&first_page, &last_page, &count]);
    assert_eq!(table.query(User::partition(1)).await.unwrap(), [create_user(1), create_user(2)]);
    assert_eq!(table.scan::<User>().count().await.unwrap(), 42);
}

#[tokio::test]
async fn writes_use_typed_outputs_and_errors() {
    let update = mock!(Client::update_item)
        .match_requests(|input| input.key() == Some(&create_key(1)) && input.update_expression().is_some())
        .then_output(|| UpdateItemOutput::builder().set_attributes(Some(create_item(1))).build());
    let delete = mock!(Client::delete_item).then_output(|| DeleteItemOutput::builder().build());
    let put = mock!(Client::put_item).then_error(|| {
        let exception = ConditionalCheckFailedException::builder().set_item(Some(create_item(1)));
        PutItemError::ConditionalCheckFailedException(exception.build())
    });
    let (table, key) = (open_table(&[&update, &delete, &put]), User::key(1).unwrap());
    assert_eq!(
        table.update(&key, User::fields().avatar().set(vec![1])).return_new().await.unwrap(),
        create_user(1)
    );
    assert_eq!(table.delete(&key).return_old().await.unwrap(), None);
    let error = table.save(&mut User { version: 9, ..create_user(1) }).await.unwrap_err();
    assert_eq!(error.refusal(), Some(&Refusal::VersionConflict));
}

#[tokio::test]
async fn repeated_calls_each_expose_their_own_key() {
    let rules = [1, 2].map(|id| {
        mock!(Client::delete_item)
            .match_requests(move |input| input.key() == Some(&create_key(id)))
            .then_output(|| DeleteItemOutput::builder().build())
    });
    let table = open_table(&rules.each_ref());
    for id in [1, 2] {
        table.delete(&User::key(id).unwrap()).await.unwrap();
    }
    assert_eq!(rules.map(|rule| rule.num_calls()), [1, 1]);
}

#[tokio::test]
async fn batches_and_transactions_expose_their_items() {
    let batch_write = mock!(Client::batch_write_item)
        .match_requests(|input| {
            input.request_items().unwrap()["users"][0].put_request().unwrap().item == create_item(1)
        })
        .then_output(|| BatchWriteItemOutput::builder().build());
    let batch_get = mock!(Client::batch_get_item)
        .match_requests(|input| {
            input.request_items().unwrap()["users"].keys == [create_key(1), create_key(2)]
        })
        .then_output(|| {
            BatchGetItemOutput::builder().responses("users", vec![create_item(2), create_item(1)]).build()
        });
    let transact_write = mock!(Client::transact_write_items)
        .match_requests(|input| input.transact_items()[0].put().unwrap().item == create_item(3))
        .then_output(|| TransactWriteItemsOutput::builder().build());
    let transact_get = mock!(Client::transact_get_items).then_output(|| {
        TransactGetItemsOutput::builder()
            .responses(ItemResponse::builder().set_item(Some(create_item(1))).build())
            .build()
    });
    let table = open_table(&[&batch_write, &batch_get, &transact_write, &transact_get]);
    let keys = [User::key(1).unwrap(), User::key(2).unwrap()];

    table.batch().ignore_version().put(&create_user(1)).await.unwrap();
    assert_eq!(table.get_many(&keys).await.unwrap(), [create_user(1), create_user(2)]);
    Transaction::new(table.client()).and(table.put(&create_user(3)).if_absent()).await.unwrap();
    let mut transaction = ReadTransaction::new(table.client());
    let slot = transaction.add(table.get(&keys[0]));
    assert_eq!(transaction.send().await.unwrap().take(slot).unwrap(), Some(create_user(1)));
}

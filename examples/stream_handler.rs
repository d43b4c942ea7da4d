//! A Lambda function on the stream of a table that contains several entities.
//!
//! It logs changes to orders, skips unknown entities, and tells Lambda to retry from
//! the first record that fails. The event source mapping needs `ReportBatchItemFailures`.

use dynojson::Dyno;
use dynojson::envelope::{BatchResponse, Change, Event};
use lambda_runtime::{Error, LambdaEvent, service_fn};

#[derive(Dyno)]
#[serde(tag = "type")]
enum Entity {
    Order {
        #[dyno(rename = "pk")]
        id: String,
        status: String,
    },
}

#[tokio::main]
async fn main() -> Result<(), Error> {
    lambda_runtime::run(service_fn(handle_event)).await
}

async fn handle_event(event: LambdaEvent<Event<Entity>>) -> Result<BatchResponse, Error> {
    let mut response = BatchResponse::default();
    for record in event.payload {
        match record {
            Ok(change) => log_change(&change),
            Err(error) if error.is_unknown_entity() => {}
            Err(error) => {
                eprintln!("{error}");
                response.fail(error.batch_id());
                // Lambda also redelivers all subsequent records.
                break;
            }
        }
    }
    Ok(response)
}

fn log_change(change: &Change<Entity>) {
    match (&change.old, &change.new) {
        (_, Some(Entity::Order { id, status })) => println!("{id:?} is now {status:?}"),
        (Some(Entity::Order { id, .. }), None) if change.expired => println!("{id:?} has expired"),
        _ => println!("{} of {:?}", change.kind.as_str(), change.keys),
    }
}

//! Customers, orders and stock in one table.
//!
//! `cargo run -p dynojson-examples --features aws --bin shop [ENDPOINT]`

mod aws;

use dynojson::expr::Keyed;
use dynojson::sdk::{Error, Table, Transaction};
use dynojson::{Dyno, TableSchema};

use crate::aws::ExampleResult;

#[derive(Dyno, Clone, Debug)]
#[dyno(tag(type = "customer"), partition_key(pk = "CUSTOMER#{id}"), sort_key(sk = "PROFILE"))]
struct Customer {
    id: String,
    #[dyno(rename = "addr")]
    address: Address,
    #[dyno(version)]
    version: u32,
}

#[derive(Dyno, Clone, Debug)]
struct Address {
    street: String,
    city: String,
}

#[derive(Dyno, Debug)]
#[dyno(tag(type = "order"), partition_key(pk = "CUSTOMER#{customer}"), sort_key(sk = "ORDER#{year:04}#{id}"))]
#[dyno(index(to_ship, name = "gsi1", partition_key(gsi1pk = compute_queue_key(status)), sort_key(gsi1sk = "{year:04}#{id}")))]
struct Order {
    customer: String,
    year: u16,
    id: String,
    status: Status,
    #[dyno(max_items = 20)]
    lines: Vec<Line>,
}

#[derive(Dyno, Debug, PartialEq)]
enum Status {
    Placed,
    Shipped,
}

/// Returns `None` for a shipped order, so the index contains only unshipped orders.
fn compute_queue_key(status: &Status) -> Option<&'static str> {
    (*status == Status::Placed).then_some("TO_SHIP")
}

#[derive(Dyno, Debug)]
struct Line {
    sku: String,
    #[dyno(rename = "n")]
    quantity: u32,
}

#[derive(Dyno, Debug)]
#[dyno(tag(type = "stock"), partition_key(pk = "STOCK#{sku}"), sort_key(sk = "STOCK"))]
struct Stock {
    sku: String,
    left: u32,
}

/// Any entity in a customer's partition.
#[derive(Dyno, Debug)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Entity {
    Customer(Customer),
    Order(Order),
}

/// Stores the order and decrements its stock in one transaction.
async fn place_order(table: &Table, id: &str, lines: &[(&str, u32)]) -> ExampleResult {
    let lines = lines.iter().map(|&(sku, quantity)| Line { sku: sku.into(), quantity }).collect();
    let order = Order { customer: "ada".into(), year: 2027, id: id.into(), status: Status::Placed, lines };

    let mut transaction = Transaction::new(table.client())
        .and(table.check(&Customer::key(&order.customer)?, Customer::fields().id().exists()))
        .and(table.put(&order).if_absent());
    for line in &order.lines {
        // `left` is unsigned, so the update fails if the result would be negative.
        let decrement = Stock::fields().left().subtract(line.quantity);
        transaction = transaction.and(table.update(&Stock::key(&line.sku)?, decrement));
    }
    match transaction.await {
        Ok(()) => println!("order {id} is placed"),
        Err(Error::Condition(failed)) => match failed.old() {
            Ok(Some(Stock { sku, left })) => println!("order {id} is rejected: only {left} of {sku} left"),
            _ => return Err(Error::Condition(failed).into()),
        },
        Err(error) => return Err(error.into()),
    }
    Ok(())
}

/// Sets `city` with optimistic locking: the stored version must equal `customer.version`.
async fn change_city(table: &Table, customer: &Customer, city: &str) -> ExampleResult {
    let update = table.update(&customer.to_key()?, Customer::fields().address().city().set(city));
    match update.if_version(customer.version).return_new().await {
        Ok(updated) => println!("{} moves to {city}, at version {}", updated.id, updated.version),
        Err(Error::Condition(failed)) => match failed.old()? {
            Some(Customer { version, address, .. }) => {
                println!("the move to {city} is rejected: version {version} has {}", address.city);
            }
            None => return Err(Error::Condition(failed).into()),
        },
        Err(error) => return Err(error.into()),
    }
    Ok(())
}

async fn run_example(table: Table) -> ExampleResult {
    let address = Address { street: "1 Main Street".into(), city: "London".into() };
    let ada = Customer { id: "ada".into(), address, version: 1 };
    let stock = [("tea", 10), ("kettle", 1)].map(|(sku, left)| Stock { sku: sku.into(), left });
    table.put(&ada).if_absent().await?;
    table.batch().put_all(&stock).await?;

    change_city(&table, &ada, "Berlin").await?;
    change_city(&table, &ada, "Paris").await?;

    place_order(&table, "a", &[("tea", 2), ("kettle", 1)]).await?;
    place_order(&table, "b", &[("tea", 1), ("kettle", 1)]).await?;
    place_order(&table, "c", &[("tea", 3)]).await?;

    // Setting the status also removes the order from the index.
    table.update(&Order::key("ada", 2027, "a")?, Order::fields().status().set(Status::Shipped)).await?;
    for order in table.query(Order::to_ship(Status::Placed).ge(2027)).await? {
        println!("order {} is not shipped yet", order.id);
    }

    for entity in table.query(Customer::partition("ada").whole()).consistent().await? {
        match entity {
            Entity::Customer(customer) => println!("{} lives in {}", customer.id, customer.address.city),
            Entity::Order(order) => println!("order {} is {:?}", order.id, order.status),
        }
    }
    let tea = table.get(&Stock::key("tea")?).consistent().await?.ok_or("stock item `tea` does not exist")?;
    println!("{} of tea left", tea.left);
    Ok(())
}

#[tokio::main]
async fn main() -> ExampleResult {
    let schema = TableSchema::new().entity::<Entity>().entity::<Stock>();
    aws::with_table(schema, "dynojson-example-shop", run_example).await
}

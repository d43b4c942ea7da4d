//! Reads the mixed entities of one table as an enum.

use std::collections::BTreeSet;

use dynojson::{Dyno, ErrorKind, Number};

#[derive(Dyno, Debug)]
#[serde(tag = "type")]
enum Entity {
    Customer {
        name: String,
        #[dyno(set)]
        roles: BTreeSet<String>,
    },
    Invoice(Invoice),
}

#[derive(Dyno, Debug)]
struct Invoice {
    #[dyno(rename = "amt")]
    amount: Number,
}

fn main() -> dynojson::Result<()> {
    // DynamoDB returns attributes in any order, so the tag can be at any position.
    let page = [
        r#"{"roles":{"SS":["admin"]},"type":{"S":"Customer"},"name":{"S":"Acme"}}"#,
        r#"{"amt":{"N":"1234567890123456789012345678.05"},"type":{"S":"Invoice"}}"#,
        r#"{"type":{"S":"Refund"}}"#,
    ];
    for item in page {
        match dynojson::from_str::<Entity>(item) {
            Ok(entity) => println!("{entity:?}\n  {}", dynojson::to_string(&entity)?),
            Err(error) if error.kind() == ErrorKind::UnknownEntity => println!("Skipped: {error}"),
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

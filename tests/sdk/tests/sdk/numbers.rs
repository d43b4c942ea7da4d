//! Order and arithmetic follow the Rust type, or are rejected.

use std::time::{Duration, SystemTime};

use dynojson::expr::{Refusal, Update};
use dynojson::sdk::{Error, Table};
use dynojson::{Dyno, Item};
use rust_decimal::Decimal;

use crate::fixtures::{Status, create_shop_table};

#[derive(Dyno, Clone, Debug, PartialEq)]
#[dyno(partition_key(pk = "METER"), sort_key(sk = "V#{version}"))]
struct Meter {
    version: u32,
    text_price: Decimal,
    #[dyno(number)]
    unscaled_price: Decimal,
    #[dyno(number, scale = 2)]
    price: Decimal,
    #[dyno(ttl)]
    expires: SystemTime,
    status: Status,
    single: f32,
    double: f64,
    wide: i128,
}

fn create_meter(version: u32, price: i64) -> Meter {
    Meter {
        version,
        text_price: price.into(),
        unscaled_price: Decimal::ONE / Decimal::from(3),
        price: price.into(),
        expires: SystemTime::UNIX_EPOCH + Duration::from_secs(10),
        status: Status::Open,
        single: 3e38,
        double: 0.1,
        wide: 9 * 10_i128.pow(37),
    }
}

async fn create_meter_table() -> Table {
    let table = create_shop_table().await;
    table.batch().put_all([create_meter(9, 9), create_meter(10, 100), create_meter(12, 2000)]).await.unwrap();
    table
}

fn list_versions(meters: Vec<Meter>) -> Vec<u32> {
    meters.into_iter().map(|meter| meter.version).collect()
}

#[tokio::test]
async fn text_order_must_be_requested() {
    let table = create_meter_table().await;
    let fields = Meter::fields();
    let query = || table.query(Meter::partition());
    for rejected in [
        query().filter(fields.text_price().gt(Decimal::from(50))),
        query().filter(fields.status().lt(Status::Shipped)),
        query().descending(),
        table.query(Meter::partition().ge(9)),
    ] {
        let Err(Error::Invalid(error)) = rejected.await else { panic!("text was ordered implicitly") };
        assert!(error.to_string().contains("as_text"), "{error}");
    }
    assert_eq!(list_versions(query().filter(fields.price().gt(Decimal::from(50))).await.unwrap()), [10, 12]);
    let by_text = fields.text_price().as_text().gt(Decimal::from(50));
    assert_eq!(list_versions(query().filter(by_text).await.unwrap()), [9]);
    assert_eq!(list_versions(table.query(Meter::partition().as_text().ge(9)).await.unwrap()), [9]);
}

#[tokio::test]
async fn a_comparison_uses_the_value_that_a_read_returns() {
    let table = create_meter_table().await;
    let fields = Meter::fields();
    let count = async |filter| table.scan::<Meter>().filter(filter).await.unwrap().len();
    let fractional = SystemTime::UNIX_EPOCH + Duration::from_millis(10_500);
    assert_eq!(
        (count(fields.expires().lt(fractional)).await, count(fields.expires().eq(fractional)).await),
        (3, 0)
    );
    assert_eq!((count(fields.double().eq(0.1)).await, count(fields.double().gt(0.1)).await), (3, 0));
    assert_eq!((count(fields.double().le(0.1)).await, count(fields.double().lt(0.1)).await), (3, 0));
}

#[tokio::test]
async fn arithmetic_cannot_leave_an_unreadable_number() {
    let table = create_meter_table().await;
    let fields = Meter::fields();
    let key = Meter::key(9).unwrap();
    for (update, path) in [
        (fields.single().add(3e38), fields.single().path()),
        (fields.wide().add(9 * 10_i128.pow(37)), fields.wide().path()),
        (fields.price().add(Decimal::MAX / Decimal::from(100)), fields.price().path()),
    ] {
        let error = table.update(&key, update).await.unwrap_err();
        assert_eq!(error.refusal(), Some(&Refusal::OutOfBounds(path)), "{error}");
    }
    for (update, fix) in [
        (fields.unscaled_price().add(Decimal::from(100)), "scale"),
        (fields.price().add(Decimal::new(1, 3)), "scale = 2"),
    ] {
        let Err(Error::Invalid(error)) = table.update(&key, update).await else { panic!("expected {fix}") };
        assert!(error.to_string().contains(fix), "{error}");
    }
    assert_eq!(table.get(&key).await.unwrap(), Some(create_meter(9, 9)));

    let unchecked = Update::unchecked(fields.unscaled_price().add(Decimal::from(100)));
    table.update(&key, unchecked).await.unwrap();
    let stored = table.get(&key).read_as::<Item>().await.unwrap().unwrap();
    assert_eq!(stored["unscaled_price"].to_plain_json(), format!("100.{}", "3".repeat(28)));
}

#[tokio::test]
async fn a_float_inside_a_collection_compares_as_it_reads() {
    #[derive(Dyno)]
    struct Series {
        samples: Vec<f64>,
    }

    let table = create_shop_table().await;
    let samples = Series::fields().samples();
    let json = r#"{"pk":{"S":"a"},"sk":{"S":"a"},"samples":{"L":[{"N":"0.10000000000000001"}]}}"#;
    table.put(&dynojson::from_str::<Item>(json).unwrap()).await.unwrap();
    for (filter, expected_count) in
        [(samples.contains(0.1), 1), (samples.eq(vec![0.1]), 1), (samples.ne(vec![0.1]), 0)]
    {
        assert_eq!(table.scan::<Series>().filter(filter).await.unwrap().len(), expected_count);
    }
}

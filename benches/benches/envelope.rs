//! Benchmarks stream events, exports and pages against their peers, and measures export memory usage.

use std::path::Path;
use std::process::Command;

use dynojson::envelope::{Event, Export, ImportFile, Page};
use dynojson_benches::Table;
use dynojson_benches::derived_orders::Order as DerivedOrder;
use dynojson_benches::orders::{Order, generate_orders};
use serde::de::DeserializeOwned;

fn main() {
    if let Some(export) = std::env::var_os(EXPORT_PATH_VARIABLE) {
        return read_and_report_memory(export.as_ref());
    }
    let directory = tempfile::tempdir().unwrap();
    let mut table = Table::from_args();
    benchmark_events(&mut table);
    benchmark_page(&mut table);
    benchmark_exports(&mut table, directory.path());
    println!("{table}");
    if cfg!(target_os = "linux") && table.is_selected("memory") {
        benchmark_memory(directory.path());
    }
}

/// Deserializes `body` in the same way as `lambda_runtime` deserializes a payload.
fn deserialize_lambda_payload<T: DeserializeOwned>(body: &str) -> T {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_slice(body.as_bytes())).unwrap()
}

fn build_event(record_count: usize, event_name: &str, images: &[&str]) -> String {
    let format_record = |(number, order): (usize, Order)| {
        let item = dynojson::to_string(&order).unwrap();
        let images: String = images.iter().map(|name| format!(r#""{name}":{item},"#)).collect();
        format!(
            concat!(
                r#"{{"eventID":"{number:032x}","eventName":"{event_name}","eventVersion":"1.1","#,
                r#""eventSource":"aws:dynamodb","awsRegion":"eu-west-1","dynamodb":{{"#,
                r#""ApproximateCreationDateTime":1731924555,"Keys":{{"sk":{{"S":"{sk}"}},"pk":{{"S":"{pk}"}}}},"#,
                r#"{images}"SequenceNumber":"14054000000000{number:011}","SizeBytes":640,"#,
                r#""StreamViewType":"NEW_AND_OLD_IMAGES"}},"eventSourceARN":"#,
                r#""arn:aws:dynamodb:eu-west-1:123456789012:table/orders/stream/2024-11-18T10:00:00.000"}}"#
            ),
            number = number,
            event_name = event_name,
            images = images,
            pk = order.pk,
            sk = order.sk,
        )
    };
    let records: Vec<_> = generate_orders(record_count).into_iter().enumerate().map(format_record).collect();
    format!(r#"{{"Records":[{}]}}"#, records.join(","))
}

fn benchmark_events(table: &mut Table) {
    let cases: [(_, _, &[_]); 3] = [
        ("both images", "MODIFY", &["NewImage", "OldImage"]),
        ("new image", "INSERT", &["NewImage"]),
        ("keys only", "REMOVE", &[]),
    ];
    for (name, event_name, images) in cases {
        let body = build_event(100, event_name, images);
        let read_with_dynojson = || -> Vec<_> {
            let changes =
                deserialize_lambda_payload::<Event<DerivedOrder>>(&body).into_iter().map(Result::unwrap);
            changes.map(|change| (change.old, change.new)).collect()
        };
        let read_with_peer = || -> Vec<_> {
            let deserialize_image = |image: serde_dynamo::Item| -> Option<Order> {
                (!image.is_empty()).then(|| serde_dynamo::from_item(image).unwrap())
            };
            let records =
                deserialize_lambda_payload::<aws_lambda_events::dynamodb::Event>(&body).records.into_iter();
            records
                .map(|record| {
                    (deserialize_image(record.change.old_image), deserialize_image(record.change.new_image))
                })
                .collect()
        };
        let images = serde_json::to_value(read_with_dynojson()).unwrap();
        assert_eq!(serde_json::from_value::<Vec<_>>(images).ok(), Some(read_with_peer()));
        table
            .start_row(format!("event of 100 records, {name}"), read_with_dynojson)
            .add_peer("aws_lambda_events", read_with_peer)
            .run();
    }
}

fn serialize_orders(orders: &[Order]) -> Vec<String> {
    orders.iter().map(|order| dynojson::to_string(order).unwrap()).collect()
}

fn deserialize_order(text: &String) -> DerivedOrder {
    dynojson::from_slice(text.as_bytes()).unwrap()
}

fn benchmark_page(table: &mut Table) {
    let texts = serialize_orders(&generate_orders(1000));
    let body = format!(r#"{{"Count":1000,"Items":[{}],"ScannedCount":1000}}"#, texts.join(","));
    table
        .start_row("page, per item", || Page::<DerivedOrder>::from_slice(body.as_bytes()).unwrap())
        .add_peer("from_slice", || texts.iter().map(deserialize_order).collect::<Vec<_>>())
        .unit_count(texts.len())
        .run();
}

fn write_export<'a>(path: &Path, orders: impl Iterator<Item = &'a Order>) {
    let mut file = ImportFile::create(path).unwrap();
    orders.for_each(|order| file.write(order).unwrap());
    file.finish().unwrap();
}

fn count_items(export: &Path) -> usize {
    Export::<DerivedOrder>::open(export).unwrap().map(Result::unwrap).map(std::hint::black_box).count()
}

fn benchmark_exports(table: &mut Table, directory: &Path) {
    let orders = generate_orders(20_000);
    let texts = serialize_orders(&orders);
    for (name, file_name) in [("uncompressed", "orders.json"), ("gzip", "orders.json.gz")] {
        let row_name = format!("export, {name}, per item");
        let path = directory.join(file_name);
        if !table.is_selected(&row_name) {
            continue;
        }
        write_export(&path, orders.iter());
        table
            .start_row(row_name, || assert_eq!(count_items(&path), orders.len()))
            .add_peer("from_slice", || texts.iter().map(deserialize_order).map(std::hint::black_box).count())
            .unit_count(orders.len())
            .run();
    }
}

/// Environment variable with the path of the export that a child process reads. A separate process
/// keeps the other benchmarks out of the peak memory measurement.
const EXPORT_PATH_VARIABLE: &str = "DYNOJSON_MEASURED_EXPORT";

fn benchmark_memory(directory: &Path) {
    let orders = generate_orders(20_000);
    let path = directory.join("large.json");
    for item_count in [170_000, 1_700_000] {
        write_export(&path, orders.iter().cycle().take(item_count));
        let exit_status =
            Command::new(std::env::current_exe().unwrap()).env(EXPORT_PATH_VARIABLE, &path).status();
        assert!(exit_status.unwrap().success());
    }
}

fn read_and_report_memory(export: &Path) {
    let item_count = count_items(export);
    let megabytes = export.metadata().unwrap().len() / 1_000_000;
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap().trim();
    println!("export of {megabytes} MB, {item_count} items: peak resident memory {peak}");
}

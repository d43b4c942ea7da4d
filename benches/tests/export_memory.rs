//! The peak heap usage of the file readers is independent of the file size.

use std::io::Cursor;

use dynojson::envelope::{ChangeFile, Export};
use dynojson_benches::orders::{Order, generate_orders};

/// Reads a file and returns its number of records.
type CountRecords = fn(Cursor<String>) -> usize;

/// Returns the peak heap usage, in bytes, of reading `copy_count` copies of 500 orders. Each order
/// is enclosed in `prefix` and `suffix`.
fn measure_peak_heap(copy_count: usize, prefix: &str, suffix: &str, count_records: CountRecords) -> u64 {
    let format_record = |order: &Order| format!("{prefix}{}{suffix}", dynojson::to_string(order).unwrap());
    let text = generate_orders(500).iter().map(format_record).collect::<String>().repeat(copy_count);
    // `text` is freed inside the measurement, but after the peak, so it does not affect `bytes_max`.
    allocation_counter::measure(|| assert_eq!(count_records(Cursor::new(text)), 500 * copy_count)).bytes_max
}

fn assert_constant_heap(prefix: &str, suffix: &str, count_records: CountRecords) {
    let small_peak = measure_peak_heap(2, prefix, suffix, count_records);
    let large_peak = measure_peak_heap(20, prefix, suffix, count_records);
    assert!(
        small_peak > 0 && large_peak < small_peak + 4096,
        "peak heap is {small_peak} bytes for 2 copies and {large_peak} bytes for 20"
    );
}

#[test]
fn export_heap_usage_is_constant() {
    assert_constant_heap(r#"{"Item":"#, "}\n", |text| {
        Export::<Order>::from_reader("", text).unwrap().flatten().count()
    });
}

#[test]
fn change_file_heap_usage_is_constant() {
    let prefix = r#"{"eventName":"INSERT","dynamodb":{"Keys":{},"NewImage":"#;
    assert_constant_heap(prefix, "}}", |text| {
        ChangeFile::<Order>::from_reader("", text).unwrap().flatten().flatten().count()
    });
}

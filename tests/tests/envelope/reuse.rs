//! `Export::read_next_into` returns what iterating returns.

use dynojson::envelope::Export;
use dynojson::{Dyno, ErrorKind};

#[derive(Dyno, Clone, Debug, Default, PartialEq)]
#[dyno(partition_key(pk = "ORDER#{id}"))]
struct Order {
    id: u8,
    notes: Vec<String>,
}

const LINES: &str = r#"{"Item":{"pk":{"S":"ORDER#1"},"id":{"N":"1"},"notes":{"L":[{"S":"a"},{"S":"b"}]}}}
{"Item":{"pk":{"S":"ORDER#1#LINE#1"},"id":{"N":"1"},"notes":{"L":[]}}}
{"Item":{"pk":{"S":"ORDER#2"},"notes":{"L":[{"S":"c"}]},"id":{"S":"2"}}}
{"Item": {"pk": {"S": "ORDER#3"}, "id": {"N": "3"}, "notes": {"L": [{"S": "d"}]}}}
{"Item":{"pk":{"S":"ORDER#4"},"id":{"N":"4"},"notes":{"L":[]}}}
"#;

#[test]
fn read_next_into_reports_each_line_and_continues() {
    let mut export = Export::from_reader("orders.json", LINES.as_bytes()).unwrap();
    let (mut order, mut results) = (Order::default(), Vec::new());
    while let Some(result) = export.read_next_into(&mut order) {
        results.push(result.map(|()| order.clone()).map_err(|error| (error.line, error.error.kind())));
    }
    let expected = [
        Ok(Order { id: 1, notes: vec!["a".into(), "b".into()] }),
        Err((Some(2), ErrorKind::UnknownEntity)),
        Err((Some(3), ErrorKind::Type)),
        Ok(Order { id: 3, notes: vec!["d".into()] }),
        Ok(Order { id: 4, notes: vec![] }),
    ];
    assert_eq!(results, expected);
}

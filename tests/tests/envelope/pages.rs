//! `Page`, which parses a Query or Scan response.

use dynojson::envelope::Page;
use dynojson::{ErrorKind, Item};

use super::*;

#[test]
fn page_reads_every_member() {
    let text = format!(
        "{{\"ConsumedCapacity\":{{\"CapacityUnits\":0.5,\"TableName\":\"t\"}},\"Count\":2,\"Items\":[{},\n{}],\n\
         \"LastEvaluatedKey\":{{\"id\":{{\"S\":\"a\"}}}},\"ScannedCount\":9,\"NextToken\":\"ey\"}}\n",
        format_image(1),
        format_image(2)
    );
    for bytes in create_encoding_variants(&text) {
        let page = Page::<Stock>::from_slice(&bytes).unwrap();
        assert_eq!(page, serde_json::from_str(&text).unwrap());
        assert_eq!(
            (page.items, page.count, page.scanned_count),
            (vec![create_stock(1), create_stock(2)], 2, Some(9))
        );
        assert_eq!(page.last_evaluated_key, Some(Item::from([("id", "a")])));
        assert_eq!((page.next_token.as_deref(), page.capacity_units), (Some("ey"), Some(0.5)));
    }
}

#[test]
fn page_accepts_count_only_response_and_rejects_other_responses() {
    let page: Page<Stock> = r#"{"Count":4,"ConsumedCapacity":null,"LastEvaluatedKey":{}}"#.parse().unwrap();
    assert_eq!((page.items, page.count, page.last_evaluated_key), (vec![], 4, None));
    assert_eq!(r#"{"message":"Throttled"}"#.parse::<Page<Stock>>().unwrap_err().kind(), ErrorKind::Missing);
}

#[test]
fn error_reports_location_in_page() {
    let error =
        format!("{{\"Items\":[{},\n {INVALID_IMAGE}]}}", format_image(1)).parse::<Page<Stock>>().unwrap_err();
    assert_eq!(error.to_string(), "Items[1].left: expected N, found S at line 2 column 25");
}

#[test]
fn page_rejects_duplicate_member() {
    let error = r#"{"Items":[{}],"Items":[]}"#.parse::<Page<dynojson::Item>>().unwrap_err();
    assert_eq!((error.kind(), error.path().to_string()), (dynojson::ErrorKind::Duplicate, "Items".into()));
}

#[test]
fn page_is_partial_only_if_items_are_missing() {
    for (text, is_partial) in [
        (r#"{"Items":[{}],"Count":1,"LastEvaluatedKey":{}}"#, false),
        (r#"{"Responses":[{"Item":{}},{},null],"UnprocessedKeys":{}}"#, false),
        (r#"{"Items":[{}],"Count":2}"#, true),
        (r#"{"Items":[],"NextToken":"x"}"#, true),
        (r#"{"Items":[],"LastEvaluatedKey":{"id":{"S":"a"}}}"#, true),
        (r#"{"Responses":[{"Error":{"Code":"AccessDenied"}}]}"#, true),
    ] {
        assert_eq!(text.parse::<Page<Item>>().unwrap().is_partial(), is_partial, "{text}");
    }
}

//! A read validates the entity tag of the item.

use dynojson::{Dyno, ErrorKind};

use super::*;

#[derive(Dyno, Debug, PartialEq)]
#[dyno(tag(type = "order", alias = "Order", alias = "sale"))]
struct Order {
    total: u8,
}

#[track_caller]
fn assert_unknown_entity<T: DeserializeOwned + Debug>(text: &str) {
    let item: Item = dynojson::from_str(text).unwrap();
    let results =
        [dynojson::from_slice::<T>(text.as_bytes()), dynojson::from_item(&item), dynojson::from_item(item)];
    for result in results {
        let error = result.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::UnknownEntity, "{text}: {error}");
        assert_eq!(error.path().to_string(), "type");
    }
}

/// Items with another tag: valid as an order, incomplete, and invalid before or after the tag.
const OTHER_ENTITIES: [&str; 7] = [
    r#"{"type":{"S":"line"},"total":{"N":"60"}}"#,
    r#"{"total":{"N":"60"},"type":{"S":"line"}}"#,
    r#"{"type":{"S":"line"}}"#,
    r#"{"total":{"S":"many"},"type":{"S":"line"}}"#,
    r#"{"total":{"M":{"type":{"S":"order"}}},"extra":{"L":[]},"type":{"S":"line"}}"#,
    r#"{"extra":{"N":"1"},"total":{"N":"600"},"type":{"S":"line"}}"#,
    r#"{"type":{"N":"1"},"total":{"N":"60"}}"#,
];

#[test]
fn different_tag_is_unknown_entity() {
    #[derive(Dyno, Debug)]
    #[serde(tag = "type", deny_unknown_fields)]
    struct SerdeTagged {
        total: u8,
    }

    #[derive(Dyno, Debug)]
    struct Flattened {
        #[serde(flatten)]
        order: Order,
    }

    #[derive(Dyno, Debug)]
    struct Newtype(Order);

    for text in OTHER_ENTITIES {
        assert_unknown_entity::<Order>(text);
        assert_unknown_entity::<SerdeTagged>(text);
        assert_unknown_entity::<Flattened>(text);
        assert_unknown_entity::<Newtype>(text);
    }
}

#[test]
fn flattened_tag_error_precedes_parent_errors() {
    #[derive(Dyno, Debug)]
    struct Audited {
        author: u8,
        #[serde(flatten)]
        order: Order,
    }

    assert_unknown_entity::<Audited>(r#"{"type":{"S":"line"},"total":{"N":"60"}}"#);
    assert_unknown_entity::<Audited>(r#"{"author":{"S":"a"},"type":{"S":"line"}}"#);
    assert_unknown_entity::<Audited>(r#"{"type":{"S":"line"},"author":{"S":"a"}}"#);
    assert_eq!(
        get_read_error::<Audited>(r#"{"type":{"S":"order"},"total":{"N":"1"}}"#).kind(),
        ErrorKind::Missing
    );
}

#[test]
fn tag_aliases_are_read_and_not_written() {
    assert_stored_as(Order { total: 1 }, r#"{"type":{"S":"order"},"total":{"N":"1"}}"#);
    assert_eq!(read_item::<Order>(r#"{"type":{"S":"Order"},"total":{"N":"1"}}"#), Order { total: 1 });
    assert_eq!(read_item::<Order>(r#"{"total":{"N":"1"},"type":{"S":"sale"}}"#), Order { total: 1 });
    assert_eq!(read_item::<Order>(r#"{"total":{"N":"1"}}"#), Order { total: 1 });
}

#[test]
fn invalid_item_with_matching_tag_is_not_unknown_entity() {
    assert_eq!(
        get_read_error::<Order>(r#"{"total":{"S":"a"},"type":{"S":"order"}}"#).kind(),
        ErrorKind::Type
    );
    assert_eq!(get_read_error::<Order>(r#"{"type":{"S":"Order"}}"#).kind(), ErrorKind::Missing);
}

#[test]
fn nested_struct_is_not_an_entity() {
    #[derive(Dyno, Debug, PartialEq)]
    struct Audited {
        #[serde(flatten)]
        order: Order,
    }

    #[derive(Dyno, Debug, PartialEq)]
    struct Customer<T> {
        last: T,
    }

    let text = r#"{"last":{"M":{"type":{"S":"line"},"total":{"N":"1"}}}}"#;
    assert_eq!(read_item::<Customer<Order>>(text).last, Order { total: 1 });
    assert_eq!(read_item::<Customer<Audited>>(text).last.order, Order { total: 1 });
}

#[test]
fn enum_accepts_tag_aliases_of_wrapped_struct() {
    #[derive(Dyno, Debug, PartialEq)]
    #[serde(tag = "type", rename_all = "lowercase")]
    enum Entity {
        Order(Order),
    }

    assert_stored_as(Entity::Order(Order { total: 1 }), r#"{"type":{"S":"order"},"total":{"N":"1"}}"#);
    assert_eq!(
        read_item::<Entity>(r#"{"type":{"S":"sale"},"total":{"N":"1"}}"#),
        Entity::Order(Order { total: 1 })
    );
    assert_unknown_entity::<Entity>(OTHER_ENTITIES[0]);
}

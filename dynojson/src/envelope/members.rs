//! The table of envelope member names. An envelope is JSON that AWS wraps around items.
//!
//! To add an envelope, add its members to [`describe_member`]. The command line then detects it and
//! extracts its items. To read it into a Rust type as well, add a reader such as `page.rs`, with a
//! constant here for each name that the reader shares with the table.

#![cfg_attr(
    not(feature = "cli"),
    allow(dead_code, reason = "only the command line traverses envelopes of unknown type")
)]

// Responses, and lines of a full export.
pub const ITEM: &str = "Item";
pub const ITEMS: &str = "Items";
pub const COUNT: &str = "Count";
pub const SCANNED_COUNT: &str = "ScannedCount";
pub const LAST_EVALUATED_KEY: &str = "LastEvaluatedKey";
pub const NEXT_TOKEN: &str = "NextToken";
pub const RESPONSES: &str = "Responses";
pub const SEARCH_RESULTS: &str = "SearchResults";
pub const UNPROCESSED_KEYS: &str = "UnprocessedKeys";
pub const CONSUMED_CAPACITY: &str = "ConsumedCapacity";

// Requests.
pub const PUT_REQUEST: &str = "PutRequest";
pub const DELETE_REQUEST: &str = "DeleteRequest";

// Data models of NoSQL Workbench.
pub const DATA_MODEL: &str = "DataModel";

// Stream events.
pub const RECORDS: &str = "Records";
pub const FIREHOSE_RECORDS: &str = "records";
pub const SQS_MESSAGES: &str = "Messages";
pub const DYNAMODB: &str = "dynamodb";
pub const KINESIS: &str = "kinesis";
pub const DATA: &str = "data";
pub const GET_RECORDS_DATA: &str = "Data";
pub const EVENT_SOURCE_ARN: &str = "eventSourceARN";

// Stream records, and lines of an incremental export.
pub const KEYS: &str = "Keys";
pub const OLD_IMAGE: &str = "OldImage";
pub const NEW_IMAGE: &str = "NewImage";
pub const METADATA: &str = "Metadata";

/// The expected structure of a JSON value.
#[derive(Clone, Copy)]
pub enum Shape {
    /// An item, a change or an envelope, which the classifier must distinguish.
    Unknown,
    Item,
    /// A stream record, or a line of an incremental export.
    Change,
    /// A request that contains no item: a delete, an update, a condition check or a read.
    NoItem,
    /// The description of a table, an index or a key, which names key attributes.
    KeySchema,
    /// The number of items in a page.
    Count,
    /// A value that shows, unless it is empty, that the response lacks some of the requested items.
    Omission(Omission),
    /// A value to skip.
    Ignored,
    /// An object whose members are looked up with [`describe_member`].
    Envelope,
    /// An array with elements of this shape.
    Array(&'static Shape),
    /// An object with these members. Other members are ignored.
    Object(&'static [(&'static str, Shape)]),
    /// An object that maps each table name to a value of this shape.
    Tables(&'static Shape),
}

impl Shape {
    /// Returns the shape of the member `name` of a [`Shape::Object`] or [`Shape::Tables`].
    pub fn get_member_shape(self, name: &str) -> Shape {
        match self {
            Shape::Tables(table_shape) => *table_shape,
            Shape::Object(members)
                if let Some((_, shape)) = members.iter().find(|(known, _)| *known == name) =>
            {
                *shape
            }
            _ => Shape::Ignored,
        }
    }
}

/// The reason why a response lacks some of the requested items.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Omission {
    /// `LastEvaluatedKey`, which is also a primary key.
    NextPageKey,
    NextPageToken,
    UnprocessedKeys,
    FailedStatement,
}

pub const ITEM_ARRAY: Shape = Shape::Array(&Shape::Item);
const ITEM_WRAPPER: Shape = Shape::Object(&[(ITEM, Shape::Item)]);
const STATEMENT_RESULT: Shape =
    Shape::Object(&[(ITEM, Shape::Item), ("Error", Shape::Omission(Omission::FailedStatement))]);
const CHANGE_ARRAY: Shape = Shape::Array(&Shape::Change);
pub const REQUEST_ARRAY: Shape = Shape::Array(&Shape::Envelope);

// A data model of NoSQL Workbench.
const MODEL_FACET: Shape = Shape::Object(&[("TableData", ITEM_ARRAY)]);
const MODEL_TABLE: Shape = Shape::Object(&[
    ("TableData", ITEM_ARRAY),
    ("TableFacets", Shape::Array(&MODEL_FACET)),
    ("KeyAttributes", Shape::KeySchema),
    ("GlobalSecondaryIndexes", Shape::KeySchema),
    ("LocalSecondaryIndexes", Shape::KeySchema),
]);

/// What a member contains.
#[derive(Clone, Copy)]
pub enum Role {
    /// Items, changes or requests. The fields are the shape of the value if it is an object, and if
    /// it is an array of objects. `None` means that the member cannot have that type.
    Payload { object: Option<Shape>, array: Option<Shape> },
    /// Information of this shape that accompanies the payload, such as a count or a pagination token.
    Context(Shape),
    /// The object that contains the change in a stream record.
    RecordBody,
    /// A stream record in base64.
    EncodedRecord,
    /// A stream record that SQS, SNS or EventBridge forwards, as an object or as JSON in a string.
    ForwardedRecord,
    /// A member with which a record that wraps a stream record usually starts.
    RecordHeader,
    /// The keys, an image or the metadata of a change.
    ChangeField,
    /// The name is not in the table.
    Unknown,
}

/// An entry of the table.
#[derive(Clone, Copy)]
pub struct Member {
    pub role: Role,
    /// Whether the name is unlikely to be an attribute name, and so is evidence of an envelope.
    pub is_distinctive: bool,
    /// Whether the name is so common that it is a payload only if its value contains DynamoDB JSON.
    pub requires_typed_content: bool,
}

impl Member {
    /// Returns whether the name is normal in an envelope even if its value contains no items.
    pub fn is_allowed_without_payload(self) -> bool {
        self.is_distinctive || matches!(self.role, Role::Context(_))
    }
}

/// Looks up `name` in the table.
#[inline]
pub fn describe_member(name: &str) -> Member {
    let common = |role| Member { role, is_distinctive: false, requires_typed_content: false };
    let distinctive = |role| Member { is_distinctive: true, ..common(role) };
    let generic = |role| Member { requires_typed_content: true, ..common(role) };
    let omission = |reason| Role::Context(Shape::Omission(reason));
    let ignored = Role::Context(Shape::Ignored);
    let object = |shape| Role::Payload { object: Some(shape), array: None };
    let array = |shape| Role::Payload { object: None, array: Some(shape) };
    match name {
        // Responses and exports.
        ITEM | "Attributes" => common(object(Shape::Item)),
        ITEMS => common(array(ITEM_ARRAY)),
        RESPONSES => common(Role::Payload {
            object: Some(Shape::Tables(&ITEM_ARRAY)),
            array: Some(Shape::Array(&STATEMENT_RESULT)),
        }),
        SEARCH_RESULTS => common(array(Shape::Array(&ITEM_WRAPPER))),
        // An item as a map value, which is how a list attribute contains it.
        "M" => generic(object(Shape::Item)),
        COUNT => common(Role::Context(Shape::Count)),
        NEXT_TOKEN => common(omission(Omission::NextPageToken)),
        LAST_EVALUATED_KEY => distinctive(omission(Omission::NextPageKey)),
        UNPROCESSED_KEYS => distinctive(omission(Omission::UnprocessedKeys)),
        SCANNED_COUNT | CONSUMED_CAPACITY | "ItemCollectionMetrics" => distinctive(ignored),
        "ResponseMetadata" | "$metadata" => distinctive(ignored),

        // Requests.
        "RequestItems" | "UnprocessedItems" => distinctive(object(Shape::Tables(&REQUEST_ARRAY))),
        "TransactItems" => distinctive(array(REQUEST_ARRAY)),
        PUT_REQUEST => distinctive(object(ITEM_WRAPPER)),
        "Put" => common(object(ITEM_WRAPPER)),
        DELETE_REQUEST | "ConditionCheck" => distinctive(object(Shape::NoItem)),
        "Delete" | "Update" | "Get" => common(object(Shape::NoItem)),
        "TableName" | "ReturnValues" => common(ignored),
        "ConditionExpression" | "ClientRequestToken" => distinctive(ignored),
        "ExpressionAttributeNames" | "ExpressionAttributeValues" => distinctive(ignored),
        "ReturnConsumedCapacity" | "ReturnItemCollectionMetrics" => distinctive(ignored),
        "ReturnValuesOnConditionCheckFailure" => distinctive(ignored),

        // Stream events and changes.
        RECORDS => common(array(CHANGE_ARRAY)),
        FIREHOSE_RECORDS | SQS_MESSAGES => generic(array(CHANGE_ARRAY)),
        DYNAMODB | KINESIS => common(Role::RecordBody),
        DATA | GET_RECORDS_DATA => common(Role::EncodedRecord),
        "body" | "Body" | "Sns" | "Message" | "detail" => common(Role::ForwardedRecord),
        "kinesisSchemaVersion"
        | "eventSource"
        | "SequenceNumber"
        | "invocationId"
        | "recordId"
        | "messageId"
        | "MessageId" => common(Role::RecordHeader),
        KEYS | OLD_IMAGE | NEW_IMAGE | METADATA => common(Role::ChangeField),
        "NextShardIterator" | EVENT_SOURCE_ARN => distinctive(ignored),
        "window" | "state" | "shardId" => common(ignored),
        "isFinalInvokeForWindow" | "isWindowTerminatedEarly" => common(ignored),

        // Data models of NoSQL Workbench.
        DATA_MODEL => distinctive(array(Shape::Array(&MODEL_TABLE))),
        "ModelName" => common(ignored),
        "ModelMetadata" => distinctive(ignored),

        // Descriptions of a table.
        "Table" | "TableDescription" | "TimeToLiveDescription" => generic(object(Shape::KeySchema)),

        _ => common(Role::Unknown),
    }
}

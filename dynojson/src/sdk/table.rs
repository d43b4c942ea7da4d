//! The table handle, from which every typed call starts.

use std::fmt;
use std::hash::BuildHasher;
use std::sync::Arc;

use aws_sdk_dynamodb::Client;
use foldhash::fast::FixedState;
use serde::Serialize;

use super::json_object::to_json_string;
use super::request_cache::RequestCache;
use super::transport::{Operation, Options};
use crate::de::read_written_attribute;
use crate::expr::Key;
use crate::json::framing::find_member;
use crate::schema::entity::Entity;
use crate::schema::entity_check::TextAttributes;
use crate::schema::probe::find_written_schema;
use crate::value::key::KeyRole;
use crate::value::limits::{PARTITION_KEY_BYTES, SORT_KEY_BYTES};
use crate::{Error, ErrorKind, Item};

/// A handle to one DynamoDB table, which sends requests through your own SDK client.
///
/// It is cheap to clone, and the table may contain any number of entity types. The methods that
/// start a call return a builder. Await the builder for the call's value, or call its `send` method
/// to get the SDK's output as well.
#[derive(Clone)]
pub struct Table {
    config: Arc<TableConfig>,
}

struct TableConfig {
    client: Client,
    name: String,
    /// The name of the partition key, followed by the name of the sort key if the table has one.
    key_names: Vec<String>,
    /// `key_names` as JSON strings, for finding the key attributes in a serialized item.
    quoted_key_names: Vec<Vec<u8>>,
    request_cache: Option<Arc<RequestCache>>,
}

impl Table {
    /// Creates a handle to a table whose primary key is the attribute `partition_key` alone.
    ///
    /// `name` is the table's name or ARN. No request is sent.
    ///
    /// ```no_run
    /// # fn run(client: aws_sdk_dynamodb::Client) {
    /// let table = dynojson::sdk::Table::new(&client, "users", "id");
    /// assert_eq!(table.name(), "users");
    /// # }
    /// ```
    pub fn new(client: &Client, name: &str, partition_key: &str) -> Table {
        Table::with_key_names(client, name, &[partition_key])
    }

    /// Creates a handle to a table whose primary key is the attributes `partition_key` and `sort_key`.
    ///
    /// `name` is the table's name or ARN. No request is sent.
    ///
    /// ```no_run
    /// # fn run(client: aws_sdk_dynamodb::Client) {
    /// let table = dynojson::sdk::Table::with_sort_key(&client, "shop", "pk", "sk");
    /// # }
    /// ```
    pub fn with_sort_key(client: &Client, name: &str, partition_key: &str, sort_key: &str) -> Table {
        Table::with_key_names(client, name, &[partition_key, sort_key])
    }

    pub(super) fn with_key_names(client: &Client, name: &str, key_names: &[&str]) -> Table {
        let config = TableConfig {
            client: client.clone(),
            name: name.to_owned(),
            key_names: key_names.iter().copied().map(String::from).collect(),
            quoted_key_names: key_names.iter().copied().map(to_json_string).collect(),
            request_cache: RequestCache::for_client(client),
        };
        Table { config: Arc::new(config) }
    }

    /// Returns the SDK client that sends the requests.
    pub fn client(&self) -> &Client {
        &self.config.client
    }

    /// Returns the table's name or ARN.
    pub fn name(&self) -> &str {
        &self.config.name
    }

    /// Returns the primary key of `item` in this table, whether or not its type declares a key.
    ///
    /// ```no_run
    /// #[derive(serde::Serialize)]
    /// struct User {
    ///     id: u64,
    ///     name: String,
    /// }
    ///
    /// # async fn run(table: dynojson::sdk::Table, user: User) -> dynojson::sdk::Result<()> {
    /// let key = table.key_of(&user)?;
    /// table.delete(&key).await?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`ErrorKind::Key`] if a key attribute is missing, is empty, is too long or is not a
    /// string, number or binary. Returns the error of [`to_string`](crate::to_string) if `item`
    /// cannot be serialized.
    pub fn key_of<T: Serialize>(&self, item: &T) -> crate::Result<Key<T>> {
        let text = crate::to_string(item)?;
        let key = self.read_key(&text)?;
        let attributes = TextAttributes::new(&text);
        let entity = find_written_schema(item)
            .list_entities(&attributes)
            .find(|entity| entity.check_item(&attributes).is_ok());
        Ok(Key::new(&key)?.with_entity(entity.unwrap_or(Entity::ANY)))
    }

    /// Returns the options of a call on `builder`, which is from this table's client.
    pub(super) fn create_options<B: Operation>(&self, builder: B) -> Options<B> {
        Options { request_cache: self.config.request_cache.clone(), ..Options::new(builder) }
    }

    pub(super) fn key_names(&self) -> &[String] {
        &self.config.key_names
    }

    /// Returns the key attributes of `item`, with the partition key first.
    pub(super) fn extract_key(&self, item: &Item) -> Item {
        select_attributes(item, self.key_names())
    }

    /// Checks that `key` has exactly this table's key attributes, and that their values are valid.
    pub(super) fn check_key(&self, key: &Item) -> crate::Result<()> {
        let expected_names = self.key_names();
        if key.len() != expected_names.len() {
            return Err(self.create_key_names_error(key));
        }
        let mut result = Ok(());
        for (name, role) in expected_names.iter().zip([KeyRole::Partition, KeyRole::Sort]) {
            let value = key.get(name).ok_or_else(|| self.create_key_names_error(key))?;
            result = result.and_then(|()| role.check_attribute(name, value));
        }
        result
    }

    #[cold]
    fn create_key_names_error(&self, key: &Item) -> Error {
        let found_names: Vec<_> = key.keys().collect();
        let message = format_args!(
            "table {:?} has the key attributes {:?}, found {found_names:?}",
            self.name(),
            self.key_names()
        );
        Error::new(ErrorKind::Key, message)
    }

    /// Serializes `item`, and validates its key.
    pub(super) fn serialize_item(&self, item: &impl Serialize) -> crate::Result<String> {
        let json = crate::to_string(item)?;
        self.hash_key(&json)?;
        Ok(json)
    }

    /// Validates the key in `text`, a serialized item or key, and returns a hash of it.
    pub(super) fn hash_key(&self, text: &str) -> crate::Result<u64> {
        let combine_text = |hash: u64, text: &str| FixedState::with_seed(hash).hash_one(text);
        // A valid string with no escape needs no parsing.
        let mut names = self.config.quoted_key_names.iter().zip([PARTITION_KEY_BYTES, SORT_KEY_BYTES]);
        // The text at the first top-level member, or at the one that follows the previous key attribute.
        let mut next_member = text.get(1..).unwrap_or_default();
        let hash = names.try_fold(0, |hash, (quoted_name, max_bytes)| {
            let offset = match next_member.as_bytes().strip_prefix(&quoted_name[..]) {
                Some([b':', value @ ..]) => text.len() - value.len(),
                _ => find_member(text.as_bytes(), &quoted_name[1..quoted_name.len() - 1])?,
            };
            let content = text.get(offset..)?.strip_prefix(r#"{"S":""#)?;
            let (string, tail) = content.split_at(memchr::memchr2(b'"', b'\\', content.as_bytes())?);
            next_member = tail.strip_prefix(r#""},"#).unwrap_or_default();
            let is_valid = tail.starts_with('"') && (1..=max_bytes).contains(&string.len());
            is_valid.then(|| combine_text(hash, string))
        });
        if let Some(hash) = hash {
            return Ok(hash);
        }
        Ok(self.read_key(text)?.values().fold(0, |hash, value| match value.as_str() {
            Some(string) => combine_text(hash, string),
            None => FixedState::with_seed(hash).hash_one((value.as_number(), value.as_bytes())),
        }))
    }

    /// Returns the validated key in `text`, which this crate has written, with the partition key first.
    fn read_key(&self, text: &str) -> crate::Result<Item> {
        let mut key = Item::with_capacity(2);
        for (name, quoted_name) in self.key_names().iter().zip(&self.config.quoted_key_names) {
            let escaped_name = &quoted_name[1..quoted_name.len() - 1];
            if let Some(value) = read_written_attribute(text, escaped_name) {
                key.insert(name, value?);
            }
        }
        self.check_key(&key)?;
        Ok(key)
    }

    /// Validates `key` against this table's key schema and serializes it.
    pub(super) fn serialize_key(&self, key: &Item) -> crate::Result<String> {
        self.check_key(key)?;
        crate::to_string(key)
    }
}

/// Omits the client, whose `Debug` output is its entire configuration.
impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table")
            .field("name", &self.name())
            .field("key_names", &self.key_names())
            .finish_non_exhaustive()
    }
}

/// Returns the attributes of `item` that are listed in `names`, in the order of `names`.
pub(super) fn select_attributes(item: &Item, names: &[String]) -> Item {
    names.iter().filter_map(|name| Some((name, item.get(name)?.clone()))).collect()
}

//! Typed paths.

use std::any::{Any, type_name};
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use serde::{Serialize, Serializer};

use super::path::{FieldCodec, FieldPath, prefix_error_path, to_public_path};
use super::predicate::into_members;
use super::types::stored::Plain;
use super::types::{Collection, IntoField, List, Map};
use crate::Dyno;
use crate::dyno::get_schema;
use crate::error::path::{Path, Step};
use crate::error::{Error, Result};
use crate::schema::codec::{Codec, Purpose};
use crate::schema::entity::Schema;
use crate::schema::representation::TypePosition;
use crate::ser::{to_item, to_value};
use crate::value::Value;

/// A type that derives `Dyno`. A struct has a typed path to each field, and an enum a condition for each variant.
#[diagnostic::on_unimplemented(message = "`{Self}` has no typed fields; derive `Dyno` on a struct for them")]
pub trait Fields: 'static {
    /// Has a method for each field, which returns its [`Field`] within an item of type `R`. For an enum, it
    /// has a method such as `is_open` for each tagged variant, which returns a [`Condition`](super::Condition).
    type Within<R: 'static>: Send + Sync + 'static;

    #[doc(hidden)]
    fn within<R: 'static>(context: FieldContext<R>) -> Self::Within<R>;
}

macro_rules! impl_fields_for_wrapper {
    ($($wrapper:ident)*) => {$(
        impl<T: Fields> Fields for $wrapper<T> {
            type Within<R: 'static> = T::Within<R>;

            fn within<R: 'static>(context: FieldContext<R>) -> T::Within<R> {
                T::within(context)
            }
        }
    )*};
}

impl_fields_for_wrapper!(Option Box Arc);

/// The `#[serde(default)]` value of the struct field at index `N`.
#[allow(missing_docs, reason = "only generated code can reach this")]
pub trait FieldDefault<'de, const N: usize, T> {
    fn get() -> T;
}

/// The location of a derived struct within an item of type `R`.
pub struct FieldContext<R> {
    pub(super) path: FieldPath,
    pub(super) schema: Schema,
    item: PhantomData<fn() -> R>,
}

#[allow(missing_docs, reason = "only generated code can reach these")]
impl<R> FieldContext<R> {
    fn new(path: FieldPath) -> Self {
        FieldContext { path, schema: Schema::UNKNOWN, item: PhantomData }
    }

    /// Returns the context of the item itself.
    pub(crate) fn root() -> Self {
        FieldContext::new(FieldPath::default())
    }

    pub fn enter<T: Dyno>(self) -> Self {
        let schema = get_schema::<T>();
        FieldContext { path: self.path.enter(schema), schema, item: PhantomData }
    }

    pub fn field<T: 'static, K>(&self, index: usize, codec: Codec<T>) -> Field<R, T, K> {
        let field = &self.schema.get_fields()[index];
        let store = codec.store;
        let position = TypePosition::from_field(field, type_name::<T>());
        let path =
            self.path.to_field(position, Some(Arc::new(FieldCodec { codec, field }))).reject_key_only();
        Field {
            codec: Some(codec),
            ..Field::new(path, 0, move |value, purpose| store(&value, field, purpose))
        }
    }

    pub fn flattened<T>(&self, index: usize) -> Field<R, T> {
        Field::new(self.path.to_flattened(&self.schema.get_fields()[index]), 0, |_, _| Ok(None))
    }
}

impl<R> fmt::Debug for FieldContext<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("FieldContext").field(&self.path).finish()
    }
}

type Encoder<T> = dyn Fn(T, Purpose) -> Result<Option<Value>> + Send + Sync;

/// The path to a value of type `T`, stored as `K`, within an item of type `R`.
///
/// Its methods create [conditions](super::Condition) and [updates](super::Update). If `T` derives
/// `Dyno`, it also has a method for each field of `T`.
///
/// No method returns a `Result`. An invalid value or operation is reported when the request is built, by
/// [`ExpressionsBuilder::build`](super::ExpressionsBuilder::build) or by the call in `sdk`.
///
/// The examples of the methods use these definitions:
///
/// ```
/// use std::collections::{BTreeMap, BTreeSet};
///
/// use dynojson::Dyno;
///
/// #[derive(Dyno)]
/// struct Product {
///     #[dyno(partition_key)]
///     sku: String,
///     name: String,
///     stock: u32,
///     note: Option<String>,
///     #[dyno(set)]
///     tags: BTreeSet<String>,
///     reviews: Vec<String>,
///     prices: BTreeMap<String, u32>,
///     #[dyno(rename = "pkg")]
///     package: Package,
/// }
///
/// #[derive(Dyno)]
/// struct Package {
///     size: u32,
/// }
///
/// let product = Product::fields();
/// let key = Product::key("tea")?;
/// # Ok::<(), dynojson::Error>(())
/// ```
pub struct Field<R, T, K = Plain> {
    pub(super) path: FieldPath,
    encoder: Arc<Encoder<T>>,
    /// An element is encoded inside collections of one element, so that its field's bounds apply. This is
    /// the number of steps that they add to the path of an error.
    wrapper_count: usize,
    /// For a field of a derived struct, as opposed to an element.
    pub(super) codec: Option<Codec<T>>,
    /// The `T::Within<R>` that `deref` returns. Its type cannot be named here, because most `T` have none.
    nested: OnceLock<Box<dyn Any + Send + Sync>>,
    types: PhantomData<fn() -> (R, K)>,
}

/// The top-level attribute `name`, for an item type `R` that does not derive `Dyno` or name it.
///
/// ```
/// use dynojson::Item;
/// use dynojson::expr::{Expressions, attribute};
///
/// let stock = attribute::<Item, u32>("stock");
/// let expressions = Expressions::builder().filter(stock.gt(0)).build()?;
/// assert_eq!(expressions.filter.unwrap(), "#dj0 > :dj0");
/// # Ok::<(), dynojson::Error>(())
/// ```
pub fn attribute<R, T: Serialize>(name: &str) -> Field<R, T> {
    let path = FieldPath::default().to_element(create_name_step(name), type_name::<T>());
    Field::new(path, 0, |value, _| to_value(&value).map(Some))
}

/// Returns the name that `key` has in a stored map.
fn create_name_step<K: Serialize + ?Sized>(key: &K) -> Result<Step> {
    struct Entry<'a, K: ?Sized>(&'a K);

    impl<K: Serialize + ?Sized> Serialize for Entry<'_, K> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_map([(self.0, ())])
        }
    }

    Ok(Step::Name(to_item(&Entry(key))?.into_iter().map(|(name, _)| name).collect()))
}

impl<R, T, K> Field<R, T, K> {
    fn new(
        path: FieldPath,
        wrapper_count: usize,
        encoder: impl Fn(T, Purpose) -> Result<Option<Value>> + Send + Sync + 'static,
    ) -> Self {
        Field {
            path,
            encoder: Arc::new(encoder),
            wrapper_count,
            codec: None,
            nested: OnceLock::new(),
            types: PhantomData,
        }
    }

    /// Returns the path, in stored names.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// assert_eq!(product.package().path().to_string(), "pkg");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    pub fn path(&self) -> Path {
        to_public_path(&self.path.to_stored())
    }

    /// Returns the fields of `T`. Only a field that is named like a method here, such as `size`, needs this.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// assert_eq!(product.package().fields().size().path().to_string(), "pkg.size");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    pub fn fields(&self) -> T::Within<R>
    where
        T: Fields,
        R: 'static,
    {
        T::within(FieldContext::new(self.path.clone()))
    }

    /// Returns a path whose conditions compare the stored text byte by byte, whatever the order of `T` is.
    ///
    /// ```
    /// use dynojson::Dyno;
    /// use dynojson::expr::Expressions;
    ///
    /// #[derive(Dyno)]
    /// struct Host {
    ///     address: std::net::Ipv4Addr,
    /// }
    ///
    /// let address = Host::fields().address();
    /// let start = std::net::Ipv4Addr::new(10, 0, 0, 9);
    /// assert!(Expressions::builder().filter(address.gt(start)).build().is_err());
    /// assert!(Expressions::builder().filter(address.as_text().gt(start)).build().is_ok());
    /// ```
    pub fn as_text(&self) -> Self {
        let mut field = self.clone();
        field.path.is_text = true;
        field
    }

    /// Returns the codec and the description of a field of a derived struct.
    pub(crate) fn get_codec(&self) -> Option<(Codec<T>, &'static crate::schema::Field)> {
        Some((self.codec?, self.path.get_position().field))
    }

    /// Returns the stored form of `value`, or `None` if the attribute is omitted.
    pub(super) fn encode(&self, value: T, purpose: Purpose) -> Result<Option<Value>> {
        self.path.check()?;
        (self.encoder)(value, purpose)
            .map_err(|error| prefix_error_path(&error, &self.path.to_stored(), self.wrapper_count))
    }

    /// Returns the stored form of `value`, or `None` if `value` is `None` or an empty set.
    pub(super) fn encode_optional(&self, value: T, purpose: Purpose) -> Result<Option<Value>> {
        let stored = self.encode(value, purpose)?;
        Ok(stored
            .filter(|stored| *stored != Value::Null && self.path.encode_sentinel().as_ref() != Some(stored)))
    }

    /// Returns the stored form of `value`, which must not be `None` or an empty set.
    pub(super) fn encode_some(&self, value: T, purpose: Purpose) -> Result<Value> {
        self.encode_optional(value, purpose)?.ok_or_else(|| self.create_none_error())
    }

    pub(super) fn create_none_error(&self) -> Error {
        self.path.attach_path(&Error::mismatch("a value", "`None` or an empty set"))
    }

    /// Encodes a list or set of `elements`.
    pub(super) fn encode_all(
        &self,
        elements: impl IntoIterator<Item: IntoField<T::Element>>,
        purpose: Purpose,
    ) -> Result<Option<Value>>
    where
        T: Collection,
    {
        self.encode(T::of(elements.into_iter().map(IntoField::into_field)), purpose)
    }
}

impl<R, T: 'static> Field<R, T> {
    /// Returns the path to the element of a list at the zero-based `index`.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let filter = product.reviews().at(2).eq("Good");
    /// let expressions = Expressions::builder().filter(filter).build()?;
    /// assert_eq!(expressions.filter.unwrap(), "#dj0[2] = :dj0");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    pub fn at(&self, index: usize) -> Field<R, T::Element>
    where
        T: List,
    {
        let encoder = Arc::clone(&self.encoder);
        let path = self.path.to_element(Ok(Step::Index(index)), type_name::<T::Element>());
        Field::new(path, self.wrapper_count + 1, move |element, purpose| {
            Ok(encoder(T::of([element].into_iter()), purpose)?.and_then(|list| into_members(list).pop()))
        })
    }

    /// Returns the path to the value of a map at `key`. Any key is safe, because it is sent as a placeholder.
    ///
    /// ```
    #[doc = field_example_prelude!()]
    /// let filter = product.prices().entry("EUR").lt(500);
    /// let expressions = Expressions::builder().filter(filter).build()?;
    /// assert_eq!(expressions.filter.unwrap(), "#dj0.#dj1 < :dj0");
    /// assert_eq!(expressions.names["#dj1"], "EUR");
    /// # Ok::<(), dynojson::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Building the request fails if `key` is not a valid attribute name, or exceeds the field's `max_len`.
    pub fn entry(&self, key: impl IntoField<T::Key>) -> Field<R, T::Value>
    where
        T: Map<Key: Serialize + Clone + Send + Sync>,
    {
        let key = key.into_field();
        let encoder = Arc::clone(&self.encoder);
        let step = create_name_step(&key).and_then(|step| self.check_key_length(step));
        let path = self.path.to_element(step, type_name::<T::Value>());
        Field::new(path, self.wrapper_count + 1, move |value, purpose| {
            match encoder(T::of(key.clone(), value), purpose)? {
                Some(Value::M(map)) => Ok(map.into_iter().next().map(|(_, value)| value)),
                _ => Err(Error::mismatch("a map", "another stored form")),
            }
        })
    }

    /// An update deep within an entry never encodes the entry's key, so the key is checked here.
    fn check_key_length(&self, step: Step) -> Result<Step> {
        match (&step, self.path.get_rules().max_len) {
            (Step::Name(key), Some(max)) if key.len() > max => {
                let message = format_args!("a map key of {} bytes exceeds `max_len = {max}`", key.len());
                Err(Error::new(crate::ErrorKind::Bound, message))
            }
            _ => Ok(step),
        }
    }
}

impl<R: 'static, T: Fields> Deref for Field<R, T> {
    type Target = T::Within<R>;

    fn deref(&self) -> &T::Within<R> {
        let nested = self.nested.get_or_init(|| Box::new(self.fields()));
        nested.downcast_ref().expect("`nested` is initialized only here, with this type")
    }
}

impl<R, T, K> Clone for Field<R, T, K> {
    fn clone(&self) -> Self {
        Field {
            path: self.path.clone(),
            encoder: Arc::clone(&self.encoder),
            nested: OnceLock::new(),
            ..*self
        }
    }
}

impl<R, T, K> fmt::Debug for Field<R, T, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Field({})", self.path())
    }
}

//! Sends dynojson's JSON through the SDK, which handles credentials, signing, retries and errors.
//!
//! The SDK serializes a call's options, and an interceptor adds the members that contain items. The
//! interceptor also parses those members in a successful response, and the SDK parses the remainder.

use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, PoisonError};

use aws_sdk_dynamodb::config::http::{HttpRequest, HttpResponse};
use aws_sdk_dynamodb::config::interceptors::{
    BeforeSerializationInterceptorContextMut, BeforeTransmitInterceptorContextMut,
    BeforeTransmitInterceptorContextRef, FinalizerInterceptorContextRef,
};
use aws_sdk_dynamodb::config::{
    self, ConfigBag, FrozenLayer, Intercept, RuntimeComponents, RuntimePlugin, SharedAsyncSleep,
    SharedInterceptor,
};
use aws_sdk_dynamodb::error::{BoxError, SdkError};
use aws_sdk_dynamodb::operation as op;
use aws_smithy_runtime_api::client::interceptors::context::{Input, Output, OutputOrError};
use aws_smithy_runtime_api::client::interceptors::dyn_dispatch_hint;
use aws_smithy_runtime_api::client::orchestrator::OrchestratorError;
use aws_smithy_runtime_api::client::ser_de::{
    DeserializeResponse, SerializeRequest, SharedRequestSerializer, SharedResponseDeserializer,
};
use aws_smithy_schema::serde::{SerdeError, ShapeDeserializer, ShapeSerializer};
use futures_util::future::{BoxFuture, TryFutureExt};

use super::error::ServiceError;
use super::json_object::{JsonObjectBuilder, for_each_member};
use super::mocks;
use super::request_body::merge_request_body;
use super::request_cache::RequestCache;
use super::retry::{Attempts, RetryPolicy};
use crate::{Document, Error, ErrorKind, Result};

mod sealed {
    #[allow(unnameable_types, reason = "prevents implementations of `Operation` in other crates")]
    pub trait Sealed {}
}

/// One of the SDK's request builders. This trait is sealed.
pub trait Operation: sealed::Sealed + Clone + Send + Sync + 'static {
    /// The SDK's output for the operation.
    type Output: Send + 'static;

    #[doc(hidden)]
    type Input: Clone + fmt::Debug + PartialEq + Send + Sync + 'static;

    /// Returns the operation's default configuration, which contains the SDK's serializer and deserializer.
    #[doc(hidden)]
    fn get_default_config() -> Option<FrozenLayer>;

    /// Reads the operation's typed input from a request body.
    #[doc(hidden)]
    fn read_input(deserializer: &mut dyn ShapeDeserializer) -> Result<Input, SerdeError>;

    /// Writes the operation's typed `output` as a response body.
    #[doc(hidden)]
    fn write_output(output: &Output, serializer: &mut dyn ShapeSerializer) -> Result<(), BoxError>;

    #[doc(hidden)]
    fn send_with_interceptor(
        self: Box<Self>,
        overrides: Option<Box<config::Builder>>,
        interceptor: SharedInterceptor,
    ) -> BoxFuture<'static, Result<Self::Output, Box<ServiceError>>>;
}

fn add_interceptor(
    overrides: Option<Box<config::Builder>>,
    interceptor: SharedInterceptor,
) -> config::Builder {
    let mut overrides = overrides.map_or_else(config::Builder::default, |overrides| *overrides);
    overrides.push_interceptor(interceptor);
    overrides
}

#[cold]
fn box_service_error<E: Into<aws_sdk_dynamodb::Error>>(error: SdkError<E>) -> Box<ServiceError> {
    Box::new(error.map_service_error(Into::into))
}

macro_rules! impl_operation {
    ($($module:ident: $operation:ident, $builder:ident, $input:ident, $output:ident;)*) => {$(
        pub use op::$module::builders::$builder;

        impl sealed::Sealed for $builder {}

        impl Operation for $builder {
            type Output = op::$module::$output;
            type Input = op::$module::$input;

            fn get_default_config() -> Option<FrozenLayer> {
                op::$module::$operation::new().config()
            }

            fn read_input(deserializer: &mut dyn ShapeDeserializer) -> Result<Input, SerdeError> {
                op::$module::$input::deserialize(deserializer).map(Input::erase)
            }

            fn write_output(output: &Output, serializer: &mut dyn ShapeSerializer) -> Result<(), BoxError> {
                let output = output.downcast_ref::<Self::Output>().ok_or("the output belongs to another operation")?;
                Ok(serializer.write_struct(op::$module::$operation::OUTPUT_SCHEMA, output)?)
            }

            fn send_with_interceptor(
                self: Box<Self>,
                overrides: Option<Box<config::Builder>>,
                interceptor: SharedInterceptor,
            ) -> BoxFuture<'static, Result<Self::Output, Box<ServiceError>>> {
                let response = self.customize().config_override(add_interceptor(overrides, interceptor)).send();
                // Boxed here, because the SDK's future would add kilobytes to each future that contains it.
                Box::pin(response.map_err(box_service_error))
            }
        }
    )*};
}

impl_operation! {
    create_table: CreateTable, CreateTableFluentBuilder, CreateTableInput, CreateTableOutput;
    update_time_to_live: UpdateTimeToLive, UpdateTimeToLiveFluentBuilder, UpdateTimeToLiveInput, UpdateTimeToLiveOutput;
    get_item: GetItem, GetItemFluentBuilder, GetItemInput, GetItemOutput;
    put_item: PutItem, PutItemFluentBuilder, PutItemInput, PutItemOutput;
    update_item: UpdateItem, UpdateItemFluentBuilder, UpdateItemInput, UpdateItemOutput;
    delete_item: DeleteItem, DeleteItemFluentBuilder, DeleteItemInput, DeleteItemOutput;
    query: Query, QueryFluentBuilder, QueryInput, QueryOutput;
    scan: Scan, ScanFluentBuilder, ScanInput, ScanOutput;
    batch_get_item: BatchGetItem, BatchGetItemFluentBuilder, BatchGetItemInput, BatchGetItemOutput;
    batch_write_item: BatchWriteItem, BatchWriteItemFluentBuilder, BatchWriteItemInput, BatchWriteItemOutput;
    transact_get_items: TransactGetItems, TransactGetItemsFluentBuilder, TransactGetItemsInput, TransactGetItemsOutput;
    transact_write_items: TransactWriteItems, TransactWriteItemsFluentBuilder, TransactWriteItemsInput, TransactWriteItemsOutput;
}

/// The parts of a call that the SDK handles.
#[derive(Clone)]
pub struct Options<B> {
    /// Boxed, because the builder would add a kilobyte to each future that moves it.
    pub builder: Box<B>,
    pub overrides: Option<Box<config::Builder>>,
    /// Whether the user has set an option on `builder`.
    pub has_user_options: bool,
    pub retry_policy: RetryPolicy,
    /// The cache of the table, which a customized call does not use.
    pub request_cache: Option<Arc<RequestCache>>,
}

/// Why a call returned no response.
pub(super) enum Failure {
    /// The request could not be built.
    Invalid(Error),
    /// DynamoDB did not apply the request.
    Definite(Box<ServiceError>),
    /// DynamoDB may have applied one of the attempts.
    Ambiguous(Box<ServiceError>),
}

/// The conversion for reads. A read has no side effect, so an ambiguous failure needs no special handling.
impl From<Failure> for super::Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Invalid(error) => super::Error::Invalid(error),
            Failure::Definite(error) | Failure::Ambiguous(error) => super::Error::Sdk(error),
        }
    }
}

/// A successful response.
pub struct Received<C, O> {
    /// The members that dynojson parsed.
    pub content: C,
    /// The members that the SDK parsed.
    pub output: O,
}

/// What a batch needs to know about a call in order to schedule the next one.
pub struct CallReport {
    pub attempt_count: u32,
    /// The client's timer, which is accessible only during a call.
    pub sleep: Option<SharedAsyncSleep>,
}

impl<B> Options<B> {
    pub fn is_customized(&self) -> bool {
        self.has_user_options || self.overrides.is_some()
    }
}

impl<B: Operation> Options<B> {
    pub fn new(builder: B) -> Self {
        Options {
            builder: Box::new(builder),
            overrides: None,
            has_user_options: false,
            retry_policy: RetryPolicy::Always,
            request_cache: None,
        }
    }

    pub fn map_builder(mut self, configure: impl FnOnce(B) -> B) -> Self {
        *self.builder = configure(*self.builder);
        self
    }

    /// Sends a request that consists of `members` and the options.
    ///
    /// `read_member` is called for each member of the response, and returns whether it consumed the
    /// member. Each attempt starts from `C::default()`, so a retry cannot duplicate content.
    pub(super) async fn send<C, F>(
        self,
        members: JsonObjectBuilder,
        read_member: F,
    ) -> Result<Received<C, B::Output>, Failure>
    where
        C: Default + Send + 'static,
        F: Fn(&mut C, &str, &mut Document<'_>) -> Result<bool> + Send + Sync + 'static,
    {
        self.send_with_report(members, read_member).await.0
    }

    /// Like `send`, but also returns the report of the call.
    pub(super) async fn send_with_report<C, F>(
        self,
        members: JsonObjectBuilder,
        read_member: F,
    ) -> (Result<Received<C, B::Output>, Failure>, CallReport)
    where
        C: Default + Send + 'static,
        F: Fn(&mut C, &str, &mut Document<'_>) -> Result<bool> + Send + Sync + 'static,
    {
        let attempts = Attempts::new(self.retry_policy);
        let state = Mutex::new(CallState {
            members: Some(members),
            content: None,
            sleep: None,
            attempts,
            error: None,
        });
        let request_cache = if self.is_customized() { None } else { self.request_cache };
        let interceptor = BodyInterceptor::<B, C, F> {
            shared: Arc::new(SharedState { state, read_member, request_cache }),
            operation: PhantomData,
        };
        // For an interceptor that is not permanent, the SDK searches its configuration before each hook.
        let shared_interceptor = SharedInterceptor::permanent(interceptor.clone());
        let result = self.builder.send_with_interceptor(self.overrides, shared_interceptor).await;
        interceptor.with_state(|state| {
            let report = CallReport { attempt_count: state.attempts.count, sleep: state.sleep.take() };
            let error = match (result, state.content.take()) {
                (Ok(output), Some(content)) => {
                    return (Ok(Received { content, output }), report);
                }
                (Ok(_), None) => Box::new(SdkError::construction_failure(
                    "an interceptor has replaced the result of the call after its last attempt",
                )),
                (Err(error), _) => error,
            };
            let failure = match state.error.take() {
                Some(error) => Failure::Invalid(error),
                None if state.attempts.is_ambiguous() => Failure::Ambiguous(error),
                None => Failure::Definite(error),
            };
            (Err(failure), report)
        })
    }
}

/// Adds dynojson's members to the request body, and parses the response body with `F` into a `C`.
struct BodyInterceptor<B, C, F> {
    shared: Arc<SharedState<C, F>>,
    operation: PhantomData<B>,
}

struct SharedState<C, F> {
    state: Mutex<CallState<C>>,
    read_member: F,
    request_cache: Option<Arc<RequestCache>>,
}

struct CallState<C> {
    members: Option<JsonObjectBuilder>,
    content: Option<C>,
    sleep: Option<SharedAsyncSleep>,
    attempts: Attempts,
    /// Why the interceptor could not build the request.
    error: Option<Error>,
}

impl<B, C, F> BodyInterceptor<B, C, F> {
    /// Returns the body of the SDK's `request`, with `members` added.
    fn merge_members(&self, members: JsonObjectBuilder, request: &HttpRequest) -> Result<Vec<u8>> {
        merge_request_body(members, request)
            .inspect_err(|error| self.with_state(|state| state.error = Some(error.clone())))
    }

    fn with_state<R>(&self, access: impl FnOnce(&mut CallState<C>) -> R) -> R {
        access(&mut self.shared.state.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl<B, C, F> Clone for BodyInterceptor<B, C, F> {
    fn clone(&self) -> Self {
        BodyInterceptor { shared: Arc::clone(&self.shared), operation: PhantomData }
    }
}

// The SDK logs its interceptors, so this must not print items.
impl<B, C, F> fmt::Debug for BodyInterceptor<B, C, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("dynojson")
    }
}

// The attribute lets the SDK skip the hooks that are not implemented.
#[dyn_dispatch_hint]
impl<B: Operation, C, F> Intercept for BodyInterceptor<B, C, F>
where
    C: Default + Send + 'static,
    F: Fn(&mut C, &str, &mut Document<'_>) -> Result<bool> + Send + Sync + 'static,
{
    fn name(&self) -> &'static str {
        "dynojson"
    }

    fn modify_before_serialization(
        &self,
        context: &mut BeforeSerializationInterceptorContextMut<'_>,
        components: &RuntimeComponents,
        config: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        if self.shared.request_cache.is_some() {
            // A call that uses the cache has no interceptor of the user's, so it is not mocked.
            config.interceptor_state().store_put(SharedRequestSerializer::new(self.clone()));
            return Ok(());
        }
        if !mocks::is_mocked(components) {
            return Ok(());
        }
        let members = self.with_state(|state| state.members.take()).unwrap_or_default();
        mocks::complete_input::<B>(context.input_mut(), config, |request| {
            self.merge_members(members, request)
        })
    }

    fn modify_before_retry_loop(
        &self,
        context: &mut BeforeTransmitInterceptorContextMut<'_>,
        components: &RuntimeComponents,
        config: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        let members = self.with_state(|state| {
            state.sleep = components.sleep_impl();
            state.members.take()
        });
        if let Some(members) = members {
            let request = context.request_mut();
            let body = self.merge_members(members, request)?;
            request.headers_mut().insert("content-length", body.len().to_string());
            *request.body_mut() = body.into();
        }
        config.interceptor_state().store_put(SharedResponseDeserializer::new(self.clone()));
        Ok(())
    }

    fn read_before_transmit(
        &self,
        _context: &BeforeTransmitInterceptorContextRef<'_>,
        _components: &RuntimeComponents,
        _config: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        self.with_state(|state| state.attempts.start())
    }

    fn read_after_attempt(
        &self,
        context: &FinalizerInterceptorContextRef<'_>,
        _components: &RuntimeComponents,
        config: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        let has_content = self.with_state(|state| {
            state.attempts.finish(context, config);
            state.content.is_some()
        });
        // Another interceptor has supplied the output, so dynojson's deserializer has not seen its items.
        if !has_content && let Some(Ok(output)) = context.output_or_error() {
            let (content, _) = split_response_body(
                &mocks::serialize_output::<B>(output, config)?,
                &self.shared.read_member,
            )?;
            self.with_state(|state| state.content = Some(content));
        }
        Ok(())
    }
}

/// Creates the error for a request member that both dynojson and the user have set.
pub fn create_duplicate_member_error(name: &str) -> Error {
    Error::new(
        ErrorKind::Duplicate,
        format_args!("`{name}` is set both by dynojson and on the SDK's builder"),
    )
}

impl<B: Operation, C: Send, F: Send + Sync> SerializeRequest for BodyInterceptor<B, C, F> {
    fn serialize_input(&self, input: Input, config: &mut ConfigBag) -> Result<HttpRequest, BoxError> {
        let cache = self.shared.request_cache.as_deref().zip(input.downcast_ref::<B::Input>());
        let (cache, typed_input) = cache.ok_or("the call has no request cache for this input")?;
        match cache.find_request(typed_input) {
            Some(request) => Ok(request),
            None => serialize_and_cache::<B>(typed_input, cache, config),
        }
    }
}

/// Serializes `input` with the SDK's serializer, and adds the request to `cache`.
#[cold]
fn serialize_and_cache<B: Operation>(
    input: &B::Input,
    cache: &RequestCache,
    config: &mut ConfigBag,
) -> Result<HttpRequest, BoxError> {
    let default_config = B::get_default_config();
    let serializer = default_config.as_ref().and_then(|layer| layer.load::<SharedRequestSerializer>());
    let serializer = serializer.ok_or("the SDK has no request serializer for this operation")?;
    let request = serializer.serialize_input(Input::erase(input.clone()), config)?;
    cache.insert_request(Box::new(input.clone()), &request);
    Ok(request)
}

impl<B: Operation, C, F> DeserializeResponse for BodyInterceptor<B, C, F>
where
    C: Default + Send,
    F: Fn(&mut C, &str, &mut Document<'_>) -> Result<bool> + Send + Sync,
{
    fn deserialize_nonstreaming_with_config(
        &self,
        response: &HttpResponse,
        config: &ConfigBag,
    ) -> OutputOrError {
        let default_config = B::get_default_config();
        let sdk_deserializer =
            default_config.as_ref().and_then(|layer| layer.load::<SharedResponseDeserializer>()).ok_or_else(
                || OrchestratorError::other("the SDK has no response deserializer for this operation"),
            )?;
        if !response.status().is_success() {
            return sdk_deserializer.deserialize_nonstreaming_with_config(response, config);
        }
        // A parse error is reported as a response error, so that the SDK retries it like a truncated body.
        let body = response.body().bytes().unwrap_or_default();
        let (content, remainder) = split_response_body(body, &self.shared.read_member)
            .map_err(|error| OrchestratorError::response(error.into()))?;
        self.with_state(|state| state.content = Some(content));
        let Some(remainder) = remainder else {
            return sdk_deserializer.deserialize_nonstreaming_with_config(response, config);
        };
        let mut without_items = HttpResponse::new(response.status(), remainder.into());
        *without_items.headers_mut() = response.headers().clone();
        sdk_deserializer.deserialize_nonstreaming_with_config(&without_items, config)
    }
}

/// Returns the content that `read_member` parses from `body`, and a JSON object of the other members.
///
/// The object is `None` if no member was consumed, because the SDK can then parse `body` itself.
fn split_response_body<C: Default>(
    body: &[u8],
    read_member: &impl Fn(&mut C, &str, &mut Document<'_>) -> Result<bool>,
) -> Result<(C, Option<Vec<u8>>)> {
    let mut content = C::default();
    // These are the usual responses to a write and to a count.
    if body == b"{}" || body == br#"{"UnprocessedItems":{}}"# || has_only_counts(body) {
        return Ok((content, None));
    }
    let mut remainder = JsonObjectBuilder::default();
    let mut has_consumed_member = false;
    for_each_member(body, |value, name| {
        if value.null() || read_member(&mut content, name, value)? {
            has_consumed_member = true;
        } else {
            remainder.push(name, value.skip()?);
        }
        Ok(())
    })?;
    Ok((content, has_consumed_member.then(|| remainder.build())))
}

/// Whether `body` is a compact JSON object of the integer `Count`, and optionally the integer `ScannedCount`.
fn has_only_counts(body: &[u8]) -> bool {
    fn strip_integer<'a>(json: &'a [u8], prefix: &[u8]) -> Option<&'a [u8]> {
        let value = json.strip_prefix(prefix)?;
        let digit_count = value.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (digit_count > 0).then(|| &value[digit_count..])
    }

    strip_integer(body, br#"{"Count":"#)
        .is_some_and(|tail| strip_integer(tail, br#","ScannedCount":"#).unwrap_or(tail) == b"}")
}

/// Defines `with` and `config_override` for a call type whose [`Options`] are in the field `$options`.
macro_rules! sdk_options {
    ($builder:ty, $($options:ident).+) => {
        /// Sets options on the SDK's own builder, such as `return_consumed_capacity`.
        pub fn with(mut self, configure: impl FnOnce($builder) -> $builder) -> Self {
            self.$($options).+ = self.$($options).+.map_builder(configure);
            self.$($options).+.has_user_options = true;
            self
        }

        /// Overrides the client's configuration for this call, as the SDK's `customize` does.
        pub fn config_override(mut self, overrides: aws_sdk_dynamodb::config::Builder) -> Self {
            self.$($options).+.overrides = Some(Box::new(overrides));
            self
        }
    };
}

pub(super) use sdk_options;

/// The result of a call's `send` method.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reply<V, O> {
    /// The value that awaiting the call returns.
    pub value: V,
    /// The SDK's output without its items: consumed capacity, metrics and the request ID.
    pub output: O,
}

/// The future of a call that is awaited without `send`.
pub type CallFuture<V> = std::pin::Pin<Box<dyn Future<Output = super::Result<V>> + Send>>;

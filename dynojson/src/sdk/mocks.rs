//! Converts between dynojson's JSON and the SDK's typed input and output, which aws-smithy-mocks works on.

use aws_sdk_dynamodb::config::http::HttpRequest;
use aws_sdk_dynamodb::config::{ConfigBag, Intercept, RuntimeComponents};
use aws_sdk_dynamodb::error::BoxError;
use aws_smithy_runtime_api::client::interceptors::context::{Input, Output};
use aws_smithy_runtime_api::client::ser_de::{SerializeRequest, SharedRequestSerializer};
use aws_smithy_schema::codec::DynCodec;
use aws_smithy_schema::protocol::SharedClientProtocol;

use super::transport::Operation;

/// Whether the client has the interceptor of aws-smithy-mocks, whose rules inspect the typed input.
pub fn is_mocked(components: &RuntimeComponents) -> bool {
    components.interceptors_ref().any(|interceptor| interceptor.name() == "MockResponseInterceptor")
}

fn get_codec(config: &ConfigBag) -> Result<&dyn DynCodec, BoxError> {
    let protocol = config.load::<SharedClientProtocol>();
    Ok(protocol
        .and_then(|protocol| protocol.payload_codec())
        .ok_or("the client's protocol has no payload codec")?)
}

/// Replaces `input` with the typed form of the body that `complete_body` returns for its request.
pub fn complete_input<B: Operation>(
    input: &mut Input,
    config: &mut ConfigBag,
    complete_body: impl FnOnce(&HttpRequest) -> crate::Result<Vec<u8>>,
) -> Result<(), BoxError> {
    let serializer = config.load::<SharedRequestSerializer>().cloned();
    let serializer = serializer.ok_or("the SDK has no request serializer for this operation")?;
    let body =
        complete_body(&serializer.serialize_input(std::mem::replace(input, Input::erase(())), config)?)?;
    *input = B::read_input(&mut *get_codec(config)?.create_deserializer(&body))?;
    Ok(())
}

/// Returns the response body that the SDK would parse as `output`.
pub fn serialize_output<B: Operation>(output: &Output, config: &ConfigBag) -> Result<Vec<u8>, BoxError> {
    let mut serializer = get_codec(config)?.create_serializer();
    B::write_output(output, &mut *serializer)?;
    Ok(serializer.finish_boxed())
}

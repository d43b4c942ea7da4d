//! A mock server with scripted responses, for failures that the emulator cannot produce.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::config::retry::{RetryConfig, RetryPartition};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use crate::client_for;

/// The response to one request.
#[derive(Debug)]
pub enum MockResponse {
    /// Status 200 with this body.
    Ok(Value),
    /// A service error with this HTTP status and error code.
    Error(u16, &'static str),
    /// Status 200, but the connection closes after half of the declared `content-length`.
    TruncatedBody(Value),
    /// Status 200 with the first half of the body and a matching `content-length`.
    TruncatedJson(Value),
}

/// A server on a loopback port. It stops with the Tokio runtime that started it.
#[derive(Debug)]
pub struct MockServer {
    /// A client for this server that makes three attempts, with at most 1 ms of backoff.
    pub client: Client,
    /// The head and the body of each request.
    requests: Arc<Mutex<Vec<(String, Value)>>>,
}

impl MockServer {
    /// Starts a server. `handler` receives the zero-based index and the body of each request.
    pub async fn start(
        mut handler: impl FnMut(usize, &Value) -> MockResponse + Send + 'static,
    ) -> MockServer {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a loopback port is free");
        let endpoint = format!("http://{}", listener.local_addr().expect("the listener has an address"));
        let requests = Arc::new(Mutex::new(Vec::new()));
        let request_log = Arc::clone(&requests);
        tokio::spawn(async move {
            for request_index in 0..usize::MAX {
                let (mut stream, head, body) = loop {
                    let (mut stream, _) = listener.accept().await.expect("the listener is open");
                    let (head, body) = read_message(&mut stream).await.expect("the request is HTTP");
                    // A cancelled call can close its connection before it sends a request.
                    if !head.is_empty() {
                        break (stream, head, body);
                    }
                };
                let request = serde_json::from_slice(&body).expect("the body is JSON");
                let response = format_response(handler(request_index, &request));
                request_log.lock().expect("the mutex is not poisoned").push((head, request));
                stream.write_all(&response).await.expect("the client is connected");
            }
        });
        MockServer { client: create_retrying_client(&endpoint), requests }
    }

    /// Returns the bodies of the requests received so far.
    pub fn requests(&self) -> Vec<Value> {
        self.requests
            .lock()
            .expect("the mutex is not poisoned")
            .iter()
            .map(|(_, body)| body.clone())
            .collect()
    }

    /// Returns the request line and the headers of each request received so far.
    pub fn list_request_heads(&self) -> Vec<String> {
        self.requests
            .lock()
            .expect("the mutex is not poisoned")
            .iter()
            .map(|(head, _)| head.clone())
            .collect()
    }
}

/// Reads one HTTP request or response, and returns its head and its body.
pub(crate) async fn read_message(stream: &mut TcpStream) -> std::io::Result<(String, Vec<u8>)> {
    let mut stream = BufReader::new(stream);
    let mut head = String::new();
    let mut body = Vec::new();
    while stream.read_line(&mut head).await? > "\r\n".len() {}
    if let Some(length) = head.lines().find_map(|line| line.strip_prefix("content-length:")) {
        body.resize(length.trim().parse().map_err(std::io::Error::other)?, 0);
    }
    stream.read_exact(&mut body).await?;
    Ok((head, body))
}

/// Returns a client for `endpoint` that makes three attempts, with at most 1 ms of backoff.
pub(crate) fn create_retrying_client(endpoint: &str) -> Client {
    let retry = RetryConfig::standard().with_max_attempts(3).with_max_backoff(Duration::from_millis(1));
    // By default all clients in a process share one retry quota, which concurrent tests would exhaust.
    let config =
        client_for(endpoint).config().to_builder().retry_partition(RetryPartition::new(endpoint.to_owned()));
    Client::from_conf(config.retry_config(retry).build())
}

/// Serializes `response` as an HTTP/1.1 message.
pub(crate) fn format_response(response: MockResponse) -> Vec<u8> {
    let (status, body) = match &response {
        MockResponse::Ok(body) | MockResponse::TruncatedBody(body) | MockResponse::TruncatedJson(body) => {
            (200, body.to_string())
        }
        MockResponse::Error(status, code) => {
            (*status, json!({ "__type": code, "message": "as told" }).to_string())
        }
    };
    let (content_length, sent_length) = match response {
        MockResponse::TruncatedBody(_) => (body.len(), body.len() / 2),
        MockResponse::TruncatedJson(_) => (body.len() / 2, body.len() / 2),
        _ => (body.len(), body.len()),
    };
    let head = format!(
        "HTTP/1.1 {status} \r\ncontent-length: {content_length}\r\nx-amzn-requestid: r-1\r\nconnection: close\r\n\r\n"
    );
    [head.as_bytes(), &body.as_bytes()[..sent_length]].concat()
}

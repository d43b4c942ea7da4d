//! A proxy in front of an emulator, which corrupts a response after the emulator has applied the request.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Mutex};

use aws_sdk_dynamodb::Client;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use crate::mock::{create_retrying_client, format_response, read_message};
use crate::{Emulator, MockResponse};

/// What the proxy does with one request.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// Forwards the request, and closes the connection without a response.
    Drop,
    /// Forwards the request, and closes the connection before the last byte of the response.
    Truncate,
    /// Forwards the request, and responds with an internal server error.
    ServerError,
    /// Forwards the request, and responds with the status 502 and an HTML body.
    BadGateway,
    /// Forwards the request, and sends nothing until the client closes the connection.
    Stall,
    /// Does not forward the request, and responds with a throttling error.
    Throttle,
    /// Forwards the request and its response unchanged.
    Pass,
}

/// A proxy on a loopback port. It stops with the Tokio runtime that started it.
#[derive(Debug)]
pub struct Proxy {
    /// A client that calls it, with three attempts.
    pub client: Client,
    faults: Arc<Mutex<VecDeque<Fault>>>,
}

impl Proxy {
    /// Starts a proxy that forwards every request to `emulator`.
    pub async fn start(emulator: &Emulator) -> Proxy {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a loopback port is free");
        let endpoint = format!("http://{}", listener.local_addr().expect("the listener has an address"));
        let upstream = emulator.endpoint.trim_start_matches("http://").to_owned();
        let faults = Arc::new(Mutex::new(VecDeque::new()));
        let pending_faults = Arc::clone(&faults);
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let fault = pending_faults.lock().expect("the mutex is not poisoned").pop_front();
                tokio::spawn(handle_request(stream, upstream.clone(), fault));
            }
        });
        Proxy { client: create_retrying_client(&endpoint), faults }
    }

    /// Applies `faults` to the next requests, one to each.
    pub fn inject(&self, faults: &[Fault]) {
        *self.faults.lock().expect("the mutex is not poisoned") = faults.iter().copied().collect();
    }
}

async fn handle_request(mut client: TcpStream, upstream: String, fault: Option<Fault>) -> io::Result<()> {
    let (head, body) = read_message(&mut client).await?;
    if fault == Some(Fault::Throttle) {
        return client.write_all(&format_response(MockResponse::Error(400, "ThrottlingException"))).await;
    }
    let mut emulator = TcpStream::connect(upstream).await?;
    emulator.write_all(&[head.as_bytes(), &body].concat()).await?;
    let (head, body) = read_message(&mut emulator).await?;
    let mut response = [head.replacen("\r\n", "\r\nconnection: close\r\n", 1).into_bytes(), body].concat();
    match fault {
        Some(Fault::Drop) => response.clear(),
        Some(Fault::Truncate) => response.truncate(response.len() - 1),
        Some(Fault::ServerError) => {
            response = format_response(MockResponse::Error(500, "InternalServerError"))
        }
        Some(Fault::BadGateway) => {
            response = b"HTTP/1.1 502 \r\ncontent-length: 6\r\nconnection: close\r\n\r\n<html>".to_vec();
        }
        Some(Fault::Stall) => return client.read_to_end(&mut Vec::new()).await.map(drop),
        Some(Fault::Throttle | Fault::Pass) | None => {}
    }
    client.write_all(&response).await
}

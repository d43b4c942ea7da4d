//! Runs the handler under the real `lambda_runtime`, with a mock of Lambda's runtime API on a loopback port.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};

const EVENT: &str = include_str!("../data/stream-event.json");

/// Accepts one request on `listener`, and returns its connection, request line and body.
fn accept_request(listener: &TcpListener) -> (TcpStream, String, String) {
    let mut stream = BufReader::new(listener.accept().unwrap().0);
    let head: Vec<_> =
        stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let body = std::io::read_to_string(stream.by_ref().take(length.unwrap_or(0))).unwrap();
    (stream.into_inner(), head[0].clone(), body)
}

#[test]
fn handler_reports_first_invalid_record() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut handler_process = Command::new(env!("CARGO_BIN_EXE_stream_handler"))
        .env("AWS_LAMBDA_RUNTIME_API", listener.local_addr().unwrap().to_string())
        .env("AWS_LAMBDA_FUNCTION_NAME", "orders")
        .env("AWS_LAMBDA_FUNCTION_VERSION", "1")
        .env("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", "128")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();

    let (mut invocation_stream, ..) = accept_request(&listener);
    let headers = "lambda-runtime-aws-request-id: r\r\nlambda-runtime-deadline-ms: 1\r\nconnection: close";
    write!(
        invocation_stream,
        "HTTP/1.1 200 OK\r\n{headers}\r\ncontent-length: {}\r\n\r\n{EVENT}",
        EVENT.len()
    )
    .unwrap();
    let (_response_stream, request_line, response_body) = accept_request(&listener);
    handler_process.kill().unwrap();
    let output = handler_process.wait_with_output().unwrap();

    assert_eq!(request_line, "POST /2018-06-01/runtime/invocation/r/response HTTP/1.1");
    assert_eq!(response_body, r#"{"batchItemFailures":[{"itemIdentifier":"400"}]}"#);
    assert_eq!(String::from_utf8(output.stdout).unwrap(), "\"o-1\" is now \"paid\"\n\"o-2\" has expired\n");
    assert_eq!(
        String::from_utf8(output.stderr).unwrap(),
        "record 400: NewImage.status: expected S, found N\n"
    );
}

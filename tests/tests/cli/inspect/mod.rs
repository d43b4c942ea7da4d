//! Tests the server of `inspect` over HTTP. The tests in `tests/browser` drive its page.

mod access;
mod editor;
mod table;
mod what_if;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::TestDirectory;

/// A running `dynojson inspect`, which is stopped on drop.
struct Server {
    process: Child,
    /// The host and the port.
    address: String,
    /// The path of the page, which is the token between slashes.
    page_path: String,
}

struct Response {
    status: u16,
    head: String,
    body: String,
}

impl Server {
    fn start() -> Server {
        Server::spawn(&mut TestDirectory::new().build_command("inspect --no-open"))
    }

    fn spawn(command: &mut Command) -> Server {
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (address, path) = url.strip_prefix("http://").unwrap().split_once('/').unwrap();
        Server { process, address: address.to_owned(), page_path: format!("/{path}") }
    }

    /// Sends `headers` as they are, with no `Host` or `Content-Length` added.
    fn send_raw(&self, method: &str, path: &str, headers: &[&str], body: &str) -> Response {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
        stream
            .write_all(
                format!("{method} {path} HTTP/1.1\r\nConnection: close\r\n{headers}\r\n{body}").as_bytes(),
            )
            .unwrap();
        let mut text = String::new();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Response { status: head[9..12].parse().unwrap(), head: head.to_owned(), body: body.to_owned() }
    }

    fn format_host_header(&self) -> String {
        format!("Host: {}", self.address)
    }

    /// `path` is relative to the page.
    fn get(&self, path: &str) -> Response {
        self.send_raw("GET", &format!("{}{path}", self.page_path), &[&self.format_host_header()], "")
    }

    fn post(&self, path: &str, body: &Value) -> Response {
        let body = body.to_string();
        let length_header = format!("Content-Length: {}", body.len());
        let headers = [&self.format_host_header(), "Content-Type: application/json", &length_header];
        self.send_raw("POST", &format!("{}{path}", self.page_path), &headers, &body)
    }

    /// Evaluates `text` as an edit of the pane `format`.
    fn edit(&self, format: &str, text: &str) -> Value {
        self.post("api/item", &json!({"format": format, "text": text})).expect_json()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

impl Response {
    #[track_caller]
    fn expect_json(self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }
}

/// Parses the JSON in the string `text`.
#[track_caller]
fn parse_embedded_json(text: &Value) -> Value {
    serde_json::from_str(text.as_str().unwrap()).unwrap()
}

//! Who may send requests, and what the server serves.

use std::fs;
use std::path::Path;

use super::Server;
use crate::TestDirectory;

#[test]
fn each_run_has_its_own_token_on_loopback() {
    let servers = [Server::start(), Server::start()];
    assert_ne!(servers[0].page_path, servers[1].page_path);
    assert!(servers[0].address.starts_with("127.0.0.1:"));
    assert_eq!(servers[0].page_path.len(), 32 + 2);
}

#[test]
fn request_needs_the_token_and_the_servers_own_host_and_origin() {
    let server = Server::start();
    let page = server.page_path.as_str();
    let host = &server.format_host_header();
    let port = server.address.rsplit(':').next().unwrap();
    let settings = &format!("{page}api/settings");
    for (path, headers, expected_status) in [
        (page, &[host.as_str()][..], 200),
        (settings, &[host, &format!("Origin: http://{}", server.address)], 200),
        (page, &[&format!("Host: localhost:{port}")], 200),
        (&page[..page.len() - 1], &[host], 303),
        ("/", &[host], 403),
        ("/api/settings", &[host], 403),
        (&format!("{}/", &page[..32]), &[host], 403),
        (&format!("/{}/", "0".repeat(32)), &[host], 403),
        (page, &[], 403),
        (page, &[&format!("Host: rebound.example:{port}")], 403),
        (page, &["Host: 127.0.0.1:1"], 403),
        (settings, &[host, "Origin: http://other.example"], 403),
        (settings, &[host, "Origin: http://127.0.0.1:1"], 403),
        (settings, &[host, "Origin: null"], 403),
    ] {
        let response = server.send_raw("GET", path, headers, "");
        assert_eq!(response.status, expected_status, "{path} {headers:?}");
        for header in
            ["cache-control: no-store", "referrer-policy: no-referrer", "policy: default-src 'none';"]
        {
            assert!(response.head.contains(header), "{}", response.head);
        }
        let reveals_token = (response.head + &response.body).contains(&page[1..33]);
        assert_eq!(reveals_token, expected_status == 303);
    }
}

#[test]
fn oversized_request_is_rejected_before_its_body_is_sent() {
    let server = Server::start();
    let headers =
        [&server.format_host_header(), "Content-Type: application/json", "Content-Length: 33554433"];
    let response = server.send_raw("POST", &format!("{}api/item", server.page_path), &headers, "");
    assert_eq!((response.status, &*response.body), (413, "a request is limited to 32 MiB; send one item"));
}

#[test]
fn server_has_every_file_of_the_page_and_none_from_its_directory() {
    let directory =
        TestDirectory::with_files(&[("items.json", br#"{"a":{"S":"b"}}"#), ("other.json", b"{}")]);
    let server = Server::spawn(&mut directory.build_command("inspect --no-open items.json"));
    for path in ["items.json", "other.json", "../other.json", "styles/%2e%2e/other.json"] {
        assert_eq!(server.get(path).status, 404, "{path}");
    }

    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../dynojson/src/cli/inspect/page");
    let mut paths = vec![root.clone()];
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if !path.ends_with("types.d.ts") {
            let url_path = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
            let response = server.get(url_path.trim_end_matches("index.html"));
            assert!(response.body == fs::read_to_string(&path).unwrap(), "add {url_path} to `ASSETS`");
        }
    }
}

#[test]
fn missing_file_or_occupied_port_is_an_error_before_serving() {
    let directory = TestDirectory::new();
    directory.run_command("inspect --no-open missing.json").assert_error("missing.json");
    let server = Server::start();
    let port = server.address.rsplit(':').next().unwrap();
    directory.run_command(&format!("inspect --no-open --port {port}")).assert_error("pass another `--port`");
}

/// Replaces `xdg-open` with a script that writes its argument to a named pipe.
#[cfg(target_os = "linux")]
#[test]
fn browser_is_started_with_a_url_that_works_once() {
    use std::os::unix::fs::PermissionsExt;

    let directory = TestDirectory::with_files(&[("xdg-open", b"#!/bin/sh\nprintf %s \"$1\" > url\n")]);
    fs::set_permissions(directory.resolve_path("xdg-open"), fs::Permissions::from_mode(0o755)).unwrap();
    assert!(
        std::process::Command::new("mkfifo").arg(directory.resolve_path("url")).status().unwrap().success()
    );
    let server = Server::spawn(directory.build_command("inspect").env("PATH", directory.resolve_path("")));

    let url = directory.read_file("url");
    let launch_path = url.strip_prefix(&format!("http://{}", server.address)).unwrap();
    assert_ne!(launch_path, server.page_path);
    let open_url = || server.send_raw("GET", launch_path, &[&server.format_host_header()], "");
    assert!(open_url().head.contains(&format!("location: {}", server.page_path)));
    assert_eq!(open_url().status, 403);
}

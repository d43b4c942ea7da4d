//! Restricts the server to its own page, and sets the headers that protect each response.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{self, HeaderMap, HeaderName, HeaderValue};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use subtle::ConstantTimeEq;

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

const RESPONSE_HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", CONTENT_SECURITY_POLICY),
    ("cache-control", "no-store"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

pub struct Access {
    address: SocketAddr,
    /// The first segment of every path.
    token: String,
    /// Redirects to `token`, once. Other users can read a browser's arguments, so it is started with this one.
    launch_token: String,
    is_launch_token_used: AtomicBool,
}

impl Access {
    pub fn new(address: SocketAddr) -> Result<Access> {
        Ok(Access {
            address,
            token: generate_token()?,
            launch_token: generate_token()?,
            is_launch_token_used: AtomicBool::new(false),
        })
    }

    /// Returns the path of the page, which is also the prefix of every other path.
    pub fn format_page_path(&self) -> String {
        format!("/{}/", self.token)
    }

    pub fn format_page_url(&self) -> String {
        format!("http://{}{}", self.address, self.format_page_path())
    }

    pub fn format_launch_url(&self) -> String {
        format!("http://{}/{}/", self.address, self.launch_token)
    }

    /// Returns the response that replaces routing, unless `request` is for the page or its resources.
    fn intercept_request(&self, request: &Request) -> Option<Response> {
        let reject = |message: &'static str| Some((StatusCode::FORBIDDEN, message).into_response());
        // Another host name indicates DNS rebinding.
        let Some(host) = get_header(request.headers(), header::HOST).filter(|host| self.is_own_host(host))
        else {
            return reject(
                "the `Host` header does not name this server; use the URL that `dynojson inspect` printed",
            );
        };
        if request.headers().get(header::ORIGIN).is_some_and(|origin| *origin != format!("http://{host}")) {
            return reject(
                "the `Origin` header names another site; only the server's own page may send requests",
            );
        }
        let path = request.uri().path();
        let first_segment = path.split('/').nth(1).unwrap_or_default();
        let matches_token = |token: &str| bool::from(first_segment.as_bytes().ct_eq(token.as_bytes()));
        let redirect = || Some(Redirect::to(&self.format_page_path()).into_response());
        if matches_token(&self.token) {
            // The page's relative URLs need the trailing slash.
            return if path.len() == first_segment.len() + 1 { redirect() } else { None };
        }
        if matches_token(&self.launch_token) && !self.is_launch_token_used.swap(true, Ordering::Relaxed) {
            return redirect();
        }
        reject("the URL has no valid token; use the whole URL that `dynojson inspect` printed")
    }

    fn is_own_host(&self, host: &str) -> bool {
        // A client omits HTTP's default port.
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        port.parse() == Ok(self.address.port())
            && (name.parse() == Ok(self.address.ip()) || name.eq_ignore_ascii_case("localhost"))
    }
}

/// The middleware around every route. It runs before the request's body is read.
pub async fn check_access(State(access): State<Arc<Access>>, request: Request, next: Next) -> Response {
    let mut response = match access.intercept_request(&request) {
        Some(response) => response,
        None => next.run(request).await,
    };
    for (name, value) in RESPONSE_HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn get_header(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

fn generate_token() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).context("cannot generate the access token")?;
    Ok(format!("{:032x}", u128::from_ne_bytes(bytes)))
}

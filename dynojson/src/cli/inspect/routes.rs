//! The HTTP interface between the page and the library. `page/types.d.ts` declares its JSON.

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Json, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use serde::{Deserialize, Serialize};

use super::access::{Access, check_access};
use super::assets::ASSETS;
use super::item::{self, EditRequest};
use super::table::{ItemQuery, ProfileQuery, TableLoader, Traffic};
use crate::cli::args::InspectArgs;
use crate::limits::TEXT_BYTES;

const MAX_REQUEST_BYTES: usize = TEXT_BYTES;

/// What the page needs before its first request.
#[derive(Clone, Serialize)]
struct Settings {
    example: &'static str,
    /// The input paths on the command line.
    files: Vec<String>,
    traffic: Traffic,
    max_request_bytes: usize,
}

#[derive(Deserialize)]
struct GroupRequest {
    attribute: Option<String>,
}

type Loader = State<Arc<TableLoader>>;

pub fn build_router(access: Arc<Access>, loader: Arc<TableLoader>, args: &InspectArgs) -> Router {
    let settings = Settings {
        example: item::EXAMPLE,
        files: args.files.iter().map(|path| path.display().to_string()).collect(),
        traffic: Traffic::from_billing(&args.billing),
        max_request_bytes: MAX_REQUEST_BYTES,
    };
    let routes = [
        ("api/settings", get(async move || Json(settings))),
        ("api/item", post(edit_item)),
        ("api/table", get(get_table_status)),
        ("api/table/group", post(group_table)),
        ("api/table/profile", post(get_profile)),
        ("api/table/item", post(get_large_item)),
        ("api/table/advice", post(compute_advice)),
    ];
    let asset_routes = ASSETS.iter().map(|asset| {
        (asset.get_url_path(), get(async || ([(header::CONTENT_TYPE, asset.get_content_type())], asset.text)))
    });
    let prefix = access.format_page_path();
    routes
        .into_iter()
        .chain(asset_routes)
        .fold(Router::new(), |router, (path, handler)| router.route(&format!("{prefix}{path}"), handler))
        .with_state(loader)
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
        .layer(middleware::from_fn(check_declared_length))
        .layer(middleware::from_fn_with_state(access, check_access))
}

/// Rejects an oversized body without reading it. `DefaultBodyLimit` covers one that declares no length.
async fn check_declared_length(request: Request, next: Next) -> Response {
    let length =
        request.headers().get(header::CONTENT_LENGTH).and_then(|value| value.to_str().ok()?.parse().ok());
    if length > Some(MAX_REQUEST_BYTES as u64) {
        let message = format!("a request is limited to {} MiB; send one item", MAX_REQUEST_BYTES >> 20);
        return (StatusCode::PAYLOAD_TOO_LARGE, message).into_response();
    }
    next.run(request).await
}

async fn edit_item(State(loader): Loader, Json(request): Json<EditRequest>) -> Response {
    create_response(Ok(item::evaluate_edit(&request, &loader.list_key_names())))
}

async fn get_table_status(State(loader): Loader) -> Response {
    create_response(Ok(loader.get_status()))
}

async fn group_table(State(loader): Loader, Json(request): Json<GroupRequest>) -> Response {
    create_response(loader.regroup(request.attribute).map(|()| loader.get_status()))
}

async fn get_profile(State(loader): Loader, Json(query): Json<ProfileQuery>) -> Response {
    create_response(loader.get_table().and_then(|table| table.describe_profile(&query)))
}

async fn get_large_item(State(loader): Loader, Json(query): Json<ItemQuery>) -> Response {
    create_response(loader.get_table().and_then(|table| table.read_large_item(&query)))
}

async fn compute_advice(State(loader): Loader, Json(traffic): Json<Traffic>) -> Response {
    create_response(loader.get_table().map(|table| table.compute_advice(traffic)))
}

/// An error means that the request does not apply to the current state of the input.
fn create_response(result: anyhow::Result<impl Serialize>) -> Response {
    match result {
        Ok(body) => Json(body).into_response(),
        Err(error) => (StatusCode::CONFLICT, format!("{error:#}")).into_response(),
    }
}

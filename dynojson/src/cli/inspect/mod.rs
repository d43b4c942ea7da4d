//! `inspect`: serves a local page that edits one item and charts a whole input.
//!
//! The page, in `page/`, only displays what `item` and `table` compute.

mod access;
mod assets;
mod item;
mod routes;
mod table;

use std::io::{self, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::thread;

use anyhow::{Context, Result};

use self::access::Access;
use self::table::TableLoader;
use crate::cli::args::InspectArgs;
use crate::cli::terminal;

pub fn run_inspect(args: &InspectArgs) -> Result<()> {
    let port = args.port.unwrap_or(0);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .with_context(|| format!("cannot listen on port {port}; pass another `--port`, or omit it"))?;
    listener.set_nonblocking(true)?;
    let access = Arc::new(Access::new(listener.local_addr()?)?);
    let router = routes::build_router(Arc::clone(&access), TableLoader::start(args)?, args);

    writeln!(io::stdout(), "{}", access.format_page_url())?;
    terminal::print_message("note: the page is available until you press Ctrl-C");
    if !args.no_open {
        open_browser(access.format_launch_url())?;
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async { Ok(axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await?) })
}

/// Uses a thread, because some launchers return only when the browser exits.
fn open_browser(url: String) -> Result<()> {
    thread::Builder::new().spawn(move || {
        if open::that(url).is_err() {
            terminal::print_message("note: no browser could be started; open the URL above in one");
        }
    })?;
    Ok(())
}

//! The files of the page, which are embedded in the binary.

const PAGE_FILE_NAME: &str = "index.html";

pub struct Asset {
    /// Relative to the directory `page`.
    file_path: &'static str,
    pub text: &'static str,
}

impl Asset {
    /// Returns the path relative to the page's URL.
    pub fn get_url_path(&self) -> &'static str {
        if self.file_path == PAGE_FILE_NAME { "" } else { self.file_path }
    }

    pub fn get_content_type(&self) -> &'static str {
        match self.file_path.rsplit('.').next() {
            Some("html") => "text/html; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "text/javascript; charset=utf-8",
        }
    }
}

macro_rules! embed_assets {
    ($($path:literal),* $(,)?) => {
        &[$(Asset { file_path: $path, text: include_str!(concat!("page/", $path)) }),*]
    };
}

pub static ASSETS: &[Asset] = embed_assets![
    "api.js",
    "components.js",
    "dom.js",
    "editor/code-view.js",
    "editor/editor.js",
    "editor/paged-text.js",
    "editor/pane.js",
    "editor/rust-view.js",
    "editor/summary.js",
    "editor/text-editor.js",
    "editor/tree-row-view.js",
    "editor/tree-rows.js",
    "editor/tree.js",
    "editor/versions.js",
    "editor/what-if.js",
    "format.js",
    "highlight.js",
    "icon.svg",
    "index.html",
    "main.js",
    "patch.js",
    "styles/base.css",
    "styles/charts.css",
    "styles/code.css",
    "styles/components.css",
    "styles/editor.css",
    "styles/table.css",
    "styles/tree.css",
    "table/advice.js",
    "table/histogram.js",
    "table/lists.js",
    "table/squarify.js",
    "table/status.js",
    "table/table-view.js",
    "table/traffic.js",
    "table/treemap.js",
];

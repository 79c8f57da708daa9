//! The files that a browser is given. They are held in memory, so no request names a path on disk.

mod folder;

use std::collections::HashMap;
use std::io;
use std::path::Path;

use axum::body::Bytes;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};

const BUILT_IN: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/ui.rs"));

/// All that is served without a token: the page that asks for one, and what a home screen fetches by itself.
const OPEN: [(&str, &[u8]); 5] = [
    ("/login", include_bytes!("login.html")),
    ("/login.css", include_bytes!("login.css")),
    ("/login.js", include_bytes!("login.js")),
    ("/manifest.webmanifest", include_bytes!("manifest.webmanifest")),
    ("/icon.png", include_bytes!("../../../../../../icons/512.png")),
];

pub const NO_UI: &str = "This belay was built without its UI, so it serves ACP clients only. To get one, use the belay \
    from a desktop package; or, in Belay's source, run `npm --prefix ui ci && npm --prefix ui run build`, then build \
    belay again or pass `--ui ui/dist`.";

pub struct Pages(HashMap<String, Bytes>);

impl Pages {
    /// The UI that came with this program, which may be none.
    pub fn built_in() -> Self {
        if cfg!(debug_assertions)
            && let Ok(pages) = Self::read(Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../ui/dist")))
        {
            return pages;
        }
        Self(BUILT_IN.iter().map(|(path, bytes)| ((*path).to_owned(), Bytes::from_static(bytes))).collect())
    }

    pub fn read(folder: &Path) -> io::Result<Self> {
        let read = |(path, file)| Ok((path, std::fs::read(file)?.into()));
        folder::files(folder)?.into_iter().map(read).collect::<io::Result<_>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, path: &str) -> Option<Response> {
        self.0.get(path).map(|bytes| file(path, bytes.clone()))
    }
}

pub fn open(path: &str) -> Option<Response> {
    OPEN.iter().find(|(known, _)| *known == path).map(|(_, bytes)| file(path, Bytes::from_static(bytes)))
}

fn file(path: &str, bytes: Bytes) -> Response {
    let kind = match path.rsplit_once('.').map(|(_, extension)| extension) {
        None => "text/html; charset=utf-8",
        Some("js") => "text/javascript",
        Some("css") => "text/css",
        Some("svg") => "image/svg+xml",
        Some("png") => "image/png",
        Some("woff2") => "font/woff2",
        Some("webmanifest") => "application/manifest+json",
        Some(_) => "application/octet-stream",
    };
    // An asset's name holds the hash of its content.
    let keeping = if path.starts_with("/assets/") { "private, max-age=31536000, immutable" } else { "no-store" };
    ([(CONTENT_TYPE, kind), (CACHE_CONTROL, keeping)], bytes).into_response()
}

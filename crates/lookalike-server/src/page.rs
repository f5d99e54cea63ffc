//! The page's files, which are part of the program.

use axum::Router;
use axum::http::header;
use axum::routing::get;

const SCRIPT: &str = "text/javascript; charset=utf-8";
const STYLE: &str = "text/css; charset=utf-8";

macro_rules! files {
    ($($kind:expr => [$($name:literal),*],)*) => {
        &[
            ("/", "text/html; charset=utf-8", include_str!("../web/index.html")),
            $($((concat!("/", $name), $kind, include_str!(concat!("../web/", $name))),)*)*
        ]
    };
}

/// Each file's path, type and text.
const FILES: &[(&str, &str, &str)] = files! {
    "image/svg+xml" => ["icon.svg"],
    STYLE => ["base.css", "views.css"],
    SCRIPT => ["api.js", "dom.js", "login.js", "main.js", "route.js", "session.js", "thumbnail.js"],
    SCRIPT => ["folders.js", "jobs.js", "library.js", "status.js", "viewer.js"],
    SCRIPT => ["query.js", "region.js", "search.js"],
    SCRIPT => ["duplicates.js", "flip.js", "member.js"],
};

pub fn has(path: &str) -> bool {
    FILES.iter().any(|(known, ..)| *known == path)
}

pub fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.iter().fold(Router::new(), |router, &(path, kind, text)| {
        router.route(path, get(move || async move { ([(header::CONTENT_TYPE, kind)], text) }))
    })
}

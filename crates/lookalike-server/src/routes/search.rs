//! Searching by an upload or by indexed pictures.

use axum::Json;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use lookalike::{Example, Input, SearchOptions};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::pictures::Picture;
use super::{Binary, Shared, id_list};
use crate::App;
use crate::failure::{Answer, Failure};
use crate::limits::{Upload, work};

const MOST_HITS: usize = 1000;

#[derive(Deserialize, IntoParams)]
pub struct Search {
    /// How many hits to give.
    #[param(default = 20, minimum = 1, maximum = 1000)]
    k: Option<usize>,
    /// Ids of pictures that the hits should look like, separated by commas.
    #[param(example = "1")]
    like: Option<String>,
    /// Ids of pictures that they should not look like.
    unlike: Option<String>,
    /// `X,Y,W,H` in pixels: the part of the upload, or of the first `like`, to search by.
    region: Option<String>,
    /// The id of the folder to search in.
    folder: Option<i64>,
    /// A method that the index holds, such as `look+subject:balance=0.7`.
    method: Option<String>,
    /// Whether to re-rank.
    #[param(default = true)]
    rerank: Option<bool>,
    /// Whether to compare with every stored vector.
    #[param(default = false)]
    exact: Option<bool>,
    /// Hits that are less similar are left out.
    #[param(minimum = 0, maximum = 1)]
    min_similarity: Option<f32>,
    /// Whether an indexed example is itself a hit.
    #[param(default = true)]
    include_self: Option<bool>,
}

#[derive(Serialize, ToSchema)]
pub struct Hits {
    /// The method that was used.
    method: String,
    hits: Vec<Hit>,
}

#[derive(Serialize, ToSchema)]
struct Hit {
    /// Its place, from 1.
    rank: usize,
    /// What the ranking is by: 0 to 1, never rising with rank.
    score: f32,
    /// Its likeness to the query before re-ranking.
    similarity: f32,
    #[serde(flatten)]
    picture: Picture,
}

/// Search by a picture, which is the body.
#[utoipa::path(
    post, path = "/api/search", params(Search),
    request_body(content = Binary, content_type = "application/octet-stream"),
    responses((status = OK, body = Hits), (status = "4XX", body = Failure))
)]
pub async fn by_upload(
    State(app): Shared,
    Query(search): Query<Search>,
    upload: Upload,
) -> Answer<Json<Hits>> {
    work(app, move |app| search.run(app, Some(upload.picture()))).await.map(Json)
}

/// Search by indexed pictures.
#[utoipa::path(
    get, path = "/api/search", params(Search),
    responses((status = OK, body = Hits), (status = "4XX", body = Failure))
)]
pub async fn by_id(State(app): Shared, Query(search): Query<Search>) -> Answer<Json<Hits>> {
    work(app, move |app| search.run(app, None)).await.map(Json)
}

impl Search {
    fn run(&self, app: &App, upload: Option<&Input>) -> Answer<Hits> {
        let examples = |list: &Option<String>| {
            id_list(list.as_deref()).map(|ids| ids.into_iter().map(Example::Indexed))
        };
        let mut like: Vec<_> =
            upload.cloned().map(Example::Input).into_iter().chain(examples(&self.like)?).collect();
        let unlike: Vec<_> = examples(&self.unlike)?.collect();
        if let (Some(region), Some(first)) = (&self.region, like.first_mut()) {
            let whole = match first {
                Example::Input(input) => input.clone(),
                Example::Indexed(id) => app.index.entry(*id)?.path.into(),
            };
            let region = region.parse().map_err(lookalike::Error::from)?;
            *first = Example::Input(Input::Region(Box::new(whole), region));
        }
        let searcher = app.index.searcher(&self.options(app)?)?;
        let mut hits = Vec::new();
        for lookalike::Hit { id, rank, score, similarity, .. } in
            searcher.search(&like, &unlike, &())?
        {
            hits.extend(Picture::if_held(app, id)?.map(|picture| Hit {
                rank,
                score,
                similarity,
                picture,
            }));
        }
        Ok(Hits { method: searcher.method().to_string(), hits })
    }

    fn options(&self, app: &App) -> Answer<SearchOptions> {
        let usual = SearchOptions::default();
        let k = self.k.unwrap_or(usual.k);
        if !(1..=MOST_HITS).contains(&k) {
            return Err(Failure::new(
                StatusCode::BAD_REQUEST,
                format!("`k` is from 1 to {MOST_HITS}"),
            ));
        }
        // In a query string a bare `+` arrives as a space.
        let spec = |text: &String| text.replace(' ', "+").parse();
        Ok(SearchOptions {
            k,
            method: self.method.as_ref().map(spec).transpose()?,
            within: self.folder.map(|id| app.index.directory(id)).transpose()?,
            rerank: self.rerank.unwrap_or(usual.rerank),
            exact: self.exact.unwrap_or(usual.exact),
            min_similarity: self.min_similarity.unwrap_or(usual.min_similarity),
            include_self: self.include_self.unwrap_or(usual.include_self),
        })
    }
}

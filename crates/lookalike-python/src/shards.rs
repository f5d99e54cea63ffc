//! The two rounds of a search of many shards. Contents travel between processes as bytes.

use std::path::PathBuf;

use lookalike::index::Searcher;
use lookalike::index::shards::{self, Content, Winner};
use lookalike::{Hit, SearchOptions};
use pyo3::prelude::*;

use crate::convert::{HitFields, Image, Options, OrRaise, hit_fields};
use crate::index::Index;
use crate::job::run_brief;
use crate::method::Method;

type WinnerFields = (u64, f32, f32);

#[pyclass(frozen, module = "lookalike._native")]
pub struct Search(shards::Search);

#[pymethods]
impl Search {
    #[new]
    fn new(
        py: Python<'_>,
        method: &Method,
        like: &[u8],
        unlike: &[u8],
        options: Options,
    ) -> PyResult<Self> {
        let (method, options) = (method.0.clone(), options.get().or_raise(py)?);
        let (like, unlike) = (unpacked(&method, like), unpacked(&method, unlike));
        Ok(Self(shards::Search { method, like, unlike, options }))
    }

    /// The liked and the unliked examples, for [`Search::new`].
    #[staticmethod]
    fn describe(
        py: Python<'_>,
        method: &Method,
        like: Vec<Image>,
        unlike: Vec<Image>,
        options: Options,
    ) -> PyResult<(Vec<u8>, Vec<u8>)> {
        run_brief(py, |progress| {
            let content = |input| Content::of(&method.0, &input, progress);
            let like: lookalike::Result<Vec<_>> =
                like.into_iter().map(|one| content(options.part(one))).collect();
            let unlike: lookalike::Result<Vec<_>> =
                unlike.into_iter().map(|one| content(one.0)).collect();
            Ok((packed(&like?), packed(&unlike?)))
        })
    }

    fn candidates(&self, py: Python<'_>, shards: Vec<Py<Index>>) -> PyResult<Vec<u8>> {
        run_brief(py, |_| Ok(packed(&self.0.candidates(&searchers(&shards, &self.0.options)?))))
    }

    fn rank(&self, py: Python<'_>, candidates: &[u8]) -> PyResult<Vec<WinnerFields>> {
        let winners = run_brief(py, |_| Ok(self.0.rank(unpacked(&self.0.method, candidates))))?;
        Ok(winners.iter().map(|one| (one.key, one.score, one.similarity)).collect())
    }
}

#[pyfunction]
pub fn shard_files(
    py: Python<'_>,
    shards: Vec<Py<Index>>,
    winners: Vec<WinnerFields>,
    options: Options,
) -> PyResult<Vec<HitFields>> {
    let winner = |(key, score, similarity)| Winner { key, score, similarity };
    let winners: Vec<_> = winners.into_iter().map(winner).collect();
    run_brief(py, |_| {
        let indexes: Vec<_> = shards.iter().map(|shard| &shard.get().0).collect();
        shards::files(&indexes, &winners, options.get()?.within.as_deref()).map(hit_fields)
    })
}

/// The hits among the files of all shards. `own` are the paths of the liked examples.
#[pyfunction]
pub fn shard_hits(
    py: Python<'_>,
    files: Vec<HitFields>,
    own: Vec<PathBuf>,
    k: usize,
) -> PyResult<Vec<HitFields>> {
    let hit = |(rank, path, score, similarity, offline, width, height): HitFields| Hit {
        rank,
        path: path.into(),
        score,
        similarity,
        offline,
        width,
        height,
        id: 0,
    };
    shards::hits(files.into_iter().map(hit).collect(), &own, k).map(hit_fields).or_raise(py)
}

fn searchers<'a>(
    shards: &'a [Py<Index>],
    options: &SearchOptions,
) -> lookalike::Result<Vec<Searcher<'a>>> {
    shards.iter().map(|shard| shard.get().0.searcher(options)).collect()
}

fn packed(contents: &[Content]) -> Vec<u8> {
    bytemuck::pod_collect_to_vec(&Content::pack(contents))
}

fn unpacked(method: &lookalike::Method, bytes: &[u8]) -> Vec<Content> {
    Content::unpack(method, &bytemuck::pod_collect_to_vec(bytes))
}

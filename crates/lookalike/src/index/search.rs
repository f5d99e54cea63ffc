//! Searches an index by example: ranks contents, then expands them to files.

mod hit;
mod request;

use std::collections::HashSet;
use std::path::Path;
use std::sync::{Mutex, MutexGuard};

use rayon::prelude::*;

pub use hit::Hit;
pub use request::{Example, SearchOptions};

use super::Index;
use super::catalogue::{Lent, content_of};
use super::files::File;
use super::snapshot::Snapshot;
use crate::folder::{self, Stamp, Volumes};
use crate::search::{Query, RERANK_POOL, Ranked, Space};
use crate::vector::Vector;
use crate::{Error, Input, Method, Progress, Result, Unit};

/// Answers any number of searches, from any thread, on the index as it was when this was made.
pub struct Searcher<'a> {
    connection: Mutex<Lent<'a>>,
    method: Method,
    space: Space,
    options: SearchOptions,
    volumes: Volumes,
}

/// An example's vectors, and its place in the index if it has one.
struct Looked {
    description: Vec<Vector>,
    content: Option<u32>,
    file: Option<File>,
}

impl Index {
    /// The indexed pictures that look most like one picture.
    pub fn search(&self, example: impl Into<Example>, options: &SearchOptions) -> Result<Vec<Hit>> {
        self.searcher(options)?.search(&[example.into()], &[], &())
    }

    /// Prepares for many searches, or for one with several examples.
    pub fn searcher(&self, options: &SearchOptions) -> Result<Searcher<'_>> {
        if !(0.0..=1.0).contains(&options.min_similarity) {
            let problem = format!("no similarity is {}", options.min_similarity);
            return Err(Error::invalid(problem, "give a number from 0 to 1"));
        }
        let within = options.within.as_deref().map(folder::resolved).transpose()?;
        let mut snapshot = self.snapshot(options.method.as_ref())?;
        within.iter().try_for_each(|folder| snapshot.restrict(folder))?;
        if !options.exact {
            self.approximate(&mut snapshot)?;
        }
        let Snapshot { connection, method, space, .. } = snapshot;
        let options = SearchOptions { within, ..options.clone() };
        Ok(Searcher {
            connection: Mutex::new(connection),
            method,
            space,
            options,
            volumes: Volumes::default(),
        })
    }
}

impl<'a> Searcher<'a> {
    /// The method that it searches with.
    pub fn method(&self) -> &Method {
        &self.method
    }

    /// The vectors that it searches.
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// The pictures that look most like the examples in `like` together, and not like `unlike`.
    pub fn search(
        &self,
        like: &[Example],
        unlike: &[Example],
        progress: &dyn Progress,
    ) -> Result<Vec<Hit>> {
        if like.is_empty() {
            return Err(Error::invalid(
                "there is nothing to search by",
                "give at least one picture",
            ));
        }
        if self.method.needs_model() {
            return Ok(Vec::new()); // No picture has been indexed to fit it on.
        }
        let look = |examples: &[Example]| -> Result<Vec<Looked>> {
            examples.iter().map(|example| self.look_at(example, progress)).collect()
        };
        let (like, unlike) = (look(like)?, look(unlike)?);
        let descriptions = |all: &[Looked]| all.iter().map(|one| one.description.clone()).collect();
        let query = Query { like: descriptions(&like), unlike: descriptions(&unlike) };
        let SearchOptions { k, rerank, min_similarity, .. } = self.options;
        // While an update runs, some rows have no file; then more are asked for.
        let mut rows = k.saturating_add(like.len() + unlike.len());
        // Similarity falls with rank only for a single example, and only past the re-ranked rows.
        if min_similarity > 0.0 {
            rows = rows.max(RERANK_POOL + 1);
        }
        loop {
            let ranked = self.space.search(&query, rows, rerank);
            let hits = self.expand(&like, &unlike, &ranked)?;
            let rest_too_far = query.is_single()
                && ranked.last().is_some_and(|last| last.similarity < min_similarity);
            if hits.len() == k || ranked.len() < rows || rest_too_far {
                return Ok(hits);
            }
            rows = rows.saturating_mul(4);
        }
    }

    /// Searches by each query alone, on all threads, and hands over the results in order. A query
    /// that cannot be read gives an error in its own place.
    pub fn search_each(
        &self,
        queries: &[Input],
        unlike: &[Example],
        progress: &dyn Progress,
        mut found: impl FnMut(&Input, Result<Vec<Hit>>) -> Result<()>,
    ) -> Result<()> {
        if !self.method.needs_model() {
            self.method.prepare(progress)?;
            unlike.iter().try_for_each(|example| self.look_at(example, progress).map(drop))?;
        }
        progress.start("searching", Some(queries.len() as u64), Unit::Items);
        for batch in queries.chunks(32 * rayon::current_num_threads()) {
            let search =
                |query: &Input| self.search(&[Example::Input(query.clone())], unlike, progress);
            let results: Vec<_> = batch.par_iter().map(search).collect();
            batch.iter().zip(results).try_for_each(|(query, hits)| found(query, hits))?;
            progress.step(batch.len() as u64)?;
        }
        Ok(())
    }

    fn look_at(&self, example: &Example, progress: &dyn Progress) -> Result<Looked> {
        let (input, content, file) = match example {
            Example::Indexed(id) => {
                let file = File::by_id(&self.connection(), *id)?;
                (&Input::Path(file.path.clone()), Some(file.content), Some(file))
            }
            // The picture that a region is cut from is ranked like any other, or else left out.
            Example::Input(input @ Input::Region(whole, _)) => {
                (input, None, if self.options.include_self { None } else { self.locate(whole)?.1 })
            }
            Example::Input(input) => {
                let (content, file) = self.locate(input)?;
                (input, content, file)
            }
        };
        let description = match content.filter(|&row| self.space.table.live.contains(row)) {
            Some(row) => self.space.table.description(row),
            None => input.read(|source| {
                self.method.prepare(progress)?;
                self.method.describe(source)
            })?,
        };
        Ok(Looked { description, content, file })
    }

    /// The content and the file that the index knows a picture as.
    fn locate(&self, input: &Input) -> Result<(Option<u32>, Option<File>)> {
        let hash = input.hash()?;
        let content = content_of(&self.connection(), hash)?;
        let file = content.zip(input.path()).map(|(content, path)| self.own_file(content, path));
        Ok((content, file.transpose()?.flatten()))
    }

    /// The indexed file that a path leads to.
    fn own_file(&self, content: u32, path: &Path) -> Result<Option<File>> {
        let real = folder::existing(path)?;
        let metadata = real.metadata().map_err(Error::io("read", path))?;
        let stamp = Stamp::new(&metadata, self.volumes.of(&real, &metadata), || real.clone());
        let mut files = File::matching(&self.connection(), "content = ?", [content])?;
        files.retain(|file| file.path == real || file.identity() == (stamp.volume, stamp.inode));
        Ok(files.into_iter().min_by_key(|file| (!self.is_in_scope(&file.path), file.path != real)))
    }

    /// The examples themselves, their identical copies, and then the ranked rows' files.
    fn expand(&self, like: &[Looked], unlike: &[Looked], ranked: &[Ranked]) -> Result<Vec<Hit>> {
        let options = &self.options;
        let identity = |file: &File| (file.content, file.identity());
        let own = like.iter().filter_map(|example| example.file.as_ref());
        let mut shown: HashSet<_> =
            own.clone().filter(|_| !options.include_self).map(identity).collect();
        let mut found: Vec<(File, f32, f32)> = Vec::new();
        let own = own.filter(|file| self.is_in_scope(&file.path) && shown.insert(identity(file)));
        found.extend(own.map(|file| (file.clone(), 1.0, 1.0)));

        let mut done: HashSet<u32> = unlike.iter().filter_map(|example| example.content).collect();
        let copies = like.iter().filter_map(|example| example.content);
        let copies = copies.map(|row| Ranked { row, score: 1.0, similarity: 1.0 });
        for Ranked { row, score, similarity } in copies.chain(ranked.iter().copied()) {
            if found.len() >= options.k {
                break;
            }
            if similarity >= options.min_similarity && done.insert(row) {
                let files = File::of_content(&self.connection(), row, options.within.as_deref())?;
                let fresh = files.into_iter().filter(|file| !shown.contains(&identity(file)));
                found.extend(fresh.map(|file| (file, score, similarity)));
            }
        }
        let hit = |(rank, (file, score, similarity))| Hit::new(rank, file, score, similarity);
        Ok((1..=options.k).zip(found).map(hit).collect())
    }

    pub(super) fn is_in_scope(&self, path: &Path) -> bool {
        self.options.within.as_ref().is_none_or(|folder| path.starts_with(folder))
    }

    pub(crate) fn connection(&self) -> MutexGuard<'_, Lent<'a>> {
        crate::lock(&self.connection)
    }
}

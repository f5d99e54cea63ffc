//! Searches several indexes that hold one method as if they were one.
//!
//! It takes two rounds. Each shard offers its nearest contents, and those are ranked together.
//! Then the shards name the files of the few that won. Contents are known by their keys, so a
//! picture that is in several shards is ranked once, and ties fall as in a single index.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::catalogue::all;
use super::files::File;
use super::{Hit, Index, Searcher};
use crate::search::{Query, RERANK_POOL, Ranked, Space};
use crate::vector::{Rows, Table, Vector};
use crate::{Input, Method, Progress, Result, SearchOptions, folder};

/// A picture's vectors under its [key](crate::ContentHash::key).
#[derive(Clone, Debug)]
pub struct Content {
    key: u64,
    description: Vec<Vector>,
}

impl Content {
    /// Contents as words, to be sent elsewhere. Such lists may be joined end to end.
    pub fn pack(contents: &[Self]) -> Vec<u32> {
        let mut words = Vec::new();
        for Self { key, description } in contents {
            words.extend([*key as u32, (key >> 32) as u32]);
            description.iter().for_each(|vector| words.extend(vector.words()));
        }
        words
    }

    /// The inverse of [`Content::pack`].
    pub fn unpack(method: &Method, mut words: &[u32]) -> Vec<Self> {
        let next = || {
            let key =
                words.split_off(..2).map(|key| u64::from(key[0]) | u64::from(key[1]) << 32)?;
            let vectors = method.descriptors().map(|descriptor| {
                let length = descriptor.layout().words_in(words);
                words.split_off(..length).filter(|_| length > 0).map(Vector::from)
            });
            Some(Self { key, description: vectors.collect::<Option<_>>()? })
        };
        std::iter::from_fn(next).collect()
    }

    /// Describes an example.
    pub fn of(method: &Method, input: &Input, progress: &dyn Progress) -> Result<Self> {
        method.prepare(progress)?;
        Ok(Self { description: input.read(|s| method.describe(s))?, key: input.hash()?.key() })
    }
}

/// A content's place in the joint ranking.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Winner {
    /// Its key.
    pub key: u64,
    /// As [`Hit::score`].
    pub score: f32,
    /// As [`Hit::similarity`].
    pub similarity: f32,
}

/// One search of many shards.
pub struct Search {
    /// The method that all of them hold.
    pub method: Method,
    /// Pictures that hits should look like; at least one.
    pub like: Vec<Content>,
    /// Pictures that hits should not look like.
    pub unlike: Vec<Content>,
    /// How to search.
    pub options: SearchOptions,
}

impl Search {
    /// The contents of these shards that could be among the hits, or could change their order.
    pub fn candidates(&self, shards: &[Searcher]) -> Vec<Content> {
        let offered = shards.iter().flat_map(|shard| self.nearest(shard.space())).collect();
        self.nearest(&self.joined(offered))
    }

    /// Ranks the candidates of all shards. The liked examples come first, as a shard may hold them.
    pub fn rank(&self, candidates: Vec<Content>) -> Vec<Winner> {
        let nearest = self.nearest(&self.joined(candidates));
        let (count, space) = (nearest.len(), self.joined(nearest));
        let ranked = space.search(&self.query(), count, self.options.rerank);
        let own = self.like.iter().map(|one| Winner { key: one.key, score: 1.0, similarity: 1.0 });
        let others = ranked.iter().map(|hit| Winner {
            key: space.table.key(hit.row),
            score: hit.score,
            similarity: hit.similarity,
        });
        let mut done: HashSet<_> = self.unlike.iter().map(|c| c.key).collect();
        let wanted = |one: &Winner| one.similarity >= self.options.min_similarity;
        let winners = own.chain(others).filter(|one| wanted(one) && done.insert(one.key));
        winners.take(self.rows()).collect()
    }

    fn rows(&self) -> usize {
        self.options.k.saturating_add(self.like.len() + self.unlike.len())
    }

    fn query(&self) -> Query {
        let descriptions = |all: &[Content]| all.iter().map(|c| c.description.clone()).collect();
        Query { like: descriptions(&self.like), unlike: descriptions(&self.unlike) }
    }

    /// The rows to re-rank, and enough others that are similar enough.
    fn nearest(&self, space: &Space) -> Vec<Content> {
        let pool = if self.options.rerank && space.can_rerank() { RERANK_POOL } else { 0 };
        let wanted = |hit: &&Ranked| hit.similarity >= self.options.min_similarity;
        let (query, mut rows) = (self.query(), self.rows().max(pool));
        let mut ranked = space.search(&query, rows, false);
        // Similarity falls with rank only for a single example.
        while !query.is_single()
            && ranked.len() == rows
            && ranked.iter().filter(wanted).count() < self.rows()
        {
            rows = rows.saturating_mul(4);
            ranked = space.search(&query, rows, false);
        }
        let (pool, rest) = ranked.split_at(pool.min(ranked.len()));
        let content =
            |row| Content { key: space.table.key(row), description: space.table.description(row) };
        let rest = rest.iter().filter(wanted).take(self.rows());
        pool.iter().chain(rest).map(|hit| content(hit.row)).collect()
    }

    fn joined(&self, mut contents: Vec<Content>) -> Space {
        contents.sort_unstable_by_key(|content| content.key);
        contents.dedup_by_key(|content| content.key);
        let columns = self.method.descriptors().enumerate().map(|(column, descriptor)| {
            let rows = contents.iter().map(|content| (content.key, &content.description[column]));
            Rows::new(descriptor.layout().clone(), rows).into()
        });
        Space::new(&self.method, Table::new(columns.collect()))
    }
}

/// The files that these shards have of each winner. A hit's rank is its winner's place.
pub fn files(shards: &[&Index], winners: &[Winner], within: Option<&Path>) -> Result<Vec<Hit>> {
    let within = within.map(folder::resolved).transpose()?;
    let mut hits = Vec::new();
    for shard in shards {
        let connection = shard.connect()?;
        for (rank, &Winner { key, score, similarity }) in (1..).zip(winners) {
            let bounds =
                [0, u64::MAX].map(|rest| (u128::from(key) << 64 | u128::from(rest)).to_be_bytes());
            let sql = "SELECT id FROM content WHERE hash BETWEEN ? AND ?";
            for row in all::<_, Vec<u32>>(&connection, sql, bounds, |row| row.get(0))? {
                let files = File::of_content(&connection, row, within.as_deref())?;
                hits.extend(files.into_iter().map(|file| Hit::new(rank, file, score, similarity)));
            }
        }
    }
    Ok(hits)
}

/// The first `k` of the [`files`] of all shards, as a single index orders them: the files that were
/// the examples, and then each winner's files by path, the offline ones last.
pub fn hits(mut files: Vec<Hit>, examples: &[PathBuf], k: usize) -> Result<Vec<Hit>> {
    let own = examples.iter().map(|path| folder::resolved(path)).collect::<Result<Vec<_>>>()?;
    files.sort_by_cached_key(|hit| {
        let example = own.iter().position(|path| *path == hit.path).unwrap_or(own.len());
        (example, hit.rank, hit.offline, hit.path.clone())
    });
    Ok((1..=k).zip(files).map(|(rank, hit)| Hit { rank, ..hit }).collect())
}

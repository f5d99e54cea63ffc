//! Searches several indexes that hold one method as if they were one.
//!
//! It takes two rounds. Each shard offers its nearest contents, and those are ranked together.
//! Then the shards name the files of the few that won. Contents are known by their keys, so a
//! picture that is in several shards is ranked once, and ties fall as in a single index.

use std::collections::HashSet;
use std::path::Path;

use super::catalogue::all;
use super::files::File;
use super::{Hit, Index, Searcher};
use crate::search::{Query, RERANK_POOL, Space};
use crate::vector::{Rows, Table, Vector};
use crate::{Input, Method, Progress, Result, SearchOptions};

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
        let space = self.joined(candidates);
        let ranked = space.search(&self.query(), self.rows(), self.options.rerank);
        let own = self.like.iter().map(|one| Winner { key: one.key, score: 1.0, similarity: 1.0 });
        let others = ranked.iter().map(|hit| Winner {
            key: space.table.key(hit.row),
            score: hit.score,
            similarity: hit.similarity,
        });
        let mut done: HashSet<_> = self.unlike.iter().map(|c| c.key).collect();
        let wanted = |one: &Winner| one.similarity >= self.options.min_similarity;
        own.chain(others).filter(|one| wanted(one) && done.insert(one.key)).collect()
    }

    fn rows(&self) -> usize {
        self.options.k.saturating_add(self.like.len() + self.unlike.len())
    }

    fn query(&self) -> Query {
        let descriptions = |all: &[Content]| all.iter().map(|c| c.description.clone()).collect();
        Query { like: descriptions(&self.like), unlike: descriptions(&self.unlike) }
    }

    fn nearest(&self, space: &Space) -> Vec<Content> {
        let pool = if self.options.rerank && space.can_rerank() { RERANK_POOL } else { 0 };
        let ranked = space.search(&self.query(), self.rows().max(pool), false);
        let content =
            |row| Content { key: space.table.key(row), description: space.table.description(row) };
        ranked.iter().map(|hit| content(hit.row)).collect()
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
    let within = within.map(crate::folder::resolved).transpose()?;
    let mut hits = Vec::new();
    for shard in shards {
        let connection = shard.connect()?;
        for (rank, &Winner { key, score, similarity }) in (1..).zip(winners) {
            let bounds =
                [0, u64::MAX].map(|rest| (u128::from(key) << 64 | u128::from(rest)).to_be_bytes());
            let sql = "SELECT id FROM content WHERE hash BETWEEN ? AND ?";
            for row in all::<_, Vec<u32>>(&connection, sql, bounds, |row| row.get(0))? {
                hits.extend(
                    File::of_content(&connection, row, within.as_deref())?.into_iter().map(
                        |file| {
                            let offline = file.is_offline();
                            let File { id, path, width, height, .. } = file;
                            Hit { rank, path, score, similarity, offline, width, height, id }
                        },
                    ),
                );
            }
        }
    }
    Ok(hits)
}

//! Ranks a table of vectors against a query. It knows nothing of files or catalogues.

mod approximate;
mod exact;
mod feedback;
mod rerank;
mod space;

pub use exact::{Best, Neighbour};
pub use space::{Scorer, Space};

use crate::vector::Vector;

/// Re-ranking reorders this many of the nearest rows, and leaves the rest where they are.
pub(crate) const RERANK_POOL: usize = rerank::POOL;

/// What to look for. Each picture is given by its description: a vector for each column.
#[derive(Clone, Debug, Default)]
pub struct Query {
    /// Pictures that hits should look like; at least one.
    pub like: Vec<Vec<Vector>>,
    /// Pictures that hits should not look like.
    pub unlike: Vec<Vec<Vector>>,
}

impl From<Vec<Vector>> for Query {
    fn from(description: Vec<Vector>) -> Self {
        Self { like: vec![description], unlike: Vec::new() }
    }
}

/// A row's place in a ranking.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ranked {
    /// The row.
    pub row: u32,
    /// What the ranking is by: 0 to 1, never rising down the list.
    pub score: f32,
    /// How alike the row and the query are, before re-ranking: 0 to 1.
    pub similarity: f32,
}

impl Space {
    /// The best `k` rows for a query. Whatever `k` is, a re-ranked or exact list starts the same way.
    pub fn search(&self, query: &Query, k: usize, rerank: bool) -> Vec<Ranked> {
        let rerank = rerank && self.can_rerank();
        let mut ranked = if rerank {
            rerank::rerank(self, query, &self.candidates(query, k))
        } else {
            plain(&feedback::nearest(self, query, k))
        };
        ranked.truncate(k);
        feedback::restore_similarities(self, query, &mut ranked);
        ranked
    }

    /// The pool to re-rank, and then more rows up to `k`. A wider approximate search finds rows
    /// that the pool's search missed; they follow the pool, so that it is the same for every `k`.
    fn candidates(&self, query: &Query, k: usize) -> Vec<Neighbour> {
        let mut nearest = feedback::nearest(self, query, k.max(rerank::POOL));
        if k > rerank::POOL && self.lists.is_some() && query.is_single() {
            let pool = feedback::nearest(self, query, rerank::POOL);
            nearest.retain(|neighbour| !pool.contains(neighbour));
            nearest.splice(..0, pool);
        }
        nearest
    }
}

fn plain(neighbours: &[Neighbour]) -> Vec<Ranked> {
    let mut score = 1.0;
    let ranked = |&Neighbour { row, similarity }| {
        let similarity = f32::clamp(similarity, 0.0, 1.0);
        score = similarity.min(score);
        Ranked { row, score, similarity }
    };
    neighbours.iter().map(ranked).collect()
}

//! The nearest examples vote, each by the inverse of its distance.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::panels::Panels;
use crate::distance::Distance;
use crate::evaluate::ranker::negated_distances;
use crate::evaluate::ranking::best;
use crate::search::Space;
use crate::vector::{Kind, Part, Rows, Table};
use crate::{Progress, Result};

/// The rows that are compared with the examples in one go.
const BATCH: usize = 32;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Knn {
    k: usize,
    classes: Vec<u32>,
    /// The words of each example's vector, column by column.
    columns: Vec<Vec<Vec<u32>>>,
}

impl Knn {
    pub fn fit(space: &Space, rows: &[u32], classes: &[u32], k: usize) -> Self {
        let column = |all: &Rows| rows.iter().map(|&row| all.row(row).to_vec()).collect();
        let columns = space.table.columns.iter().map(|all| column(all)).collect();
        Self { k, classes: classes.into(), columns }
    }

    /// Labels some rows of a space that is laid out and compared as the examples' was. The examples
    /// at the places that `barred` gives for a row have no vote on it; at least one must be left.
    pub fn predict<'a>(
        &self,
        space: &Space,
        rows: &[u32],
        barred: impl Fn(u32) -> &'a [usize] + Sync,
        progress: &dyn Progress,
    ) -> Result<Vec<(u32, f32)>> {
        let (examples, count) = (Compared::new(self, space), self.classes.len());
        let votes = rows.par_chunks(BATCH).map_init(Vec::new, |scores, rows| {
            progress.step(0)?;
            scores.resize(rows.len() * count, 0.0);
            examples.negated_distances(space, rows, scores);
            let vote = |(&row, scores): (&u32, &mut [f32])| {
                barred(row).iter().for_each(|&at| scores[at] = f32::NEG_INFINITY);
                self.vote(scores)
            };
            Ok(rows.iter().zip(scores.chunks_mut(count)).map(vote).collect())
        });
        Ok(votes.collect::<Result<Vec<Vec<_>>>>()?.concat())
    }

    /// The confidence is the winner's share of the vote. One voter would always give 1, so there
    /// the nearest example of another class is counted against it.
    fn vote(&self, scores: &mut [f32]) -> (u32, f32) {
        let nearest = |scores: &[f32], count| -> Vec<(u32, f32)> {
            let voter = |at: u32| (self.classes[at as usize], scores[at as usize]);
            best(scores, count).into_iter().map(voter).collect()
        };
        let mut voters = nearest(scores, self.k);
        if let (1, &[(winner, _)]) = (self.k, &voters[..]) {
            for (score, &class) in scores.iter_mut().zip(&self.classes) {
                *score = if class == winner { f32::NEG_INFINITY } else { *score };
            }
            voters.extend(nearest(scores, 1));
        }
        let mut votes: Vec<(u32, f64)> = Vec::new();
        for (class, score) in voters {
            let weight = f64::from(-score).max(1e-60).recip();
            match votes.iter_mut().find(|vote| vote.0 == class) {
                Some(vote) => vote.1 += weight,
                None => votes.push((class, weight)),
            }
        }
        let total: f64 = votes.iter().map(|vote| vote.1).sum();
        // Reversed, so that a tie goes to the nearer.
        let winner = votes.iter().rev().max_by(|a, b| a.1.total_cmp(&b.1));
        winner.map_or((0, 0.0), |&(class, weight)| (class, (weight / total) as f32))
    }
}

/// The examples, ready to be compared with.
enum Compared {
    /// Plain floats under the Euclidean distance, which have a kernel for many rows at once.
    Euclidean(Panels),
    Otherwise(Space),
}

impl Compared {
    fn new(knn: &Knn, like: &Space) -> Self {
        if let ([rows], [(metric, _)]) = (&like.table.columns[..], &like.metrics[..])
            && let [Part { kind: Kind::Floats, len, .. }] = rows.layout().0[..]
            && (metric.distance, &metric.weights[..]) == (Distance::L2, &[1.0])
        {
            let points = knn.columns[0].iter().map(|words| bytemuck::cast_slice(words));
            return Self::Euclidean(Panels::new(lookalike_simd::level(), len, points));
        }
        let columns = knn.columns.iter().zip(&like.table.columns).map(|(vectors, like)| {
            Rows::new(like.layout().clone(), vectors.iter().map(|words| (0, words))).into()
        });
        Self::Otherwise(Space::with_metrics(Table::new(columns.collect()), like.metrics.clone()))
    }

    /// Fills a row of `scores` for each of `rows`.
    fn negated_distances(&self, space: &Space, rows: &[u32], scores: &mut [f32]) {
        match self {
            Self::Euclidean(panels) => {
                let floats = |&row: &u32| bytemuck::cast_slice(space.table.columns[0].row(row));
                panels.negated_distances(&rows.iter().map(floats).collect::<Vec<_>>(), scores);
            }
            Self::Otherwise(examples) => {
                for (scores, &row) in scores.chunks_mut(scores.len() / rows.len()).zip(rows) {
                    negated_distances(examples, &space.table.description(row), scores);
                }
            }
        }
    }
}

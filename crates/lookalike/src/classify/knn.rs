//! The nearest examples vote, each by the inverse of its distance.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::evaluate::ranker::negated_distances;
use crate::evaluate::ranking::best;
use crate::search::Space;
use crate::vector::{Rows, Table};
use crate::{Progress, Result};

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

    /// Labels some rows of a space that is laid out and compared as the examples' was.
    pub fn predict(
        &self,
        space: &Space,
        rows: &[u32],
        progress: &dyn Progress,
    ) -> Result<Vec<(u32, f32)>> {
        let columns = self.columns.iter().zip(&space.table.columns).map(|(vectors, like)| {
            Rows::new(like.layout().clone(), vectors.iter().map(|words| (0, words))).into()
        });
        let examples = Space::with_metrics(Table::new(columns.collect()), space.metrics.clone());
        let buffer = || vec![0.0; self.classes.len()];
        let votes = rows.par_iter().map_init(buffer, |scores, &row| {
            progress.step(0)?;
            negated_distances(&examples, &space.table.description(row), scores);
            Ok(self.vote(scores))
        });
        votes.collect()
    }

    /// The confidence is the winner's share of the vote. One voter would always give 1, so there
    /// the nearest example of another class is counted against it.
    fn vote(&self, scores: &[f32]) -> (u32, f32) {
        let mut voters = best(scores, self.k);
        if self.k == 1 {
            let rivals = (0..scores.len())
                .filter(|&at| self.classes[at] != self.classes[voters[0] as usize]);
            let rival = rivals.max_by(|&a, &b| scores[a].total_cmp(&scores[b]));
            voters.extend(rival.map(|at| at as u32));
        }
        let mut votes: Vec<(u32, f64)> = Vec::new();
        for voter in voters.into_iter().map(|voter| voter as usize) {
            let (class, weight) =
                (self.classes[voter], f64::from(-scores[voter]).max(1e-60).recip());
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

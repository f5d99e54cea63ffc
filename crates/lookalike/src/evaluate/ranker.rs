//! Ranks the collection for one query after another.

use std::time::Instant;

use super::contender::{Contender, Nearness};
use super::described::Described;
use super::ranking::{Ranking, best};
use crate::distance::Distance;
use crate::search::{RERANK_POOL, Space};
use crate::vector::Vector;

/// Scores stay above the negative of this, so that the query can be put below them all.
pub(crate) const FARTHEST: f32 = 1e30;

/// One contender's rankings, with the query left out of each.
pub(super) struct Ranker<'a> {
    set: &'a Described,
    contender: &'a Contender,
    reranked: bool,
    scores: Vec<f32>,
    /// The re-ranked start of the ranking: the same rows as by `scores`, in another order.
    head: Vec<u32>,
    ranking: Ranking,
}

impl<'a> Ranker<'a> {
    pub fn new(set: &'a Described, contender: &'a Contender, reranked: bool) -> Self {
        let scores = vec![0.0; set.collection.len()];
        Self { set, contender, reranked, scores, head: Vec::new(), ranking: Ranking::default() }
    }

    /// Compares a query with the collection. Gives the seconds that a search for it takes.
    pub fn load(&mut self, query: u32) -> f64 {
        let mut start = Instant::now();
        match &self.contender.nearness {
            Nearness::Similarity(space) => {
                let description = space.table.description(query);
                space.scorer(&description).similarities(&self.set.collection, &mut self.scores);
                if self.reranked {
                    start = Instant::now();
                    let hits = space.search(&description.into(), RERANK_POOL, true);
                    self.head =
                        hits.iter().map(|hit| hit.row).filter(|&row| row != query).collect();
                }
            }
            Nearness::Distance(space) => {
                negated_distances(space, &space.table.description(query), &mut self.scores);
            }
            Nearness::Matrix { side, distances } => {
                let samples = &self.set.samples;
                let row = &distances[samples[query as usize].item * side..][..*side];
                for (score, sample) in self.scores.iter_mut().zip(samples) {
                    *score = -row[sample.item].clamp(-FARTHEST, FARTHEST);
                }
            }
        }
        if let Some(own) = self.scores.get_mut(query as usize) {
            *own = -2.0 * FARTHEST;
        }
        start.elapsed().as_secs_f64()
    }

    /// The rising ranks, from 1, of some rising rows other than the query.
    pub fn ranks(&mut self, wanted: &[u32]) -> Vec<u32> {
        let plain = self.ranking.ranks(lookalike_simd::level(), &self.scores, wanted);
        let in_head = (1..).zip(&self.head).filter(|(_, row)| wanted.binary_search(row).is_ok());
        let after = plain.iter().map(|&(rank, _)| rank).filter(|&r| r as usize > self.head.len());
        in_head.map(|(rank, _)| rank).chain(after).collect()
    }

    /// The first few hits. There must be that many besides the query.
    pub fn hits(&self, count: usize) -> Vec<u32> {
        self.head.get(..count).map_or_else(|| best(&self.scores, count), <[u32]>::to_vec)
    }
}

/// The negated distance from a description to each of a space's first rows. Cosines and joined
/// methods have only a similarity, and their distance is 1 less that.
pub(crate) fn negated_distances(space: &Space, description: &[Vector], scores: &mut [f32]) {
    match (&space.table.columns[..], &space.metrics[..]) {
        ([rows], [(metric, _)]) if metric.distance != Distance::Cosine => {
            let probe = metric.probe(rows.layout(), description[0].words());
            let mut sums = vec![0.0; metric.weights.len()];
            for (row, score) in (0..).zip(scores) {
                probe.sums(rows.row(row), &mut sums);
                *score = -metric.combine(rows.layout(), &sums).min(FARTHEST);
            }
        }
        _ => {
            let rows: Vec<_> = (0..scores.len() as u32).collect();
            space.scorer(description).similarities(&rows, scores);
            scores.iter_mut().for_each(|score| *score = (*score - 1.0).max(-FARTHEST));
        }
    }
}

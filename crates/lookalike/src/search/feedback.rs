//! Several examples together, and examples of what is not wanted.

use super::{Neighbour, Query, Space};
use crate::vector::Vector;

/// The `k` rows that best fit the examples: their mean similarity to those liked, less a part of
/// their mean similarity to the others.
pub(super) fn nearest(space: &Space, query: &Query, k: usize) -> Vec<Neighbour> {
    if let ([only], []) = (&query.like[..], &query.unlike[..]) {
        return space.nearest(only, k);
    }
    let weighted = |examples: &[Vec<Vector>], weight: f32| {
        vec![weight / examples.len() as f32; examples.len()]
    };
    let weights = [weighted(&query.like, 1.0), weighted(&query.unlike, -0.5)].concat();
    let scorers: Vec<_> = query.like.iter().chain(&query.unlike).map(|d| space.scorer(d)).collect();
    space.best_by(k, |rows, totals| {
        let mut similarities = vec![0.0; rows.len()];
        totals.fill(0.0);
        for (scorer, weight) in scorers.iter().zip(&weights) {
            scorer.similarities(rows, &mut similarities);
            totals.iter_mut().zip(&similarities).for_each(|(total, one)| *total += weight * one);
        }
    })
}

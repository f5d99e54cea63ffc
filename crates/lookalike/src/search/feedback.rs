//! Several examples together, and examples of what is not wanted.

use super::{Neighbour, Query, Ranked, Space};
use crate::vector::Vector;

/// How much all the unliked examples weigh, where all the liked ones weigh 1.
const UNLIKE_WEIGHT: f32 = 0.5;

impl Query {
    /// Whether it is one picture and no more.
    pub(crate) fn is_single(&self) -> bool {
        self.like.len() == 1 && self.unlike.is_empty()
    }
}

/// The `k` rows that best fit the examples. The fit is a mean of the similarities in which high
/// ones count most, so a row near some of the examples beats one that is vaguely like them all.
/// With a single example it is the similarity.
pub(super) fn nearest(space: &Space, query: &Query, k: usize) -> Vec<Neighbour> {
    if query.is_single() {
        return space.nearest(&query.like[0], k);
    }
    let mut examples = Vec::new();
    for (side, weight) in [(&query.like, 1.0), (&query.unlike, -UNLIKE_WEIGHT)] {
        let weight = weight / side.len() as f32;
        examples.extend(side.iter().map(|example| (space.scorer(example), weight)));
    }
    space.best_by(k, |rows, fits| {
        let mut similarities = vec![0.0; rows.len()];
        fits.fill(0.0);
        for (scorer, weight) in &examples {
            scorer.similarities(rows, &mut similarities);
            for (fit, &similarity) in fits.iter_mut().zip(&similarities) {
                *fit += weight * sharpen(similarity);
            }
        }
        fits.iter_mut().for_each(|fit| *fit = unsharpen(*fit));
    })
}

/// `((1 + similarity) / 2)⁴`.
fn sharpen(similarity: f32) -> f32 {
    let half = (1.0 + similarity) / 2.0;
    (half * half) * (half * half)
}

/// The inverse of [`sharpen`], carried on below 0.
fn unsharpen(value: f32) -> f32 {
    2.0 * value.abs().sqrt().sqrt().copysign(value) - 1.0
}

/// For each row, its similarity to the nearest of the examples, or 0 if that is more.
pub(super) fn likeness(space: &Space, examples: &[Vec<Vector>], rows: &[u32]) -> Vec<f32> {
    let (mut highest, mut similarities) = (vec![0.0_f32; rows.len()], vec![0.0; rows.len()]);
    for example in examples {
        space.scorer(example).similarities(rows, &mut similarities);
        highest.iter_mut().zip(&similarities).for_each(|(high, &one)| *high = high.max(one));
    }
    highest
}

/// Gives each hit its similarity to the nearest liked example, which reads the same however many
/// examples there are, as the fit does not.
pub(super) fn restore_similarities(space: &Space, query: &Query, hits: &mut [Ranked]) {
    if !query.is_single() {
        let rows: Vec<u32> = hits.iter().map(|hit| hit.row).collect();
        for (hit, similarity) in hits.iter_mut().zip(likeness(space, &query.like, &rows)) {
            hit.similarity = similarity.min(1.0);
        }
    }
}

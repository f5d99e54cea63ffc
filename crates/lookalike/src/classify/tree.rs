//! A decision tree (CART), grown by Gini impurity until its leaves are pure.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::points::Points;
use crate::evaluate::folds::chance;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Tree(Vec<Node>);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Node {
    /// Values up to the threshold go on to node `low`, and the rest to the one after it.
    Split {
        dimension: usize,
        threshold: f64,
        low: usize,
    },
    Leaf {
        class: u32,
        confidence: f32,
    },
}

/// One dimension's (value, example) pairs. Each node has the same range in every dimension, and
/// within it the values rise, so nothing is sorted twice.
type Sorted = Vec<(f32, u32)>;

impl Tree {
    /// Of equally good splits, the seed chooses.
    pub fn fit(points: &Points, classes: &[u32], count: u32, seed: u64) -> Self {
        let sort = |dimension: usize| {
            let mut pairs: Sorted = points.iter().map(|point| point[dimension]).zip(0..).collect();
            pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
            pairs
        };
        let mut sorted: Vec<_> = (0..points.dimensions).map(sort).collect();
        let unset = Node::Leaf { class: 0, confidence: 0.0 };
        let (mut nodes, mut open) = (vec![unset], vec![(0, 0..classes.len())]);
        let mut is_low = vec![false; classes.len()];
        while let Some((node, range)) = open.pop() {
            let mut counts = vec![0; count as usize];
            sorted[0][range.clone()]
                .iter()
                .for_each(|&(_, at)| counts[classes[at as usize] as usize] += 1);
            let class = (0..count).rev().max_by_key(|&class| counts[class as usize]).unwrap_or(0);
            let most = counts[class as usize];
            let splits = sorted.iter().enumerate().filter(|_| most < range.len()).filter_map(
                |(dimension, pairs)| {
                    let (purity, size) = best_split(&pairs[range.clone()], classes, &counts)?;
                    Some((
                        purity,
                        chance(node * points.dimensions + dimension, seed),
                        dimension,
                        size,
                    ))
                },
            );
            let best = splits.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            let Some((_, _, dimension, size)) = best else {
                // Laplace's rule, since a pure leaf of one example is no certainty.
                nodes[node] =
                    Node::Leaf { class, confidence: (most + 1) as f32 / (range.len() + 2) as f32 };
                continue;
            };
            let pairs = &sorted[dimension][range.clone()];
            let threshold = f64::midpoint(pairs[size - 1].0.into(), pairs[size].0.into());
            pairs
                .iter()
                .enumerate()
                .for_each(|(place, &(_, at))| is_low[at as usize] = place < size);
            partition(&mut sorted, range.clone(), &is_low);
            let (low, middle) = (nodes.len(), range.start + size);
            nodes[node] = Node::Split { dimension, threshold, low };
            nodes.extend([unset; 2]);
            open.extend([(low, range.start..middle), (low + 1, middle..range.end)]);
        }
        Self(nodes)
    }

    pub fn predict(&self, point: &[f32]) -> (u32, f32) {
        let mut node = 0;
        loop {
            match self.0[node] {
                Node::Leaf { class, confidence } => return (class, confidence),
                Node::Split { dimension, threshold, low } => {
                    node = low + usize::from(f64::from(point[dimension]) > threshold);
                }
            }
        }
    }
}

/// The best cut between two values, as (purity, examples below it). Purity is the sum over both
/// sides of Σ count² / size, which rises as the weighted Gini impurity falls.
fn best_split(pairs: &[(f32, u32)], classes: &[u32], counts: &[usize]) -> Option<(f64, usize)> {
    if pairs.first()?.0 == pairs.last()?.0 {
        return None;
    }
    let mut below = vec![0; counts.len()];
    let (mut low, mut high) = (0, counts.iter().map(|count| count * count).sum::<usize>());
    let mut best = (0.0, 0);
    for (size, [(value, at), (next, _)]) in (1..).zip(pairs.array_windows()) {
        let class = classes[*at as usize] as usize;
        low += 2 * below[class] + 1;
        high -= 2 * (counts[class] - below[class]) - 1;
        below[class] += 1;
        let purity = low as f64 / size as f64 + high as f64 / (pairs.len() - size) as f64;
        if value < next && purity > best.0 {
            best = (purity, size);
        }
    }
    Some(best)
}

/// Moves the low examples to the start of the range in every dimension, keeping their order.
fn partition(sorted: &mut [Sorted], range: Range<usize>, is_low: &[bool]) {
    let mut high = vec![(0.0, 0); range.len()];
    for pairs in sorted.iter_mut().map(|pairs| &mut pairs[range.clone()]) {
        let mut lows = 0;
        for place in 0..pairs.len() {
            let pair = pairs[place];
            (pairs[lows], high[place - lows]) = (pair, pair);
            lows += usize::from(is_low[pair.1 as usize]);
        }
        pairs[lows..].copy_from_slice(&high[..range.len() - lows]);
    }
}

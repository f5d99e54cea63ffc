//! The graph of mutual nearest neighbours, and the flow through it.

use std::ops::Range;

use super::links::{self, Column, LINKS, Link, MOST_NODES};

/// A node has at most one link for this many nodes, so that a small graph still has parts.
const NODES_A_LINK: usize = 8;

// The logarithm of a link's weight falls with its rank and with its length over the node's mean,
// and rises with the share of neighbours that its ends have in common.
const BY_RANK: f32 = 0.1;
const BY_LENGTH: f32 = 4.0;
const BY_COMMON: f32 = 2.0;

/// What an example's nearest neighbour starts with, where the example starts with 1.
const HEAD_START: f32 = 0.6;

/// The longest walk that counts.
const STEPS: usize = 16;

/// A link that both of its ends have.
struct Edge {
    ends: [u16; 2],
    weight: f32,
}

/// Nodes, and what joins them.
pub(super) struct Graph {
    /// Each node's neighbours, with the logarithm of its own weight for each.
    pulls: Vec<[(usize, f32); LINKS]>,
    /// How many of those count.
    degree: usize,
    edges: Vec<Edge>,
}

impl Graph {
    pub fn new(columns: &[Column]) -> Self {
        let links = links::nearest(lookalike_simd::level(), columns);
        let degree = LINKS.min(links.len() / NODES_A_LINK);
        let pulls: Vec<_> = links.iter().map(|links| pulls(links, degree)).collect();
        let edges = edges(&pulls, degree);
        Self { pulls, degree, edges }
    }

    /// The node that is nearest to a node, linked or not.
    pub fn nearest(&self, node: usize) -> usize {
        self.pulls[node][0].0
    }

    /// What reaches each node over all walks from the sources that pass no sink.
    pub fn flow(&self, sources: Range<usize>, sinks: Range<usize>) -> Vec<f32> {
        let mut start = [0.0; MOST_NODES];
        let share = 1.0 / sources.len() as f32;
        for source in sources {
            start[source] += share;
            let pulls = &self.pulls[source][..self.degree];
            for &(node, pull) in pulls {
                start[node] += share * HEAD_START * exp(pull - pulls[0].1);
            }
        }
        let mut flow = start;
        for _ in 0..STEPS {
            flow[sinks.clone()].fill(0.0);
            let mut next = start;
            for Edge { ends, weight } in &self.edges {
                let [a, b] = ends.map(|end| usize::from(end) % MOST_NODES);
                next[a] += weight * flow[b];
                next[b] += weight * flow[a];
            }
            flow = next;
        }
        flow[..self.pulls.len()].to_vec()
    }
}

fn pulls(links: &[Link; LINKS], degree: usize) -> [(usize, f32); LINKS] {
    let mean = links[..degree].iter().map(|link| link.distance).sum::<f32>() / degree as f32;
    // Rounding puts equal vectors up to 0.002 apart, either way.
    let by_length = BY_LENGTH / (mean.max(0.0) + 0.002);
    std::array::from_fn(|rank| {
        let Link { node, distance } = links[rank];
        (node, -BY_RANK * rank as f32 - by_length * distance.max(0.0))
    })
}

/// Each edge's weight is over the roots of its ends' total weights, so that flow keeps its size.
fn edges(pulls: &[[(usize, f32); LINKS]], degree: usize) -> Vec<Edge> {
    let nodes = pulls.len();
    // 0 for no link, else 1 more than its rank.
    let mut places = vec![0_u8; nodes * nodes];
    for (places, pulls) in places.chunks_mut(nodes).zip(pulls) {
        (1..).zip(&pulls[..degree]).for_each(|(place, &(node, _))| places[node] = place);
    }
    let mut edges = Vec::with_capacity(nodes * degree / 2);
    let mut totals = vec![1e-20; nodes];
    // Rank by rank, so that edges in a row seldom share an end and their sums need not wait.
    for rank in 0..degree {
        for (a, ours) in pulls.iter().enumerate() {
            let (b, pull) = ours[rank];
            let theirs = &places[b * nodes..][..nodes];
            if (a < b) & (theirs[a] > 0) {
                let common = ours[..degree].iter().filter(|(node, _)| theirs[*node] > 0).count();
                let pull = (pull + pulls[b][usize::from(theirs[a]) - 1].1) / 2.0;
                let weight = exp(pull + BY_COMMON * common as f32 / degree as f32);
                totals[a] += weight;
                totals[b] += weight;
                edges.push(Edge { ends: [a as u16, b as u16], weight });
            }
        }
    }
    let roots: Vec<f32> = totals.into_iter().map(f32::sqrt).collect();
    for Edge { ends: [a, b], weight } in &mut edges {
        *weight /= roots[usize::from(*a)] * roots[usize::from(*b)];
    }
    edges
}

/// `(1 + x / 64)⁶⁴`: near enough to `eˣ`, and unlike a library's the same on every machine.
pub(super) fn exp(x: f32) -> f32 {
    (0..6).fold((1.0 + x / 64.0).max(0.0), |power, _| power * power)
}

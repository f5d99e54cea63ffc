//! Re-ranks the nearest rows by how they relate to each other.
//!
//! The examples and the candidates are the nodes of a graph of mutual nearest neighbours, and a
//! candidate rises with the flow that reaches it from the liked examples. Only their vectors are
//! used. See `docs/methods/ranking.md`.

mod graph;
mod links;

use super::{Neighbour, Query, Ranked, Space, feedback, plain};
use graph::{Graph, exp};

/// How many of the nearest rows take part. With one example they fill the kernel's blocks.
pub(super) const POOL: usize = 255;

/// Fewer candidates than this say nothing about each other, and keep their order.
const FEWEST: usize = 16;

/// From this similarity a row is taken for the example itself. It stays out of the graph, so that
/// the other hits do not depend on whether, or how often, the example is in the index.
const SAME: f32 = 0.995;

/// From this similarity a row may be a copy, and is never moved down.
const COPY: f32 = 0.97;

/// From this similarity a row may be an edited copy. Closer copies can crowd it out of the graph,
/// so it is never moved down if nothing is nearer to it than the query or one of those.
const EDITED: f32 = 0.6;

/// Hits are clearly best if their distance is at most this share of the next hit's.
const CLEAR_LEAD: f32 = 0.6;

/// Less flow than this is noise, and leaves the order to the similarity.
const TRICKLE: f32 = 1e-3;

/// Every candidate, in a new order. The scores stay where they were, so they still never rise.
pub(super) fn rerank(space: &Space, query: &Query, candidates: &[Neighbour]) -> Vec<Ranked> {
    let mut ranked = plain(candidates);
    let pool = &candidates[..candidates.len().min(POOL)];
    let rows: Vec<u32> = pool.iter().map(|candidate| candidate.row).collect();
    let liked = feedback::likeness(space, &query.like, &rows);
    let unliked = feedback::likeness(space, &query.unlike, &rows);
    let others: Vec<usize> =
        (0..pool.len()).filter(|&at| liked[at].max(unliked[at]) < SAME).collect();
    let examples = query.like.len() + query.unlike.len();
    if others.len() < FEWEST || examples + others.len() > links::MOST_NODES {
        return ranked;
    }

    let graph = Graph::new(&columns(space, query, others.iter().map(|&at| rows[at])));
    let flow = graph.flow(0..query.like.len(), query.like.len()..examples);
    // One example's similarity is already in the graph. The fit to several knows more.
    let trust = if query.is_single() { 0.25 } else { 10.0 };
    let mut merits = vec![0.0; pool.len()];
    for (&at, flow) in others.iter().zip(&flow[examples..]) {
        merits[at] = (flow + TRICKLE) * exp(trust * (pool[at].similarity - 1.0));
    }
    let leaders = if query.is_single() { leaders(&liked) } else { 0 };
    for at in (0..pool.len()).filter(|&at| at < leaders || liked[at] >= COPY.max(unliked[at])) {
        merits[at] = f32::INFINITY;
    }

    let mut order: Vec<usize> = (0..pool.len()).collect();
    order.sort_by(|&a, &b| merits[b].total_cmp(&merits[a]));
    let is_held = |node: usize| node == 0 || merits[others[node - 1]] == f32::INFINITY;
    for (node, &at) in (1..).zip(&others).filter(|_| query.is_single()) {
        if liked[at] >= EDITED
            && is_held(graph.nearest(node))
            && let Some(fall) = order[at..].iter().position(|&other| other == at)
        {
            order[at..=at + fall].rotate_right(1);
        }
    }
    let before = ranked[..pool.len()].to_vec();
    for (hit, at) in ranked.iter_mut().zip(order) {
        *hit = Ranked { score: hit.score, ..before[at] };
    }
    ranked
}

/// How many of these falling similarities keep their places: the query itself, the best hit after
/// it, and all that lead the rest clearly.
fn leaders(similarities: &[f32]) -> usize {
    let clear = |pair: &[f32]| 1.0 - pair[0] <= CLEAR_LEAD * (1.0 - pair[1]);
    let clearly_best = similarities.windows(2).rposition(clear).map_or(0, |last| last + 1);
    clearly_best.max(similarities.partition_point(|&similarity| similarity >= SAME) + 1)
}

/// The vectors of the liked examples, the unliked ones and the rows, in each column that counts.
fn columns<'a>(
    space: &'a Space,
    query: &'a Query,
    rows: impl Iterator<Item = u32> + Clone,
) -> Vec<links::Column<'a>> {
    let columns = space.table.columns.iter().zip(&space.metrics).enumerate();
    let counted = columns.filter(|(_, (_, (_, share)))| *share > 0.0);
    counted
        .map(|(at, (column, &(_, share)))| {
            let examples = query.like.iter().chain(&query.unlike).map(|one| one[at].words());
            let words = examples.chain(rows.clone().map(|row| column.row(row)));
            let vectors = words.map(|words| &bytemuck::cast_slice(words)[0]).collect();
            links::Column { vectors, share }
        })
        .collect()
}

#[cfg(test)]
mod tests;

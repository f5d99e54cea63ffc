//! Re-ranks the nearest rows by how they relate to each other.

use super::{Neighbour, Query, Ranked, Space, plain};

/// How many of the nearest rows take part.
pub(super) const POOL: usize = 200;

/// Every candidate, in a new order.
pub(super) fn rerank(_space: &Space, _query: &Query, candidates: &[Neighbour]) -> Vec<Ranked> {
    plain(candidates)
}

//! The best few rows for each of many queries.

/// A row, and its dot product with a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Match {
    /// The row.
    pub row: u32,
    /// The dot product.
    pub dot: i32,
}

impl Match {
    /// Fills the places for which no row has been found. Every real match beats it.
    pub(super) const NONE: Self = Self { row: u32::MAX, dot: i32::MIN };

    /// Higher for the better match: the larger product, then the lower row.
    #[inline(always)]
    pub(super) fn merit(self) -> i64 {
        i64::from(self.dot) << 32 | i64::from(!self.row)
    }

    /// Takes its place among `best`, which is in order, if it beats the last of them.
    #[inline(always)]
    pub(super) fn enter(self, best: &mut [Self]) {
        let mut place = best.len();
        while place > 0 && best[place - 1].merit() < self.merit() {
            if place < best.len() {
                best[place] = best[place - 1];
            }
            place -= 1;
        }
        if let Some(slot) = best.get_mut(place) {
            *slot = self;
        }
    }
}

/// The best rows for each query of a batch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Matches {
    pub(super) k: usize,
    pub(super) places: Vec<Match>,
}

impl Matches {
    /// One query's matches, the best first, and of equals the lower row. There may be fewer than
    /// were asked for.
    pub fn of(&self, query: usize) -> &[Match] {
        let places = &self.places[query * self.k..][..self.k];
        &places[..places.iter().rposition(|&place| place != Match::NONE).map_or(0, |at| at + 1)]
    }

    /// Every query's matches.
    pub fn iter(&self) -> impl Iterator<Item = &[Match]> {
        (0..self.places.len() / self.k).map(|query| self.of(query))
    }
}

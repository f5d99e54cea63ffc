//! How hard a picture looks for its copies.

/// Up to this many pictures can all afford a thorough search.
const FEW: usize = 20_000;

#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// How near to 0 a coefficient must be for a query to be asked in both orientations.
    pub doubt: i32,
    /// The rows that a query meets, and the answers that it gets.
    pub rows: usize,
    pub answers: usize,
    /// The strangers that the picture is aligned with before it gives up.
    pub strangers: usize,
    /// The most pairs that it proposes, which keeps a crowd of copies linear.
    pub pairs: usize,
    /// Whether it proposes matches that may be chance, for the proof to align better. Their number
    /// grows with the square of the collection.
    pub lenient: bool,
}

impl Effort {
    const QUICK: Self =
        Self { doubt: 0, rows: 1250, answers: 4, strangers: 3, pairs: 12, lenient: false };
    const THOROUGH: Self =
        Self { doubt: 10, rows: 6000, answers: 8, strangers: 6, pairs: 12, lenient: true };
    const EXHAUSTIVE: Self =
        Self { rows: usize::MAX, answers: 256, strangers: 64, pairs: usize::MAX, ..Self::THOROUGH };

    /// Enough to join each of so many pictures to its cluster.
    pub fn for_clusters(askers: usize) -> Self {
        if askers <= FEW { Self::THOROUGH } else { Self::QUICK }
    }

    /// Where no cluster stands in for the pairs that are not proposed.
    pub fn for_all_pairs(askers: usize) -> Self {
        if askers <= 16 {
            Self::EXHAUSTIVE
        } else {
            Self { pairs: 64, ..Self::for_clusters(askers) }
        }
    }
}

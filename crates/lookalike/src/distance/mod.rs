//! Distances between vectors, and their kernels.

pub mod dot;
mod metric;
mod terms;

pub use metric::{Metric, Probe};

/// A way to compare two vectors. `docs/methods/distances.md` has the equations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distance {
    /// The cosine of the angle between the vectors.
    Cosine,
    /// City block: the sum of |a - b|.
    L1,
    /// Euclidean.
    L2,
    /// The sum of ((a - b) / (|a| + |b|))².
    Chi2,
    /// Euclidean, over the number of values.
    Fu,
    /// The sum of |a - b| / (|a| + |b|).
    Canberra,
    /// The sum of |a - b| / (1 + |a| + |b|).
    Relative,
    /// The sum of ||a| - |b||.
    Sad,
    /// The sum of (|a| - |b|)².
    Ssad,
    /// The largest |a - b|.
    Chebyshev,
    /// The p-th root of the sum of |a - b| to the power p.
    Minkowski,
}

impl Distance {
    /// Every distance under its name in a spec.
    pub const NAMED: [(&str, Self); 11] = [
        ("l1", Self::L1),
        ("l2", Self::L2),
        ("chi2", Self::Chi2),
        ("fu", Self::Fu),
        ("canberra", Self::Canberra),
        ("relative", Self::Relative),
        ("sad", Self::Sad),
        ("ssad", Self::Ssad),
        ("chebyshev", Self::Chebyshev),
        ("minkowski", Self::Minkowski),
        ("cosine", Self::Cosine),
    ];
}

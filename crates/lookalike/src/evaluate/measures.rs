//! What one query scores, given the ranks of the pictures of its class.

use std::ops::Index;

use serde::{Serialize, Serializer};

use super::Estimate;

/// A measure of retrieval. Unless its name says otherwise, a query that is in the collection
/// counts as its own first hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// The share of the first `top` hits that are of the query's class.
    Precision,
    /// The share of the class that is among the first `top` hits.
    Recall,
    /// The harmonic mean of a query's precision and recall.
    FScore,
    /// The average retrieval rate: precision at the size of the class.
    Arr,
    /// Mean average precision, over the whole ranking.
    Map,
    /// [`Measure::Precision`] with the query left out of the ranking and of its class.
    PrecisionWithoutQuery,
    /// [`Measure::Recall`] with the query left out.
    RecallWithoutQuery,
    /// [`Measure::FScore`] with the query left out.
    FScoreWithoutQuery,
    /// [`Measure::Arr`] with the query left out.
    ArrWithoutQuery,
    /// [`Measure::Map`] with the query left out.
    MapWithoutQuery,
    /// Whether the first hit other than the query is of its class.
    NearestNeighbor,
}

impl Measure {
    /// Every measure under its name in JSON and CSV, in the order of declaration.
    pub const NAMED: [(&str, Self); 11] = [
        ("precision", Self::Precision),
        ("recall", Self::Recall),
        ("f_score", Self::FScore),
        ("arr", Self::Arr),
        ("map", Self::Map),
        ("precision_without_query", Self::PrecisionWithoutQuery),
        ("recall_without_query", Self::RecallWithoutQuery),
        ("f_score_without_query", Self::FScoreWithoutQuery),
        ("arr_without_query", Self::ArrWithoutQuery),
        ("map_without_query", Self::MapWithoutQuery),
        ("nearest_neighbor", Self::NearestNeighbor),
    ];
}

/// An estimate of each measure. In JSON, the figures under their names, and `intervals`.
#[derive(Clone, Debug, PartialEq)]
pub struct Measures([Estimate; Measure::NAMED.len()]);

impl Measures {
    /// The means over at least one query.
    pub(super) fn of<'a>(outcomes: impl Iterator<Item = &'a Outcome> + Clone) -> Self {
        Self(Measure::NAMED.map(|(_, measure)| {
            let values = outcomes.clone().map(|outcome| outcome[measure]);
            if measure == Measure::NearestNeighbor {
                Estimate::share(values.clone().filter(|&hit| hit > 0.0).count(), values.count())
            } else {
                Estimate::mean(values, 0.0, 1.0)
            }
        }))
    }

    /// How much higher `ours` are than `theirs`, paired query by query.
    pub(super) fn difference(ours: &[Outcome], theirs: &[Outcome]) -> Self {
        Self(Measure::NAMED.map(|(_, measure)| {
            Estimate::mean(ours.iter().zip(theirs).map(|(a, b)| a[measure] - b[measure]), -1.0, 1.0)
        }))
    }
}

impl Index<Measure> for Measures {
    type Output = Estimate;

    fn index(&self, measure: Measure) -> &Estimate {
        &self.0[measure as usize]
    }
}

impl Serialize for Measures {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let mut fields = to.serialize_map(None)?;
        let mut intervals = std::collections::BTreeMap::new();
        for (name, measure) in Measure::NAMED {
            fields.serialize_entry(name, &self[measure].value)?;
            intervals.insert(name, self[measure].interval());
        }
        fields.serialize_entry("intervals", &intervals)?;
        fields.end()
    }
}

/// The precision-recall curve has a point at each tenth of recall, as TREC's has.
pub(super) const RECALL_STEPS: usize = 10;
/// The precision-at-k curve ends here.
pub(super) const CURVE_LENGTH: u32 = 100;

/// What is kept of one query's ranking. Its size is fixed, so that memory grows with the queries
/// and never with their square.
#[derive(Clone, Debug)]
pub(super) struct Outcome {
    rates: [f64; Measure::NAMED.len()],
    /// The best precision at or past each step of recall.
    pub interpolated: [f32; RECALL_STEPS + 1],
    /// Bit `k - 1` says whether hit `k` is of the class.
    pub first_hits: u128,
}

impl Outcome {
    /// `others` are the rising ranks, from 1, of the rest of the class in a ranking without the
    /// query; there is at least one. `inside` says whether the query is in the collection.
    pub fn new(others: &[u32], inside: bool, top: usize) -> Self {
        let own = inside.then_some(1);
        let ranks: Vec<u32> =
            own.into_iter().chain(others.iter().map(|rank| rank + u32::from(inside))).collect();
        let mut rates = [f64::from(others[0] == 1); Measure::NAMED.len()];
        rates[..5].copy_from_slice(&five_rates(&ranks, top));
        rates[5..10].copy_from_slice(&five_rates(others, top));
        let first = &ranks[..found_within(&ranks, CURVE_LENGTH as usize)];
        let first_hits = first.iter().map(|rank| 1 << (rank - 1)).sum();
        Self { rates, interpolated: interpolated(&ranks), first_hits }
    }
}

impl Index<Measure> for Outcome {
    type Output = f64;

    fn index(&self, measure: Measure) -> &f64 {
        &self.rates[measure as usize]
    }
}

/// How many of the rising ranks are within a cut-off.
pub(super) fn found_within(ranks: &[u32], cut_off: usize) -> usize {
    ranks.partition_point(|&rank| rank as usize <= cut_off)
}

/// Precision, recall, F-score, retrieval rate and average precision.
fn five_rates(ranks: &[u32], top: usize) -> [f64; 5] {
    let (found, relevant) = (found_within(ranks, top) as f64, ranks.len() as f64);
    let precisions = (1u32..).zip(ranks).map(|(seen, &rank)| f64::from(seen) / f64::from(rank));
    [
        found / top as f64,
        found / relevant,
        2.0 * found / (top as f64 + relevant),
        found_within(ranks, ranks.len()) as f64 / relevant,
        precisions.sum::<f64>() / relevant,
    ]
}

fn interpolated(ranks: &[u32]) -> [f32; RECALL_STEPS + 1] {
    let mut curve = [0.0; RECALL_STEPS + 1];
    let (mut best, mut end) = (0.0, ranks.len());
    for (step, point) in curve.iter_mut().enumerate().rev() {
        let start = (step * ranks.len()).div_ceil(RECALL_STEPS).saturating_sub(1);
        best = (start..end).map(|at| (at + 1) as f32 / ranks[at] as f32).fold(best, f32::max);
        (*point, end) = (best, start);
    }
    curve
}

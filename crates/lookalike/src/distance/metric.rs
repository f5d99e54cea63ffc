//! A distance with its weights, applied part by part.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::dot::Widened;
use super::{Distance, terms};
use crate::method::projection::DIMENSIONS;
use crate::vector::{Kind, Layout, Part, Rows, Values};

/// How one descriptor's vectors are compared. It belongs to the query, never to the index.
#[derive(Clone, Debug, PartialEq)]
pub struct Metric {
    /// The distance.
    pub distance: Distance,
    /// Minkowski's power.
    pub p: f32,
    /// A weight for each part. 0 switches a part off.
    pub weights: Vec<f32>,
    /// Whether a root is taken of each part before it is weighted, not once of the weighted sum.
    pub root_per_part: bool,
}

impl Metric {
    /// Whether this is the cosine of fixed-length byte vectors: one integer dot product.
    pub fn is_byte_cosine(&self, layout: &Layout) -> bool {
        self.distance == Distance::Cosine
            && matches!(layout.0[..], [Part { kind: Kind::Bytes, len: DIMENSIONS, .. }])
    }

    /// Prepares to compare one vector with many.
    pub fn probe<'a>(&'a self, layout: &'a Layout, query: &'a [u32]) -> Probe<'a> {
        self.probe_at(lookalike_simd::level(), layout, query)
    }

    /// As [`Metric::probe`], on chosen instructions.
    pub fn probe_at<'a>(&'a self, level: Level, layout: &'a Layout, query: &'a [u32]) -> Probe<'a> {
        let mut probe = Probe { metric: self, layout, level, query, parts: Vec::new() };
        if !self.is_byte_cosine(layout) {
            let parts = layout.0.iter().zip(layout.split(query));
            probe.parts = parts.map(|(part, values)| probe.prepare(part, values)).collect();
        }
        probe
    }

    /// The distance, from each part's sum of terms. For the cosine, the weighted sum.
    pub fn combine(&self, layout: &Layout, sums: &[f32]) -> f32 {
        let root = |sum: f32| match self.distance {
            Distance::L2 => sum.sqrt(),
            Distance::Fu => sum.sqrt() / layout.dimensions() as f32,
            Distance::Minkowski => sum.powf(self.p.recip()),
            _ => sum,
        };
        let weighted = self.weights.iter().zip(sums);
        if self.root_per_part {
            weighted.map(|(weight, &sum)| weight * root(sum)).sum()
        } else if self.distance == Distance::Chebyshev {
            weighted.map(|(weight, sum)| weight * sum).fold(0.0, f32::max)
        } else {
            root(weighted.map(|(weight, sum)| weight * sum).sum())
        }
    }

    /// A distance as a similarity: 1 at 0, and falling.
    pub fn similarity(&self, layout: &Layout, distance: f32) -> f32 {
        let weights = self.weights.iter().zip(&layout.0);
        // These two add up to 1 for each value, so their scale is the number of values.
        let scale = match self.distance {
            Distance::Canberra | Distance::Chi2 => weights.map(|(w, p)| w * p.len as f32).sum(),
            Distance::Fu => (layout.dimensions() as f32).recip(),
            _ => 1.0,
        };
        scale / (scale + distance)
    }
}

/// One part of a query.
struct Prepared {
    dense: Vec<f32>,
    /// The sum of its terms against all zeros. For the cosine, its squared length.
    alone: f32,
}

/// A query, ready to be compared with many vectors.
pub struct Probe<'a> {
    metric: &'a Metric,
    layout: &'a Layout,
    level: Level,
    query: &'a [u32],
    parts: Vec<Prepared>,
}

impl Probe<'_> {
    /// Adds `share` times the query's similarity with each of `which` rows to `totals`.
    ///
    /// A cosine may be negative; every other similarity lies between 0 and 1.
    pub fn add_similarities(&self, rows: &Rows, which: &[u32], share: f32, totals: &mut [f32]) {
        dispatch!(self.level, simd => add_similarities(simd, self, rows, which, share, totals));
    }

    /// Each part's sum of terms against a vector, for [`Metric::combine`] under any weights but
    /// those that are 0 now. It is not for byte cosines.
    pub fn sums(&self, words: &[u32], sums: &mut [f32]) {
        dispatch!(self.level, simd => part_sums(simd, self, words, &mut Vec::new(), sums));
    }

    fn prepare(&self, part: &Part, values: Values) -> Prepared {
        let mut dense = vec![0.0; part.len];
        values.expand(&mut dense);
        let kept = if let Values::Sparse(_, kept) = values { kept } else { &dense };
        let Metric { distance, p, .. } = *self.metric;
        let zeros = vec![0.0; kept.len()];
        let other = if distance == Distance::Cosine { kept } else { &zeros };
        let alone = dispatch!(self.level, simd => terms::sum(simd, distance, p, kept, other));
        Prepared { dense, alone }
    }
}

#[simd]
fn add_similarities<S: Simd>(
    simd: S,
    probe: &Probe,
    rows: &Rows,
    which: &[u32],
    share: f32,
    totals: &mut [f32],
) {
    let Probe { metric, layout, .. } = *probe;
    if metric.is_byte_cosine(layout) {
        let query = Widened::new(simd, &bytemuck::cast_slice(probe.query)[0]);
        return query.add_cosines(simd, bytemuck::cast_slice(rows.words()), which, share, totals);
    }
    let (mut sums, mut scratch) = (vec![0.0; layout.0.len()], Vec::new());
    for (total, &row) in totals.iter_mut().zip(which) {
        let words = rows.row(row);
        part_sums(simd, probe, words, &mut scratch, &mut sums);
        let combined = metric.combine(layout, &sums);
        *total += share
            * if metric.distance == Distance::Cosine {
                combined / lengths(simd, probe, words, &mut scratch).max(f32::MIN_POSITIVE)
            } else {
                metric.similarity(layout, combined)
            };
    }
}

#[simd]
fn part_sums<S: Simd>(
    simd: S,
    probe: &Probe,
    words: &[u32],
    scratch: &mut Vec<f32>,
    sums: &mut [f32],
) {
    let Metric { distance, p, ref weights, .. } = *probe.metric;
    for (at, (query, values)) in probe.parts.iter().zip(probe.layout.split(words)).enumerate() {
        sums[at] = match values {
            _ if weights[at] == 0.0 => 0.0,
            Values::Floats(values) => terms::sum(simd, distance, p, &query.dense, values),
            Values::Sparse(places, values) if distance != Distance::Chebyshev => {
                // Where the row is 0 the terms are the query's alone, so only its places matter.
                let dense = |&place: &u32| query.dense.get(place as usize).copied().unwrap_or(0.0);
                scratch.clear();
                scratch.extend(places.iter().map(dense));
                scratch.resize(2 * places.len(), 0.0);
                let (met, zeros) = scratch.split_at(places.len());
                let shared = terms::sum(simd, distance, p, met, values);
                if distance == Distance::Cosine {
                    shared
                } else {
                    shared + (query.alone - terms::sum(simd, distance, p, met, zeros)).max(0.0)
                }
            }
            _ => {
                scratch.resize(query.dense.len(), 0.0);
                values.expand(scratch);
                terms::sum(simd, distance, p, &query.dense, scratch)
            }
        };
    }
}

/// The product of the weighted lengths of the query and a vector.
#[simd]
fn lengths<S: Simd>(simd: S, probe: &Probe, words: &[u32], scratch: &mut Vec<f32>) -> f32 {
    let (mut ours, mut theirs) = (0.0, 0.0);
    let parts = probe.parts.iter().zip(probe.layout.split(words));
    for ((query, values), weight) in parts.zip(&probe.metric.weights) {
        let values = match values {
            Values::Floats(values) | Values::Sparse(_, values) => values,
            Values::Bytes(_) => {
                scratch.resize(query.dense.len(), 0.0);
                values.expand(scratch);
                &scratch[..]
            }
        };
        ours += weight * query.alone;
        theirs += weight * terms::sum(simd, Distance::Cosine, 0.0, values, values);
    }
    f32::sqrt(ours) * f32::sqrt(theirs)
}

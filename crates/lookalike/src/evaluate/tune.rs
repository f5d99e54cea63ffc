//! The papers' grid search over the weights of a method's features.

use rayon::prelude::*;

use super::contender::{Contender, Nearness};
use super::described::Described;
use super::protocol::Protocol;
use super::{Tuning, folds};
use crate::distance::{Distance, Metric};
use crate::search::Space;
use crate::{Method, Progress, Result, Unit};

const FOLDS: usize = 5;
/// The grid has ten to this power points at most.
const MOST_FEATURES: usize = 4;

/// Whether a method has weights to tune.
pub(super) fn is_tunable(method: &Method) -> bool {
    let [member] = method.members() else { return false };
    let features = member.metric.weights.iter().filter(|&&weight| weight > 0.0).count();
    member.metric.distance != Distance::Cosine && (2..=MOST_FEATURES).contains(&features)
}

/// The contender with the weights of the best precision, if it has weights to tune.
pub(super) fn tune(
    set: &Described,
    protocol: &Protocol,
    contender: &Contender,
    progress: &dyn Progress,
) -> Result<Option<(Contender, Tuning)>> {
    let (Some(method), Some(space)) = (&contender.method, contender.space()) else {
        return Ok(None);
    };
    if !is_tunable(method) || protocol.queries.is_empty() {
        progress.note(&format!("`{method}` has no weights to tune"));
        return Ok(None);
    }
    let own = &space.metrics[0].0;
    let grid = grid(own);
    let (queries, search) = (&protocol.queries, Search { set, protocol, space });
    let fold_of = folds::stratified(&queries.iter().map(|q| q.1).collect::<Vec<_>>(), FOLDS, 0);

    progress.start(&format!("tuning {method}"), Some(queries.len() as u64), Unit::Items);
    let nothing = || vec![[0; FOLDS]; grid.len()];
    let add_query = |mut totals: Vec<[usize; FOLDS]>, (&query, &fold): (_, &usize)| {
        progress.step(1)?;
        let found = search.found(query, grid.iter());
        totals.iter_mut().zip(found).for_each(|(total, found)| total[fold] += found);
        Ok::<_, crate::Error>(totals)
    };
    let totals = queries.par_iter().zip(&fold_of).try_fold(nothing, add_query);
    let totals = totals.try_reduce(nothing, |mut all, more| {
        all.as_flattened_mut().iter_mut().zip(more.as_flattened()).for_each(|(a, b)| *a += b);
        Ok(all)
    })?;

    let best_without = |held_out: Option<usize>| {
        let found =
            |&at: &usize| totals[at].iter().sum::<usize>() - held_out.map_or(0, |f| totals[at][f]);
        &grid[(0..grid.len()).rev().max_by_key(found).unwrap_or(0)]
    };
    let best = best_without(None);
    let by_fold: Vec<_> = (0..FOLDS).map(|fold| best_without(Some(fold))).collect();
    let precisions = queries.par_iter().zip(&fold_of).map(|(&query, &fold)| {
        let found = search.found(query, [own, best, by_fold[fold]].into_iter());
        [0, 1, 2].map(|at| found[at] as f64 / protocol.top as f64)
    });
    let precisions: Vec<_> = precisions.collect();
    let [untuned, tuned, cross_validated] =
        [0, 1, 2].map(|at| super::Estimate::mean(precisions.iter().map(|p| p[at]), 0.0, 1.0));

    let weights: Vec<_> = best.weights.iter().map(f32::to_string).collect();
    let spec = method.spec().clone().with("weights", weights.join("/")).to_string();
    let mut space = space.clone();
    space.metrics[0].0 = best.clone();
    let contender = Contender {
        name: spec.clone(),
        nearness: Nearness::Similarity(space),
        ..contender.clone()
    };
    Ok(Some((contender, Tuning { spec, untuned, tuned, cross_validated, tried: grid.len() })))
}

/// Each weight from 0.1 to 1, each ratio once, or for the double histogram two that sum to 1. A
/// feature that is switched off stays off. The most even weights come first, and so win ties.
fn grid(metric: &Metric) -> Vec<Metric> {
    let mut tenths: Vec<Vec<u8>> = vec![Vec::new()];
    if metric.root_per_part && metric.weights.len() == 2 {
        tenths = (0..=10).map(|first| vec![first, 10 - first]).collect();
    } else {
        for &weight in &metric.weights {
            let values = if weight > 0.0 { 1..=10 } else { 0..=0 };
            let longer = |start: &Vec<u8>| {
                values.clone().map(|v| [start, &[v][..]].concat()).collect::<Vec<_>>()
            };
            tenths = tenths.iter().flat_map(longer).collect();
        }
        tenths.retain(|all| ![2, 3, 5, 7].iter().any(|prime| all.iter().all(|t| t % prime == 0)));
    }
    let unevenness = |all: &[u8]| {
        let shares = all.iter().map(|&t| f32::from(t) / f32::from(all.iter().sum::<u8>()));
        shares.map(|share| share * share).sum::<f32>()
    };
    tenths.sort_by(|a, b| unevenness(a).total_cmp(&unevenness(b)));
    let weights = |all: &Vec<u8>| all.iter().map(|&t| f32::from(t) / 10.0).collect();
    tenths.iter().map(|all| Metric { weights: weights(all), ..metric.clone() }).collect()
}

struct Search<'a> {
    set: &'a Described,
    protocol: &'a Protocol,
    space: &'a Space,
}

impl Search<'_> {
    /// A query's right hits within the cut-off, itself included, under each metric.
    fn found<'m>(
        &self,
        query: (u32, u32),
        metrics: impl Iterator<Item = &'m Metric>,
    ) -> Vec<usize> {
        let own = usize::from(self.protocol.inside);
        let wanted = self.protocol.top - own;
        let (layout, parts) = (self.space.table.columns[0].layout(), self.parts());
        let (rows, sums) = self.candidates(query.0, wanted);
        let is_right = |&row: &u32| self.set.samples[row as usize].class == Some(query.1);
        let marks: Vec<u64> =
            rows.iter().map(|row| u64::from(row << 1 | u32::from(is_right(row)))).collect();
        let mut keys = Vec::new();
        let found = metrics.map(|metric| {
            // The bits of a float that is not negative rise with it.
            let bits = sums.chunks_exact(parts).map(|sums| metric.combine(layout, sums).to_bits());
            keys.clear();
            keys.extend(bits.zip(&marks).map(|(bits, mark)| u64::from(bits) << 32 | mark));
            if wanted < keys.len() {
                keys.select_nth_unstable(wanted);
            }
            own + keys.iter().take(wanted).filter(|&&key| key & 1 == 1).count()
        });
        found.collect()
    }

    /// The rows that any weights could put among the first `wanted`, with their sums part by part.
    /// A row cannot get there if that many others are nearer in every part.
    fn candidates(&self, query: u32, wanted: usize) -> (Vec<u32>, Vec<f32>) {
        let (vectors, parts) = (&self.space.table.columns[0], self.parts());
        let metric = &self.space.metrics[0].0;
        let probe = metric.probe(vectors.layout(), vectors.row(query));
        let mut sums = vec![0.0; self.set.collection.len() * parts];
        (0..)
            .zip(sums.chunks_exact_mut(parts))
            .for_each(|(row, sums)| probe.sums(vectors.row(row), sums));
        let of = |row: u32| &sums[row as usize * parts..][..parts];
        let mut order: Vec<_> =
            self.set.collection.iter().copied().filter(|&row| row != query).collect();
        order.sort_by_cached_key(|&row| of(row).iter().sum::<f32>().to_bits());
        let mut kept: Vec<u32> = Vec::new();
        for row in order {
            let beats = |&&other: &&u32| {
                let mut pairs = of(other).iter().zip(of(row)).zip(&metric.weights);
                pairs.all(|((a, b), &weight)| weight == 0.0 || a < b || (a == b && other < row))
            };
            if kept.iter().filter(beats).take(wanted).count() < wanted {
                kept.push(row);
            }
        }
        let sums = kept.iter().flat_map(|&row| of(row)).copied().collect();
        (kept, sums)
    }

    fn parts(&self) -> usize {
        self.space.metrics[0].0.weights.len()
    }
}

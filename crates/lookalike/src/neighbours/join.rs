//! Answers a large batch of queries at once.
//!
//! The queries are sorted by the lists that they probe, so each list is read once for all of them.
//! Finding those lists is itself a join, against the centroids, so the cost of a query hardly grows
//! with the number of rows.

use std::borrow::Cow;
use std::collections::HashMap;

use fearless_simd::dispatch;
use rayon::prelude::*;

use super::lists::{self, Lists};
use super::matrix::Matrix;
use super::panel::{PANEL_ROWS, Panel};
use super::{Match, Matches};

/// The mean length of a list of rows, and of a list of centroids.
const ROWS_A_LIST: usize = 256;
const CENTROIDS_A_LIST: usize = 64;
/// Up to this many rows get no lists.
const FEW_ROWS: usize = 1024;
/// The centroids compared for each list that is probed, and the least that are.
const CENTROIDS_A_PROBE: usize = 64;
const FEWEST_CENTROIDS: usize = 512;
/// A list of more rows than this holds many that are equal or nearly so. Only this many are met.
const CROWDED: usize = 16 * ROWS_A_LIST;
/// The probes that one thread sorts at a time, which bounds its memory.
const PROBES_A_BATCH: usize = 2 << 20;

/// Rows of signed bytes, all about equally long, ready to be ranked by dot product.
pub struct Join<'a> {
    values: Cow<'a, [i8]>,
    dimensions: usize,
    /// The centroids, and the rows around each.
    lists: Option<(Box<Join<'static>>, Lists)>,
}

impl<'a> Join<'a> {
    /// Sorts rows into lists. It takes about five bytes a row beside the rows themselves.
    pub fn new<const D: usize>(rows: &'a [[i8; D]]) -> Self {
        let Matrix { values, dimensions } = Matrix::of(rows);
        Self::build(values.into(), dimensions, ROWS_A_LIST)
    }

    /// The `k` best rows for each query, of the `effort` or so rows in the lists nearest to it.
    /// Where there are no more rows than that, the answer is exact.
    ///
    /// The larger the batch, the less each query costs. `k` should be small.
    ///
    /// # Panics
    /// If `k` is 0, or the queries are not as long as the rows.
    pub fn nearest<const D: usize>(&self, queries: &[[i8; D]], k: usize, effort: usize) -> Matches {
        assert!(k > 0 && D == self.dimensions);
        self.run(Matrix::of(queries), k, effort)
    }

    pub(super) fn of_centroids(values: Vec<i8>, dimensions: usize) -> Self {
        Self::build(values.into(), dimensions, CENTROIDS_A_LIST)
    }

    fn build(values: Cow<'a, [i8]>, dimensions: usize, rows_a_list: usize) -> Self {
        let rows = Matrix { values: &values, dimensions };
        let lists = (rows.count() > FEW_ROWS).then(|| {
            let count = rows.count() / rows_a_list;
            let sample = rows.gather(lists::sample(rows.count(), count));
            let centroids = lists::centroids(rows.with(&sample), count);
            let lists = Lists::around(&centroids, rows);
            (Box::new(centroids), lists)
        });
        Self { values, dimensions, lists }
    }

    pub(super) fn rows(&self) -> Matrix<'_> {
        Matrix { values: &self.values, dimensions: self.dimensions }
    }

    pub(super) fn count(&self) -> usize {
        self.rows().count()
    }

    pub(super) fn run(&self, queries: Matrix, k: usize, effort: usize) -> Matches {
        let mut places = vec![Match::NONE; queries.count() * k];
        let share = queries.count().div_ceil(rayon::current_num_threads());
        let batch = share.min(PROBES_A_BATCH / self.probes(effort).max(8)).max(1);
        let batches = queries.values.par_chunks(batch * self.dimensions);
        batches.zip(places.par_chunks_mut(batch * k)).for_each(|(values, best)| {
            self.run_batch(queries.with(values), k, effort, best);
        });
        Matches { k, places }
    }

    /// How many lists hold about `effort` rows.
    fn probes(&self, effort: usize) -> usize {
        let lists = self.lists.as_ref().map_or(1, |(_, lists)| lists.count());
        (effort.min(self.count()) * lists).div_ceil(self.count().max(1)).max(1)
    }

    fn run_batch(&self, queries: Matrix, k: usize, effort: usize, best: &mut [Match]) {
        let mut panel = Panel::default();
        let mut offer = |rows: &[u32], which: &[u32]| {
            for rows in rows.chunks(PANEL_ROWS) {
                dispatch!(lookalike_simd::level(), simd => {
                    panel.load(simd, self.rows(), rows, 0);
                    panel.offer(simd, queries, which, k, best);
                });
            }
        };
        let Some((centroids, lists)) = self.lists.as_ref().filter(|_| effort < self.count()) else {
            let all = |count: usize| (0..count as u32).collect::<Vec<_>>();
            return offer(&all(self.count()), &all(queries.count()));
        };
        let probes = self.probes(effort);
        let mut probed = vec![Match::NONE; queries.count() * probes];
        let effort = (probes * CENTROIDS_A_PROBE).max(FEWEST_CENTROIDS);
        centroids.run_batch(queries, probes, effort, &mut probed);
        let pairs = probed.chunks_exact(probes).zip(0..).flat_map(|(lists, query)| {
            lists.iter().filter(|&&list| list != Match::NONE).map(move |list| (list.row, query))
        });
        let visitors = Lists::new(lists.count(), pairs);
        for list in (0..lists.count()).filter(|&list| !visitors.members(list).is_empty()) {
            offer(&self.thinned(lists.members(list), k), visitors.members(list));
        }
    }

    /// The rows of a list that are compared. Of equal rows only the first `k` can be matches.
    fn thinned<'m>(&self, members: &'m [u32], k: usize) -> Cow<'m, [u32]> {
        if members.len() <= 2 * PANEL_ROWS {
            return members.into();
        }
        let mut seen = HashMap::new();
        let wanted = members.iter().copied().filter(|&row| {
            let times = seen.entry(self.rows().row(row)).or_insert(0);
            *times += 1;
            *times <= k
        });
        wanted.take(CROWDED).collect()
    }
}

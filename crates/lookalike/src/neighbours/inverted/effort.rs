//! How many entries a query must meet, measured on the collection's own pictures.

use bytemuck::{Pod, Zeroable};
use fearless_simd::dispatch;
use rayon::prelude::*;

use super::build::Sorted;
use super::probe::nearest_first;
use super::weighted;
use crate::neighbours::Match;
use crate::neighbours::lists::{Lists, spread};
use crate::neighbours::matrix::Matrix;
use crate::neighbours::panel::{PANEL_ROWS, Panel};

/// The rows that are tried as queries.
const QUERIES: usize = 512;
/// Numbers of neighbours, each with the share of them that must lie in the lists that are probed.
const RECALLS: [(usize, f64); 2] = [(10, 0.973), (255, 0.968)];
/// With two columns, the first one's share is tried from 0 to 1 in this many steps.
const STEPS: usize = 4;
/// Where most pictures have near copies, the trial is easier than a picture from outside.
const LEAST: f32 = 16_000.0;

/// For each step of the balance, the entries to meet for each of [`RECALLS`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Efforts([[u32; RECALLS.len()]; STEPS + 1]);

impl Efforts {
    /// `homes` are the lists of the row at each place.
    pub fn measure(sorted: &Sorted, centroids: Matrix, lists: &Lists, homes: &[[u32; 2]]) -> Self {
        let places: Vec<u32> = spread(sorted.rows.len(), QUERIES).collect();
        let trial = Trial { sorted, centroids, lists, homes };
        if centroids.dimensions == super::DIMENSIONS {
            return Self([trial.run(&places, &[1.0]); STEPS + 1]);
        }
        Self(std::array::from_fn(|step| {
            let share = step as f32 / STEPS as f32;
            trial.run(&places, &[share, 1.0 - share])
        }))
    }

    /// The entries to meet for `k` neighbours. Between and past those measured it is a power of `k`.
    pub fn of(&self, k: usize, shares: &[f32]) -> usize {
        let position = (shares[0] / shares.iter().sum::<f32>()).clamp(0.0, 1.0) * STEPS as f32;
        let step = (position as usize).min(STEPS - 1);
        let between = |low: f32, high: f32, part: f32| low * (high / low).powf(part);
        let [few, many] = [0, 1].map(|at| {
            let effort = |step: usize| (self.0[step][at] as f32).max(LEAST);
            between(effort(step), effort(step + 1), position - step as f32)
        });
        let [(fewest, _), (most, _)] = RECALLS;
        let part = (k.max(fewest) as f32 / fewest as f32).log(most as f32 / fewest as f32);
        between(few, many.max(few), part) as usize
    }
}

struct Trial<'a> {
    sorted: &'a Sorted<'a>,
    centroids: Matrix<'a>,
    lists: &'a Lists,
    homes: &'a [[u32; 2]],
}

impl Trial<'_> {
    fn run(&self, places: &[u32], shares: &[f32]) -> [u32; RECALLS.len()] {
        let parts = places.par_chunks(places.len().div_ceil(rayon::current_num_threads()));
        let costs: Vec<Vec<u32>> = parts.flat_map_iter(|part| self.costs(part, shares)).collect();
        RECALLS.map(|(k, recall)| {
            let mut costs: Vec<u32> =
                costs.iter().flat_map(|costs| costs.iter().take(k)).copied().collect();
            costs.sort_unstable();
            costs.get((costs.len() as f64 * recall) as usize).copied().unwrap_or(0)
        })
    }

    /// For the row at each place and each of its true neighbours, the entries met up to the end of
    /// the first list that holds the neighbour.
    fn costs(&self, places: &[u32], shares: &[f32]) -> Vec<Vec<u32>> {
        let weigh = |&place| weighted(&self.sorted.gather([place].into_iter()), shares);
        let queries: Vec<i8> = places.iter().flat_map(weigh).collect();
        let queries = self.sorted.matrix(&queries);
        let k = RECALLS[1].0 + 1;
        let truth = self.true_neighbours(queries, k);
        let costs = |(query, truth): (u32, &[Match])| {
            let (mut met, mut cost) = (0, vec![0; self.lists.count()]);
            for list in nearest_first(self.centroids, queries.row(query), usize::MAX) {
                met += self.lists.members(list.row as usize).len() as u32;
                cost[list.row as usize] = met;
            }
            let others =
                truth.iter().filter(|m| **m != Match::NONE && m.row != places[query as usize]);
            let homes = others.map(|other| self.homes[other.row as usize]);
            homes.map(|[first, second]| cost[first as usize].min(cost[second as usize])).collect()
        };
        (0..).zip(truth.chunks(k)).map(costs).collect()
    }

    fn true_neighbours(&self, queries: Matrix, k: usize) -> Vec<Match> {
        let (mut panel, mut best) = (Panel::default(), vec![Match::NONE; queries.count() * k]);
        let all: Vec<u32> = (0..queries.count() as u32).collect();
        for (first, values) in self.sorted.parts() {
            let vectors = queries.with(&values);
            for rows in (0..vectors.count() as u32).collect::<Vec<_>>().chunks(PANEL_ROWS) {
                dispatch!(lookalike_simd::level(), simd => {
                    panel.load(simd, vectors, rows, first);
                    panel.offer(simd, queries, &all, k, &mut best);
                });
            }
        }
        best
    }
}

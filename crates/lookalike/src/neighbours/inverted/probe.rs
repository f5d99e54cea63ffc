//! Runs one query through the lists that are nearest to it.

use std::cmp::Reverse;

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::signs::{BLOCK, Tables, block_bytes};
use super::{InvertedFile, List, largest, weighted};
use crate::distance::dot::{Widened, prefetch, weight};
use crate::method::projection::{DIMENSIONS, LENGTH};
use crate::neighbours::Match;
use crate::neighbours::matrix::Matrix;
use crate::vector::RowSet;

/// A vector is read unless its estimate falls short of the floor by this many standard errors.
const DOUBT: f32 = 1.25;
/// The vectors that are on their way from memory before the first of them is read.
const IN_FLIGHT: usize = 24;
/// The blocks of codes that are on their way from memory.
const BLOCKS_AHEAD: usize = 8;
/// The entries of a list that are looked at to judge how much of it a filter lets through.
const FILTER_SAMPLE: usize = 16;
/// One centroid in this many is looked at to guess which are the nearest few.
const CENTROID_SAMPLE: usize = 8;

/// Where a query's rows go.
pub(crate) trait Ranking {
    /// The similarity below which no row is wanted any more.
    fn floor(&self) -> f32;

    /// Takes a row that reaches the floor. It may not be live, and it may come twice.
    fn offer(&mut self, row: u32, similarity: f32);
}

/// A query: a vector for each column, end to end, and each column's share of the similarity.
struct Query<'a> {
    vector: &'a [i8],
    shares: &'a [f32],
}

impl InvertedFile {
    /// How many entries must be met to find nearly all of the `k` nearest rows.
    pub(crate) fn effort(&self, k: usize, shares: &[f32]) -> usize {
        self.shape.efforts.of(k, shares)
    }

    /// Offers the rows nearest to a vector, of about `effort` entries that pass the filter.
    pub(crate) fn probe(
        &self,
        level: Level,
        (vector, shares): (&[i8], &[f32]),
        effort: usize,
        filter: Option<&RowSet>,
        ranking: &mut impl Ranking,
    ) {
        let blend = weighted(vector, shares);
        let entries =
            self.bytes().len() / self.shape.list_parts(BLOCK).iter().sum::<usize>() * BLOCK;
        let expected = effort.saturating_mul(self.lists.len()) / entries.max(1);
        let (mut order, mut met) = (nearest_first(self.centroids(), &blend, expected), 0);
        let mut lists = Vec::new();
        while met < effort
            && let Some(nearest) = order.next()
        {
            let list = self.list(nearest.row);
            met += filter.map_or(list.rows.len(), |filter| passing(list.rows, filter));
            lists.push((list, nearest.dot as f32));
        }
        dispatch!(level, simd => scan(simd, &lists, &Query { vector, shares }, ranking));
    }
}

/// About how many of the rows pass a filter.
fn passing(rows: &[u32], filter: &RowSet) -> usize {
    let sample = &rows[..rows.len().min(FILTER_SAMPLE)];
    rows.len() * sample.iter().filter(|&&row| filter.contains(row)).count() / sample.len().max(1)
}

/// All centroids, the nearest first. Those past the `expected` few are sorted only if they are
/// reached.
pub(super) fn nearest_first(
    centroids: Matrix,
    query: &[i8],
    expected: usize,
) -> impl Iterator<Item = Match> + use<> {
    let dots = dispatch!(lookalike_simd::level(), simd => products(simd, centroids, query));
    let mut sample: Vec<i32> = dots.iter().copied().step_by(CENTROID_SAMPLE).collect();
    let rank = (expected / CENTROID_SAMPLE * 5 / 4 + 4).min(sample.len() - 1);
    let bar = *sample.select_nth_unstable_by_key(rank, |&dot| Reverse(dot)).1;
    [true, false].into_iter().flat_map(move |near| {
        let all = dots.iter().zip(0..).map(|(&dot, row)| Match { row, dot });
        let mut part: Vec<Match> = all.filter(|list| (list.dot >= bar) == near).collect();
        part.sort_unstable_by_key(|list| Reverse(list.merit()));
        part
    })
}

#[simd]
fn products<S: Simd>(simd: S, rows: Matrix, query: &[i8]) -> Vec<i32> {
    let (mut dots, columns) = (vec![0; rows.count()], rows.dimensions / DIMENSIONS);
    for (column, query) in query.as_chunks().0.iter().enumerate() {
        let query = Widened::new(simd, query);
        let vectors = rows.values.as_chunks().0[column..].iter().step_by(columns);
        for (dot, vector) in dots.iter_mut().zip(vectors) {
            *dot += query.dot(simd, vector);
        }
    }
    dots
}

/// Sifts each list by its codes, and compares the vectors that are left exactly.
#[simd]
fn scan<S: Simd>(simd: S, lists: &[(List, f32)], query: &Query, ranking: &mut impl Ranking) {
    let (blend, unit) = (weighted(query.vector, query.shares), weight(largest(query.shares)));
    let tables = Tables::new(simd, &blend);
    let mut columns = Vec::new();
    for (vector, &share) in query.vector.as_chunks().0.iter().zip(query.shares) {
        columns.push((Widened::new(simd, vector), weight(share)));
    }
    let (length, size) = (LENGTH as f32 * (columns.len() as f32).sqrt(), block_bytes(blend.len()));
    let bar_at = |floor: f32| tables.bar(floor.max(-2.0) / unit, length, DOUBT);
    let (mut bar, mut waiting) = (bar_at(ranking.floor()), Vec::with_capacity(IN_FLIGHT + BLOCK));
    let mut ahead = lists.iter().flat_map(|(list, _)| list.blocks.chunks(size));
    ahead.by_ref().take(BLOCKS_AHEAD).for_each(prefetch);
    for (list, centroid) in lists {
        for (first, block) in (0..).step_by(BLOCK).zip(list.blocks.chunks_exact(size)) {
            prefetch(ahead.next().unwrap_or_default());
            let mut cleared = tables.sift(simd, block, *centroid, bar);
            while cleared != 0 {
                let entry = first + cleared.trailing_zeros();
                cleared &= cleared - 1;
                if let Some(row) = list.rows.get(entry as usize) {
                    prefetch(list.vectors.row(entry));
                    prefetch(std::slice::from_ref(row));
                    waiting.push((row, list.vectors.row(entry)));
                }
            }
            if waiting.len() >= IN_FLIGHT {
                compare(simd, &columns, &mut waiting, ranking);
                bar = bar_at(ranking.floor());
            }
        }
    }
    compare(simd, &columns, &mut waiting, ranking);
}

/// The sums are taken as the exact scan takes them, so a row's similarity is the same in both.
#[inline(always)]
fn compare<S: Simd>(
    simd: S,
    columns: &[(Widened<S>, f32)],
    waiting: &mut Vec<(&u32, &[i8])>,
    ranking: &mut impl Ranking,
) {
    for (row, vector) in waiting.drain(..) {
        let mut similarity = 0.0;
        for ((query, weight), vector) in columns.iter().zip(vector.as_chunks().0) {
            similarity += weight * query.dot(simd, vector) as f32;
        }
        if similarity >= ranking.floor() {
            ranking.offer(*row, similarity);
        }
    }
}

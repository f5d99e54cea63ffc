//! The exact scan: every live row is compared.

use rayon::prelude::*;

use super::Space;
use crate::vector::{Table, Vector};

/// Rows scored at a time, so that their scores stay in the first-level cache.
const BLOCK: usize = 1024;
/// Rows that are worth a thread of their own.
const ROWS_A_THREAD: usize = 32 * BLOCK;

/// A row and how near it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    /// The row.
    pub row: u32,
    /// At most 1. A cosine may be negative.
    pub similarity: f32,
}

/// Keeps the best `k` of the rows offered to it. Ties go to the lower key.
pub struct Best<'a> {
    table: &'a Table,
    k: usize,
    kept: Vec<Neighbour>,
    floor: f32,
}

impl<'a> Best<'a> {
    /// Starts with nothing.
    pub fn new(table: &'a Table, k: usize) -> Self {
        Self { table, k, kept: Vec::new(), floor: f32::NEG_INFINITY }
    }

    /// The similarity below which no row can be among the best any more.
    #[inline]
    pub fn floor(&self) -> f32 {
        self.floor
    }

    /// Offers a row.
    #[inline]
    pub fn offer(&mut self, row: u32, similarity: f32) {
        if similarity >= self.floor {
            self.kept.push(Neighbour { row, similarity });
            if self.kept.len() > self.k.saturating_add(self.k / 2) {
                self.trim();
            }
        }
    }

    /// Offers many rows.
    pub fn offer_all(&mut self, rows: &[u32], similarities: &[f32]) {
        for (rows, similarities) in rows.chunks(32).zip(similarities.chunks(32)) {
            // With no early exit this is a few vector instructions, and it seldom holds.
            if similarities.iter().fold(false, |any, &one| any | (one >= self.floor)) {
                rows.iter().zip(similarities).for_each(|(&row, &one)| self.offer(row, one));
            }
        }
    }

    /// The best, nearest first.
    pub fn finish(mut self) -> Vec<Neighbour> {
        self.trim();
        self.kept.sort_unstable_by(|a, b| nearer(self.table, a, b));
        self.kept
    }

    fn trim(&mut self) {
        if self.kept.len() > self.k {
            let (_, next, _) =
                self.kept.select_nth_unstable_by(self.k, |a, b| nearer(self.table, a, b));
            self.floor = next.similarity;
            self.kept.truncate(self.k);
        }
    }
}

fn nearer(table: &Table, a: &Neighbour, b: &Neighbour) -> std::cmp::Ordering {
    let tie = |neighbour: &Neighbour| (table.key(neighbour.row), neighbour.row);
    b.similarity.total_cmp(&a.similarity).then_with(|| tie(a).cmp(&tie(b)))
}

impl Space {
    /// The `k` rows nearest to a description, nearest first, by comparing it with every row.
    pub fn nearest_exactly(&self, description: &[Vector], k: usize) -> Vec<Neighbour> {
        let scorer = self.scorer(description);
        self.best_by(k, |rows, similarities| scorer.similarities(rows, similarities))
    }

    /// The `k` live rows to which `score` gives the highest values, asked for a block at a time.
    pub fn best_by(&self, k: usize, score: impl Fn(&[u32], &mut [f32]) + Sync) -> Vec<Neighbour> {
        let scan = |(part, words): (usize, &[u64])| {
            let mut best = Best::new(&self.table, k);
            let (mut rows, mut scores) = (Vec::with_capacity(BLOCK), [0.0; BLOCK]);
            for (block, words) in words.chunks(BLOCK / 64).enumerate() {
                list_rows(part * ROWS_A_THREAD + block * BLOCK, words, &mut rows);
                score(&rows, &mut scores[..rows.len()]);
                best.offer_all(&rows, &scores[..rows.len()]);
            }
            best
        };
        let words = self.table.live.words();
        if words.len() <= ROWS_A_THREAD / 64 || rayon::current_num_threads() == 1 {
            return scan((0, words)).finish();
        }
        let parts = words.par_chunks(ROWS_A_THREAD / 64).enumerate().map(scan);
        let merged = parts.reduce_with(|mut best, other| {
            other.kept.iter().for_each(|next| best.offer(next.row, next.similarity));
            best
        });
        merged.map_or_else(Vec::new, Best::finish)
    }
}

/// The rows whose bits are set, where the first bit stands for row `first`.
fn list_rows(first: usize, words: &[u64], rows: &mut Vec<u32>) {
    rows.clear();
    for (start, &word) in (first as u32..).step_by(64).zip(words) {
        if word == u64::MAX {
            rows.extend(start..start + 64);
        } else if word != 0 {
            rows.extend((0..64).filter(|bit| word >> bit & 1 == 1).map(|bit| start + bit));
        }
    }
}

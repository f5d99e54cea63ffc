//! The kernel that multiplies a few hundred rows with many queries.
//!
//! The rows are turned on their side, so that each lane of a register sums one row's products and
//! no sum across lanes is needed.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{i16x32, i32x16, prelude::*};
use fearless_simd_macros::simd;

use super::Match;
use super::matrix::Matrix;

/// The rows to load at a time. With 128 values each they take a quarter of a second-level cache.
pub const PANEL_ROWS: usize = 512;
/// The rows in a block.
const LANES: usize = 16;
/// The queries that share each load of the rows.
const TILE: usize = 4;

/// Two neighbouring values, widened, as the halves of one word.
type Pair = i32;

/// The same pair of values from each row of a block.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Step([Pair; LANES]);

/// Some rows of a matrix, laid out for the kernel.
#[derive(Default)]
pub struct Panel {
    rows: Vec<u32>,
    steps: Vec<Step>,
    queries: Vec<i16>,
    dots: Vec<[Step; TILE]>,
}

impl Panel {
    /// Takes these rows in place of those it held. In matches they are numbered from `first`.
    #[simd]
    pub fn load<S: Simd>(&mut self, _simd: S, matrix: Matrix, rows: &[u32], first: u32) {
        let pairs = matrix.dimensions / 2;
        self.rows.clear();
        self.rows.extend(rows.iter().map(|row| first + row));
        self.steps.resize(rows.len().div_ceil(LANES) * pairs, Step::zeroed());
        self.dots.resize(rows.len().div_ceil(LANES), Zeroable::zeroed());
        self.queries.resize(LANES * matrix.dimensions, 0);
        for (rows, steps) in rows.chunks(LANES).zip(self.steps.chunks_exact_mut(pairs)) {
            widen(matrix, rows, &mut self.queries);
            let wide = bytemuck::cast_slice::<i16, [i16; 2]>(&self.queries);
            for (lane, row) in wide.chunks_exact(pairs).take(LANES).enumerate() {
                for (step, &pair) in steps.iter_mut().zip(row) {
                    step.0[lane] = bytemuck::cast(pair);
                }
            }
        }
    }

    /// Offers every row to each of `which` queries. `best` has `k` places for every query.
    #[simd]
    pub fn offer<S: Simd>(
        &mut self,
        simd: S,
        queries: Matrix,
        which: &[u32],
        k: usize,
        best: &mut [Match],
    ) {
        for which in which.chunks(LANES) {
            // Reading many queries and their floors in one go lets their cache misses overlap.
            let mut floors = [0; LANES];
            for (floor, &query) in floors.iter_mut().zip(which) {
                *floor = best[query as usize * k + k - 1].dot;
            }
            widen(queries, which, &mut self.queries);
            for (tile, which) in which.chunks(TILE).enumerate() {
                self.multiply(simd, queries.dimensions, tile);
                for (at, &query) in which.iter().enumerate() {
                    let best = &mut best[query as usize * k..][..k];
                    self.select(simd, at, floors[tile * TILE + at], best);
                }
            }
        }
    }

    /// Fills `dots` for one tile of the widened queries.
    #[inline(always)]
    fn multiply<S: Simd>(&mut self, simd: S, dimensions: usize, tile: usize) {
        let pairs = dimensions / 2;
        let wide = bytemuck::cast_slice::<i16, [i16; 2]>(&self.queries);
        let query = |at: usize| &wide[(tile * TILE + at) * pairs..][..pairs];
        let queries = [query(0), query(1), query(2), query(3)];
        for (steps, dots) in self.steps.chunks_exact(pairs).zip(&mut self.dots) {
            let mut sums = [i32x16::splat(simd, 0); TILE];
            for pair in 0..pairs {
                let rows: i16x32<S> = i32x16::load_array_ref(simd, &steps[pair].0).bitcast();
                for (sum, query) in sums.iter_mut().zip(queries) {
                    let values = i32x16::splat(simd, bytemuck::cast(query[pair]));
                    *sum += rows.pairwise_dot_product(values.bitcast::<i16x32<S>>());
                }
            }
            for (dots, sum) in dots.iter_mut().zip(sums) {
                dots.0 = sum.to_array();
            }
        }
        if let (Some(last), used @ 1..) = (self.dots.last_mut(), self.rows.len() % LANES) {
            let lanes = i32x16::load_array(simd, std::array::from_fn(|lane| lane as i32));
            let unused = lanes.simd_ge(used as i32);
            for dots in last {
                let sums = i32x16::load_array_ref(simd, &dots.0);
                dots.0 = unused.select(i32x16::splat(simd, i32::MIN), sums).to_array();
            }
        }
    }

    /// Enters the products of the tile's query `at` that reach `floor` into `best`.
    #[inline(always)]
    fn select<S: Simd>(&self, simd: S, at: usize, mut floor: i32, best: &mut [Match]) {
        let mut peaks = i32x16::splat(simd, i32::MIN);
        for dots in &self.dots {
            peaks = peaks.max(i32x16::load_array_ref(simd, &dots[at].0));
        }
        let above = peaks.simd_ge(floor).to_bitmask().count_ones() as usize;
        if above == 0 {
            return;
        }
        if above > best.len() {
            floor = kth_largest(simd, peaks, best.len());
        }
        let floor = floor.max(i32::MIN + 1);
        // Four blocks make one word of flags, so that few branches are taken by surprise.
        for (blocks, rows) in self.dots.chunks(4).zip(self.rows.chunks(4 * LANES)) {
            let mut flags = 0;
            for (block, dots) in blocks.iter().enumerate() {
                let reached = i32x16::load_array_ref(simd, &dots[at].0).simd_ge(floor);
                flags |= reached.to_bitmask() << (block * LANES);
            }
            while flags != 0 {
                let place = flags.trailing_zeros() as usize;
                let dot = blocks[place / LANES][at].0[place % LANES];
                Match { row: rows[place], dot }.enter(best);
                flags &= flags - 1;
            }
        }
    }
}

#[inline(always)]
fn widen(matrix: Matrix, rows: &[u32], wide: &mut [i16]) {
    for (&row, wide) in rows.iter().zip(wide.chunks_exact_mut(matrix.dimensions)) {
        for (wide, &value) in wide.iter_mut().zip(matrix.row(row)) {
            *wide = value.into();
        }
    }
}

/// The largest value that at least `k` lanes reach.
#[inline(always)]
fn kth_largest<S: Simd>(simd: S, values: i32x16<S>, k: usize) -> i32 {
    let mut reached_by = i32x16::splat(simd, 0);
    for value in values.to_array() {
        reached_by -= values.simd_le(value).to_vector();
    }
    reached_by.simd_ge(k as i32).select(values, i32x16::splat(simd, i32::MIN)).reduce_max()
}

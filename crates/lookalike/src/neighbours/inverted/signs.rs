//! A vector in 20 bytes: enough to tell that most rows of a list are too far from a query.
//!
//! A vector `x` near a centroid `c` is taken for `a c + b s`, where `s` holds the signs of the part
//! of `x` that is square to `c`. `a` and `b` make the dot products with `c` and with `x` exact, so
//! the nearer a query is to `x`, the smaller the error. A query's product with four signs at a time
//! is looked up in a table of 16 bytes, for 32 rows in one instruction.

use fearless_simd::{f32x8, f32x16, i32x8, prelude::*, u8x32, u16x16, u32x8};

/// The rows in a block.
pub const BLOCK: usize = 32;
/// The largest entry of a table. Eight of them add up within a byte.
const TOP: f32 = 31.0;
/// The error of `b s`, for each value and in units of `b`, when the values are normal: √(1 - 2/π).
const ERROR: f32 = 0.603;
/// What the rounding of the tables adds to the error, as a share of the query's squared length.
const TABLE_ROUNDING: f32 = 0.05;
/// What the rounding of `a` may take from an estimate, as a share of it.
const FACTOR_ROUNDING: f32 = 1.0 / 256.0;

/// The length of a block: for every eight values a byte of each row, then each row's `a` and `b`.
pub fn block_bytes(dimensions: usize) -> usize {
    BLOCK * (dimensions / 8 + 4)
}

/// Writes one row of a block.
#[inline(always)]
pub fn encode<S: Simd>(simd: S, vector: &[i8], centroid: &[f32], row: usize, block: &mut [u8]) {
    // All of these sums are of whole numbers that a float holds, so they are exact in any order.
    let zero = f32x16::splat(simd, 0.0);
    let (vector, centroid) = (vector.as_chunks().0, centroid.as_chunks().0);
    let [mut xx, mut xc, mut cc, mut sx, mut sc] = [zero; 5];
    for (x, c) in vector.iter().zip(centroid) {
        let (x, c) = (floats(simd, x), f32x16::load_array_ref(simd, c));
        (xx, xc, cc) = (xx + x * x, xc + x * c, cc + c * c);
    }
    let (xc, cc) = (f64::from(xc.reduce_sum()), f64::from(cc.reduce_sum()).max(1.0));
    let along = xc / cc;

    // The kernel parts the bytes of a register four ways; this puts the rows back in order.
    let place = row % 8 * 4 + row / 8;
    let (bits, factors) = block.split_at_mut(block.len() - 4 * BLOCK);
    for ((x, c), bits) in vector.iter().zip(centroid).zip(bits.chunks_exact_mut(2 * BLOCK)) {
        let (x, c) = (floats(simd, x), f32x16::load_array_ref(simd, c));
        let positive = x.simd_gt(c * along as f32);
        (sx, sc) = (sx + positive.select(x, -x), sc + positive.select(c, -c));
        [bits[place], bits[BLOCK + place]] = (positive.to_bitmask() as u16).to_le_bytes();
    }
    let [xx, sx, sc] = [xx.reduce_sum(), sx.reduce_sum(), sc.reduce_sum()].map(f64::from);
    let b = (xx - along * xc).max(0.0) / (sx - along * sc).max(1e-3);
    let a = (xc - b * sc) / cc;
    let high_half = |factor: f64| ((factor as f32).to_bits() + 0x8000) >> 16;
    factors[4 * row..][..4].copy_from_slice(&(high_half(a) << 16 | high_half(b)).to_le_bytes());
}

#[inline(always)]
fn floats<S: Simd>(simd: S, values: &[i8; 16]) -> f32x16<S> {
    let mut floats = [0.0; 16];
    floats.iter_mut().zip(values).for_each(|(float, &value)| *float = value.into());
    f32x16::load_array(simd, floats)
}

/// A query's products with every pattern of signs.
pub struct Tables<S: Simd> {
    /// For every eight values, the tables of the low and the high four.
    tables: Vec<[u8x32<S>; 2]>,
    /// A product is `step` times the sum of its entries, plus `offset`.
    step: f32,
    offset: f32,
    length: f32,
}

/// What a row's estimate must reach, with the benefit of the doubt that it gets.
#[derive(Clone, Copy)]
pub struct Bar {
    height: f32,
    offset: f32,
}

impl<S: Simd> Tables<S> {
    #[inline(always)]
    pub fn new(simd: S, query: &[i8]) -> Self {
        let size = |values: &[i8]| values.iter().map(|&v| i32::from(v).abs()).sum::<i32>() as f32;
        let fours = query.as_chunks::<4>().0;
        let step = 2.0 * fours.iter().map(|four| size(four)).fold(1.0, f32::max) / TOP;
        let mut tables = vec![[u8x32::splat(simd, 0); 2]; query.len() / 8];
        for (table, four) in tables.as_flattened_mut().iter_mut().zip(fours) {
            let mut entries = [0; 16];
            let scale = (65536.0 / step) as i32;
            for (signs, entry) in entries.iter_mut().enumerate() {
                let mut above_least = 0;
                for (bit, &value) in four.iter().enumerate() {
                    let value = i32::from(value);
                    above_least += value.abs() + if signs >> bit & 1 == 1 { value } else { -value };
                }
                *entry = ((above_least * scale + 0x8000) >> 16) as u8;
            }
            *table = u8x32::from_slice(simd, [entries; 2].as_flattened());
        }
        let length = (query.iter().map(|&v| i32::from(v).pow(2)).sum::<i32>() as f32).sqrt();
        Self { tables, step, offset: -size(query), length }
    }

    /// The bar that a row of this `length` clears if its product with the query is `product`,
    /// unless its estimate is more than `doubt` standard errors too low.
    #[inline(always)]
    pub fn bar(&self, product: f32, length: f32, doubt: f32) -> Bar {
        let cosine = (product / (self.length * length).max(1.0)).clamp(0.0, 1.0);
        let across = self.length * (1.0 - cosine * cosine + TABLE_ROUNDING).sqrt();
        Bar {
            height: product - product.abs() * FACTOR_ROUNDING,
            offset: self.offset + doubt * ERROR * across,
        }
    }

    /// A bit for each row of a block that clears the bar. `centroid` is the query's product with
    /// the centroid of the block's list.
    #[inline(always)]
    pub fn sift(&self, simd: S, block: &[u8], centroid: f32, bar: Bar) -> u32 {
        let (bits, factors) = block.split_at(block.len() - 4 * BLOCK);
        let (mut even, mut odd) = (u16x16::splat(simd, 0), u16x16::splat(simd, 0));
        let fours = bits.as_chunks::<BLOCK>().0.as_chunks::<4>().0;
        for (bits, tables) in fours.iter().zip(self.tables.as_chunks::<4>().0) {
            let mut sums = u8x32::splat(simd, 0);
            for (bits, [low, high]) in bits.iter().zip(tables) {
                let bits = u8x32::load_array_ref(simd, bits);
                sums += low.swizzle_dyn_within_blocks(bits & 15);
                sums += high.swizzle_dyn_within_blocks(bits >> 4);
            }
            let pairs: u16x16<S> = sums.bitcast();
            (even, odd) = (even + (pairs & 0xff), odd + (pairs >> 8));
        }
        let (even, odd): (i32x8<S>, i32x8<S>) = (even.bitcast(), odd.bitcast());
        let quarters = [even & 0xffff, odd & 0xffff, even >> 16, odd >> 16];
        let mut cleared = 0;
        for (quarter, factors) in factors.as_chunks::<32>().0[..4].iter().enumerate() {
            let factors: u32x8<S> = u8x32::load_array_ref(simd, factors).bitcast();
            let a: f32x8<S> = (factors & 0xffff_0000).bitcast();
            let b: f32x8<S> = (factors << 16).bitcast();
            let signs = quarters[quarter].to_float::<f32x8<S>>() * self.step + bar.offset;
            let estimates = a * centroid + b * signs;
            cleared |= (estimates.simd_ge(bar.height).to_bitmask() as u32) << (8 * quarter);
        }
        cleared
    }
}

//! The kernel that sums a distance's terms over two runs of floats.

use fearless_simd::{f32x8, prelude::*};
use fearless_simd_macros::simd;

use super::Distance;

/// Keeps 0 against 0 from dividing by 0.
const EPSILON: f32 = 1e-10;

/// The sum of the distance's terms, before any weight or root; for Chebyshev, their maximum; for
/// the cosine, the dot product. `p` is Minkowski's power.
#[simd]
pub(super) fn sum<S: Simd>(simd: S, distance: Distance, p: f32, a: &[f32], b: &[f32]) -> f32 {
    macro_rules! fold {
        (|$x:ident, $y:ident| $term:expr) => {
            fold!(|total, $x, $y| total + $term).reduce_sum()
        };
        (|$total:ident, $x:ident, $y:ident| $next:expr) => {{
            let mut $total = f32x8::splat(simd, 0.0);
            let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
            for (a, b) in a.iter().zip(b) {
                let ($x, $y) = (f32x8::from_slice(simd, a), f32x8::from_slice(simd, b));
                $total = $next;
            }
            if !a_rest.is_empty() {
                let ($x, $y) = (padded(simd, a_rest), padded(simd, b_rest));
                $total = $next;
            }
            $total
        }};
    }
    match distance {
        Distance::Cosine => fold!(|a, b| a * b),
        Distance::L1 => fold!(|a, b| (a - b).abs()),
        Distance::L2 | Distance::Fu => fold!(|a, b| square(a - b)),
        Distance::Chi2 => fold!(|a, b| square((a - b) / (a.abs() + b.abs() + EPSILON))),
        Distance::Canberra => fold!(|a, b| (a - b).abs() / (a.abs() + b.abs() + EPSILON)),
        Distance::Relative => fold!(|a, b| (a - b).abs() / (a.abs() + b.abs() + 1.0)),
        Distance::Sad => fold!(|a, b| (a.abs() - b.abs()).abs()),
        Distance::Ssad => fold!(|a, b| square(a.abs() - b.abs())),
        Distance::Chebyshev => fold!(|total, a, b| total.max((a - b).abs())).reduce_max(),
        Distance::Minkowski if p.fract() == 0.0 => fold!(|a, b| power((a - b).abs(), p as u32)),
        Distance::Minkowski => a.iter().zip(b).map(|(a, b)| (a - b).abs().powf(p)).sum(),
    }
}

/// Fewer than eight values, then zeros. Every term of 0 against 0 is 0.
#[inline(always)]
fn padded<S: Simd>(simd: S, values: &[f32]) -> f32x8<S> {
    let mut lanes = [0.0; 8];
    for (at, lane) in lanes.iter_mut().enumerate() {
        *lane = values.get(at).copied().unwrap_or(0.0);
    }
    f32x8::from_slice(simd, &lanes)
}

#[inline(always)]
fn square<S: Simd>(value: f32x8<S>) -> f32x8<S> {
    value * value
}

#[inline(always)]
fn power<S: Simd>(base: f32x8<S>, exponent: u32) -> f32x8<S> {
    let mut product = base;
    for _ in 1..exponent {
        product *= base;
    }
    product
}

//! The colour autocorrelogram, Legendre chromaticity moments and local halftoning patterns of
//! blocks coded by direct binary search. The formulas are our readings: see docs/methods/dbsbtc.md.

use lookalike_btc::{Codec, Codewords, Color, Stream};
use lookalike_picture::Source;

use super::counts::share;
use super::floats;
use super::rings::{Bins, Test, ring_histogram};
use crate::distance::Distance;
use crate::method::codebook::{ColorTables, Plan};
use crate::method::{Entry, Extractor, Recipe, Trainer};
use crate::vector::{Layout, Vector};
use crate::{Progress, Result};

const MAX_ORDER: usize = 12;

/// Cells of the chromaticity diagram to one unit of u or v.
const DIAGRAM_SCALE: f64 = 50.0;

pub(crate) const DBSBTC: Entry = Entry {
    name: "dbsbtc",
    summary: "direct-binary-search BTC: autocorrelogram, chromaticity moments, halftoning patterns",
    version: 1,
    distance: Distance::Canberra,
    weights: &[1.0, 0.3, 2.0],
    root_per_part: false,
    recipe: |keys| {
        let bins = [("uniform", Bins::Uniform), ("riu", Bins::RotationInvariant)];
        Ok(Box::new(Dbsbtc {
            plan: Plan::from_keys(keys, Codec::Dbsbtc, ColorTables::Low, 0)?,
            order: keys.number("order", 6, 1..=MAX_ORDER)?,
            diagram: keys.choice("lcmf", false, &[("distribution", false), ("diagram", true)])?,
            bins: keys.choice("lhp", Bins::Uniform, &bins)?,
            test: if keys.flag("xor", false)? { Test::Differs } else { Test::Set },
        }))
    },
};

#[derive(Clone, Copy)]
struct Dbsbtc {
    plan: Plan,
    order: usize,
    /// Whether each chromaticity that occurs counts once, however many blocks have it.
    diagram: bool,
    bins: Bins,
    test: Test,
}

impl Recipe for Dbsbtc {
    fn layout(&self) -> Layout {
        Layout(vec![
            floats("CAF", self.plan.colors),
            floats("LCMF", degrees(self.order).count()),
            floats("LHPF", self.bins.count()),
        ])
    }

    fn trainer(&self) -> Option<&dyn Trainer> {
        Some(&self.plan)
    }

    fn extractor(&self, model: &[u8], _: &dyn Progress) -> Result<Box<dyn Extractor>> {
        let colors = Codewords::new(self.plan.parse(model)?.colors.as_chunks().0);
        Ok(Box::new(Indexer { keys: *self, colors }))
    }
}

struct Indexer {
    keys: Dbsbtc,
    colors: Codewords<3>,
}

impl Extractor for Indexer {
    fn extract(&self, source: &Source) -> Result<Vector> {
        let Dbsbtc { plan, order, diagram, bins, test } = self.keys;
        let stream = plan.stream(source)?;
        let (header, [low, high]) = (stream.header(), stream.colors());
        let points = high.iter().map(|&color| chromaticity(plan.format.space.to_rgb(color)));
        let moments = if diagram {
            legendre_moments(occupied_cells(points), order, (2.0 * DIAGRAM_SCALE).powi(2))
        } else {
            legendre_moments(points, order, high.len() as f64)
        };
        let (level, width) = (lookalike_simd::level(), header.width as usize);
        Ok(Vector::default()
            .floats(&autocorrelogram(&self.colors.nearest(&low), header.columns(), plan.colors))
            .floats(&moments)
            .floats(&ring_histogram(level, &bits_as_bytes(&stream), width, test, bins)))
    }
}

/// For each colour, the share of the pairs of blocks, across and down, in which both have it.
pub(super) fn autocorrelogram(indices: &[u16], columns: usize, colors: usize) -> Vec<f32> {
    let across = indices.chunks(columns).flat_map(|row| row.iter().zip(&row[1..]));
    let (mut counts, mut pairs) = (vec![0; colors], 0);
    across.chain(indices.iter().zip(&indices[columns..])).for_each(|(&first, &second)| {
        counts[usize::from(first)] += u64::from(first == second);
        pairs += 1;
    });
    counts.into_iter().map(|count| share(count, pairs)).collect()
}

/// u = r - g and v = (r + g) / 2 - b, where r + g + b = 1. Black counts as grey.
pub(super) fn chromaticity(rgb: Color) -> [f64; 2] {
    let [red, green, blue] = rgb.map(f64::from);
    let sum = (red + green + blue).max(1.0);
    [(red - green) / sum, ((red + green) / 2.0 - blue) / sum]
}

fn occupied_cells(points: impl Iterator<Item = [f64; 2]>) -> impl Iterator<Item = [f64; 2]> {
    let side = 2 * DIAGRAM_SCALE as usize + 1;
    let mut occupied = vec![false; side * side];
    for point in points {
        let [u, v] = point.map(|value| ((value + 1.0) * DIAGRAM_SCALE + 0.5) as usize);
        occupied[u * side + v] = true;
    }
    let cells = (0..side * side).filter(move |&cell| occupied[cell]);
    cells.map(move |cell| [cell / side, cell % side].map(|at| at as f64 / DIAGRAM_SCALE - 1.0))
}

/// The degrees m and n of each moment: 1 ≤ m + n ≤ `order`, by m and then by n.
fn degrees(order: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..=order).flat_map(move |m| (0..=order - m).map(move |n| (m, n))).skip(1)
}

/// (2m + 1)(2n + 1) / 4 times the sum of Pm(u) Pn(v), over `total`.
pub(super) fn legendre_moments(
    points: impl Iterator<Item = [f64; 2]>,
    order: usize,
    total: f64,
) -> Vec<f32> {
    // Bonnet's recursion: (n + 1) P(n+1) = (2n + 1) x Pn - n P(n-1).
    let ratios: [f64; MAX_ORDER] = std::array::from_fn(|n| n as f64 / (n + 1) as f64);
    let mut sums = [[0.0; MAX_ORDER + 1]; MAX_ORDER + 1];
    let (mut of_u, mut of_v) = ([1.0; MAX_ORDER + 1], [1.0; MAX_ORDER + 1]);
    for [u, v] in points {
        for (values, x) in [(&mut of_u, u), (&mut of_v, v)] {
            values[1] = x;
            for n in 1..order {
                values[n + 1] = x * values[n] + ratios[n] * (x * values[n] - values[n - 1]);
            }
        }
        for (sums, of_u) in sums.iter_mut().zip(&of_u[..=order]) {
            sums.iter_mut().zip(of_v).for_each(|(sum, of_v)| *sum += of_u * of_v);
        }
    }
    let moment =
        |(m, n): (usize, usize)| ((2 * m + 1) * (2 * n + 1)) as f64 / 4.0 * sums[m][n] / total;
    degrees(order).map(|degrees| moment(degrees) as f32).collect()
}

/// The bitmap within the picture's own size, a byte a pixel.
fn bits_as_bytes(stream: &Stream) -> Vec<u8> {
    let (width, height) = (stream.header().width as usize, stream.header().height as usize);
    let spread: [[u8; 8]; 256] =
        std::array::from_fn(|byte| std::array::from_fn(|bit| (byte >> bit & 1) as u8));
    let mut plane = Vec::with_capacity(width * height + 16);
    for y in 0..height {
        stream.bitmap().row(y).iter().for_each(|&byte| plane.extend(spread[usize::from(byte)]));
        plane.truncate((y + 1) * width);
    }
    plane
}

//! The colour auto-correlogram (Huang et al.), over `btc`'s global colour table.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use lookalike_btc::{Codec, Codewords, Space};
use lookalike_picture::Source;

use super::counts::share;
use super::floats;
use crate::distance::Distance;
use crate::method::codebook::{ColorTables, Plan};
use crate::method::{Entry, Extractor, Recipe, Trainer};
use crate::vector::{Layout, Vector};
use crate::{Progress, Result};

const DISTANCES: [usize; 4] = [1, 3, 5, 7];

pub(crate) const CORRELOGRAM: Entry = Entry {
    name: "correlogram",
    summary: "the colour auto-correlogram at distances 1, 3, 5 and 7",
    version: 1,
    distance: Distance::Relative,
    weights: &[1.0],
    root_per_part: false,
    recipe: |keys| {
        Ok(Box::new(Correlogram(Plan::from_keys(keys, Codec::Btc, ColorTables::Shared, 0)?)))
    },
};

struct Correlogram(Plan);

impl Recipe for Correlogram {
    fn layout(&self) -> Layout {
        Layout(vec![floats("correlogram", DISTANCES.len() * self.0.colors)])
    }

    fn trainer(&self) -> Option<&dyn Trainer> {
        Some(&self.0)
    }

    fn extractor(&self, model: &[u8], _: &dyn Progress) -> Result<Box<dyn Extractor>> {
        let colors = Codewords::new(self.0.parse(model)?.colors.as_chunks().0);
        Ok(Box::new(Indexer { plan: self.0, colors }))
    }
}

struct Indexer {
    plan: Plan,
    colors: Codewords<3>,
}

impl Extractor for Indexer {
    fn extract(&self, source: &Source) -> Result<Vector> {
        let picture = self.plan.side.picture(source)?;
        let mut indices = Vec::with_capacity(picture.pixels().len());
        for run in picture.pixels().chunks(4096) {
            let nearest = match self.plan.format.space {
                Space::Rgb => self.colors.nearest(run),
                space => {
                    self.colors.nearest(&Vec::from_iter(run.iter().map(|&rgb| space.convert(rgb))))
                }
            };
            indices.extend(nearest.into_iter().map(|index| index as u8));
        }
        let (level, width) = (lookalike_simd::level(), picture.width() as usize);
        Ok(Vector::default().floats(&correlogram(level, &indices, width, self.plan.colors)))
    }
}

/// For each distance k and colour: of the 8k places around the pixels of that colour, the share
/// that have it too.
pub(super) fn correlogram(level: Level, indices: &[u8], width: usize, colors: usize) -> Vec<f32> {
    // For each colour, its pixels and then its pairs at each distance.
    let mut counts = [[0; 1 + DISTANCES.len()]; 256];
    dispatch!(level, simd => count_pairs(simd, indices, width, &mut counts));
    let shares = DISTANCES.iter().zip(1..).flat_map(|(&distance, at)| {
        counts[..colors]
            .iter()
            .map(move |counts| share(2 * counts[at], 8 * distance as u64 * counts[0]))
    });
    shares.collect()
}

/// Counts each pair once, at its first pixel in raster order.
#[simd]
fn count_pairs<S: Simd>(_: S, indices: &[u8], width: usize, counts: &mut [[u64; 5]; 256]) {
    let mut matches = DISTANCES.map(|_| vec![0u8; width]);
    for (y, row) in indices.chunks(width).enumerate() {
        for (matches, distance) in matches.iter_mut().zip(DISTANCES) {
            matches.fill(0);
            for (down, other) in indices[y * width..].chunks(width).take(distance + 1).enumerate() {
                let nearest = if down == distance { 0 } else { distance };
                for across in nearest..width.min(distance + 1) {
                    add_matches(matches, row, &other[across..]);
                    if down > 0 && across > 0 {
                        add_matches(&mut matches[across..], &row[across..], other);
                    }
                }
            }
        }
        for (x, &index) in row.iter().enumerate() {
            let counts = &mut counts[usize::from(index)];
            counts[0] += 1;
            counts[1..]
                .iter_mut()
                .zip(&matches)
                .for_each(|(count, matches)| *count += u64::from(matches[x]));
        }
    }
}

#[inline(always)]
fn add_matches(matches: &mut [u8], row: &[u8], other: &[u8]) {
    for ((count, a), b) in matches.iter_mut().zip(row).zip(other) {
        *count += u8::from(a == b);
    }
}

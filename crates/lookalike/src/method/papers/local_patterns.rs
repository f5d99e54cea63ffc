//! Local binary patterns (Ojala et al.) and local ternary patterns (Tan and Triggs), on luma.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use lookalike_btc::{Color, Space};
use lookalike_picture::Source;

use super::rings::{Bins, Test, ring_histogram};
use super::{Side, floats};
use crate::distance::Distance;
use crate::method::{Entry, Extractor, Recipe};
use crate::vector::{Layout, Vector};
use crate::{Progress, Result};

pub(crate) const LBP: Entry = Entry {
    name: "lbp",
    summary: "local binary patterns, 59 uniform bins",
    version: 1,
    distance: Distance::Relative,
    weights: &[1.0],
    root_per_part: false,
    recipe: |keys| {
        let parts = vec![("LBP", Test::Above(0))];
        Ok(Box::new(LocalPatterns { parts, side: Side::from_keys(keys)? }))
    },
};

pub(crate) const LTP: Entry = Entry {
    name: "ltp",
    summary: "local ternary patterns, 2 x 59 uniform bins",
    weights: &[1.0; 2],
    recipe: |keys| {
        let threshold = keys.number("threshold", 5, 1..=255)?;
        let parts = vec![("upper", Test::Above(threshold)), ("lower", Test::Below(threshold))];
        Ok(Box::new(LocalPatterns { parts, side: Side::from_keys(keys)? }))
    },
    ..LBP
};

#[derive(Clone)]
struct LocalPatterns {
    parts: Vec<(&'static str, Test)>,
    side: Side,
}

impl Recipe for LocalPatterns {
    fn layout(&self) -> Layout {
        Layout(self.parts.iter().map(|(name, _)| floats(name, Bins::Uniform.count())).collect())
    }

    fn extractor(&self, _: &[u8], _: &dyn Progress) -> Result<Box<dyn Extractor>> {
        Ok(Box::new(self.clone()))
    }
}

impl Extractor for LocalPatterns {
    fn extract(&self, source: &Source) -> Result<Vector> {
        let (level, picture) = (lookalike_simd::level(), self.side.picture(source)?);
        let luma = dispatch!(level, simd => luma(simd, picture.pixels()));
        let width = picture.width() as usize;
        Ok(self.parts.iter().fold(Vector::default(), |vector, &(_, test)| {
            vector.floats(&ring_histogram(level, &luma, width, test, Bins::Uniform))
        }))
    }
}

#[simd]
fn luma<S: Simd>(_: S, pixels: &[Color]) -> Vec<u8> {
    let mut luma = vec![0; pixels.len()];
    for (luma, rgb) in luma.iter_mut().zip(pixels) {
        *luma = Space::YCbCr.convert([rgb[0], rgb[1], rgb[2]])[0];
    }
    luma
}

//! `look`, the default method: colour and texture at several scales, in 128 bytes.
//!
//! Each pixel of a small pyramid gets a few short codes. Their histograms are the features, and a
//! fitted projection turns those into the vector. See `docs/methods/look.md`.

mod codes;
mod histograms;
mod pyramid;

use lookalike_picture::{Planes, Source};

use super::projection::{DIMENSIONS, Projection};
use super::{Entry, Extractor, Recipe};
use crate::distance::Distance;
use crate::vector::{Kind, Layout, Part, Vector};
use crate::{Progress, Result};

pub(super) const LOOK: Entry = Entry {
    name: "look",
    summary: "colour and texture; the default",
    version: 3,
    distance: Distance::Cosine,
    weights: &[1.0],
    root_per_part: false,
    recipe: |_| Ok(Box::new(Look)),
};

/// The fitted projection, as `lookalike-fit` writes it.
static PROJECTION: Projection = Projection::new(include_bytes!("look.model"));

/// The vector of a small picture.
pub(crate) fn describe(planes: &Planes) -> [i8; DIMENSIONS] {
    PROJECTION.project(&features(planes))
}

/// What the projection starts from, and is fitted on.
pub fn features(planes: &Planes) -> Vec<f32> {
    histograms::features(lookalike_simd::level(), planes)
}

struct Look;

impl Recipe for Look {
    fn layout(&self) -> Layout {
        Layout(vec![Part { name: "look", kind: Kind::Bytes, len: DIMENSIONS }])
    }

    fn extractor(&self, _: &[u8], _: &dyn Progress) -> Result<Box<dyn Extractor>> {
        Ok(Box::new(Look))
    }
}

impl Extractor for Look {
    fn extract(&self, source: &Source) -> Result<Vector> {
        Ok(Vector::default().bytes(&describe(source.small()?)))
    }
}

#[cfg(test)]
mod tests;

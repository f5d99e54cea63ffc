//! `subject`: what the picture shows, as MobileNetV3-small sees it, in 128 bytes.
//!
//! See `docs/methods/subject.md`.

mod weights;

use lookalike_network::{Network, SIDE};
use lookalike_picture::{Planes, Source};

use super::projection::{DIMENSIONS, Projection};
use super::{Entry, Extractor, Recipe};
use crate::distance::Distance;
use crate::vector::{Kind, Layout, Part, Vector};
use crate::{Progress, Result};

pub use weights::{network, set_weights};

pub(super) const SUBJECT: Entry = Entry {
    name: "subject",
    summary: "what the picture shows, by a small neural network; downloads 10 MB once",
    version: 3,
    distance: Distance::Cosine,
    weights: &[1.0],
    root_per_part: false,
    recipe: |_| Ok(Box::new(Subject)),
};

/// The fitted projection, as `lookalike-fit` writes it.
const PROJECTION: Projection = Projection::new(include_bytes!("subject.model"));

/// The blocks whose means join the pooled output. They see the textures and colours that the last
/// layer, trained to name objects, has learned to ignore.
const MIDDLE_BLOCKS: [usize; 3] = [4, 5, 8];

/// The length of each of those, where the pooled output has length 1. More helps `subject` alone
/// on textures, but repeats what `look` says when the two are joined.
const MIDDLE_LENGTH: f32 = 0.3;

/// What the projection starts from, and is fitted on.
pub fn features(network: &Network, planes: &Planes) -> Vec<f32> {
    let picture = planes.to_picture_sized(SIDE as u32, SIDE as u32);
    let mut layers = network.features(picture.pixels().try_into().expect("the size asked for"));
    // The power 3/4 keeps a few strong channels from deciding alone.
    for mean in &mut layers.pooled {
        let root = mean.abs().sqrt();
        *mean = (root * root.sqrt()).copysign(*mean);
    }
    let middle = MIDDLE_BLOCKS.map(|block| (&layers.blocks[block], MIDDLE_LENGTH));
    let mut features = Vec::new();
    for (means, length) in middle.into_iter().chain([(&layers.pooled, 1.0)]) {
        let scale = length / means.iter().map(|mean| mean * mean).sum::<f32>().sqrt().max(1e-6);
        features.extend(means.iter().map(|mean| mean * scale));
    }
    features
}

struct Subject;

impl Recipe for Subject {
    fn layout(&self) -> Layout {
        Layout(vec![Part { name: "subject", kind: Kind::Bytes, len: DIMENSIONS }])
    }

    fn extractor(&self, _: &[u8], progress: &dyn Progress) -> Result<Box<dyn Extractor>> {
        Ok(Box::new(network(progress)?))
    }
}

impl Extractor for &'static Network {
    fn extract(&self, source: &Source) -> Result<Vector> {
        Ok(Vector::default().bytes(&PROJECTION.project(&features(self, source.small()?))))
    }
}

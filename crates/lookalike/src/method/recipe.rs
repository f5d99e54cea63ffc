//! What a method supplies: its parts, how to fit it, and how to extract it.

use std::any::Any;

use lookalike_picture::Source;

use super::Keys;
use crate::distance::Distance;
use crate::vector::{Layout, Vector};
use crate::{Progress, Result};

/// A method's row in the table.
pub struct Entry {
    /// Its name in a spec.
    pub name: &'static str,
    /// What it describes, in a line.
    pub summary: &'static str,
    /// Raised whenever the same picture would get another vector, so that the two never mix.
    pub version: u32,
    /// The default distance.
    pub distance: Distance,
    /// The default weight of each part.
    pub weights: &'static [f32],
    /// See [`Metric::root_per_part`](crate::distance::Metric::root_per_part).
    pub root_per_part: bool,
    /// Reads the keys that change the vectors. Distance and weights are read afterwards.
    pub(crate) recipe: fn(&mut Keys) -> Result<Box<dyn Recipe>>,
}

/// A method with its extraction keys settled.
pub(crate) trait Recipe: Send + Sync {
    /// The parts of its vectors.
    fn layout(&self) -> Layout;

    /// How to fit its model, if it needs one.
    fn trainer(&self) -> Option<&dyn Trainer> {
        None
    }

    /// Loads what extraction needs. `model` is what the trainer gave, or empty without a trainer;
    /// it may come from a file, so it must be checked.
    fn extractor(&self, model: &[u8], progress: &dyn Progress) -> Result<Box<dyn Extractor>>;
}

/// What a trainer keeps of one picture. Only that trainer knows the type.
pub(crate) type Sample = Box<dyn Any + Send + Sync>;

/// Fits a model on at most [`SAMPLE_BOUND`](super::SAMPLE_BOUND) pictures.
pub(crate) trait Trainer: Sync {
    /// A bounded sample of one of `pictures` pictures, the same on every run.
    fn sample(&self, source: &Source, pictures: usize) -> Result<Sample>;

    /// The model, from at least one sample.
    fn fit(&self, samples: Vec<Sample>) -> Vec<u8>;

    /// The model's codebooks, if it has any.
    fn codebooks(&self, _model: &[u8]) -> Option<super::codebook::Codebooks> {
        None
    }
}

/// Turns pictures into vectors.
pub(crate) trait Extractor: Send + Sync {
    /// The picture's vector, in the recipe's layout.
    fn extract(&self, source: &Source) -> Result<Vector>;
}

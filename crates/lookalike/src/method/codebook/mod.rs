//! Codebooks of colours and of bit patterns: how they are fitted, stored and searched.

mod learn;
mod patterns;
mod plan;

use lookalike_btc::Color;

use super::Descriptor;
use learn::Learner;
pub(super) use patterns::PatternCodebook;
pub(super) use plan::{ColorTables, Plan};

/// A descriptor's codebooks, for drawing. Each is in the order of its histogram's bins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Codebooks {
    /// The colour codebooks.
    pub colors: Vec<ColorCodebook>,
    /// The side of a bit pattern.
    pub block: usize,
    /// Each bit pattern in raster order, true for a block's high colour. Some methods have none.
    pub patterns: Vec<Vec<bool>>,
}

/// One codebook of colours, for drawing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColorCodebook {
    /// What it quantizes, such as `min quantizer`.
    pub name: &'static str,
    /// Each codeword in sRGB: one colour, or a low and a high one.
    pub codewords: Vec<Vec<Color>>,
}

impl Descriptor {
    /// Its codebooks, if it has any and they are fitted.
    pub fn codebooks(&self) -> Option<Codebooks> {
        self.recipe.trainer()?.codebooks(self.model()?)
    }
}

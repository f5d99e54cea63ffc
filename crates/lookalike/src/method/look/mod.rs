//! `look`, the default method: colour and texture at several scales, in 128 bytes.
//!
//! Each pixel of a small pyramid gets a few short codes. Their histograms are the features, and a
//! fitted projection turns those into the vector. See `docs/methods/look.md`.

mod codes;
mod histograms;
mod pyramid;

use lookalike_picture::Planes;

use super::projection::{DIMENSIONS, Projection};

/// The fitted projection's file, as `lookalike-fit` writes it.
pub static MODEL: &[u8] = include_bytes!("look.model");

/// The vector of a small picture.
pub fn describe(planes: &Planes) -> [i8; DIMENSIONS] {
    Projection::new(MODEL).project(&features(planes))
}

/// What the projection starts from, and is fitted on.
pub fn features(planes: &Planes) -> Vec<f32> {
    histograms::features(lookalike_simd::level(), planes)
}

#[cfg(test)]
mod tests;

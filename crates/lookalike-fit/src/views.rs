//! Crops of one picture as a class of their own, so that a projection learns to ignore framing.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use lookalike_picture::{Picture, Planes, Region, Source};
use nalgebra::{DMatrix, DVector};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

/// Each picture whole, and five crops.
const VIEWS: usize = 6;

/// The features of every view, as columns, and the number of the picture that each came from.
pub fn samples(
    paths: &[PathBuf],
    features: impl Fn(&Planes) -> Vec<f32> + Sync,
) -> Result<(DMatrix<f32>, Vec<usize>)> {
    let pictures = paths.par_iter().enumerate().map(|(number, path)| {
        let picture = Source::from_bytes(fs::read(path)?)?.picture()?;
        let mut random = ChaCha8Rng::seed_from_u64(number as u64);
        let mut views = vec![Picture::clone(&picture)];
        while views.len() < VIEWS {
            views.push(crop(&picture, &mut random)?);
        }
        let sample = |view| Ok(DVector::from_vec(features(Source::from_picture(view).small()?)));
        views.into_iter().map(sample).collect()
    });
    let columns = pictures.collect::<Result<Vec<Vec<_>>>>()?.concat();
    Ok((DMatrix::from_columns(&columns), (0..columns.len()).map(|at| at / VIEWS).collect()))
}

/// A part with 40 to 90% of the sides, in a slightly other shape, mirrored half the time.
pub fn crop(picture: &Picture, random: &mut impl Rng) -> Result<Picture> {
    let (share, stretch) = (random.random_range(0.4..0.9), random.random_range(0.8..1.25));
    let mut span = |side: u32, share: f32| {
        let length = ((side as f32 * share) as u32).clamp(1, side);
        (random.random_range(0..=side - length), length)
    };
    let (x, width) = span(picture.width(), share * stretch);
    let (y, height) = span(picture.height(), share / stretch);
    let mut rgb = picture.crop(Region { x, y, width, height })?.into_rgb();
    if random.random() {
        rgb.as_chunks_mut::<3>().0.chunks_mut(width as usize).for_each(<[_]>::reverse);
    }
    Ok(Picture::new(width, height, rgb)?)
}

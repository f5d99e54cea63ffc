//! The pictures and edits that `look` is fitted on.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use lookalike::method::look;
use lookalike_picture::{Picture, Region, Source};
use nalgebra::{DMatrix, DVector};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::learn::{self, Nuisance, Settings};
use crate::views;

// The views of a labelled picture, in order.
const WHOLE: usize = 0;
const CROP: usize = 1;
const TILES: [usize; 2] = [2, 3];
const EXPOSED: usize = 4;
const DEGRADED: usize = 5;
const VIEWS: usize = 6;

/// The squares taken from each large photo. Each is cut into four tiles.
const SQUARES: usize = 60;

/// The means and axes that keep what tells pictures apart, and play down what differs within a
/// class, between neighbouring parts of a scene, and between good and poor copies.
pub fn fit(
    labelled: &[PathBuf],
    classes: &[usize],
    photos: &[PathBuf],
) -> Result<(DVector<f32>, DMatrix<f32>)> {
    let mut samples = features(labelled, edits)?;
    let first_tile = samples.len();
    samples.extend(features(photos, squares)?);

    let of_picture = |picture: usize, views: [usize; 2]| views.map(|view| picture * VIEWS + view);
    let pairs = |views| (0..labelled.len()).map(|at| of_picture(at, views).to_vec()).collect();
    let mut by_class = vec![Vec::new(); classes.last().map_or(0, |last| last + 1)];
    for (picture, &class) in classes.iter().enumerate() {
        by_class[class].extend(of_picture(picture, [WHOLE, CROP]));
    }
    let by_square = (first_tile..samples.len()).step_by(4).map(|at| (at..at + 4).collect());
    let nuisances = [
        Nuisance { groups: by_class, weight: 3.0 },
        Nuisance { groups: pairs(TILES), weight: 1.0 },
        Nuisance { groups: by_square.collect(), weight: 1.0 },
        Nuisance { groups: pairs([WHOLE, EXPOSED]), weight: 1.0 },
        Nuisance { groups: pairs([WHOLE, DEGRADED]), weight: 1.5 },
    ];
    let settings = Settings { shrinkage: 0.3, whitening: 0.0 };
    Ok(learn::projection_despite(DMatrix::from_columns(&samples), &nuisances, &settings))
}

type Views = Result<Vec<Source<'static>>>;

fn features(
    paths: &[PathBuf],
    views: fn(&Source, &mut ChaCha8Rng) -> Views,
) -> Result<Vec<DVector<f32>>> {
    let pictures = paths.par_iter().enumerate().map(|(number, path)| {
        let source = Source::from_bytes(fs::read(path)?)?;
        let views = views(&source, &mut ChaCha8Rng::seed_from_u64(number as u64))?;
        views.iter().map(|view| Ok(look::features(view.small()?).into())).collect()
    });
    Ok(pictures.collect::<Result<Vec<Vec<_>>>>()?.concat())
}

fn edits(source: &Source, random: &mut ChaCha8Rng) -> Views {
    let picture = source.picture()?;
    let (width, height) = picture.size();
    let quarter = |at: u32| {
        let (width, height) = (width / 2, height / 2);
        source.region(Region { x: at % 2 * width, y: at / 2 * height, width, height })
    };
    let first = random.random_range(0..4);

    let gain = random.random_range(0.55..1.3);
    let exposed = picture.rgb().iter().map(|&value| (f32::from(value) * gain).round() as u8);
    let exposed = Picture::new(width, height, exposed.collect())?;

    let small = source.thumbnail(random.random_range(128..300))?;
    let mut degraded = Vec::new();
    jpeg_encoder::Encoder::new(&mut degraded, random.random_range(30..90)).encode(
        small.rgb(),
        small.width() as u16,
        small.height() as u16,
        jpeg_encoder::ColorType::Rgb,
    )?;
    Ok(vec![
        Source::from_picture(Picture::clone(&picture)),
        Source::from_picture(views::crop(&picture, random)?),
        quarter(first)?,
        quarter((first + random.random_range(1..4)) % 4)?,
        Source::from_picture(exposed),
        Source::from_bytes(degraded)?,
    ])
}

/// Textures and parts of scenes at many scales, which the labelled pictures of objects lack.
fn squares(source: &Source, random: &mut ChaCha8Rng) -> Views {
    let picture = source.thumbnail(2048)?;
    let (width, height) = picture.size();
    let largest = (width.min(height) / 2) as f32;
    let mut tiles = Vec::new();
    for _ in 0..SQUARES {
        let side = (largest * (110.0 / largest).min(1.0).powf(random.random())) as u32;
        let x = random.random_range(0..=width - 2 * side);
        let y = random.random_range(0..=height - 2 * side);
        for (x, y) in [(x, y), (x + side, y), (x, y + side), (x + side, y + side)] {
            let tile = picture.crop(Region { x, y, width: side, height: side })?;
            tiles.push(Source::from_picture(tile));
        }
    }
    Ok(tiles)
}

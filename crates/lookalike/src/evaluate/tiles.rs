//! Cuts pictures into tiles, as texture benchmarks do.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use lookalike_picture::{Picture, Region};
use rayon::prelude::*;

use crate::method::SAMPLE_BOUND;
use crate::{ContentHash, Error, Input, Progress, Result};

/// Every tile is compared with every other, so more would take days.
const MOST_TILES: usize = 500_000;

/// A picture's whole tiles, row by row. What is left at the right and bottom is dropped.
pub(super) fn regions(picture: &Picture, side: u32) -> Result<Vec<Region>> {
    let (width, height) = picture.size();
    let count = |length: u32| length.checked_div(side).unwrap_or(0);
    let tile = move |x, y| Region { x: x * side, y: y * side, width: side, height: side };
    let rows = (0..count(height)).flat_map(|y| (0..count(width)).map(move |x| tile(x, y)));
    let regions: Vec<_> = rows.collect();
    if regions.is_empty() {
        let problem = format!("at {width}x{height} it is smaller than one tile");
        return Err(Error::invalid(problem, "use smaller tiles"));
    }
    Ok(regions)
}

pub(super) fn check_count(tiles: usize) -> Result<()> {
    if tiles > MOST_TILES {
        let problem = format!("the pictures give more than {MOST_TILES} tiles");
        return Err(Error::invalid(problem, "use larger tiles or fewer pictures"));
    }
    Ok(())
}

/// The tiles that fitting would choose from them all, found without holding them all.
pub(super) fn sample(pictures: &[Input], side: u32, progress: &dyn Progress) -> Vec<Input> {
    let lowest = Mutex::new(BTreeMap::new());
    let readable = pictures.par_iter().filter(|_| !progress.cancelled());
    let decoded = readable.filter_map(|input| input.read(|source| Ok(source.picture()?)).ok());
    decoded.for_each(|picture| {
        let regions = regions(&picture, side).unwrap_or_default();
        for tile in regions.into_iter().filter_map(|region| picture.crop(region).ok()) {
            let hash = ContentHash::of(tile.rgb());
            let mut lowest = crate::lock(&lowest);
            lowest.insert(hash, Input::Pixels(tile.into()));
            if lowest.len() > SAMPLE_BOUND {
                lowest.pop_last();
            }
        }
    });
    lowest.into_inner().unwrap_or_else(PoisonError::into_inner).into_values().collect()
}

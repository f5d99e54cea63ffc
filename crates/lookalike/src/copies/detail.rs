//! Compares two copies pixel by pixel.

use lookalike_picture::{Plane, Planes, Result, Source};

use super::alignment::Rectangle;
use super::raster::Raster;

/// The side of the blocks in which differences are measured.
const BLOCK: usize = 8;
/// The rows compared at a time.
const BAND: usize = 16 * BLOCK;

/// How two pictures differ at full size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Difference {
    /// By no more than saving again or resizing does.
    None,
    /// By more, at every edge: one is blurred or sharpened.
    Everywhere,
    /// In a few places, as by a word.
    Somewhere,
}

/// Saving and resizing spread their errors over all edges, whereas a changed word is a few blocks
/// far above the rest. So the worst block is held against what is usual for the pair.
pub(super) fn difference(first: &Source, second: &Source) -> Result<Difference> {
    let longest = |source: &Source| source.info().width.max(source.info().height);
    let side = longest(first).min(longest(second));
    let (first, second) =
        (Planes::of(&first.thumbnail(side)?), Planes::of(&second.thumbnail(side)?));
    let in_plane = |first: &Plane, second: &Plane, noise: f32| {
        let blocks = block_errors(first, second);
        let most_contrast = blocks.iter().fold(0.0, |most, block| block.contrast.max(most));
        let busy = blocks.iter().filter(|block| block.contrast >= 0.25 * most_contrast);
        let mut errors: Vec<f32> = busy.map(|block| block.error).collect();
        let middle = errors.len() / 2;
        let usual = *errors.select_nth_unstable_by(middle, f32::total_cmp).1;
        let worst = blocks.iter().fold(0.0, |worst, block| block.error.max(worst));
        trace!("DETAIL0 usual={usual:.1} worst={worst:.1}");
        // Where there are only a few edges, they may all belong to the change.
        let usual = if errors.len() < 32 { usual.min(6.0) } else { usual };
        if worst > noise + 3.5 * usual {
            Difference::Somewhere
        } else if worst > 44.0 {
            Difference::Everywhere
        } else {
            Difference::None
        }
    };
    let colour = in_plane(&first.cb, &second.cb, 12.0).max(in_plane(&first.cr, &second.cr, 12.0));
    Ok(in_plane(&first.y, &second.y, 4.0).max(colour))
}

#[derive(Clone, Copy, Default)]
struct Block {
    /// The greatest difference, smoothed over a pixel's neighbours.
    error: f32,
    /// The steepest slope in either picture.
    contrast: f32,
}

fn block_errors(first: &Plane, second: &Plane) -> Vec<Block> {
    let (width, height) = (first.width.min(second.width), first.height.min(second.height));
    let across = width.div_ceil(BLOCK);
    let mut blocks = vec![Block::default(); across * height.div_ceil(BLOCK)];
    for (top, blocks) in (0..height).step_by(BAND).zip(blocks.chunks_mut(across * BAND / BLOCK)) {
        let rows = BAND.min(height - top);
        let [first, second] = [first, second].map(|plane| {
            let band = Rectangle::from([0.0, top as f32, 1.0, (top + rows) as f32]);
            let band = band.scaled(plane.width as f32, plane.height as f32 / height as f32);
            Raster::of(plane, band, width, rows).blurred(1)
        });
        let errors = first.zip(&second, |a, b| (a - b).abs());
        let [slopes_across, slopes_down] = first.zip(&second, f32::max).gradients();
        let slopes = slopes_across.zip(&slopes_down, |x, y| x.abs().max(y.abs()));
        for (y, (errors, slopes)) in
            errors.samples.chunks(width).zip(slopes.samples.chunks(width)).enumerate()
        {
            let parts = errors.chunks(BLOCK).zip(slopes.chunks(BLOCK));
            for (block, (errors, slopes)) in blocks[y / BLOCK * across..].iter_mut().zip(parts) {
                block.error = errors.iter().copied().fold(block.error, f32::max);
                block.contrast = slopes.iter().copied().fold(block.contrast, f32::max);
            }
        }
    }
    blocks
}

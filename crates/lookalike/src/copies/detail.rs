//! Compares two copies pixel by pixel.

use std::collections::HashSet;

use lookalike_picture::{Picture, Plane, Planes, Result, Source};

use super::alignment::Rectangle;
use super::paper::has_print;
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
    /// By what a palette does to the colours that it has no room for.
    Palette,
    /// By more, at every edge: one is blurred or sharpened.
    Everywhere,
    /// In a few places, as by a word.
    Somewhere,
}

/// Saving and resizing spread their errors over all edges, whereas a changed word is a few blocks
/// far above the rest. So the worst block is held against what is usual for the pair.
pub(super) fn difference(first: &Source, second: &Source) -> Result<Difference> {
    let sizes = [first, second].map(|source| (source.info().width, source.info().height));
    let side = sizes[0].0.max(sizes[0].1).min(sizes[1].0.max(sizes[1].1));
    let pictures = [first.thumbnail(side)?, second.thumbnail(side)?];
    let ([first, second], resized) = (pictures.each_ref().map(Planes::of), sizes[0] != sizes[1]);
    let found = match in_plane(&first.y, &second.y, 4.0, resized) {
        Difference::Somewhere => Difference::Somewhere,
        luma => luma
            .max(in_plane(&first.cb, &second.cb, 12.0, resized))
            .max(in_plane(&first.cr, &second.cr, 12.0, resized)),
    };
    let by_palette = found == Difference::Somewhere
        && fits_a_palette(&pictures[0]) != fits_a_palette(&pictures[1])
        // Print has few colours of its own accord.
        && !has_print(&first.y)
        && in_plane(&first.y, &second.y, 32.0, resized) != Difference::Somewhere;
    Ok(if by_palette { Difference::Palette } else { found })
}

fn fits_a_palette(picture: &Picture) -> bool {
    let (mut colours, mut runs) = (HashSet::new(), picture.pixels().chunk_by(|a, b| a == b));
    runs.all(|run| !colours.insert(run[0]) || colours.len() <= 256)
}

/// Errors up to `noise` always pass.
fn in_plane(first: &Plane, second: &Plane, noise: f32, resized: bool) -> Difference {
    let blocks = block_errors(first, second, resized);
    let most_contrast = blocks.iter().fold(0.0, |most, block| block.contrast.max(most));
    let busy = blocks.iter().filter(|block| block.contrast >= 0.25 * most_contrast);
    let mut errors: Vec<f32> = busy.map(|block| block.error).collect();
    let middle = errors.len() / 2;
    let usual = *errors.select_nth_unstable_by(middle, f32::total_cmp).1;
    // Where there are only a few edges, they may all belong to the change.
    let usual = if errors.len() < 32 { usual.min(6.0) } else { usual };
    // Two ways of resizing differ most at the steepest edges.
    let limit = |block: &Block| {
        noise + if resized { (2.5 * usual).max(0.7 * block.contrast) } else { 3.5 * usual }
    };
    if blocks.iter().any(|block| block.error > limit(block)) {
        Difference::Somewhere
    } else if blocks.iter().any(|block| block.error > 44.0) {
        Difference::Everywhere
    } else {
        Difference::None
    }
}

#[derive(Clone, Copy, Default)]
struct Block {
    /// The greatest difference, smoothed over a pixel's neighbours.
    error: f32,
    /// The steepest slope in either picture.
    contrast: f32,
}

fn block_errors(first: &Plane, second: &Plane, resized: bool) -> Vec<Block> {
    let (width, height) = (first.width.min(second.width), first.height.min(second.height));
    let across = width.div_ceil(BLOCK);
    let mut blocks = vec![Block::default(); across * height.div_ceil(BLOCK)];
    for (top, blocks) in (0..height).step_by(BAND).zip(blocks.chunks_mut(across * BAND / BLOCK)) {
        let rows = BAND.min(height - top);
        let [first, second] = [first, second].map(|plane| {
            let band = Rectangle::from([0.0, top as f32, 1.0, (top + rows) as f32]);
            let band = band.scaled(plane.width as f32, plane.height as f32 / height as f32);
            let band = Raster::of(plane, band, width, rows).blurred(1);
            if resized { band.blurred(1) } else { band }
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

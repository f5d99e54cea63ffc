//! A picture's main colours and patterns, to show people why two pictures look alike.

use lookalike_picture::{Plane, Source};

use crate::Result;

const COLOURS: usize = 6;
const PATTERNS: usize = 6;
/// Colours nearer than this count as one. It is a distance in RGB, with that in lightness halved,
/// since people see a surface in light and in shade as one colour.
const SAME_COLOUR: f32 = 36.0;
/// A colour whose channels are this far apart catches the eye as much as twice its area of grey.
const VIVID: f32 = 32.0;
/// A block whose levels span less than this is flat.
const FLAT: u8 = 12;

/// What most of a picture is made of. Each share is of the whole picture, and the largest is first.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    /// Colours in sRGB, with their shares.
    pub colours: Vec<([u8; 3], f32)>,
    /// The 3x3 bitmaps that block truncation gives, with their shares. Bit `3 * row + column` is
    /// set where the block is lighter than its mean, and a flat block is 0.
    pub patterns: Vec<(u16, f32)>,
}

impl Summary {
    /// Sums up the small picture that `look` is made from.
    pub fn of(source: &Source) -> Result<Self> {
        let small = source.small()?;
        Ok(Self { colours: colours(small.to_picture().pixels()), patterns: patterns(&small.y) })
    }
}

/// Cells of the colour cube, the fullest first, each joining the first colour that it is near.
fn colours(pixels: &[[u8; 3]]) -> Vec<([u8; 3], f32)> {
    // Sums of red, green and blue, and the count.
    let mut cells = vec![[0f32; 4]; 512];
    for &[r, g, b] in pixels {
        let cell =
            &mut cells[usize::from(r >> 5) << 6 | usize::from(g >> 5) << 3 | usize::from(b >> 5)];
        cell.iter_mut().zip([r, g, b, 1]).for_each(|(sum, level)| *sum += f32::from(level));
    }
    let mean = |sums: &[f32; 4]| [0, 1, 2].map(|channel| sums[channel] / sums[3]);
    let near = |a: &[f32; 4], b: &[f32; 4]| {
        let apart = [0, 1, 2].map(|channel| mean(a)[channel] - mean(b)[channel]);
        let lighter = apart.iter().sum::<f32>() / 3.0;
        apart.iter().map(|by| (by - lighter / 2.0).powi(2)).sum::<f32>() < SAME_COLOUR.powi(2)
    };
    cells.sort_by(|a, b| b[3].total_cmp(&a[3]));
    let mut joined: Vec<[f32; 4]> = Vec::new();
    for cell in cells.iter().take_while(|cell| cell[3] > 0.0) {
        match joined.iter_mut().find(|colour| near(colour, cell)) {
            Some(colour) => colour.iter_mut().zip(cell).for_each(|(sum, more)| *sum += more),
            None => joined.push(*cell),
        }
    }
    let weight = |sums: &[f32; 4]| {
        let [r, g, b] = mean(sums);
        sums[3] * (VIVID + r.max(g).max(b) - r.min(g).min(b))
    };
    joined.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    let shares = joined
        .iter()
        .take(COLOURS)
        .map(|sums| (mean(sums).map(|level| level.round() as u8), sums[3] / pixels.len() as f32));
    largest(shares.collect(), COLOURS)
}

fn patterns(luma: &Plane) -> Vec<(u16, f32)> {
    let (columns, rows) = (luma.width.saturating_sub(2), luma.height.saturating_sub(2));
    let mut counts = [0u32; 512];
    for corner in (0..rows).flat_map(|row| row * luma.width..row * luma.width + columns) {
        let block: [u8; 9] =
            std::array::from_fn(|at| luma.samples[corner + at / 3 * luma.width + at % 3]);
        let (low, high) = block
            .iter()
            .fold((u8::MAX, 0), |(low, high), &level| (low.min(level), high.max(level)));
        let sum: u16 = block.iter().map(|&level| u16::from(level)).sum();
        let lighter = (0..9).filter(|&at| high - low >= FLAT && 9 * u16::from(block[at]) > sum);
        counts[lighter.map(|at| 1 << at).sum::<usize>()] += 1;
    }
    let seen = (0..).zip(counts).filter(|&(_, count)| count > 0);
    largest(
        seen.map(|(bits, count)| (bits, count as f32 / (columns * rows) as f32)).collect(),
        PATTERNS,
    )
}

fn largest<T>(mut shares: Vec<(T, f32)>, most: usize) -> Vec<(T, f32)> {
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    shares.truncate(most);
    shares
}

#[cfg(test)]
mod tests {
    use lookalike_picture::Picture;

    use super::*;

    #[test]
    fn a_picture_of_two_bands_has_two_colours_and_is_mostly_flat() {
        let rgb = [[200, 40, 40].repeat(192 * 96), [20, 20, 60].repeat(192 * 32)].concat();
        let summary =
            Summary::of(&Source::from_picture(Picture::new(192, 128, rgb).unwrap())).unwrap();
        let [(red, most), (blue, rest)] = summary.colours[..2] else { unreachable!() };
        assert!(red[0].abs_diff(200) < 4 && blue[2].abs_diff(60) < 4);
        assert!((most - 0.75).abs() < 0.02 && (rest - 0.25).abs() < 0.02);
        let bitmaps: Vec<u16> = summary.patterns.iter().map(|&(bits, _)| bits).collect();
        assert_eq!(bitmaps, [0, 0b000_000_111, 0b000_111_111]);
    }

    #[test]
    fn a_small_vivid_colour_is_not_crowded_out_by_greys() {
        let greys = (0..8).flat_map(|step| [[10 + 32 * step; 3]; 12]);
        let pixels: Vec<_> = greys.chain([[240, 200, 20]; 4]).collect();
        assert_eq!(colours(&pixels).last(), Some(&([240, 200, 20], 0.04)));
    }
}

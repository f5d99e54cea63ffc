//! Tells which of two copies has more real detail.

use std::cmp::Ordering;
use std::f32::consts::PI;

use lookalike_picture::{Plane, Planes, Region, Result, Source};

use super::alignment::{Alignment, Rectangle};
use super::content::is_lossless;
use super::paper::is_on_paper;
use super::raster::Raster;

/// The side of the patch in which detail is measured, in pixels of the coarser picture.
const PATCH: f32 = 96.0;

/// Whether `first` has more real detail than `second`. `to_first` aligns the two.
///
/// The same patch of each is split into cosines. A copy that was enlarged or blurred has no more
/// energy in the finest of them than its source, however many pixels it has.
pub(super) fn compare(first: &Source, second: &Source, to_first: Alignment) -> Result<Ordering> {
    let size = |source: &Source| (source.info().width as f32, source.info().height as f32);
    // The patch is chosen in the smaller picture, so that the order of the two does not matter.
    let rank = |source: &Source| {
        (u64::from(source.info().width) * u64::from(source.info().height), source.bytes().len())
    };
    if rank(first) < rank(second) {
        return compare(second, first, to_first.inverse()).map(Ordering::reverse);
    }
    let (first_size, second_size) = (size(first), size(second));
    let scale = (to_first.determinant().abs() * first_size.0 * first_size.1
        / (second_size.0 * second_size.1))
        .sqrt();
    let side = PATCH / scale.min(1.0);
    let part = busiest_part(&second.small()?.y, side / second_size.0, side / second_size.1);
    let first_patch = patch(first, to_first.carry(part))?;
    let patches = [
        if to_first.transposes() { first_patch.transposed() } else { first_patch },
        patch(second, part)?,
    ];

    let columns = patches.each_ref().map(Raster::transposed);
    let spectra = [0, 1].map(|side| {
        let across = Spectrum::of(&patches[side], patches[0].width.min(patches[1].width));
        let down = Spectrum::of(&columns[side], patches[0].height.min(patches[1].height));
        Spectrum {
            coarse: across.coarse + down.coarse,
            fine: across.fine + down.fine,
            beyond: across.beyond + down.beyond,
        }
    });
    let sharpness =
        spectra.each_ref().map(|bands| (bands.fine + bands.beyond + 0.3) / (bands.coarse + 0.3));
    let ratio = sharpness[0] / sharpness[1];
    let same_size =
        patches[0].samples.len().abs_diff(patches[1].samples.len()) * 16 < patches[0].samples.len();
    if !same_size {
        let larger = usize::from(patches[1].samples.len() > patches[0].samples.len());
        let gain = sharpness[larger] / sharpness[1 - larger];
        let Spectrum { fine, beyond, .. } = spectra[larger];
        let is_real = gain > 1.15 || gain > 0.4 && beyond > 0.33 * fine + 0.5;
        // Where the smaller one has no fine detail either, nothing tells which came first.
        let verdict = if is_real { Ordering::Greater } else { gain.min(0.92).total_cmp(&0.92) };
        return Ok(if larger == 0 { verdict } else { verdict.reverse() });
    }
    if !(0.33..3.0).contains(&ratio) {
        return Ok(ratio.total_cmp(&1.0));
    }
    // Of two encodings that visibly differ, the much shorter one has lost more.
    let in_place = first_size == second_size
        && to_first.0.iter().zip(Alignment::IDENTITY.0).all(|(a, b)| (a - b).abs() < 1e-3);
    let lengths = first.bytes().len() as f32 / second.bytes().len() as f32;
    let visible = in_place && patches[0].zip(&patches[1], |a, b| (a - b).powi(2)).mean() > 9.0;
    if !visible || lengths < 1.33 {
        return Ok(Ordering::Equal);
    }
    // But a screenshot or a drawing grows when it is saved with loss.
    let only_second_is_lossless =
        [first, second].map(|one| is_lossless(one.info().format)) == [false, true];
    let is_drawn = only_second_is_lossless && is_on_paper(&second.small()?.y);
    Ok(if is_drawn { Ordering::Less } else { Ordering::Greater })
}

/// The part of that width and height, as shares of the picture, around its strongest edges.
fn busiest_part(luma: &Plane, width: f32, height: f32) -> Rectangle {
    let whole = Rectangle::sized(luma.width as f32, luma.height as f32);
    let [across, down] = Raster::of(luma, whole, luma.width, luma.height).gradients();
    let cells = across.zip(&down, |x, y| (x.abs() + y.abs()).min(24.0)).resized(12, 12);
    // Not at the rim, where a frame may be.
    let middle = (0..144).filter(|at| (2..10).contains(&(at % 12)) && (2..10).contains(&(at / 12)));
    let busiest =
        middle.max_by(|&a, &b| cells.samples[a].total_cmp(&cells.samples[b])).unwrap_or(0);
    let (width, height) = (width.min(0.8), height.min(0.8));
    let start = |cell: usize, length: f32| {
        ((cell as f32 + 0.5) / 12.0 - length / 2.0).min(0.9 - length).max(0.1)
    };
    let (left, top) = (start(busiest % 12, width), start(busiest / 12, height));
    Rectangle { left, top, right: left + width, bottom: top + height }
}

/// The luma of a part of a picture, pixel for pixel.
fn patch(source: &Source, part: Rectangle) -> Result<Raster> {
    let (width, height) = (source.info().width, source.info().height);
    let part = part.scaled(width as f32, height as f32);
    let (x, y) =
        ((part.left.round() as u32).min(width - 1), (part.top.round() as u32).min(height - 1));
    let width = (part.width().round() as u32).clamp(1, width - x);
    let height = (part.height().round() as u32).clamp(1, height - y);
    let luma = Planes::of(&*source.region(Region { x, y, width, height })?.picture()?).y;
    let samples = luma.samples.into_iter().map(f32::from).collect();
    Ok(Raster { width: luma.width, height: luma.height, samples })
}

/// The mean energy of a patch's rows, by how fine it is for the coarser of two patches.
struct Spectrum {
    /// From a tenth to two thirds of the finest that the coarser patch can hold.
    coarse: f32,
    /// The rest of what it can hold.
    fine: f32,
    /// Finer than it can hold.
    beyond: f32,
}

impl Spectrum {
    const ROWS: usize = 48;

    fn of(patch: &Raster, orders: usize) -> Self {
        let width = patch.width;
        let cosines: Vec<f32> =
            (0..4 * width).map(|at| (PI * at as f32 / (2 * width) as f32).cos()).collect();
        let rows = patch.samples.chunks_exact(width).step_by(patch.height.div_ceil(Self::ROWS));
        let rows = Raster { width, height: rows.len(), samples: rows.flatten().copied().collect() };
        let columns = rows.transposed();
        let coefficients = |order: usize| {
            let mut sums = vec![0.0; rows.height];
            for (x, column) in columns.samples.chunks_exact(rows.height).enumerate() {
                let cosine = cosines[order * (2 * x + 1) % cosines.len()] / width as f32;
                sums.iter_mut().zip(column).for_each(|(sum, level)| *sum += cosine * level);
            }
            sums
        };
        let energy = |order| {
            coefficients(order).iter().map(|c| 2.0 * c * c).sum::<f32>() / rows.height as f32
        };
        let energies: Vec<f32> = (1..orders).map(energy).collect();
        let deviations = rows.samples.chunks_exact(width).zip(coefficients(0));
        let variance = deviations
            .map(|(row, mean)| row.iter().map(|level| (level - mean).powi(2)).sum::<f32>());
        let variance = variance.sum::<f32>() / rows.samples.len() as f32;
        let (tenth, split) = (energies.len() / 10, energies.len() * 2 / 3);
        Self {
            coarse: energies[tenth..split].iter().sum(),
            fine: energies[split..].iter().sum(),
            beyond: (variance - energies.iter().sum::<f32>()).max(0.0),
        }
    }
}

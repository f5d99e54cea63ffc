//! Views of a JPEG, as stored, from no more of its coefficients than each needs.

mod idct;
mod scale;

use lookalike_jpeg::{Coefficients, Damage, GROUP, Group, Header};

use crate::resample::Raster;
use crate::{Error, Picture, Plane, Planes, Result, ycbcr};
pub(crate) use scale::Purpose;
use scale::Scale;

/// The picture at the given size, with chroma at half of it.
pub(crate) fn planes(
    header: &Header,
    bytes: &[u8],
    width: u32,
    height: u32,
) -> Result<(Planes, Damage)> {
    let size = [width as usize, height as usize];
    let half = size.map(|side| side.div_ceil(2));
    let scales = Scale::for_planes(header, size, Purpose::Measuring);
    let ([y, cb, cr], damage) = read(header, bytes, scales, [size, half, half])?;
    Ok((Planes { y, cb, cr }, damage))
}

/// The picture at the given size, in RGB.
pub(crate) fn picture(
    header: &Header,
    bytes: &[u8],
    width: u32,
    height: u32,
    purpose: Purpose,
) -> Result<(Picture, Damage)> {
    let size = [width as usize, height as usize];
    let scales = Scale::for_picture(header, size, purpose);
    let ([y, cb, cr], damage) = read(header, bytes, scales, [size; 3])?;
    Ok((ycbcr::join(&y, &cb, &cr), damage))
}

/// The most memory that [`picture`] holds at once.
pub(crate) fn picture_bytes(header: &Header, width: u32, height: u32, purpose: Purpose) -> u64 {
    let scales = Scale::for_picture(header, [width as usize, height as usize], purpose);
    let (mut coefficients, mut samples) = (0, 0);
    for (component, scale) in header.components().iter().zip(scales) {
        let blocks = component.blocks[0] as u64 * component.blocks[1] as u64;
        // Of a sequential file's block, only the DC and the place in the file are kept.
        let kept = if header.is_progressive() { 2 * scale.coefficients as u64 } else { 6 };
        coefficients += blocks * kept;
        samples = samples.max(blocks * scale.side.pow(2) as u64);
    }
    // Three planes are made one by one. The coefficients then give way to the pixels.
    let planes = 3 * u64::from(width) * u64::from(height);
    planes + planes.max(coefficients + samples)
}

/// For each block of luma, the DC (0 to 2040) and the first three AC in zigzag order, as they
/// are once the picture is turned by its EXIF `orientation`. Blocks stay in their stored order.
pub(crate) fn luma_coefficients(
    header: &Header,
    bytes: &[u8],
    orientation: u8,
) -> Result<(Vec<[f32; 4]>, Damage)> {
    // Transposing swaps the two frequencies, and mirroring negates the odd ones.
    let places = if orientation >= 5 { [0, 2, 1, 5] } else { [0, 1, 2, 3] };
    let sign = |mirrored: [u8; 4]| if mirrored.contains(&orientation) { -1.0 } else { 1.0 };
    let signs = [1.0, sign([2, 3, 6, 7]), sign([3, 4, 7, 8]), 1.0];
    let coefficients = Coefficients::read(header, bytes, [places[3] + 1, 0, 0])?;
    let factors =
        [0, 1, 2, 3].map(|at| signs[at] * f32::from(coefficients.quantizers(0)[places[at]]));
    let [across, down] = header.components()[0].blocks;
    let mut blocks = Vec::with_capacity(across * down + GROUP);
    let mut group = Group::default();
    for row in 0..down {
        for index in 0..across.div_ceil(GROUP) {
            coefficients.read_group(0, row, index, &mut group);
            blocks.extend((0..GROUP).map(|block| {
                let value =
                    |at: usize| factors[at] * f32::from(group.coefficient(places[at])[block]);
                [value(0) + 1024.0, value(1), value(2), value(3)]
            }));
        }
        blocks.truncate((row + 1) * across);
    }
    Ok((blocks, coefficients.damage()))
}

/// Y, Cb and Cr, each at its own size.
fn read(
    header: &Header,
    bytes: &[u8],
    scales: [Scale; 3],
    sizes: [[usize; 2]; 3],
) -> Result<([Plane; 3], Damage)> {
    let coefficients = Coefficients::read(header, bytes, scales.map(|scale| scale.coefficients))?;
    let planes = [0, 1, 2].map(|at| {
        let ([width, height], scale) = (sizes[at], scales[at]);
        let Some(component) = header.components().get(at) else {
            return Plane { width, height, samples: vec![128; width * height] };
        };
        let (mut samples, stride) = idct::samples(&coefficients, at, component.blocks, scale);
        let extent = scale.extent(header, component);
        if stride == width && extent == [width as f64, height as f64] {
            samples.truncate(width * height);
        } else {
            samples =
                Raster { samples: &samples, stride, channels: 1, extent }.resized(width, height);
        }
        Plane { width, height, samples }
    });
    Ok((planes, coefficients.damage()))
}

impl From<lookalike_jpeg::Error> for Error {
    fn from(error: lookalike_jpeg::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

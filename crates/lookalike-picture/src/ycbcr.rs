//! Between RGB and JFIF's full-range YCbCr, in 16-bit arithmetic that vectorises.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;

use crate::{Picture, Plane};

/// Y, Cb and Cr, each at the picture's size.
pub(crate) fn split(picture: &Picture) -> [Plane; 3] {
    let (width, height) = (picture.width() as usize, picture.height() as usize);
    let mut planes = [(); 3].map(|()| Plane { width, height, samples: vec![0; width * height] });
    let [y, cb, cr] = planes.each_mut().map(|plane| plane.samples.as_mut_slice());
    dispatch!(lookalike_simd::level(), simd => to_ycbcr(simd, picture.pixels(), y, cb, cr));
    planes
}

/// The picture of three planes of one size.
pub(crate) fn join(y: &Plane, cb: &Plane, cr: &Plane) -> Picture {
    let mut pixels = vec![[0; 3]; y.samples.len()];
    dispatch!(lookalike_simd::level(), simd => {
        to_rgb(simd, &y.samples, &cb.samples, &cr.samples, &mut pixels)
    });
    Picture::new(y.width as u32, y.height as u32, pixels.into_flattened()).expect("a plane's size")
}

/// `value * factor`, rounded, for a factor below 1.
#[inline(always)]
fn times(value: i16, factor: f32) -> i16 {
    ((i32::from(value) * (factor * 32768.0) as i32 + (1 << 14)) >> 15) as i16
}

/// Sums are kept in 64ths of a level.
#[inline(always)]
fn level(sum: i16) -> u8 {
    ((sum + 32) >> 6).clamp(0, 255) as u8
}

#[simd]
fn to_ycbcr<S: Simd>(_: S, pixels: &[[u8; 3]], y: &mut [u8], cb: &mut [u8], cr: &mut [u8]) {
    for (((pixel, y), cb), cr) in pixels.iter().zip(y).zip(cb).zip(cr) {
        let [red, green, blue] = pixel.map(|value| i16::from(value) << 6);
        let luma = green + times(red - green, 0.299) + times(blue - green, 0.114);
        *y = level(luma);
        *cb = level((128 << 6) + times(blue - luma, 1.0 / 1.772));
        *cr = level((128 << 6) + times(red - luma, 1.0 / 1.402));
    }
}

#[simd]
fn to_rgb<S: Simd>(_: S, y: &[u8], cb: &[u8], cr: &[u8], pixels: &mut [[u8; 3]]) {
    for (((pixel, &y), &cb), &cr) in pixels.iter_mut().zip(y).zip(cb).zip(cr) {
        let [y, cb, cr] = [i16::from(y), i16::from(cb) - 128, i16::from(cr) - 128].map(|v| v << 6);
        *pixel = [
            level(y + cr + times(cr, 0.402)),
            level(y - times(cb, 0.344_136) - times(cr, 0.714_136)),
            level(y + cb + times(cb, 0.772)),
        ];
    }
}

//! Between RGB and JFIF's full-range YCbCr, in 16-bit arithmetic.

use fearless_simd::{dispatch, i16x16, prelude::*, u8x32, u16x16};
use fearless_simd_macros::simd;
use lookalike_simd::unrolled;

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

/// The pixels converted at a time.
const BATCH: usize = 32;

#[simd]
fn to_rgb<S: Simd>(simd: S, y: &[u8], cb: &[u8], cr: &[u8], pixels: &mut [[u8; 3]]) {
    let (batches, rest) = pixels.as_chunks_mut::<BATCH>();
    let [(y, y_rest), (cb, cb_rest), (cr, cr_rest)] =
        [y.as_chunks(), cb.as_chunks(), cr.as_chunks()];
    for (((batch, y), cb), cr) in batches.iter_mut().zip(y).zip(cb).zip(cr) {
        batch_to_rgb(simd, [y, cb, cr], batch);
    }
    let (mut padded, mut batch) = ([[0; BATCH]; 3], [[0; 3]; BATCH]);
    for (padded, samples) in padded.iter_mut().zip([y_rest, cb_rest, cr_rest]) {
        padded[..samples.len()].copy_from_slice(samples);
    }
    batch_to_rgb(simd, padded.each_ref(), &mut batch);
    rest.copy_from_slice(&batch[..rest.len()]);
}

/// Sample `i` of channel `c` belongs at byte `3 i + c`. Modulo 16 no two samples of a channel
/// share a place, so one shuffle puts them all right for whichever 16 bytes they go to.
const SPREADS: [[u8; BATCH]; 3] = {
    let (mut spreads, mut byte) = ([[0; BATCH]; 3], 0);
    while byte < 3 * BATCH {
        spreads[byte % 3][byte / 48 * 16 + byte % 16] = (byte % 48 / 3) as u8;
        byte += 1;
    }
    spreads
};

/// Each byte's place among its 16, modulo 3.
const PHASES: [u8; BATCH] = {
    let (mut phases, mut byte) = ([0; BATCH], 0);
    while byte < BATCH {
        phases[byte] = (byte % 16 % 3) as u8;
        byte += 1;
    }
    phases
};

#[inline(always)]
fn batch_to_rgb<S: Simd>(simd: S, samples: [&[u8; BATCH]; 3], pixels: &mut [[u8; 3]; BATCH]) {
    let mut channels = [i16x16::splat(simd, 0); 3];
    // The even pixels, then the odd ones, each in 16 bits. Factors are in 256ths.
    unrolled!(odd in ..2 => {
        let shift = 8 * odd as u32;
        let mut wide = channels;
        unrolled!(at in ..3 => {
            let pairs: u16x16<S> = u8x32::load_array_ref(simd, samples[at]).bitcast();
            wide[at] = ((pairs >> shift) & 0xFF).bitcast();
        });
        let (y, cb, cr) = (wide[0], wide[1] - 128, wide[2] - 128);
        let rgb = [
            y + cr + ((cr * 103 + 128) >> 8),
            y - cr + ((cr * 73 - cb * 88 + 128) >> 8),
            y + cb + cb + ((cb * -58 + 128) >> 8),
        ];
        unrolled!(at in ..3 => { channels[at] |= rgb[at].max(0).min(255) << shift; });
    });
    let phases = u8x32::load_array(simd, PHASES);
    let mut spread = [phases; 3];
    unrolled!(at in ..3 => {
        let indices = u8x32::load_array(simd, SPREADS[at]);
        spread[at] = channels[at].bitcast::<u8x32<S>>().swizzle_dyn_within_blocks(indices);
    });
    let output = pixels.as_flattened_mut();
    unrolled!(third in ..3 => {
        let others = phases.simd_eq(1).select(spread[(third + 1) % 3], spread[(third + 2) % 3]);
        let (low, high) = phases.simd_eq(0).select(spread[third], others).split();
        low.store_slice(&mut output[16 * third..][..16]);
        high.store_slice(&mut output[48 + 16 * third..][..16]);
    });
}

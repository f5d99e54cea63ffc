//! Colour profiles, and the transforms that take them to sRGB.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError};

use moxcms::{
    CicpProfile, ColorProfile, DataColorSpace, Layout, MatrixCoefficients, ToneReprCurve,
    TransferCharacteristics, Transform8BitExecutor,
};

use crate::Picture;

/// The largest ICC profile that is unpacked. Those for presses reach a few megabytes.
pub(crate) const MAX_PROFILE_BYTES: u64 = 16 << 20;

/// A library has few profiles, and building a transform takes longer than reading a JPEG.
const CACHED_TRANSFORMS: usize = 32;

/// How a file says what its samples mean.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Profile<'a> {
    Icc(Cow<'a, [u8]>),
    /// The code points of ITU-T H.273, as in `nclx` and `cICP`.
    Coded {
        primaries: u8,
        transfer: u8,
    },
}

/// The way from a profile's samples to sRGB.
#[derive(Clone)]
pub(crate) enum Transform {
    Grey(Arc<[u8; 256]>),
    Rgb(Arc<Transform8BitExecutor>),
    /// Applied to the decoder's rows, since a [`Picture`] cannot hold four inks.
    Cmyk(Arc<Transform8BitExecutor>),
}

impl Profile<'_> {
    /// `None` if the profile is sRGB by any name, or is unusable, which browsers ignore too.
    pub fn transform(self) -> Option<Transform> {
        type Cache = Vec<(Profile<'static>, Option<Transform>)>;
        static CACHE: Mutex<Cache> = Mutex::new(Vec::new());
        let cache = || CACHE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, transform)) = cache().iter().find(|(profile, _)| *profile == self) {
            return transform.clone();
        }
        let transform = std::panic::catch_unwind(|| self.build()).ok().flatten();
        let owned = match self {
            Self::Icc(bytes) => Profile::Icc(bytes.into_owned().into()),
            Self::Coded { primaries, transfer } => Profile::Coded { primaries, transfer },
        };
        let mut cache = cache();
        cache.truncate(CACHED_TRANSFORMS - 1);
        cache.insert(0, (owned, transform.clone()));
        transform
    }

    fn build(&self) -> Option<Transform> {
        let profile = match *self {
            Self::Icc(ref bytes) => ColorProfile::new_from_slice(bytes).ok()?,
            Self::Coded { primaries, transfer } => coded_profile(primaries, transfer)?,
        };
        let srgb = ColorProfile::new_srgb();
        let from = |layout| {
            profile.create_transform_8bit(layout, &srgb, Layout::Rgb, Default::default()).ok()
        };
        match profile.color_space {
            DataColorSpace::Cmyk => from(Layout::Rgba).map(Transform::Cmyk),
            DataColorSpace::Gray => {
                let (levels, mut rgb) = (std::array::from_fn::<_, 256, _>(|i| i as u8), [0; 768]);
                from(Layout::Gray)?.transform(&levels, &mut rgb).ok()?;
                let table = std::array::from_fn(|level| rgb[3 * level + 1]);
                differ(&levels, &table).then(|| Transform::Grey(Arc::new(table)))
            }
            DataColorSpace::Rgb => {
                let cube = (0..216).flat_map(|i| [i / 36, i / 6 % 6, i % 6].map(|step| step * 51));
                let probes: Vec<u8> = cube.chain((0..=255).flat_map(|grey| [grey; 3])).collect();
                let (transform, mut results) = (from(Layout::Rgb)?, probes.clone());
                transform.transform(&probes, &mut results).ok()?;
                differ(&probes, &results).then_some(Transform::Rgb(transform))
            }
            _ => None,
        }
    }
}

impl Transform {
    /// Whether [`Self::apply`] has work to do on a picture that is stored grey, or in colour.
    pub fn applies(&self, grey: bool) -> bool {
        matches!((self, grey), (Self::Rgb(_), _) | (Self::Grey(_), true))
    }

    /// Takes a picture to sRGB.
    pub fn apply(&self, picture: Picture) -> Picture {
        let (width, height) = picture.size();
        let mut rgb = picture.into_rgb();
        match self {
            Self::Grey(table) => rgb.iter_mut().for_each(|level| *level = table[*level as usize]),
            Self::Rgb(transform) => {
                let mut before = [0; 3 * 1024];
                for pixels in rgb.chunks_mut(before.len()) {
                    let before = &mut before[..pixels.len()];
                    before.copy_from_slice(pixels);
                    transform.transform(before, pixels).expect("whole pixels, as many as before");
                }
            }
            Self::Cmyk(_) => {}
        }
        Picture::new(width, height, rgb).expect("as many pixels")
    }
}

/// The sRGB profiles in circulation disagree by a level or two.
fn differ(before: &[u8], after: &[u8]) -> bool {
    before.iter().zip(after).any(|(before, after)| before.abs_diff(*after) > 3)
}

fn coded_profile(primaries: u8, transfer: u8) -> Option<ColorProfile> {
    const BT709: u8 = 1;
    const SRGB: u8 = 13;
    const PQ: u8 = 16;
    const HLG: u8 = 18;
    let primaries = if primaries == 2 { BT709 } else { primaries };
    // Browsers show a still picture with a video camera's curve, or none, as if it had sRGB's.
    let curve = if matches!(transfer, 0..=3 | 6 | 14 | 15 | PQ | HLG) { SRGB } else { transfer };
    if (primaries, curve) == (BT709, SRGB) && !matches!(transfer, PQ | HLG) {
        return None;
    }
    let mut profile = ColorProfile::new_from_cicp(CicpProfile {
        color_primaries: primaries.try_into().ok()?,
        transfer_characteristics: TransferCharacteristics::try_from(curve).ok()?,
        matrix_coefficients: MatrixCoefficients::Identity,
        full_range: true,
    });
    if let PQ | HLG = transfer {
        let curve = Some(tone_curve(if transfer == PQ { pq_nits } else { hlg_nits }));
        (profile.red_trc, profile.green_trc) = (curve.clone(), curve.clone());
        (profile.blue_trc, profile.cicp) = (curve, None);
    }
    Some(profile)
}

/// Fits high dynamic range into sRGB: exact up to half of BT.2408's paper white of 203 nits, then
/// a shoulder of the same slope that never clips.
fn tone_curve(nits: fn(f32) -> f32) -> ToneReprCurve {
    let light = (0..=255u8).map(|level| nits(f32::from(level) / 255.0) / 203.0);
    let mapped = light.map(|light| if light <= 0.5 { light } else { 1.0 - 0.25 / light });
    ToneReprCurve::Lut(mapped.map(|light| (light * 65535.0).round() as u16).collect())
}

/// BT.2100, table 4.
fn pq_nits(signal: f32) -> f32 {
    let power = signal.powf(1.0 / 78.84375);
    let ratio = (power - 0.835_937_5).max(0.0) / (18.851_562 - 18.6875 * power);
    10_000.0 * ratio.powf(1.0 / 0.159_301_76)
}

/// BT.2100, table 5, for a display of 1,000 nits, with the system gamma on each channel.
fn hlg_nits(signal: f32) -> f32 {
    let bright = (((signal - 0.559_910_7) / 0.178_832_77).exp() + 0.284_668_92) / 12.0;
    1000.0 * (if signal <= 0.5 { signal * signal / 3.0 } else { bright }).powf(1.2)
}

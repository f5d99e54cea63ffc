//! Statistics of the histograms of four DCT coefficients (Malik and Baharudin, eq. 2 to 15).

use lookalike_picture::Source;

use super::{Side, floats};
use crate::distance::Distance;
use crate::method::{Entry, Extractor, Recipe, Sample, Trainer};
use crate::vector::{Layout, Vector};
use crate::{Error, Progress, Result};

/// Each coefficient's name, and the start and width of the range that its bins span.
const COEFFICIENTS: [(&str, f32, f32); 4] =
    [("DC", 0.0, 2040.0), ("AC1", -256.0, 512.0), ("AC2", -256.0, 512.0), ("AC3", -256.0, 512.0)];
const STATISTICS: usize = 7;
const FEATURES: usize = COEFFICIENTS.len() * STATISTICS;

/// More than a forward transform's rounding, which must not tip a flat block's 0 into the bin below.
const NOISE: f32 = 1.0 / 256.0;

/// A feature that varies less than this over the sample is left as it is.
const LEAST_DEVIATION: f32 = 1e-6;

pub(crate) const DCT: Entry = Entry {
    name: "dct",
    summary: "statistics of the first four DCT coefficients, read from a JPEG without decoding it",
    version: 1,
    distance: Distance::L2,
    weights: &[1.0; 4],
    root_per_part: false,
    recipe: |keys| {
        Ok(Box::new(Dct {
            bins: keys.number("bins", 32, 2..=256)?,
            standardize: keys.flag("standardize", true)?,
            side: Side::from_keys(keys)?,
        }))
    },
};

#[derive(Clone, Copy)]
struct Dct {
    bins: usize,
    standardize: bool,
    side: Side,
}

impl Dct {
    fn features(&self, source: &Source) -> Result<[f32; FEATURES]> {
        let blocks = if self.side.shrinks(source) {
            let picture = std::sync::Arc::unwrap_or_clone(self.side.picture(source)?);
            Source::from_picture(picture).luma_coefficients()?
        } else {
            source.luma_coefficients()?
        };
        let mut counts = [[0; 256]; 4];
        for block in blocks {
            for ((counts, value), (_, start, width)) in
                counts.iter_mut().zip(block).zip(COEFFICIENTS)
            {
                let bin = ((value + NOISE - start) * self.bins as f32 / width) as u8;
                counts[usize::from(bin).min(self.bins - 1)] += 1;
            }
        }
        Ok(bytemuck::cast(counts.map(|counts| statistics(&counts[..self.bins]))))
    }
}

/// Mean, deviation, skewness, kurtosis, energy, entropy and smoothness, over bins numbered from 1.
pub(super) fn statistics(counts: &[u32]) -> [f32; STATISTICS] {
    let total = f64::from(counts.iter().sum::<u32>());
    let expectation = |term: &dyn Fn(f64, f64) -> f64| -> f64 {
        let filled = counts.iter().zip(1..).filter(|&(&count, _)| count > 0);
        let shares = filled.map(|(&count, bin)| (f64::from(bin), f64::from(count) / total));
        shares.map(|(bin, share)| share * term(bin, share)).sum()
    };
    let mean = expectation(&|bin, _| bin);
    let deviation = expectation(&|bin, _| (bin - mean).powi(2)).sqrt();
    let standard_moment = |power| {
        if deviation == 0.0 {
            0.0
        } else {
            expectation(&|bin, _| ((bin - mean) / deviation).powi(power))
        }
    };
    let energy = expectation(&|_, share| share);
    let entropy = expectation(&|_, share| share.recip().log2());
    let smoothness = 1.0 - 1.0 / (1.0 + deviation * deviation);
    [mean, deviation, standard_moment(3), standard_moment(4), energy, entropy, smoothness]
        .map(|value| value as f32)
}

impl Recipe for Dct {
    fn layout(&self) -> Layout {
        Layout(COEFFICIENTS.map(|(name, ..)| floats(name, STATISTICS)).into())
    }

    fn trainer(&self) -> Option<&dyn Trainer> {
        self.standardize.then_some(self)
    }

    fn extractor(&self, model: &[u8], _: &dyn Progress) -> Result<Box<dyn Extractor>> {
        let mut deviations = vec![1.0; FEATURES];
        if self.standardize {
            deviations =
                model.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
            let usable = |deviation: &f32| (LEAST_DEVIATION..f32::MAX).contains(deviation);
            if model.len() != 4 * FEATURES || !deviations.iter().all(usable) {
                return Err(Error::Model("has no usable scales for `dct`".into()));
            }
        }
        Ok(Box::new(Scaled { dct: *self, deviations }))
    }
}

/// The model is each feature's standard deviation, as little-endian floats.
impl Trainer for Dct {
    fn sample(&self, source: &Source, _: usize) -> Result<Sample> {
        Ok(Box::new(self.features(source)?))
    }

    fn fit(&self, samples: Vec<Sample>) -> Vec<u8> {
        let rows: Vec<[f32; FEATURES]> =
            samples.into_iter().map(|sample| *sample.downcast().expect("our own")).collect();
        let deviation = |feature: usize| {
            let values = || rows.iter().map(|row| f64::from(row[feature]));
            let mean = values().sum::<f64>() / rows.len() as f64;
            let squares: f64 = values().map(|value| (value - mean).powi(2)).sum();
            let deviation = (squares / rows.len() as f64).sqrt() as f32;
            if deviation < LEAST_DEVIATION { 1.0 } else { deviation }
        };
        (0..FEATURES).map(deviation).flat_map(f32::to_le_bytes).collect()
    }
}

struct Scaled {
    dct: Dct,
    deviations: Vec<f32>,
}

impl Extractor for Scaled {
    fn extract(&self, source: &Source) -> Result<Vector> {
        let mut features = self.dct.features(source)?;
        features
            .iter_mut()
            .zip(&self.deviations)
            .for_each(|(feature, deviation)| *feature /= deviation);
        Ok(features.chunks(STATISTICS).fold(Vector::default(), Vector::floats))
    }
}

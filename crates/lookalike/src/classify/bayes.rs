//! Gaussian naive Bayes.

use serde::{Deserialize, Serialize};

use super::points::{Points, likeliest};

/// This share of the largest variance is added to each, so that none is 0.
const SMOOTHING: f64 = 1e-9;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Bayes(Vec<Gaussian>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Gaussian {
    /// The log of the class's prior times its density at the mean, up to a constant.
    peak: f64,
    means: Vec<f64>,
    /// The inverse of each dimension's variance.
    precisions: Vec<f64>,
}

impl Bayes {
    pub fn fit(points: &Points, classes: &[u32], count: u32) -> Self {
        let floor = (SMOOTHING * points.moments(points.iter()).1.max()).max(1e-100);
        let gaussian = |class| {
            let members = points.in_class(classes, class);
            let (means, variances) = points.moments(members.clone());
            let precisions = variances.map(|variance| (variance + floor).recip());
            let peak = (members.count() as f64).ln() + precisions.map(f64::ln).sum() / 2.0;
            Gaussian { peak, means: means.data.into(), precisions: precisions.data.into() }
        };
        Self((0..count).map(gaussian).collect())
    }

    pub fn predict(&self, point: &[f32]) -> (u32, f32) {
        let point: Vec<f64> = point.iter().map(|&value| value.into()).collect();
        likeliest(&self.0.iter().map(|class| class.log_likelihood(&point)).collect::<Vec<_>>())
    }
}

impl Gaussian {
    fn log_likelihood(&self, point: &[f64]) -> f64 {
        // Eight sums side by side, which the compiler keeps in vectors.
        let mut sums = [0.0; 8];
        let mut add = |values: &[f64], means: &[f64], precisions: &[f64]| {
            for (((sum, value), mean), precision) in
                sums.iter_mut().zip(values).zip(means).zip(precisions)
            {
                *sum += (value - mean).powi(2) * precision;
            }
        };
        let [values, means, precisions] =
            [point, &self.means, &self.precisions].map(<[_]>::as_chunks::<8>);
        for ((values, means), precisions) in values.0.iter().zip(means.0).zip(precisions.0) {
            add(values, means, precisions);
        }
        add(values.1, means.1, precisions.1);
        self.peak - sums.iter().sum::<f64>() / 2.0
    }
}

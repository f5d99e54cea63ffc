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
    /// Each dimension's mean, and the inverse of its variance.
    dimensions: Vec<(f64, f64)>,
}

impl Bayes {
    pub fn fit(points: &Points, classes: &[u32], count: u32) -> Self {
        let floor = (SMOOTHING * points.moments(points.iter()).1.max()).max(1e-100);
        let gaussian = |class| {
            let members = points.in_class(classes, class);
            let (means, variances) = points.moments(members.clone());
            let precisions = variances.map(|variance| (variance + floor).recip());
            let peak = (members.count() as f64).ln() + precisions.map(f64::ln).sum() / 2.0;
            Gaussian {
                peak,
                dimensions: means.iter().copied().zip(precisions.iter().copied()).collect(),
            }
        };
        Self((0..count).map(gaussian).collect())
    }

    pub fn predict(&self, point: &[f32]) -> (u32, f32) {
        let log_likelihood = |class: &Gaussian| {
            let terms = class.dimensions.iter().zip(point);
            let squares =
                terms.map(|((mean, precision), &x)| (f64::from(x) - mean).powi(2) * precision);
            class.peak - squares.sum::<f64>() / 2.0
        };
        likeliest(&self.0.iter().map(log_likelihood).collect::<Vec<_>>())
    }
}

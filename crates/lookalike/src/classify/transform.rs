//! Scaling and PCA, fitted on a fold's examples alone.

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::Settings;
use super::points::{Affine, Points, centred, principal_axes};
use crate::Result;

/// What is done to a vector before a classifier sees it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Transform {
    /// Each dimension's mean and standard deviation.
    scaling: Option<Vec<(f32, f32)>>,
    projection: Option<Affine>,
}

impl Transform {
    /// Fits the transform, and applies it to its examples.
    pub fn fit(settings: &Settings, mut points: Points) -> Result<(Self, Points)> {
        let mut transform = Self::default();
        if settings.standardize {
            let (means, variances) = points.moments(points.iter());
            let deviation = |variance: f64| Some(variance.sqrt() as f32).filter(|d| d.is_normal());
            let scale = |(&mean, &variance)| (mean as f32, deviation(variance).unwrap_or(1.0));
            transform.scaling = Some(means.iter().zip(&variances).map(scale).collect());
            points = transform.apply(points);
        }
        if let Some(share) = settings.pca {
            let projection = projection(&points, share)?;
            points = projection.apply(&points);
            transform.projection = Some(projection);
        }
        Ok((transform, points))
    }

    pub fn apply(&self, mut points: Points) -> Points {
        if let Some(scaling) = &self.scaling {
            for (value, (mean, deviation)) in points.values.iter_mut().zip(scaling.iter().cycle()) {
                *value = (*value - mean) / deviation;
            }
        }
        self.projection.as_ref().map(|projection| projection.apply(&points)).unwrap_or(points)
    }
}

/// Onto the fewest principal axes that hold more than a share of the variance.
fn projection(points: &Points, share: f64) -> Result<Affine> {
    let (means, _) = points.moments(points.iter());
    let (variances, axes) = principal_axes(&centred(points, &means), |variances| {
        let mut wanted = share.min(1.0 - 1e-9) * variances.iter().sum::<f64>();
        let needed = variances.iter().take_while(|&&variance| {
            wanted -= variance;
            wanted >= 0.0
        });
        needed.count() + 1
    })?;
    // Examples that are all alike have no axis, and all go to one point.
    let weights =
        if variances.is_empty() { DMatrix::zeros(1, means.len()) } else { axes.transpose() };
    Ok(Affine::new(&means, &weights, vec![0.0; weights.nrows()]))
}

//! Linear discriminant analysis: Gaussian classes that share one covariance.

use nalgebra::DMatrix;

use super::points::{Affine, Points, likeliest, principal_axes};
use crate::{Error, Result};

/// Directions of less variance than this, in a matrix of correlations, are rounding noise. Every
/// histogram has one, since it sums to 1.
const LEAST_VARIANCE: f64 = 1e-8;

/// The map from a point to each class's log-likelihood, up to a constant.
pub(super) fn fit(points: &Points, classes: &[u32], count: u32) -> Result<Affine> {
    let freedom = (classes.len() - count as usize) as f64;
    if freedom == 0.0 {
        let problem = "`lda` cannot learn from only one example of each class";
        return Err(Error::invalid(problem, "add examples, or use `--classifier knn`"));
    }
    let (centre, _) = points.moments(points.iter());
    let means: Vec<_> = (0..count).map(|c| points.moments(points.in_class(classes, c)).0).collect();
    let mut residuals = points.matrix();
    for (mut residual, &class) in residuals.column_iter_mut().zip(classes) {
        residual -= &means[class as usize];
    }
    let scales = residuals.column_variance().map(|v| if v > 0.0 { v.sqrt().recip() } else { 1.0 });
    residuals.column_iter_mut().for_each(|mut residual| residual.component_mul_assign(&scales));
    residuals /= freedom.sqrt();

    let (variances, mut sphering) =
        principal_axes(&residuals, |all| all.partition_point(|&v| v > LEAST_VARIANCE))?;
    for (mut axis, variance) in sphering.column_iter_mut().zip(variances) {
        axis.component_mul_assign(&(&scales / variance.sqrt()));
    }
    let offsets: Vec<_> = means.iter().map(|mean| mean - &centre).collect();
    let sphered = DMatrix::from_columns(&offsets).transpose() * &sphering;
    let bias = (0..count).zip(sphered.row_iter()).map(|(class, mean)| {
        (points.in_class(classes, class).count() as f64).ln() - mean.norm_squared() / 2.0
    });
    Ok(Affine::new(&centre, &(&sphered * sphering.transpose()), bias.collect()))
}

pub(super) fn predict(map: &Affine, points: &Points) -> Vec<(u32, f32)> {
    let choose = |logs: &[f32]| likeliest(&logs.iter().map(|&log| log.into()).collect::<Vec<_>>());
    map.apply(points).iter().map(choose).collect()
}

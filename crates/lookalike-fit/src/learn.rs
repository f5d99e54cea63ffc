//! From labelled features to a projection. Samples and axes are the columns of their matrices.

use lookalike::method::projection::DIMENSIONS;
use nalgebra::{DMatrix, DVector};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

type Matrix = DMatrix<f32>;

/// The principal axes within which the projection is sought.
const SUBSPACE: usize = 384;

/// How strongly a projection evens out its axes.
pub struct Settings {
    /// How far the spread within classes is drawn towards a sphere, in mean variances.
    pub shrinkage: f32,
    /// Each axis is divided by its variance to this power.
    pub whitening: f32,
}

/// One way in which samples differ that a projection should play down.
pub struct Nuisance {
    /// Sets of samples, by number, that differ only in this way.
    pub groups: Vec<Vec<usize>>,
    /// Its weight among the others.
    pub weight: f32,
}

/// The features' means, and the axes along which classes differ most for their own spread.
/// A class's samples are consecutive.
pub fn projection(
    samples: Matrix,
    classes: &[usize],
    settings: &Settings,
) -> (DVector<f32>, Matrix) {
    let numbers: Vec<usize> = (0..classes.len()).collect();
    let groups = numbers.chunk_by(|&a, &b| classes[a] == classes[b]).map(Vec::from).collect();
    projection_despite(samples, &[Nuisance { groups, weight: 1.0 }], settings)
}

/// The features' means, and the axes along which samples differ most for the nuisances' spread.
pub fn projection_despite(
    mut samples: Matrix,
    nuisances: &[Nuisance],
    settings: &Settings,
) -> (DVector<f32>, Matrix) {
    let means = samples.column_mean();
    samples.column_iter_mut().for_each(|mut sample| sample -= &means);
    let subspace = principal_subspace(&samples);
    let reduced = subspace.transpose() * samples;

    let spread = |Nuisance { groups, weight }: &Nuisance| {
        let spread = covariance(&residuals(&reduced, groups));
        &spread * (weight / spread.trace())
    };
    let within: Matrix = nuisances.iter().map(spread).sum();
    let ridge = settings.shrinkage * within.trace() / SUBSPACE as f32;
    let sphering = axes(within, SUBSPACE, |variance| (variance + ridge).powf(-0.5));
    let total = covariance(&(sphering.transpose() * reduced));
    let leading = axes(total, DIMENSIONS, |variance| variance.powf(-settings.whitening));
    (means, subspace * (sphering * leading * hadamard()))
}

/// An orthonormal basis of the directions of most variance, by subspace iteration.
fn principal_subspace(samples: &Matrix) -> Matrix {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut basis = Matrix::from_fn(samples.nrows(), SUBSPACE, |_, _| random.random::<f32>() - 0.5);
    let transposed = samples.transpose();
    for _ in 0..3 {
        basis = (samples * (&transposed * basis)).qr().q();
    }
    basis
}

/// Each member of a group less the group's mean.
fn residuals(samples: &Matrix, groups: &[Vec<usize>]) -> Matrix {
    let mut residuals = Vec::new();
    for group in groups {
        let members = samples.select_columns(group);
        let mean = members.column_mean();
        residuals.extend(members.column_iter().map(|member| member - &mean));
    }
    Matrix::from_columns(&residuals)
}

fn covariance(centred: &Matrix) -> Matrix {
    centred * centred.transpose() / centred.ncols() as f32
}

/// The `count` leading eigenvectors, each times `scale` of its eigenvalue.
fn axes(covariance: Matrix, count: usize, scale: impl Fn(f32) -> f32) -> Matrix {
    let eigen = covariance.symmetric_eigen();
    let mut order: Vec<usize> = (0..eigen.eigenvalues.len()).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let axis = |&at: &usize| eigen.eigenvectors.column(at) * scale(eigen.eigenvalues[at]);
    Matrix::from_columns(&order[..count].iter().map(axis).collect::<Vec<_>>())
}

/// A rotation that shares the variance evenly among the bytes, so that none overflows.
fn hadamard() -> Matrix {
    let sign = |row: usize, column: usize| 1.0 - 2.0 * ((row & column).count_ones() % 2) as f32;
    Matrix::from_fn(DIMENSIONS, DIMENSIONS, sign)
}

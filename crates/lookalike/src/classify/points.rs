//! Dense vectors, and the linear algebra that the classifiers share.

use nalgebra::{DMatrix, DMatrixView, DVector};
use serde::{Deserialize, Serialize};

use crate::search::Space;
use crate::{Error, Result};

/// The most values held densely: 1 GiB of them.
const MOST_VALUES: usize = 1 << 28;
/// The largest matrix whose eigenvectors are sought; the time grows with the cube of its side.
const LARGEST_SIDE: usize = 4096;

/// Points, end to end.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Points {
    pub dimensions: usize,
    pub values: Vec<f32>,
}

impl Points {
    /// Some rows of a space, with all their parts joined.
    pub fn of(space: &Space, rows: &[u32]) -> Result<Self> {
        let columns = &space.table.columns;
        let dimensions: usize = columns.iter().map(|column| column.layout().dimensions()).sum();
        if dimensions * rows.len() > MOST_VALUES {
            let problem = format!("{} vectors of {dimensions} values are too many", rows.len());
            return Err(Error::invalid(
                problem,
                "use `knn` without scaling or PCA, or a smaller method",
            ));
        }
        let mut values = Vec::with_capacity(dimensions * rows.len());
        for &row in rows {
            columns
                .iter()
                .for_each(|column| values.extend(column.layout().expand(column.row(row))));
        }
        Ok(Self { dimensions, values })
    }

    pub fn iter(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values.chunks_exact(self.dimensions)
    }

    pub fn get(&self, at: usize) -> &[f32] {
        &self.values[at * self.dimensions..][..self.dimensions]
    }

    /// A matrix with a column for each point.
    pub fn matrix(&self) -> DMatrix<f64> {
        let values = self.values.iter().map(|&value| f64::from(value));
        DMatrix::from_iterator(self.dimensions, self.iter().len(), values)
    }

    /// The mean and the variance of each dimension over some points.
    pub fn moments<'a>(
        &self,
        points: impl Iterator<Item = &'a [f32]> + Clone,
    ) -> (DVector<f64>, DVector<f64>) {
        let count = points.clone().count() as f64;
        let (mut means, mut variances) =
            (DVector::zeros(self.dimensions), DVector::zeros(self.dimensions));
        for point in points.clone() {
            let sums = means.as_mut_slice().iter_mut();
            sums.zip(point).for_each(|(sum, &value)| *sum += f64::from(value));
        }
        means /= count;
        for point in points {
            let steps =
                point.iter().zip(means.as_slice()).map(|(&value, mean)| f64::from(value) - mean);
            variances
                .as_mut_slice()
                .iter_mut()
                .zip(steps)
                .for_each(|(sum, step)| *sum += step * step);
        }
        variances /= count;
        (means, variances)
    }

    /// The points of one class.
    pub fn in_class<'a>(
        &'a self,
        classes: &'a [u32],
        class: u32,
    ) -> impl Iterator<Item = &'a [f32]> + Clone {
        self.iter().zip(classes).filter(move |&(_, &own)| own == class).map(|(point, _)| point)
    }
}

/// `weights * (point - centre) + bias`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Affine {
    centre: Vec<f64>,
    /// Column by column; it has a row for each bias.
    weights: Vec<f64>,
    bias: Vec<f64>,
}

impl Affine {
    pub fn new(centre: &DVector<f64>, weights: &DMatrix<f64>, bias: Vec<f64>) -> Self {
        Self { centre: centre.as_slice().into(), weights: weights.as_slice().into(), bias }
    }

    pub fn apply(&self, points: &Points) -> Points {
        let weights = DMatrixView::from_slice(&self.weights, self.bias.len(), self.centre.len());
        let product = weights * centred(points, &DVector::from_column_slice(&self.centre));
        let values =
            product.iter().zip(self.bias.iter().cycle()).map(|(x, bias)| (x + bias) as f32);
        Points { dimensions: self.bias.len(), values: values.collect() }
    }
}

/// A matrix with a column for each point less the centre.
pub(super) fn centred(points: &Points, centre: &DVector<f64>) -> DMatrix<f64> {
    let mut matrix = points.matrix();
    matrix.column_iter_mut().for_each(|mut column| column -= centre);
    matrix
}

/// The leading eigenvalues of `samples * samplesᵀ`, and their unit eigenvectors as columns. `keep`
/// is shown all the values, falling, and says how many are wanted; those must be positive.
pub(super) fn principal_axes(
    samples: &DMatrix<f64>,
    keep: impl FnOnce(&[f64]) -> usize,
) -> Result<(Vec<f64>, DMatrix<f64>)> {
    // Sparse features leave most rows empty.
    let is_used = |&row: &usize| samples.row(row).iter().any(|&value| value != 0.0);
    let used: Vec<_> = (0..samples.nrows()).filter(is_used).collect();
    if used.is_empty() {
        return Ok((Vec::new(), DMatrix::zeros(samples.nrows(), 0)));
    }
    if used.len().min(samples.ncols()) > LARGEST_SIDE {
        let problem = format!("PCA and LDA take at most {LARGEST_SIDE} dimensions or examples");
        return Err(Error::invalid(problem, "use a smaller method, or another classifier"));
    }
    // Both products have the same eigenvalues, so the smaller is decomposed.
    let compact = samples.select_rows(&used);
    let is_tall = compact.nrows() > compact.ncols();
    let product =
        if is_tall { compact.transpose() * &compact } else { &compact * compact.transpose() };
    let eigen = product.symmetric_eigen();
    let mut order: Vec<_> = (0..eigen.eigenvalues.len()).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let mut values: Vec<_> = order.iter().map(|&at| eigen.eigenvalues[at]).collect();
    values.truncate(keep(&values));
    let mut vectors = eigen.eigenvectors.select_columns(&order[..values.len()]);
    if is_tall {
        vectors = compact * vectors;
        vectors.column_iter_mut().zip(&values).for_each(|(mut axis, value)| axis /= value.sqrt());
    }
    let mut axes = DMatrix::zeros(samples.nrows(), values.len());
    used.iter().zip(vectors.row_iter()).for_each(|(&row, from)| axes.set_row(row, &from));
    Ok((values, axes))
}

/// The class with the highest log-likelihood, and its posterior probability.
pub(super) fn likeliest(logs: &[f64]) -> (u32, f32) {
    let best = (0..logs.len()).rev().max_by(|&a, &b| logs[a].total_cmp(&logs[b])).unwrap_or(0);
    (best as u32, logs.iter().map(|log| (log - logs[best]).exp()).sum::<f64>().recip() as f32)
}

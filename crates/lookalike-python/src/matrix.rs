//! An index's vectors, and plain neighbours among them.

use std::ffi::OsStr;

use lookalike::search::Neighbour;
use lookalike::{Progress, Unit};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::job::{Callback, run, run_brief};

#[pyclass(frozen, module = "lookalike._native")]
pub struct Matrix(pub lookalike::index::Matrix);

#[pymethods]
impl Matrix {
    fn paths(&self) -> Vec<&OsStr> {
        self.0.paths().iter().map(|path| path.as_os_str()).collect()
    }

    fn dimensions(&self) -> usize {
        self.0.method().dimensions()
    }

    fn values<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyByteArray>> {
        let length = self.0.paths().len() * self.dimensions() * size_of::<f32>();
        PyByteArray::new_with(py, length, |bytes| match bytes {
            [] => Ok(()),
            _ => run(py, None, |_| {
                self.0.fill(bytemuck::cast_slice_mut(bytes));
                Ok(())
            }),
        })
    }

    /// `k` similarities and rows for each vector. Where there are too few, the rest are -∞ and -1.
    fn nearest<'py>(
        &self,
        py: Python<'py>,
        vectors: &[u8],
        k: usize,
        exact: bool,
        progress: Callback,
    ) -> PyResult<(Bound<'py, PyByteArray>, Bound<'py, PyByteArray>)> {
        let values: Vec<f32> = bytemuck::pod_collect_to_vec(vectors);
        let nearest: &[_] = match values.len() / self.dimensions() {
            1 if progress.is_none() => &[run_brief(py, |_| self.0.nearest(&values, k, exact))?],
            count => &run(py, progress, |progress| {
                progress.start("searching", Some(count as u64), Unit::Items);
                self.0.nearest_each(&values, k, exact, progress)
            })?,
        };
        Ok((
            padded(py, nearest, k, f32::NEG_INFINITY, |near| near.similarity.min(1.0))?,
            padded(py, nearest, k, -1, |near| i64::from(near.row))?,
        ))
    }
}

/// A row of `k` values for each query.
fn padded<'py, T: bytemuck::Pod>(
    py: Python<'py>,
    nearest: &[Vec<Neighbour>],
    k: usize,
    lacking: T,
    value: impl Fn(&Neighbour) -> T,
) -> PyResult<Bound<'py, PyByteArray>> {
    let row_bytes = k.saturating_mul(size_of::<T>());
    let length = nearest.len().saturating_mul(row_bytes).min(isize::MAX.cast_unsigned());
    PyByteArray::new_with(py, length, |bytes| {
        for (row, found) in bytes.chunks_exact_mut(row_bytes).zip(nearest) {
            for (at, cell) in row.chunks_exact_mut(size_of::<T>()).enumerate() {
                cell.copy_from_slice(bytemuck::bytes_of(&found.get(at).map_or(lacking, &value)));
            }
        }
        Ok(())
    })
}

//! Methods, and describing with them.

use std::path::PathBuf;

use lookalike::method::METHODS;
use lookalike::{Error, Model, Progress, describe_all};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::convert::{Image, OrRaise, array, inputs, raised, spec};
use crate::job::{Callback, run, run_brief};

#[pyclass(frozen, module = "lookalike._native")]
pub struct Method(pub lookalike::Method);

/// A picture's width and height; or what was wrong with it, as a reason and, if it could not be
/// read at all, as an exception.
type Outcome = (u32, u32, Option<String>, Option<PyErr>);

#[pymethods]
impl Method {
    #[new]
    fn new(py: Python<'_>, text: Option<&str>, model: Option<&[u8]>) -> PyResult<Self> {
        let method = spec(text).and_then(|spec| match (model, spec) {
            (Some(model), spec) => {
                lookalike::Method::with_model(spec.as_ref(), &Model::from_bytes(model)?)
            }
            (None, Some(spec)) => lookalike::Method::new(&spec),
            (None, None) => Ok(lookalike::Method::default()),
        });
        method.map(Self).or_raise(py)
    }

    #[staticmethod]
    fn read(py: Python<'_>, text: Option<&str>, file: PathBuf) -> PyResult<Self> {
        Self::new(py, text, Some(&Model::read(&file).or_raise(py)?.to_bytes()))
    }

    fn spec(&self) -> String {
        self.0.to_string()
    }

    fn dimensions(&self) -> usize {
        self.0.dimensions()
    }

    fn needs_model(&self) -> bool {
        self.0.needs_model()
    }

    fn model(&self) -> Option<Vec<u8>> {
        self.0.model().map(|model| model.to_bytes())
    }

    fn write(&self, py: Python<'_>, file: PathBuf) -> PyResult<()> {
        let none = || Error::invalid(format!("`{}` has no model", self.0), "fit one that needs it");
        run(py, None, |_| self.0.model().ok_or_else(none)?.write(&file))
    }

    fn fit(&self, py: Python<'_>, images: Vec<Image>, progress: Callback) -> PyResult<Self> {
        let mut method = self.0.clone();
        method.descriptors_mut().for_each(|descriptor| *descriptor = descriptor.unfitted());
        run(py, progress, |progress| method.fit(&inputs(images), progress))?;
        Ok(Self(method))
    }

    /// A row for each picture, which is NaN if it could not be read.
    fn describe<'py>(
        &self,
        py: Python<'py>,
        images: Vec<Image>,
        progress: Callback,
    ) -> PyResult<(Bound<'py, PyByteArray>, Vec<Outcome>)> {
        let (method, inputs) = (&self.0, inputs(images));
        let job = |progress: &dyn Progress| {
            let described = describe_all(&Vec::from_iter(method.descriptors()), &inputs, progress)?;
            let rows = described.iter().map(|one| match one {
                Ok(one) => method.expand(&one.vectors),
                Err(_) => vec![f32::NAN; method.dimensions()],
            });
            Ok((rows.collect::<Vec<_>>().concat(), described))
        };
        let (values, described) = match inputs.len() {
            1 if progress.is_none() => run_brief(py, job)?,
            _ => run(py, progress, |watch| job(watch))?,
        };
        let outcomes = described.into_iter().map(|one| match one {
            Ok(one) => (one.width, one.height, one.damage, None),
            Err(error) => (0, 0, Some(error.reason()), Some(raised(py, &error))),
        });
        Ok((array(py, &values), outcomes.collect()))
    }
}

#[pyfunction]
pub fn methods() -> Vec<(&'static str, &'static str)> {
    METHODS.iter().map(|entry| (entry.name, entry.summary)).collect()
}

#[pyfunction]
pub fn set_weights(folder: PathBuf) {
    lookalike::method::subject::set_weights(folder);
}

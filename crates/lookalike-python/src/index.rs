//! The index.

use std::ffi::OsStr;
use std::path::PathBuf;

use lookalike::{Example, Model, Update};
use pyo3::prelude::*;

use crate::convert::{HitFields, Image, Options, hit_fields, inputs, json, raised, spec};
use crate::job::{Callback, run, run_brief};
use crate::matrix::Matrix;
use crate::method::Method;

#[pyclass(frozen, module = "lookalike._native")]
pub struct Index(pub lookalike::Index);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Addition {
    folders: Vec<PathBuf>,
    listed: Option<Vec<PathBuf>>,
    method: Option<String>,
    model: Option<Vec<u8>>,
    exclude: Vec<String>,
    reset_exclusions: bool,
}

#[pymethods]
impl Index {
    #[new]
    fn new(py: Python<'_>, folder: Option<PathBuf>, create: bool) -> PyResult<Self> {
        run(py, None, |_| {
            let folder = folder.map_or_else(lookalike::Index::default_folder, Ok)?;
            match create {
                true => lookalike::Index::open_or_create(folder).map(Self),
                false => lookalike::Index::open(folder).map(Self),
            }
        })
    }

    fn folder(&self) -> &OsStr {
        self.0.folder().as_os_str()
    }

    fn update(&self, py: Python<'_>, addition: Addition, progress: Callback) -> PyResult<String> {
        let Addition { folders, listed, method, model, exclude, reset_exclusions } = addition;
        run(py, progress, |progress| {
            let method = spec(method.as_deref())?;
            let model = model.as_deref().map(Model::from_bytes).transpose()?;
            let update = Update { folders, listed, method, model, exclude, reset_exclusions };
            self.0.update(&update, progress).map(json)
        })
    }

    fn search(
        &self,
        py: Python<'_>,
        like: Vec<Image>,
        unlike: Vec<Image>,
        options: Options,
    ) -> PyResult<Vec<HitFields>> {
        run_brief(py, |progress| {
            let like = Vec::from_iter(like.into_iter().map(|one| options.part(one).into()));
            let searcher = self.0.searcher(&options.get()?)?;
            searcher.search(&like, &examples(unlike), progress).map(hit_fields)
        })
    }

    fn search_each(
        &self,
        py: Python<'_>,
        queries: Vec<Image>,
        options: Options,
        progress: Callback,
    ) -> PyResult<Vec<(Vec<HitFields>, Option<PyErr>)>> {
        let mut results = Vec::new();
        run(py, progress, |progress| {
            let searcher = self.0.searcher(&options.get()?)?;
            searcher.search_each(&inputs(queries), &[], progress, |_, hits| {
                results.push(hits);
                Ok(())
            })
        })?;
        let results = results.into_iter().map(|hits| match hits {
            Ok(hits) => (hit_fields(hits), None),
            Err(error) => (Vec::new(), Some(raised(py, &error))),
        });
        Ok(results.collect())
    }

    fn method(&self, py: Python<'_>, method: Option<&str>) -> PyResult<Method> {
        run(py, None, |_| self.0.method(spec(method)?.as_ref()).map(Method))
    }

    fn matrix(&self, py: Python<'_>, method: Option<&str>) -> PyResult<Matrix> {
        run(py, None, |_| self.0.matrix(spec(method)?).map(Matrix))
    }

    fn status(&self, py: Python<'_>) -> PyResult<String> {
        run(py, None, |_| self.0.status().map(json))
    }

    fn forget(&self, py: Python<'_>, folder: PathBuf) -> PyResult<u64> {
        run(py, None, |progress| self.0.forget(&folder, progress))
    }

    fn relocate(&self, py: Python<'_>, old: PathBuf, new: PathBuf) -> PyResult<String> {
        run(py, None, |progress| self.0.relocate(&old, &new, progress).map(json))
    }

    fn export(&self, py: Python<'_>, file: PathBuf, method: Option<&str>) -> PyResult<String> {
        run(py, None, |progress| self.0.export(&file, spec(method)?, progress).map(json))
    }

    fn merge(&self, py: Python<'_>, others: Vec<PathBuf>, progress: Callback) -> PyResult<String> {
        run(py, progress, |progress| {
            let others: lookalike::Result<Vec<_>> =
                others.iter().map(lookalike::Index::open).collect();
            self.0.merge(&others?, progress).map(json)
        })
    }
}

fn examples(images: Vec<Image>) -> Vec<Example> {
    images.into_iter().map(|image| image.0.into()).collect()
}

#[pyfunction]
pub fn check(
    py: Python<'_>,
    folder: PathBuf,
    repair: bool,
    progress: Callback,
) -> PyResult<String> {
    run(py, progress, |progress| lookalike::Index::check(&folder, repair, progress).map(json))
}

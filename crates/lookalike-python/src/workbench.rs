//! Evaluation and classification.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use lookalike::classify::{self, Folds, Kind, Settings};
use lookalike::distance::Distance;
use lookalike::evaluate::{self, Entrant, Item, Options, Sheet, Sources, Vectors};
use lookalike::picture::Picture;
use lookalike::{Error, lock, output};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;

use crate::convert::{Image, OrRaise, inputs, json, named};
use crate::job::{Callback, run};
use crate::method::Method;
use crate::picture::pixels;

/// A descriptor to be scored, with its name and its distance where it has no method to give them.
#[derive(FromPyObject)]
enum Candidate {
    Method(Py<Method>),
    Vectors(String, PyBuffer<f32>, String),
    Function(String, Py<PyAny>, String),
    Distances(String, PyBuffer<f32>),
}

/// The first exception of a user's function. It ends the job, and is raised in place of its error.
type Failure = Arc<Mutex<Option<PyErr>>>;

impl Candidate {
    fn entrant(self, py: Python<'_>, failure: &Failure) -> PyResult<Entrant> {
        let distance = |name: String| named("distance", &Distance::NAMED, &name).or_raise(py);
        Ok(match self {
            Self::Method(method) => method.get().0.clone().into(),
            Self::Vectors(name, values, by) => {
                let dimensions = values.shape().last().copied().unwrap_or(0);
                let vectors = Vectors::new(dimensions, values.to_vec(py)?).or_raise(py)?.into();
                Entrant::Vectors { name, vectors, distance: distance(by)? }
            }
            Self::Distances(name, values) => {
                Entrant::Distances { name, matrix: values.to_vec(py)?.into() }
            }
            Self::Function(name, function, by) => {
                let failure = failure.clone();
                let describe = move |picture: &Picture| {
                    let vector = Python::attach(|py| {
                        PyBuffer::get(&function.bind(py).call1(pixels(py, picture))?)?.to_vec(py)
                    });
                    vector.map_err(|error| {
                        lock(&failure).get_or_insert(error);
                        Error::Cancelled
                    })
                };
                Entrant::Function { name, describe: Arc::new(describe), distance: distance(by)? }
            }
        })
    }
}

fn with_entrants<T>(
    py: Python<'_>,
    candidates: Vec<Candidate>,
    job: impl FnOnce(&[Entrant]) -> PyResult<T>,
) -> PyResult<T> {
    let failure = Failure::default();
    let entrants = candidates.into_iter().map(|candidate| candidate.entrant(py, &failure));
    let outcome = job(&entrants.collect::<PyResult<Vec<_>>>()?);
    lock(&failure).take().map_or(outcome, Err)
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Places {
    folder: PathBuf,
    queries: Option<PathBuf>,
    labels: Option<PathBuf>,
    label_column: Option<String>,
    group_column: Option<String>,
    targets: Option<PathBuf>,
    tiles: Option<u32>,
}

#[derive(FromPyObject)]
struct Learning(String, usize, f64, bool, Option<f64>, u64);

impl Learning {
    fn settings(self) -> lookalike::Result<Settings> {
        let Self(kind, k, cost, standardize, pca, seed) = self;
        let classifier = named("classifier", &Kind::NAMED, &kind)?;
        Ok(Settings { classifier, k, cost, standardize, pca, seed })
    }
}

#[pyclass(frozen, module = "lookalike._native")]
pub struct Dataset {
    set: evaluate::Dataset,
    sources: Sources,
}

#[pymethods]
impl Dataset {
    #[new]
    fn new(items: Vec<(Option<Image>, String, Option<String>)>) -> Self {
        let items = items.into_iter().map(|(image, label, group)| Item {
            input: image.map(|image| image.0),
            label: Some(label),
            group,
            apart: false,
        });
        let set = evaluate::Dataset { items: items.collect(), ..Default::default() };
        Self { set, sources: Sources::default() }
    }

    #[staticmethod]
    fn read(py: Python<'_>, places: Places) -> PyResult<Self> {
        let Places { folder, queries, labels, label_column, group_column, targets, tiles } = places;
        let sources =
            Sources { folder, queries, labels, label_column, group_column, targets, tiles };
        Ok(Self { set: run(py, None, |watch| evaluate::Dataset::read(&sources, watch))?, sources })
    }

    fn items(&self) -> Vec<(Option<&OsStr>, Option<&str>)> {
        let items = self.set.items.iter();
        items.map(|item| (item.path().map(AsRef::as_ref), item.label.as_deref())).collect()
    }

    /// The rows, the skipped files, and the tables as text.
    fn evaluate(
        &self,
        py: Python<'_>,
        candidates: Vec<Candidate>,
        options: (Option<usize>, bool, bool),
        report: Option<PathBuf>,
        progress: Callback,
    ) -> PyResult<String> {
        let (top, rerank, tune) = options;
        let inputs = || self.sources.tables().chain(self.set.paths());
        report.iter().try_for_each(|file| output::keep_inputs(file, inputs())).or_raise(py)?;
        with_entrants(py, candidates, |entrants| {
            run(py, progress, |progress| {
                let options = Options { top, rerank, tune };
                let comparison = evaluate::evaluate(&self.set, entrants, &options, progress)?;
                report.iter().try_for_each(|file| comparison.write_report(file, progress))?;
                let text = format!("{}\n\n{}", comparison.summary(), text(&comparison.overview()));
                Ok(json((&comparison.rows, comparison.skipped(), text)))
            })
        })
    }

    /// As [`Dataset::evaluate`]. Without a number of folds, each picture or group is one.
    fn cross_validate(
        &self,
        py: Python<'_>,
        candidates: Vec<Candidate>,
        learning: Learning,
        folds: Option<usize>,
        progress: Callback,
    ) -> PyResult<String> {
        let folds = folds.map_or(Folds::LeaveOneOut, Folds::Stratified);
        with_entrants(py, candidates, |entrants| {
            run(py, progress, |progress| {
                let settings = [learning.settings()?];
                let all =
                    classify::cross_validate(&self.set, entrants, &settings, folds, progress)?;
                Ok(json((&all.rows, &all.skipped, text(&all.overview()))))
            })
        })
    }

    fn train(
        &self,
        py: Python<'_>,
        method: &Method,
        learning: Learning,
        progress: Callback,
    ) -> PyResult<(Classifier, String)> {
        let (classifier, skipped) = run(py, progress, |progress| {
            classify::Classifier::train(&self.set, method.0.clone(), learning.settings()?, progress)
        })?;
        Ok((Classifier(classifier), json(skipped)))
    }
}

fn text(sheets: &[Sheet]) -> String {
    sheets.iter().map(Sheet::to_string).collect::<Vec<_>>().join("\n")
}

#[pyclass(frozen, module = "lookalike._native")]
pub struct Classifier(classify::Classifier);

#[pymethods]
impl Classifier {
    #[staticmethod]
    fn read(py: Python<'_>, file: PathBuf) -> PyResult<Self> {
        run(py, None, |_| classify::Classifier::read(&file).map(Self))
    }

    fn write(&self, py: Python<'_>, file: PathBuf) -> PyResult<()> {
        run(py, None, |_| self.0.write(&file))
    }

    fn labels(&self) -> &[String] {
        self.0.labels()
    }

    /// The place, label and confidence of each picture that could be read, and the skipped ones.
    fn label(&self, py: Python<'_>, images: Vec<Image>, progress: Callback) -> PyResult<String> {
        let (labelled, skipped) = run(py, progress, |watch| self.0.label(&inputs(images), watch))?;
        let labelled = labelled.iter().map(|one| (one.picture, &one.label, one.confidence));
        Ok(json((labelled.collect::<Vec<_>>(), skipped)))
    }
}

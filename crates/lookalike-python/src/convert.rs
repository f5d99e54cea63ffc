//! Values and errors, between the library and Python.

use std::ffi::OsString;
use std::path::PathBuf;

use lookalike::picture::{Picture, Region};
use lookalike::{Error, Hit, Input, Method, SearchOptions, Spec};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyString};
use serde::Serialize;

const ERRORS: &str = "lookalike._errors";

/// A picture as `_images.native` gives it: a path, a file's bytes, or bytes of shape
/// (height, width, channels).
pub struct Image(pub Input);

impl<'py> FromPyObject<'_, 'py> for Image {
    type Error = PyErr;

    fn extract(image: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if image.is_instance_of::<PyString>() {
            return Ok(Self(Input::Path(image.extract()?)));
        }
        if let Ok(bytes) = image.cast::<PyBytes>() {
            return Ok(Self(Input::Bytes(bytes.as_bytes().into())));
        }
        let (py, buffer) = (image.py(), PyBuffer::<u8>::get(&image)?);
        let (height, width, channels): (u32, u32, u8) = image.getattr("shape")?.extract()?;
        let values = buffer.to_vec(py)?;
        let picture = match channels {
            1 => Picture::from_grey(width, height, &values),
            4 => Picture::from_rgba(width, height, &values),
            _ => Picture::new(width, height, values),
        };
        Ok(Self(Input::Pixels(picture.map_err(Error::from).or_raise(py)?.into())))
    }
}

pub fn inputs(images: Vec<Image>) -> Vec<Input> {
    images.into_iter().map(|image| image.0).collect()
}

/// The fields of `_hits.Options`, in their order.
#[derive(FromPyObject)]
pub struct Options(usize, Option<String>, Option<PathBuf>, bool, bool, f32, bool, Option<[u32; 4]>);

impl Options {
    pub fn get(&self) -> lookalike::Result<SearchOptions> {
        let Self(k, ref method, ref within, rerank, exact, min_similarity, include_self, _) = *self;
        let (method, within) = (spec(method.as_deref())?, within.clone());
        Ok(SearchOptions { k, method, within, rerank, exact, min_similarity, include_self })
    }

    /// The part of an example to search by.
    pub fn part(&self, Image(input): Image) -> Input {
        match self.7 {
            Some([x, y, width, height]) => {
                Input::Region(input.into(), Region { x, y, width, height })
            }
            None => input,
        }
    }
}

/// The fields of `_hits.Hit`, in their order.
pub type HitFields = (usize, OsString, f32, f32, bool, u32, u32);

pub fn hit_fields(hits: Vec<Hit>) -> Vec<HitFields> {
    let fields = |Hit { rank, path, score, similarity, offline, width, height, .. }| {
        (rank, path.into(), score, similarity, offline, width, height)
    };
    hits.into_iter().map(fields).collect()
}

/// A spec whose names and keys have been checked.
pub fn spec(text: Option<&str>) -> lookalike::Result<Option<Spec>> {
    text.map(|text| text.parse().map(|method: Method| method.spec().clone())).transpose()
}

/// The value that a table has under a name.
pub fn named<T: Copy>(what: &str, table: &[(&str, T)], name: &str) -> lookalike::Result<T> {
    let found = table.iter().find(|(known, _)| *known == name);
    found.map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<_> = table.iter().map(|&(known, _)| known).collect();
        Error::invalid(format!("there is no {what} `{name}`"), format!("use {}", names.join(", ")))
    })
}

/// A result as `--json` prints it, so that both have the same fields.
pub fn json(value: impl Serialize) -> String {
    serde_json::to_string(&value).expect("results have only text keys")
}

/// Numbers for `numpy.frombuffer`.
pub fn array<'py, T: bytemuck::Pod>(py: Python<'py>, values: &[T]) -> Bound<'py, PyByteArray> {
    PyByteArray::new(py, bytemuck::cast_slice(values))
}

/// The package's exception for an error.
pub fn raised(py: Python<'_>, error: &Error) -> PyErr {
    let class = match error {
        Error::NotFound(_) | Error::NoIndex(_) => "NotFoundError",
        Error::Io { .. } | Error::Catalogue(_) => "StorageError",
        Error::Picture { .. } => "PictureError",
        Error::Invalid { .. } | Error::MissingMethod { .. } => "UsageError",
        Error::Model(_) | Error::Weights(_) => "ModelError",
        Error::DamagedIndex(_) | Error::NewerIndex { .. } => "IndexFormatError",
        _ => "Error",
    };
    let message = error.help().map_or_else(|| error.to_string(), |help| format!("{error}; {help}"));
    let exception = py.import(ERRORS).and_then(|errors| errors.call_method1(class, (message,)));
    exception.map_or_else(|failure| failure, PyErr::from_value)
}

pub fn warn(py: Python<'_>, message: &str) -> PyResult<()> {
    py.import(ERRORS)?.call_method1("warn", (message,)).map(drop)
}

pub trait OrRaise<T> {
    fn or_raise(self, py: Python<'_>) -> PyResult<T>;
}

impl<T> OrRaise<T> for lookalike::Result<T> {
    fn or_raise(self, py: Python<'_>) -> PyResult<T> {
        self.map_err(|error| raised(py, &error))
    }
}

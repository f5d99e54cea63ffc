//! Finding, reading and coding pictures.

use std::ffi::OsString;
use std::path::PathBuf;

use lookalike::codec::{self, BlockSize, Codec, Format, Space};
use lookalike::picture::Picture;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::convert::{Image, array, json, named};
use crate::job::{Callback, run, run_brief};

/// A picture's bytes, height and width.
pub type Pixels<'py> = (Bound<'py, PyByteArray>, u32, u32);

pub fn pixels<'py>(py: Python<'py>, picture: &Picture) -> Pixels<'py> {
    (array(py, picture.rgb()), picture.height(), picture.width())
}

#[pyfunction]
pub fn pictures_in(
    py: Python<'_>,
    folder: PathBuf,
    progress: Callback,
) -> PyResult<(Vec<OsString>, String)> {
    let found = run(py, progress, |progress| lookalike::pictures_in(&folder, progress))?;
    Ok((found.paths.into_iter().map(OsString::from).collect(), json(found.skipped)))
}

#[pyfunction]
pub fn read(py: Python<'_>, image: Image, side: u32) -> PyResult<(Pixels<'_>, Option<String>)> {
    let (picture, damage) =
        run_brief(py, |_| image.0.read(|source| Ok((source.thumbnail(side)?, source.damage()))))?;
    Ok((pixels(py, &picture), damage))
}

#[pyfunction]
pub fn thumbnail(py: Python<'_>, image: Image, side: u32) -> PyResult<Vec<u8>> {
    run_brief(py, |_| image.0.read(|source| Ok(source.preview(side)?)))
}

#[pyfunction]
pub fn encode(
    py: Python<'_>,
    image: Image,
    file: PathBuf,
    format: (String, String, String),
) -> PyResult<(String, Option<String>)> {
    run(py, None, |_| {
        let (codec, block, space) = format;
        let format = Format {
            codec: named("codec", &Codec::NAMED, &codec)?,
            block: named("block size", &BlockSize::NAMED, &block)?,
            space: named("colour space", &Space::NAMED, &space)?,
        };
        codec::encode(&image.0, format, &file).map(|encoded| (json(&encoded), encoded.damage))
    })
}

#[pyfunction]
pub fn decode(py: Python<'_>, coded: Image, file: PathBuf) -> PyResult<()> {
    run(py, None, |_| codec::decode(&coded.0, &file))
}

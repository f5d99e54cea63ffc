//! Fits a method on a folder, for a model file.

use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;

use super::keys::listed;
use super::{METHODS, Method, SAMPLE_BOUND};
use crate::{Error, Input, Progress, Result, Skipped, Unit, output, pictures_in};

/// What a model was fitted on.
#[derive(Clone, Debug, Serialize)]
pub struct Trained {
    /// The readable pictures in the folder.
    pub images: usize,
    /// The most of them that the model was fitted on.
    pub sampled: usize,
    /// The files that could not be read, or only in part, and were left out.
    pub skipped: Vec<Skipped>,
}

/// Fits a method on the pictures below a folder, and writes its model to `file`.
pub fn train(
    mut method: Method,
    folder: &Path,
    file: &Path,
    progress: &dyn Progress,
) -> Result<Trained> {
    if !method.needs_model() {
        let trainable = |name: &&str| name.parse().is_ok_and(|method: Method| method.needs_model());
        let names = listed(METHODS.iter().map(|entry| entry.name).filter(trainable));
        return Err(Error::invalid(
            format!("`{method}` has nothing to fit"),
            format!("methods with a model: {names}"),
        ));
    }
    let found = pictures_in(folder, progress)?;
    output::keep_inputs(file, &found.paths)?;

    progress.start("reading", Some(found.paths.len() as u64), Unit::Items);
    let troubles: Vec<Option<String>> = found
        .paths
        .par_iter()
        .map(|path| progress.step(1).map(|()| trouble(path)))
        .collect::<Result<_>>()?;
    let (mut pictures, mut skipped) = (Vec::new(), found.skipped);
    for (path, trouble) in found.paths.into_iter().zip(troubles) {
        match trouble {
            Some(reason) => skipped.push(Skipped { path, reason }),
            None => pictures.push(Input::Path(path)),
        }
    }

    method.fit(&pictures, progress)?;
    method.model().expect("it was just fitted").write(file)?;
    Ok(Trained { images: pictures.len(), sampled: pictures.len().min(SAMPLE_BOUND), skipped })
}

/// Why a picture cannot be read whole. Fitting alone would pass over it without a word.
fn trouble(path: &Path) -> Option<String> {
    let damage = Input::from(path).read(|source| Ok(source.small().map(|_| source.damage())?));
    damage.unwrap_or_else(|error| Some(error.reason()))
}

//! Fits a method on a folder, for a model file.

use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;

use super::fit::{fit_on, lowest};
use super::keys::listed;
use super::{METHODS, Method};
use crate::{ContentHash, Error, Input, Progress, Result, Skipped, Unit, output, pictures_in};

/// What a model was fitted on.
#[derive(Clone, Debug, Serialize)]
pub struct Trained {
    /// The readable pictures in the folder.
    pub images: usize,
    /// Those of them that the model was fitted on.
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
    let pictures: Vec<_> = found.paths.iter().map(Input::from).collect();
    let hashes = pictures.par_iter().map(|picture| progress.step(1).map(|()| hash_whole(picture)));
    let hashes: Vec<_> = hashes.collect::<Result<_>>()?;
    let (mut whole, mut skipped) = (Vec::new(), found.skipped);
    for ((path, picture), hash) in found.paths.into_iter().zip(&pictures).zip(hashes) {
        match hash {
            Ok(hash) => whole.push((hash, picture)),
            Err(reason) => skipped.push(Skipped { path, reason }),
        }
    }

    let (images, sample) = (whole.len(), lowest(whole));
    fit_on(method.descriptors_mut().filter(|d| d.needs_model()).collect(), &sample, progress)?;
    method.model().expect("it was just fitted").write(file)?;
    Ok(Trained { images, sampled: sample.len(), skipped })
}

/// A file's hash, or why it cannot be read whole. Fitting alone would pass over it without a word.
fn hash_whole(file: &Input) -> std::result::Result<ContentHash, String> {
    let read = file.read(|source| {
        source.small()?;
        Ok(source.damage().map_or_else(|| Ok(ContentHash::of(source.bytes())), Err))
    });
    read.unwrap_or_else(|error| Err(error.reason()))
}

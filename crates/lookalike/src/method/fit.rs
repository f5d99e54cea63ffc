//! Fits descriptors on a sample that is chosen by content.

use lookalike_picture::Source;
use rayon::prelude::*;

use super::{Descriptor, Sample};
use crate::describe::content_hash;
use crate::{ContentHash, Error, Input, Progress, Result, Unit};

/// The most pictures that a model is fitted on.
pub const SAMPLE_BOUND: usize = 512;

/// Fits each descriptor that needs a model. One read of each picture chooses the sample, and one
/// more of each sampled picture serves all the descriptors.
///
/// The sample is the pictures with the lowest content hashes, so names and order do not matter.
/// Those that cannot be read are passed over: describing them will say why.
pub fn fit<'a>(
    descriptors: impl IntoIterator<Item = &'a mut Descriptor>,
    pictures: &[Input],
    progress: &dyn Progress,
) -> Result<()> {
    let unfitted: Vec<_> = descriptors.into_iter().filter(|d| d.needs_model()).collect();
    if unfitted.is_empty() {
        return Ok(());
    }
    let hashed = pictures.par_iter().filter(|_| !progress.cancelled()).filter_map(|picture| {
        Some((picture.read(|source| content_hash(picture, source)).ok()?, picture))
    });
    fit_on(unfitted, &lowest(hashed.collect()), progress)
}

/// The sample: the pictures with the lowest hashes, each content once.
pub(super) fn lowest(mut hashed: Vec<(ContentHash, &Input)>) -> Vec<&Input> {
    hashed.sort_by_key(|(hash, _)| *hash);
    hashed.dedup_by_key(|(hash, _)| *hash);
    hashed.into_iter().take(SAMPLE_BOUND).map(|(_, picture)| picture).collect()
}

/// Fits one or more descriptors, which all need a model, on a sample.
pub(super) fn fit_on(
    mut unfitted: Vec<&mut Descriptor>,
    pictures: &[&Input],
    progress: &dyn Progress,
) -> Result<()> {
    let trainers: Vec<_> = unfitted.iter().filter_map(|d| d.recipe.trainer()).collect();
    progress.start("fitting", Some(pictures.len() as u64), Unit::Items);
    let sample = |picture: &&Input| -> Option<Vec<Sample>> {
        progress.step(1).ok()?;
        let samples =
            |source: &Source| trainers.iter().map(|t| t.sample(source, pictures.len())).collect();
        picture.read(samples).ok()
    };
    let by_picture: Vec<_> = pictures.par_iter().filter_map(sample).collect();
    progress.step(0)?;
    if by_picture.is_empty() {
        let problem = format!("there is no readable picture to fit `{}` on", unfitted[0].id());
        return Err(Error::invalid(problem, "name a folder of pictures, or give `--model`"));
    }
    let mut by_trainer: Vec<Vec<Sample>> = trainers.iter().map(|_| Vec::new()).collect();
    for samples in by_picture {
        by_trainer.iter_mut().zip(samples).for_each(|(all, sample)| all.push(sample));
    }
    let models: Vec<_> = trainers.par_iter().zip(by_trainer).map(|(t, all)| t.fit(all)).collect();
    unfitted.iter_mut().zip(models).for_each(|(descriptor, model)| descriptor.set_model(&model));
    Ok(())
}

//! Fits descriptors on a sample that is chosen by content.

use rayon::prelude::*;

use super::{Descriptor, Sample};
use crate::{Error, Input, Progress, Result, Unit};

/// The most pictures that a model is fitted on.
pub const SAMPLE_BOUND: usize = 512;

/// Fits each descriptor that needs a model, reading each sampled picture once for all of them.
///
/// The sample is the pictures with the lowest content hashes, so names and order do not matter.
/// Those that cannot be read are passed over: describing them will say why.
pub fn fit<'a>(
    descriptors: impl IntoIterator<Item = &'a mut Descriptor>,
    pictures: &[Input],
    progress: &dyn Progress,
) -> Result<()> {
    let mut unfitted: Vec<_> = descriptors.into_iter().filter(|d| d.needs_model()).collect();
    if unfitted.is_empty() {
        return Ok(());
    }
    let trainers: Vec<_> = unfitted.iter().filter_map(|d| d.recipe.trainer()).collect();
    let mut hashed: Vec<_> = pictures
        .par_iter()
        .filter(|picture| !progress.cancelled() && picture.read(|_| Ok(())).is_ok())
        .filter_map(|picture| Some((picture.hash().ok()?, picture)))
        .collect();
    hashed.sort_by_key(|(hash, _)| *hash);
    hashed.dedup_by_key(|(hash, _)| *hash);
    hashed.truncate(SAMPLE_BOUND);

    progress.start("fitting", Some(hashed.len() as u64), Unit::Items);
    let sample = |(_, picture): &(_, &Input)| -> Option<Vec<Sample>> {
        progress.step(1).ok()?;
        picture
            .read(|source| trainers.iter().map(|t| t.sample(source, hashed.len())).collect())
            .ok()
    };
    let by_picture: Vec<_> = hashed.par_iter().filter_map(sample).collect();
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

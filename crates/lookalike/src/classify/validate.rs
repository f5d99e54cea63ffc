//! Cross-validation.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::examples::{self, Examples};
use super::fitted::Fitted;
use super::knn::Knn;
use super::{Prediction, Settings, Validation, Validations};
use crate::evaluate::{Dataset, Entrant, folds};
use crate::search::Space;
use crate::{Error, Progress, Result, Unit};

/// With more folds than this, k-NN does better to compare each picture with its own fold too than
/// to lay out the examples for every fold.
const FEW_FOLDS: usize = 10;

/// The rising (row, class) pairs of each fold.
type Split = Vec<Vec<(u32, u32)>>;

/// How the examples are split. Where they have groups, a group is never split.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folds {
    /// So many folds, each with its share of every class.
    Stratified(usize),
    /// A fold for each picture, or for each group.
    LeaveOneOut,
}

/// Labels each example by a classifier that was fitted without its fold. Scaling and PCA are part
/// of that fit.
pub fn cross_validate(
    dataset: &Dataset,
    entrants: &[Entrant],
    settings: &[Settings],
    folds: Folds,
    progress: &dyn Progress,
) -> Result<Validations> {
    settings.iter().try_for_each(Settings::check)?;
    let examples = Examples::new(dataset, entrants, progress)?;
    let held_out = examples.testable(progress)?;
    let mut rows = Vec::new();
    for contender in &examples.set.contenders {
        let space = examples::space(contender)?;
        for settings in settings {
            let split = split(dataset, &examples, &held_out, folds, settings.seed)?;
            progress.start(
                &format!("validating {settings}"),
                Some(split.len() as u64),
                Unit::Items,
            );
            let at_once = settings.is_plain_knn() && split.len() > FEW_FOLDS;
            let label = if at_once { label_at_once } else { label_by_fold };
            let given = label(settings, space, &examples.labelled, &split, progress)?;
            let predictions = predictions(dataset, &examples, &split, given);
            let (method, labels) = (contender.name.clone(), examples.set.classes.clone());
            rows.push(Validation::new(method, *settings, split.len(), labels, predictions));
        }
    }
    Ok(Validations { rows, skipped: examples.set.skipped })
}

fn split(
    dataset: &Dataset,
    examples: &Examples,
    held_out: &[(u32, u32)],
    folds: Folds,
    seed: u64,
) -> Result<Split> {
    let classes: Vec<_> = held_out.iter().map(|&(_, class)| class).collect();
    let group = |&(row, _): &(u32, u32)| {
        dataset.items[examples.set.samples[row as usize].item].group.as_deref()
    };
    let groups: Option<Vec<_>> = held_out.iter().map(group).collect();
    let (units, what) = match &groups {
        Some(groups) => (groups.iter().collect::<BTreeSet<_>>().len(), "groups"),
        None => (classes.len(), "pictures"),
    };
    let count = if let Folds::Stratified(count) = folds { count } else { units };
    if !(2..=units).contains(&count) {
        let help = format!("give at least 2 folds, and no more than there are {what}");
        return Err(Error::invalid(format!("cannot make {count} folds of {units} {what}"), help));
    }
    let fold_of = match groups {
        Some(groups) => folds::grouped(&classes, &groups, count, seed),
        None => folds::stratified(&classes, count, seed),
    };
    let mut split = vec![Vec::new(); count];
    held_out.iter().zip(fold_of).for_each(|(&example, fold)| split[fold].push(example));
    Ok(split)
}

/// A class and a confidence for each picture of each fold, from a classifier fitted on the others.
fn label_by_fold(
    settings: &Settings,
    space: &Space,
    labelled: &[(u32, u32)],
    split: &Split,
    progress: &dyn Progress,
) -> Result<Vec<(u32, f32)>> {
    let by_fold = split.par_iter().map(|held_out| {
        let is_kept = |example: &(u32, u32)| held_out.binary_search(example).is_err();
        let kept: Vec<_> = labelled.iter().copied().filter(is_kept).collect();
        let rows: Vec<_> = held_out.iter().map(|&(row, _)| row).collect();
        let given =
            Fitted::new(settings, space, &kept, progress)?.predict(space, &rows, progress)?;
        progress.step(1).map(|()| given)
    });
    Ok(by_fold.collect::<Result<Vec<_>>>()?.concat())
}

/// The same for plain k-NN, from one classifier in which a picture's own fold has no vote.
fn label_at_once(
    settings: &Settings,
    space: &Space,
    labelled: &[(u32, u32)],
    split: &Split,
    progress: &dyn Progress,
) -> Result<Vec<(u32, f32)>> {
    let (rows, classes): (Vec<_>, Vec<_>) = labelled.iter().copied().unzip();
    let place = |&(row, _): &(u32, u32)| rows.partition_point(|&other| other < row);
    let places: Vec<Vec<_>> = split.iter().map(|fold| fold.iter().map(place).collect()).collect();
    let mut fold_of = vec![&[][..]; space.table.end() as usize];
    for (fold, places) in split.iter().zip(&places) {
        fold.iter().for_each(|&(row, _)| fold_of[row as usize] = places);
    }
    let held_out: Vec<_> = split.iter().flatten().map(|&(row, _)| row).collect();
    let knn = Knn::fit(space, &rows, &classes, settings.k);
    let given = knn.predict(space, &held_out, |row| fold_of[row as usize], progress)?;
    progress.step(split.len() as u64).map(|()| given)
}

/// What each picture was given, by name.
fn predictions(
    dataset: &Dataset,
    examples: &Examples,
    split: &Split,
    given: Vec<(u32, f32)>,
) -> Vec<Prediction> {
    let held_out =
        split.iter().enumerate().flat_map(|(at, fold)| fold.iter().map(move |e| (at, e)));
    let predictions = held_out.zip(given).map(|((fold, &(row, truth)), (given, confidence))| {
        let name = examples.set.samples[row as usize].name(dataset);
        Prediction { name, fold, truth: truth as usize, given: given as usize, confidence }
    });
    let mut predictions: Vec<_> = predictions.collect();
    predictions.sort_by(|a, b| a.name.cmp(&b.name));
    predictions
}

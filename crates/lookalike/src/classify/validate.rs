//! Cross-validation.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::Serialize;

use super::Settings;
use super::examples::Examples;
use super::fitted::Fitted;
use crate::evaluate::{Cell, Contender, Dataset, Entrant, Estimate, Sheet, folds};
use crate::{Error, Progress, Result, Skipped, Unit};

/// How the examples are split. Where they have groups, a group is never split.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folds {
    /// So many folds, each with its share of every class.
    Stratified(usize),
    /// A fold for each picture, or for each group.
    LeaveOneOut,
}

/// How one classifier did on one descriptor: a line of `classify --json`.
#[derive(Clone, Debug, Serialize)]
pub struct Validation {
    /// The method's spec, or the name of a descriptor made elsewhere.
    pub method: String,
    /// The classifier.
    #[serde(flatten)]
    pub settings: Settings,
    /// The pictures that were held out, each once.
    pub images: usize,
    /// The folds.
    pub folds: usize,
    /// The share of them that got the right label.
    pub accuracy: f64,
    /// The accuracy's 95% confidence interval.
    pub interval: [f64; 2],
    /// The accuracy within each class.
    pub per_class: BTreeMap<String, f64>,
    /// The labels, sorted.
    pub labels: Vec<String>,
    /// A row for each true label and a column for each given one, in the order of `labels`.
    pub confusion: Vec<Vec<usize>>,
    /// What each picture was given.
    #[serde(skip)]
    pub predictions: Vec<Prediction>,
}

/// What a picture was given while it was held out.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    /// Its path, and for a tile `#x,y`.
    pub name: String,
    /// Its fold, from 0.
    pub fold: usize,
    /// Its label's place in [`Validation::labels`].
    pub truth: usize,
    /// The given label's place.
    pub given: usize,
    /// From 0 to 1.
    pub confidence: f32,
}

/// The outcome of [`cross_validate`].
#[derive(Clone, Debug)]
pub struct Validations {
    /// Each entrant under each of the settings.
    pub rows: Vec<Validation>,
    /// The files that were left out, each with the reason.
    pub skipped: Vec<Skipped>,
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
        for settings in settings {
            let split = split(dataset, &examples, &held_out, folds, settings.seed)?;
            let mut predictions =
                predict(dataset, &examples, contender, settings, &split, progress)?;
            predictions.sort_by(|a, b| a.name.cmp(&b.name));
            let labels = examples.set.classes.clone();
            rows.push(Validation::new(
                contender.name.clone(),
                *settings,
                split.len(),
                labels,
                predictions,
            ));
        }
    }
    Ok(Validations { rows, skipped: examples.set.skipped })
}

/// The rising (row, class) pairs of each fold.
fn split(
    dataset: &Dataset,
    examples: &Examples,
    held_out: &[(u32, u32)],
    folds: Folds,
    seed: u64,
) -> Result<Vec<Vec<(u32, u32)>>> {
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

fn predict(
    dataset: &Dataset,
    examples: &Examples,
    contender: &Contender,
    settings: &Settings,
    split: &[Vec<(u32, u32)>],
    progress: &dyn Progress,
) -> Result<Vec<Prediction>> {
    let space = super::examples::space(contender)?;
    progress.start(&format!("validating {settings}"), Some(split.len() as u64), Unit::Items);
    let by_fold = split.par_iter().enumerate().map(|(fold, held_out)| {
        let is_kept = |example: &(u32, u32)| held_out.binary_search(example).is_err();
        let kept: Vec<_> = examples.labelled.iter().copied().filter(is_kept).collect();
        let rows: Vec<_> = held_out.iter().map(|&(row, _)| row).collect();
        let given =
            Fitted::new(settings, space, &kept, progress)?.predict(space, &rows, progress)?;
        progress.step(1)?;
        let prediction = |(&(row, truth), (given, confidence)): (&(u32, u32), (u32, f32))| {
            let name = examples.set.samples[row as usize].name(dataset);
            Prediction { name, fold, truth: truth as usize, given: given as usize, confidence }
        };
        Ok(held_out.iter().zip(given).map(prediction).collect())
    });
    Ok(by_fold.collect::<Result<Vec<Vec<_>>>>()?.concat())
}

impl Validation {
    fn new(
        method: String,
        settings: Settings,
        folds: usize,
        labels: Vec<String>,
        predictions: Vec<Prediction>,
    ) -> Self {
        let mut confusion = vec![vec![0; labels.len()]; labels.len()];
        predictions.iter().for_each(|one| confusion[one.truth][one.given] += 1);
        let (images, right) =
            (predictions.len(), (0..labels.len()).map(|at| confusion[at][at]).sum());
        let per_class = confusion.iter().enumerate().filter_map(|(at, row)| {
            let total: usize = row.iter().sum();
            (total > 0).then(|| (labels[at].clone(), row[at] as f64 / total as f64))
        });
        let (share, per_class) = (Estimate::share(right, images), per_class.collect());
        let (accuracy, interval) = (share.value, share.interval());
        Self {
            method,
            settings,
            images,
            folds,
            accuracy,
            interval,
            per_class,
            labels,
            confusion,
            predictions,
        }
    }
}

impl Validations {
    /// The accuracy of each row and, if there is only one, of each class.
    pub fn overview(&self) -> Vec<Sheet> {
        let rows = self.rows.iter().map(|row| {
            let accuracy =
                Estimate { value: row.accuracy, low: row.interval[0], high: row.interval[1] };
            let names = [row.method.clone(), row.settings.to_string()].map(Cell::Text);
            [&names[..], &[Cell::Count(row.images), Cell::Count(row.folds), Cell::Rate(accuracy)]]
                .concat()
        });
        let header = ["method", "classifier", "pictures", "folds", "accuracy"];
        let mut sheets = vec![Sheet::new("accuracy", "Accuracy, with 95% intervals", header, rows)];
        if let [only] = &self.rows[..] {
            let classes = only.confusion.iter().enumerate().filter_map(|(at, row)| {
                let accuracy = Cell::Number(*only.per_class.get(&only.labels[at])?);
                let wrong = (0..row.len()).rev().filter(|&other| other != at && row[other] > 0);
                let slip = wrong
                    .max_by_key(|&other| row[other])
                    .map(|o| format!("{} ({})", only.labels[o], row[o]));
                Some(vec![
                    only.labels[at].clone().into(),
                    Cell::Count(row.iter().sum()),
                    accuracy,
                    slip.unwrap_or_default().into(),
                ])
            });
            let header = ["class", "pictures", "accuracy", "most often taken for"];
            sheets.push(Sheet::new("per_class", "Each class", header, classes));
        }
        sheets
    }

    /// Each picture's fold and given label, under each row.
    pub fn predictions(&self) -> Sheet {
        let rows = self.rows.iter().flat_map(|row| {
            row.predictions.iter().map(|one| {
                let (truth, given) = (&row.labels[one.truth], &row.labels[one.given]);
                let texts = [&row.method, &row.settings.to_string(), &one.name, truth, given];
                let numbers = [Cell::Number(one.confidence.into()), Cell::Count(one.fold)];
                texts.into_iter().cloned().map(Cell::Text).chain(numbers).collect()
            })
        });
        let header = ["method", "classifier", "path", "label", "predicted", "confidence", "fold"];
        Sheet::new("predictions", "Each picture", header, rows)
    }
}

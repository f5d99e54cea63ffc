//! What a cross-validation finds, and its tables.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Settings;
use crate::Skipped;
use crate::evaluate::{Cell, Estimate, Sheet};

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

/// The outcome of [`cross_validate`](super::cross_validate).
#[derive(Clone, Debug)]
pub struct Validations {
    /// Each entrant under each of the settings.
    pub rows: Vec<Validation>,
    /// The files that were left out, each with the reason.
    pub skipped: Vec<Skipped>,
}

impl Validation {
    pub(super) fn new(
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

//! A classifier fitted on some rows of a space.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::bayes::Bayes;
use super::knn::Knn;
use super::points::{Affine, Points};
use super::svm::Svm;
use super::transform::Transform;
use super::tree::Tree;
use super::{Kind, Settings, lda};
use crate::distance::Distance;
use crate::evaluate::foreign;
use crate::search::Space;
use crate::{Progress, Result};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Fitted {
    /// The classes that it saw, rising. A rule knows them by their places here.
    classes: Vec<u32>,
    transform: Transform,
    rule: Rule,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Rule {
    /// By the method's own distance, on its vectors as stored.
    Knn(Knn),
    /// By Euclidean distance, after the transform.
    EuclideanKnn(Knn),
    Svm(Svm),
    Lda(Affine),
    Bayes(Bayes),
    Tree(Tree),
}

impl Fitted {
    /// Fits on at least one (row, class).
    pub fn new(
        settings: &Settings,
        space: &Space,
        examples: &[(u32, u32)],
        progress: &dyn Progress,
    ) -> Result<Self> {
        let (rows, given): (Vec<u32>, Vec<u32>) = examples.iter().copied().unzip();
        let mut classes = given.clone();
        classes.sort_unstable();
        classes.dedup();
        let place = |class: &u32| classes.partition_point(|known| known < class) as u32;
        let (labels, count) = (&given.iter().map(place).collect::<Vec<_>>(), classes.len() as u32);
        if settings.is_plain_knn() {
            let rule = Rule::Knn(Knn::fit(space, &rows, labels, settings.k));
            return Ok(Self { classes, transform: Transform::default(), rule });
        }
        let (transform, points) = Transform::fit(settings, Points::of(space, &rows)?)?;
        let rule = match settings.classifier {
            Kind::Knn => {
                let (space, rows) = euclidean(&points);
                Rule::EuclideanKnn(Knn::fit(&space, &rows, labels, settings.k))
            }
            Kind::Svm => Rule::Svm(Svm::fit(&points, labels, count, settings.cost, progress)?),
            Kind::Lda => Rule::Lda(lda::fit(&points, labels, count)?),
            Kind::Bayes => Rule::Bayes(Bayes::fit(&points, labels, count)),
            Kind::Tree => Rule::Tree(Tree::fit(&points, labels, count, settings.seed)),
        };
        Ok(Self { classes, transform, rule })
    }

    /// A class and a confidence for each of at least one row.
    pub fn predict(
        &self,
        space: &Space,
        rows: &[u32],
        progress: &dyn Progress,
    ) -> Result<Vec<(u32, f32)>> {
        let points = || Points::of(space, rows).map(|points| self.transform.apply(points));
        let each = |predict: &(dyn Fn(&[f32]) -> (u32, f32) + Sync)| {
            let Points { dimensions, values } = points()?;
            let one = |point| progress.step(0).map(|()| predict(point));
            values.par_chunks_exact(dimensions).map(one).collect::<Result<Vec<_>>>()
        };
        let predictions = match &self.rule {
            Rule::Knn(knn) => knn.predict(space, rows, |_| &[], progress)?,
            Rule::EuclideanKnn(knn) => {
                let (space, rows) = euclidean(&points()?);
                knn.predict(&space, &rows, |_| &[], progress)?
            }
            Rule::Svm(svm) => {
                let supports = svm.panels();
                each(&|point| svm.predict(&supports, point))?
            }
            Rule::Lda(map) => lda::predict(map, &points()?),
            Rule::Bayes(bayes) => each(&|point| bayes.predict(point))?,
            Rule::Tree(tree) => each(&|point| tree.predict(point))?,
        };
        Ok(predictions.into_iter().map(|(at, sure)| (self.classes[at as usize], sure)).collect())
    }
}

/// The points as a space, and all its rows.
fn euclidean(points: &Points) -> (Space, Vec<u32>) {
    let space = foreign::space(points.dimensions, Distance::L2, points.iter());
    (space, (0..points.iter().len() as u32).collect())
}

//! Which classifier, and how it is fitted.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

const MOST_NEIGHBOURS: usize = 1000;

/// A kind of classifier. `docs/classify.md` names each one's twin in scikit-learn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// The nearest examples vote.
    Knn,
    /// Support vector machines with a Gaussian kernel.
    Svm,
    /// Linear discriminant analysis.
    Lda,
    /// Gaussian naive Bayes.
    Bayes,
    /// A decision tree.
    Tree,
}

impl Kind {
    /// Every kind under its name, in the order of declaration.
    pub const NAMED: [(&str, Self); 5] = [
        ("knn", Self::Knn),
        ("svm", Self::Svm),
        ("lda", Self::Lda),
        ("bayes", Self::Bayes),
        ("tree", Self::Tree),
    ];
}

/// A classifier and how it is fitted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// Its kind.
    pub classifier: Kind,
    /// The neighbours that vote, for k-NN.
    pub k: usize,
    /// The price of a wrong side of the margin (C), for the SVM.
    pub cost: f64,
    /// Whether each dimension is first brought to a mean of 0 and a variance of 1.
    pub standardize: bool,
    /// The share of the variance that PCA then keeps, if it is used.
    pub pca: Option<f64>,
    /// Decides the folds, and the tree's choice between equally good splits.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { classifier: Kind::Knn, k: 1, cost: 10.0, standardize: false, pca: None, seed: 0 }
    }
}

impl Settings {
    /// These settings under each kind, and k-NN under each number of neighbours.
    pub fn each(self, kinds: &[Kind], neighbours: &[usize]) -> Vec<Self> {
        let of_kind = |&classifier: &Kind| {
            let ks = if classifier == Kind::Knn { neighbours.to_vec() } else { vec![self.k] };
            ks.into_iter().map(move |k| Self { classifier, k, ..self })
        };
        kinds.iter().flat_map(of_kind).collect()
    }

    /// Whether it is k-NN by the method's own distance, for which nothing is fitted.
    pub(super) fn is_plain_knn(&self) -> bool {
        self.classifier == Kind::Knn && !self.standardize && self.pca.is_none()
    }

    pub(super) fn check(&self) -> Result<()> {
        let (problem, help) = match *self {
            Self { k, .. } if !(1..=MOST_NEIGHBOURS).contains(&k) => {
                (format!("k cannot be {k}"), format!("give 1 to {MOST_NEIGHBOURS} neighbours"))
            }
            Self { cost, .. } if !(1e-6..=1e6).contains(&cost) => {
                (format!("the cost cannot be {cost}"), "give 0.000001 to 1000000".into())
            }
            Self { pca: Some(share), .. } if !(f64::EPSILON..=1.0).contains(&share) => (
                format!("PCA cannot keep {share} of the variance"),
                "give a share, such as 0.95".into(),
            ),
            _ => return Ok(()),
        };
        Err(Error::invalid(problem, help))
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        to.write_str(Kind::NAMED[self.classifier as usize].0)?;
        match self.classifier {
            Kind::Knn => write!(to, ", k={}", self.k)?,
            Kind::Svm => write!(to, ", cost={}", self.cost)?,
            _ => {}
        }
        if self.standardize {
            to.write_str(", standardized")?;
        }
        self.pca.map_or(Ok(()), |share| write!(to, ", PCA {share}"))
    }
}

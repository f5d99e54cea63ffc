//! What an evaluation finds. Each [`Evaluation`] is a line of `evaluate --json`.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Estimate, Measures};

/// One row of a comparison.
#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    /// The method's spec, or the name of a descriptor made elsewhere.
    pub method: String,
    /// Whether the nearest hits were re-ranked, as `search` does for `look` and `subject`.
    pub reranked: bool,
    /// The pictures or tiles in the collection.
    pub images: usize,
    /// The measures by class, unless the pictures only have known targets.
    #[serde(flatten)]
    pub retrieval: Option<Retrieval>,
    /// The ranks of the known targets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub targets: Option<Targets>,
    /// How its weights were chosen, if they were tuned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tuning: Option<Tuning>,
    /// The values in a vector.
    pub dimensions: Option<usize>,
    /// The mean size of a stored vector.
    pub bytes: Option<usize>,
    /// The median time that one thread takes to decode and describe a picture.
    pub describe_seconds: Option<f64>,
    /// The median time that one thread takes to compare a query with the collection.
    pub search_seconds: f64,
}

impl Evaluation {
    /// Its name in a table: the method, and what was done beyond a plain ranking.
    pub fn title(&self) -> String {
        let tuned = if self.tuning.is_some() { " (tuned)" } else { "" };
        format!("{}{tuned}{}", self.method, if self.reranked { " (re-ranked)" } else { "" })
    }
}

/// How well the pictures of a query's class are found.
#[derive(Clone, Debug, Serialize)]
pub struct Retrieval {
    /// The classes that have queries.
    pub classes: usize,
    /// The queries.
    pub queries: usize,
    /// The cut-off of precision, recall and F-score.
    pub top: usize,
    /// The means over all queries.
    #[serde(flatten)]
    pub measures: Measures,
    /// The means over each class's queries.
    pub per_class: BTreeMap<String, ClassMeasures>,
    /// The precision at 1, 2, 3 and so on, up to 100.
    pub precision_at: Vec<f64>,
    /// The interpolated precision at a recall of 0, 0.1, 0.2 and so on, up to 1.
    pub precision_at_recall: Vec<f64>,
    /// Qiu's count of queries at each retrieval rate, the best rate first.
    pub retrieval_rates: Vec<RetrievalRate>,
    /// How much better it is than each earlier row.
    pub differences: Vec<Difference>,
}

/// The measures of one class.
#[derive(Clone, Debug, Serialize)]
pub struct ClassMeasures {
    /// Its queries.
    pub queries: usize,
    /// The means over them.
    #[serde(flatten)]
    pub measures: Measures,
    /// How many of them have their nearest neighbour in each class: a row of the confusion matrix.
    pub confusion: BTreeMap<String, usize>,
}

/// The queries that have `found` pictures of their class among their first `of` other hits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct RetrievalRate {
    /// The right hits.
    pub found: usize,
    /// The hits looked at.
    pub of: usize,
    /// The number of such queries.
    pub queries: usize,
}

/// One row's measures less another's. An interval that holds 0 shows no difference.
#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    /// The other row's [`Evaluation::title`].
    pub against: String,
    /// The differences.
    #[serde(flatten)]
    pub measures: Measures,
}

/// Where known targets come in their queries' rankings, the query left out (Qiu, table II).
#[derive(Clone, Debug, Serialize)]
pub struct Targets {
    /// The pairs of a query and a target.
    pub pairs: usize,
    /// The targets at or before each of the ranks 1, 10, 30 and 100.
    pub within: BTreeMap<u32, usize>,
    /// The targets after rank 100.
    pub beyond: usize,
    /// The worst rank.
    pub worst: u32,
    /// The mean rank.
    pub mean: Estimate,
    /// The mean ranking percentile (eq. 13): 1 for a first hit and 0 for a last.
    pub percentile: Estimate,
    /// How much higher its percentile is than that of each earlier row, by title.
    pub differences: BTreeMap<String, Estimate>,
}

/// The outcome of the grid search over a method's weights.
#[derive(Clone, Debug, Serialize)]
pub struct Tuning {
    /// The method with the best weights, to be used again.
    pub spec: String,
    /// The precision with the weights that it came with.
    pub untuned: Estimate,
    /// The papers' figure: the precision on the very queries that chose the weights.
    pub tuned: Estimate,
    /// The precision when each fold of queries gets the weights that the other folds chose.
    pub cross_validated: Estimate,
    /// How many sets of weights were tried.
    pub tried: usize,
}

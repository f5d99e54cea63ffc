//! Scores descriptors on labelled pictures, and compares them.
//!
//! ```no_run
//! use lookalike::evaluate::{Dataset, Measure, Options, evaluate};
//!
//! let dataset = Dataset::from_folder("textures", &())?;
//! let entrants = [lookalike::Method::default().into()];
//! let comparison = evaluate(&dataset, &entrants, &Options::default(), &())?;
//! for row in &comparison.rows {
//!     println!("{}: {:?}", row.title(), row.retrieval.as_ref().map(|r| r.measures[Measure::Map]));
//! }
//! # Ok::<(), lookalike::Error>(())
//! ```

mod contender;
mod dataset;
mod describe;
pub(crate) mod described;
pub(crate) mod folds;
pub(crate) mod foreign;
mod measures;
mod protocol;
pub(crate) mod ranker;
pub(crate) mod ranking;
mod read;
mod report;
mod results;
mod score;
mod sheet;
mod sheets;
mod statistics;
mod sweep;
mod tiles;
mod tune;

pub(crate) use contender::Contender;
pub use contender::{Entrant, Function};
pub use dataset::{Dataset, Item, Sources};
pub use measures::{Measure, Measures};
pub use read::Vectors;
pub use results::{
    ClassMeasures, Difference, Evaluation, Retrieval, RetrievalRate, Targets, Tuning,
};
pub use sheet::{Cell, Sheet};
pub use statistics::Estimate;
pub use sweep::{Sweep, methods};

use crate::{Error, Progress, Result, Skipped};
use described::Described;
use protocol::Protocol;
use score::Answers;

/// How to score.
#[derive(Clone, Debug)]
pub struct Options {
    /// The cut-off. Without it, 20 or the size of the smallest class, whichever is less.
    pub top: Option<usize>,
    /// Whether to re-rank where `search` would. A lone entrant then gets only its re-ranked row;
    /// among several, that follows its plain row.
    pub rerank: bool,
    /// Whether to search each method's weights for the best precision.
    pub tune: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { top: None, rerank: true, tune: false }
    }
}

/// The outcome of [`evaluate`].
pub struct Comparison {
    /// The rows, in the order of the entrants.
    pub rows: Vec<Evaluation>,
    dataset: Dataset,
    set: Described,
    protocol: Protocol,
    /// For each row, its contender's place and its answers.
    answers: Vec<(usize, Answers)>,
}

impl Comparison {
    /// The files that were left out, each with the reason.
    pub fn skipped(&self) -> &[Skipped] {
        &self.set.skipped
    }

    fn add_row(
        &mut self,
        at: usize,
        reranked: bool,
        tuning: Option<Tuning>,
        progress: &dyn Progress,
    ) -> Result<()> {
        let (set, protocol, contender) = (&self.set, &self.protocol, &self.set.contenders[at]);
        let mut answers = Answers::new(set, protocol, contender, reranked, progress)?;
        let earlier = self.rows.iter().zip(&self.answers).map(|(row, (_, a))| (row.title(), a));
        let earlier: Vec<_> = earlier.collect();
        let (dimensions, bytes) = contender.size().unzip();
        self.rows.push(Evaluation {
            method: contender.name.clone(),
            reranked,
            images: set.collection.len(),
            retrieval: answers.retrieval(set, protocol, &earlier),
            targets: answers.targets(&earlier),
            tuning,
            dimensions,
            bytes,
            describe_seconds: contender.describe_seconds,
            search_seconds: statistics::median(std::mem::take(&mut answers.seconds)).unwrap_or(0.0),
        });
        self.answers.push((at, answers));
        Ok(())
    }
}

/// Scores each entrant with every picture as a query, by the code that `search` runs.
pub fn evaluate(
    dataset: &Dataset,
    entrants: &[Entrant],
    options: &Options,
    progress: &dyn Progress,
) -> Result<Comparison> {
    check(dataset, entrants, options)?;
    let set = Described::new(dataset, entrants, progress)?;
    let protocol = Protocol::new(dataset, &set, options.top, progress)?;
    let (rows, answers) = Default::default();
    let mut comparison = Comparison { rows, dataset: dataset.clone(), set, protocol, answers };
    for at in 0..entrants.len() {
        let Comparison { set, protocol, .. } = &mut comparison;
        let mut tuning = None;
        if options.tune
            && let Some(tuned) = tune::tune(set, protocol, &set.contenders[at], progress)?
        {
            (set.contenders[at], tuning) = (tuned.0, Some(tuned.1));
        }
        let reranked = options.rerank && set.contenders[at].space().is_some_and(|s| s.can_rerank());
        if !reranked || entrants.len() > 1 {
            comparison.add_row(at, false, tuning, progress)?;
        }
        if reranked {
            comparison.add_row(at, true, None, progress)?;
        }
    }
    Ok(comparison)
}

/// Refuses what is plainly wrong before any picture is read.
fn check(dataset: &Dataset, entrants: &[Entrant], options: &Options) -> Result<()> {
    if dataset.targets.is_empty() && dataset.items.iter().all(|item| item.label.is_none()) {
        return Err(protocol::nothing_to_score("the pictures have no classes"));
    }
    let is_tunable = |e: &Entrant| matches!(e, Entrant::Method(method) if tune::is_tunable(method));
    if options.tune && !entrants.iter().any(is_tunable) {
        let help = "name a method with several features, as in `--method edbtc1`";
        return Err(Error::invalid("no method has weights to tune", help));
    }
    Ok(())
}

//! Asks a contender every query, and sums up the answers.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::contender::Contender;
use super::described::Described;
use super::measures::{CURVE_LENGTH, Outcome, RECALL_STEPS, found_within};
use super::protocol::Protocol;
use super::ranker::Ranker;
use super::{ClassMeasures, Estimate, Measures, Retrieval, RetrievalRate, Targets};
use crate::{Progress, Result, Unit};

/// The ranks by which Qiu counts targets.
pub(super) const BANDS: [u32; 4] = [1, 10, 30, 100];

/// One row's answers, in the protocol's order of queries.
pub(super) struct Answers {
    pub outcomes: Vec<Outcome>,
    /// Each query's first hit other than itself.
    nearest: Vec<u32>,
    /// Each query's right hits within Qiu's cut-off.
    found: Vec<usize>,
    /// Each known target's rank, and the last rank that it could have had.
    target_ranks: Vec<(u32, u32)>,
    pub seconds: Vec<f64>,
}

impl Answers {
    pub fn new(
        set: &Described,
        protocol: &Protocol,
        contender: &Contender,
        reranked: bool,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let total = protocol.queries.len() + protocol.targets.len();
        progress.start(&format!("ranking by {}", contender.name), Some(total as u64), Unit::Items);
        let ranker = || Ranker::new(set, contender, reranked);
        let by_class = protocol.queries.par_iter().map_init(ranker, |ranker, &query| {
            progress.step(1)?;
            let seconds = ranker.load(query.0);
            let ranks = ranker.ranks(&protocol.relevant(query));
            let outcome = Outcome::new(&ranks, protocol.inside, protocol.top);
            Ok(((outcome, ranker.hits(1)[0]), (found_within(&ranks, protocol.rate_top), seconds)))
        });
        let ((outcomes, nearest), (found, mut seconds)): (_, (_, Vec<_>)) =
            by_class.collect::<Result<_>>()?;

        let by_target = protocol.targets.par_iter().map_init(ranker, |ranker, (query, targets)| {
            progress.step(1)?;
            let seconds = ranker.load(*query);
            let size = set.collection.len() as u32;
            let last = size - u32::from(*query < size);
            let ranks = targets.iter().map(|&target| (ranker.ranks(&[target])[0], last));
            Ok((ranks.collect::<Vec<_>>(), seconds))
        });
        let (ranks, more_seconds): (Vec<_>, Vec<_>) = by_target.collect::<Result<_>>()?;
        seconds.extend(more_seconds);
        Ok(Self { outcomes, nearest, found, target_ranks: ranks.concat(), seconds })
    }

    /// The measures by class, and how they differ from those of the `earlier` rows.
    pub fn retrieval(
        &self,
        set: &Described,
        protocol: &Protocol,
        earlier: &[(String, &Self)],
    ) -> Option<Retrieval> {
        self.outcomes.first()?;
        let count = self.outcomes.len() as f64;
        let precision_at = |k: u32| {
            let found = self.outcomes.iter().map(|o| (o.first_hits & ((1 << k) - 1)).count_ones());
            found.map(f64::from).sum::<f64>() / f64::from(k) / count
        };
        let at_recall = |step: usize| {
            self.outcomes.iter().map(|o| f64::from(o.interpolated[step])).sum::<f64>() / count
        };
        let mut queries = vec![0; protocol.rate_top + 1];
        self.found.iter().for_each(|&found| queries[found] += 1);
        let rate = |(found, queries)| RetrievalRate { found, of: protocol.rate_top, queries };
        let difference = |(title, other): &(String, &Self)| super::Difference {
            against: title.clone(),
            measures: Measures::difference(&self.outcomes, &other.outcomes),
        };
        let per_class = self.per_class(set, protocol);
        let curve_length = CURVE_LENGTH.min(set.collection.len() as u32);
        Some(Retrieval {
            classes: per_class.len(),
            queries: self.outcomes.len(),
            top: protocol.top,
            measures: Measures::of(self.outcomes.iter()),
            per_class,
            precision_at: (1..=curve_length).map(precision_at).collect(),
            precision_at_recall: (0..=RECALL_STEPS).map(at_recall).collect(),
            retrieval_rates: queries.into_iter().enumerate().rev().map(rate).collect(),
            differences: earlier.par_iter().map(difference).collect(),
        })
    }

    /// The ranks of the known targets, and how they differ from those of the `earlier` rows.
    pub fn targets(&self, earlier: &[(String, &Self)]) -> Option<Targets> {
        let ranks = self.target_ranks.iter().map(|&(rank, _)| rank);
        let within = BANDS.map(|band| (band, ranks.clone().filter(|&rank| rank <= band).count()));
        let last = self.target_ranks.iter().map(|&(_, last)| last).max()?;
        let difference = |(title, other): &(String, &Self)| {
            let pairs = self.percentiles().zip(other.percentiles());
            (title.clone(), Estimate::mean(pairs.map(|(ours, theirs)| ours - theirs), -1.0, 1.0))
        };
        Some(Targets {
            pairs: ranks.len(),
            beyond: ranks.len() - within[BANDS.len() - 1].1,
            within: within.into(),
            worst: ranks.clone().max()?,
            mean: Estimate::mean(ranks.map(f64::from), 1.0, last.into()),
            percentile: Estimate::mean(self.percentiles(), 0.0, 1.0),
            differences: earlier.iter().map(difference).collect(),
        })
    }

    fn percentiles(&self) -> impl Iterator<Item = f64> + Clone {
        let percentile =
            |&(rank, last): &(u32, u32)| 1.0 - f64::from(rank - 1) / f64::from(last.max(2) - 1);
        self.target_ranks.iter().map(percentile)
    }

    fn per_class(&self, set: &Described, protocol: &Protocol) -> BTreeMap<String, ClassMeasures> {
        let mut by_class = BTreeMap::<u32, Vec<usize>>::new();
        for (at, &(_, class)) in protocol.queries.iter().enumerate() {
            by_class.entry(class).or_default().push(at);
        }
        let name = |class: u32| set.classes[class as usize].clone();
        let measured = |(class, queries): (u32, Vec<usize>)| {
            let mut confusion = BTreeMap::new();
            for &at in &queries {
                let found = set.samples[self.nearest[at] as usize].class;
                *confusion.entry(found.map(name).unwrap_or_default()).or_default() += 1;
            }
            let measures = Measures::of(queries.iter().map(|&at| &self.outcomes[at]));
            (name(class), ClassMeasures { queries: queries.len(), measures, confusion })
        };
        by_class.into_iter().map(measured).collect()
    }
}

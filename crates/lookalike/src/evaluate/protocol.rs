//! Which pictures are queries, and what their right answers are.

use std::collections::BTreeMap;

use super::Dataset;
use super::described::Described;
use crate::{Error, Progress, Result};

/// The cut-off, unless a class is smaller.
const USUAL_TOP: usize = 20;

/// The questions that every contender is asked.
pub(super) struct Protocol {
    /// The queries that are scored by class, as (row, class).
    pub queries: Vec<(u32, u32)>,
    /// The rising rows of each class in the collection.
    pub members: Vec<Vec<u32>>,
    /// Whether the queries are in the collection.
    pub inside: bool,
    pub top: usize,
    /// Qiu's cut-off: `top`, or the fewest right answers that any query has besides itself.
    pub rate_top: usize,
    /// Each query with known targets, and their rising rows.
    pub targets: Vec<(u32, Vec<u32>)>,
}

impl Protocol {
    pub fn new(
        dataset: &Dataset,
        set: &Described,
        top: Option<usize>,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let (members, size) = (set.members(), set.collection.len());
        let inside = dataset.items.iter().all(|item| !item.apart);
        let rows = (0..).zip(&set.samples).skip(if inside { 0 } else { size });
        let mut queries: Vec<_> = rows.filter_map(|(row, one)| Some((row, one.class?))).collect();
        let others = |class: u32| members[class as usize].len() - usize::from(inside);
        let mut unscored: Vec<_> =
            queries.extract_if(.., |q| others(q.1) == 0).map(|q| q.1).collect();
        unscored.sort_unstable();
        unscored.dedup();
        let why = if inside { "only one picture" } else { "no picture in the collection" };
        let unscored = unscored.iter().map(|&class| set.classes[class as usize].escape_debug());
        let unscored: Vec<_> =
            unscored.map(|name| format!("the class `{name}` has {why}")).collect();

        let targets = targets(dataset, set)?;
        if queries.iter().all(|&(_, class)| members[class as usize].len() == size) {
            if targets.is_empty() {
                return Err(nothing_to_score(match (&set.classes[..], unscored.first()) {
                    (_, Some(problem)) => format!("no class can be scored: {problem}"),
                    ([only], _) => format!("`{only}` is the only class"),
                    _ => "no query has a class that can be told from another".into(),
                }));
            }
            queries.clear();
        } else {
            unscored
                .iter()
                .for_each(|problem| progress.note(&format!("{problem}, so it is not scored")));
        }
        let fewest = queries.iter().map(|&(_, class)| others(class)).min().unwrap_or(size);
        let top = top.unwrap_or(USUAL_TOP.min(size).min(fewest + usize::from(inside)));
        if !(1..=size).contains(&top) {
            let problem = format!("`--top` cannot be {top} with {size} pictures");
            return Err(Error::invalid(problem, format!("give a number from 1 to {size}")));
        }
        Ok(Self { queries, members, inside, top, rate_top: top.min(fewest), targets })
    }

    /// The rising rows of a query's class, without the query.
    pub fn relevant(&self, (row, class): (u32, u32)) -> Vec<u32> {
        self.members[class as usize].iter().copied().filter(|&other| other != row).collect()
    }
}

fn targets(dataset: &Dataset, set: &Described) -> Result<Vec<(u32, Vec<u32>)>> {
    let rows: BTreeMap<_, _> = set.samples.iter().map(|sample| sample.item).zip(0u32..).collect();
    let mut targets = BTreeMap::<_, Vec<_>>::new();
    for (query, target) in &dataset.targets {
        // A picture that has no row has been reported as skipped.
        let (Some(&from), Some(&to)) = (rows.get(query), rows.get(target)) else { continue };
        if from == to || to as usize >= set.collection.len() {
            let problem =
                format!("{} cannot be a target of {}", dataset.name(*target), dataset.name(*query));
            return Err(Error::invalid(problem, "name another picture of the collection"));
        }
        let known = targets.entry(from).or_default();
        if let Err(place) = known.binary_search(&to) {
            known.insert(place, to);
        }
    }
    Ok(targets.into_iter().collect())
}

pub(super) fn nothing_to_score(problem: impl Into<String>) -> Error {
    let help = "give two or more classes of two or more pictures: as subfolders, with `--labels` \
                or with `--tiles`";
    Error::invalid(problem, help)
}

//! A dataset as rows of vectors.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use lookalike_picture::Region;

use super::contender::{Contender, Nearness};
use super::describe::{Drawn, Plan};
use super::statistics::median;
use super::{Dataset, Entrant, Vectors, foreign, tiles};
use crate::search::Space;
use crate::vector::{Rows, Table};
use crate::{ContentHash, Error, Progress, Result, Skipped, method};

/// A picture or tile that has been described.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub item: usize,
    pub tile: Option<Region>,
    /// Its place in [`Described::classes`].
    pub class: Option<u32>,
}

impl Sample {
    /// Its path, and for a tile `#x,y`.
    pub fn name(&self, dataset: &Dataset) -> String {
        let place = self.tile.map(|tile| format!("#{},{}", tile.x, tile.y));
        dataset.name(self.item) + &place.unwrap_or_default()
    }
}

/// A dataset as rows. The collection comes first, in the order of its content hashes, so that a
/// tie can go to the lower row without regard to class or name.
pub(crate) struct Described {
    pub samples: Vec<Sample>,
    /// The rows of the collection: 0, 1, 2 and so on. Queries that are kept apart follow.
    pub collection: Vec<u32>,
    /// The labels, sorted.
    pub classes: Vec<String>,
    pub contenders: Vec<Contender>,
    pub skipped: Vec<Skipped>,
}

impl Described {
    /// Fits what needs fitting, and describes every picture that all the entrants can describe.
    pub fn new(set: &Dataset, entrants: &[Entrant], progress: &dyn Progress) -> Result<Self> {
        entrants.iter().try_for_each(|entrant| check(entrant, set))?;
        let entrants = fitted(entrants, set, progress)?;
        let mut plan = Plan::default();
        let places: Vec<_> = entrants.iter().map(|entrant| plan.add(entrant)).collect();
        let (items, lacking) = with_vectors(set, &entrants);
        let (mut drawn, unread) = plan.run(set, &items, progress)?;
        if let (true, Some(Skipped { path, reason })) = (drawn.is_empty(), unread.first()) {
            let problem = format!("no picture could be used; {}: {reason}", path.display());
            return Err(Error::invalid(problem, "check the folder and the options"));
        }
        drawn.sort_by_cached_key(|one| (set.items[one.item].apart, one.key, shuffled(one)));

        let label = |one: &Drawn| set.items[one.item].label.as_ref();
        let labels: BTreeSet<_> = drawn.iter().filter_map(label).collect();
        let classes: BTreeMap<_, _> = labels.iter().copied().zip(0..).collect();
        let sample = |one: &Drawn| Sample {
            item: one.item,
            tile: one.tile,
            class: label(one).map(|label| classes[label]),
        };
        let inside = drawn.partition_point(|one| !set.items[one.item].apart) as u32;
        let columns = (plan.descriptors.iter().enumerate()).map(|(at, descriptor)| {
            let rows = drawn.iter_mut().map(|one| (one.key, std::mem::take(&mut one.vectors[at])));
            Arc::new(Rows::new(descriptor.layout().clone(), rows))
        });
        let tables = Tables { columns: columns.collect(), plan: &plan, drawn: &drawn, inside };
        let contender = |(entrant, place)| tables.contender(entrant, place, set);
        Ok(Self {
            samples: drawn.iter().map(sample).collect(),
            collection: (0..inside).collect(),
            classes: labels.into_iter().cloned().collect(),
            contenders: entrants.iter().zip(places).map(contender).collect::<Result<_>>()?,
            skipped: [set.skipped.clone(), lacking, unread].concat(),
        })
    }

    /// The rising rows of each class in the collection.
    pub fn members(&self) -> Vec<Vec<u32>> {
        let mut members = vec![Vec::new(); self.classes.len()];
        for (&row, sample) in self.collection.iter().zip(&self.samples) {
            sample.class.into_iter().for_each(|class| members[class as usize].push(row));
        }
        members
    }
}

/// Orders identical pictures by chance.
fn shuffled(drawn: &Drawn) -> ContentHash {
    let (x, y) = drawn.tile.map_or((0, 0), |tile| (tile.x, tile.y));
    ContentHash::of([drawn.item as u32, x, y].map(u32::to_le_bytes).as_flattened())
}

fn check(entrant: &Entrant, set: &Dataset) -> Result<()> {
    let (name, pictures) = (entrant.name(), set.items.len());
    let problem = match entrant {
        Entrant::Method(_) | Entrant::Function { .. } => return Ok(()),
        _ if set.tiles.is_some() => format!("`{name}` is for whole pictures, not for tiles"),
        Entrant::Vectors { vectors, .. } if vectors.count() != pictures => {
            format!("`{name}` has {} vectors for {pictures} pictures", vectors.count())
        }
        Entrant::Distances { matrix, .. } if matrix.len() != pictures * pictures => {
            format!("`{name}` has {} distances for {pictures} pictures", matrix.len())
        }
        Entrant::Distances { matrix, .. } if matrix.iter().any(|distance| distance.is_nan()) => {
            format!("`{name}` has a distance that is not a number")
        }
        _ => return Ok(()),
    };
    Err(Error::invalid(problem, "give one row of numbers for each picture that is scored"))
}

/// The entrants with their codebooks, each fitted once, on the collection and without labels.
fn fitted(entrants: &[Entrant], set: &Dataset, progress: &dyn Progress) -> Result<Vec<Entrant>> {
    let mut entrants = entrants.to_vec();
    let methods = entrants.iter_mut().filter_map(|entrant| match entrant {
        Entrant::Method(method) => Some(method.descriptors_mut()),
        _ => None,
    });
    let unfitted: Vec<_> = methods.flatten().filter(|d| d.needs_model()).collect();
    let mut distinct: BTreeMap<_, _> =
        unfitted.iter().map(|d| (d.id().to_owned(), (**d).clone())).collect();
    if !distinct.is_empty() {
        let collection = set.items.iter().filter(|item| !item.apart);
        let mut pictures: Vec<_> = collection.filter_map(|item| item.input.clone()).collect();
        if let Some(side) = set.tiles {
            pictures = tiles::sample(&pictures, side, progress);
        }
        method::fit(distinct.values_mut(), &pictures, progress)?;
    }
    unfitted.into_iter().for_each(|descriptor| *descriptor = distinct[descriptor.id()].clone());
    Ok(entrants)
}

/// The items that every given set of vectors covers, and the rest. All entrants must be scored on
/// the same pictures.
fn with_vectors(set: &Dataset, entrants: &[Entrant]) -> (Vec<usize>, Vec<Skipped>) {
    let (mut items, mut lacking) = (Vec::new(), Vec::new());
    for item in 0..set.items.len() {
        let lacks = |e: &&Entrant| matches!(e, Entrant::Vectors { vectors, .. } if vectors.of(item).is_none());
        match entrants.iter().find(lacks) {
            Some(entrant) => {
                lacking.push(set.skip(item, format!("`{}` has no vector for it", entrant.name())))
            }
            None => items.push(item),
        }
    }
    (items, lacking)
}

/// What the contenders' tables are made from.
struct Tables<'a> {
    columns: Vec<Arc<Rows>>,
    plan: &'a Plan<'a>,
    drawn: &'a [Drawn],
    inside: u32,
}

impl Tables<'_> {
    fn contender(&self, entrant: &Entrant, place: usize, set: &Dataset) -> Result<Contender> {
        let seconds =
            |at| median(self.drawn.iter().filter_map(|d| d.seconds.get(at).copied()).collect());
        let (mut method, mut describe_seconds) = (None, None);
        let nearness = match entrant {
            Entrant::Method(own) => {
                let columns = self.plan.methods[place].iter().map(|&at| self.columns[at].clone());
                (method, describe_seconds) = (Some(own.clone()), seconds(place));
                let table = Table::new(columns.collect()).filtered(&(0..self.inside).collect());
                Nearness::Similarity(Space::new(own, table))
            }
            Entrant::Function { name, distance, .. } => {
                describe_seconds = seconds(self.plan.methods.len() + place);
                let vectors = self.returned(name, place, set)?;
                let rows = (0..vectors.count()).filter_map(|row| vectors.of(row));
                Nearness::Distance(foreign::space(vectors.dimensions(), *distance, rows))
            }
            Entrant::Vectors { vectors, distance, .. } => {
                let rows = self.drawn.iter().filter_map(|one| vectors.of(one.item));
                Nearness::Distance(foreign::space(vectors.dimensions(), *distance, rows))
            }
            Entrant::Distances { matrix, .. } => {
                Nearness::Matrix { side: set.items.len(), distances: matrix.clone() }
            }
        };
        Ok(Contender { name: entrant.name(), method, nearness, describe_seconds })
    }

    /// What a function gave, row by row.
    fn returned(&self, name: &str, place: usize, set: &Dataset) -> Result<Vectors> {
        let length = self.drawn.first().map_or(0, |first| first.values[place].len());
        let is_odd =
            |values: &[f32]| values.len() != length || !values.iter().all(|v| v.is_finite());
        if let Some(odd) = self.drawn.iter().find(|one| is_odd(&one.values[place])) {
            let problem =
                format!("`{name}` did not give {length} finite numbers for {}", set.name(odd.item));
            return Err(Error::invalid(
                problem,
                "return a vector of the same length for every picture",
            ));
        }
        Vectors::new(
            length,
            self.drawn.iter().flat_map(|one| &one.values[place]).copied().collect(),
        )
    }
}

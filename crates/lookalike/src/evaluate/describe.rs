//! Reads each picture once, for all entrants.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use lookalike_picture::{Picture, Region, Source};
use rayon::prelude::*;

use super::contender::Function;
use super::{Dataset, Entrant, tiles};
use crate::method::Descriptor;
use crate::vector::Vector;
use crate::{ContentHash, Error, Method, Progress, Result, Skipped, Unit};

/// Each entrant is timed alone, decoding included, on about this many pictures.
const TIMED: usize = 16;

/// What is drawn from each picture. Entrants that differ only in distance or weights share.
#[derive(Default)]
pub(super) struct Plan<'a> {
    pub descriptors: Vec<&'a Descriptor>,
    /// Each distinct method, as places in `descriptors`.
    pub methods: Vec<Vec<usize>>,
    pub functions: Vec<&'a Function>,
}

/// What was drawn from one picture or tile.
pub(super) struct Drawn {
    pub item: usize,
    pub tile: Option<Region>,
    pub key: u64,
    pub vectors: Vec<Vector>,
    pub values: Vec<Vec<f32>>,
    /// For each of the plan's methods and then each function, if this picture was timed.
    pub seconds: Vec<f64>,
}

/// Why a picture gave nothing.
enum Failure {
    Picture(Error),
    Run(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        if matches!(error, Error::Cancelled) { Self::Run(error) } else { Self::Picture(error) }
    }
}

impl<'a> Plan<'a> {
    /// Adds what an entrant needs. Gives its place among the methods or among the functions.
    pub fn add(&mut self, entrant: &'a Entrant) -> usize {
        match entrant {
            Entrant::Method(method) => self.add_method(method),
            Entrant::Function { describe, .. } => {
                place(&mut self.functions, &**describe, |a, b| std::ptr::addr_eq(*a, *b))
            }
            Entrant::Vectors { .. } | Entrant::Distances { .. } => 0,
        }
    }

    fn add_method(&mut self, method: &'a Method) -> usize {
        let same = |a: &&Descriptor, b: &&Descriptor| (a.id(), a.model()) == (b.id(), b.model());
        let columns = method.descriptors().map(|d| place(&mut self.descriptors, d, same)).collect();
        place(&mut self.methods, columns, Vec::eq)
    }

    /// Describes the items, and names those that could not be read.
    pub fn run(
        &self,
        set: &Dataset,
        items: &[usize],
        progress: &dyn Progress,
    ) -> Result<(Vec<Drawn>, Vec<Skipped>)> {
        self.descriptors.iter().try_for_each(|descriptor| descriptor.prepare(progress))?;
        progress.start("describing", Some(items.len() as u64), Unit::Items);
        let (stride, tile_count) = ((items.len() / TIMED).max(TIMED), AtomicUsize::new(0));
        let one = |(at, &item): (usize, &usize)| {
            progress.step(1)?;
            let timed = at % stride == 0;
            let drawn = match set.tiles {
                Some(side) => self.draw_tiles(set, item, side, &tile_count, progress),
                None => self.draw_whole(set, item, timed, progress).map(|drawn| vec![drawn]),
            };
            match drawn {
                Ok(drawn) => Ok((drawn, None)),
                Err(Failure::Picture(error)) => {
                    Ok((Vec::new(), Some(set.skip(item, error.reason()))))
                }
                Err(Failure::Run(error)) => Err(error),
            }
        };
        let results: Vec<_> = items.par_iter().enumerate().map(one).collect::<Result<_>>()?;
        let (drawn, skipped): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        Ok((drawn.into_iter().flatten().collect(), skipped.into_iter().flatten().collect()))
    }

    fn draw_whole(
        &self,
        set: &Dataset,
        item: usize,
        timed: bool,
        progress: &dyn Progress,
    ) -> Outcome<Drawn> {
        let input = set.items[item].input.as_ref();
        if self.descriptors.is_empty() && self.functions.is_empty() {
            let key = input.map(|input| input.hash()).transpose()?.map_or(0, ContentHash::key);
            let (vectors, values, seconds) = Default::default();
            return Ok(Drawn { item, tile: None, key, vectors, values, seconds });
        }
        set.input(item).map_err(Failure::Run)?.read(|source| {
            let drawn = self.draw(source, item, timed);
            note_damage(source, set, item, progress);
            Ok(drawn)
        })?
    }

    fn draw_tiles(
        &self,
        set: &Dataset,
        item: usize,
        side: u32,
        count: &AtomicUsize,
        progress: &dyn Progress,
    ) -> Outcome<Vec<Drawn>> {
        let picture = set.input(item).map_err(Failure::Run)?.read(|source| {
            let picture = source.picture()?;
            note_damage(source, set, item, progress);
            Ok(picture)
        })?;
        let regions = tiles::regions(&picture, side)?;
        let before = count.fetch_add(regions.len(), Ordering::Relaxed);
        tiles::check_count(before + regions.len()).map_err(Failure::Run)?;
        let one = |(at, region): (usize, Region)| {
            progress.step(0)?;
            let source = Source::from_picture(picture.crop(region).map_err(Error::from)?);
            let drawn = self.draw(&source, item, at == 0 && item < TIMED)?;
            Ok(Drawn { tile: Some(region), ..drawn })
        };
        regions.into_par_iter().enumerate().map(one).collect()
    }

    fn draw(&self, source: &Source, item: usize, timed: bool) -> Outcome<Drawn> {
        let vectors = self.descriptors.iter().map(|d| d.extract(source)).collect::<Result<_>>()?;
        let key = match source.bytes() {
            [] => ContentHash::of(source.picture().map_err(Error::from)?.rgb()).key(),
            bytes => ContentHash::of(bytes).key(),
        };
        let (mut seconds, mut values) = (Vec::new(), Vec::new());
        for columns in self.methods.iter().filter(|_| timed) {
            let (fresh, start) = (fresh(source)?, Instant::now());
            columns.iter().try_for_each(|&at| self.descriptors[at].extract(&fresh).map(drop))?;
            seconds.push(start.elapsed().as_secs_f64());
        }
        for function in &self.functions {
            let fresh = timed.then(|| fresh(source)).transpose()?;
            let start = Instant::now();
            let picture = fresh.as_ref().unwrap_or(source).picture().map_err(Error::from)?;
            values.push(function(&picture).map_err(Failure::Run)?);
            seconds.extend(timed.then(|| start.elapsed().as_secs_f64()));
        }
        Ok(Drawn { item, tile: None, key, vectors, values, seconds })
    }
}

type Outcome<T> = std::result::Result<T, Failure>;

fn note_damage(source: &Source, set: &Dataset, item: usize, progress: &dyn Progress) {
    if let Some(damage) = source.damage() {
        progress
            .note(&format!("only part of {} was read: {damage}", set.name(item).escape_debug()));
    }
}

/// The same picture with nothing decoded yet, so that no entrant profits from another's work.
fn fresh<'a>(source: &'a Source) -> Result<Source<'a>> {
    Ok(match source.bytes() {
        [] => Source::from_picture(Picture::clone(&*source.picture()?)),
        bytes => Source::from_bytes(bytes)?,
    })
}

/// Where an item is in a list, to which it is added if it is new.
fn place<T>(list: &mut Vec<T>, item: T, same: impl Fn(&T, &T) -> bool) -> usize {
    list.iter().position(|known| same(known, &item)).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

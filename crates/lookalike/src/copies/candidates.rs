//! Finds the pairs that may be copies, without trying all pairs.
//!
//! The signatures of whole pictures go into a neighbour index, and every picture asks it for those
//! like each of its windows. An answer also says roughly where the one lies in the other, so a
//! stranger is dismissed by a few steps of alignment.

use rayon::prelude::*;

use super::alignment::{Alignment, Orientation};
use super::effort::Effort;
use super::prints::{Prints, Slot};
use super::screen::{LEAST_COSINE, Match};
use super::signature::{LENGTH, Signature, window};
use crate::neighbours::{self, Join};
use crate::{Progress, Result};

/// The pictures that ask at a time. Each batch reads all of the neighbour index.
const BATCH: usize = 16_384;
/// How near to 0 a coefficient of a row must be for the row to be stored in both orientations.
const ROW_DOUBT: i32 = 12;
/// Whole pictures with signatures this alike go straight to the proof.
const SURE_COSINE: f32 = 0.97;

/// A signature in one orientation, and what it describes: a picture for rows, a window for queries.
#[derive(Clone, Copy)]
struct Label(u32, Orientation);

/// Places in `outers` and `inners` whose thumbnails match, the inner being all or part of the outer.
/// It depends on the order of `inners`, but not on their slots.
pub(super) fn pairs(
    prints: &Prints,
    outers: &[Slot],
    inners: &[Slot],
    effort: Effort,
    progress: &dyn Progress,
) -> Result<Vec<(u32, u32)>> {
    if outers.is_empty() || inners.is_empty() {
        return Ok(Vec::new());
    }
    let (mut rows, mut labels) = (Vec::new(), Vec::new());
    for (batch, slots) in inners.chunks(BATCH).enumerate() {
        let whole = |&slot| Ok(Signature::of_whole(&prints.get(slot)?.grey()));
        let wholes: Vec<Signature> = slots.par_iter().map(whole).collect::<Result<_>>()?;
        append(&mut rows, &mut labels, &wholes, batch * BATCH, ROW_DOUBT);
        progress.step(0)?;
    }
    let search = Search { prints, inners, join: Join::new(&rows), labels, effort };
    let mut pairs = Vec::new();
    for (batch, slots) in outers.chunks(BATCH).enumerate() {
        for (found, outer) in search.ask(slots, progress)?.into_iter().zip((batch * BATCH) as u32..)
        {
            pairs.extend(found.into_iter().map(|inner| (outer, inner)));
        }
    }
    Ok(pairs)
}

/// As [`pairs`], with either side as the inner, and each pair once.
pub(super) fn pairs_both_ways(
    prints: &Prints,
    first: &[Slot],
    second: &[Slot],
    progress: &dyn Progress,
) -> Result<Vec<(u32, u32)>> {
    let ask = |outers: &[Slot], inners| {
        pairs(prints, outers, inners, Effort::for_all_pairs(outers.len()), progress)
    };
    let mut found = ask(first, second)?;
    found.extend(ask(second, first)?.into_iter().map(|(a, b)| (b, a)));
    found.sort_unstable();
    found.dedup();
    Ok(found)
}

/// The whole of every inner picture, ready for the outer ones to ask.
struct Search<'a> {
    prints: &'a Prints,
    inners: &'a [Slot],
    join: Join<'a>,
    labels: Vec<Label>,
    effort: Effort,
}

impl Search<'_> {
    /// For each outer picture, the places of the inner ones that match it.
    fn ask(&self, outers: &[Slot], progress: &dyn Progress) -> Result<Vec<Vec<u32>>> {
        let effort = self.effort;
        let queries_of = |&slot| {
            let (mut queries, mut windows) = (Vec::new(), Vec::new());
            let signatures = Signature::of_windows(&self.prints.get(slot)?.grey());
            append(&mut queries, &mut windows, &signatures, 0, effort.doubt);
            Ok((queries, windows))
        };
        let (queries, windows): (Vec<_>, Vec<_>) =
            outers.par_iter().map(queries_of).collect::<Result<_>>()?;
        let answers = self.join.nearest(&queries.concat(), effort.answers, effort.rows);
        let mut answers = answers.iter();
        let answers: Vec<Vec<_>> =
            windows.iter().map(|of| answers.by_ref().take(of.len()).collect()).collect();
        let screen = |at: usize| {
            progress.step(1)?;
            self.screened(outers[at], leads(&windows[at], &answers[at], &self.labels))
        };
        (0..outers.len()).into_par_iter().map(screen).collect()
    }

    fn screened(&self, outer: Slot, leads: Vec<Lead>) -> Result<Vec<u32>> {
        let (print, mut effort, mut found) = (self.prints.get(outer)?, self.effort, Vec::new());
        for Lead { dot, inner: Label(inner, its_way), window: Label(number, our_way) } in leads {
            if effort.strangers == 0 || found.len() == effort.pairs {
                break;
            }
            let slot = self.inners[inner as usize];
            if slot == outer {
                continue;
            }
            let other = self.prints.get(slot)?;
            let turn = its_way.back().inverse().then(our_way.back());
            let guess = turn.then(Alignment::onto(window(number as usize)));
            let is_exact = || {
                Signature::cosine(dot) >= SURE_COSINE
                    || Match::exactly(&other, &print, turn).is_some()
            };
            let will_do = |found: Match| effort.lenient || found.is_beyond_chance();
            if number == 0 && is_exact() || Match::near(&other, &print, guess).is_some_and(will_do)
            {
                found.push(inner);
            } else {
                effort.strangers -= 1;
            }
        }
        Ok(found)
    }
}

/// Adds signatures, numbered from `first`, each in its likely orientations.
fn append(
    vectors: &mut Vec<[i8; LENGTH]>,
    labels: &mut Vec<Label>,
    signatures: &[Signature],
    first: usize,
    doubt: i32,
) {
    for (signature, number) in signatures.iter().zip(first as u32..) {
        for orientation in signature.likely_orientations(doubt) {
            vectors.push(signature.oriented(orientation).0);
            labels.push(Label(number, orientation));
        }
    }
}

/// A picture whose whole is like a window of the one that asked.
struct Lead {
    dot: i32,
    inner: Label,
    window: Label,
}

/// The best lead to each picture, the best first.
fn leads(windows: &[Label], answers: &[&[neighbours::Match]], labels: &[Label]) -> Vec<Lead> {
    let mut leads = Vec::new();
    for (&window, answers) in windows.iter().zip(answers) {
        let likely = answers.iter().filter(|answer| Signature::cosine(answer.dot) >= LEAST_COSINE);
        leads.extend(likely.map(|answer| Lead {
            dot: answer.dot,
            inner: labels[answer.row as usize],
            window,
        }));
    }
    leads.sort_by_key(|lead| (lead.inner.0, -lead.dot));
    leads.dedup_by_key(|lead| lead.inner.0);
    leads.sort_by_key(|lead| -lead.dot);
    leads
}

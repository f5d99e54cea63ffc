//! Splits a cluster into groups, each proved against its first.

use std::collections::HashSet;

use rayon::prelude::*;

use super::Group;
use super::content::{Content, Opened};
use super::keeper::{self, Merit};
use super::marks::Marks;
use super::proof::{Proof, are_different_shots, prove};

/// How often a group's first may give way to a better member.
const SUCCESSIONS: usize = 6;

/// A content that was proved against the first.
struct Copy {
    place: usize,
    proof: Proof,
    /// Whether it is better than the first, and by what.
    wins: bool,
    merit: Merit,
}

struct Grouping<'a> {
    contents: &'a [Content],
    marks: &'a Marks,
    neighbours: Vec<Vec<usize>>,
    taken: Vec<bool>,
}

/// `pairs` are the candidates, as places in `contents`.
pub(super) fn split(contents: &[Content], pairs: &[(usize, usize)], marks: &Marks) -> Vec<Group> {
    let mut neighbours = vec![Vec::new(); contents.len()];
    for &(first, second) in pairs {
        neighbours[first].push(second);
        neighbours[second].push(first);
    }
    let taken = contents.iter().map(|content| content.files.is_empty()).collect();
    let mut grouping = Grouping { contents, marks, neighbours, taken };
    let mut seeds: Vec<usize> =
        (0..contents.len()).filter(|&place| !grouping.taken[place]).collect();
    seeds.sort_by_cached_key(|&place| keeper::promise(&contents[place]));
    let mut groups = Vec::new();
    for seed in seeds {
        // A seed that gives way may be no copy of the last of its successors.
        while !grouping.taken[seed] {
            groups.extend(Some(grouping.take_group(seed)).filter(|group| group.files.len() > 1));
        }
    }
    groups
}

impl Grouping<'_> {
    fn take_group(&mut self, seed: usize) -> Group {
        let (mut first, mut copies) = (seed, self.copies_of(seed, Vec::new()));
        // Verdicts on pairs can run in a circle, so one that has lost does not stand again.
        let mut beaten = HashSet::new();
        for _ in 0..SUCCESSIONS {
            let outclassed =
                copies.iter().filter(|copy| !copy.wins && copy.merit <= Merit::Metadata);
            beaten.extend(outclassed.map(|copy| copy.place).chain([first]));
            let winners = copies.iter().filter(|copy| copy.wins && !beaten.contains(&copy.place));
            let claim = |copy: &&Copy| {
                let flaws = &copy.proof.flaws[1];
                (
                    copy.merit,
                    flaws.cropped,
                    flaws.retouches(),
                    keeper::promise(&self.contents[copy.place]),
                )
            };
            let Some(best) = winners.min_by_key(claim).map(|copy| copy.place) else { break };
            let known = copies.iter().map(|copy| copy.place).chain([first]).collect();
            (first, copies) = (best, self.copies_of(best, known));
        }
        copies
            .iter()
            .map(|copy| copy.place)
            .chain([first])
            .for_each(|place| self.taken[place] = true);

        let first = &self.contents[first];
        let merits = copies.iter().filter(|copy| !copy.wins).map(|copy| copy.merit);
        let reason = keeper::reason(merits.chain(keeper::merits_among(&first.files)));
        Group::new(
            first,
            copies.iter().map(|copy| (&self.contents[copy.place], &copy.proof)),
            reason,
        )
    }

    /// Tries the neighbours of the first, and of each copy found. Strangers lead nowhere, so the
    /// work is bounded by the number of candidate pairs.
    fn copies_of(&self, first: usize, mut next: Vec<usize>) -> Vec<Copy> {
        let picture = Opened::new(&self.contents[first]);
        let (mut copies, mut tried) = (Vec::new(), HashSet::from([first]));
        let mut members = HashSet::from([picture.content.hash]);
        let mut shots = vec![&picture.content.metadata];
        next.extend(&self.neighbours[first]);
        while !next.is_empty() {
            next.retain(|&place| !self.taken[place] && tried.insert(place));
            let mut found: Vec<Copy> =
                next.par_drain(..).filter_map(|place| self.try_copy(&picture, place)).collect();
            found.sort_by_key(|copy| (copy.proof.edits.len(), self.contents[copy.place].hash));
            // A first that has lost its metadata must not unite two shots, or a marked pair.
            for copy in found {
                let Content { hash, metadata, .. } = &self.contents[copy.place];
                let marked = self.marks.of(*hash).iter().any(|other| members.contains(other));
                if marked || shots.iter().any(|shot| are_different_shots(shot, metadata)) {
                    continue;
                }
                members.insert(*hash);
                if !shots.contains(&metadata) {
                    shots.push(metadata);
                }
                next.extend(&self.neighbours[copy.place]);
                copies.push(copy);
            }
        }
        copies
    }

    fn try_copy(&self, picture: &Opened, place: usize) -> Option<Copy> {
        let copy = Opened::new(&self.contents[place]);
        let proof = prove(picture, &copy)?;
        // A copy without metadata may be like several shots of a bracket. It belongs to the closest.
        let is_closer = |&rival: &usize| {
            let shot = &self.contents[rival];
            !self.taken[rival]
                && are_different_shots(&shot.metadata, &picture.content.metadata)
                && prove(&Opened::new(shot), &copy)
                    .is_some_and(|its| its.edits.len() < proof.edits.len())
        };
        if !proof.edits.is_empty() && self.neighbours[place].iter().take(32).any(is_closer) {
            return None;
        }
        let (order, merit) = keeper::contest(picture, &copy, &proof);
        Some(Copy { place, proof, wins: order.is_lt(), merit })
    }
}

//! Deals samples into folds. The samples come in the order of their contents, so that the folds do
//! not depend on names.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use twox_hash::XxHash3_64;

/// A fold for each sample. Every class is spread evenly, and the folds differ in size by 1 at most.
pub(crate) fn stratified(classes: &[u32], folds: usize, seed: u64) -> Vec<usize> {
    // Classes take their turns in the order in which they first appear, whatever they are called.
    let mut turns = HashMap::new();
    let turns: Vec<_> =
        classes.iter().zip(0..).map(|(class, at)| *turns.entry(class).or_insert(at)).collect();
    let mut order: Vec<_> = (0..classes.len()).collect();
    order.sort_by_cached_key(|&at| (turns[at], chance(at, seed)));
    let mut fold_of = vec![0; classes.len()];
    order.iter().enumerate().for_each(|(turn, &at)| fold_of[at] = turn % folds);
    fold_of
}

/// A fold for each sample, the same for all of a group. The largest groups go first, each to the
/// fold that holds the smallest share of its classes.
pub(crate) fn grouped(classes: &[u32], groups: &[&str], folds: usize, seed: u64) -> Vec<usize> {
    let mut members = BTreeMap::<_, Vec<_>>::new();
    groups.iter().enumerate().for_each(|(at, group)| members.entry(group).or_default().push(at));
    let mut members: Vec<_> = members.into_values().collect();
    members.sort_by_cached_key(|group| (Reverse(group.len()), chance(group[0], seed)));
    let mut sizes = vec![0.0; classes.iter().max().map_or(0, |&last| last as usize + 1)];
    classes.iter().for_each(|&class| sizes[class as usize] += 1.0);

    let mut shares = vec![HashMap::<u32, f64>::new(); folds];
    let (mut filled, mut fold_of) = (vec![0; folds], vec![0; classes.len()]);
    for group in members {
        let crowding = |fold: usize| -> f64 {
            let share = |class| shares[fold].get(&class).unwrap_or(&0.0) / sizes[class as usize];
            group.iter().map(|&at| share(classes[at])).sum()
        };
        let emptier = |&a: &usize, &b: &usize| {
            crowding(a).total_cmp(&crowding(b)).then(filled[a].cmp(&filled[b]))
        };
        let fold = (0..folds).min_by(emptier).unwrap_or(0);
        filled[fold] += group.len();
        for at in group {
            *shares[fold].entry(classes[at]).or_default() += 1.0 / sizes[classes[at] as usize];
            fold_of[at] = fold;
        }
    }
    fold_of
}

/// A number that looks random, and is the same on every run.
pub(crate) fn chance(sample: usize, seed: u64) -> u64 {
    XxHash3_64::oneshot_with_seed(seed, &(sample as u64).to_le_bytes())
}

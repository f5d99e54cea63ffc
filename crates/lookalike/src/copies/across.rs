//! Finds the copies that two collections have in common.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::candidates::pairs_both_ways;
use super::collection::{BATCH, Collection};
use super::content::{Content, File, Opened};
use super::group::sorted;
use super::prints::Prints;
use super::proof::{Proof, prove};
use super::scope::Part;
use super::{Group, Scope, keeper};
use crate::index::copies::Catalogue;
use crate::{Error, Index, Progress, Result, Unit, folder};

/// Every proved pair of a file in the scope and one in `other`, as a group of two.
pub fn against(
    index: &Index,
    scope: &Scope,
    other: &Path,
    progress: &dyn Progress,
) -> Result<Vec<Group>> {
    let mut groups = Vec::new();
    let found = |pair: Pair| groups.extend(pair.groups());
    find(index, &Catalogue::of(index)?, scope, other, progress, found)?;
    Ok(sorted(groups))
}

/// The files in the scope that have no copy in `other`, each as a group of one.
pub fn unmatched(
    index: &Index,
    scope: &Scope,
    other: &Path,
    progress: &dyn Progress,
) -> Result<Vec<Group>> {
    let (catalogue, mut matched) = (Catalogue::of(index)?, HashSet::new());
    let ours = find(index, &catalogue, scope, other, progress, |pair| {
        // What is left of a damaged file is no backup.
        let [ours, theirs] = &pair.contents;
        let is_copied =
            |file: &&File| theirs.files.iter().any(|other| other.identity != file.identity);
        if ours.damaged || !theirs.damaged {
            matched.extend(ours.files.iter().filter(is_copied).map(|file| file.path.clone()));
        }
    })?;
    let (reason, mut groups) = (format!("it has no copy in {}", other.display()), Vec::new());
    for &id in &ours.all {
        let content = ours.content(id)?;
        let alone = content.files.iter().filter(|file| !matched.contains(&file.path));
        groups.extend(
            alone.map(|file| Group::new(&with_files(&content, [file]), [], reason.clone())),
        );
    }
    Ok(sorted(groups))
}

/// A content of ours and one of theirs that are copies.
struct Pair {
    contents: [Content; 2],
    /// Unless they are one content: the side to keep, its proof, and the merit that decided.
    verdict: Option<(usize, Proof, keeper::Merit)>,
}

impl Pair {
    fn of(contents: [Content; 2]) -> Option<Self> {
        if contents[0].hash == contents[1].hash {
            return Some(Self { contents, verdict: None });
        }
        let [ours, theirs] = contents.each_ref().map(Opened::new);
        let proof = prove(&ours, &theirs)?;
        let (order, merit) = keeper::contest(&ours, &theirs, &proof);
        let verdict = if order.is_lt() { (1, proof.reversed(), merit) } else { (0, proof, merit) };
        drop((ours, theirs));
        Some(Self { contents, verdict: Some(verdict) })
    }

    fn groups(&self) -> impl Iterator<Item = Group> {
        let [ours, theirs] = self.contents.each_ref().map(|content| &content.files);
        let pairs =
            ours.iter().flat_map(move |ours| theirs.iter().map(move |theirs| [ours, theirs]));
        pairs.filter(|[a, b]| a.identity != b.identity).map(|files| match &self.verdict {
            None => {
                let (order, merit) = keeper::among_equals(files[0], files[1]);
                let files = if order.is_lt() { [files[1], files[0]] } else { files };
                Group::new(&with_files(&self.contents[0], files), [], keeper::reason([merit]))
            }
            Some((side, proof, merit)) => {
                let [first, copy] =
                    [*side, 1 - side].map(|at| with_files(&self.contents[at], [files[at]]));
                Group::new(&first, [(&copy, proof)], keeper::reason([*merit]))
            }
        })
    }
}

fn with_files<const N: usize>(content: &Content, files: [&File; N]) -> Content {
    let (format, metadata) = (content.format.clone(), content.metadata.clone());
    Content { files: files.map(File::clone).into(), format, metadata, ..*content }
}

/// Hands each proved pair to `found`, and gives our side.
fn find<'a>(
    index: &Index,
    catalogue: &'a Catalogue,
    scope: &Scope,
    other: &Path,
    progress: &dyn Progress,
    mut found: impl FnMut(Pair),
) -> Result<Collection<'a>> {
    let ([ours, theirs], mut prints) =
        (sides(&scope.resolved()?, folder::resolved(other)?)?, Prints::new(index.derived()));
    let ours = Collection::load(catalogue, ours, &mut prints)?;
    let theirs = Collection::load(catalogue, theirs, &mut prints)?;
    progress.start(
        "finding copies",
        Some((ours.slots.len() + theirs.slots.len()) as u64),
        Unit::Items,
    );
    let pairs = pairs_both_ways(&prints, &ours.slots, &theirs.slots, progress)?.into_iter();
    let pairs =
        pairs.map(|(a, b)| (ours.ids[a as usize], theirs.ids[b as usize])).filter(|(a, b)| a != b);
    let shared = ours.all.iter().filter(|id| theirs.all.binary_search(id).is_ok());
    let pairs: Vec<(u32, u32)> = pairs.chain(shared.map(|&id| (id, id))).collect();

    progress.start("proving copies", Some(pairs.len() as u64), Unit::Items);
    let marks = catalogue.marks()?;
    for batch in pairs.chunks(BATCH) {
        let contents = batch.iter().map(|&(a, b)| Ok([ours.content(a)?, theirs.content(b)?]));
        let mut contents: Vec<[Content; 2]> = contents.collect::<Result<_>>()?;
        contents.retain(|[ours, theirs]| !marks.part(ours.hash, theirs.hash));
        let proved: Vec<Pair> = contents.into_par_iter().filter_map(Pair::of).collect();
        proved.into_iter().for_each(&mut found);
        progress.step(batch.len() as u64)?;
    }
    Ok(ours)
}

/// Where one side lies inside the other, its files belong to it alone.
fn sides(scope: &Scope, other: PathBuf) -> Result<[Part; 2]> {
    if scope.folders.contains(&other) {
        let problem = format!("{} is on both sides", other.display());
        return Err(Error::invalid(problem, "compare it against another folder, or with none"));
    }
    let mut ours = Part { outside: vec![other.clone()], ..scope.part() };
    ours.within.retain(|folder| scope.folders.contains(folder) || !folder.starts_with(&other));
    Ok([
        ours,
        Part { within: vec![other], outside: scope.folders.clone(), keep: scope.keep.clone() },
    ])
}

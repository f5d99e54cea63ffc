//! Finds the copies in a collection, and those of one picture.

use std::collections::HashSet;
use std::path::Path;

use lookalike_picture::Info;
use rayon::prelude::*;

use super::candidates::pairs_both_ways;
use super::clusters::{Cluster, clusters};
use super::collection::{BATCH, Collection};
use super::content::{Content, File, Opened};
use super::group::sorted;
use super::grouping::split;
use super::prints::Prints;
use super::proof::prove;
use super::{Fingerprint, Group, Scope};
use crate::folder::{self, Stamp, Volumes};
use crate::index::copies::Catalogue;
use crate::{ContentHash, Error, Index, Input, Progress, Result, Unit};

/// Groups the copies in a scope, as the index has it. The groups are in the order of their paths.
pub fn groups(index: &Index, scope: &Scope, progress: &dyn Progress) -> Result<Vec<Group>> {
    let mut part = scope.resolved()?.part();
    // A holding folder is indexed once it is named, as by `~/*`, but its files have been dealt with.
    part.outside = index.folders()?;
    part.outside.retain(|root| root.join(folder::HOLDING_JOURNAL).exists());
    let (catalogue, mut prints) = (Catalogue::of(index)?, Prints::new(index.derived()));
    let collection = Collection::load(&catalogue, part, &mut prints)?;
    progress.start("finding copies", Some(collection.slots.len() as u64), Unit::Items);
    let clusters = clusters(&prints, &collection.slots, progress)?;
    drop(prints);

    let id = |&place: &u32| collection.ids[place as usize];
    let clustered: HashSet<u32> =
        clusters.iter().flat_map(|cluster| &cluster.places).map(id).collect();
    let alone = collection.repeated.iter().filter(|id| !clustered.contains(id));
    let jobs = clusters
        .iter()
        .map(|cluster| (cluster.places.iter().map(id).collect(), local_pairs(cluster)));
    let jobs: Vec<(Vec<u32>, Vec<_>)> =
        jobs.chain(alone.map(|&id| (vec![id], Vec::new()))).collect();

    progress.start("proving copies", Some(jobs.len() as u64), Unit::Items);
    let (marks, mut groups) = (catalogue.marks()?, Vec::new());
    for jobs in jobs.chunks(BATCH) {
        let load = |&id: &u32| {
            let mut content = collection.content(id)?;
            if marks.part(content.hash, content.hash) {
                content.files.truncate(1);
            }
            Ok(content)
        };
        let contents = jobs.iter().map(|job| job.0.iter().map(load).collect());
        let contents: Vec<Vec<Content>> = contents.collect::<Result<_>>()?;
        let split = |(job, contents): (&(_, Vec<_>), Vec<Content>)| {
            progress.step(1).map(|()| split(&contents, &job.1, &marks))
        };
        let found: Vec<Vec<Group>> =
            jobs.par_iter().zip(contents).map(split).collect::<Result<_>>()?;
        groups.extend(found.into_iter().flatten());
    }
    Ok(sorted(groups))
}

/// The copies of one picture, which need not be indexed. It is the first of the group.
pub fn of(
    index: &Index,
    scope: &Scope,
    image: &Path,
    progress: &dyn Progress,
) -> Result<Option<Group>> {
    let (catalogue, mut prints) = (Catalogue::of(index)?, Prints::new(index.derived()));
    let mut picture = read_content(&folder::existing(image)?)?;
    let collection = Collection::load(&catalogue, scope.resolved()?.part(), &mut prints)?;
    progress.start("finding copies", Some(collection.slots.len() as u64 + 1), Unit::Items);
    let asked = [prints.extend(picture.fingerprint.as_slice())?];
    let marks = catalogue.marks()?;

    let mut copies = Vec::new();
    for (place, _) in pairs_both_ways(&prints, &collection.slots, &asked, progress)? {
        let copy = collection.content(collection.ids[place as usize])?;
        if copy.hash != picture.hash && !marks.part(picture.hash, copy.hash) {
            copies.push(copy);
        }
    }
    if let Some(id) =
        catalogue.id_of(picture.hash)?.filter(|_| !marks.part(picture.hash, picture.hash))
    {
        let (identity, others) = (picture.files[0].identity, collection.content(id)?.files);
        picture.files.extend(others.into_iter().filter(|file| file.identity != identity));
    }
    let group = around(&picture, &copies, "it is the picture that was asked about");
    Ok(Some(group).filter(|group| group.files.len() > 1))
}

/// The group with another of its files first. Those that are no copies of that one are left out.
pub fn with_keeper(index: &Index, group: &Group, keeper: &Path) -> Result<Group> {
    let catalogue = Catalogue::of(index)?;
    let (mut contents, mut seen) = (Vec::new(), HashSet::new());
    let paths: HashSet<&Path> = group.files.iter().map(|file| file.path.as_path()).collect();
    for member in group.files.iter().filter(|member| seen.insert(member.hash)) {
        let Some(id) = catalogue.id_of(member.hash)? else { continue };
        contents.push(catalogue.content(id, |path| paths.contains(path), &[])?);
    }
    let holds = |content: &Content| content.files.iter().any(|file| file.path == keeper);
    let Some(place) = contents.iter().position(holds) else {
        let problem = format!("{} is not in this group", keeper.display());
        return Err(Error::invalid(problem, "choose one of its files"));
    };
    let mut first = contents.swap_remove(place);
    first.files.sort_by_key(|file| file.path != keeper);
    Ok(around(&first, &contents, "it was chosen"))
}

/// A picture with those of the candidates that prove to be its copies.
fn around(first: &Content, candidates: &[Content], reason: &str) -> Group {
    let picture = Opened::new(first);
    let proved =
        candidates.par_iter().filter_map(|copy| Some((copy, prove(&picture, &Opened::new(copy))?)));
    let proved: Vec<_> = proved.collect();
    Group::new(first, proved.iter().map(|(copy, proof)| (*copy, proof)), reason.into())
}

fn local_pairs(cluster: &Cluster) -> Vec<(usize, usize)> {
    let local = |place: u32| cluster.places.partition_point(|&other| other < place);
    cluster.pairs.iter().map(|&(first, second)| (local(first), local(second))).collect()
}

/// A file as the index would have it.
fn read_content(path: &Path) -> Result<Content> {
    let metadata = path.metadata().map_err(Error::io("read", path))?;
    let stamp = Stamp::new(&metadata, Volumes::default().of(path, &metadata), || path.into());
    let (identity, modified) = ((stamp.volume, stamp.inode), stamp.modified);
    let file =
        File { path: path.into(), identity, modified, offline: false, kept: false, linked: false };
    Input::from(&file.path).read(|source| {
        let Info { format, width, height } = source.info();
        Ok(Content {
            hash: ContentHash::of(source.bytes()),
            width,
            height,
            bytes: source.bytes().len() as u64,
            format: format.into(),
            fingerprint: Some(Fingerprint::of(source.small()?)),
            damaged: source.damage().is_some(),
            metadata: source.metadata(),
            files: vec![file],
        })
    })
}

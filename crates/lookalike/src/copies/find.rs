//! Finds the copies in a collection.

use std::collections::HashSet;

use rayon::prelude::*;

use super::clusters::{Cluster, clusters};
use super::collection::{BATCH, Collection};
use super::content::Content;
use super::group::sorted;
use super::grouping::split;
use super::prints::Prints;
use super::{Group, Scope};
use crate::index::copies::Catalogue;
use crate::{Index, Progress, Result, Unit, folder};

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
    // A batch ends with the cluster that fills it.
    let mut loaded = 0;
    let is_full = |job: &(Vec<u32>, _)| {
        loaded = if loaded >= BATCH { job.0.len() } else { loaded + job.0.len() };
        loaded >= BATCH
    };
    for jobs in jobs.split_inclusive(is_full) {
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

fn local_pairs(cluster: &Cluster) -> Vec<(usize, usize)> {
    let local = |place: u32| cluster.places.partition_point(|&other| other < place);
    cluster.pairs.iter().map(|&(first, second)| (local(first), local(second))).collect()
}

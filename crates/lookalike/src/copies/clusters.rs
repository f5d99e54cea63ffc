//! Sorts pictures into clusters, such that no copy lies outside its picture's cluster.

use super::candidates::pairs;
use super::effort::Effort;
use super::prints::{Prints, Slot};
use crate::{Progress, Result};

/// How often the clusters found so far look for each other.
const ROUNDS: usize = 4;

/// Pictures that candidate pairs join, directly or through others.
#[derive(Default)]
pub(super) struct Cluster {
    /// Their places in the collection, rising.
    pub places: Vec<u32>,
    /// The pairs, by place in the collection.
    pub pairs: Vec<(u32, u32)>,
}

/// The clusters of two pictures or more.
pub(super) fn clusters(
    prints: &Prints,
    slots: &[Slot],
    progress: &dyn Progress,
) -> Result<Vec<Cluster>> {
    let mut found = pairs(prints, slots, slots, Effort::for_clusters(slots.len()), progress)?;
    let mut sets = Sets((0..slots.len() as u32).collect());
    found.iter().for_each(|&pair| sets.unite(pair));
    // In a crowd of copies all the answers that one gets come from its nearest few, so the crowd
    // falls into cliques. One picture from each clique asks again, among those alone.
    let mut speakers: Vec<u32> = found.iter().map(|pair| pair.0).collect();
    for _ in 0..ROUNDS {
        speakers.iter_mut().for_each(|place| *place = sets.root(*place));
        speakers.sort_unstable();
        speakers.dedup();
        let slots: Vec<Slot> = speakers.iter().map(|&place| slots[place as usize]).collect();
        let more =
            pairs(prints, &slots, &slots, Effort::for_clusters(slots.len()), &())?.into_iter();
        let more: Vec<_> =
            more.map(|(a, b)| (speakers[a as usize], speakers[b as usize])).collect();
        more.iter().for_each(|&pair| sets.unite(pair));
        speakers = more.iter().map(|pair| pair.0).collect();
        found.extend(more);
    }

    found.sort_by_cached_key(|pair| sets.root(pair.0));
    let cluster = |pairs: &[(u32, u32)]| {
        let mut places: Vec<u32> = pairs.iter().flat_map(|&(a, b)| [a, b]).collect();
        places.sort_unstable();
        places.dedup();
        Cluster { places, pairs: pairs.into() }
    };
    Ok(found.chunk_by(|a, b| sets.root(a.0) == sets.root(b.0)).map(cluster).collect())
}

/// Disjoint sets, each named by its least member.
struct Sets(Vec<u32>);

impl Sets {
    fn root(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            self.0[member as usize] = self.0[self.0[member as usize] as usize];
            member = self.0[member as usize];
        }
        member
    }

    fn unite(&mut self, (first, second): (u32, u32)) {
        let (first, second) = (self.root(first), self.root(second));
        self.0[first.max(second) as usize] = first.min(second);
    }
}

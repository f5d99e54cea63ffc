//! The pictures in a part of the index.

use super::content::Content;
use super::prints::{Prints, Slot};
use super::scope::Part;
use crate::Result;
use crate::index::copies::Catalogue;

/// The fingerprints, contents or pairs that are in memory at a time.
pub(super) const BATCH: usize = 2048;

pub(super) struct Collection<'a> {
    catalogue: &'a Catalogue<'a>,
    part: Part,
    /// The id of every content, rising.
    pub all: Vec<u32>,
    /// Those that several files hold.
    pub repeated: Vec<u32>,
    /// Those that are not blank, by hash, so that the order in which they came does not matter.
    pub ids: Vec<u32>,
    /// Their fingerprints.
    pub slots: Vec<Slot>,
}

impl<'a> Collection<'a> {
    pub fn load(catalogue: &'a Catalogue, part: Part, prints: &mut Prints) -> Result<Self> {
        let mut all = catalogue.contents_of_files(&part)?;
        all.sort_unstable();
        let runs = all.chunk_by(|a, b| a == b);
        let repeated = runs.filter(|run| run.len() > 1).map(|run| run[0]).collect();
        all.dedup();

        let mut entries = Vec::with_capacity(all.len());
        for batch in all.chunks(BATCH) {
            let (mut keys, mut found) = (Vec::new(), Vec::new());
            for &id in batch {
                let Some((hash, print)) = catalogue.fingerprint(id)? else { continue };
                if !print.is_blank() {
                    keys.push((hash, id));
                    found.push(print);
                }
            }
            entries.extend(keys.into_iter().zip(prints.extend(&found)?..));
        }
        entries.sort_unstable();
        let (ids, slots) = entries.into_iter().map(|((_, id), slot)| (id, slot)).unzip();
        Ok(Self { catalogue, part, all, repeated, ids, slots })
    }

    /// A content, with those of its files that are in the collection.
    pub fn content(&self, id: u32) -> Result<Content> {
        self.catalogue.content(id, |path| self.part.holds(path), &self.part.keep)
    }
}

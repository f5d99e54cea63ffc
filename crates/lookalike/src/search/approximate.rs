//! The approximate search: inverted lists for most rows, and the exact scan for the rest.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Best, Neighbour, Space};
use crate::neighbours::{InvertedFile, Ranking};
use crate::vector::{RowSet, Vector};

/// Reading a vector in the exact scan costs as much as sifting this many entries of a list.
const ENTRIES_A_ROW: usize = 2;
/// Past this many neighbours, most of the entries met must be read whole.
const MOST_NEIGHBOURS: usize = 2000;

/// An inverted file, and how it stands to the live rows of a table.
pub(super) struct Lists {
    file: Arc<InvertedFile>,
    /// Whether the file has the table's two columns the other way round.
    reversed: bool,
    /// The live rows that the rest was worked out for.
    live: Arc<RowSet>,
    unlisted: Vec<u32>,
    live_listed: usize,
    all_live: bool,
}

impl Space {
    /// Lets [`Space::nearest`] use an inverted file of this table's columns, or of both in
    /// `reversed` order, until the live rows change. The file may be of an earlier state of it.
    ///
    /// It is not used if under half of its rows are live: the nearest of those that are could lie
    /// in any list.
    pub fn approximate(&mut self, file: Arc<InvertedFile>, reversed: bool) {
        let (live, listed) = (self.table.live.clone(), file.listed().count());
        let unlisted: Vec<u32> = live.difference(file.listed()).iter().collect();
        let live_listed = live.count() - unlisted.len();
        let all_live = live_listed == listed;
        let lists = Lists { file, reversed, live, unlisted, live_listed, all_live };
        self.lists = (2 * live_listed >= listed && self.can_rerank()).then(|| Arc::new(lists));
    }

    /// The `k` rows nearest to a description, nearest first. With an inverted file a few may be
    /// missed, but every similarity is exact.
    pub fn nearest(&self, description: &[Vector], k: usize) -> Vec<Neighbour> {
        self.nearest_listed(description, k).unwrap_or_else(|| self.nearest_exactly(description, k))
    }

    /// As [`Space::nearest`], or `None` if there are no lists or they would save nothing.
    pub(crate) fn nearest_listed(
        &self,
        description: &[Vector],
        k: usize,
    ) -> Option<Vec<Neighbour>> {
        let lists =
            self.lists.as_ref().filter(|lists| Arc::ptr_eq(&lists.live, &self.table.live))?;
        let mut words: Vec<&[u32]> = description.iter().map(Vector::words).collect();
        let mut shares: Vec<f32> = self.metrics.iter().map(|(_, share)| *share).collect();
        if lists.reversed {
            words.reverse();
            shares.reverse();
        }
        let effort = lists.file.effort(k, &shares);
        if k > MOST_NEIGHBOURS || effort / ENTRIES_A_ROW > lists.live_listed {
            return None;
        }
        let (best, seen) = (Best::new(&self.table, k), HashSet::with_capacity(8 * k));
        let mut distinct = Distinct { best, seen, live: &lists.live };
        let (words, filter) = (words.concat(), (!lists.all_live).then_some(&*lists.live));
        let query = (bytemuck::cast_slice(&words), &shares[..]);
        lists.file.probe(lookalike_simd::level(), query, effort, filter, &mut distinct);

        let (mut best, scorer) = (distinct.best, self.scorer(description));
        let mut similarities = vec![0.0; lists.unlisted.len()];
        scorer.similarities(&lists.unlisted, &mut similarities);
        best.offer_all(&lists.unlisted, &similarities);
        Some(best.finish())
    }
}

/// Lets each live row through once.
struct Distinct<'a> {
    best: Best<'a>,
    seen: HashSet<u32>,
    live: &'a RowSet,
}

impl Ranking for Distinct<'_> {
    #[inline]
    fn floor(&self) -> f32 {
        self.best.floor()
    }

    fn offer(&mut self, row: u32, similarity: f32) {
        if self.live.contains(row) && self.seen.insert(row) {
            self.best.offer(row, similarity);
        }
    }
}

//! An index's vectors as the rows of a matrix, one for each picture.

use std::path::PathBuf;

use rayon::prelude::*;

use super::Index;
use crate::search::{Neighbour, Space};
use crate::{Method, Progress, Result, SearchOptions, Spec};

/// One method's vectors at one moment, in the order of the pictures' paths. Identical files have
/// a row each.
pub struct Matrix {
    method: Method,
    space: Space,
    paths: Vec<PathBuf>,
    /// Each picture's row in the space.
    contents: Vec<u32>,
    /// For each row of the space, the first picture that has it.
    first: Vec<Option<u32>>,
    /// For each picture, the next that has the same row.
    next: Vec<Option<u32>>,
}

impl Index {
    /// The vectors of a method, chosen as by [`Index::method`].
    pub fn matrix(&self, method: Option<Spec>) -> Result<Matrix> {
        let searcher = self.searcher(&SearchOptions { method, ..SearchOptions::default() })?;
        let (paths, contents): (Vec<_>, Vec<_>) = searcher.pictures()?.into_iter().unzip();
        let mut space = searcher.space().clone();
        let mut first = vec![None; space.table.end() as usize];
        let mut next = vec![None; contents.len()];
        for (picture, &content) in contents.iter().enumerate().rev() {
            next[picture] = first[content as usize].replace(picture as u32);
        }
        // While an update runs, some rows have no file.
        if first.iter().flatten().count() < space.table.live.count() {
            space.table = space.table.filtered(&contents.iter().copied().collect());
        }
        Ok(Matrix { method: searcher.method().clone(), space, paths, contents, first, next })
    }
}

impl Matrix {
    /// The method that made the vectors.
    pub fn method(&self) -> &Method {
        &self.method
    }

    /// The picture of each row.
    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// Writes every row, end to end.
    pub fn fill(&self, values: &mut [f32]) {
        let rows = values.par_chunks_exact_mut(self.method.dimensions()).zip(&self.contents);
        rows.for_each(|(row, &content)| {
            row.copy_from_slice(&self.method.expand(&self.space.table.description(content)));
        });
    }

    /// The `k` rows nearest to a vector, nearest first, without re-ranking.
    pub fn nearest(&self, vector: &[f32], k: usize, exact: bool) -> Result<Vec<Neighbour>> {
        let description = self.method.contract(vector)?;
        let nearest = match exact {
            true => self.space.nearest_exactly(&description, k),
            false => self.space.nearest(&description, k),
        };
        let pictures = nearest.into_iter().flat_map(|Neighbour { row, similarity }| {
            std::iter::successors(self.first[row as usize], |&picture| self.next[picture as usize])
                .map(move |row| Neighbour { row, similarity })
        });
        Ok(pictures.take(k).collect())
    }

    /// [`Matrix::nearest`] for each of the vectors, which lie end to end, on all threads.
    pub fn nearest_each(
        &self,
        vectors: &[f32],
        k: usize,
        exact: bool,
        progress: &dyn Progress,
    ) -> Result<Vec<Vec<Neighbour>>> {
        let nearest = |vector| progress.step(1).and_then(|()| self.nearest(vector, k, exact));
        vectors.par_chunks(self.method.dimensions()).map(nearest).collect()
    }
}

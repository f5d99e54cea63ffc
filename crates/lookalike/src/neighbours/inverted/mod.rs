//! Inverted lists laid out to be memory-mapped and probed by one query at a time.
//!
//! Every row is entered in two lists. The bytes are a [`Shape`], the centroids, a bit for each
//! row that is entered, the length of each list, and then the lists. A list holds its entries'
//! sign codes, then their rows, then their vectors, so a query reads only a few stretches of the
//! file. A vector is all the columns of a row, end to end.

mod build;
mod effort;
mod probe;
mod signs;

use bytemuck::{Pod, Zeroable};
use memmap2::Mmap;

pub use build::Draft;
pub(crate) use probe::Ranking;

use super::matrix::Matrix;
use crate::method::projection::DIMENSIONS;
use crate::vector::RowSet;
use effort::Efforts;
use signs::{BLOCK, block_bytes};

/// Every part starts on a multiple of this, so that a vector fills two cache lines and no more.
pub(crate) const ALIGNMENT: usize = 128;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Shape {
    columns: u32,
    lists: u32,
    listed_words: u32,
    efforts: Efforts,
}

impl Shape {
    fn dimensions(&self) -> usize {
        self.columns as usize * DIMENSIONS
    }

    /// The bytes of codes, of rows and of vectors in a list of some length.
    fn list_parts(&self, entries: usize) -> [usize; 3] {
        let (blocks, dimensions) = (entries.div_ceil(BLOCK), self.dimensions());
        [blocks * block_bytes(dimensions), blocks * BLOCK * 4, entries * dimensions]
    }
}

/// The rows of one or two columns of byte vectors, sorted into lists.
pub struct InvertedFile {
    map: Mmap,
    shape: Shape,
    /// Where the centroids start.
    centroids: usize,
    listed: RowSet,
    /// Where each list starts, and its length.
    lists: Vec<(usize, u32)>,
}

struct List<'a> {
    blocks: &'a [u8],
    rows: &'a [u32],
    vectors: Matrix<'a>,
}

impl InvertedFile {
    /// Takes what [`Draft::write`] wrote, from `start` on, which is a multiple of 128.
    /// There is none if the lengths in it do not add up.
    pub fn new(map: Mmap, mut start: usize) -> Option<Self> {
        let mut take = |length: usize| {
            let (at, bytes) = (start, map.get(start..)?.get(..length)?);
            start += length.next_multiple_of(ALIGNMENT);
            Some((at, bytes))
        };
        let shape: Shape = bytemuck::pod_read_unaligned(take(size_of::<Shape>())?.1);
        if !(1..=2).contains(&shape.columns) || shape.lists == 0 {
            return None;
        }
        let centroids = take(shape.lists as usize * shape.dimensions())?.0;
        let listed = bytemuck::cast_slice(take(8 * shape.listed_words as usize)?.1);
        let listed = RowSet::from_words(listed.to_vec());
        let lengths: &[u32] = bytemuck::cast_slice(take(4 * shape.lists as usize)?.1);
        let place = |&entries: &u32| {
            Some((take(shape.list_parts(entries as usize).iter().sum())?.0, entries))
        };
        let lists = lengths.iter().map(place).collect::<Option<_>>()?;
        (start == map.len()).then_some(Self { map, shape, centroids, listed, lists })
    }

    /// The rows that are in the lists.
    pub fn listed(&self) -> &RowSet {
        &self.listed
    }

    /// All of the mapped bytes.
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.map
    }

    fn centroids(&self) -> Matrix<'_> {
        self.matrix(&self.map[self.centroids..][..self.lists.len() * self.shape.dimensions()])
    }

    #[inline(always)]
    fn list(&self, list: u32) -> List<'_> {
        let (start, entries) = self.lists[list as usize];
        let [blocks, rows, vectors] = self.shape.list_parts(entries as usize);
        let (blocks, rest) = self.map[start..].split_at(blocks);
        let (rows, rest) = rest.split_at(rows);
        let rows = &bytemuck::cast_slice(rows)[..entries as usize];
        List { blocks, rows, vectors: self.matrix(&rest[..vectors]) }
    }

    #[inline(always)]
    fn matrix<'a>(&self, bytes: &'a [u8]) -> Matrix<'a> {
        Matrix { values: bytemuck::cast_slice(bytes), dimensions: self.shape.dimensions() }
    }
}

/// A vector whose dot products rank rows as these shares of its columns do.
fn weighted(vector: &[i8], shares: &[f32]) -> Vec<i8> {
    let largest = largest(shares);
    let mut values = vector.to_vec();
    for (column, &share) in values.chunks_mut(DIMENSIONS).zip(shares) {
        if share < largest {
            column.iter_mut().for_each(|v| *v = (f32::from(*v) * share / largest).round() as i8);
        }
    }
    values
}

/// The share whose column [`weighted`] leaves as it is.
fn largest(shares: &[f32]) -> f32 {
    shares.iter().copied().fold(f32::MIN_POSITIVE, f32::max)
}

#[cfg(test)]
mod tests;

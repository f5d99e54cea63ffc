//! Sorts a table's rows into lists, and writes them.

use std::io::{self, Write};

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::effort::Efforts;
use super::signs::{self, BLOCK};
use super::{ALIGNMENT, InvertedFile, Shape};
use crate::distance::dot::{Widened, prefetch};
use crate::method::projection::DIMENSIONS;
use crate::neighbours::lists::{self, Lists};
use crate::neighbours::matrix::Matrix;
use crate::neighbours::{Join, Match};
use crate::vector::Table;
use crate::{Progress, Result, Unit};

/// The lists, as a multiple of the square root of the number of rows.
const LISTS: f64 = 3.0;
/// The nearest centroids among which a row's second list is chosen.
const CANDIDATES: usize = 10;
/// The centroids that a row is compared with.
const ASSIGNMENT_EFFORT: usize = 4096;
/// How much a second centroid is held to fault for missing the row the way that the first does.
const SAME_MISS: f32 = 1.5;
/// The rows, and the lists, that are in memory at a time.
const ROWS_AT_A_TIME: usize = 1 << 16;
const LISTS_AT_A_TIME: usize = 64;

/// The live rows of a table in the order of their keys, so that their history has no say. A row's
/// place is its number in that order.
pub(super) struct Sorted<'a> {
    table: &'a Table,
    pub rows: Vec<u32>,
}

impl Sorted<'_> {
    pub fn matrix<'v>(&self, values: &'v [i8]) -> Matrix<'v> {
        Matrix { values, dimensions: self.table.columns.len() * DIMENSIONS }
    }

    /// The vectors at some places, end to end.
    pub fn gather(&self, places: impl Iterator<Item = u32>) -> Vec<i8> {
        let rows: Vec<u32> = places.map(|place| self.rows[place as usize]).collect();
        let mut values = Vec::with_capacity(rows.len() * self.matrix(&[]).dimensions);
        for rows in rows.chunks(BLOCK) {
            let columns = |row| self.table.columns.iter().map(move |column| column.row(row));
            let vectors = || rows.iter().copied().flat_map(columns);
            vectors().for_each(prefetch);
            vectors().for_each(|words| values.extend_from_slice(bytemuck::cast_slice(words)));
        }
        values
    }

    /// Every vector, some thousands at a time, with the place of the first.
    pub fn parts(&self) -> impl Iterator<Item = (u32, Vec<i8>)> {
        let end = self.rows.len() as u32;
        let part = move |first: u32| first..end.min(first.saturating_add(ROWS_AT_A_TIME as u32));
        (0..end).step_by(ROWS_AT_A_TIME).map(move |first| (first, self.gather(part(first))))
    }
}

/// Lists that are worked out and not yet written.
pub struct Draft<'a> {
    sorted: Sorted<'a>,
    centroids: Join<'static>,
    lists: Lists,
    shape: Shape,
}

impl InvertedFile {
    /// Works out the lists of a table's live rows, of which there is at least one. It has one or
    /// two columns, of 128-byte vectors. The same vectors and keys always give the same lists.
    pub fn draft<'a>(table: &'a Table, progress: &dyn Progress) -> Result<Draft<'a>> {
        let mut rows: Vec<u32> = table.live.iter().collect();
        progress.start("listing neighbours", Some(rows.len() as u64), Unit::Items);
        rows.sort_by_cached_key(|&row| table.key(row));
        let sorted = Sorted { table, rows };
        let count = (LISTS * (sorted.rows.len() as f64).sqrt()) as usize;
        let sample = sorted.gather(lists::sample(sorted.rows.len(), count));
        let centroids = lists::centroids(sorted.matrix(&sample), count);
        drop(sample);

        let mut homes = Vec::with_capacity(sorted.rows.len());
        for (_, values) in sorted.parts() {
            let vectors = sorted.matrix(&values);
            let nearest = centroids.run(vectors, CANDIDATES, ASSIGNMENT_EFFORT);
            homes.par_extend((0..vectors.count()).into_par_iter().map(|at| {
                let (vector, nearest) = (vectors.row(at as u32), nearest.of(at));
                dispatch!(lookalike_simd::level(), simd => {
                    choose_homes(simd, centroids.rows(), vector, nearest)
                })
            }));
            progress.step(vectors.count() as u64)?;
        }
        let entries = homes.iter().zip(0..).flat_map(|(&[first, second], place)| {
            [first, second].into_iter().take(1 + usize::from(first != second)).zip([place; 2])
        });
        let lists = Lists::new(centroids.count(), entries);
        let shape = Shape {
            columns: table.columns.len() as u32,
            lists: lists.count() as u32,
            listed_words: table.live.words().len() as u32,
            efforts: Efforts::measure(&sorted, centroids.rows(), &lists, &homes),
        };
        Ok(Draft { sorted, centroids, lists, shape })
    }
}

impl Draft<'_> {
    /// Writes the bytes that [`InvertedFile::new`] takes.
    pub fn write(&self, to: &mut dyn Write) -> io::Result<()> {
        let numbers: Vec<usize> = (0..self.lists.count()).collect();
        let lengths = numbers.iter().map(|&list| self.lists.members(list).len() as u32);
        for part in [
            bytemuck::bytes_of(&self.shape),
            bytemuck::cast_slice(self.centroids.rows().values),
            bytemuck::cast_slice(self.sorted.table.live.words()),
            bytemuck::cast_slice(&lengths.collect::<Vec<_>>()),
        ] {
            to.write_all(part)?;
            to.write_all(&[0; ALIGNMENT][..part.len().next_multiple_of(ALIGNMENT) - part.len()])?;
        }
        for numbers in numbers.chunks(LISTS_AT_A_TIME) {
            let encode = |&list| dispatch!(lookalike_simd::level(), simd => self.list(simd, list));
            for (head, vectors) in numbers.par_iter().map(encode).collect::<Vec<_>>() {
                to.write_all(&head)?;
                to.write_all(bytemuck::cast_slice(&vectors))?;
            }
        }
        Ok(())
    }

    /// A list's codes and rows, and its vectors.
    #[simd]
    fn list<S: Simd>(&self, simd: S, list: usize) -> (Vec<u8>, Vec<i8>) {
        let (places, dimensions) = (self.lists.members(list), self.shape.dimensions());
        let vectors = self.sorted.gather(places.iter().copied());
        let centroid = self.centroids.rows().row(list as u32);
        let centroid: Vec<f32> = centroid.iter().map(|&value| value.into()).collect();
        let [codes, rows, _] = self.shape.list_parts(places.len());
        let mut head = vec![0; codes];
        let blocks = head.chunks_mut(signs::block_bytes(dimensions));
        for (block, vectors) in blocks.zip(vectors.chunks(BLOCK * dimensions)) {
            for (row, vector) in vectors.chunks(dimensions).enumerate() {
                signs::encode(simd, vector, &centroid, row, block);
            }
        }
        head.extend(places.iter().flat_map(|&at| self.sorted.rows[at as usize].to_le_bytes()));
        head.resize(codes + rows, 0);
        (head, vectors)
    }
}

/// A vector's nearest centroid, and a second that is near and lies off to another side, so that a
/// query which misses one list is likely to probe the other.
#[simd]
fn choose_homes<S: Simd>(simd: S, centroids: Matrix, vector: &[i8], nearest: &[Match]) -> [u32; 2] {
    let [first, others @ ..] = nearest else { return [0; 2] };
    let centroid = centroids.row(first.row);
    let along = first.dot as f32 / dot(simd, centroid, centroid).max(1.0);
    let missed = (dot(simd, vector, vector) - along * first.dot as f32).max(1.0);
    let (mut second, mut least) = (first.row, f32::INFINITY);
    for other in others {
        let toward = other.dot as f32 - along * dot(simd, centroid, centroids.row(other.row));
        let still_missed = missed - along * toward;
        let loss =
            SAME_MISS * still_missed * still_missed / missed - 2.0 * along * other.dot as f32;
        if loss < least {
            (second, least) = (other.row, loss);
        }
    }
    [first.row, second]
}

#[inline(always)]
fn dot<S: Simd>(simd: S, a: &[i8], b: &[i8]) -> f32 {
    let mut sum = 0;
    for (a, b) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        sum += Widened::new(simd, a).dot(simd, b);
    }
    sum as f32
}

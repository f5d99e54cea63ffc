//! Groups rows around centroids, by spherical k-means.
//!
//! Sums are integers and nothing is drawn at random, so the same rows always give the same lists.

use rayon::prelude::*;

use super::Join;
use super::matrix::Matrix;

/// The rows sampled for each centroid, and the rounds in which the centroids move to their means.
const SAMPLE_A_CENTROID: usize = 48;
const ROUNDS: usize = 6;
/// How many centroids a row is compared with to find its nearest.
const ASSIGNMENT_EFFORT: usize = 768;

/// Numbers, sorted into numbered lists.
pub struct Lists {
    starts: Vec<u32>,
    members: Vec<u32>,
}

impl Lists {
    /// Sorts `(list, member)` pairs into `count` lists. Each keeps the order of its members.
    pub fn new(count: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; count + 1];
        pairs.clone().for_each(|(list, _)| starts[list as usize + 1] += 1);
        (0..count).for_each(|list| starts[list + 1] += starts[list]);
        let mut members = vec![0; starts[count] as usize];
        let mut next = starts.clone();
        pairs.for_each(|(list, member)| {
            members[next[list as usize] as usize] = member;
            next[list as usize] += 1;
        });
        Self { starts, members }
    }

    /// Puts each row in the list of its nearest centroid.
    pub fn around(centroids: &Join, rows: Matrix) -> Self {
        let nearest = centroids.run(rows, 1, ASSIGNMENT_EFFORT);
        // A row finds no centroid only if every list that it tried was empty.
        let list = |row: usize| nearest.of(row).first().map_or(0, |found| found.row);
        Self::new(centroids.count(), (0..rows.count()).map(|row| (list(row), row as u32)))
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn members(&self, list: usize) -> &[u32] {
        &self.members[self.starts[list] as usize..self.starts[list + 1] as usize]
    }
}

/// Which of so many rows to fit `count` centroids on.
pub fn sample(rows: usize, count: usize) -> impl Iterator<Item = u32> {
    spread(rows, count * SAMPLE_A_CENTROID)
}

/// At most `count` centroids of a sample, each about as long as a row.
pub fn centroids(sample: Matrix, count: usize) -> Join<'static> {
    let squares: u64 = sample.values.iter().map(|&value| i64::from(value).pow(2) as u64).sum();
    let length = (squares as f64 / sample.count() as f64).sqrt();
    let mut centroids = sample.gather(spread(sample.count(), count));
    for _ in 0..ROUNDS {
        let lists = Lists::around(&Join::of_centroids(centroids, sample.dimensions), sample);
        let used = (0..lists.count()).into_par_iter().map(|list| lists.members(list));
        let used = used.filter(|members| !members.is_empty());
        centroids = used.flat_map_iter(|members| direction(sample, members, length)).collect();
    }
    Join::of_centroids(centroids, sample.dimensions)
}

/// At most `count` numbers below `end`, spread evenly but in step with no pattern in the rows.
pub fn spread(end: usize, count: usize) -> impl Iterator<Item = u32> {
    let (end, count) = (end as u64, count.min(end) as u64);
    (0..count).map(move |at| {
        let (first, next) = (at * end / count, (at + 1) * end / count);
        (first + (at.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) % (next - first)) as u32
    })
}

/// The mean of some rows, stretched to a length.
fn direction(rows: Matrix, members: &[u32], length: f64) -> impl Iterator<Item = i8> {
    let mut sums = vec![0_i32; rows.dimensions];
    for &member in members {
        sums.iter_mut().zip(rows.row(member)).for_each(|(sum, &value)| *sum += i32::from(value));
    }
    let squares: f64 = sums.iter().map(|&sum| f64::from(sum) * f64::from(sum)).sum();
    let scale = length / squares.sqrt().max(1.0);
    sums.into_iter().map(move |sum| (f64::from(sum) * scale).round() as i8)
}

//! Each node's nearest neighbours among a few hundred, by comparing every pair.

use fearless_simd::{Level, dispatch, i16x16, i32x8, prelude::*};
use fearless_simd_macros::simd;

use crate::method::projection::DIMENSIONS;

/// The neighbours found for each node.
pub(super) const LINKS: usize = 14;

/// A node's number shares 32 bits with a dot product, so that one comparison sorts both.
const NODE_BITS: u32 = 9;
pub(super) const MOST_NODES: usize = 1 << NODE_BITS;

/// The length of a centred vector, at which a dot product leaves room for [`NODE_BITS`].
const LENGTH: f32 = 1536.0;

/// How much of the nodes' mean is taken off each, in eighths. What they all share cannot tell them
/// apart, and makes those near the mean everyone's neighbours.
const CENTRING: i32 = 3;

/// The nodes in a tile of the matrix of dot products.
const BLOCK: usize = 16;
type Tile = [[i32; BLOCK]; BLOCK];

/// One method's vector for each node, and its share of the similarity.
pub(super) struct Column<'a> {
    pub vectors: Vec<&'a [i8; DIMENSIONS]>,
    pub share: f32,
}

/// A neighbour, and 1 less the cosine of the centred vectors.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Link {
    pub node: usize,
    pub distance: f32,
}

/// For each of more than [`LINKS`] nodes its neighbours, nearest first. Ties go to the lower node.
pub(super) fn nearest(level: Level, columns: &[Column]) -> Vec<[Link; LINKS]> {
    let nodes = columns[0].vectors.len();
    dispatch!(level, simd => {
        let vectors = centred(simd, columns);
        highest(simd, &products(simd, &vectors, columns.len() * DIMENSIONS), nodes)
    })
}

/// The nodes' joined and centred vectors of length [`LENGTH`], with zeros to fill the last block.
#[simd]
pub(super) fn centred<S: Simd>(_: S, columns: &[Column]) -> Vec<i16> {
    let (nodes, width) = (columns[0].vectors.len(), columns.len() * DIMENSIONS);
    let mut joined = vec![0_i16; nodes.next_multiple_of(BLOCK) * width];
    let mut squares = vec![0.0; nodes];
    for (at, column) in columns.iter().enumerate() {
        let mut sums = [0; DIMENSIONS];
        for vector in &column.vectors {
            for (sum, &byte) in sums.iter_mut().zip(*vector) {
                *sum += i32::from(byte);
            }
        }
        let centre = sums.map(|sum| (sum * CENTRING / nodes as i32) as i16);
        for (node, vector) in column.vectors.iter().enumerate() {
            let part = &mut joined[node * width + at * DIMENSIONS..][..DIMENSIONS];
            let mut square = 0;
            for ((value, &byte), centre) in part.iter_mut().zip(*vector).zip(&centre) {
                *value = 8 * i16::from(byte) - centre;
                square += i32::from(*value) * i32::from(*value);
            }
            squares[node] += column.share * square as f32;
        }
    }
    for (vector, square) in joined.chunks_mut(width).zip(squares) {
        for (part, column) in vector.chunks_mut(DIMENSIONS).zip(columns) {
            let scale = (4096.0 * LENGTH * (column.share / square.max(1.0)).sqrt()) as i32;
            for value in part {
                *value = ((i32::from(*value) * scale + 2048) >> 12) as i16;
            }
        }
    }
    joined
}

/// Every dot product. Tile `a x blocks + b` has a row for each node of block `b`, which holds its
/// products with the nodes of block `a`.
#[simd]
fn products<S: Simd>(simd: S, vectors: &[i16], width: usize) -> Vec<Tile> {
    let (blocks, half) = (vectors.len() / width / BLOCK, width / 2);
    let pairs = vectors.as_chunks::<2>().0;
    let mut tiles = vec![[[0; BLOCK]; BLOCK]; blocks * blocks];
    let mut across = vec![[[0; 2]; BLOCK]; half];
    for a in 0..blocks {
        // A lane for each node of the block, so that no sum has to cross lanes.
        for (lane, vector) in pairs[a * BLOCK * half..].chunks(half).take(BLOCK).enumerate() {
            across.iter_mut().zip(vector).for_each(|(lanes, &pair)| lanes[lane] = pair);
        }
        for b in a..blocks {
            let mut tile = [[0; BLOCK]; BLOCK];
            for (rows, four) in tile.chunks_mut(4).zip(pairs[b * BLOCK * half..].chunks(4 * half)) {
                let four: [_; 4] = std::array::from_fn(|row| &four[row * half..][..across.len()]);
                let mut sums = [[i32x8::splat(simd, 0); 2]; 4];
                for (at, lanes) in across.iter().enumerate() {
                    let low = i16x16::from_slice(simd, &lanes.as_flattened()[..16]);
                    let high = i16x16::from_slice(simd, &lanes.as_flattened()[16..]);
                    for (sums, vector) in sums.iter_mut().zip(four) {
                        let pair = i32x8::splat(simd, bytemuck::cast(vector[at]));
                        let pair: i16x16<S> = pair.bitcast();
                        sums[0] += low.pairwise_dot_product(pair);
                        sums[1] += high.pairwise_dot_product(pair);
                    }
                }
                for (row, sums) in rows.iter_mut().zip(sums) {
                    sums[0].store_slice(&mut row[..8]);
                    sums[1].store_slice(&mut row[8..]);
                }
            }
            for (row, mirrored) in tiles[b * blocks + a].iter_mut().enumerate() {
                mirrored.iter_mut().zip(&tile).for_each(|(to, from)| *to = from[row]);
            }
            if a == b {
                // A node is not its own neighbour.
                (0..BLOCK).for_each(|node| tile[node][node] = i32::MIN >> NODE_BITS);
            }
            tiles[a * blocks + b] = tile;
        }
    }
    tiles
}

/// Sorts by insertion without a branch, for eight nodes at once.
#[simd]
fn highest<S: Simd>(simd: S, tiles: &[Tile], nodes: usize) -> Vec<[Link; LINKS]> {
    const LAST: i32 = MOST_NODES as i32 - 1;
    let blocks = nodes.div_ceil(BLOCK);
    let mut links = vec![[Link::default(); LINKS]; nodes];
    for (group, links) in links.chunks_mut(8).enumerate() {
        let rows = &tiles[group / 2 * blocks..].as_flattened()[..nodes];
        let mut best = [i32x8::splat(simd, i32::MIN); LINKS];
        for (other, row) in (0..).zip(rows) {
            let products = i32x8::from_slice(simd, &row[group % 2 * 8..][..8]);
            let mut key = (products << NODE_BITS) + (LAST - other);
            for best in &mut best {
                (*best, key) = (key.max(*best), key.min(*best));
            }
        }
        for (rank, keys) in best.into_iter().enumerate() {
            for (links, key) in links.iter_mut().zip(keys.to_array()) {
                let distance = 1.0 - (key >> NODE_BITS) as f32 / (LENGTH * LENGTH);
                links[rank] = Link { node: (LAST - (key & LAST)) as usize, distance };
            }
        }
    }
    links
}

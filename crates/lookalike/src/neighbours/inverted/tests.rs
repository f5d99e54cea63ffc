use std::collections::HashSet;
use std::sync::Arc;

use fearless_simd::dispatch;
use memmap2::MmapMut;
use proptest::collection::vec;
use proptest::prelude::*;

use super::InvertedFile;
use super::signs::{BLOCK, Tables, block_bytes, encode};
use crate::Method;
use crate::method::projection::LENGTH;
use crate::neighbours::tests::themed;
use crate::search::{Query, Space};
use crate::vector::{RowSet, Rows, Table, Vector};

fn bytes(values: &[i8; 128]) -> Vector {
    Vector::default().bytes(values)
}

/// A space with a column for each of the method's members, and each row's key.
fn space(method: &str, columns: &[&[[i8; 128]]], key: impl Fn(u64) -> u64) -> Space {
    let method: Method = method.parse().unwrap();
    let columns = method.descriptors().zip(columns).map(|(descriptor, vectors)| {
        let rows = (0..).map(&key).zip(vectors.iter().map(bytes));
        Arc::new(Rows::new(descriptor.layout().clone(), rows))
    });
    Space::new(&method, Table::new(columns.collect()))
}

fn file(table: &Table) -> Arc<InvertedFile> {
    let mut written = Vec::new();
    InvertedFile::draft(table, &()).unwrap().write(&mut written).unwrap();
    let mut map = MmapMut::map_anon(written.len()).unwrap();
    map.copy_from_slice(&written);
    Arc::new(InvertedFile::new(map.make_read_only().unwrap(), 0).unwrap())
}

/// The share of the exact scan's rows, with their similarities, that the lists find.
fn recall(space: &Space, k: usize) -> f64 {
    let (first, second) = (themed(40, 8), themed(40, 9));
    let found = first.iter().zip(&second).map(|(first, second)| {
        let query = &[bytes(first), bytes(second)][..space.metrics.len()];
        let (near, exact) =
            (space.nearest_listed(query, k).unwrap(), space.nearest_exactly(query, k));
        assert_eq!(near.iter().map(|near| near.row).collect::<HashSet<_>>().len(), k);
        assert!(near.iter().all(|near| space.table.live.contains(near.row)));
        near.iter().filter(|near| exact.contains(near)).count()
    });
    found.sum::<usize>() as f64 / (40 * k) as f64
}

proptest! {
    #![proptest_config(lookalike_testkit::seeded(32))]

    #[test]
    fn sifting_agrees_with_plain_code(
        vectors in vec(any::<[i8; 128]>(), BLOCK),
        centroid: [i8; 128],
        query: [i8; 128],
        height in -40_000..40_000,
    ) {
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let (c, q) = (centroid.map(f32::from), query.map(f32::from));
        let sifted = lookalike_simd::levels().into_iter().map(|level| dispatch!(level, simd => {
            let (mut block, tables) = (vec![0; block_bytes(128)], Tables::new(simd, &query));
            for (row, vector) in vectors.iter().enumerate() {
                encode(simd, vector, &c, row, &mut block);
            }
            tables.sift(simd, &block, dot(&q, &c), tables.bar(height as f32, 1.0, 0.0))
        }));
        let sifted: HashSet<u32> = sifted.collect();
        prop_assert_eq!(sifted.len(), 1);
        for (row, x) in vectors.iter().map(|vector| vector.map(f32::from)).enumerate() {
            let along = dot(&x, &c) / dot(&c, &c);
            let rest: Vec<f32> = x.iter().zip(c).map(|(x, c)| x - along * c).collect();
            let signs: Vec<f32> = rest.iter().map(|&r| if r > 0.0 { 1.0 } else { -1.0 }).collect();
            let b = dot(&rest, &rest) / dot(&rest, &signs);
            let a = along - b * dot(&signs, &c) / dot(&c, &c);
            let above = a * dot(&q, &c) + b * dot(&q, &signs) - height as f32;
            // The tables round each of 32 entries to about 28, and `b` is about 85.
            if above.abs() > 20_000.0 {
                prop_assert_eq!(sifted.iter().all(|bits| bits >> row & 1 == 1), above > 0.0);
            }
        }
    }
}

#[test]
fn lists_follow_rows_that_come_and_go() {
    let vectors = themed(30_000, 1);
    let all = space("look", &[&vectors], |row| row);
    let file = file(&all.table.filtered(&(0..28_000).collect()));
    let with = |live: RowSet| {
        let mut space = all.clone();
        space.table = all.table.filtered(&live);
        space.approximate(file.clone(), false);
        space
    };
    let later = with((0..30_000).filter(|row| row % 3 != 0).collect());
    assert!(recall(&later, 10) >= 0.95 && recall(&later, 200) >= 0.95);
    for row in (1..30_000).step_by(300) {
        let own = later.nearest(&[bytes(&vectors[row])], 1)[0];
        assert_eq!(own.row, row as u32);
        assert!(own.similarity > 1.0 - 1.0 / LENGTH as f32);
    }
    let query = Query::from(vec![bytes(&themed(1, 5)[0])]);
    let many = later.search(&query, 3000, true);
    assert_eq!(many[..250], later.search(&query, 250, true));
    assert!(many.len() == 3000 && many.is_sorted_by(|a, b| a.score >= b.score));
    let few = with((0..30).collect());
    assert!(few.nearest_listed(&[bytes(&vectors[99])], 30).is_none());
    assert_eq!(few.nearest(&[bytes(&vectors[99])], 50).len(), 30);
}

#[test]
fn two_columns_are_searched_at_any_balance_and_either_way_round() {
    let (look, subject) = (themed(20_000, 1), themed(20_000, 2));
    let file = file(&space("look+subject", &[&look, &subject], |row| row).table);
    for (balance, reversed) in [(0.0, false), (0.3, true), (0.5, false), (0.9, true)] {
        let columns = if reversed { [&subject[..], &look] } else { [&look[..], &subject] };
        let mut space = space(&format!("look+subject:balance={balance}"), &columns, |row| row);
        space.approximate(file.clone(), reversed);
        assert!(recall(&space, 10) >= 0.95, "{balance}");
    }
}

#[test]
fn neither_threads_nor_the_order_of_rows_change_the_lists() {
    let vectors = themed(5_000, 1);
    let backwards: Vec<_> = vectors.iter().rev().copied().collect();
    let lists = |threads, space: Space| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let file = pool.install(|| file(&space.table));
        let list = |at| {
            let list = file.list(at as u32);
            let keys: Vec<u64> = list.rows.iter().map(|&row| space.table.key(row)).collect();
            (keys, list.blocks.to_vec())
        };
        ((0..file.lists.len()).map(list).collect::<Vec<_>>(), file.effort(10, &[1.0]))
    };
    let forwards = lists(1, space("look", &[&vectors], |row| row));
    assert!(forwards == lists(3, space("look", &[&backwards], |row| 4_999 - row)));
}

#[test]
fn equal_vectors_are_found_in_the_order_of_their_keys() {
    let vectors = vec![themed(1, 1)[0]; 9_000];
    let mut space = space("look", &[&vectors], |row| 9_000 - row);
    space.approximate(file(&space.table), false);
    let query = [bytes(&vectors[0])];
    assert_eq!(space.nearest_listed(&query, 5).unwrap(), space.nearest_exactly(&query, 5));
}

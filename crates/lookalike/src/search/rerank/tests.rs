use std::sync::Arc;

use fearless_simd::dispatch;
use proptest::prelude::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::links::{Column, LINKS};
use super::*;
use crate::Method;
use crate::method::projection::{DIMENSIONS, quantize};
use crate::vector::{Rows, Table, Vector};

type Bytes = [i8; DIMENSIONS];

/// Vectors scattered around a centre; `noise` 1 gives a cosine of about 0.7 to it.
fn around(centre: &Bytes, noise: f32, count: usize, seed: u64) -> Vec<Bytes> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut moved = |byte| f32::from(byte) + noise * random.random_range(-59.0..59.0);
    (0..count).map(|_| quantize(centre.map(&mut moved))).collect()
}

fn strangers(count: usize, seed: u64) -> Vec<Bytes> {
    around(&[0; DIMENSIONS], 1.0, count, seed)
}

fn description(bytes: &Bytes) -> Vec<Vector> {
    vec![Vector::default().bytes(bytes)]
}

fn space(vectors: &[Bytes]) -> Space {
    let method = Method::new(&"look".parse().unwrap()).unwrap();
    let layout = method.descriptors().next().unwrap().layout().clone();
    let key = |bytes: &Bytes| bytemuck::pod_read_unaligned(bytemuck::cast_slice(&bytes[..8]));
    let rows = vectors.iter().map(|bytes| (key(bytes), Vector::default().bytes(bytes)));
    Space::new(&method, Table::new(vec![Arc::new(Rows::new(layout, rows))]))
}

fn found(vectors: &[Bytes], query: &Query, rerank: bool) -> Vec<usize> {
    let hits = space(vectors).search(query, vectors.len(), rerank);
    assert!(hits.is_sorted_by(|a, b| a.score >= b.score));
    assert!(hits.iter().all(|hit| (0.0..=1.0).contains(&hit.score)));
    hits.iter().map(|hit| hit.row as usize).collect()
}

/// Thirty vectors, each near the one before, of which the last are strangers to the first.
fn chain() -> Vec<Bytes> {
    let mut chain = strangers(1, 0);
    (1..30).for_each(|seed| chain.extend(around(&chain[chain.len() - 1], 0.45, 1, seed)));
    chain
}

#[test]
fn follows_a_chain_of_neighbours() {
    let vectors = [chain(), strangers(200, 100)].concat();
    let query = description(&vectors[0]).into();
    let links =
        |rerank| found(&vectors, &query, rerank)[..30].iter().filter(|&&at| at < 30).count();
    assert!(links(true) > links(false), "{} against {}", links(true), links(false));
}

#[test]
fn copies_and_a_clearly_best_hit_stay_on_top() {
    let query = strangers(1, 0)[0];
    let crowd = around(&around(&query, 0.9, 1, 1)[0], 0.3, 60, 2);
    let best = [vec![query; 2], around(&query, 0.15, 20, 3), around(&query, 0.5, 3, 4)].concat();
    let vectors = [best, crowd, strangers(300, 5)].concat();
    let query = description(&query).into();
    assert_eq!(found(&vectors, &query, true)[..25], found(&vectors, &query, false)[..25]);
}

#[test]
fn an_edited_copy_is_not_crowded_out() {
    for seed in (0..80).step_by(10) {
        let query = strangers(1, seed)[0];
        let crowd = around(&around(&query, 0.5, 1, seed + 1)[0], 0.7, 200, seed + 2);
        let (edited, copies) =
            (around(&query, 1.0, 1, seed + 3), around(&query, 0.15, 3, seed + 4));
        let (vectors, query) = ([edited, copies, crowd].concat(), description(&query).into());
        let place = |rerank| found(&vectors, &query, rerank).iter().position(|&at| at == 0);
        assert!(place(true) <= place(false), "seed {seed}");
    }
}

#[test]
fn indexing_the_query_leaves_the_other_hits_alone() {
    let vectors = [strangers(100, 100), chain()].concat();
    let query = description(&vectors[129]).into();
    assert_eq!(found(&vectors, &query, true)[1..], found(&vectors[..129], &query, true));
}

#[test]
fn equal_vectors_keep_finite_scores() {
    let vectors = vec![strangers(1, 0)[0]; 40];
    for query in [vectors[0], strangers(1, 1)[0]] {
        assert_eq!(found(&vectors, &description(&query).into(), true).len(), 40);
    }
}

#[test]
fn examples_steer_the_ranking() {
    let kinds = around(&strangers(1, 0)[0], 0.8, 3, 1);
    let vectors: Vec<_> =
        (0..3).flat_map(|at| around(&kinds[at], 0.5, 40, at as u64 + 2)).collect();
    let example = |kind: usize| description(&vectors[40 * kind]);
    for rerank in [false, true] {
        let both = Query { like: vec![example(0), example(2)], unlike: Vec::new() };
        assert!(found(&vectors, &both, rerank)[..60].iter().all(|at| at / 40 != 1));
        let hits = space(&vectors).search(&both, 2, rerank);
        assert!(hits.iter().all(|hit| hit.row % 80 == 0 && hit.similarity > 0.999));

        let against = Query { like: vec![example(0)], unlike: vec![example(1)] };
        let after = &found(&vectors, &against, rerank)[40..80];
        assert!(after.iter().filter(|&at| at / 40 == 2).count() > 30);
    }
}

proptest! {
    #![proptest_config(lookalike_testkit::seeded(24))]

    #[test]
    fn any_index_gives_every_row_once_whatever_its_order(
        count in prop_oneof![Just(1), Just(5), Just(50), 1..300_usize],
        seed: u32,
    ) {
        let mut vectors = strangers(count, seed.into());
        let query = description(&vectors[0]).into();
        let mut forwards = found(&vectors, &query, true);
        prop_assert_eq!(forwards[0], 0);
        vectors.reverse();
        let backwards = found(&vectors, &query, true).into_iter().map(|at| count - 1 - at);
        prop_assert_eq!(&backwards.collect::<Vec<_>>(), &forwards);
        forwards.sort_unstable();
        prop_assert!(forwards.into_iter().eq(0..count));
    }

    #[test]
    fn every_level_links_as_a_plain_sort_does(nodes in LINKS + 1..70, joined: bool, seed: u32) {
        let vectors = strangers(2 * nodes, seed.into());
        let columns = vectors.chunks(nodes).zip(if joined { &[0.3, 0.7][..] } else { &[1.0] });
        let columns: Vec<_> = columns
            .map(|(vectors, &share)| Column { vectors: vectors.iter().collect(), share })
            .collect();
        for level in lookalike_simd::levels() {
            let centred = dispatch!(level, simd => links::centred(simd, &columns));
            let rows: Vec<_> = centred.chunks(columns.len() * DIMENSIONS).collect();
            for (node, links) in links::nearest(level, &columns).iter().enumerate() {
                let products = |other: usize| rows[node].iter().zip(rows[other]);
                let mut others: Vec<_> = (0..nodes).filter(|&other| other != node).collect();
                others.sort_by_cached_key(|&other| {
                    -products(other).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum::<i32>()
                });
                prop_assert_eq!(&links.map(|link| link.node), &others[..LINKS]);
            }
        }
    }
}

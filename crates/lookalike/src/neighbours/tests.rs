use fearless_simd::dispatch;
use proptest::collection::vec;
use proptest::prelude::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::matrix::Matrix;
use super::panel::Panel;
use super::{Join, Match};
use crate::method::projection::quantize;

fn plain<const D: usize>(rows: &[[i8; D]], query: &[i8; D], k: usize) -> Vec<Match> {
    let dot = |row: &[i8; D]| row.iter().zip(query).map(|(&a, &b)| a as i32 * b as i32).sum();
    let mut all: Vec<_> = rows.iter().zip(0..).map(|(v, row)| Match { row, dot: dot(v) }).collect();
    all.sort_by_key(|found| (-found.dot, found.row));
    all.truncate(k);
    all
}

/// Vectors that mix two of 60 themes, as pictures share their parts.
pub fn themed(count: usize, seed: u64) -> Vec<[i8; 128]> {
    let noise = |random: &mut ChaCha8Rng| [0; 128].map(|_| random.random_range(-1.0..1.0_f32));
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let themes: Vec<_> = (0..60).map(|_| noise(&mut random)).collect();
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let vector = |_| {
        let [main, other] = [0; 2].map(|_| themes[random.random_range(0..themes.len())]);
        let own = noise(&mut random);
        quantize(std::array::from_fn(|at| main[at] + 0.6 * other[at] + 0.5 * own[at]))
    };
    (0..count).map(vector).collect()
}

proptest! {
    #![proptest_config(lookalike_testkit::seeded(64))]

    #[test]
    fn a_panel_agrees_with_plain_code(
        rows in vec(prop_oneof![any::<[i8; 12]>(), Just([-128; 12])], 0..90),
        queries in vec(any::<[i8; 12]>(), 1..20),
        k in 1..20_usize,
    ) {
        let all = |count| (0..count as u32).collect::<Vec<_>>();
        for level in lookalike_simd::levels() {
            let (mut panel, mut best) = (Panel::default(), vec![Match::NONE; queries.len() * k]);
            for part in all(rows.len()).rchunks(70) {
                dispatch!(level, simd => {
                    panel.load(simd, Matrix::of(&rows), part, 0);
                    panel.offer(simd, Matrix::of(&queries), &all(queries.len()), k, &mut best);
                });
            }
            for (query, best) in queries.iter().zip(best.chunks(k)) {
                prop_assert_eq!(&best[..k.min(rows.len())], plain(&rows, query, k));
            }
        }
    }
}

#[test]
fn a_join_is_exact_when_the_effort_covers_every_row() {
    for count in [0, 2, 1500] {
        let (rows, queries) = (themed(count, 1), themed(30, 2));
        let matches = Join::new(&rows).nearest(&queries, 3, 1500);
        let expected = queries.iter().map(|query| plain(&rows, query, 3));
        assert!(matches.iter().eq(expected));
    }
}

#[test]
fn a_join_finds_the_nearest_rows_on_any_number_of_threads() {
    let (rows, queries) = (themed(20_000, 1), themed(100, 2));
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Join::new(&rows).nearest(&queries, 2, 2000))
    };
    let matches = on(1);
    assert_eq!(matches, on(3));
    let right = matches.iter().zip(&queries).filter(|(found, q)| *found == plain(&rows, q, 2));
    assert!(right.count() >= 95);
}

#[test]
fn a_crowd_of_equal_rows_hides_no_other() {
    let mut rows = vec![themed(1, 1)[0]; 10_000];
    rows[9_999].swap(0, 1);
    let queries = [rows[0], rows[9_999]];
    let matches = Join::new(&rows).nearest(&queries, 2, 500);
    assert!(matches.iter().eq(queries.iter().map(|query| plain(&rows, query, 2))));
}

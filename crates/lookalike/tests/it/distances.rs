//! The distance kernels against their equations, and the exact scan against a plain sort.

use std::sync::Arc;

use lookalike::distance::{Distance, Metric};
use lookalike::search::Space;
use lookalike::vector::{Kind, Layout, Part, Rows, Table, Vector};
use proptest::prelude::*;

const LENGTHS: [usize; 3] = [13, 40, 8];

fn layout() -> Layout {
    let kinds = [Kind::Floats, Kind::Sparse, Kind::Bytes].into_iter().zip(LENGTHS);
    Layout(kinds.map(|(kind, len)| Part { name: "part", kind, len }).collect())
}

fn vector([floats, sparse, bytes]: &[Vec<f32>; 3]) -> Vector {
    let bytes: Vec<i8> = bytes.iter().map(|&value| value as i8).collect();
    Vector::default().floats(floats).sparse(sparse).bytes(&bytes)
}

fn parts() -> impl Strategy<Value = [Vec<f32>; 3]> {
    let floats = |len| prop::collection::vec(prop_oneof![Just(0.0), -1.0f32..1.0], len);
    let bytes = prop::collection::vec((-3..=3i8).prop_map(f32::from), LENGTHS[2]);
    (floats(LENGTHS[0]), floats(LENGTHS[1]), bytes).prop_map(<[_; 3]>::from)
}

/// The equations of `docs/methods/distances.md`, in double precision.
fn plain(metric: &Metric, a: &[Vec<f32>; 3], b: &[Vec<f32>; 3]) -> f64 {
    let p = f64::from(metric.p);
    let term = |a: f64, b: f64| match metric.distance {
        Distance::L1 | Distance::Chebyshev => (a - b).abs(),
        Distance::L2 | Distance::Fu => (a - b).powi(2),
        Distance::Chi2 => ((a - b) / (a.abs() + b.abs() + 1e-10)).powi(2),
        Distance::Canberra => (a - b).abs() / (a.abs() + b.abs() + 1e-10),
        Distance::Relative => (a - b).abs() / (1.0 + a.abs() + b.abs()),
        Distance::Sad => (a.abs() - b.abs()).abs(),
        Distance::Ssad => (a.abs() - b.abs()).powi(2),
        Distance::Minkowski => (a - b).abs().powf(p),
        Distance::Cosine => a * b,
    };
    let terms = (0..3).flat_map(|part| {
        let pairs = a[part].iter().zip(&b[part]);
        pairs.map(move |(&a, &b)| f64::from(metric.weights[part]) * term(a.into(), b.into()))
    });
    match metric.distance {
        Distance::Chebyshev => terms.fold(0.0, f64::max),
        Distance::L2 => terms.sum::<f64>().sqrt(),
        Distance::Fu => terms.sum::<f64>().sqrt() / LENGTHS.iter().sum::<usize>() as f64,
        Distance::Minkowski => terms.sum::<f64>().powf(p.recip()),
        _ => terms.sum(),
    }
}

fn metric(distance: Distance, weights: &[f32]) -> Metric {
    Metric { distance, p: 3.0, weights: weights.into(), root_per_part: false }
}

proptest! {
    #![proptest_config(lookalike_testkit::seeded(64))]

    #[test]
    fn every_distance_follows_its_equation(a in parts(), b in parts(), off in 0..4usize, p in prop_oneof![Just(3.0f32), 1.0f32..4.0]) {
        let weights: Vec<f32> = (0..3).map(|part| if part == off { 0.0 } else { 0.3 + part as f32 }).collect();
        let (layout, query) = (layout(), vector(&a));
        let rows = Rows::new(layout.clone(), [(0, vector(&b)), (1, query.clone())]);
        for (name, distance) in Distance::NAMED {
            let metric = Metric { p, ..metric(distance, &weights) };
            let expected = match distance {
                Distance::Cosine => plain(&metric, &a, &b) / (plain(&metric, &a, &a) * plain(&metric, &b, &b)).sqrt(),
                _ => metric.similarity(&layout, plain(&metric, &a, &b) as f32).into(),
            };
            for level in lookalike_simd::levels() {
                let mut found = [0.0; 2];
                metric.probe_at(level, &layout, query.words()).add_similarities(&rows, &[0, 1], 1.0, &mut found);
                prop_assert!((f64::from(found[0]) - expected).abs() < 1e-5, "{name}: {found:?} {expected}");
                prop_assert!((found[1] - 1.0).abs() < 1e-6, "{name} with itself: {found:?}");
            }
        }
    }

    #[test]
    fn the_scan_finds_the_best_live_rows_with_ties_to_the_lower_key(
        values in prop::collection::vec((0..20u8, any::<u64>(), any::<bool>()), 0..3000),
        k in 0..60usize,
    ) {
        let layout = Layout(vec![Part { name: "value", kind: Kind::Floats, len: 1 }]);
        let single = |value: u8| Vector::default().floats(&[value.into()]);
        let rows = Rows::new(layout, values.iter().map(|&(value, key, _)| (key, single(value))));
        let mut live: Vec<u32> = (0..values.len() as u32).filter(|&row| values[row as usize].2 || row < 200).collect();
        let table = Table::new(vec![Arc::new(rows)]).filtered(&live.iter().copied().collect());
        let method: lookalike::Method = "look:distance=l1".parse().unwrap();
        let found = Space::new(&method, table).nearest(&[single(7)], k);
        live.sort_by_key(|&row| (values[row as usize].0.abs_diff(7), values[row as usize].1));
        live.truncate(k);
        prop_assert_eq!(found.iter().map(|neighbour| neighbour.row).collect::<Vec<_>>(), live);
    }
}

#[test]
fn weights_go_inside_the_root_unless_each_part_has_its_own() {
    let layout = Layout(vec![Part { name: "part", kind: Kind::Floats, len: 1 }; 2]);
    let joined = metric(Distance::L2, &[1.0, 4.0]);
    assert_eq!(joined.combine(&layout, &[9.0, 4.0]), 5.0);
    assert_eq!(Metric { root_per_part: true, ..joined }.combine(&layout, &[9.0, 4.0]), 11.0);
}

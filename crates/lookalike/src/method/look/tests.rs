use fearless_simd::dispatch;
use lookalike_picture::{Picture, Plane, Region, Source};
use proptest::collection::vec;
use proptest::prelude::*;

use super::codes::{BITMAP_BINS, Code, DITHER, RING};
use super::histograms::{HISTOGRAMS, count};
use super::pyramid::{Grid, Pyramid};
use super::*;
use crate::method::projection::LENGTH;

/// One neighbourhood's bin, worked out plainly.
fn plain_bin(code: Code, grids: &[Grid], at: usize) -> usize {
    let sample = |channel: usize, place: usize| {
        i32::from(grids[channel].samples[at + place / 3 * grids[0].width + place % 3])
    };
    let y: [i32; 9] = std::array::from_fn(|place| sample(0, place));
    let grade = |value: i32, edges: &[i32]| edges.iter().filter(|&&e| value > e).count() as i32;
    let contrast = grade(y.iter().max().unwrap() - y.iter().min().unwrap(), &[7, 23, 63]);
    let colour = |levels: [i32; 3]| {
        (0..3).fold(0, |code, channel| {
            let (value, size) = (sample(channel, 4), (sample(channel, 4) - 128).abs());
            let bent = (4 * size).min(2 * size + 18).min(7 * size / 8 + 52).min(128);
            let value = if channel == 0 { value } else { 128 + (value - 128).signum() * bent };
            let dither = ((at as u16).wrapping_mul(DITHER[channel]) >> 8) ^ 128;
            code * levels[channel] + (value * (levels[channel] - 1) + i32::from(dither)) / 256
        })
    };
    let cross = |channel: usize, edges: &[i32]| {
        let [left, right, up, down] =
            [3, 5, 1, 7].map(|place| grade(sample(channel, place) - sample(channel, 4), edges));
        let grades = edges.len() as i32 + 1;
        (((1..=left.max(right)).sum::<i32>() + left.min(right)) * grades + up) * grades + down
    };
    (match code {
        Code::Colour => colour([8, 13, 13]),
        Code::ColourContrast => colour([4, 5, 5]) * 4 + contrast,
        Code::Bitmap => {
            let bits = [4].iter().chain(&RING).map(|&place| 9 * y[place] > y.iter().sum());
            BITMAP_BINS[bits.fold(contrast, |code, bit| 2 * code + i32::from(bit)) as usize].into()
        }
        Code::Cross => cross(0, &[-13, -3, 2, 12]),
        Code::Tint(channel) => cross(channel, &[-2, 1]),
        Code::Curvature => {
            [2 * y[4] - y[3] - y[5], 2 * y[4] - y[1] - y[7], y[0] + y[8] - y[2] - y[6]]
                .iter()
                .fold(0, |code, bend| 7 * code + grade(bend.abs(), &[1, 3, 7, 15, 31, 63]))
        }
        Code::Step(to) => {
            (1..3).fold(grade((y[to] - y[4]).abs(), &[3, 11, 31]), |code, channel| {
                let change = sample(channel, to) - sample(channel, 4);
                7 * code
                    + grade(if y[to] < y[4] { -change } else { change }, &[-8, -3, -1, 0, 2, 7])
            })
        }
    }) as usize
}

fn any_planes() -> impl Strategy<Value = Planes> {
    (1..80_usize, 1..40_usize, prop_oneof![Just(0..=255_u8), Just(120..=136)]).prop_flat_map(
        |(width, height, range)| {
            let plane = |width: usize, height: usize| {
                vec(range.clone(), width * height).prop_map(move |samples| Plane {
                    width,
                    height,
                    samples,
                })
            };
            let chroma = || plane(width.div_ceil(2), height.div_ceil(2));
            (plane(width, height), chroma(), chroma()).prop_map(|(y, cb, cr)| Planes { y, cb, cr })
        },
    )
}

proptest! {
    #![proptest_config(lookalike_testkit::seeded(24))]

    #[test]
    fn every_level_counts_as_plain_code_does(planes in any_planes()) {
        let pyramid = Pyramid::of(&planes);
        for level in lookalike_simd::levels() {
            for (codes, scale, ..) in &HISTOGRAMS {
                let grids = pyramid.scale(*scale);
                let Grid { width, height, .. } = grids[0];
                for &code in *codes {
                    let (mut counts, mut plain) = ([0; _], vec![0; code.bins()]);
                    dispatch!(level, simd => count(simd, code, grids, &(0..4, 0..3), 1, &mut counts));
                    let inside = |at: &usize| at % width + 2 < width && at / width + 2 < height;
                    for at in (0..width * height).filter(inside) {
                        plain[plain_bin(code, grids, at)] += 1;
                    }
                    prop_assert_eq!(&counts[..code.bins()], plain, "{:?}", code);
                }
            }
            prop_assert_eq!(histograms::features(level, &planes), features(&planes));
        }
    }
}

fn similarity(a: &Source, b: &Source) -> f32 {
    let [a, b] = [a, b].map(|source| describe(source.small().unwrap()).map(f32::from));
    a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>() / (LENGTH * LENGTH) as f32
}

#[test]
fn flat_and_tiny_pictures_have_vectors() {
    let flat = |(width, height), rgb: [u8; 3]| {
        let rgb = rgb.repeat((width * height) as usize);
        Source::from_picture(Picture::new(width, height, rgb).unwrap())
    };
    for size in [(1, 1), (300, 200), (1000, 1), (2, 500), (600, 20)] {
        let red = flat(size, [200, 20, 20]);
        assert!(similarity(&red, &red) > 0.999);
        assert!(similarity(&red, &flat(size, [20, 20, 200])) < 0.97, "{size:?}");
    }
}

#[test]
fn edits_stay_near_and_other_photos_far() {
    let Some(folder) = lookalike_testkit::shared("images/kodak") else { return };
    let read = |name| Source::from_bytes(std::fs::read(folder.join(name)).unwrap()).unwrap();
    for (name, other) in [("03.png", "13.png"), ("05.png", "20.png"), ("23.png", "01.png")] {
        let photo = read(name);
        let mut mirrored = Picture::clone(&photo.picture().unwrap()).into_rgb();
        mirrored.as_chunks_mut::<3>().0.chunks_mut(768).for_each(<[_]>::reverse);
        let edits = [
            (Source::from_bytes(photo.picture().unwrap().to_jpeg().unwrap()).unwrap(), 0.98),
            (Source::from_picture(photo.thumbnail(400).unwrap()), 0.98),
            (Source::from_picture(Picture::new(768, 512, mirrored).unwrap()), 0.98),
            (photo.region(Region { x: 60, y: 40, width: 620, height: 410 }).unwrap(), 0.8),
        ];
        for (at, (edit, least)) in edits.iter().enumerate() {
            let found = similarity(&photo, edit);
            assert!(found > *least, "{name}, edit {at}: {found}");
        }
        assert!(similarity(&photo, &read(other)) < 0.5);
    }
}

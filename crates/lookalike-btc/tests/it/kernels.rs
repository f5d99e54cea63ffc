//! The vector kernels against plain code, on every kind of vector instructions.

use lookalike_btc::{Codec, Codewords, MAX_CODEWORDS, Quantizers, Stream, Threads};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::plain::Plain;
use crate::{Image, formats, rgb4};

fn plain_nearest<const N: usize>(codewords: &[[u8; N]], point: [u8; N]) -> usize {
    let distance = |at: &usize| -> u32 {
        codewords[*at].iter().zip(point).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
    };
    (0..codewords.len()).min_by_key(distance).unwrap()
}

fn check_nearest<const N: usize>(codewords: &[[u8; N]], points: &[[u8; N]]) {
    let plain: Vec<u16> =
        points.iter().map(|&point| plain_nearest(codewords, point) as u16).collect();
    for level in lookalike_simd::levels() {
        assert_eq!(Codewords::new(codewords).nearest_on(level, points), plain);
    }
}

#[test]
fn the_nearest_search_holds_at_the_ends_of_its_range() {
    let mut codewords = vec![[0; 6]; MAX_CODEWORDS];
    codewords[MAX_CODEWORDS - 1] = [255; 6];
    check_nearest(&codewords, &[[255; 6], [0; 6], [128; 6], [127; 6]]);
}

#[test]
fn a_picture_of_more_strips_than_sweeps_follows_the_equations() {
    let image = Image::scene(21, 700, 7);
    for (_, codec) in Codec::NAMED {
        let (format, rgb) = (rgb4(codec), image.pixels.as_flattened());
        let stream =
            Stream::encode_on(lookalike_simd::level(), Threads::Pool, rgb, 21, 700, format)
                .unwrap();
        assert_eq!(stream, image.encode(format));
        let bits = (0..700).flat_map(|y| (0..24).map(move |x| (x, y)));
        let bits = bits.map(|(x, y)| stream.bitmap().row(y)[x / 8] >> (x % 8) & 1 == 1);
        assert!(bits.eq(Plain::new(&image, format).bits()), "{codec:?}");
    }
}

proptest! {
    #![proptest_config(lookalike_testkit::seeded(150))]

    #[test]
    fn the_nearest_of_three_channels(codewords in vec(any::<[u8; 3]>(), 1..70), points in vec(any::<[u8; 3]>(), 0..100)) {
        check_nearest(&codewords, &points);
    }

    #[test]
    fn the_nearest_of_six_channels(codewords in vec(any::<[u8; 6]>(), 1..70), points in vec(any::<[u8; 6]>(), 0..100)) {
        check_nearest(&codewords, &points);
    }

    #[test]
    fn every_codec_follows_its_equations(width in 1..75usize, height in prop_oneof![4 => 1..40usize, 1 => 60..200usize], seed: u32, format in select(formats())) {
        let image = Image::scene(width, height, seed);
        let (stream, plain) = (image.encode(format), Plain::new(&image, format));
        for level in lookalike_simd::levels() {
            let again = Stream::encode_on(level, Threads::Pool, image.pixels.as_flattened(), width as u32, height as u32, format);
            prop_assert_eq!(&again.unwrap(), &stream);
        }

        let bit = |at: usize| stream.bitmap().row(at / plain.width)[at % plain.width / 8] >> (at % plain.width % 8) & 1 == 1;
        let wrong = plain.bits().into_iter().enumerate().filter(|&(at, set)| bit(at) != set).count();
        prop_assert_eq!(wrong, 0);

        let by_block = plain.blocks().concat();
        let words = by_block.chunks(16).map(|word| word.iter().rev().fold(0, |bits, &at| bits << 1 | u16::from(bit(at))));
        prop_assert_eq!(stream.patterns(), words.collect::<Vec<_>>());

        let [low, high] = stream.colors();
        for (block, pair) in plain.colors().into_iter().enumerate() {
            let stored = pair.map(|color| match stream.quantizers() {
                Quantizers::Indexed { palette, .. } => palette[plain_nearest(palette, color)],
                Quantizers::Direct { .. } => color,
            });
            prop_assert_eq!([low[block], high[block]], stored);
        }

        let first = seed as usize % height;
        let mut rows = vec![0; 3 * width * (height - first)];
        stream.decode_rows(first, &mut rows);
        let pixels = (first..height).flat_map(|y| (0..width).map(move |x| y * plain.width + x));
        let shown = pixels.flat_map(|at| format.space.to_rgb(if bit(at) { &high } else { &low }[plain.block_of(at)]));
        prop_assert_eq!(rows, shown.collect::<Vec<_>>());
    }
}

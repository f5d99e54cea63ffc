//! Small blocks worked out from the papers' equations.

use lookalike_btc::{Codec, Error, Space, Stream};
use quantette::deps::palette::{FromColor, Lab, Srgb};

use crate::{Image, formats, rgb4};

fn grey_block(levels: [u8; 16]) -> Image {
    Image::drawn(4, 4, |x, y| [levels[4 * y + x]; 3])
}

fn pair(stream: &Stream) -> [[u8; 3]; 2] {
    stream.colors().map(|colors| colors[0])
}

#[test]
fn btc_keeps_the_means_on_each_side_of_the_mean() {
    // Inter-band averages of 20, 30, 100 and 140 by column: the mean is 72.5.
    let columns = [[10, 20, 30], [20, 30, 40], [200, 100, 0], [220, 140, 60]];
    let stream = Image::drawn(4, 4, |x, _| columns[x]).encode(rgb4(Codec::Btc));
    assert_eq!(stream.patterns(), [0xcccc]);
    assert_eq!(pair(&stream), [[15, 25, 35], [210, 120, 30]]);
}

#[test]
fn a_flat_btc_block_has_its_mean_twice() {
    let stream = grey_block([77; 16]).encode(rgb4(Codec::Btc));
    assert_eq!((stream.patterns(), pair(&stream)), (vec![0xffff], [[77; 3]; 2]));
}

#[test]
fn the_halftoning_codecs_take_each_channel_s_extremes() {
    let image = Image::drawn(4, 4, |x, y| [10 + 10 * x as u8, 200 - 20 * y as u8, 7]);
    for codec in [Codec::Edbtc, Codec::Odbtc, Codec::Dbsbtc] {
        assert_eq!(pair(&image.encode(rgb4(codec))), [[10, 140, 7], [40, 200, 7]]);
    }
}

#[test]
fn edbtc_passes_error_on() {
    // The mean is 70. Along the first row: 60 is clear and leaves 60; 60 + 26.25 is set and leaves
    // -73.75; 60 - 32.3 is clear and leaves 27.7; 60 + 12.1 is set. The next two rows keep their sides.
    let levels = [60, 60, 60, 60, 0, 0, 0, 0, 160, 160, 160, 160, 80, 0, 0, 160];
    let pattern = grey_block(levels).encode(rgb4(Codec::Edbtc)).patterns()[0];
    assert_eq!(pattern & 0x0fff, 0x0f0a);
}

#[test]
fn odbtc_sets_the_lowest_ranks_of_the_bayer_matrix() {
    // 70 in 0..=150 reaches ranks 0 to 7: a chequerboard. Rank 0 is the darkest pixel, 15 the lightest.
    let mut levels = [70; 16];
    (levels[0], levels[12]) = (0, 150);
    assert_eq!(grey_block(levels).encode(rgb4(Codec::Odbtc)).patterns(), [0xa5a5 | 1 << 12]);
}

#[test]
fn dbsbtc_looks_best_through_the_eye_filter() {
    let image = Image::scene(64, 64, 1);
    let seen_error = |codec| {
        let decoded = image.encode(rgb4(codec)).decode();
        let error = |at: usize| f64::from(decoded[at]) - f64::from(image.pixels.as_flattened()[at]);
        let tap = |at: usize| (-(at as f64 - 3.0).powi(2) / 0.98).exp();
        let filtered = |at: usize| -> f64 {
            (0..49).map(|n| tap(n / 7) * tap(n % 7) * error(at + n / 7 * 192 + n % 7 * 3)).sum()
        };
        (0..57 * 192).map(|at| filtered(at).powi(2)).sum::<f64>()
    };
    assert!(seen_error(Codec::Dbsbtc) < seen_error(Codec::Edbtc).min(seen_error(Codec::Odbtc)));
}

#[test]
fn one_pixel_survives_every_format() {
    for format in formats() {
        let decoded = Image::drawn(1, 1, |_, _| [200, 90, 30]).encode(format).decode();
        let near = decoded.iter().zip([200, 90, 30]).all(|(got, want)| got.abs_diff(want) <= 2);
        assert!(decoded.len() == 3 && near, "{format:?} gave {decoded:?}");
    }
}

#[test]
fn an_empty_picture_is_refused() {
    let refusal = Stream::encode(&[], 0, 5, rgb4(Codec::Btc));
    assert_eq!(refusal, Err(Error::Size { width: 0, height: 5 }));
}

#[test]
fn the_spaces_match_their_standards() {
    assert_eq!(Space::YCbCr.convert([255, 0, 0]), [76, 85, 255]);
    assert_eq!(Space::YCbCr.convert([0, 0, 255]), [29, 255, 107]);
    for rgb in (0..1u32 << 24).step_by(4999).map(|n| [n as u8, (n >> 8) as u8, (n >> 16) as u8]) {
        let lab: Lab = Lab::from_color(Srgb::<u8>::from(rgb).into_format::<f32>());
        let exact = [2.55 * lab.l, lab.a + 128.0, lab.b + 128.0];
        let mut errors = exact.iter().zip(Space::Lab.convert(rgb)).map(|(a, b)| a - f32::from(b));
        assert!(errors.all(|error| error.abs() < 0.7), "{rgb:?}");
        let back = Space::YCbCr.to_rgb(Space::YCbCr.convert(rgb));
        assert!(back.iter().zip(rgb).all(|(a, b)| a.abs_diff(b) <= 1), "{rgb:?}");
    }
}

//! Kinds of TIFF samples that the public files lack.

use crate::files::Value::{Number, Pointer};
use crate::files::{deflate, read, tiff};

/// The levels of a grey picture of three pixels.
fn levels(more: &[(u16, u32)], samples: &[u8]) -> Vec<u8> {
    let packed = deflate(samples);
    let usual = [(256, 3), (257, 1), (259, 8), (262, 1)];
    let numbers = more.iter().chain(&usual).map(|&(tag, value)| (tag, Number(value)));
    let tags: Vec<_> = numbers.chain([(273, Pointer(&packed))]).collect();
    read(&tiff(&tags)).pixels().iter().map(|pixel| pixel[0]).collect()
}

#[test]
fn samples_of_every_type_become_levels() {
    let words = |values: [u16; 3]| values.map(u16::to_le_bytes).concat();
    let floats = [-1.0f32, 0.4, 7.0].map(f32::to_le_bytes).concat();
    assert_eq!(levels(&[(258, 32), (339, 3)], &floats), [0, 102, 255]);
    assert_eq!(levels(&[(258, 16), (339, 3)], &words([0, 0x3400, 0x3C00])), [0, 64, 255]);
    assert_eq!(levels(&[(258, 16), (339, 2)], &words([0x8000, 0, 0x7FFF])), [0, 128, 255]);
    assert_eq!(levels(&[(258, 12)], &[0x00, 0x08, 0x00, 0xFF, 0xF0]), [0, 127, 255]);
    // Grey with alpha, where 0 is white.
    assert_eq!(
        levels(&[(258, 8), (262, 0), (277, 2)], &[255, 255, 255, 0, 55, 255]),
        [0, 255, 200]
    );
}

#[test]
fn predictors_are_undone() {
    let steps = [0x01FFu16, 0x0001, 0xFF00].map(u16::to_le_bytes).concat();
    assert_eq!(levels(&[(258, 16), (317, 2)], &steps), [1, 2, 1]);
    // The halves 0, 0.25 and 1: high bytes, then low bytes, each less the one before.
    let bytes = [0x00, 0x34, 0x08, 0xC4, 0, 0];
    assert_eq!(levels(&[(258, 16), (339, 3), (317, 3)], &bytes), [0, 64, 255]);
}

//! Broken files are read as far as they go, or refused.

use lookalike_jpeg::{Error, Header, segments};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::libjpeg::{Recipe, Scans};
use crate::read;

/// Where the frame header's data starts.
fn frame(bytes: &[u8]) -> usize {
    let frame = segments(bytes).find(|segment| matches!(segment.marker, 0xC0..=0xC2)).unwrap();
    frame.data.as_ptr().addr() - bytes.as_ptr().addr()
}

#[test]
fn a_cut_file_keeps_its_top_and_is_grey_below() {
    for restart in [0, 3] {
        let bytes = Recipe { restart, ..Recipe::PLAIN }.encode();
        let whole = &read(&bytes, 64).unwrap().0[0];
        let (part, damage) = read(&bytes[..bytes.len() / 2], 64).unwrap();
        let third = whole.len() / 3;
        assert_eq!(damage, Some("the file is cut short"));
        assert!(part[0][..third] == whole[..third]);
        assert!(part[0][2 * third..].iter().all(|&value| value == 0));
    }
}

#[test]
fn a_cut_progressive_file_is_damaged_even_if_the_scans_wanted_are_there() {
    let bytes = Recipe { scans: Scans::Progressive, ..Recipe::PLAIN }.encode();
    let (part, damage) = read(&bytes[..bytes.len() - 50], 1).unwrap();
    assert_eq!(damage, Some("the file is cut short"));
    assert!(part == read(&bytes, 1).unwrap().0);
}

#[test]
fn trailing_bytes_or_a_missing_end_marker_are_no_damage() {
    let bytes = Recipe::PLAIN.encode();
    let whole = read(&bytes, 64).unwrap();
    assert!(read(&bytes[..bytes.len() - 2], 64).unwrap() == whole);
    assert!(read(&[&bytes[..], &bytes[..900]].concat(), 64).unwrap() == whole);
}

#[test]
fn reading_recovers_at_the_next_restart_marker() {
    let bytes = Recipe { restart: 4, ..Recipe::PLAIN }.encode();
    let whole = &read(&bytes, 64).unwrap().0[0];
    // A hole that takes some markers with it.
    let middle = bytes.len() / 2;
    let holed = [&bytes[..middle], &bytes[middle + bytes.len() / 25..]].concat();
    let (found, damage) = read(&holed, 64).unwrap();
    let third = whole.len() / 3;
    assert_eq!(damage, Some("part of the picture data is corrupt"));
    assert!(found[0][..third] == whole[..third] && found[0][2 * third..] == whole[2 * third..]);
}

#[test]
fn a_small_file_that_claims_a_huge_size_is_refused() {
    let mut bytes = Recipe::PLAIN.encode();
    let size = frame(&bytes) + 1;
    bytes[size..size + 4].fill(0xFF);
    assert!(matches!(read(&bytes, 64), Err(Error::Malformed(_))));
}

#[test]
fn rare_kinds_are_told_apart() {
    let bytes = Recipe::PLAIN.encode();
    let (marker, precision) = (frame(&bytes) - 3, frame(&bytes));
    for (at, byte) in [(marker, 0xC3), (marker, 0xC9), (precision, 12)] {
        let mut rare = bytes.clone();
        rare[at] = byte;
        assert!(matches!(Header::parse(&rare), Err(Error::Unsupported(_))));
    }
}

proptest! {
    #![proptest_config(lookalike_testkit::seeded(1500))]

    /// Buffers are reused, so this also shows that nothing of one file reaches the next.
    #[test]
    fn changed_bytes_give_the_same_outcome_every_time(
        recipe in Recipe::any(),
        edits in prop::collection::vec(any::<(Index, u8, bool)>(), 1..6),
        cut in prop::option::weighted(0.2, any::<Index>()),
        wanted in prop_oneof![Just(1usize), Just(10), Just(64)],
    ) {
        let sound = recipe.encode();
        let mut bytes = sound.clone();
        for (at, byte, in_header) in edits {
            bytes[at.index(if in_header { sound.len().min(650) } else { sound.len() })] = byte;
        }
        bytes.truncate(cut.map_or(sound.len(), |at| at.index(sound.len())));
        let first = read(&bytes, wanted);
        prop_assert_eq!(read(&sound, wanted).unwrap().1, None);
        prop_assert!(read(&bytes, wanted) == first);
    }
}

//! The coefficients of sound files equal libjpeg's.

use lookalike_jpeg::{Error, Header, segments};
use proptest::prelude::*;

use crate::libjpeg::{self, Recipe, Scans};
use crate::read;

fn agrees(bytes: &[u8], counts: &[usize]) -> bool {
    let expected = libjpeg::decode(bytes);
    counts.iter().all(|&wanted| {
        let (found, damage) = read(bytes, wanted).unwrap();
        let same = |(found, all): (&Vec<i32>, &Vec<i32>)| {
            found.chunks(wanted).eq(all.chunks(64).map(|block| &block[..wanted]))
        };
        damage.is_none() && found.len() == expected.len() && found.iter().zip(&expected).all(same)
    })
}

#[test]
fn every_public_jpeg() {
    let Some(folder) = lookalike_testkit::shared("") else { return };
    let (mut compared, mut refused) = (0, 0);
    for path in lookalike_testkit::files_in(&folder) {
        let bytes = std::fs::read(&path).unwrap();
        match Header::parse(&bytes) {
            Ok(_) => {
                assert!(agrees(&bytes, &[1, 64]), "{}", path.display());
                compared += 1;
            }
            Err(Error::Unsupported(_)) => refused += 1,
            Err(error) => assert_eq!(error, Error::NotJpeg, "{}", path.display()),
        }
    }
    assert!(compared > 8000 && refused < 20, "{compared} compared, {refused} refused");
}

proptest! {
    #![proptest_config(lookalike_testkit::seeded(400))]

    #[test]
    fn any_way_of_coding(recipe in Recipe::any(), wanted in 2..64usize) {
        prop_assert!(agrees(&recipe.encode(), &[1, wanted, 64]));
    }
}

#[test]
fn scans_and_intervals_longer_than_a_lane_takes_at_once() {
    for restart in [0, 500, 1500] {
        let recipe =
            Recipe { size: [1000, 700], noise: 200, quality: 99, restart, ..Recipe::PLAIN };
        assert!(agrees(&recipe.encode(), &[64]), "{recipe:?}");
    }
}

/// Its bits repeat, so blind lanes may never fall into step.
#[test]
fn flat_panorama() {
    for scans in [Scans::One, Scans::Progressive] {
        let recipe = Recipe { size: [40_000, 20], noise: 0, quality: 1, scans, ..Recipe::PLAIN };
        assert!(agrees(&recipe.encode(), &[1, 64]), "{recipe:?}");
    }
}

#[test]
fn motion_jpeg_frame_without_huffman_tables() {
    let whole = Recipe::PLAIN.encode();
    let mut bare = whole.clone();
    for table in segments(&whole).filter(|segment| segment.marker == 0xC4) {
        // Turns the table into a comment.
        bare[table.data.as_ptr().addr() - whole.as_ptr().addr() - 3] = 0xFE;
    }
    assert!(segments(&bare).all(|segment| segment.marker != 0xC4));
    assert!(read(&bare, 64) == read(&whole, 64));
}

#[test]
fn every_instruction_set() {
    lookalike_testkit::again_on_older_processors("any_way_of_coding");
}

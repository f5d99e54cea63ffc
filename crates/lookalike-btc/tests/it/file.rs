//! The `.btc` file.

use lookalike_btc::{Codec, Error, Header, Stream};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::{Image, formats, rgb4};

/// Files of format version 1, with the CRC-32 of their pixels. Every release must read them.
const GOLDEN: [(&[u8], u32); 4] = [
    (include_bytes!("../golden/btc.btc"), 0xc829_f5d9),
    (include_bytes!("../golden/edbtc-ycbcr-8.btc"), 0x5286_a8b2),
    (include_bytes!("../golden/odbtc-grey.btc"), 0x0253_14cf),
    (include_bytes!("../golden/dbsbtc-lab-16.btc"), 0x408a_0e5f),
];

#[test]
fn files_of_version_1_still_decode() {
    for (file, pixels) in GOLDEN {
        let stream = Stream::from_bytes(file).unwrap();
        assert_eq!((stream.header().width, stream.header().height), (10, 6));
        assert_eq!(crc32fast::hash(&stream.decode()), pixels);
    }
}

#[test]
fn btc_takes_two_bits_a_pixel_and_its_palette() {
    let file = Image::scene(128, 128, 1).encode(rgb4(Codec::Btc)).to_bytes();
    assert_eq!(file.len(), 24 + 768 + 128 * 128 / 4 + 4);
}

#[test]
fn a_grey_picture_takes_one_byte_a_colour() {
    let image = Image::drawn(32, 16, |x, y| [(7 * x + y) as u8; 3]);
    for format in formats().into_iter().filter(|format| format.codec != Codec::Btc) {
        let stream = image.encode(format);
        let blocks = 512 / format.block.side().pow(2);
        assert_eq!(stream.to_bytes().len(), 24 + 2 * blocks + 512 / 8 + 4);
        assert_eq!(Stream::from_bytes(&stream.to_bytes()).unwrap(), stream);
        assert!(stream.decode().chunks(3).all(|rgb| rgb[0] == rgb[1] && rgb[1] == rgb[2]));
    }
}

#[test]
fn each_kind_of_damage_is_named() {
    let file = Image::scene(8, 8, 1).encode(rgb4(Codec::Edbtc)).to_bytes();
    let with = |at: usize, byte: u8| {
        let mut file = file.clone();
        file[at] = byte;
        Stream::from_bytes(&file).unwrap_err()
    };
    assert_eq!(with(0, 0), Error::NotBtc);
    assert_eq!(with(8, 2), Error::Newer(2));
    assert_eq!(with(30, !file[30]), Error::Damaged("its checksum does not match"));
    assert_eq!(with(18, 1), Error::Damaged("it is cut short"));
    assert!(matches!(with(19, 255), Error::Size { .. }));
}

proptest! {
    #![proptest_config(lookalike_testkit::seeded(300))]

    #[test]
    fn a_file_reads_back_and_any_damage_is_noticed(
        width in 1..40usize, height in 1..40usize, format in select(formats()), at: Index, change in 1..=255u8,
    ) {
        let stream = Image::scene(width, height, 3).encode(format);
        let mut file = stream.to_bytes();
        prop_assert_eq!(Header::parse(&file[..24]), Ok(stream.header()));
        prop_assert_eq!(Stream::from_bytes(&file), Ok(stream));
        let at = at.index(file.len());
        prop_assert!(Stream::from_bytes(&file[..at]).is_err());
        file[at] ^= change;
        prop_assert!(Stream::from_bytes(&file).is_err());

        // With a checksum made to fit, the file is refused or decodes whole.
        file.truncate(file.len() - 4);
        file.extend(crc32fast::hash(&file).to_le_bytes());
        if let Ok(stream) = Stream::from_bytes(&file) {
            let Header { width, height, .. } = stream.header();
            prop_assert_eq!(stream.decode().len() as u32, 3 * width * height);
        }
    }
}

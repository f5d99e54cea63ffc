//! The views of a source agree with each other.

use lookalike_btc::{BlockSize, Codec, Format, Space, Stream};
use lookalike_picture::{Error, Picture, Region, Source};

use crate::files::{WRITTEN, encode, mean_difference, read, scene};

#[test]
fn what_we_write_we_read() {
    let picture = scene(61, 47);
    for extension in WRITTEN {
        let allowed = if matches!(extension, "jpg" | "gif") { 6.0 } else { 0.0 };
        let difference = mean_difference(read(&encode(&picture, extension)).rgb(), picture.rgb());
        assert!(difference <= allowed, "{extension}");
    }
    assert!(matches!(picture.encode("picture.heic"), Err(Error::Encoding(_))));
}

#[test]
fn no_view_depends_on_which_came_before() {
    let picture = scene(1700, 300);
    let views: [fn(&Source) -> Vec<u8>; 5] = [
        |source| source.small().unwrap().y.samples.clone(),
        |source| source.thumbnail(256).unwrap().into_rgb(),
        |source| source.thumbnail(400).unwrap().into_rgb(),
        |source| source.picture().unwrap().rgb().to_vec(),
        |source| {
            let part = source.region(Region { x: 9, y: 9, width: 1600, height: 200 }).unwrap();
            part.small().unwrap().y.samples.clone()
        },
    ];
    for extension in ["jpg", "png", "bmp"] {
        let file = encode(&picture, extension);
        let open = || Source::from_bytes(&file[..]).unwrap();
        let alone = views.map(|view| view(&open()));
        for first in views {
            let source = open();
            first(&source);
            assert!(views.map(|view| view(&source)) == alone, "{extension}");
        }
        for (view, alone) in views.iter().zip(alone) {
            let exact = view(&Source::from_picture(picture.clone()));
            assert!(mean_difference(&alone, &exact) < 1.5, "{extension}");
        }
    }
}

#[test]
fn a_preview_shows_the_thumbnail() {
    let picture = scene(1000, 300);
    for extension in ["jpg", "png"] {
        let source = Source::from_bytes(encode(&picture, extension)).unwrap();
        // A JPEG's preview is read one scale coarser than its thumbnail at the first three.
        for side in [120, 240, 400, 1000, 2000] {
            let preview = read(&source.preview(side).unwrap());
            let thumbnail = source.thumbnail(side).unwrap();
            assert_eq!(preview.size(), thumbnail.size());
            let difference = mean_difference(preview.rgb(), thumbnail.rgb());
            assert!(difference < 4.0, "{extension} at {side}: {difference}");
        }
    }
}

#[test]
fn a_region_is_that_part_of_the_picture() {
    let picture = scene(90, 60);
    let source = Source::from_bytes(encode(&picture, "png")).unwrap();
    let region = |x, y, width, height| Region { x, y, width, height };
    let inner = source.region(region(10, 20, 80, 40)).unwrap().region(region(5, 1, 2, 1)).unwrap();
    assert_eq!(inner.picture().unwrap().pixels(), &picture.pixels()[21 * 90 + 15..][..2]);
    for outside in [region(0, 0, 91, 1), region(5, 5, 0, 5), region(1, u32::MAX, 1, 2)] {
        assert!(matches!(source.region(outside), Err(Error::Geometry(_))));
    }
}

#[test]
fn raw_pixels_become_opaque_rgb() {
    assert_eq!(Picture::from_grey(2, 1, &[1, 2]).unwrap().rgb(), [1, 1, 1, 2, 2, 2]);
    assert_eq!(Picture::from_rgba(1, 1, &[255, 0, 100, 51]).unwrap().rgb(), [255, 204, 224]);
    assert!(Picture::from_rgba(2, 1, &[0; 6]).is_err());
}

#[test]
fn a_btc_file_gives_its_blocks_and_its_pixels() {
    let format = Format { codec: Codec::Edbtc, block: BlockSize::Four, space: Space::Rgb };
    let stream = Stream::encode(scene(30, 20).rgb(), 30, 20, format).unwrap();
    let source = Source::from_bytes(stream.to_bytes()).unwrap();
    assert_eq!(source.stream().unwrap().to_bytes(), stream.to_bytes());
    assert_eq!(source.picture().unwrap().rgb(), stream.decode());
}

//! Large pictures, and the limits.

use heifer_isobmff::HeifFile;
use heifer_isobmff::writer::{HeifWriter, ImageSpec};
use lookalike_picture::{Error, Region, Source, limits};

use crate::files::{deflate, encode, mean_difference, png_chunk, read, scene, shared};

fn png(size: [u32; 2], [bits, color, interlaced]: [u8; 3], rows: &[u8]) -> Vec<u8> {
    let header = [&size.map(u32::to_be_bytes).concat()[..], &[bits, color, 0, 0, interlaced]];
    let chunks = [(b"IHDR", header.concat()), (b"IDAT", deflate(rows)), (b"IEND", vec![])];
    [b"\x89PNG\r\n\x1a\n".to_vec(), chunks.map(|(kind, data)| png_chunk(kind, &data)).concat()]
        .concat()
}

#[test]
fn pictures_past_a_limit_are_refused_from_the_header() {
    let too_wide = png([100_001, 1], [8, 0, 0], &[]);
    let too_many_pixels = png([40_000, 40_000], [8, 0, 0], &[]);
    let too_much_memory = png([20_000, 20_000], [8, 6, 1], &[]);
    for file in [too_wide, too_many_pixels, too_much_memory] {
        assert!(matches!(Source::from_bytes(file), Err(Error::TooLarge(_))));
    }
    assert!(limits::check_file_size(limits::MAX_FILE_BYTES).is_ok());
    assert!(limits::check_file_size(limits::MAX_FILE_BYTES + 1).is_err());
}

#[test]
fn a_picture_too_large_to_hold_still_has_its_small_views() {
    let half_white = [&[0][..], &[0xFF; 1875], &[0; 1875]].concat();
    let source =
        Source::from_bytes(png([30_000; 2], [1, 0, 0], &half_white.repeat(30_000))).unwrap();
    let row = [[255; 96], [0; 96]].concat();
    assert_eq!(source.small().unwrap().y.samples, row.repeat(192));
    assert!(matches!(source.picture(), Err(Error::TooLarge(_))));
}

#[test]
fn a_jpeg_too_large_for_the_budget_is_refused_only_at_full_size() {
    let mut file = encode(&scene(64, 64), "jpg");
    let frame = file.windows(5).position(|bytes| bytes == [0xFF, 0xC0, 0, 17, 8]).unwrap();
    file[frame + 5..][..4].copy_from_slice([12_240, 16_320].map(u16::to_be_bytes).as_flattened());
    file.resize(8 << 20, 0);
    let source = Source::from_bytes(file).unwrap();
    assert!(matches!(source.picture(), Err(Error::TooLarge(_))));
    let corner = source.region(Region { x: 0, y: 0, width: 64, height: 64 }).unwrap();
    assert_eq!(corner.small().unwrap().y.width, 192);
}

#[test]
fn panoramas_read_whichever_way_they_lie() {
    for (width, height) in [(40_000, 64), (3, 40_000)] {
        let picture = scene(width, height);
        for extension in ["jpg", "png", "tif", "bmp"] {
            let source = Source::from_bytes(encode(&picture, extension)).unwrap();
            let exact = Source::from_picture(picture.clone());
            let [found, exact] = [&source, &exact].map(|source| &source.small().unwrap().y.samples);
            assert!(mean_difference(found, exact) < 1.5, "{width}x{height} {extension}");
        }
    }
}

#[test]
fn a_heic_grid_is_put_together_and_trimmed() {
    let Some(tile) = shared("formats/heic/RGB_8__128x128.heif") else { return };
    let file = HeifFile::parse(&tile).unwrap();
    let config = file.hevc_config(file.primary_id).unwrap().unwrap().clone();
    let slices = [file.item_data(file.primary_id).unwrap()[4..].to_vec()];
    let (mut writer, spec) = (HeifWriter::new(), ImageSpec::new(128, 128, config, &slices));
    let tiles = [(); 6].map(|()| writer.add_image(&spec));
    let grid = writer.add_grid(2, 3, 301, 199, &tiles, None, None);
    writer.set_primary(grid);
    let (picture, tile) = (read(&writer.finish()), read(&tile));
    let repeated = (0..301 * 199).map(|at| tile.pixels()[at / 301 % 128 * 128 + at % 301 % 128]);
    assert!(picture.pixels().iter().copied().eq(repeated));
}

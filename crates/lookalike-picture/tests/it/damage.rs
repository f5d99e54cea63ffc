//! Files that are cut short or broken.

use lookalike_picture::Source;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::files::Value::{Number, Pointer};
use crate::files::{encode, mean_difference, read, scene, shared, tiff};

#[test]
fn a_file_that_is_cut_short_shows_what_it_has() {
    let scene = scene(300, 200);
    let written = ["jpg", "png", "gif", "ppm", "bmp"].map(|kind| encode(&scene, kind));
    let layout = [(256, 300), (257, 200), (258, 8), (277, 3)].map(|(tag, n)| (tag, Number(n)));
    let directory_first = tiff(&[&layout[..], &[(273, Pointer(scene.rgb()))]].concat());
    let public = ["webp/image-rs/multi-color.webp", "jpeg/zune-image/four_components.jpg"];
    let public = public.into_iter().filter_map(|path| shared(&format!("formats/{path}")));
    for file in written.into_iter().chain([directory_first]).chain(public) {
        let whole = read(&file);
        let source = Source::from_bytes(&file[..file.len() * 7 / 10]).unwrap();
        let (format, picture) = (source.info().format, source.picture().unwrap());
        let quarter = whole.rgb().len() / 4;
        let part = if format == "bmp" { 3 * quarter..4 * quarter } else { 0..quarter };
        assert!(
            mean_difference(&picture.rgb()[part.clone()], &whole.rgb()[part]) < 1.0,
            "{format}"
        );
        assert!(source.damage().is_some(), "{format}");
    }
}

#[test]
fn bytes_after_the_end_change_nothing() {
    for path in SAMPLES {
        let Some(file) = shared(&format!("formats/{path}")) else { return };
        assert_eq!(read(&[&file[..], b"sent from my phone"].concat()), read(&file), "{path}");
    }
}

const SAMPLES: [&str; 14] = [
    "avif/pillow/transparency.avif",
    "bmpsuite/pal4rle.bmp",
    "bmpsuite/rgb24.bmp",
    "gif/pillow/first_frame_transparency.gif",
    "heic/RGBA_8__29x100.heif",
    "jpeg/jpeg-decoder/jpg-cmyk-1.jpg",
    "jpeg/libjpeg-turbo/testimgari.jpg",
    "jxl/conformance/grayscale_jpeg.jxl",
    "pngsuite/s35i3p04.png",
    "pngsuite/tbbn0g04.png",
    "tiff/libtiff-pic/flower-palette-02.tif",
    "tiff/pillow/hopper_g4.tif",
    "tiff/pillow/tiff_strip_cmyk_jpeg.tif",
    "webp/image-rs/simple.webp",
];

#[test]
fn broken_bytes_give_a_picture_of_the_stated_size_or_an_error() {
    let files: Option<Vec<_>> =
        SAMPLES.iter().map(|path| shared(&format!("formats/{path}"))).collect();
    let Some(files) = files else { return };
    let changes = prop::collection::vec((any::<Index>(), any::<bool>(), any::<u8>()), 1..5);
    proptest!(lookalike_testkit::seeded(1500), |(which: Index, changes in changes)| {
        let mut file = which.get(&files).clone();
        for (at, in_header, byte) in changes {
            let reach = if in_header { file.len().min(400) } else { file.len() };
            file[at.index(reach)] = byte;
        }
        if let Ok(source) = Source::from_bytes(file) {
            let (width, height) = (source.info().width, source.info().height);
            source.metadata();
            if width * height < 1 << 20 && let Ok(picture) = source.picture() {
                prop_assert_eq!(picture.size(), (width, height));
                prop_assert!(source.small().is_ok());
            }
        }
    });
}

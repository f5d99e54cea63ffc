//! The views that come from a JPEG's coefficients, against those of its decoded pixels.

use std::io::Cursor;

use image::codecs::jpeg::{JpegDecoder, JpegEncoder};
use image::{DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder};
use lookalike_picture::{Picture, Source};

use crate::resample::noise;

/// Waves of several lengths, and some noise.
fn jpeg(width: u32, height: u32, orientation: u8) -> Vec<u8> {
    let grain = noise((width * height) as usize, 7);
    let sample = |at: u32| {
        let (x, y, channel) = ((at / 3 % width) as f32, (at / 3 / width) as f32, (at % 3) as f32);
        let broad = (9.0 * x / width as f32 + channel).sin() * (7.0 * y / height as f32).cos();
        let fine = (0.7 * x + 0.4 * y).sin() + f32::from(grain[at as usize / 3]) / 255.0;
        (120.0 + 70.0 * broad + 12.0 * fine) as u8
    };
    let rgb: Vec<u8> = (0..3 * width * height).map(sample).collect();
    let mut bytes = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut bytes, 90);
    let tag = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0";
    encoder.set_exif_metadata([&tag[..], &[orientation], &[0; 7]].concat()).unwrap();
    encoder.write_image(&rgb, width, height, ExtendedColorType::Rgb8).unwrap();
    bytes
}

fn decoded_by_library(bytes: &[u8]) -> Picture {
    let mut decoder = JpegDecoder::new(Cursor::new(bytes)).unwrap();
    let orientation = decoder.orientation().unwrap();
    let mut image = DynamicImage::from_decoder(decoder).unwrap();
    image.apply_orientation(orientation);
    let image = image.into_rgb8();
    Picture::new(image.width(), image.height(), image.into_vec()).unwrap()
}

/// The mean and the largest difference.
fn differences(a: &[u8], b: &[u8]) -> (f64, u8) {
    assert_eq!(a.len(), b.len());
    let each = || a.iter().zip(b).map(|(a, b)| a.abs_diff(*b));
    (each().map(f64::from).sum::<f64>() / a.len() as f64, each().max().unwrap())
}

/// The same for each of the small planes, and for the picture at full size.
fn against_pixels(bytes: &[u8]) -> [(f64, u8); 4] {
    let (ours, pixels) = (Source::from_bytes(bytes).unwrap(), decoded_by_library(bytes));
    let full = differences(ours.picture().unwrap().rgb(), pixels.rgb());
    let theirs = Source::from_picture(pixels);
    let (a, b) = (ours.small().unwrap(), theirs.small().unwrap());
    let planes = [(&a.y, &b.y), (&a.cb, &b.cb), (&a.cr, &b.cr)];
    let [y, cb, cr] = planes.map(|(a, b)| differences(&a.samples, &b.samples));
    [y, cb, cr, full]
}

#[test]
fn every_scale_gives_the_means_of_the_pixels() {
    for (width, height) in
        [(1, 1), (37, 53), (192, 100), (384, 250), (768, 100), (1536, 96), (1203, 205), (2501, 131)]
    {
        let found = against_pixels(&jpeg(width, height, 1));
        let is_near = |&(mean, most): &(f64, u8)| mean < 1.5 && most <= 8;
        assert!(found.iter().all(is_near), "{width}x{height}: {found:.2?}");
    }
}

#[test]
fn every_instruction_set() {
    lookalike_testkit::again_on_older_processors("jpeg::every_scale");
}

#[test]
fn photos_give_nearly_the_planes_of_their_pixels() {
    let Some(images) = lookalike_testkit::shared("images") else { return };
    for (set, step) in [("camera", 6), ("corel1k", 50), ("corel5k", 250), ("train", 50)] {
        for path in lookalike_testkit::files_in(&images.join(set)).iter().step_by(step) {
            let found = against_pixels(&std::fs::read(path).unwrap());
            assert!(found.iter().all(|&(mean, _)| mean < 2.5), "{}: {found:.2?}", path.display());
        }
    }
}

/// Blocks come in no set order, so each coefficient is compared as a sorted list.
#[test]
fn coefficients_are_those_of_the_upright_pixels() {
    for orientation in 1..=8 {
        let source = Source::from_bytes(jpeg(104, 48, orientation)).unwrap();
        assert_eq!(source.info().width, if orientation < 5 { 104 } else { 48 });
        let pixels = Source::from_picture(Picture::clone(&source.picture().unwrap()));
        for at in 0..4 {
            let [own, forward] = [&source, &pixels].map(|source| {
                let mut values: Vec<f32> =
                    source.luma_coefficients().unwrap().iter().map(|block| block[at]).collect();
                values.sort_by(f32::total_cmp);
                values
            });
            assert_eq!((own.len(), forward.len()), (13 * 6, 13 * 6));
            let is_near = |(a, b): (&f32, &f32)| (a - b).abs() < 2.0;
            assert!(own.iter().zip(&forward).all(is_near), "{orientation}: {own:?} {forward:?}");
        }
    }
}

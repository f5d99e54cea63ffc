//! What files say besides their pixels.

use image::metadata::Orientation;
use lookalike_picture::{Metadata, Source};

use crate::files::Value::{Bytes, Directory, Fraction, Number};
use crate::files::{encode, mean_difference, png_chunk, read, scene, shared, tiff};
use crate::files::{with_chunk, with_segment};

fn metadata(file: &[u8]) -> Metadata {
    Source::from_bytes(file).unwrap().metadata()
}

#[test]
fn exif_is_read_wherever_the_container_keeps_it() {
    let exif = tiff(&[
        (271, Bytes(b"NIKON CORPORATION\0")),
        (272, Bytes(b"NIKON D70  \0")),
        (
            34665,
            Directory(&[
                (33434, Fraction(1, 250)),
                (33437, Fraction(28, 10)),
                (34855, Number(400)),
                (36867, Bytes(b"2019:07:04 18:30:05\0")),
                (37521, Bytes(b"042\0")),
            ]),
        ),
        (34853, Directory(&[(2, Fraction(51, 1))])),
    ]);
    let expected = Metadata {
        taken: Some("2019-07-04 18:30:05.042".into()),
        camera: Some("NIKON D70".into()),
        exposure: Some(0.004),
        f_number: Some(2.8),
        iso: Some(400),
        gps: true,
        bit_depth: 8,
        ..Metadata::default()
    };
    let (jpeg, png) = (encode(&scene(8, 8), "jpg"), encode(&scene(8, 8), "png"));
    let (pixels, end) = png.split_at(png.len() - 12);
    assert_eq!(metadata(&with_segment(&jpeg, 0xE1, &[b"Exif\0\0", &exif])), expected);
    assert_eq!(metadata(&[pixels, &png_chunk(b"eXIf", &exif), end].concat()), expected);
}

#[test]
fn an_unset_clock_and_a_receiver_without_a_fix_say_nothing() {
    let shot = [(36867, Bytes(b"0000:00:00 00:00:00\0"))];
    let exif = tiff(&[(34665, Directory(&shot)), (34853, Directory(&[(2, Fraction(0, 0))]))]);
    let png = with_chunk(&encode(&scene(8, 8), "png"), b"eXIf", &exif);
    assert_eq!(metadata(&png), Metadata { bit_depth: 8, ..Metadata::default() });
}

#[test]
fn a_motion_photo_counts_only_while_it_holds_its_video() {
    let xmp: [&[u8]; 2] = [b"http://ns.adobe.com/xap/1.0/\0", b"<x GCamera:MotionPhoto='1'/>"];
    let claim = with_segment(&encode(&scene(8, 8), "jpg"), 0xE1, &xmp);
    assert!(!metadata(&claim).video);
    assert!(metadata(&[&claim[..], b"\0\0\0\x18ftypmp42\0\0\0\0isommp42"].concat()).video);
}

#[test]
fn public_files_tell_their_depth_frames_and_camera() {
    for (path, bit_depth, more_frames, camera) in [
        ("heic/arrow.heic", 8, false, Some("Apple")),
        ("heic/RGB_12__128x128.heif", 12, false, None),
        ("avif/libavif/colors-animated-8bpc.avif", 8, true, None),
        ("avif/libavif/sofa_grid1x5_420.avif", 8, false, None),
        ("gif/pillow/dispose_none.gif", 8, true, None),
        ("gif/image-rs/sample_1.gif", 8, false, None),
        ("jxl/conformance/animation_spline.jxl", 8, true, None),
        ("pngsuite/tbgn2c16.png", 16, false, None),
        ("tiff/pillow/multipage.tiff", 8, true, None),
        ("webp/image-rs/anim.webp", 8, true, None),
    ] {
        let Some(file) = shared(&format!("formats/{path}")) else { return };
        let found = metadata(&file);
        let make = found.camera.as_deref().and_then(|camera| camera.split(' ').next());
        assert_eq!(
            (found.bit_depth, found.more_frames, make),
            (bit_depth, more_frames, camera),
            "{path}"
        );
    }
}

#[test]
fn every_orientation_turns_every_view_upright() {
    let stored = scene(301, 70);
    for value in 1..=8 {
        let image = image::RgbImage::from_vec(301, 70, stored.rgb().to_vec()).unwrap();
        let mut upright = image::DynamicImage::from(image);
        upright.apply_orientation(Orientation::from_exif(value).unwrap());
        let exif = tiff(&[(274, Number(value.into()))]);
        let png = with_chunk(&encode(&stored, "png"), b"eXIf", &exif);
        assert_eq!(read(&png).rgb(), upright.as_bytes(), "{value}");

        let jpeg = with_segment(&encode(&stored, "jpg"), 0xE1, &[b"Exif\0\0", &exif]);
        let (expected, found) =
            (Source::from_picture(read(&png)), Source::from_bytes(jpeg).unwrap());
        let (expected, found) = (expected.small().unwrap(), found.small().unwrap());
        for (a, b) in [(&expected.y, &found.y), (&expected.cr, &found.cr)] {
            assert!(a.width == b.width && mean_difference(&a.samples, &b.samples) < 1.5, "{value}");
        }
    }
}

//! Colour profiles.

use moxcms::ColorProfile;

use crate::files::{deflate, encode, flat, mean_difference, read, scene, with_chunk, with_segment};
use lookalike_picture::Source;

fn with_profile(png: &[u8], profile: &[u8]) -> Vec<u8> {
    with_chunk(png, b"iCCP", &[b"name\0\0", &deflate(profile)[..]].concat())
}

fn assert_color(file: &[u8], expected: [u8; 3]) {
    let source = Source::from_bytes(file).unwrap();
    let views = [read(file), source.thumbnail(4).unwrap(), source.small().unwrap().to_picture()];
    for found in views.map(|view| view.pixels()[0]) {
        assert!(mean_difference(&found, &expected) < 2.0, "{found:?} is not {expected:?}");
    }
}

#[test]
fn wide_gamut_files_match_their_srgb_export() {
    // The same colour in each space, by the matrices of CSS Color 4.
    let (srgb, in_p3, in_adobe) = ([200, 60, 40], [185, 71, 51], [173, 62, 45]);
    for (profile, color) in
        [(ColorProfile::new_display_p3(), in_p3), (ColorProfile::new_adobe_rgb(), in_adobe)]
    {
        let profile = profile.encode().unwrap();
        assert_color(&with_profile(&encode(&flat(color), "png"), &profile), srgb);
        let (first, second) = profile.split_at(100);
        let jpeg =
            with_segment(&encode(&flat(color), "jpg"), 0xE2, &[b"ICC_PROFILE\0\x01\x02", first]);
        assert_color(&with_segment(&jpeg, 0xE2, &[b"ICC_PROFILE\0\x02\x02", second]), srgb);
    }
    assert_color(&with_chunk(&encode(&flat(in_p3), "png"), b"cICP", &[12, 13, 0, 1]), srgb);
}

#[test]
fn high_dynamic_range_puts_paper_white_near_white() {
    // BT.2408 puts it at 58% of PQ and 75% of HLG; the shoulder gives it 75% of sRGB's light.
    for (transfer, level) in [(16, 148), (18, 191)] {
        let png = encode(&flat([level; 3]), "png");
        assert_color(&with_chunk(&png, b"cICP", &[9, transfer, 0, 1]), [225; 3]);
    }
}

#[test]
fn srgb_broken_and_ill_fitting_profiles_change_nothing() {
    let picture = scene(40, 30);
    let profiles = [ColorProfile::new_srgb(), ColorProfile::new_gray_with_gamma(1.0)];
    for profile in profiles.map(|p| p.encode().unwrap()).into_iter().chain([vec![7; 300]]) {
        assert_eq!(read(&with_profile(&encode(&picture, "png"), &profile)), picture);
    }
}

//! GIFs from an independent encoder.

use lookalike_picture::Source;
use proptest::prelude::*;

use crate::files::read;

fn color(index: u8) -> [u8; 3] {
    [index, !index, index.wrapping_mul(7)]
}

fn gif(width: usize, indices: &[u8], interlaced: bool) -> Vec<u8> {
    let rows: Vec<&[u8]> = indices.chunks(width).collect();
    let passes: &[_] = if interlaced { &[(0, 8), (4, 8), (2, 4), (1, 2)] } else { &[(0, 1)] };
    let stored = passes.iter().flat_map(|&(first, step)| rows.iter().skip(first).step_by(step));
    let buffer = stored.flat_map(|row| row.iter().copied()).collect();
    let (width, height) = (width as u16, rows.len() as u16);
    let palette: Vec<u8> = (0..=255).flat_map(color).collect();
    let mut encoder = ::gif::Encoder::new(Vec::new(), width, height, &palette).unwrap();
    let frame = ::gif::Frame { width, height, interlaced, buffer, ..Default::default() };
    encoder.write_frame(&frame).unwrap();
    encoder.into_inner().unwrap()
}

proptest! {
    #![proptest_config(lookalike_testkit::seeded(48))]
    #[test]
    fn any_size_and_code_size_reads_exactly(
        (width, height) in (1..150usize, 1..100usize), shift in 0..8u8, interlaced: bool,
        noise in prop::collection::vec(any::<u8>(), 15_000),
    ) {
        let indices: Vec<u8> = noise[..width * height].iter().map(|byte| byte >> shift).collect();
        let picture = read(&gif(width, &indices, interlaced));
        prop_assert!(picture.pixels().iter().copied().eq(indices.into_iter().map(color)));
    }
}

#[test]
fn an_interlaced_gif_that_is_cut_short_shows_its_first_passes() {
    let indices: Vec<u8> = (0..200 * 200).map(|at| (at / 1600 + at % 200) as u8).collect();
    let file = gif(200, &indices, true);
    let source = Source::from_bytes(&file[..file.len() * 3 / 4]).unwrap();
    let picture = source.picture().unwrap();
    assert!(picture.pixels().iter().copied().eq(indices.into_iter().map(color)));
    assert_eq!(source.damage().as_deref(), Some("the file is cut short"));
}

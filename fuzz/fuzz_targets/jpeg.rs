//! The coefficient reader: any bytes give coefficients or an error.
#![no_main]

use lookalike_jpeg::{Coefficients, GROUP, Group, Header, segments};

/// Each takes its own way through the reader.
const WANTED: [[usize; 3]; 5] = [[1, 1, 1], [6, 0, 0], [5, 1, 1], [25, 5, 5], [64, 64, 64]];

/// A larger size tries nothing new, and takes the time of hundreds of small ones.
const MOST_PIXELS: u32 = 1 << 20;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    assert!(segments(bytes).count() <= bytes.len());
    let Ok(header) = Header::parse(bytes) else { return };
    if header.width() * header.height() > MOST_PIXELS {
        return;
    }
    let wanted = WANTED[bytes.len() % WANTED.len()];
    let Ok(coefficients) = Coefficients::read(&header, bytes, wanted) else { return };
    let mut group = Group::default();
    for (at, component) in header.components().iter().enumerate().filter(|(at, _)| wanted[*at] > 0)
    {
        let [across, down] = component.blocks;
        for row in 0..down {
            for index in 0..across.div_ceil(GROUP) {
                coefficients.read_group(at, row, index, &mut group);
                assert_eq!(group.coefficient(0)[0], coefficients.dc_row(at, row)[index * GROUP]);
            }
        }
    }
});

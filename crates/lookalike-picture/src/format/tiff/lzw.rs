//! LZW as in TIFF 6.0, section 13.
//!
//! Photographs give strings of a byte or two, on which general decoders lose their time to
//! branches. Here every string, single bytes too, is a place in one buffer and is copied alike.

/// The buffer starts with the 256 strings of one byte; the output follows.
pub const START: usize = 256;

/// Short strings are copied with this fixed length, so the buffer needs as much room at its end.
pub const SLACK: usize = 16;

const CLEAR: usize = 256;
const END: usize = 257;
const CODES: usize = 4096;

/// Fills `buffer` from [`START`] up to [`SLACK`] before its end, and gives the count of bytes,
/// which is lower if the input ends or goes wrong.
pub fn decode(input: &[u8], buffer: &mut [u8]) -> usize {
    match input {
        // Before TIFF 6.0 the low bit came first, which shows in the opening clear code.
        [0, second, ..] if second & 1 == 1 => run::<true>(input, buffer),
        _ => run::<false>(input, buffer),
    }
}

fn run<const EARLY_KIND: bool>(input: &[u8], buffer: &mut [u8]) -> usize {
    let mut strings = [(0u32, 0u32); CODES];
    for byte in 0..START {
        (buffer[byte], strings[byte]) = (byte as u8, (byte as u32, 1));
    }
    let end = buffer.len() - SLACK;
    let (mut bit, mut at, mut next, mut width) = (0, START, END + 1, 9);
    while at < end && bit + width <= 8 * input.len() {
        let rest = &input[bit / 8..];
        let padded = || std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0));
        let window = rest.first_chunk().copied().unwrap_or_else(padded);
        let code = if EARLY_KIND {
            u32::from_le_bytes(window) >> (bit % 8) & ((1 << width) - 1)
        } else {
            u32::from_be_bytes(window) << (bit % 8) >> (32 - width)
        } as usize;
        bit += width;
        if code == CLEAR {
            (next, width) = (END + 1, 9);
            continue;
        }
        if code == END || code >= next {
            break;
        }
        let (start, length) = strings[code % CODES];
        let (start, length) = (start as usize, length as usize);
        if length <= SLACK && start + length <= at {
            buffer.copy_within(start..start + SLACK, at);
        } else {
            // The newest string ends in the first byte of its own copy, so that byte goes first.
            buffer[at] = buffer[start];
            buffer.copy_within(start..start + length.min(end - at), at);
        }
        // The next string is this one and the byte that will follow it.
        if next < CODES {
            strings[next] = (at as u32, length as u32 + 1);
            next += 1;
            if next == (1 << width) + usize::from(EARLY_KIND) && width < 12 {
                width += 1;
            }
        }
        at += length;
    }
    at.min(end) - START
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use weezl::BitOrder;
    use weezl::encode::Encoder;

    use super::{SLACK, START, decode};

    fn decoded(input: &[u8], length: usize) -> Vec<u8> {
        let mut buffer = vec![0; START + length + SLACK];
        let count = decode(input, &mut buffer);
        buffer[START..][..count].to_vec()
    }

    proptest! {
        #![proptest_config(lookalike_testkit::seeded(24))]
        #[test]
        fn it_undoes_an_independent_encoder(
            runs in prop::collection::vec((any::<u8>(), 1..30usize), 1..3000), mask: u8,
        ) {
            let plain: Vec<u8> = runs.iter().flat_map(|&(byte, count)| vec![byte & mask; count]).collect();
            let encoders = [Encoder::with_tiff_size_switch(BitOrder::Msb, 8), Encoder::new(BitOrder::Lsb, 8)];
            for packed in encoders.map(|mut encoder| encoder.encode(&plain).unwrap()) {
                prop_assert!(decoded(&packed, plain.len()) == plain);
                prop_assert!(decoded(&packed, plain.len() / 2) == plain[..plain.len() / 2]);
                prop_assert!(plain.starts_with(&decoded(&packed[..packed.len() / 2], plain.len())));
            }
        }

        #[test]
        fn any_bytes_stay_in_the_buffer(input in prop::collection::vec(0..40u8, 0..9000)) {
            prop_assert!(decoded(&input, 5000).len() <= 5000);
        }
    }
}

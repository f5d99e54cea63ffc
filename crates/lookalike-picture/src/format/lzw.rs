//! LZW as in TIFF 6.0, section 13, and GIF89a, appendix F.
//!
//! Photographs give strings of a byte or two, on which general decoders lose their time to
//! branches. Here every string, single bytes too, is a place in one buffer and is copied alike.

/// The buffer starts with the 256 strings of one byte; the output follows.
pub const START: usize = 256;

/// Short strings are copied with this fixed length, so the buffer needs as much room at its end.
pub const SLACK: usize = 16;

const CODES: usize = 4096;

/// Fills `buffer` from [`START`] up to [`SLACK`] before its end, and gives the count of bytes,
/// which is lower if the input ends or goes wrong.
pub fn decode_tiff(input: &[u8], buffer: &mut [u8]) -> usize {
    match input {
        // Before TIFF 6.0 the low bit came first, which shows in the opening clear code.
        [0, second, ..] if second & 1 == 1 => decode_gif(input, 8, buffer),
        _ => run::<false>(input, 8, buffer),
    }
}

/// As [`decode_tiff`], for codes that start with their low bit and indices of 1 to 11 bits.
pub fn decode_gif(input: &[u8], index_bits: u8, buffer: &mut [u8]) -> usize {
    run::<true>(input, index_bits.into(), buffer)
}

fn run<const LOW_BIT_FIRST: bool>(input: &[u8], index_bits: usize, buffer: &mut [u8]) -> usize {
    let clear = 1 << index_bits;
    let (stop, first_free) = (clear + 1, clear + 2);
    let mut strings = [(0u32, 0u32); CODES];
    for (code, string) in strings.iter_mut().enumerate().take(clear) {
        (buffer[code % START], *string) = (code as u8, ((code % START) as u32, 1));
    }
    let end = buffer.len() - SLACK;
    let (mut bit, mut at, mut next, mut width) = (0, START, first_free, index_bits + 1);
    while at < end && bit + width <= 8 * input.len() {
        let rest = &input[bit / 8..];
        let padded = || std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0));
        let window = rest.first_chunk().copied().unwrap_or_else(padded);
        let code = if LOW_BIT_FIRST {
            u32::from_le_bytes(window) >> (bit % 8) & ((1 << width) - 1)
        } else {
            u32::from_be_bytes(window) << (bit % 8) >> (32 - width)
        } as usize;
        bit += width;
        if code == clear {
            (next, width) = (first_free, index_bits + 1);
            continue;
        }
        if code == stop || code >= next {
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
            if next == (1 << width) + usize::from(LOW_BIT_FIRST) && width < 12 {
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

    use super::{SLACK, START, decode_tiff};

    fn decoded(input: &[u8], length: usize) -> Vec<u8> {
        let mut buffer = vec![0; START + length + SLACK];
        let count = decode_tiff(input, &mut buffer);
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

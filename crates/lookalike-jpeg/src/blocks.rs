//! The kernel that decodes the AC coefficients of blocks whose starts are known.
#![allow(unsafe_code)]

use fearless_simd::Simd;
use fearless_simd_macros::simd;

use crate::huffman::Huffman;
use crate::stream::PADDING;

/// The blocks in a [`Group`].
pub const GROUP: usize = 8;

/// Blocks decoded in step, so that none waits for its own look-ups.
const LANES: usize = 4;

/// The quantized coefficients of neighbouring blocks, laid out for one vector lane a block.
#[derive(Clone)]
#[repr(align(32))]
pub struct Group(pub(crate) [[i16; GROUP]; 65]);

impl Default for Group {
    fn default() -> Self {
        Self([[0; GROUP]; _])
    }
}

impl Group {
    /// Each block's coefficient at a place in zigzag order. Those past the number wanted hold
    /// anything.
    #[inline(always)]
    pub fn coefficient(&self, zigzag: usize) -> &[i16; GROUP] {
        &self.0[zigzag]
    }
}

/// Decodes coefficients 1 to `wanted - 1` of up to [`GROUP`] blocks. A start of 0 leaves zeros.
///
/// A lane that has finished its block goes on reading whatever follows into the spare last row,
/// which costs less than a mispredicted branch for each block would.
#[simd]
pub(crate) fn decode<S: Simd>(
    _: S,
    padded: &[u8],
    table: &Huffman,
    starts: &[u32],
    wanted: usize,
    group: &mut Group,
) {
    assert!(
        wanted <= 64
            && starts.iter().all(|&start| start as usize / 8 + PADDING <= padded.len() + 8)
    );
    group.0[1..wanted].fill([0; GROUP]);
    for (half, starts) in starts.chunks(LANES).take(GROUP / LANES).enumerate() {
        let mut positions: [usize; LANES] =
            std::array::from_fn(|lane| starts.get(lane).map_or(0, |&start| start as usize));
        let mut places = positions.map(|position| if position == 0 { 64 } else { 0 });
        while places.iter().any(|&place| place + 1 < wanted) {
            for lane in 0..LANES {
                // SAFETY: every symbol advances, so a lane reads at most 64, of up to 31 bits.
                // They fit in the padding that was found to follow each start.
                let bytes = unsafe { *padded.as_ptr().add(positions[lane] / 8).cast() };
                let mut ahead = u64::from_be_bytes(bytes) << (positions[lane] % 8);
                for _ in 0..2 {
                    let symbol = table.symbol(ahead);
                    places[lane] = (places[lane] + usize::from(symbol.advance)).min(64);
                    group.0[places[lane]][half * LANES + lane] = symbol.value(ahead);
                    ahead = ahead.wrapping_shl(symbol.bits.into());
                    positions[lane] += usize::from(symbol.bits);
                }
            }
        }
    }
}

//! The kernel that decodes the AC coefficients of blocks whose starts are known.
#![allow(unsafe_code)]

use fearless_simd::Simd;
use fearless_simd_macros::simd;
use lookalike_simd::unrolled;

use crate::huffman::{END_OF_BLOCK, Huffman, WINDOW};
use crate::pairs::LONGEST_PAIR;
use crate::stream::PADDING;

/// The blocks in a [`Group`].
pub const GROUP: usize = 8;

/// Blocks decoded in step, each while the other waits for a look-up. More would spill registers
/// and wait longer for the longest block.
const LANES: usize = 2;

/// Look-ups on one load of 57 bits.
const STEPS_PER_LOAD: usize = 57 / LONGEST_PAIR as usize;

/// A block's 64 rows, and those that the steps of one load can reach past its end.
const ROWS: usize = 65 + STEPS_PER_LOAD * (16 + END_OF_BLOCK as usize);

/// The quantized coefficients of neighbouring blocks, laid out for one vector lane a block.
#[derive(Clone)]
#[repr(align(32))]
pub struct Group(pub(crate) [[i16; GROUP]; ROWS]);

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
/// A lane that has finished its block goes on reading whatever follows into the spare rows,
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
    let is_padded = |&start: &u32| start as usize / 8 + PADDING <= padded.len() + 8;
    assert!(wanted <= 64 && starts.len() <= GROUP && starts.iter().all(is_padded));
    let (eights, _) = group.0.as_chunks_mut::<8>();
    eights[..wanted.div_ceil(8)].iter_mut().for_each(|rows| *rows = [[0; GROUP]; 8]);
    let pairs = &table.pairs().0;
    // SAFETY: every look-up advances, so all lanes are finished after 63, and
    // each takes up to 31 bits. They fit in the padding that was found to follow each start.
    let load = |position: usize| unsafe {
        u64::from_be_bytes(*padded.as_ptr().add(position / 8).cast()) << (position % 8)
    };
    for (couple, starts) in starts.chunks(LANES).enumerate() {
        let columns = group.0.as_mut_ptr().cast::<i16>().wrapping_add(couple * LANES);
        // SAFETY: places start each load at no more than twice 64, and `ROWS` allows for the
        // advances that follow.
        let store = |lane: usize, place: usize, value: i16| unsafe {
            *columns.add(place * (GROUP / 2) + lane) = value;
        };
        let mut positions: [usize; LANES] =
            std::array::from_fn(|lane| starts.get(lane).map_or(0, |&start| start as usize));
        // Twice the zigzag place of each lane's last coefficient.
        let mut places = positions.map(|position| if position == 0 { 2 * 64 } else { 0 });
        while places.into_iter().fold(usize::MAX, usize::min) < 2 * (wanted - 1) {
            let mut aheads = [0; LANES];
            unrolled!(lane in ..LANES => { aheads[lane] = load(positions[lane]); });
            unrolled!(_step in ..STEPS_PER_LOAD => {
                unrolled!(lane in ..LANES => {
                    let pair = &pairs[(aheads[lane] >> (64 - WINDOW)) as usize];
                    let bits = pair.bits;
                    if bits != 0 {
                        places[lane] += usize::from(pair.advances[0]);
                        store(lane, places[lane], pair.first_value);
                        places[lane] += usize::from(pair.advances[1]);
                        let raw = aheads[lane].wrapping_shr(pair.shift.into()) as i16;
                        store(lane, places[lane], raw.wrapping_add(pair.offset));
                        aheads[lane] = aheads[lane].wrapping_shl(bits.into());
                        positions[lane] += usize::from(bits);
                    } else {
                        std::hint::cold_path();
                        let ahead = load(positions[lane]);
                        let symbol = table.symbol(ahead);
                        places[lane] += 2 * usize::from(symbol.advance.min(END_OF_BLOCK));
                        store(lane, places[lane], symbol.value(ahead));
                        positions[lane] += usize::from(symbol.bits);
                        aheads[lane] = load(positions[lane]);
                    }
                });
            });
            unrolled!(lane in ..LANES => { places[lane] = places[lane].min(2 * 64); });
        }
    }
}

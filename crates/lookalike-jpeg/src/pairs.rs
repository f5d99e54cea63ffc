//! A table that gives two AC coefficients in one look-up.

use crate::huffman::{Code, END_OF_BLOCK, Symbol, WINDOW};

/// No pair in the table has more bits, so that three fit in one load.
pub(crate) const LONGEST_PAIR: u8 = 19;

/// A symbol that lies wholly in the window, and one whose code and sign do. A symbol alone is a
/// pair whose second value overwrites its first.
#[derive(Clone, Copy, Default)]
#[repr(C, align(8))]
pub(crate) struct Pair {
    /// 0 where the window is too short to tell.
    pub bits: u8,
    /// `64 - bits`.
    pub shift: u8,
    /// Twice each symbol's advance, since an address can scale an index by 8 and not by 16.
    pub advances: [u8; 2],
    pub first_value: i16,
    /// What turns all the bits, read as one number, into the second value.
    pub offset: i16,
}

/// The pair that each content of the window starts with.
pub(crate) struct Pairs(pub [Pair; 1 << WINDOW]);

impl Pairs {
    pub(crate) fn new(codes: &[Code]) -> Box<Self> {
        let mut pairs = Box::new(Self([Pair::default(); _]));
        for_each_symbol(codes, &mut pairs.0, |symbol, first, entries| {
            let Symbol { bits, advance, offset } = symbol;
            if bits > LONGEST_PAIR {
                return;
            }
            let alone = Pair {
                bits,
                shift: 64 - bits,
                advances: [2 * advance.min(END_OF_BLOCK), 0],
                first_value: 0,
                offset,
            };
            entries.fill(alone);
            if u32::from(bits) >= WINDOW || advance >= END_OF_BLOCK {
                return;
            }
            let span = 1 << (WINDOW - u32::from(bits));
            for (raw, entries) in (first / span..).zip(entries.chunks_exact_mut(span)) {
                for_each_symbol(codes, entries, |second, _, entries| {
                    let bits = bits + second.bits;
                    if bits <= LONGEST_PAIR {
                        entries.fill(Pair {
                            bits,
                            shift: 64 - bits,
                            advances: [2 * advance, 2 * second.advance.min(END_OF_BLOCK)],
                            first_value: (raw as i16).wrapping_add(offset),
                            offset: second.offset.wrapping_sub((raw << second.bits) as i16),
                        });
                    }
                });
            }
        });
        pairs
    }
}

/// Visits each symbol that can be told within the bits that index `entries`, with the index of
/// its first entry and all of them.
fn for_each_symbol(
    codes: &[Code],
    entries: &mut [Pair],
    mut visit: impl FnMut(Symbol, usize, &mut [Pair]),
) {
    let window = entries.len().ilog2() as u8;
    for &code in codes.iter().take_while(|code| code.length <= window) {
        let span = 1 << (window - code.length);
        let first = usize::from(code.word) * span;
        if code.size == 0 {
            visit(Symbol::new(code, false), first, &mut entries[first..][..span]);
        } else if span > 1 {
            for (first, negative) in [(first, true), (first + span / 2, false)] {
                visit(Symbol::new(code, negative), first, &mut entries[first..][..span / 2]);
            }
        }
    }
}

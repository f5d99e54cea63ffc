//! Huffman tables that give a coefficient's place and value in one look-up (T.81, C and F.2.2).

use std::cell::OnceCell;
use std::rc::Rc;

use crate::cache::Recent;
use crate::pairs::Pairs;
use crate::{Error, Result};

/// The bits that one look-up sees.
pub(crate) const WINDOW: u32 = 11;

/// An advance of this much or more ends the block. In a progressive scan the excess is the number
/// of bits that say how many more blocks end.
pub(crate) const END_OF_BLOCK: u8 = 64;

/// Whether a table codes DC differences or runs of AC coefficients.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    Dc,
    Ac,
}

/// One code word.
#[derive(Clone, Copy)]
pub(crate) struct Code {
    pub word: u16,
    pub length: u8,
    /// How many bits of magnitude follow.
    pub size: u8,
    /// How far it moves along the zigzag.
    pub advance: u8,
}

/// A code word with the sign of the magnitude that follows it.
#[derive(Clone, Copy, Default)]
#[repr(C, align(4))]
pub(crate) struct Symbol {
    /// The length of code and magnitude; 0 in a table where the window is too short to tell.
    pub bits: u8,
    pub advance: u8,
    /// What turns those bits, read as one number, into the value: it takes the code word away and
    /// does the standard's EXTEND.
    pub offset: i16,
}

impl Symbol {
    pub(crate) fn new(code: Code, negative: bool) -> Self {
        let extend = if negative { 1 - (1 << code.size) } else { 0 };
        let offset = (extend - (i32::from(code.word) << code.size)) as i16;
        Self { bits: code.length + code.size, advance: code.advance, offset }
    }

    /// The coefficient, given the bits that the symbol was found in.
    #[inline(always)]
    pub(crate) fn value(self, ahead: u64) -> i16 {
        (ahead.wrapping_shr(u32::from(self.bits).wrapping_neg()) as i16).wrapping_add(self.offset)
    }
}

/// A table, ready for decoding.
pub(crate) struct Huffman {
    class: Class,
    definition: Vec<u8>,
    /// Shortest first, which is also the order of their bits.
    pub codes: Vec<Code>,
    short: [Symbol; 1 << WINDOW],
    /// The symbols that the window is too short for, by their first 17 bits less `first_long`.
    /// The last stands for bits that are no code.
    long: Vec<Symbol>,
    first_long: usize,
    pairs: OnceCell<Box<Pairs>>,
}

impl Huffman {
    /// The table of a definition: 16 counts, then as many symbols as they sum to.
    pub(crate) fn cached(class: Class, definition: &[u8]) -> Result<Rc<Self>> {
        thread_local!(static RECENT: Recent<Huffman> = const { Recent::new() });
        let matches = |table: &Self| table.class == class && table.definition == definition;
        RECENT.with(|recent| recent.find_or_build(matches, || Self::new(class, definition)))
    }

    fn new(class: Class, definition: &[u8]) -> Result<Self> {
        let (counts, values) = definition.split_at(16);
        let mut codes = Vec::with_capacity(values.len());
        let mut word = 0u32;
        for (length, &count) in (1..).zip(counts) {
            for &value in &values[codes.len()..][..count.into()] {
                if word >> length != 0 || (class == Class::Dc && value > 15) {
                    return Err(Error::Malformed("a Huffman table of the JPEG is broken"));
                }
                let (run, size) = (value >> 4, value & 15);
                let ends = class == Class::Ac && size == 0 && run < 15;
                let advance = run + if ends { END_OF_BLOCK } else { 1 };
                codes.push(Code { word: word as u16, length, size, advance });
                word += 1;
            }
            word <<= 1;
        }
        let (short_codes, long_codes) =
            codes.split_at(codes.partition_point(|code| u32::from(code.length) < WINDOW));
        let mut short = [Symbol::default(); 1 << WINDOW];
        let first_long = spread(short_codes, WINDOW, &mut short) << (17 - WINDOW);
        let spans = long_codes.iter().map(|code| 1 << (17 - code.length));
        let no_code = Symbol { bits: 16, advance: END_OF_BLOCK, offset: 0 };
        let mut long = vec![no_code; spans.sum::<usize>() + 1];
        spread(long_codes, 17, &mut long);
        let (definition, pairs) = (definition.to_vec(), OnceCell::new());
        Ok(Self { class, definition, codes, short, long, first_long, pairs })
    }

    /// The symbol at the top of `ahead`. It has from 1 to 31 bits.
    #[inline(always)]
    pub(crate) fn symbol(&self, ahead: u64) -> &Symbol {
        let symbol = &self.short[(ahead >> (64 - WINDOW)) as usize];
        if symbol.bits != 0 {
            return symbol;
        }
        std::hint::cold_path();
        &self.long[((ahead >> (64 - 17)) as usize - self.first_long).min(self.long.len() - 1)]
    }

    /// The table that gives two AC symbols at a time.
    #[inline]
    pub(crate) fn pairs(&self) -> &Pairs {
        self.pairs.get_or_init(|| Pairs::new(&self.codes))
    }
}

/// Gives each code the entries whose `window` bits start with it, and counts them.
fn spread(codes: &[Code], window: u32, entries: &mut [Symbol]) -> usize {
    codes.iter().fold(0, |filled, &code| {
        let half = 1 << (window - u32::from(code.length) - 1);
        entries[filled..][..half].fill(Symbol::new(code, true));
        entries[filled + half..][..half].fill(Symbol::new(code, false));
        filled + 2 * half
    })
}

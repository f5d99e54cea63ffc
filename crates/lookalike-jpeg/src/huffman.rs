//! Huffman tables that give a coefficient's place and value in one look-up (T.81, C and F.2.2).

use std::rc::Rc;

use crate::cache::Recent;
use crate::{Error, Result};

/// The bits that one look-up sees.
const WINDOW: u32 = 11;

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
    offset: i16,
}

impl Symbol {
    fn new(code: Code, negative: bool) -> Self {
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
    /// For each length, the first 16 bits past its codes, and a code word's index less the word.
    lengths: [(u32, i32); 16],
    symbols: [Symbol; 1 << WINDOW],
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
        let mut lengths = [(0, 0); 16];
        let mut word = 0u32;
        for (length, &count) in (1..).zip(counts) {
            let first = codes.len() as i32 - word as i32;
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
            lengths[usize::from(length) - 1] = (word << (16 - length), first);
            word <<= 1;
        }
        let mut symbols = [Symbol::default(); 1 << WINDOW];
        for &code in codes.iter().take_while(|code| u32::from(code.length) < WINDOW) {
            let span = 1 << (WINDOW - u32::from(code.length));
            let entries = &mut symbols[usize::from(code.word) * span..][..span];
            entries[..span / 2].fill(Symbol::new(code, true));
            entries[span / 2..].fill(Symbol::new(code, false));
        }
        Ok(Self { class, definition: definition.to_vec(), codes, lengths, symbols })
    }

    /// The symbol at the top of `ahead`. It has from 1 to 31 bits.
    #[inline(always)]
    pub(crate) fn symbol(&self, ahead: u64) -> Symbol {
        let symbol = self.symbols[(ahead >> (64 - WINDOW)) as usize];
        if symbol.bits == 0 { self.long_symbol(ahead) } else { symbol }
    }

    /// Bits that are no code end the block.
    #[inline(always)]
    fn long_symbol(&self, ahead: u64) -> Symbol {
        std::hint::cold_path();
        let top = (ahead >> 48) as u32;
        let mut length = WINDOW as usize;
        while length < 16 && top >= self.lengths[length - 1].0 {
            length += 1;
        }
        let index = (top >> (16 - length)) as i32 + self.lengths[length - 1].1;
        let no_code = Code { word: top as u16, length: 16, size: 0, advance: END_OF_BLOCK };
        let code = self.codes.get(index as usize).copied().unwrap_or(no_code);
        Symbol::new(code, (ahead << length) >> 63 == 0)
    }
}

//! Progressive scans (T.81, G.1.2). Those that add nothing to the coefficients wanted are skipped.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;

use crate::grid::Grid;
use crate::huffman::{Class, END_OF_BLOCK, Huffman};
use crate::scan::{Scan, Scans};
use crate::stream::{Interval, peek};
use crate::{Damage, GROUP, Header, Result};

/// The AC coefficients of a component that are wanted.
#[derive(Default)]
pub(crate) struct Stored {
    wanted: usize,
    groups_across: usize,
    /// `wanted` rows for each group. The first stands for all that are not wanted, and is never read.
    rows: Vec<[i16; GROUP]>,
    /// A bit for each coefficient that is not zero, wanted or not: refinement depends on it.
    nonzero: Grid<u64>,
}

impl Stored {
    pub(crate) fn new(header: &Header, component: usize, wanted: usize) -> Self {
        let nonzero = Grid::new(header, component, wanted > 1);
        let groups_across = nonzero.stride.div_ceil(GROUP);
        let groups = groups_across * (nonzero.values.len() / nonzero.stride.max(1));
        Self { wanted, groups_across, rows: vec![[0; GROUP]; groups * wanted], nonzero }
    }

    /// The rows of a group.
    pub(crate) fn group(&self, row: usize, group: usize) -> &[[i16; GROUP]] {
        &self.rows[(row * self.groups_across + group) * self.wanted..][..self.wanted]
    }

    #[inline(always)]
    fn block(&mut self, column: usize, row: usize) -> Block<'_> {
        let first = (row * self.groups_across + column / GROUP) * self.wanted;
        let nonzero = &mut self.nonzero.values[row * self.nonzero.stride + column];
        Block { rows: &mut self.rows[first..][..self.wanted], lane: column % GROUP, nonzero }
    }
}

struct Block<'a> {
    rows: &'a mut [[i16; GROUP]],
    lane: usize,
    nonzero: &'a mut u64,
}

impl Block<'_> {
    #[inline(always)]
    fn coefficient(&mut self, place: usize) -> &mut i16 {
        let row = if place < self.rows.len() { place } else { 0 };
        &mut self.rows[row][self.lane]
    }

    #[inline(always)]
    fn set(&mut self, place: usize, value: i16) {
        *self.coefficient(place) = value;
        *self.nonzero |= u64::from(value != 0) << place;
    }
}

/// Reads an interval. Callers look for its end once a block, which the stream's padding allows.
struct Bits<'a> {
    padded: &'a [u8],
    position: u32,
}

impl Bits<'_> {
    #[inline(always)]
    fn take(&mut self, count: u8) -> usize {
        let ahead = peek(self.padded, self.position);
        self.position += u32::from(count);
        (ahead >> 1 >> (63 - count)) as usize
    }

    /// The next symbol's advance and value.
    #[inline(always)]
    fn symbol(&mut self, table: &Huffman) -> (u8, i16) {
        let ahead = peek(self.padded, self.position);
        let symbol = table.symbol(ahead);
        self.position += u32::from(symbol.bits);
        (symbol.advance, symbol.value(ahead))
    }

    /// How many blocks a symbol with this advance ends, the current one included.
    #[inline(always)]
    fn ended_blocks(&mut self, advance: u8) -> usize {
        (1 << (advance - END_OF_BLOCK)) + self.take(advance - END_OF_BLOCK)
    }
}

/// Fills `dc` and `stored`.
pub(crate) fn read(all: &Scans, dc: &mut [Grid<i16>; 3], stored: &mut [Stored; 3]) -> Damage {
    // A refinement can be read only with all earlier scans of its band, so look from the end.
    let mut reach = stored.each_ref().map(|stored| stored.wanted);
    let is_needed = |scan: &&Scan| {
        let needed = scan.parts.iter().any(|part| scan.band.start < reach[part.component]);
        let reach = &mut reach[scan.parts[0].component];
        if needed && scan.refines {
            *reach = scan.band.end.max(*reach);
        }
        needed
    };
    let needed: Vec<&Scan> = all.scans.iter().rev().filter(is_needed).collect();
    let padded = all.stream.padded();
    let mut whole = true;
    for scan in needed.into_iter().rev() {
        let outcome = dispatch!(lookalike_simd::level(), simd => if scan.band.start == 0 {
            read_dc(simd, padded, scan, dc)
        } else {
            read_ac(simd, padded, scan, &mut stored[scan.parts[0].component])
        });
        whole &= outcome == Ok(true);
    }
    (!whole).then(|| all.cause_of_loss())
}

/// Calls `read` with the column and row of each MCU of an interval, and counts those that it holds.
#[inline(always)]
fn for_each_mcu(
    padded: &[u8],
    scan: &Scan,
    interval: &Interval,
    mut read: impl FnMut(&mut Bits, usize, usize),
) -> usize {
    let mut bits = Bits { padded, position: interval.start };
    let mcus = scan.mcus_of(interval);
    let (mut column, mut row) = (mcus.start % scan.mcus[0], mcus.start / scan.mcus[0]);
    for done in 0..mcus.len() {
        read(&mut bits, column, row);
        if bits.position > interval.end {
            return done;
        }
        (column, row) = if column + 1 < scan.mcus[0] { (column + 1, row) } else { (0, row + 1) };
    }
    mcus.len()
}

/// Gives whether the scan was whole.
#[simd]
fn read_dc<S: Simd>(_: S, padded: &[u8], scan: &Scan, dc: &mut [Grid<i16>; 3]) -> Result<bool> {
    let mut blocks = Vec::new();
    for part in &scan.parts {
        let table = if scan.refines { None } else { Some(part.table(Class::Dc)?) };
        let stride = dc[part.component].stride;
        let steps = [part.shape[0], part.shape[1] * stride];
        let offsets = part.blocks().map(|[column, row]| row * stride + column);
        blocks.extend(offsets.map(|offset| (part.component, offset, steps, table.clone())));
    }
    let mut counts = Vec::with_capacity(scan.intervals.len());
    for interval in &scan.intervals {
        let mut sums = [0i16; 3];
        counts.push(for_each_mcu(
            padded,
            scan,
            interval,
            #[inline(always)]
            |bits, column, row| {
                for (component, offset, steps, table) in &blocks {
                    let value = if let Some(table) = table {
                        sums[*component] = sums[*component].wrapping_add(bits.symbol(table).1);
                        sums[*component]
                    } else {
                        bits.take(1) as i16
                    };
                    let at = offset + column * steps[0] + row * steps[1];
                    if let Some(dc) = dc[*component].values.get_mut(at) {
                        *dc |= value << scan.shift;
                    }
                }
            },
        ));
    }
    Ok(scan.lost(counts).is_empty())
}

/// Gives whether the scan was whole.
#[simd]
fn read_ac<S: Simd>(_: S, padded: &[u8], scan: &Scan, stored: &mut Stored) -> Result<bool> {
    let table = &*scan.parts[0].table(Class::Ac)?;
    let mut counts = Vec::with_capacity(scan.intervals.len());
    for interval in &scan.intervals {
        let mut ended = 0;
        counts.push(for_each_mcu(
            padded,
            scan,
            interval,
            #[inline(always)]
            |bits, column, row| {
                if scan.refines {
                    ended = refine(bits, table, scan, stored.block(column, row), ended);
                } else if ended == 0 {
                    ended = begin(bits, table, scan, stored.block(column, row));
                }
                ended = ended.saturating_sub(1);
            },
        ));
    }
    Ok(scan.lost(counts).is_empty())
}

/// Reads the first bits of a block's band. Gives how many blocks end with it.
#[inline(always)]
fn begin(bits: &mut Bits, table: &Huffman, scan: &Scan, mut block: Block) -> usize {
    let mut next = scan.band.start;
    while next < scan.band.end {
        let (advance, value) = bits.symbol(table);
        if advance >= END_OF_BLOCK {
            return bits.ended_blocks(advance);
        }
        next += usize::from(advance);
        block.set((next - 1).min(63), value << scan.shift);
    }
    0
}

/// Reads one more bit of a block's band, unless the block is one of `ended` that have no new
/// coefficients. Gives how many blocks end with it.
#[inline(always)]
fn refine(
    bits: &mut Bits,
    table: &Huffman,
    scan: &Scan,
    mut block: Block,
    mut ended: usize,
) -> usize {
    let band = (u64::MAX << scan.band.start) & (u64::MAX >> (64 - scan.band.end));
    let (mut old, mut zeros) = (band & *block.nonzero, band & !*block.nonzero);
    // A correction bit for each old coefficient follows the symbol that passes it. They are
    // gathered and applied at the end, in one loop whose length the processor has to guess.
    let mut corrected = old;
    let (mut corrections, mut gathered) = (0u64, 0);
    while old | zeros != 0 {
        let mut passed = old;
        if ended == 0 {
            let (advance, value) = bits.symbol(table);
            if advance >= END_OF_BLOCK {
                ended = bits.ended_blocks(advance);
            } else {
                (1..advance).for_each(|_| zeros &= zeros.wrapping_sub(1));
                passed &= zeros ^ zeros.wrapping_sub(1);
                if zeros != 0 {
                    block.set(zeros.trailing_zeros() as usize, value << scan.shift);
                }
            }
        }
        zeros &= if ended == 0 { zeros.wrapping_sub(1) } else { 0 };
        old ^= passed;
        let mut count = passed.count_ones() as u8;
        gathered += count;
        if count > 32 {
            corrections = corrections << 32 | bits.take(32) as u64;
            count -= 32;
        }
        corrections = corrections << count | bits.take(count) as u64;
    }
    corrected &= u64::MAX >> (64 - block.rows.len());
    while corrected != 0 {
        gathered -= 1;
        let coefficient = block.coefficient(corrected.trailing_zeros() as usize);
        let step = ((corrections >> gathered) as i16 & 1) << scan.shift;
        *coefficient = coefficient.wrapping_add(step * (*coefficient >> 15 | 1));
        corrected &= corrected - 1;
    }
    ended
}

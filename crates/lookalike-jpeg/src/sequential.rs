//! Sequential scans: the DC of every block now, and its AC coefficients when they are asked for.

use std::rc::Rc;

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;

use crate::automaton::Coding;
use crate::cache::{Buffer, Pool};
use crate::grid::Grid;
use crate::huffman::{Class, Huffman};
use crate::lanes::Machine;
use crate::scan::{Scan, Scans};
use crate::skim::{Extent, Skimmer};
use crate::stream::{Interval, peek};
use crate::{Damage, Header, Result};

/// Where a component's AC coefficients lie in the stream.
pub(crate) struct Coded {
    pub table: Rc<Huffman>,
    /// The first bit after each block's DC; 0 for a block that is lost.
    pub starts: Grid<u32>,
}

/// Fills `dc`, and `coded` for the components of which more than the DC is `wanted`.
pub(crate) fn read(
    header: &Header,
    all: &Scans,
    wanted: [usize; 3],
    dc: &mut [Grid<i16>; 3],
    coded: &mut [Option<Coded>; 3],
) -> Result<Damage> {
    thread_local!(static POOL: Pool<u32> = Pool::default());
    let padded = all.stream.padded();
    let mut damage = None;
    for scan in all.scans.iter().filter(|scan| scan.parts.iter().any(|p| wanted[p.component] > 0)) {
        let codings = codings(scan)?;
        let size = codings.len();
        let machine = Machine::cached(shortest_cycle(&codings))?;
        let mut starts = Buffer::stale(&POOL, scan.mcu_count() * size);
        let blocks_of = |interval: &Interval| {
            let mcus = scan.mcus_of(interval);
            mcus.start * size..mcus.end * size
        };
        let extents = Skimmer::new(&machine, padded).skim(&scan.intervals, blocks_of, &mut starts);
        let lost =
            scan.lost(extents.iter().map(|extent| (extent.blocks as u32 / size as u32) as usize));
        lost.iter().for_each(|mcus| starts[mcus.start * size..mcus.end * size].fill(0));
        let mut pairs = scan.intervals.iter().zip(&extents);
        if !lost.is_empty() || pairs.any(|(interval, extent)| has_excess(padded, interval, extent))
        {
            damage = Some(all.cause_of_loss());
        }

        let mut parts: Vec<PartReader> = Vec::new();
        let mut first = 0;
        for part in &scan.parts {
            let ac_starts = Grid::new(header, part.component, wanted[part.component] > 1);
            let (dc, coding) = (std::mem::take(&mut dc[part.component]), &codings[first]);
            parts.push(PartReader { coding, first, dc, ac_starts, sum: 0, until_restart: 0 });
            first += part.blocks().count();
        }
        for (row, starts) in starts.chunks_exact(scan.mcus[0] * size).enumerate() {
            let row = McuRow { padded, row, starts, size, restart: scan.restart };
            for (part, reader) in scan.parts.iter().zip(&mut parts) {
                dispatch!(lookalike_simd::level(), simd => read_row(simd, &row, part.shape, reader));
            }
        }
        for (part, mut reader) in scan.parts.iter().zip(parts) {
            reader.dc.clear(scan, part, &lost);
            reader.ac_starts.clear(scan, part, &lost);
            dc[part.component] = reader.dc;
            coded[part.component] =
                Some(Coded { table: reader.coding.ac.clone(), starts: reader.ac_starts });
        }
    }
    Ok(damage)
}

/// The tables of each block in an MCU.
fn codings(scan: &Scan) -> Result<Vec<Coding>> {
    let mut codings = Vec::new();
    for part in &scan.parts {
        let coding = Coding { dc: part.table(Class::Dc)?, ac: part.table(Class::Ac)? };
        codings.extend(part.blocks().map(|_| coding.clone()));
    }
    Ok(codings)
}

/// Where all blocks have the same tables, nothing in the bits tells a blind lane its place in the
/// MCU, and it need not know.
fn shortest_cycle(codings: &[Coding]) -> &[Coding] {
    if codings.iter().all(|coding| *coding == codings[0]) { &codings[..1] } else { codings }
}

/// Whether data is left over after the last block, as when corrupt bits read as too many blocks.
/// Some cameras do leave a few bytes, or pad with constant ones.
fn has_excess(padded: &[u8], interval: &Interval, extent: &Extent) -> bool {
    let excess = &padded[extent.end.div_ceil(8) as usize..interval.end as usize / 8];
    excess.len() > 8 && excess[8..].iter().any(|&byte| byte != excess[8])
}

/// A row of MCUs whose blocks have been found.
#[derive(Clone, Copy)]
struct McuRow<'a> {
    padded: &'a [u8],
    row: usize,
    starts: &'a [u32],
    /// Blocks in an MCU.
    size: usize,
    restart: usize,
}

/// Sums the DC differences of a component.
struct PartReader<'a> {
    coding: &'a Coding,
    /// The place of its first block in an MCU.
    first: usize,
    dc: Grid<i16>,
    ac_starts: Grid<u32>,
    sum: i16,
    until_restart: usize,
}

/// The usual shapes get loops of their own, unrolled.
#[simd]
fn read_row<S: Simd>(_: S, row: &McuRow, shape: [usize; 2], reader: &mut PartReader) {
    match (shape, reader.ac_starts.is_wanted()) {
        _ if !reader.dc.is_wanted() => {}
        ([1, 1], false) => reader.read(*row, [1, 1], false),
        ([2, 1], false) => reader.read(*row, [2, 1], false),
        ([2, 2], false) => reader.read(*row, [2, 2], false),
        ([1, 1], true) => reader.read(*row, [1, 1], true),
        ([2, 2], true) => reader.read(*row, [2, 2], true),
        (shape, with_ac) => reader.read(*row, shape, with_ac),
    }
}

impl PartReader<'_> {
    #[inline(always)]
    fn read(&mut self, row: McuRow, [across, down]: [usize; 2], with_ac: bool) {
        let (table, stride) = (&*self.coding.dc, self.dc.stride);
        let dc = &mut self.dc.values[row.row * down * stride..][..down * stride];
        let ac_starts = if with_ac {
            &mut self.ac_starts.values[row.row * down * stride..][..dc.len()]
        } else {
            &mut []
        };
        let (mut sum, mut until_restart) = (self.sum, self.until_restart);
        let own = self.first..self.first + across * down;
        for (mcu, starts) in row.starts.chunks_exact(row.size).enumerate() {
            if until_restart == 0 {
                (sum, until_restart) = (0, row.restart);
            }
            until_restart -= 1;
            let starts = &starts[own.clone()];
            for y in 0..down {
                for x in 0..across {
                    let (start, at) = (starts[y * across + x], y * stride + mcu * across + x);
                    let ahead = peek(row.padded, start);
                    let symbol = table.symbol(ahead);
                    sum = sum.wrapping_add(symbol.value(ahead));
                    dc[at] = sum;
                    if with_ac {
                        ac_starts[at] = start + u32::from(symbol.bits);
                    }
                }
            }
        }
        (self.sum, self.until_restart) = (sum, until_restart);
    }
}

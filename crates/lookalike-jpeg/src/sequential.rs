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

        let mut first = 0;
        for part in &scan.parts {
            let table = codings[first].ac.clone();
            let starts = Grid::new(header, part.component, wanted[part.component] > 1);
            coded[part.component] = Some(Coded { table, starts });
            first += part.blocks().count();
        }
        dispatch!(lookalike_simd::level(), simd => {
            read_differences(simd, padded, scan, &codings, &starts, dc, coded)
        });
        for part in scan.parts.iter().filter(|part| wanted[part.component] > 0) {
            dc[part.component].integrate(scan, part);
            dc[part.component].clear(scan, part, &lost);
            coded[part.component].iter_mut().for_each(|ac| ac.starts.clear(scan, part, &lost));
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

/// Reads the DC difference at each of `starts`. No block waits for another.
#[simd]
fn read_differences<S: Simd>(
    _: S,
    padded: &[u8],
    scan: &Scan,
    codings: &[Coding],
    starts: &[u32],
    dc: &mut [Grid<i16>; 3],
    coded: &mut [Option<Coded>; 3],
) {
    let size = codings.len();
    for (mcu_row, starts) in starts.chunks_exact(scan.mcus[0] * size).enumerate() {
        let blocks = scan.parts.iter().flat_map(|part| part.blocks().map(move |at| (part, at)));
        for (block, (part, [column, row])) in blocks.enumerate() {
            let (dc, [across, down]) = (&mut dc[part.component], part.shape);
            let Some(ac) = coded[part.component].as_mut().filter(|_| dc.is_wanted()) else {
                continue;
            };
            let (table, row) = (&*codings[block].dc, mcu_row * down + row);
            let (differences, ac_starts) = (dc.row_mut(row), ac.starts.row_mut(row));
            let (mut from, mut to) = (block, column);
            while let Some(&start) = starts.get(from) {
                let ahead = peek(padded, start);
                let symbol = table.symbol(ahead);
                differences[to] = symbol.value(ahead);
                if let Some(ac_start) = ac_starts.get_mut(to) {
                    *ac_start = start + u32::from(symbol.bits);
                }
                (from, to) = (from + size, to + across);
            }
        }
    }
}

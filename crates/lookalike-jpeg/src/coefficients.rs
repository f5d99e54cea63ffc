//! The coefficients of a file, whichever way it is coded.

use fearless_simd::dispatch;

use crate::grid::Grid;
use crate::progressive::{self, Stored};
use crate::scan::Scans;
use crate::sequential::{self, Coded};
use crate::stream::Stream;
use crate::{Damage, Error, GROUP, Group, Header, Result, blocks};

/// A whole file has at least a bit for each block. One with less than half of that, and more
/// blocks than a small picture, claims a size that would cost memory and show nearly nothing.
const MOST_BLOCKS_PER_BYTE: usize = 16;
const BLOCKS_ALWAYS_ALLOWED: usize = 1 << 16;

/// The quantized coefficients of a JPEG. Blocks that damage has cost are zero, which is mid grey.
pub struct Coefficients {
    wanted: [usize; 3],
    quantizers: [[u16; 64]; 3],
    dc: [Grid<i16>; 3],
    ac: Ac,
    damage: Damage,
}

enum Ac {
    Sequential(Stream, [Option<Coded>; 3]),
    Progressive([Stored; 3]),
}

impl Coefficients {
    /// Reads the first `wanted` coefficients of each component's blocks, in zigzag order: 0 for
    /// none, 1 for the DC, up to 64. `header` is that of `bytes`.
    pub fn read(header: &Header, bytes: &[u8], wanted: [usize; 3]) -> Result<Self> {
        let wanted = wanted.map(|count| count.min(64));
        let blocks = header.components().iter().map(|one| one.blocks[0] * one.blocks[1]);
        if blocks.sum::<usize>() > BLOCKS_ALWAYS_ALLOWED + bytes.len() * MOST_BLOCKS_PER_BYTE {
            return Err(Error::Malformed("the JPEG holds far too little data for its size"));
        }
        let all = Scans::read(header, bytes)?;
        let mut dc = [0, 1, 2].map(|component| Grid::new(header, component, wanted[component] > 0));
        let (damage, ac) = if header.progressive {
            let mut stored = [0, 1, 2].map(|at| Stored::new(header, at, wanted[at]));
            (progressive::read(&all, &mut dc, &mut stored), Ac::Progressive(stored))
        } else {
            let mut coded = [None, None, None];
            let damage = sequential::read(header, &all, wanted, &mut dc, &mut coded)?;
            (damage, Ac::Sequential(all.stream, coded))
        };
        let quantizers = all.quantizers.map(|table| table.unwrap_or([0; 64]));
        Ok(Self { wanted, quantizers, dc, ac, damage: all.damage.or(damage) })
    }

    /// What was wrong with the parts of the file that were read.
    pub fn damage(&self) -> Damage {
        self.damage
    }

    /// What a component's coefficients are to be multiplied by, in zigzag order.
    pub fn quantizers(&self, component: usize) -> &[u16; 64] {
        &self.quantizers[component]
    }

    /// The DC of a row of blocks of a wanted component. Padding blocks may follow those that show.
    pub fn dc_row(&self, component: usize, row: usize) -> &[i16] {
        self.dc[component].row(row)
    }

    /// Fills `group` with the wanted coefficients of a row's blocks from `GROUP * index` on.
    ///
    /// # Panics
    /// If the component was not wanted, or has no such block.
    pub fn read_group(&self, component: usize, row: usize, index: usize, group: &mut Group) {
        let dc = self.dc_row(component, row);
        let columns = index * GROUP..dc.len().min((index + 1) * GROUP);
        let wanted = self.wanted[component];
        match &self.ac {
            _ if wanted == 1 => {}
            Ac::Progressive(stored) => {
                group.0[..wanted].copy_from_slice(stored[component].group(row, index));
            }
            Ac::Sequential(stream, coded) => match &coded[component] {
                Some(Coded { table, starts }) => {
                    let (padded, starts) = (stream.padded(), &starts.row(row)[columns.clone()]);
                    dispatch!(lookalike_simd::level(), simd => {
                        blocks::decode(simd, padded, table, starts, wanted, group)
                    });
                }
                None => *group = Group::default(),
            },
        }
        match dc[columns.start..].first_chunk() {
            Some(whole) => group.0[0] = *whole,
            None => group.0[0][..columns.len()].copy_from_slice(&dc[columns]),
        }
    }
}

//! The scans of a file, each with the tables in force when it starts (T.81, B.2.3 and B.2.4).

use std::ops::Range;
use std::rc::Rc;

use crate::error::{CORRUPT, CUT_SHORT};
use crate::huffman::{Class, Huffman};
use crate::segment::{self, Segment, take_segment};
use crate::stream::{Interval, Stream};
use crate::{Damage, Error, Header, Result, standard};

/// The standard's limit on the blocks in a minimum coded unit (MCU).
pub(crate) const MOST_BLOCKS_IN_MCU: usize = 10;

/// Encoders write about ten. Each may cost a pass over the picture for a few bytes of file.
const MOST_SCANS: usize = 1000;

const BROKEN_TABLE: Error = Error::Malformed("a table of the JPEG is broken or missing");
const BROKEN_SCAN: Error = Error::Malformed("a scan header of the JPEG is broken");

/// A component's share of a scan.
pub(crate) struct Part<'a> {
    pub component: usize,
    /// Its blocks in an MCU, across and down.
    pub shape: [usize; 2],
    /// The definitions of its DC and AC tables.
    tables: [Option<&'a [u8]>; 2],
}

impl Part<'_> {
    pub(crate) fn table(&self, class: Class) -> Result<Rc<Huffman>> {
        Huffman::cached(class, self.tables[class as usize].ok_or(BROKEN_TABLE)?)
    }

    /// The column and row of each of its blocks within an MCU, in coding order.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = [usize; 2]> + use<> {
        let [across, down] = self.shape;
        (0..down).flat_map(move |row| (0..across).map(move |column| [column, row]))
    }
}

/// One pass over the picture.
pub(crate) struct Scan<'a> {
    pub parts: Vec<Part<'a>>,
    /// MCUs across and down.
    pub mcus: [usize; 2],
    /// The coefficients that a progressive scan holds, in zigzag order.
    pub band: Range<usize>,
    /// Whether it adds one bit to coefficients that an earlier scan began.
    pub refines: bool,
    /// The lowest bit that it holds.
    pub shift: u8,
    /// MCUs from one restart to the next.
    pub restart: usize,
    /// In rising order of their numbers, each of which lies in the scan.
    pub intervals: Vec<Interval>,
}

impl Scan<'_> {
    pub(crate) fn mcu_count(&self) -> usize {
        self.mcus[0] * self.mcus[1]
    }

    /// The MCUs that an interval should hold.
    pub(crate) fn mcus_of(&self, interval: &Interval) -> Range<usize> {
        let first = interval.number as usize * self.restart;
        first..self.mcu_count().min(first + self.restart)
    }

    /// The MCUs left out by `read`, which gives how many of each interval could be read.
    pub(crate) fn lost(&self, read: impl IntoIterator<Item = usize>) -> Vec<Range<usize>> {
        let mut lost = Vec::new();
        let mut next = 0;
        for (interval, count) in self.intervals.iter().zip(read) {
            let first = self.mcus_of(interval).start;
            lost.extend((next < first).then_some(next..first));
            next = first + count;
        }
        lost.extend((next < self.mcu_count()).then_some(next..self.mcu_count()));
        lost
    }

    /// Numbers the intervals in full. Markers count modulo 8, which shows where some were lost.
    fn place(&mut self, mut intervals: Vec<Interval>) {
        let expected = self.mcu_count().div_ceil(self.restart) as u32;
        let all_there = intervals.len() == expected as usize;
        let mut next = 0;
        intervals.retain_mut(|interval| {
            let skipped = if all_there { 0 } else { interval.number.wrapping_sub(next) % 8 };
            interval.number = next + skipped;
            // A marker that is just behind is more likely corrupt data than so many lost.
            let fits = skipped < 6 && interval.number < expected;
            next = if fits { interval.number + 1 } else { next };
            fits
        });
        self.intervals = intervals;
    }
}

/// All that follows the frame header.
pub(crate) struct Scans<'a> {
    pub scans: Vec<Scan<'a>>,
    pub stream: Stream,
    /// Each component's table, in zigzag order; `None` if no scan holds the component.
    pub quantizers: [Option<[u16; 64]>; 3],
    /// Whether the file ends with no marker to say so.
    pub cut_short: bool,
    pub damage: Damage,
}

/// The tables defined so far, by slot.
struct Tables<'a> {
    huffman: [[Option<&'a [u8]>; 4]; 2],
    quantizers: [Option<[u16; 64]>; 4],
    restart: usize,
}

impl<'a> Scans<'a> {
    /// A fault after the first scan is damage; before it, an error.
    pub(crate) fn read(header: &Header, bytes: &'a [u8]) -> Result<Self> {
        let stream = Stream::new(bytes.len())?;
        let quantizers = [None; 3];
        let mut all =
            Self { scans: Vec::new(), stream, quantizers, cut_short: false, damage: None };
        let outcome = all.walk(header, bytes);
        if all.scans.iter().all(|scan| scan.intervals.is_empty()) {
            outcome?;
            return Err(Error::Malformed("the JPEG holds no picture data"));
        }
        let unfinished = all.cut_short && header.progressive;
        if outcome.is_err() || unfinished || !all.holds_every_component(header) {
            all.damage = Some(all.cause_of_loss());
        }
        Ok(all)
    }

    /// Why some blocks are missing.
    pub(crate) fn cause_of_loss(&self) -> &'static str {
        if self.cut_short { CUT_SHORT } else { CORRUPT }
    }

    fn holds_every_component(&self, header: &Header) -> bool {
        self.quantizers[..header.components().len()].iter().all(Option::is_some)
    }

    fn walk(&mut self, header: &Header, mut rest: &'a [u8]) -> Result<()> {
        let standard = [standard::DC_TABLES, standard::AC_TABLES];
        let huffman = standard.map(|[luma, chroma]| [Some(luma), Some(chroma), None, None]);
        let mut tables = Tables { huffman, quantizers: [None; 4], restart: 0 };
        while let Some(Segment { marker, data }) = take_segment(&mut rest) {
            match marker {
                segment::HUFFMAN_TABLES => tables.define_huffman(data).ok_or(BROKEN_TABLE)?,
                segment::QUANTIZERS => tables.define_quantizers(data).ok_or(BROKEN_TABLE)?,
                segment::RESTART_INTERVAL => {
                    let restart = data.first_chunk().ok_or(BROKEN_TABLE)?;
                    tables.restart = u16::from_be_bytes(*restart).into();
                }
                segment::START_OF_SCAN if self.scans.len() == MOST_SCANS => {
                    return Err(BROKEN_SCAN);
                }
                segment::START_OF_SCAN => {
                    let mut scan = tables.scan(header, data).ok_or(BROKEN_SCAN)?;
                    self.latch_quantizers(header, &scan, &tables)?;
                    scan.place(self.stream.take_scan(&mut rest));
                    self.scans.push(scan);
                    if !header.progressive && self.holds_every_component(header) {
                        self.cut_short = rest.len() < 2;
                        return Ok(());
                    }
                }
                segment::END_OF_IMAGE => return Ok(()),
                _ => {}
            }
        }
        self.cut_short = true;
        Ok(())
    }

    /// A component keeps the table in force at its first scan.
    fn latch_quantizers(&mut self, header: &Header, scan: &Scan, tables: &Tables) -> Result<()> {
        for part in &scan.parts {
            let latched = &mut self.quantizers[part.component];
            if latched.is_none() {
                let slot = usize::from(header.components()[part.component].quantizer_slot);
                *latched =
                    Some(tables.quantizers.get(slot).copied().flatten().ok_or(BROKEN_TABLE)?);
            } else if !header.progressive {
                return Err(BROKEN_SCAN);
            }
        }
        Ok(())
    }
}

impl<'a> Tables<'a> {
    fn define_huffman(&mut self, mut data: &'a [u8]) -> Option<()> {
        while let Some((&name, rest)) = data.split_first().filter(|(_, rest)| rest.len() >= 16) {
            let count: usize = rest[..16].iter().copied().map(usize::from).sum();
            let definition;
            (definition, data) = rest.split_at_checked(16 + count).filter(|_| count <= 256)?;
            let class = self.huffman.get_mut(usize::from(name >> 4))?;
            *class.get_mut(usize::from(name & 15))? = Some(definition);
        }
        Some(())
    }

    fn define_quantizers(&mut self, mut data: &[u8]) -> Option<()> {
        while let Some((&name, rest)) = data.split_first() {
            let wide = name >> 4 != 0;
            let table;
            (table, data) = rest.split_at_checked(if wide { 128 } else { 64 })?;
            *self.quantizers.get_mut(usize::from(name & 15))? = Some(std::array::from_fn(|at| {
                u16::from_be_bytes(if wide { table.as_chunks().0[at] } else { [0, table[at]] })
            }));
        }
        Some(())
    }

    /// Reads a scan's header.
    fn scan(&self, header: &Header, data: &[u8]) -> Option<Scan<'a>> {
        let (&count, rest) = data.split_first()?;
        let (fields, rest) = rest.split_at_checked(2 * usize::from(count))?;
        let &[first, last, bits] = rest.first_chunk()?;
        let components = header.components();
        let mut parts: Vec<Part> = Vec::new();
        for &[id, slots] in fields.as_chunks().0 {
            // Some encoders give every component the same id.
            let is_new = |at: usize| parts.iter().all(|part| part.component != at);
            let component =
                (0..components.len()).find(|&at| components[at].id == id && is_new(at))?;
            let shape = if count == 1 { [1, 1] } else { components[component].sampling() };
            let table = |class: usize, slot: u8| *self.huffman[class].get(usize::from(slot))?;
            let tables = [table(0, slots >> 4), table(1, slots & 15)];
            parts.push(Part { component, shape, tables });
        }
        let own_blocks = components[parts.first()?.component].blocks;
        let mcus = if count == 1 { own_blocks } else { header.mcus };
        let restart = if self.restart == 0 { mcus[0] * mcus[1] } else { self.restart };
        let (band, refines, shift) = (first.into()..usize::from(last) + 1, bits > 15, bits & 15);
        let band_fits =
            if first == 0 { last == 0 } else { count == 1 && first <= last && last < 64 };
        let fits = parts.iter().flat_map(Part::blocks).count() <= MOST_BLOCKS_IN_MCU
            && (!header.progressive || (band_fits && shift < 14));
        fits.then_some(Scan { parts, mcus, band, refines, shift, restart, intervals: Vec::new() })
    }
}

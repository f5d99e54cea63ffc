//! Tables that step over a sequential scan several codes at a time, with no branch.
//!
//! A state is a block's place in the MCU and the next place on its zigzag. It names a table of
//! steps. The next [`WINDOW`] bits choose a step, which says how many bits to drop and which state
//! follows. Ends of blocks, changes of table and long codes are all just states.

use std::rc::Rc;

use crate::huffman::{Code, END_OF_BLOCK, Huffman};

/// The bits that choose a step.
pub(crate) const WINDOW: u8 = 12;

/// A step takes in a further code only while it has advanced no more than this. A block can end
/// with its last coefficient and no code to say so; closer to there, steps take one code each.
const REACH: u8 = 10;

/// The advance to the state that reads the rest of a code longer than the window.
const INTO_LONG_CODE: u8 = 128;

/// The bits dropped on the way there, after which any code fits the window.
const LONG_PREFIX: u8 = 16 - WINDOW;

/// A block's states: 64 places, 64 past its end, and 64 within a long code.
pub(crate) const STATES_PER_BLOCK: usize = 192;

/// What some bits do.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Step {
    pub bits: u8,
    pub advance: u8,
}

pub(crate) type Steps = [Step; 1 << WINDOW];

/// Bits that are no code end the block, so that a lane that starts blind goes on.
const NO_CODE: Step = Step { bits: WINDOW, advance: END_OF_BLOCK };

/// The DC and AC tables of a block.
#[derive(Clone)]
pub(crate) struct Coding {
    pub dc: Rc<Huffman>,
    pub ac: Rc<Huffman>,
}

impl PartialEq for Coding {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.dc, &other.dc) && Rc::ptr_eq(&self.ac, &other.ac)
    }
}

/// The tables of one [`Coding`], in the order that they are stored.
enum Table {
    Dc,
    ManyAc,
    OneAc,
    LongDc,
    LongAc,
}

const TABLES_PER_CODING: usize = 5;

/// One state, by indices.
pub(crate) struct State {
    pub table: usize,
    /// The state that a step's advance counts from.
    pub origin: usize,
    /// Whether a block has just ended.
    pub ended: bool,
}

/// The tables and states for blocks that are coded in turn as `cycle` says.
pub(crate) fn build(cycle: &[Coding]) -> (Vec<Steps>, impl Iterator<Item = State>) {
    let mut tables = Vec::with_capacity(2 * TABLES_PER_CODING);
    let mut first_tables: Vec<usize> = Vec::new();
    for (block, coding) in cycle.iter().enumerate() {
        if let Some(same) = cycle[..block].iter().position(|earlier| earlier == coding) {
            first_tables.push(first_tables[same]);
            continue;
        }
        first_tables.push(tables.len());
        tables.resize(tables.len() + TABLES_PER_CODING, [NO_CODE; _]);
        let [dc, many, one, long_dc, long_ac] = tables.last_chunk_mut().expect("just added");
        let (dc_codes, ac_codes) = (&coding.dc.codes, &coding.ac.codes);
        let nothing = Step { bits: 0, advance: 0 };
        fill(dc, nothing, dc_codes, ac_codes);
        fill(many, nothing, ac_codes, ac_codes);
        fill(one, nothing, ac_codes, &[]);
        fill_long(long_dc, &mut [dc], dc_codes);
        fill_long(long_ac, &mut [many, one], ac_codes);
    }
    let states = (0..cycle.len() * STATES_PER_BLOCK).map(move |state| {
        let (block, place) = (state / STATES_PER_BLOCK, (state % STATES_PER_BLOCK) as u8);
        let ended = (END_OF_BLOCK..INTO_LONG_CODE).contains(&place);
        let (block, place) = if ended { ((block + 1) % cycle.len(), 0) } else { (block, place) };
        let table = match place {
            0 => Table::Dc,
            INTO_LONG_CODE => Table::LongDc,
            _ if place > INTO_LONG_CODE => Table::LongAc,
            _ if place + REACH < 64 => Table::ManyAc,
            _ => Table::OneAc,
        };
        let origin = block * STATES_PER_BLOCK + usize::from(place % INTO_LONG_CODE);
        State { table: first_tables[block] + table as usize, origin, ended }
    });
    (tables, states)
}

impl Step {
    fn then(self, code: Code) -> Self {
        let bits = self.bits + code.length + code.size;
        Self { bits, advance: (self.advance + code.advance).min(END_OF_BLOCK) }
    }
}

/// Fills the steps that start as `so_far`, go on with one of `codes`, and then with `further` ones.
fn fill(steps: &mut [Step], so_far: Step, codes: &[Code], further: &[Code]) {
    let left = WINDOW - so_far.bits;
    for &code in codes.iter().take_while(|code| code.length <= left) {
        let span = 1 << (left - code.length);
        let steps = &mut steps[usize::from(code.word) * span..][..span];
        let step = so_far.then(code);
        steps.fill(step);
        if step.bits < WINDOW && step.advance <= REACH && !further.is_empty() {
            // What follows is the same for every magnitude.
            let (first, others) = steps.split_at_mut(1 << (WINDOW - step.bits));
            fill(first, step, further, further);
            others.chunks_exact_mut(first.len()).for_each(|other| other.copy_from_slice(first));
        }
    }
}

/// Fills `long` with the codes that are longer than the window, and leads `short` there.
///
/// A table's 256 codes at most, of 13 bits or more, are neighbours that span no more than half of
/// one prefix. So what follows the prefix tells them apart even where they straddle two.
fn fill_long(long: &mut Steps, short: &mut [&mut Steps], codes: &[Code]) {
    for code in codes.iter().filter(|code| code.length > WINDOW) {
        for steps in &mut *short {
            steps[usize::from(code.word >> (code.length - WINDOW))] =
                Step { bits: LONG_PREFIX, advance: INTO_LONG_CODE };
        }
        let length = code.length - LONG_PREFIX;
        let rest = Code { word: code.word & ((1 << length) - 1), length, ..*code };
        fill(long, Step { bits: 0, advance: 0 }, &[rest], &[]);
    }
}

//! The kernel that runs the automaton over several stretches of a scan at once.
//!
//! Each step waits for the loads of the one before, so one lane leaves the core mostly idle.
#![allow(unsafe_code)]

use std::mem::offset_of;
use std::rc::Rc;

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use lookalike_simd::unrolled;

use crate::Result;
use crate::automaton::{self, Coding, STATES_PER_BLOCK, Steps, WINDOW};
use crate::cache::Recent;
use crate::scan::MOST_BLOCKS_IN_MCU;
use crate::stream::PADDING;

/// Steps on one load of 57 bits. A step's last code lies in its window, and a magnitude of 10 bits
/// may follow, or of 11 once in a block. The last step needs only its window.
const STEPS_PER_LOAD: usize = 3;
const _: () = assert!((WINDOW + 11) + (WINDOW + 10) + WINDOW <= 57);

const STATES: usize = MOST_BLOCKS_IN_MCU * STATES_PER_BLOCK;

/// A state is the address of its place in `tables`; its other fields lie at fixed distances.
/// So a step is four loads with no arithmetic for their addresses.
#[repr(C)]
struct States {
    tables: [*const Steps; STATES],
    origins: [State; STATES],
    /// The bytes by which a lane's record grows on entering the state.
    growths: [usize; STATES],
}

type State = *const *const Steps;

/// The automaton, linked by pointers.
pub(crate) struct Machine {
    cycle: Vec<Coding>,
    /// One element. A `Vec`, unlike a `Box`, may move while pointers into it live.
    states: Vec<States>,
    _tables: Vec<Steps>,
}

/// A reader's place in the stream.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lane {
    /// The next bit.
    pub position: u32,
    /// The lane stops soon after this bit.
    pub limit: u32,
    /// 0 at the start of an MCU.
    state: usize,
    /// Where in the records the end of the current block goes.
    pub cursor: usize,
}

impl Lane {
    /// A lane that takes `position` for the start of an MCU.
    pub(crate) fn new(position: u32, limit: u32, cursor: usize) -> Self {
        Self { position, limit, state: 0, cursor }
    }

    /// Whether it has come to its limit.
    pub(crate) fn is_done(&self) -> bool {
        self.position >= self.limit
    }

    /// The most records that a lane writes in this many bits: a block has at least two.
    pub(crate) const fn room_for(bits: usize) -> usize {
        bits / 2 + 2 * STEPS_PER_LOAD
    }
}

impl Machine {
    /// The machine for blocks that are coded in turn as `cycle` says.
    pub(crate) fn cached(cycle: &[Coding]) -> Result<Rc<Self>> {
        thread_local!(static RECENT: Recent<Machine> = const { Recent::new() });
        RECENT
            .with(|recent| recent.find_or_build(|old| old.cycle == cycle, || Ok(Self::new(cycle))))
    }

    fn new(cycle: &[Coding]) -> Self {
        let (tables, all_states) = automaton::build(cycle);
        let mut states = Vec::<States>::with_capacity(1);
        let linked = states.as_mut_ptr();
        let first: State = linked.cast_const().cast();
        // SAFETY: `linked` has room for one `States`, for which zeros are valid. States past the
        // cycle stay null, and `run` refuses them.
        unsafe {
            linked.write_bytes(0, 1);
            for (state, at) in all_states.zip(0..STATES) {
                (*linked).tables[at] = tables.as_ptr().wrapping_add(state.table);
                (*linked).origins[at] = first.wrapping_add(state.origin);
                (*linked).growths[at] = usize::from(state.ended) * size_of::<u32>();
            }
            states.set_len(1);
        }
        Self { cycle: cycle.to_vec(), states, _tables: tables }
    }

    /// After how many blocks the tables repeat.
    pub(crate) fn period(&self) -> usize {
        self.cycle.len()
    }

    /// Runs the lanes until one is done. Each writes the end of every block at its cursor.
    pub(crate) fn run<const N: usize>(
        &self,
        padded: &[u8],
        lanes: &mut [Lane; N],
        ends: &mut [u32],
    ) {
        for lane in &*lanes {
            let room = Lane::room_for(lane.limit.saturating_sub(lane.position) as usize);
            assert!(
                lane.limit as usize / 8 + PADDING <= padded.len() && lane.limit < u32::MAX - 999
            );
            assert!(lane.cursor <= ends.len() && room <= ends.len() - lane.cursor);
            assert!(lane.state < self.period() * STATES_PER_BLOCK);
        }
        let first = self.states.as_ptr().cast();
        dispatch!(lookalike_simd::level(), simd => run(simd, first, padded, lanes, ends));
    }
}

/// Generic over the instruction set for the sake of its shifts and byte swaps.
#[simd]
fn run<S: Simd, const N: usize>(
    _: S,
    first: State,
    padded: &[u8],
    lanes: &mut [Lane; N],
    ends: &mut [u32],
) {
    let ends = ends.as_mut_ptr();
    let mut positions = lanes.map(|lane| lane.position);
    let mut states = lanes.map(|lane| first.wrapping_add(lane.state));
    let mut cursors = lanes.map(|lane| ends.wrapping_add(lane.cursor));
    while (0..N).all(|lane| positions[lane] < lanes[lane].limit) {
        // Two lanes at a time: more would spill registers, and one would lean on the processor
        // to run its loads ahead of the stores of the lane before.
        unrolled!(couple in ..N.div_ceil(2) => {
            let mut aheads = [0; 2];
            unrolled!(at in ..N.min(2) => {
                let position = positions[2 * couple + at];
                // SAFETY: the position is below the limit, which `Machine::run` found to be
                // followed by padding.
                let bytes = unsafe { *padded.as_ptr().add(position as usize / 8).cast() };
                aheads[at] = u64::from_be_bytes(bytes) << (position % 8);
            });
            unrolled!(_step in ..STEPS_PER_LOAD => {
                unrolled!(at in ..N.min(2) => {
                    let lane = 2 * couple + at;
                    // SAFETY: every state of the cycle names a table, and its origin plus any
                    // advance in that table is a state of the cycle. `Machine::run` checked the
                    // first state, and that the cursor has room for all that the bits can hold.
                    unsafe {
                        let state = states[lane];
                        let step = &(**state)[(aheads[at] >> (64 - WINDOW)) as usize];
                        let origin: State = *state.byte_add(offset_of!(States, origins)).cast();
                        states[lane] = origin.add(step.advance.into());
                        aheads[at] = aheads[at].wrapping_shl(step.bits.into());
                        positions[lane] += u32::from(step.bits);
                        *cursors[lane] = positions[lane];
                        let growth = *states[lane].byte_add(offset_of!(States, growths)).cast();
                        cursors[lane] = cursors[lane].byte_add(growth);
                    }
                });
            });
        });
    }
    for (at, lane) in lanes.iter_mut().enumerate() {
        lane.position = positions[at];
        lane.state = (states[at].addr() - first.addr()) / size_of::<State>();
        lane.cursor = (cursors[at].addr() - ends.addr()) / size_of::<u32>();
    }
}

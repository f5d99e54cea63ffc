//! Finds where every block of a sequential scan starts, without decoding any.
//!
//! Restart intervals give lanes their starts. Without them, all lanes but the first start blind.
//! Huffman streams fall into step by themselves: a lane is right from the first block where the
//! lane before it, running on, meets the same bit and the same place in the MCU.

use std::ops::Range;

use crate::cache::{Buffer, Pool};
use crate::lanes::{Lane, Machine};
use crate::stream::Interval;

const LANES: usize = 4;

/// The most bits that a lane is given at a time.
const STRETCH: u32 = 1 << 19;

/// With fewer bits for each lane, falling into step costs what the lanes save.
const SHORTEST_STRETCH: u32 = 1 << 10;

/// The bits that a lane runs on between two looks for the next lane's track.
const STRIDE: u32 = 256;

/// The records of one lane. The odd size keeps the lanes out of each other's cache sets.
const ROOM: usize = Lane::room_for(STRETCH as usize) + 200;

/// How much of an interval was read.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    /// Its whole blocks, up to as many as it should have.
    pub blocks: usize,
    /// The bit after them.
    pub end: u32,
}

/// Reads the intervals of a scan.
pub(crate) struct Skimmer<'a> {
    machine: &'a Machine,
    padded: &'a [u8],
    ends: Buffer<u32>,
}

/// The starts of an interval's blocks, while they are being found.
struct Track<'a> {
    starts: &'a mut [u32],
    extent: Extent,
    limit: u32,
}

impl<'a> Track<'a> {
    fn new(interval: &Interval, starts: &'a mut [u32]) -> Self {
        Self { starts, extent: Extent { blocks: 0, end: interval.start }, limit: interval.end }
    }

    fn is_full(&self) -> bool {
        self.extent.blocks == self.starts.len()
    }

    /// Adds blocks by their ends.
    #[inline]
    fn extend(&mut self, ends: &[u32]) {
        let starts = &mut self.starts[self.extent.blocks..];
        let past = ends.iter().rev().take_while(|&&end| end > self.limit).count();
        let ends = &ends[..starts.len().min(ends.len() - past)];
        if let Some((&last, others)) = ends.split_last() {
            starts[0] = self.extent.end;
            starts[1..ends.len()].copy_from_slice(others);
            self.extent = Extent { blocks: self.extent.blocks + ends.len(), end: last };
        }
    }
}

impl<'a> Skimmer<'a> {
    pub(crate) fn new(machine: &'a Machine, padded: &'a [u8]) -> Self {
        thread_local!(static POOL: Pool<u32> = Pool::default());
        Self { machine, padded, ends: Buffer::stale(&POOL, LANES * ROOM) }
    }

    /// Writes the starts of each interval's blocks to the part of `starts` that `blocks_of` gives.
    pub(crate) fn skim(
        &mut self,
        intervals: &[Interval],
        blocks_of: impl Fn(&Interval) -> Range<usize>,
        starts: &mut [u32],
    ) -> Vec<Extent> {
        let mut extents = vec![Extent::default(); intervals.len()];
        let is_short = |at: &usize| {
            intervals.len() >= LANES && intervals[*at].end - intervals[*at].start <= STRETCH
        };
        let short = (0..intervals.len()).filter(is_short);
        let jobs = short.map(|at| (at, Lane::new(intervals[at].start, intervals[at].end, 0)));
        self.run_all(jobs, |at, _, ends| {
            let mut track = Track::new(&intervals[at], &mut starts[blocks_of(&intervals[at])]);
            track.extend(ends);
            extents[at] = track.extent;
        });
        for at in (0..intervals.len()).filter(|at| !is_short(at)) {
            let mut track = Track::new(&intervals[at], &mut starts[blocks_of(&intervals[at])]);
            let mut lane = Lane::new(intervals[at].start, 0, 0);
            while lane.position < track.limit && !track.is_full() {
                lane = self.skim_blind(lane, &mut track);
            }
            extents[at] = track.extent;
        }
        extents
    }

    /// Runs each job to its limit, [`LANES`] at a time, and hands over its lane and block ends.
    /// The first jobs keep the room of their own number until further ones need it.
    fn run_all(
        &mut self,
        mut jobs: impl Iterator<Item = (usize, Lane)>,
        mut finish: impl FnMut(usize, Lane, &[u32]),
    ) {
        let mut lanes = [Lane::default(); LANES];
        let mut running = [None; LANES];
        loop {
            for slot in 0..LANES {
                if let Some(job) = running[slot].take_if(|_| lanes[slot].is_done()) {
                    finish(job, lanes[slot], &self.ends[slot * ROOM..lanes[slot].cursor]);
                }
                if running[slot].is_none()
                    && let Some((job, lane)) = jobs.next()
                {
                    (running[slot], lanes[slot]) = (Some(job), lane);
                    lanes[slot].cursor = slot * ROOM;
                }
            }
            let Some(busy) = running.iter().position(Option::is_some) else { return };
            // An idle lane shadows a busy one, and writes the same ends to the same places.
            (0..LANES)
                .filter(|&slot| running[slot].is_none())
                .for_each(|slot| lanes[slot] = lanes[busy]);
            self.machine.run(self.padded, &mut lanes, &mut self.ends);
        }
    }

    /// Takes `known`, which is on the true track, further by up to a stretch for each lane.
    fn skim_blind(&mut self, mut known: Lane, track: &mut Track) -> Lane {
        let (from, left) = (known.position, track.limit - known.position);
        let stretch = left.div_ceil(left.div_ceil(STRETCH * LANES as u32) * LANES as u32);
        if stretch < SHORTEST_STRETCH {
            return self.run_on(known, track.limit, track);
        }
        let limit = |lane: usize| track.limit.min(from + (lane as u32 + 1) * stretch);
        known.limit = limit(0);
        let blind = (1..LANES).map(|lane| (lane, Lane::new(limit(lane - 1), limit(lane), 0)));
        let mut lanes = [known; LANES];
        self.run_all([(0, known)].into_iter().chain(blind), |at, lane, _| lanes[at] = lane);
        known = lanes[0];
        track.extend(&self.ends[..known.cursor]);
        for (slot, lane) in lanes.into_iter().enumerate().skip(1) {
            // The lane's ends before this one lie behind the track.
            let mut next = slot * ROOM;
            while known.position < lane.limit && !track.is_full() {
                let Extent { blocks, end } = track.extent;
                let ends = &self.ends[next..lane.cursor];
                next += ends.iter().take_while(|&&theirs| theirs <= end).count();
                let (theirs, period) = (next - slot * ROOM, self.machine.period());
                if theirs > 0 && self.ends[next - 1] == end && theirs % period == blocks % period {
                    track.extend(&self.ends[next..lane.cursor]);
                    known = lane;
                } else {
                    known = self.run_on(known, lane.limit.min(known.position + STRIDE), track);
                }
            }
        }
        known
    }

    /// Runs one lane alone, in the first lane's room.
    fn run_on(&mut self, mut lane: Lane, limit: u32, track: &mut Track) -> Lane {
        (lane.limit, lane.cursor) = (limit, 0);
        self.machine.run(self.padded, std::array::from_mut(&mut lane), &mut self.ends);
        track.extend(&self.ends[..lane.cursor]);
        lane
    }
}

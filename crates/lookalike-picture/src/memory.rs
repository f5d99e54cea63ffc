//! Memory that threads share.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::limits::DECODING_BYTES;
use crate::{Error, Result};

/// What running decoders use. Nobody who holds a share waits for another or enters `rayon`, whose
/// threads may all be waiting here. So every share comes back, and waiting cannot deadlock.
pub(crate) static DECODING: Budget = Budget::new(DECODING_BYTES);

/// Decoded pixels that are kept in case another view is asked for. Nobody waits for this one.
pub(crate) static KEPT: Budget = Budget::new(192 << 20);

/// A number of bytes, lent out first come, first served.
pub(crate) struct Budget {
    total: u64,
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    lent: u64,
    tickets: u64,
    served: u64,
}

/// Part of a budget, returned when dropped.
pub(crate) struct Share<'a> {
    budget: &'a Budget,
    bytes: u64,
}

impl Budget {
    const fn new(total: u64) -> Self {
        let state = Mutex::new(State { lent: 0, tickets: 0, served: 0 });
        Self { total, state, changed: Condvar::new() }
    }

    /// Waits for `bytes`, or for the whole budget if that is less.
    pub fn take(&self, bytes: u64) -> Share<'_> {
        let bytes = bytes.min(self.total);
        let mut state = self.lock();
        let ticket = state.tickets;
        state.tickets += 1;
        while state.served != ticket || state.lent + bytes > self.total {
            state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        state.served += 1;
        state.lent += bytes;
        self.wake(&state);
        Share { budget: self, bytes }
    }

    /// Takes `bytes` if they are free now.
    pub fn try_take(&self, bytes: u64) -> Option<Share<'_>> {
        let mut state = self.lock();
        (state.lent + bytes <= self.total).then(|| {
            state.lent += bytes;
            Share { budget: self, bytes }
        })
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waking is a system call, so it is spared while nobody waits.
    fn wake(&self, state: &State) {
        if state.served != state.tickets {
            self.changed.notify_all();
        }
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        let mut state = self.budget.lock();
        state.lent -= self.bytes;
        self.budget.wake(&state);
    }
}

/// A buffer whose size a file dictates: running out of memory is an error, not an abort.
pub(crate) fn zeroed(bytes: usize) -> Result<Vec<u8>> {
    bytemuck::try_zeroed_vec(bytes).map_err(|()| Error::OutOfMemory)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

    use rayon::prelude::*;

    use super::Budget;

    #[test]
    fn threads_never_hold_more_than_the_budget_and_all_finish() {
        let (budget, held) = (Budget::new(100), AtomicU64::new(0));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
        pool.install(|| {
            (0..200u64).into_par_iter().for_each(|job| {
                let share = budget.take(job * 37 % 130);
                assert!(held.fetch_add(share.bytes, SeqCst) + share.bytes <= 100);
                std::thread::yield_now();
                held.fetch_sub(share.bytes, SeqCst);
            });
        });
        let all = budget.try_take(100);
        assert!(all.is_some() && budget.try_take(1).is_none());
    }
}

//! The threads that jobs run on.
//!
//! No two long jobs share a pool: a thread that holds an index's lock could otherwise steal a job
//! that waits for that lock.

use std::sync::Mutex;

use lookalike::lock;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Locked only with the GIL held, so that no other thread holds it at a fork.
static POOLS: Mutex<Pools> =
    Mutex::new(Pools { most: 0, idle: Vec::new(), global: Global::Unbuilt });

struct Pools {
    /// The most threads that a job uses; 0 leaves it to rayon.
    most: usize,
    idle: Vec<Pool>,
    global: Global,
}

/// Rayon's global pool, which can be built only once.
#[derive(PartialEq)]
enum Global {
    Unbuilt,
    Capped(usize),
    Unusable,
}

pub struct Pool {
    pub threads: ThreadPool,
    most: usize,
}

impl Pool {
    pub fn take() -> PyResult<Self> {
        let Pools { most, ref mut idle, .. } = *lock(&POOLS);
        idle.retain(|pool| pool.most == most);
        if let Some(pool) = idle.pop() {
            return Ok(pool);
        }
        let threads = ThreadPoolBuilder::new().num_threads(most).build();
        let refused = |error| PyRuntimeError::new_err(format!("cannot start threads: {error}"));
        Ok(Self { threads: threads.map_err(refused)?, most })
    }

    pub fn put_back(self) {
        lock(&POOLS).idle.push(self);
    }
}

/// Whether a job may run on the calling thread, from which rayon turns to its global pool.
pub fn global_serves() -> bool {
    let Pools { most, ref mut global, .. } = *lock(&POOLS);
    if *global == Global::Unbuilt {
        let built = ThreadPoolBuilder::new().num_threads(most).build_global();
        *global = built.map_or(Global::Unusable, |()| Global::Capped(most));
    }
    *global == Global::Capped(most)
}

#[pyfunction]
pub fn set_threads(most: usize) {
    lock(&POOLS).most = most;
}

/// To be called in the child after `fork`, which copies no threads.
#[pyfunction]
pub fn forget_threads() {
    let mut pools = lock(&POOLS);
    // Dropping them would wake threads that are not here.
    std::mem::forget(std::mem::take(&mut pools.idle));
    if pools.global != Global::Unbuilt {
        pools.global = Global::Unusable;
    }
}

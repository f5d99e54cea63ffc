//! Runs the library's work without the GIL, while Ctrl-C and progress callbacks still work.
//!
//! Python handles signals only on its main thread, so the calling thread waits and polls while a
//! pool does the work. No two jobs share a pool: a thread that holds an index's lock could
//! otherwise steal a job that waits for that lock. A pool is used only in the process that made
//! it, since `fork` copies no threads.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use lookalike::{Error, Progress, Unit};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::convert::{raised, warn};

/// A function of the stage, the steps done and the total.
pub type Callback = Option<Py<PyAny>>;

const POLL: Duration = Duration::from_millis(50);

/// The most threads that a job uses; 0 leaves it to rayon.
static THREADS: AtomicUsize = AtomicUsize::new(0);
/// Locked only with the GIL held, so that no other thread holds it at a fork.
static IDLE: Mutex<Vec<Pool>> = Mutex::new(Vec::new());
/// The only process that uses rayon's global pool.
static FIRST_PROCESS: LazyLock<u32> = LazyLock::new(std::process::id);

#[pyfunction]
pub fn set_threads(most: usize) {
    THREADS.store(most, Relaxed);
}

/// Runs a job that may take long.
pub fn run<T: Send>(
    py: Python<'_>,
    callback: Callback,
    job: impl FnOnce(&Watch) -> lookalike::Result<T> + Send,
) -> PyResult<T> {
    let (pool, watch) = (Pool::take()?, Watch::default());
    let report = |py: Python<'_>| {
        if !watch.cancelled()
            && let Err(error) = watch.report(py, &callback)
        {
            watch.fail(error);
        }
    };
    let outcome = py.detach(|| {
        let (sender, receiver) = mpsc::channel();
        pool.threads.in_place_scope(|scope| {
            let watch = &watch;
            scope.spawn(move |_| drop(sender.send(job(watch))));
            loop {
                match receiver.recv_timeout(POLL) {
                    Err(mpsc::RecvTimeoutError::Timeout) => drop(Python::try_attach(report)),
                    // A job that panicked sends nothing, and the scope passes its panic on.
                    ended => return ended.unwrap_or(Err(Error::Cancelled)),
                }
            }
        })
    });
    locked(&IDLE).push(pool);
    report(py);
    let failure = locked(&watch.failure).take();
    failure.map_or_else(|| outcome.map_err(|error| raised(py, &error)), Err)
}

/// Runs a job of about a millisecond. Waking a pool would be a good part of that, so it runs on
/// the calling thread where rayon's global pool can serve it.
pub fn run_brief<T: Send>(
    py: Python<'_>,
    job: impl FnOnce(&dyn Progress) -> lookalike::Result<T> + Send,
) -> PyResult<T> {
    if THREADS.load(Relaxed) != 0 || *FIRST_PROCESS != std::process::id() {
        return run(py, None, |watch| job(watch));
    }
    let signals = Signals { caller: std::thread::current().id(), failure: Mutex::default() };
    let outcome = py.detach(|| job(&signals));
    let failure = locked(&signals.failure).take();
    failure.map_or_else(|| outcome.map_err(|error| raised(py, &error)), Err)
}

/// Lets Ctrl-C stop a brief job that turns out to wait, as for a download.
struct Signals {
    caller: std::thread::ThreadId,
    failure: Mutex<Option<PyErr>>,
}

impl Progress for Signals {
    fn cancelled(&self) -> bool {
        if std::thread::current().id() == self.caller
            && let Some(Err(error)) = Python::try_attach(|py| py.check_signals())
        {
            *locked(&self.failure) = Some(error);
        }
        locked(&self.failure).is_some()
    }
}

struct Pool {
    threads: ThreadPool,
    process: u32,
    most: usize,
}

impl Pool {
    fn take() -> PyResult<Self> {
        let (process, most) = (std::process::id(), THREADS.load(Relaxed));
        while let Some(pool) = locked(&IDLE).pop() {
            if pool.process != process {
                // Dropping it would wake threads that are not here.
                std::mem::forget(pool);
            } else if pool.most == most {
                return Ok(pool);
            }
        }
        let threads = ThreadPoolBuilder::new().num_threads(most).build();
        let refused = |error| PyRuntimeError::new_err(format!("cannot start threads: {error}"));
        Ok(Self { threads: threads.map_err(refused)?, process, most })
    }
}

/// What the working threads leave for the calling one.
#[derive(Default)]
pub struct Watch {
    /// The stages that the callback has not seen end, each with its steps done and its total.
    stages: Mutex<Vec<(String, u64, Option<u64>)>>,
    done: AtomicU64,
    notes: Mutex<Vec<String>>,
    failure: Mutex<Option<PyErr>>,
    cancelled: AtomicBool,
}

impl Watch {
    fn fail(&self, error: PyErr) {
        locked(&self.failure).get_or_insert(error);
        self.cancelled.store(true, Relaxed);
    }

    fn report(&self, py: Python<'_>, callback: &Callback) -> PyResult<()> {
        py.check_signals()?;
        let notes = std::mem::take(&mut *locked(&self.notes));
        notes.iter().try_for_each(|note| warn(py, note))?;
        let Some(callback) = callback else { return Ok(()) };
        let stages = {
            let mut stages = locked(&self.stages);
            let Some((name, _, total)) = stages.pop() else { return Ok(()) };
            let current = (name, self.done.load(Relaxed), total);
            [std::mem::replace(&mut *stages, vec![current.clone()]), vec![current]].concat()
        };
        stages.into_iter().try_for_each(|stage| callback.call1(py, stage).map(drop))
    }
}

impl Progress for Watch {
    fn start(&self, stage: &str, total: Option<u64>, _: Unit) {
        let mut stages = locked(&self.stages);
        let done = self.done.swap(0, Relaxed);
        stages.last_mut().into_iter().for_each(|ended| ended.1 = done);
        stages.push((stage.into(), 0, total));
    }

    fn advance(&self, steps: u64) {
        self.done.fetch_add(steps, Relaxed);
    }

    fn note(&self, message: &str) {
        locked(&self.notes).push(message.into());
    }

    fn cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

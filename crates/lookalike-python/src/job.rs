//! Runs the library's work without the GIL, while Ctrl-C and progress callbacks still work.
//!
//! Python handles signals only on its main thread, so the calling thread waits and polls while a
//! pool does the work.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use lookalike::{Error, Progress, Unit, lock};
use pyo3::prelude::*;

use crate::convert::{raised, warn};
use crate::pools::{Pool, global_serves};

/// A function of the stage, the steps done and the total.
pub type Callback = Option<Py<PyAny>>;

const POLL: Duration = Duration::from_millis(50);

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
    pool.put_back();
    report(py);
    let failure = lock(&watch.failure).take();
    failure.map_or_else(|| outcome.map_err(|error| raised(py, &error)), Err)
}

/// Runs a job of about a millisecond. Waking a pool would be a good part of that, so it runs on
/// the calling thread where rayon's global pool can serve it.
pub fn run_brief<T: Send>(
    py: Python<'_>,
    job: impl FnOnce(&dyn Progress) -> lookalike::Result<T> + Send,
) -> PyResult<T> {
    if !global_serves() {
        return run(py, None, |watch| job(watch));
    }
    let signals = Signals { caller: std::thread::current().id(), failure: Mutex::default() };
    let outcome = py.detach(|| job(&signals));
    let failure = lock(&signals.failure).take();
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
            *lock(&self.failure) = Some(error);
        }
        lock(&self.failure).is_some()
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
        lock(&self.failure).get_or_insert(error);
        self.cancelled.store(true, Relaxed);
    }

    fn report(&self, py: Python<'_>, callback: &Callback) -> PyResult<()> {
        py.check_signals()?;
        let notes = std::mem::take(&mut *lock(&self.notes));
        notes.iter().try_for_each(|note| warn(py, note))?;
        let Some(callback) = callback else { return Ok(()) };
        let stages = {
            let mut stages = lock(&self.stages);
            let Some((name, _, total)) = stages.pop() else { return Ok(()) };
            let current = (name, self.done.load(Relaxed), total);
            [std::mem::replace(&mut *stages, vec![current.clone()]), vec![current]].concat()
        };
        stages.into_iter().try_for_each(|stage| callback.call1(py, stage).map(drop))
    }
}

impl Progress for Watch {
    fn start(&self, stage: &str, total: Option<u64>, _: Unit) {
        let mut stages = lock(&self.stages);
        let done = self.done.swap(0, Relaxed);
        stages.last_mut().into_iter().for_each(|ended| ended.1 = done);
        stages.push((stage.into(), 0, total));
    }

    fn advance(&self, steps: u64) {
        self.done.fetch_add(steps, Relaxed);
    }

    fn note(&self, message: &str) {
        lock(&self.notes).push(message.into());
    }

    fn cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }
}

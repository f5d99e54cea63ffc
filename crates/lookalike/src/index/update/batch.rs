//! Works on all threads, and commits the results in batches.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use rusqlite::Connection;

use crate::index::Index;
use crate::index::catalogue::{Lent, State};
use crate::{Progress, Result, lock};

/// Commits start this close together, so that the first pictures can be searched at once...
const SHORTEST: Duration = Duration::from_millis(250);
/// ...and spread to this, which is the most work that a kill can cost.
const LONGEST: Duration = Duration::from_secs(2);

/// Runs `work` on each item, and `store` on each result inside a transaction. `queued` is told of a
/// result once its place in the order of storing is fixed.
///
/// Whichever thread finds a batch due commits it while the others work on. What was done before a
/// cancellation is committed too.
pub(super) fn in_batches<I: Sync, R: Send, S: FnMut(&Connection, &I, R) -> Result<()> + Send>(
    index: &Index,
    items: &[I],
    progress: &dyn Progress,
    work: impl Fn(&I) -> Result<R> + Sync,
    queued: impl Fn(&R) + Sync,
    store: S,
) -> Result<()> {
    let started = Instant::now();
    let pending = Mutex::new((Vec::new(), started + SHORTEST));
    let writer = Mutex::new((index.connect()?, store));
    let commit = |mut writer: MutexGuard<(Lent, S)>| -> Result<()> {
        let due = Instant::now() + (started.elapsed() / 4).clamp(SHORTEST, LONGEST);
        let (batch, _) = std::mem::replace(&mut *lock(&pending), (Vec::new(), due));
        if batch.is_empty() {
            return Ok(());
        }
        let (connection, store) = &mut *writer;
        let transaction = connection.transaction()?;
        batch.into_iter().try_for_each(|(item, result)| store(&transaction, item, result))?;
        State::advance(&transaction, false)?;
        Ok(transaction.commit()?)
    };
    // Items are taken in order, so that a disk reads on where it is.
    let next = AtomicUsize::new(0);
    let worker = || {
        while let Some(item) = items.get(next.fetch_add(1, Ordering::Relaxed)) {
            let result = work(item)?;
            let mut pending = lock(&pending);
            queued(&result);
            pending.0.push((item, result));
            let due = Instant::now() >= pending.1;
            drop(pending);
            if due && let Ok(writer) = writer.try_lock() {
                commit(writer)?;
            }
            progress.step(1)?;
            // Searches from other threads share this pool, and must not wait for the whole run.
            rayon::yield_now();
        }
        Ok(())
    };
    let stop_all = |_: &_| next.store(items.len(), Ordering::Relaxed);
    let worked: Result<()> =
        rayon::broadcast(|_| worker().inspect_err(stop_all)).into_iter().collect();
    if matches!(worked, Ok(()) | Err(crate::Error::Cancelled)) {
        commit(lock(&writer))?;
    }
    worked
}

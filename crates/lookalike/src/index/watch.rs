//! Keeps an index up to date while its folders change.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::catalogue::FILE_NAME;
use super::{Index, Report, Update};
use crate::folder::{self, DERIVED_FOLDER, platform};
use crate::{Error, Progress, Result};

const TICK: Duration = Duration::from_millis(100);
/// An update waits this long for changes to stop, so that a file being copied is read once.
const SETTLE: Duration = Duration::from_millis(400);
/// While changes go on, an update still comes this often.
const PATIENCE: Duration = Duration::from_secs(5);
/// A folder or drive that comes back sends no event, so the folders are looked for this often.
const ROLL_CALL: Duration = Duration::from_secs(1);
/// Network drives send no events either, so a rescan comes this often anyway.
const RESCAN: Duration = Duration::from_secs(60);

impl Index {
    /// Runs the update, and again whenever its folders change, until `progress` cancels it.
    /// `updated` gets the first report, and each later one in which something changed. It also
    /// gets each failure; unless it fails in turn, the update is tried again at the next change or
    /// rescan.
    pub fn watch(
        &self,
        update: &Update,
        progress: &dyn Progress,
        mut updated: impl FnMut(Result<&Report>) -> Result<()>,
    ) -> Result<()> {
        let named: Vec<PathBuf> =
            update.folders.iter().map(|path| folder::existing(path)).collect::<Result<_>>()?;
        let stirred = Arc::new(AtomicBool::new(false));
        let mut last: Option<Report> = None;
        let mut folders = named.clone();
        let mut round = || -> Result<()> {
            // If the catalogue cannot be read, the update says so.
            if named.is_empty()
                && let Ok(known) = self.folders()
            {
                folders = known;
            }
            // Watching starts before the scan and afresh each time: a folder may have come back.
            let present = places(&folders);
            let watcher = watcher(&folders, stirred.clone());
            if let (Err(error), None) = (&watcher, &last) {
                progress.note(&format!("changes are noticed only by rescanning: {error}"));
            }
            let started = Instant::now();
            let report = match last {
                None => self.update(update, progress),
                Some(_) => self.refresh(&named, progress),
            };
            match report {
                Ok(report) => {
                    if last.as_ref().is_none_or(|last| report.differs_from(last)) {
                        updated(Ok(&report))?;
                    }
                    last = Some(report);
                }
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => updated(Err(error))?,
            }
            progress.rest();
            let longest = RESCAN.max(10 * started.elapsed().min(RESCAN));
            wait(&stirred, || places(&folders) != present, longest, progress)
        };
        loop {
            match round() {
                Err(Error::Cancelled) => return Ok(()),
                other => other?,
            }
        }
    }
}

fn watcher(folders: &[PathBuf], stirred: Arc<AtomicBool>) -> notify::Result<RecommendedWatcher> {
    let is_ours = |path: &PathBuf| {
        path.iter().any(|name| {
            name == DERIVED_FOLDER || name.as_encoded_bytes().starts_with(FILE_NAME.as_bytes())
        })
    };
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        if !event.is_ok_and(|event| {
            !event.need_rescan() && (event.kind.is_access() || event.paths.iter().all(is_ours))
        }) {
            stirred.store(true, Ordering::Relaxed);
        }
    })?;
    for folder in folders.iter().filter(|folder| folder.exists()) {
        watcher.watch(folder, RecursiveMode::Recursive)?;
    }
    Ok(watcher)
}

/// The device and inode of each folder that is there.
fn places(folders: &[PathBuf]) -> Vec<Option<(u64, u64)>> {
    let place = |folder: &PathBuf| {
        let metadata = folder.metadata().ok()?;
        Some((platform::device(&metadata), platform::inode(&metadata, || folder.clone())))
    };
    folders.iter().map(place).collect()
}

/// Returns when changes have come and settled, when a folder has come or gone, or after `longest`.
fn wait(
    stirred: &AtomicBool,
    came_or_went: impl Fn() -> bool,
    longest: Duration,
    progress: &dyn Progress,
) -> Result<()> {
    let mut called = Instant::now();
    let mut due = Instant::now() + longest;
    let mut first_change = None;
    while Instant::now() < due {
        std::thread::sleep(TICK);
        progress.step(0)?;
        if stirred.swap(false, Ordering::Relaxed) {
            let now = Instant::now();
            due = (now + SETTLE).min(*first_change.get_or_insert(now) + PATIENCE);
        }
        if called.elapsed() >= ROLL_CALL {
            if came_or_went() {
                break;
            }
            called = Instant::now();
        }
    }
    Ok(())
}

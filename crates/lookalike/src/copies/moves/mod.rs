//! Moves spare copies into a holding folder, and back. Nothing is ever deleted.

mod check;
mod company;
mod journal;
mod plan;
mod transfer;
mod undo;

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use rayon::prelude::*;
use serde::Serialize;

use super::{Group, Member, Scope};
use crate::{Error, Index, Progress, Result, Unit, folder};
use check::Passed;
use journal::Journal;
use plan::Planner;
use transfer::transfer;
pub use undo::{Restored, undo};

/// The files that are checked, journalled and moved at a time.
const BATCH: usize = 64;

/// Where to move copies, and which.
#[derive(Clone, Debug, Default)]
pub struct MoveOptions {
    /// The holding folder. It is made if need be.
    pub to: PathBuf,
    /// Whether to make every check, and move nothing.
    pub dry_run: bool,
    /// Whether edited copies go too.
    pub edited: bool,
}

/// What a move did, or in a dry run would do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct MoveReport {
    /// Files moved.
    pub moved: u64,
    /// Their length in all.
    pub bytes: u64,
    /// Copies left alone as a precaution.
    pub stayed: u64,
    /// Copies that should have gone and could not.
    pub failed: u64,
}

/// Why a copy is left where it is.
struct Stay {
    reason: String,
    failed: bool,
}

impl Stay {
    fn precaution(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), failed: false }
    }

    fn failure(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), failed: true }
    }
}

impl MoveOptions {
    /// The holding folder where the user names none: `Lookalike duplicates` in their home folder.
    pub fn default_folder() -> Result<PathBuf> {
        Ok(folder::home()?.home_dir().join("Lookalike duplicates"))
    }

    /// Fails if no move could be made from this scope, as [`move_copies`] would.
    pub fn validate(&self, index: &Index, scope: &Scope) -> Result<()> {
        let (scope, to) = (scope.resolved()?, folder::resolved(&self.to)?);
        let refuse = |problem: String| {
            Err(Error::invalid(problem, "name a new folder to move the copies to"))
        };
        let is_around = |named: &PathBuf| named.starts_with(&to);
        if scope.folders.is_empty() {
            Err(Error::invalid(
                "a move takes files only from named folders",
                "name the folders to clear",
            ))
        } else if to.exists() && !to.is_dir() {
            refuse(format!("{} is not a folder", to.display()))
        } else if scope.folders.iter().chain(&scope.keep).any(is_around)
            || index.has_pictures_in(&to)?
        {
            // The index leaves out a holding folder, and its owner will empty it one day.
            refuse(format!("{} holds pictures that are indexed", to.display()))
        } else {
            Ok(())
        }
    }
}

/// Moves the spare copies of each group, and sets `moved_to` or `stays` for all but the first.
/// Afterwards the index no longer has the moved files.
pub fn move_copies(
    index: &Index,
    groups: &mut [Group],
    scope: &Scope,
    options: &MoveOptions,
    progress: &dyn Progress,
) -> Result<MoveReport> {
    options.validate(index, scope)?;
    let (scope, options) =
        (scope.resolved()?, MoveOptions { to: folder::resolved(&options.to)?, ..*options });
    let mut planner = Planner::new(&scope, &options, journal::entries(&options.to)?);
    let (mut jobs, mut report) = (Vec::new(), MoveReport::default());
    for (number, group) in groups.iter_mut().enumerate() {
        for place in 1..group.files.len() {
            match planner.keeper_for(group, place) {
                Ok(keeper) => jobs.push((number, keeper, place)),
                Err(stay) => report.add(&mut group.files[place], Err(stay)),
            }
        }
    }

    progress.start("checking and moving", Some(jobs.len() as u64), Unit::Items);
    let run =
        SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_micros() as u64);
    let mut journal = None;
    for batch in jobs.chunks(BATCH) {
        let members = |&(group, keeper, place): &(usize, usize, usize)| {
            [keeper, place].map(|at| &groups[group].files[at])
        };
        let pairs: Vec<[&Member; 2]> = batch.iter().map(members).collect();
        let checks: Vec<_> = pairs
            .par_iter()
            .map(|[keeper, file]| check::check(keeper, file, options.edited))
            .collect();
        let planned = checks
            .into_iter()
            .zip(&pairs)
            .map(|(check, [_, file])| Ok((check?, planner.entry(run, &file.path))));
        let planned: Vec<std::result::Result<_, Stay>> = planned.collect();
        if !options.dry_run && planned.iter().any(|plan| plan.is_ok()) {
            if journal.is_none() {
                journal = Some(Journal::open(&options.to)?);
                index.add_holding_folder(&options.to)?;
            }
            journal.iter_mut().try_for_each(|journal| {
                journal.record(planned.iter().flatten().map(|plan| &plan.1), false)
            })?;
        }
        for (plan, &(group, keeper, place)) in planned.into_iter().zip(batch) {
            let files = &mut groups[group].files;
            let outcome = plan.and_then(|(passed, entry)| {
                let to = options.to.join(entry.to);
                if options.dry_run {
                    Ok(to)
                } else {
                    carry_out(&passed, &files[keeper].path, &entry.from, to)
                }
            });
            report.add(&mut files[place], outcome);
        }
        progress.step(batch.len() as u64)?;
    }
    if journal.is_some() {
        let folders = scope
            .folders
            .iter()
            .map(|named| if named.is_dir() { named.clone() } else { named.with_file_name("") });
        index.notice_moves(folders.collect(), progress)?;
    }
    Ok(report)
}

fn carry_out(
    passed: &Passed,
    keeper: &Path,
    from: &Path,
    to: PathBuf,
) -> std::result::Result<PathBuf, Stay> {
    if !passed.still_holds(keeper, from) {
        return Err(Stay::failure("it or its keeper changed during the move"));
    }
    move_unless_keeper_goes(keeper, from, &to).map(|()| to)
}

/// One share that is mounted twice shows one file under two names, and nothing tells but this.
fn move_unless_keeper_goes(keeper: &Path, from: &Path, to: &Path) -> std::result::Result<(), Stay> {
    transfer(from, to).map_err(|error| Stay::failure(format!("it could not be moved: {error}")))?;
    // Opening asks the server, where a listing might come from a cache.
    if std::fs::File::open(keeper).is_ok() {
        return Ok(());
    }
    Err(Stay::failure(match transfer(to, from) {
        Ok(()) => "its keeper went with it, so it was put back".into(),
        Err(error) => {
            format!("its keeper went with it, and it is now at {}: {error}", to.display())
        }
    }))
}

impl MoveReport {
    fn add(&mut self, file: &mut Member, outcome: std::result::Result<PathBuf, Stay>) {
        match outcome {
            Ok(to) => {
                (file.moved_to, file.stays, file.failed) = (Some(to), None, false);
                self.moved += 1;
                self.bytes += file.bytes;
            }
            Err(Stay { reason, failed }) => {
                (file.moved_to, file.stays, file.failed) = (None, Some(reason), failed);
                *if failed { &mut self.failed } else { &mut self.stayed } += 1;
            }
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_move_that_takes_the_keeper_along_is_rolled_back() {
        let folder = tempfile::tempdir().unwrap();
        let [share, twin, held] = ["share", "twin", "held"].map(|name| folder.path().join(name));
        std::fs::create_dir(&share).unwrap();
        std::os::unix::fs::symlink(&share, &twin).unwrap();
        std::fs::write(share.join("a.jpg"), "picture").unwrap();

        let stay =
            move_unless_keeper_goes(&twin.join("a.jpg"), &share.join("a.jpg"), &held.join("a.jpg"));
        assert!(stay.is_err_and(|stay| stay.failed && stay.reason.contains("put back")));
        assert_eq!(std::fs::read(twin.join("a.jpg")).unwrap(), b"picture");
        assert!(!held.join("a.jpg").exists());
    }
}

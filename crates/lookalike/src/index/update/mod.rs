//! Brings an index up to date with its folders.
//!
//! An update scans (`scan`), reads what is new or changed (`read`), drops what is gone (`sweep`),
//! and fills in what any content lacks (`fill`). Each commit leaves a sound index, and nothing is
//! dropped until every move has been seen, so a run may be killed anywhere.

mod analysis;
mod batch;
mod fill;
mod read;
mod register;
mod scan;
mod sweep;

use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::Serialize;

pub(crate) use sweep::sweep;

use super::lock::Lock;
use super::status::{count_images, count_offline};
use super::{Index, Troubles};
use crate::{Model, Progress, Result, Spec, folder};

/// What to add to an index. With no folder or file, all that it knows is brought up to date.
#[derive(Clone, Debug, Default)]
pub struct Update {
    /// Folders to follow from now on, or single files. Each must exist.
    pub folders: Vec<PathBuf>,
    /// As `folders`, from a list: one that does not exist is reported as skipped.
    pub listed: Option<Vec<PathBuf>>,
    /// A method to add. A new index without one holds `look`.
    pub method: Option<Spec>,
    /// Codebooks for the method, in place of ones fitted on the index's pictures.
    pub model: Option<Model>,
    /// Patterns to leave out below the folders from now on.
    pub exclude: Vec<String>,
    /// Whether to drop the folders' earlier patterns.
    pub reset_exclusions: bool,
}

impl Update {
    /// Adds or updates one folder.
    pub fn folder(folder: impl Into<PathBuf>) -> Self {
        Self { folders: vec![folder.into()], ..Self::default() }
    }
}

/// What an update did. Links to one file count once.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    /// Pictures in the whole index afterwards.
    pub images: u64,
    /// Pictures that are new.
    pub added: u64,
    /// Pictures whose bytes changed.
    pub changed: u64,
    /// Pictures that were moved or renamed.
    pub moved: u64,
    /// Pictures that are gone.
    pub removed: u64,
    /// Pictures that are as they were.
    pub unchanged: u64,
    /// Pictures in folders that are offline.
    pub offline: u64,
    /// Distinct pictures for which vectors were made.
    pub described: u64,
    /// How long it took.
    pub seconds: f64,
    /// What it could not take, in the folders that it looked at.
    #[serde(flatten)]
    pub troubles: Troubles,
}

impl Report {
    /// Whether this update, which came after `earlier`, found anything new to tell.
    pub(super) fn differs_from(&self, earlier: &Self) -> bool {
        self.added + self.changed + self.moved + self.removed > 0
            || self.offline != earlier.offline
            || self.troubles.skipped != earlier.troubles.skipped
    }
}

impl Index {
    /// Adds folders or a method, and brings the index up to date. It reads only what changed, and
    /// waits for any other writer.
    pub fn update(&self, update: &Update, progress: &dyn Progress) -> Result<Report> {
        let started = Instant::now();
        let scope = scan::Scope::of(update)?;
        let _lock = Lock::writer(&self.derived(), progress)?;
        register::register(self, update, &scope, progress)?;
        self.bring_up_to_date(scope, started, progress)
    }

    /// Updates paths that are known already, and so may be offline; with none, all.
    pub(super) fn refresh(&self, paths: &[PathBuf], progress: &dyn Progress) -> Result<Report> {
        let _lock = Lock::writer(&self.derived(), progress)?;
        self.bring_up_to_date(scan::Scope::known(paths), Instant::now(), progress)
    }

    fn bring_up_to_date(
        &self,
        mut scope: scan::Scope,
        started: Instant,
        progress: &dyn Progress,
    ) -> Result<Report> {
        let mut connection = self.connect()?;
        let before = count_images(&connection, None)?;
        let mut plan = scan::scan(&mut connection, &mut scope, progress)?;
        let mut described = Vec::new();
        let mut report = read::read(self, &mut plan, &mut described, progress)?;
        let altered = sweep::finish(&mut connection, &plan)?;
        let filled = fill::fill(self, &mut described, progress)?;
        report.described = count_distinct(described);
        self.derive(progress)?;
        self.drop_stale_thumbnails()?;

        report.images =
            if altered || filled.refused > 0 { count_images(&connection, None)? } else { before };
        report.added = report.added.saturating_sub(filled.refused);
        report.removed = (before + report.added).saturating_sub(report.images);
        report.offline = count_offline(&connection)?;
        report.troubles = Troubles::within(&connection, |path: &Path| scope.covers(path))?;
        let skipped: &mut Vec<folder::Skipped> = &mut report.troubles.skipped;
        skipped.extend(scope.missing.into_iter().chain(plan.skipped).chain(filled.skipped));
        skipped.sort();
        skipped.dedup_by(|a, b| a.path == b.path);
        report.seconds = started.elapsed().as_secs_f64();
        Ok(report)
    }
}

fn count_distinct<T: Ord>(mut items: Vec<T>) -> u64 {
    items.sort_unstable();
    items.dedup();
    items.len() as u64
}

//! Compares the folders with the catalogue, reading no file.

mod directories;
mod plan;
mod scope;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;
use std::path::Path;

use rusqlite::Connection;

use directories::Directories;
pub(super) use plan::{Plan, Task};
pub(super) use scope::Scope;

use crate::folder::{Listing, Rules, Skipped, Volumes, walk};
use crate::index::folders::rules;
use crate::{Progress, Result, Unit};

/// Finds what must be read and what is gone. It records directories, and the moves that a file's
/// stamp alone proves.
pub(super) fn scan(
    connection: &mut Connection,
    scope: &mut Scope,
    progress: &dyn Progress,
) -> Result<Plan> {
    progress.start("scanning", None, Unit::Items);
    scope.complete(connection)?;
    connection.execute_batch("BEGIN")?;
    let (rules, volumes) = (rules(connection)?, Volumes::default());
    let directories = Directories::load(connection)?;
    let mut scanner = Scanner {
        on: connection,
        scope,
        rules: &rules,
        volumes: &volumes,
        directories,
        plan: Plan::default(),
    };
    scanner.run(progress)?;
    let Scanner { directories, mut plan, .. } = scanner;
    connection.execute_batch("COMMIT")?;

    let transaction = connection.transaction()?;
    directories.store(&transaction)?;
    plan.store_without_reading(&transaction)?;
    transaction.commit()?;
    Ok(plan)
}

struct Scanner<'a> {
    on: &'a Connection,
    scope: &'a Scope,
    rules: &'a Rules,
    volumes: &'a Volumes,
    directories: Directories,
    plan: Plan,
}

impl Scanner<'_> {
    fn run(&mut self, progress: &dyn Progress) -> Result<()> {
        for start in &self.scope.folders {
            if !self.directories.is_done(start) {
                walk(start, self.rules, self.volumes, progress, |path, listing| {
                    self.visit(path, listing, true)
                })?;
            }
        }
        for (folder, names) in &self.scope.files {
            if !self.directories.is_done(folder) {
                let names: Vec<OsString> = names.iter().cloned().collect();
                progress.step(names.len() as u64)?;
                match Listing::of_names(folder, &names, self.volumes) {
                    Ok(mut listing) => self.visit(folder, Ok(&mut listing), false)?,
                    Err(error) => self.visit(folder, Err(error), false)?,
                };
            }
        }
        let gone: BTreeSet<i64> =
            self.scope.folders.iter().flat_map(|start| self.directories.gone(start)).collect();
        gone.into_iter().try_for_each(|directory| self.plan.lose_directory(self.on, directory))
    }

    /// `whole` says whether the listing is of the whole folder, not only of its named files.
    fn visit(
        &mut self,
        path: &Path,
        listing: io::Result<&mut Listing>,
        whole: bool,
    ) -> Result<bool> {
        let listing = match listing {
            Ok(listing) => listing,
            Err(error) => {
                if error.kind() != io::ErrorKind::NotFound {
                    let reason = format!("the folder cannot be listed: {error}");
                    self.plan.skipped.push(Skipped { path: path.into(), reason });
                }
                self.directories.fail(path, &error);
                return Ok(false);
            }
        };
        let named = !whole || self.rules.roots.contains(path) || self.scope.names(path);
        let Some(id) = self.directories.arrive(self.on, path, listing, named)? else {
            return Ok(false);
        };
        let listed = self.scope.files.get(path);
        if let (Some(names), true) = (listed, whole) {
            let left_out = names.iter().filter(|name| self.rules.leaves_out_file(path, name));
            let left_out: Vec<OsString> = left_out.cloned().collect();
            match Listing::of_names(path, &left_out, self.volumes) {
                Ok(extra) => listing.files.extend(extra.files),
                Err(error) => listing
                    .troubles
                    .extend(left_out.into_iter().map(|name| (name, error.to_string()))),
            }
        }
        for (name, reason) in &listing.troubles {
            if self.directories.is_known(&path.join(name)) {
                self.directories.go_offline(&path.join(name), reason);
            }
        }
        for skipped in listing.reportable(path) {
            if !self.directories.is_known(&skipped.path) {
                self.plan.unusable.push((id, !whole, skipped.clone()));
            }
            self.plan.skipped.push(skipped);
        }
        self.plan.compare(self.on, (id, path), listing, listed, whole)?;
        Ok(true)
    }
}

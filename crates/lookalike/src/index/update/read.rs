//! Reads the new and changed files, and describes those whose bytes are not known.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use lookalike_picture::Source;
use rusqlite::{Connection, params};

use super::analysis::{Analysis, is_passing, ready};
use super::batch::in_batches;
use super::fill::is_due_for_fitting;
use super::scan::{Plan, Task};
use super::{Report, count_distinct};
use crate::folder::{Found, Stamp, read_picture};
use crate::index::Index;
use crate::index::catalogue::{content_of, count, run};
use crate::index::files::File;
use crate::{ContentHash, Error, Progress, Result, Unit, lock};

enum Outcome {
    /// A picture, with its analysis unless its bytes are known already.
    Picture(ContentHash, Option<Box<Analysis>>),
    /// Not a picture, and not named like one.
    Other,
    Failed(Box<Error>),
}

/// Carries out the plan's tasks, and counts what came of them.
pub(super) fn read(
    index: &Index,
    plan: &mut Plan,
    described: &mut Vec<ContentHash>,
    progress: &dyn Progress,
) -> Result<Report> {
    let tasks = std::mem::take(&mut plan.tasks);
    let mut recorder = Recorder {
        lost: HashMap::new(),
        changed: HashSet::new(),
        report: Report { moved: plan.moved, ..Report::default() },
        unchanged: &mut plan.unchanged,
        described,
    };
    for content in plan.lost.iter().filter_map(|file| file.content) {
        *recorder.lost.entry(content).or_default() += 1;
    }
    if !tasks.is_empty() {
        let connection = index.connect()?;
        let contents = count(&connection, "SELECT count(*) FROM content", [])?;
        let held = index.held(&connection)?;
        let lasting =
            held.iter().filter(|held| !is_due_for_fitting(held, contents + tasks.len() as u64));
        // Filling in comes next, and says what is left out.
        let descriptors = ready(lasting, progress, |_| ())?;
        let (connection, queued) = (Mutex::new(connection), Mutex::new(HashSet::new()));
        let is_known = |hash: ContentHash| -> Result<bool> {
            Ok(lock(&queued).contains(&hash)
                || contents > 0 && content_of(&lock(&connection), hash)?.is_some())
        };
        let work = |task: &Task| -> Result<(Outcome, bool)> {
            let fresh = task.file.stamp.is_fresh();
            let outcome = match read_picture(&task.path(), task.file.stamp.size as u64) {
                Ok(Some(bytes)) => {
                    let hash = ContentHash::of(&bytes);
                    let offer = |source: &Source| index.offer_thumbnail(hash, source);
                    let describe = || Analysis::of(&bytes, &descriptors, offer).map(Box::new);
                    let analysis = (!is_known(hash)?).then(describe);
                    analysis.transpose().map(|analysis| Outcome::Picture(hash, analysis))
                }
                other => other.map(|_| Outcome::Other),
            };
            Ok((outcome.unwrap_or_else(|error| Outcome::Failed(error.into())), fresh))
        };
        let remember = |(outcome, _): &(Outcome, bool)| {
            if let Outcome::Picture(hash, Some(_)) = outcome {
                lock(&queued).insert(*hash);
            }
        };
        progress.start("indexing", Some(tasks.len() as u64), Unit::Items);
        in_batches(index, &tasks, progress, work, remember, |on, task, (outcome, fresh)| {
            recorder.record(on, task, outcome, fresh)
        })?;
    }
    let Recorder { report, unchanged, .. } = recorder;
    Ok(Report { unchanged: count_distinct(std::mem::take(unchanged)), ..report })
}

struct Recorder<'a> {
    /// For each content, how many of its files are lost and not yet found elsewhere.
    lost: HashMap<u32, u32>,
    /// The volume and inode of each changed picture, which may have several links.
    changed: HashSet<(i64, i64)>,
    unchanged: &'a mut Vec<(u32, i64, i64)>,
    described: &'a mut Vec<ContentHash>,
    report: Report,
}

impl Recorder<'_> {
    /// `fresh` says that the file may have been written again without its stamp showing it.
    fn record(
        &mut self,
        on: &Connection,
        task: &Task,
        outcome: Outcome,
        fresh: bool,
    ) -> Result<()> {
        let (mut retry, mut reason, mut kind) = (fresh, None, None);
        let content = match outcome {
            Outcome::Picture(hash, analysis) => {
                Some(self.record_picture(on, task, hash, analysis)?)
            }
            Outcome::Other => None,
            Outcome::Failed(error) => {
                if let Error::Picture {
                    source: lookalike_picture::Error::Unsupported(name), ..
                } = *error
                {
                    kind = Some(name);
                }
                reason = Some(error.reason());
                retry |= is_passing(&error);
                // A failed read is no deletion.
                task.earlier_content.filter(|_| is_passing(&error))
            }
        };
        let Found { name, stamp, link } = &task.file;
        let sql = "INSERT INTO file VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)
                   ON CONFLICT (directory, name) DO UPDATE
                   SET (size, modified, changed, volume, inode, link, listed, retry, content, reason, kind)
                     = (?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)";
        let Stamp { size, modified, changed, volume, inode } = stamp;
        let name = name.as_encoded_bytes();
        let values = params![
            task.directory,
            name,
            size,
            modified,
            changed,
            volume,
            inode,
            link,
            task.listed,
            retry,
            content,
            reason,
            kind
        ];
        run(on, sql, values).map(drop)
    }

    fn record_picture(
        &mut self,
        on: &Connection,
        task: &Task,
        hash: ContentHash,
        analysis: Option<Box<Analysis>>,
    ) -> Result<u32> {
        let stamp = task.file.stamp;
        let (content, is_link) = match (content_of(on, hash)?, analysis) {
            (Some(content), _) => {
                let sql = "SELECT 1 FROM file WHERE content = ? AND volume = ? AND inode = ?";
                (
                    content,
                    on.prepare_cached(sql)?.exists(params![content, stamp.volume, stamp.inode])?,
                )
            }
            (None, Some(analysis)) => {
                let Analysis { info, metadata, .. } = &*analysis;
                let sql = "INSERT INTO content VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL)";
                run(
                    on,
                    sql,
                    params![hash.0, stamp.size, info.format, info.width, info.height, metadata],
                )?;
                let content = on.last_insert_rowid() as u32;
                analysis.store(on, content)?;
                self.described.extend(analysis.has_vectors().then_some(hash));
                (content, false)
            }
            (None, None) => return Err(Error::DamagedIndex("a picture vanished from it".into())),
        };
        match (task.earlier_content, self.lost.get_mut(&content).filter(|lost| **lost > 0)) {
            (Some(earlier), _) if earlier == content => {
                self.unchanged.push((content, stamp.volume, stamp.inode))
            }
            (_, Some(lost)) => {
                *lost -= 1;
                self.report.moved += 1;
            }
            (Some(_), None) => {
                self.report.changed += u64::from(self.changed.insert((stamp.volume, stamp.inode)));
            }
            (None, None) if is_link => self.report.moved += drop_old_name(on, content, stamp)?,
            (None, None) => self.report.added += 1,
        }
        Ok(content)
    }
}

/// Drops a file's first name if that is gone, and gives the number dropped. The file has then been
/// moved from a folder that this update does not look at, or that seems offline.
fn drop_old_name(on: &Connection, content: u32, stamp: Stamp) -> Result<u64> {
    let same_file = "content = ? AND file.volume = ? AND inode = ? LIMIT 1";
    match File::matching(on, same_file, params![content, stamp.volume, stamp.inode])?.pop() {
        Some(old) if old.path.try_exists().is_ok_and(|exists| !exists) => {
            Ok(run(on, "DELETE FROM file WHERE id = ?", [old.id])? as u64)
        }
        _ => Ok(0),
    }
}

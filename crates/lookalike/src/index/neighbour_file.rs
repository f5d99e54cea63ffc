//! The inverted files of a large index, which are derived from its vector files.
//!
//! `of-N.neighbours` lists the vectors of descriptor `N`, and `of-N-M.neighbours` those of two.
//! A file is never changed. It names the state that it was made from, and serves every later one:
//! rows that have gone are filtered out, and new ones are scanned, until they are many.

use std::fs::{self, File};
use std::hash::Hasher;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use bytemuck::{Pod, Zeroable};
use rusqlite::Connection;
use twox_hash::XxHash3_64;

use super::Index;
use super::catalogue::State;
use super::snapshot::Snapshot;
use super::vector_file::map;
use crate::neighbours::{ALIGNMENT, Draft, InvertedFile};
use crate::{Error, Progress, Result, Spec};

/// The format and its version. A file with another is made afresh.
const MAGIC: [u8; 8] = *b"LKNEAR01";
const EXTENSION: &str = "neighbours";
const HUGE_PAGE: usize = 2 << 20;
/// Fewer pictures are scanned in well under a millisecond.
const FEWEST_ROWS: usize = 50_000;
/// A file is made afresh once one row is new for this many in it, or one in that many has gone.
const ROWS_A_NEW_ONE: usize = 16;
const ROWS_A_DEAD_ONE: usize = 4;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    state: State,
    /// The time that the file was given, in seconds. While it has it, nothing has written to it.
    sealed: u64,
    /// Of all that follows.
    checksum: u64,
}

/// A mapped inverted file.
#[derive(Clone)]
pub(super) struct NeighbourFile {
    header: Header,
    lists: Arc<InvertedFile>,
}

impl Index {
    /// Lets a snapshot's searches use its method's inverted file, if there is a sound one.
    pub(super) fn approximate(&self, snapshot: &mut Snapshot) -> Result<()> {
        if let Some(file) = self.neighbour_file(&snapshot.connection, &snapshot.descriptors)? {
            snapshot.space.approximate(file.lists, !snapshot.descriptors.is_sorted());
        }
        Ok(())
    }

    /// Makes the inverted files that are due, and removes all others. The caller is the writer.
    pub(super) fn list_neighbours(&self, progress: &dyn Progress) -> Result<()> {
        let mut kept = Vec::new();
        for spec in self.listed_methods()? {
            let Snapshot { connection, descriptors, space, .. } = self.snapshot(Some(&spec))?;
            let (live, path) = (&space.table.live, self.neighbour_path(&descriptors));
            if live.count() < FEWEST_ROWS || !space.can_rerank() {
                continue;
            }
            let serves = |file: NeighbourFile| {
                let listed = file.lists.listed();
                live.difference(listed).count() * ROWS_A_NEW_ONE <= listed.count()
                    && listed.difference(live).count() * ROWS_A_DEAD_ONE <= listed.count()
            };
            if !self.neighbour_file(&connection, &descriptors)?.is_some_and(serves) {
                let draft = InvertedFile::draft(&space.table, progress)?;
                write(&path, State::latest(&connection)?, &draft)
                    .map_err(Error::io("write", &path))?;
            }
            kept.push(path);
        }
        self.cache().neighbours.retain(|path, _| kept.contains(path));
        for path in self.neighbour_paths().filter(|path| !kept.contains(path)) {
            // Windows refuses while another process has it mapped; it goes next time.
            let _ = fs::remove_file(path);
        }
        Ok(())
    }

    /// Reads every inverted file, and says which are damaged.
    pub(super) fn inspect_neighbours(&self) -> impl Iterator<Item = String> {
        let finished = self.neighbour_paths().filter(|path| !path.ends_with(draft_name()));
        finished
            .filter(|path| !NeighbourFile::open(path).is_some_and(|file| file.is_intact()))
            .map(|path| format!("the neighbour file {} is damaged", path.display()))
    }

    /// Each of `look` and `subject` that the index holds, and both together.
    fn listed_methods(&self) -> Result<Vec<Spec>> {
        let mut held = self.held(&*self.connect()?)?;
        held.retain(|held| held.is_current());
        held.retain(|held| ["look", "subject"].contains(&held.descriptor.entry().name));
        held.sort_by_key(|held| held.id);
        let mut specs: Vec<String> = held.iter().map(|held| held.descriptor.id().into()).collect();
        if specs.len() == 2 {
            specs.push(specs.join("+"));
        }
        specs.iter().map(|spec| spec.parse()).collect()
    }

    /// The sound file of these descriptors whose rows are numbered as the connection's are.
    fn neighbour_file(
        &self,
        on: &Connection,
        descriptors: &[i64],
    ) -> Result<Option<NeighbourFile>> {
        let path = self.neighbour_path(descriptors);
        let cached = self.cache().neighbours.remove(&path);
        let file = cached.filter(|file| file.is_sealed(&path)).or_else(|| {
            let file = NeighbourFile::open(&path)?;
            if !file.is_sealed(&path) {
                // A copied index has other times. If it cannot be sealed, it is read again later.
                file.is_intact().then_some(())?;
                let _ = File::options().write(true).open(&path).and_then(|f| file.header.seal(&f));
            }
            Some(file)
        });
        let Some(file) = file else { return Ok(None) };
        self.cache().neighbours.insert(path, file.clone());
        Ok(file.header.state.is_in_history(on)?.then_some(file))
    }

    fn neighbour_path(&self, descriptors: &[i64]) -> PathBuf {
        let mut ids = descriptors.to_vec();
        ids.sort_unstable();
        let ids: Vec<String> = ids.iter().map(i64::to_string).collect();
        self.derived().join(format!("of-{}.{EXTENSION}", ids.join("-")))
    }

    fn neighbour_paths(&self) -> impl Iterator<Item = PathBuf> {
        let paths = self.derived().read_dir().into_iter().flatten().flatten().map(|e| e.path());
        paths.filter(|path| path.extension().is_some_and(|extension| extension == EXTENSION))
    }
}

impl NeighbourFile {
    fn open(path: &Path) -> Option<Self> {
        let map = map(path).ok()?;
        let header: Header = bytemuck::pod_read_unaligned(map.get(..size_of::<Header>())?);
        let lists = (header.magic == MAGIC).then(|| InvertedFile::new(map, ALIGNMENT))??;
        Some(Self { header, lists: Arc::new(lists) })
    }

    fn is_sealed(&self, path: &Path) -> bool {
        let modified = path.metadata().and_then(|metadata| metadata.modified());
        modified.ok() == Some(self.header.time())
    }

    fn is_intact(&self) -> bool {
        XxHash3_64::oneshot(&self.lists.bytes()[ALIGNMENT..]) == self.header.checksum
    }
}

impl Header {
    fn time(&self) -> SystemTime {
        UNIX_EPOCH + Duration::from_secs((self.sealed as u32).into())
    }

    fn seal(&self, file: &File) -> io::Result<()> {
        file.set_modified(self.time())
    }
}

fn draft_name() -> String {
    format!("new.{EXTENSION}")
}

fn write(path: &Path, state: State, draft: &Draft) -> io::Result<()> {
    let temporary = tempfile::TempPath::try_from_path(path.with_file_name(draft_name()))?;
    let (file, page) = (File::create(&temporary)?, vec![0; ALIGNMENT]);
    let mut body = Body { file, page, hasher: XxHash3_64::new() };
    draft.write(&mut body)?;
    body.flush()?;
    let (mut file, checksum) = (body.file, body.hasher.finish());
    // A time long past, which no write can give it, another file is unlikely to have, and FAT can
    // keep: an even second between 1987 and 2004.
    let sealed = (1 << 29) + ((checksum ^ state.token.cast_unsigned()) >> 36) * 2;
    let header = Header { magic: MAGIC, state, sealed, checksum };
    file.rewind()?;
    file.write_all(bytemuck::bytes_of(&header))?;
    file.sync_data()?;
    header.seal(&file)?;
    drop(file);
    Ok(temporary.persist(path)?)
}

/// Hashes what follows the header, and writes it a huge page at a time. Linux can then cache and map
/// the file in such pages, which spares a search most of its page faults.
struct Body {
    file: File,
    page: Vec<u8>,
    hasher: XxHash3_64,
}

impl Write for Body {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.page.len() == HUGE_PAGE {
            self.flush()?;
        }
        let taken = &bytes[..bytes.len().min(HUGE_PAGE - self.page.len())];
        self.hasher.write(taken);
        self.page.write(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.write_all(&self.page)?;
        self.page.clear();
        Ok(())
    }
}

#[cfg(test)]
mod tests;

//! One descriptor's vectors, laid out to be memory-mapped. All of it is derived from the catalogue.
//!
//! `N.manifest` says which state it was made from and which rows are live. It names a generation
//! of two files, `N-G.words` and `N-G.slots`, in which a row is written once, before the manifest
//! that makes it live. So a reader's rows never change under it.
#![allow(unsafe_code)]

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use memmap2::Mmap;
use rusqlite::Connection;

use super::catalogue::{State, all, count};
use crate::folder::Stamp;
use crate::vector::{Layout, RowSet, Rows, Slot};
use crate::{ContentHash, Error, Result};

/// The format and its version. Files with another are made afresh.
const MAGIC: [u8; 8] = *b"LKROWS01";
const PARTS: [&str; 2] = ["words", "slots"];

/// One descriptor's vectors as of one state.
#[derive(Clone)]
pub(crate) struct Column {
    pub state: State,
    pub rows: Arc<Rows>,
    pub live: Arc<RowSet>,
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    state: State,
    generation: i64,
    last_vector: i64,
    /// Each file's length and time. If anything else wrote to it, they differ.
    stamps: [[i64; 2]; 2],
}

/// The files of one descriptor. Whoever uses them holds [`Lock::files`](super::lock::Lock::files).
pub(super) struct VectorFile<'a> {
    pub folder: &'a Path,
    pub descriptor: i64,
    pub layout: &'a Layout,
}

impl Column {
    /// The same rows as [`VectorFile::open`] gives, read into memory.
    pub fn load(connection: &Connection, descriptor: i64, layout: &Layout) -> Result<Self> {
        let sql = "SELECT content, hash, bytes FROM vector JOIN content ON content.id = content
                   WHERE descriptor = ?";
        let mut stored: HashMap<u32, (u64, Vec<u8>)> = all(connection, sql, [descriptor], |row| {
            Ok((row.get(0)?, (ContentHash(row.get(1)?).key(), row.get(2)?)))
        })?;
        stored.retain(|_, (_, bytes)| fits(layout, bytes));
        let live = Arc::new(stored.keys().copied().collect());
        let end = stored.keys().max().map_or(0, |last| last + 1);
        let rows = (0..end).map(|row| match stored.remove(&row) {
            Some((key, bytes)) => (key, bytemuck::pod_collect_to_vec(&bytes)),
            None => (0, vec![0u32; layout.stride().unwrap_or(0)]),
        });
        let rows = Arc::new(Rows::new(layout.clone(), rows));
        Ok(Self { state: State::latest(connection)?, rows, live })
    }
}

/// Whether a stored vector has a length that the layout allows. `check` reports the others.
fn fits(layout: &Layout, bytes: &[u8]) -> bool {
    layout.stride().map_or(bytes.len().is_multiple_of(4), |words| 4 * words == bytes.len())
}

impl VectorFile<'_> {
    /// Brings the files up to the connection's state, and maps them.
    pub fn open(&self, connection: &Connection) -> Result<Column> {
        let state = State::latest(connection)?;
        let (mut header, mut live) = self.intact(connection)?.unwrap_or_default();
        if header.state != state {
            if header.magic != MAGIC {
                remove_files(self.folder, |descriptor| descriptor == self.descriptor);
                header = Header { magic: MAGIC, generation: state.token, ..header };
            }
            self.catch_up(connection, &mut header, &mut live)?;
            header.state = state;
            header.stamps = self.stamps(&header).map_err(Error::io("write", self.folder))?;
            let mut bytes =
                [bytemuck::bytes_of(&header), bytemuck::cast_slice(live.words())].concat();
            bytes.extend(ContentHash::of(&bytes).0);
            // Not written in one step: a torn manifest fails its hash, and all is made afresh.
            fs::write(self.manifest(), bytes).map_err(Error::io("write", &self.manifest()))?;
        }
        let [words, slots] =
            self.paths(&header).map(|path| map(&path).map_err(Error::io("map", &path)));
        let rows = Rows::mapped(self.layout.clone(), words?, slots?);
        Ok(Column { state, rows: Arc::new(rows), live: Arc::new(live) })
    }

    /// Whether there are files that cannot be trusted, as opposed to none or ones that are behind.
    pub fn is_damaged(&self) -> bool {
        self.manifest().exists() && self.read_manifest().is_none()
    }

    fn intact(&self, connection: &Connection) -> Result<Option<(Header, RowSet)>> {
        let Some((header, live)) = self.read_manifest() else { return Ok(None) };
        Ok(header.state.is_in_history(connection)?.then_some((header, live)))
    }

    fn read_manifest(&self) -> Option<(Header, RowSet)> {
        let bytes = fs::read(self.manifest()).ok()?;
        let (body, hash) = bytes.split_last_chunk()?;
        let (header, live) = body.split_at_checked(size_of::<Header>())?;
        let header: Header = bytemuck::pod_read_unaligned(header);
        let sound = header.magic == MAGIC
            && ContentHash::of(body).0 == *hash
            && self.stamps(&header).ok()? == header.stamps;
        sound.then(|| (header, RowSet::from_words(bytemuck::pod_collect_to_vec(live))))
    }

    fn catch_up(
        &self,
        connection: &Connection,
        header: &mut Header,
        live: &mut RowSet,
    ) -> Result<()> {
        let removals = "SELECT count(*) FROM state WHERE id > ? AND removed";
        if header.last_vector > 0 && count(connection, removals, [header.state.id])? > 0 {
            let sql = "SELECT content FROM vector WHERE descriptor = ?";
            *live = all(connection, sql, [self.descriptor], |row| row.get::<_, u32>(0))?;
        }
        let failed = |error| Error::io("write", self.folder)(error);
        let [words, slots] = self.paths(header).map(|path| Placer::open(&path).map_err(failed));
        let (mut words, mut slots) = (words?, slots?);
        let mut statement = connection.prepare_cached(
            "SELECT vector.id, content, hash, bytes FROM vector CROSS JOIN content
             ON content.id = content WHERE vector.id > ? AND +descriptor = ? ORDER BY vector.id",
        )?;
        let mut vectors = statement.query([header.last_vector, self.descriptor])?;
        while let Some(vector) = vectors.next()? {
            let row: u32 = vector.get(1)?;
            let bytes = vector.get_ref(3)?.as_blob().map_err(rusqlite::Error::from)?;
            let stride = self.layout.stride().map(|words| 4 * words as u64);
            if !fits(self.layout, bytes) {
                continue;
            }
            let start = stride.map_or(words.length, |stride| u64::from(row) * stride);
            let slot = Slot { key: ContentHash(vector.get(2)?).key(), start: start / 4 };
            words.place(start, bytes).map_err(failed)?;
            let place = u64::from(row) * size_of::<Slot>() as u64;
            slots.place(place, bytemuck::bytes_of(&slot)).map_err(failed)?;
            live.insert(row);
            header.last_vector = vector.get(0)?;
        }
        words.finish().and_then(|()| slots.finish()).map_err(failed)
    }

    fn manifest(&self) -> PathBuf {
        self.folder.join(format!("{}.manifest", self.descriptor))
    }

    fn paths(&self, header: &Header) -> [PathBuf; 2] {
        PARTS.map(|part| {
            self.folder.join(format!("{}-{:016x}.{part}", self.descriptor, header.generation))
        })
    }

    fn stamps(&self, header: &Header) -> io::Result<[[i64; 2]; 2]> {
        let [words, slots] = self.paths(header).map(|path| {
            let stamp = Stamp::new(&path.metadata()?, 0, || path);
            io::Result::Ok([stamp.size, stamp.modified])
        });
        Ok([words?, slots?])
    }
}

/// Removes the derived files, whose names start with a descriptor's id, of some descriptors.
pub(super) fn remove_files(folder: &Path, of: impl Fn(i64) -> bool) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name();
        let id = name.to_str().and_then(|name| name.split(['-', '.']).next()?.parse().ok());
        if id.is_some_and(&of) {
            // Windows refuses while another process has it mapped; it goes next time.
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Maps a derived file.
pub(crate) fn map(path: &Path) -> io::Result<Mmap> {
    // SAFETY: these files are ours. They never shrink, and no byte that a manifest has made live
    // is written again; a rebuild makes new files.
    unsafe { Mmap::map(&File::open(path)?) }
}

/// Writes pieces at given places, which mostly follow one another.
struct Placer {
    file: BufWriter<File>,
    position: u64,
    length: u64,
}

impl Placer {
    fn open(path: &Path) -> io::Result<Self> {
        let file = File::options().write(true).create(true).truncate(false).open(path)?;
        let length = file.metadata()?.len();
        Ok(Self { file: BufWriter::with_capacity(1 << 18, file), position: 0, length })
    }

    fn place(&mut self, start: u64, bytes: &[u8]) -> io::Result<()> {
        if start != self.position {
            self.file.seek(SeekFrom::Start(start))?;
        }
        self.position = start + bytes.len() as u64;
        self.length = self.length.max(self.position);
        self.file.write_all(bytes)
    }

    fn finish(self) -> io::Result<()> {
        self.file.into_inner()?.sync_data()
    }
}

//! The SQLite file that is the index's only truth.

use std::ops::{Deref, DerefMut};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, Row, TransactionBehavior};

use crate::folder::platform::path_from_bytes;
use crate::{Error, Result};

/// The catalogue's name inside the index's folder.
pub(super) const FILE_NAME: &str = "lookalike.sqlite";
/// The version of `schema.sql`, and of the meaning of what is stored under it.
const FORMAT_VERSION: u32 = 1;
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"LKIX");
/// A derived file that is more commits behind than this is made afresh.
const STATES_KEPT: i64 = 10_000;

/// The catalogue, with the connections that are not in use.
pub(super) struct Catalogue {
    path: PathBuf,
    idle: Mutex<Vec<Connection>>,
}

/// A connection that goes back to its catalogue when dropped, ending any transaction.
pub(crate) struct Lent<'a> {
    connection: Option<Connection>,
    catalogue: &'a Catalogue,
}

impl Catalogue {
    /// Makes an empty catalogue in one step, so that one that is cut short is known to be damaged.
    pub fn create(path: &Path, scratch: &Path) -> Result<()> {
        let draft = scratch.join("new.sqlite");
        let log = path.with_extension("sqlite-wal");
        for leftover in [&draft, &log] {
            if leftover.exists() {
                std::fs::remove_file(leftover).map_err(Error::io("remove", leftover))?;
            }
        }
        let connection = Connection::open(&draft)?;
        connection.execute_batch(&format!(
            "PRAGMA page_size = 8192; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
             BEGIN; {}
             PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};
             COMMIT; PRAGMA journal_mode = WAL;",
            include_str!("schema.sql")
        ))?;
        connection.close().map_err(|(_, error)| error)?;
        let file = std::fs::File::options().write(true).open(&draft);
        let placed =
            file.and_then(|file| file.sync_all()).and_then(|()| std::fs::rename(&draft, path));
        placed.map_err(Error::io("create", path))
    }

    /// Opens a catalogue, and writes nothing to one that is not ours or is too new.
    pub fn open(path: PathBuf) -> Result<Self> {
        // SQLite takes an empty file for a new database.
        if path.metadata().map_err(Error::io("read", &path))?.len() < 512 {
            return Err(Error::DamagedIndex(format!("{} is cut short", path.display())));
        }
        let catalogue = Self { path, idle: Mutex::default() };
        catalogue.lend()?;
        Ok(catalogue)
    }

    pub fn lend(&self) -> Result<Lent<'_>> {
        let idle = crate::lock(&self.idle).pop();
        let connection = idle.map_or_else(|| self.connect(), Ok)?;
        Ok(Lent { connection: Some(connection), catalogue: self })
    }

    fn connect(&self) -> Result<Connection> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let mut connection = Connection::open_with_flags(&self.path, flags)?;
        connection.busy_timeout(Duration::from_secs(120))?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
        if pragma("application_id")? != APPLICATION_ID {
            return Err(Error::DamagedIndex(format!("{} is not lookalike's", self.path.display())));
        }
        let version = pragma("user_version")? as u32;
        if version > FORMAT_VERSION {
            let index = self.path.parent().unwrap_or(&self.path).into();
            return Err(Error::NewerIndex { index, version });
        }
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        connection.execute_batch(
            "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA cache_size = -49152;
             PRAGMA temp_store = MEMORY; PRAGMA wal_autocheckpoint = 8000;
             PRAGMA journal_size_limit = 0;",
        )?;
        connection.set_transaction_behavior(TransactionBehavior::Immediate);
        connection.set_prepared_statement_cache_capacity(48);
        Ok(connection)
    }
}

impl Lent<'_> {
    /// From now on every query sees the catalogue as it is at the first of them.
    pub fn freeze(&self) -> Result<()> {
        let statement = if self.is_autocommit() { "BEGIN" } else { "ROLLBACK; BEGIN" };
        Ok(self.execute_batch(statement)?)
    }
}

impl Deref for Lent<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.connection.as_ref().expect("it is taken only on drop")
    }
}

impl DerefMut for Lent<'_> {
    fn deref_mut(&mut self) -> &mut Connection {
        self.connection.as_mut().expect("it is taken only on drop")
    }
}

impl Drop for Lent<'_> {
    fn drop(&mut self) {
        if self.is_autocommit() || self.execute_batch("ROLLBACK").is_ok() {
            let mut idle = crate::lock(&self.catalogue.idle);
            idle.extend(self.connection.take());
        }
    }
}

/// A point in the history of the catalogue's vectors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct State {
    pub id: i64,
    pub token: i64,
}

impl State {
    pub fn latest(connection: &Connection) -> Result<Self> {
        let sql = "SELECT id, token FROM state ORDER BY id DESC LIMIT 1";
        one(connection, sql, [], |row| Ok(Self { id: row.get(0)?, token: row.get(1)? }))
    }

    /// Whether the catalogue has come from this state without renumbering its contents.
    pub fn is_in_history(self, connection: &Connection) -> Result<bool> {
        let sql = "SELECT count(*) FROM state WHERE id = ? AND token = ?";
        one(connection, sql, [self.id, self.token], |row| row.get(0))
    }

    /// Records, in the transaction that does it, that vectors came or went.
    pub fn advance(connection: &Connection, removed: bool) -> Result<()> {
        run(connection, "INSERT INTO state (removed) VALUES (?)", [removed])?;
        let forgotten = connection.last_insert_rowid() - STATES_KEPT;
        run(connection, "DELETE FROM state WHERE id < ?", [forgotten]).map(drop)
    }

    /// Makes every derived file out of date.
    pub fn start_over(connection: &Connection) -> Result<()> {
        run(connection, "DELETE FROM state", [])?;
        Self::advance(connection, true)
    }
}

/// Runs a statement, and gives the number of rows that it changed.
pub(crate) fn run(on: &Connection, sql: &str, values: impl rusqlite::Params) -> Result<usize> {
    Ok(on.prepare_cached(sql)?.execute(values)?)
}

/// The one row of a query.
pub(crate) fn one<T>(
    on: &Connection,
    sql: &str,
    values: impl rusqlite::Params,
    read: impl FnOnce(&Row) -> rusqlite::Result<T>,
) -> Result<T> {
    Ok(on.prepare_cached(sql)?.query_row(values, read)?)
}

/// Every row of a query.
pub(crate) fn all<T, C: FromIterator<T>>(
    on: &Connection,
    sql: &str,
    values: impl rusqlite::Params,
    read: impl FnMut(&Row) -> rusqlite::Result<T>,
) -> Result<C> {
    Ok(on.prepare_cached(sql)?.query_map(values, read)?.collect::<rusqlite::Result<C>>()?)
}

/// A query's one number.
pub(crate) fn count(on: &Connection, sql: &str, values: impl rusqlite::Params) -> Result<u64> {
    one(on, sql, values, |row| row.get::<_, i64>(0)).map(|number| number as u64)
}

/// What is stored beside a vector or a fingerprint, for `check`.
pub(crate) fn checksum(bytes: &[u8]) -> i32 {
    twox_hash::XxHash3_64::oneshot(bytes) as i32
}

/// A folder's path as it is stored.
pub(crate) fn folder_key(folder: &Path) -> Vec<u8> {
    folder.join("").into_os_string().into_encoded_bytes()
}

/// The bounds, for `path >= ? AND path < ?`, of a folder and all below it; with none, of all paths.
pub(crate) fn below(folder: Option<&Path>) -> [Vec<u8>; 2] {
    let Some(folder) = folder else { return [Vec::new(), vec![u8::MAX]] };
    let (start, mut end) = (folder_key(folder), folder_key(folder));
    end.pop();
    end.push(MAIN_SEPARATOR as u8 + 1);
    [start, end]
}

/// The folder whose stored path is in a column.
pub(crate) fn folder_at(row: &Row, column: usize) -> rusqlite::Result<PathBuf> {
    Ok(path_from_bytes(row.get_ref(column)?.as_blob()?).components().collect())
}

/// The file whose folder's path is in a column, and whose name is in the next.
pub(crate) fn file_at(row: &Row, column: usize) -> rusqlite::Result<PathBuf> {
    let (folder, name) = (row.get_ref(column)?.as_blob()?, row.get_ref(column + 1)?.as_blob()?);
    Ok(path_from_bytes(&[folder, name].concat()))
}

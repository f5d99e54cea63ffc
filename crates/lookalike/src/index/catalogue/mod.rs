//! The SQLite file that is the index's only truth.

mod query;
mod state;

use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use rusqlite::ErrorCode::{CannotOpen, DiskFull, ReadOnly, SystemIoFailure};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, MAIN_DB, OpenFlags, TransactionBehavior};

pub(crate) use query::*;
pub(crate) use state::State;

use crate::{Error, Result};

/// The catalogue's name inside the index's folder.
pub(super) const FILE_NAME: &str = "lookalike.sqlite";
/// The version of `schema.sql`, and of the meaning of what is stored under it.
const FORMAT_VERSION: u32 = 1;
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"LKIX");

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
            include_str!("../schema.sql")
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
        match self.connect_with("mode=rw") {
            Err(Error::Catalogue(error))
                if matches!(
                    error.sqlite_error_code(),
                    Some(CannotOpen | DiskFull | ReadOnly | SystemIoFailure)
                ) =>
            {
                self.connect_with(self.reading_only().ok_or(error)?)
            }
            connected => connected,
        }
    }

    /// How to read on a drive that is read-only or full, where SQLite cannot make the shared index
    /// of its write-ahead log.
    fn reading_only(&self) -> Option<&'static str> {
        let size =
            |extension| self.path.with_extension(extension).metadata().ok().map(|file| file.len());
        match (size("sqlite-wal"), size("sqlite-shm")) {
            // It indexes the log in private memory, and still takes its locks.
            (Some(_), Some(_)) => Some("mode=ro&readonly_shm=1"),
            // No process has it open, and all of it is in the one file.
            (None | Some(0), _) => Some("mode=ro&immutable=1"),
            (Some(_), None) => None,
        }
    }

    /// `parameters` are those of an SQLite URI.
    fn connect_with(&self, parameters: &str) -> Result<Connection> {
        let bytes = self.path.as_os_str().as_encoded_bytes();
        let path: String = bytes.iter().map(|byte| format!("%{byte:02x}")).collect();
        let flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE;
        let mut connection =
            Connection::open_with_flags(format!("file:{path}?{parameters}"), flags)?;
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
        // One that only reads is not kept: it may not notice a later writer.
        let can_write = self.is_readonly(MAIN_DB) == Ok(false);
        if can_write && (self.is_autocommit() || self.execute_batch("ROLLBACK").is_ok()) {
            let mut idle = crate::lock(&self.catalogue.idle);
            idle.extend(self.connection.take());
        }
    }
}

//! Short forms of queries, and how paths and checksums are stored.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use rusqlite::{Connection, OptionalExtension, Row};

use crate::folder::platform::path_from_bytes;
use crate::{ContentHash, Result};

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

/// The id of the content with this hash.
pub(crate) fn content_of(on: &Connection, hash: ContentHash) -> Result<Option<u32>> {
    let mut statement = on.prepare_cached("SELECT id FROM content WHERE hash = ?")?;
    Ok(statement.query_row([hash.0], |row| row.get(0)).optional()?)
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

//! What ties a derived file to the catalogue that it was made from.

use rusqlite::Connection;

use super::{one, run};
use crate::Result;

/// A derived file that is more commits behind than this is made afresh.
const STATES_KEPT: i64 = 10_000;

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

//! Drops what is gone, and closes up the rows when most are dead.

use rusqlite::Connection;

use super::scan::Plan;
use crate::Result;
use crate::index::catalogue::{State, all, count, run};

/// Fewer dead rows than this are never worth renumbering for.
const DEAD_ROWS_IGNORED: u64 = 1000;

/// Drops the plan's lost files, and tells whether the update has changed any file's row.
pub(super) fn finish(connection: &mut Connection, plan: &Plan) -> Result<bool> {
    let transaction = connection.transaction()?;
    for file in &plan.lost {
        run(&transaction, "DELETE FROM file WHERE id = ?", [file.id])?;
    }
    for directory in &plan.lost_directories {
        run(&transaction, "DELETE FROM directory WHERE id = ?", [directory])?;
    }
    sweep(&transaction)?;
    if plan.altered {
        State::advance(&transaction, false)?;
    }
    transaction.commit()?;
    Ok(plan.altered)
}

/// Drops the contents that no file holds.
pub(crate) fn sweep(on: &Connection) -> Result<()> {
    let live = count(on, "SELECT count(DISTINCT content) FROM file", [])?;
    if live == count(on, "SELECT count(*) FROM content", [])? {
        return Ok(());
    }
    run(
        on,
        "DELETE FROM content WHERE NOT EXISTS (SELECT 1 FROM file WHERE content = content.id)",
        [],
    )?;
    let rows = count(on, "SELECT seq FROM sqlite_sequence WHERE name = 'content'", [])?;
    if rows - live > live.max(DEAD_ROWS_IGNORED) { compact(on) } else { State::advance(on, true) }
}

/// Numbers the contents from 1 again, so that the next generation of vector files has no gaps.
fn compact(on: &Connection) -> Result<()> {
    let ids: Vec<u32> = all(on, "SELECT id FROM content ORDER BY id", [], |row| row.get(0))?;
    for (new, &old) in (1..).zip(&ids).filter(|(new, old)| new != *old) {
        run(on, "UPDATE content SET id = ? WHERE id = ?", [new, old])?;
    }
    run(on, "UPDATE sqlite_sequence SET seq = ? WHERE name = 'content'", [ids.len() as u32])?;
    State::start_over(on)
}

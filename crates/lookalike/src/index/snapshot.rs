//! The index as it is at one moment, whatever a writer does next.

use std::path::Path;
use std::sync::Arc;

use super::Index;
use super::catalogue::{Lent, State, all, below};
use super::folders::roots;
use super::lock::Lock;
use super::methods::Held;
use super::vector_file::{Column, VectorFile, remove_files};
use crate::search::Space;
use crate::vector::{RowSet, Table};
use crate::{Error, Method, Progress, Result, Spec};

/// One method's vectors and the catalogue, as of the same moment. A row is a content's id.
pub(crate) struct Snapshot<'a> {
    pub connection: Lent<'a>,
    pub method: Method,
    /// The id of each of the method's descriptors.
    pub descriptors: Vec<i64>,
    pub space: Space,
}

impl Index {
    pub(crate) fn snapshot(&self, spec: Option<&Spec>) -> Result<Snapshot<'_>> {
        let connection = self.connect()?;
        connection.freeze()?;
        let state = State::latest(&connection)?;
        let (mut method, mut held) = self.resolve(&connection, spec)?;
        let cached =
            |held: &Held| self.cache().columns.get(&held.id).filter(|c| c.state == state).cloned();
        let columns = match held.iter().map(cached).collect::<Option<Vec<_>>>() {
            Some(columns) => columns,
            None => {
                // Frozen again under the lock, so that the files cannot be ahead of the snapshot.
                let lock = Lock::files(&self.derived());
                connection.freeze()?;
                (method, held) = self.resolve(&connection, spec)?;
                let column = |held: &Held| {
                    match lock.is_ok().then(|| self.column(&connection, held)) {
                        // Files that cannot be written make a search slower, and no more.
                        None | Some(Err(Error::Io { .. })) => {
                            let column =
                                Column::load(&connection, held.id, held.descriptor.layout())?;
                            self.cache().columns.insert(held.id, column.clone());
                            Ok(column)
                        }
                        Some(column) => column,
                    }
                };
                held.iter().map(column).collect::<Result<_>>()?
            }
        };
        let live = columns.iter().map(|column| column.live.clone());
        let live = live.reduce(|a, b| Arc::new(a.intersection(&b))).expect("a method has a member");
        let table =
            Table { columns: columns.into_iter().map(|column| column.rows).collect(), live };
        let descriptors = held.iter().map(|held| held.id).collect();
        Ok(Snapshot { space: Space::new(&method, table), connection, method, descriptors })
    }

    /// Brings every derived file up to date, so that the next search has nothing to do first.
    /// The caller holds [`Lock::writer`].
    pub(crate) fn derive(&self, progress: &dyn Progress) -> Result<()> {
        self.derive_columns()?;
        self.list_neighbours(progress)
    }

    fn derive_columns(&self) -> Result<()> {
        let _lock = Lock::files(&self.derived())?;
        let connection = self.connect()?;
        connection.freeze()?;
        let held = self.held(&connection)?;
        let dropped = |id| held.iter().all(|held| held.id != id);
        remove_files(&self.derived(), dropped);
        self.cache().columns.retain(|&id, _| !dropped(id));
        held.iter().try_for_each(|held| self.column(&connection, held).map(drop))
    }

    /// The caller holds [`Lock::files`], and froze the connection under it.
    pub(super) fn column(&self, connection: &Lent, held: &Held) -> Result<Column> {
        let (folder, layout) = (self.derived(), held.descriptor.layout());
        let column =
            VectorFile { folder: &folder, descriptor: held.id, layout }.open(connection)?;
        self.cache().columns.insert(held.id, column.clone());
        Ok(column)
    }
}

impl Snapshot<'_> {
    /// Leaves live only the contents that have a file below the folder, whose path is resolved.
    pub fn restrict(&mut self, folder: &Path) -> Result<()> {
        let listed = "SELECT 1 FROM file WHERE listed";
        if roots(&self.connection)?.iter().all(|root| root.starts_with(folder))
            && !self.connection.prepare_cached(listed)?.exists([])?
        {
            return Ok(());
        }
        let sql = "SELECT content FROM directory CROSS JOIN file ON file.directory = directory.id
                   WHERE path >= ? AND path < ? AND content IS NOT NULL";
        let rows: RowSet =
            all(&self.connection, sql, below(Some(folder)), |row| row.get::<_, u32>(0))?;
        self.space.table = self.space.table.filtered(&rows);
        Ok(())
    }
}

//! The table of queries and their known targets.

use std::path::Path;

use super::Names;
use super::table::{Table, cell};
use crate::{Error, Progress, Result};

/// Each (query, target) pair once. The query is the left column, unless the header says otherwise.
pub(in crate::evaluate) fn targets(
    path: &Path,
    names: &Names,
    progress: &dyn Progress,
) -> Result<Vec<(usize, usize)>> {
    let table = Table::read(path, names, 2)?;
    let no_pairs = || {
        let problem = format!("no row of {} names two of the pictures", path.display());
        Error::invalid(problem, "give it a column `query` and a column `target`")
    };
    let other = table.other_files.ok_or_else(no_pairs)?;
    let columns = match (table.column(&["query", "queries"]), table.column(&["target", "targets"]))
    {
        (Some(query), Some(target)) => [query, target],
        _ => [table.files.min(other), table.files.max(other)],
    };
    let (mut pairs, mut missing) = (Vec::new(), Vec::new());
    for row in &table.rows {
        let name = cell(row, columns[1]);
        match (table.item(row, columns[0], names)?, table.item(row, columns[1], names)?) {
            (None, _) => missing.push((row, columns[0])),
            (_, None) => missing.push((row, columns[1])),
            (Some(query), Some(target)) if query == target => {
                let problem = format!("`{name}` is its own target");
                return Err(table.refuse(row, problem, "name two different pictures"));
            }
            (_, Some(target)) if names.set.items[target].apart => {
                let problem = format!("the target `{name}` is among the queries");
                return Err(table.refuse(row, problem, "name a picture of the collection"));
            }
            (Some(query), Some(target)) => pairs.push((query, target)),
        }
    }
    table.note_missing(&missing, progress);
    pairs.sort_unstable();
    pairs.dedup();
    if pairs.is_empty() { Err(no_pairs()) } else { Ok(pairs) }
}

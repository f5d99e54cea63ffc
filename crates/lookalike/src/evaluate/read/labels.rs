//! The table of files and their labels.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::table::{Table, cell};
use super::{Names, composed};
use crate::evaluate::Dataset;
use crate::{Error, Progress, Result};

const LABEL_HEADINGS: [&str; 6] = ["label", "class", "category", "labels", "classes", "classname"];

/// Gives each picture the label and group of its row, or none. `headings` may name their columns.
pub(in crate::evaluate) fn labels(
    path: &Path,
    headings: (Option<&str>, Option<&str>),
    set: &mut Dataset,
    progress: &dyn Progress,
) -> Result<()> {
    let names = Names::of(set, path);
    let table = Table::read(path, &names, 2)?;
    let groups = headings.1.map(|heading| named_column(&table, heading)).transpose()?;
    let labels = match headings.0 {
        Some(heading) => named_column(&table, heading)?,
        None => label_column(&table, groups, progress)?,
    };
    let mut found = vec![(None, None); set.items.len()];
    let (mut missing, mut orphans) = (Vec::new(), BTreeSet::new());
    for row in &table.rows {
        let text = |column| Some(composed(cell(row, column))).filter(|text| !text.is_empty());
        let (name, given) = (cell(row, table.files), (text(labels), groups.and_then(text)));
        let Some(item) = table.item(row, table.files, &names)? else {
            missing.push((row, table.files));
            orphans.extend(given.0);
            continue;
        };
        if given.0.is_none() {
            continue;
        }
        if row.iter().skip(width(&table)).any(|cell| !cell.is_empty()) {
            let problem = "the row has more cells than the header".into();
            return Err(table.refuse(row, problem, "put quotes around a label with a comma in it"));
        }
        if groups.is_some() && given.1.is_none() {
            return Err(table.refuse(row, format!("`{name}` has no group"), "fill it in"));
        }
        if found[item].0.is_some() && found[item] != given {
            let problem = format!("`{name}` has an earlier row that says otherwise");
            return Err(table.refuse(row, problem, "give each picture one label"));
        }
        found[item] = given;
    }
    table.note_missing(&missing, progress);
    let used: BTreeSet<_> = found.iter().filter_map(|(label, _)| label.clone()).collect();
    for label in orphans.difference(&used) {
        progress.note(&format!("the label `{}` has no picture", label.escape_debug()));
    }
    note_near_twins(&used, progress);
    for (item, (label, group)) in set.items.iter_mut().zip(found) {
        (item.label, item.group) = (label, group);
    }
    Ok(())
}

fn width(table: &Table) -> usize {
    table.header.as_ref().map_or(usize::MAX, |header| header.len())
}

fn named_column(table: &Table, heading: &str) -> Result<usize> {
    table.column(&[heading]).ok_or_else(|| {
        let problem = format!("{} has no column `{heading}`", table.path.display());
        Error::invalid(problem, headings(table))
    })
}

/// The column under a usual heading, or else the only one that could hold classes.
fn label_column(table: &Table, groups: Option<usize>, progress: &dyn Progress) -> Result<usize> {
    let is_free = |column: &usize| *column != table.files && Some(*column) != groups;
    if let Some(column) = table.column(&LABEL_HEADINGS).filter(is_free) {
        return Ok(column);
    }
    let cells =
        |column| table.rows.iter().map(move |row| cell(row, column)).filter(|c| !c.is_empty());
    let width = table.rows.iter().map(|row| row.len()).max().unwrap_or(0);
    let mut columns: Vec<_> =
        (0..width).filter(is_free).filter(|&c| cells(c).count() > 0).collect();
    if columns.len() > 1 {
        // One in which nothing repeats holds row numbers or notes.
        columns.retain(|&c| cells(c).collect::<BTreeSet<_>>().len() < cells(c).count());
    }
    let [column] = columns[..] else {
        let problem =
            format!("it is unclear which column of {} holds the labels", table.path.display());
        let help =
            format!("head it `label`, or name it with `--label-column`; {}", headings(table));
        return Err(Error::invalid(problem, help));
    };
    if let Some(heading) = table.header.as_ref().map(|header| cell(header, column)) {
        progress.note(&format!("the labels are taken from the column `{heading}`"));
    }
    Ok(column)
}

fn headings(table: &Table) -> String {
    match &table.header {
        Some(header) => format!("its columns: {}", header.iter().collect::<Vec<_>>().join(", ")),
        None => "it has no header row".into(),
    }
}

/// `Cat` and `cat` are likely a slip, but `A` and `a` in a set of letters are not.
fn note_near_twins(labels: &BTreeSet<String>, progress: &dyn Progress) {
    let mut folded = BTreeMap::new();
    for label in labels {
        if let Some(twin) = folded.insert(label.to_lowercase(), label) {
            progress
                .note(&format!("`{twin}` and `{label}` differ only in case, and are two classes"));
        }
    }
}

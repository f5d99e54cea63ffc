//! `lookalike status`.

use indicatif::DecimalBytes;
use lookalike::index::Status;
use lookalike::{Result, Skipped};

use super::index::unsupported;
use crate::context::{Context, Outcome};
use crate::text::{counted, printable, shown};

/// Show the index's folders, methods, counts and size, and what was skipped
#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: Arguments, context: &Context) -> Result<Outcome> {
    let status = context.open_index()?.status()?;
    context.emit(&status, || text(&status))?;
    Ok(Outcome::Done)
}

fn text(status: &Status) -> String {
    let (images, bytes) = (counted(status.images, "picture"), DecimalBytes(status.bytes));
    let mut lines = vec![format!("{images} in the index at {} ({bytes})", shown(&status.path))];
    let mut section = |title: &str, rows: Vec<String>| {
        if !rows.is_empty() {
            lines.push(format!("\n{title}:"));
            lines.extend(rows.iter().map(|row| format!("  {}", printable(row))));
        }
    };
    let folders = status.folders.iter().map(|folder| {
        let offline = if folder.offline { ", offline" } else { "" };
        let excluded: String =
            folder.exclude.iter().map(|pattern| format!(", without {pattern}")).collect();
        format!("{}  {}{offline}{excluded}", shown(&folder.path), counted(folder.images, "picture"))
    });
    section("folders", folders.collect());
    let methods = status
        .methods
        .iter()
        .map(|held| format!("{}  {}", held.method, counted(held.vectors, "vector")));
    section("methods", methods.collect());
    let row = |file: &Skipped| format!("{}: {}", shown(&file.path), file.reason);
    let troubles = &status.troubles;
    section("offline", troubles.offline_folders.iter().map(row).collect());
    section("skipped", troubles.unreadable().map(row).chain(unsupported(troubles)).collect());
    section("damaged, and read as far as they go", troubles.damaged.iter().map(row).collect());
    lines.join("\n")
}

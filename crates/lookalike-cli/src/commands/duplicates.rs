//! `lookalike duplicates`.

use std::fmt::Write;
use std::path::PathBuf;

use indicatif::DecimalBytes;
use lookalike::Result;
use lookalike::copies::{self, Group, Member, MoveOptions, MoveReport, Relation, Request, Scope};

use crate::context::{Context, Outcome};
use crate::text::{counted, printable, shown};

/// Group the copies of each picture, even edited ones, and move spare ones away
///
/// The one to keep comes first. Each of the others is `identical` (the same bytes), `same` (saved
/// again or resized) or `edited` (cropped, framed, turned, mirrored, tilted, changed in tone or
/// captioned). Nothing is ever deleted, and `lookalike undo` puts back what was moved.
#[derive(clap::Args)]
pub struct Arguments {
    /// Folders to index or update, and look in; with none, the whole index as it is
    #[arg(value_name = "FOLDER")]
    folders: Vec<PathBuf>,
    /// Find only the copies of this picture
    #[arg(long, value_name = "IMAGE", conflicts_with = "against")]
    of: Option<PathBuf>,
    /// List every pair of copies between the folders and this one
    #[arg(long, value_name = "FOLDER")]
    against: Option<PathBuf>,
    /// List instead the pictures that have no copy there
    #[arg(long, requires = "against", conflicts_with = "move_to")]
    unmatched: bool,
    /// A folder whose files take part, are preferred, and are never moved
    #[arg(long, value_name = "FOLDER")]
    keep: Vec<PathBuf>,
    /// Move the identical and same copies in the named folders to this one
    #[arg(long, value_name = "DIR")]
    move_to: Option<PathBuf>,
    /// Make every check and show the plan, but move nothing
    #[arg(long, requires = "move_to")]
    dry_run: bool,
    /// Move edited copies too
    #[arg(long, requires = "move_to")]
    include_edited: bool,
    /// Record that two pictures are not copies, so that no group holds both
    #[arg(long, num_args = 2, value_names = ["A", "B"], action = clap::ArgAction::Set, group = "mark")]
    #[arg(conflicts_with_all = ["folders", "of", "against", "keep", "move_to"])]
    not_copies: Vec<PathBuf>,
    /// Take back `--not-copies`
    #[arg(long, num_args = 2, value_names = ["A", "B"], action = clap::ArgAction::Set, group = "mark")]
    #[arg(conflicts_with_all = ["folders", "of", "against", "keep", "move_to"])]
    unmark: Vec<PathBuf>,
}

pub fn run(arguments: Arguments, context: &Context) -> Result<Outcome> {
    if let [first, second] = &arguments.not_copies[..] {
        copies::mark_not_copies(&context.open_index()?, first, second)?;
        context.say("marked as not copies");
        return Ok(Outcome::Done);
    }
    if let [first, second] = &arguments.unmark[..] {
        copies::unmark_not_copies(&context.open_index()?, first, second)?;
        context.say("no longer marked");
        return Ok(Outcome::Done);
    }
    let (dry_run, edited) = (arguments.dry_run, arguments.include_edited);
    let request = Request {
        scope: Scope { folders: arguments.folders, keep: arguments.keep },
        of: arguments.of,
        against: arguments.against,
        unmatched: arguments.unmatched,
        moving: arguments.move_to.map(|to| MoveOptions { to, dry_run, edited }),
    };
    let Scope { folders, keep } = request.to_index();
    let index = context.index_for(&[folders, keep].concat())?;
    let (groups, report) =
        request.run(&index, context.progress(), |report| super::index::say(context, &report))?;
    for group in &groups {
        context.emit(group, || text(group, dry_run))?;
    }
    context.flush()?;
    context.say(&summary(&request, &groups));
    report
        .zip(request.moving)
        .inspect(|(report, options)| context.say(&move_summary(report, options)));
    Ok(if report.is_some_and(|report| report.failed > 0) { Outcome::Flawed } else { Outcome::Done })
}

fn text(group: &Group, dry_run: bool) -> String {
    if let [alone] = &group.files[..] {
        return shown(&alone.path);
    }
    let mut text = String::new();
    for file in &group.files {
        let first = file.relation == Relation::Original;
        let relation = if first { "keep" } else { file.relation.name() };
        let size = format!("{}x{}", file.width, file.height);
        let notes = if first { printable(&group.reason) } else { notes(file, dry_run) };
        let notes = if notes.is_empty() { notes } else { format!("  ({notes})") };
        let bytes = DecimalBytes(file.bytes).to_string();
        let _ = writeln!(text, "{relation:9} {size:>11} {bytes:>10}  {}{notes}", shown(&file.path));
    }
    text
}

fn notes(file: &Member, dry_run: bool) -> String {
    let edits: Vec<_> = file.edits.iter().map(|edit| edit.name()).collect();
    let verb = if dry_run { "would move" } else { "moved" };
    let notes = [
        Some(edits.join(", ")).filter(|edits| !edits.is_empty()),
        (file.offline && file.stays.is_none()).then(|| "offline".into()),
        file.moved_to.as_ref().map(|to| format!("{verb} to {}", shown(to))),
        file.stays.as_ref().map(|reason| format!("stays: {}", printable(reason))),
    ];
    notes.into_iter().flatten().collect::<Vec<_>>().join("; ")
}

fn summary(request: &Request, groups: &[Group]) -> String {
    let count = groups.len() as u64;
    if request.unmatched {
        return format!("{} without a copy", counted(count, "picture"));
    }
    if groups.is_empty() {
        return "no copies found".into();
    }
    let files = || groups.iter().flat_map(|group| &group.files);
    let kinds = [Relation::Identical, Relation::Same, Relation::Edited].map(|relation| {
        format!("{} {}", files().filter(|file| file.relation == relation).count(), relation.name())
    });
    let noun = if request.against.is_some() { "pair" } else { "group" };
    format!("{}: {}", counted(count, noun), kinds.join(", "))
}

fn move_summary(report: &MoveReport, options: &MoveOptions) -> String {
    let verb = if options.dry_run { "would move" } else { "moved" };
    let (files, bytes, to) =
        (counted(report.moved, "file"), DecimalBytes(report.bytes), shown(&options.to));
    let mut text = format!("{verb} {files} ({bytes}) to {to}; {} left alone", report.stayed);
    if report.failed > 0 {
        let _ = write!(text, "; {} failed", report.failed);
    }
    if report.moved > 0 && !options.dry_run {
        text.push_str("; `lookalike undo` puts them back");
    }
    text
}

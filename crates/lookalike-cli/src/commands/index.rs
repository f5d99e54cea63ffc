//! `lookalike index`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use lookalike::index::Troubles;
use lookalike::{Error, Index, Report, Result, Update, paths_in_list};

use super::method::{MethodOption, ModelOption};
use crate::context::{Context, Outcome};
use crate::text::counted;

/// Add folders to the index, or bring all of its folders up to date
///
/// Only new and changed files are read. Nothing is ever written into the folders of pictures.
#[derive(clap::Args)]
pub struct Arguments {
    /// Folders to follow from now on; with none, those that the index knows
    #[arg(value_name = "FOLDER")]
    folders: Vec<PathBuf>,
    #[command(flatten)]
    method: MethodOption,
    #[command(flatten)]
    model: ModelOption,
    /// Leave out what matches, as in `*.png` or `2019/scans`, now and in later runs
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Drop the exclusions that were remembered for these folders
    #[arg(long)]
    reset_exclusions: bool,
    /// Add the paths in a file, one a line or NUL-separated; `-` is standard input
    #[arg(long, value_name = "FILE")]
    files_from: Option<PathBuf>,
    /// Keep running, and update the index when the folders change
    #[arg(long, conflicts_with = "files_from")]
    watch: bool,
    /// Exit with status 1 if any file was skipped
    #[arg(long)]
    strict: bool,
}

pub fn run(arguments: Arguments, context: &Context) -> Result<Outcome> {
    let update = Update {
        folders: arguments.folders,
        listed: arguments.files_from.as_deref().map(read_list).transpose()?,
        method: arguments.method.spec()?,
        model: arguments.model.read()?,
        exclude: arguments.exclude,
        reset_exclusions: arguments.reset_exclusions,
    };
    let index = match update.listed {
        Some(_) => Index::open_or_create(context.index_folder()?)?,
        None => context.index_for(&update.folders)?,
    };
    let mut skipped = false;
    let mut updated = |report: &Report| {
        skipped |= !report.troubles.skipped.is_empty();
        emit(context, report).and_then(|()| context.flush())
    };
    if arguments.watch {
        let mut has_worked = false;
        index.watch(&update, context.progress(), |report| match report {
            Ok(report) => {
                has_worked = true;
                updated(report)
            }
            Err(error) if has_worked => {
                context.say(&format!("still watching after an error: {}", error.with_help()));
                Ok(())
            }
            Err(error) => Err(error),
        })?;
    } else {
        updated(&index.update(&update, context.progress())?)?;
    }
    Ok(if arguments.strict && skipped { Outcome::Flawed } else { Outcome::Done })
}

fn read_list(path: &Path) -> Result<Vec<PathBuf>> {
    let mut bytes = Vec::new();
    let read = match path.to_str() {
        Some("-") => std::io::stdin().read_to_end(&mut bytes),
        _ => File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)),
    };
    read.map_err(Error::io("read", path))?;
    paths_in_list(&bytes)
}

/// Prints an update as a command's result.
pub fn emit(context: &Context, report: &Report) -> Result<()> {
    say_troubles(context, &report.troubles);
    context.emit(report, || summary(report))
}

/// Tells, on stderr, of an update that a command made on its way.
pub fn say(context: &Context, report: &Report) {
    say_troubles(context, &report.troubles);
    if report.added + report.changed + report.moved + report.removed + report.described > 0 {
        context.say(&summary(report));
    }
}

fn say_troubles(context: &Context, troubles: &Troubles) {
    context.say_each("skipped", troubles.unreadable());
    context.say_each("damaged", &troubles.damaged);
    context.say_each("offline", &troubles.offline_folders);
    for line in unsupported(troubles) {
        context.say(&line);
    }
}

/// A line for each kind of file that is not read.
pub fn unsupported(troubles: &Troubles) -> impl Iterator<Item = String> {
    let line = |(kind, &count)| format!("not read: {}", counted(count, &format!("{kind} file")));
    troubles.unsupported.iter().map(line)
}

fn summary(report: &Report) -> String {
    let counts = [
        (report.added, "added"),
        (report.changed, "changed"),
        (report.moved, "moved"),
        (report.removed, "removed"),
        (report.unchanged, "unchanged"),
        (report.offline, "offline"),
        (report.troubles.skipped.len() as u64, "skipped"),
    ];
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    let counts: String =
        counts.map(|(count, what)| format!("{} {what}, ", indicatif::HumanCount(*count))).collect();
    format!("{} in the index ({counts}{:.2} s)", counted(report.images, "picture"), report.seconds)
}

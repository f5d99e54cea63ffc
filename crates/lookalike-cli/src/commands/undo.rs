//! `lookalike undo`.

use std::path::PathBuf;

use lookalike::{Result, copies};

use crate::context::{Context, Outcome};
use crate::text::{counted, shown};

/// Put back the files that `duplicates --move-to` moved
///
/// No file is ever replaced: one whose name has been taken stays where it is, and is reported.
#[derive(clap::Args)]
pub struct Arguments {
    /// Undo all moves into this folder, even without the index; with none, the last move
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

pub fn run(arguments: Arguments, context: &Context) -> Result<Outcome> {
    let index = context.open_index().ok();
    let files = copies::undo(index.as_ref(), arguments.folder.as_deref(), context.progress())?;
    let (restored, failed): (Vec<_>, Vec<_>) = files.iter().partition(|file| file.error.is_none());
    for file in &restored {
        context.emit(file, || format!("{} -> {}", shown(&file.from), shown(&file.to)))?;
    }
    context.flush()?;
    for file in &failed {
        let reason = file.error.as_deref().unwrap_or_default();
        context.say(&format!("not put back {}: {reason}", shown(&file.from)));
    }
    let count = counted(restored.len() as u64, "file");
    context.say(&if files.is_empty() {
        "nothing to undo".into()
    } else {
        format!("put back {count}")
    });
    Ok(if failed.is_empty() { Outcome::Done } else { Outcome::Flawed })
}

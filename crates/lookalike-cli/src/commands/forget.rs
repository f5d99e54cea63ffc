//! `lookalike forget`.

use std::path::PathBuf;

use lookalike::Result;

use crate::context::{Context, Outcome};
use crate::text::{counted, shown};

/// Drop a folder from the index; its files are not touched
#[derive(clap::Args)]
pub struct Arguments {
    /// The folder, which need not exist any more
    folder: PathBuf,
}

pub fn run(Arguments { folder }: Arguments, context: &Context) -> Result<Outcome> {
    let removed = context.open_index()?.forget(&folder, context.progress())?;
    context.emit(&serde_json::json!({ "removed": removed }), || {
        format!("forgot {} in {}", counted(removed, "picture"), shown(&folder))
    })?;
    Ok(Outcome::Done)
}

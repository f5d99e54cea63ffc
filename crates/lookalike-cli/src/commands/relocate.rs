//! `lookalike relocate`.

use std::path::PathBuf;

use lookalike::Result;

use crate::context::{Context, Outcome};

/// Follow a folder that now lives elsewhere, without describing its pictures again
#[derive(clap::Args)]
pub struct Arguments {
    /// Where the index knows the folder
    old: PathBuf,
    /// Where it is now
    new: PathBuf,
}

pub fn run(Arguments { old, new }: Arguments, context: &Context) -> Result<Outcome> {
    super::index::emit(context, &context.open_index()?.relocate(&old, &new, context.progress())?)?;
    Ok(Outcome::Done)
}

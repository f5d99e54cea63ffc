//! `lookalike merge`.

use std::path::PathBuf;

use lookalike::{Index, Result};

use crate::context::{Context, Outcome};

/// Add other indexes to this one, without reading any picture
///
/// All must hold the same methods, with the same models; a new index takes theirs. The others are
/// left as they are.
#[derive(clap::Args)]
pub struct Arguments {
    /// The folders of the indexes to add
    #[arg(value_name = "INDEX", required = true)]
    others: Vec<PathBuf>,
}

pub fn run(Arguments { others }: Arguments, context: &Context) -> Result<Outcome> {
    let others = others.iter().map(Index::open).collect::<Result<Vec<_>>>()?;
    let index = Index::open_or_create(context.index_folder()?)?;
    super::index::emit(context, &index.merge(&others, context.progress())?)?;
    Ok(Outcome::Done)
}

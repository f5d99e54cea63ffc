//! `lookalike man`.

use std::path::PathBuf;

use clap::CommandFactory;
use lookalike::{Error, Result};

use crate::context::{Context, Outcome};

/// Print the man page, or write one for each command into a folder
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lookalike man -o ~/.local/share/man/man1")]
pub struct Arguments {
    /// The folder to write the pages into
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub fn run(Arguments { output }: Arguments, context: &Context) -> Result<Outcome> {
    let command = crate::Arguments::command();
    match output {
        Some(folder) => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(command, &folder))
            .map_err(Error::io("write to", &folder))?,
        None => context.write(|stdout| clap_mangen::Man::new(command).render(stdout))?,
    }
    Ok(Outcome::Done)
}

//! `lookalike completions`.

use clap::CommandFactory;
use clap_complete::Shell;
use lookalike::Result;

use crate::context::{Context, Outcome};

/// Print the completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(lookalike completions bash)")]
pub struct Arguments {
    /// The shell
    shell: Shell,
}

pub fn run(Arguments { shell }: Arguments, context: &Context) -> Result<Outcome> {
    // `generate` panics if its writer fails, as a closed pipe does.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut crate::Arguments::command(), "lookalike", &mut script);
    context.write(|stdout| stdout.write_all(&script))?;
    Ok(Outcome::Done)
}

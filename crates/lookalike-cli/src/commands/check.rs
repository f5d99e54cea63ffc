//! `lookalike check`.

use lookalike::{Index, Result};

use crate::context::{Context, Outcome};
use crate::text::printable;

/// Verify the index; exit with status 1 if it is damaged
#[derive(clap::Args)]
pub struct Arguments {
    /// Rebuild what can be rebuilt
    #[arg(long)]
    repair: bool,
}

pub fn run(Arguments { repair }: Arguments, context: &Context) -> Result<Outcome> {
    let check = Index::check(&context.index_folder()?, repair, context.progress())?;
    context.emit(&check, || {
        let repaired =
            check.repaired.iter().map(|problem| format!("repaired: {}\n", printable(problem)));
        let problems =
            check.problems.iter().map(|problem| format!("problem: {}\n", printable(problem)));
        let verdict = match (check.ok, check.repairable) {
            (true, _) => "the index is sound",
            (false, true) => "help: run `lookalike check --repair`",
            (false, false) => {
                "help: restore it from a backup, or index again into a new folder with `--index`"
            }
        };
        repaired.chain(problems).collect::<String>() + verdict
    })?;
    Ok(if check.ok { Outcome::Done } else { Outcome::Flawed })
}

//! The `lookalike` program: arguments in, text out. The Python package runs it too.

#[cfg(target_os = "linux")]
mod allocator;
mod bars;
mod commands;
mod context;
mod text;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Parser;
use lookalike::{Error, Result};

use commands::Command;
use context::{Context, Outcome};

const EXAMPLES: &str = "\
Examples:
  lookalike demo                               see it work on pictures that it draws
  lookalike search cat.jpg --in ~/Pictures     find the pictures that look like one
  lookalike duplicates ~/Pictures              group the copies
  lookalike serve ~/Pictures                   do both in a browser";

/// Finds the pictures that look like one, and its copies.
#[derive(Parser)]
#[command(name = "lookalike", bin_name = "lookalike", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten, next_help_heading = "Options of every command")]
    common: Common,
}

#[derive(clap::Args)]
struct Common {
    /// The index's folder [default: `lookalike` in your data folder]
    #[arg(long, global = true, env = "LOOKALIKE_INDEX", value_name = "DIR")]
    index: Option<PathBuf>,
    /// Print JSON Lines on stdout, and nothing else
    #[arg(long, global = true)]
    json: bool,
    /// Use at most this many cores [default: all]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// A folder that holds the weights of `subject`, in place of downloading them
    #[arg(long, global = true, value_name = "DIR")]
    weights: Option<PathBuf>,
}

/// Runs the program, and gives its exit status: 0 if the job was done, 1 if it met damage or a
/// failure that the user asked to hear of, 2 if it could not be done, 130 if it was interrupted.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let Arguments { command, common } = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments,
        Err(error) => {
            let _ = error.print();
            return error.exit_code() as u8;
        }
    };
    if let Some(folder) = common.weights {
        lookalike::method::subject::set_weights(folder);
    }
    let context = Context::new(common.index, common.json, common.threads.is_some());
    let outcome = use_threads(common.threads).and_then(|()| command.run(&context));
    match outcome.and_then(|outcome| context.flush().map(|()| outcome)) {
        Ok(Outcome::Done) => 0,
        Ok(Outcome::Flawed) => 1,
        Err(Error::Io { source, .. }) if source.kind() == ErrorKind::BrokenPipe => 0,
        Err(error) => {
            let _ = context.flush();
            context.say(&format!("error: {error}"));
            error.help().inspect(|help| context.say(&format!("help: {help}")));
            if matches!(error, Error::Cancelled) { 130 } else { 2 }
        }
    }
}

fn use_threads(most: Option<NonZeroUsize>) -> Result<()> {
    let Some(most) = most else { return Ok(()) };
    let threads = std::thread::available_parallelism().map_or(most, |cores| cores.min(most));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.get()).build_global();
    pool.map_err(|error| {
        Error::invalid(format!("cannot start threads: {error}"), "try `--threads 1`")
    })
}

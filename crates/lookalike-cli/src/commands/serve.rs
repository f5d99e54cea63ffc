//! `lookalike serve`.

use std::path::PathBuf;

use lookalike::copies::MoveOptions;
use lookalike::{Error, Index, Result, Update};
use lookalike_server::{Options, Server};

use super::method::MethodOption;
use crate::context::{Context, Outcome};

/// Search and review copies in a browser, or over HTTP, while the folders are indexed
#[derive(clap::Args)]
pub struct Arguments {
    /// Folders to index and follow; with none, those that the index knows
    #[arg(value_name = "FOLDER")]
    folders: Vec<PathBuf>,
    /// The address to listen on. Any but this one lets other computers in, unencrypted
    #[arg(long, default_value = LOOPBACK)]
    host: String,
    /// The port; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 4711)]
    port: u16,
    #[command(flatten)]
    method: MethodOption,
    /// Where the page moves spare copies to [default: `Lookalike duplicates` in your home folder]
    #[arg(long, value_name = "DIR")]
    move_to: Option<PathBuf>,
}

pub const LOOPBACK: &str = "127.0.0.1";

pub fn run(arguments: Arguments, context: &Context) -> Result<Outcome> {
    let Arguments { folders, host, port, method, move_to } = arguments;
    let update = Update { folders, method: method.spec()?, ..Update::default() };
    let holding = move_to.map_or_else(MoveOptions::default_folder, Ok)?;
    let holding = std::path::absolute(&holding).map_err(Error::io("find", &holding))?;
    let index = context.index_for(&update.folders)?;
    serve(index, Options { host, port, update, holding }, context)
}

/// Says where the server is, and runs it until Ctrl-C.
pub fn serve(index: Index, options: Options, context: &Context) -> Result<Outcome> {
    #[cfg(target_os = "linux")]
    if context.limits_cores
        && let Err(error) = keep_to_as_many_cores_as_threads()
    {
        context.say(&format!("indexing and answering may each use `--threads` cores: {error}"));
    }
    // Asking starts to catch Ctrl-C, which may come as soon as the address is out.
    context.progress().step(0)?;
    let server = Server::bind(index, options)?;
    if !server.is_private() {
        context.say("other computers can connect; the token and the pictures travel unencrypted");
    }
    let ready = serde_json::json!({ "url": server.url(), "token": server.token() });
    context.emit(&ready, || format!("Open {}\nCtrl-C stops the server.", server.link()))?;
    context.flush()?;
    server.run(context.progress())?;
    Ok(Outcome::Done)
}

/// Indexing and answering each have their own threads, so that neither waits for the other. Under
/// `--threads` they must share that many cores. Threads that start later inherit the limit.
#[cfg(target_os = "linux")]
fn keep_to_as_many_cores_as_threads() -> nix::Result<()> {
    use nix::sched::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

    let this_thread = nix::unistd::Pid::from_raw(0);
    // From the present core on, so that several servers do not all take the first.
    let (allowed, present) = (sched_getaffinity(this_thread)?, sched_getcpu()?);
    let cores = (present..CpuSet::count()).chain(0..present);
    let cores = cores.filter(|&core| allowed.is_set(core) == Ok(true));
    let mut kept = CpuSet::new();
    for core in cores.take(rayon::current_num_threads()) {
        kept.set(core)?;
    }
    rayon::broadcast(|_| sched_setaffinity(this_thread, &kept))
        .into_iter()
        .collect::<nix::Result<()>>()?;
    sched_setaffinity(this_thread, &kept)
}

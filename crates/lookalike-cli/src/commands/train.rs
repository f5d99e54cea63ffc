//! `lookalike train`.

use std::path::PathBuf;

use lookalike::Result;
use lookalike::method::train;

use super::method::long_help;
use crate::context::{Context, Outcome};
use crate::text::{counted, shown};

/// Fit a method's codebooks on a folder of pictures, for `--model`
#[derive(clap::Args)]
pub struct Arguments {
    /// The pictures to fit on
    folder: PathBuf,
    /// The method to fit, as in `btc` or `edbtc1:colors=128`
    #[arg(long, value_name = "SPEC", long_help = long_help())]
    method: String,
    /// The model file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

pub fn run(Arguments { folder, method, output }: Arguments, context: &Context) -> Result<Outcome> {
    let trained = train(method.parse()?, &folder, &output, context.progress())?;
    context.say_each("skipped", &trained.skipped);
    context.emit(&trained, || {
        let pictures = counted(trained.images as u64, "picture");
        format!("Wrote {}, fitted on {} of {pictures}.", shown(&output), trained.sampled)
    })?;
    Ok(Outcome::Done)
}

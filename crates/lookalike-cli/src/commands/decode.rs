//! `lookalike decode`.

use std::path::PathBuf;

use lookalike::codec::decode;
use lookalike::{Input, Result};

use crate::context::{Context, Outcome};

/// Restore the picture in a .btc file
#[derive(clap::Args)]
pub struct Arguments {
    /// The .btc file to read
    file: PathBuf,
    /// The picture to write; its extension names the format
    #[arg(short, long, value_name = "IMAGE")]
    output: PathBuf,
}

pub fn run(Arguments { file, output }: Arguments, _: &Context) -> Result<Outcome> {
    decode(&Input::from(file), &output)?;
    Ok(Outcome::Done)
}

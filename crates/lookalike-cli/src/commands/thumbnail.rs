//! `lookalike thumbnail`.

use std::path::PathBuf;

use lookalike::{Input, Result, Skipped, output};

use crate::context::{Context, Outcome};

/// Write a picture as the engine reads it: upright, in sRGB, over white
#[derive(clap::Args)]
pub struct Arguments {
    /// The picture to read
    image: PathBuf,
    /// The file to write; its extension names the format
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// No side is longer than this, in pixels
    #[arg(long, default_value_t = 256, value_parser = clap::value_parser!(u32).range(1..))]
    size: u32,
}

pub fn run(Arguments { image, output, size }: Arguments, context: &Context) -> Result<Outcome> {
    output::keep_inputs(&output, [&image])?;
    let (picture, damage) =
        Input::from(&image).read(|source| Ok((source.thumbnail(size)?, source.damage())))?;
    context.say_each("damaged", &damage.map(|reason| Skipped { path: image, reason }));
    output::write_picture(&output, &picture)?;
    Ok(Outcome::Done)
}

//! `lookalike encode`.

use std::path::PathBuf;

use lookalike::codec::{BlockSize, Codec, Format, Space, encode};
use lookalike::{Input, Result, Skipped};

use super::method::one_of;
use crate::context::{Context, Outcome};
use crate::text::{counted, shown};

/// Compress a picture by block truncation coding, into a .btc file
#[derive(clap::Args)]
pub struct Arguments {
    /// The picture to compress
    image: PathBuf,
    /// The .btc file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Mean colours from a palette, error diffusion, ordered dither, or direct binary search
    #[arg(long, default_value = "edbtc", value_parser = one_of(&Codec::NAMED))]
    codec: Codec,
    /// The side of a block, in pixels
    #[arg(long, default_value = "4", value_parser = one_of(&BlockSize::NAMED))]
    block: BlockSize,
    /// The space of the stored colours
    #[arg(long, default_value = "rgb", value_parser = one_of(&Space::NAMED))]
    space: Space,
}

pub fn run(arguments: Arguments, context: &Context) -> Result<Outcome> {
    let Arguments { image, output, codec, block, space } = arguments;
    let encoded = encode(&Input::from(&image), Format { codec, block, space }, &output)?;
    context
        .say_each("damaged", &encoded.damage.clone().map(|reason| Skipped { path: image, reason }));
    context.emit(&encoded, || {
        format!(
            "Wrote {}: {}, {:.3} bits a pixel, PSNR {:.2} dB.",
            shown(&output),
            counted(encoded.bytes as u64, "byte"),
            encoded.bits_per_pixel,
            encoded.psnr,
        )
    })?;
    Ok(Outcome::Done)
}

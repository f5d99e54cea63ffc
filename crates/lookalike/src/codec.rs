//! Pictures to `.btc` files, and back.

use std::path::Path;

pub use lookalike_btc::{BlockSize, Codec, Format, Space, Stream};
use lookalike_picture::Picture;
use serde::Serialize;

use crate::{Error, Input, Result, output};

/// The PSNR given for a picture that lost nothing, since JSON has no infinity.
const LOSSLESS_PSNR: f64 = 100.0;

/// What encoding a picture gave.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Encoded {
    /// The file's size.
    pub bytes: usize,
    /// The file's bits over the picture's pixels.
    pub bits_per_pixel: f64,
    /// The peak signal-to-noise ratio over red, green and blue, in decibels; at most 100.
    pub psnr: f64,
    /// What was wrong with the source, if only part of it could be read.
    #[serde(skip)]
    pub damage: Option<String>,
}

/// Codes a picture.
pub fn compress(picture: &Picture, format: Format) -> Result<Stream> {
    Stream::encode(picture.rgb(), picture.width(), picture.height(), format)
        .map_err(|error| lookalike_picture::Error::Encoding(error.to_string()).into())
}

/// Writes a picture as a `.btc` file.
pub fn encode(picture: &Input, format: Format, file: &Path) -> Result<Encoded> {
    output::keep_inputs(file, picture.path())?;
    let (picture, damage) = picture.read(|source| Ok((source.picture()?, source.damage())))?;
    let stream = compress(&picture, format)?;
    let bytes = stream.to_bytes();
    output::write_whole(file, |file| file.write_all(&bytes))?;
    Ok(Encoded {
        bytes: bytes.len(),
        bits_per_pixel: 8.0 * bytes.len() as f64 / picture.pixels().len() as f64,
        psnr: psnr(picture.rgb(), &stream.decode()),
        damage,
    })
}

/// Writes a `.btc` file's picture in the format that the extension of `file` stands for.
pub fn decode(coded: &Input, file: &Path) -> Result<()> {
    output::keep_inputs(file, coded.path())?;
    let picture = coded.read(|source| match source.stream() {
        Some(_) => Ok(source.picture()?),
        None => Err(Error::invalid(
            format!("the input is a {} picture, not a .btc file", source.info().format),
            "name a file that `lookalike encode` wrote",
        )),
    })?;
    output::write_picture(file, &picture)
}

fn psnr(original: &[u8], decoded: &[u8]) -> f64 {
    let squares: u64 =
        original.iter().zip(decoded).map(|(a, &b)| u64::from(a.abs_diff(b)).pow(2)).sum();
    (10.0 * (255.0 * 255.0 * original.len() as f64 / squares as f64).log10()).min(LOSSLESS_PSNR)
}

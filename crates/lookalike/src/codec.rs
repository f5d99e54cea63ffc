//! Pictures to `.btc` files, and back.

use std::path::Path;

use lookalike_btc::Threads;
pub use lookalike_btc::{BlockSize, Codec, Format, Space, Stream};
use lookalike_picture::Picture;
use rayon::prelude::*;
use serde::Serialize;

use crate::{Error, Input, Result, output};

/// The PSNR given for a picture that lost nothing, since JSON has no infinity.
const LOSSLESS_PSNR: f64 = 100.0;

/// The rows that one thread decodes at a time.
const STRIP: usize = 16;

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

/// Codes a picture on the calling thread.
pub fn compress(picture: &Picture, format: Format) -> Result<Stream> {
    compress_on(Threads::One, picture, format)
}

fn compress_on(threads: Threads, picture: &Picture, format: Format) -> Result<Stream> {
    let (width, height) = picture.size();
    Stream::encode_on(lookalike_simd::level(), threads, picture.rgb(), width, height, format)
        .map_err(|error| lookalike_picture::Error::Encoding(error.to_string()).into())
}

/// Writes a picture as a `.btc` file, whose name must end so.
pub fn encode(picture: &Input, format: Format, file: &Path) -> Result<Encoded> {
    output::keep_inputs(file, picture.path())?;
    if !file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("btc")) {
        return Err(Error::invalid(
            format!("`encode` writes only .btc files, and {} is not named as one", file.display()),
            format!("name it {}", file.with_extension("btc").display()),
        ));
    }
    let (picture, damage) = picture.read(|source| Ok((source.picture()?, source.damage())))?;
    let stream = compress_on(Threads::Pool, &picture, format)?;
    let bytes = stream.to_bytes();
    output::write_whole(file, |file| file.write_all(&bytes))?;
    Ok(Encoded {
        bytes: bytes.len(),
        bits_per_pixel: 8.0 * bytes.len() as f64 / picture.pixels().len() as f64,
        psnr: psnr(&picture, &stream),
        damage,
    })
}

/// Writes a `.btc` file's picture in the format that the extension of `file` stands for.
pub fn decode(coded: &Input, file: &Path) -> Result<()> {
    output::keep_inputs(file, coded.path())?;
    let picture = coded.read(|source| match source.stream() {
        Some(stream) => decompress(stream),
        None => Err(Error::invalid(
            format!("the input is a {} picture, not a .btc file", source.info().format),
            "name a file that `lookalike encode` wrote",
        )),
    })?;
    output::write_picture(file, &picture)
}

fn decompress(stream: &Stream) -> Result<Picture> {
    let (width, height) = (stream.header().width, stream.header().height);
    let mut rgb = vec![0; 3 * width as usize * height as usize];
    let strips = rgb.par_chunks_mut(3 * width as usize * STRIP).enumerate();
    strips.for_each(|(number, rgb)| stream.decode_rows(number * STRIP, rgb));
    Ok(Picture::new(width, height, rgb)?)
}

fn psnr(original: &Picture, stream: &Stream) -> f64 {
    let strips = original.rgb().par_chunks(3 * original.width() as usize * STRIP).enumerate();
    let squares = strips.map_init(Vec::new, |decoded, (number, rgb)| {
        decoded.resize(rgb.len(), 0);
        stream.decode_rows(number * STRIP, decoded);
        // This many squares fit a sum of 32 bits, which the compiler keeps in vectors.
        let runs = rgb.chunks(1 << 16).zip(decoded.chunks(1 << 16)).map(|(ours, theirs)| {
            ours.iter().zip(theirs).map(|(a, &b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>()
        });
        runs.map(u64::from).sum::<u64>()
    });
    let mean = squares.sum::<u64>() as f64 / original.rgb().len() as f64;
    (10.0 * (255.0 * 255.0 / mean).log10()).min(LOSSLESS_PSNR)
}

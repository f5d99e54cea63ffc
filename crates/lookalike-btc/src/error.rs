//! Why a picture cannot be encoded, or a file cannot be read.

use crate::MAX_PIXELS;

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Why a picture cannot be encoded, or a file cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The signature is missing.
    #[error("not a .btc file")]
    NotBtc,
    /// The file has a format version that this release does not know.
    #[error("the .btc file has format version {0}: it is damaged, or needs a newer lookalike")]
    Newer(u16),
    /// The file contradicts itself.
    #[error("the .btc file is damaged: {0}")]
    Damaged(&'static str),
    /// The picture is empty or too large.
    #[error("a .btc picture has 1 to {MAX_PIXELS} pixels in whole blocks, not {width}x{height}")]
    Size {
        /// The width in pixels.
        width: u32,
        /// The height in pixels.
        height: u32,
    },
}

//! Why a JPEG could not be read, or only in part.

/// The result of reading a JPEG.
pub type Result<T> = std::result::Result<T, Error>;

/// What was wrong with a file that could be read only in part.
pub type Damage = Option<&'static str>;

pub(crate) const CUT_SHORT: &str = "the file is cut short";
pub(crate) const CORRUPT: &str = "part of the picture data is corrupt";

/// Why nothing could be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The bytes do not start as a JPEG does.
    #[error("not a JPEG")]
    NotJpeg,
    /// A rare kind of JPEG, which a general decoder may read.
    #[error("a JPEG with {0}")]
    Unsupported(&'static str),
    /// The file is too broken to show anything.
    #[error("{0}")]
    Malformed(&'static str),
}

//! Why a picture could not be read.

/// The result of reading a picture.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a picture could not be read. The message does not name the file; callers do.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The bytes are no picture.
    #[error("{0}")]
    NotAPicture(String),
    /// A kind of file that we recognise and do not read, such as `camera RAW` or `video`.
    #[error("{0} files are not read")]
    Unsupported(&'static str),
    /// The file is too broken to show anything.
    #[error("damaged: {0}")]
    Damaged(String),
    /// The picture is past a stated limit.
    #[error("too large: {0}")]
    TooLarge(String),
    /// The format needs a system library that is not installed.
    #[error("{0}")]
    MissingLibrary(String),
    /// The region asked for does not lie in the picture, or pixels do not match their size.
    #[error("{0}")]
    Geometry(String),
    /// The system refused the memory that the picture needs.
    #[error("not enough memory to decode the picture")]
    OutOfMemory,
    /// A picture could not be written in the format asked for.
    #[error("{0}")]
    Encoding(String),
}

impl Error {
    /// Whether the same bytes may read on a later try.
    pub fn is_passing(&self) -> bool {
        matches!(self, Self::MissingLibrary(_) | Self::OutOfMemory)
    }

    pub(crate) fn damaged(reason: impl ToString) -> Self {
        Self::Damaged(reason.to_string())
    }
}

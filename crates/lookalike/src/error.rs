//! Why a job could not be done, and what to do about it.

use std::io;
use std::path::{Path, PathBuf};

use lookalike_picture::Error::{NotAPicture, Unsupported};

/// The result of anything in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a job could not be done. The message names the cause, and [`Error::help`] the cure.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A named file or folder does not exist.
    #[error("{} does not exist", .0.display())]
    NotFound(PathBuf),
    /// The system refused something.
    #[error("cannot {action} {}: {source}", path.display())]
    Io {
        /// What was tried, as a verb.
        action: &'static str,
        /// The file or folder.
        path: PathBuf,
        /// The system's answer.
        source: io::Error,
    },
    /// A picture could not be read.
    #[error("cannot read {name}: {source}")]
    Picture {
        /// Its path, or a description.
        name: String,
        /// The reason.
        source: lookalike_picture::Error,
    },
    /// A request that cannot be met as it stands: an unknown method, a bad value or table.
    #[error("{problem}")]
    Invalid {
        /// What is wrong.
        problem: String,
        /// What would be right.
        help: String,
    },
    /// A model is damaged, or does not suit the method.
    #[error("the model {0}")]
    Model(String),
    /// The weights of `subject` are not at hand.
    #[error(transparent)]
    Weights(lookalike_network::Error),
    /// There is no index in this folder.
    #[error("there is no index at {}", .0.display())]
    NoIndex(PathBuf),
    /// The index holds no picture with this number.
    #[error("the index holds no picture {0}")]
    NoSuchPicture(crate::index::FileId),
    /// The index does not hold the method asked for.
    #[error("the index at {} holds no `{method}` vectors", index.display())]
    MissingMethod {
        /// The index's folder.
        index: PathBuf,
        /// The method, with its keys.
        method: String,
    },
    /// The index was written by a later release.
    #[error("the index at {} has format version {version}, newer than this program", index.display())]
    NewerIndex {
        /// The index's folder.
        index: PathBuf,
        /// Its format version.
        version: u32,
    },
    /// The catalogue is damaged, or is no catalogue of ours.
    #[error("the index's catalogue is damaged: {0}")]
    DamagedIndex(String),
    /// The catalogue could not be read or written.
    #[error("cannot use the index's catalogue: {0}")]
    Catalogue(rusqlite::Error),
    /// [`Progress::cancelled`](crate::Progress::cancelled) asked for a stop.
    #[error("interrupted")]
    Cancelled,
}

impl Error {
    /// A request that cannot be met, and what would be right.
    pub fn invalid(problem: impl Into<String>, help: impl Into<String>) -> Self {
        Self::Invalid { problem: problem.into(), help: help.into() }
    }

    /// For `map_err`: names what was being done to which path.
    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| match source.kind() {
            io::ErrorKind::NotFound if action == "read" => Self::NotFound(path.into()),
            _ => Self::Io { action, path: path.into(), source },
        }
    }

    /// The cause without the file's name, for a list that gives the name beside it.
    pub fn reason(&self) -> String {
        match self {
            Self::NotFound(_) => "it does not exist".into(),
            Self::Io { source, .. } => source.to_string(),
            Self::Picture { source, .. } => source.to_string(),
            other => other.to_string(),
        }
    }

    /// The cause and the cure, on one line.
    pub fn with_help(&self) -> String {
        self.help().map_or_else(|| self.to_string(), |help| format!("{self}; {help}"))
    }

    /// What to do about it.
    pub fn help(&self) -> Option<String> {
        Some(match self {
            Self::NotFound(_) => "check the spelling, and that its drive is connected".into(),
            Self::Io { action: "write" | "create", .. } => {
                "check that its folder exists and is writable, and that its drive has room".into()
            }
            Self::Picture { source: NotAPicture(_) | Unsupported(_), .. } => {
                "name a picture in a format that lookalike reads: JPEG, PNG, WebP, \
                 GIF, BMP, TIFF, PNM, HEIC, AVIF, JPEG XL or .btc"
                    .into()
            }
            Self::Invalid { help, .. } => help.clone(),
            Self::Model(_) => "fit one with `lookalike train FOLDER --method SPEC -o FILE`".into(),
            Self::Weights(error) => error.help(),
            Self::NoIndex(_) => {
                "make one with `lookalike index FOLDER`, or name another with `--index`".into()
            }
            Self::MissingMethod { method, .. } => {
                format!("add them with `lookalike index --method {method}`")
            }
            Self::NewerIndex { .. } => "upgrade lookalike; the index was left as it is".into(),
            Self::DamagedIndex(_) => "it was left as it is; restore it from a backup, or index \
                                      again into a new folder with `--index`"
                .into(),
            Self::Catalogue(_) => "check that the index's drive has room and is writable, then \
                                   run the command again; finished work is kept"
                .into(),
            _ => return None,
        })
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase};
        match error.sqlite_error_code() {
            Some(DatabaseCorrupt | NotADatabase) => Self::DamagedIndex(error.to_string()),
            _ => Self::Catalogue(error),
        }
    }
}

impl From<lookalike_picture::Error> for Error {
    /// [`Input::read`](crate::Input::read) fills in the name.
    fn from(source: lookalike_picture::Error) -> Self {
        Self::Picture { name: "the picture".into(), source }
    }
}

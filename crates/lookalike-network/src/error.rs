//! Why the network could not be loaded.

use std::path::PathBuf;

use crate::weights::{FILE, MODEL};

/// The result of loading the network.
pub type Result<T> = std::result::Result<T, Error>;

/// Why the network could not be loaded.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The weights are not in the cache, and downloads are switched off.
    #[error("the weights of {MODEL} are not on this computer, and HF_HUB_OFFLINE is set")]
    Offline,
    /// The download failed, or brought something else than the weights.
    #[error("cannot download the weights of {MODEL} from {host}: {reason}")]
    Download {
        /// The server that was asked.
        host: String,
        /// What went wrong.
        reason: String,
    },
    /// The named file cannot be read.
    #[error("cannot read the weights at {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The named file holds something else.
    #[error("{} is damaged, or is not the {FILE} of {MODEL}", .0.display())]
    WrongFile(PathBuf),
    /// The cache cannot be written.
    #[error("cannot save the weights in {}: {cause}", folder.display())]
    Save {
        /// The cache folder.
        folder: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The user has no home folder.
    #[error("there is no home folder to keep the weights of {MODEL} in")]
    NoCache,
    /// The caller stopped the download.
    #[error("the download was interrupted")]
    Cancelled,
}

impl Error {
    /// How to supply the weights by hand.
    pub fn help(&self) -> String {
        format!(
            "save https://huggingface.co/{MODEL}/resolve/main/{FILE} in a folder, and name the \
             folder with --weights or LOOKALIKE_WEIGHTS; `--method look` needs no weights"
        )
    }
}

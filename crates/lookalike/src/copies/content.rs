//! A picture as the index knows it, and reading it again.

use std::path::PathBuf;
use std::sync::OnceLock;

use lookalike_picture::{Metadata, Source};

use super::Fingerprint;
use crate::ContentHash;

/// One sequence of bytes, and the files that hold it.
#[derive(Clone, Debug)]
pub(crate) struct Content {
    pub hash: ContentHash,
    pub width: u32,
    pub height: u32,
    pub bytes: u64,
    pub format: String,
    pub damaged: bool,
    pub metadata: Metadata,
    /// `None` if the bytes show no picture.
    pub fingerprint: Option<Fingerprint>,
    /// The best to keep first. Of several links to one file, one stands for all.
    pub files: Vec<File>,
}

/// A file that holds a content.
#[derive(Clone, Debug)]
pub(crate) struct File {
    pub path: PathBuf,
    /// The volume and inode, which two links to one file share.
    pub identity: (i64, i64),
    /// Nanoseconds since 1970.
    pub modified: i64,
    pub offline: bool,
    /// Whether it lies under a folder to keep.
    pub kept: bool,
    /// Whether it is a symbolic link, or an indexed one leads to it.
    pub linked: bool,
}

impl Content {
    pub fn pixels(&self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }
}

/// Whether a format keeps every pixel, as those of screenshots and scans do.
pub(super) fn is_lossless(format: &str) -> bool {
    matches!(format, "png" | "bmp" | "tiff" | "pnm")
}

/// A content whose file is read when first needed.
pub(super) struct Opened<'a> {
    pub content: &'a Content,
    source: OnceLock<Option<Source<'static>>>,
}

impl<'a> Opened<'a> {
    pub fn new(content: &'a Content) -> Self {
        Self { content, source: OnceLock::new() }
    }

    /// `None` if every file of the content is offline, gone or changed in size.
    pub fn source(&self) -> Option<&Source<'static>> {
        let read = |file: &File| {
            let unchanged = file.path.metadata().ok()?.len() == self.content.bytes;
            Source::from_bytes(unchanged.then(|| std::fs::read(&file.path))?.ok()?).ok()
        };
        let online = self.content.files.iter().filter(|file| !file.offline);
        self.source.get_or_init(|| online.into_iter().find_map(read)).as_ref()
    }
}

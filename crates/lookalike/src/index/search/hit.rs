//! What a search gives.

use std::path::PathBuf;

use serde::Serialize;

use crate::index::FileId;
use crate::index::files::File;
use crate::output;

/// A picture that a search found.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hit {
    /// Its place, from 1.
    pub rank: usize,
    /// Its absolute path.
    #[serde(flatten, serialize_with = "output::path_fields")]
    pub path: PathBuf,
    /// What the ranking is by: 0 to 1, never rising with rank.
    pub score: f32,
    /// Its likeness to the query before re-ranking, which reads the same across queries.
    pub similarity: f32,
    /// Whether the file cannot be opened now.
    pub offline: bool,
    /// Its width as displayed.
    pub width: u32,
    /// Its height as displayed.
    pub height: u32,
    /// Its number in this index.
    #[serde(skip)]
    pub id: FileId,
}

impl Hit {
    pub(crate) fn new(rank: usize, file: File, score: f32, similarity: f32) -> Self {
        let offline = file.is_offline();
        let File { id, path, width, height, .. } = file;
        Self { rank, path, score, similarity, offline, width, height, id }
    }
}

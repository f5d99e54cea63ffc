//! What a search takes.

use std::path::PathBuf;

use crate::index::FileId;
use crate::{Input, Spec};

/// How to search.
#[derive(Clone, Debug)]
pub struct SearchOptions {
    /// The most hits to give.
    pub k: usize,
    /// The method; see [`Index::method`].
    pub method: Option<Spec>,
    /// Only pictures below this folder are hits.
    pub within: Option<PathBuf>,
    /// Whether to re-rank, for the methods that do.
    pub rerank: bool,
    /// Whether to compare with every stored vector, however many there are.
    pub exact: bool,
    /// Hits that are less similar are left out.
    pub min_similarity: f32,
    /// Whether an indexed example is a hit, and then the first.
    pub include_self: bool,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self {
            k: 20,
            method: None,
            within: None,
            rerank: true,
            exact: false,
            min_similarity: 0.0,
            include_self: true,
        }
    }
}

/// A picture to search by.
#[derive(Clone, Debug)]
pub enum Example {
    /// Any picture.
    Input(Input),
    /// An indexed file, by its stored vectors. It may be offline.
    Indexed(FileId),
}

impl<T: Into<Input>> From<T> for Example {
    fn from(input: T) -> Self {
        Self::Input(input.into())
    }
}

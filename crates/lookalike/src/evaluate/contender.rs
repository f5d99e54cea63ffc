//! What is compared: methods, and descriptors made elsewhere.

use std::sync::Arc;

use lookalike_picture::Picture;

use super::Vectors;
use crate::distance::Distance;
use crate::search::Space;
use crate::{Method, Result};

/// A caller's own descriptor. It is called from many threads, and an error ends the run.
pub type Function = dyn Fn(&Picture) -> Result<Vec<f32>> + Send + Sync;

/// A descriptor to be scored.
#[derive(Clone)]
pub enum Entrant {
    /// One of the product's methods. If it needs a model, that is fitted on the collection.
    Method(Method),
    /// A function of the upright picture at full size.
    Function {
        /// What to call it.
        name: String,
        /// The function.
        describe: Arc<Function>,
        /// How its vectors are compared.
        distance: Distance,
    },
    /// Vectors made elsewhere.
    Vectors {
        /// What to call them.
        name: String,
        /// The vectors.
        vectors: Arc<Vectors>,
        /// How they are compared.
        distance: Distance,
    },
    /// Distances worked out elsewhere.
    Distances {
        /// What to call them.
        name: String,
        /// A square matrix in the order of [`Dataset::items`](super::Dataset::items), row after
        /// row. A row holds one query's distances.
        matrix: Arc<[f32]>,
    },
}

impl Entrant {
    /// What its row is called.
    pub fn name(&self) -> String {
        match self {
            Self::Method(method) => method.to_string(),
            Self::Function { name, .. }
            | Self::Vectors { name, .. }
            | Self::Distances { name, .. } => name.clone(),
        }
    }
}

impl From<Method> for Entrant {
    fn from(method: Method) -> Self {
        Self::Method(method)
    }
}

/// An entrant once the pictures have been described.
#[derive(Clone)]
pub(crate) struct Contender {
    pub name: String,
    pub method: Option<Method>,
    pub nearness: Nearness,
    /// The time that one thread takes to decode and describe one picture.
    pub describe_seconds: Option<f64>,
}

/// What a ranking is by.
#[derive(Clone)]
pub(crate) enum Nearness {
    /// The similarity that `search` ranks by.
    Similarity(Space),
    /// The bare distance. Foreign vectors may be of any scale, and as similarities
    /// their small distances would all round to 1.
    Distance(Space),
    /// Given distances, by item.
    Matrix { side: usize, distances: Arc<[f32]> },
}

impl Contender {
    /// Its vectors, unless it came as a matrix.
    pub fn space(&self) -> Option<&Space> {
        match &self.nearness {
            Nearness::Similarity(space) | Nearness::Distance(space) => Some(space),
            Nearness::Matrix { .. } => None,
        }
    }

    /// The values in a picture's description, and the mean bytes that it is stored in.
    pub fn size(&self) -> Option<(usize, usize)> {
        let columns = || self.space().into_iter().flat_map(|space| &space.table.columns);
        let dimensions = columns().map(|rows| rows.layout().dimensions()).sum();
        let bytes = columns().map(|rows| size_of_val(rows.words()) / rows.count()).sum();
        self.space().map(|_| (dimensions, bytes))
    }
}

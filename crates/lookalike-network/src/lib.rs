//! MobileNetV3-small on the CPU (Howard et al., "Searching for MobileNetV3", 2019).
//!
//! [`Weights`] says where the published weights are, downloads them if need be, and gives a
//! [`Network`], which turns a picture into pooled [`Features`] on the calling thread.

mod block;
mod checkpoint;
mod error;
mod kernel;
mod network;
mod weights;

pub use error::{Error, Result};
pub use network::{Features, Network, SIDE};
pub use weights::{Watcher, Weights};

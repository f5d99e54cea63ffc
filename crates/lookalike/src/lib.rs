//! Image search by example and copy detection, from compressed pictures.

pub mod codec;
pub mod copies;
pub mod distance;
mod error;
mod hash;
mod input;
pub mod method;
pub mod neighbours;
pub mod output;
mod progress;
pub mod search;
pub mod vector;

pub use error::{Error, Result};
pub use hash::ContentHash;
pub use input::Input;
pub use lookalike_picture as picture;
pub use method::{Method, Model, Spec};
pub use progress::{Progress, Unit};

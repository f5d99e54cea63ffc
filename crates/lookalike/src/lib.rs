//! Image search by example and copy detection, from compressed pictures.

pub mod codec;
pub mod copies;
mod describe;
pub mod distance;
mod error;
mod folder;
mod hash;
pub mod index;
mod input;
pub mod method;
pub mod neighbours;
pub mod output;
mod progress;
pub mod search;
pub mod vector;

pub use describe::{Described, describe_all};
pub use error::{Error, Result};
pub use folder::{HOLDING_JOURNAL, Pictures, Skipped, pictures_in};
pub use hash::ContentHash;
pub use index::{Example, Hit, Index, Report, SearchOptions, Update};
pub use input::Input;
pub use lookalike_picture as picture;
pub use method::{Method, Model, Spec};
pub use progress::{Progress, Unit};

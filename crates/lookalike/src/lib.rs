//! Image search by example and copy detection, from compressed pictures.

pub mod classify;
pub mod codec;
pub mod copies;
pub mod demo;
mod describe;
pub mod distance;
mod error;
pub mod evaluate;
mod folder;
mod hash;
pub mod index;
mod input;
pub mod method;
pub mod neighbours;
pub mod output;
mod progress;
pub mod search;
mod sheet;
pub mod vector;

pub use describe::{Described, describe_all};
pub use error::{Error, Result};
pub use folder::{HOLDING_JOURNAL, Pictures, Skipped, paths_in_list, pictures_in};
pub use hash::ContentHash;
pub use index::{Example, Hit, Index, Report, SearchOptions, Update};
pub use input::Input;
pub use lookalike_picture as picture;
pub use method::{Method, Model, Spec};
pub use progress::{Progress, Unit};
pub use sheet::contact_sheet;

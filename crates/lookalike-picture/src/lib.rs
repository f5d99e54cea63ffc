//! Turns any picture file into the views that lookalike describes.
//!
//! A [`Source`] holds a file's bytes or some pixels, and yields views on demand. Every view is
//! upright, in sRGB and over white, and none depends on which others were asked for.

mod error;
mod info;
mod picture;
mod planes;
mod source;

pub use error::{Error, Result};
pub use info::{Info, Metadata};
pub use picture::{Picture, Region};
pub use planes::{Plane, Planes, SMALL_SIDE};
pub use source::{Source, Support, support};

//! Turns any picture file into the views that lookalike describes.
//!
//! A [`Source`] holds a file's bytes or some pixels, and yields views on demand. Every view is
//! upright, in sRGB and over white, and none depends on which others were asked for.

mod color;
mod dct;
mod encode;
mod error;
mod file;
mod format;
mod heap;
mod identify;
mod ifd;
mod info;
mod jpeg;
mod layout;
pub mod limits;
mod memory;
mod metadata;
mod orientation;
mod picture;
mod planes;
mod raster;
mod reduce;
mod resample;
mod rows;
mod source;
mod ycbcr;

pub use error::{Error, Result};
pub use identify::{HEAD_BYTES, Support, support};
pub use info::{Info, Metadata};
pub use picture::{Picture, Region};
pub use planes::{Plane, Planes, SMALL_SIDE};
pub use source::Source;

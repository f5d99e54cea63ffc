//! Finds the copies of pictures, and moves spare ones away.

mod fingerprint;
mod frame;
mod raster;

pub use fingerprint::Fingerprint;

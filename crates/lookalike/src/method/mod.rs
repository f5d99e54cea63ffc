//! The ways to describe a picture.

pub mod look;
pub mod projection;

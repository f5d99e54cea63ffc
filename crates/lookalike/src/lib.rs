//! Image search by example and copy detection, from compressed pictures.

pub mod copies;
pub mod method;

//! Tests of reading pictures through the public interface.

mod color;
mod damage;
mod files;
mod kinds;
mod large;
mod metadata;
mod suites;
mod tiff_samples;
mod views;

//! Tests of reading pictures through the public interface.

mod color;
mod damage;
mod files;
mod gif;
mod jpeg;
mod kinds;
mod large;
mod metadata;
mod resample;
mod suites;
mod tiff_samples;
mod views;

//! `lookalike._native`, on which the Python package is built. `python/lookalike/_native.pyi`
//! declares it to Python.

mod convert;
mod copies;
mod index;
mod job;
mod matrix;
mod method;
mod picture;
mod pools;
mod shards;
mod workbench;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs the `lookalike` program, and gives its exit status.
#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| lookalike_cli::run(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        copies::{duplicates, mark_not_copies, undo},
        index::{Index, check},
        main,
        matrix::Matrix,
        method::{Method, methods, set_weights},
        picture::{decode, encode, pictures_in, read, thumbnail},
        pools::{forget_threads, set_threads},
        shards::{Search, shard_files, shard_hits},
        workbench::{Classifier, Dataset},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

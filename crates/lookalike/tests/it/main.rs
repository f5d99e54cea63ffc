//! Tests of the library.

mod distances;
mod papers;
mod specs;
mod subject;

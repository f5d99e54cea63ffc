//! Tests of the library.

mod papers;

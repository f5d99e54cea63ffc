//! Tests of reading pictures through the public interface.

mod suites;

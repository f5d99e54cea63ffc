//! The lookalike program: find pictures that look alike, and their copies.

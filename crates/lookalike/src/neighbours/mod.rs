//! Finds the nearest of very many byte vectors without comparing with them all.
//!
//! [`Lists`] groups rows around centroids, so that a query meets only the rows of the lists nearest
//! to it. [`Join`] answers large batches of queries from them. See `docs/scaling.md`.

mod join;
mod lists;
mod matches;
mod matrix;
mod panel;

pub use join::Join;
pub use matches::{Match, Matches};

#[cfg(test)]
mod tests;

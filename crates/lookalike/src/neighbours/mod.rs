//! Finds the nearest of very many byte vectors without comparing with them all.
//!
//! Rows are grouped around centroids, so that a query meets only the rows of the lists nearest
//! to it. [`Join`] answers large batches of queries from them, and [`InvertedFile`] one query at a
//! time. See `docs/scaling.md`.

mod inverted;
mod join;
mod lists;
mod matches;
mod matrix;
mod panel;

pub(crate) use inverted::{ALIGNMENT, Ranking};
pub use inverted::{Draft, InvertedFile};
pub use join::Join;
pub use matches::{Match, Matches};

#[cfg(test)]
pub(crate) mod tests;

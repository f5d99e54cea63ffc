//! Finds the copies of pictures, and moves spare ones away. `docs/duplicates.md` gives the method.
//!
//! Fingerprints give signatures, which propose pairs (`candidates`). Aligning the thumbnails
//! dismisses strangers (`screen`). What is left falls into clusters, in which each picture is
//! proved (`proof`) against the one to keep (`keeper`, `grouping`).

mod across;
mod alignment;
mod candidates;
mod closer;
mod clusters;
mod collection;
mod compare;
mod content;
mod detail;
mod edits;
mod effort;
mod extra;
mod filters;
mod find;
mod fingerprint;
mod frame;
mod group;
mod grouping;
mod ink;
mod keeper;
mod marks;
mod moves;
mod paper;
mod prints;
mod proof;
mod raster;
mod refine;
mod request;
mod scope;
mod screen;
mod sharpness;
mod signature;
mod single;
#[cfg(test)]
mod tests;

pub use across::{against, unmatched};
pub use alignment::Alignment;
pub(crate) use content::{Content, File};
pub use edits::Edit;
pub use find::groups;
pub use fingerprint::Fingerprint;
pub use group::{Group, Member, Relation};
pub(crate) use keeper::among_equals;
pub(crate) use marks::Marks;
pub use marks::{mark_not_copies, marked_within, unmark_not_copies};
pub use moves::{MoveOptions, MoveReport, Restored, move_copies, undo};
pub use request::Request;
pub(crate) use scope::Part;
pub use scope::{Scope, update};
pub use single::{of, with_keeper};

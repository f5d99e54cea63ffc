//! Image search by example and copy detection, from compressed pictures.
//!
//! Index a folder, then search it:
//!
//! ```
//! use lookalike::{Index, SearchOptions, Update, demo, output};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let (pictures, index_folder) = (folder.path(), folder.path().join("index"));
//! for (name, kind, seed) in [("dusk.jpg", 0, 1), ("dawn.jpg", 0, 2), ("wall.jpg", 7, 1)] {
//!     output::write_picture(&pictures.join(name), &demo::scene(kind, seed))?;
//! }
//!
//! let index = Index::open_or_create(index_folder)?;
//! let report = index.update(&Update::folder(pictures), &())?;
//! assert_eq!(report.added, 3);
//!
//! let options = SearchOptions { include_self: false, ..SearchOptions::default() };
//! let hits = index.search(pictures.join("dusk.jpg"), &options)?;
//! assert!(hits[0].path.ends_with("dawn.jpg"));
//! # Ok::<(), lookalike::Error>(())
//! ```
//!
//! | to | start at |
//! | --- | --- |
//! | follow folders and search them | [`Index`] |
//! | get vectors without an index | [`Method`], [`describe_all`] |
//! | rank vectors of your own | [`search::Space`] |
//! | find copies | [`copies`] |
//! | score descriptors | [`evaluate`] |
//! | read pictures | [`picture::Source`] |
//!
//! Work is spread over rayon's current thread pool, and results never depend on its size. A long
//! job takes a [`Progress`], through which it can also be stopped; `&()` is one that does nothing.

pub mod classify;
pub mod codec;
pub mod copies;
pub mod demo;
mod describe;
pub mod distance;
mod error;
pub mod evaluate;
mod folder;
mod hash;
pub mod index;
mod input;
pub mod method;
pub mod neighbours;
pub mod output;
mod progress;
pub mod search;
mod sheet;
mod summary;
pub mod vector;

pub use describe::{Described, describe_all};
pub use error::{Error, Result};
pub use folder::{HOLDING_JOURNAL, Pictures, Skipped, paths_in_list, pictures_in};
pub use hash::ContentHash;
pub use index::{Example, Hit, Index, Report, SearchOptions, Update};
pub use input::Input;
pub use lookalike_picture as picture;
pub use method::{Method, Model, Spec};
pub use progress::{Progress, Unit};
pub use sheet::contact_sheet;
pub use summary::Summary;

/// Locks a mutex even if a thread panicked while it held it. The front ends use it too.
#[doc(hidden)]
pub fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

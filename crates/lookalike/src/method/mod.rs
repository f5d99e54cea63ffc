//! The ways to describe a picture.
//!
//! A method is three separate steps: fit (a `Trainer`), extract (an `Extractor`) and compare (a
//! [`Metric`](crate::distance::Metric)). To add one, write a file with a `Recipe` and an
//! [`Entry`], and put the entry in [`METHODS`].

pub mod codebook;
mod contract;
mod descriptor;
mod fit;
mod joined;
mod keys;
pub mod look;
mod model;
mod papers;
pub mod projection;
mod recipe;
pub(crate) mod sealed;
mod spec;
pub mod subject;
mod table;
mod train;

pub use descriptor::Descriptor;
pub use fit::{SAMPLE_BOUND, fit};
pub use joined::{Member, Method};
pub(crate) use keys::Keys;
pub use model::Model;
pub use recipe::Entry;
pub(crate) use recipe::{Extractor, Recipe, Sample, Trainer};
pub use spec::Spec;
pub use table::METHODS;
pub use train::{Trained, train};

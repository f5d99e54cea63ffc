//! Labels pictures from labelled examples, and measures how well that works.
//!
//! ```no_run
//! use lookalike::classify::{Classifier, Settings};
//! use lookalike::evaluate::Dataset;
//!
//! let examples = Dataset::from_folder("textures", &())?;
//! let (classifier, _) = Classifier::train(&examples, Default::default(), Settings::default(), &())?;
//! let (labelled, _) = classifier.label(&["new.jpg".into()], &())?;
//! println!("{}", labelled[0].label);
//! # Ok::<(), lookalike::Error>(())
//! ```

mod bayes;
mod classifier;
mod examples;
mod fitted;
mod knn;
mod lda;
mod panels;
mod points;
mod results;
mod settings;
mod svm;
mod transform;
mod tree;
mod validate;

pub use classifier::{Classifier, Labelled};
pub use results::{Prediction, Validation, Validations};
pub use settings::{Kind, Settings};
pub use validate::{Folds, cross_validate};

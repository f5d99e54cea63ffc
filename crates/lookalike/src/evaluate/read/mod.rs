//! Reads tables as people save them: labels, targets and vectors.

mod labels;
mod names;
mod npy;
mod table;
mod targets;
mod vectors;

use unicode_normalization::UnicodeNormalization;

pub(super) use labels::labels;
pub(super) use names::Names;
pub(super) use targets::targets;
pub use vectors::Vectors;

/// Text with its accents composed, since macOS and keyboards spell them differently.
pub(super) fn composed(text: &str) -> String {
    if text.is_ascii() { text.into() } else { text.nfc().collect() }
}

//! The one table of methods.

use super::Entry;

/// Every method.
pub static METHODS: &[Entry] = &[
    // Ours.
    super::look_recipe::LOOK,
    // The papers', and their baselines.
];

//! The one table of methods.

use super::Entry;

/// Every method.
pub static METHODS: &[Entry] = &[
    // Ours.
    super::look::LOOK,
    super::subject::SUBJECT,
    // The papers', and their baselines.
    super::papers::EDBTC1,
    super::papers::EDBTC2,
    super::papers::BTC,
    super::papers::DBSBTC,
    super::papers::DOUBLE_HISTOGRAM,
    super::papers::DCT,
    super::papers::HISTOGRAM,
    super::papers::STACKED_HISTOGRAM,
    super::papers::CORRELOGRAM,
    super::papers::LBP,
    super::papers::LTP,
    super::papers::ODBTC,
];

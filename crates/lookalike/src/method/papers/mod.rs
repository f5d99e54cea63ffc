//! The methods of the five papers, and their baselines. docs/methods/ has the equations.

mod btc;
mod correlogram;
mod counts;
mod dbsbtc;
mod dct;
mod double_histogram;
mod edbtc;
mod local_patterns;
mod mean_filter;
mod rings;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use lookalike_picture::{Picture, Source};

use super::Keys;
use crate::Result;
use crate::vector::{Kind, Part};
pub(super) use btc::BTC;
pub(super) use correlogram::CORRELOGRAM;
pub(super) use dbsbtc::DBSBTC;
pub(super) use dct::DCT;
pub(super) use double_histogram::{DOUBLE_HISTOGRAM, HISTOGRAM, STACKED_HISTOGRAM};
pub(super) use edbtc::{EDBTC1, EDBTC2, ODBTC};
pub(super) use local_patterns::{LBP, LTP};

/// The key `side`: the longest side that a picture is shrunk to first. 0 leaves it at full size.
#[derive(Clone, Copy)]
pub(crate) struct Side(u32);

impl Side {
    pub fn from_keys(keys: &mut Keys) -> Result<Self> {
        keys.number("side", 0, 0..=65_535).map(Self)
    }

    pub fn shrinks(self, source: &Source) -> bool {
        self.0 != 0 && self.0 < source.info().width.max(source.info().height)
    }

    pub fn picture(self, source: &Source) -> Result<Arc<Picture>> {
        Ok(if self.shrinks(source) {
            source.thumbnail(self.0)?.into()
        } else {
            source.picture()?
        })
    }
}

fn floats(name: &'static str, len: usize) -> Part {
    Part { name, kind: Kind::Floats, len }
}

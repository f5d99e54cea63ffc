//! The process's one copy of the network.

use std::cell::Cell;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

use lookalike_network::{Network, Weights};

use crate::{Error, Progress, Result, Unit};

static NAMED: Mutex<Option<PathBuf>> = Mutex::new(None);

/// Only one file passes the checksum, so the network is the same wherever it came from.
static NETWORK: OnceLock<Network> = OnceLock::new();

/// Names the folder that holds `model.safetensors`, in place of `LOOKALIKE_WEIGHTS` and of the
/// download. It is not read until `subject` first describes a picture.
pub fn set_weights(folder: impl Into<PathBuf>) {
    *NAMED.lock().expect("no panic under this lock") = Some(folder.into());
}

/// The network, which the first call loads, and downloads if it must.
pub fn network(progress: &dyn Progress) -> Result<&'static Network> {
    if let Some(network) = NETWORK.get() {
        return Ok(network);
    }
    let mut weights = Weights::from_env();
    weights.named = NAMED.lock().expect("no panic under this lock").clone().or(weights.named);
    let reported = Cell::new(0);
    let loaded = weights.load(&|done, total| {
        if done == 0 {
            progress.start("downloading weights", Some(total), Unit::Bytes);
        }
        progress.step(done - reported.replace(done)).is_ok()
    });
    match loaded {
        Ok(network) => Ok(NETWORK.get_or_init(|| network)),
        Err(lookalike_network::Error::Cancelled) => Err(Error::Cancelled),
        Err(error) => Err(Error::Weights(error)),
    }
}

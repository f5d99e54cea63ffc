//! Where the weights come from: a folder that the user names, the cache, or a download.

mod download;
#[cfg(test)]
mod tests;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use memmap2::Mmap;
use tempfile::NamedTempFile;
use twox_hash::XxHash3_128;

use crate::checkpoint::Checkpoint;
use crate::{Error, Network, Result};

/// The model's name on huggingface.co.
pub const MODEL: &str = "timm/mobilenetv3_small_100.lamb_in1k";
/// The name of its weights.
pub const FILE: &str = "model.safetensors";

/// The one file that is accepted. Other weights would give vectors that compare with no index.
struct Pin<'a> {
    bytes: u64,
    /// Checked on a download.
    sha256: &'a str,
    /// Checked at every load, where SHA-256 would take longer than a search.
    xxh3: u128,
}

const PIN: Pin = Pin {
    bytes: 10_241_912,
    sha256: "46d2c063b18125884c48937afa4c49e18128869e52e8db96df48bf0a4d7ff697",
    xxh3: 0x085a_b2dd_6c47_87ea_6a55_9e75_96dd_7e4d,
};

/// Hears the bytes downloaded so far and the total, and answers whether to go on.
pub type Watcher<'a> = dyn Fn(u64, u64) -> bool + 'a;

/// Where to look for the weights.
#[derive(Clone, Debug)]
pub struct Weights {
    /// A folder that holds `model.safetensors`, or that file. With it, nothing is downloaded.
    pub named: Option<PathBuf>,
    /// The folder that keeps a download.
    pub cache: Option<PathBuf>,
    /// The address of huggingface.co or of a mirror; `None` forbids a download.
    pub endpoint: Option<String>,
}

impl Weights {
    /// What `LOOKALIKE_WEIGHTS`, `HF_ENDPOINT` and `HF_HUB_OFFLINE` say, and the user's cache.
    pub fn from_env() -> Self {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let offline = variable("HF_HUB_OFFLINE").is_some_and(|value| {
            ["1", "on", "yes", "true"].iter().any(|yes| value.eq_ignore_ascii_case(yes))
        });
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
        let folders = directories::ProjectDirs::from("", "", "lookalike");
        Self {
            named: variable("LOOKALIKE_WEIGHTS").map(PathBuf::from),
            cache: folders.map(|folders| folders.cache_dir().join("weights").join(MODEL)),
            endpoint: (!offline).then(|| endpoint.to_string_lossy().into_owned()),
        }
    }

    /// Loads the network. Only a download calls `progress`.
    pub fn load(&self, progress: &Watcher) -> Result<Network> {
        Ok(Network::new(&Checkpoint::new(&self.bytes(&PIN, progress)?)))
    }

    fn bytes(&self, pin: &Pin, progress: &Watcher) -> Result<Mmap> {
        if let Some(named) = &self.named {
            return pin.read(&if named.is_file() { named.clone() } else { named.join(FILE) });
        }
        let cache = self.cache.as_ref().ok_or(Error::NoCache)?;
        let path = cache.join(FILE);
        if let Ok(bytes) = pin.read(&path) {
            return Ok(bytes);
        }
        let endpoint = self.endpoint.as_ref().ok_or(Error::Offline)?;
        let unsaved = |cause| Error::Save { folder: cache.clone(), cause };
        fs::create_dir_all(cache).map_err(unsaved)?;
        let bytes = download::download(endpoint, pin, download::PATIENCE, progress)?;
        save(&bytes, cache).map_err(unsaved)?;
        pin.read(&path)
    }
}

impl Pin<'_> {
    /// Maps the file, since copying it would take several times as long as all the rest of a load.
    fn read(&self, path: &Path) -> Result<Mmap> {
        let unread = |cause| Error::Read { path: path.into(), cause };
        if fs::metadata(path).map_err(unread)?.len() != self.bytes {
            return Err(Error::WrongFile(path.into()));
        }
        let file = File::open(path).map_err(unread)?;
        #[allow(unsafe_code)]
        // SAFETY: the file must not change while it is mapped. The cache's copy is only ever
        // replaced by a rename, and the map is dropped as soon as the layers are built.
        let bytes = unsafe { Mmap::map(&file) }.map_err(unread)?;
        if XxHash3_128::oneshot(&bytes) != self.xxh3 {
            return Err(Error::WrongFile(path.into()));
        }
        Ok(bytes)
    }
}

/// Renames a whole file into place. Two processes at once each bring the same bytes, so they need
/// no lock, and a file that a power cut tore fails its checksum and is downloaded again.
fn save(bytes: &[u8], cache: &Path) -> io::Result<()> {
    let mut file = NamedTempFile::new_in(cache)?;
    file.write_all(bytes)?;
    file.persist(cache.join(FILE))?;
    Ok(())
}

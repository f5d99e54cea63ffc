//! The index: which files hold which pictures, and those pictures' vectors.
//!
//! Its folder holds `lookalike.sqlite`, the catalogue, and `lookalike.derived`, all of which can
//! be rebuilt. Nothing else there is touched.

mod browse;
pub(crate) mod catalogue;
mod check;
pub(crate) mod copies;
mod export;
pub(crate) mod files;
mod folders;
pub(crate) mod lock;
mod matrix;
mod merge;
pub(crate) mod methods;
mod neighbour_file;
mod presence;
mod search;
pub mod shards;
pub(crate) mod snapshot;
mod status;
mod thumbnails;
mod update;
mod vector_file;
mod watch;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

pub use browse::{Directory, Entry};
use catalogue::{Catalogue, Lent};
pub use check::Check;
pub use export::Export;
pub use files::FileId;
use lock::Lock;
pub use matrix::Matrix;
pub use search::{Example, Hit, SearchOptions, Searcher};
pub use status::{FolderStatus, MethodStatus, Status, Troubles};
pub use update::{Report, Update};

use crate::folder::{self, DERIVED_FOLDER};
use crate::{Error, Result};

/// An index of pictures. Any number of threads and processes may search it while one updates it.
pub struct Index {
    folder: PathBuf,
    catalogue: Catalogue,
    cache: Mutex<Cache>,
    thumbnails_ahead: bool,
}

/// What is loaded, by descriptor id or by path.
#[derive(Default)]
struct Cache {
    held: HashMap<i64, methods::Held>,
    columns: HashMap<i64, vector_file::Column>,
    neighbours: HashMap<PathBuf, neighbour_file::NeighbourFile>,
}

impl Index {
    /// Opens an index that exists. It does no work for each picture.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder::resolved(folder.as_ref())?;
        let path = folder.join(catalogue::FILE_NAME);
        if !path.exists() {
            return Err(Error::NoIndex(folder));
        }
        let catalogue = Catalogue::open(path)?;
        Ok(Self { folder, catalogue, cache: Mutex::default(), thumbnails_ahead: false })
    }

    /// Opens an index, first making an empty one if there is none.
    pub fn open_or_create(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let (path, derived) = (folder.join(catalogue::FILE_NAME), folder.join(DERIVED_FOLDER));
        if !path.exists() {
            create_private(folder).map_err(Error::io("create", folder))?;
            let _lock = Lock::files(&derived)?;
            if !path.exists() {
                Catalogue::create(&path, &derived)?;
            }
        }
        Self::open(folder)
    }

    /// Where the user's own index lives: `lookalike` in their data folder.
    pub fn default_folder() -> Result<PathBuf> {
        Ok(folder::home()?.data_local_dir().join("lookalike"))
    }

    /// The folder that holds it.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The folder for files that can be rebuilt.
    pub(crate) fn derived(&self) -> PathBuf {
        self.folder.join(DERIVED_FOLDER)
    }

    pub(crate) fn connect(&self) -> Result<Lent<'_>> {
        self.catalogue.lend()
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        crate::lock(&self.cache)
    }
}

/// An index holds thumbnails and paths of pictures that may be private, so a new folder for one is
/// its owner's alone.
fn create_private(folder: &Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

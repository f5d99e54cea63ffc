//! A picture as a caller gives it.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lookalike_picture::{Picture, Region, Source, limits};

use crate::folder::FileBytes;
use crate::{ContentHash, Error, Result};

/// A picture as a caller gives it.
#[derive(Clone, Debug)]
pub enum Input {
    /// A file.
    Path(PathBuf),
    /// A file's bytes.
    Bytes(Arc<[u8]>),
    /// Pixels.
    Pixels(Arc<Picture>),
    /// A part of another input.
    Region(Box<Input>, Region),
}

impl Input {
    /// Reads the picture and hands it to `work`. Errors come back with the input's name.
    pub fn read<T>(&self, work: impl FnOnce(&Source) -> Result<T>) -> Result<T> {
        let file = self.path().map(read_file).transpose()?;
        let source = self.source(file.as_deref().unwrap_or_default());
        let result = source.and_then(|source| work(&source));
        result.map_err(|error| match (error, self.path()) {
            (Error::Picture { source, .. }, Some(path)) => {
                Error::Picture { name: path.display().to_string(), source }
            }
            (error, _) => error,
        })
    }

    /// The file that the picture comes from, if any.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Path(path) => Some(path),
            Self::Region(whole, _) => whole.path(),
            Self::Bytes(_) | Self::Pixels(_) => None,
        }
    }

    /// The hash of the content; for a file, the one that an index knows it by.
    pub fn hash(&self) -> Result<ContentHash> {
        Ok(match self {
            Self::Path(path) => ContentHash::of(&read_file(path)?),
            Self::Bytes(bytes) => ContentHash::of(bytes),
            Self::Pixels(picture) => ContentHash::of(picture.rgb()),
            Self::Region(whole, Region { x, y, width, height }) => {
                let place = [x, y, width, height].map(|number| number.to_le_bytes());
                ContentHash::of(&[&whole.hash()?.0, place.as_flattened()].concat())
            }
        })
    }

    /// `file` is what lies at [`path`](Self::path).
    fn source<'a>(&'a self, file: &'a [u8]) -> Result<Source<'a>> {
        Ok(match self {
            Self::Path(_) => Source::from_bytes(file)?,
            Self::Bytes(bytes) => Source::from_bytes(&bytes[..])?,
            Self::Pixels(picture) => Source::from_picture(picture.clone()),
            Self::Region(whole, region) => whole.source(file)?.region(*region)?,
        })
    }
}

impl<P: AsRef<Path>> From<P> for Input {
    fn from(path: P) -> Self {
        Self::Path(path.as_ref().into())
    }
}

fn read_file(path: &Path) -> Result<FileBytes> {
    let metadata = path.metadata().map_err(Error::io("read", path))?;
    if !metadata.is_file() {
        let kind = if metadata.is_dir() { "a folder" } else { "a pipe or a device" };
        return Err(Error::invalid(format!("{} is {kind}", path.display()), "name a picture"));
    }
    let name = || path.display().to_string();
    limits::check_file_size(metadata.len())
        .map_err(|source| Error::Picture { name: name(), source })?;
    File::open(path)
        .and_then(|file| FileBytes::read(file, metadata.len()))
        .map_err(Error::io("read", path))
}

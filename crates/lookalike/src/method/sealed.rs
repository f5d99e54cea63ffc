//! The frame of a model file and of a classifier's: eight bytes that name the kind, the format
//! version as a 32-bit little-endian number, the body, and the 128-bit XXH3 hash of all that.

use std::io::Read;
use std::path::Path;

use crate::{ContentHash, Error, Result};

/// What is said of a file whose body cannot be trusted or parsed.
pub(crate) const DAMAGED: &str = "is damaged or cut short";

/// One kind of file.
pub(crate) struct Seal {
    /// What the kind is called in a message.
    pub name: &'static str,
    pub magic: &'static [u8; 8],
    pub version: u32,
}

impl Seal {
    /// The file around a body.
    pub fn close(&self, body: &[u8]) -> Vec<u8> {
        let mut file = [&self.magic[..], &self.version.to_le_bytes(), body].concat();
        file.extend(ContentHash::of(&file).0);
        file
    }

    /// A file's body, or what is wrong with the file, worded to follow its name.
    pub fn open<'a>(&self, file: &'a [u8]) -> std::result::Result<&'a [u8], String> {
        let rest = file.strip_prefix(self.magic);
        let rest = rest.ok_or_else(|| format!("is not a lookalike {}", self.name))?;
        let (rest, hash) = rest.split_last_chunk::<16>().ok_or(DAMAGED)?;
        let (version, body) = rest.split_first_chunk().ok_or(DAMAGED)?;
        if ContentHash::of(&file[..file.len() - hash.len()]).0 != *hash {
            return Err(DAMAGED.into());
        }
        match u32::from_le_bytes(*version) {
            version if version <= self.version => Ok(body),
            version => Err(format!("has format version {version}; upgrade lookalike")),
        }
    }

    /// A file's bytes; of a file of another kind, only the first few.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let read = std::fs::File::open(path).and_then(|mut file| {
            (&file).take(self.magic.len() as u64).read_to_end(&mut bytes)?;
            if bytes == self.magic { file.read_to_end(&mut bytes) } else { Ok(0) }
        });
        read.map(|_| bytes).map_err(Error::io("read", path))
    }
}

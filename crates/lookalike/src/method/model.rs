//! The model file: fitted codebooks, to be used on other pictures.
//!
//! `LKMODEL\n`, the format version, then for each descriptor its id, its version and its model,
//! then the 128-bit XXH3 hash of all that. Numbers are 32-bit little-endian, and the id and the
//! model each follow their length.

use std::io::Read;
use std::path::Path;

use crate::{ContentHash, Error, Result, output};

const MAGIC: &[u8; 8] = b"LKMODEL\n";
const VERSION: u32 = 1;
const LARGEST: usize = 64 << 20;

/// The fitted codebooks of a method, as `lookalike train` writes them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Model(pub(crate) Vec<Fitted>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fitted {
    pub id: String,
    pub version: u32,
    pub bytes: Vec<u8>,
}

impl Model {
    /// Reads a model file.
    pub fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(LARGEST as u64 + 1).read_to_end(&mut bytes))
            .map_err(Error::io("read", path))?;
        Self::from_bytes(&bytes).map_err(|error| match error {
            Error::Model(problem) => Error::Model(format!("{} {problem}", path.display())),
            other => other,
        })
    }

    /// Writes a model file, whole or not at all.
    pub fn write(&self, path: &Path) -> Result<()> {
        output::write_whole(path, |file| file.write_all(&self.to_bytes()))
    }

    /// Parses a model file's bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let damaged = || Error::Model("is damaged or cut short".into());
        if !bytes.starts_with(MAGIC) || bytes.len() > LARGEST {
            return Err(Error::Model("is not a lookalike model file".into()));
        }
        let (body, hash) = bytes.split_last_chunk::<16>().ok_or_else(damaged)?;
        if ContentHash::of(body).0 != *hash {
            return Err(damaged());
        }
        let mut rest = body.get(MAGIC.len()..).ok_or_else(damaged)?;
        let version = number(&mut rest).ok_or_else(damaged)?;
        if version > VERSION {
            return Err(Error::Model(format!("has format version {version}; upgrade lookalike")));
        }
        let mut fitted = Vec::new();
        while !rest.is_empty() || fitted.is_empty() {
            fitted.push(Fitted::parse(&mut rest).ok_or_else(damaged)?);
        }
        Ok(Self(fitted))
    }

    /// The model file's bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let counted = |bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), bytes].concat();
        let mut file = [&MAGIC[..], &VERSION.to_le_bytes()].concat();
        for Fitted { id, version, bytes } in &self.0 {
            file.extend(counted(id.as_bytes()));
            file.extend(version.to_le_bytes());
            file.extend(counted(bytes));
        }
        file.extend(ContentHash::of(&file).0);
        file
    }

    /// The descriptors that it was fitted for, each as a spec.
    pub fn ids(&self) -> Vec<&str> {
        self.0.iter().map(|fitted| fitted.id.as_str()).collect()
    }
}

impl Fitted {
    fn parse(rest: &mut &[u8]) -> Option<Self> {
        let id = String::from_utf8(counted(rest)?).ok()?;
        Some(Self { id, version: number(rest)?, bytes: counted(rest)? })
    }
}

fn number(rest: &mut &[u8]) -> Option<u32> {
    Some(u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?))
}

fn counted(rest: &mut &[u8]) -> Option<Vec<u8>> {
    let length = number(rest)? as usize;
    Some(rest.split_off(..length)?.to_vec())
}

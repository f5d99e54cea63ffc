//! The model file: fitted codebooks, to be used on other pictures.
//!
//! Its body has for each descriptor the id, the version and the model. Numbers are 32-bit
//! little-endian, and the id and the model each follow their length.

use std::path::Path;

use super::sealed::{DAMAGED, Seal};
use crate::{Error, Result, output};

const SEAL: Seal = Seal { name: "model file", magic: b"LKMODEL\n", version: 1 };

/// The fitted codebooks of a method, as `lookalike train` writes them.
#[derive(Clone, Debug, PartialEq, Eq)]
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
        let named = |problem| Error::Model(format!("{} {problem}", path.display()));
        Self::parse(&SEAL.read(path)?).map_err(named)
    }

    /// Writes a model file, whole or not at all.
    pub fn write(&self, path: &Path) -> Result<()> {
        output::write_whole(path, |file| file.write_all(&self.to_bytes()))
    }

    /// Parses a model file's bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::parse(bytes).map_err(Error::Model)
    }

    /// The model file's bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let counted = |bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), bytes].concat();
        let mut body = Vec::new();
        for Fitted { id, version, bytes } in &self.0 {
            body.extend(counted(id.as_bytes()));
            body.extend(version.to_le_bytes());
            body.extend(counted(bytes));
        }
        SEAL.close(&body)
    }

    /// The descriptors that it was fitted for, each as a spec.
    pub fn ids(&self) -> Vec<&str> {
        self.0.iter().map(|fitted| fitted.id.as_str()).collect()
    }

    fn parse(file: &[u8]) -> std::result::Result<Self, String> {
        let (mut rest, mut fitted) = (SEAL.open(file)?, Vec::new());
        while !rest.is_empty() || fitted.is_empty() {
            fitted.push(Fitted::parse(&mut rest).ok_or(DAMAGED)?);
        }
        Ok(Self(fitted))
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

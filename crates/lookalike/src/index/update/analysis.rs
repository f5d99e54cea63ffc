//! What is made from one read of a picture, and how it is stored.

use std::panic::{AssertUnwindSafe, catch_unwind};

use lookalike_picture::{Info, Source};
use rusqlite::{Connection, params};

use crate::copies::Fingerprint;
use crate::index::catalogue::{checksum, run};
use crate::index::methods::Held;
use crate::vector::Vector;
use crate::{Error, Progress, Result};

/// What is made from one read of a picture.
pub(super) struct Analysis {
    pub info: Info,
    pub metadata: String,
    /// Why some descriptor gave no vector, when others did.
    pub failure: Option<Error>,
    damage: Option<String>,
    vectors: Vec<(i64, Vector)>,
    fingerprint: Option<Vec<u8>>,
}

impl Analysis {
    /// Describes a file's bytes, and `then` hands on what was decoded. It fails only if no
    /// descriptor can.
    pub fn of(bytes: &[u8], descriptors: &[&Held], then: impl FnOnce(&Source)) -> Result<Self> {
        let describe = || {
            let source = Source::from_bytes(bytes)?;
            Self::describe(&source, descriptors).inspect(|_| then(&source))
        };
        catch_unwind(AssertUnwindSafe(describe)).unwrap_or_else(|_| {
            Err(lookalike_picture::Error::Damaged("it made the reader fail".into()).into())
        })
    }

    fn describe(source: &Source, descriptors: &[&Held]) -> Result<Self> {
        let (mut vectors, mut fingerprint, mut failure) = (Vec::new(), None, None);
        for held in descriptors {
            match held.descriptor.extract(source) {
                Ok(vector) => vectors.push((held.id, vector)),
                Err(error) => failure = Some(error),
            }
            if held.is_look() {
                fingerprint = source.small().ok().map(|small| Fingerprint::of(small).to_bytes());
            }
        }
        if let Some(error) = failure.take_if(|_| vectors.is_empty()) {
            return Err(error);
        }
        let metadata = serde_json::to_string(&source.metadata()).expect("plain fields");
        Ok(Self {
            info: source.info(),
            metadata,
            failure,
            damage: source.damage(),
            vectors,
            fingerprint,
        })
    }

    /// Whether any descriptor ran. Until a model is fitted, only a file's header is read.
    pub fn has_vectors(&self) -> bool {
        !self.vectors.is_empty()
    }

    /// Stores the vectors, the fingerprint and any damage of a content that has its row.
    pub fn store(&self, on: &Connection, content: u32) -> Result<()> {
        for (descriptor, vector) in &self.vectors {
            let bytes: &[u8] = bytemuck::cast_slice(vector.words());
            let sql = "INSERT OR IGNORE INTO vector (content, descriptor, checksum, bytes) VALUES (?, ?, ?, ?)";
            run(on, sql, params![content, descriptor, checksum(bytes), bytes])?;
        }
        if let Some(bytes) = &self.fingerprint {
            let sql = "INSERT OR IGNORE INTO fingerprint VALUES (?, ?, ?)";
            run(on, sql, params![content, checksum(bytes), bytes])?;
        }
        if let Some(damage) = &self.damage {
            run(on, "UPDATE content SET damage = ? WHERE id = ?", params![damage, content])?;
        }
        Ok(())
    }
}

/// Those of the descriptors that can describe now. One that cannot, such as `subject` without its
/// weights, is filled in by a later run and does not hold up the others.
pub(super) fn ready<'a>(
    held: impl Iterator<Item = &'a Held>,
    progress: &dyn Progress,
    note: impl Fn(&str),
) -> Result<Vec<&'a Held>> {
    let mut ready = Vec::new();
    for held in held.filter(|held| !held.descriptor.needs_model()) {
        match held.descriptor.prepare(progress) {
            Ok(()) => ready.push(held),
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => {
                let (method, why) = (held.descriptor.id(), error.with_help());
                note(&format!("`{method}` is left for a later run: {why}"));
            }
        }
    }
    Ok(ready)
}

/// Whether a file that failed in this way may read next time without having changed.
pub(super) fn is_passing(error: &Error) -> bool {
    !matches!(error, Error::Picture { source, .. } if !source.is_passing())
}

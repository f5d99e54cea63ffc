//! Looks at folders of pictures. It never writes to them, and knows nothing of the catalogue.

mod bytes;
mod list;
pub(crate) mod platform;
mod read;
mod rules;
mod stamp;
mod walk;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use lookalike_picture::Support;
use rayon::prelude::*;
use serde::Serialize;

pub(crate) use bytes::FileBytes;
pub use list::paths_in_list;
pub(crate) use read::{named_like_a_picture, read_picture};
pub use rules::HOLDING_JOURNAL;
pub(crate) use rules::{DERIVED_FOLDER, Exclusion, Rules};
pub(crate) use stamp::{Stamp, Volumes};
pub(crate) use walk::{Found, Listing, walk};

use crate::{Error, Progress, Result, output};

/// A file or folder that could not be used, or not whole.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Skipped {
    /// Where it is.
    #[serde(flatten, serialize_with = "output::path_fields")]
    pub path: PathBuf,
    /// Why.
    pub reason: String,
}

/// What [`pictures_in`] found.
#[derive(Clone, Debug, Default)]
pub struct Pictures {
    /// The files that start like a picture or are named like one: absolute, sorted, each once.
    pub paths: Vec<PathBuf>,
    /// What could not be looked at, and the kinds that are not read, such as camera RAW.
    pub skipped: Vec<Skipped>,
}

/// Lists the pictures below a folder, leaving out what an index would.
pub fn pictures_in(folder: &Path, progress: &dyn Progress) -> Result<Pictures> {
    let folder = existing(folder)?;
    folder.read_dir().map_err(Error::io("list", &folder))?;
    let (mut pictures, mut files) = (Pictures::default(), Vec::new());
    walk(&folder, &Rules::default(), &Volumes::default(), progress, |path, listing| {
        match listing {
            Ok(listing) => {
                pictures.skipped.extend(listing.reportable(path));
                let found = listing.files.iter();
                files.extend(found.map(|file| (file.link, path.join(&file.name), file.stamp)));
            }
            Err(error) => {
                pictures.skipped.push(Skipped { path: path.into(), reason: error.to_string() });
            }
        }
        Ok(true)
    })?;
    files.sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
    let mut seen = HashSet::new();
    files.retain(|(_, _, stamp)| seen.insert(*stamp));
    let judged: Vec<_> =
        files.into_par_iter().map(|(_, path, _)| (read::judge(&path), path)).collect();
    for (support, path) in judged {
        let reason = match support {
            Ok(Support::Picture) => {
                pictures.paths.push(path);
                continue;
            }
            Ok(Support::Other) => continue,
            Ok(Support::Unsupported(kind)) => {
                lookalike_picture::Error::Unsupported(kind).to_string()
            }
            Err(error) => error.reason(),
        };
        pictures.skipped.push(Skipped { path, reason });
    }
    pictures.paths.sort();
    pictures.skipped.sort();
    Ok(pictures)
}

/// The user's own folders.
pub(crate) fn home() -> Result<directories::BaseDirs> {
    directories::BaseDirs::new()
        .ok_or_else(|| Error::invalid("you have no home folder", "set `HOME`"))
}

/// The one absolute name of something that must exist.
pub(crate) fn existing(path: &Path) -> Result<PathBuf> {
    dunce::canonicalize(path).map_err(Error::io("read", path))
}

/// As [`existing`], for something that may be gone: whatever part of the path remains is resolved.
pub(crate) fn resolved(path: &Path) -> Result<PathBuf> {
    let absolute = std::path::absolute(path).map_err(Error::io("find", path))?;
    let resolve = |ancestor: &Path| {
        let mut path = dunce::canonicalize(ancestor).ok()?;
        path.extend(absolute.strip_prefix(ancestor).ok()?);
        Some(path)
    };
    Ok(absolute.ancestors().find_map(resolve).unwrap_or_else(|| absolute.clone()))
}

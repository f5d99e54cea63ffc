//! Files, paths and text on their way out.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use lookalike_picture::Picture;
use serde::Serializer;
use serde::ser::SerializeMap;

use crate::{Error, Result};

/// Fails if writing `output` would replace one of `inputs`.
pub fn keep_inputs<P: AsRef<Path>>(
    output: &Path,
    inputs: impl IntoIterator<Item = P>,
) -> Result<()> {
    let Ok(target) = output.canonicalize() else { return Ok(()) };
    if inputs.into_iter().any(|input| input.as_ref().canonicalize().is_ok_and(|p| p == target)) {
        let problem = format!("the output {} is also an input", output.display());
        return Err(Error::invalid(problem, "name another file to write"));
    }
    Ok(())
}

/// Writes a file whole or not at all.
pub fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        let problem = format!("{} is not a regular file", path.display());
        return Err(Error::invalid(problem, "name a file to write"));
    }
    let attempt = || {
        let absolute = std::path::absolute(path)?;
        let folder = absolute.parent().unwrap_or(&absolute);
        folder.metadata()?;
        let mut file = tempfile::Builder::new()
            .prefix(".lookalike-")
            .make_in(folder, |path| std::fs::File::create_new(path))?;
        let mut buffered = BufWriter::new(file.as_file_mut());
        write(&mut buffered)?;
        buffered.into_inner()?.sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    attempt().map_err(Error::io("write", path))
}

/// Writes a picture, whole or not at all, in the format that the path's extension names.
pub fn write_picture(path: &Path, picture: &Picture) -> Result<()> {
    let bytes = picture.encode(path).map_err(|error| {
        Error::invalid(
            format!("cannot write {}: {error}", path.display()),
            "name a .png or .jpg file",
        )
    })?;
    write_whole(path, |file| file.write_all(&bytes))
}

/// For `#[serde(flatten, serialize_with = …)]`: writes `path`, and for a name that is not UTF-8
/// also `path_bytes`, in base64.
pub fn path_fields<S: Serializer>(path: &Path, to: S) -> std::result::Result<S::Ok, S::Error> {
    named_path_fields("path", path, to)
}

/// As [`path_fields`], with another name than `path`.
pub fn named_path_fields<S: Serializer>(
    name: &str,
    path: &Path,
    to: S,
) -> std::result::Result<S::Ok, S::Error> {
    let mut fields = to.serialize_map(None)?;
    fields.serialize_entry(name, &path.to_string_lossy())?;
    if let Some(bytes) = path_bytes(path) {
        fields.serialize_entry(&format!("{name}_bytes"), &bytes)?;
    }
    fields.end()
}

/// A path's bytes in base64, if it is not UTF-8.
pub fn path_bytes(path: &Path) -> Option<String> {
    path.to_str().is_none().then(|| BASE64_STANDARD.encode(path.as_os_str().as_encoded_bytes()))
}

/// Text for a CSV cell. What a spreadsheet would run as a formula gets a leading apostrophe.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

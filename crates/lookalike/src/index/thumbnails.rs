//! Thumbnails for the web page, cached by content so that they outlast moves and offline drives.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use super::{Entry, Index};
use crate::{ContentHash, Error, Input, Result};

const SIDE: u32 = 320;

impl Index {
    /// A picture as a JPEG with no side longer than 320.
    pub fn thumbnail(&self, entry: &Entry) -> Result<Vec<u8>> {
        let folder = self.thumbnails().join(format!("{:02x}", entry.hash.0[0]));
        let cached = folder.join(entry.hash.to_string());
        // Each file ends with the hash of the rest, so one that is damaged is made again.
        if let Ok(bytes) = fs::read(&cached)
            && let Some((jpeg, hash)) = bytes.split_last_chunk()
            && ContentHash::of(jpeg).0 == *hash
        {
            return Ok(jpeg.to_vec());
        }
        let (jpeg, hash) = Input::from(&entry.path).read(|source| {
            Ok((source.thumbnail(SIDE)?.to_jpeg()?, ContentHash::of(source.bytes())))
        })?;
        if hash == entry.hash {
            // On a full disk the thumbnail is still shown.
            let _ = fs::create_dir_all(&folder).and_then(|()| {
                fs::File::create(cached)?
                    .write_all(&[&jpeg[..], &ContentHash::of(&jpeg).0].concat())
            });
        }
        Ok(jpeg)
    }

    /// Removes the thumbnails of pictures that the index no longer holds.
    pub(super) fn drop_stale_thumbnails(&self) -> Result<()> {
        let on = self.connect()?;
        let mut held = on.prepare_cached("SELECT 1 FROM content WHERE hash = unhex(?)")?;
        let listed = |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten();
        for file in listed(self.thumbnails()).flat_map(|folder| listed(folder.path())) {
            if !held.exists([file.file_name().to_string_lossy()])? {
                fs::remove_file(file.path()).map_err(Error::io("remove", &file.path()))?;
            }
        }
        Ok(())
    }

    fn thumbnails(&self) -> PathBuf {
        self.derived().join("thumbnails")
    }
}

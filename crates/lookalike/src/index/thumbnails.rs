//! Thumbnails for the web page, cached by content so that they outlast moves and offline drives.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use lookalike_picture::Source;

use super::catalogue::{all, content_of, run};
use super::{Entry, Index};
use crate::{ContentHash, Error, Input, Result};

const SIDE: u32 = 320;

impl Index {
    /// Has its updates keep the thumbnails of pictures that are slow to decode, such as a phone's
    /// HEIC files, while their pixels are at hand.
    #[must_use]
    pub fn with_thumbnails_ahead(self) -> Self {
        Self { thumbnails_ahead: true, ..self }
    }

    /// A picture as a JPEG with no side longer than 320.
    pub fn thumbnail(&self, entry: &Entry) -> Result<Vec<u8>> {
        let cached = self.thumbnail_path(entry.hash);
        // Each file ends with the hash of the rest, so one that is damaged is made again.
        if let Ok(bytes) = fs::read(&cached)
            && let Some((jpeg, hash)) = bytes.split_last_chunk()
            && ContentHash::of(jpeg).0 == *hash
        {
            return Ok(jpeg.to_vec());
        }
        let (jpeg, hash) = Input::from(&entry.path)
            .read(|source| Ok((source.preview(SIDE)?, ContentHash::of(source.bytes()))))?;
        if hash == entry.hash {
            self.keep_thumbnail(hash, &jpeg);
            // An update may have dropped the picture meanwhile.
            if content_of(&*self.connect()?, hash)?.is_none() {
                let _ = fs::remove_file(&cached);
            }
        }
        Ok(jpeg)
    }

    /// For an update that has just described a picture.
    pub(super) fn offer_thumbnail(&self, hash: ContentHash, source: &Source) {
        if self.thumbnails_ahead
            && source.is_slow_to_decode()
            && let Ok(jpeg) = source.preview(SIDE)
        {
            self.keep_thumbnail(hash, &jpeg);
        }
    }

    /// If it cannot be kept, as on a full disk, it is made again when it is asked for.
    fn keep_thumbnail(&self, hash: ContentHash, jpeg: &[u8]) {
        let path = self.thumbnail_path(hash);
        let _ = path.parent().map(fs::create_dir_all);
        let _ = fs::write(&path, [jpeg, &ContentHash::of(jpeg).0].concat());
    }

    /// Removes the thumbnails of the pictures that were dropped. The caller is the writer.
    pub(super) fn drop_stale_thumbnails(&self) -> Result<()> {
        let on = self.connect()?;
        let sql = "SELECT hash FROM dropped";
        for hash in all::<_, Vec<_>>(&on, sql, [], |row| row.get(0).map(ContentHash))? {
            let path = self.thumbnail_path(hash);
            match fs::remove_file(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                removed => removed.map_err(Error::io("remove", &path))?,
            }
        }
        run(&on, "DELETE FROM dropped", []).map(drop)
    }

    fn thumbnail_path(&self, hash: ContentHash) -> PathBuf {
        let name = hash.to_string();
        self.derived().join("thumbnails").join(&name[..2]).join(name)
    }
}

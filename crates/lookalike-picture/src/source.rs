//! A file's bytes or some pixels, and the views that they yield.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::sync::{Arc, OnceLock};

use image::imageops;

use crate::picture::fit;
use crate::{Error, Info, Metadata, Picture, Planes, Region, Result, SMALL_SIDE};

/// What to do with a file, judged before all of it is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    /// Read it: it starts like a picture, or is named like one and so deserves a reason.
    Picture,
    /// Count it by kind, such as `camera RAW` or `video`.
    Unsupported(&'static str),
    /// It is something else: a document, a sidecar.
    Other,
}

/// Judges a file by its first 4,096 bytes and its name.
pub fn support(head: &[u8], name: &OsStr) -> Support {
    if image::guess_format(head).is_ok() || image::ImageFormat::from_path(name).is_ok() {
        Support::Picture
    } else {
        Support::Other
    }
}

/// One picture, from a file's bytes or from pixels. Views are made when first asked for.
pub struct Source<'a> {
    bytes: Cow<'a, [u8]>,
    info: Info,
    full: Arc<Picture>,
    small: OnceLock<Planes>,
}

impl<'a> Source<'a> {
    /// Reads the header. The format comes from the content.
    pub fn from_bytes(bytes: impl Into<Cow<'a, [u8]>>) -> Result<Self> {
        let bytes = bytes.into();
        let image = image::load_from_memory(&bytes).map_err(|e| Error::Damaged(e.to_string()))?;
        let picture = Picture::new(image.width(), image.height(), image.into_rgb8().into_vec())?;
        Ok(Self { bytes, ..Self::from_picture(picture) })
    }

    /// Wraps pixels.
    pub fn from_picture(picture: Picture) -> Self {
        let info = Info { format: "pixels", width: picture.width(), height: picture.height() };
        Self { bytes: Cow::Borrowed(&[]), info, full: Arc::new(picture), small: OnceLock::new() }
    }

    /// A part of the picture, as a source of its own.
    pub fn region(&self, region: Region) -> Result<Source<'static>> {
        let Region { x, y, width, height } = region;
        let part = imageops::crop_imm(&self.image(), x, y, width, height).to_image();
        Ok(Source::from_picture(Picture::new(part.width(), part.height(), part.into_vec())?))
    }

    /// The file's bytes; empty for pixels.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The format, and the size as displayed.
    pub fn info(&self) -> Info {
        self.info
    }

    /// What the file holds besides its first picture.
    pub fn metadata(&self) -> Metadata {
        Metadata { bit_depth: 8, ..Metadata::default() }
    }

    /// What was wrong with the file, if a view made so far could read only part of it.
    pub fn damage(&self) -> Option<String> {
        None
    }

    /// The picture shrunk by area, or enlarged, to a longest side of [`SMALL_SIDE`].
    pub fn small(&self) -> Result<&Planes> {
        let picture = self.resized(SMALL_SIDE)?;
        Ok(self.small.get_or_init(|| Planes::of(&picture)))
    }

    /// The picture at full size.
    pub fn picture(&self) -> Result<Arc<Picture>> {
        Ok(self.full.clone())
    }

    /// The picture with no side longer than `side`. It is never enlarged.
    pub fn thumbnail(&self, side: u32) -> Result<Picture> {
        self.resized(side.min(self.info.width.max(self.info.height)))
    }

    fn resized(&self, side: u32) -> Result<Picture> {
        let (width, height) = fit(self.info.width, self.info.height, side);
        let resized = if width <= self.info.width {
            imageops::thumbnail(&self.image(), width, height)
        } else {
            imageops::resize(&self.image(), width, height, imageops::FilterType::Triangle)
        };
        Picture::new(width, height, resized.into_vec())
    }

    fn image(&self) -> image::RgbImage {
        let Info { width, height, .. } = self.info;
        image::RgbImage::from_vec(width, height, self.full.rgb().to_vec()).expect("sized")
    }
}

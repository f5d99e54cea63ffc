//! A file's bytes or some pixels, and the views that they yield.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use crate::file::{File, MAX_HALVINGS, cached};
use crate::jpeg::Purpose;
use crate::picture::fit;
use crate::{Error, Info, Metadata, Picture, Planes, Region, Result, SMALL_SIDE, dct, resample};

const PREVIEW_QUALITY: u8 = 85;

/// One picture, from a file's bytes or from pixels. Views are made when first asked for.
///
/// ```
/// use lookalike_picture::{Picture, Source};
///
/// let png = Picture::new(600, 400, vec![200; 600 * 400 * 3])?.encode("grey.png")?;
/// let source = Source::from_bytes(png)?;
/// assert_eq!((source.info().format, source.info().width), ("png", 600));
/// assert_eq!(source.thumbnail(150)?.size(), (150, 100));
/// # Ok::<(), lookalike_picture::Error>(())
/// ```
pub struct Source<'a> {
    content: Content<'a>,
    info: Info,
    small: OnceLock<Planes>,
}

enum Content<'a> {
    Pixels(Arc<Picture>),
    /// `shared` is a copy of the bytes, made for the first region, which may outlive them.
    File {
        file: Arc<File>,
        bytes: Cow<'a, [u8]>,
        shared: OnceLock<Arc<[u8]>>,
    },
    Part(Part),
}

/// A region of a file. All regions of one file share what is decoded of it.
struct Part {
    file: Arc<File>,
    bytes: Arc<[u8]>,
    region: Region,
}

impl<'a> Source<'a> {
    /// Reads the header. The format comes from the content.
    pub fn from_bytes(bytes: impl Into<Cow<'a, [u8]>>) -> Result<Self> {
        crate::heap::keep_freed_pages();
        let bytes = bytes.into();
        let file = Arc::new(File::open(&bytes)?);
        let info = file.info;
        let content = Content::File { file, bytes, shared: OnceLock::new() };
        Ok(Self { content, info, small: OnceLock::new() })
    }

    /// Wraps pixels.
    pub fn from_picture(picture: impl Into<Arc<Picture>>) -> Self {
        let picture = picture.into();
        let info = Info { format: "pixels", width: picture.width(), height: picture.height() };
        Self { content: Content::Pixels(picture), info, small: OnceLock::new() }
    }

    /// A part of the picture, as a source of its own. Nothing is decoded until a view is asked for.
    pub fn region(&self, region: Region) -> Result<Source<'static>> {
        region.check((self.info.width, self.info.height))?;
        let part = match &self.content {
            Content::Pixels(picture) => return Ok(Source::from_picture(picture.crop(region)?)),
            Content::File { file, bytes, shared } => {
                let bytes = shared.get_or_init(|| bytes.as_ref().into()).clone();
                Part { file: file.clone(), bytes, region }
            }
            Content::Part(Part { file, bytes, region: outer }) => {
                let region = Region { x: outer.x + region.x, y: outer.y + region.y, ..region };
                Part { file: file.clone(), bytes: bytes.clone(), region }
            }
        };
        let info = Info { format: "pixels", width: region.width, height: region.height };
        Ok(Source { content: Content::Part(part), info, small: OnceLock::new() })
    }

    /// The file's bytes; empty for pixels and regions.
    pub fn bytes(&self) -> &[u8] {
        match &self.content {
            Content::File { bytes, .. } => bytes,
            _ => &[],
        }
    }

    /// The format, and the size as displayed.
    pub fn info(&self) -> Info {
        self.info
    }

    /// What the file holds besides its first picture.
    pub fn metadata(&self) -> Metadata {
        match &self.content {
            Content::File { file, bytes, .. } => file.metadata(bytes),
            _ => Metadata { bit_depth: 8, ..Metadata::default() },
        }
    }

    /// Whether the file stores opacity, which every view flattens over white.
    pub fn has_alpha(&self) -> bool {
        matches!(&self.content, Content::File { file, bytes, .. } if file.has_alpha(bytes))
    }

    /// Whether even a small view takes decompressing every pixel of a large picture.
    pub fn is_slow_to_decode(&self) -> bool {
        matches!(&self.content, Content::File { file, .. } if file.is_slow_to_decode())
    }

    /// What was wrong with the file, if a view made so far could read only part of it.
    pub fn damage(&self) -> Option<String> {
        match &self.content {
            Content::File { file, .. } | Content::Part(Part { file, .. }) => file.damage(),
            Content::Pixels(_) => None,
        }
    }

    /// The blocks of a whole `.btc` file, for which no pixel is rebuilt.
    pub fn stream(&self) -> Option<&lookalike_btc::Stream> {
        match &self.content {
            Content::File { file, .. } => file.stream.as_ref(),
            _ => None,
        }
    }

    /// The picture shrunk by area, or enlarged, to a longest side of [`SMALL_SIDE`].
    pub fn small(&self) -> Result<&Planes> {
        let (width, height) = fit(self.info.width, self.info.height, SMALL_SIDE);
        cached(&self.small, || match &self.content {
            Content::Pixels(picture) => Ok(resample::planes(picture, width, height)),
            Content::File { file, bytes, .. } => file.planes(bytes, (width, height)),
            Content::Part(part) => Ok(resample::planes(&part.at_least(SMALL_SIDE)?, width, height)),
        })
    }

    /// The picture at full size.
    pub fn picture(&self) -> Result<Arc<Picture>> {
        match &self.content {
            Content::Pixels(picture) => Ok(picture.clone()),
            Content::File { file, bytes, .. } => file.halved(bytes, 0),
            Content::Part(part) => part.at_least(u32::MAX).map(Arc::new),
        }
    }

    /// The picture with no side longer than `side`. It is never enlarged.
    pub fn thumbnail(&self, side: u32) -> Result<Picture> {
        self.shrunk(side, Purpose::Measuring)
    }

    /// A JPEG to show, with no side longer than `side`. From a large JPEG it may be a little softer
    /// than the [`thumbnail`](Self::thumbnail), and is then quicker to make.
    pub fn preview(&self, side: u32) -> Result<Vec<u8>> {
        self.shrunk(side, Purpose::Showing)?.to_jpeg_at(PREVIEW_QUALITY)
    }

    fn shrunk(&self, side: u32, purpose: Purpose) -> Result<Picture> {
        if side >= self.info.width.max(self.info.height) {
            return self.picture().map(Arc::unwrap_or_clone);
        }
        let (width, height) = fit(self.info.width, self.info.height, side);
        Ok(match &self.content {
            Content::Pixels(picture) => resample::picture(picture, width, height),
            Content::File { file, bytes, .. } => {
                Arc::unwrap_or_clone(file.picture(bytes, (width, height), purpose)?)
            }
            Content::Part(part) => resample::picture(&part.at_least(side)?, width, height),
        })
    }

    /// For each 8x8 block of luma, in no set order: its DC coefficient plus 1024, and the first
    /// three AC coefficients in zigzag order. A JPEG gives its own, with no inverse transform.
    pub fn luma_coefficients(&self) -> Result<Vec<[f32; 4]>> {
        let own = match &self.content {
            Content::File { file, bytes, .. } => file.luma_coefficients(bytes),
            _ => None,
        };
        own.unwrap_or_else(|| Ok(dct::luma_coefficients(&*self.picture()?)))
    }
}

impl Part {
    /// The region, cut from the smallest halving of the picture that leaves it twice `side`.
    fn at_least(&self, side: u32) -> Result<Picture> {
        let Region { x, y, width, height } = self.region;
        let spare = width.max(height) / side.max(SMALL_SIDE) / 2;
        let mut times = spare.max(1).ilog2().min(MAX_HALVINGS);
        let picture = loop {
            match self.file.halved(&self.bytes, times) {
                // Less detail serves any view but the one at full size.
                Err(Error::TooLarge(_)) if side != u32::MAX && times < MAX_HALVINGS => times += 1,
                picture => break picture?,
            }
        };
        let span = |start: u32, length: u32, from: u32, to: u32| {
            let scale = |at| (f64::from(at) * f64::from(to) / f64::from(from)).round() as u32;
            let first = scale(start).min(to - 1);
            (first, scale(start + length).max(first + 1) - first)
        };
        let (x, width) = span(x, width, self.file.info.width, picture.width());
        let (y, height) = span(y, height, self.file.info.height, picture.height());
        picture.crop(Region { x, y, width, height })
    }
}

//! An opened file: its pixels at any size, upright and in sRGB.

use std::sync::{Arc, OnceLock};

use lookalike_btc::Stream;

use crate::color::{Profile, Transform};
use crate::format::{Format, guarded};
use crate::jpeg::Purpose;
use crate::orientation::Orientation;
use crate::raster::{Raster, remember};
use crate::{Error, Info, Metadata, Picture, Planes, Result};
use crate::{identify, jpeg, limits, memory, metadata, resample};

/// How many times a picture is halved, at most, before a region is cut from it.
pub(crate) const MAX_HALVINGS: u32 = 3;

/// What is known of a file. Its bytes stay with the caller, who passes the same ones each time.
pub(crate) struct File {
    format: &'static Format,
    pub info: Info,
    orientation: Orientation,
    transform: Option<Transform>,
    decoder: Decoder,
    /// The blocks of a `.btc` file.
    pub stream: Option<Stream>,
    halved: [OnceLock<Arc<Picture>>; MAX_HALVINGS as usize + 1],
}

enum Decoder {
    /// Our own reader, which reads only the coefficients that a size needs; and the damage it met.
    Jpeg(Box<lookalike_jpeg::Header>, OnceLock<&'static str>),
    Raster(Raster),
}

impl File {
    /// Reads the header, and refuses what is past the limits.
    pub fn open(bytes: &[u8]) -> Result<Self> {
        limits::check_file_size(bytes.len() as u64)?;
        let format = identify::format_of(bytes)?;
        let mut header = guarded(|| (format.header)(bytes))?;
        limits::check_picture(header.size.0, header.size.1, 0)?;
        let transform = header.profile.take().and_then(Profile::transform);
        let decoder = match (format.name == "jpeg").then(|| lookalike_jpeg::Header::parse(bytes)) {
            Some(Ok(jpeg)) => Decoder::Jpeg(Box::new(jpeg), OnceLock::new()),
            Some(Err(lookalike_jpeg::Error::Malformed(why))) => return Err(Error::damaged(why)),
            _ => Decoder::Raster(Raster::new(format, &header, transform.clone())?),
        };
        let (width, height) = header.orientation.size(header.size);
        Ok(Self {
            format,
            info: Info { format: format.name, width, height },
            orientation: header.orientation,
            transform: transform.filter(|transform| transform.applies(header.grey)),
            decoder,
            stream: (format.name == "btc").then(|| Stream::from_bytes(bytes)).transpose()?,
            halved: Default::default(),
        })
    }

    pub fn metadata(&self, bytes: &[u8]) -> Metadata {
        let header = (self.format.header)(bytes).expect("it was read on opening");
        metadata::read(&header, bytes)
    }

    pub fn has_alpha(&self, bytes: &[u8]) -> bool {
        (self.format.header)(bytes).is_ok_and(|header| header.alpha)
    }

    pub fn is_slow_to_decode(&self) -> bool {
        matches!(&self.decoder, Decoder::Raster(raster) if raster.is_slow())
    }

    pub fn damage(&self) -> Option<String> {
        match &self.decoder {
            Decoder::Jpeg(_, damage) => damage.get().map(ToString::to_string),
            Decoder::Raster(raster) => raster.damage.get().cloned(),
        }
    }

    /// The planes at a size as displayed.
    pub fn planes(&self, bytes: &[u8], size: (u32, u32)) -> Result<Planes> {
        let (width, height) = self.orientation.size(size);
        let planes = match &self.decoder {
            // A profile applies to RGB, before chroma is halved.
            _ if self.transform.is_some() => {
                return Ok(Planes::of(&*self.picture(bytes, size, Purpose::Measuring)?));
            }
            Decoder::Jpeg(header, damage) => {
                noting(damage, guarded(|| jpeg::planes(header, bytes, width, height))?)
            }
            Decoder::Raster(raster) => {
                resample::planes(&*raster.at_least(bytes, (width, height))?, width, height)
            }
        };
        Ok(self.orientation.planes(planes))
    }

    /// The picture at a size as displayed.
    pub fn picture(
        &self,
        bytes: &[u8],
        size: (u32, u32),
        purpose: Purpose,
    ) -> Result<Arc<Picture>> {
        let (width, height) = self.orientation.size(size);
        // Turning a picture on its side copies it.
        let turning = if self.orientation.transposes() { 6 } else { 0 };
        let turning = turning * u64::from(width) * u64::from(height);
        limits::check_picture(size.0, size.1, turning)?;
        let stored = match &self.decoder {
            Decoder::Jpeg(header, damage) => {
                let needed = jpeg::picture_bytes(header, width, height, purpose);
                limits::check_picture(self.info.width, self.info.height, needed)?;
                let _decoding = memory::DECODING.take(needed);
                let read = || jpeg::picture(header, bytes, width, height, purpose);
                Arc::new(noting(damage, guarded(read)?))
            }
            Decoder::Raster(raster) => match raster.at_least(bytes, (width, height))? {
                picture if picture.size() == (width, height) => picture,
                picture => Arc::new(resample::picture(&picture, width, height)),
            },
        };
        if self.orientation.is_upright() && self.transform.is_none() {
            return Ok(stored);
        }
        let _turning = memory::DECODING.take(turning);
        let upright = self.orientation.picture(Arc::unwrap_or_clone(stored));
        Ok(Arc::new(self.transform.iter().fold(upright, |picture, to_srgb| to_srgb.apply(picture))))
    }

    /// The picture halved up to [`MAX_HALVINGS`] times, remembered.
    pub fn halved(&self, bytes: &[u8], times: u32) -> Result<Arc<Picture>> {
        let Info { width, height, .. } = self.info;
        let size = (width.div_ceil(1 << times), height.div_ceil(1 << times));
        cached(&self.halved[times as usize], || self.picture(bytes, size, Purpose::Measuring))
            .cloned()
    }

    /// A JPEG's own coefficients, if it is one that our reader takes.
    pub fn luma_coefficients(&self, bytes: &[u8]) -> Option<Result<Vec<[f32; 4]>>> {
        let Decoder::Jpeg(header, damage) = &self.decoder else { return None };
        let read = || jpeg::luma_coefficients(header, bytes, self.orientation.to_exif());
        Some(guarded(read).map(|found| noting(damage, found)))
    }
}

fn noting<T>(cell: &OnceLock<&'static str>, (value, damage): (T, Option<&'static str>)) -> T {
    remember(cell, damage);
    value
}

/// Makes the value outside the cell's lock, so that a thread never waits here for another.
pub(crate) fn cached<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}

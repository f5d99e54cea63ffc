//! Writes a picture as a file's bytes.

use std::io::Cursor;
use std::path::Path;

use image::codecs::pnm::{PnmEncoder, PnmSubtype, SampleEncoding};
use image::{ExtendedColorType, ImageEncoder, ImageFormat};
use jpeg_encoder::{ChromaSubsamplingMethod, ColorType, Encoder};

use crate::{Error, Picture, Result};

/// From this quality up, the encoder keeps all the chroma.
const JPEG_QUALITY: u8 = 90;

impl Picture {
    /// The bytes of a file in the format that the extension of `name` stands for: `jpg`, `png`,
    /// `webp` (lossless), `gif`, `bmp`, `tif` or `ppm`.
    pub fn encode(&self, name: impl AsRef<Path>) -> Result<Vec<u8>> {
        let (rgb, (width, height), color) = (self.rgb(), self.size(), ExtendedColorType::Rgb8);
        let mut file = Cursor::new(Vec::new());
        let outcome = match ImageFormat::from_path(name) {
            Ok(ImageFormat::Jpeg) => return self.to_jpeg(),
            Ok(ImageFormat::Pnm) => PnmEncoder::new(&mut file)
                .with_subtype(PnmSubtype::Pixmap(SampleEncoding::Binary))
                .write_image(rgb, width, height, color),
            Ok(format) if format.writing_enabled() => {
                image::write_buffer_with_format(&mut file, rgb, width, height, color, format)
            }
            _ => {
                let cure = "the name must end in .jpg, .png, .webp, .gif, .bmp, .tif or .ppm";
                return Err(Error::Encoding(cure.into()));
            }
        };
        outcome.map_err(|error| Error::Encoding(error.to_string()))?;
        Ok(file.into_inner())
    }

    /// The bytes of a JPEG file.
    pub fn to_jpeg(&self) -> Result<Vec<u8>> {
        self.to_jpeg_at(JPEG_QUALITY)
    }

    pub(crate) fn to_jpeg_at(&self, quality: u8) -> Result<Vec<u8>> {
        let (Ok(width), Ok(height)) = (self.width().try_into(), self.height().try_into()) else {
            return Err(Error::Encoding("a JPEG has no side over 65,535 pixels".into()));
        };
        // This encoder has vector kernels, and that of `image` has none.
        let mut file = Vec::new();
        let mut encoder = Encoder::new(&mut file, quality);
        encoder.set_chroma_subsampling_method(ChromaSubsamplingMethod::Average);
        let outcome = encoder.encode(self.rgb(), width, height, ColorType::Rgb);
        outcome.map_err(|error| Error::Encoding(error.to_string()))?;
        Ok(file)
    }

    /// The bytes of a PNG file.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        self.encode("picture.png")
    }
}

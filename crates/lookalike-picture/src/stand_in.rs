//! Stands in for the JPEG reader and the resampler until they are in the tree.
#![allow(dead_code)]

pub mod lookalike_jpeg {
    pub struct Header;
    pub enum Error {
        Unsupported,
        Malformed(&'static str),
    }
    impl Header {
        pub fn parse(_: &[u8]) -> Result<Self, Error> {
            Err(Error::Unsupported)
        }
    }
    pub struct Segment<'a> {
        pub marker: u8,
        pub data: &'a [u8],
    }
    pub fn segments(bytes: &[u8]) -> impl Iterator<Item = Segment<'_>> {
        let mut rest = &bytes[2..];
        std::iter::from_fn(move || {
            let at = rest.windows(2).position(|pair| matches!(pair, [0xFF, 1..=0xFE]))?;
            let &[_, marker, high, low] = rest[at..].first_chunk()?;
            let end = at + 2 + usize::from(u16::from_be_bytes([high, low]));
            let data = rest.get(at + 4..end)?;
            rest = if marker == 0xDA { &[] } else { &rest[end..] };
            Some(Segment { marker, data })
        })
    }
}

pub mod jpeg {
    use super::lookalike_jpeg::Header;
    use crate::{Picture, Planes, Result};
    type Read<T> = Result<(T, Option<&'static str>)>;
    pub fn planes(_: &Header, _: &[u8], _: u32, _: u32) -> Read<Planes> {
        unreachable!()
    }
    pub fn picture(_: &Header, _: &[u8], _: u32, _: u32) -> Read<Picture> {
        unreachable!()
    }
    pub fn luma_coefficients(_: &Header, _: &[u8], _: u8) -> Read<Vec<[f32; 4]>> {
        unreachable!()
    }
}

pub mod dct {
    pub fn luma_coefficients(_: &crate::Picture) -> Vec<[f32; 4]> {
        unimplemented!()
    }
}

pub mod resample {
    use crate::{Picture, Planes};
    use image::imageops;
    pub fn picture(picture: &Picture, width: u32, height: u32) -> Picture {
        let image =
            image::RgbImage::from_vec(picture.width(), picture.height(), picture.rgb().to_vec())
                .expect("sized");
        let resized = if width <= picture.width() {
            imageops::thumbnail(&image, width, height)
        } else {
            imageops::resize(&image, width, height, imageops::FilterType::Triangle)
        };
        Picture::new(width, height, resized.into_vec()).expect("sized")
    }
    pub fn planes(from: &Picture, width: u32, height: u32) -> Planes {
        Planes::of(&picture(from, width, height))
    }
}

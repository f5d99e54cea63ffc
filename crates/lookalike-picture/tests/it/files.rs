//! Makes the files that the tests read.

use lookalike_picture::{Picture, Source};

/// The extensions of the formats that we write.
pub const WRITTEN: [&str; 7] = ["jpg", "png", "webp", "gif", "bmp", "tif", "ppm"];

/// A smooth picture that looks different after every turn and mirroring.
pub fn scene(width: u32, height: u32) -> Picture {
    let pixel = |at: u32| {
        let (x, y) = (at % width * 200 / width, at / width * 200 / height);
        [30 + x, 30 + y, 40 + x * y / 250].map(|level| level as u8)
    };
    Picture::new(width, height, (0..width * height).flat_map(pixel).collect()).unwrap()
}

pub fn flat(color: [u8; 3]) -> Picture {
    Picture::new(16, 16, color.repeat(256)).unwrap()
}

pub fn encode(picture: &Picture, extension: &str) -> Vec<u8> {
    picture.encode(format!("picture.{extension}")).unwrap()
}

pub fn read(bytes: &[u8]) -> Picture {
    Picture::clone(&Source::from_bytes(bytes).unwrap().picture().unwrap())
}

/// A file of the public test material.
pub fn shared(path: &str) -> Option<Vec<u8>> {
    lookalike_testkit::shared(path).map(|path| std::fs::read(path).unwrap())
}

pub fn mean_difference(a: &[u8], b: &[u8]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.len() as f64
}

/// The JPEG with one more segment at its start.
pub fn with_segment(jpeg: &[u8], marker: u8, parts: &[&[u8]]) -> Vec<u8> {
    let data = parts.concat();
    [&jpeg[..2], &[0xFF, marker], &(data.len() as u16 + 2).to_be_bytes(), &data, &jpeg[2..]]
        .concat()
}

pub fn png_chunk(kind: &[u8; 4], content: &[u8]) -> Vec<u8> {
    let (named, mut crc) = ([kind, content].concat(), flate2::Crc::new());
    crc.update(&named);
    [&(content.len() as u32).to_be_bytes(), &named[..], &crc.sum().to_be_bytes()].concat()
}

/// The PNG with one more chunk after its header.
pub fn with_chunk(png: &[u8], kind: &[u8; 4], content: &[u8]) -> Vec<u8> {
    [&png[..33], &png_chunk(kind, content), &png[33..]].concat()
}

pub fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, bytes).unwrap();
    encoder.finish().unwrap()
}

/// The value of a TIFF tag.
#[derive(Clone)]
pub enum Value<'a> {
    Number(u32),
    Fraction(u32, u32),
    Bytes(&'a [u8]),
    /// Stored elsewhere; the tag holds the offset.
    Pointer(&'a [u8]),
    Directory(&'a [(u16, Value<'a>)]),
}

/// A little-endian TIFF file or EXIF block.
pub fn tiff(tags: &[(u16, Value)]) -> Vec<u8> {
    let mut file = b"II*\0\x08\0\0\0".to_vec();
    append_directory(&mut file, tags);
    file
}

fn append_directory(file: &mut Vec<u8>, tags: &[(u16, Value)]) {
    file.extend((tags.len() as u16).to_le_bytes());
    let entries = file.len();
    file.resize(entries + 12 * tags.len() + 4, 0);
    for (index, (tag, value)) in tags.iter().enumerate() {
        let end = file.len() as u32;
        let (kind, count, field): (u16, usize, u32) = match *value {
            Value::Number(number) => (4, 1, number),
            Value::Fraction(..) => (5, 1, end),
            Value::Bytes(bytes @ [_, _, _, _, _, ..]) => (7, bytes.len(), end),
            Value::Bytes(bytes) => {
                (7, bytes.len(), bytes.iter().rfold(0, |high, &byte| high << 8 | u32::from(byte)))
            }
            Value::Pointer(_) | Value::Directory(_) => (4, 1, end),
        };
        match *value {
            Value::Number(_) => {}
            Value::Fraction(over, under) => {
                file.extend([over, under].map(u32::to_le_bytes).concat())
            }
            Value::Bytes(bytes) | Value::Pointer(bytes) => file.extend(bytes),
            Value::Directory(tags) => append_directory(file, tags),
        }
        let words = [u32::from(*tag) | u32::from(kind) << 16, count as u32, field];
        file[entries + 12 * index..][..12].copy_from_slice(&words.map(u32::to_le_bytes).concat());
    }
}

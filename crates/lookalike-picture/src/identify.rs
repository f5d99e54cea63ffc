//! Tells what a file is from its first bytes.

use std::ffi::OsStr;
use std::path::Path;

use crate::format::{self, Format};
use crate::{Error, Result};

/// How much of a file [`support`] wants to see.
pub const HEAD_BYTES: usize = 4096;

pub(crate) const RAW: &str = "camera RAW";
const VIDEO: &str = "video";

/// Names that promise a picture that we read.
const PICTURE_NAMES: &str = "jpg jpeg jpe jfif jif pjpeg mpo png apng gif webp bmp dib tif tiff \
    pbm pgm ppm pnm pam jxl avif avifs heic heif heics heifs hif btc";

/// Kinds that a name alone must tell, when the content has no mark that we know.
const NAMED_KINDS: [(&str, &str); 5] = [
    (RAW, RAW_NAMES),
    (VIDEO, "3g2 3gp avi dv m2ts m4v mkv mov mp4 mpeg mpg mxf ogv vob webm wmv"),
    ("SVG", "svg svgz"),
    ("TGA", "tga"),
    ("PCX", "pcx"),
];
const RAW_NAMES: &str = "3fr arw cr2 cr3 crw dcr dng erf fff gpr iiq k25 kdc mef mos mrw nef nrw \
    orf pef raf rw2 rwl sr2 srf srw x3f";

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

/// Judges a file by its first [`HEAD_BYTES`] bytes and, where they do not tell, by its name.
pub fn support(head: &[u8], name: &OsStr) -> Support {
    let extension = Path::new(name).extension().and_then(OsStr::to_str).unwrap_or_default();
    let named = |names: &str| names.split(' ').any(|name| name.eq_ignore_ascii_case(extension));
    match identify(head) {
        // What marks a TIFF as RAW may lie anywhere in the file.
        Some(Ok(format)) if format.name == "tiff" && named(RAW_NAMES) => Support::Unsupported(RAW),
        Some(Ok(_)) => Support::Picture,
        Some(Err(kind)) => Support::Unsupported(kind),
        None if named(PICTURE_NAMES) => Support::Picture,
        None => match NAMED_KINDS.iter().find(|(_, names)| named(names)) {
            Some((kind, _)) => Support::Unsupported(kind),
            None => Support::Other,
        },
    }
}

/// The format of a whole file, or why it has none that we read.
pub(crate) fn format_of(bytes: &[u8]) -> Result<&'static Format> {
    let reason = match identify(bytes) {
        Some(found) => return found.map_err(Error::Unsupported),
        None if bytes.is_empty() => "the file is empty",
        None if bytes.starts_with(b"\0\x05\x16\x07") => "a macOS resource file, not a picture",
        None if bytes.starts_with(b"version https://git-lfs") => "a Git LFS pointer, not a picture",
        None if markup(bytes).is_some() => "a web page or other markup, not a picture",
        None => "not a picture in any known format",
    };
    Err(Error::NotAPicture(reason.into()))
}

type Identity = std::result::Result<&'static Format, &'static str>;

/// A format that we read, or the name of a kind that we do not.
fn identify(bytes: &[u8]) -> Option<Identity> {
    let has = |at: usize, mark: &[u8]| bytes.get(at..).is_some_and(|rest| rest.starts_with(mark));
    let starts = |marks: &[&[u8]]| marks.iter().any(|mark| has(0, mark));
    Some(match bytes {
        [0xFF, 0xD8, 0xFF, ..] => Ok(&format::JPEG),
        _ if has(0, b"\x89PNG\r\n\x1a\n") => Ok(&format::PNG),
        _ if has(4, b"ftyp") => return by_brand(bytes),
        _ if starts(&[b"GIF87a", b"GIF89a"]) => Ok(&format::GIF),
        _ if has(0, b"RIFF") && has(8, b"WEBP") => Ok(&format::WEBP),
        _ if starts(&[b"\xFF\x0A", b"\0\0\0\x0CJXL \r\n\x87\n"]) => Ok(&format::JXL),
        _ if lookalike_btc::is_btc(bytes) => Ok(&format::BTC),
        _ if starts(&[b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"]) => {
            if format::is_raw(bytes) {
                Err(RAW)
            } else {
                Ok(&format::TIFF)
            }
        }
        [b'B', b'M', ..] if has(15, &[0; 3]) && (12..=124).contains(&bytes[14]) => Ok(&format::BMP),
        [b'P', b'1'..=b'7', rest @ ..] if is_pnm_header(rest) => Ok(&format::PNM),
        _ if starts(&[b"IIRO", b"IIRS", b"MMOR", b"IIU\0", b"FUJIFILM", b"FOVb", b"\0MRM"]) => {
            Err(RAW)
        }
        _ if has(6, b"HEAPCCDR") => Err(RAW),
        _ if has(0, b"8BPS\0") => Err("PSD"),
        _ if has(0, b"gimp xcf ") => Err("XCF"),
        _ if starts(&[b"\0\0\0\x0CjP  ", b"\xFF\x4F\xFF\x51"]) => Err("JPEG 2000"),
        _ if has(0, b"II\xBC") => Err("JPEG XR"),
        _ if has(0, b"\x76\x2F\x31\x01") => Err("OpenEXR"),
        _ if starts(&[b"#?RADIANCE", b"#?RGBE"]) => Err("Radiance HDR"),
        _ if has(0, b"DDS \x7C") => Err("DDS"),
        _ if has(0, b"qoif") => Err("QOI"),
        _ if has(128, b"DICM") => Err("DICOM"),
        _ if has(0, b"SIMPLE  =") => Err("FITS"),
        [0, 0, 1, 0, 1..=255, 0, ..] | [b'i', b'c', b'n', b's', 0, ..] => Err("icon"),
        _ if starts(&[b"\x1A\x45\xDF\xA3", b"FLV\x01", b"\0\0\x01\xBA", b"\0\0\x01\xB3"]) => {
            Err(VIDEO)
        }
        _ if has(0, b"RIFF") && has(8, b"AVI ") => Err(VIDEO),
        [0, _, _, _, rest @ ..] if matches!(rest.get(..4), Some(b"moov" | b"mdat" | b"wide")) => {
            Err(VIDEO)
        }
        // MPEG transport streams, plain and with the time stamps of camcorders.
        _ if (0..8).all(|packet| has(packet * 188, b"G")) => Err(VIDEO),
        _ if (0..8).all(|packet| has(4 + packet * 192, b"G")) => Err(VIDEO),
        _ if markup(bytes).is_some_and(is_svg) => Err("SVG"),
        _ => return None,
    })
}

/// HEIC, AVIF, Canon's CR3, video and sound share a container; its brands tell them apart.
fn by_brand(bytes: &[u8]) -> Option<Identity> {
    let length = u32::from_be_bytes(*bytes.first_chunk()?) as usize;
    let (brands, _) = bytes.get(8..length.min(bytes.len()).min(HEAD_BYTES))?.as_chunks::<4>();
    let any = |wanted: &[&[u8; 4]]| brands.iter().any(|brand| wanted.contains(&brand));
    Some(match brands.first()? {
        b"crx " => Err(RAW),
        b"M4A " | b"M4B " | b"M4P " => return None,
        _ if any(&[b"avif", b"avis"]) => Ok(&format::AVIF),
        _ if any(&[b"heic", b"heix", b"heim", b"heis", b"mif1", b"mif2"]) => Ok(&format::HEIC),
        _ => Err(VIDEO),
    })
}

/// Two letters are no proof: a note may begin with "P1".
fn is_pnm_header(rest: &[u8]) -> bool {
    let field = rest.trim_ascii_start();
    let keys: [&[u8]; 4] = [b"WIDTH", b"HEIGHT", b"DEPTH", b"TUPLTYPE"];
    field.len() < rest.len()
        && (matches!(field, [b'0'..=b'9' | b'#', ..]) || keys.iter().any(|k| field.starts_with(k)))
}

/// The head of the file, if it starts with a tag.
fn markup(bytes: &[u8]) -> Option<&[u8]> {
    let head = &bytes[..bytes.len().min(HEAD_BYTES)];
    let text = head.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(head).trim_ascii_start();
    text.starts_with(b"<").then_some(text)
}

/// Whether the first element, after any declarations and comments, is `svg`.
fn is_svg(text: &[u8]) -> bool {
    let mut tags = text.split(|&byte| byte == b'<');
    let first = tags.find(|tag| tag.first().is_some_and(u8::is_ascii_alphabetic));
    first.is_some_and(|tag| tag.starts_with(b"svg"))
}

//! Reads [`Metadata`] from EXIF and XMP.

use memchr::memmem;

use crate::Metadata;
use crate::format::Header;
use crate::ifd::Directory;
use crate::orientation::Orientation;

pub(crate) const MAKE: u16 = 271;
const MODEL: u16 = 272;
pub(crate) const ORIENTATION: u16 = 274;
const EXPOSURE_TIME: u16 = 33434;
const F_NUMBER: u16 = 33437;
const EXIF_DIRECTORY: u16 = 34665;
const GPS_DIRECTORY: u16 = 34853;
const GPS_LATITUDE: u16 = 2;
const SENSITIVITY: u16 = 34855;
const TIME_TAKEN: u16 = 36867;
const FRACTION_TAKEN: u16 = 37521;

/// The turn that an EXIF block asks for.
pub(crate) fn orientation(exif: Option<&[u8]>) -> Orientation {
    let value = exif.and_then(directory).and_then(|main| main.integer(ORIENTATION));
    Orientation::from_exif(value.unwrap_or(1))
}

/// Gathers what a file's header says.
pub(crate) fn read(header: &Header, bytes: &[u8]) -> Metadata {
    let main = header.exif.as_deref().and_then(directory);
    let child = |tag| main?.children(tag).next();
    let shot = child(EXIF_DIRECTORY);
    let positive = |tag| shot?.fraction(tag).filter(|&value| value > 0.0);
    Metadata {
        taken: shot.and_then(taken),
        camera: main.and_then(camera),
        exposure: positive(EXPOSURE_TIME),
        f_number: positive(F_NUMBER),
        iso: shot.and_then(|shot| shot.integer(SENSITIVITY)).filter(|&iso| iso > 0),
        gps: child(GPS_DIRECTORY).is_some_and(|gps| gps.fraction(GPS_LATITUDE).is_some()),
        bit_depth: header.bit_depth,
        more_frames: header.more_frames,
        video: has_video(header.xmp.as_deref().unwrap_or_default(), bytes),
    }
}

/// Some writers keep JPEG's prefix in other containers too.
fn directory(exif: &[u8]) -> Option<Directory<'_>> {
    Directory::first(exif.strip_prefix(b"Exif\0\0").unwrap_or(exif))
}

fn taken(shot: Directory) -> Option<String> {
    let text = shot.text(TIME_TAKEN)?;
    let mut fields = text.split(|c: char| !c.is_ascii_digit()).map(str::parse::<u16>);
    let [year, month, day, hour, minute, second] = std::array::from_fn(|_| fields.next()?.ok());
    // A camera whose clock was never set writes zeros or blanks.
    let (year, month, day) = (year.filter(|&year| year > 0)?, month?, day?);
    let time = format!("{year:04}-{month:02}-{day:02} {:02}:{:02}:{:02}", hour?, minute?, second?);
    Some(match shot.text(FRACTION_TAKEN) {
        Some(digits) if digits.bytes().all(|c| c.is_ascii_digit()) => format!("{time}.{digits}"),
        _ => time,
    })
}

fn camera(main: Directory) -> Option<String> {
    match (main.text(MAKE), main.text(MODEL)) {
        // "NIKON CORPORATION" makes the "NIKON D70".
        (Some(make), Some(model)) if !model.starts_with(make.split(' ').next()?) => {
            Some(format!("{make} {model}"))
        }
        (make, model) => model.or(make),
    }
}

/// Google's motion photos say so in XMP, and Samsung's end in a table marked `SEFT`. Editors keep
/// such marks and drop the video, so the video's own first box must be found too.
fn has_video(xmp: &[u8], bytes: &[u8]) -> bool {
    let claims = |mark: &str| memmem::find(xmp, mark.as_bytes()).is_some();
    let is_video = |at: usize| {
        let brand = bytes.get(at + 4..at + 7);
        at > 4 && bytes[at - 4..at - 1] == [0; 3] && matches!(brand, Some(b"mp4" | b"iso" | b"qt "))
    };
    (bytes.ends_with(b"SEFT") || claims("MotionPhoto") || claims("MicroVideo"))
        && memmem::find_iter(bytes, b"ftyp").any(is_video)
}

//! HEIC and AVIF: one container, with HEVC or AV1 inside.

mod av1;
mod frame;
mod hevc;
mod layer;

use heifer_isobmff::boxes::{ColorInfo, Property};
use heifer_isobmff::{BoxIter, HeifFile, ItemId};

use self::layer::Layer;
use super::Header;
use crate::color::Profile;
use crate::layout::Layout;
use crate::orientation::Orientation;
use crate::rows::{CUT_SHORT, Rows};
use crate::{Error, Result};

pub fn header(bytes: &[u8]) -> Result<Header<'_>> {
    let file = open(bytes)?;
    let (id, color) = (file.primary_id, Layer::new(&file, file.primary_id)?);
    // EXIF may repeat the turn, but only the container's properties count.
    let orientation =
        file.item_properties(id)?.fold(Orientation::default(), |so_far, p| match *p {
            Property::Rotation(quarters) => {
                (0..quarters).fold(so_far, |so_far, _| so_far.then_turn())
            }
            Property::Mirror(top_and_bottom) => so_far.then_mirror(top_and_bottom),
            _ => so_far,
        });
    let coded = color.properties().find_map(|property| match *property {
        Property::Color(ColorInfo::Nclx { primaries, transfer, .. }) => {
            Some(Profile::Coded { primaries: primaries as u8, transfer: transfer as u8 })
        }
        _ => None,
    });
    let icc = color.properties().find_map(|property| match property {
        Property::Color(ColorInfo::Icc(icc)) => Some(Profile::Icc(icc.clone().into())),
        _ => None,
    });
    let is_sequence = file.file_type.compatible_brands.iter().any(|brand| &brand.0 == b"msf1");
    // A `tmap` item, the same picture with its gain map, is not among these.
    let mut others = file.top_level_image_ids().into_iter().filter(|&other| other != id);
    let (bit_depth, grey) = color.depth_and_greyness();
    let alpha = alpha_of(&file).map(|alpha| Layer::new(&file, alpha)).transpose()?;
    Ok(Header {
        size: (color.window.width, color.window.height),
        orientation,
        grey,
        alpha: alpha.is_some(),
        bit_depth,
        more_frames: is_sequence || others.next().is_some(),
        profile: icc.or(coded),
        exif: file.exif(id).ok().flatten().map(Into::into),
        xmp: file.xmp(id).ok().flatten().map(Into::into),
        memory: color.memory() + alpha.map_or(0, |alpha| alpha.memory()),
        uncompressed: false,
    })
}

pub fn decode(bytes: &[u8], rows: &mut Rows) -> Result<()> {
    let file = open(bytes)?;
    let mut color = Layer::new(&file, file.primary_id)?;
    let window = color.window;
    let mut alpha = alpha_of(&file).map(|alpha| Layer::new(&file, alpha)).transpose()?;
    let premultiplied = !file.referenced_items(file.primary_id, b"prem").is_empty();
    let with_alpha = if premultiplied { Layout::Premultiplied } else { Layout::Rgba };
    let (size, mut rgba) = (color.size, Vec::new());
    for y in window.y..window.y + window.height {
        let rgb = &color.row(y)?[window.x as usize..][..window.width as usize];
        let Some(alpha) = &mut alpha else {
            rows.push(&Layout::Rgb, rgb.as_flattened());
            continue;
        };
        // The alpha plane may have a size of its own.
        let scale = |at: u32, from: u32, to: u32| u64::from(at) * u64::from(to) / u64::from(from);
        let (alpha_width, alpha_height) = alpha.size;
        let opacity = alpha.row(scale(y, size.1, alpha_height) as u32)?;
        rgba.clear();
        rgba.extend(rgb.iter().zip(window.x..).map(|(&[r, g, b], x)| {
            let x = if alpha_width == size.0 { x.into() } else { scale(x, size.0, alpha_width) };
            [r, g, b, opacity[x as usize][1]]
        }));
        rows.push(&with_alpha, rgba.as_flattened());
    }
    Ok(())
}

/// Parses the file up to its last whole box, since some programs append bytes of their own.
fn open(bytes: &[u8]) -> Result<HeifFile<'_>> {
    let last = BoxIter::new(bytes).map_while(|found| found.ok()).last();
    let end =
        last.map_or(0, |last| last.offset + last.header.header_size as usize + last.content.len());
    Ok(HeifFile::parse(&bytes[..end])?)
}

/// The primary picture's alpha plane, among its depth maps, mattes and gain maps.
fn alpha_of(file: &HeifFile) -> Option<ItemId> {
    const KINDS: [&str; 2] =
        ["urn:mpeg:hevc:2015:auxid:1", "urn:mpeg:mpegB:cicp:systems:auxiliary:alpha"];
    let is_alpha = |p: &Property| matches!(p, Property::AuxiliaryType(k) if KINDS.contains(&&**k));
    let mut auxiliaries = file.referencing_items(file.primary_id, b"auxl").into_iter();
    auxiliaries.find(|&id| file.item_properties(id).is_ok_and(|mut all| all.any(is_alpha)))
}

impl From<heifer_isobmff::Error> for Error {
    fn from(error: heifer_isobmff::Error) -> Self {
        match error {
            heifer_isobmff::Error::UnexpectedEof => Self::damaged(CUT_SHORT),
            error => Self::damaged(error),
        }
    }
}

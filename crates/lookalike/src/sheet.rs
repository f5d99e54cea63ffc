//! Draws a search as one picture.

use std::convert::Infallible;
use std::path::Path;

use embedded_graphics::mono_font::MonoTextStyle;
use embedded_graphics::mono_font::iso_8859_1::FONT_7X13;
use embedded_graphics::pixelcolor::Rgb888;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Rectangle;
use embedded_graphics::text::{Baseline, Text};
use lookalike_picture::Picture;
use rayon::prelude::*;

use crate::{Error, Hit, Input, Result};

const SIDE: u32 = 196;
const MARGIN: u32 = 10;
const CELL: Size = Size::new(SIDE + 2 * MARGIN, SIDE + 2 * MARGIN + 30);
const COLUMNS: usize = 7;
const MOST_CELLS: usize = 2000;
const BACKGROUND: u8 = 24;
const QUERY_BACKGROUND: Rgb888 = Rgb888::new(36, 70, 120);

/// A contact sheet: for each search its queries, on blue, and then its hits with rank, score and
/// name. Each search starts a new row.
pub fn contact_sheet(searches: &[(Vec<Input>, Vec<Hit>)]) -> Result<Picture> {
    let longest = searches.iter().map(|(queries, hits)| queries.len() + hits.len()).max();
    let columns = longest.unwrap_or(1).clamp(1, COLUMNS);
    let mut cells: Vec<Option<(Input, Option<&Hit>)>> = Vec::new();
    for (queries, hits) in searches {
        cells.extend(queries.iter().map(|query| Some((query.clone(), None))));
        cells.extend(hits.iter().map(|hit| Some((Input::from(&hit.path), Some(hit)))));
        cells.resize(cells.len().next_multiple_of(columns), None);
    }
    if cells.len() > MOST_CELLS {
        let problem = format!("a sheet holds at most {MOST_CELLS} pictures, not {}", cells.len());
        return Err(Error::invalid(problem, "give fewer queries, or a smaller `-k`"));
    }
    let thumbnail = |(input, hit): &(Input, Option<&Hit>)| {
        let at_hand = hit.is_none_or(|hit| !hit.offline);
        at_hand.then(|| input.read(|source| Ok(source.thumbnail(SIDE)?)).ok()).flatten()
    };
    let thumbnails: Vec<_> = cells.par_iter().map(|cell| thumbnail(cell.as_ref()?)).collect();
    let rows = (cells.len() / columns).max(1);
    let size = Size::new(CELL.width * columns as u32, CELL.height * rows as u32);
    let mut canvas =
        Canvas { size, rgb: vec![BACKGROUND; (3 * size.width * size.height) as usize] };
    for (at, (cell, thumbnail)) in cells.iter().zip(&thumbnails).enumerate() {
        let corner = Point::new((at % columns) as i32, (at / columns) as i32)
            .component_mul(Point::zero() + CELL);
        if let Some((input, hit)) = cell {
            let Ok(()) = canvas.draw_cell(corner, input.path(), *hit, thumbnail.as_ref());
        }
    }
    Ok(Picture::new(size.width, size.height, canvas.rgb)?)
}

struct Canvas {
    size: Size,
    rgb: Vec<u8>,
}

impl Canvas {
    fn draw_cell(
        &mut self,
        corner: Point,
        path: Option<&Path>,
        hit: Option<&Hit>,
        thumbnail: Option<&Picture>,
    ) -> std::result::Result<(), Infallible> {
        if hit.is_none() {
            self.fill_solid(&Rectangle::new(corner, CELL).offset(-3), QUERY_BACKGROUND)?;
        }
        let corner = corner + Size::new_equal(MARGIN);
        if let Some(picture) = thumbnail {
            let size = Size::new(picture.width(), picture.height());
            let place = Rectangle::new(corner + (Size::new_equal(SIDE) - size) / 2, size);
            self.fill_contiguous(
                &place,
                picture.pixels().iter().map(|&[r, g, b]| Rgb888::new(r, g, b)),
            )?;
        }
        let title =
            hit.map_or_else(|| "query".into(), |hit| format!("#{}  {:.3}", hit.rank, hit.score));
        let missing = if thumbnail.is_none() { "  (offline)" } else { "" };
        let name = path.and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        let name: String =
            name.chars().filter(|c| !c.is_control()).take(SIDE as usize / 7).collect();
        let style = MonoTextStyle::new(&FONT_7X13, Rgb888::new(225, 225, 225));
        let below = corner + Size::new(0, SIDE + 5);
        Text::with_baseline(&format!("{title}{missing}\n{name}"), below, style, Baseline::Top)
            .draw(self)
            .map(drop)
    }
}

impl OriginDimensions for Canvas {
    fn size(&self) -> Size {
        self.size
    }
}

impl DrawTarget for Canvas {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I>(&mut self, pixels: I) -> std::result::Result<(), Infallible>
    where
        I: IntoIterator<Item = Pixel<Rgb888>>,
    {
        let bounds = self.bounding_box();
        for Pixel(point, colour) in pixels.into_iter().filter(|pixel| bounds.contains(pixel.0)) {
            let at = point.y as usize * self.size.width as usize + point.x as usize;
            self.rgb.as_chunks_mut().0[at] = [colour.r(), colour.g(), colour.b()];
        }
        Ok(())
    }
}

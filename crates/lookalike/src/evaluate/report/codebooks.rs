//! Codebooks as colour swatches and bit patterns.

use lookalike_picture::Picture;

use super::html::data_url;
use crate::Result;
use crate::method::codebook::Codebooks;

const COLUMNS: usize = 32;
/// The side of a codeword on the page, and the gap around it, in pixels.
const SIDE: usize = 24;
const GAP: usize = 4;
const BETWEEN: [u8; 3] = [160, 166, 176];

pub(super) fn draw(books: &Codebooks) -> Result<String> {
    let mut html = String::from("<h3>Codebooks</h3>");
    for book in &books.colors {
        let words = &book.codewords;
        let stripe = |word: usize, _: usize, y: usize| words[word][y * words[word].len() / SIDE];
        html += &sheet(book.name, words.len(), SIDE, stripe)?;
    }
    if !books.patterns.is_empty() {
        let (block, scale) = (books.block, SIDE.div_ceil(books.block));
        let bit =
            |word: usize, x: usize, y: usize| books.patterns[word][y / scale * block + x / scale];
        let pixel = |word, x, y| [255 * u8::from(bit(word, x, y)); 3];
        html += &sheet("bit patterns", books.patterns.len(), scale * block, pixel)?;
    }
    Ok(html)
}

/// Codewords in rows, each `side` pixels square. `pixel` takes a codeword and a place in it.
fn sheet(
    name: &str,
    count: usize,
    side: usize,
    pixel: impl Fn(usize, usize, usize) -> [u8; 3],
) -> Result<String> {
    let pitch = side + GAP;
    let (width, height) = (count.min(COLUMNS) * pitch + GAP, count.div_ceil(COLUMNS) * pitch + GAP);
    let mut pixels = vec![BETWEEN; width * height];
    for word in 0..count {
        let corner = (GAP + word / COLUMNS * pitch) * width + GAP + word % COLUMNS * pitch;
        for (x, y) in (0..side).flat_map(|y| (0..side).map(move |x| (x, y))) {
            pixels[corner + y * width + x] = pixel(word, x, y);
        }
    }
    let png = Picture::new(width as u32, height as u32, pixels.into_flattened())?.to_png()?;
    Ok(format!(
        "<p class=\"quiet\">{name} ({count})</p><img class=\"codebook\" alt=\"{name}\" src=\"{}\">\n",
        data_url("image/png", &png)
    ))
}

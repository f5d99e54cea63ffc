//! The eight ways to turn stored pixels upright.

use crate::{Picture, Plane, Planes};

/// A transposition, then mirrorings of the result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Orientation {
    transpose: bool,
    flip_x: bool,
    flip_y: bool,
}

impl Orientation {
    /// Values that EXIF does not define mean upright.
    pub fn from_exif(value: u32) -> Self {
        Self {
            transpose: matches!(value, 5..=8),
            flip_x: matches!(value, 2 | 3 | 6 | 7),
            flip_y: matches!(value, 3 | 4 | 7 | 8),
        }
    }

    /// EXIF's number for it.
    pub fn to_exif(self) -> u8 {
        (1..=8u8).find(|&value| Self::from_exif(value.into()) == self).expect("there are eight")
    }

    /// Whether nothing is to be done.
    pub fn is_upright(self) -> bool {
        self == Self::default()
    }

    /// Whether rows become columns.
    pub fn transposes(self) -> bool {
        self.transpose
    }

    /// Followed by a quarter turn anticlockwise.
    pub fn then_turn(self) -> Self {
        Self { transpose: !self.transpose, flip_x: self.flip_y, flip_y: !self.flip_x }
    }

    /// Followed by an exchange of top and bottom, or else of left and right.
    pub fn then_mirror(self, top_and_bottom: bool) -> Self {
        Self { flip_x: self.flip_x ^ !top_and_bottom, flip_y: self.flip_y ^ top_and_bottom, ..self }
    }

    /// A stored size as displayed, or the reverse.
    pub fn size<T>(self, (width, height): (T, T)) -> (T, T) {
        if self.transpose { (height, width) } else { (width, height) }
    }

    /// Turns a picture upright.
    pub fn picture(self, stored: Picture) -> Picture {
        let (stored_width, (width, height)) = (stored.width(), self.size(stored.size()));
        let mut rgb = stored.into_rgb();
        self.turn(rgb.as_chunks_mut::<3>().0, stored_width as usize);
        Picture::new(width, height, rgb).expect("as many pixels")
    }

    /// Turns planes upright.
    pub fn planes(self, Planes { y, cb, cr }: Planes) -> Planes {
        let [y, cb, cr] = [y, cb, cr].map(|mut plane| {
            self.turn(&mut plane.samples, plane.width);
            let (width, height) = self.size((plane.width, plane.height));
            Plane { width, height, ..plane }
        });
        Planes { y, cb, cr }
    }

    fn turn<T: Copy>(self, pixels: &mut [T], stored_width: usize) {
        let (width, _) = self.size((stored_width, pixels.len() / stored_width));
        if self.transpose {
            let stored = pixels.to_vec();
            transpose(&stored, stored_width, pixels);
        }
        // Reversing all pixels flips both ways.
        if self.flip_y {
            pixels.reverse();
        }
        if self.flip_x != self.flip_y {
            pixels.chunks_exact_mut(width).for_each(<[T]>::reverse);
        }
    }
}

/// Goes by bands of rows, whose cache lines stay loaded from one column to the next.
fn transpose<T: Copy>(from: &[T], width: usize, to: &mut [T]) {
    const BAND: usize = 32;
    let height = from.len() / width;
    for (index, band) in from.chunks(BAND * width).enumerate() {
        for (x, column) in to.chunks_exact_mut(height).enumerate() {
            for (pixel, row) in column[index * BAND..].iter_mut().zip(band.chunks_exact(width)) {
                *pixel = row[x];
            }
        }
    }
}

//! Where a decoder puts its rows.

use crate::color::Transform;
use crate::layout::{Layout, grey_to_rgb};
use crate::reduce::Reducer;
use crate::{Error, Picture, Result, memory};

/// The commonest damage.
pub(crate) const CUT_SHORT: &str = "the file is cut short";

/// The level of rows that a damaged file lacks.
pub(crate) const MISSING_GREY: u8 = 128;

/// Takes a picture's rows from the top, and keeps them whole, reduced, or both.
pub(crate) struct Rows<'a> {
    width: u32,
    height: u32,
    transform: Option<&'a Transform>,
    count: u32,
    converted: Vec<u8>,
    /// Whether the reducers get blue first, which is cheaper to put right once they are done.
    blue_first: bool,
    whole: Option<Vec<u8>>,
    reducers: Vec<Reducer>,
}

/// What [`Rows`] made: opaque, as stored, with no profile applied but one for CMYK.
pub(crate) struct Decoded {
    pub whole: Option<Picture>,
    pub reduced: Vec<Picture>,
    pub damage: Option<String>,
}

impl<'a> Rows<'a> {
    /// Prepares to keep the picture at each of the `reduced` sizes, and `whole` if asked.
    pub fn new(
        (width, height): (u32, u32),
        transform: Option<&'a Transform>,
        whole: bool,
        reduced: &[(u32, u32)],
    ) -> Result<Self> {
        let reducer = |&size| Reducer::new(lookalike_simd::level(), (width, height), size);
        let reducers = reduced.iter().map(reducer).collect();
        let whole = whole.then(|| memory::zeroed(3 * width as usize * height as usize));
        let whole = whole.transpose()?;
        let (converted, blue_first) = (Vec::new(), false);
        Ok(Self { width, height, transform, count: 0, converted, blue_first, whole, reducers })
    }

    /// The size that the header promised.
    pub fn size(&self) -> (usize, usize) {
        (self.width as usize, self.height as usize)
    }

    /// Takes the next row. Padding after it, and rows after the last, are ignored.
    pub fn push(&mut self, layout: &Layout, row: &[u8]) {
        if self.count == self.height {
            return;
        }
        let (level, width) = (lookalike_simd::level(), self.width as usize);
        self.converted.resize(width * layout.opaque_channels(), 0);
        let row = match (layout, self.transform) {
            (Layout::Cmyk, Some(Transform::Cmyk(inks))) => {
                inks.transform(&row[..4 * width], &mut self.converted).expect("as many pixels");
                &self.converted
            }
            (Layout::Bgr, _) if self.whole.is_none() => {
                self.blue_first = true;
                &row[..3 * width]
            }
            _ => layout.convert(level, row, &mut self.converted),
        };
        if let Some(whole) = &mut self.whole {
            let rgb = &mut whole[3 * width * self.count as usize..][..3 * width];
            if row.len() == width { grey_to_rgb(level, row, rgb) } else { rgb.copy_from_slice(row) }
        }
        self.reducers.iter_mut().for_each(|reducer| reducer.push(row));
        self.count += 1;
    }

    /// Takes rows that lie `stride` bytes apart.
    pub fn push_all(&mut self, layout: &Layout, rows: &[u8], stride: usize) {
        rows.chunks_exact(stride).for_each(|row| self.push(layout, row));
    }

    /// Ends the picture, given how the decoder ended. One that broke off is made up with grey.
    pub fn finish(mut self, outcome: Result<()>) -> Result<Decoded> {
        let damage = match outcome {
            Ok(()) if self.count == self.height => None,
            Ok(()) if self.count == 0 => return Err(Error::damaged(CUT_SHORT)),
            Ok(()) => Some(CUT_SHORT.into()),
            Err(Error::Damaged(reason)) if self.count > 0 => Some(reason),
            Err(error) => return Err(error),
        };
        if self.count < self.height {
            let grey = vec![MISSING_GREY; self.converted.len()];
            let layout = Layout::of_channels(grey.len() / self.width as usize);
            (self.count..self.height).for_each(|_| self.push(&layout, &grey));
        }
        let reduced = |reducer: Reducer| {
            let picture = reducer.finish();
            let ((width, height), mut rgb) = (picture.size(), picture.into_rgb());
            if self.blue_first {
                rgb.as_chunks_mut::<3>().0.iter_mut().for_each(|pixel| pixel.swap(0, 2));
            }
            Picture::new(width, height, rgb).expect("as many pixels")
        };
        Ok(Decoded {
            whole: self.whole.map(|rgb| Picture::new(self.width, self.height, rgb)).transpose()?,
            reduced: self.reducers.into_iter().map(reduced).collect(),
            damage,
        })
    }
}

//! The conventional and the stacked colour histogram (Martey et al.), together and alone.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use lookalike_btc::Color;
use lookalike_picture::Source;

use super::counts::Tally;
use super::mean_filter::{MAX_WINDOW, mean_filter};
use super::{Side, floats};
use crate::distance::Distance;
use crate::method::{Entry, Extractor, Keys, Recipe};
use crate::vector::{Layout, Vector};
use crate::{Progress, Result};

/// Four levels a channel.
const COLORS: usize = 64;

pub(crate) const DOUBLE_HISTOGRAM: Entry = Entry {
    name: "double-histogram",
    summary: "a colour histogram, and the mean histogram of the picture blurred again and again",
    version: 1,
    distance: Distance::L2,
    weights: &[0.5; 2],
    root_per_part: true,
    recipe: |keys| recipe(true, Some(Stack::from_keys(keys)?), keys),
};

pub(crate) const HISTOGRAM: Entry = Entry {
    name: "histogram",
    summary: "a histogram of 64 colours",
    weights: &[1.0],
    recipe: |keys| recipe(true, None, keys),
    ..DOUBLE_HISTOGRAM
};

pub(crate) const STACKED_HISTOGRAM: Entry = Entry {
    name: "stacked-histogram",
    summary: "the mean colour histogram of the picture blurred again and again",
    recipe: |keys| recipe(false, Some(Stack::from_keys(keys)?), keys),
    ..HISTOGRAM
};

fn recipe(plain: bool, stack: Option<Stack>, keys: &mut Keys) -> Result<Box<dyn Recipe>> {
    Ok(Box::new(Histograms { plain, stack, side: Side::from_keys(keys)? }))
}

#[derive(Clone, Copy)]
struct Stack {
    window: usize,
    passes: usize,
}

impl Stack {
    fn from_keys(keys: &mut Keys) -> Result<Self> {
        let valid = format!("odd numbers from 1 to {MAX_WINDOW}");
        let window = keys.number("window", 7, 1..=MAX_WINDOW).ok().filter(|window| window % 2 == 1);
        Ok(Self {
            window: window.ok_or_else(|| keys.refuse("window", valid))?,
            passes: keys.number("passes", 5, 1..=100)?,
        })
    }
}

#[derive(Clone, Copy)]
struct Histograms {
    plain: bool,
    stack: Option<Stack>,
    side: Side,
}

impl Recipe for Histograms {
    fn layout(&self) -> Layout {
        let names = self.plain.then_some("CCH").into_iter().chain(self.stack.map(|_| "SCH"));
        Layout(names.map(|name| floats(name, COLORS)).collect())
    }

    fn extractor(&self, _: &[u8], _: &dyn Progress) -> Result<Box<dyn Extractor>> {
        Ok(Box::new(*self))
    }
}

impl Extractor for Histograms {
    fn extract(&self, source: &Source) -> Result<Vector> {
        let (level, picture) = (lookalike_simd::level(), self.side.picture(source)?);
        let mut planes = dispatch!(level, simd => split(simd, picture.pixels()));
        let histogram = |planes: &[Vec<u8>; 3]| {
            let mut tally = Tally::new();
            dispatch!(level, simd => count(simd, planes, &mut tally));
            tally.shares(COLORS, usize::from)
        };
        let mut vector = Vector::default();
        if self.plain {
            vector = vector.floats(&histogram(&planes));
        }
        if let Some(Stack { window, passes }) = self.stack {
            let (mut sums, mut spare) = ([0.0; COLORS], vec![0; planes[0].len()]);
            for _ in 0..passes {
                for plane in &mut planes {
                    mean_filter(level, plane, picture.width() as usize, window, &mut spare);
                    std::mem::swap(plane, &mut spare);
                }
                sums.iter_mut().zip(histogram(&planes)).for_each(|(sum, share)| *sum += share);
            }
            vector = vector.floats(&sums.map(|sum| sum / passes as f32));
        }
        Ok(vector)
    }
}

#[simd]
fn split<S: Simd>(_: S, pixels: &[Color]) -> [Vec<u8>; 3] {
    let [mut reds, mut greens, mut blues] = [(); 3].map(|()| vec![0; pixels.len()]);
    for (((pixel, red), green), blue) in
        pixels.iter().zip(&mut reds).zip(&mut greens).zip(&mut blues)
    {
        (*red, *green, *blue) = (pixel[0], pixel[1], pixel[2]);
    }
    [reds, greens, blues]
}

/// A colour's bin is 16 r + 4 g + b, from the top two bits of each channel.
#[simd]
fn count<S: Simd>(_: S, [reds, greens, blues]: &[Vec<u8>; 3], tally: &mut Tally) {
    let mut codes = [0; 4096];
    for start in (0..reds.len()).step_by(codes.len()) {
        let pixels = reds[start..].iter().zip(&greens[start..]).zip(&blues[start..]);
        let codes = &mut codes[..pixels.len().min(4096)];
        for (code, ((red, green), blue)) in codes.iter_mut().zip(pixels) {
            *code = red >> 6 << 4 | green >> 6 << 2 | blue >> 6;
        }
        tally.add(codes);
    }
}

//! The codecs as their papers write them, a pixel at a time.

use lookalike_btc::{Codec, Color, Format, Space};

use crate::Image;

/// A picture padded to whole blocks, in the format's space.
pub struct Plain {
    pub width: usize,
    pub height: usize,
    format: Format,
    side: usize,
    pixels: Vec<Color>,
}

impl Plain {
    pub fn new(image: &Image, format: Format) -> Self {
        let side = format.block.side();
        let (width, height) =
            (image.width.next_multiple_of(side), image.height.next_multiple_of(side));
        let padded = Image::drawn(width, height, |x, y| {
            let at = y.min(image.height - 1) * image.width + x.min(image.width - 1);
            format.space.convert(image.pixels[at])
        });
        Self { width, height, format, side, pixels: padded.pixels }
    }

    fn lightness(&self, color: Color) -> i64 {
        let [a, b, c] = color.map(i64::from);
        if self.format.space == Space::Rgb { a + b + c } else { 3 * a }
    }

    pub fn block_of(&self, at: usize) -> usize {
        at / self.width / self.side * (self.width / self.side) + at % self.width / self.side
    }

    /// The places of each block's pixels.
    pub fn blocks(&self) -> Vec<Vec<usize>> {
        let mut blocks = vec![Vec::new(); self.pixels.len() / self.side.pow(2)];
        (0..self.pixels.len()).for_each(|at| blocks[self.block_of(at)].push(at));
        blocks
    }

    /// Each pixel's lightness, with its block's least, greatest and total.
    fn levels(&self) -> Vec<[i64; 4]> {
        let mut levels = vec![[0; 4]; self.pixels.len()];
        for block in self.blocks() {
            let light = || block.iter().map(|&at| self.lightness(self.pixels[at]));
            let (min, max, total) = (light().min().unwrap(), light().max().unwrap(), light().sum());
            block
                .iter()
                .zip(light())
                .for_each(|(&at, light)| levels[at] = [light, min, max, total]);
        }
        levels
    }

    pub fn thresholded(&self) -> Vec<bool> {
        let area = self.side.pow(2) as i64;
        self.levels().iter().map(|[light, _, _, total]| light * area >= *total).collect()
    }

    /// Each block's low and high colour, before any palette.
    pub fn colors(&self) -> Vec<[Color; 2]> {
        let bits = self.thresholded();
        let color = |block: &[usize], high: bool, channel: usize| {
            let all = block.iter().map(|&at| self.pixels[at][channel]);
            if self.format.codec != Codec::Btc {
                return if high { all.max() } else { all.min() }.unwrap();
            }
            let flat = block.iter().all(|&at| bits[at]);
            let kind = all.zip(block).filter(|&(_, &at)| flat || bits[at] == high);
            let values: Vec<f64> = kind.map(|(value, _)| value.into()).collect();
            (values.iter().sum::<f64>() / values.len() as f64).round() as u8
        };
        let pair =
            |block: Vec<usize>| [false, true].map(|high| [0, 1, 2].map(|c| color(&block, high, c)));
        self.blocks().into_iter().map(pair).collect()
    }

    pub fn bits(&self) -> Vec<bool> {
        match self.format.codec {
            Codec::Btc => self.thresholded(),
            Codec::Edbtc => self.diffused(),
            Codec::Odbtc => self.dithered(),
            Codec::Dbsbtc => self.searched(),
        }
    }

    fn diffused(&self) -> Vec<bool> {
        let stride = self.width + 2;
        let mut sixteenths = vec![0; stride * (self.height + 1)];
        let mut bits = Vec::new();
        for (at, [light, min, max, total]) in self.levels().into_iter().enumerate() {
            let at = at / self.width * stride + at % self.width + 1;
            let value = (light << 16) + (sixteenths[at] >> 4);
            let set = value * self.side.pow(2) as i64 >= total << 16;
            let error = value - (if set { max } else { min } << 16);
            for (step, weight) in [(1, 7), (stride - 1, 3), (stride, 5), (stride + 1, 1)] {
                sixteenths[at + step] += weight * error;
            }
            bits.push(set);
        }
        bits
    }

    fn dithered(&self) -> Vec<bool> {
        let mut bayer = vec![vec![0]];
        while bayer.len() < self.side {
            let half = |[left, right]: [i64; 2]| {
                let quarter = |row: &Vec<i64>, add: i64| {
                    row.iter().map(|rank| 4 * rank + add).collect::<Vec<_>>()
                };
                bayer
                    .iter()
                    .map(|row| [quarter(row, left), quarter(row, right)].concat())
                    .collect::<Vec<_>>()
            };
            bayer = [half([0, 2]), half([3, 1])].concat();
        }
        let dither = |(at, [light, min, max, _]): (usize, [i64; 4])| {
            let rank = bayer[at / self.width % self.side][at % self.side];
            (light - min) * (self.side.pow(2) as i64 - 1) >= rank * (max - min)
        };
        self.levels().into_iter().enumerate().map(dither).collect()
    }

    /// Direct binary search. Symmetric blocks have ties, so it rounds in the encoder's order.
    fn searched(&self) -> Vec<bool> {
        let (colors, width, pixels) = (self.colors(), self.width, 0..self.pixels.len());
        let shown = |at: usize, bit: bool| {
            self.lightness(colors[self.block_of(at)][usize::from(bit)]) as f32
        };
        let tap = |a: usize, b: usize| [1.0f32, 0.357_30, 0.036_67][a.abs_diff(b)];
        let near =
            |at: usize, reach: usize, end: usize| at.saturating_sub(reach)..end.min(at + reach + 1);
        let around = |at: usize, reach: usize| {
            near(at / width, reach, self.height)
                .flat_map(move |y| near(at % width, reach, width).map(move |x| y * width + x))
        };
        let mut bits = self.thresholded();
        let error =
            |at: usize| 2.0 * (shown(at, bits[at]) - self.lightness(self.pixels[at]) as f32);
        let across = |x: usize, y: usize| {
            near(x, 2, width).map(|n| tap(x, n) * error(y * width + n)).sum::<f32>()
        };
        let correlated = |at: usize| {
            near(at / width, 2, self.height)
                .map(|y| tap(at / width, y) * across(at % width, y))
                .sum()
        };
        let mut seen: Vec<f32> = pixels.clone().map(correlated).collect();
        for m in (0..4).flat_map(|_| pixels.clone()) {
            let step = |at: usize, bits: &[bool]| shown(at, !bits[at]) - shown(at, bits[at]);
            let (own, mut extra, mut partner) = (step(m, &bits), 0.0, None);
            for n in around(m, 1) {
                let (other, coupling) =
                    (step(n, &bits), 2.0 * tap(m / width, n / width) * tap(m % width, n % width));
                let change = other * (other + seen[n] + own * coupling);
                if own * other < 0.0 && change < extra {
                    (extra, partner) = (change, Some(n));
                }
            }
            if own * (own + seen[m]) + extra < -0.5 {
                for at in [m].into_iter().chain(partner) {
                    for n in around(at, 2) {
                        seen[n] += 2.0
                            * tap(at % width, n % width)
                            * step(at, &bits)
                            * tap(at / width, n / width);
                    }
                    bits[at] ^= true;
                }
            }
        }
        bits
    }
}

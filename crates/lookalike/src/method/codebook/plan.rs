//! Which codebooks a method has, and the model that holds them.
//!
//! A model is each colour codebook's bytes, then the bit patterns as little-endian words. The
//! method's keys say how many there are.

use std::borrow::Cow;

use lookalike_btc::{BlockSize, Codec, Color, Format, Space, Stream};
use lookalike_picture::Source;
use rand::SeedableRng;
use rand::seq::index;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::{Codebooks, ColorCodebook, Learner};
use crate::method::papers::Side;
use crate::method::{Keys, Sample, Trainer};
use crate::{Error, Result};

/// The most blocks that codebooks are fitted on, shared equally among the pictures.
const SAMPLE_BLOCKS: usize = 1 << 16;

/// The most bits of bitmap that patterns are fitted on, so large blocks cost little more.
const SAMPLE_BITS: usize = 1 << 21;

/// What the colour codebooks quantize.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ColorTables {
    /// One for the low colours and one for the high.
    Apart,
    /// One for the two colours of a block, as a vector of six.
    Joined,
    /// One for low and high colours alike.
    Shared,
    /// One for the low colours.
    Low,
}

impl ColorTables {
    /// Each codebook's name, the first of a block's six bytes that it takes, and how many.
    fn codebooks(self) -> &'static [(&'static str, usize, usize)] {
        match self {
            Self::Apart => &[("min quantizer", 0, 3), ("max quantizer", 3, 3)],
            Self::Joined => &[("min and max quantizers", 0, 6)],
            Self::Shared => &[("global colour table", 0, 3)],
            Self::Low => &[("min quantizer", 0, 3)],
        }
    }
}

/// The codec and the codebooks of a method that describes coded blocks.
#[derive(Clone, Copy)]
pub(crate) struct Plan {
    pub format: Format,
    pub side: Side,
    tables: ColorTables,
    pub colors: usize,
    /// 0 for a method with no pattern codebook.
    pub patterns: usize,
    learner: Learner,
    seed: u64,
}

/// A model, checked against its plan.
pub(crate) struct Fitted<'a> {
    /// The colour codebooks, end to end.
    pub colors: &'a [u8],
    pub patterns: Vec<u16>,
}

/// Some blocks of one picture.
struct Blocks {
    colors: Vec<[Color; 2]>,
    patterns: Vec<u16>,
}

impl Plan {
    /// Reads the keys that all such methods have. `patterns` is that key's default.
    pub fn from_keys(
        keys: &mut Keys,
        codec: Codec,
        tables: ColorTables,
        patterns: usize,
    ) -> Result<Self> {
        // The shared table's pairs are counted, and its numbers are kept as bytes.
        let most_colors = if tables == ColorTables::Shared { 256 } else { 1024 };
        let learner = if codec == Codec::Btc { Learner::Fscl } else { Learner::KMeans };
        Ok(Self {
            tables,
            colors: keys.number("colors", 64, 1..=most_colors)?,
            patterns: if patterns == 0 { 0 } else { keys.number("patterns", patterns, 1..=1024)? },
            format: Format {
                codec,
                space: keys.choice("space", Space::Rgb, &Space::NAMED)?,
                block: keys.choice("block", BlockSize::Four, &BlockSize::NAMED)?,
            },
            side: Side::from_keys(keys)?,
            learner: keys.choice("trainer", learner, &Learner::NAMED)?,
            seed: keys.number("seed", 1, 0..=u64::MAX)?,
        })
    }

    /// The coded blocks: a `.btc` file's own where they are of this format, else the picture's.
    pub fn stream<'a>(&self, source: &'a Source) -> Result<Cow<'a, Stream>> {
        let own = source.stream().filter(|stream| stream.header().format == self.format);
        match own {
            Some(stream) if !self.side.shrinks(source) => Ok(Cow::Borrowed(stream)),
            _ => Ok(Cow::Owned(crate::codec::compress(&*self.side.picture(source)?, self.format)?)),
        }
    }

    pub fn parse<'a>(&self, model: &'a [u8]) -> Result<Fitted<'a>> {
        let channels: usize = self.tables.codebooks().iter().map(|(_, _, count)| count).sum();
        let (colors, patterns) = model
            .split_at_checked(channels * self.colors)
            .filter(|(_, patterns)| 8 * patterns.len() == self.patterns * self.area())
            .ok_or_else(|| Error::Model("has codebooks of the wrong size".into()))?;
        let words = patterns.as_chunks().0.iter().map(|&bytes| u16::from_le_bytes(bytes));
        Ok(Fitted { colors, patterns: words.collect() })
    }

    fn area(&self) -> usize {
        self.format.block.side().pow(2)
    }

    fn fit_colors(&self, samples: &[Blocks]) -> Vec<u8> {
        let blocks =
            || samples.iter().flat_map(|sample| &sample.colors).map(|pair| pair.as_flattened());
        let fit = |&(_, first, count): &(_, usize, usize)| {
            let taken =
                if self.tables == ColorTables::Shared { 0..6 } else { first..first + count };
            let points: Vec<u8> =
                blocks().flat_map(|block| &block[taken.clone()]).copied().collect();
            self.learner.learn(&points, count, self.colors, self.seed)
        };
        self.tables.codebooks().par_iter().flat_map_iter(fit).collect()
    }

    fn fit_patterns(&self, samples: &[Blocks]) -> Vec<u8> {
        if self.patterns == 0 {
            return Vec::new();
        }
        let words = SAMPLE_BITS.div_ceil(self.area() * samples.len()) * self.area() / 16;
        let words = samples.iter().flat_map(|sample| sample.patterns.iter().take(words));
        let points: Vec<u8> = words.flat_map(|&word| bits(word).map(u8::from)).collect();
        let codewords = self.learner.learn(&points, self.area(), self.patterns, self.seed);
        codewords
            .chunks(8)
            .map(|bits| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit))
            .collect()
    }
}

fn bits(word: u16) -> impl Iterator<Item = bool> {
    (0..16).map(move |bit| word >> bit & 1 == 1)
}

impl Trainer for Plan {
    fn sample(&self, source: &Source, pictures: usize) -> Result<Sample> {
        let stream = self.stream(source)?;
        let ([low, high], patterns, words) = (stream.colors(), stream.patterns(), self.area() / 16);
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        let count = (SAMPLE_BLOCKS / pictures).min(low.len());
        let chosen = index::sample(&mut random, low.len(), count).into_vec();
        Ok(Box::new(Blocks {
            colors: chosen.iter().map(|&block| [low[block], high[block]]).collect(),
            patterns: chosen
                .iter()
                .flat_map(|block| &patterns[block * words..][..words])
                .copied()
                .collect(),
        }))
    }

    fn fit(&self, samples: Vec<Sample>) -> Vec<u8> {
        let samples: Vec<Blocks> =
            samples.into_iter().map(|sample| *sample.downcast().expect("our own")).collect();
        let (colors, patterns) =
            rayon::join(|| self.fit_colors(&samples), || self.fit_patterns(&samples));
        [colors, patterns].concat()
    }

    fn codebooks(&self, model: &[u8]) -> Option<Codebooks> {
        let Fitted { colors, patterns } = self.parse(model).ok()?;
        let in_rgb = |codeword: &[u8]| {
            codeword.as_chunks().0.iter().map(|&color| self.format.space.to_rgb(color)).collect()
        };
        let colors = self.tables.codebooks().iter().map(|&(name, first, count)| {
            let table = &colors[first * self.colors..][..count * self.colors];
            ColorCodebook { name, codewords: table.chunks(count).map(in_rgb).collect() }
        });
        let patterns = patterns.chunks(self.area() / 16);
        Some(Codebooks {
            colors: colors.collect(),
            block: self.format.block.side(),
            patterns: patterns
                .map(|words| words.iter().copied().flat_map(bits).collect())
                .collect(),
        })
    }
}

//! The layers in order, up to the pooling before the head.

use std::cell::RefCell;

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::block::{Block, Workspace};
use crate::checkpoint::Checkpoint;
use crate::kernel::Activation::{self, HardSwish, Relu};
use crate::kernel::{Lanes, Pointwise, TILE, mean};

/// The side of the square picture that the network takes.
pub const SIDE: usize = 160;

/// The pixels of the last map, after five halvings.
const LAST_PIXELS: usize = (SIDE / 32).pow(2);

/// Each block's name in timm, its stride and its activation. The tensors give the rest.
const BLOCKS: [(&str, usize, Activation); 11] = [
    ("0.0", 2, Relu),
    ("1.0", 2, Relu),
    ("1.1", 1, Relu),
    ("2.0", 2, HardSwish),
    ("2.1", 1, HardSwish),
    ("2.2", 1, HardSwish),
    ("3.0", 1, HardSwish),
    ("3.1", 1, HardSwish),
    ("4.0", 2, HardSwish),
    ("4.1", 1, HardSwish),
    ("4.2", 1, HardSwish),
];

/// What the network makes of a picture: means over the picture, one a channel.
#[derive(Clone, Debug, PartialEq)]
pub struct Features {
    /// For each of the 11 blocks, the output of its depthwise layer, after the activation.
    pub blocks: Vec<Vec<f32>>,
    /// The 576 channels that enter the head.
    pub pooled: Vec<f32>,
}

/// MobileNetV3-small without its head. Any number of threads may share one.
pub struct Network {
    blocks: Vec<Block>,
    last: Pointwise,
}

impl Network {
    pub(crate) fn new(checkpoint: &Checkpoint) -> Self {
        let blocks = BLOCKS
            .map(|(name, stride, activation)| Block::new(checkpoint, name, stride, activation));
        let last = Pointwise::new(&checkpoint.folded("blocks.5.0.conv", "blocks.5.0.bn1"));
        Self { blocks: blocks.into(), last }
    }

    /// Runs on rows of sRGB pixels.
    pub fn features(&self, pixels: &[[u8; 3]; SIDE * SIDE]) -> Features {
        self.features_at(lookalike_simd::level(), pixels)
    }

    fn features_at(&self, level: Level, pixels: &[[u8; 3]; SIDE * SIDE]) -> Features {
        thread_local!(static MAPS: RefCell<Workspace> = RefCell::default());
        MAPS.with_borrow_mut(
            |maps| dispatch!(level, simd => self.run(simd, pixels.as_flattened(), maps)),
        )
    }

    #[simd]
    fn run<S: Simd>(&self, simd: S, rgb: &[u8], maps: &mut Workspace) -> Features {
        let mut side = SIDE / 2;
        let blocks =
            self.blocks.iter().map(|block| block.run(simd, rgb, &mut side, maps)).collect();
        let mut pooled = Vec::new();
        let mut map = [[Lanes::default(); TILE]; LAST_PIXELS / TILE];
        for group in 0..self.last.groups() {
            for (at, tile) in map.iter_mut().enumerate() {
                HardSwish.store(self.last.tile(simd, &maps.quantized, group, at * TILE), tile);
            }
            pooled.extend(mean(simd, map.as_flattened()).0);
        }
        Features { blocks, pooled }
    }
}

#[cfg(test)]
mod tests;

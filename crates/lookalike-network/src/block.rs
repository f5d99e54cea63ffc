//! The inverted residual block: expand, depthwise, squeeze and excite, project.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::checkpoint::Checkpoint;
use crate::kernel::{
    Activation, Depthwise, Lanes, Padded, Pointwise, Quantized, Stem, TILE, hard_sigmoid, mean,
    scratch,
};

/// The maps of one pass, kept from one picture to the next.
#[derive(Default)]
pub struct Workspace {
    /// The map between blocks.
    trunk: Vec<Lanes>,
    /// The trunk as the next layer reads it.
    pub quantized: Quantized,
    /// One group of the expanded map. The whole of it never exists.
    expanded: Vec<Lanes>,
    /// The output of the depthwise layer.
    hidden: Vec<Lanes>,
}

/// The layer before the depthwise one. The first block has none, so the stem takes its place.
enum Expansion {
    Stem(Stem),
    Pointwise(Pointwise),
}

pub struct Block {
    expansion: Expansion,
    depthwise: Depthwise,
    activation: Activation,
    excitation: Option<Excitation>,
    projection: Pointwise,
    residual: bool,
    /// The channels of the depthwise layer.
    channels: usize,
}

impl Block {
    pub fn new(checkpoint: &Checkpoint, name: &str, stride: usize, activation: Activation) -> Self {
        let layer = |part: &str| format!("blocks.{name}.{part}");
        let folded = |conv, norm| checkpoint.folded(&layer(conv), &layer(norm));
        let (expansion, depthwise, projection, inputs) = if checkpoint.has(&layer("conv_pwl")) {
            let filters = folded("conv_pw", "bn1");
            let inputs = filters.weights.len() / filters.biases.len();
            let expansion = Expansion::Pointwise(Pointwise::new(&filters));
            (expansion, folded("conv_dw", "bn2"), folded("conv_pwl", "bn3"), inputs)
        } else {
            let stem = Expansion::Stem(Stem::new(&checkpoint.folded("conv_stem", "bn1")));
            (stem, folded("conv_dw", "bn1"), folded("conv_pw", "bn2"), 3)
        };
        let excitation = checkpoint.has(&layer("se.conv_reduce")).then(|| Excitation {
            reduce: Pointwise::new(&checkpoint.biased(&layer("se.conv_reduce"))),
            expand: Pointwise::new(&checkpoint.biased(&layer("se.conv_expand"))),
        });
        Self {
            expansion,
            depthwise: Depthwise::new(&depthwise, stride),
            activation,
            excitation,
            projection: Pointwise::new(&projection),
            residual: stride == 1 && inputs == projection.biases.len(),
            channels: depthwise.biases.len(),
        }
    }

    /// Replaces the trunk, of this side, and updates the side. Gives the mean of each channel
    /// after the depthwise layer.
    #[simd]
    pub fn run<S: Simd>(
        &self,
        simd: S,
        rgb: &[u8],
        side: &mut usize,
        maps: &mut Workspace,
    ) -> Vec<f32> {
        let pixels = (*side / self.depthwise.stride).pow(2);
        let mut expanded = self.depthwise.input(&mut maps.expanded, *side);
        let hidden = scratch(&mut maps.hidden, self.depthwise.groups() * pixels);
        let mut means = Vec::with_capacity(self.depthwise.groups());
        for (group, output) in hidden.chunks_exact_mut(pixels).enumerate() {
            match &self.expansion {
                Expansion::Stem(stem) => stem.run(simd, rgb, &mut expanded),
                Expansion::Pointwise(layer) => {
                    expand(
                        simd,
                        layer,
                        &maps.quantized,
                        group,
                        self.activation,
                        *side,
                        &mut expanded,
                    );
                }
            }
            self.depthwise.run(simd, group, &expanded, self.activation, output);
            means.push(mean(simd, output));
        }
        *side /= self.depthwise.stride;

        let gates =
            self.excitation.as_ref().map(|layers| layers.gates(simd, &means, &mut maps.quantized));
        maps.quantized.fill(simd, hidden, pixels, gates.as_deref());
        let trunk = scratch(&mut maps.trunk, self.projection.groups() * pixels);
        self.project(simd, &maps.quantized, pixels, trunk);
        maps.quantized.fill(simd, trunk, pixels, None);
        bytemuck::cast_slice(&means)[..self.channels].to_vec()
    }

    #[simd]
    fn project<S: Simd>(&self, simd: S, input: &Quantized, pixels: usize, trunk: &mut [Lanes]) {
        for (group, outputs) in trunk.chunks_exact_mut(pixels).enumerate() {
            for (at, outputs) in outputs.as_chunks_mut::<TILE>().0.iter_mut().enumerate() {
                let tile = self.projection.tile::<S, TILE>(simd, input, group, at * TILE);
                for (output, value) in outputs.iter_mut().zip(tile) {
                    output.store(if self.residual { value + output.load(simd) } else { value });
                }
            }
        }
    }
}

#[simd]
fn expand<S: Simd>(
    simd: S,
    layer: &Pointwise,
    input: &Quantized,
    group: usize,
    activation: Activation,
    side: usize,
    output: &mut Padded,
) {
    for y in 0..side {
        for (x, tile) in output.row(y).iter_mut().enumerate() {
            activation.store(layer.tile(simd, input, group, y * side + x * TILE), tile);
        }
    }
}

/// Squeeze and excitation: two layers that turn the channels' means into a gate for each.
struct Excitation {
    reduce: Pointwise,
    expand: Pointwise,
}

impl Excitation {
    #[simd]
    fn gates<S: Simd>(&self, simd: S, means: &[Lanes], input: &mut Quantized) -> Vec<Lanes> {
        input.fill(simd, means, 1, None);
        let mut reduced = vec![[Lanes::default()]; self.reduce.groups()];
        for (group, output) in reduced.iter_mut().enumerate() {
            Activation::Relu.store(self.reduce.tile(simd, input, group, 0), output);
        }
        input.fill(simd, reduced.as_flattened(), 1, None);
        let mut gates = vec![Lanes::default(); self.expand.groups()];
        for (group, gate) in gates.iter_mut().enumerate() {
            let [value] = self.expand.tile(simd, input, group, 0);
            gate.store(hard_sigmoid(value));
        }
        gates
    }
}

//! Reads layers from timm's safetensors file.
//!
//! The file has passed its checksum, so a missing tensor is a fault in this crate.

use safetensors::SafeTensors;

use crate::kernel::Filters;

/// PyTorch's default, which timm keeps for this model.
const BATCH_NORM_EPSILON: f32 = 1e-5;

pub struct Checkpoint<'a>(SafeTensors<'a>);

impl<'a> Checkpoint<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(SafeTensors::deserialize(bytes).expect("the pinned file is a safetensors file"))
    }

    pub fn has(&self, layer: &str) -> bool {
        self.0.tensor(&format!("{layer}.weight")).is_ok()
    }

    /// A convolution with a bias of its own.
    pub fn biased(&self, layer: &str) -> Filters {
        Filters { weights: self.floats(layer, "weight"), biases: self.floats(layer, "bias") }
    }

    /// A convolution and the batch norm that follows it, as one.
    pub fn folded(&self, layer: &str, norm: &str) -> Filters {
        let mut weights = self.floats(layer, "weight");
        let [gains, mut biases, means, variances] =
            ["weight", "bias", "running_mean", "running_var"].map(|part| self.floats(norm, part));
        let inputs = weights.len() / biases.len();
        for (channel, row) in weights.chunks_exact_mut(inputs).enumerate() {
            let scale = gains[channel] / (variances[channel] + BATCH_NORM_EPSILON).sqrt();
            row.iter_mut().for_each(|weight| *weight *= scale);
            biases[channel] -= means[channel] * scale;
        }
        Filters { weights, biases }
    }

    fn floats(&self, layer: &str, part: &str) -> Vec<f32> {
        let tensor =
            self.0.tensor(&format!("{layer}.{part}")).expect("a tensor of the pinned file");
        tensor.data().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
    }
}

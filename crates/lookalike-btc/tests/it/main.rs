//! Tests of the codecs and the `.btc` file.

mod codecs;
mod file;
mod kernels;
mod plain;

use lookalike_btc::{BlockSize, Codec, Color, Format, Space, Stream};

#[derive(Clone, Debug)]
struct Image {
    width: usize,
    height: usize,
    pixels: Vec<Color>,
}

impl Image {
    fn drawn(width: usize, height: usize, color: impl Fn(usize, usize) -> Color) -> Self {
        let pixels = (0..width * height).map(|at| color(at % width, at / width)).collect();
        Self { width, height, pixels }
    }

    /// Slopes with a little noise, and a flat patch.
    fn scene(width: usize, height: usize, seed: u32) -> Self {
        Self::drawn(width, height, |x, y| {
            let mixed = (seed ^ (x * 7919 + y * 104_729) as u32).wrapping_mul(0x9e37_79b1);
            let noise = (mixed.wrapping_mul(mixed >> 15) >> 27) as u8;
            if (x / 9 + y / 7 + seed as usize).is_multiple_of(5) {
                return [200, 90, 30];
            }
            [(5 * x) as u8, (3 * y + x) as u8, (255 - y % 200) as u8]
                .map(|level| level.saturating_add(noise))
        })
    }

    fn encode(&self, format: Format) -> Stream {
        let rgb = self.pixels.as_flattened();
        Stream::encode(rgb, self.width as u32, self.height as u32, format).unwrap()
    }
}

fn formats() -> Vec<Format> {
    let mut formats = Vec::new();
    for (_, codec) in Codec::NAMED {
        for (_, block) in BlockSize::NAMED {
            formats.extend(Space::NAMED.map(|(_, space)| Format { codec, block, space }));
        }
    }
    formats
}

fn rgb4(codec: Codec) -> Format {
    Format { codec, block: BlockSize::Four, space: Space::Rgb }
}

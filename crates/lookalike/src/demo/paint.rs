//! Noise and colour mixing for the drawn scenes.

/// Red, green and blue, from 0 to 255.
pub(super) type Colour = [f32; 3];

/// Random numbers that depend only on a seed and on what is asked.
#[derive(Clone, Copy)]
pub(super) struct Dice(u32);

impl Dice {
    pub fn new(seed: u32) -> Self {
        Self(0x2545_f491).fork(seed as i32)
    }

    /// Other dice, the same for the same `name`.
    pub fn fork(self, name: i32) -> Self {
        let mixed = (self.0 ^ (name as u32).wrapping_mul(0x9e37_79b9)).wrapping_mul(0x85eb_ca6b);
        let mixed = (mixed ^ mixed >> 15).wrapping_mul(0xc2b2_ae35);
        Self(mixed ^ mixed >> 13)
    }

    /// The dice of the unit square that a point lies in.
    pub fn cell(self, x: f32, y: f32) -> Self {
        self.fork(floor(x)).fork(floor(y))
    }

    /// A number between `low` and `high`, the same for the same `name`.
    pub fn roll(self, name: i32, low: f32, high: f32) -> f32 {
        low + (high - low) * (self.fork(name).0 >> 8) as f32 / (1 << 24) as f32
    }

    /// Smooth noise between 0 and 1, with finer detail in each further octave.
    pub fn noise(self, x: f32, y: f32, octaves: i32) -> f32 {
        let octave = |number: i32| {
            let scale = (1 << number) as f32;
            let (x, y, dice) = (x * scale, y * scale, self.fork(number));
            let (column, row) = (floor(x), floor(y));
            let (across, down) =
                (ramp(0.0, 1.0, x - column as f32), ramp(0.0, 1.0, y - row as f32));
            let (left, right) = (dice.fork(column), dice.fork(column + 1));
            let level = |row| left.roll(row, 0.0, 1.0 - across) + right.roll(row, 0.0, across);
            (level(row) * (1.0 - down) + level(row + 1) * down) / scale
        };
        (0..octaves).map(octave).sum::<f32>() / (2.0 - 2.0 / (1 << octaves) as f32)
    }
}

/// Plain x86-64 has no instruction for `f32::floor`, and the call would take most of the time.
fn floor(value: f32) -> i32 {
    value as i32 - i32::from(value < 0.0)
}

/// 0 at `from`, 1 at `to`, and smooth between.
pub(super) fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let part = ((value - from) / (to - from)).clamp(0.0, 1.0);
    part * part * (3.0 - 2.0 * part)
}

/// 1 where `depth` is positive and 0 where it is negative, blurred over about a pixel.
pub(super) fn inside(depth: f32) -> f32 {
    ramp(-0.002, 0.002, depth)
}

pub(super) fn mix(under: Colour, over: Colour, share: f32) -> Colour {
    std::array::from_fn(|at| under[at] + (over[at] - under[at]) * share)
}

pub(super) fn shade(colour: Colour, gain: f32) -> Colour {
    colour.map(|level| level * gain)
}

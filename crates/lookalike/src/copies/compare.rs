//! Measures where two aligned pictures agree, whatever their tone.

use super::alignment::Alignment;
use super::raster::Raster;

/// What two aligned pictures have in common. Shares are of the area that both show, and pairs are
/// for the inner picture and the outer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Comparison {
    /// The share with edges that both have.
    pub agreeing: f32,
    /// The share with edges that only one has.
    pub differing: f32,
    /// The energy, in the differing part, of the edges that are stronger in each picture.
    pub surplus: [f32; 2],
    /// The mean difference in levels, outside the differing part.
    pub tone: f32,
    /// How the broad light and shade of the two correlate.
    pub shading: f32,
    /// The greatest difference in levels.
    pub peak: f32,
    /// The share of each picture that is burnt out to white where the other shows something.
    pub clipped: [f32; 2],
}

/// Two pictures on the grid of the inner one.
pub(super) struct Overlap {
    /// The inner picture and the outer.
    pub pair: [Raster; 2],
    /// 1 where both are seen.
    inside: Raster,
}

impl Overlap {
    pub fn of(inner: &Raster, outer: &Raster, to_outer: Alignment) -> Self {
        let (outer, inside) = outer.warped(inner, to_outer, 0.4);
        // Edges near the rim are spoilt by what lies beyond it in only one of the two.
        let inside = without_rim(&inside).blurred(1).map(|inside| f32::from(inside > 0.99));
        Self { pair: [inner.clone(), outer], inside }
    }

    /// Also gives 1 where they differ. Slopes under `noise`, in levels a sample, are no edges.
    pub fn compare(&self, noise: f32) -> (Comparison, Raster) {
        let Self { pair, inside } = self;
        let raw = Edges::of(pair, inside);
        let alike = raw.disagreement(noise).0.map(|part| f32::from(part < 0.4));
        let edges = Edges::of(&self.in_one_tone(&alike), inside);
        let (disagreement, strength) = edges.disagreement(noise);
        let differs = disagreement.zip(inside, |part, inside| f32::from(part > 0.45) * inside);
        let agrees =
            disagreement.zip(&strength, |part, strength| f32::from(part < 0.2 && strength > 1.0));
        let slopes = edges.0.each_ref().map(Raster::slopes);
        let surplus = |[more, less]: [usize; 2]| {
            let surplus = slopes[more].zip(&slopes[less], |a, b| (a - b).max(0.0).powi(2));
            surplus.times(&differs).weighted_mean(inside)
        };
        let apart = pair[0].zip(&pair[1], |a, b| a - b).blurred(1).map(f32::abs).times(inside);
        let settled =
            differs.local_mean().zip(inside, |near, inside| f32::from(near < 0.01) * inside);
        let raw_slopes = raw.0.each_ref().map(Raster::slopes);
        let clipped = |side: usize| {
            let is_lost = |own: f32, other: f32| f32::from(other > (3.0 * noise).max(4.0 * own));
            let lost = raw_slopes[side].zip(&raw_slopes[1 - side], is_lost);
            lost.zip(&pair[side], |lost, level| lost * f32::from(level > 250.0))
                .weighted_mean(inside)
        };
        let comparison = Comparison {
            agreeing: agrees.weighted_mean(inside),
            differing: differs.weighted_mean(inside),
            surplus: [[0, 1], [1, 0]].map(surplus),
            tone: apart.weighted_mean(&settled),
            shading: self.shading(),
            peak: apart.samples.iter().fold(0.0, |peak, &apart| apart.max(peak)),
            clipped: [0, 1].map(clipped),
        };
        (comparison, differs)
    }

    /// The correlation of the two when blurred. Two that are nearly even count as alike.
    fn shading(&self) -> f32 {
        const EVEN: f32 = 2.0;
        let (inside, seen) = (&self.inside, self.inside.local_mean());
        let [a, b] = self.pair.each_ref().map(|grey| {
            let broad = grey.times(inside).local_mean().zip(&seen, |sum, seen| sum / (seen + 1e-6));
            let mean = broad.weighted_mean(inside);
            broad.map(|level| level - mean)
        });
        let product = |a: &Raster, b: &Raster| a.times(b).weighted_mean(inside);
        (product(&a, &b) + EVEN) / ((product(&a, &a) * product(&b, &b)).sqrt() + EVEN)
    }

    /// Gives both one brightness and contrast, as measured where `trusted` is 1, and burns out in
    /// each what the other has lost.
    pub fn in_one_tone(&self, trusted: &Raster) -> [Raster; 2] {
        let pair = &self.pair;
        let unclipped = pair[0].zip(&pair[1], |a, b| f32::from(a.min(b) > 6.0 && a.max(b) < 245.0));
        let weights = unclipped.zip(&trusted.times(&self.inside), |a, b| (a + 0.02) * (b + 0.01));
        let means = pair.each_ref().map(|grey| grey.weighted_mean(&weights));
        let spreads = [0, 1].map(|side| {
            (pair[side].map(|level| (level - means[side]).powi(2)).weighted_mean(&weights) + 1.0)
                .sqrt()
        });
        let common = (spreads[0] * spreads[1]).sqrt();
        let mapped = |side: usize, level: f32| (level - means[side]) * (common / spreads[side]);
        let (black, white) =
            (mapped(0, 0.0).max(mapped(1, 0.0)), mapped(0, 255.0).min(mapped(1, 255.0)));
        [0, 1].map(|side| pair[side].map(|level| mapped(side, level).max(black).min(white)))
    }
}

fn without_rim(inside: &Raster) -> Raster {
    let mut inside = inside.clone();
    for (y, row) in inside.samples.chunks_exact_mut(inside.width).enumerate() {
        (row[0], row[inside.width - 1]) = (0.0, 0.0);
        if y == 0 || y == inside.height - 1 {
            row.fill(0.0);
        }
    }
    inside
}

/// The gradients of two pictures, across and down.
struct Edges([[Raster; 2]; 2]);

impl Edges {
    fn of(pair: &[Raster; 2], inside: &Raster) -> Self {
        Self(pair.each_ref().map(|grey| grey.gradients().map(|slopes| slopes.times(inside))))
    }

    /// Around each sample: the part of the edges' energy that the two do not share, and that energy
    /// over the noise. Each axis is judged alone, or the lines of two pages would outvote their words.
    fn disagreement(&self, noise: f32) -> (Raster, Raster) {
        let [first, second] = &self.0;
        let axes = [0, 1].map(|axis| {
            let (a, b) = (&first[axis], &second[axis]);
            // One side may be up to twice as steep, from a curve of tone or a blur.
            let energy = a.times(a).local_mean().zip(&b.times(b).local_mean(), |a, b| {
                let gain = ((a + 1e-6) / (b + 1e-6)).sqrt().clamp(0.5, 2.0);
                a / gain + b * gain
            });
            (energy.zip(&a.times(b).local_mean(), |energy, shared| energy - 2.0 * shared), energy)
        });
        let energy = axes[0].1.zip(&axes[1].1, |across, down| across + down);
        let floor = 2.0 * noise * noise + 0.02 * energy.mean();
        let [across, down] = axes.map(|(unshared, own)| {
            unshared.zip(&own.zip(&energy, |own, both| own + 0.05 * both + floor), |a, b| a / b)
        });
        (across.zip(&down, f32::max), energy.map(|energy| energy / floor))
    }
}

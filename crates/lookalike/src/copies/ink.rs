//! Tells something drawn on a picture from a change in what it shows.
//!
//! Captions, watermarks and logos have far sharper edges than what they hide, or are thin, or are
//! of a plain colour. Another object on the same backdrop is none of these. Where a subject has
//! moved or a text has changed, each picture has something that the other lacks.

use super::compare::Overlap;
use super::raster::Raster;

/// What the pixels that differ are like. Pairs are for the inner picture and the outer.
pub(super) struct Ink {
    /// Their share of the picture.
    area: f32,
    /// Their share of the row that has the most.
    width: f32,
    /// The share of them in solid patches, and not in strokes.
    solid: f32,
    /// 1 if all are lighter in the same picture, 0 if half are.
    one_way: f32,
    /// The share of them that has one of two levels.
    plain: [f32; 2],
    /// The energy of the edges, at them, that are stronger in each picture.
    edges: [f32; 2],
}

impl Ink {
    /// `differs` is 1 where a coarser comparison found a difference.
    pub fn of(overlap: &Overlap, differs: &Raster) -> Self {
        let &Raster { width, height, .. } = &overlap.pair[0];
        let near = differs.local_mean().resized(width, height).map(|near| f32::from(near > 0.03));
        let toned = overlap.in_one_tone(&near.map(|near| 1.0 - near));
        let apart = toned[0].zip(&toned[1], |a, b| a - b);
        let changed = apart.zip(&near, |apart, near| f32::from(apart.abs() > 20.0) * near);
        let crowded = changed.local_mean().blurred((width.max(height) / 64).max(2));
        let around = changed.blurred(1).map(|changed| f32::from(changed > 0.0));
        let slopes = toned.map(|grey| Raster::slopes(&grey.gradients()));
        let surplus = |[more, less]: [usize; 2]| {
            slopes[more].zip(&slopes[less], |a, b| (a - b).max(0.0).powi(2)).weighted_mean(&around)
        };
        let rows = changed.samples.chunks_exact(width).map(|row| row.iter().sum::<f32>());
        Self {
            area: changed.mean(),
            width: rows.fold(0.0, f32::max) / width as f32,
            solid: crowded.map(|share| f32::from(share > 0.6)).weighted_mean(&changed),
            one_way: apart.map(f32::signum).weighted_mean(&changed).abs(),
            plain: overlap.pair.each_ref().map(|grey| plain_share(grey, &changed)),
            edges: [[0, 1], [1, 0]].map(surplus),
        }
    }

    /// The picture whose edges are the stronger, and by how many times.
    fn sharper(&self) -> (usize, f32) {
        let sharper = usize::from(self.edges[1] > self.edges[0]);
        (sharper, self.edges[sharper] / (self.edges[1 - sharper] + 1.0))
    }

    /// Which picture has thin strokes that are all lighter, or all darker, than what they cover.
    pub fn watermarked_side(&self, on_paper: bool) -> Option<usize> {
        let (sharper, lead) = self.sharper();
        // On paper, a 3 that became an 8 is such a stroke too, but narrow.
        let is_wide = !on_paper || self.width > 0.04;
        (self.solid < 0.2 && self.one_way > 0.92 && lead > 1.5 && is_wide).then_some(sharper)
    }

    /// Which picture was drawn on, if either was. On paper, everything is thin and plain.
    pub fn drawn_side(&self, on_paper: bool) -> Option<usize> {
        let (sharper, lead) = self.sharper();
        let is_watermark = self.watermarked_side(on_paper).is_some();
        let is_small_or_bar = self.area < 0.06 || self.width > 0.6;
        let is_sharp = if on_paper && self.solid < 0.3 {
            lead > 60.0
        } else {
            lead > 12.0 || lead > 4.0 && self.edges[sharper] > 2200.0
        };
        if is_watermark || is_sharp && (is_small_or_bar || self.solid < 0.75) {
            return Some(sharper);
        }
        let plainer = usize::from(self.plain[1] > self.plain[0]);
        let side = if self.plain[1 - plainer] > 0.8 { sharper } else { plainer };
        let stands_out = self.plain[1 - side] <= 0.8 || lead > 3.0;
        let is_patch = self.plain[side] > 0.8 && self.solid > 0.4 && stands_out && is_small_or_bar;
        // Writing spoils a band's plainness, and hardly anything in a scene has its shape.
        let is_band = self.width > 0.4 && self.area < 0.2 * self.width;
        (is_patch || is_band && self.plain[side] > 0.7 && self.solid > 0.35).then_some(side)
    }
}

fn plain_share(grey: &Raster, weights: &Raster) -> f32 {
    const NEAR: usize = 15;
    let mut counts = [0.0; 256];
    for (&level, weight) in grey.samples.iter().zip(&weights.samples) {
        counts[usize::from(level as u8)] += weight;
    }
    let mut take_commonest = || {
        let sums = counts.windows(NEAR).map(|near| near.iter().sum::<f32>()).enumerate();
        let (at, most) = sums.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        counts[at..at + NEAR].fill(0.0);
        most
    };
    (take_commonest() + take_commonest()) / weights.sum().max(1.0)
}

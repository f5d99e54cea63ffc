//! What one of two aligned pictures shows beyond the other: more of the scene, or only a margin.

use lookalike_picture::SMALL_SIDE;

use super::alignment::{Alignment, Rectangle};
use super::edits::{Aligned, SAME_EDGE};
use super::fingerprint::SIDE;
use super::raster::Raster;

pub(super) struct Extra {
    /// It shows more than the other does inside its frame.
    pub beyond_inside: bool,
    /// It shows more than all of the other.
    pub beyond_whole: bool,
    /// It has a frame, where the other has ended.
    pub frame: bool,
    /// It has a border without a step to be found by: of the backdrop's own colour, or a blur.
    pub padding: bool,
    /// What it shows there is the filling of tilted corners.
    pub filled: bool,
    /// How far the level there is from black or white.
    pub fill: f32,
    /// What it shows there was added, and is no part of the scene.
    pub added: bool,
}

impl Extra {
    /// For the inner picture (0) or the outer (1).
    pub fn of(aligned: &Aligned, side: usize, tilted: bool) -> Self {
        let way = |map: Alignment| if side == 0 { map } else { map.inverse() };
        let (own, other) = (aligned.prints[side], aligned.prints[1 - side]);
        let to_own = way(aligned.wholes()).inverse();
        let other_whole = to_own.carry(Rectangle::UNIT);
        let margins = own.inside().beyond(to_own.carry(other.inside()));
        let (frames, overhangs) =
            (Rectangle::UNIT.beyond(own.inside()), Rectangle::UNIT.beyond(other_whole));

        // Finding a frame costs a pixel or two of the picture in it.
        let pixel = other_whole.width().max(other_whole.height()) / SMALL_SIDE as f32;
        let trimmed = if other.inside() == Rectangle::UNIT { 0.0 } else { 2.0 * pixel };
        // Only pictures of one scale can be two frames of a burst.
        let slack = if aligned.thumbnails.determinant().abs() > 0.85 { SAME_EDGE } else { 0.05 };

        let outside = Outside::new(own.grey(), way(aligned.thumbnails));
        let (spread, fill) = outside.spread_and_fill();
        let flat = spread.is_some_and(|spread| spread < 24.0);
        let has_frame = (0..4).any(|at| frames[at] > 0.0 && overhangs[at] > SAME_EDGE);
        let frame = has_frame && (flat || margins.iter().all(|&by| by < 0.04));
        let painted = spread.map_or(has_frame, |_| flat && outside.starts_plain());
        // A screenshot has text right beside its picture, and a scan may have a dark line at its rim.
        let is_screenshot = flat && own.busy()[1] > 0.005 && frames.iter().any(|&by| by > 0.04);
        let is_line = frames.iter().all(|&by| by < 0.02) && margins.iter().any(|&by| by > 0.04);

        let [left, top, right, bottom] = margins;
        let even = (left - right).abs().max((top - bottom).abs()) < 0.02;
        let in_bars = left.max(top) > 0.08 && left.min(top) < 0.02;
        let shaded = spread.is_some_and(|spread| spread > 12.0);
        let padding = even && (painted || in_bars && shaded && outside.is_blur());
        let filled = tilted && fill < 30.0 && spread.is_some_and(|spread| spread < 60.0);
        Self {
            beyond_inside: margins.iter().any(|&margin| margin > 1.5 * SAME_EDGE + trimmed),
            beyond_whole: own.inside().beyond(other_whole).iter().any(|&by| by > slack),
            frame,
            padding,
            filled,
            fill,
            added: padding || filled || frame && !is_line && (painted || is_screenshot),
        }
    }
}

/// A thumbnail, and how far each sample lies outside the other's, in samples.
struct Outside {
    grey: Raster,
    depths: Vec<f32>,
}

impl Outside {
    fn new(grey: Raster, to_other: Alignment) -> Self {
        let depth = |at: usize| {
            let point = [at % SIDE, at / SIDE].map(|at| (at as f32 + 0.5) / SIDE as f32);
            let [x, y] = to_other.apply(point).map(|at| (at - 0.5).abs() - 0.5);
            x.max(y) * SIDE as f32
        };
        Self { grey, depths: (0..SIDE * SIDE).map(depth).collect() }
    }

    /// The values at these depths, rising.
    fn sorted(&self, values: &Raster, from: f32, to: f32) -> Vec<f32> {
        let samples = values.samples.iter().zip(&self.depths);
        let within = samples.filter(|sample| (from..to).contains(sample.1));
        let mut values: Vec<f32> = within.map(|sample| *sample.0).collect();
        values.sort_by(f32::total_cmp);
        values
    }

    /// The range of most levels outside, if any are, and how far they are from black or white.
    fn spread_and_fill(&self) -> (Option<f32>, f32) {
        let levels = self.sorted(&self.grey, 0.6, f32::MAX);
        let level = |tenths: usize| levels.get(levels.len() * tenths / 10).copied();
        let spread = level(9).zip(level(1)).map(|(high, low)| high - low);
        (spread, level(5).map_or(f32::MAX, |level| level.min(255.0 - level)))
    }

    /// Whether all is of one level next to the other's edge. A real backdrop has shades, and a
    /// subject that the edge cuts goes on beyond it.
    fn starts_plain(&self) -> bool {
        let levels = self.sorted(&self.grey, 1.2, 4.0);
        levels.last().is_none_or(|highest| highest - levels[0] < 6.0)
    }

    /// Whether the detail stops at a seam all along the other's edge.
    fn is_blur(&self) -> bool {
        let roughness = self.grey.zip(&self.grey.blurred(1), |sample, mean| (sample - mean).abs());
        let (seam, beyond) =
            (self.sorted(&roughness, -1.0, 1.0), self.sorted(&roughness, 1.6, f32::MAX));
        let at = |values: &[f32], percent: usize| {
            values.get(values.len() * percent / 100).copied().unwrap_or_default()
        };
        let mean = seam.iter().sum::<f32>() / seam.len().max(1) as f32;
        at(&beyond, 95) < mean && 2.0 * at(&beyond, 50) + 0.3 < at(&seam, 50)
    }
}

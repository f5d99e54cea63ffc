//! Names the edits between two aligned pictures, and tells which of the two was edited.

use serde::Serialize;

use super::Fingerprint;
use super::alignment::{Alignment, Rectangle};
use super::compare::Comparison;
use super::extra::Extra;

/// A way in which two copies differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Edit {
    /// One shows only a part of the other.
    Crop,
    /// One has a border, a frame or the rest of a screenshot around it.
    Border,
    /// One is turned by quarters.
    Turn,
    /// One is mirrored.
    Mirror,
    /// One is turned by a few degrees.
    Tilt,
    /// Brightness, contrast or colour differ.
    Tone,
    /// One has a caption, a watermark or a logo.
    Overlay,
}

impl Edit {
    /// The name that JSON gives it.
    pub fn name(self) -> &'static str {
        ["crop", "border", "turn", "mirror", "tilt", "tone", "overlay"][self as usize]
    }
}

/// What one of two copies has suffered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Flaws {
    pub cropped: bool,
    pub framed: bool,
    pub tilted: bool,
    pub overlaid: bool,
    pub greyed: bool,
    pub clipped: bool,
}

impl Flaws {
    /// How many it has, apart from a crop.
    pub fn retouches(&self) -> usize {
        [self.framed, self.tilted, self.overlaid, self.greyed, self.clipped]
            .map(usize::from)
            .iter()
            .sum()
    }

    pub fn lose_to(&self, other: &Self) -> bool {
        (self.cropped, self.retouches()) > (other.cropped, other.retouches())
    }
}

/// An edge may lie this far from the other picture's, as a share of the side, and be the same.
pub(super) const SAME_EDGE: f32 = 0.012;
/// The least and the greatest tilt, in degrees.
const TILTS: [f32; 2] = [0.4, 12.0];

/// Two fingerprints, the inner and the outer, and the map from the inner's thumbnail to the outer's.
#[derive(Clone, Copy)]
pub(super) struct Aligned<'a> {
    pub prints: [&'a Fingerprint; 2],
    pub thumbnails: Alignment,
}

impl Aligned<'_> {
    /// The map between the whole pictures, frames and all.
    pub fn wholes(&self) -> Alignment {
        let [inner, outer] = self.prints.map(|print| Alignment::onto(print.inside()));
        inner.inverse().then(self.thumbnails).then(outer)
    }

    /// Whether each whole picture covers exactly the other.
    pub fn coincide(&self) -> bool {
        self.edges_meet() && self.tilt().0 < TILTS[0]
    }

    pub fn edges_meet(&self) -> bool {
        let apart = self.wholes().carry(Rectangle::UNIT).beyond(Rectangle::UNIT);
        apart.iter().all(|apart| apart.abs() < SAME_EDGE)
    }

    /// The edits of shape, and who bears them. `None` if no edit gives such a map: then the camera
    /// has moved, or the match is chance.
    pub fn shape_edits(&self) -> Option<(Vec<Edit>, [Flaws; 2])> {
        let (tilt, shear) = self.tilt();
        if tilt > TILTS[1] || shear > 2.5 + 0.5 * tilt {
            return None;
        }
        let wholes = self.wholes();
        let tilted = tilt >= TILTS[0];
        let extras = [0, 1].map(|side| Extra::of(self, side, tilted));
        // Each shows what the other lacks if the camera has moved, or one has gained a margin.
        // A margin changes the scale, so at one scale what looks like a frame is in the scene.
        let [a, b, c, d, ..] = wholes.0;
        let rescaled =
            [a.abs().max(b.abs()), c.abs().max(d.abs())].iter().any(|by| (by - 1.0).abs() > 0.02);
        let has_margin = |extra: &Extra| {
            rescaled && (extra.frame || extra.padding)
                || extra.filled && extra.fill < 10.0 && tilt > 2.0
        };
        if extras.iter().all(|extra| extra.beyond_whole) && !extras.iter().any(has_margin) {
            return None;
        }
        let mut flaws = [Flaws::default(); 2];
        for side in 0..2 {
            let (own, other) = (&extras[side], &extras[1 - side]);
            flaws[side].tilted = tilted && own.filled && own.fill + 10.0 < other.fill;
            if !self.edges_meet() {
                flaws[side].framed = own.frame || own.beyond_inside && own.padding && !tilted;
                flaws[side].cropped = other.beyond_inside && !other.added;
            }
        }
        let either = |flaw: fn(&Flaws) -> bool| flaws.iter().any(flaw);
        let seen = [
            (Edit::Crop, either(|flaws| flaws.cropped)),
            (Edit::Border, either(|flaws| flaws.framed)),
            (Edit::Turn, wholes.transposes() || wholes.0[0].max(wholes.0[3]) < 0.0),
            (Edit::Mirror, wholes.determinant() < 0.0),
            (Edit::Tilt, tilted),
        ];
        let mut edits: Vec<_> = seen.into_iter().filter(|seen| seen.1).map(|seen| seen.0).collect();
        if !self.coincide() && !tilted && !either(|flaws| flaws.cropped || flaws.framed) {
            edits.insert(0, Edit::Crop);
        }
        Some((edits, flaws))
    }

    /// Whether tone differs, noting in `flaws` who has lost colour or highlights.
    pub fn tone_differs(&self, comparison: &Comparison, flaws: &mut [Flaws; 2]) -> bool {
        let colour = self.prints.map(Fingerprint::colourfulness);
        for side in 0..2 {
            flaws[side].greyed = colour[side] <= 1 && colour[1 - side] > 3;
            let clipped = comparison.clipped[side] - comparison.clipped[1 - side];
            flaws[side].clipped = comparison.tone > 4.0 && clipped > 0.004;
        }
        let mut shifts: Vec<f32> = (0..16)
            .map(|cell| {
                let point = [cell % 4, cell / 4].map(|at| (at as f32 + 0.5) / 4.0);
                let inner = self.prints[0].colour_at(point);
                let outer = self.prints[1].colour_at(self.thumbnails.apply(point));
                (inner[0] - outer[0]).hypot(inner[1] - outer[1])
            })
            .collect();
        shifts.sort_by(f32::total_cmp);
        // The cells of two grids cover the same parts only if the thumbnails do.
        let same_cells = (self.thumbnails.determinant().abs() - 1.0).abs() < 0.05;
        let recoloured = if same_cells { shifts[8] > 3.5 } else { shifts[1] > 8.0 };
        comparison.tone > 3.0 || recoloured || flaws.iter().any(|flaws| flaws.greyed)
    }

    /// The tilt, and how far the two axes disagree about it, in degrees.
    fn tilt(&self) -> (f32, f32) {
        let [width, height] = self.prints[1].size();
        let [a, b, c, d, ..] = self.wholes().0;
        let angle = |x: f32, y: f32| {
            ((y * height).atan2(x * width).to_degrees() + 45.0).rem_euclid(90.0) - 45.0
        };
        let (across, down) = (angle(a, b), angle(c, d));
        ((across + down).abs() / 2.0, (across - down).abs())
    }
}

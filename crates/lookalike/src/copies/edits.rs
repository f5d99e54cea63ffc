//! Names the edits between two aligned pictures, and tells which of the two was edited.

use lookalike_picture::SMALL_SIDE;
use serde::Serialize;

use super::Fingerprint;
use super::alignment::{Alignment, Rectangle};
use super::compare::Comparison;
use super::fingerprint::SIDE;
use super::raster::Raster;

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
const SAME_EDGE: f32 = 0.012;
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

    fn edges_meet(&self) -> bool {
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
        let extras = [self.extra(0, tilted), self.extra(1, tilted)];
        if extras.iter().all(|extra| extra.beyond_whole)
            && !extras.iter().any(|extra| extra.frame || extra.filled || extra.is_padding())
        {
            return None;
        }
        let mut flaws = [Flaws::default(); 2];
        for side in 0..2 {
            let (own, other) = (&extras[side], &extras[1 - side]);
            flaws[side].tilted = tilted && own.filled && own.fill + 10.0 < other.fill;
            if !self.edges_meet() {
                let is_margin = other.is_padding() || other.filled || other.frame && other.flat;
                flaws[side].framed = own.frame || own.beyond_inside && own.is_padding() && !tilted;
                flaws[side].cropped = other.beyond_inside && !is_margin;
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

    /// What one side shows and the other does not.
    fn extra(&self, side: usize, tilted: bool) -> Extra {
        let way = |map: Alignment| if side == 0 { map } else { map.inverse() };
        let (own, other) = (self.prints[side], self.prints[1 - side]);
        let to_own = way(self.wholes()).inverse();
        let (other_whole, other_inside) =
            (to_own.carry(Rectangle::UNIT), to_own.carry(other.inside()));
        let margins = own.inside().beyond(other_inside);
        let (frames, overhangs) =
            (Rectangle::UNIT.beyond(own.inside()), Rectangle::UNIT.beyond(other_whole));

        // Finding a frame costs a pixel or two of the picture in it.
        let pixel = other_whole.width().max(other_whole.height()) / SMALL_SIDE as f32;
        let trimmed = if other.inside() == Rectangle::UNIT { 0.0 } else { 2.0 * pixel };
        // Only pictures of one scale can be two frames of a burst.
        let slack = if self.thumbnails.determinant().abs() > 0.85 { SAME_EDGE } else { 0.05 };

        // How far each sample of the thumbnail lies outside the other's, in samples.
        let (grey, to_other) = (own.grey(), way(self.thumbnails));
        let depth = |at: usize| {
            let point = [at % SIDE, at / SIDE].map(|at| (at as f32 + 0.5) / SIDE as f32);
            let [x, y] = to_other.apply(point).map(|at| (at - 0.5).abs() - 0.5);
            x.max(y) * SIDE as f32
        };
        let depths = Raster { samples: (0..SIDE * SIDE).map(depth).collect(), ..grey };
        let outside = grey.samples.iter().zip(&depths.samples).filter(|sample| *sample.1 > 0.6);
        let mut levels: Vec<f32> = outside.map(|sample| *sample.0).collect();
        levels.sort_by(f32::total_cmp);
        let level = |tenths: usize| levels.get(levels.len() * tenths / 10).copied();
        let spread = level(9).zip(level(1)).map(|(high, low)| high - low);
        let fill = level(5).map_or(f32::MAX, |level| level.min(255.0 - level));
        let roughness = grey.zip(&grey.blurred(1), |sample, mean| (sample - mean).abs());
        let rough = |from: f32, to: f32| {
            roughness.weighted_mean(&depths.map(|at| f32::from((from..to).contains(&at))))
        };
        let is_blur = || {
            margins.iter().any(|&by| by > 0.08)
                && 4.0 * rough(2.0, 99.0) < rough(-1.0, 1.0).min(rough(-99.0, -1.0))
        };
        let frame = (0..4).any(|at| frames[at] > 0.0 && overhangs[at] > SAME_EDGE);
        Extra {
            beyond_inside: margins.iter().any(|&margin| margin > 1.5 * SAME_EDGE + trimmed),
            beyond_whole: own.inside().beyond(other_whole).iter().any(|&by| by > slack),
            frame: frame
                && (margins.iter().all(|&by| by < 0.04) || spread.is_some_and(|by| by < 24.0)),
            flat: spread.map_or(frame, |spread| spread < 24.0) || is_blur(),
            even: (margins[0] - margins[2]).abs().max((margins[1] - margins[3]).abs()) < 0.03,
            filled: tilted && fill < 30.0 && spread.is_some_and(|spread| spread < 60.0),
            fill,
        }
    }
}

/// What one picture shows beyond the other.
struct Extra {
    /// It shows more than the other does inside its frame.
    beyond_inside: bool,
    /// It shows more than all of the other.
    beyond_whole: bool,
    /// It has a frame, where the other has ended.
    frame: bool,
    /// What it shows there is of one level, or a blur.
    flat: bool,
    /// It shows as much at the left as at the right, and above as below.
    even: bool,
    /// What it shows there is the filling of tilted corners.
    filled: bool,
    /// How far the level there is from black or white.
    fill: f32,
}

impl Extra {
    /// A border of the backdrop's own colour, which has no step to be found by.
    fn is_padding(&self) -> bool {
        self.flat && self.even
    }
}

//! Maps between two pictures.

use serde::{Deserialize, Serialize};

/// An affine map from one picture to another, each taken as the unit square with y down.
///
/// `[a, b, c, d, e, f]` takes (x, y) to (a x + c y + e, b x + d y + f), as CSS's `matrix` does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alignment(pub [f32; 6]);

impl Alignment {
    /// Leaves every point where it is.
    pub const IDENTITY: Self = Self([1.0, 0.0, 0.0, 1.0, 0.0, 0.0]);

    /// Where a point goes.
    pub fn apply(self, [x, y]: [f32; 2]) -> [f32; 2] {
        let [a, b, c, d, e, f] = self.0;
        [a * x + c * y + e, b * x + d * y + f]
    }

    /// This map, followed by `next`.
    pub fn then(self, next: Self) -> Self {
        let ([a, b, c, d, e, f], [p, q, r, s, ..]) = (self.0, next.0);
        let [e, f] = next.apply([e, f]);
        Self([p * a + r * b, q * a + s * b, p * c + r * d, q * c + s * d, e, f])
    }

    /// The way back.
    pub fn inverse(self) -> Self {
        let ([a, b, c, d, e, f], area) = (self.0, self.determinant());
        let (a, b, c, d) = (d / area, -b / area, -c / area, a / area);
        Self([a, b, c, d, -a * e - c * f, -b * e - d * f])
    }

    /// The area that the unit square covers; negative if it is mirrored.
    pub(super) fn determinant(self) -> f32 {
        self.0[0] * self.0[3] - self.0[1] * self.0[2]
    }

    /// Takes the unit square to a rectangle.
    pub(super) fn onto(part: Rectangle) -> Self {
        Self([part.width(), 0.0, 0.0, part.height(), part.left, part.top])
    }

    /// Whether rows become columns.
    pub(super) fn transposes(self) -> bool {
        let [a, b, c, d, ..] = self.0;
        (b * c).abs() > (a * d).abs()
    }

    /// Where a rectangle goes, judged by the middles of its sides, which a tilt hardly moves.
    pub(super) fn carry(self, part: Rectangle) -> Rectangle {
        let middles = [[0.0, 0.5], [1.0, 0.5], [0.5, 0.0], [0.5, 1.0]];
        let points = middles.map(|middle| Self::onto(part).then(self).apply(middle));
        let least = |axis: usize| points.iter().fold(f32::MAX, |least, at| least.min(at[axis]));
        let most = |axis: usize| points.iter().fold(f32::MIN, |most, at| most.max(at[axis]));
        Rectangle::from([least(0), least(1), most(0), most(1)])
    }
}

/// An upright rectangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rectangle {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

impl From<[f32; 4]> for Rectangle {
    fn from([left, top, right, bottom]: [f32; 4]) -> Self {
        Self { left, top, right, bottom }
    }
}

impl Rectangle {
    pub const UNIT: Self = Self::sized(1.0, 1.0);

    pub const fn sized(width: f32, height: f32) -> Self {
        Self { left: 0.0, top: 0.0, right: width, bottom: height }
    }

    pub fn width(self) -> f32 {
        self.right - self.left
    }

    pub fn height(self) -> f32 {
        self.bottom - self.top
    }

    /// The same part of a picture that is `width` by `height`, not the unit square.
    pub fn scaled(self, width: f32, height: f32) -> Self {
        Self::from([self.left * width, self.top * height, self.right * width, self.bottom * height])
    }

    /// How far this reaches beyond `other` at the left, top, right and bottom.
    pub fn beyond(self, other: Self) -> [f32; 4] {
        let (left, top) = (other.left - self.left, other.top - self.top);
        [left, top, self.right - other.right, self.bottom - other.bottom]
    }
}

/// One of the eight ways to turn and mirror a square.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Orientation {
    pub flip_x: bool,
    pub flip_y: bool,
    pub transpose: bool,
}

impl Orientation {
    pub const ALL: [Self; 8] = {
        let mut all = [Self { flip_x: false, flip_y: false, transpose: false }; 8];
        let mut bits = 0;
        while bits < 8 {
            all[bits] = Self { flip_x: bits & 1 != 0, flip_y: bits & 2 != 0, transpose: bits > 3 };
            bits += 1;
        }
        all
    };

    /// From the picture in this orientation to the picture as it was.
    pub fn back(self) -> Alignment {
        let flip = |flipped: bool| if flipped { (-1.0, 1.0) } else { (1.0, 0.0) };
        let ((a, e), (d, f)) = (flip(self.flip_x), flip(self.flip_y));
        Alignment(if self.transpose { [0.0, a, d, 0.0, f, e] } else { [a, 0.0, 0.0, d, e, f] })
    }
}

//! The colour spaces, each in three bytes.

use std::sync::LazyLock;

use quantette::deps::palette::{FromColor, Lab, Srgb};

use crate::Color;

/// The space of the stored colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// sRGB.
    Rgb = 0,
    /// JFIF's full-range YCbCr.
    YCbCr = 1,
    /// CIE L\*a\*b\* under D65, stored as 2.55 L\*, a\* + 128 and b\* + 128.
    Lab = 2,
}

impl Space {
    /// Every space, by the name that users type.
    pub const NAMED: [(&'static str, Self); 3] =
        [("rgb", Self::Rgb), ("ycbcr", Self::YCbCr), ("lab", Self::Lab)];

    /// An sRGB colour in this space.
    #[inline(always)]
    pub fn convert(self, rgb: Color) -> Color {
        match self {
            Self::Rgb => rgb,
            Self::YCbCr => ycbcr(rgb),
            Self::Lab => LAB.convert(rgb),
        }
    }

    /// A colour of this space in sRGB.
    pub fn to_rgb(self, color: Color) -> Color {
        let [light, first, second] = color.map(f32::from);
        let (first, second) = (first - 128.0, second - 128.0);
        let rgb = match self {
            Self::Rgb => return color,
            Self::YCbCr => [
                light + 1.402 * second,
                light - 0.344_136 * first - 0.714_136 * second,
                light + 1.772 * first,
            ],
            Self::Lab => (Srgb::from_color(Lab::new(light / 2.55, first, second)) * 255.0).into(),
        };
        rgb.map(|channel| (channel + 0.5) as u8)
    }

    /// The grey whose first channel is `level`.
    pub(crate) fn grey(self, level: u8) -> Color {
        if self == Self::Rgb { [level; 3] } else { [level, 128, 128] }
    }

    pub(crate) fn is_grey(self, color: Color) -> bool {
        color == self.grey(color[0])
    }

    /// What the bitmap is made from, 0 to 765: three times the inter-band average in RGB, which
    /// keeps it whole, and three times the lightness channel elsewhere.
    #[inline(always)]
    pub(crate) fn lightness(self, color: Color) -> u16 {
        let [first, second, third] = [color[0] as u16, color[1] as u16, color[2] as u16];
        if self == Self::Rgb { first + second + third } else { 3 * first }
    }
}

#[inline(always)]
fn ycbcr(rgb: Color) -> Color {
    let [red, green, blue] = [rgb[0] as i32, rgb[1] as i32, rgb[2] as i32];
    // Just under a half, so that 255.5 stays a byte.
    const CENTRE: i32 = (128 << 16) + 32767;
    [
        ((19595 * red + 38470 * green + 7471 * blue + 32768) >> 16) as u8,
        ((-11059 * red - 21709 * green + 32768 * blue + CENTRE) >> 16) as u8,
        ((32768 * red - 27439 * green - 5329 * blue + CENTRE) >> 16) as u8,
    ]
}

/// sRGB to L\*a\*b\* with no power or cube root a pixel.
struct LabTables {
    /// Linear light, from 0 to `LINEAR_ONE`.
    linear: [u32; 256],
    /// The CIE's f(t).
    compressed: Vec<f32>,
}

const LINEAR_ONE: u32 = 1 << 15;

/// Linear sRGB to X/Xn, Y/Yn and Z/Zn. Each row sums to 65,536, so greys have no chroma.
const TO_XYZ: [[u32; 3]; 3] = [[28439, 24656, 12441], [13938, 46868, 4730], [1164, 7174, 57198]];

static LAB: LazyLock<LabTables> = LazyLock::new(|| {
    let one = f64::from(LINEAR_ONE);
    let linear =
        |level| (Srgb::new(level as u8, 0, 0).into_linear::<f64>().red * one).round() as u32;
    let compress =
        |t: f64| if t > 216.0 / 24389.0 { t.cbrt() } else { t * 841.0 / 108.0 + 4.0 / 29.0 };
    LabTables {
        linear: std::array::from_fn(linear),
        compressed: (0..=LINEAR_ONE).map(|t| compress(f64::from(t) / one) as f32).collect(),
    }
});

impl LabTables {
    #[inline]
    fn convert(&self, rgb: Color) -> Color {
        let [red, green, blue] = rgb.map(|level| self.linear[usize::from(level)]);
        let [x, y, z] = TO_XYZ.map(|row| {
            self.compressed
                [((row[0] * red + row[1] * green + row[2] * blue + 32768) >> 16) as usize]
        });
        [2.55 * (116.0 * y - 16.0), 500.0 * (x - y) + 128.0, 200.0 * (y - z) + 128.0]
            .map(|channel| (channel + 0.5) as u8)
    }
}

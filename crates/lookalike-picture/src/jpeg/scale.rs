//! How finely each component of a JPEG must be read for a picture of some size.

use lookalike_jpeg::{Component, Header};

/// What a view is made for. Averaging twice, over blocks and then over output pixels, blurs a
/// little more than averaging once.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    /// It must come out as from any other format, so the extra blur has to vanish.
    Measuring,
    /// A person looks at it, and is waiting.
    Showing,
}

impl Purpose {
    /// The least number of luma samples for each output pixel, along a side.
    fn margin(self) -> f64 {
        match self {
            Self::Measuring => 1.5,
            Self::Showing => 1.0,
        }
    }
}

/// How a component's blocks become samples.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    /// Samples along a block's side: 1, 2, 4 or 8.
    pub side: usize,
    /// How many coefficients they are made from, in zigzag order.
    pub coefficients: usize,
}

impl Scale {
    const ALL: [Self; 4] = [
        Self { side: 1, coefficients: 1 },
        Self { side: 2, coefficients: 10 },
        Self { side: 4, coefficients: 64 },
        Self { side: 8, coefficients: 64 },
    ];

    /// For luma of `size` and chroma of half of it.
    pub(super) fn for_planes(header: &Header, size: [usize; 2], purpose: Purpose) -> [Self; 3] {
        let half = size.map(|side| side.div_ceil(2));
        let scale = |at, size, margin| Self::coarsest(header, at, size, margin);
        [scale(0, size, purpose.margin()), scale(1, half, 1.0), scale(2, half, 1.0)]
    }

    /// For RGB of `size`, where chroma is read no coarser than luma.
    pub(super) fn for_picture(header: &Header, size: [usize; 2], purpose: Purpose) -> [Self; 3] {
        let scales = Self::for_planes(header, size, purpose);
        scales.map(|scale| if scale.side < scales[0].side { scales[0] } else { scale })
    }

    /// The picture's width and height in samples of this scale.
    pub(super) fn extent(self, header: &Header, component: &Component) -> [f64; 2] {
        let (pixels, density) = ([header.width(), header.height()], component.density());
        [0, 1].map(|axis| f64::from(pixels[axis]) * density[axis] * self.side as f64 / 8.0)
    }

    fn coarsest(header: &Header, component: usize, size: [usize; 2], margin: f64) -> Self {
        let Some(component) = header.components().get(component) else { return Self::ALL[0] };
        let suffices = |scale: &Self| {
            scale.extent(header, component).into_iter().zip(size).all(|(has, needs)| {
                // The size asked for was rounded, by up to half a sample.
                has == needs as f64 || (has + 0.5 >= needs as f64 * margin)
            })
        };
        Self::ALL.into_iter().find(suffices).unwrap_or(Self::ALL[3])
    }
}
